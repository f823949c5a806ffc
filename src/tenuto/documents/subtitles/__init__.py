"""SRT, WebVTT and ASS subtitles, as a Script whose paragraphs have cues."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tenuto.documents.source import Source
from tenuto.documents.subtitles.captions import captions_of, in_one_language, languages, without_repeats
from tenuto.documents.subtitles.cue_groups import CueText, join_cues
from tenuto.documents.subtitles.cue_markup import Leave, Shown
from tenuto.documents.subtitles.events import events
from tenuto.documents.subtitles.turns import Turn, turns
from tenuto.errors import InputError
from tenuto.script import Chapter, Cue, Language, LeftOut, Script

__all__ = ["in_language", "read"]

_PUNCTUATION = " .,:;!?…-–—，。："


@dataclass(frozen=True, slots=True)
class _Bilingual(Script):
    """In the language of the upper lines. The voice, which is chosen later, may speak the other."""

    translation: tuple[Language, Script] | None = None


def read(text: str, source: str, format: str, markers: bool = False, *, notes: bool = False) -> Script:
    """`format` is the file's suffix, without the dot. Paragraphs come in order of time.

    Speakers who share a cue have a paragraph each, with equal cues.
    With `notes`, sound descriptions and speakers' labels are said too.
    """
    whole = Source(text, source, spans=True, markers=markers)
    left_out: list[LeftOut] = []
    leave = _leaving(whole, left_out)
    found, is_ass = events(whole, source, format, left_out)
    if not found:
        raise InputError(f"{source}: there are no subtitles in it; if it is plain text, rename it to .txt")
    captions = without_repeats(captions_of(found, is_ass, leave, notes), leave)

    def script(language: Language | None) -> Script:
        own = Source(text, source, spans=True, markers=markers)  # a Source remembers rate prompts
        passed = list(left_out)
        leave = _leaving(own, passed)
        kept = list(in_one_language(captions, language, leave)) if language else captions
        said = sorted(
            _said(own, list(turns(kept, leave, notes)), leave), key=lambda x: x.paragraph.cues[0].start
        )
        if not said:
            raise InputError(f"{source}: none of its cues has words to say; give subtitles with speech")
        passed.sort(key=lambda each: each.place)
        return Script((Chapter("", tuple(join_cues(said))),), source, left_out=tuple(passed))

    if not (both := languages(captions)):
        return script(None)
    upper, lower = map(script, both)
    return _Bilingual(upper.chapters, source, left_out=upper.left_out, translation=(both[1], lower))


def in_language(script: Script, language: Language) -> Script:
    """The lines of bilingual subtitles that are in `language`. Any other script is returned as it is."""
    if isinstance(script, _Bilingual) and script.translation and script.translation[0] == language:
        return script.translation[1]
    return script


def _leaving(source: Source, left_out: list[LeftOut]) -> Leave:
    def leave(text: str, offset: int, reason: str) -> None:
        if text.strip():
            left_out.append(LeftOut(" ".join(text.split()), reason, source.place(offset)))

    return leave


def _said(source: Source, spoken: Sequence[Turn], leave: Leave) -> Iterator[CueText]:
    for turn in spoken:
        lines = [line for line in turn.lines if line.text]
        ended = (part for line in lines for part in (line, Shown("\n", array("q", [line.offsets[-1] + 1]))))
        shown, event, italics = Shown.join(ended), turn.caption.event, turn.caption.styled.italics
        paragraph = source.paragraph(shown.pieces(italics))
        if paragraph.text.strip(_PUNCTUATION) or any(span.start < span.end for span in paragraph.spans):
            cue = Cue(0, event.start, event.end, source.place(event.at))
            yield CueText(replace(paragraph, cues=(cue,), speaker=turn.speaker), turn.is_new)
        elif lines:
            leave(shown.text, shown.offsets[0], "no words")
