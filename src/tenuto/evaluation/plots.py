"""Plots as inline SVG that takes the page's own text colour, so that it suits light and dark."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

COLOURS = ("#2f86d6", "#e0742a", "#2aa876", "#c65bb5", "#b59a1c", "#e2525c", "#8a7be0", "#868e96")
_INK = "#010203"  # stands for the page's text colour until the SVG is written
_MAX_POINTS = 400  # of one series
_LOOK: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "tenuto",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    **dict.fromkeys(
        ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "grid.color"), _INK
    ),
}


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float] | Sequence[str]  # bars have names, the same in every series
    y: Sequence[float]
    errors: Sequence[float] | None = None


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    style: Literal["lines", "points", "bars"] = "lines"
    diagonal: bool = False  # draw the line on which y equals x


def svg(plot: Plot) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, in its own fonts
        figure = Figure((4, 2.8), layout="constrained")
        axes = figure.subplots()
        for index, series in enumerate(plot.series):
            kept = slice(None, None, max(1, -(-len(series.y) // _MAX_POINTS)))
            x, y = np.array(series.x)[kept], np.array(series.y, float)[kept]
            errors = None if series.errors is None else np.array(series.errors, float)[kept]
            colour = COLOURS[index % len(COLOURS)]
            if plot.style == "bars":
                width, places = 0.8 / len(plot.series), np.arange(len(x))
                axes.bar(
                    places - 0.4 + (index + 0.5) * width, y, width, yerr=errors, color=colour, ecolor=_INK
                )
                slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if len("".join(x)) > 36 else {}
                axes.set_xticks(places, x, **slanted)
            else:
                line = "-" if plot.style == "lines" else ""
                axes.errorbar(x, y, errors, fmt=f"o{line}", color=colour, markersize=3, alpha=0.85)
        if plot.diagonal:
            axes.axline((axes.get_xlim()[0],) * 2, slope=1, color=_INK, alpha=0.4, linewidth=0.8)
        axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
        drawn = io.StringIO()
        credits = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(drawn, format="svg", transparent=True, metadata=credits)
    text = drawn.getvalue()
    return text[text.index("<svg") :].replace(_INK, "currentColor")
