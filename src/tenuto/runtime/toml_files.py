"""Versioned TOML files that people edit. Every fault is given with its line."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tenuto.errors import InputError
from tenuto.runtime.named_files import voice_in

MAX_CHARACTERS = 1_000_000

_KEY = re.compile(r"""\s*+(\[?)((?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[\w. \t-]){1,200}+)[]=]""")
# Word processors curl quotes, and TOML wants them around any name that is not one ASCII word.
_CURLED = re.compile(r"(?<=[=\[,.]) *+[“”]([^“”\"\n]*+)[“”]")
_BARE_NAME = re.compile(r"^(\[\w++\.)([^\"'\]\n]++)\]", re.MULTILINE)


@dataclass(frozen=True)
class Table:
    values: dict[str, Any]
    _source: str
    _lines: dict[tuple[str, ...], int]
    _folder: Path | None
    _keys: tuple[str, ...] = ()

    @staticmethod
    def parse(text: str, source: str, version: int, *, is_file: bool = False) -> "Table":
        """A file that gives no version is of the first."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{source}: over the limit of {MAX_CHARACTERS:,} characters; is it the right file?"
            )
        text = repaired(text, source)
        values = _loaded(text, source)
        top = Table(values, source, _lines(text), Path(source).parent if is_file else None)
        if values.get("version", 1) not in range(1, version + 1):
            raise top.error("version", f"this Tenuto reads version {version}; upgrade it, or mend the number")
        return top

    def where(self, *field: str) -> str:
        keys = (*self._keys, *field)
        line = next((self._lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self._lines), 1)
        return f"{self._source}, line {line}"

    def error(self, field: str, cause: str) -> InputError:
        return InputError(f"{self.where(field)}: {cause}")

    @contextmanager
    def blaming(self, *field: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.where(*field)}: {error}") from None

    def allow(self, *fields: str) -> None:
        for field in self.values:
            if field not in fields:
                near = "".join(f"did you mean {x}? " for x in get_close_matches(field.lower(), fields, 1))
                raise self.error(field, f"there is no setting {field!r} here; {near}use {', '.join(fields)}")

    def table(self, field: str) -> "Table":
        if not isinstance(values := self.values.get(field, {}), dict):
            raise self.error(field, f"{field} must be a table, under a line in [square brackets]")
        return replace(self, values=values, _keys=(*self._keys, field))

    def text(self, field: str) -> str | None:
        """A number counts as its digits."""
        if (value := self.values.get(field)) is None:
            return None
        if isinstance(value, bool | list | dict):
            raise self.error(field, f'{field} must be text, as in {field} = "…"')
        return str(value).strip() or None

    def voice(self, field: str) -> str | None:
        """A voice file is named from this file's folder."""
        name = self.text(field)
        with self.blaming(field):
            return voice_in(self._folder, name) if name and self._folder else name

    def flag(self, field: str) -> bool | None:
        if not isinstance(value := self.values.get(field), bool | None):
            raise self.error(field, f"{field} must be true or false, without quotes")
        return value

    def items(self, field: str) -> list[Any]:
        value = self.values.get(field, [])
        return value if isinstance(value, list) else [value]

    def texts(self, field: str) -> list[str]:
        if not all(isinstance(item, str) for item in self.items(field)):
            raise self.error(field, f'{field} must be a list of texts, as in {field} = ["…", "…"]')
        return [item.strip() for item in self.items(field)]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def repaired(text: str, source: str) -> str:
    """As TOML, if it falls short of that only in the ways that people usually do."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    with suppress(InputError):
        _loaded(text, source)
        return text
    return _BARE_NAME.sub(lambda name: f"{name[1]}{quoted(name[2].strip())}]", _CURLED.sub(r'"\1"', text))


def _loaded(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = found[0] if (found := re.search(r"\d+", place)) else text.rstrip().count("\n") + 1
        raise InputError(
            f'{source}, line {line}: this is not TOML ({cause[:80]}); write name = "value"'
        ) from None


def _lines(text: str) -> dict[tuple[str, ...], int]:
    """Where each key is first written, which the library does not tell."""
    lines: dict[tuple[str, ...], int] = {}
    table: tuple[str, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if match := _KEY.match(line):
            with suppress(ValueError):
                keys, value = () if match[1] else table, tomllib.loads(f"{match[2]} = 0")
                while value:
                    key, value = value.popitem()
                    keys = (*keys, key)
                    lines.setdefault(keys, number)
                table = keys if match[1] else table
    return lines
