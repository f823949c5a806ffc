"""Decides which raised numbers refer to notes, where no link or label says so."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

LABEL = re.compile(r"[\[(]?[\d*†‡][\d*†‡,– -]*[\])]?")

_NUMBERS = re.compile(r"(\d{1,4})(?:[–-](\d{1,4}))?")
_MIN_SERIES = 3
_WIDEST_RANGE = 50


def references(labels: Sequence[str], notes: Collection[str]) -> set[str]:
    """Those that a note opens with, and all the numbers if they count up through the document.

    `labels` are in order, and stand where they cannot be powers.
    """
    numbers: dict[int, None] = {}
    for first, last in (pair for label in labels for pair in _NUMBERS.findall(label)):
        numbers |= dict.fromkeys(range(int(first), min(int(last or first), int(first) + _WIDEST_RANGE) + 1))
    steps = sum(0 < after - before <= 2 for before, after in pairwise(numbers))
    counts_up = steps >= max(_MIN_SERIES - 1, len(numbers) / 2)
    opened = set(map(_bare, notes))
    return {label for label in labels if _bare(label) in opened or (counts_up and _NUMBERS.search(label))}


def _bare(label: str) -> str:
    return label.strip("[]()〔〕. ")
