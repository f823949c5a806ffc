"""From a file or bytes to text, whatever its encoding."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tenuto.errors import InputError

MAX_BYTES = 20_000_000  # about six times War and Peace

# Those of English and Chinese, and those that would otherwise pass for them.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5"),
    *("cp949", "cp932", "euc_jp", "cp1251"),
)
_MIN_CONFIDENCE = 0.005  # below this the bytes merely fit the encoding, and do not look like its language
_CHINESE_PROSE = re.compile("[一-鿿]{2}[，。！？]")  # each stop has a byte that no other encoding's text has
# Control codes that no text holds. Escape and DOS's end-of-file mark do turn up in text.
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19\ud800-\udfff]")


@contextmanager
def open_input(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Opens any input file, and says in one line why if it cannot be read."""
    name = os.fspath(path)
    try:
        if Path(path).is_dir():
            raise InputError(f"{name}: this is a folder; name a file in it")
        with Path(path).open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file; check the name and the folder") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}); check its path and rights") from None


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    with open_input(path) as stream:
        data = stream.read(MAX_BYTES + 1)
    return decode(data, os.fspath(path), encoding)


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """Turns bytes into text. Of a stream, pass the first MAX_BYTES + 1, so that an endless one is refused."""
    _check_size(len(data), source)
    name = encoding or ("utf-8" if _is_mostly_utf8(data) else _detected(data, source))
    try:
        text = data.decode(name)
    except LookupError:
        raise InputError(f"{source}: no encoding is called {name!r}; try utf-8 or gb18030") from None
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].decode(name, "ignore").count("\n") + 1
        raise InputError(
            f"{source}, line {line}: a byte here is not {name}; mend it, or name the encoding with --encoding"
        ) from None
    if not encoding:
        check_text(text, source)
    return text if encoding else text.removeprefix("\ufeff")


def _is_mostly_utf8(data: bytes) -> bool:
    """Any bytes are valid cp1252, so a detector takes damaged UTF-8 for that, and garbles every accent."""
    text = data.decode(errors="replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    return b"\0" not in data and 2 * bad <= len(text) - len(text.encode("ascii", "ignore"))


def _detected(data: bytes, source: str) -> str:
    # The library knows UTF-16 with no byte-order mark by its zero bytes, which Chinese lacks.
    for order in ("utf-16-le", "utf-16-be"):
        if _CHINESE_PROSE.search(text := data.decode(order, "replace")) and "\ufffd" not in text:
            return order

    import chardet

    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False)
    name = found["encoding"]
    # The library wants several Chinese characters, so it misses English that was saved on a Chinese system.
    if name in ("cp1252", "cp1251"):
        if "\ufffd" not in data.decode("gb2312", "replace"):
            return "gb18030"
        if "\ufffd" not in (big5 := data.decode("big5", "replace")) and re.search("[一-鿿]{2}", big5):
            return "cp950"
    # One accent in English is little to be confident of.
    if not name or (found["confidence"] < _MIN_CONFIDENCE and name != "cp1252"):
        raise _not_text(source)
    return "cp950" if name == "big5hkscs" else name  # the library's Big5 is Hong Kong's, and not Windows'


def check_text(text: str, source: str) -> None:
    """Refuses a string that `decode` would not have given."""
    _check_size(len(text), source)
    if _BINARY.search(text):
        raise _not_text(source)


def _check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES // 10**6} MB; split it into parts")


def _not_text(source: str) -> InputError:
    return InputError(
        f"{source}: binary data, or text in an unusual encoding; save it as UTF-8, or name that with --encoding"
    )
