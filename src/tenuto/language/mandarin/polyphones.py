"""Chooses among a character's readings with a small network. Its recipe is in scripts/reading/mandarin/."""

import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tenuto.language.mandarin.dictionary import is_listed
from tenuto.language.mandarin.rules import suggest
from tenuto.language.mandarin.segmentation import Character
from tenuto.script import Choice

NO_VOTE = -1


class Inventory(NamedTuple):
    """What the network is asked about. It is stored with the weights."""

    readings: Mapping[str, Sequence[str]]  # each polyphone's, in the order of the network's outputs
    plain: frozenset[str]  # common words, such as 的, that are not in doubt unless a rule says so
    disputed: frozenset[str]  # pypinyin's words that have another reading too


class Question(NamedTuple):
    """A polyphone's place in its sentence, and which of its readings has each vote."""

    at: int
    listed: int
    suggested: int
    insisted: int


def questions(characters: list[Character], inventory: Inventory) -> list[Question]:
    text = "".join([character.letter for character in characters])
    found = []
    for at, character in enumerate(characters):
        known = inventory.readings.get(character.letter)
        # A listed word may have a reading that is too rare for the network to know.
        if known and not (character.settled or character.number) and character.pinyin in known:
            (suggested, insists), word = suggest(characters, text, at), character.word
            is_plain = word in inventory.plain or (is_listed(word) and word not in inventory.disputed)
            if is_plain and suggested in ("", character.pinyin):
                continue
            listed = known.index(character.pinyin) if character.listed else NO_VOTE
            vote = known.index(suggested) if suggested in known else NO_VOTE
            found.append(Question(at, listed, vote, vote if insists else NO_VOTE))
    return found


def features(characters: list[Character]) -> list[int]:
    """Four numbers for each character: itself, its place in its word, that word's tag, and the word."""
    found: list[int] = []
    closes = [character.opens for character in characters[1:]] + [True]
    for character, last in zip(characters, closes, strict=True):
        found += _coded(character.letter, 2 * character.opens + last, character.word, character.tag)
    return found


def tag_code(tag: str) -> int:
    """From 1 to 728, by the first two letters."""
    return sum(scale * (ord(letter) % 32) for scale, letter in zip((27, 1), tag, strict=False))


@lru_cache(maxsize=65536)
def _coded(letter: str, place: int, word: str, tag: str) -> tuple[int, int, int, int]:
    return ord(letter), place, tag_code(tag), zlib.crc32(word.encode())


@cache
def _model() -> tuple[Any, Inventory]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would be planned again for each length of sentence
    path = Path(__file__).with_name("polyphones.onnx")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    readings, plain, disputed = json.loads(session.get_modelmeta().custom_metadata_map["inventory"])
    return session, Inventory(readings, frozenset(plain), frozenset(disputed))


def choose_readings(characters: list[Character]) -> None:
    if not any(character.pinyin for character in characters):
        return
    import numpy as np

    session, inventory = _model()
    if not (asked := questions(characters, inventory)):
        return
    inputs = {
        "characters": np.array(features(characters), np.int64).reshape(-1, 4),
        "questions": np.array(asked, np.int64),
    }
    for question, chances in zip(asked, session.run(None, inputs)[0].tolist(), strict=True):
        character = characters[question.at]
        known = inventory.readings[character.letter]
        (confidence, best), *others = sorted(zip(chances, known, strict=False), reverse=True)
        character.pinyin, character.choice = best, Choice(confidence, tuple([other for _, other in others]))
