"""The spectrum that a plan would have if it were rendered, for a small part of the work.

Only the renderer's first stage is run. A kernel regression from its output to mel bands is fitted once a voice.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenuto import documents, language
from tenuto.audio import bands
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.frames import SAMPLE_RATE, Frames
from tenuto.engines.kokoro.phrase import spell
from tenuto.engines.kokoro.voices import Voice
from tenuto.runtime.cache import cached_arrays, digest
from tenuto.script import Language

# Half a minute, with every sound of the language.
_SAMPLES: dict[Language, str] = {
    "en": "Joyce thought the huge beige garage would shelter both of us, but five young children had moved in. "
    "Who could have known? At noon, a thick fog crept up the valley and hid every bridge. "
    "Please choose a cheap yellow jug, or ask George for those zinc boxes. How much rain fell on Thursday! "
    "She said it was nothing like as warm as you imagine, my dear. "
    "We walked slowly back to the station, and took the evening train for London. "
    "It is a truth that few people care to admit, even to their oldest friends.",
    "zh": "去年春天，我和两个女儿坐船穿过长江，在岸边的小村子住了四日。谁也没想到，那里的人这么热情！"
    "早晨起床以后，熊老师总是先喝一碗绿豆粥，然后骑自行车到学校。你愿意跟我们一块儿爬山吗？"
    "窗外刮着北风，天空飘满白云，街上非常安静。他从口袋里摸出六七张旧照片，仔细看了又看，却不肯说话。",
}
_SHARPNESS, _RIDGE = 0.4, 0.03
_QUIETEST = 1e-8  # as power. How far a sound lies under this does not matter, and would bend the fit


class _Fit(NamedTuple):
    examples: Floats  # [examples, 512], times `scale`
    scale: Floats
    weights: Floats  # [examples, bands + 1]
    offsets: Floats
    colour: Floats


class Sketcher:
    def __init__(self, kokoro: Kokoro, voice: Voice) -> None:
        self._renderer, self._voice = kokoro.distilled(), voice.embedding
        code = Path(bands.__file__).read_bytes()
        path = kokoro.folder / f"sketch-{digest(kokoro.cache_key, voice.cache_key, code)}.npz"
        self._fit = _Fit(**cached_arrays(path, lambda: self._fitted(kokoro, voice)._asdict()))

    @property
    def colour(self) -> Floats:
        return self._fit.colour

    def sketch(self, frames: Frames) -> tuple[Floats, Floats]:
        """For each step of the plan, its bands' levels and its whole level, in dB."""
        examples, scale, weights, offsets, _ = self._fit
        levels = _likeness(self._features(frames) * scale, examples) @ weights + offsets
        return levels[:, :-1], levels[:, -1]

    def _features(self, frames: Frames) -> Floats:
        return self._renderer.features(frames, self._voice)

    def _fitted(self, kokoro: Kokoro, voice: Voice) -> _Fit:
        script = language.pronounce(
            documents.parse(_SAMPLES[voice.language]), british=lambda _: voice.british
        )
        texts = [spell(sentence.units)[0] for sentence in script.sentences()]
        plans = [kokoro.planner().plan(text, voice.style(len(text))).frames for text in texts]
        features = np.vstack([self._features(frames) for frames in plans])
        sounds = (self._renderer.render(frames, self._voice, 0) for frames in plans)
        powers = np.vstack([bands.band_powers(sound, SAMPLE_RATE) for sound in sounds]) + _QUIETEST
        levels = bands.decibels(np.column_stack([powers, powers.sum(axis=1)]))
        scale = np.asarray(np.sqrt(_SHARPNESS / features.var(axis=0).sum()), np.float32)
        examples, offsets = features * scale, levels.mean(axis=0)
        gram = _likeness(examples, examples) + _RIDGE * np.eye(len(examples), dtype=np.float32)
        weights = np.linalg.solve(gram, levels - offsets).astype(np.float32)
        return _Fit(examples, scale, weights, offsets, bands.colour(levels[:, :-1], levels[:, -1]))


def _likeness(rows: Floats, columns: Floats) -> Floats:
    return np.exp(-bands.squared_distances(rows, columns))
