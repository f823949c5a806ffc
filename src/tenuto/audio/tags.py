"""What a file says about itself, and the bytes of that for MP3 and WAV. None of it depends on the clock."""

import re
import struct
from dataclasses import dataclass, field

SYNTHETIC = "Synthetic speech, made by Tenuto"
NOT_TEXT = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")  # to a tag, to UTF-8 or to XML

_MAX_CHARACTERS = 250  # some readers give up on a file whose tags overflow their buffers
_IMAGES = {b"\xff\xd8\xff": "jpeg", b"\x89PNG\r\n\x1a\n": "png"}


@dataclass(frozen=True, slots=True)
class Tags:
    """Whatever is empty is left out. Every tagged file also has `SYNTHETIC` as its comment."""

    title: str = ""
    author: str = ""
    album: str = ""
    track: int = 0
    software: str = ""  # says which book it is, to a later run
    cover: bytes = field(default=b"", repr=False)  # a JPEG or PNG file
    narrator: str = ""
    series: str = ""
    series_part: str = ""

    def book_texts(self) -> dict[str, str]:
        """The narrator and the series, where audiobook players look for them. Only MP4 and MP3 have a place."""
        part = f" #{self.series_part}" * bool(self.series_part)
        texts = {"composer": self.narrator, "grouping": self.series + part}
        return {name: line for name, text in texts.items() if (line := one_line(text))}

    def texts(self) -> dict[str, str]:
        """Under the names that libsndfile gives them."""
        texts = {
            "comment": SYNTHETIC,
            "title": self.title,
            "artist": self.author,
            "album": self.album,
            "tracknumber": str(self.track or ""),
            "software": self.software,
        }
        return {name: line for name, text in texts.items() if (line := one_line(text))}


def one_line(text: str) -> str:
    return " ".join(NOT_TEXT.sub(" ", text).split())[:_MAX_CHARACTERS].rstrip()


def image_kind(image: bytes) -> str | None:
    """Either "jpeg" or "png", or None for any other."""
    return next((kind for magic, kind in _IMAGES.items() if image.startswith(magic)), None)


def id3(tags: Tags) -> bytes:
    """ID3v2.3, which more players read than 2.4. libsndfile's own would be Latin-1, and have no cover."""
    texts = tags.texts() | tags.book_texts()
    frames = {b"COMM": b"\0eng\0" + texts.pop("comment").encode("latin-1")}
    names = {
        "title": b"TIT2",
        "artist": b"TPE1",
        "album": b"TALB",
        "tracknumber": b"TRCK",
        "software": b"TSSE",
        "composer": b"TCOM",
        "grouping": b"TIT1",
    }
    frames |= {names[name]: b"\1\xff\xfe" + text.encode("utf-16-le") for name, text in texts.items()}
    if tags.cover:
        frames[b"APIC"] = f"\0image/{image_kind(tags.cover)}\0\3\0".encode() + tags.cover  # 3 is the front
    body = b"".join(struct.pack(">4sI2x", name, len(data)) + data for name, data in frames.items())
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 0x7F for shift in (21, 14, 7, 0)) + body


def riff_info(tags: Tags) -> bytes:
    """A LIST chunk. Its size is a multiple of 4, so that the samples after it stay aligned."""
    names = {
        "comment": b"ICMT",
        "title": b"INAM",
        "artist": b"IART",
        "album": b"IPRD",
        "tracknumber": b"ITRK",
        "software": b"ISFT",
    }
    body = b"INFO"
    for name, text in tags.texts().items():
        data = text.encode()
        data += bytes(4 - len(data) % 4)
        body += struct.pack("<4sI", names[name], len(data)) + data
    return struct.pack("<4sI", b"LIST", len(body)) + body
