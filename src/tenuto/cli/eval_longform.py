"""`tenuto eval longform`."""

import os
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from tenuto.cli.eval_options import add_narration, named_folder, narration_of
from tenuto.errors import InputError
from tenuto.evaluation import longform, longform_report, passages
from tenuto.evaluation.metrics.panel import Panel
from tenuto.evaluation.passages import Passage
from tenuto.evaluation.report import paths, writing
from tenuto.evaluation.systems import Folder, Narrated, System
from tenuto.runtime.files import replacing
from tenuto.runtime.progress import bar


def run(options: Namespace) -> None:
    folders = [named_folder(word) for word in options.audio]
    texts = _passages(options, [folder for _, folder in folders])
    if options.save_texts:
        return _save(texts, options.save_texts)
    others = [Folder(*each) for each in folders]
    systems: list[System] = [*_narrated(options), *others]
    only = [name.strip().lower() for name in options.only.split(",")] if options.only else longform.MEASURES
    panel = Panel(options.recogniser, options.speaker_model, options.device)
    data, page = paths(options.output, "longform")
    inputs = [*filter(None, [options.manifest]), *(file for each in others for file in each.timings)]
    if os.path.realpath(data) in map(os.path.realpath, inputs):
        raise InputError(f"{data} is read as the manifest, or as a recording's times; give -o another name")
    work = options.work or data.with_name(f".{data.stem}.tenuto-work")
    results = []
    with writing(options.output, "longform") as reports:
        with bar("Measuring", len(systems) * len(texts), shown=True) as drawn:
            for result in longform.measure(systems, texts, work, panel, only, options.reference):
                results.append(result)
                drawn.update()
        settings = {
            "systems": {system.name: system.settings for system in systems},
            "judges": {name: panel.names[name] for name in only},
            "passages": len(texts),
        }
        if "similarity" in only:
            settings["similarity to"] = options.reference or "each passage's mean voice"
        reports.append(longform_report.report(results, settings))
    if not options.work:
        shutil.rmtree(work, ignore_errors=True)
    print("\n\n".join(table.markdown() for table in longform_report.tables(results)))
    print(f"tenuto: wrote {data} and {page}", file=sys.stderr)


def _passages(options: Namespace, folders: list[Path]) -> list[Passage]:
    if options.manifest:
        if options.texts:
            raise InputError("both TEXT and --manifest were given; use one")
        return passages.assemble(options.manifest, options.passages)
    if not options.texts and not folders:
        raise InputError("there is no text to measure; name text files, a folder of them, or --manifest")
    return passages.read(options.texts or folders[:1])


def _save(texts: list[Passage], folder: Path) -> None:
    files = [folder / f"{each.name}{'.md' if each.document.markdown else '.txt'}" for each in texts]
    if taken := [file for file in files if file.exists()]:
        raise InputError(f"{taken[0]} exists already; name an empty folder")
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(*files) as drafts:
        for draft, each in zip(drafts, texts, strict=True):
            draft.write_text(each.document.text, "utf-8")
    print(*files, sep="\n")


class _SystemParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _narrated(options: Namespace) -> list[Narrated]:
    """The narration options are the start of every --system. Without any --system, they are one themselves."""
    common = narration_of(options)
    if not options.system:
        name = common.get("engine", "kokoro")
        return [Narrated(name, **common, device=options.device)] if common or not options.audio else []
    parser, systems = _SystemParser(add_help=False), []
    add_narration(parser)
    for word in options.system:
        name, _, words = word.partition("=")
        try:
            if not name or name.startswith("-"):
                raise ValueError("it has no name")
            own = narration_of(parser.parse_args(shlex.split(words)))
        except ValueError as error:
            raise InputError(f'--system {word}: {error}; write it as alone="--continuity off"') from None
        systems.append(Narrated(name, **common | own, device=options.device))
    return systems
