"""Draws a clip: its pitch and level, under its words and their markers."""

import io
import math
from contextlib import suppress
from functools import lru_cache
from typing import Any

from tenuto.analysis.corpus.label_pass import Kept
from tenuto.analysis.values import RATE
from tenuto.audio.decoding import decode

_ROW_SECONDS = 6.0
_LEVELS_DB = 60  # shown below the loudest
_WIDTH = 1300  # pixels
_LATIN = "DejaVu Sans"  # comes with matplotlib, and has every marker
_PITCH, _LEVEL, _MARKED, _PLAIN = "#1f5fa8", "#b4b4b4", "#ffe3b3", "#f1f1f1"
_NO_FONT = "Characters that no installed font has are shown as pinyin. For Chinese, install Noto Sans CJK."


def draw(clip: Kept, name: str) -> bytes:
    """A PNG, with a row for every few seconds."""
    from matplotlib.figure import Figure

    from tenuto.analysis.contours import contours_of

    assert clip.entry.audio
    contours = contours_of(decode(clip.entry.audio, RATE, clip.start, clip.end))
    times, loudest = contours.times + clip.start, float(contours.energy_db.max())
    rows = math.ceil((clip.end - clip.start) / _ROW_SECONDS)
    width = max(2.0, (clip.end - clip.start) / rows)
    texts = [unit.text for unit in clip.entry.units]
    labels = _legible(texts)
    figure = Figure((_WIDTH / 100, 0.6 + 2.4 * rows), dpi=100, layout="constrained")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False, sharey=True)[:, 0]):
        start = clip.start + row * width
        axes.margins(y=0.2)  # room for the markers
        level = axes.twinx()
        level.fill_between(times, contours.energy_db, loudest - _LEVELS_DB, color=_LEVEL, alpha=0.6, lw=0)
        level.set(ylim=(loudest - _LEVELS_DB, loudest + 5), ylabel="Level, dBFS (grey)")
        axes.plot(times, contours.pitch_hz, color=_PITCH, lw=2)
        axes.set(xlim=(start, start + width), ylabel="Pitch, Hz (blue)", zorder=1, facecolor="none")
        _words(level, clip, labels, start, start + width)
    axes.set_xlabel("Seconds")
    (title,) = _legible([f"{name}: {clip.entry.rate} rate"])
    figure.suptitle(title, x=0.01, ha="left", **_style(title))
    if labels != texts:
        figure.supxlabel(_NO_FONT, fontsize=9)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()


def is_plot(image: bytes) -> bool:
    """Whether `draw` made this PNG file, by its width and its maker."""
    return image[16:20] == _WIDTH.to_bytes(4) and b"Software\0Matplotlib" in image[:200]


def _words(axes: Any, clip: Kept, labels: list[str], start: float, end: float) -> None:
    placed = {"transform": axes.get_xaxis_transform(), "ha": "center"}
    for number, (unit, label, symbols) in enumerate(zip(clip.entry.units, labels, clip.symbols, strict=True)):
        if unit.end <= start or unit.start >= end:
            continue
        axes.axvspan(unit.start, unit.end, fc=_MARKED if symbols else _PLAIN, ec="white", lw=1.5, zorder=0)
        if start <= (middle := (unit.start + unit.end) / 2) < end:
            # On two lines by turns, so that short words do not collide.
            axes.text(middle, 1.03 + 0.09 * (number % 2), label, **placed, **_style(label))
            axes.text(middle, 0.04, symbols, **placed, family=_LATIN, size=17, weight="bold")


def _legible(texts: list[str]) -> list[str]:
    """With pinyin, or else a question mark, for each character that no font has."""
    from pypinyin import Style, lazy_pinyin

    readings = iter(lazy_pinyin("".join(texts), Style.TONE, errors=lambda run: ["?"] * len(run)))
    return [
        "".join(each if _family(each) else reading for each, reading in zip(text, readings, strict=False))
        for text in texts
    ]


def _style(text: str) -> dict[str, Any]:
    """In a user's text, a dollar sign is not mathematics."""
    return {"family": list(dict.fromkeys([_LATIN, *filter(None, map(_family, text))])), "parse_math": False}


@lru_cache(maxsize=8192)
def _family(character: str) -> str | None:
    """An installed font that can draw the character."""
    return next((font.family_name for font in _fonts() if font.get_char_index(ord(character))), None)


@lru_cache(maxsize=1)
def _fonts() -> list[Any]:
    """Chinese fonts are sought afresh, since matplotlib's own list lacks any installed after its first run."""
    from matplotlib import font_manager

    fonts = [font_manager.get_font(font_manager.findfont(_LATIN))]
    for file in sorted(font_manager.findSystemFonts(), key=lambda file: ("Regular" not in file, file)):
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            font = font_manager.get_font(file)
            # The Last Resort font has only placeholders.
            if font.get_char_index(ord("中")) and "Resort" not in font.family_name:
                font_manager.fontManager.addfont(file)
                fonts.append(font)
    return fonts
