"""`tenuto voices`."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import closing

from tenuto import documents, engines
from tenuto.engines.info import SAMPLE_TEXT, EngineInfo
from tenuto.errors import InputError
from tenuto.runtime.progress import bar


def run(options: Namespace) -> None:
    info = engines.describe(options.engine, options.model)
    if options.sample is None and (options.text is not None or options.output):
        raise InputError("--text and -o are for a sample; add --sample")
    if info.no_voices and not options.sample:
        raise InputError(f"{info.title} has no voices of its own; {info.no_voices}")
    if options.sample is not None:
        _sample(info, options)
    elif options.save:
        print(f"Saved in {info.save_voice(*options.save)}")
    elif options.remove is not None:
        info.remove_voice(options.remove)
    elif options.download:
        _download(info)
    else:
        for each in info.voices():
            traits = "{:<17}{:<7}".format(*each.voice.description) if each.voice.description else ""
            print(f"{each.voice.name:<13} {traits}{each.note}".rstrip())


def _download(info: EngineInfo) -> None:
    missing = [each.voice.name for each in info.voices() if not (each.on_disk or each.personal)]
    with bar("Downloading", len(missing), shown=True) as drawn:
        for name in missing:
            info.find_voice(name)
            drawn.update()
    print(f"Downloaded {len(missing)}; every stock voice is on disk.")


def _sample(info: EngineInfo, options: Namespace) -> None:
    """One narration, with a paragraph for each voice. Each is named on the screen as it starts."""
    from dataclasses import replace

    from tenuto.narration.timeline import Piece
    from tenuto.narrator import Narrator
    from tenuto.publishing import publish
    from tenuto.script import Chapter, Mark, Place, Script, Span

    names = options.sample or [each.voice.name for each in info.voices() if each.on_disk]
    paragraphs = []
    for name in names:
        text = options.text or SAMPLE_TEXT[info.find_voice(name).language or "en"]
        for each in documents.parse(text, source="--text").paragraphs():
            voice = Span(0, len(each.text), Mark(voice=name), Place(1, 1))
            paragraphs.append(replace(each, spans=(voice, *each.spans)))
    narrator = Narrator(names[0], engine=options.engine, model=options.model, progress=True)
    speaking = None

    def announce(piece: Piece, first: Callable[[], None] = lambda: None) -> None:
        nonlocal speaking
        if piece.words and (word := piece.words[0]).unit.mark.voice != speaking:
            first()
            speaking = word.unit.mark.voice
            print("{}:{:02}".format(*divmod(int(word.start), 60)), speaking, flush=True)

    with closing(narrator.stream(Script((Chapter("", tuple(paragraphs)),), "the sample"))) as stream:
        if options.output:
            publish(stream, options.output, announce)
            return
        from tenuto.audio.playback import Player

        with closing(Player(stream.sample_rate)) as player:
            for piece in stream:
                announce(piece, first=player.finish)  # or the names would run ahead of the sound
                player.play(piece.samples)
            player.finish()
