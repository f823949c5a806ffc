"""Finds the blocks that only serve the eye, where no markup says so: contents, running heads and ornaments."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, takewhile
from string import digits

from tenuto.documents.cleanup import citations, contents, footnotes
from tenuto.documents.cleanup.footnotes import NOTE, REFERENCE
from tenuto.documents.cleanup.running_heads import PAGE_NUMBER, RUNNING_HEAD, folio_of
from tenuto.documents.headings import is_heading, title_key
from tenuto.documents.html.blocks import Block, Omission, Setting
from tenuto.documents.text_runs import TextRun
from tenuto.script import About

_ORNAMENT = re.compile(r"[\s*∗_=~#＊—–─━·•※☆★◆◇§⁂❦❧☙✦✧✱✻❖◊♦○●■□-]+")
_MAX_ENTRY = 200
_MIN_PAGE = 300  # characters
_SAYS_PAGE = re.compile(r"(?i)^[-–—].*[-–—]$|p|[页頁]")
_NOTES_PART = "heading of notes"


def without_references(blocks: list[Block], omitted: list[Omission]) -> list[Block]:
    """Takes out the raised numbers that prove to be references, and parts the rest from their neighbours."""
    labelled = [block for block in blocks if block.has_labels]
    labels = [piece.text for block in labelled for piece, setting in block.runs[1:] if setting.is_label]
    openings = [block.runs[0][0].text for block in labelled if block.runs[0][1].is_label]
    references = citations.references(labels, openings)
    for block in labelled:
        for at, (piece, setting) in enumerate(block.runs):
            if not (setting.is_label and piece.text):
                continue
            if is_reference := at > 0 and piece.text in references:
                omitted.append(Omission(block.page, piece.offset, piece.text, REFERENCE))
            following = block.runs[at + 1][0].text[:1] if at + 1 < len(block.runs) else ""
            text = "" if is_reference else f" {piece.text}{' ' * following.isalnum()}"
            block.runs[at] = piece._replace(text=text), setting
        block.text = block.join_runs()
    return [block for block in blocks if block.text]


def sift(blocks: Sequence[Block], about: About) -> list[Block]:
    """Gives a reason to each block that is not to be said, and mends the paragraphs that those cut in two."""
    kept, opens_scene, title = [], False, None
    for block in blocks:
        title = title if block.title is None else block.title
        if _ORNAMENT.fullmatch(block.text) and not block.notes and not block.runs[0][1].sounded:
            opens_scene = True
        else:
            block.opens_scene, block.title = block.opens_scene or opens_scene, title
            opens_scene, title = False, None
            kept.append(block)
    _find_contents(kept)
    _find_note_headings(kept)
    _find_running_heads(kept, about)
    _find_page_numbers(kept)
    return _rejoined(kept)


def _share_linked(block: Block) -> float:
    return sum(len(piece.text.strip()) for piece, setting in block.runs if setting.linked) / len(block.text)


def _find_contents(blocks: Sequence[Block]) -> None:
    """An entry is labelled as one, or is a link, or proves itself as it would in plain text."""
    _leave_out((block for block in blocks if block.runs[0][1].listed), contents.REASON)
    titles = {
        title_key(text) for block in blocks for text in (block.title, block.heading and block.text) if text
    }

    def names_chapter(block: Block) -> bool:
        return not block.heading and (is_heading(block.text) or bool(_keys(block.text) & titles))

    above: Block | None = None
    for is_link, group in groupby(blocks, _is_linked_entry):
        whole = list(group)
        run = _before_first_chapter(whole) if is_link else whole
        is_titled = bool(above and contents.is_title(above.text))
        named = sum(names_chapter(block) and _share_linked(block) > 0.5 for block in run) if is_link else 0
        if is_link and (is_titled or (named > 2 and 2 * named > len(run))):
            _leave_out(run, contents.REASON)
        above = whole[-1]
    for found in contents.find([block.text for block in blocks]):
        first, *rest = blocks[found.start : found.stop]
        entries = list(takewhile(lambda b: b.title is None and (not b.heading or _share_linked(b)), rest))
        _leave_out([first, *entries] if entries else [], contents.REASON)
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        has_entries = block.has_list_below or (below and below.reason == contents.REASON)
        if has_entries and contents.is_title(block.text):
            _leave_out([block], contents.REASON)


def _before_first_chapter(run: list[Block]) -> list[Block]:
    """A chapter's heading is often a link back to the contents, and the first comes straight after them."""
    opening = " ".join(title_key(block.text) for block in run[:3])
    for at, block in enumerate(run):
        if block.heading and (at == len(run) - 1 or (at > 2 and title_key(block.text) in opening)):
            return run[:at]
    return run


def _keys(entry: str) -> set[str]:
    """With and without the number of the entry, or of its page."""
    whole = title_key(entry)
    return {whole, whole.lstrip(digits), whole.rstrip(digits), whole.strip(digits)}


def _is_linked_entry(block: Block) -> bool:
    is_linked = any(setting.linked for _, setting in block.runs)
    return is_linked and block.title is None and len(block.text) < _MAX_ENTRY


def _find_note_headings(blocks: Sequence[Block]) -> None:
    """Headings with nothing but notes under them: "Notes", and a chapter's name below that."""
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        has_notes = block.has_list_below or (
            block.heading and below and below.heading and below.has_list_below
        )
        if has_notes and footnotes.is_title(block.text):
            _leave_out([block], NOTE)
    for above, block in pairwise(blocks):
        is_below = above.reason == _NOTES_PART or (above.reason == NOTE and block.heading > above.heading)
        if is_below and block.heading and block.has_list_below and block.page is above.page:
            block.reason = _NOTES_PART


def _find_running_heads(blocks: Sequence[Block], about: About) -> None:
    names = {title_key(about.title), title_key(about.author), title_key(about.title + about.author)} - {""}
    tops = [b for b in blocks[1:] if b.follows_break and len(b.text) < _MAX_ENTRY]
    heads = [b for b in tops if title_key(b.text).strip(digits) in names and not b.heading]
    heads = [b for b in heads if title_key(b.title or "") != title_key(b.text)]  # "Day 2" of the book "Day"
    if len(heads) > 2:
        _leave_out(heads, RUNNING_HEAD)


def _find_page_numbers(blocks: Sequence[Block]) -> None:
    """A lone number in mid-sentence is a page's if it says so, or if others count up with it, a page apart."""
    series: dict[int, list[tuple[Block, int, bool]]] = {}  # by the last number
    every: list[list[tuple[Block, int, bool]]] = []
    length = 0
    for above, block, below in zip(blocks, blocks[1:], blocks[2:], strict=False):
        length += len(above.text)
        if len(block.text) > 30 or block.heading or not (folio := folio_of(block.text)) or folio.words:
            continue
        interrupts = _runs_on(above, below)
        if interrupts and _SAYS_PAGE.search(block.text):
            _leave_out([block], PAGE_NUMBER)
        run = series.pop(folio.number - 1, None) or series.pop(folio.number - 2, None)
        if not run or length - run[-1][1] < _MIN_PAGE:
            every.append(run := [])
        run.append((block, length, interrupts))
        series[folio.number] = run
    for run in every:
        if len(run) > 2 and 4 * sum(interrupts for _, _, interrupts in run) >= len(run):
            _leave_out((block for block, _, _ in run), PAGE_NUMBER)


def _leave_out(blocks: Iterable[Block], reason: str) -> None:
    for block in blocks:
        block.reason = block.reason or reason


def _runs_on(above: Block, below: Block) -> bool:
    is_open = above.text[-1].isalpha() or above.text[-1] in ",;-"
    is_prose = not (above.heading or below.heading or below.opens_scene) and below.title is None
    return is_open and is_prose and below.text[0].islower() and above.page is below.page


def _rejoined(blocks: Sequence[Block]) -> list[Block]:
    result: list[Block] = []
    above: Block | None = None
    is_cut = False
    for block in blocks:
        if block.reason:
            is_cut = block.reason in (PAGE_NUMBER, RUNNING_HEAD)
            result.append(block)
            continue
        if above and (is_cut or block.follows_break) and _runs_on(above, block):
            above.runs += [(TextRun("\n", block.runs[0][0].offset), Setting()), *block.runs]
            above.notes += block.notes
            above.text = f"{above.text[:_MAX_ENTRY]} {block.text}"
        else:
            result.append(above := block)
        is_cut = False
    return result
