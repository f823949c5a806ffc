"""Long-form results as tables, plots along the text, and clips of the worst moments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from tenuto.audio.decoding import decode
from tenuto.evaluation.longform import Result
from tenuto.evaluation.metrics.boundaries import mean, standard_error
from tenuto.evaluation.report import (
    LANGUAGES,
    MAX_CLIP_SECONDS,
    AudioExample,
    Plot,
    Report,
    Section,
    Series,
    Table,
)
from tenuto.script import Language

Columns = Mapping[str, tuple[str, str]]  # each figure's heading and format
WORDS_AND_VOICE: Columns = {
    "wer": ("WER", ".3f"),
    "cer": ("CER", ".3f"),
    "skipped": ("Skipped", ".0f"),
    "repeated": ("Repeated", ".0f"),
    "similarity": ("Similarity", ".3f"),
    "least_similarity": ("Least similarity", ".3f"),
    "mos": ("MOS", ".2f"),
}
BOUNDARIES: Columns = {
    "pitch_hz": ("ΔF0, Hz", ".1f"),
    "pitch_st": ("ΔF0, st", ".2f"),
    "energy_db": ("ΔEnergy, dB", ".2f"),
    "composite": ("Composite", ".3f"),
    "voiced_pitch_st": ("Pitch jump, st", ".2f"),
    "voiced_level_db": ("Level jump, dB", ".2f"),
    "level_spread_db": ("Level spread, dB", ".2f"),
    "pitch_spread_st": ("Pitch spread, st", ".2f"),
}
_TROUBLES: Columns = {
    "faults": ("Engine's faults", ".0f"),
    "boundaries_lost": ("Boundaries not found", ".0f"),
}
_COUNTS = ("skipped", "repeated", "faults", "boundaries", "boundaries_lost")
_CLIP_SAMPLE_RATE = 24_000
_PARTS = 10  # of a text, in the plots

_METHOD = (
    "Error rates are over all words together; in Mandarin, WER counts toneless syllables. Similarity is the cosine "
    "of each 10 s of voice. MOS is predicted by a model, and is not a listening test. ΔF0, ΔEnergy and their "
    "composite compare the second of speech on each side of a boundary; the jumps use voiced sound alone. "
    "Lower is steadier, but a low pitch spread is monotony."
)
_ALONG: Mapping[str, Callable[[Result], Sequence[float]]] = {
    "WER": lambda result: [s.errors / s.length for s in result.sentences for _ in range(s.length)],
    "Similarity": lambda result: result.similarity,
    "Predicted MOS": lambda result: result.mos,
    "ΔF0, Hz": lambda result: [each.pitch_hz for each in result.boundaries],
    "ΔEnergy, dB": lambda result: [each.energy_db for each in result.boundaries],
}


def tables(results: Sequence[Result]) -> list[Table]:
    """A row for each language and system."""
    rows = [
        ([LANGUAGES[language], system, len(group)], _summary(group))
        for (language, system), group in _groups(results).items()
    ]
    return list(_tables(["Language", "System", "Passages"], rows))


def report(results: Sequence[Result], settings: Mapping[str, object]) -> Report:
    groups = _groups(results)
    sections = [Section("Results", _METHOD, tables(results))]
    for language in dict.fromkeys(language for language, _ in groups):
        systems = {system: group for (each, system), group in groups.items() if each == language}
        plots = [
            Plot(name, "Position in the text, %", "", [_along(*each, values) for each in systems.items()])
            for name, values in _ALONG.items()
            if any(values(result) for group in systems.values() for result in group)
        ]
        note = "The mean over passages in each tenth of the text, with its standard error."
        sections.append(Section(f"Along the text: {LANGUAGES[language]}", note, plots=plots))
    slips = [
        [result.system, result.passage, f"{each.start:.1f}", kind, each.text]
        for result in results
        for each in result.sentences
        for kind, happened in (("skipped", each.skipped), ("repeated", each.repeated))
        if happened
    ]
    if any(result.sentences for result in results):
        found = [Table(["System", "Passage", "Near, s", "Was", "Sentence"], slips)] if slips else []
        note = "As the recogniser heard it; it can slip too." if slips else "None was found."
        sections.append(Section("Skipped and repeated sentences", note, found))
    sections.append(Section("Listen", clips=[clip for group in groups.values() for clip in _clips(group)]))
    rows = [([result.passage, result.system], result.figures) for result in results]
    sections.append(Section("Each passage", tables=list(_tables(["Passage", "System"], rows))))
    summary = [
        {"system": system, "language": language, "passages": len(group), **_summary(group)}
        | {"standard_errors": {n: standard_error([r.figures[n] for r in group]) for n in group[0].figures}}
        for (language, system), group in groups.items()
    ]
    passages = [
        {name: value for name, value in asdict(result).items() if name != "audio"}
        | {"boundaries": [each._asdict() for each in result.boundaries]}
        for result in results
    ]
    return Report(
        "longform", "Long-form speech", settings, {"summary": summary, "passages": passages}, sections
    )


def _groups(results: Sequence[Result]) -> dict[tuple[Language, str], list[Result]]:
    groups: dict[tuple[Language, str], list[Result]] = {}
    for result in sorted(results, key=lambda result: result.language):
        groups.setdefault((result.language, result.system), []).append(result)
    return groups


def _summary(group: Sequence[Result]) -> dict[str, float]:
    summary = {}
    for name in group[0].figures:
        values = [result.figures[name] for result in group]
        if name in group[0].sizes:
            summary[name] = float(np.average(values, weights=[result.sizes[name] for result in group]))
        elif name == "least_similarity":
            summary[name] = min(filter(np.isfinite, values), default=np.nan)
        else:
            summary[name] = sum(values) if name in _COUNTS else mean(values)
    return summary


def _tables(
    labels: Sequence[str], rows: Sequence[tuple[Sequence[object], Mapping[str, float]]]
) -> Iterator[Table]:
    troubles = {name: _TROUBLES[name] for name in _TROUBLES if any(figures.get(name) for _, figures in rows)}
    for columns in (WORDS_AND_VOICE, BOUNDARIES, troubles):
        if shown := {name: column for name, column in columns.items() if name in rows[0][1]}:
            cells = [
                [
                    *names,
                    *(format(f[n], form) if np.isfinite(f[n]) else None for n, (_, form) in shown.items()),
                ]
                for names, f in rows
            ]
            yield Table([*labels, *(heading for heading, _ in shown.values())], cells)


def _along(name: str, group: Sequence[Result], values: Callable[[Result], Sequence[float]]) -> Series:
    parts: list[list[float]] = [[] for _ in range(_PARTS)]
    for result in group:
        curve = np.array(values(result), float)
        places = ((np.arange(len(curve)) + 0.5) / max(1, len(curve)) * _PARTS).astype(int)
        for place in set(places):
            parts[place].append(mean(curve[places == place]))
    filled = {(place + 0.5) * 100 / _PARTS: part for place, part in enumerate(parts) if part}
    return Series(name, [*filled], [*map(mean, filled.values())], [*map(standard_error, filled.values())])


def _clips(group: Sequence[Result]) -> Iterator[AudioExample]:
    def clip(result: Result, what: str, start: float, end: float) -> Iterator[AudioExample]:
        start = max(0.0, start)
        if len(sound := decode(result.audio, _CLIP_SAMPLE_RATE, start, min(end, start + MAX_CLIP_SECONDS))):
            yield AudioExample(
                f"{result.system}, {result.passage} at {start:.0f} s: {what}", sound, _CLIP_SAMPLE_RATE
            )

    yield from clip(group[0], "the opening", 0, 12)
    if jumps := [(each, result) for result in group for each in result.boundaries if each.pitch_st > 0]:
        jump, result = max(jumps, key=lambda pair: pair[0].pitch_st)
        yield from clip(result, f"the largest ΔF0, {jump.pitch_st:.1f} st", jump.time - 3, jump.time + 3)
    if wrong := [(each, result) for result in group for each in result.sentences if each.errors]:
        said, result = max(wrong, key=lambda pair: pair[0].errors)
        what = f"the most errors. Text: {said.text[:200]} Heard: {said.heard[:200]}"
        yield from clip(result, what, said.start - 0.2, said.end + 0.2)
