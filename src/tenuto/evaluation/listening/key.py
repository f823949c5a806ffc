"""The key, which says what each clip is and stays with the test's maker, and the answers that listeners send back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tenuto.errors import InputError
from tenuto.runtime.text_files import read_text

VERSION = 1  # of both formats
TASKS = ("stress", "mos", "preference")  # in the order in which they are asked
KEY, ANSWERS = "listening key", "listening answers"
_DAMAGE = (KeyError, TypeError, ValueError, AttributeError)


class Clip(NamedTuple):
    system: str
    text: str


@dataclass(frozen=True)
class Key:
    test: str  # a random name, which its answers bear
    systems: Sequence[str]
    clips: Mapping[str, Clip]  # by their random names in the page
    stressed: Mapping[str, Sequence[bool]]  # by text, for each word

    def as_json(self) -> str:
        return json.dumps({"version": VERSION, "kind": KEY, **asdict(self)}) + "\n"


class Answer(NamedTuple):
    """`value` is a rating from 1 to 5, or the place of the chosen word or clip. None is no choice."""

    listener: str
    task: str
    systems: tuple[str, ...]  # of the clips that were heard
    text: str
    value: int | None


def read_key(path: Path) -> Key:
    values = _read(path, KEY)
    try:
        clips = {name: Clip(*map(str, each)) for name, each in values["clips"].items()}
        stressed = {text: [*map(bool, each)] for text, each in values["stressed"].items()}
        return Key(str(values["test"]), [*map(str, values["systems"])], clips, stressed)
    except _DAMAGE:
        raise InputError(f"{path} is damaged; restore it") from None


def read_answers(paths: Sequence[Path], key: Key) -> list[Answer]:
    """A listener may save more than once, so an answer that is in several files counts once."""
    answers: dict[object, Answer] = {}
    for path in paths:
        values = _read(path, ANSWERS)
        if values.get("test") != key.test:
            raise InputError(f"{path} answers another test; leave it out, or give that test's key")
        try:
            for each in values["answers"]:
                answer = _answer(str(values["listener"]), each, key)
                question = answer.listener, answer.task, frozenset(answer.systems), answer.text
                if answers.setdefault(question, answer) != answer:
                    raise InputError(f"{path}: this listener gave two answers to one question; keep one")
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(
                f"{path} has an answer that the page cannot give; ask for the file again"
            ) from None
    if not answers:
        raise InputError("there are no answers to score; name the files that listeners sent back")
    return [*answers.values()]


def _answer(listener: str, values: dict[str, Any], key: Key) -> Answer:
    task, value = values["task"], values["answer"]
    systems, texts = zip(*(key.clips[name] for name in values["clips"]), strict=True)
    (text,) = set(texts)
    words = range(len(key.stressed.get(text, ())))
    allowed: dict[str, list[int | None]] = {
        "stress": [*words, None] if words else [],
        "mos": [1, 2, 3, 4, 5],
        "preference": [0, 1, None],
    }
    is_possible = value in allowed[task] and type(value) in (int, type(None))
    if not is_possible or not len(systems) == len(set(systems)) == 1 + (task == "preference"):
        raise ValueError
    return Answer(listener, task, systems, text, value)


def _read(path: Path, kind: str) -> dict[str, Any]:
    text = read_text(path)
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict) or values.get("kind") != kind:
        source = "that was made with the page" if kind == KEY else "that the page saves"
        raise InputError(f"{path} does not hold {'a ' * (kind == KEY)}{kind}; name the .json file {source}")
    if values.get("version") != VERSION:
        raise InputError(f"{path} was written by another version of Tenuto; upgrade Tenuto")
    return values
