"""A whole document as audio: one file, or an archive of several."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tenuto import documents, language
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.narrator import Narrator
from tenuto.publishing import Output, publish
from tenuto.script import Script
from tenuto.server.api_errors import ApiError
from tenuto.server.limits import likely_seconds
from tenuto.server.queue import Job
from tenuto.server.studio.passage import PassageReader, Whole
from tenuto.server.studio.requests import ExportRequest
from tenuto.server.studio.settings import settings_of
from tenuto.timings import Timings

_MAX_HOURS = 200
_MAX_STEM = 60  # characters, each of which may take four of a file name's 255 bytes


@contextmanager
def export_audio(
    wanted: ExportRequest, narrator: Narrator, job: Job, progress: Callable[[float], None]
) -> Iterator[Path]:
    """Nothing of the file stays on the server, even if the client leaves."""
    script = documents.parse(wanted.text, markdown=True)
    whole = Whole(**asdict(settings_of(wanted.text)), language=language.detect(script))
    script = PassageReader(narrator, whole).pronounce(script)
    if likely_seconds(script, 1) > _MAX_HOURS * 3600:
        raise ApiError(413, f"this would last over {_MAX_HOURS} hours; split it", code="audio_too_long")
    stream = narrator.stream(replace(script, about=replace(script.about, cover=wanted.cover)))
    with TemporaryDirectory(prefix="tenuto-") as name, closing(job.pieces(stream, patient=True)) as pieces:
        (folder := Path(name, "book")).mkdir()
        output = _output(wanted, folder, script.about.title or wanted.name)
        progress(0)
        publish(_Queued(stream, pieces), output, lambda _: progress(stream.progress))
        yield output.paths[0] if len(output.paths) == 1 and not output.is_folder else _archive(folder, job)


def _output(wanted: ExportRequest, folder: Path, title: str) -> Output:
    stem = re.sub(r"[^\w ,'()-]+", " ", wanted.name)[:_MAX_STEM].strip() or "book"
    return Output(
        folder / f"{stem}.{wanted.format}" if wanted.layout == "file" else f"{folder}/",
        format=wanted.format,
        title=title,
        acx=wanted.layout == "acx",
        subtitles=folder / f"{stem}.{wanted.subtitles}" if wanted.subtitles else None,
        timings=folder / f"{stem}.json" if wanted.timings else None,
    )


def _archive(folder: Path, job: Job) -> Path:
    with ZipFile(path := folder.with_suffix(".zip"), "w") as archive:
        for each in sorted(folder.iterdir()):
            job.check()
            archive.write(each, each.name)
            each.unlink()  # or a book would take its room twice
    return path


@dataclass(frozen=True)
class _Queued:
    """A narration whose pieces wait their turn."""

    stream: Stream
    pieces: Iterator[Piece]

    @property
    def script(self) -> Script:
        return self.stream.script

    @property
    def sample_rate(self) -> int:
        return self.stream.sample_rate

    @property
    def timings(self) -> Timings:
        return self.stream.timings

    def __iter__(self) -> Iterator[Piece]:
        return self.pieces
