"""Markdown's inline markup. markdown-it recognises it, and we note the edits that take it out."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_inline import StateInline

from tenuto.documents import formulas, markup
from tenuto.documents.markup import Replacement
from tenuto.documents.source import Cut, Source
from tenuto.documents.text_runs import TextRun
from tenuto.marks.spans import ATTRIBUTES

_Rule = Callable[[StateInline, bool], bool]
_Editor = Callable[
    [StateInline, int], list[Replacement]
]  # called when a rule has matched from the offset given

_BREAK = "\u2029"  # parts paragraphs; a Source never holds one
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_PIPE = re.compile(r"(?<!\\)\|")
_TAG_NAME = re.compile(r"</?([a-zA-Z][a-zA-Z0-9-]*)")
_ALT = re.compile(r"""\salt\s*=\s*(["'])(.*?)\1""", re.DOTALL | re.IGNORECASE)
_UNSEEN = re.compile(
    r"<(?P<name>script|style|rt|rp|del|s|strike)(?:\s[^<>]*+)?>(?P<inside>(?:(?!</?(?P=name)[\s>]).)*+)</(?P=name)\s*>",
    re.DOTALL | re.IGNORECASE,
)
_STRUCK = re.compile(r"(?<!~)~~(?![\s~])(?P<inside>(?:[^~\n\\]|\\.|~(?!~)|\n(?![ \t]*+\n))++)(?<!\s)~~(?!~)")
_REASONS = {"script": "script or style", "style": "script or style", "rt": "ruby", "rp": ""}
_DELETED = "deleted text"
_COMMENT = re.compile(r"<!(?=--)(?:(?!<!--|-->|--\s++>).)*+-->", re.DOTALL)
_CLOSING_TAG = re.compile(r"</([a-zA-Z][a-zA-Z0-9-]*+)")
_NEEDS_NO_CLOSING = re.compile(r"[^=/]*+[=/].*|<(?:[bh]r|wbr)\s*>", re.DOTALL | re.IGNORECASE)
_OFTEN_LEFT_OPEN = {"b", "i", "u", "p", "li", "td", "th", "tr", "dd", "dt"}
_WORD_BEFORE = re.compile(r"[\w,:，：] ?\Z")
_CODE = re.compile(r"[{=]|\w\(")
_WORD_AFTER = re.compile(r" \w")
_RAISED = re.compile(r"(?:<sup>|\^)([-−]?\d+)(?:</sup>|\^)")  # the second form, and the next, are Pandoc's
_LOWERED = re.compile(r"(?<=[A-Za-z)])~(\d+)~(?!~)")
_DENOMINATOR = re.compile(r"(?:[/⁄]|&frasl;)(?:<sub>|~)\d")
_SPACING_TAGS = {"br", "td", "th"}
_BLOCK_TAGS = {*block_names, "pre"}
_INLINE_TAGS = {
    *("a", "abbr", "audio", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "img"),
    *("ins", "kbd", "mark", "meta", "picture", "q", "rb", "ruby", "s", "samp", "small", "source", "span"),
    *("strike", "strong", "sub", "sup", "time", "tt", "u", "var", "video", "wbr"),
}


class Inline:
    """Reads the text inside blocks, and lists in `source` what it leaves out. `env` holds the link definitions."""

    def __init__(self, source: Source, env: dict[str, object]) -> None:
        self._source, self._env = source, env
        self._closed = {name.lower() for name in _CLOSING_TAG.findall(source.text)}
        self._offset = 0
        self._edits: list[Replacement] = []
        self._parser = MarkdownIt("commonmark").disable(["newline", "emphasis"])
        ruler = self._parser.inline.ruler
        ruler.before("text", "attributes", self._editing(_attributes, lambda state, start: []))
        ruler.before("html_inline", "unseen", self._editing(_unseen, self._unseen_edits))
        ruler.before("html_inline", "shifted", self._editing(_shifted, _shifted_edits))
        ruler.at("escape", self._editing(rules_inline.escape, _escape))
        ruler.at("backticks", self._editing(rules_inline.backtick, _code))
        ruler.at("link", self._editing(partial(_link, rules_inline.link), _label))
        ruler.at("image", self._editing(partial(_link, rules_inline.image), _label))
        ruler.at("autolink", self._editing(rules_inline.autolink, _autolink))
        ruler.at("html_inline", self._editing(_tag, self._tag_edits))
        ruler.at("entity", self._editing(rules_inline.entity, _entity))

    def paragraphs(self, text: str, offset: int) -> Iterator[list[TextRun]]:
        """The readable pieces of `text`, which stands at `offset` in the source."""
        self._edits, self._offset = [], offset
        self._parser.inline.tokenize(StateInline(text, self._parser, self._env, []))
        # What is already dealt with, such as code, is hidden from the search for emphasis.
        hidden = list(text)
        for start, end, *_ in self._edits:
            hidden[start:end] = "." * (end - start)
        rest = "".join(hidden)
        breaks = [Replacement(*match.span(), _BREAK) for match in _BLANK_LINE.finditer(rest)]
        pieces: list[TextRun] = []
        for piece in markup.apply(text, offset, [*self._edits, *breaks, *markup.emphasis(rest)]):
            if piece.text == _BREAK:
                yield pieces
                pieces = []
            else:
                pieces.append(piece)
        yield pieces

    def row(self, text: str, offset: int) -> list[TextRun]:
        """A table's row, with commas between the cells."""
        row: list[TextRun] = []
        for left, right in pairwise([-1, *(match.start() for match in _PIPE.finditer(text)), len(text)]):
            cell = text[left + 1 : right].rstrip()
            parts = self.paragraphs(cell, offset + left + 1)
            pieces = [piece for part in parts for piece in (TextRun(" ", offset + left + 1), *part)]
            if any(piece.text.strip() for piece in pieces):
                row += [TextRun(",", offset + left), *pieces] if row else pieces
        return row

    def _leave(self, state: StateInline, start: int, end: int, reason: str) -> None:
        self._source.leave(Cut(self._offset + start, self._offset + end, reason), state.src[start:end])

    def _unseen_edits(self, state: StateInline, start: int) -> list[Replacement]:
        match = _UNSEEN.match(state.src, start) or _STRUCK.match(state.src, start)
        assert match is not None
        if reason := _REASONS.get(match.groupdict().get("name", "").lower(), _DELETED):
            self._leave(state, *match.span("inside"), reason)
        return [Replacement(start, state.pos)]

    def _tag_edits(self, state: StateInline, start: int) -> list[Replacement]:
        text, end = state.src, state.pos
        if not (tag := _TAG_NAME.match(text, start)):  # a comment or a declaration
            self._leave(state, start, end, "comment")
            return [Replacement(start, end)]
        name = tag[1].lower()
        # What only looks like a tag is the author's text: "press <Enter>", "copy <source> to <dir>".
        before, after = _WORD_BEFORE.search(text, max(0, start - 2), start), _WORD_AFTER.match(text, end)
        is_word = (
            (before or after)
            if name not in _OFTEN_LEFT_OPEN
            else before and (after or " " in text[start:end])
        )
        if is_word and name not in self._closed and not _NEEDS_NO_CLOSING.fullmatch(text, start, end):
            return []
        if name == "img" and (alt := _ALT.search(text, start, end)):
            return [Replacement(start, alt.start(2)), Replacement(alt.end(2), end)]
        if name in _SPACING_TAGS:
            return [Replacement(start, end, "\n" if name == "br" else " ")]
        if name in _BLOCK_TAGS:
            return [Replacement(start, end, _BREAK)]
        return [Replacement(start, end)] if name in _INLINE_TAGS else []

    def _editing(self, rule: _Rule, editor: _Editor) -> _Rule:
        def editing(state: StateInline, silent: bool) -> bool:
            start = state.pos
            if not rule(state, silent):
                return False
            if not silent:
                edits = editor(state, start)
                self._edits += edits
            return True

        return editing


def _skip(state: StateInline, *patterns: re.Pattern[str]) -> bool:
    for pattern in patterns:
        if match := pattern.match(state.src, state.pos, state.posMax):
            state.pos = match.end()
            return True
    return False


def _attributes(state: StateInline, silent: bool) -> bool:
    return _skip(state, ATTRIBUTES)


def opens_broken_comment(text: str, at: int) -> bool:
    """True if another opens before it is closed, or if its end is mistyped or missing."""
    return text.startswith("<!--", at) and not _COMMENT.match(text, at)


def _tag(state: StateInline, silent: bool) -> bool:
    return not opens_broken_comment(state.src, state.pos) and rules_inline.html_inline(state, silent)


def _unseen(state: StateInline, silent: bool) -> bool:
    """Struck-out text, and elements whose content no reader sees."""
    element = _UNSEEN.match(state.src, state.pos, state.posMax)
    # "Open with <style> and close with </style>" is about them.
    is_prose = (
        element and element["name"].lower() in ("script", "style") and not _CODE.search(element["inside"])
    )
    return not is_prose and _skip(state, _UNSEEN, _STRUCK)


def _shifted(state: StateInline, silent: bool) -> bool:
    """Raised and lowered digits: "10<sup>3</sup>" is not 103."""
    return _skip(state, _RAISED, _LOWERED)


def _shifted_edits(state: StateInline, start: int) -> list[Replacement]:
    if raised := _RAISED.match(state.src, start):
        if _DENOMINATOR.match(state.src, state.pos):
            return [Replacement(start, raised.start(1), " "), Replacement(raised.end(1), state.pos)]
        start -= formulas.is_spaced_base(state.src[max(0, start - 8) : start], raised[1])
        digits = Replacement(*raised.span(1), re.sub("[-−]", "⁻", raised[1]).translate(markup.SUPERSCRIPTS))
        return [Replacement(start, digits.start), digits, Replacement(digits.end, state.pos)]
    return [Replacement(start, start + 1), Replacement(state.pos - 1, state.pos)]


def _escape(state: StateInline, start: int) -> list[Replacement]:
    escaped = state.src[start + 1]
    if escaped != "\n" and state.tokens[-1].content != escaped:  # C:\Users
        return []
    return [Replacement(start, start + 1), Replacement(start + 1, start + 2, escaped)]


def _code(state: StateInline, start: int) -> list[Replacement]:
    found = state.src[start : state.pos]
    ticks = len(found) - len(found.lstrip("`"))
    if ticks == len(found):  # never closed
        return []
    inside = Replacement(start + ticks, state.pos - ticks, found[ticks:-ticks])
    return [Replacement(start, inside.start), inside, Replacement(inside.end, state.pos)]


def _link(rule: _Rule, state: StateInline, silent: bool) -> bool:
    """Matches a link or an image without entering it."""
    start = state.pos
    if not rule(state, True):
        return False
    # [word]{…} is a span, even where a link called "word" is defined.
    if ATTRIBUTES.match(state.src, state.pos):
        state.pos = start
        return False
    return True


def _label(state: StateInline, start: int) -> list[Replacement]:
    end, limit = state.pos, state.posMax
    opening = state.src.index("[", start)
    closing = state.md.helpers.parseLinkLabel(state, opening)
    state.pos, state.posMax = opening + 1, closing
    state.level += 1
    state.md.inline.tokenize(state)
    state.level -= 1
    state.pos, state.posMax = end, limit
    return [Replacement(start, opening + 1), Replacement(closing, end)]


def _autolink(state: StateInline, start: int) -> list[Replacement]:
    address = Replacement(start + 1, state.pos - 1, state.src[start + 1 : state.pos - 1])
    return [Replacement(start, address.start), address, Replacement(address.end, state.pos)]


def _entity(state: StateInline, start: int) -> list[Replacement]:
    return [Replacement(start, state.pos, state.tokens[-1].content)]
