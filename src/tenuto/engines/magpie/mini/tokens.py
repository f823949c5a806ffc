"""`mini` reads Kokoro's phonemes, after a token for the rate, with each unit's markers beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenuto.engines.kokoro.phrase import spell
from tenuto.engines.kokoro.planner import ALPHABET, token_ids
from tenuto.engines.magpie.protocols import Tokens
from tenuto.marks import markers
from tenuto.narration.chunks import close_off
from tenuto.narration.engine import Chunk

BLANK = len(ALPHABET)  # has no frames. Training scatters it, so that a marker is stepped over from the first.
MARKERS = {symbol: BLANK + 1 + index for index, symbol in enumerate(markers.ALPHABET)}
RATES = {rate: BLANK + 1 + len(MARKERS) + index for index, rate in enumerate(markers.RATES)}
EOS = BLANK + 1 + len(MARKERS) + len(RATES)
_NEUTRAL = dict.fromkeys(MARKERS.values(), BLANK) | dict.fromkeys(RATES.values(), RATES[1.0])
_SOUNDS = {index for index, symbol in enumerate(ALPHABET) if symbol.isalpha() and symbol not in "ˈˌ"}


@dataclass(frozen=True)
class Phonemes:
    alphabet: str

    def tokenise(self, chunk: Chunk) -> Tokens:
        assert chunk.cues
        pauses = ["".join(s for s in symbols if s in markers.PAUSES) for symbols in chunk.cues.symbols]
        # A comma lets the voice come to rest, whether the model or the loop then makes the silence.
        text, spans = spell(
            [
                close_off(unit) if pause or unit.mark.pause else unit
                for unit, pause in zip(chunk.units, pauses, strict=True)
            ]
        )
        phonemes, ids, done = token_ids(text)[1:-1], [RATES[chunk.cues.rate]], 0
        starts, ends, resting = [], [], set()
        for (start, end), symbols, pause in zip(spans.tolist(), chunk.cues.symbols, pauses, strict=True):
            ids += phonemes[done:start]
            starts.append(len(ids) - 1)  # a phoneme is heard during the frames of the token before it
            ids += [*(MARKERS[symbol] for symbol in symbols.removesuffix(pause)), *phonemes[start:end]]
            ends.append(len(ids))
            if pause:  # its silence is in the frames of the word's last sound, where it is no stall
                resting.add(len(ids) - 1)
            ids += [MARKERS[symbol] for symbol in pause]
            done = end
        ids += [*phonemes[done:], EOS]
        heard = zip(starts, map(min, ends, [*starts[1:], len(ids)]), strict=True)
        plain = tuple(_NEUTRAL.get(token, token) for token in ids)
        voiced = tuple(token in _SOUNDS and place not in resting for place, token in enumerate(ids))
        return Tokens(tuple(ids), tuple(heard), voiced, plain)


def find_framed(ids: Sequence[int]) -> dict[int, int]:
    """By its place, each token that has frames, as Kokoro's id. The rate stands for Kokoro's opening pad."""
    return {
        place: token if token < BLANK else 0
        for place, token in enumerate(ids)
        if token < BLANK or token in RATES.values()
    }
