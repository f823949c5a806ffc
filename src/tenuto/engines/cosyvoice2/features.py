"""CosyVoice2's rates, and the three spectrograms that its networks were trained on."""

import numpy as np
from transformers.audio_utils import mel_filter_bank, spectrogram, window_function

from tenuto.audio.samples import Floats

INPUT_SAMPLE_RATE = 16_000  # of the speech tokenizer and the speaker model
SAMPLE_RATE = 24_000
TOKEN_RATE = 25  # a second
SPEECH_IDS = 6561
MELS, MEL_HOP = 80, 480
_MEL_WINDOW = 1920


def whisper_mel(samples: Floats) -> Floats:
    """[128, frames] of 16 kHz sound, not padded to Whisper's 30 seconds."""
    filters = mel_filter_bank(201, 128, 0, 8000, INPUT_SAMPLE_RATE, "slaney", "slaney")
    mel = spectrogram(
        samples, window_function(400), 400, 160, power=2.0, mel_filters=filters, log_mel="log10"
    )[:, :-1]
    return (np.maximum(mel, mel.max() - 8) + 4) / 4


def kaldi_bank(samples: Floats) -> Floats:
    """[frames, 80] of 16 kHz sound, less its mean over time."""
    filters = mel_filter_bank(257, 80, 20, 8000, INPUT_SAMPLE_RATE, None, "kaldi", True)
    bank = spectrogram(
        samples,
        window_function(400, "povey", periodic=False),
        400,
        160,
        fft_length=512,
        power=2.0,
        center=False,
        preemphasis=0.97,
        mel_filters=filters,
        mel_floor=float(np.finfo(np.float32).eps),
        log_mel="log",
        remove_dc_offset=True,
    ).T
    return bank - bank.mean(axis=0)


def flow_mel(samples: Floats) -> Floats:
    """[frames, 80] of 24 kHz sound: what the flow makes and the vocoder reads."""
    padded = np.pad(samples, (_MEL_WINDOW - MEL_HOP) // 2, "reflect")
    power = spectrogram(padded, window_function(_MEL_WINDOW), _MEL_WINDOW, MEL_HOP, power=2.0, center=False)
    filters = mel_filter_bank(_MEL_WINDOW // 2 + 1, MELS, 0, 8000, SAMPLE_RATE, "slaney", "slaney")
    return np.log(np.maximum(np.sqrt(power.T + 1e-9) @ filters, 1e-5)).astype(np.float32)
