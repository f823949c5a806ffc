"""Packs a read-along EPUB 3: a page, an MP3 and a media overlay for each chapter."""

import hashlib
import shutil
import uuid
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile

from tenuto import language
from tenuto.audio import encoding
from tenuto.audio.tags import Tags
from tenuto.narration.timeline import Piece
from tenuto.publishing import readalong_xml
from tenuto.publishing.chapter_audio import parts
from tenuto.publishing.results import Narration
from tenuto.publishing.titles import chapter_title


def write(narration: Narration, pieces: Iterable[Piece], draft: Path, tags: Tags) -> None:
    script, sample_rate = narration.script, narration.sample_rate
    with zipfile.ZipFile(draft, "w") as book:
        book.writestr(_entry("mimetype", zipfile.ZIP_STORED), "application/epub+zip")
        starts = {}
        for part in parts(pieces, script):
            starts[part.chapter] = part.start / sample_rate
            own = replace(tags, title=chapter_title(script.chapters[part.chapter]), cover=b"")
            # The encoder goes back to write the header that keeps the MP3 in step, which a zip entry cannot.
            with TemporaryFile(dir=draft.parent) as audio:
                encoding.encode(part.blocks, sample_rate, audio, "mp3", own)
                entry = _entry(f"EPUB/{readalong_xml.name(part.chapter, 'mp3')}", zipfile.ZIP_STORED)
                entry.file_size = audio.tell()
                audio.seek(0)
                with book.open(entry, "w") as member:
                    shutil.copyfileobj(audio, member)

        timings, main = narration.timings, language.detect(script)
        spans = dict(zip(starts, pairwise([*starts.values(), timings.duration]), strict=True))
        heard = {id(each.sentence): each for each in timings.sentences}
        durations, text = {}, hashlib.sha256()
        for index, chapter in enumerate(script.chapters):
            page = readalong_xml.page(chapter, main)
            text.update(page.encode())
            book.writestr(_entry(f"EPUB/{readalong_xml.name(index, 'xhtml')}"), page)
            if index in spans:
                start, end = spans[index]
                timed = [heard[id(each)] for paragraph in chapter.paragraphs for each in paragraph.sentences]
                edges = _edges([(each.start - start, each.end - start) for each in timed], end - start)
                book.writestr(
                    _entry(f"EPUB/{readalong_xml.name(index, 'smil')}"), readalong_xml.overlay(index, edges)
                )
                durations[index] = edges[-1]
        identifier = uuid.uuid5(uuid.NAMESPACE_OID, f"{tags.title}\n{tags.author}\n{text.hexdigest()}")
        for name, content in readalong_xml.frame(script, main, tags, identifier.urn, durations).items():
            book.writestr(_entry(name), content)


def _edges(sentences: list[tuple[float, float]], length: float) -> list[int]:
    """In milliseconds. Clips meet inside the pauses, since a reading system skips whatever lies between two."""
    edges = [0]
    for seconds in [max((end + start) / 2, start - 0.2) for (_, end), (start, _) in pairwise(sentences)] + [
        length
    ]:
        edges.append(max(int(seconds * 1000), edges[-1] + 1))
    return edges


def _entry(name: str, compression: int = zipfile.ZIP_DEFLATED) -> zipfile.ZipInfo:
    """With no date or system of its own, so that the same book gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.create_system, entry.external_attr = compression, 3, 0o100644 << 16
    return entry
