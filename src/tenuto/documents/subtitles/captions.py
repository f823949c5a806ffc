"""Tells what is said from what else subtitles show: sounds, second copies of a line, and translations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from tenuto.documents.subtitles import descriptions
from tenuto.documents.subtitles.cue_markup import Leave, Shown, Styled
from tenuto.documents.subtitles.events import Event
from tenuto.marks.spans import ATTRIBUTES
from tenuto.script import Language

HAN = re.compile("[\u3400-\u9fff]")
_LETTER = re.compile("[A-Za-z]")
_WORD = re.compile(r"[A-Za-z][A-Za-z'’]*")
_CLAUSE = re.compile(  # words that a sentence has, and the name of a thing has not
    r"(?i)\b(?:i|me|my|you|your|we|us|our|he|him|his|she|her|it|they|them|their|this|that|these|those|there|here"
    r"|am|is|are|was|were|be|do|does|did|have|has|had|can|will|would|not|no|yes|what|who|how|why|when|where|if"
    r"|but|so|to|let|please|hello|hi|thanks|sorry|good|goodbye|welcome)\b|n['’]t\b"
)
_STOP = re.compile(r"[.!?…。！？][”’\"]?$")
_LINE = re.compile(r"\S(?:.*\S)?")
_TOUCHING = 0.05  # seconds


@dataclass(frozen=True, slots=True)
class Caption:
    event: Event
    styled: Styled
    lines: tuple[Shown, ...]


def captions_of(events: Sequence[Event], is_ass: bool, leave: Leave, keep_sounds: bool) -> list[Caption]:
    styles = [Styled.of(event, is_ass, leave) for event in events]
    shown = [Shown.join(styled.parts) for styled in styles]
    kept: list[list[Shown]] = [[] for _ in events]
    done = [0] * len(events)
    for cue, start, end, reason in descriptions.find([each.text for each in shown]):
        if not (keep_sounds and reason == descriptions.SOUND):
            leave(shown[cue].text[start:end], shown[cue].offsets[start], reason)
            kept[cue].append(shown[cue][done[cue] : start])
            done[cue] = end
    said = (Shown.join([*parts, whole[at:]]) for parts, whole, at in zip(kept, shown, done, strict=True))
    return [
        Caption(event, styled, tuple(text[slice(*line.span())] for line in _LINE.finditer(text.text)))
        for event, styled, text in zip(events, styles, said, strict=True)
    ]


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
    """Both, with that of the upper line first, if the track gives its words in two throughout. Otherwise none."""
    upper: list[Language] = []
    translated = cues = 0
    for lines in _together(captions).values():
        shown = [(language, line.text) for line in lines if (language := _language(line))]
        cues += bool(shown)
        if len({language for language, _ in shown}) == 2:
            upper.append(shown[0][0])
            translated += _translates(
                *(" ".join(x for own, x in shown if own == each) for each in ("zh", "en"))
            )
    if 3 * len(upper) < 2 * cues or 2 * translated <= len(upper):
        return []
    return ["zh", "en"] if 2 * upper.count("zh") >= len(upper) else ["en", "zh"]


def _translates(chinese: str, english: str) -> bool:
    """A line may also end with a term in the other language, which is part of its sentence."""
    characters, words = (len(HAN.findall(chinese)), len(_WORD.findall(ATTRIBUTES.sub("", english))))
    if _STOP.search(chinese) and _STOP.search(english):
        return True
    is_sentence = _CLAUSE.search(english) or (words > 2 and _STOP.search(english))
    is_title = words > 1 and english.istitle()
    return bool(is_sentence) and not is_title and 0.75 * words <= characters <= 5 * words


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
