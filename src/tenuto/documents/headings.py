"""Recognises the chapter headings of plain text. A missed heading does less harm than a false one."""

import re

_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER_WORD = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred"
    "|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last"
)
_ENGLISH = re.compile(
    rf"(?P<kind>chapter|book|part|volume|act|canto|stave)\s+"
    rf"(?:\d+|{_ROMAN}|(?:the\s+)?(?:{_NUMBER_WORD})(?:[- ](?:{_NUMBER_WORD}))*)"
    r"(?:\.?|(?P<mark>\s*[.:—–]|\s+-|--)\s*(?P<marked>\S.*)|\s+(?P<bare>\w.*|[“\"‘'].*))",
    re.IGNORECASE,
)
_CHINESE = re.compile(
    r"第\s*[\d〇零一二两兩三四五六七八九十百千]+\s*"
    r"(?:[章回节節卷部篇集幕](?:[\s:：、·.—-][^。]*)?|章[^。，；！？]{1,20})"
)
_NAMED = re.compile(
    r"(?:prologue|epilogue|preface|foreword|afterword|introduction)\.?"
    r"|序[章言]?|楔子|引子|前言|尾[声聲]|[后後][记記]",
    re.IGNORECASE,
)
_NUMERAL = re.compile(rf"{_ROMAN}\.?")
_LONGEST = 100


def is_heading(line: str) -> bool:
    """True of "Chapter XIV", "CHAPTER 1. The Start" and "第一章 风起", but not of "Chapter 3 was dull."."""
    line = line.strip("*_= ")
    if len(line) > _LONGEST or line[:1].islower():
        return False
    if match := _ENGLISH.fullmatch(line):
        title = match["marked"] or match["bare"] or ""
        is_prose = title.endswith((".", ",")) and sum(word.islower() for word in title.split()) > 2
        return match["kind"].isupper() or not (is_prose or (match["bare"] or "")[:1].islower())
    return bool(_CHINESE.fullmatch(line)) or is_named(line)


def is_named(line: str) -> bool:
    """True of the headings that have no number, such as "Introduction"."""
    return bool(_NAMED.fullmatch(line))


def is_numeral(line: str) -> bool:
    return bool(_NUMERAL.fullmatch(line))
