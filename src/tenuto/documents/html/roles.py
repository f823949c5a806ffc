"""What an element is for, going by its tag, its EPUB type, its ARIA role and the classes in common use."""

import re
from functools import lru_cache

from tenuto.documents.cleanup.contents import REASON as CONTENTS
from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.cleanup.running_heads import PAGE_NUMBER, RUNNING_HEAD
from tenuto.documents.html.css import Style
from tenuto.documents.html.tree import BLOCKS, HEADINGS, Node, names

HIDDEN, PICTURE, DELETED = "hidden text", "picture description", "deleted text"
BOILERPLATE = "publisher's boilerplate"

# Classes are written here without their hyphens and underscores, and after a dot.
_KINDS = {
    PAGE_NUMBER: "pagebreak .pagenum .pagenumber .pageno .pagebreak .xebookmakerpageno .folio .pagenr",
    "line number": ".linenum .linenumber .lineno .lnum",
    RUNNING_HEAD: "pageheader pagefooter page-header page-footer banner contentinfo .runninghead .runningheader "
    ".runhead .runningfoot .runningfooter .runningtitle",
    CONTENTS: "toc toc-brief landmarks page-list pagelist loi lot",
    BOILERPLATE: "imprint colophon copyright-page",
    "navigation": "navigation .mweditsection",
    "notes": "footnotes endnotes rearnotes .footnotes .endnotes",
    NOTE: "footnote endnote rearnote note annotation marginalia .footnote .endnote .fnote .sidenote "
    ".marginnote .duokanfootnoteitem .msofootnotetext .msoendnotetext",
    REFERENCE: "noteref annoref .noteref .footnoteref .endnoteref .fnref .fnanchor .footnoteanchor .duokanfootnote "
    ".footnotereference .msofootnotereference .msoendnotereference .sdfootnoteanc .sdendnoteanc",
    "backlink": "backlink referrer .footnoteback .footnotebackref .reversefootnote .mwcitebacklink",
    "verse": "z3998:verse z3998:poem z3998:song .poem .poetry .verse .stanza .linegroup",
    "initial": ".dropcap .dropcaps .dcap .initial .firstletter .lettrine .drop .bigletter",
    "entry": ".toc .tocentry .tocitem .msotoc",
}
_KIND_OF = {name: kind for kind, text in _KINDS.items() for name in text.split()}
_UNSAID_TAGS = {
    **dict.fromkeys(("rt", "rp", "rtc"), "ruby"),
    **dict.fromkeys(("nav", "button", "select"), "navigation"),
    **dict.fromkeys(("noscript", "template", "audio", "video", "iframe", "case"), HIDDEN),
    **dict.fromkeys(("annotation", "annotation-xml", "metadata", "defs", "xml"), HIDDEN),
    "desc": PICTURE,
    "del": DELETED,
}
NOT_TEXT = names("script style title")
_NUMBER = re.compile(
    r"\W*(?:(?:p|pg|page)\W*)?(?:[a-z]?\d[\d\W]*[a-z]?|[ivxlcdm]+|第?\s?\d+\s?[页頁])?\W*", re.I
)
_BRACKETED_PAGE = re.compile(r"[\[{](?:Pg ?|Page |Pg?\. ?)(?:\d+|[ivxlc]+)[\]}]", re.I)
_MAX_HEAD, _MAX_BOILERPLATE = 300, 6000


def kinds(node: Node) -> frozenset[str]:
    get = node.attributes.get
    return _kinds(get("epub:type") or get("ops:type", ""), get("role", ""), get("class", ""))


@lru_cache(maxsize=1024)
def _kinds(types: str, role: str, classes: str) -> frozenset[str]:
    # ARIA's "note" is any remark in the text, and EPUB's is a footnote.
    roles = (each.removeprefix("doc-") for each in role.lower().split() if each != "note")
    plain = ("." + re.sub(r"[-_]|\d", "", each) for each in classes.lower().split())
    return frozenset(_KIND_OF[name] for name in (*types.lower().split(), *roles, *plain) if name in _KIND_OF)


def why_unsaid(node: Node, style: Style) -> str:
    """The reason to leave an element out, if there is one. An unclosed page number must not take text along."""
    found = kinds(node)
    if BOILERPLATE in found and node.size <= _MAX_BOILERPLATE:
        return BOILERPLATE
    if node.tag in ("html", "body"):
        return CONTENTS if CONTENTS in found else ""
    if found:
        for reason in (PAGE_NUMBER, "line number"):
            if reason in found and _NUMBER.fullmatch(node.short_text()) and not any(node.find(*HEADINGS)):
                return reason
        if RUNNING_HEAD in found and node.size <= _MAX_HEAD and not any(node.find("h1")):
            return RUNNING_HEAD
        for reason in (CONTENTS, "navigation"):
            if reason in found:
                return reason
    if 3 < node.size < 12 and _BRACKETED_PAGE.fullmatch(node.short_text()):
        return PAGE_NUMBER
    if node.tag in _UNSAID_TAGS:
        return _UNSAID_TAGS[node.tag]
    if style.struck:
        return DELETED
    is_decoration = node.get("aria-hidden") == "true" and node.tag not in BLOCKS and "initial" not in found
    is_folded = node.attributes.get("hidden", "until-found") != "until-found"
    return HIDDEN if style.hidden or is_decoration or is_folded else ""
