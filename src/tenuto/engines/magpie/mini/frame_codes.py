"""Kokoro's plan as five codes for each 25 ms frame, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.levels import eased_steps, true_runs
from tenuto.engines.kokoro.frames import FRAME, SAMPLE_RATE
from tenuto.engines.kokoro.phrase import Phrase
from tenuto.engines.kokoro.planner import token_ids
from tenuto.engines.kokoro.prosody import pitch_trims_db
from tenuto.engines.magpie.protocols import Codes
from tenuto.script import Unit

# The phoneme, the frames that it has left after this one, pitch, energy, and a gain on the rendered sound.
TOKEN, LEFT, PITCH, ENERGY, GAIN = range(5)
CODEBOOKS, CODES = 5, 192

_LOWEST_HZ, _PITCH_STEP = 50.0, 0.25  # semitones; code 0 is unvoiced
_LOWEST_ENERGY, _ENERGY_STEP = -12.0, 0.25
_LOWEST_DB = -25.0  # in steps of 1 dB; code 0 is silence
UNCHANGED = round(-_LOWEST_DB)  # the code for no gain
_MAX_PAUSE = 100  # frames
_SPACE = token_ids(" ")[1]


@dataclass(frozen=True)
class Curves:
    pitch: NDArray[np.float32]  # [2 x frames], as the renderer takes them
    energy: NDArray[np.float32]
    gain: NDArray[np.float64]  # [frames], a factor


def encode(phrase: Phrase, units: Sequence[Unit], tokens: Sequence[int]) -> Codes:
    """A directed plan, with the volume and pause marks that the loop would add, as frames that spell `tokens`."""
    pitch, energy = phrase.frames.pitch.reshape(-1, 2), phrase.frames.energy.reshape(-1, 2).mean(axis=1)
    hertz = np.where(pitch.min(axis=1) > 0.8 * pitch.max(axis=1), pitch.mean(axis=1), pitch.max(axis=1))
    gains = np.array([unit.mark.volume for unit in units]) + pitch_trims_db(units)
    codes = np.zeros((len(energy), CODEBOOKS), np.int64)
    codes[:, PITCH] = np.round(12 * np.log2(np.maximum(hertz / _LOWEST_HZ, 1)) / _PITCH_STEP)
    codes[:, ENERGY] = np.round((energy - _LOWEST_ENERGY) / _ENERGY_STEP)
    codes[:, GAIN] = np.round(eased_steps(phrase.spans, gains, len(energy), 1) - _LOWEST_DB).clip(min=1)

    kept, silent = _with_pauses(phrase, units)
    codes = codes[kept]
    codes[silent, GAIN] = 0
    counts = _counts(phrase.token[kept], tokens)
    codes = np.pad(codes, [(0, counts.sum() - len(codes)), (0, 0)], "edge")
    codes[:, TOKEN] = np.repeat(tokens, counts)
    codes[:, LEFT] = np.repeat(np.cumsum(counts), counts) - np.arange(len(codes)) - 1
    return codes.clip(0, CODES - 1)


def spelling(codes: Codes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The tokens that the frames spell, and how many frames each has."""
    ends = np.append((codes[:-1, LEFT] == 0) | (np.diff(codes[:, TOKEN]) != 0), True)
    return codes[ends, TOKEN], np.diff(np.flatnonzero(ends), prepend=-1)


def longest_silence(codes: Codes) -> float:
    """In seconds."""
    silent = (codes[:, GAIN] == 0) | (codes[:, ENERGY] * _ENERGY_STEP + _LOWEST_ENERGY < 0.5)
    runs = true_runs(silent)
    return float(np.diff(runs).max(initial=0)) * FRAME / SAMPLE_RATE


def curves(codes: Codes) -> Curves:
    frames, steps = np.arange(len(codes)), np.arange(2 * len(codes)) / 2 - 0.25
    voiced = codes[:, PITCH] > 0
    semitones = np.interp(steps, frames[voiced], codes[voiced, PITCH] * _PITCH_STEP) if voiced.any() else 0.0
    return Curves(
        (np.repeat(voiced, 2) * _LOWEST_HZ * 2 ** (semitones / 12)).astype(np.float32),
        np.interp(steps, frames, codes[:, ENERGY] * _ENERGY_STEP + _LOWEST_ENERGY).astype(np.float32),
        (codes[:, GAIN] > 0) * 10 ** ((codes[:, GAIN] + _LOWEST_DB) / 20),
    )


def _with_pauses(phrase: Phrase, units: Sequence[Unit]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The plan's frame for each new frame, and whether it is silenced. A gap grows or shrinks in its middle."""
    repeats, silent = np.ones(len(phrase.frames), np.int64), np.zeros(len(phrase.frames), bool)
    spans = phrase.spans.round().astype(int).clip(max=len(repeats) - 1)
    for unit, end, start in zip(units, spans[:-1, 1], spans[1:, 0], strict=False):
        if unit.mark.pause is None:
            continue
        wanted = min(round(unit.mark.pause * SAMPLE_RATE / FRAME), _MAX_PAUSE)
        if wanted > start - end:
            repeats[(end + start) // 2] += wanted - (start - end)
            silent[end : max(start, end + 1)] = True
        else:
            repeats[end + wanted // 2 : start - (wanted + 1) // 2] = 0
    kept = np.repeat(np.arange(len(repeats)), repeats)
    return kept, silent[kept]


def _counts(planned: NDArray[np.int64], tokens: Sequence[int]) -> NDArray[np.int64]:
    """Frames for each of `tokens`, at least one. A quickened plan has lost some, and a break has added others."""
    (starts,) = np.nonzero(np.diff(planned, axis=0, prepend=-1).any(axis=1))
    heard = [
        token or (_SPACE if start else 0) for start, token in zip(starts, planned[starts, 1], strict=True)
    ]
    edges = np.full(len(tokens) + 1, len(planned))
    for first, wanted, size in SequenceMatcher(None, heard, tokens, autojunk=False).get_matching_blocks():
        edges[wanted : wanted + size] = starts[first : first + size]
    edges[0] = 0
    order = np.arange(len(edges))
    return np.diff(np.maximum.accumulate(np.minimum.accumulate(edges[::-1])[::-1] - order) + order)
