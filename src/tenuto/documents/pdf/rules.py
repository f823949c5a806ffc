"""What the short horizontal lines on a page mean: a fraction's bar, a root's, or a stroke through words."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from tenuto.documents.pdf.glyphs import GlyphRun, Glyphs, Rule
from tenuto.documents.pdf.page_model import Role

_REACH = 30  # points from a rule down to the baseline of any text that it belongs to


class _Level(NamedTuple):
    y: float
    at: int  # among the tokens


def apply(glyphs: Glyphs) -> list[GlyphRun]:
    """The tokens with their roles. The parts of a formula are put on the baseline of the text beside it."""
    tokens = list(glyphs.tokens)
    levels = sorted(_Level(token.y, at) for at, token in enumerate(tokens)) if glyphs.rules else []
    for rule in glyphs.rules:
        first, stop = (bisect_left(levels, (rule.y + reach, 0)) for reach in (0, _REACH))
        below = sorted(at for _, at in levels[first:stop] if _is_within(tokens[at], rule))
        if below and not _strike(tokens, below, rule, glyphs):
            _stack(tokens, below, rule, glyphs)
    return tokens


def _is_within(token: GlyphRun, rule: Rule) -> bool:
    return rule.left - 0.15 * token.style.size <= token.x < rule.right - 0.15 * token.style.size


def _depth(token: GlyphRun, rule: Rule) -> float:
    """How far under the rule its baseline is, for its size."""
    return (token.y - rule.y) / token.style.size


def _strike(tokens: list[GlyphRun], below: list[int], rule: Rule, glyphs: Glyphs) -> bool:
    """A chart's grid may cross words too, but it does not begin and end with them."""
    crossed = [at for at in below if 0.15 < _depth(tokens[at], rule) < 0.45]
    if not crossed:
        return False
    first, last = tokens[crossed[0]], tokens[crossed[-1]]
    slack = first.style.size
    if first.x - rule.left > slack or not -0.3 * slack < rule.right - glyphs.right(last) < slack:
        return False
    for at in crossed:
        tokens[at] = tokens[at]._replace(role=Role.STRUCK)
    return True


def _stack(tokens: list[GlyphRun], below: list[int], rule: Rule, glyphs: Glyphs) -> None:
    def extent(at: int, step: int, side: Callable[[float], bool]) -> list[int]:
        found = []
        while 0 <= at < len(tokens) and _is_within(tokens[at], rule) and side(_depth(tokens[at], rule)):
            found.append(at)
            at += step
        return found[::step]

    start = min(below, key=lambda at: (_depth(tokens[at], rule) > 1.4, at))
    bottom = extent(start, 1, lambda depth: 0 < depth < 2)
    if (
        not bottom
        or not start
        or glyphs.right(tokens[bottom[-1]]) > rule.right + 0.3 * tokens[start].style.size
    ):
        return
    for at in range(start - 1, max(start - 3, -1), -1):  # a root's degree may come between
        sign = tokens[at]
        if glyphs.text[sign.start] == "√" and 0 < rule.left - sign.x < 2 * sign.style.size:
            parts = [([at], Role.RADICAL), (list(range(at + 1, start)), Role.RAISED), (bottom, Role.BOTTOM)]
            _place(tokens, parts, tokens[start])
            return
    top = extent(start - 1, -1, lambda depth: -2 < depth < 0)
    # Unlike an underline or a table's rule, a bar is level with the middle of the text beside it.
    beside = (tokens[at] for at in (top[0] - 1, bottom[-1] + 1) if 0 <= at < len(tokens)) if top else ()
    for token in beside:
        if 0.1 < _depth(token, rule) < 0.45 and not _is_within(token, rule):
            _place(tokens, [(top, Role.TOP), (bottom, Role.BOTTOM)], token)
            return


def _place(tokens: list[GlyphRun], parts: list[tuple[list[int], Role]], beside: GlyphRun) -> None:
    is_flat = all(
        abs(tokens[at].y - tokens[part[0]].y) < 1 and not tokens[at].role for part, _ in parts for at in part
    )
    x = tokens[parts[0][0][0]].x
    for part, role in parts:
        for at in part:
            token = tokens[at]
            x = max(x, token.x)
            style = token.style._replace(size=beside.style.size)
            tokens[at] = token._replace(x=x, y=beside.y, style=style, role=role if is_flat else Role.TANGLED)
