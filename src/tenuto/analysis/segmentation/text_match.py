"""Finds which stretches of a text were read, given what a recogniser heard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# For a phoneme that matches, and against one that does not. Each one jumped over in the text costs 1.
_POINT = 400
_NEVER = 1 << 28


class Side(NamedTuple):
    """The text, or what was heard."""

    sounds: Sequence[str]  # of each unit
    # In points, to jump from or to the edge before each unit, and the one after the last.
    tolls: NDArray[np.int_]


class Run(NamedTuple):
    """A stretch in which the reading follows the text."""

    text: NDArray[np.int_]  # edges of units, rising
    heard: NDArray[np.int_]  # the same edges in what was heard, which may repeat
    points: float


def runs(text: Side, heard: Side) -> list[Run]:
    """The best match that starts at the start of both, with jumps over what only one of them has."""
    (written, text_edges, across), (said, heard_edges, down) = _spread(text), _spread(heard)
    columns = np.arange(len(written) + 1, dtype=np.int32)
    slope = columns * _POINT
    scores = np.empty((len(said) + 1, len(columns)), np.int32)
    leaving = np.full(len(columns), -_NEVER, np.int32)  # the best score from which to jump to each column
    for row in range(len(scores)):
        if row:
            best = scores[row - 1] - _POINT
            np.maximum(best[1:], best[:-1] + np.where(written == said[row - 1], 2 * _POINT, 0), out=best[1:])
        else:
            best = -slope
        scores[row] = np.maximum.accumulate(best + slope) - slope
        if down[row] < _NEVER:
            leaving = np.maximum(leaving, np.maximum.accumulate(scores[row] - across + columns) - down[row])
            best = np.maximum(scores[row], leaving - columns - across - down[row])
            scores[row] = np.maximum.accumulate(best + slope) - slope

    def take_off(row: int, column: int) -> tuple[int, int]:
        before = scores[: row + 1, : column + 1] + (columns - across)[: column + 1] - down[: row + 1, None]
        return divmod(int(before.argmax()), column + 1)

    # The match ends where the hearing does, or jumps away at its best moment.
    row, column = len(said), int(scores[-1].argmax())
    if (ends := scores - across - down[:, None]).max() > scores[row, column] - 2 * _POINT:
        row, column = divmod(int(ends.argmax()), len(columns))
    paths = [[(row, column)]]
    while row or column:
        score = scores[row, column]
        step = _POINT if row and column and written[column - 1] == said[row - 1] else -_POINT
        if row and column and score == scores[row - 1, column - 1] + step:
            row, column = row - 1, column - 1
        elif row and score == scores[row - 1, column] - _POINT:
            row -= 1
        elif column and score == scores[row, column - 1] - _POINT:
            column -= 1
        else:
            row, column = take_off(row, column)
            paths.append([])
        paths[-1].append((row, column))
    found = [_run(np.array(path[::-1]), text_edges, heard_edges, scores) for path in reversed(paths)]
    return [run for run in found if len(run.text) > 1 and run.heard[-1] > run.heard[0]]


def _spread(side: Side) -> tuple[NDArray[np.uint32], NDArray[np.int_], NDArray[np.int32]]:
    """Its phonemes, where its units start among them, and the toll at each phoneme's edge."""
    phonemes = np.frombuffer("".join(side.sounds).encode("utf-32-le"), np.uint32)
    edges = np.cumsum([0, *map(len, side.sounds)])
    tolls = np.full(len(phonemes) + 1, _NEVER, np.int32)
    tolls[edges] = np.multiply(side.tolls, _POINT)
    return phonemes, edges, tolls


def _run(
    path: NDArray[np.int_],
    text_edges: NDArray[np.int_],
    heard_edges: NDArray[np.int_],
    scores: NDArray[np.int32],
) -> Run:
    rows, columns = path.T
    edges = np.flatnonzero((columns[0] <= text_edges) & (text_edges <= columns[-1]))
    # Where extra phonemes are heard at an edge, the edge is put in their middle; a run keeps those at its ends.
    first, last = (np.searchsorted(columns, text_edges[edges], side) for side in ("left", "right"))
    met = (rows[first] + rows[last - 1]) / 2
    met[:1], met[-1:] = rows[first][:1], rows[last - 1][-1:]
    nearest = np.abs(met[:, None] - heard_edges).argmin(axis=1)
    return Run(edges, nearest, (scores[rows[-1], columns[-1]] - scores[rows[0], columns[0]]) / _POINT)
