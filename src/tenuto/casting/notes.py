"""Goes through a text once, and notes each paragraph's mentions and speech tags."""

from typing import NamedTuple

from tenuto.casting.clues import FIRST_PERSON, Mention, Passage, Reader, Sex, Tag

_CLOSE = 20  # characters from a name to the speech that it introduces


class Speech(NamedTuple):
    start: int
    end: int
    tag: Tag | None
    addressed: list[str]  # the names of those spoken to
    named: list[str]  # and of those spoken of
    listeners_sex: Sex


class Noted(NamedTuple):
    text: str
    speeches: list[Speech]
    narration: list[list[Mention]]  # before each speech, and after the last
    lead: Tag | None  # its last words, if they introduce the next paragraph's speech


def note(passage: Passage, reader: Reader) -> Noted:
    text, gaps = passage.text, list(passage.narration())
    speeches = []
    after: Tag | None = None
    for index, (start, end) in enumerate(passage.speeches):
        # In `"Go," he said, "now"`, one tag serves both.
        shared = after if after and len(after.words) >= start - gaps[index][0] - 2 else None
        before = reader.tag_before(text, *gaps[index])
        if shared and not (before and before.who and before.who.name and start - before.who.end < _CLOSE):
            before = shared
        after = reader.tag_after(text, *gaps[index + 1])
        names = [each for each in reader.mentions(text, start, end) if each.name not in ("", *FIRST_PERSON)]
        addressed = [each.name for each in names if reader.is_address(text, each)]
        named = [each.name for each in names if each.name not in addressed]
        tag = after if after and after.who else before or after
        speeches.append(Speech(start, end, tag, addressed, named, reader.listeners_sex(text[start:end])))
    lead = reader.tag_before(text, *gaps[-1]) if text.endswith((":", "：", ",", "，", "—", "-")) else None
    return Noted(text, speeches, [reader.mentions(text, *gap) for gap in gaps], lead)
