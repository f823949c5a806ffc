"""The signal processing around the distilled renderer's network: pulses at the planned pitch, and their filtering."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import SAMPLE_RATE, STEP

SIZE, HOP = 600, 150  # of the short-time Fourier transform
BINS = SIZE // 2 + 1
WINDOW = np.hanning(SIZE + 1)[:-1].astype(np.float32)
LOST_HOPS = 3, 4  # of an excitation, at its start and at its end
_TOP_HZ = 11_900  # of the pulses' harmonics


class Excitation(NamedTuple):
    pulses: Floats  # [hops, HOP]; band-limited, and of unit variance
    phase: Floats  # [hops, HOP]; 0 at each pulse
    pitch: Floats  # [hops], Hz


def excite(pitch: Floats, start: int, end: int) -> Excitation:
    """For the steps from `start` up to `end` of a planned pitch curve. The pulses go on through unvoiced steps."""
    steps, hz = np.arange(len(pitch)), _without_gaps(pitch)
    turns = np.cumsum(hz) * STEP / SAMPLE_RATE
    # Phase starts afresh in the middle of each unvoiced gap, so an edit to one word leaves later pulses in place.
    gaps = np.flatnonzero(np.diff(pitch <= 10, prepend=False, append=False)).reshape(-1, 2)
    origins = np.append(0, turns[gaps[:, 1] - 1])[
        np.searchsorted(gaps.sum(axis=1) // 2, steps[start:end], "right")
    ]
    at = (np.arange(STEP * start, STEP * end) + 0.5) / STEP - 0.5
    cycles = np.interp(at, steps, turns) - np.repeat(origins, STEP)
    phase = (2 * np.pi * (cycles - cycles.round())).astype(np.float32)
    phase[np.abs(phase) < 1e-6] = 1e-6
    # A Dirichlet kernel, whose highest harmonic fades in and out as the pitch moves.
    count = np.interp(at, steps, _TOP_HZ / hz - 1).astype(np.float32)
    whole = np.floor(count)
    pulses = np.sin((whole + 0.5) * phase) / (2 * np.sin(phase / 2)) - 0.5
    pulses = (pulses + (count - whole) * np.cos((whole + 1) * phase)) * np.sqrt(2 / count)
    by_hop = np.interp((np.arange(2 * start, 2 * end) + 0.5) / 2, steps, hz).astype(np.float32)
    return Excitation(pulses.reshape(-1, HOP), phase.reshape(-1, HOP), by_hop)


def synthesize(
    pulses: Floats, noise: Floats, breath: Floats, real: Floats, imaginary: Floats, *rest: Floats
) -> Floats:
    """Passes three signals through the network's filters, [hops, BINS], and adds them up."""
    noise_gain, breath_gain, lows = rest
    harmonics = np.empty(real.shape, np.complex64)
    harmonics.real, harmonics.imag = real, imaginary
    spectrum = harmonics * _stft(pulses) + noise_gain * _stft(noise) + breath_gain * _stft(breath)
    spectrum[:, : lows.shape[1] // 2] += lows.view(np.complex64)
    pieces = (np.fft.irfft(spectrum) * (WINDOW / 1.5)).reshape(-1, 4, HOP)
    return (pieces[3:, 0] + pieces[2:-1, 1] + pieces[1:-2, 2] + pieces[:-3, 3]).ravel()


def _stft(signal: Floats) -> NDArray[np.complexfloating]:
    return np.fft.rfft(sliding_window_view(signal.ravel(), SIZE)[::HOP] * WINDOW)


def _without_gaps(pitch: Floats) -> NDArray[np.float64]:
    """Each step that has no pitch takes that of the nearest one that has."""
    (voiced,) = np.nonzero(pitch >= 50)
    if not len(voiced):
        return np.full(len(pitch), 150.0)
    return pitch[voiced[np.searchsorted((voiced[:-1] + voiced[1:]) / 2, np.arange(len(pitch)))]].astype(
        np.float64
    )
