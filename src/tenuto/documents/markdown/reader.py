"""Markdown's blocks. markdown-it reports only lines, so its rules are wrapped to note the offsets too."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from itertools import pairwise

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from tenuto.documents.cleanup import footnotes
from tenuto.documents.markdown import front_matter
from tenuto.documents.markdown.inline import Inline, opens_broken_comment
from tenuto.documents.source import Cut, Outline, Source
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError
from tenuto.runtime.named_files import is_path
from tenuto.script import About, Script

_Rule = Callable[[StateBlock, int, int, bool], bool]
_Span = tuple[int, int]

_LINK_DEFINITION = re.compile(r"\[(?!\^)(?P<label>[^\]]{1,999}+)\]:\s*+<?(?P<address>[^\s>]{1,9999}+)")
_ADDRESS = re.compile(
    r"(?:[a-z][a-z\d+.-]*+://|mailto:|tel:|data:|www\.|\.{0,2}/|#(?!\d)).*"
    r"|[\w./%~-]+(?:\.(?:md|html?|pdf|txt|png|jpe?g|gif|svg|com|org|net|io)|/)(?:[#?].*)?|[\w.-]++/.*\.[a-z]{1,4}"
    r"|[\w.-]+\.[a-z]{2,4}/.*"
)
_LINK_LABEL = re.compile(r"\]\[([^\[\]]{1,999}+)\]|\[([^\[\]]{1,999}+)\]\[\]")
# A fence's line names a language and settings. Anything else there may be words.
_LANGUAGE = re.compile(r"\s*+[!-z]*+\s*+(?:\{.*|[\w-]++=.*)?")
_ORNAMENT = re.compile(r"~++\s*+[^~]++~++\s*+")
_CHAPTER = re.compile(r"<!-- *chapter: *(.*?) *-->\s*")  # for one whose title is not to be said
_HARD_SPACE = re.compile(r"^(#{1,6}|[-*+])\xa0", re.MULTILINE)  # some keyboards type one after "#"
_CHECKBOX = re.compile(r"\[[ xX]\] ")
_MAX_DEPTH = 30  # levels of quotes and lists


def read(source: Source, with_notes: bool) -> Script:
    about = _pass_over_front_matter(source)
    with_asides = source.text
    asides = footnotes.in_markdown(source.text, with_notes)
    source.pass_over(asides.cuts)
    text, waiting = _HARD_SPACE.sub(r"\1 ", source.text), asides.queue()
    env: dict[str, object] = {}
    tokens: list[Token] = []
    parser = _parser(text)
    parser.block.parse(text, parser, env, tokens)
    inline = Inline(source, env)
    tags = (token.tag if token.type == "heading_open" else _silent_title(token) and "h2" for token in tokens)
    chapter_tag = max("h2", min(filter(None, tags), default=""))

    outline = Outline()
    starts = [0, *(match.end() for match in re.finditer("\n", text))]  # a note may have taken line ends along
    numbers = _ItemNumbers(text, starts)
    number: list[TextRun] = []  # waits for its item's first paragraph

    def add_notes(before: int) -> None:
        while waiting and waiting[0].anchor < before:
            _, start, end = waiting.popleft()
            for pieces in inline.paragraphs(with_asides[start:end], start):
                outline.add_note(source.paragraph(pieces))

    for token in tokens:
        if token.map:
            add_notes(starts[token.map[0]])
        if token.type in ("hr", "list_item_open", "list_item_close"):
            outline.add(source.paragraph(number))
            number = numbers.of(token) if token.info else []
        if token.type == "hr":
            outline.end_scene()
        elif token.type == "ordered_list_open":
            numbers.start_list(token)
        elif silent := _silent_title(token):
            outline.open_chapter(unescape(silent[1]))
        elif token.type == "definition":
            source.leave(Cut(token.meta["span"][0], token.meta["span"][1], "link definition"))
        elif "lines" in token.meta:
            if token.type == "fence" and not _LANGUAGE.fullmatch(token.info):
                start, end = token.meta["lines"][0]
                source.leave(Cut(start + len(token.markup), end, "code label"))
            heading = token.type == "heading_open"
            for pieces in _contents(token, text, inline):
                paragraph = source.paragraph(number + pieces)
                outline.add(paragraph, heading=heading, chapter=heading and token.tag <= chapter_tag)
                number = []
    add_notes(len(text))
    return Script(outline.chapters(), source.name, about=about, left_out=source.left_out())


def _pass_over_front_matter(source: Source) -> About:
    if not (front := front_matter.find(source.text, source.name)):
        return About()
    source.pass_over([Cut(0, front.end, "front matter")])
    title, author, voice = (front.fields.get(name, "") for name in ("title", "author", "voice"))
    if file := next(filter(is_path, (voice, *front.cast.values())), None):
        raise InputError(
            f"{source.name}: its front matter cannot name a file as a voice ({file!r}); "
            "give that with --voice, or a name with `tenuto voices --save`"
        )
    return About(title, author, voice=voice, lexicon=front.lexicon, cast=tuple(front.cast.items()))


def _silent_title(token: Token) -> re.Match[str] | None:
    return _CHAPTER.fullmatch(token.content) if token.type == "html_block" else None


class _ItemNumbers:
    """The numbers of ordered lists. They are always read, since "1984. A year" is such a list too."""

    def __init__(self, text: str, line_starts: list[int]) -> None:
        self._text, self._line_starts = text, line_starts
        self._searched = 0
        self._last: dict[int, tuple[str, int]] = {}  # by depth: as written, and as read

    def start_list(self, token: Token) -> None:
        self._last.pop(token.level + 1, None)

    def of(self, item: Token) -> list[TextRun]:
        assert item.map is not None
        line_start = self._line_starts[item.map[0]]
        offset = self._text.index(item.info + item.markup, max(line_start, self._searched))
        self._searched = offset + len(item.info)
        written, value = self._last.get(item.level, ("", 0))
        repeated = item.info == written  # "1." on every item means "count for me"
        value = value + 1 if repeated else int(item.info)
        self._last[item.level] = item.info, value
        return [TextRun(str(value) if repeated else item.info, offset), TextRun(". ", self._searched)]


def _contents(token: Token, text: str, inline: Inline) -> Iterator[list[TextRun]]:
    """The paragraphs of one block that holds text."""
    lines: list[_Span] = token.meta["lines"]
    start, end = lines[0]
    if token.type == "fence":
        body = lines[1 : 1 + len(token.content.removesuffix("\n").split("\n"))] if token.content else []
        yield from ([TextRun(text[start:end], start, literal=True)] for start, end in body)
    elif token.type == "table_open":
        for start, end in [lines[0], *lines[2:]]:
            yield inline.row(text[start:end], start)
    elif token.type == "heading_open" and token.markup.startswith("#"):
        title = text[start + len(token.markup) : end].rstrip()
        if title.rstrip("#")[-1:].isspace():
            title = title.rstrip("#")
        yield from inline.paragraphs(title, start + len(token.markup))
    else:
        if token.type == "heading_open":
            lines = lines[:-1]  # the underline
        elif token.level and (checkbox := _CHECKBOX.match(text, start)):
            start = checkbox.end()
        # Spaces stand in for the marks of enclosing quotes, so that offsets stay true.
        rest = ("\n".ljust(begin - above) + text[begin:stop] for (_, above), (begin, stop) in pairwise(lines))
        yield from inline.paragraphs(text[start:end] + "".join(rest), start)


def _parser(text: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_DEPTH + 5}).enable("table")
    ruler = parser.block.ruler
    for name, rule in (("fence", _fence), ("html_block", _html_block)):
        ruler.at(name, rule, {"alt": ["paragraph", "reference", "blockquote", *["list"] * (name == "fence")]})
        ruler.before(name, f"located_{name}", _located(rule))
    for name in ("table", "code", "heading", "lheading", "paragraph"):
        ruler.before(name, f"located_{name}", _located(getattr(rules_block, name)))
    ruler.before("located_table", "too_deep", _located(_too_deep))
    links = _LINK_LABEL.findall(text) if "]:" in text else ()
    labels = {normalizeReference(full or collapsed) for full, collapsed in links}
    ruler.at("reference", partial(_link_definition, labels))
    return parser


def _located(rule: _Rule) -> _Rule:
    """Makes a rule note where each line of its block starts and ends, inside any quotes and lists."""

    def located(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        count = len(state.tokens)
        if not rule(state, first, last, silent):
            return False
        state.tokens[count].meta["lines"] = [
            (state.bMarks[line] + state.tShift[line], state.eMarks[line]) for line in range(first, state.line)
        ]
        return True

    return located


def _too_deep(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Takes the rest as prose, before markdown-it reaches the depth at which it discards text."""
    return state.level >= _MAX_DEPTH and rules_block.paragraph(state, first, last, silent)


def _link_definition(labels: set[str], state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Insists on an address, or on a link that uses it, so that "[Ann]: yes/no" is read."""
    start = state.bMarks[first] + state.tShift[first]
    line = _LINK_DEFINITION.match(state.src, start)
    if not line or not (_ADDRESS.fullmatch(line["address"]) or normalizeReference(line["label"]) in labels):
        return False
    if not rules_block.reference(state, first, last, silent):
        return False
    if not silent:
        state.push("definition", "", 0).meta["span"] = start, state.eMarks[state.line - 1]
    return True


def _html_block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """A comment that is not closed would take everything up to the end of the next one."""
    start = state.bMarks[first] + state.tShift[first]
    return not opens_broken_comment(state.src, start) and rules_block.html_block(state, first, last, silent)


def _fence(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """A line such as "~~~ The End ~~~" is an ornament."""
    start = state.bMarks[first] + state.tShift[first]
    is_ornament = _ORNAMENT.fullmatch(state.src, start, state.eMarks[first])
    return not is_ornament and rules_block.fence(state, first, last, silent)
