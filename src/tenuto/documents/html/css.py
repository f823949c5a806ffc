"""The little of CSS that changes what is said. When in doubt, text counts as shown."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tenuto.documents.html.tree import Node

MAX_STYLES = 1_000_000  # characters of CSS in a book; parsed, each can take hundreds of bytes

_WRAPPING = re.compile(r"<!\[CDATA\[|\]\]>|(?<=base64,)[A-Za-z0-9+/=]++")  # and embedded fonts and pictures
_ALWAYS = re.compile(r"(?:^|,)\s*(?:only\s+)?(?:all|screen|speech)\s*(?:,|$)")
_SIMPLE = re.compile(r"(?:[A-Za-z][\w-]*+)?+(?:[.#][\w-]++)?+")
_NOTHING = re.compile(r"0(?:\.0+)?(?:[a-z]+|%)?")
_LARGE = re.compile(r"(?:[2-9]|\d\d)[\d.]*r?em|[2-9]\d\d%|(?:[3-9]\d|\d{3})[\d.]*p[tx]|x{2,3}-large")
_PROPERTIES = {
    "display", "visibility", "speak", "font-size", "font-style", "font", "font-family", "vertical-align",
    "list-style", "list-style-type", "text-decoration", "text-decoration-line", "float",
}  # fmt: skip
# Most style attributes only lay text out, and need no parsing.
_MATTERS = re.compile(
    r"display|visib|speak|italic|oblique|normal|vertical|list-|through|float|symbol|dings|dingbats|\\|/\*"
    r"|font-size\s*:\s*(?:0[^.]|0$|0\.0|[2-9]|\d{3}|x)",
    re.IGNORECASE,
)
_LINES = ("block", "flex", "grid", "list-item", "table", "table-row")

Rules = dict[str, dict[str, str]]  # declarations by selector: "p", ".note", "p.note" or "#top"


class Style(NamedTuple):
    hidden: bool = False
    italic: bool | None = None  # None follows the parent
    block: bool = False
    cell: bool = False
    raised: bool = False
    lowered: bool = False
    struck: bool = False
    prominent: bool = False  # floated or very large, as a drop cap is
    unnumbered: bool = False
    font: str = ""


_PLAIN = Style()
_STYLED_TAGS = ("sup", "sub", "s", "strike")


class Sheets:
    """Parses a book's style sheets, each only once."""

    def __init__(self) -> None:
        self._known: dict[str, Rules | None] = {}
        self._room = MAX_STYLES

    def rules(self, css: str) -> Rules | None:
        """None if it is past the limit."""
        if css not in self._known:
            bare = _WRAPPING.sub("", css)
            fits = len(bare) <= self._room
            self._room -= len(bare) * fits
            self._known[css] = _rules_of(bare) if fits else None
        return self._known[css]


def _rules_of(css: str) -> Rules:
    """Rules with conditions or elaborate selectors count only where they may show what another has hidden."""
    rules: Rules = {}
    for selectors, declarations, is_certain in _rules(css) if css.strip() else ():
        shows = declarations.get("display", "none") != "none"
        for selector in (each.strip() for each in selectors.split(",")):
            if is_certain and _SIMPLE.fullmatch(selector):
                known = rules.setdefault(selector if "." in selector else selector.lower(), {})
                known.update(_over(known, declarations))
            elif shows and ":" not in selector:
                for name in re.findall(r"[.#][\w-]+", re.split(r"[\s>+~]", selector)[-1]):
                    rules.setdefault(name if name[0] == "." else name.lower(), {})["shown"] = "yes"
    return rules


def _rules(css: str) -> Iterator[tuple[str, dict[str, str], bool]]:
    """Each rule's selectors and declarations, and whether it always applies."""
    import tinycss2

    stack = [(iter(tinycss2.parse_stylesheet(_tokens(css), skip_comments=True)), True)]
    while stack:
        rules, is_certain = stack[-1]
        if (rule := next(rules, None)) is None:
            stack.pop()
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            yield _text(rule.prelude), declarations, is_certain
        elif rule.type == "at-rule" and rule.content and (head := _text(rule.prelude).lower()) != "print":
            applies = rule.lower_at_keyword == "media" and bool(_ALWAYS.search(head))
            stack.append((iter(tinycss2.parse_rule_list(rule.content)), is_certain and applies))


def _tokens(css: str) -> list[Any]:
    import tinycss2

    try:
        return list(tinycss2.parse_component_value_list(css, skip_comments=True))
    except ValueError:  # a number with more digits than Python converts
        return []


def _declarations(tokens: list[Any]) -> dict[str, str]:
    import tinycss2

    if not any(token.type == "ident" and token.lower_value in _PROPERTIES for token in tokens):
        return {}
    found: dict[str, str] = {}
    for each in tinycss2.parse_blocks_contents(tokens, skip_whitespace=True):
        if each.type == "declaration" and each.lower_name in _PROPERTIES:
            found |= _over(found, {each.lower_name: _text(each.value).lower() + "!" * each.important})
    return found


def _over(earlier: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    """The later declarations that win. An important value ends in "!"."""
    return {
        name: value for name, value in later.items() if value[-1:] == "!" or earlier.get(name, "")[-1:] != "!"
    }


def _text(tokens: list[Any]) -> str:
    """What is in brackets never matters here, and may nest too deeply to be written out."""
    parts = (
        "()" if each.type.endswith(("block", "function", "error")) else each.serialize() for each in tokens
    )
    return "".join(parts).strip()


class Stylesheet:
    def __init__(self, sheets: Sequence[Rules]) -> None:
        self._sheets = sheets
        self._known = lru_cache(maxsize=None)(self._style)

    def of(self, node: Node) -> Style:
        get = node.attributes.get
        return self._known(node.tag, get("class", ""), get("id", ""), get("style", ""), get("face", ""))

    def _style(self, tag: str, classes: str, name: str, inline: str, face: str) -> Style:
        endings = [f".{each}" for each in classes.split()]
        ranks = [
            [tag],
            endings,
            [tag + each for each in endings],
            [f"#{name}".lower(), f"{tag}#{name}".lower()],
        ]
        found: dict[str, str] = {}
        for selectors in ranks:
            shown = False
            for rule in (sheet[each] for sheet in self._sheets for each in selectors if each in sheet):
                found |= _over(found, rule)
                shown = shown or not rule.get("display", "none").startswith("none")
            if shown and found["display"] == "none":  # their order in the sheet is not kept
                found["display"] = "inline"
        if "shown" in found and found.get("display") == "none":
            del found["display"]
        if inline and (found or _MATTERS.search(inline)):
            found |= _over(found, _inline(inline))
        if not (found or face or tag in _STYLED_TAGS):
            return _PLAIN
        get = {name: value.removesuffix("!") for name, value in found.items()}.get
        slant = get("font-style") or get("font", "")
        is_sizeless = tag == "span" and bool(_NOTHING.fullmatch(get("font-size", "")))
        lines = get("text-decoration-line") or get("text-decoration")
        return Style(
            hidden=is_sizeless or "none" in (get("display"), get("speak")) or get("visibility") == "hidden",
            italic="italic" in slant or "oblique" in slant if slant not in ("", "inherit") else None,
            block=get("display") in _LINES,
            cell=get("display") == "table-cell",
            raised=tag == "sup" or get("vertical-align") == "super",
            lowered=tag == "sub" or get("vertical-align") == "sub",
            struck="line-through" in lines if lines else tag in ("s", "strike"),
            prominent=get("float") == "left" or bool(_LARGE.fullmatch(get("font-size", ""))),
            unnumbered="none" in (get("list-style-type") or get("list-style", "")),
            font=get("font-family", face).partition(",")[0],
        )


@lru_cache(maxsize=1024)
def _inline(css: str) -> dict[str, str]:
    return _declarations(_tokens(css))
