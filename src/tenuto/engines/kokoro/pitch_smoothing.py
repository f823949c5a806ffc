"""Keeps each chunk near the voice's usual pitch, and eases it from the pitch at which the last one ended."""

import numpy as np

from tenuto.engines.kokoro.frames import SAMPLE_RATE, STEP, Frames

_SECOND = SAMPLE_RATE // STEP
_CENTRING = 0.8  # the share of the drift that is removed: left alone, short lines are two semitones higher
_EASING = 0.5  # the share of the jump that is removed: a reader does start each sentence higher
_MAX_SEMITONES = 2.0
_FADE_SECONDS = 2.5  # of voiced sound, over which the easing dies away


def smooth_pitch(frames: Frames, usual_hz: float, left_hz: float | None) -> Frames:
    voiced = frames.voiced()
    if not voiced.any():
        return frames
    frames = frames.shift_pitch(_towards(usual_hz, frames.pitch[voiced], _CENTRING))
    if not left_hz:
        return frames
    pitch = frames.pitch[voiced]
    reach = min(len(pitch), _FADE_SECONDS * _SECOND)
    weight = np.cos(np.minimum(np.cumsum(voiced) / reach, 1) * np.pi / 2) ** 2
    return frames.shift_pitch(_towards(left_hz, pitch[:_SECOND], _EASING) * weight)


def closing_hz(frames: Frames, usual_hz: float) -> float | None:
    """The pitch of the last voiced second, before easing, so that it depends on no earlier chunk."""
    pitch = smooth_pitch(frames, usual_hz, None).pitch[frames.voiced()]
    return float(np.median(pitch[-_SECOND:])) if len(pitch) else None


def _towards(target_hz: float, pitch: np.ndarray, share: float) -> float:
    return float(np.clip(share * 12 * np.log2(target_hz / np.median(pitch)), -_MAX_SEMITONES, _MAX_SEMITONES))
