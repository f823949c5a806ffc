"""The prosody-marker paper's symbols, as in "slow<|endofprompt|>I ↗never→ said‚ that"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenuto.marks.spans import MarkError
from tenuto.script import Mark

# Each symbol is one token for Qwen2. The paper's two longest pauses, … and 。, are ordinary punctuation.
BEFORE = {"↗": Mark(pitch=3), "↘": Mark(pitch=-3), "↑": Mark(volume=6), "↓": Mark(volume=-6)}
AFTER = {
    "→": Mark(length=1.6),
    "←": Mark(length=0.7),
    "‚": Mark(pause=0.4),
    "‥": Mark(pause=0.65),
    "▪": Mark(pause=0.9),
    "◦": Mark(pause=1.25),
}
END_OF_PROMPT = "<|endofprompt|>"
RATES = {  # the first name of each is the one to write
    0.7: ("very slow", "很慢", "非常慢"),
    0.85: ("slow", "慢", "慢速"),
    1.0: ("normal", "正常", "中速"),
    1.15: ("fast", "快", "快速"),
    1.35: ("very fast", "很快", "非常快"),
}

_SYMBOLS = "".join(BEFORE | AFTER)
_RUN = re.compile(f"[{_SYMBOLS}]+")
_RATE_OF = {name: rate for rate, names in RATES.items() for name in names}
_PROMPT = re.compile(
    r"(?:^|[^\w\s])[^\S\n]*+((?ai:" + "|".join(_RATE_OF).replace(" ", r"\s+") + r"))[.。]?\s*+\Z",
    re.MULTILINE,
)
_STOPS = ",.;:!?…，、。；：！？"  # an arrow before one of these does not point at the next clause
_REACH = 60  # characters in which a prompt's words, or a marker's word, must be found


class Marker(NamedTuple):
    start: int
    end: int
    mark: Mark
    target: int | None  # a character of the word that it acts on; a rate prompt has none


def find(text: str) -> list[Marker]:
    """The markers of one paragraph, in order. A symbol that touches no word is text."""
    return sorted([*_prompts(text), *_symbols(text)], key=lambda marker: marker.start)


def _prompts(text: str) -> Iterator[Marker]:
    for end in re.finditer(re.escape(END_OF_PROMPT), text):
        if not (prompt := _PROMPT.search(text, max(0, end.start() - _REACH), end.start())):
            allowed = ", ".join(names[0] for names in RATES.values())
            raise MarkError(end.start(), f"this prompt is not a rate; open a sentence with one of {allowed}")
        rate = _RATE_OF[" ".join(prompt[1].lower().split())]
        yield Marker(prompt.start(1), end.end(), Mark(rate=rate), None)


def _symbols(text: str) -> Iterator[Marker]:
    for run in _RUN.finditer(text):
        following = _word(text, range(run.end(), min(len(text), run.end() + _REACH)), _STOPS)
        preceding = _word(text, range(run.start() - 1, max(-1, run.start() - _REACH), -1), "")
        for at, symbol in enumerate(run[0], run.start()):
            target = following if symbol in BEFORE else preceding
            if target is not None:
                yield Marker(at, at + 1, BEFORE.get(symbol) or AFTER[symbol], target)


def _word(text: str, offsets: range, stops: str) -> int | None:
    """The nearest character of a word, past punctuation but not past a space or one of `stops`."""
    for at in offsets:
        if text[at].isalnum():
            return at
        if text[at] in stops:
            break
        if (
            text[at].isspace()
            or text.startswith(END_OF_PROMPT, at)
            or text.endswith(END_OF_PROMPT, 0, at + 1)
        ):
            break
    return None
