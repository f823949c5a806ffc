"""Finds each turn's likely speaker, by a hidden Markov model whose state is who speaks and who listens.

So one tag, or one name that is called, tells of the turns on both sides of it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenuto.casting.characters import Character
from tenuto.casting.turns import STRANGER, Turn

_Array = NDArray[np.float64]

_MAX_TURNS, _MAX_PEOPLE = 200, 24  # that are weighed together
_WRONG_SEX = -7.0
_WRONG_LISTENER = -3.5  # a woman, for a speech that says "sir"
_SILENT = -2.0
_FADE = 0.85  # of a sign that someone is in the scene, with each turn
_STYLE = 0.25  # the weight of a turn's choice of words
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d]+|[!?—]|--")


class Guess(NamedTuple):
    character: Character
    probability: float


class _Moves(NamedTuple):
    """The chance of each way in which a conversation goes on."""

    reply: float  # the listener answers the speaker
    same: float  # the speaker goes on
    reply_aside: float  # the listener speaks to someone else
    third_replies: float  # someone else answers the speaker
    third_joins: float  # someone else speaks to the listener
    turns_aside: float  # the speaker goes on, to someone else
    fresh: float  # any two people


_AT_ONCE = np.array(_Moves(0.83, 0.01, 0.045, 0.08, 0.02, 0.0075, 0.0075))
_AFTER_A_LINE = np.array(_Moves(0.48, 0.28, 0.04, 0.07, 0.03, 0.05, 0.05))
_AFTER_A_PAGE = np.array(_Moves(0.15, 0.15, 0.05, 0.05, 0.05, 0.05, 0.5))


def guesses(scenes: Sequence[Sequence[Turn]]) -> list[list[Guess]]:
    """For each turn of each scene in order, the likeliest speakers, best first."""
    parts = [part for scene in scenes if scene for part in _parts(scene)]
    turns = [turn for part in parts for turn in part]
    first = [each for part in parts for each in _infer(part, None)]
    style = _Style(turns, first)
    return [each for part in parts for each in _infer(part, style)]


def _parts(turns: Sequence[Turn]) -> Iterator[Sequence[Turn]]:
    start = 0
    while len(turns) - start > _MAX_TURNS:
        cut = max(range(start + _MAX_TURNS // 2, start + _MAX_TURNS), key=lambda at: turns[at].gap)
        yield turns[start:cut]
        start = cut
    yield turns[start:]


class _Style:
    """The words that each character favours, in the turns that are surely theirs."""

    def __init__(self, turns: Sequence[Turn], found: Sequence[list[Guess]]) -> None:
        self._words = {id(turn): set(_WORD.findall(turn.words.lower())) for turn in turns}
        self._owners = {
            id(x): best.character
            for x, (best, *_) in zip(turns, found, strict=True)
            if best.probability > 0.9
        }
        self._all = Counter(word for words in self._words.values() for word in words)
        self._total = self._all.total()
        self._own: dict[Character, Counter[str]] = defaultdict(Counter)
        for turn, character in self._owners.items():
            self._own[character].update(self._words[turn])
        self._sizes = {character: words.total() for character, words in self._own.items()}
        self.lines = Counter(self._owners.values())

    def score(self, turn: Turn, character: Character) -> float:
        if character not in self._own or character is STRANGER or turn.tagged:
            return 0.0
        words, own = self._words[id(turn)], self._own[character]
        counted = self._owners.get(id(turn)) is character  # a turn is no evidence for itself
        size, prior = self._sizes[character] - counted * len(words), 2000
        ratios = [
            log(((own[word] - counted) * self._total / (self._all[word] - 1) + prior) / (size + prior))
            for word in words
            if self._all[word] > 2
        ]
        return _STYLE * sum(ratios) / max(1, len(ratios) / 20) ** 0.5


def _infer(turns: Sequence[Turn], style: _Style | None) -> Iterator[list[Guess]]:
    signs: dict[Character, float] = defaultdict(float)
    for turn in turns:
        for character, weight in turn.nearby.items():
            signs[character] += weight + 5 * (character is turn.tagged)
    signs.pop(STRANGER, None)
    # Two strangers can talk to each other.
    people = [*sorted(signs, key=lambda each: -signs[each])[:_MAX_PEOPLE], STRANGER, STRANGER]
    entering = _presence(turns, people, style)
    evidence = [_evidence(turn, people, style) for turn in turns]
    moves = [_moves(turn) for turn in turns]
    forward, state = [], np.outer(entering[0], entering[0])
    for at in range(len(turns)):
        state = (_step(state, moves[at], entering[at]) if at else state) * evidence[at]
        state /= state.sum()
        forward.append(state)
    found, later = [], np.ones_like(state)
    for at in reversed(range(len(turns))):
        chances = (forward[at] * later).sum(1)
        chances /= chances.sum()
        ranked = [Guess(people[index], float(chances[index])) for index in np.argsort(-chances)[:6]]
        found.append([Guess(tagged, 1.0)] if (tagged := turns[at].tagged) else ranked)
        later = _step_back(later * evidence[at], moves[at], entering[at])
        later /= later.max()
    return reversed(found)


def _presence(turns: Sequence[Turn], people: Sequence[Character], style: _Style | None) -> _Array:
    """For each turn, the chance of each person being the one to join in."""
    signs = np.array([[turn.nearby.get(each, 0.0) for each in people] for turn in turns])
    kept = np.array([_FADE * exp(-turn.gap / 3000) for turn in turns])
    past, future = signs.copy(), signs.copy()
    for at in range(1, len(turns)):
        past[at] += kept[at] * past[at - 1]
        future[-1 - at] += kept[-at] * future[-at]
    near = past + 0.7 * (future - signs) + 0.02
    if style:  # one who is only talked about, and never known to speak, is unlikely to start
        near *= [min(1, 0.15 + style.lines[each] / 4) for each in people]
    near[:, -2:] = 0.1 + near[:, -2:] / 2
    return near / near.sum(1, keepdims=True)


def _evidence(turn: Turn, people: Sequence[Character], style: _Style | None) -> _Array:
    def as_speaker(person: Character) -> float:
        score = turn.speaker.get(person, 0.0) + turn.leaning.get(person.sex, 0.0)
        score += _SILENT * person.is_silent
        if turn.sex and turn.sex != person.sex:
            score += _WRONG_SEX if person.sex else -1.0
        return score + (style.score(turn, person) if style else 0.0)

    speakers = np.exp(np.clip([as_speaker(each) for each in people], -30, 30))
    listeners = [
        turn.listener.get(each, 0.0) + _WRONG_LISTENER * ({turn.listeners_sex, each.sex} == {"f", "m"})
        for each in people
    ]
    table = np.outer(speakers, np.exp(listeners))
    np.fill_diagonal(table, 0)
    return table


def _moves(turn: Turn) -> _Moves:
    share = 1 - exp(-turn.gap / 1500)
    is_apart = turn.gap or turn.may_go_on
    return _Moves(*(_AFTER_A_LINE * (1 - share) + _AFTER_A_PAGE * share if is_apart else _AT_ONCE))


def _step(state: _Array, moves: _Moves, entering: _Array) -> _Array:
    """Rows are speakers and columns are listeners."""
    spoke, listened = state.sum(1), state.sum(0)
    return (
        moves.reply * state.T
        + moves.same * state
        + np.outer(moves.reply_aside * listened + moves.turns_aside * spoke, entering)
        + np.outer(
            entering, moves.third_replies * spoke + moves.third_joins * listened + moves.fresh * entering
        )
    )


def _step_back(later: _Array, moves: _Moves, entering: _Array) -> _Array:
    """The transpose of `_step`."""
    speaks, listens = later @ entering, entering @ later
    return (
        moves.reply * later.T
        + moves.same * later
        + (moves.turns_aside * speaks + moves.third_replies * listens)[:, None]
        + (moves.reply_aside * speaks + moves.third_joins * listens)[None, :]
        + moves.fresh * (entering @ speaks)
    )
