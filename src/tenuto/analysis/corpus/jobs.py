"""The work that a worker does on one recording, or on one piece of it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tenuto import language
from tenuto.analysis import transcripts
from tenuto.analysis.prosody.measurements import Measurements
from tenuto.analysis.values import MAX_CLIP_SECONDS, RATE, Clip, Rejected, Segment, SegmentCursor
from tenuto.audio.decoding import decode
from tenuto.errors import InputError, TenutoError
from tenuto.language.detection import language_of
from tenuto.language.lexicon_file import load as load_lexicon
from tenuto.script import Language, Script

if TYPE_CHECKING:  # imported where they are used, so that the process that hands out jobs starts quickly
    from tenuto.analysis.aligners.pair import Aligners
    from tenuto.analysis.prosody.deviations import Prosody

T = TypeVar("T")
_held = threading.local()  # a worker's models, which threads cannot share


@dataclass(frozen=True)
class JobSettings:
    """All that decides a measurement, beside the recording and its text. Files are named by absolute paths."""

    first: str | None = None
    second: str | None = None
    voice: str | None = None
    lexicon: str | None = None


@dataclass(frozen=True)
class ClipOutcome:
    """What became of a clip: it was measured, or dropped for a reason."""

    text: str
    start: float | None = None  # in seconds, if the clip is a piece of a long recording
    end: float | None = None
    measured: Measurements | None = None  # with times from the start of the clip
    language: Language | None = None
    reason: str | None = None
    lasting: bool = True  # False if another run might fare better

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ClipOutcome":
        return replace(cls(**data), measured=data["measured"] and Measurements.from_json(data["measured"]))


@dataclass(frozen=True)
class PieceRun:
    """The next few pieces of a long recording."""

    pieces: list[Segment] = field(repr=False)
    following: list[float] | None  # the cursor from which to go on; None at the end
    share: float  # of the whole text


class _Unusable(Exception):
    """A file cannot be read, as it may be another time."""


def is_long(audio: Path) -> bool:
    try:
        return len(decode(audio, RATE, end=MAX_CLIP_SECONDS + 1)) > MAX_CLIP_SECONDS * RATE
    except InputError:
        return False


def measure_clip(settings: JobSettings, audio: Path, text: str) -> ClipOutcome | None:
    """None if the recording is too long to be one clip."""

    def work() -> ClipOutcome | None:
        samples = _reading(audio, lambda: decode(audio, RATE, end=MAX_CLIP_SECONDS + 1))
        if len(samples) > MAX_CLIP_SECONDS * RATE:
            return None
        return _measured(settings, Clip(samples, _script(text, settings.lexicon)), audio, None)

    return _guarded(work, text)


def cut(
    settings: JobSettings, audio: Path, text: str, cursor: list[Any] | None, count: int
) -> PieceRun | ClipOutcome:
    """Up to `count` pieces. A ClipOutcome is the reason why the rest of the recording cannot be cut."""

    def work() -> PieceRun:
        from tenuto.analysis.segmentation.segmenter import pieces

        start = SegmentCursor(*cursor or ())
        script, some = _script(text, settings.lexicon), list[Segment]()
        found = islice(pieces(audio, script, _models(settings)[0], start), count)
        try:
            _reading(audio, lambda: some.extend(found))
            ended = len(some) < count
        except _Unusable:
            if not some:
                raise
            ended = False  # the pieces before the damage are good, and the next job will report it
        units = sum(len(sentence.units) for sentence in script.sentences())
        share = (some[-1].cursor.unit - start.unit) / units if some else 0.0
        return PieceRun(some, None if ended else list(some[-1].cursor), share)

    result = _guarded(work, "")
    if cursor and isinstance(result, ClipOutcome):
        return replace(
            result, start=cursor[0], end=cursor[0], reason=f"the rest is left out: {result.reason}"
        )
    return result


def warm_up(settings: JobSettings, text: str) -> None:
    """Loads the recogniser for this text's language."""
    _guarded(lambda: _models(settings)[0].listener(language_of(text, "en")), "")


def measure_piece(settings: JobSettings, audio: Path, piece: Segment) -> ClipOutcome:
    def work() -> ClipOutcome:
        if piece.reason or not piece.script:
            raise Rejected(piece.reason)
        samples = _reading(audio, lambda: decode(audio, RATE, piece.start, piece.end))
        return _measured(settings, Clip(samples, piece.script), audio, piece)

    return _guarded(work, piece.text, piece.start, piece.end)


def _measured(settings: JobSettings, clip: Clip, audio: Path, piece: Segment | None) -> ClipOutcome:
    if foreign := [each.text for each in clip.script.unspoken if any(map(str.isalpha, each.text))]:
        raise Rejected(f"{foreign[0]!r} is neither English nor Mandarin, so it cannot be aligned")
    aligners, prosody = _models(settings)
    measured = prosody.measure(clip, aligners.align(clip, audio, piece))
    text = piece.text if piece else " ".join(paragraph.text for paragraph in clip.script.paragraphs())
    start, end = (piece.start, piece.end) if piece else (None, len(clip.samples) / RATE)
    return ClipOutcome(text, start, end, measured, language.detect(clip.script))


@lru_cache(maxsize=2)  # a chapter is cut by many jobs
def _script(text: str, lexicon: str | None) -> Script:
    try:
        script = transcripts.parse(text)
        return language.pronounce(script, lexicon=load_lexicon(lexicon) if lexicon else None)
    except InputError as error:
        raise Rejected(str(error)) from None


def _models(settings: JobSettings) -> tuple["Aligners", "Prosody"]:
    from tenuto.analysis.aligners import pair
    from tenuto.analysis.prosody.deviations import Prosody
    from tenuto.analysis.prosody.dtw_aligner import Warping

    if getattr(_held, "settings", None) != settings:
        aligners = pair.Aligners(pair.Settings(settings.first, settings.second))
        _held.models = aligners, Prosody(Warping([settings.voice]) if settings.voice else aligners.warping)
        _held.settings = settings
    return _held.models


def _reading(audio: Path, read: Callable[[], T]) -> T:
    """Tells bad audio, which costs one clip, from a bad model or option, which stops the run."""
    try:
        return read()
    except InputError as error:
        if (cause := str(error).removeprefix(f"{audio}: ")) == str(error):
            raise
        raise _Unusable(cause) from None


def _guarded(
    work: Callable[[], T], text: str, start: float | None = None, end: float | None = None
) -> T | ClipOutcome:
    try:
        return work()
    except (Rejected, _Unusable) as error:
        return ClipOutcome(text, start, end, reason=str(error), lasting=isinstance(error, Rejected))
    except (TenutoError, ImportError):
        raise
    except Exception as error:  # one odd clip must not end a run of days
        return ClipOutcome(text, start, end, reason=f"measuring it failed ({error!r:.200})", lasting=False)
