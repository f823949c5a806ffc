"""Finds a voice's timbre and usual pitch from one sample sentence, and keeps them."""

import contextlib
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from tenuto.cache import digest
from tenuto.engines.kokoro.model import Model
from tenuto.engines.kokoro.planner import Planner
from tenuto.engines.kokoro.renderer import Timbre, measure_timbre
from tenuto.engines.kokoro.voices import Voice
from tenuto.errors import InputError, TenutoError
from tenuto.files import replacing
from tenuto.script import Language

# Four seconds did as well as fifteen, and as each sentence's own statistics, by predicted MOS.
_SAMPLES: dict[Language, str] = {
    "en": "ʃˌi wˈɔkt bˈæk θɹu ðə vˈɪlɪʤ, θˈɪŋkɪŋ ʌv hɪz kwˈɛsʧᵊn.",
    "zh": "tʰa→ ma↘nma↘n ꭧʰwa→nkwo↘ ʦʰwə→nʦɨ, i↗lu↘ ɕja↓ŋꭧɤ kɤ→kɤ tɤ wə↘ntʰi↗.",
}


class Calibration(NamedTuple):
    timbre: Timbre
    usual_hz: float


def calibration_of(voice: Voice, model: Model, planner: Planner) -> Calibration:
    sample = _SAMPLES[voice.language]
    style = voice.style(len(sample))
    code = [path.read_bytes() for path in map(Path(__file__).with_name, ("calibration.py", "source.py"))]
    path = model.folder / f"voice-{digest(style.tobytes(), voice.language, code)}.npz"
    with contextlib.suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        return Calibration({name: stored[name] for name in stored if name != "hz"}, float(stored["hz"]))
    frames = planner.plan(sample, style).frames
    if not frames.voiced().any():
        raise InputError(f"the voice {voice.name} makes no voiced sound; check that it is for Kokoro v1.0")
    made = Calibration(measure_timbre(model, frames, style), float(np.median(frames.pitch[frames.voiced()])))
    # If it cannot be kept, it is only made again next time.
    with contextlib.suppress(TenutoError), replacing(path) as (draft,), draft.open("wb") as stream:
        np.savez(stream, allow_pickle=False, hz=made.usual_hz, **made.timbre)
    return made
