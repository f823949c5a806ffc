"""What the planner hands to the renderer, and its rates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenuto.audio.samples import Floats

SAMPLE_RATE = 24_000
FRAME = 600  # samples in a frame of content
STEP = FRAME // 2  # samples in a step of the pitch and energy curves


@dataclass(frozen=True)
class Frames:
    content: Floats  # [frames, 512]
    pitch: Floats  # [2 x frames], Hz; near 0 where unvoiced
    energy: Floats  # [2 x frames]; about 7 in speech and -9 in silence

    def __len__(self) -> int:
        return len(self.content)

    def voiced(self) -> NDArray[np.bool_]:
        return (self.pitch > 60) & (self.energy > 2)

    def shift_pitch(self, semitones: NDArray[np.floating] | float) -> "Frames":
        return Frames(self.content, (self.pitch * 2 ** (semitones / 12)).astype(np.float32), self.energy)

    def cut(self, start: int, end: int) -> "Frames":
        """Past either end, the end's frame is repeated."""
        pitch, energy = (
            x.take(np.arange(2 * start, 2 * end), mode="clip") for x in (self.pitch, self.energy)
        )
        return Frames(self.content.take(np.arange(start, end), axis=0, mode="clip"), pitch, energy)
