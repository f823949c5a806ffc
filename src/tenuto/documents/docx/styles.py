"""Word's styles and automatic numbers."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from tenuto.documents.docx.xml_parts import value
from tenuto.documents.html.lists import numeral, whole

_MAX_CHAIN = 32  # styles based on one another
_KINDS = {"upperRoman": "I", "lowerRoman": "i", "upperLetter": "A", "lowerLetter": "a"}


def font_of(settings: Element | None) -> str:
    fonts = None if settings is None else settings.find("rFonts")
    return "" if fonts is None else fonts.get("ascii") or fonts.get("asciiTheme") or fonts.get("hAnsi", "")


class WordStyles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iter("style")}
        self.setting = cache(self._setting)
        self.names = cache(self._names)
        self.font = cache(self._font)

    def _chain(self, name: str | None) -> Iterator[Element]:
        for _ in range(_MAX_CHAIN):
            if name not in self._styles:
                return
            yield (style := self._styles[name or ""])
            name = value(style, "basedOn")

    def _setting(self, name: str | None, path: str) -> str | None:
        return next((found for style in self._chain(name) if (found := value(style, path)) is not None), None)

    def _font(self, name: str | None) -> str:
        return next(filter(None, (font_of(style.find("rPr")) for style in self._chain(name))), "")

    def _names(self, name: str | None) -> list[str]:
        """Of a style and those it is based on, as "heading1". Ids are translated, and these names are not."""
        written = [value(style, "name") or "" for style in self._chain(name)] or [name or ""]
        return [each.lower().replace(" ", "") for each in written]


class Numbering:
    """Gives the labels that Word puts before numbered paragraphs, such as "Chapter 3" and "2.1"."""

    def __init__(self, root: Element) -> None:
        self._levels = {
            (kind.get("abstractNumId"), whole(level.get("ilvl", ""), 0)): level
            for kind in root.iter("abstractNum")
            for level in kind.findall("lvl")
        }
        self._kinds = {each.get("numId"): value(each, "abstractNumId") for each in root.iter("num")}
        self._restarts = {
            (each.get("numId"), whole(change.get("ilvl", ""), 0)): whole(start, 1)
            for each in root.iter("num")
            for change in each.findall("lvlOverride")
            if (start := value(change, "startOverride"))
        }
        self._counts: dict[str | None, dict[int, int]] = {}

    def label(self, name: str | None, depth: int) -> str:
        kind = self._kinds.get(name)
        level = self._levels.get((kind, depth))
        if level is None or depth > 8:
            return ""
        counts = {at: count for at, count in self._counts.get(kind, {}).items() if at <= depth}
        following = counts[depth] + 1 if depth in counts else whole(value(level, "start") or "", 1)
        counts[depth] = self._restarts.pop((name, depth), following)
        self._counts[kind] = counts
        if value(level, "numFmt") in ("bullet", "none"):
            return ""

        def number(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            return numeral(
                counts.get(at, 1), _KINDS.get(value(self._levels.get((kind, at)), "numFmt") or "", "")
            )

        return re.sub("%([1-9])", number, (value(level, "lvlText") or "")[:100])
