"""Reads SSML 1.1. It declares no entity and opens nothing, whatever the document asks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NoReturn
from xml.parsers import expat

from tenuto.documents.source import Source, TextRun, is_wide
from tenuto.documents.ssml import attributes as marks
from tenuto.documents.ssml.say_as import say_as
from tenuto.errors import InputError
from tenuto.language.detection import detect, language_of
from tenuto.marks.attributes import combine, validate
from tenuto.script import Chapter, Language, LeftOut, Mark, Paragraph, Script, Span

MAX_DEPTH = 64  # elements inside one another

_NAMESPACE = re.compile(r"https?://www\.w3\.org/2001/10/synthesis/?")
_ATTRIBUTES = {
    "speak": ("version",), "p": (), "s": (), "break": ("time", "strength"),
    "prosody": ("pitch", "rate", "volume", "contour"), "emphasis": ("level",),
    "say-as": ("interpret-as", "format", "detail"), "sub": ("alias",), "phoneme": ("ph", "alphabet", "type"),
    "voice": ("name", "gender"), "lang": (), "w": ("role",), "token": ("role",), "mark": ("name",),
    "meta": ("name", "http-equiv", "content"), "metadata": (), "desc": (),
    "audio": ("src", "fetchtimeout", "fetchhint", "maxage", "maxstale", "clipBegin", "clipEnd", "repeatCount",
              "repeatDur", "soundLevel", "speed"),
}  # fmt: skip
_ANYWHERE = re.compile(r"(?:xml|xmlns|xsi):.+|xmlns|onlangfailure")
_MENDS = dict.fromkeys(("lexicon", "lookup"), "use <phoneme> or <sub>")
_EMPTY = ("break", "mark", "meta")
_PRONOUNCED = ("say-as", "sub", "phoneme")
_UNSAID = ("metadata", "desc")
_OWN_WORDS = ("audio", "break", "w", "token", *_PRONOUNCED)
_NOT_INSIDE = {"p": ("p", "s", "w", "token"), "s": ("s", "w", "token")}
_LANGUAGES: dict[str, Language] = {"en": "en", "zh": "zh", "cmn": "zh"}

_PLAIN_DOCTYPE = re.compile(
    r"""(?:\s++|<\?.*?\?>|<!--.*?-->)*+(<!DOCTYPE\s(?:[^"'<>\[]++|"[^"]*+"|'[^']*+')*+>)""", re.DOTALL
)
_STOP = re.compile(r"[。！？]|[.!?] ")
_REACH = 80  # characters on each side of a say-as that show its language


@dataclass(eq=False)
class _Element:
    name: str
    attributes: dict[str, str]
    offset: int
    mark: Mark = field(default_factory=Mark)
    total: Mark = field(default_factory=Mark)  # with the marks around it
    language: str = ""  # the nearest xml:lang
    is_language_local: bool = False  # set further in than <speak>
    is_unsaid: bool = False
    has_text: bool = False


@dataclass
class _Stretch:
    """An element's part of one paragraph: offsets in the source, and later in the paragraph's text."""

    element: _Element
    start: int
    end: int = 0


@dataclass
class _Draft:
    pieces: list[TextRun] = field(default_factory=list)
    stretches: list[_Stretch] = field(default_factory=list)
    sentence_ends: list[int] = field(default_factory=list)
    has_text: bool = False


def read(text: str, source: str) -> Script:
    """`source` names the text in messages."""
    return _Reader(Source(text), source).read()


class _Reader:
    def __init__(self, source: Source, name: str) -> None:
        self._source, self._name = source, name
        # Namespaces are left alone, so that a vendor's undeclared prefix is refused by its name.
        self._parser = expat.ParserCreate("utf-8")
        self._prefix = ""
        self._open: list[_Element] = []
        self._live: list[_Stretch] = []
        self._drafts = [_Draft()]
        self._edge: _Element | None = None  # a tag since the last text, across which no word runs
        self._edge_offset = 0
        self._last_break: _Element | None = None  # if no text has come since
        self._opening: _Element | None = None
        self._left_out: list[LeftOut] = []

    def read(self) -> Script:
        parser, text = self._parser, self._source.text
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._text, self._refuse_doctype
        # Shown a DOCTYPE, expat would drop undefined entities without a word, even from attributes.
        if plain := _PLAIN_DOCTYPE.match(text):
            text = text[: plain.start(1)] + re.sub(".", " ", plain[1]) + text[plain.end() :]
        try:
            parser.Parse(text.encode(errors="surrogatepass"), True)
        except expat.ExpatError as error:
            self._fail(self._offset(), self._malformed(expat.ErrorString(error.code)))
        return self._script()

    def _malformed(self, cause: str) -> str:
        errors = expat.errors
        if cause == errors.XML_ERROR_UNDEFINED_ENTITY:
            return f"{cause}; use &amp; &lt; &gt; &quot; &apos;, a number as in &#160;, or the character"
        if self._open and cause in (errors.XML_ERROR_TAG_MISMATCH, errors.XML_ERROR_NO_ELEMENTS):
            last = self._open[-1]
            return f"<{last.name}> from {self._source.place(last.offset)} is not closed; add </{last.name}>"
        return (
            f"bad XML: {cause}; put everything in one <speak>, quote values, write & as &amp; and < as &lt;"
        )

    def _offset(self) -> int:
        return self._source.line_starts[self._parser.CurrentLineNumber - 1] + self._parser.CurrentColumnNumber

    def _fail(self, offset: int, message: str) -> NoReturn:
        raise InputError(f"{self._name}, {self._source.place(offset)}: {message}") from None

    @contextmanager
    def _blaming(self, element: _Element) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._fail(element.offset, str(error))

    def _refuse_doctype(self, *_: object) -> None:
        self._fail(self._offset(), "a DOCTYPE may not declare entities or anything else; remove it")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._open:
            prefix = name.rpartition(":")[0]
            self._prefix = f"{prefix}:" if _NAMESPACE.fullmatch(attributes.get(f"xmlns:{prefix}", "")) else ""
        element = _Element(name.removeprefix(self._prefix), attributes, self._offset())
        parent = self._open[-1] if self._open else element
        if len(self._open) == MAX_DEPTH:
            self._fail(element.offset, f"elements are nested too deeply; use at most {MAX_DEPTH} levels")
        element.is_unsaid = parent.is_unsaid or element.name in _UNSAID
        if not parent.is_unsaid or parent is element:
            with self._blaming(element):
                _check(element, self._open)
                element.mark = _mark(element, parent.total)
                if element.name == "break":
                    self._add_break(element)
            if element.name == "audio":  # it is never fetched, so by the standard its text is spoken instead
                sound = attributes.get("src", "").strip() or "<audio>"
                self._left_out.append(LeftOut(sound, "audio", self._source.place(element.offset)))
        element.total = combine(parent.total, element.mark)
        element.language = attributes.get("xml:lang", parent.language).lower()
        element.is_language_local = bool(self._open) and (
            parent.is_language_local or "xml:lang" in attributes
        )
        self._open.append(element)
        if not element.is_unsaid and not self._divide(element, element.offset) and _is_span(element):
            self._begin(element, element.offset)

    def _end(self, _: str) -> None:
        element, offset = self._open.pop(), self._offset()
        if element.is_unsaid:
            return
        if element.name in _PRONOUNCED and not element.has_text:
            self._fail(element.offset, f"<{element.name}> holds no text; put the written words inside it")
        if self._live and self._live[-1].element is element:
            self._live.pop().end = offset
        self._divide(element, offset)

    def _text(self, text: str) -> None:
        element, draft, offset = self._open[-1], self._drafts[-1], self._offset()
        if element.is_unsaid:
            return
        if self._edge and draft.pieces and _needs_space(draft.pieces[-1].text[-1], text[0], self._edge.name):
            draft.pieces.append(TextRun(" ", self._edge_offset))
        self._edge = None
        draft.pieces.append(TextRun(text, offset))
        if not text.isspace() and self._source.paragraph(draft.pieces[-1:]).text:  # not all invisible
            if element.name in _EMPTY:
                self._fail(offset, f"<{element.name}> cannot hold text; close it at once, with />")
            element.has_text = draft.has_text = True
            self._last_break = None

    def _begin(self, element: _Element, offset: int) -> None:
        self._live.append(_Stretch(element, offset))
        self._drafts[-1].stretches.append(self._live[-1])

    def _divide(self, element: _Element, offset: int) -> bool:
        """Does what either tag of an element does to the text. True if it began every span afresh."""
        if element.name == "s" or (element.name in _OWN_WORDS and not self._edge):
            self._edge, self._edge_offset = element, offset
        if element.name == "s":
            self._drafts[-1].sentence_ends.append(offset)
        # No span can undo an emphasis around it, so level="none" interrupts that one.
        if element.name != "p" and not _undoes_emphasis(element):
            return False
        while self._live:
            self._live.pop().end = offset
        if element.name == "p" and self._drafts[-1].has_text:
            self._drafts.append(_Draft())
        undone = max((at for at, each in enumerate(self._open) if _undoes_emphasis(each)), default=0)
        for at, each in enumerate(self._open):
            if _is_span(each) and not (each.name == "emphasis" and at < undone):
                self._begin(each, offset)
        return True

    def _add_break(self, element: _Element) -> None:
        """A pause follows the text before it, in whichever paragraph that is. Breaks in a row add up."""
        seconds = marks.pause(element.attributes)
        if first := self._last_break:
            first.mark = validate(Mark(pause=round((first.mark.pause or 0) + seconds, 6)))
            return
        self._last_break = first = replace(element, mark=Mark(pause=seconds))
        if draft := next((each for each in reversed(self._drafts) if each.has_text), None):
            draft.stretches.append(_Stretch(first, first.offset, first.offset))
        else:
            self._opening = first

    def _script(self) -> Script:
        drafts = [draft for draft in self._drafts if draft.has_text]
        if not drafts:
            raise InputError(f"{self._name}: there is no text to read; put some words inside <speak>")
        paragraphs = [self._locate(draft) for draft in drafts]
        main = detect(Script((Chapter("", tuple(paragraphs)),)))
        last = {stretch.element: stretch for draft in drafts for stretch in draft.stretches}
        for index, (draft, paragraph) in enumerate(zip(drafts, paragraphs, strict=True)):
            spans = []
            for stretch in draft.stretches:
                with self._blaming(stretch.element):
                    mark = _finished(stretch, paragraph, main, is_last=stretch is last[stretch.element])
                if mark != Mark():
                    place = self._source.place(stretch.element.offset)
                    spans.append(Span(stretch.start, stretch.end, mark, place))
            paragraphs[index] = replace(paragraph, spans=tuple(spans))
        opening = self._opening.mark.pause if self._opening else None
        chapters = (Chapter("", tuple(paragraphs)),)
        return Script(chapters, self._name, opening_pause=opening, left_out=tuple(self._left_out))

    def _locate(self, draft: _Draft) -> Paragraph:
        """Makes the paragraph, and moves the draft's stretches into its text, without their outer spaces."""
        paragraph = self._source.paragraph(draft.pieces)
        text, starts = paragraph.text, (*paragraph.origin.offsets, len(paragraph.text))

        def end_at(offset: int) -> int:
            at = starts[bisect_left(paragraph.origin.places, self._source.place(offset))]
            return at - (text[at - 1 : at] == " ")

        for stretch in draft.stretches:
            stretch.start, stretch.end = end_at(stretch.start), end_at(stretch.end)
            stretch.start += stretch.start < stretch.end and text[stretch.start] == " "
        kept = (each for each in draft.stretches if each.start < each.end or each.element.name == "break")
        draft.stretches = sorted(kept, key=lambda each: each.start)
        ends = {end_at(offset) for offset in draft.sentence_ends} - {0, len(text)}
        return replace(paragraph, sentence_ends=tuple(sorted(ends)))


def _check(element: _Element, around: list[_Element]) -> None:
    name = element.name
    if not around and name != "speak":
        raise InputError(f"the document starts with <{name}>; put it all inside <speak>")
    if name not in _ATTRIBUTES:
        raise InputError(f"<{name}> is not supported; {_MENDS.get(name) or 'use ' + ', '.join(_ATTRIBUTES)}")
    for outer in around:
        if name == "speak" or outer.name in (*_EMPTY, *_PRONOUNCED, *_NOT_INSIDE.get(name, ())):
            raise InputError(f"<{name}> cannot stand inside <{outer.name}>; close that first")
    for attribute, value in element.attributes.items():
        if attribute not in _ATTRIBUTES[name] and not _ANYWHERE.fullmatch(attribute):
            allowed = f"use {', '.join(_ATTRIBUTES[name])}" if _ATTRIBUTES[name] else "remove it"
            raise InputError(f"{attribute} is not supported on <{name}>; {allowed}")
        if attribute == "xmlns" and value and not element.is_unsaid and not _NAMESPACE.fullmatch(value):
            raise InputError("this is not SSML's namespace; use http://www.w3.org/2001/10/synthesis, or none")
        if attribute == "role" and value.startswith("amazon:"):  # asks for another pronunciation
            raise InputError("a vendor's role is not supported; use <phoneme> or <sub>")


def _mark(element: _Element, outer: Mark) -> Mark:
    if element.name == "prosody":
        return marks.prosody(element.attributes, outer)
    readers = {"emphasis": marks.emphasis, "voice": marks.voice, "sub": marks.sub, "phoneme": marks.phoneme}
    return readers[element.name](element.attributes) if element.name in readers else Mark()


def _is_span(element: _Element) -> bool:
    return element.name == "say-as" or element.mark != Mark() or bool(marks.gender(element.attributes))


def _undoes_emphasis(element: _Element) -> bool:
    return element.name == "emphasis" and not element.mark.emphasis


def _needs_space(before: str, after: str, tag: str) -> bool:
    if is_wide(before) or is_wide(after):
        return False
    return tag == "s" or ((before.isalnum() or before in ".,;:!?…”)") and (after.isalnum() or after in "“($"))


def _finished(stretch: _Stretch, paragraph: Paragraph, main: Language, *, is_last: bool) -> Mark:
    """The mark of a stretch, now that its text is known."""
    element = stretch.element
    if element.name == "say-as":
        text, language = paragraph.text[stretch.start : stretch.end], _language(stretch, paragraph, main)
        mark = say_as(element.attributes, text, language, british=element.language == "en-gb")
        is_said = paragraph.text.endswith(("第", "第 "), 0, stretch.start)
        return Mark(say=mark.say.removeprefix("第")) if mark.say and is_said else mark
    if gender := marks.gender(element.attributes):
        spoken = language_of(paragraph.text[stretch.start : stretch.end], main)
        return marks.voice_of(gender, spoken, british=element.language == "en-gb")
    if not element.mark.contour:
        return element.mark
    if not marks.contour(element.attributes["contour"], element.total.pitch - element.mark.pitch).is_late:
        text = paragraph.text[stretch.start : stretch.end]
        if not is_last or " " in text or sum(is_wide(each) and each.isalpha() for each in text) > 1:
            raise InputError(
                "a contour can move only the end of its text; hold the level to 50% or later, "
                "or put the element around one word"
            )
    return element.mark if is_last else replace(element.mark, contour=0)


def _language(stretch: _Stretch, paragraph: Paragraph, main: Language) -> Language:
    """An xml:lang inside <speak> decides, then the rest of the sentence, then the document."""
    declared = _LANGUAGES.get(stretch.element.language.partition("-")[0])
    if declared and stretch.element.is_language_local:
        return declared
    ends, text = paragraph.sentence_ends, paragraph.text
    at = bisect_right(ends, stretch.start)
    first = max(ends[at - 1] if at else 0, stretch.start - _REACH)
    last = min(ends[at] if at < len(ends) else len(text), stretch.end + _REACH)
    before, after = _STOP.split(text[first : stretch.start])[-1], _STOP.split(text[stretch.end : last])[0]
    own = re.sub("[!-~]", "", text[stretch.start : stretch.end])  # letters to be spelt are no sign of English
    return language_of(f"{before} {own} {after}", declared or main)
