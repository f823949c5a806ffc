"""HTML and XML, well-formed or not, as a tree whose text knows its offset in the source.

The standard library's parser reads ill-formed input differently in each Python, and some of it in quadratic time.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from tenuto.documents import symbol_font
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError

MAX_DEPTH = 200  # elements inside one another
_MAX_ATTRIBUTES, _MAX_VALUE = 100, 10_000  # beyond these lie only embedded pictures and data
_MAX_EXPANDED = 1_000_000  # characters that a file's own entities may add


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr html legend li main menu nav ol p pre section summary table tbody td text tfoot "
    "th thead tr ul"
)
_VOID = names("area base br col embed hr img input link meta param source track wbr")
_RAW = {name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in ("script", "style", "title")}
_SECTIONS = {"<!--": re.compile("--!?>"), "<![CDATA[": re.compile(r"\]\]>")}
# What a start tag closes in HTML, and what it does not look beyond.
_IMPLIED = {
    "li": (names("li"), names("ol ul menu table")),
    "tr": (names("tr"), names("table")),
    "a": (names("a"), BLOCKS),
    **dict.fromkeys(("dd", "dt"), (names("dd dt"), names("dl table"))),
    **dict.fromkeys(("td", "th"), (names("td th"), names("tr table"))),
    **dict.fromkeys(("rb", "rt", "rp"), (names("rb rt rp"), BLOCKS | {"ruby"})),
}
_ENDED_BY_BLOCKS = HEADINGS | {"p", "head"}

# A tag matches even without its ">", so that no text is searched twice.
_MARKUP = re.compile(
    r"""<(?P<end>/?)(?P<tag>[A-Za-z][^\s<>/]*+)"""
    r"""(?P<rest>(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?=[\s/>]|[\w:-]{1,30}=)|=)*+)(?P<shut>>?)"""
    r"""|<!--|<!\[CDATA\[|<!ENTITY\s++(?P<entity>[\w.:-]++)\s++(?P<value>"[^"]*+"|'[^']*+')?[^<>]*+>?(?:\s*+\]\s*+>)?"""
    r"""|<[!?][^<>]*+>?(?:\s*+\]\s*+>)?"""
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_ENTITY = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][\w.-]{0,31});?")


@dataclass(eq=False, slots=True)
class Node:
    tag: str  # in lower case, without its prefix
    attributes: dict[str, str]
    offset: int
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node | TextRun"] = field(default_factory=list, repr=False)
    before: int = 0  # how much text the file has before it, not counting space around runs
    size: int = 0  # how much it holds
    count: int = 0  # of the elements in it

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def walk(self) -> Iterator["Node | TextRun"]:
        """Itself and everything in it, in order."""
        stack: list[Node | TextRun] = [self]
        while stack:
            yield (item := stack.pop())
            if isinstance(item, Node):
                stack += reversed(item.children)

    def find(self, *tags: str) -> Iterator["Node"]:
        """The elements with these tags, or all."""
        return (item for item in self.walk() if isinstance(item, Node) and (not tags or item.tag in tags))

    def lineage(self) -> Iterator["Node"]:
        """Itself, then its parent, and so on."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def short_text(self) -> str:
        """Its text if that could be a number or a sign, and otherwise a stand-in that could not."""
        return self.text() if self.size <= 24 and self.count <= 24 else "something long"

    def text(self) -> str:
        parts = (item.text if isinstance(item, TextRun) else " " * (item.tag == "br") for item in self.walk())
        return " ".join("".join(parts).split())


def parse(text: str, source: str, *, xml: bool = False) -> Node:
    """With `xml`, tags such as <meta> have none of their meaning in HTML."""
    try:
        return _Builder(text, source, xml, forgiving=False).build()
    except _IllFormed:
        return _Builder(text, source, xml, forgiving=True).build()


def too_deep(where: str) -> InputError:
    return InputError(
        f"{where}: elements are nested past the limit of {MAX_DEPTH} levels; simplify the markup"
    )


def entity_bomb(where: str) -> InputError:
    return InputError(
        f"{where}: it declares entities that nest, name other files or expand past the limit; "
        "remove its <!ENTITY> declarations"
    )


class _IllFormed(Exception):
    """Tags do not pair up, so HTML's rules must close them. Those would reshape well-formed XHTML."""


class _Builder:
    def __init__(self, text: str, source: str, xml: bool, forgiving: bool) -> None:
        self._text, self._source, self._xml, self._forgiving = text, source, xml, forgiving
        self._open = [Node("", {}, 0)]
        self._count = self._expanded = 0
        self._entities: dict[str, str] = {}  # each with its quotes; empty if it names a file
        self._absent: set[re.Pattern[str]] = set()

    def build(self) -> Node:
        text, done, root = self._text, 0, self._open[0]
        while match := _MARKUP.search(text, done):
            if match.start() > done:
                self._add_text(done, match.start())
            done = match.end()
            if not match["tag"]:
                done = self._declare(match)
            elif not match["shut"]:
                self._add_text(*match.span())
            elif match["end"]:
                self._end(match["tag"].lower().rpartition(":")[2])
            else:
                done = self._start(match)
        self._add_text(done, len(text))
        if len(self._open) > 1 and not self._forgiving:
            raise _IllFormed
        self._close(0)
        return root

    def _search(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        found = None if pattern in self._absent else pattern.search(self._text, start)
        if not found:
            self._absent.add(pattern)
        return found

    def _declare(self, match: re.Match[str]) -> int:
        if match["entity"]:
            self._entities.setdefault(match["entity"], match["value"] or "")
        elif match[0] in _SECTIONS and (end := self._search(_SECTIONS[match[0]], match.end())):
            if match[0] != "<!--":
                self._add(self._text[match.end() : end.start()], match.end())
            return end.end()
        return match.end()

    def _start(self, match: re.Match[str]) -> int:
        tag, rest = match["tag"].lower().rpartition(":")[2], match["rest"]
        attributes = {}
        for found in islice(_ATTRIBUTE.finditer(rest.removesuffix("/")), _MAX_ATTRIBUTES) if rest else ():
            value = (found[2] or found[3] or found[4] or "")[:_MAX_VALUE]
            attributes[found[1].lower()] = (
                html.unescape(_ENTITY.sub(self._expand, value)) if "&" in value else value
            )
        if self._forgiving and not self._xml:
            self._imply_ends(tag)
        node = Node(tag, attributes, match.start(), self._open[-1], [], self._count)
        self._open[-1].children.append(node)
        self._open[-1].count += 1
        is_void = self._is_void(tag) and not (
            "face" in attributes and symbol_font.table_of(attributes["face"].partition(",")[0])
        )
        if is_void or (rest.endswith("/") and not re.search(r"=[^\s\"']*/\S*/$", rest[-200:])):
            return match.end()
        if tag in _RAW and not self._xml:
            if end := self._search(_RAW[tag], match.end()):
                node.children.append(TextRun(self._text[match.end() : end.start()], match.end()))
            return (end or match).end()
        if len(self._open) > MAX_DEPTH:
            raise too_deep(self._where(match.start())) if self._forgiving else _IllFormed
        self._open.append(node)
        return match.end()

    def _is_void(self, tag: str) -> bool:
        # Old pages open a <font> for each paragraph, and close none.
        return not self._xml and (tag in _VOID or (self._forgiving and tag == "font"))

    def _imply_ends(self, tag: str) -> None:
        rules = [(_ENDED_BY_BLOCKS, BLOCKS)] if tag in BLOCKS and tag not in ("aside", "text") else []
        for ended, bounds in [*rules, _IMPLIED[tag]] if tag in _IMPLIED else rules:
            for depth in range(len(self._open) - 1, 0, -1):
                if self._open[depth].tag in ended:
                    self._close(depth)
                    break
                if self._open[depth].tag in bounds:
                    break

    def _end(self, tag: str) -> None:
        if self._is_void(tag) and all(node.tag != tag for node in self._open[-3:]):
            return
        if not self._forgiving and (self._open[-1].tag != tag or len(self._open) == 1):
            raise _IllFormed
        for depth in range(len(self._open) - 1, 0, -1):
            other = self._open[depth].tag
            if other == tag or (other in HEADINGS and tag in HEADINGS):
                return self._close(depth)

    def _close(self, depth: int) -> None:
        while len(self._open) > depth:
            node = self._open.pop()
            node.size = self._count - node.before
            if self._open:
                self._open[-1].count += node.count

    def _add_text(self, start: int, end: int) -> None:
        for match in _ENTITY.finditer(self._text, start, end):
            self._add(self._text[start : match.start()], start)
            self._add(html.unescape(self._expand(match)), match.start())
            start = match.end()
        self._add(self._text[start:end], start)

    def _expand(self, match: re.Match[str]) -> str:
        if match[1] not in self._entities:
            return match[0]
        value = self._entities[match[1]]
        self._expanded += len(value)
        is_nested = any(inner in self._entities for inner in _ENTITY.findall(value))
        if not value or is_nested or self._expanded > _MAX_EXPANDED:
            raise entity_bomb(self._source)
        return value[1:-1]

    def _add(self, text: str, offset: int) -> None:
        if text:
            self._open[-1].children.append(TextRun(text, offset))
            self._count += len(text.strip())

    def _where(self, offset: int) -> str:
        line = self._text.count("\n", 0, offset) + 1
        return f"{self._source}, line {line}"
