"""`tenuto read`."""

import json
import unicodedata
from argparse import Namespace

from tenuto.cli.source import report_unspoken, script_from
from tenuto.narrator import Narrator
from tenuto.script import Chapter, Sentence


def run(options: Namespace) -> None:
    script = Narrator(options.voice, lexicon=options.lexicon).read(script_from(options))
    report_unspoken(script)
    if options.json:
        unspoken = [{"text": item.text, **item.place._asdict()} for item in script.unspoken]
        chapters = [{"title": chapter.title, "sentences": _sentences(chapter)} for chapter in script.chapters]
        print(json.dumps({"chapters": chapters, "unspoken": unspoken}, ensure_ascii=False, indent=1))
        return
    for paragraph in script.paragraphs():
        for sentence in paragraph.sentences:
            print("# " * paragraph.heading + _spoken(sentence), _pronunciation(sentence), sep="\n    ")
        print()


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
