"""Keeps each chunk near the voice's usual pitch, and eases it from the pitch at which the last one ended."""

import numpy as np

from tenuto.engines.kokoro.renderer import Frames
from tenuto.engines.kokoro.stages import SAMPLE_RATE, STEP

_SECOND = SAMPLE_RATE // STEP
_CENTRING = 0.8  # the share of the drift that is removed: left alone, short lines are two semitones higher
_EASING = 0.5  # the share of the jump that is removed: a reader does start each sentence higher
_MOST_SEMITONES = 2.0
_FADE_SECONDS = 2.5  # of voiced sound, over which the easing dies away


def steadied(frames: Frames, usual_hz: float, left_hz: float | None) -> tuple[Frames, float | None]:
    """Also gives the pitch of the last voiced second, before easing, so that it depends on no earlier chunk."""
    voiced = frames.voiced()
    if not voiced.any():
        return frames, None
    frames = frames.shifted(_towards(usual_hz, frames.pitch[voiced], _CENTRING))
    pitch = frames.pitch[voiced]
    if left_hz:
        reach = min(len(pitch), _FADE_SECONDS * _SECOND)
        weight = np.cos(np.minimum(np.cumsum(voiced) / reach, 1) * np.pi / 2) ** 2
        frames = frames.shifted(_towards(left_hz, pitch[:_SECOND], _EASING) * weight)
    return frames, float(np.median(pitch[-_SECOND:]))


def _towards(target_hz: float, pitch: np.ndarray, share: float) -> float:
    return float(
        np.clip(share * 12 * np.log2(target_hz / np.median(pitch)), -_MOST_SEMITONES, _MOST_SEMITONES)
    )
