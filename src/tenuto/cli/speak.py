"""`tenuto speak`."""

import sys
from argparse import Namespace
from contextlib import closing, suppress

from tenuto import engines
from tenuto.cli.input_text import report_unspoken, script_from
from tenuto.cli.speak_check import Check
from tenuto.errors import InputError
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.narrator import Narrator
from tenuto.publishing import Output, Published, publish
from tenuto.runtime import heap
from tenuto.runtime.extras import needing
from tenuto.runtime.progress import bar
from tenuto.script import Script


def run(options: Namespace) -> None:
    heap.return_large_blocks()
    output = _output(options)
    narrator = Narrator(
        options.voice,
        lexicon=options.lexicon,
        language=options.language,
        engine=options.engine,
        model=options.model,
        renderer=options.renderer,
        rate=options.rate,
        seed=options.seed,
        device=options.device,
        continuity=options.continuity,
        dialogue=options.dialogue,
        cast=dict(options.cast),
        cache=not options.no_cache,
        progress=True,
    )
    script = script_from(options)
    narrator.prepare()
    script = narrator.read(script)
    if options.like:
        script = _like(script, options)
    with closing(narrator.stream(script)) as stream:
        check = Check(stream, options.check_sample) if options.check or options.check_sample else None
        published = _publish(stream, output, check)
    for fault in stream.faults:
        place = f"{script.source}, {fault.sentence.units[0].place}"
        print(f"tenuto: {place}: {fault.cause}; listen at {published.locate(fault.start)}", file=sys.stderr)
    for path in published.leftovers:
        print(f"tenuto: {path} is from an earlier run, and was left as it is", file=sys.stderr)
    if check:
        check.report(published, sys.stderr if options.output == "-" else sys.stdout)


def _output(options: Namespace) -> Output:
    if options.output == "-" and sys.stdout.isatty():
        raise InputError("audio cannot be shown on a terminal; pipe it to a player, or give -o a file name")
    output = Output(
        sys.stdout.buffer if options.output == "-" else options.output,
        format=options.format,
        title=options.title,
        author=options.author,
        cover=options.cover,
        loudness=options.loudness,
        acx=options.acx,
        timings=options.timings,
        subtitles=options.subtitles,
    )
    roles = {
        "the text being read": options.input,
        "the lexicon": options.lexicon,
        "the guide recording": options.like,
        "the voice": options.voice,
    }
    for role, source in roles.items():
        if source not in (None, "-"):
            output.spare(source, role)
    if options.input == "-" and sys.stdin:
        with suppress(OSError):  # it has no descriptor
            output.spare(sys.stdin.fileno(), "the text being read")
    return output


def _like(script: Script, options: Namespace) -> Script:
    if not engines.describe(options.engine).exact_marks:
        raise InputError("--like needs marks of any size, which only kokoro takes; leave out --engine")
    with needing("annotate"):
        from tenuto.analysis.imitation import imitate

        return imitate(script, options.like, options.voice, model=options.model, progress=True)


def _publish(stream: Stream, output: Output, check: Check | None) -> Published:
    begun = False

    def watch(piece: Piece) -> None:
        nonlocal begun
        if not begun:  # only now is it sure that there will be no refusal, which must be the only line
            begun = True
            drawn.clear()
            report_unspoken(stream.script)
            if summary := stream.script.left_out_summary("`tenuto read`", "--notes"):
                print(f"tenuto: {stream.script.source}: {summary}", file=sys.stderr)
        if check:
            check.add(piece)
        drawn.update(stream.progress - drawn.n)

    with bar("Speaking", 1, shown=True) as drawn:
        return publish(stream, output, watch)
