"""Writes the files in which a person inspects the labels: TextGrids and plots."""

import importlib
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tenuto.analysis import textgrid
from tenuto.analysis.corpus import clip_plot
from tenuto.analysis.corpus.inventory import grid_folders
from tenuto.analysis.corpus.jobs import JobSettings
from tenuto.analysis.corpus.journal import Journal
from tenuto.analysis.corpus.label_pass import Dropped, Kept
from tenuto.analysis.corpus.measure_pass import RunItem
from tenuto.analysis.corpus.sources import Recording
from tenuto.analysis.corpus.workers import Crashed, Workers
from tenuto.errors import InputError, TenutoError
from tenuto.runtime.files import existing, replacing, write_error

_GRID, _PLOT = ".TextGrid", ".png"


class InspectionPaths(NamedTuple):
    """Each is a folder that mirrors the corpus, or the one file to write."""

    grids: Path | None
    plots: Path | None

    def check(self, settings: JobSettings, first: Sequence[Recording], single: bool) -> None:
        """`first` holds the corpus's first two recordings, and `single` says that it is one clip."""
        for target, suffix, many in ((self.grids, _GRID, len(first) > 1), (self.plots, _PLOT, not single)):
            if target and _is_one_file(target, suffix) and many:
                raise InputError(f"{target}: there will be many such files; name a folder for them")
            if target and _is_one_file(target, suffix) and _is_foreign(target):
                raise InputError(
                    f"cannot write {target}: Tenuto did not make that file; move it away, or choose another name"
                )
            if target and not _is_one_file(target, suffix):
                _make_folder(target)
        if self.plots:
            importlib.import_module("matplotlib")
        if self.grids:
            grid = self.grids if _is_one_file(self.grids, _GRID) else self.grids / first[0].name
            read = {folder.resolve() for folder in grid_folders(settings, first[0].audio)}
            if read & {grid.parent.resolve(), self.grids.resolve()}:
                raise InputError(f"{self.grids}: the TextGrids there are being read; name another folder")


class Views:
    def __init__(self, targets: InspectionPaths, journal: Journal, workers: Workers) -> None:
        (self._grids, self._plots), self._journal, self._workers = targets, journal, workers
        self._drawing: deque[tuple[Path, Future[bytes]]] = deque()

    def add(self, item: RunItem, clips: Sequence[Kept | Dropped]) -> None:
        """A TextGrid for the recording, and a plot for each clip of it."""
        kept = [clip for clip in clips if isinstance(clip, Kept)]
        if kept and self._grids:
            with replacing(self._place(self._grids, item.name, _GRID)) as (draft,):
                textgrid.write(draft, _tiers(clips), max(clip.end or 0 for clip in clips))
        for clip in kept if self._plots else ():
            assert self._plots
            suffix = f"-{clip.start:08.2f}{_PLOT}" if clip.entry.duration else _PLOT
            job = partial(clip_plot.draw, clip, item.name.name)
            self._drawing.append((self._place(self._plots, item.name, suffix), self._workers.submit(job)))
            self.flush(2 * self._workers.count)

    def flush(self, left: int = 0) -> None:
        while len(self._drawing) > left:
            path, future = self._drawing.popleft()
            with replacing(path) as (draft,):
                try:
                    draft.write_bytes(self._workers.result(future))
                except Crashed:
                    raise TenutoError(f"{path}: drawing it crashed; run again without plots") from None

    def _place(self, target: Path, name: Path, suffix: str) -> Path:
        if _is_one_file(target, suffix):
            return target
        # Both a.wav and a.flac may be there.
        paths = (target / name.with_name(f"{name.stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in count(1))
        path = next(
            path for path in paths if self._journal.claim(str(path).casefold()) and not _is_foreign(path)
        )
        _make_folder(path.parent)
        return path


def _is_one_file(target: Path, suffix: str) -> bool:
    return target.suffix.lower() == suffix.lower()


def _is_foreign(path: Path) -> bool:
    """Whether it is somebody's picture, or a TextGrid from a person or another aligner."""
    if not existing(path):
        return False
    data = path.read_bytes()
    return not clip_plot.is_plot(data) if _is_one_file(path, _PLOT) else b'name = "markers"' not in data


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"{folder}: this is a file; name a folder") from None
    except OSError as error:
        raise write_error(error, folder) from error


def _tiers(clips: Sequence[Kept | Dropped]) -> dict[str, list[textgrid.Interval]]:
    tiers: dict[str, list[textgrid.Interval]] = {"words": [], "markers": [], "clips": [], "rate": []}
    for clip in clips:
        if isinstance(clip, Kept):
            for unit, symbols in zip(clip.entry.units, clip.symbols, strict=True):
                tiers["words"].append((unit.start, unit.end, unit.text))
                tiers["markers"].append((unit.start, unit.end, symbols))
            tiers["clips"].append((clip.start, clip.end, clip.entry.marked))
            tiers["rate"].append((clip.start, clip.end, clip.entry.rate))
        elif clip.start is not None and clip.end is not None:
            tiers.setdefault("dropped", []).append((clip.start, clip.end, clip.reason))
    return tiers
