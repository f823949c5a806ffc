"""Tells what is said from what else subtitles show: sounds, music, and second copies of a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from tenuto.documents.subtitles.events import Event
from tenuto.documents.subtitles.tags import Leave, Shown, Styled
from tenuto.marks.spans import ATTRIBUTES
from tenuto.script import Language

HAN = re.compile("[\u3400-\u9fff]")
_LETTER = re.compile("[A-Za-z]")
_NOTES = "♩♪♫♬🎵🎶"
_NOT_SPEECH = re.compile(
    rf"(?P<mark>{ATTRIBUTES.pattern})"
    r"|(?P<square>(?<![A-Za-z\d])\[[^\[\]]*+\]|【[^【】]*+】|［[^［］]*+］)(?![{｛])"
    r"|(?P<round>[(（][^()（）]*+[)）]|(?<![\w*])\*[^\s*][^*\n]*+\*(?![\w*]))"
    rf"|(?P<music>[{_NOTES}](?:[\w ]{{0,24}} )? ?(?i:music|音[乐樂])(?: play\w+)? ?[{_NOTES}]"
    rf"|[{_NOTES}]\ufe0f?|^#+(?= |$)|(?<= )#+$)",
    re.MULTILINE,
)
_SOUND = re.compile(
    r"(?i:\b(?:laugh|chuckl|giggl|sigh|gasp|cough|groan|grunt|sob|sniff|scoff|whisper|scream|clears|applau"
    r"|music|inaudible|indistinct|crosstalk|pause))|笑|[叹嘆][气氣息]|掌[声聲]|音[乐樂]|咳嗽|哭"
)
_SENTENCE_GOES_ON = re.compile(r"(?:\w|[,，、])\s*\Z")
_NAME_ALONE = re.compile(r"(?:^|\n)[-\s]*[A-Z][A-Z .]+\Z")
_LINE = re.compile(r"\S(?:.*\S)?")
_TOUCHING = 0.05  # seconds


@dataclass(frozen=True, slots=True)
class Caption:
    event: Event
    styled: Styled
    lines: tuple[Shown, ...]

    @classmethod
    def of(cls, event: Event, is_ass: bool, leave: Leave, notes: bool) -> "Caption":
        styled = Styled.of(event, is_ass, leave)
        said = Shown.joined(_speech(Shown.joined(styled.parts), leave, notes))
        return cls(event, styled, tuple(said[slice(*line.span())] for line in _LINE.finditer(said.text)))


def _speech(shown: Shown, leave: Leave, notes: bool) -> Iterator[Shown]:
    done = 0
    for match in _NOT_SPEECH.finditer(shown.text):
        if match["mark"] or (notes and not match["music"]) or (match["round"] and not _describes(match)):
            continue
        leave(match[0], shown.offsets[match.start()], "music" if match["music"] else "sound description")
        yield shown[done : match.start()]
        done = match.end()
    yield shown[done:]


def _describes(match: re.Match[str]) -> bool:
    """Round brackets and stars are also used for words that are said, inside a sentence."""
    before, after = match.string[max(0, match.start() - 40) : match.start()], match.string[match.end() :]
    inside = match[0][1:-1]
    if (_SOUND.search(inside) and len(inside) < 30) or (inside.isupper() and " " in inside.strip()):
        return True
    if match[0][0] == "*":
        return not before.strip() and not after.strip()
    is_line = before[-1:] in "\n" and after[:1] in "\n"
    names_speaker = _NAME_ALONE.search(before) or after.startswith((":", "："))
    return bool(is_line or names_speaker or not _SENTENCE_GOES_ON.search(before))


def without_repeats(captions: Sequence[Caption], leave: Leave) -> list[Caption]:
    """Typesetters draw a line in several layers, and live captions show each line again as they roll up."""

    def rolls(above: Caption, below: Caption) -> bool:
        touch = abs(below.event.start - above.event.end) < _TOUCHING
        return touch and bool(above.lines and below.lines) and above.lines[-1].text == below.lines[0].text

    rolled = [False, *(rolls(*pair) for pair in pairwise(captions))][: len(captions)]
    # Someone may really say a line twice.
    is_rolling = 2 * sum(rolled) >= len(captions) > 2 and any(
        len(caption.lines) > 1 for caption, again in zip(captions, rolled, strict=True) if again
    )
    kept, seen = [], set()
    for caption, again in zip(captions, rolled, strict=True):
        event, names = caption.event, (name for _, name in caption.styled.voices)
        key = (event.start, event.end, event.speaker, *names, *(line.text for line in caption.lines))
        count = len(caption.lines) if key in seen else int(again and is_rolling)
        for line in caption.lines[:count]:
            leave(line.text, line.offsets[0], "repeated line")
        seen.add(key)
        kept.append(replace(caption, lines=caption.lines[count:]))
    return kept


def languages(captions: Sequence[Caption]) -> list[Language]:
    """Both, with that of the upper line first, if most cues give their words in two. Otherwise none."""
    shown = [[each for each in map(_language, lines) if each] for lines in _together(captions).values()]
    upper = [each[0] for each in shown if len(set(each)) == 2]
    if 2 * len(upper) <= sum(map(bool, shown)):
        return []
    return ["zh", "en"] if 2 * upper.count("zh") >= len(upper) else ["en", "zh"]


def in_one_language(captions: Sequence[Caption], language: Language, leave: Leave) -> Iterator[Caption]:
    """A cue that has only the other language is still said."""
    together = _together(captions)
    translated = {time for time, lines in together.items() if language in map(_language, lines)}
    for caption in captions:
        lines = list(caption.lines)
        if (caption.event.start, caption.event.end) in translated:
            lines = [line for line in lines if _language(line) in (language, None)]
        # "OK" and "2019" are their own translations.
        lines = [next(same) for _, same in groupby(lines, lambda x: re.sub(r"\W", "", x.text).casefold())]
        for line in caption.lines:
            if line not in lines:
                leave(line.text, line.offsets[0], "translation")
        yield replace(caption, lines=tuple(lines))


def _together(captions: Sequence[Caption]) -> dict[tuple[float, float], list[Shown]]:
    """The lines shown at each time. ASS often gives each language an event of its own."""
    lines: dict[tuple[float, float], list[Shown]] = {}
    for caption in captions:
        lines.setdefault((caption.event.start, caption.event.end), []).extend(caption.lines)
    return lines


def _language(line: Shown) -> Language | None:
    text = ATTRIBUTES.sub("", line.text)
    return "zh" if HAN.search(text) else "en" if _LETTER.search(text) else None
