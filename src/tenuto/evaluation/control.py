"""Asks an engine for marks, markers and rates, and measures what it did."""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tenuto import engines
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.evaluation.control_effects import Observation, measure_effect, relative, side_effects
from tenuto.evaluation.control_takes import apart, spread, targets, with_marks, with_words
from tenuto.evaluation.report import AudioExample
from tenuto.marks import markers
from tenuto.narrator import Narrator
from tenuto.script import Chapter, Language, Mark, Paragraph, Script, Sentence

AMOUNTS: dict[str, tuple[float, ...]] = {
    "pitch": (-6, -4, -2, 2, 4, 6),
    "volume": (-9, -6, -3, 3, 6, 9),
    "length": (0.6, 0.8, 1.25, 1.5, 2.0),
    "pause": (0.15, 0.4, 0.65, 0.9, 1.25, 3.0),  # one in each of the paper's bands, and one beyond each end
}
MARKERS = markers.BEFORE | markers.AFTER
KINDS = {
    symbol: next(kind for kind in AMOUNTS if getattr(mark, kind) != getattr(Mark(), kind))
    for symbol, mark in MARKERS.items()
}
BASELINE = "none"
_SUFFIXES = {"pitch": "st", "volume": "dB", "length": "", "pause": "s"}
_mark: Callable[..., Mark] = Mark
_LEADS = {"en": "He went on.", "zh": "他又说。"}  # so that state is carried into the marked sentence


@dataclass(frozen=True)
class Trial:
    """One thing asked once. Pitch is in semitones, volume in dB and a pause in seconds; length and rate are ratios."""

    language: Language
    mark: str  # a kind of mark, a marker, "rate" or BASELINE
    kind: str  # what was measured
    asked: float
    measured: float  # NaN if the take could not be aligned, or the unit has no pitch
    plain: float  # in the plain take: the unit's seconds or Hz, or units a minute
    unit: str
    sentence: str


@dataclass
class Findings:
    alphabet: str | None = None  # the markers that the model knows; None if it takes amounts
    rates: Collection[float] = tuple(markers.RATES)  # those that it knows
    trials: list[Trial] = field(default_factory=list)
    # Semitones and dB, in units two or more from a mark.
    moved: list[tuple[float, float]] = field(default_factory=list)
    timing_errors: dict[Language, list[float]] = field(default_factory=dict)  # seconds, against the aligner
    takes: int = 0
    faults: int = 0  # takes that the engine itself says went wrong
    peak: float = 0.0
    clips: list[AudioExample] = field(default_factory=list)  # of each language's first sentence


class ControlEvaluator:
    """`settings` are `Narrator`'s. What the `ask` methods measure gathers in `findings`."""

    def __init__(self, **settings: Any) -> None:
        self.narrator = Narrator(**settings, cache=False)
        self._reseeded = Narrator(**settings | {"seed": settings.get("seed", 0) + 1}, cache=False)
        self._settings = settings
        self._aligner, self._random = Sphinx(), random.Random(0)
        self._asked: dict[Language, int] = {}
        self.findings = Findings()

    def learn_alphabet(self, language: Language) -> str | None:
        get = self._settings.get
        model, voice = (get(name) and str(get(name)) for name in ("model", "voice"))
        # Held, so that both narrators find it loaded.
        self._loaded = engines.load(get("engine", "kokoro"), model, get("device", "cpu"))
        found = engines.describe(get("engine", "kokoro"), model).find_voice(voice) if voice else None
        engine = self._loaded.engine(engines.SynthesisConfig(found, language=language))
        self.findings.alphabet = engine.trained_markers
        if engine.trained_markers is not None:
            self.findings.rates = engine.rates
        return self.findings.alphabet

    def ask_marks(self, sentence: Sentence) -> None:
        """A take for each kind of mark, compared moment by moment with the plain one. Not for a model that samples."""
        turn = self._asked.get(sentence.language, 0)
        asks = [(kind, amounts[turn % len(amounts)]) for kind, amounts in AMOUNTS.items()] + [
            ("emphasis", 1.0)
        ]
        places = [self._random.choice(targets(sentence, kind)) for kind, _ in asks]
        takes = [{at: _mark(**{kind: amount})} for at, (kind, amount) in zip(places, asks, strict=True)]
        plain, *marked = self._hear(self.narrator, sentence, [{}, *takes], _LEADS[sentence.language])
        self._clip(sentence, sentence.text, plain)
        for (mark, amount), at, take in zip(asks, places, marked, strict=True):
            for kind in ("pitch", "volume", "length") if mark == "emphasis" else (mark,):
                asked = np.nan if mark == "emphasis" else amount
                self._note(sentence, at, mark, kind, asked, measure_effect(kind, at, plain, take), plain)
            self.findings.moved += side_effects(at, plain, take)
            written = mark if mark == "emphasis" else f"{mark}={amount:g}{_SUFFIXES[mark]}"
            self._clip(
                sentence, with_words(sentence, {at: f"[{sentence.units[at].text}]{{{written}}}"}), take
            )
        self._finish(sentence, plain)

    def ask_markers(self, sentence: Sentence) -> None:
        """Every marker that the model does not refuse, several to a take, and a second plain take as the baseline."""
        groups = spread(
            sentence, {s: KINDS[s] for s in MARKERS if not refuses(self.findings, s)}, self._random
        )
        takes = [{at: MARKERS[symbol] for at, symbol in group.items()} for group in groups]
        plain, *marked = self._hear(self.narrator, sentence, [{}, *takes])
        self._clip(sentence, sentence.text, plain)
        for group, take in zip(groups, marked, strict=True):
            for at, symbol in group.items():
                kind = KINDS[symbol]
                effect = relative(kind, at, group, plain, take)
                self._note(sentence, at, symbol, kind, getattr(MARKERS[symbol], kind), effect, plain)
            words = {at: markers.around(sentence.units[at].text, symbol) for at, symbol in group.items()}
            self._clip(sentence, with_words(sentence, words), take)
        (other,) = self._hear(self._reseeded, sentence, [{}])
        for kind in AMOUNTS:
            at = self._random.choice(targets(sentence, kind))
            self._note(sentence, at, BASELINE, kind, np.nan, relative(kind, at, {at}, plain, other), plain)
        self._finish(sentence, plain)

    def _finish(self, sentence: Sentence, plain: Observation) -> None:
        """Rates cost four more takes and vary little, so every third sentence has them."""
        language, turn = sentence.language, self._asked.get(sentence.language, 0)
        if plain.aligned:
            errors = np.abs(np.subtract(plain.aligned, plain.timed)).ravel()
            self.findings.timing_errors.setdefault(language, []).extend(errors)
        if turn % 3 == 0:
            rates = [rate for rate in markers.RATES if rate != 1 and rate in self.findings.rates]
            takes = self._hear(self.narrator, sentence, [{None: Mark(rate=rate)} for rate in rates])
            for rate, take in sorted(
                [(1.0, plain), *zip(rates, takes, strict=True)], key=lambda pair: pair[0]
            ):
                ratio = take.units_a_minute / plain.units_a_minute
                trial = Trial(language, "rate", "rate", rate, ratio, plain.units_a_minute, "", sentence.text)
                self.findings.trials.append(trial)
                if rate in (min(markers.RATES), max(markers.RATES)):
                    self._clip(sentence, markers.prompt(rate, language) + sentence.text, take)
        self._asked[language] = turn + 1

    def _hear(
        self, narrator: Narrator, sentence: Sentence, takes: Sequence[Mapping[Any, Mark]], lead: str = ""
    ) -> list[Observation]:
        """A take maps units' places, or None for the whole sentence, to marks. Each is a chapter of one script, so
        that nothing is carried from one to the next and an engine can make several at once."""
        if not takes:
            return []
        opening = (Paragraph(lead),) if lead else ()
        speech = narrator.speak(
            Script(tuple(Chapter("", (*opening, with_marks(sentence, t))) for t in takes))
        )
        self.findings.takes += len(takes)
        self.findings.faults += len(speech.faults)
        self.findings.peak = max(self.findings.peak, float(np.abs(speech.samples).max()))
        return [Observation(each, self._aligner) for each in apart(speech, len(opening) + 1)]

    def _note(
        self,
        sentence: Sentence,
        at: int,
        mark: str,
        kind: str,
        asked: float,
        effect: float,
        plain: Observation,
    ) -> None:
        usual = np.nan
        if plain.aligned and kind in ("length", "pitch"):
            start, end = plain.aligned[at]
            usual = end - start if kind == "length" else 2 ** (plain.pitch_st((start, end)) / 12)
        unit = sentence.units[at].text
        self.findings.trials.append(
            Trial(sentence.language, mark, kind, asked, effect, usual, unit, sentence.text)
        )

    def _clip(self, sentence: Sentence, caption: str, take: Observation) -> None:
        if sentence.language not in self._asked:
            self.findings.clips.append(AudioExample(caption, take.speech.samples, take.speech.sample_rate))


def refuses(findings: Findings, mark: str) -> bool:
    """No model refuses a pause: the narration loop makes those that the model was not taught."""
    if findings.alphabet is None or mark in markers.PAUSES:
        return False
    return len(findings.rates) < len(markers.RATES) if mark == "rate" else mark not in findings.alphabet
