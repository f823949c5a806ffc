"""Reads MathML, which is also what Word's equations are rewritten as."""

from itertools import groupby

from tenuto.documents import formulas
from tenuto.documents.formulas import Formula
from tenuto.documents.html.tree import Node, names
from tenuto.documents.text_runs import TextRun

_ROWS = names("math mrow mstyle mpadded semantics mtd mtr mtable mi mn mo mtext ms")
_UNSEEN = names("annotation annotation-xml mphantom mspace")


def read(node: Node) -> tuple[Formula, str]:
    """The formula, and the punctuation after it, which is the sentence's."""
    parts = _parts(node)
    stop = parts.pop().written if parts and parts[-1].written in tuple(".,;?。，；") else ""
    return formulas.row(parts), stop


def _parts(node: Node) -> list[Formula]:
    tag, inner = node.tag, node.elements()
    if tag in _UNSEEN:
        return []
    if tag in _ROWS and (tag not in ("mtable", "mtr") or len(inner) < 2):
        as_words = tag in ("mtext", "ms") or (tag == "mi" and len(node.text()) > 1)
        if not inner:
            return formulas.symbols(node.text(), as_words=as_words)
        found = []
        children = (each for each in node.children if isinstance(each, Node) or each.text.strip())
        for is_upright, group in groupby(children, _is_upright_letter):
            if is_upright:  # as of "cm"
                word = "".join(each.text() for each in group if isinstance(each, Node))
                found += formulas.symbols(word, as_words=True)
            else:
                for child in group:
                    found += formulas.symbols(child.text) if isinstance(child, TextRun) else _parts(child)
        return found
    parts = [formulas.row(_parts(each)) for each in inner]
    match tag, parts:
        case "mfrac", [top, bottom] if not _has_no_bar(node):
            return [formulas.fraction(top, bottom)]
        case "msup", [base, exponent]:
            return [formulas.power(base, exponent)]
        case "msub", [base, subscript]:
            return [formulas.index(base, subscript)]
        case "msubsup", [base, subscript, exponent]:
            return [formulas.power(formulas.index(base, subscript), exponent)]
        case "mroot", [value, degree]:
            return [formulas.root(value, degree)]
        case "msqrt", _ if parts:
            return [formulas.root(formulas.row(parts))]
        case "mfenced", _:
            between = formulas.symbols(node.attributes.get("separators", ",").strip()[:1])
            opener, closer = (node.attributes.get(*pair) for pair in (("open", "("), ("close", ")")))
            listed = [each for part in parts for each in (*between, part)][len(between) :]
            return [formulas.row([*formulas.symbols(opener), *listed, *formulas.symbols(closer)])]
    return [formulas.unreadable(" ".join(part.written for part in parts) or node.text())]


def _is_upright_letter(item: Node | TextRun) -> bool:
    if isinstance(item, TextRun) or item.size != 1 or item.count:
        return False
    return (item.tag == "mtext" or item.get("mathvariant") == "normal") and item.text().islower()


def _has_no_bar(fraction: Node) -> bool:
    """As in a binomial coefficient."""
    return fraction.get("linethickness").strip("abcdefghijklmnopqrstuvwxyz% ") in ("0", "0.0")
