"""The signs of notes that have no brackets: "signed.1", "signed.²" and "signed.*".

Lists and italics are written in the same way, so a sign counts only where its partner cannot be mistaken.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

from tenuto.documents.cleanup.lines import is_finished

_LABEL = r"[0-9]{1,3}|[⁰¹²³⁴-⁹]{1,3}|[*†‡]"
OPENER = re.compile(r"(?:([0-9]{1,3})[.)]?[^\S\n]++|([⁰¹²³⁴-⁹]{1,3}|[†‡])[^\S\n]*+|(\*)[^\S\n]++)(?=[^\s*])")
_LINE_START = re.compile(r"^[^\S\n]*+(?=[0-9⁰¹²³⁴-⁹*†‡])", re.MULTILINE)
_CLINGING = re.compile(rf"(?<=[a-z.,;:!?”’\")])({_LABEL})(?![^\s.,;:)]|[.,:][0-9])")
_STOP_BEFORE = re.compile(
    r"(?<![\w.])(?!(?i:nos?|pp|vols?|figs?|ch|op|art|sec)\.)[A-Za-z]{2,}[.,;:!?”’\")]+\Z"
)
_WORD_BEFORE = re.compile(r"[a-z]{4}\Z")
_OPEN_STAR = re.compile(r"\*(?=\S)(?:(?!\n\s*\n)[^*])*+\Z")
_NOTE = re.compile(r".*+(?:\n[^\S\n]*+[^\s0-9⁰¹²³⁴-⁹*†‡].*+)*+")
_REACH = 1000  # characters in which italics may have opened


def signs(text: str) -> Iterator[re.Match[str]]:
    """References, each with the opening of its note: the only line to bear its label before the next does."""
    references = [match for match in _CLINGING.finditer(text) if _refers(match)]
    if not references:
        return
    openers = filter(None, (OPENER.match(text, line.end()) for line in _LINE_START.finditer(text)))
    groups: dict[str, list[list[re.Match[str]]]] = defaultdict(list)
    for sign in sorted([*references, *openers], key=lambda sign: sign.start()):
        own = groups[key_of(sign)[1]]
        if sign.re is _CLINGING:
            own.append([sign])
        elif own:
            own[-1].append(sign)
    for own in groups.values():
        for group in own:
            if len(group) == 2 and _is_sentence(group[1]):
                yield from group


def key_of(sign: re.Match[str]) -> tuple[str, str]:
    """Its style and its label. A raised number in the text may be a plain one at its note."""
    label = normalize("NFKC", sign[sign.lastindex or 0])
    return "digit" if label.isdigit() else "star" if label == "*" else "dagger", label


def _is_sentence(opener: re.Match[str]) -> bool:
    """A numbered heading is not."""
    note = _NOTE.match(opener.string, opener.start())
    return bool(note and is_finished(note[0].rstrip()))


def _refers(sign: re.Match[str]) -> bool:
    text, start = sign.string, sign.start()
    if sign[0] == "*" and _OPEN_STAR.search(text, max(0, start - _REACH), start):
        return False
    after_word = not sign[0].isdecimal() and _WORD_BEFORE.search(text, max(0, start - 4), start)
    return bool(after_word or _STOP_BEFORE.search(text, max(0, start - 40), start))
