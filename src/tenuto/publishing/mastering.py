"""Brings a whole narration to one loudness, with one gain and a limiter.

The loop holds every take at one level before it applies marks, so the opening tells the loudness of the rest.
Nothing waits for a second pass, and what is marked louder or softer stays so.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tenuto.audio.levels import Limiter, limit, with_gain
from tenuto.audio.loudness import lufs
from tenuto.audio.samples import Floats
from tenuto.narration.timeline import Piece

_CEILING = 10 ** (-2 / 20)  # leaves room for peaks between samples, and for a lossy codec's overshoot
_OPENING_SECONDS = 60
_HELD_SECONDS = 300  # at most, where a dub's opening is mostly gaps


def master(pieces: Iterable[Piece], sample_rate: int, target: float) -> Iterator[Piece]:
    """A piece's last 20 ms come with the next. Its words' times stay true."""
    pieces = iter(pieces)
    opening: deque[Piece] = deque()
    plain, position, held, heard = [], 0, 0, 0
    for piece in pieces:
        if piece.words:
            plain.append(_without_volume_marks(piece, position))
            heard += len(plain[-1])
        position += len(piece.samples)
        if not plain:  # the silence before a dub's first cue
            yield piece
            continue
        opening.append(piece)
        held += len(piece.samples)
        if heard > _OPENING_SECONDS * sample_rate or held > _HELD_SECONDS * sample_rate:
            break
    gain = _gain(np.concatenate(plain), sample_rate, target) if plain else 1.0
    del plain
    limiter = Limiter(sample_rate, _CEILING)
    while following := opening.popleft() if opening else next(pieces, None):
        yield replace(following, samples=limiter.add(following.samples * gain))
    yield Piece(limiter.rest(), sample_rate, ())


def _without_volume_marks(piece: Piece, position: int) -> Floats:
    """A whispered opening must not make the whole book louder. The gaps of a dub are left out too."""
    spans = np.array([(word.start, word.end) for word in piece.words]) * piece.sample_rate - position
    first = max(0, round(spans[0, 0]) - piece.sample_rate)
    samples = piece.samples[first : round(spans[-1, 1]) + piece.sample_rate]
    return with_gain(samples, spans - first, [-word.unit.mark.volume for word in piece.words], ease=0)


def _gain(samples: Floats, sample_rate: int, target: float) -> float:
    if math.isinf(level := lufs(samples, sample_rate)):
        return 1.0
    gain = 10 ** ((target - level) / 20)
    for _ in range(3):  # makes up for what the limiter takes
        gain *= 10 ** ((target - lufs(limit(samples * gain, sample_rate, _CEILING), sample_rate)) / 20)
    return gain
