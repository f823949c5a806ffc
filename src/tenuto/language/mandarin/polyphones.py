"""Chooses among a character's readings by what stands around it. The rules are in polyphones.txt."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from tenuto.language.mandarin.lexicon import rows
from tenuto.language.mandarin.words import Character

_REACH = 12  # characters of context on either side
_RULE = re.compile(r"(?P<before>.*?)(?P<left><[\w ]*>|~)?_(?P<right><[\w ]*>|~)?(?P<after>.*)")
_CLASSES = {
    "{N}": "[〇零一二两三四五六七八九十百千万几半]",
    "{P}": "(?:[我你您他她它咱俺谁]|[我你他她它咱人]们|大家|自己)",
    "{E}": "(?:[^一-鿿]|$|[了啊呀吧吗呢嘛啦](?![一-鿿]))",
    "{B}": "(?:[^一-鿿]|^)",
    "{D}": "(?:[很真太挺更最较极颇]|非常|特别|十分|相当|这么|那么|多么|这样|那样|如此|有点儿?|越来越)",
    "{C}": "[一-鿿]",
}


@dataclass(frozen=True, slots=True)
class _Rule:
    pinyin: str
    overrules: bool  # it applies inside listed words too
    doubtful: bool
    before: re.Pattern[str]
    left: str
    right: str
    after: re.Pattern[str]


@cache
def _table() -> dict[str, list[tuple[str, str]]]:
    table = defaultdict(list)
    for row in rows("polyphones.txt"):
        letters, pinyin, pattern = row.split(maxsplit=2)
        for letter in letters:
            table[letter].append((pinyin, pattern))
    return dict(table)


@cache
def _rules(letter: str) -> list[_Rule]:
    """Compiled a character at a time, since a sentence needs few of them."""
    rules = []
    for pinyin, patterns in _table()[letter]:
        for name, members in _CLASSES.items():
            patterns = patterns.replace(name, members)
        for pattern in re.split(r" {2,}", patterns):
            (part,) = (match.groupdict(default="") for match in _RULE.finditer(pattern))
            before, after = re.compile(f"(?:{part['before']})\\Z"), re.compile(part["after"])
            rules.append(
                _Rule(pinyin.rstrip("!?"), "!" in pinyin, "?" in pinyin, before, part["left"], part["right"], after)
            )
    return rules


def _fits(condition: str, parted: bool, tag: str) -> bool:
    if condition in ("", "~"):
        return not (condition and parted)
    return parted and tag.startswith(tuple(condition[1:-1].split()) or "")


def choose_readings(characters: list[Character]) -> None:
    text = "".join(character.letter for character in characters)
    for at, character in enumerate(characters):
        if character.letter not in _table() or character.number:
            continue
        before, after = text[max(0, at - _REACH) : at], text[at + 1 : at + 1 + _REACH]
        left_tag = characters[at - 1].tag if before else "x"
        closes, right_tag = (characters[at + 1].opens, characters[at + 1].tag) if after else (True, "x")
        for rule in _rules(character.letter):
            if (
                (rule.overrules or not character.settled)
                and _fits(rule.left, character.opens, left_tag)
                and _fits(rule.right, closes, right_tag)
                and rule.after.match(after)
                and rule.before.search(before)
            ):
                tone_only = rule.pinyin.isdigit()
                character.pinyin = character.pinyin[:-1] + rule.pinyin if tone_only else rule.pinyin
                character.guessed = rule.doubtful
                break
