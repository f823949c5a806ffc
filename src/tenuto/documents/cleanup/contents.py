"""Finds lists of contents among lines. An entry proves itself by a page number, or by coming again later."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tenuto.documents.headings import is_heading, label_of, title_key

REASON = "contents"

_TITLE = re.compile(
    r"\W*(?:(?:the |table of |list of )?(?:contents?|illustrations)|list of (?:figures|tables)|目\s*[录錄次])\W*",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(?:[\s.·…]{2}|\t|…)(?:\d{1,4}|[ivx]{1,6})$")
_COLUMNS = re.compile(r"(?:(?:chap(?:ter)?|page|facing)\W*)+", re.IGNORECASE)
_NUMBER = re.compile(r"^\d+(?:\.\d+)*\W+|\s\d{1,4}$")
_LAST_NUMBER = re.compile(r"\d+$")
_MAX_CHARACTERS = 160
_MAX_DOUBTED = 3  # lines in a row, such as the rest of a wrapped entry


def is_title(line: str) -> bool:
    return len(line) < 40 and bool(_TITLE.fullmatch(line))


def find(lines: Sequence[str]) -> Iterator[range]:
    """`lines` are trimmed, and none is blank."""
    titles = {at for at, line in enumerate(lines) if is_title(line)}
    starts = sorted(titles | set(_bare_lists(lines)))
    keys = [_keys(line) for line in lines] if starts else []
    last = {key: at for at, own in enumerate(keys) for key in own}
    done = 0
    for start in starts:
        if start < done:
            continue
        first = start + (start in titles)
        proven: list[int] = []
        seen: set[str] = set()
        repeats: set[int] = set()
        for at in range(first, len(lines)):
            if at in titles or at - (proven[-1] + 1 if proven else first) > _MAX_DOUBTED:
                break
            if _COLUMNS.fullmatch(lines[at][:_MAX_CHARACTERS]):
                continue
            paged = bool(_PAGE.search(lines[at][-12:]))
            if proven and not paged and keys[at] & keys[proven[0]]:  # the book has begun
                break
            if start not in titles and not is_heading(lines[at]):  # a section, if more chapters follow
                if _is_prose(lines[at]) or not any(last[key] > at for key in keys[at]):
                    break
            elif (paged and start in titles) or any(last[key] > at for key in keys[at]):
                proven.append(at)
                repeats |= {at} if keys[at] & seen and not paged else set()
                seen |= keys[at]
            elif start not in titles or _is_prose(lines[at]):
                break
        while proven and proven[-1] in repeats:
            proven.pop()
        unseen = [lines[at] for at in proven if not any(last[key] > at for key in keys[at])]
        if len(proven) >= (2 if start in titles else 3) and _count_up(unseen):
            done = proven[-1] + 1
            yield range(start, done)


def _count_up(entries: list[str]) -> bool:
    """Page numbers do, but for a new volume or a misprint. The amounts in a box's contents do not."""
    pages = [int(number[0]) for entry in entries if (number := _LAST_NUMBER.search(entry[-4:]))]
    return 5 * sum(after < before for before, after in pairwise(pages)) <= max(0, len(pages) - 1)


def _bare_lists(lines: Sequence[str]) -> Iterator[int]:
    """Where three headings of one kind stand with no text between them, or only the titles of sections."""
    labels = [(at, label_of(line).rstrip("0123456789")) for at, line in enumerate(lines) if is_heading(line)]
    runs: list[list[int]] = []
    above = ""
    for at, label in labels:
        kind = label[-1] if label.startswith("第") else label.partition(" ")[0].lower()
        between = lines[runs[-1][-1] + 1 : at] if runs else ()
        if not kind or kind != above or len(between) > _MAX_DOUBTED or any(map(_is_prose, between)):
            runs.append([])
        runs[-1].append(at)
        above = kind
    return (run[0] for run in runs if len(run) > 2)


def _keys(line: str) -> set[str]:
    """What an entry and its heading may have in common: the label, or the title."""
    if len(line) > _MAX_CHARACTERS:
        return set()
    label = label_of(line)
    title = _NUMBER.sub("", line.strip("*_= ")[len(label) :])
    return {title_key(part) for part in (label, title)} - {""}


def _is_prose(line: str) -> bool:
    return (
        len(line) > _MAX_CHARACTERS
        or line.endswith(("。", "”", '"'))
        or bool(re.search(r"\b[a-z]+[.!?]$", line))
    )
