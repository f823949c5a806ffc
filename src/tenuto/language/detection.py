"""Tells English from Mandarin by counting, without loading a front end."""

import re

from tenuto.script import Language, Script

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # for use in character classes
LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"

_HAN = re.compile(f"[{HAN}]")
_UNIT = rf"(?<=\d )(?:[kdcmn]?[mgLl]|[kMG]?(?:Wh?|Hz|Pa)|[KMGT]B|mol|mAh?)(?![{LATIN}])"
_WORD = re.compile(rf"(?<![{LATIN}\d])(?!{_UNIT})[{LATIN}]++(?!\d)")  # not the letters of "5 kg" or "A4"
_CHINESE_PUNCTUATION = re.compile("[。，、！？；：]")
# These make a string of Latin words a sentence, and not a list of terms.
_GRAMMAR = re.compile(
    r"\b(?:[Tt]he|an?|is|are|was|were|be|of|to|in|on|and|or|not|for|with|that|[Tt]his|[Ii]t|I|[Yy]ou|[Ww]e"
    r"|[Ss]?[Hh]e|[Tt]hey|have|has|do|does|means|said)\b"
)


def detect(script: Script) -> Language:
    """The language that most of the script is in, or of the whole that it is part of."""
    if script.within:
        return script.within
    counts = [_count(paragraph.text) for paragraph in script.paragraphs()]
    characters, words = sum(count[0] for count in counts), sum(count[1] for count in counts)
    return "zh" if characters and characters >= words else "en"


def language_of(text: str, around: Language) -> Language:
    """The language of a sentence or a paragraph that stands in text of the language `around`."""
    characters, words = _count(text)
    if not words:
        return "zh" if characters else around
    if characters >= words:
        return "zh"
    is_punctuated_as_chinese = bool(_CHINESE_PUNCTUATION.search(text))
    if not characters:
        is_terms = around == "zh" and is_punctuated_as_chinese and not _GRAMMAR.search(text)
    elif around == "zh" or is_punctuated_as_chinese:
        is_terms = is_punctuated_as_chinese or not _GRAMMAR.search(text)
    else:
        is_terms = False
    return "zh" if is_terms else "en"


def _count(text: str) -> tuple[int, int]:
    return len(_HAN.findall(text)), len(_WORD.findall(text))
