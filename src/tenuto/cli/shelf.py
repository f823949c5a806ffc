"""`tenuto speak` on several books: one that fails does not stop the rest, and a rerun skips those that are done."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tenuto import engines
from tenuto.cli.settings import with_settings
from tenuto.cli.shelf_books import Book, find_books
from tenuto.cli.shelf_record import Record, recipe
from tenuto.cli.speak_book import narrate
from tenuto.errors import InputError, TenutoError
from tenuto.runtime.extras import needing
from tenuto.runtime.files import blaming

_OF_ONE_BOOK = ("text", "title", "series_part", "timings", "subtitles", "like")
_MAY_BE_FILES = ("input", "voice", "dialogue", "lexicon", "cover", "model")


class _Job(NamedTuple):
    book: Book
    options: Namespace
    recipe: str


class _Outcome(NamedTuple):
    files: Sequence[Path] = ()
    voices: Collection[str] = ()
    messages: str = ""
    results: str = ""
    error: TenutoError | None = None


def run(options: Namespace) -> None:
    folder = _folder(options)
    engines.describe(options.engine, options.model)  # a slip here is one error, and not one for each book
    record = Record(folder)
    books = find_books(options, folder, record.files())
    jobs, errors, done = [], [], 0

    def fail(book: Book, error: TenutoError) -> None:
        errors.append(error)
        cause = " ".join(str(error).splitlines())
        print("tenuto:", cause if book.path.name in cause else f"{book.path}: {cause}", file=sys.stderr)

    for book in books:
        try:
            own = with_settings(Namespace(**vars(options) | {"input": str(book.path), "output": book.output}))
            job = _Job(book, own, recipe(own))
            if record.has(own, job.recipe):
                done += 1
            else:
                record.spare(own)
                jobs.append(job)
        except TenutoError as error:
            fail(book, error)
    made = 0
    for job, outcome in _on_cluster(jobs, options.scheduler) if options.scheduler and jobs else _here(jobs):
        print(outcome.messages, end="", file=sys.stderr)
        print(outcome.results, end="")
        if outcome.error:
            fail(job.book, outcome.error)
            continue
        # A book that was edited while it waited may be of either text, so it is not done.
        made_from = job.recipe if recipe(job.options) == job.recipe else ""
        record.add(job.options, made_from, outcome.voices, outcome.files)
        made += 1
        print(f"tenuto: {job.book.path}: wrote {job.book.output}", file=sys.stderr)
    summary = f"books made: {made}, done already: {done}, failed: {len(errors)}"
    if errors:
        kind = InputError if all(isinstance(each, InputError) for each in errors) else TenutoError
        raise kind(f"{summary}; mend those and repeat the command")
    print(f"tenuto: {summary}", file=sys.stderr)


def _folder(options: Namespace) -> Path:
    for name in _OF_ONE_BOOK:
        if getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} is for one book; leave it out, or name one INPUT")
    if "-" in options.inputs:
        raise InputError("stdin cannot be one of a shelf of books; save it as a file")
    name = options.output or "-"
    if name == "-" or not (name.endswith(("/", os.sep)) or os.path.isdir(name) or not Path(name).suffix):  # noqa: PTH112
        raise InputError("a shelf of books needs a folder to go to; name one, as in -o audio/ --format m4b")
    return Path(name)


def _here(jobs: Sequence[_Job]) -> Iterator[tuple[_Job, _Outcome]]:
    held: dict[tuple[str, str | None, str], engines.Model] = {}  # so that the next book finds it loaded
    for job in jobs:
        if (model := (job.options.engine, job.options.model, job.options.device)) not in held:
            held.clear()
            with suppress(Exception):  # `_make` meets it again
                held[model] = engines.load(*model, progress=True)
        yield job, _make(job.options)


def _on_cluster(jobs: Sequence[_Job], scheduler: str) -> Iterator[tuple[_Job, _Outcome]]:
    with needing("cluster"):
        from tenuto.analysis.corpus.workers import Crashed, start_workers

        with start_workers(scheduler=scheduler) as workers:
            print(f"tenuto: books: {len(jobs)}, workers: {workers.count}", file=sys.stderr)
            futures = {workers.submit(partial(_make, _absolute(job.options))): job for job in jobs}
            for future in as_completed(futures):
                try:
                    yield futures[future], workers.result(future)
                except Crashed:
                    yield futures[future], _Outcome(error=TenutoError("its worker died; give it more memory"))


def _absolute(options: Namespace) -> Namespace:
    """A worker sees the same files, but from another folder."""

    def absolute(name: str | Path | None) -> str | Path | None:
        return os.path.abspath(name) if name and os.path.exists(name) else name  # noqa: PTH100, PTH110

    moved: dict[str, object] = {name: absolute(getattr(options, name)) for name in _MAY_BE_FILES}
    moved["cast"] = [each if each == "auto" else absolute(each) for each in options.cast]
    moved["output"] = os.path.join(Path.cwd(), options.output)  # noqa: PTH118  (a closing slash must stay)
    return Namespace(**vars(options) | moved)


def _make(options: Namespace) -> _Outcome:
    messages, results, target = io.StringIO(), io.StringIO(), Path(options.output)
    try:
        with blaming(target):
            target.parent.mkdir(parents=True, exist_ok=True)
        script, published = narrate(options, messages, results, Path(options.input).name)
    except TenutoError as error:
        return _Outcome(error=error)
    except Exception as error:  # even a fault of ours in one book must not cost the night's other books
        return _Outcome(
            error=TenutoError(f"it failed unexpectedly ({error!r}); narrate it alone to see more")
        )
    files = [file.path for file in published.files] or [target]
    voices = {span.mark.voice for each in script.paragraphs() for span in each.spans if span.mark.voice}
    return _Outcome(files, voices, messages.getvalue(), results.getvalue())
