"""Recognises chapter headings by their words. A missed heading does less harm than a false one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from tenuto.documents.text_runs import is_wide

_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER_WORD = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred"
    "|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last"
)
_ENGLISH_LABEL = (
    rf"(?P<kind>chapter|book|part|volume|act|canto|stave|letter)\s+"
    rf"(?:\d+|{_ROMAN}|(?:the\s+)?(?:{_NUMBER_WORD})(?:[- ](?:{_NUMBER_WORD}))*)"
)
_CHINESE_LABEL = r"第\s*[\d〇零一二两兩三四五六七八九十百千]+\s*"
_CHINESE_KINDS = "章回节節卷部篇集幕"
_ENGLISH = re.compile(
    _ENGLISH_LABEL + r"(?:\.?|(?P<mark>\s*[.:—–]|\s+-|--)\s*(?P<marked>\S.*)|\s+(?P<bare>\w.*|[“\"‘'].*))",
    re.IGNORECASE,
)
_CHINESE = re.compile(
    rf"(?:正文\s+)?{_CHINESE_LABEL}(?:[{_CHINESE_KINDS}](?:[\s:：、·.—-][^。]*)?|章[^。，；！？]{{1,20}})"
    r"|(?:卷之?[一二三四五六七八九十百]+|番外[\d一二三四五六七八九十篇]*)(?:[\s:：][^。，]{1,30})?"
)
_NAMED = re.compile(
    r"(?:prologue|epilogue|preface|foreword|afterword|introduction|conclusion|appendix(?: [A-Z])?)\.?"
    r"|(?:prologue|epilogue)(?::|\s[-–—])\s[^.]{1,60}"
    r"|序[章言]?|楔子|引子|前言|尾[声聲]|[后後][记記]",
    re.IGNORECASE,
)
_NUMERAL = re.compile(rf"{_ROMAN}\.?")
_COUNTED = re.compile(
    rf"(?:(?P<roman>{_ROMAN})(?:\.\s+[A-Z“\"‘][^a-z]*|\.\s+[A-Z].*[^.,;:])|(?P<arabic>\d{{1,3}})\.?"
    r"|[（(]?(?P<han>[一二三四五六七八九十]{1,3})[）)]?)"
)
_LABEL = re.compile(rf"(?i:{_ENGLISH_LABEL})\b|{_CHINESE_LABEL}[{_CHINESE_KINDS}]|{_ROMAN}\b")
_PART = re.compile(r"(?i:part|book|volume)\b|第.{1,6}[部卷篇]")
_NOT_A_WORD = re.compile(r"[\W_]+")
_HAN_DIGITS = "〇一二三四五六七八九"
_MAX_CHARACTERS = 100


def is_heading(line: str) -> bool:
    """True of "Chapter XIV", "CHAPTER 1. The Start" and "第一章 风起", but not of "Chapter 3 was dull."."""
    line = line.strip("*_= ")
    if len(line) > _MAX_CHARACTERS or line[:1].islower():
        return False
    if match := _ENGLISH.fullmatch(line):
        title = match["marked"] or match["bare"] or ""
        is_prose = title.endswith((".", ",")) and sum(word.islower() for word in title.split()) > 2
        return match["kind"].isupper() or not (is_prose or (match["bare"] or "")[:1].islower())
    return bool(_CHINESE.fullmatch(line)) or is_named(line)


def label_of(line: str) -> str:
    """The part of a heading that numbers it: "Chapter 1" of "Chapter 1. The Start". It may be empty."""
    match = _LABEL.match(line.strip("*_= "))
    return match[0] if match else ""


def is_label(line: str) -> bool:
    """True of a heading that is only a number: "Chapter 1", "XIV." or "3"."""
    bare = line.rstrip(".:")
    return bare.isdigit() or bare == label_of(line) != ""


def with_subtitle(label: str, subtitle: str) -> str:
    return label + (" " if is_wide(label[-1]) or label[-1] in ".:" else ": ") + subtitle


def is_part(title: str) -> bool:
    """Whether it names a group of chapters."""
    return bool(_PART.match(title))


def dividing_level(levels: Iterable[int], default: int) -> int:
    """The highest level of heading that is used more than once."""
    return min((level for level, count in Counter(levels).items() if count > 1), default=default)


def title_key(title: str) -> str:
    """What two spellings of one title have in common."""
    return _NOT_A_WORD.sub("", title.casefold())


def is_named(line: str) -> bool:
    """True of the headings that have no number, such as "Introduction"."""
    return bool(_NAMED.fullmatch(line))


def is_numeral(line: str) -> bool:
    return bool(_NUMERAL.fullmatch(line))


def find_counted(lines: Sequence[str]) -> list[int]:
    """Which of these lone lines count from one, as "1", "一" and "I. The Start" do. Fewer than three do not."""
    runs: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        if len(line) <= _MAX_CHARACTERS and (match := _COUNTED.fullmatch(line)) and (kind := match.lastgroup):
            run = runs.setdefault(kind, [])
            before = _COUNTED.fullmatch(lines[run[-1]]) if run else None
            if value_of(match[kind]) in (1, value_of(before[kind]) + 1 if before else 1):
                run.append(index)
    return sorted(index for run in runs.values() if len(run) > 2 for index in run)


def value_of(number: str) -> int:
    """Of Arabic digits, Roman capitals, or a Chinese number below a hundred."""
    if number.isdigit():
        return int(number)
    if number.isascii():
        signs = [{"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}[sign] for sign in number]
        return sum(-sign if sign < following else sign for sign, following in pairwise([*signs, 0]))
    tens, ten, ones = number.rpartition("十")
    return 10 * _HAN_DIGITS.find(tens or (ten and "一")) + _HAN_DIGITS.find(ones)
