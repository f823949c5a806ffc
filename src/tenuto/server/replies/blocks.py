"""A reply's lines: headings, lists, tables, code and thoughts. The rest is passed on a few words at a time."""

import re
from collections.abc import Generator, Iterable, Iterator
from itertools import pairwise

from tenuto import documents
from tenuto.documents.cleanup.lines import is_rule
from tenuto.documents.source import Source
from tenuto.documents.text_runs import is_wide
from tenuto.script import LeftOut, Place
from tenuto.server.replies.arriving import Arriving
from tenuto.server.replies.inline import Findings, Traced, rewrite

_LETTER_OR_LINE_END = re.compile(r"[^\W\d_]|\n")
_NOT_SPACE = re.compile(r"\S")
_TAG_END = re.compile(r"[>\s]")
_TICK_OR_LINE_END = re.compile("[`\n]")
_LONGEST_TAG = 16
_NEVER = re.compile("(?!)")
_QUOTES = re.compile(r"(?:[ \t]*+>(?![=>]?\d|=))*+")
_HAN = r"(?=(?:\*\*)?[\u4e00-\u9fff])"  # Chinese is often written with no space after a sign
_OPENING = re.compile(
    rf"{_QUOTES.pattern}(?P<indent>[ \t]*+)(?P<bullets>(?:[-*+•][ \t\xa0]++|[-•]{_HAN})*+)"
    rf"(?:(?P<heading>#{{1,6}}[ \t\xa0]++|#{{2,6}}{_HAN})|(?P<number>\d{{1,3}}(?:[.)][ \t]++|[.)、]{_HAN})))?"
)
_BOLD_OPENING = re.compile(r"\*\*[^\sa-z*]")
_BOLD_ENDS = ("**", "**:", "**：")
_CHECKBOXES = ("[ ] ", "[x] ", "[X] ")
_FENCE = re.compile(r"(?P<signs>`{3,}+(?=[^`]*\Z)|~{3,}+(?=[^~]*\Z))\s*+(?P<rest>.*)")
_LANGUAGE = re.compile(r"(?:\{[^{}]*+\}|[A-Za-z][!-~]*+(?<![.!?,:])(?: ++(?:\w++=|\{).*+)?)\s*+")
_ROW = re.compile(r"\|.*\|\s*+")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]++")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_THOUGHT = re.compile(r"<(/?)(think|thinking|thought|reasoning)>", re.IGNORECASE)
_MENTION = re.compile(
    r" [a-z]| ?(?:标签|标记|和|与|是)|[,.)”，。、）]"
)  # follows a tag that is only spoken of

_Reading = Generator[Traced, None, int]  # gives what is to be said, and then where it stopped


class Reply:
    """Iterate over it once for the rewritten text. The other members cover what has been read so far."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._input = Arriving(pieces)
        self._findings = Findings()
        self._parts: list[str] = []
        self._offsets: list[int] = []  # in the reply, of each character that was given
        self._in_table = False
        self._unclosed: dict[str, int] = {}  # for each kind of fence, an offset before which none closes

    def __iter__(self) -> Iterator[str]:
        for text, offsets in self._read():
            if text:
                self._parts.append(text)
                self._offsets += offsets
                yield text

    @property
    def text(self) -> str:
        """As rewritten."""
        return "".join(self._parts)

    @property
    def not_marks(self) -> list[str]:
        """Braces that looked like a mark, and were read as text."""
        return self._findings.not_marks

    @property
    def left_out(self) -> list[LeftOut]:
        place = Source(self._input.text).place
        return [LeftOut(text, reason, place(offset)) for offset, text, reason in self._findings.left_out]

    def places(self, rewritten: Iterable[Place]) -> list[Place]:
        """Where places in the rewritten text are in the reply."""
        starts, place = Source(self.text).line_starts, Source(self._input.text).place
        last = len(self._offsets) - 1
        return [place(self._offsets[min(last, starts[line - 1] + column - 1)]) for line, column in rewritten]

    def _read(self) -> Iterator[Traced]:
        if self._is_ssml():
            yield self._between(0, len(self._input.text))
            return
        at = 0
        while self._input.at(at):
            at = yield from self._line(at)

    def _is_ssml(self) -> bool:
        start = self._input.find(_NOT_SPACE, 0)
        if self._input.at(start) != "<" or not self._tag(start).startswith(("<speak", "<?", "<!")):
            return False
        self._input.find(_NEVER, start)
        return documents.is_ssml(self._input.text)

    def _line(self, start: int) -> _Reading:
        opening = self._opening(start)
        at, paragraph_break = opening.end(), Traced.of("\n\n", start)
        first = self._input.at(at)
        may_be_whole = self._in_table or first in "|`~-:*"  # no other line is worth the wait for its end
        if may_be_whole and (end := (yield from self._whole_line(start, opening))) is not None:
            return end
        opens_bold = first == "*" and self._input.ahead(
            _BOLD_OPENING, at, 3
        )  # models set titles and labels so
        if opening["bullets"] or opening["heading"] or opening["number"]:
            yield paragraph_break
            if opening["number"]:
                yield self._between(*opening.span("number"))
            elif first == "[" and "".join(map(self._input.at, range(at, at + 4))) in _CHECKBOXES:
                at += 4
        elif opens_bold:
            yield paragraph_break
        else:
            yield self._between(*opening.span("indent"))
        if (end := self._thought(at, opens_line=True)) > at:
            return end
        while self._input.at(at) not in ("\n", ""):
            if (end := self._thought(at, opens_line=False)) > at:
                yield Traced.of(" ", at)
            elif fence := self._late_fence(at):
                yield paragraph_break
                return self._code_block(fence)
            else:
                end = self._phrase_end(at)
                yield rewrite(self._between(at, end), self._findings)
            at = end
        is_title = opening["heading"] or (
            opens_bold and self._input.text[start:at].rstrip().endswith(_BOLD_ENDS)
        )
        yield Traced.of("\n\n", at) if is_title else self._between(at, at + 1)
        return at + 1

    def _opening(self, start: int) -> re.Match[str]:
        """The signs of quotes, list items and headings that open a line."""
        end = self._input.find(_LETTER_OR_LINE_END, start)
        opening = _OPENING.match(self._input.text, start, end + 1)
        assert opening is not None
        return opening

    def _whole_line(self, start: int, opening: re.Match[str]) -> Generator[Traced, None, int | None]:
        """Reads a rule, a code block or a table's row. None if the line is not one."""
        at, letter = opening.end(), self._input.find(_LETTER_OR_LINE_END, start)
        head = self._input.text[at:letter]
        has_letters = self._input.at(letter) not in ("\n", "")
        if has_letters and not self._in_table and not head.startswith(("|", "```", "~~~")):
            return None
        end = self._input.line_end(at)
        line, paragraph_break = self._input.text[at:end], Traced.of("\n\n", start)
        was_in_table, self._in_table = self._in_table, False
        if fence := _FENCE.fullmatch(self._input.text, at, end):
            yield paragraph_break
            return self._code_block(fence)
        if _TABLE_RULE.fullmatch(self._input.text, opening.start("indent"), end):
            self._in_table = True
        elif is_rule(self._input.text[opening.end("indent") : end].strip()):
            yield self._between(opening.end("indent"), end + 1)
        elif _ROW.fullmatch(line) or (was_in_table and "|" in line):
            self._in_table = was_in_table
            yield from (paragraph_break, *self._row(at, end), paragraph_break)
        else:
            return None
        return end + 1

    def _late_fence(self, start: int) -> re.Match[str] | None:
        """One that opens a block at the end of a line of prose."""
        if self._input.at(start) != "`" or self._input.run_end(start) - start < 3:
            return None
        end = self._input.line_end(start)
        fence = _FENCE.fullmatch(self._input.text, start, end)
        return fence if fence and _LANGUAGE.fullmatch(fence["rest"]) else None

    def _code_block(self, opening: re.Match[str]) -> int:
        """Leaves it out, and gives where to read on.

        A client that sends a sentence at a time may begin with the fence that closes a block. So a fence that
        names no language opens one only if the next fence can close it.
        """
        signs, is_named = opening["signs"], _LANGUAGE.fullmatch(opening["rest"])
        start, at = opening.end() if is_named else opening.start("rest"), opening.end() + 1
        if not is_named and at < self._unclosed.get(signs, 0):
            return start
        next_fence = re.compile(rf"(?:[> \t]*+|(?P<code>[^{signs[0]}]++)){signs}{signs[0]}*+\s*+(?P<rest>.*)")
        while self._input.at(at):
            end = self._input.line_end(at)
            fence = next_fence.fullmatch(self._input.text, at, end)
            if fence and _LANGUAGE.fullmatch(fence["rest"]):
                if not is_named:
                    break
            elif fence and not (fence["code"] and fence["rest"]):
                self._leave(start, max(at, fence.end("code")), "code block")
                return fence.start("rest")
            at = end + 1
        if not is_named:
            self._unclosed[signs] = at
            return start
        self._leave(start, at, "code block")
        return at

    def _row(self, start: int, end: int) -> Iterator[Traced]:
        edges = [
            start - 1,
            *(each.start() for each in _CELL_EDGE.finditer(self._input.text, start, end)),
            end,
        ]
        cells = (rewrite(self._between(left + 1, right), self._findings) for left, right in pairwise(edges))
        for number, (text, offsets) in enumerate(cell for cell in cells if cell.text.strip()):
            if number:
                yield Traced.of(", ", offsets[0])
            first, last = len(text) - len(text.lstrip()), len(text.rstrip())
            yield Traced(text[first:last], offsets[first:last])

    def _thought(self, start: int, opens_line: bool) -> int:
        """Leaves out a model's reasoning if it begins here, and gives where that ends."""
        if self._input.at(start) != "<" or not (tag := _THOUGHT.fullmatch(self._tag(start))):
            return start
        inside = start + len(tag[0])
        if tag[1]:
            return inside
        may_be_mention = self._input.ahead(_MENTION, inside, 3)
        if may_be_mention and not opens_line:
            return start
        end = self._input.find(re.compile(f"</{tag[2].lower()}>", re.IGNORECASE), inside)
        if not self._input.at(end) and (may_be_mention or not opens_line):
            return start
        self._leave(inside, end, "reasoning")
        return min(end + len(tag[0]) + 1, len(self._input.text))

    def _tag(self, start: int) -> str:
        end = self._input.find(_TAG_END, start)
        return self._input.text[start : min(end + 1, start + _LONGEST_TAG)]

    def _phrase_end(self, start: int) -> int:
        """The end of the next word, or of any link, span, code or tag that opens in it."""
        at, to_line_end = start, False
        closers: list[str] = []
        while sign := self._input.at(at):
            awaited = closers[-1] if closers else ""
            if sign == "\n" and not (closers and self._runs_on(at + 1)):
                break
            if at > start and (self._late_fence(at) or (sign == "<" and _THOUGHT.fullmatch(self._tag(at)))):
                break
            at += 1
            if sign == "\\":
                at += self._input.at(at) not in ("\n", "")
            elif awaited in ("}", '"'):
                if sign in '"“”＂' and awaited == "}":
                    closers.append('"')
                elif sign in ("}｝" if awaited == "}" else '"“”＂'):
                    closers.pop()
            elif awaited == ")":
                closers[-1:] = {"(": "))", ")": ""}.get(sign, ")")
            elif sign == "`":
                at = self._code_end(at - 1)
            elif sign in "[［【":
                closers.append("]")
            elif sign in "]］】":
                closers[-1:] = {"{": "}", "｛": "}", "(": ")"}.get(self._input.at(at), "")
                at += self._input.at(at) == "("
            elif sign in "<~":
                following = self._input.at(at)
                to_line_end |= following == "~" if sign == "~" else following.isalpha() or following in "/!"
            if not (closers or to_line_end) and (
                sign.isspace() or (is_wide(sign) and self._input.at(at) != "~")
            ):
                break
        return at

    def _runs_on(self, start: int) -> bool:
        """Whether the line that begins here belongs to the paragraph above."""
        opening = self._opening(start)
        return not opening[0].strip() and self._input.at(opening.end()) not in "\n|`~"

    def _code_end(self, start: int) -> int:
        """Of code between backticks, or of the backticks if nothing on their line closes them."""
        inside = end = self._input.run_end(start)
        while self._input.at(at := self._input.find(_TICK_OR_LINE_END, end)) == "`":
            end = self._input.run_end(at)
            if end - at == inside - start:
                return end
        return inside

    def _between(self, start: int, end: int) -> Traced:
        text = self._input.text[start:end]
        return Traced(text, range(start, start + len(text)))

    def _leave(self, start: int, end: int, reason: str) -> None:
        self._findings.leave(self._between(start, end), reason)
