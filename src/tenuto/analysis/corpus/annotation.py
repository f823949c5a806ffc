"""Annotates a recording or a corpus: the Python interface of `tenuto annotate`."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from tenuto import manifest
from tenuto.analysis.corpus import inspection, inventory, jobs, sources
from tenuto.analysis.corpus.journal import Journal, open_journal
from tenuto.analysis.corpus.label_pass import Dropped, Kept, label_item
from tenuto.analysis.corpus.measure_pass import FirstPass, outcomes
from tenuto.analysis.corpus.workers import start_workers
from tenuto.analysis.prosody.labels import Spread, Thresholds
from tenuto.engines.kokoro.voices import find_voice
from tenuto.errors import InputError
from tenuto.language.lexicon_file import load as load_lexicon
from tenuto.runtime.files import existing, replacing
from tenuto.runtime.progress import bar

Name = str | os.PathLike[str]
_EXAMPLES = 10
_MAX_LINE_BYTES = 1 << 22


@dataclass
class Summary:
    thresholds: Thresholds
    report: Path | None  # lists every dropped clip; a lone clip has none
    kept: int = 0
    seconds: float = 0.0  # of the clips that were kept
    dropped: int = 0
    examples: list[Dropped] = field(default_factory=list)  # the first few that were dropped


def annotate(
    path: Name,
    output: Name,
    *,
    text: str | None = None,
    encoding: str | None = None,
    lexicon: Name | None = None,
    textgrids: Name | None = None,
    plots: Name | None = None,
    first_aligner: Name | None = None,
    second_aligner: Name | None = None,
    voice: Name | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Summary:
    """Writes a manifest for a recording, a folder or a table. The arguments are the command's options.

    If nothing can be kept it raises InputError, and leaves an older manifest alone.
    """
    path, output = Path(path), Path(output)
    settings = jobs.JobSettings(*map(_absolute, (first_aligner, second_aligner, voice, lexicon)))
    _check(output, settings, workers, scheduler)
    found = sources.find(path, text, encoding)
    if not (first := list(islice(found, 2))):
        raise InputError(f"{path}: there are no recordings in it; name a folder of audio files")
    single = len(first) == 1 and not jobs.is_long(first[0].audio)
    targets = inspection.InspectionPaths(
        *(None if name is None else Path(name) for name in (textgrids, plots))
    )
    targets.check(settings, first, single)
    report = output.with_suffix(".dropped.jsonl")
    _spare(output, report, (path if path.is_dir() else path.parent).resolve(), first)
    if progress and first[0].columns:  # now, and not after hours of work on the wrong ones
        print(f"tenuto: {first[0].columns}", file=sys.stderr)
    with (
        open_journal(None if single else output.with_suffix(".journal")) as journal,
        start_workers(workers, scheduler, here=single) as pool,
    ):
        count = inventory.enlist(journal, chain(first, found), settings, encoding)
        with bar("Measuring", count, progress) as drawn:
            first_pass = FirstPass(settings, journal, pool, lambda n: drawn.update(min(n, count - drawn.n)))
            first_pass.run(inventory.items(journal))
        summary = Summary(_thresholds(journal), None if single and not report.exists() else report)
        _write(output, journal, inspection.Views(targets, journal, pool), summary, count, progress)
        journal.prune()
    return summary


def _absolute(name: Name | None) -> str | None:
    """Workers may have another working directory. A name that is no file's stays as it is."""
    if name is None:
        return None
    return str(Path(name).resolve()) if name != "textgrid" and Path(name).exists() else os.fspath(name)


def _check(output: Path, settings: jobs.JobSettings, workers: int | None, scheduler: str | None) -> None:
    """Refuses now what would otherwise fail in a worker, or after days of work."""
    if output.suffix.lower() not in (".jsonl", ".json"):  # which also keeps it off the recordings and texts
        raise InputError(f"{output}: a manifest is JSON lines; give it a name that ends in .jsonl")
    if workers is not None and workers < 1:
        raise InputError(f"{workers} workers cannot do anything; ask for 1 or more")
    if workers and scheduler:
        raise InputError("a scheduler has workers of its own; give either a number of workers or its address")
    if settings.voice:
        find_voice(settings.voice)
    if settings.lexicon:
        load_lexicon(settings.lexicon)
    with suppress(_Abandoned), replacing(output, output.with_suffix(".dropped.jsonl")):
        raise _Abandoned


def _spare(output: Path, report: Path, corpus: Path, first: list[sources.Recording]) -> None:
    """Only an earlier run's files may be replaced, and only if it was over the same recordings."""
    folders = [corpus, *(each.audio.parent for each in first)]
    for file, fields in ((output, {"version", "marked", "rate", "units"}), (report, {"text", "reason"})):
        if not existing(file):
            continue
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError), file.open("rb") as stream:
            clip = json.loads(stream.readline(_MAX_LINE_BYTES))
            audio = Path(os.path.normpath(manifest.folder_of(output) / clip["audio"]))
            # If its recording is gone, the corpus has been moved or renamed.
            if fields <= clip.keys() and (any(map(audio.is_relative_to, folders)) or not audio.exists()):
                continue
        raise InputError(
            f"cannot write {file}: that file is not Tenuto's annotation of these recordings; "
            "move it away, or choose another name"
        )


class _Abandoned(Exception):
    """Leaves `replacing` without replacing anything."""


def _thresholds(journal: Journal) -> Thresholds:
    spread = Spread()
    for item in inventory.items(journal):
        for outcome in outcomes(journal, item):
            if outcome.measured:
                spread.add(outcome.measured)
    return spread.thresholds()


def _write(
    output: Path, journal: Journal, shown: inspection.Views, summary: Summary, count: int, progress: bool
) -> None:
    folder, files = manifest.folder_of(output), [output, *filter(None, [summary.report])]
    for name in journal.get("drafts") or ():  # left by a run that was killed here
        if Path(name).match(".*.part.*"):
            (folder / Path(name).name).unlink(missing_ok=True)
    with suppress(_Abandoned), replacing(*files) as drafts, bar("Labelling", count, progress) as drawn:
        journal.put("drafts", "", [draft.name for draft in drafts])
        with (
            drafts[0].open("wb") as lines,
            Path(drafts[1] if summary.report else os.devnull).open("wb") as drops,
        ):
            for item in inventory.items(journal):
                clips = list(label_item(item, outcomes(journal, item), summary.thresholds))
                for clip in clips:
                    _count(summary, clip)
                    if isinstance(clip, Kept):
                        lines.write(manifest.encode(clip.entry, folder))
                    else:
                        drops.write(clip.encode(folder))
                shown.add(item, clips)
                drawn.update()
        shown.flush()
        if summary.kept:
            return
        if summary.report and summary.dropped > 1:  # the reasons are wanted, though the manifest is not
            drafts[1].replace(summary.report)
        raise _Abandoned
    if summary.dropped == 1:
        raise InputError(str(summary.examples[0]))
    raise InputError(
        f"all {summary.dropped} clips were dropped, as {summary.report} lists; first {summary.examples[0]}"
    )


def _count(summary: Summary, clip: Kept | Dropped) -> None:
    if isinstance(clip, Kept):
        summary.kept += 1
        summary.seconds += clip.end - clip.start
    else:
        summary.dropped += 1
        if len(summary.examples) < _EXAMPLES:
            summary.examples.append(clip)
