"""Kokoro as a codec: marked text to frames through its planner, and frames to sound through its renderer."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

import numpy as np

from tenuto import engines
from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.frames import FRAME, SAMPLE_RATE, Frames
from tenuto.engines.kokoro.phrase import Phrase
from tenuto.engines.kokoro.planner import ALPHABET
from tenuto.engines.kokoro.voices import Voice, built_in, find_voice
from tenuto.engines.magpie.mini import frame_codes
from tenuto.engines.magpie.mini.tokens import MARKERS, find_framed
from tenuto.engines.magpie.protocols import Codes, Tokens
from tenuto.errors import InputError
from tenuto.marks.markers import PAUSES
from tenuto.narration.chunks import steps
from tenuto.narration.engine import Chunk
from tenuto.script import Script

_MAX_TOKENS = 500  # that Kokoro's text encoder takes at once
_BANDS = {MARKERS[symbol]: band for symbol, band in PAUSES.items()}
_MARGIN = 0.06  # seconds, by which a silence may be longer in the sound than in the frames


class KokoroCodec:
    sample_rate, frame = SAMPLE_RATE, FRAME

    def __init__(self, progress: bool = False) -> None:
        self._progress = progress

    @cached_property
    def _kokoro(self) -> Kokoro:
        """On first use, since training on stored frames never needs it."""
        loaded = engines.load("kokoro", None, "cpu", self._progress)
        assert isinstance(loaded, Kokoro)
        return loaded

    @property
    def cache_key(self) -> str:
        return self._kokoro.cache_key

    def encode(self, script: Script, voice: str, ids: Sequence[int]) -> Codes:
        """The plan that Kokoro makes of a marked script, as frames that spell the text's `ids`."""
        engine = self._kokoro.engine(engines.SynthesisConfig(find_voice(voice)))
        chunks = [Chunk(step.units) for step in steps(script, engine.chunk_limit)]
        phrase = Phrase.join([engine.apply_marks(engine.plan(chunk, None)[0]) for chunk in chunks])
        return frame_codes.encode(
            phrase, [unit for chunk in chunks for unit in chunk.units], [*find_framed(ids).values()]
        )

    def decode(self, codes: Codes, voice: str, seed: int) -> Floats:
        spoken, (spelt, counts), curves = (
            _voice(voice),
            frame_codes.spelling(codes),
            frame_codes.curves(codes),
        )
        # The renderer hears a phoneme in its context. That context is the frames' own, and not the text's.
        spelt = np.append(spelt * (spelt < len(ALPHABET)), 0)
        parts = np.array_split(spelt, -(-len(spelt) // _MAX_TOKENS))
        content = np.concatenate([self._kokoro.planner().content(each) for each in parts])
        planned = Frames(np.repeat(content[:-1], counts, axis=0), curves.pitch, curves.energy)
        samples = self._kokoro.distilled().render(planned, spoken.embedding, seed)
        gain = np.interp(np.arange(len(samples)) / FRAME - 0.5, np.arange(len(codes)), curves.gain)
        return (samples * gain).astype(np.float32)

    def count_errors(self, codes: Codes, tokens: Tokens) -> float:
        (said, counts), wanted = frame_codes.spelling(codes), find_framed(tokens.ids)
        edits = SequenceMatcher(None, said.tolist(), [*wanted.values()], autojunk=False).get_opcodes()
        if wrong := sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal"):
            return wrong
        places, missed = np.repeat([*wanted], counts), 0
        for (start, _), (after, _) in pairwise(tokens.spans):
            for token in _BANDS.keys() & tokens.ids[start + 1 : after + 1]:
                least, most = _BANDS[token]
                near = codes[slice(*np.searchsorted(places, [start + 1, after + 3]))]
                missed += not least <= frame_codes.longest_silence(near) <= most - _MARGIN
        return missed / (missed + 1)  # always less than one wrong phoneme


def _voice(name: str) -> Voice:
    if name not in built_in():
        raise InputError(
            f"the model's voice {name!r} is not one of Kokoro's built-in ones; restore its config.json"
        )
    return built_in()[name]
