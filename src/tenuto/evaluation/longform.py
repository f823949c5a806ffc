"""Measures long narrations: their words, their voice, their quality and their sentence boundaries."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from tenuto.analysis.values import RATE
from tenuto.errors import InputError
from tenuto.evaluation.metrics.boundaries import Boundary, Span, composite, mean, steadiness
from tenuto.evaluation.metrics.panel import Panel, likeness
from tenuto.evaluation.metrics.scored_audio import ScoredAudio, Transcribed
from tenuto.evaluation.metrics.transcript_diff import Compared, compare
from tenuto.evaluation.metrics.wer import WerToken, meant
from tenuto.evaluation.passages import Passage
from tenuto.evaluation.result_cache import ResultCache
from tenuto.evaluation.sentence_search import locate
from tenuto.evaluation.systems import System, SystemOutput
from tenuto.language import detect
from tenuto.script import Language, Script

__all__ = ["MEASURES", "Panel", "Result", "measure"]

MEASURES = ("errors", "similarity", "mos", "boundaries")
_MAX_CHARACTERS = 100_000  # of one passage: under two hours of English


@dataclass(frozen=True)
class SentenceResult:
    """One sentence as the recogniser heard it."""

    text: str
    heard: str  # in normal form
    length: int  # in words or syllables
    errors: int
    skipped: bool
    repeated: bool
    start: float  # without timings, a guess from its place among the words of its half minute
    end: float


@dataclass
class Result:
    """One system on one passage. It has only the figures of the measures that were asked for."""

    system: str
    passage: str
    language: Language
    audio: Path
    figures: dict[str, float] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)  # what each error rate is a share of
    sentences: list[SentenceResult] = field(default_factory=list)
    similarity: list[float] = field(default_factory=list)  # of each 10 s
    mos: list[float] = field(default_factory=list)  # of each 7.68 s
    boundaries: list[Boundary] = field(default_factory=list)


def measure(
    systems: Sequence[System],
    passages: Sequence[Passage],
    work: Path,
    panel: Panel | None = None,
    only: Collection[str] = MEASURES,
    reference: Path | None = None,
) -> Iterator[Result]:
    """Audio and the judges' answers are kept in `work`, and what is found there is not made again.

    Voices are compared with the recording `reference`, or else with their own passage's mean.
    """
    if unknown := [name for name in only if name not in MEASURES]:
        raise InputError(f"there is no measure {unknown[0]!r}; use {', '.join(MEASURES)}")
    names = [system.name for system in systems]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two systems are called {twice[0]!r}; give each its own name")
    for text, source, _ in (passage.document for passage in passages):
        if len(text) > _MAX_CHARACTERS:
            raise InputError(f"{source}: longer than the limit of {_MAX_CHARACTERS:,} characters; split it")
    # Every text, file and judge is tried before anything slow begins.
    jobs = [(system, passage, system.read(passage)) for passage in passages for system in systems]
    panel, kept = panel or Panel(), ResultCache(work)
    panel.check(only)
    voices = ScoredAudio(reference, panel, kept).voices() if reference and "similarity" in only else None
    if voices is not None and not any(voices):
        raise InputError(f"{reference}: there is no sound in it; name a recording of the voice")
    for system, passage, script in jobs:
        recording = system.record(passage, kept)
        result = Result(system.name, passage.name, detect(script), recording.file)
        scoring = _Scoring(result, script, recording, panel, kept)
        if "errors" in only:
            scoring.add_errors()
        if "similarity" in only:
            result.similarity = likeness(scoring.judged.voices(), voices)
            least = min(filter(np.isfinite, result.similarity), default=np.nan)
            result.figures |= {"similarity": mean(result.similarity), "least_similarity": least}
        if "mos" in only:
            result.mos = scoring.judged.mos()
            result.figures["mos"] = mean(result.mos)
        if "boundaries" in only:
            scoring.add_boundaries()
        result.figures["faults"] = recording.faults
        yield result


class _Scoring:
    def __init__(
        self, result: Result, script: Script, recording: SystemOutput, panel: Panel, kept: ResultCache
    ) -> None:
        self._result, self._given, self._panel, self._kept = result, recording.sentences, panel, kept
        self._sentences = list(script.sentences())
        self.judged = ScoredAudio(recording.file, panel, kept)

    @cached_property
    def _recognised(self) -> tuple[list[Compared], list[WerToken], list[Transcribed]]:
        """The sentences against the transcript; its tokens; and the stretch in which each was heard."""
        language = self._result.language
        text = [meant(each, language, self._panel.recogniser.normal_form) for each in self._sentences]
        stretches = self.judged.transcript(language)
        heard = [(token, each) for each in stretches for token in self._panel.tokens(each.text, language)]
        tokens, homes = [token for token, _ in heard], [home for _, home in heard]
        return compare(text, tokens), tokens, homes

    def add_errors(self) -> None:
        (compared, tokens, homes), result = self._recognised, self._result
        space = " " * (result.language == "en")
        times = self._given if self._given and len(self._given) == len(compared) else None
        span: Span = (0.0, 0.0)
        evenly = (np.linspace(home.start, home.end, len([*run]) + 1) for home, run in groupby(homes))
        moments = [pair for edges in evenly for pair in pairwise(edges)]
        for index, (sentence, each) in enumerate(zip(self._sentences, compared, strict=True)):
            if times:
                span = times[index]
            elif each.heard:
                span = float(moments[each.heard[0]][0]), float(moments[each.heard[-1]][1])
            heard = space.join(tokens[at].written for at in each.heard)
            result.sentences.append(
                SentenceResult(
                    sentence.text, heard, len(each.meant), each.errors, each.skipped, each.repeated, *span
                )
            )
        written = space.join(token.written for each in compared for token in each.meant)
        result.sizes = {"wer": max(1, sum(len(each.meant) for each in compared)), "cer": max(1, len(written))}
        wrong = Levenshtein.distance(written, space.join(token.written for token in tokens))
        result.figures |= {
            "wer": sum(each.errors for each in compared) / result.sizes["wer"],
            "cer": wrong / result.sizes["cer"],
            "skipped": sum(each.skipped for each in compared),
            "repeated": sum(each.repeated for each in compared),
        }

    def add_boundaries(self) -> None:
        def find() -> object:
            samples = self.judged.samples
            if self._given and self._given[-1][1] > len(samples) / RATE + 1:
                timings = self._result.audio.with_suffix(".json")
                raise InputError(f"{timings}: its times run past the end of the audio; mend or remove it")
            spans = self._given or locate(samples, self._sentences, self._recognised[0], self._recognised[2])
            return asdict(steadiness(samples, RATE, spans))

        source = self._given or (self.judged.key("errors"), [each.text for each in self._sentences])
        found, result = self._kept.get(self.judged.key("boundaries", source), find), self._result
        result.boundaries = [Boundary(*np.array(each, float).tolist()) for each in found.pop("boundaries")]
        jumps = {
            name: mean([getattr(each, name) for each in result.boundaries]) for name in Boundary._fields[1:]
        }
        result.figures |= jumps | {name: np.nan if value is None else value for name, value in found.items()}
        result.figures["composite"] = composite(jumps["pitch_hz"], jumps["energy_db"])
        result.figures["boundaries"] = len(result.boundaries)
        result.figures["boundaries_lost"] = len(self._given or self._sentences) - 1 - len(result.boundaries)
