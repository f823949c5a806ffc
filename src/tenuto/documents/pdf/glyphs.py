"""What PDFium knows of one page: its words with their places and styles, and its rules.

PDFium is asked once a word, not once a letter.
"""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tenuto.documents import symbol_font
from tenuto.documents.markup import SUPERSCRIPTS
from tenuto.documents.pdf.page_model import Role
from tenuto.documents.text_runs import is_wide

# The first letter of a line is taken alone, since it may be a drop cap.
_TOKEN = re.compile(r"(?m)^[^\W\d_]|(?<=^[“\"‘])[^\W\d_]|(?:[^\W\d_]|[\ud800-\udfff])+|\d+|[^\s\x02\ufffe]")
_ITALIC = re.compile(rb"(?i:ital|obli|slant)|-(?:Bold)?It\b|(?:CM|SF)(?:TI|SL)")
_BOLD = re.compile(rb"(?i:bold|black|heavy|-medi\b)|(?:CM|SF)BX")
# Superscripts are found by their height, like any other raised digit.
_DIGITS = {raised: chr(digit) for digit, raised in SUPERSCRIPTS.items()}
_UNKNOWN = dict.fromkeys([0, 1, *range(3, 9), *range(14, 28)], "\ufffd")  # glyphs that name no letter
_ODD = re.compile(f"[{''.join(map(chr, _DIGITS | _UNKNOWN))}]")
_ITALIC_FLAG = 0x40
_MAX_NUMBER, _MAX_VARIABLE = 30, 4  # with a power or a subscript
_MAX_RULES = 2000  # on a page; more are a drawing's
_THICKEST_RULE = 2.5  # points
# Ligatures, a formula's letters, and the radicals that Chinese fonts give for characters that look the same.
_LOOKALIKE = re.compile("[\ufb00-\ufb06\u2e80-\u2fd5ℎ\U0001d400-\U0001d7ff]")
_RADICALS = dict(
    zip(
        "⺁⺇⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻯⻰⻱⻳",
        "厂几母民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿竜龙龜龟",
        strict=True,
    )
)


class FontStyle(NamedTuple):
    size: float
    degrees: int
    bold: bool
    italic: bool
    is_symbol: bool


class GlyphRun(NamedTuple):
    start: int
    end: int
    x: float
    y: float
    style: FontStyle  # the same object for all that was drawn in one go
    role: Role | None = None


class Rule(NamedTuple):
    left: float
    right: float
    y: float


class Glyphs:
    def __init__(self, page: pdfium.PdfPage) -> None:
        layer = page.get_textpage()
        text = layer.get_text_range()
        if (not text or any(map(is_wide, set(text)))) and _outline_blanks(page):
            layer = page.get_textpage()
            text = layer.get_text_range()
        self._layer, self._box = layer, raw.FS_RECTF()
        if len(text) != layer.count_chars():  # so its offsets are not PDFium's
            text = "".join(chr(raw.FPDFText_GetUnicode(layer, at)) for at in range(layer.count_chars()))
        self.text = text = _ODD.sub(lambda sign: sign[0].translate(_DIGITS | _UNKNOWN), text)
        self.tokens = tokens = list(_tokens(layer, text))
        angles = Counter(token.style.degrees for token in tokens)
        degrees = max(angles, key=angles.__getitem__, default=0)
        self._cos, self._sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        self.sideways = ""
        if degrees or len(angles) > 1:
            upright = {angle for angle in angles if abs(angle - degrees) % 356 < 5}
            others = (_spaced(token, text) for token in tokens if token.style.degrees not in upright)
            self.sideways = _plain("".join(others)).strip()
            self.tokens = [
                GlyphRun(t.start, t.end, *self._turned(t.x, -t.y), t.style)
                for t in tokens
                if t.style.degrees in upright
            ]
        left, bottom, right, top = page.get_bbox()
        first, last = sorted((self._turned(left, top)[1], self._turned(right, bottom)[1]))
        self.edges = first, last
        self.is_picture = not tokens and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3))
        self.rules = [] if degrees or not tokens else list(islice(_rules(page), _MAX_RULES))

    def _turned(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, x * self._sin - y * self._cos

    def word(self, token: GlyphRun) -> str:
        text = self.text[token.start : token.end]
        if text.isascii():
            return text
        return _plain(text.translate(symbol_font.PRIVATE_SIGNS) if token.style.is_symbol else text)

    def right(self, token: GlyphRun) -> float:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._layer.raw, token.end - 1, box)
        if not self._sin and self._cos > 0:
            return float(box.right)
        return max(self._turned(box.left, box.bottom)[0], self._turned(box.right, box.top)[0])

    def foot(self, token: GlyphRun) -> float:
        """How far down the ink of its first letter reaches."""
        return float(-self._layer.get_charbox(token.start)[1])

    def is_implied(self, at: int) -> bool:
        """Whether PDFium put a space or a line end here for a gap, where the PDF has no character."""
        return bool(raw.FPDFText_IsGenerated(self._layer.raw, at) == 1)


def _outline_blanks(page: pdfium.PdfPage) -> bool:
    """PDFium drops text of no width, as a lone character is if the machine lacks its font. An outline has some."""
    handle, (left, bottom, right, top) = page.raw, (ctypes.c_float() for _ in range(4))
    found = False
    for at in range(raw.FPDFPage_CountObjects(handle)):
        drawn = raw.FPDFPage_GetObject(handle, at)
        raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
        is_blank = right.value - left.value < 0.01 and raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_TEXT
        if is_blank and not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(drawn)):
            raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(drawn, 1)
            raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)  # measures it again
            found = True
    return found


def _tokens(layer: pdfium.PdfTextPage, text: str) -> Iterator[GlyphRun]:
    handle, x, y = layer.raw, ctypes.c_double(), ctypes.c_double()
    styles: dict[bytes, FontStyle] = {}

    def token_at(start: int, end: int) -> GlyphRun:
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        run = bytes(raw.FPDFText_GetTextObject(handle, start))  # its address
        style = styles.get(run) or styles.setdefault(run, _style(layer, start))
        return GlyphRun(start, end, x.value, -y.value, style)

    def is_apart(token: GlyphRun, at: int) -> bool:
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        if abs(y.value + token.y) > 0.5:
            return True
        if not text[at].isdigit():
            return False
        rise = layer.get_charbox(at)[1] - max(y.value, layer.get_charbox(token.start)[1])
        return bool(rise > 0.2 * token.style.size)  # a font's own superscript

    for match in _TOKEN.finditer(text):
        start, end = match.span()
        token = token_at(start, end)
        # Nothing parts "10" from its power, or "x" from its subscript, but their height.
        longest = _MAX_NUMBER if text[start].isdigit() else _MAX_VARIABLE
        if 1 < end - start <= longest and not token.style.degrees and is_apart(token, end - 1):
            for at in range(start + 1, end):
                if is_apart(token, at):
                    yield token._replace(end=at)
                    token = token_at(at, end)
        yield token


def _style(layer: pdfium.PdfTextPage, at: int) -> FontStyle:
    name, flags, matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(layer.raw, at, name, len(name), flags)
    raw.FPDFText_GetMatrix(layer.raw, at, matrix)
    size = raw.FPDFText_GetFontSize(layer.raw, at)
    return FontStyle(*_look(name.value, flags.value, size, matrix.a, matrix.b, matrix.c, matrix.d))


@lru_cache(maxsize=1024)
def _look(font: bytes, flags: int, size: float, a: float, b: float, c: float, d: float) -> FontStyle:
    width = math.hypot(a, b) or 1
    leaning = abs(a * c + b * d) > 0.1 * width * math.hypot(c, d)  # stands in for a missing italic
    return FontStyle(
        size=round(abs(size * (a * d - b * c)) / width, 1) or 1.0,
        degrees=round(math.degrees(math.atan2(b, a))) % 360,
        bold=bool(_BOLD.search(font)),
        italic=leaning or bool(flags & _ITALIC_FLAG or _ITALIC.search(font)),
        is_symbol=b"symbol" in font.lower(),
    )


def _rules(page: pdfium.PdfPage) -> Iterator[Rule]:
    """Thin level lines, and the strokes that a reviewer has put through words."""
    handle, (left, bottom, right, top) = page.raw, (ctypes.c_float() for _ in range(4))
    for at in range(raw.FPDFPage_CountObjects(handle)):
        drawn = raw.FPDFPage_GetObject(handle, at)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
            if top.value - bottom.value < _THICKEST_RULE < right.value - left.value:
                yield Rule(left.value, right.value, -(top.value + bottom.value) / 2)
    quad = raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFPage_GetAnnotCount(handle)):
        note, strokes = raw.FPDFPage_GetAnnot(handle, at), []
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
                strokes.append(Rule(quad.x1, quad.x2, -(quad.y1 + quad.y3) / 2))
        raw.FPDFPage_CloseAnnot(note)
        yield from strokes


def _spaced(token: GlyphRun, text: str) -> str:
    return text[token.start : token.end] + " " * text[token.end : token.end + 1].isspace()


def _plain(text: str) -> str:
    """With ordinary letters for their lookalikes, and the halves that UTF-16 makes of a character joined."""
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _LOOKALIKE.sub(lambda sign: _RADICALS.get(sign[0]) or unicodedata.normalize("NFKC", sign[0]), text)
