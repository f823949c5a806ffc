"""Changes the sample rate. FFmpeg does it for all but the judges, which have soxr.

FFmpeg's softer filter raises the predicted MOS by 0.07, so whatever is scored must take its last step through soxr.
Each library is imported on use, because they belong to different extras.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING

import numpy as np

from tenuto.audio.samples import Floats

if TYPE_CHECKING:
    from av import AudioFrame


def resample(blocks: Iterable[Floats], sample_rate: int, target_rate: int) -> Iterator[Floats]:
    """Mono sound, block by block. At the same rate it is passed on untouched."""
    if sample_rate == target_rate:
        yield from blocks
        return
    import av

    def frames() -> Iterator["AudioFrame"]:
        for block in filter(len, blocks):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block, np.float32)[None], "flt", "mono")
            frame.sample_rate = sample_rate
            yield frame

    yield from (
        np.asarray(each.to_ndarray()[0], np.float32) for each in resample_frames(frames(), target_rate)
    )


def resample_frames(
    frames: Iterable["AudioFrame"], target_rate: int, frame_size: int | None = None
) -> Iterator["AudioFrame"]:
    """As floats, with their channels interleaved."""
    import av

    # A resampler takes only frames like its first, and a broadcast may change its channels or rate midway.
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        resampler = av.AudioResampler("flt", rate=target_rate, frame_size=frame_size)
        for frame in chain(run, [None]):  # which empties it
            yield from resampler.resample(frame)


def resample_for_judges(blocks: Iterable[Floats], sample_rate: int, target_rate: int) -> Floats:
    import soxr

    resampler = soxr.ResampleStream(sample_rate, target_rate, 1)
    parts = [resampler.resample_chunk(np.asarray(block, np.float32)) for block in blocks]
    return np.concatenate([*parts, resampler.resample_chunk(np.zeros(0, np.float32), last=True)])
