"""The one way from a narration to finished files."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tenuto.audio import encoding, subtitles
from tenuto.audio.tags import Tags
from tenuto.errors import InputError
from tenuto.narration.timeline import Piece
from tenuto.publishing import chapter_files, overwrite
from tenuto.publishing.chapter_audio import spoken_chapters
from tenuto.publishing.chapter_folder import ChapterFolder
from tenuto.publishing.fingerprint import Fingerprint
from tenuto.publishing.mastering import master
from tenuto.publishing.output import Name, Output
from tenuto.publishing.results import Narration, Published
from tenuto.publishing.titles import book_tags, titled_chapters
from tenuto.runtime.files import remove_stale_drafts, replacing
from tenuto.script import Script


def publish(
    narration: Narration, output: Output | Name, on_piece: Callable[[Piece], object] | None = None
) -> Published:
    """Writes a stream as it is made, in memory that does not grow with the audio.

    Every place is checked before the first piece is asked for, and files appear only once all are whole.
    `on_piece` sees each piece as the narrator made it; if it raises, no file is changed.
    """
    output = output if isinstance(output, Output) else Output(output)
    script = narration.script
    output.spare(script.source, "the text being read")
    if not script.chapters and (output.is_folder or output.acx or output.format == "epub"):
        raise InputError("a book's chapters must be known beforehand; join the pieces of the text first")
    tags = book_tags(script, output)
    book = _fingerprint(script, output, tags)
    if output.is_folder or output.format in ("m4b", "m4a", "epub"):
        tags = replace(tags, software=str(book))
    pieces = _watched(narration, on_piece)
    if output.loudness is not None:
        loss = encoding.MP3_LOSS_DB if output.format in ("mp3", "epub") else 0
        pieces = master(pieces, narration.sample_rate, output.loudness + loss)
    if output.is_folder:
        published = _to_folder(narration, pieces, output, tags, book)
    elif output.acx and len(spoken_chapters(script)) > 1:
        raise InputError(f"ACX takes a file for each chapter, and {script.source} has several; name a folder")
    else:
        with remove_stale_drafts(output.paths), replacing(*output.paths) as drafted:
            overwrite.check_times(
                output, narration, book, overwrite.check_target(output, book, narration.sample_rate)
            )
            drafts = dict(zip(output.paths, drafted, strict=True))
            published = _to_file(narration, pieces, output, tags, drafts)
            _write_times(published, output, drafts)
    script = narration.script  # which has grown, if the text came in pieces
    return replace(published, left_out=script.left_out, left_out_summary=script.left_out_summary())


def _fingerprint(script: Script, output: Output, tags: Tags) -> Fingerprint:
    target = output.target if isinstance(output.target, Path) else Path()
    is_named = bool(output.title or script.about.title)
    return Fingerprint(script, tags.album, is_named, target if output.is_folder else target.parent)


def _watched(narration: Narration, on_piece: Callable[[Piece], object] | None) -> Iterator[Piece]:
    for piece in narration:
        if on_piece:
            on_piece(piece)
        yield piece


def _to_file(
    narration: Narration, pieces: Iterable[Piece], output: Output, tags: Tags, drafts: dict[Path, Path]
) -> Published:
    target = output.target

    def only_part(chapter: int, part: int) -> tuple[Path, Path]:
        assert isinstance(target, Path)
        if part:
            raise InputError(f"{target} would be longer than ACX's 120 minutes; name a folder, to split it")
        return target, drafts[target]

    if output.acx:
        return chapter_files.write(narration, pieces, output, tags, only_part)
    draft = drafts[target] if isinstance(target, Path) else target
    if output.format == "epub":
        from tenuto.publishing import readalong

        assert isinstance(draft, Path)
        readalong.write(narration, pieces, draft, tags)
    else:
        blocks = (piece.samples for piece in pieces)
        rate, format = narration.sample_rate, output.format
        encoding.encode(blocks, rate, draft, format, tags, lambda: titled_chapters(narration.timings))
    return Published(narration.timings)


def _to_folder(
    narration: Narration, pieces: Iterable[Piece], output: Output, tags: Tags, book: Fingerprint
) -> Published:
    path, *others = output.paths
    folder = ChapterFolder(path, narration.script, output.format, book)
    with folder.create(), ExitStack() as stack:
        names = {(chapter, 0): folder.claim(chapter) for chapter in spoken_chapters(narration.script)}
        targets = [*names.values(), *others]
        stack.enter_context(remove_stale_drafts(targets, chapters_in=path))
        drafts = dict(zip(targets, stack.enter_context(replacing(*targets)), strict=True))
        if others:
            overwrite.check_times(output, narration, book, folder.seconds(names.values()))

        def place(chapter: int, part: int) -> tuple[Path, Path]:
            if part:  # nobody could know of it beforehand
                name = names[chapter, part] = folder.claim(chapter, part)
                (drafts[name],) = stack.enter_context(replacing(name))
            return names[chapter, part], drafts[names[chapter, part]]

        published = chapter_files.write(narration, pieces, output, tags, place)
        _write_times(published, output, drafts)
    return replace(published, leftovers=folder.leftovers(names.values()))


def _write_times(published: Published, output: Output, drafts: dict[Path, Path]) -> None:
    if output.timings:
        times = published.timings.as_json()
        if output.is_folder:
            times["files"] = [
                {"name": file.path.name, "start": round(file.start, 3), "end": round(file.end, 3)}
                for file in published.files
            ]
        drafts[output.timings].write_text(json.dumps(times, ensure_ascii=False) + "\n", "utf-8")
    if output.subtitles:
        text = subtitles.render(published.timings, subtitles.format_of(output.subtitles))
        drafts[output.subtitles].write_text(text, "utf-8")
