"""Failures that a user can mend. Each message is one line: the place, the cause and the mend."""


class TenutoError(Exception):
    """Something outside the text went wrong: the disk, the download, the device."""


class InputError(TenutoError):
    """The text, a file name or an option is not usable."""


class LanguageError(InputError):
    """The text is mainly in a language that Tenuto does not speak."""
