"""Asked against measured, as tables and plots."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from tenuto.evaluation.control import AMOUNTS, BASELINE, KINDS, MARKERS, Findings, Trial, refuses
from tenuto.evaluation.metrics.boundaries import mean, standard_error
from tenuto.evaluation.report import LANGUAGES, Plot, Report, Section, Series, Table
from tenuto.marks.markers import PAUSES, RATES
from tenuto.script import Language

_UNITS = {"pitch": "st", "volume": "dB", "length": "%", "pause": "ms", "rate": "%"}
_NAMES = {"↗": "up", "↘": "down", "↑": "loud", "↓": "soft", "→": "longer", "←": "shorter"}
_NAMES |= {"‚": "short pause", "‥": "medium pause", "▪": "long pause", "◦": "very long pause"}
# The fine-tuned CosyVoice2 of An et al. (arXiv 2610.29123), in Mandarin, as digests of the paper give it.
_PAPER = {
    "↗": "+11 Hz (untuned +6)",
    "↘": "-12 Hz (untuned -8)",
    "↑": "not reported",
    "↓": "not reported",
    "→": "+62.9%, 240 to 391 ms",
    "←": "-17.4%, 144 to 119 ms",
    **{symbol: f"{ms} ms" for symbol, ms in zip(PAUSES, (354, 525, 824, 1109), strict=True)},
}
_PAPER_RATES = dict(zip(RATES, (243, 260, 282, 321, 333), strict=True))
_METHOD = (
    "Units are found by pocketsphinx, and pitch by Praat. Each figure is a mean with its standard error. "
    "A trial is left out of the count when its take cannot be aligned or its unit has no pitch."
)
_RELATIVE = (
    " A unit is compared with itself in the plain take, less the change in the sentence's unmarked units. "
    "The rows with no marker compare two plain takes with different seeds."
)


@dataclass(frozen=True)
class ReportRow:
    """Every trial of one thing, in `unit`."""

    language: Language
    mark: str
    kind: str
    unit: str
    asked: float
    measured: float
    standard_error: float
    count: int  # of trials that could be measured
    tried: int  # 0 if the model refuses it
    details: Mapping[str, float]


def rows(findings: Findings, as_markers: bool) -> list[ReportRow]:
    found = []
    for language in dict.fromkeys(trial.language for trial in findings.trials):
        if as_markers:
            asks = [(symbol, kind, getattr(MARKERS[symbol], kind)) for symbol, kind in KINDS.items()]
            asks += [(BASELINE, kind, np.nan) for kind in AMOUNTS]
        else:
            asks = [(kind, kind, amount) for kind, amounts in AMOUNTS.items() for amount in amounts]
            asks += [("emphasis", kind, np.nan) for kind in ("pitch", "volume", "length")]
        for mark, kind, asked in [*asks, *(("rate", "rate", rate) for rate in RATES)]:
            trials = [
                each
                for each in findings.trials
                if (each.language, each.mark, each.kind) == (language, mark, kind)
                and (each.asked == asked or np.isnan(asked))
            ]
            if trials or ((mark in MARKERS or mark == "rate") and refuses(findings, mark)):
                found.append(_row(language, mark, kind, asked, trials))
    return found


def _row(language: Language, mark: str, kind: str, asked: float, trials: Sequence[Trial]) -> ReportRow:
    known = [each for each in trials if np.isfinite(each.measured)]
    values, plain = np.array([each.measured for each in known]), np.array([each.plain for each in known])
    details = {}
    if _UNITS[kind] == "%":
        # The mean of noisy ratios is above 1 even where nothing changed; that of their logarithms is not.
        ratio = float(np.exp(mean(np.log(values))))
        figures = 100 * (asked - 1), 100 * (ratio - 1), 100 * ratio * standard_error(list(np.log(values)))
        if kind == "rate":
            details["per_minute"] = mean(plain * values)
        else:
            details["plain_ms"] = 1000 * mean(plain)
    else:
        scale = 1000 if kind == "pause" else 1
        figures = scale * asked, scale * mean(values), scale * standard_error(list(values))
        if kind == "pitch":
            details["hz"] = mean(plain * (2 ** (values / 12) - 1))
        for least, most in PAUSES.values():
            if kind == "pause" and least <= asked < most:
                details["in_band"] = mean([float(least <= value < most) for value in values])
    return ReportRow(language, mark, kind, _UNITS[kind], *figures, len(known), len(trials), details)


def tables(findings: Findings, as_markers: bool) -> list[Table]:
    lines = []
    for row in rows(findings, as_markers):
        name, paper = row.mark, _PAPER.get(row.mark, "")
        if row.mark == "rate":
            rate = round(row.asked / 100 + 1, 2)
            name, paper = f"rate: {RATES[rate][0]}", f"about {_PAPER_RATES[rate]} a minute"
        elif row.mark in _NAMES:
            name = f"{row.mark} {_NAMES[row.mark]}"
        elif row.mark != row.kind:
            name = f"{row.mark}: {row.kind}"
        form = {"ms": ".0f", "%": "+z.1f"}.get(row.unit, "+z.2f")
        spread = f" ± {row.standard_error:{form.lstrip('+')}}" if row.count > 1 else ""
        got = f"{row.measured:{form}}{spread} {row.unit}" if row.count else None if row.tried else "refused"
        asked = f"{row.asked:{form}} {row.unit}" if np.isfinite(row.asked) else None
        if row.mark in PAUSES:
            asked = "{:.0f}-{:.0f} ms".format(*(1000 * edge for edge in PAUSES[row.mark]))
        tried = f"{row.count} of {row.tried}" if row.tried else None
        line = [LANGUAGES[row.language], name, asked, got, _details(row, findings), tried]
        lines.append(line + [paper] * as_markers)
    columns = ["Language", "Mark", "Asked", "Measured", "Also", "Trials"] + [
        "The paper, in Mandarin"
    ] * as_markers
    return [Table(columns, lines)] + [accuracy(findings)] * (not as_markers)


def _details(row: ReportRow, findings: Findings) -> str:
    forms = {
        "hz": "{:+z.1f} Hz",
        "plain_ms": "of {:.0f} ms",
        "in_band": "{:.0%} in its band",
        "per_minute": "{:.0f} a minute",
    }
    parts = [forms[name].format(value) for name, value in row.details.items() if np.isfinite(value)]
    if row.mark in PAUSES and findings.alphabet is not None and row.mark not in findings.alphabet:
        parts.append("inserted, not learned")
    return "; ".join(parts)


def accuracy(*findings: Findings) -> Table:
    """How far marks were from what they asked for, and what else they moved."""

    def errors(kind: str, scale: Callable[[Trial], float] = lambda _: 1) -> list[float]:
        trials = [trial for each in findings for trial in each.trials if trial.mark == kind]
        return [abs(trial.measured - trial.asked) * scale(trial) for trial in trials]

    moved = [pair for each in findings for pair in each.moved]
    measures = {
        "Pitch, st": errors("pitch"),
        "Volume, dB": errors("volume"),
        "Length, %": errors("length", lambda trial: 100 / trial.asked),
        "Length, ms": errors("length", lambda trial: 1000 * trial.plain),
        "Pause, ms": errors("pause", lambda _: 1000),
        "Pitch two or more units away, st": [pitch for pitch, _ in moved],
        "Level two or more units away, dB": [level for _, level in moved],
    }
    for language, name in LANGUAGES.items():
        times = [1000 * error for each in findings for error in each.timing_errors.get(language, ())]
        measures[f"Timings in {name}, ms"] = times
    lines = [
        [name, len(known), *(f"{x:.2f}" for x in (np.mean(known), *np.percentile(known, [50, 95])))]
        for name, values in measures.items()
        if (known := [value for value in values if np.isfinite(value)])
    ]
    return Table(["Error", "Count", "Mean", "Median", "95th percentile"], lines)


def report(findings: Findings, as_markers: bool, settings: Mapping[str, object]) -> Report:
    summary = rows(findings, as_markers)
    languages = list(dict.fromkeys(row.language for row in summary))
    plots = []
    for kind, unit in _UNITS.items():
        bars = as_markers and kind != "rate"
        series = []
        for language in languages:
            own = [r for r in summary if (r.language, r.kind) == (language, kind) and r.mark != "emphasis"]
            x = (
                [_NAMES.get(row.mark, row.mark).removesuffix(" pause") for row in own]
                if bars
                else [row.asked for row in own]
            )
            series.append(
                Series(LANGUAGES[language], x, [r.measured for r in own], [r.standard_error for r in own])
            )
        if any(each.y for each in series):
            labels = kind.capitalize(), "Marker" if bars else f"Asked, {unit}", f"Measured, {unit}"
            plots.append(Plot(*labels, series, "bars" if bars else "points", diagonal=not bars))
    return Report(
        "control",
        "Control: asked against measured",
        {**settings, "takes": findings.takes, "takes with faults": findings.faults},
        {"summary": [*map(asdict, summary)], "trials": [*map(asdict, findings.trials)]},
        [
            Section("Results", _METHOD + _RELATIVE * as_markers, tables(findings, as_markers)),
            Section("Plots", plots=plots),
            Section("Listen", clips=findings.clips),
        ],
    )
