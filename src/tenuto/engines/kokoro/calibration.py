"""Fixes the renderer's normalisation for a voice, from one sample sentence, and keeps the result."""

import contextlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tenuto.cache import digest
from tenuto.engines.kokoro.model import Model
from tenuto.engines.kokoro.planner import Planner
from tenuto.engines.kokoro.renderer import Timbre, calibrate
from tenuto.engines.kokoro.voices import Voice
from tenuto.errors import TenutoError
from tenuto.files import replacing
from tenuto.script import Language

# Four seconds did as well as fifteen, and as each sentence's own statistics, by predicted MOS.
_SAMPLES: dict[Language, str] = {
    "en": "ʃˌi wˈɔkt bˈæk θɹu ðə vˈɪlɪʤ, θˈɪŋkɪŋ ʌv hɪz kwˈɛsʧᵊn.",
    "zh": "tʰa→ ma↘nma↘n ꭧʰwa→nkwo↘ ʦʰwə→nʦɨ, i↗lu↘ ɕja↓ŋꭧɤ kɤ→kɤ tɤ wə↘ntʰi↗.",
}


def timbre_of(voice: Voice, model: Model, planner: Planner) -> Timbre:
    sample = _SAMPLES[voice.language]
    style = voice.style(len(sample))
    code = [path.read_bytes() for path in map(Path(__file__).with_name, ("timbre.py", "source.py"))]
    path = model.folder / f"timbre-{digest(sample, style.tobytes(), code)}.npz"
    timbre: Timbre = {}
    with contextlib.suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        timbre = {stage: stored[stage] for stage in stored}
    if not timbre:
        timbre = calibrate(model, planner.plan(sample, style).frames, style)
        # If it cannot be kept, it is only made again next time.
        with contextlib.suppress(TenutoError), replacing(path) as (draft,), draft.open("wb") as stream:
            np.savez(stream, allow_pickle=False, **timbre)
    return timbre
