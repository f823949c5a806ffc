"""Dictionary readings: our own word list, then pypinyin's words, then each character's usual reading."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from tenuto.language.dictionary_cache import CachedDictionary, package_folder
from tenuto.language.mandarin.segmentation import Character
from tenuto.language.mandarin.syllables import number_tone

_MAX_WORD = 8
# These keep their neutral tone inside longer words. Others do not: 东西南北, 地方政府.
_NEUTRAL_INSIDE = (
    "知识",
    "朋友",
    "招呼",
    "意思",
    "脾气",
    "衣服",
    "豆腐",
    "葡萄",
    "玻璃",
    "姑娘",
    "媳妇",
    "糊涂",
    "眼睛",
    "耳朵",
)
_numbered = cache(number_tone)
_Syllable = tuple[str, bool, bool]  # with `listed` and `settled`, as in a Character


def rows(name: str) -> Iterator[str]:
    """The lines of one of this package's tables, without comments."""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line


@cache
def _pypinyin(name: str) -> CachedDictionary:
    # Importing pypinyin also builds a segmenter that we do not use, and takes three times as long.
    return CachedDictionary(package_folder("pypinyin") / f"{name}.json")


@cache
def _own() -> dict[str, list[str]]:
    entries = (entry.split() for row in rows("dictionary.txt") for entry in row.split(","))
    return {word: syllables for word, *syllables in entries}


@cache
def _neutral() -> frozenset[str]:
    return frozenset(word for row in rows("neutral.txt") for word in row.split())


@lru_cache(maxsize=16384)
def _readings(letter: str) -> list[str]:
    """Every known reading, the usual one first."""
    listed = _pypinyin("pinyin_dict").get(str(ord(letter)), "")
    return _own().get(letter, []) + [_numbered(syllable) for syllable in listed.split(",") if syllable]


@lru_cache(maxsize=65536)
def _word(word: str, own_only: bool) -> list[str]:
    if word in _own() or own_only:
        return _own().get(word, [])
    syllables = [_numbered(choices[0]) for choices in _pypinyin("phrases_dict").get(word, ())]
    if word in _neutral():
        *stem, last = syllables or [_readings(letter)[0] for letter in word]
        return [*stem, last[:-1] + "5"]
    for at in range(len(syllables) - 1):
        if word[at : at + 2] in _NEUTRAL_INSIDE:
            syllables[at + 1] = syllables[at + 1][:-1] + "5"
    # Some entries have the sandhi of 一 and 不 written in, which is for the sentence to decide.
    plain = {"yi2": "yi1", "yi4": "yi1", "bu2": "bu4"}
    return [
        plain.get(syllable, syllable) if letter in "一不" else syllable
        for letter, syllable in zip(word, syllables, strict=False)
    ]


def is_listed(word: str) -> bool:
    return len(word) > 1 and bool(_word(word, own_only=False))


def look_up(characters: list[Character]) -> None:
    """Gives each character its dictionary reading."""
    text = "".join([character.letter for character in characters])
    edges = [at for at, character in enumerate(characters) if character.opens] + [len(text)]
    own, openings = _own(), _openings()
    found: list[_Syllable] = []
    for word, (at, end) in enumerate(pairwise(edges)):
        if at < len(found):
            continue
        may_go_on = text[at : at + 3] in openings or text[at : at + 2] in own
        found += (may_go_on and _across(text, edges, word)) or _inside(text[at:end])
    for character, syllable in zip(characters, found, strict=True):
        character.pinyin, character.listed, character.settled = syllable
    for before, character in pairwise(characters) if "々" in text else ():
        if character.letter == "々":
            character.pinyin = before.pinyin


@cache
def _openings() -> set[str]:
    """The first three characters of every listed word."""
    return _pypinyin("phrases_dict").openings() | {word[:3] for word in (*_own(), *_neutral())}


def _across(text: str, edges: list[int], word: int) -> list[_Syllable]:
    """The longest listed word that is several whole words of the segmenter's."""
    at = edges[word]
    for end in reversed(edges[word + 2 : word + 1 + _MAX_WORD]):
        # Two characters that the segmenter kept apart are seldom pypinyin's rare word of that spelling.
        if end - at <= _MAX_WORD and (syllables := _word(text[at:end], own_only=end - at == 2)):
            return _listed(text[at:end], syllables)
    return []


@lru_cache(maxsize=65536)
def _inside(word: str) -> list[_Syllable]:
    """The syllables of one of the segmenter's words."""
    found: list[_Syllable] = []
    while (at := len(found)) < len(word):
        ends = range(min(at + _MAX_WORD, len(word)), at + 1, -1)
        listed = next(filter(None, (_word(word[at:end], own_only=False) for end in ends)), [])
        found += _listed(word[at : at + len(listed)], listed) or [(usual(word[at]), False, False)]
    return found


def _listed(word: str, syllables: list[str]) -> list[_Syllable]:
    is_own = word in _own() or word in _neutral()
    return [(syllable, True, is_own) for syllable in syllables]


def usual(letter: str) -> str:
    """A character's commonest reading, or nothing if it has none."""
    return next(iter(_readings(letter)), "")
