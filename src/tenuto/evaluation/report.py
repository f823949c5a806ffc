"""A measurement's results as versioned JSON, and as one HTML page that needs nothing else."""

import base64
import io
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from tenuto.audio.resample import resample_for_judges
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.evaluation.plots import COLOURS, Plot, Series, svg
from tenuto.runtime.files import existing, replacing
from tenuto.script import Language

__all__ = ["AudioExample", "Plot", "Report", "Section", "Series", "Table", "paths", "spare", "writing"]

VERSION = 1
LANGUAGES: dict[Language, str] = {"en": "English", "zh": "Mandarin"}
MAX_ROWS = 500  # of one table on the page; the JSON has everything
MAX_CLIP_SECONDS = 20
MAX_AUDIO_SECONDS = 600  # of all clips together, which is under 6 MB
_MAX_CHARACTERS = 600  # of one cell or caption
_CLIP_SAMPLE_RATE = 24_000

_STYLE = """
:root { color-scheme: light dark; --rule: #8884; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--rule) }
p { max-width: 52rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem } dt { opacity: .7 } dd { margin: 0 }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .25rem .6rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top }
th { vertical-align: bottom } .number { text-align: right }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 21rem), 1fr)); gap: 1.2rem }
figure { margin: 0 } figure b { display: block } svg { width: 100%; height: auto } audio { width: 100% }
.key { margin-right: 1em; font-size: .9em } .key i { display: inline-block; width: .8em; height: .8em;
margin-right: .3em; border-radius: 50% }
"""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]  # a float is shown to three places, and None or NaN as a dash

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return "\n".join(
            "| " + " | ".join(_cell(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
        )


@dataclass(frozen=True)
class AudioExample:
    caption: str
    samples: Floats
    sample_rate: int


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    clips: Sequence[AudioExample] = ()


@dataclass(frozen=True)
class Report:
    kind: str  # the measurement's name
    title: str
    settings: Mapping[str, object]  # what was measured, and by which judges
    results: Mapping[str, object]  # for the JSON alone
    sections: Sequence[Section]  # for the page alone

    def as_json(self) -> dict[str, Any]:
        return plain({"version": VERSION, "kind": self.kind, "settings": self.settings, **self.results})

    def as_html(self) -> str:
        facts = "".join(_fact(name, value) for name, value in self.settings.items())
        parts = [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'; media-src data:\">",
            f"<title>{_text(self.title)}</title><style>{_STYLE}</style>",
            f"<h1>{_text(self.title)}</h1><dl>{facts}</dl>",
        ]
        room: float = MAX_AUDIO_SECONDS
        for section in self.sections:
            parts += [f"<h2>{_text(section.heading)}</h2><p>{escape(section.text)}</p>"]
            parts += map(_table, section.tables)
            figures, left_out = [*map(_plot, section.plots)], 0
            for clip in section.clips:
                room -= min(MAX_CLIP_SECONDS, len(clip.samples) / clip.sample_rate)
                if room < 0:
                    left_out += 1
                else:
                    figures.append(_clip(clip))
            parts.append(f'<div class="figures">{"".join(figures)}</div>')
            if left_out:
                parts.append(f"<p>{left_out} more clips are left out, to keep this page small.</p>")
        return "\n".join(parts) + "\n"

    def save(self, out: str | Path) -> None:
        """Writes the JSON and the page that `paths` names."""
        with writing(Path(out), self.kind) as reports:
            reports.append(self)


def paths(out: Path, kind: str) -> tuple[Path, Path]:
    """The JSON and the page. `out` is either of them, their common stem, or a folder to hold them."""
    if out.is_dir():
        out = out / kind
    stem = out.stem if out.suffix.lower() in (".json", ".html") else out.name
    return out.with_name(f"{stem}.json"), out.with_name(f"{stem}.html")


def spare(out: Path, kind: str) -> None:
    """Refuses to go on if anything but an earlier report of this kind would be replaced."""
    openings = (
        rf'\{{"version": \d+, "kind": "{kind}", "settings"',
        r"<!doctype html>.*default-src 'none'; style-src 'unsafe-inline'; media-src data:\"",
    )
    for path, opening in zip(paths(out, kind), openings, strict=True):
        if existing(path):
            with path.open(encoding="utf-8", errors="replace") as stream:
                if not re.match(opening, stream.read(1000), re.DOTALL):
                    raise InputError(
                        f"cannot write {path}: that file is not Tenuto's {kind} report; "
                        "move it away, or give -o another name"
                    )


@contextmanager
def writing(out: Path, kind: str) -> Iterator[list[Report]]:
    """Refuses a bad place before the work is done. Append the report to the list that it yields."""
    reports: list[Report] = []
    with replacing(*paths(out, kind)) as (data, page):
        yield reports
        (report,) = reports
        text = json.dumps(report.as_json(), ensure_ascii=False, allow_nan=False)
        data.write_text(text + "\n", "utf-8", "replace")
        page.write_text(report.as_html(), "utf-8", "replace")


def plain(value: Any) -> Any:
    """In JSON's own types. A figure that could not be measured is null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float):
        return round(value, 5) if math.isfinite(value) else None
    return str(value) if isinstance(value, Path) else value


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.3f}" if math.isfinite(value) else "–"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_cell(each)}" for name, each in value.items())
    return "–" if value is None else " ".join(str(value).split())


def _text(value: object) -> str:
    text = _cell(value)
    return escape(text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…")


def _fact(name: str, value: object) -> str:
    lines = (
        [f"{key}: {_cell(each)}" for key, each in value.items()] if isinstance(value, Mapping) else [value]
    )
    return f"<dt>{_text(name[:1].upper() + name[1:])}<dd>{'<br>'.join(map(_text, lines))}"


def _table(table: Table) -> str:
    rows = table.rows[:MAX_ROWS]
    styles = [
        "" if any(_cell(row[column]).lstrip("+-−")[:1].isalpha() for row in rows) else ' class="number"'
        for column in range(len(table.columns))
    ]

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}{s}>{_text(cell)}" for s, cell in zip(styles, cells, strict=True))

    body = line("th", table.columns) + "".join(line("td", row) for row in rows)
    more = len(table.rows) - len(rows)
    note = f"<p>{more} more rows are in the JSON.</p>" if more else ""
    return f'<div class="table"><table>{body}</table></div>{note}'


def _plot(plot: Plot) -> str:
    key = "".join(
        f'<span class="key"><i style="background:{COLOURS[i % len(COLOURS)]}"></i>{_text(each.name)}</span>'
        for i, each in enumerate(plot.series)
    )
    return f"<figure><b>{_text(plot.title)}</b>{svg(plot)}<figcaption>{key}</figcaption></figure>"


def _clip(clip: AudioExample) -> str:
    samples = np.nan_to_num(clip.samples[: MAX_CLIP_SECONDS * clip.sample_rate])
    samples = resample_for_judges([samples], clip.sample_rate, _CLIP_SAMPLE_RATE).clip(-1, 1)
    data = io.BytesIO()
    soundfile.write(
        data, samples, _CLIP_SAMPLE_RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=0.7
    )
    source = f"data:audio/mpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
    return (
        f'<figure><audio controls preload="metadata" src="{source}"></audio>'
        f"<figcaption>{_text(clip.caption)}</figcaption></figure>"
    )
