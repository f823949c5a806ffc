"""Tones that change beside other tones."""

import re
from dataclasses import replace
from itertools import pairwise

import rjieba

from tenuto.language.mandarin.erhua import SUFFIX
from tenuto.language.mandarin.segmentation import Character, part_of_speech

_NUMERALS = "〇零一二三四五六七八九"
# 一 keeps its first tone where it names a place in an order, or ends a word or a number.
_ORDINAL_BEFORE = re.compile(
    rf"(?:[第初{_NUMERALS}十廿]|星期|礼拜|分之|[{_NUMERALS}十]点|[统唯惟单专划逐归万之])$"
)
_ORDINAL_AFTER = re.compile(
    rf"[{_NUMERALS}十]|月|号|楼|年级|[等级流][奖功品]|点[{_NUMERALS}](?![点滴])|是|则|线城市|把手|审|战|[加减乘除比][{_NUMERALS}]"
)
_CONTEXT = 4


def change_yi_and_bu(characters: list[Character]) -> None:
    text = "".join([character.letter for character in characters])
    for match in re.finditer("[一不]", text):
        at = match.start()
        character = characters[at]
        following = characters[at + 1].pinyin if at + 1 < len(characters) else ""
        if not following or character.given or character.pinyin not in ("yi1", "bu4"):
            continue
        before, after = text[max(0, at - _CONTEXT) : at], text[at + 1 : at + 1 + _CONTEXT]
        # A neutral 个 is a fourth tone underneath.
        falling = following[-1] == "4" or after[0] == "个"
        if match[0] == "不":
            asks = before[-1:] == after[0] != "不" and before[-2:-1] not in ("不", "半")  # 好不好
            character.pinyin = (
                "bu5" if asks or _cannot(characters, at, before) else "bu2" if falling else "bu4"
            )
        elif _is_brief_action(characters, at):
            character.pinyin = "yi5"
        elif (falling or following[-1] != "5") and _counts(characters, at, before, after):
            character.pinyin = "yi2" if falling else "yi4"


def _cannot(characters: list[Character], at: int, before: str) -> bool:
    """看不见, but not 并不见."""
    return (
        not (characters[at].opens or characters[at].settled)
        and characters[at + 1].letter in "见到起了住着动出来开及完懂清下上过掉"
        and before[-1] not in "毫并从绝决永也都还就又才再而却可岂莫无何"
    )


def _is_brief_action(characters: list[Character], at: int) -> bool:
    """看一看, but not 一步一步."""
    if at == 0 or characters[at - 1].letter != characters[at + 1].letter:
        return False
    if at > 1 and characters[at - 2].letter == "一":
        return False
    return part_of_speech(characters[at + 1].letter).startswith("v")


def _counts(characters: list[Character], at: int, before: str, after: str) -> bool:
    character = characters[at]
    if after[0] in "百千万亿" and not before.endswith(("十", "第")):
        return True
    if character.number:
        return character.number.counts and not before.endswith(tuple("十零")) and after[0] not in "十到点"
    if after.startswith(("日", "时")) and re.search(rf"[{_NUMERALS}十\d][月日]$", before):
        return False
    if before.endswith("一") and after[0] not in _NUMERALS and not before.endswith("一一"):
        # 一一 is "one by one", but the second 一 of 唯一一个 counts.
        return character.opens and not characters[at - 1].opens
    starts_word = character.opens and not before.endswith(("第", "十", "零", "分之", "星期"))
    if not starts_word and _ORDINAL_BEFORE.search(before):
        return False
    ends_word = not character.opens and characters[at + 1].opens
    if ends_word and before[-1] not in "这那哪每另某同上下前后有是了":
        return False
    if after[0] in "二两三" and not re.match(rf".[{_NUMERALS}]", after):
        return after[0] == "两"
    return (after[0] == "一" and characters[at + 1].opens) or not _ORDINAL_AFTER.match(after)


def third_tones(characters: list[Character]) -> list[str]:
    """The syllables with each third tone before another raised: within words first, then between them."""
    if any(character.pinyin == SUFFIX for character in characters):
        # The suffix is no syllable, so third tones meet across it: 哪儿有.
        hosts = [
            replace(each, joined=after.joined) if after.pinyin == SUFFIX else each
            for each, after in zip(characters, [*characters[1:], characters[-1]], strict=True)
            if each.pinyin != SUFFIX
        ]
        raised = iter(third_tones(hosts))
        return [SUFFIX if each.pinyin == SUFFIX else next(raised) for each in characters]
    syllables = [character.pinyin for character in characters]

    def meet(at: int) -> None:
        if syllables[at].endswith("3") and syllables[at + 1].endswith("3") and not characters[at].given:
            syllables[at] = syllables[at][:-1] + "2"

    pairs = [at for at, (a, b) in enumerate(pairwise(syllables)) if a[-1:] == "3" == b[-1:]]
    done = 0
    for at in pairs:
        if characters[at].joined and at >= done:
            start, done = at, at + 1
            while start and characters[start - 1].joined:
                start -= 1
            while characters[done - 1].joined:
                done += 1
            for join in _joins("".join(character.letter for character in characters[start:done])):
                meet(start + join)
    for at in reversed(pairs):
        if not characters[at].joined:
            meet(at)
    return syllables


def _joins(word: str) -> list[int]:
    """A word's inner joins, the tightest first: 展览|馆 but 小|老虎."""
    if (
        len(word) == 3
        and rjieba.has_word(word[1:])
        and (word[0] in "小老好很" or not rjieba.has_word(word[:2]))
    ):
        return [1, 0]
    return [0, 2, 1] if len(word) == 4 else list(range(len(word) - 1))
