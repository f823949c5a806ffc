"""`tenuto read`."""

import json
import unicodedata
from argparse import Namespace
from collections.abc import Iterator

from tenuto.cli.input_text import numbered_script_from, report_unspoken
from tenuto.cli.read_summary import guesses, seconds
from tenuto.narrator import Narrator
from tenuto.script import KEPT_AS_NOTES, Chapter, LeftOut, Script, Sentence

_EXAMPLES = 3  # shown for each reason to leave text out
_EXAMPLE_WIDTH = 70


def run(options: Namespace) -> None:
    chosen, numbers = numbered_script_from(options)
    script = Narrator(options.voice, lexicon=options.lexicon, language=options.language).read(chosen)
    report_unspoken(script)
    if options.json:
        print(json.dumps(_as_json(script, numbers), ensure_ascii=False, indent=1))
        return
    for paragraph in script.paragraphs():
        for sentence in paragraph.sentences:
            print("# " * paragraph.heading + _spoken(sentence), _pronunciation(sentence), sep="\n    ")
        print()
    # These come last, where a terminal leaves them in view.
    sections = (_chapters(script, numbers), _left_out(script), _guesses(script))
    print("\n\n".join(filter(None, map("\n".join, sections))))


def _as_json(script: Script, numbers: list[int]) -> dict[str, object]:
    return {
        "title": script.about.title,
        "author": script.about.author,
        "chapters": [
            {
                "number": number,
                "title": each.title,
                "seconds": round(seconds(each), 1),
                "sentences": _sentences(each),
            }
            for number, each in zip(numbers, script.chapters, strict=True)
        ],
        "unspoken": [{"text": each.text, **each.place._asdict()} for each in script.unspoken],
        "left_out": [
            {"text": each.text, "reason": each.reason, **each.place._asdict()} for each in script.left_out
        ],
        "guessed": [
            {"text": each.text, "entry": each.entry, "count": each.count, **each.place._asdict()}
            for each in guesses(script)
        ],
    }


def _chapters(script: Script, numbers: list[int]) -> Iterator[str]:
    if about := ", by ".join(filter(None, (script.about.title, script.about.author))):
        yield _shown(about)
    lengths = list(map(seconds, script.chapters))
    yield f"Chapters, about {_clock(sum(lengths))} in all:"
    for number, length, chapter in zip(numbers, lengths, script.chapters, strict=True):
        yield f"{number:5}  {_clock(length):>8}  {_shown(chapter.title or f'({chapter.paragraphs[0].text})')}"


def _left_out(script: Script) -> Iterator[str]:
    by_reason: dict[str, list[LeftOut]] = {}
    for item in script.left_out:
        by_reason.setdefault(item.reason, []).append(item)
    if by_reason:
        yield "Left out (--json has it all):"
    for reason, items in by_reason.items():
        yield f"  {reason}: {len(items)}" + " (--notes reads them)" * (reason in KEPT_AS_NOTES)
        yield from (f"    {item.place}: {_shown(item.text)}" for item in items[:_EXAMPLES])


def _guesses(script: Script) -> Iterator[str]:
    if found := guesses(script):
        yield "# Guessed pronunciations. Paste these into a file for --lexicon, and mend the wrong ones."
    yield from (f"{each.entry}  # {each.count}x, first at {each.place}" for each in found)


def _clock(length: float) -> str:
    minutes, rest = divmod(round(length), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _shown(text: str) -> str:
    """Cut short, and with nothing that a terminal would obey."""
    text = text if len(text) <= _EXAMPLE_WIDTH else text[: _EXAMPLE_WIDTH - 1] + "…"
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _sentences(chapter: Chapter) -> list[dict[str, str]]:
    return [
        {"text": sentence.text, "spoken": _spoken(sentence), "pronunciation": _pronunciation(sentence)}
        for paragraph in chapter.paragraphs
        for sentence in paragraph.sentences
    ]


def _spoken(sentence: Sentence) -> str:
    """The sentence with each unit's spoken form in its place, and nothing that goes unsaid but punctuation."""
    parts: list[str] = []
    done = 0
    for unit in sentence.units:
        start = unit.offset - sentence.offset
        gap = _punctuation(sentence.text[done:start])
        touching = parts and not gap and not unit.pinyin and parts[-1][-1].isascii()
        parts += [" " if touching else gap, unit.spoken]
        done = start + len(unit.text)
    return "".join(parts) + _punctuation(sentence.text[done:])


def _punctuation(gap: str) -> str:
    return "".join(c for c in gap if unicodedata.category(c)[0] in "PZ" and c not in "[]")


def _pronunciation(sentence: Sentence) -> str:
    if sentence.language == "zh":
        return " ".join(unit.pinyin or unit.phonemes for unit in sentence.units)
    return "".join(
        unit.before + (unit.pinyin + " " * (not unit.after) if unit.pinyin else unit.phonemes) + unit.after
        for unit in sentence.units
    )
