"""English: written words to spoken words to phonemes."""

from tenuto.language.english.ipa import from_ipa
from tenuto.language.reading import Reading

__all__ = ["from_ipa", "read"]


def read(text: str, *, british: bool = False) -> list[Reading]:
    """One Reading for each written word of a sentence. Punctuation and other scripts are left uncovered."""
    from tenuto.language.english.sentence import read_sentence  # compiles the rules

    return read_sentence(text, british)
