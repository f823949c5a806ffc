"""What `publish` takes and gives."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tenuto.narration.timeline import Piece
from tenuto.script import LeftOut, Script
from tenuto.timings import Timings


class Narration(Protocol):
    """A stream, or speech that is already made."""

    @property
    def script(self) -> Script: ...

    @property
    def sample_rate(self) -> int: ...

    @property
    def timings(self) -> Timings:
        """Whole once the pieces have run out."""

    def __iter__(self) -> Iterator[Piece]: ...


@dataclass(frozen=True, slots=True)
class AudioFile:
    """One of several. Its times are those of all the files played end to end."""

    path: Path
    chapter: int  # its index in the script
    start: float  # seconds
    end: float
    cut: float  # where it begins in the narration
    shift: float = 0.0  # seconds that a time in the narration gains here, where room tone replaced a pause


@dataclass(frozen=True)
class Published:
    timings: Timings  # true to the files
    files: tuple[AudioFile, ...] = ()  # of a folder or of the ACX preset
    leftovers: tuple[Path, ...] = ()  # other chapters of this book in the folder, from an earlier run
    left_out: tuple[LeftOut, ...] = ()  # what the reader passed over, such as notes
    left_out_summary: str = ""

    def file_at(self, seconds: float) -> AudioFile:
        """The file that holds this time of the narration."""
        return self.files[bisect_right(self.files, seconds, key=lambda file: file.cut) - 1]

    def locate(self, seconds: float) -> str:
        """Tells a listener where to find this time of the narration."""
        if not self.files:
            return f"{seconds:.1f} s"
        file = self.file_at(seconds)
        return f"{seconds + file.shift - file.start:.1f} s of {file.path.name}"
