"""Finds the notes of plain text and Markdown, and what a transcriber put in brackets."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tenuto.documents.cleanup import bare_notes
from tenuto.documents.cleanup.lines import is_finished, width_of
from tenuto.documents.cleanup.note_series import NoteSeries, Pair
from tenuto.documents.source import Cut

NOTE, REFERENCE = "note", "note reference"

_LABEL = r"\d{1,4}|[A-Z]|[*†‡]{1,3}"
_BRACKETED = re.compile(
    rf"\[(?:(?P<note>(?:Foot|Side)note(?: (?P<label>{_LABEL}|[a-z]))?[:.]\s*+)"
    r"|(?P<illustration>Illustration|Picture|Decoration|Frontispiece|插[图圖])(?=[]:：])"
    r"|(?P<transcriber>Transcriber['’]?s [Nn]otes?)(?=[:.])"
    r"|(?P<page>Page (?P<number>\d{1,4})|(?:Pg\.?|Page) (?:\d{1,4}|[ivxlc]{1,8})|Blank [Pp]age)(?=\]))"
)
_BRACKET = re.compile(r"[\[\]]")
_SIGN = re.compile(
    r"(?:\[(?:(?P<letter>[A-Z])|(?P<square>\d{1,4}|[*†‡]{1,3}))\]|[【［](?P<wide>\d{1,3})[】］])(?![{｛])"
    r"|〔(?P<shell>\d{1,3})〕|(?P<ring>[①-⑳])"
    r"|(?<![\]_^\\])\{(?P<curly>\d{1,4}[a-z]?)\}"
)
_TITLE = (
    r"(?i:(?:foot|end)?[ -]?notes?(?: (?:to|for) .{1,60})?|references)[.:]?"
    r"|[【\[]?[注註][释釋解]?[】\]]?[:：]?|(?:[脚腳尾][注註]|[参參]考文[献獻])[:：]?"
)
_TITLE_ABOVE = re.compile(rf"^[^\S\n]*+({_TITLE})\s*+\Z", re.MULTILINE)
_STYLES = tuple(_SIGN.groupindex)
_SPACES = re.compile(r"\s*+")
_COLON_ABOVE = re.compile(r"[:：]\s*+\Z")
_REASONS = {"illustration": "illustration", "transcriber": "transcriber's note", "page": "page number"}
_MAX_CHARACTERS = 20_000  # characters; a bracket that closes further on is another's

_MARKDOWN = re.compile(
    r"^ {0,3}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|\\.|`[^`\n]{1,999}+`"
    r"|^ {0,3}(?P<opening>\[\^(?P<defined>[^\s\[\]]{1,99})\]:[ \t]*+)"
    r".*+(?:\n(?! {0,3}(?:\[\^[^\s\[\]]{1,99}\]:|#|```|~~~|---|[-*+>] ))[ \t]*+\S.*+|\n(?:[ \t]*+\n)++(?: {4}|\t).*+)*+"
    r"|\[\^(?P<used>[^\s\[\]]{1,99})\](?![{｛])"
    r"|(?<=\S)\^\[(?P<inline>(?:[^\[\]\n]|\n(?!\n)|\[[^\[\]]{0,999}+\]){1,2000}+)\](?![{(])",
    re.MULTILINE,
)


class Note(NamedTuple):
    anchor: int  # where the text refers to it
    start: int  # of its own words
    end: int


@dataclass
class Asides:
    """`cuts` takes them all out of the text. `notes` is those that are to be read after their paragraph."""

    wanted: bool
    cuts: list[Cut] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def add(self, note: Note, start: int, end: int) -> None:
        """From `start` to `end`, the text holds the note with its label and brackets."""
        self.cuts.append(Cut(start, end, "" if self.wanted else NOTE))
        if self.wanted:
            self.notes.append(note)

    def queue(self) -> deque[Note]:
        return deque(sorted(self.notes))


def is_title(line: str) -> bool:
    """True of the heading of a list of notes."""
    return bool(re.fullmatch(_TITLE, line))


def in_plain_text(text: str, wanted: bool) -> Asides:
    asides = Asides(wanted)
    series: dict[str, NoteSeries] = {}
    waiting: dict[tuple[str, str], deque[range]] = defaultdict(deque)  # references with no note yet
    blocks = {block.start(): (block, end) for block, end in _bracketed(text)}
    signs = {sign.start(): sign for sign in (*bare_notes.signs(text), *_SIGN.finditer(text))}
    answered: dict[tuple[str, str], int] = {}  # where the last note with each sign opens
    last: Pair | None = None
    done = 0
    for at in sorted(blocks.keys() | signs.keys()):
        if at < done:
            continue
        if at in blocks:
            block, end = blocks[at]
            if block["note"]:
                label = block["label"] or ""
                keys = [key for style in _STYLES if waiting[key := (style, label)]]
                reference = waiting[keys[0]].popleft() if keys else None
                _add(asides, reference, range(at, end), range(block.end(), end - 1))
                if title := _title_above(text, at, done):
                    asides.cuts.append(Cut(title.start, title.stop, NOTE))
            else:
                asides.cuts.append(Cut(at, end, _REASONS[block.lastgroup or ""]))
            done = end
            continue
        sign = signs[at]
        key = _key_of(sign)
        own = series.setdefault(key[0], NoteSeries(key[0]))
        if _refers(sign, text):
            waiting[key].append(range(*sign.span()))
        elif waiting[key] and _opens_note(text, at, done):
            end = _note_end(text, at)
            if last and _adjoins(text, last.end, at):
                title, introduced = last.title, last.introduced
            else:
                title = _title_above(text, at, done)
                introduced = bool(_COLON_ABOVE.search(text, max(0, at - 20), at))
            last = Pair(waiting[key].popleft(), range(*sign.span()), end, title, introduced)
            own.pairs.append(last)
            answered[key], done = at, end
    _count_strays(text, series, waiting, answered)
    titles = set()
    for own in series.values():
        for pair in own.notes(text):
            _add(
                asides, pair.reference, range(pair.opener.start, pair.end), range(pair.opener.stop, pair.end)
            )
            titles |= {pair.title} if pair.title else set()
    asides.cuts += (Cut(title.start, title.stop, NOTE) for title in titles)
    return asides


def _add(asides: Asides, reference: range | None, whole: range, words: range) -> None:
    asides.cuts += [Cut(reference.start, reference.stop, REFERENCE)] if reference else []
    asides.add(Note((reference or whole).start, words.start, words.stop), whole.start, whole.stop)


def _title_above(text: str, at: int, last_end: int) -> range | None:
    title = _TITLE_ABOVE.search(text, max(last_end, at - 60), at)
    return range(*title.span(1)) if title else None


def _adjoins(text: str, end: int, start: int) -> bool:
    return start - end < 100 and not text[end:start].strip()


def _count_strays(
    text: str,
    series: dict[str, NoteSeries],
    waiting: dict[tuple[str, str], deque[range]],
    answered: dict[tuple[str, str], int],
) -> None:
    """A second reference to one note is no stray."""
    for key, references in waiting.items():
        if strays := sum(each.start > answered.get(key, -1) for each in references):
            series[key[0]].strays += strays
    for own in series.values():
        openers = {pair.opener.start for pair in own.pairs}
        for pair in own.pairs:
            following = _SPACES.match(text, pair.end)
            at = following.end() if following else pair.end
            sign = _SIGN.match(text, at) or bare_notes.OPENER.match(text, at)
            own.strays += bool(sign and at not in openers and _key_of(sign)[0] == own.style)


def _key_of(sign: re.Match[str]) -> tuple[str, str]:
    """Its style and its label."""
    return (sign.lastgroup or "", sign[sign.lastgroup or 0]) if sign.re is _SIGN else bare_notes.key_of(sign)


def _bracketed(text: str) -> Iterator[tuple[re.Match[str], int]]:
    opened, found = [], []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif opened and (block := _BRACKETED.match(text, opened.pop())):
            end = bracket.end()
            if end - block.start() <= _MAX_CHARACTERS and text[end : end + 1] not in ("{", "｛"):
                found.append((block, end))
    # In a sentence, "[Picture]" and "[Page 12]" may be the author's words.
    pages = [int(block["number"]) for block, _ in found if block["number"]]
    count_up = 2 * sum(0 < after - before < 3 for before, after in pairwise(pages)) >= len(pages)
    for block, end in found:
        is_doubtful = (block["illustration"] and block.end() + 1 == end) or (block["number"] and not count_up)
        before, after = text[max(0, block.start() - 80) : block.start()], text[end : end + 80]
        if not (is_doubtful and (before.rpartition("\n")[2] + after.partition("\n")[0]).strip()):
            yield block, end


def _refers(sign: re.Match[str], text: str) -> bool:
    """A reference clings to the words before it. The ① of a list comes after a colon or a stop instead."""
    before, after = text[sign.start() - 1 : sign.start()], text[sign.end() : sign.end() + 1]
    if sign.lastgroup == "ring" and before in "：:；;。，,":
        return before == "。" and after in ("", "\n")
    return bool(before.strip()) and before != "第"


def _opens_note(text: str, at: int, last_end: int) -> bool:
    above, newline, indent = text[max(0, at - 100) : at].rpartition("\n")
    last = above.rpartition("\n")[2].strip()
    follows = _adjoins(text, last_end, at)
    return bool(newline) and not indent.strip() and (follows or is_finished(last) or width_of(last) < 12)


def _note_end(text: str, at: int) -> int:
    """A note is one line, and those onto which it was plainly wrapped."""
    while (end := text.find("\n", at)) >= 0:
        line, following = text[at:end].strip(), text[end + 1 : end + 200].partition("\n")[0].strip()
        wrapped = 40 <= width_of(line) <= 100 and not (is_finished(line) and is_finished(following))
        is_next = _SIGN.match(following) or (is_finished(line) and bare_notes.OPENER.match(following))
        if not following or is_next or not (wrapped or following[0].islower()):
            return end
        at = end + 1
    return len(text)


def in_markdown(text: str, wanted: bool) -> Asides:
    asides = Asides(wanted)
    matches = list(_MARKDOWN.finditer(text)) if "^" in text else []
    defined = {match["defined"] for match in matches if match["defined"]}
    anchors = {match["used"]: match.start() for match in reversed(matches) if match["used"]}
    for match in matches:
        if match["used"] in defined:
            asides.cuts.append(Cut(*match.span(), REFERENCE))
        elif match["defined"]:
            note = Note(anchors.get(match["defined"], match.start()), match.end("opening"), match.end())
            asides.add(note, match.start("opening"), match.end())
        elif match["inline"]:
            asides.add(Note(match.start(), *match.span("inline")), *match.span())
    return asides
