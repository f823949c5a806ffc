"""A whole document as an audio file."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tenuto import documents, language
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.narrator import Narrator
from tenuto.publishing import Output, publish
from tenuto.script import Script
from tenuto.server.api_errors import ApiError
from tenuto.server.limits import likely_seconds
from tenuto.server.queue import Job
from tenuto.server.studio.narrator_voice import apply_voice, voice_of
from tenuto.timings import Timings

_MAX_HOURS = 200


@contextmanager
def export_audio(
    text: str,
    name: str,
    cover: bytes,
    format: str,
    narrator: Narrator,
    job: Job,
    progress: Callable[[float], None],
) -> Iterator[Path]:
    """Nothing of the file stays on the server, even if the client leaves."""
    script = apply_voice(documents.parse(text, markdown=True), voice_of(text))
    script = narrator.read(replace(script, within=language.detect(script)))  # it was accepted when opened
    if likely_seconds(script, 1) > _MAX_HOURS * 3600:
        raise ApiError(413, f"this would last over {_MAX_HOURS} hours; split it", code="audio_too_long")
    stream = narrator.stream(replace(script, about=replace(script.about, cover=cover)))
    progress(0)
    with TemporaryDirectory(prefix="tenuto-") as folder, closing(job.pieces(stream, patient=True)) as pieces:
        path = Path(folder, f"export.{format}")
        output = Output(path, title=script.about.title or name)
        publish(_Queued(stream, pieces), output, lambda _: progress(stream.progress))
        yield path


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
