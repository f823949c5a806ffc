"""Finds what a text's punctuation asks of the voice: questions that rise, asides, and Mandarin's pauses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tenuto.language.questions import is_yes_no
from tenuto.script import Delivery, Sentence, Unit

_WORTH_A_LOOK = re.compile(r"[?？﹖‽⁇⁈⁉(（\[—―–‒─⸺⸻]|[-－]{2}|\s-\s")
# Not f(x) or friend(s), and not 【设置】, which is a name.
_OPENS_ASIDE = re.compile(r"(?<![A-Za-z0-9])\(|（|\s\[")
_ENDS_CLAUSE = re.compile("[.!?;:]")
_MANDARIN_PAUSE = re.compile("[,;:]")
_MAX_QUESTION = 200  # units


def follow_text(sentences: Sequence[Sentence]) -> tuple[Sentence, ...]:
    return tuple(
        _delivered(each) if each.language == "zh" or _WORTH_A_LOOK.search(each.text) else each
        for each in sentences
    )


def _delivered(sentence: Sentence) -> Sentence:
    units = list(sentence.units)
    closed = [(at, unit.after) for at, unit in enumerate(units) if unit.after not in ("", " ")]
    rises = {at for at, after in closed if "?" in after and is_yes_no(_question(units, at))}
    stops = {at for at, after in closed if _MANDARIN_PAUSE.search(after)}
    stops, aside = stops if sentence.language == "zh" else set(), set[int]()
    dashes = [at for at, _ in closed if at + 1 < len(units) and _is_dash(sentence, at)]
    asides = [*_bracketed(sentence), *zip(dashes, dashes[1:] if len(dashes) == 2 else (), strict=False)]
    for before, last in asides:
        stops |= {before, last}
        aside.update(range(before + 1, last + 1))
    stops = stops.union(dashes) - {-1, len(units) - 1}
    for at in rises | stops | aside:
        units[at] = replace(units[at], delivery=Delivery(at in rises, at in stops, at in aside))
    return replace(sentence, units=tuple(units))


def _question(units: Sequence[Unit], last: int) -> list[Unit]:
    """Without a speech tag before it or within it."""
    # Is it called "Emma"? has its mark outside the quotation.
    is_quoted = "”" not in units[last].after.partition("?")[0]
    found, depth = [units[last]], 0  # going back, 0 is the question's own level of quotation
    for at in range(last - 1, max(-1, last - _MAX_QUESTION), -1):
        if _ENDS_CLAUSE.search(units[at].after):
            break
        depth += units[at].after.count("”") - units[at + 1].before.count("“")
        if depth >= 0 or not is_quoted:
            found.append(units[at])
    return found[::-1]


def _bracketed(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """The unit before each outermost aside, and its last."""
    depth, before = 0, None
    for at, unit in enumerate(sentence.units if _OPENS_ASIDE.search(sentence.text) else ()):
        if not depth and "(" in unit.before:
            opens = _OPENS_ASIDE.search(sentence.text, *_gap(sentence, at - 1))
            before = at - 1 if opens else None
        depth = max(0, depth + unit.before.count("(") - unit.after.count(")"))
        if before is not None and (not depth or at + 1 == len(sentence.units)):
            yield before, at
            before = None


def _is_dash(sentence: Sentence, at: int) -> bool:
    """One that parts two phrases: not a stammer (I—I), a hidden name (Mr. B—) or a link (北京—上海)."""
    unit, following = sentence.units[at : at + 2]
    if "—" not in unit.after:
        return False
    if unit.pinyin:
        start, end = _gap(sentence, at)
        return end - start > 1
    return len(unit.text) > 1 and not following.text.lower().startswith(unit.text.lower())


def _gap(sentence: Sentence, at: int) -> tuple[int, int]:
    """Where in the sentence's text the punctuation after a unit lies. -1 is for that before the first."""
    start = sentence.units[at].offset + len(sentence.units[at].text) if at >= 0 else sentence.offset
    return start - sentence.offset, sentence.units[at + 1].offset - sentence.offset
