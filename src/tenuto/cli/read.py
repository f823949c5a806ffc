"""`tenuto read`."""

import json
import unicodedata
from argparse import Namespace
from collections.abc import Iterator
from functools import lru_cache

from tenuto.cli.input_text import cast_from, numbered_script_from, report_unspoken
from tenuto.cli.read_summary import seconds
from tenuto.language.doubts import Doubt, Occurrence, find_doubts
from tenuto.language.pronunciation import no_collection
from tenuto.narrator import Narrator
from tenuto.script import KEPT_AS_NOTES, Chapter, LeftOut, Script, Sentence

_EXAMPLES = 3  # shown for each reason to leave text out
_EXAMPLE_WIDTH = 70
_TOP_DOUBTS = 20  # shown without --doubts


def run(options: Namespace) -> None:
    _read(*numbered_script_from(options), options)


@no_collection()
def _read(chosen: Script, numbers: list[int], options: Namespace) -> None:
    given = {name: getattr(options, name) for name in ("lexicon", "language", "dialogue")}
    script = Narrator(options.voice, cast=cast_from(options), **given).read(chosen)
    report_unspoken(script)
    if options.json:
        found = _doubts_json(script) if options.doubts else _as_json(script, numbers)
        print(json.dumps(found | _problems_json(script), ensure_ascii=False, indent=1))
        return
    if options.doubts:
        print("\n".join(map(_doubt_line, find_doubts(script))) or "# Nothing is in doubt.")
        return
    for paragraph in script.paragraphs():
        for sentence in paragraph.sentences:
            who = "".join(f"[{_shown(name)}] " for name in _speakers(sentence))
            print("# " * paragraph.heading + who + _spoken(sentence), _pronunciation(sentence), sep="\n    ")
        print()
    # These come last, where a terminal leaves them in view.
    sections = (_chapters(script, numbers), _left_out(script), _unused_entries(script), _top_doubts(script))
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
        "left_out": [
            {"text": each.text, "reason": each.reason, **each.place._asdict()} for each in script.left_out
        ],
        "guessed": [
            _doubt_json(doubt)
            for doubt in find_doubts(script)
            if any(each.unit.guessed for each in doubt.occurrences)
        ],
    }


def _problems_json(script: Script) -> dict[str, object]:
    return {
        "unspoken": [{"text": each.text, **each.place._asdict()} for each in script.unspoken],
        "unused_entries": [{"name": each.name, "where": each.where} for each in script.unused_entries],
    }


def _doubts_json(script: Script) -> dict[str, object]:
    return {
        "doubts": [
            _doubt_json(doubt)
            | {
                "kind": doubt.kind,
                "said": doubt.occurrences[0].said,
                "sentence": doubt.occurrences[0].sentence.text,
                "places": list(map(_place_json, doubt.occurrences)),
            }
            for doubt in find_doubts(script)
        ]
    }


def _doubt_json(doubt: Doubt) -> dict[str, object]:
    place = doubt.occurrences[0].unit.place
    return {"text": doubt.text, "entry": doubt.entry, "count": len(doubt.occurrences), **place._asdict()}


def _place_json(each: Occurrence) -> dict[str, object]:
    return {
        **each.unit.place._asdict(),
        "excerpt": each.excerpt,
        "said": each.said,
        "confidence": round(each.unit.choice.confidence, 3) if each.unit.choice else None,
        "corrections": list(map(each.entry, each.others)),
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


def _unused_entries(script: Script) -> Iterator[str]:
    if script.unused_entries:
        yield "Lexicon entries that match nothing:"
    yield from (f"  {each.where}: {_shown(each.name)}" for each in script.unused_entries)


def _top_doubts(script: Script) -> Iterator[str]:
    if doubts := find_doubts(script):
        yield "# Doubts. Paste these into a file for --lexicon, and mend the wrong ones."
    yield from map(_doubt_line, doubts[:_TOP_DOUBTS])
    if len(doubts) > _TOP_DOUBTS:
        yield f"# --doubts lists all {len(doubts):,}."


def _doubt_line(doubt: Doubt) -> str:
    """A line of a lexicon, with the rest as its comment."""
    first = doubt.occurrences[0]
    said = first.said + "".join(f", not {other}" for other in first.others_said[:1])
    line = f"{doubt.entry}  # {len(doubt.occurrences)}x {doubt.kind}, said {said}; {first.unit.place}"
    # An entry for one place is its own excerpt.
    return _printable(f"{line}: {first.excerpt}" if doubt.is_uniform else line)


def _clock(length: float) -> str:
    minutes, rest = divmod(round(length), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _shown(text: str) -> str:
    """Cut short, and with nothing that a terminal would obey."""
    return _printable(text if len(text) <= _EXAMPLE_WIDTH else text[: _EXAMPLE_WIDTH - 1] + "…")


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _speakers(sentence: Sentence) -> list[str]:
    return list(dict.fromkeys(unit.mark.speaker for unit in sentence.units if unit.mark.speaker))


def _sentences(chapter: Chapter) -> list[dict[str, object]]:
    return [
        {"text": sentence.text, "spoken": _spoken(sentence), "pronunciation": _pronunciation(sentence)}
        | ({"speakers": speakers} if (speakers := _speakers(sentence)) else {})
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


@lru_cache(maxsize=1024)
def _punctuation(gap: str) -> str:
    return "".join(c for c in gap if unicodedata.category(c)[0] in "PZ" and c not in "[]")


def _pronunciation(sentence: Sentence) -> str:
    if sentence.language == "zh":
        return " ".join(unit.pinyin or unit.phonemes for unit in sentence.units)
    return "".join(
        unit.before + (unit.pinyin + " " * (not unit.after) if unit.pinyin else unit.phonemes) + unit.after
        for unit in sentence.units
    )
