"""Progress bars, drawn on stderr only when it is a terminal."""

from typing import Any

from tqdm import tqdm


def bar(label: str, total: float, shown: bool) -> "tqdm[Any]":
    return tqdm(
        desc=label,
        total=total,
        disable=None if shown else True,
        leave=False,
        smoothing=0.05,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
    )
