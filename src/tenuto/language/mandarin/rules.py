"""Patterns that suggest a reading to the polyphone model, which has learnt how far to trust them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from tenuto.language.mandarin.dictionary import rows
from tenuto.language.mandarin.segmentation import Character

_REACH = 12  # characters of context on either side
_RULE = re.compile(r"(.*?)(<[a-z ]*>|~)?_(<[a-z ]*>|~)?(.*)")
_CLASSES = {
    "{N}": "[〇零一二两三四五六七八九十百千万几半]",
    "{P}": "(?:[我你您他她它咱俺谁]|[我你他她它咱人]们|大家|自己)",
    "{E}": "(?:[^一-鿿]|$|[了啊呀吧吗呢嘛啦](?![一-鿿]))",
    "{B}": "(?:[^一-鿿]|^)",
    "{D}": "(?:[很真太挺更最较极颇]|非常|特别|十分|相当|这么|那么|多么|这样|那样|如此|有点儿?|越来越)",
    "{C}": "[一-鿿]",
    # Any letter past Latin-1 will do, and compiles a hundred times as fast as the range.
    "[一-鿿]": r"[^\W\0-ÿ]",
    "[^一-鿿]": r"[\W\0-ÿ]",
}


@dataclass(frozen=True, slots=True)
class _Rule:
    pinyin: str
    insists: bool  # it applies inside listed words too
    before: re.Pattern[str]
    left: str
    right: str
    after: re.Pattern[str]


@cache
def _table() -> dict[str, list[tuple[str, str]]]:
    table = defaultdict(list)
    for row in rows("rules.txt"):
        letter, pinyin, patterns = row.split(maxsplit=2)
        table[letter].append((pinyin, patterns))
    return dict(table)


@cache
def _rules(letter: str) -> list[_Rule]:
    """Compiled a character at a time, since a sentence needs few of them."""
    rules = []
    for pinyin, patterns in _table()[letter]:
        for name, members in _CLASSES.items():
            patterns = patterns.replace(name, members)
        for pattern in re.split(r" {2,}", patterns):
            ((before, left, right, after),) = _RULE.findall(pattern)
            sides = re.compile(rf"(?:{before})\Z"), left, right, re.compile(after)
            rules.append(_Rule(pinyin.rstrip("!"), "!" in pinyin, *sides))
    return rules


def _fits(condition: str, parted: bool, tag: str) -> bool:
    if condition in ("", "~"):
        return not (condition and parted)
    return parted and tag.startswith(tuple(condition[1:-1].split()) or "")


def readings(letter: str) -> list[str]:
    return [pinyin.rstrip("!") for pinyin, _ in _table().get(letter, ())]


def suggest(characters: list[Character], text: str, at: int) -> tuple[str, bool]:
    """The reading of the first rule that fits, if any, and whether it insists. `text` is the characters' letters."""
    character = characters[at]
    if character.letter not in _table():
        return "", False
    before, last = text[max(0, at - _REACH) : at], at + 1 == len(text)
    left_tag = characters[at - 1].tag if before else "x"
    closes, right_tag = (True, "x") if last else (characters[at + 1].opens, characters[at + 1].tag)
    for rule in _rules(character.letter):
        if (
            (rule.insists or not character.listed)
            and rule.after.match(text, at + 1, at + 1 + _REACH)
            and rule.before.search(before)
            and _fits(rule.left, character.opens, left_tag)
            and _fits(rule.right, closes, right_tag)
        ):
            return rule.pinyin, rule.insists
    return "", False
