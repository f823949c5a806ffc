"""A sentence as the characters to be said, grouped into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import rjieba

from tenuto.language.mandarin.normalise import Number, find_numbers
from tenuto.language.mandarin.traditional import simplify
from tenuto.script import Choice

_HAN = "〇々\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
# The segmenter gets a bounded run, whatever the length of the line.
_PIECE = re.compile(f"([{_HAN}]{{1,500}})|.", re.DOTALL)
_NUMBER_WORD = re.compile(r".分之|[^ ]+?(?:分之|[百千万亿]+|(?= )|$)")


@dataclass(slots=True)
class Character:
    """One character to be said, or one that is not Chinese and only serves as context."""

    letter: str  # simplified
    start: int  # in the sentence; all the characters of a number share its span
    end: int
    word: str  # its dictionary word; empty in a number, and for what is not Chinese
    tag: str  # the part of speech of that word, in jieba's letters
    opens: bool  # it is the first of a dictionary word
    joined: bool  # the next character is said in one word with it; names count, though in no dictionary
    number: Number | None = None
    pinyin: str = ""  # empty for what cannot be said
    listed: bool = False  # a listed word gave the reading
    settled: bool = False  # that word is in our own lists, so the polyphone model is not asked
    choice: Choice | None = None
    given: bool = False  # the author gave the reading, and no rule may change it


def split(text: str) -> list[Character]:
    simple = simplify(text)
    characters: list[Character] = []
    position = 0
    for number in find_numbers(simple):
        characters += _prose(simple, position, number.start)
        for word in _NUMBER_WORD.findall(number.spoken):
            characters += (
                Character(letter, number.start, number.end, "", "m", at == 0, at < len(word) - 1, number)
                for at, letter in enumerate(word)
            )
        position = number.end
    characters += _prose(simple, position, len(simple))
    for left, right in pairwise(characters) if position else ():
        # 3个 and 第3 are single words, as they are when written in characters.
        counted = left.number and not right.number and right.tag in ("m", "q") and not right.joined
        if left.end == right.start and (counted or (right.number and left.letter == "第")):
            left.joined = True
    return characters


@lru_cache(maxsize=65536)
def part_of_speech(word: str) -> str:
    """jieba's tags do not depend on context, and asking it for them is slow."""
    return str(rjieba.tag(word, hmm=False)[0][1])


def _prose(text: str, start: int, end: int) -> Iterator[Character]:
    for piece in _PIECE.finditer(text, start, end):
        at = piece.start()
        if not piece[1]:
            # The space in "3 个" is typography, and must not hide 个 from the number.
            if not (piece[0].isspace() and (at == start > 0 or at + 1 == end < len(text))):
                yield Character(piece[0], at, at + 1, "", "x", opens=True, joined=False)
            continue
        # jieba's guesses at unlisted words suit Kokoro, which learnt from them, but would mislead the model.
        ends = {at + word_end for _, _, word_end in rjieba.tokenize(piece[0])}
        for word in rjieba.cut(piece[0], hmm=False):
            tag = part_of_speech(word)
            for index, letter in enumerate(word):
                yield Character(letter, at, at + 1, word, tag, index == 0, at + 1 not in ends)
                at += 1
