"""The settings file beside a book: `novel.tenuto.toml` for `novel.epub`. The command line overrules it."""

import os
from argparse import Namespace
from pathlib import Path

from tenuto.errors import InputError
from tenuto.runtime.named_files import file_in

VERSION = 1

_TEXTS = ("language", "title", "author", "narrator", "series", "series_part")
_PAUSES = ("sentence_pause", "paragraph_pause", "heading_pause")
_VOICES = ("voice", "dialogue")
_FILES = ("cast", "lexicon", "cover")


def settings_path(book: str) -> Path | None:
    if not Path(book).name or book == "-":
        return None
    path = Path(book).with_suffix(".tenuto.toml")
    return path if os.path.isfile(path) else None  # noqa: PTH113  (pathlib raises if a name is too long)


def with_settings(options: Namespace) -> Namespace:
    """A command takes those settings that it has options for."""
    if not (path := settings_path(options.input or "")):
        return options
    from tenuto import engines
    from tenuto.narration.chunks import pause_after
    from tenuto.runtime.text_files import read_text
    from tenuto.runtime.toml_files import Table

    table = Table.parse(read_text(path), str(path), VERSION, is_file=True)
    table.allow("version", *_VOICES, *_FILES, "rate", *_PAUSES, *_TEXTS)
    merged = dict(vars(options))
    for name in table.values:
        is_wanted = (
            name in merged and merged[name] in (None, []) and (name, options.command) != ("cast", "cast")
        )
        if not is_wanted or not (text := table.voice(name) if name in _VOICES else table.text(name)):
            continue
        with table.blaming(name):
            if name in _VOICES:
                engines.describe(
                    getattr(options, "engine", "kokoro"), getattr(options, "model", None)
                ).find_voice(text)
            elif name in _PAUSES:
                pause_after(name.removesuffix("_pause"), text)
            merged[name] = _value(name, text, path.parent)
    return Namespace(**merged)


def _value(name: str, text: str, folder: Path) -> object:
    if name in _FILES and (name, text) != ("cast", "auto"):
        text = file_in(folder, text, f"give it with --{name}")
    if name == "language" and text not in ("en", "zh"):
        raise InputError(f"Tenuto does not speak {text!r}; use en or zh")
    if name == "rate":
        try:
            return float(text)
        except ValueError:
            raise InputError(f"the rate {text!r} is not a number; use one such as 1.1") from None
    return [text] if name == "cast" else text
