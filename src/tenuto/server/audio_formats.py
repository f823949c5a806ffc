"""Pieces of a narration as the bytes of the format that was asked for."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np

from tenuto.audio import encoding
from tenuto.audio.resample import resample
from tenuto.audio.samples import Floats
from tenuto.narration.timeline import Piece
from tenuto.server.schemas import SAMPLE_RATE, Format, SpeechOptions
from tenuto.server.service import Write

MEDIA_TYPES: dict[Format, str] = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
    "mulaw": "audio/pcmu",
    "alaw": "audio/pcma",
}

_FIRST_BLOCK, _BLOCK = SAMPLE_RATE // 2, 5 * SAMPLE_RATE  # the first sound waits only for a little encoding


def warm() -> None:
    """Loads every encoder."""
    for format in MEDIA_TYPES:
        silence = Piece(np.zeros(2400, np.float32), SAMPLE_RATE, ())
        stream(iter([silence]), lambda _: None, SpeechOptions(response_format=format))


def save(pieces: Iterator[Piece], file: BinaryIO, options: SpeechOptions) -> None:
    encoding.encode(_blocks(pieces, options.output_rate), options.output_rate, file, options.response_format)


def stream(pieces: Iterator[Piece], write: Write, options: SpeechOptions) -> None:
    """Passes on all that the encoder has made of one piece before asking for the next.

    No header goes before the first piece is made, so that its failure can still change the status.
    """
    held = _Pipe()

    def flush() -> None:
        if data := held.getvalue():
            held.seek(0)
            held.truncate()
            write(data)

    def blocks() -> Iterator[Floats]:
        size = _FIRST_BLOCK
        for rest in _blocks(pieces, options.output_rate):
            while len(rest):
                yield rest[:size]
                flush()
                rest, size = rest[size:], _BLOCK

    encoding.encode(blocks(), options.output_rate, held, options.response_format)
    flush()


class _Pipe(io.BytesIO):
    """Gathers an encoder's many small writes."""

    def seekable(self) -> bool:
        return False


def _blocks(pieces: Iterator[Piece], sample_rate: int) -> Iterator[Floats]:
    first = next(pieces)
    yield from resample((piece.samples for piece in chain([first], pieces)), first.sample_rate, sample_rate)
