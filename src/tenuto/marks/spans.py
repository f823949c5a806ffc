"""Pandoc-style spans: [never]{pitch=+4st volume=+3dB}."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenuto.errors import InputError
from tenuto.marks import attributes
from tenuto.script import Mark

MAX_DEPTH = 16
LITERAL = "\x00"  # hides a character that is only text, as in code; no source holds one
# An escaped bracket is text too, but it still pairs: in "\[a]{b}" no bracket is missing.
LITERAL_BRACKETS = {"[": "\x01", "]": "\x02"}

_OPENER_OF = {"]": "[", "］": "［", "】": "【"}
_NEXT_MARK = r"(?![\]］】][{｛])"  # no value runs past one, which keeps the search linear
# Word processors put either curly quote after an equals sign.
_QUOTED = (
    rf'"(?:{_NEXT_MARK}(?:\\[\\"]|[^"]))*+"'
    rf'|[“”＂](?:{_NEXT_MARK}(?:\\[\\"“”]|[^"“”＂]))*+["“”＂]'
    r"|['‘’][^=＝{}｛｝]*?['‘’](?=[\s,，}｝]|\Z)"
)
_BRACES = rf"[{{｛](?:[=＝]\s*+(?:{_QUOTED})|[^{{}}｛｝])*+[}}｝]"
# Full-width brackets are common in Chinese prose, so with them it must plainly be a mark.
_NAMED = rf"[{{｛]\s*+(?ai:(?:{'|'.join(attributes.NAMES)})\b|[a-z]{{3,20}} ?[=＝])"
_STARTS = rf"(?:(?<=\])(?=\{{)|(?<=[\]］】])(?={_NAMED}))"
ATTRIBUTES = re.compile(_STARTS + _BRACES)  # readers pass these on untouched

# In a book that was not written for Tenuto, "\sqrt[3]{x}" is likelier than a misspelt mark.
CERTAIN = re.compile(rf"[\]］】][{{｛]\s*+(?ai:(?:{'|'.join(attributes.NAMES)}) ?[=＝]|emphasis\b)")
_START = re.compile(_STARTS)
_STRAY = rf"\{{(?=(?:{'|'.join(attributes.NAMES)})=|emphasis\}})"  # plainly a mark, but not after a bracket
_ANY_MARK = re.compile(rf"[\]］】][{{｛]|{_STRAY}")
_BRACKET = re.compile(rf"[\[\]［］【】\x01\x02]|{_STRAY}")
_ATTRIBUTE = re.compile(
    r"[\s,，]*+(?:\Z|(?:[.#][\w:.-]++|(?P<name>[\w-]++)"
    rf"(?:\s*+[=＝]\s*+(?:(?P<quoted>{_QUOTED})|(?P<bare>[^\s,，=＝\"“”＂]*+)))?+)(?=[\s,，]|\Z))"
)
_ESCAPE = re.compile(r'\\([\\"“”])')
_WRAP = re.compile(r"\s+")


class MarkError(InputError):
    """A fault at an offset of the text that was searched. The caller knows the line and column."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


class Written(NamedTuple):
    """A span as it stands in a text."""

    opening: int  # of "["
    closing: int  # of "]"
    end: int  # after "}"
    mark: Mark


def may_hold(text: str) -> bool:
    return bool(_ANY_MARK.search(text))


def find(text: str) -> list[Written]:
    """The spans of one paragraph, in the order in which they open."""
    found: list[Written] = []
    unclosed: dict[str, list[int]] = {"[": [], "［": [], "【": [], "\x01": []}
    at = 0
    while bracket := _BRACKET.search(text, at):
        sign, at = bracket[0], bracket.end()
        if sign == "{":
            if unclosed["["] or text.endswith(("] ", "]  "), 0, at - 1):
                raise MarkError(
                    at - 1, "this mark must come straight after ]; write it as [words]{pitch=+2st}"
                )
            continue
        if sign in unclosed:
            unclosed[sign].append(bracket.start())
            continue
        own, escaped = unclosed[_OPENER_OF.get(sign, "\x01")], unclosed["\x01"]
        if not _START.match(text, at) or (escaped and not own):
            del (max(own, escaped, key=lambda stack: stack[-1:]) if sign == "]" else own)[-1:]
            continue
        if not (braces := ATTRIBUTES.match(text, at)):
            raise MarkError(at, "this { is never closed; write a mark as [words]{pitch=+2st}")
        if not (openers := own or max(unclosed["["], unclosed["［"], unclosed["【"], key=lambda s: s[-1:])):
            raise MarkError(at, "no [ opens this mark in its paragraph; write it as [words]{pitch=+2st}")
        opening = openers[-1]
        for stack in unclosed.values():
            while stack and stack[-1] >= opening:
                stack.pop()
        try:
            mark = attributes.mark_from(_attributes(braces[0][1:-1]))
        except InputError as error:
            raise MarkError(at, str(error)) from None
        found.append(Written(opening, bracket.start(), braces.end(), mark))
        at = braces.end()
    found.sort(key=lambda span: span.opening)
    _check_nesting(found)
    return found


def _attributes(text: str) -> Iterator[tuple[str, str]]:
    at = 0
    while at < len(text):
        if not (match := _ATTRIBUTE.match(text, at)):
            rest = " ".join(text[at:].split())[:40]
            raise InputError(f'{rest!r} is not understood; write name=value or name="two words"')
        if match["name"]:
            value = _ESCAPE.sub(r"\1", match["quoted"][1:-1]) if match["quoted"] else match["bare"] or ""
            yield match["name"], _WRAP.sub(lambda space: " " if "\n" in space[0] else space[0], value)
        at = match.end()


def _check_nesting(found: list[Written]) -> None:
    around: list[tuple[int, Mark]] = []
    for span in found:
        while around and around[-1][0] < span.opening:
            around.pop()
        if len(around) == MAX_DEPTH:
            raise MarkError(span.closing + 1, f"marks are nested too deeply; use at most {MAX_DEPTH} levels")
        try:
            total = attributes.validate(attributes.combine(around[-1][1], span.mark)) if around else span.mark
        except InputError as error:
            raise MarkError(span.closing + 1, f"with the marks around it, {error}") from None
        around.append((span.closing, total))
