"""`tenuto eval listen`."""

import sys
from argparse import Namespace
from pathlib import Path

from tenuto.cli.eval_options import named_folder
from tenuto.errors import InputError
from tenuto.evaluation.listening import scores
from tenuto.evaluation.listening.key import TASKS, read_answers, read_key
from tenuto.evaluation.listening.page import make_page
from tenuto.evaluation.listening.stimuli import read_stimuli, read_wordings
from tenuto.evaluation.passages import visible
from tenuto.evaluation.report import paths, spare, writing
from tenuto.runtime.files import existing, replacing


def run(options: Namespace) -> None:
    if options.answers and (options.systems or options.tasks or options.texts):
        raise InputError("--answers scores a test that was made before; leave out the folders and --tasks")
    (_score if options.answers else _make)(options)


def _make(options: Namespace) -> None:
    asked = [name.strip().lower() for name in options.tasks.split(",")] if options.tasks else []
    if unknown := [name for name in asked if name not in TASKS]:
        raise InputError(f"there is no task {unknown[0]!r}; use {', '.join(TASKS)}")
    if options.texts and not options.texts.is_dir():
        raise InputError(f"{options.texts}: there is no such folder; name one that holds the texts")
    key_path, page_path = paths(options.output or Path("listen"), "listen")
    # Answers to an earlier test may be on their way, and only its own key can score them.
    if taken := [path for path in (key_path, page_path) if existing(path)]:
        raise InputError(f"{taken[0]} exists, and a test never replaces a file; give -o another name")
    systems, tasks = [named_folder(word) for word in options.systems], asked or TASKS
    with replacing(key_path, page_path) as (key_draft, page_draft):
        stimuli = read_stimuli(systems)
        names = [*dict.fromkeys(each.text for each in stimuli)]
        folders = [options.texts] if options.texts else [folder for _, folder in systems]
        wordings = read_wordings(names, folders) if "stress" in tasks else {}
        if not wordings and ("stress" in asked or (options.texts and not asked)):
            raise InputError(
                f"no clip's text marks a stress; write one in {names[0]}.txt as [word]{{emphasis}}"
            )
        page, key = make_page(stimuli, wordings, tasks)
        key_draft.write_text(key.as_json(), "utf-8")
        page_draft.write_text(page, "utf-8")
    print(
        f"tenuto: send {page_path} to your listeners, and keep {key_path}, which names the systems "
        f"(texts: {len(names)}; with a stressed word: {len(wordings)})",
        file=sys.stderr,
    )


def _score(options: Namespace) -> None:
    out = options.output or Path(scores.KIND)
    spare(out, scores.KIND)
    key = read_key(options.key)
    files = [file for path in options.answers for file in (_answer_files(path) if path.is_dir() else [path])]
    with writing(out, scores.KIND) as reports:
        reports.append(scores.report(read_answers(files, key), key))
    print("\n\n".join(table.markdown() for section in reports[0].sections for table in section.tables))
    print("tenuto: wrote {} and {}".format(*paths(out, scores.KIND)), file=sys.stderr)


def _answer_files(folder: Path) -> list[Path]:
    """Answers that were copied from the page's box are often saved as text."""
    return visible(folder, {".json", ".txt"})
