"""Takes the tags, override blocks and entities out of a cue, leaving the text that a viewer sees."""

import html
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tenuto.documents.subtitles.events import Event
from tenuto.documents.text_runs import TextRun
from tenuto.marks.spans import ATTRIBUTES

_MARKUP = (
    r"(?P<override>\{\\[^{}]*+\}|\{(?i:[ycfsph]):[^{}]*+\})"
    rf"|(?P<mark>{ATTRIBUTES.pattern})"
    r"|<v(?:\.[^\s<>]*+)?\s++(?P<voice>[^<>]*+)>"
    r"|(?P<tag>(?i:<\s*+(?P<closing>/?)\s*+(?P<name>(?:font|span|lang|div)\b[^<>]*+|[ibuscvp]|br|em|strong|ruby|r[tp])"
    r"(?:\.[^\s<>]*+)?\s*+/?>)|<[\d:.]{5,}+>)"
    r"|(?P<unknown></?[A-Za-z][\w.-]*+(?:\s++\w++=[^<>]*+)?/?>)"
    r"|(?P<entity>&#?\w{1,30};)|(?P<escape>\\[Nh])"
)
_IN_SRT = re.compile(_MARKUP)
_IN_ASS = re.compile(_MARKUP + r"|(?P<comment>\{[^{}]*+\})|(?P<soft>\\n)")
_CLOSING = re.compile(r"<\s*+/\s*+([A-Za-z]++)")
_OPENING = re.compile(r"<(\s*+)([A-Za-z]++)[^=/]*")
_SETTING = re.compile(r"\\(?![Nnh])")
_SWITCH = re.compile(r"\\(?:(?P<name>[ip])(?P<value>\d*+)(?![a-z])|r)")


@dataclass(frozen=True, slots=True)
class Shown:
    """Text, and the offset in the source of each character."""

    text: str
    offsets: "array[int]"

    def __getitem__(self, part: slice) -> "Shown":
        return Shown(self.text[part], self.offsets[part])

    @classmethod
    def join(cls, parts: Iterable["Shown"]) -> "Shown":
        parts = list(parts)
        return cls("".join(x.text for x in parts), array("q", (at for x in parts for at in x.offsets)))

    def pieces(self, italics: Container[int]) -> Iterator[TextRun]:
        done = 0
        for (_, italic), run in groupby((at - index, at in italics) for index, at in enumerate(self.offsets)):
            length = len(list(run))
            yield TextRun(self.text[done : done + length], self.offsets[done], italic=italic)
            done += length


def _is_text(match: re.Match[str], closed: set[str]) -> bool:
    """True of "press <Enter>" and "a < b > c": only a closing tag would show them to be tags."""
    opening = _OPENING.fullmatch(match[0])
    return bool(opening and (match["unknown"] or opening[1]) and opening[2].lower() not in closed)


Leave = Callable[[str, int, str], None]  # notes text at an offset as left out, for a reason


@dataclass
class Styled:
    """A cue without its tags, and what they said."""

    parts: list[Shown] = field(default_factory=list)
    italics: set[int] = field(default_factory=set)  # offsets in the source
    voices: list[tuple[int, str]] = field(default_factory=list)  # where each <v> stands, and its name
    _italic: bool = False
    _hidden: str = ""  # why text is not to be said, while that lasts

    @classmethod
    def of(cls, event: Event, is_ass: bool, leave: Leave) -> "Styled":
        styled = cls()
        closed = {name.lower() for row in event.rows for name in _CLOSING.findall(row.text)}
        for text, offset, *_ in event.rows:
            done = 0
            for match in (_IN_ASS if is_ass else _IN_SRT).finditer(text):
                if not (match["mark"] or _is_text(match, closed)):
                    styled._add(text[done : match.start()], offset + done, leave)
                    styled._obey(match, offset + match.start(), leave)
                    done = match.end()
            styled._add(text[done:] + "\n", offset + done, leave)
        return styled

    def _add(self, text: str, offset: int, leave: Leave) -> None:
        if self._hidden:
            leave(text, offset, self._hidden)
        elif text:
            self.parts.append(Shown(text, array("q", range(offset, offset + len(text)))))
            if self._italic:
                self.italics.update(self.parts[-1].offsets)

    def _obey(self, match: re.Match[str], offset: int, leave: Leave) -> None:
        found = match.groupdict()
        name, closing = (found["name"] or "").lower(), bool(found["closing"])
        if found["entity"]:
            self._add(html.unescape(match[0]), offset, leave)
        elif found["escape"] or found.get("soft") or name == "br":
            self._add(" " if match[0] in (r"\h", r"\n") else "\n", offset, leave)
        elif found["voice"]:
            self.voices.append((offset, html.unescape(found["voice"]).strip()))
            self._add("\n", offset, leave)
        elif found["unknown"] or (found.get("comment") and not _SETTING.search(match[0])):
            leave(match[0], offset, "tag" if found["unknown"] else "comment")
        elif name == "v":
            self.voices.append((offset, ""))
        elif name in ("i", "em"):
            self._italic = not closing
        elif name in ("rt", "rp", "ruby"):
            self._hidden = "" if closing or name == "ruby" else "ruby"
        for switch in _SWITCH.finditer(found["override"] or found.get("comment") or ""):
            is_on = bool((switch["value"] or "").strip("0"))
            if switch["name"] == "p":
                self._hidden = "drawing" if is_on else ""
            else:
                self._italic = is_on
