"""Writes an MP3 that keeps ACX's file rules, and proves it by decoding the file."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import av
import numpy as np

from tenuto.audio import decoding, encoding
from tenuto.audio.levels import Limiter, envelope_db
from tenuto.audio.resample import resample
from tenuto.audio.samples import Floats
from tenuto.audio.tags import Tags
from tenuto.errors import TenutoError

SAMPLE_RATE = 44_100
MAX_SECONDS = 120 * 60 - 10  # of narration, which leaves room for the room tone
_RMS_DB, _PEAK_DB, _FLOOR_DB, _ROOM_SECONDS = (-23.0, -18.0), -3.0, -60.0, (1.0, 5.0)
_FRAME_BYTES = {626, 627}  # at 192 kbit/s
_HEAD_SECONDS, _TAIL_SECONDS = 1.0, 1.5
_TONE = 10 ** (-72 / 20)  # ACX asks for room tone and not for digital silence
_SOUND = 10 ** (-60 / 20)  # a sample above this is kept
_SPEECH_DB = -50.0  # 10 ms above this are not room tone
_MARGIN_DB = 0.7  # by which a correction aims inside a rule
_DOUBT_DB = 0.2  # meters differ, so a file this near a rule's edge is corrected too
_TRIES = 6


class Placed(NamedTuple):
    """In samples of the narration."""

    length: int
    shift: int  # how much later its speech comes than in the blocks


@dataclass(frozen=True)
class AcxLevels:
    is_constant_192k_mono: bool
    seconds: float
    rms_db: float
    peak_db: float
    floor_db: float  # of the quietest half second
    room_seconds: tuple[float, float]  # before the first speech, and after the last

    def broken_rules(self) -> list[str]:
        kept = {
            "it is not mono at 44.1 kHz and a constant 192 kbit/s": self.is_constant_192k_mono,
            "it is longer than 120 minutes": self.seconds <= 120 * 60,
            f"its RMS is {self.rms_db:.1f} dB, not -23 to -18": _RMS_DB[0] <= self.rms_db <= _RMS_DB[1],
            f"its peak is {self.peak_db:.1f} dB, over -3": self.peak_db <= _PEAK_DB,
            f"its noise floor is {self.floor_db:.1f} dB, over -60": self.floor_db <= _FLOOR_DB,
            "it does not start and end with 1 to 5 s of room tone": all(
                _ROOM_SECONDS[0] <= round(seconds, 1) <= _ROOM_SECONDS[1] for seconds in self.room_seconds
            ),
        }
        return [rule for rule, is_kept in kept.items() if not is_kept]


def write(blocks: Iterator[Floats], sample_rate: int, draft: Path, tags: Tags, name: Path) -> Placed:
    """Encodes as the blocks come, and keeps them on disk in case the file must be made again at another level."""
    skipped, speech = _from_first_sound(blocks)
    head, tail = (np.zeros(round(each * sample_rate), np.float32) for each in (_HEAD_SECONDS, _TAIL_SECONDS))
    sizes: list[int] = []
    with TemporaryFile(dir=draft.parent) as spool:

        def spooled() -> Iterator[Floats]:
            for block in chain([head], _to_last_sound(speech), [tail]):
                spool.write(block.tobytes())
                sizes.append(len(block))
                yield block

        source, gain_db, ceiling_db = spooled(), 0.0, _PEAK_DB - _MARGIN_DB
        for _ in range(_TRIES):
            encoding.encode(
                _finished(source, sample_rate, gain_db, ceiling_db), SAMPLE_RATE, draft, "acx", tags
            )
            found = measure(draft)
            # Only a little way into the range, so that the file stays as near the rest of the book as it may.
            wanted = min(max(found.rms_db, _RMS_DB[0] + _MARGIN_DB), _RMS_DB[1] - _MARGIN_DB)
            excess = found.peak_db - (_PEAK_DB - _MARGIN_DB)
            if max(abs(wanted - found.rms_db), excess) < _MARGIN_DB - _DOUBT_DB:
                break
            gain_db, ceiling_db = gain_db + wanted - found.rms_db, ceiling_db - max(0, excess)
            spool.seek(0)
            source = (np.frombuffer(spool.read(4 * size), np.float32) for size in sizes)
    if broken := found.broken_rules():
        raise TenutoError(
            f"{name} cannot keep ACX's file rules: {', and '.join(broken)}; "
            "mend that chapter's marks or join it to another, or do without the preset"
        )
    return Placed(sum(sizes), len(head) - skipped)


def measure(path: Path) -> AcxLevels:
    with path.open("rb") as file, av.open(file, "r", format="mp3") as container:
        stream = container.streams.audio[0]
        shape = stream.codec_context.sample_rate, stream.codec_context.channels
        sizes = {packet.size for packet in container.demux(stream) if packet.size}
    peak, envelopes = 1e-6, []
    for block in decoding.blocks(path, SAMPLE_RATE):
        peak = max(peak, float(np.abs(block).max()))
        envelopes.append(envelope_db(block, SAMPLE_RATE // 100))
    levels = np.concatenate(envelopes)
    powers = 10 ** (levels.astype(np.float64) / 10)
    speech = levels > _SPEECH_DB
    return AcxLevels(
        is_constant_192k_mono=shape == (SAMPLE_RATE, 1) and sizes <= _FRAME_BYTES,
        seconds=len(levels) / 100,
        rms_db=10 * math.log10(powers.mean()),
        peak_db=20 * math.log10(peak),
        floor_db=10 * math.log10(np.convolve(powers, np.full(50, 1 / 50), "valid").min()),
        room_seconds=(int(speech.argmax()) / 100, int(speech[::-1].argmax()) / 100),
    )


def _from_first_sound(blocks: Iterator[Floats]) -> tuple[int, Iterator[Floats]]:
    """Also gives the number of samples before it."""
    skipped = 0
    for block in blocks:
        if (sounds := np.abs(block) > _SOUND).any():
            first = int(sounds.argmax())
            return skipped + first, chain([block[first:]], blocks)
        skipped += len(block)
    return skipped, blocks


def _to_last_sound(blocks: Iterable[Floats]) -> Iterator[Floats]:
    silence: list[Floats] = []
    for block in blocks:
        if (sounds := np.abs(block) > _SOUND).any():
            end = len(block) - int(sounds[::-1].argmax())
            yield np.concatenate([*silence, block[:end]])
            silence = [block[end:]]
        else:
            silence.append(block)


def _finished(
    blocks: Iterable[Floats], sample_rate: int, gain_db: float, ceiling_db: float
) -> Iterator[Floats]:
    """Limited after resampling, which raises peaks."""
    noise, limiter = np.random.default_rng(0), Limiter(SAMPLE_RATE, 10 ** (ceiling_db / 20))

    def toned(samples: Floats) -> Floats:
        return samples + _TONE * noise.standard_normal(len(samples), np.float32)

    for block in resample(blocks, sample_rate, SAMPLE_RATE):
        yield toned(limiter.add(block * 10 ** (gain_db / 20)))
    yield toned(limiter.rest())
