"""Narrates one text, to files or to the loudspeaker."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TextIO

from tenuto import engines
from tenuto.cli.input_text import cast_from, report_unspoken, script_from
from tenuto.cli.speak_check import Check
from tenuto.errors import InputError
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.narrator import Narrator
from tenuto.publishing import Output, Published, publish
from tenuto.runtime.extras import needing
from tenuto.runtime.progress import bar
from tenuto.script import Script

# The arguments of `Output`, which are options of the same names.
OUTPUT_OPTIONS = (
    *("format", "title", "author", "narrator", "series", "series_part", "cover"),
    *("loudness", "acx", "timings", "subtitles"),
)


def narrate(
    options: Namespace, messages: TextIO, results: TextIO, label: str = "Speaking"
) -> tuple[Script, Published]:
    """Plays it if there is no output. `messages` is for warnings, and `results` for what `--check` finds."""
    output = None if options.output is None else _output(options)
    narrator = _narrator(options)
    script = script_from(options)
    narrator.prepare()
    script = narrator.read(script)
    if options.like:
        script = _like(script, options)
    with closing(narrator.stream(script, eager=not output)) as stream, bar(label, 1, shown=True) as drawn:
        check = Check(stream, options.check_sample) if options.check or options.check_sample else None
        begun = False

        def watch(piece: Piece) -> None:
            nonlocal begun
            if not begun:  # only now is it sure that there will be no refusal, which must be the only line
                begun = True
                drawn.clear()
                report_unspoken(stream.script, messages)
                if summary := stream.script.left_out_summary("`tenuto read`", "--notes"):
                    print(f"tenuto: {stream.script.source}: {summary}", file=messages)
            if check:
                check.add(piece)
            drawn.update(stream.progress - drawn.n)

        published = publish(stream, output, watch) if output else _play(stream, watch)
    for fault in stream.faults:
        place = f"{script.source}, {fault.sentence.units[0].place}"
        print(f"tenuto: {place}: {fault.cause}; listen at {published.locate(fault.start)}", file=messages)
    for path in published.leftovers:
        print(f"tenuto: {path} is from an earlier run, and was left as it is", file=messages)
    if check:
        check.report(published, results)
    return script, published


def _narrator(options: Namespace) -> Narrator:
    pauses = {after: getattr(options, f"{after}_pause") for after in ("sentence", "paragraph", "heading")}
    return Narrator(
        options.voice,
        lexicon=options.lexicon,
        language=options.language,
        engine=options.engine,
        model=options.model,
        renderer=options.renderer,
        rate=1.0 if options.rate is None else options.rate,
        seed=options.seed,
        device=options.device,
        continuity=options.continuity,
        dialogue=options.dialogue,
        cast=cast_from(options),
        pauses={after: length for after, length in pauses.items() if length is not None},
        cache=not options.no_cache,
        progress=True,
    )


def _output(options: Namespace) -> Output:
    if options.output == "-" and sys.stdout.isatty():
        raise InputError("audio cannot be shown on a terminal; leave out -o to play it, or give a file name")
    target = sys.stdout.buffer if options.output == "-" else options.output
    output = Output(target, **{name: getattr(options, name) for name in OUTPUT_OPTIONS})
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


def _play(stream: Stream, watch: Callable[[Piece], None]) -> Published:
    from tenuto.audio.playback import Player

    with closing(Player(stream.sample_rate)) as player:
        for piece in stream:
            watch(piece)
            player.play(piece.samples)
        player.finish()
    return Published(stream.timings)
