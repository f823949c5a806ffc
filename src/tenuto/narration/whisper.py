"""The whisper mark, for any engine: noise takes the place of the voice, through the same resonances."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tenuto.audio.levels import eased_steps
from tenuto.audio.samples import Floats
from tenuto.narration.engine import Take
from tenuto.script import Unit

_HOPS_A_SECOND = 160
_EASE_SECONDS = 0.03
_ENVELOPE_SECONDS = 0.0025  # shorter than a period of the voice, so that no harmonic is left
_CORNER_HZ = 600  # a whisper has little below its first formant
_GAIN = 0.8


def with_whisper(take: Take, units: Sequence[Unit], sample_rate: int) -> Take:
    if not any(amounts := [unit.mark.whisper for unit in units]):
        return take
    share = eased_steps(np.array(take.spans), amounts, len(take.samples), _EASE_SECONDS * sample_rate)
    mixed = (1 - share) * take.samples + share * _whispered(take.samples, sample_rate)
    return Take(mixed.astype(np.float32), take.spans)


def _whispered(samples: Floats, sample_rate: int) -> Floats:
    hop = sample_rate // _HOPS_A_SECOND
    window = np.hanning(4 * hop + 1)[:-1].astype(np.float32)
    padded = np.pad(samples, (3 * hop, 4 * hop))
    noise = np.random.default_rng(0).standard_normal(len(padded), np.float32)
    speech, breath = (np.fft.rfft(sliding_window_view(x, 4 * hop)[::hop] * window) for x in (padded, noise))
    # Smoothing on the scale of loudness keeps the formants sharper than on that of power.
    lags = np.minimum(np.arange(4 * hop), np.arange(4 * hop, 0, -1)) / sample_rate
    taper = np.cos(np.minimum(lags / (2 * _ENVELOPE_SECONDS), 1) * np.pi / 2) ** 4
    envelope = np.fft.rfft(np.fft.irfft(np.sqrt(np.abs(speech))) * taper.astype(np.float32)).real ** 2
    hz = np.fft.rfftfreq(4 * hop, 1 / sample_rate)
    tilt = _GAIN * hz**2 / np.sqrt(hz**4 + _CORNER_HZ**4) / np.sqrt(np.square(window).sum())
    pieces = (np.fft.irfft(breath * envelope * tilt.astype(np.float32)) * (window / 1.5)).reshape(-1, 4, hop)
    return (pieces[3:, 0] + pieces[2:-1, 1] + pieces[1:-2, 2] + pieces[:-3, 3]).ravel()[: len(samples)]
