"""Simplified characters for looking words up. What the author wrote is what is shown."""

import re
import unicodedata
from functools import cache
from typing import Any

# 著 is zhù in both scripts in these words; elsewhere it is the traditional spelling of 着.
_ZHU = re.compile(
    r"(?<=[显顯土昭卓原名巨专專编編论論译譯合遗遺拙撰所新])著(?![急火想落眼手])"
    r"|著(?=[名作称稱述者录錄]|有《|[书書]立)|(?<=见微知)著|(?<=見微知)著"
)
# Simplified text has these too, with a reading that conversion would lose.
_KEPT = re.compile(r"么|乾(?=[隆坤陵卦元嘉]|清[宫宮])|(?<=[慰狼蕴蘊])藉|(?<=[宫宮]商角)徵|瞭(?=望)")
_RUN = re.compile(r"[\w，、]{1,500}")
_VARIANTS = str.maketrans("妳牠祂○", "你它他〇")
_LOOK_ALIKES = re.compile("[\u2f00-\u2fd5\uf900-\ufaff]")  # radicals and compatibility forms, common in PDFs


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("tw2s")


def simplify(text: str) -> str:
    """As long as `text`, character for character."""
    text = _LOOK_ALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _RUN.sub(lambda match: _convert(match[0]), text)
    return re.sub("(?<=[〇○一二三四五六七八九])○|○(?=○{0,3}[一二三四五六七八九])|[妳牠祂]", _variant, text)


def _variant(match: re.Match[str]) -> str:
    return match[0].translate(_VARIANTS)


def _convert(run: str) -> str:
    converted = run if run.isascii() else _converter().convert(run)
    if converted == run:
        return run
    letters = list(converted)
    if len(letters) != len(run):
        letters = [_converter().convert(letter)[0] for letter in run]
    for pattern in (_ZHU, _KEPT):
        for match in pattern.finditer(run):
            letters[match.start()] = match[0]
    return "".join(letters)
