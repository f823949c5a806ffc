"""What a Magpie model has on either side of its network: text to tokens, and codes to sound."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats
from tenuto.narration.engine import Chunk

Codes = NDArray[np.int64]  # [frames, codebooks]


@dataclass(frozen=True)
class Tokens:
    ids: tuple[int, ...]  # closing in EOS
    spans: tuple[tuple[int, int], ...]  # for each unit, the tokens that are attended while it is heard
    voiced: tuple[bool, ...]  # for each id: a speech sound, not a space, stress, punctuation or marker
    # As many ids, with the markers and rate made neutral, if they can be.
    plain: tuple[int, ...] | None = None


class Tokenizer(Protocol):
    @property
    def alphabet(self) -> str:
        """The prosody markers that the model was taught, perhaps none."""

    def tokenise(self, chunk: Chunk) -> Tokens: ...


class Codec(Protocol):
    @property
    def sample_rate(self) -> int: ...

    @property
    def frame(self) -> int:
        """Samples a frame."""

    def decode(self, codes: Codes, voice: str, seed: int) -> Floats:
        """`frame` samples for each frame. Called on several threads at once."""

    def count_errors(self, codes: Codes, tokens: Tokens) -> float:
        """How many of the tokens the codes get wrong, if the codec can tell. Above 0, the take is made again.

        Less than 1 means that the words are right, and a marked pause is not.
        """
