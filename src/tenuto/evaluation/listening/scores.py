"""Listeners' answers as scores, each with its 95% interval."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from tenuto.evaluation.intervals import Estimate, crossed_interval
from tenuto.evaluation.listening.key import Answer, Key
from tenuto.evaluation.report import Report, Section, Table

KIND = "listen-scores"
_MEASURES = {  # its title, its range, and how to read it
    "mos": ("Mean opinion score", (1, 5), "Naturalness, from 1 (bad) to 5 (excellent)."),
    "mos_difference": (
        "Difference in mean opinion score",
        (-4, 4),
        "The first less the second, by one listener on one text. An interval that holds 0 shows no difference.",
    ),
    "preference": (
        "Preference",
        (0, 1),
        "The share that chose the first, with no preference as a half. An interval that holds 0.5 shows no difference.",
    ),
    "stress": ("Stressed word found", (0, 1), "The share that chose a word that the text marks."),
}


class Score(NamedTuple):
    measure: str
    systems: tuple[str, ...]
    estimate: Estimate
    answers: int
    listeners: int
    texts: int
    chance: float | None  # for a stress: the share that guessing would find


def scores(answers: Sequence[Answer], key: Key) -> list[Score]:
    found = []
    for measure, systems, counted in _counted(answers, key):
        if counted:
            given, values = zip(*counted, strict=True)
            listeners, texts = [each.listener for each in given], [each.text for each in given]
            estimate = crossed_interval(values, listeners, texts, _MEASURES[measure][1])
            chance = fmean(fmean(key.stressed[text]) for text in texts) if measure == "stress" else None
            found.append(
                Score(measure, systems, estimate, len(values), len({*listeners}), len({*texts}), chance)
            )
    return found


def _counted(
    answers: Sequence[Answer], key: Key
) -> Iterator[tuple[str, tuple[str, ...], list[tuple[Answer, float]]]]:
    """Each measure of each system or pair, with the answers that count towards it and their values."""

    def given(task: str, *systems: str) -> list[Answer]:
        return [each for each in answers if each.task == task and {*each.systems} == {*systems}]

    for system in key.systems:
        yield "mos", (system,), [(each, each.value or 0) for each in given("mos", system)]
        stresses = given("stress", system)
        yield (
            "stress",
            (system,),
            [(a, a.value is not None and key.stressed[a.text][a.value]) for a in stresses],
        )
    for first, second in combinations(key.systems, 2):
        others = {(each.listener, each.text): each.value for each in given("mos", second)}
        both = ((each, others.get((each.listener, each.text))) for each in given("mos", first))
        yield (
            "mos_difference",
            (first, second),
            [(a, a.value - other) for a, other in both if a.value and other],
        )
        choices = given("preference", first, second)
        wins = [(a, 0.5 if a.value is None else a.systems[a.value] == first) for a in choices]
        yield "preference", (first, second), wins


def report(answers: Sequence[Answer], key: Key) -> Report:
    found, sections = scores(answers, key), []
    for measure, (title, _, text) in _MEASURES.items():
        columns = ["System", title, "Answers", "Listeners", "Texts", *["By chance"] * (measure == "stress")]
        rows = [
            [" against ".join(each.systems), each.estimate.text(), *each[3:]][: len(columns)]
            for each in found
            if each.measure == measure
        ]
        if rows:
            sections.append(Section(title, text, [Table(columns, rows)]))
    settings = {
        "listeners": len({each.listener for each in answers}),
        "answers": len(answers),
        "intervals": "95%, in brackets. They allow for both listeners and texts, and need two of each",
    }
    results = [each._asdict() | {"estimate": each.estimate._asdict()} for each in found]
    return Report(KIND, "Listening test", settings, {"test": key.test, "scores": results}, sections)
