"""Decides how long each phoneme lasts and how pitch and energy move, before any sound is made."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import Frames
from tenuto.engines.kokoro.graph_cache import GraphCache

# A symbol's position is its token id; "_" fills the ids that are not used. Id 0 pads both ends.
ALPHABET = (
    '_;:,.!?__—…"()“” \u0303ʣʥʦʨᵝꭧAI_____O_Q_ST__W_Yᵊabcdef_hijklmnopqrstuvwxyz'
    "ɑɐɒæ__βɔɕç_ɖðʤə_ɚɛɜ__ɟ_ɡ______ɥ_ɨɪʝ______ɯɰŋɳɲɴø_ɸθœ__ɹ_"
    "ɾɻ_ʁɽʂʃʈʧ_ʊʋ_ʌɣɤ_χʎ___ʒʔ_______ˈˌː___ʰ_ʲ____↓_→↗↘___ᵻ"
)
_IDS = {symbol: index for index, symbol in enumerate(ALPHABET) if symbol != "_"}


def token_ids(phonemes: str) -> list[int]:
    return [0, *(_IDS[symbol] for symbol in phonemes), 0]


@dataclass(frozen=True)
class Plan:
    """Covers the padding token at each end as well as the phonemes."""

    frames: Frames
    edges: NDArray[np.int64]  # each token's first frame, then the number of frames
    states: Floats  # [tokens, 640], from the text encoder


class Planner:
    def __init__(self, graphs: GraphCache) -> None:
        names = "content", "encoder", "durations", "prosody"
        self._content, self._encoder, self._durations, self._prosody = map(graphs.load, names)

    def plan(self, phonemes: str, style: Floats, rate: float = 1.0, carried: Floats | None = None) -> Plan:
        """`carried` replaces the encoder's states for the opening phonemes, which an earlier chunk spoke."""
        tokens = np.array(token_ids(phonemes))
        (states,) = self._encoder(tokens[None], style[None])
        if carried is not None:
            states[0, 1 : 1 + len(carried)] = carried
        (lengths,) = self._durations(states)
        counts = _whole_frames(lengths[0])
        if rate != 1:
            counts[1:-2] = _share_out(round(counts[1:-2].sum() / rate), lengths[0, 1:-2])
        pitch, energy = self._prosody(np.repeat(states[0].T, counts, axis=1)[None], style[None])
        frames = Frames(np.repeat(self.content(tokens), counts, axis=0), pitch.ravel(), energy.ravel())
        return Plan(frames, np.concatenate([[0], np.cumsum(counts)]), states[0])

    def content(self, tokens: NDArray[np.int64]) -> Floats:
        """What the renderer is told of each token, [tokens, 512]."""
        return self._content(tokens[None])[0][0].T


def _whole_frames(lengths: Floats) -> NDArray[np.int64]:
    return np.maximum(1, np.round(lengths)).astype(np.int64)


def _share_out(total: int, lengths: Floats) -> NDArray[np.int64]:
    """Frames in proportion to `lengths`, at least one each. Rounding each alone would miss a fast pace by a sixth."""
    low, high = 0.0, 2 * (total + len(lengths)) / max(float(lengths.sum()), 1e-3)
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if _whole_frames(lengths * middle).sum() < total else (low, middle)
    return _whole_frames(lengths * high)
