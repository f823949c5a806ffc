"""`tenuto cast`."""

import json
import sys
from argparse import Namespace
from dataclasses import replace

from tenuto import engines
from tenuto.casting import Cast, cast, cast_file
from tenuto.cli.input_text import script_from
from tenuto.errors import InputError
from tenuto.runtime.files import existing, replacing
from tenuto.runtime.text_files import read_text


def run(options: Namespace) -> None:
    info, path = engines.describe(options.engine, options.model), options.output
    # Voices that the user has chosen are their work, so a file that is there is only added to.
    old = read_text(path) if path and existing(path) else ""
    given: Cast | None = None
    if old.strip() and options.cast:
        raise InputError(f"{path} exists already; leave out --cast to add to it, or choose another name")
    if old.strip() or options.cast:
        given = cast_file.load(options.cast or path, info.find_voice)
    for name in filter(None, (options.voice, options.dialogue)):
        info.find_voice(name)
    with replacing(*filter(None, [path])) as drafts:
        casting = cast(
            script_from(options),
            given,
            extend=not options.cast or bool(path),
            voice=options.voice,
            dialogue=options.dialogue,
            engine=options.engine,
            model=options.model,
            llm=options.llm,
            llm_model=options.llm_model,
        )
        saved = replace(casting, cast=cast_file.seen_from(path.parent, casting.cast)) if path else casting
        written = cast_file.update(old, saved, path) if old.strip() else cast_file.write(saved)
        for draft in drafts:
            draft.write_text(written, "utf-8", newline="")
    if options.json:
        print(json.dumps(casting.as_json(), ensure_ascii=False, indent=1))
    elif not path:
        print(written, end="")
    lines = sum(quote.is_speech for quote in casting.quotes)
    counts = f"characters: {len(casting.cast.roles):,}, lines: {lines:,}, in doubt: {casting.lines(None):,}"
    print(f"tenuto: {counts}", file=sys.stderr)
