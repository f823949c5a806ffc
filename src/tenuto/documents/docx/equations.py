"""Rewrites Word's equations as MathML. What has no counterpart becomes an <merror>, which is listed."""

import html
import re
from xml.etree.ElementTree import Element

from tenuto.documents.docx.xml_parts import is_on, value

_LAYOUTS = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "rad": ("mroot", "e", "deg"),
}
_UNREAD = {"nary", "m", "acc", "bar", "groupChr", "limLow", "limUpp", "sPre", "eqArr"}
_PART = r"([^\\(),;]*+)"
_FIELD = re.compile(rf"\\([fr])\s*\((?:{_PART}[,;])?{_PART}\)", re.IGNORECASE)
_RUBY = re.compile(r"\\o\s*(?:\\a\w\s*)?\(\\s\s*\\up\s*\d+\s*\(([^()]*+)\)[,;]([^()]*+)\)")


def as_mathml(equation: Element) -> str:
    return f"<math>{_inner(equation)}</math>"


def _inner(element: Element | None) -> str:
    return "" if element is None else "".join(map(_rewritten, element))


def _rewritten(element: Element) -> str:
    tag = element.tag
    if tag.endswith("Pr") or tag in ("del", "moveFrom", "phant"):
        return ""
    if tag == "r":
        is_text = is_on(value(element, "rPr/nor")) or value(element, "rPr/sty") == "p"
        return _leaf("mtext" if is_text else "mrow", "".join(each.text or "" for each in element.iter("t")))
    if tag in _LAYOUTS:
        name, *parts = _LAYOUTS[tag]
        bar = ' linethickness="0"' if value(element, "fPr/type") == "noBar" else ""
        rows = "".join(f"<mrow>{_inner(element.find(part))}</mrow>" for part in parts)
        return f"<{name}{bar}>{rows}</{name}>"
    if tag == "d":
        opener, between, closer = (
            usual if (sign := value(element, f"dPr/{name}Chr")) is None else sign
            for name, usual in (("beg", "("), ("sep", "|"), ("end", ")"))
        )
        inside = _leaf("mo", between).join(map(_inner, element.findall("e")))
        return _leaf("mo", opener) + inside + _leaf("mo", closer)
    if tag in _UNREAD and not (tag == "eqArr" and len(element.findall("e")) == 1):
        sign = _leaf("mo", value(element, "naryPr/chr") or "∫") if tag == "nary" else ""
        return f"<merror>{sign}{_inner(element)}</merror>"
    return _inner(element)


def of_field(code: str) -> str:
    """An EQ field, which is how older documents set fractions, roots and phonetic guides."""
    if ruby := _RUBY.search(code):
        return f"<ruby>{_escaped(ruby[2])}{_leaf('rt', ruby[1])}</ruby>"
    parts, done = [], 0
    for match in _FIELD.finditer(code):
        first, second = _leaf("mrow", match[2] or ""), _leaf("mrow", match[3])
        drawn = f"<mfrac>{first}{second}</mfrac>" if match[1] in "fF" else f"<mroot>{second}{first}</mroot>"
        parts += [_leaf("mrow", code[done : match.start()]), drawn]
        done = match.end()
    return f"<math>{''.join(parts)}{_leaf('mrow', code[done:])}</math>"


def describe_embedded(program: str) -> str:
    """An object of another program, of which the document holds only a picture."""
    if program.startswith("Equation"):
        return "<math><merror>(an equation stored as a picture)</merror></math>"
    return f'<img alt="{_escaped(f"embedded {program} object")}"/>'


def _leaf(tag: str, text: str) -> str:
    return f"<{tag}>{_escaped(text)}</{tag}>"


def _escaped(text: str) -> str:
    return html.escape(" ".join(text.split()))
