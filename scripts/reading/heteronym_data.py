"""Labelled heteronyms, each in the training, development or held-back part by a hash of its sentence."""

import csv
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tenuto.documents import parse
from tenuto.language import pronounce
from tenuto.language.english.dictionary import dictionary_for, for_kokoro
from tenuto.language.english.heteronyms import sounds, table

WRITTEN = Path(__file__).with_name("heteronym_sentences.txt")
_LABEL = re.compile(r"(?<=[A-Za-z])/([a-z]+)")
# Wikipedia Homograph Data's readings, where the ending of its name for one is not our name.
_NAMES = """
aged past, august month, axes_nou lines, axes_nou-vrb tools, bass music, bass_corp fish, blessed_vrb past,
bologna_geo name, bologna noun, bow_nou-knot knot, bow_nou-ship bend, celtic adj, celtic_adj-nou-sports name,
content_adj-nou-vrb adj, correlate_nou-vrb verb, dove noun, dove_vrb past, intrigue_nou-vrb verb, jesus noun,
jesus_es name, job noun, job_bible name, lead_nou metal, lead_nou-vrb guide, learned_vrb past, mate noun,
mate_nou drink, minute noun, mobile adj, mobile_geo name, moped_vrb past, polish shine, polish_geo nation,
ravel_nou verb, reading_en verb, reading_geo name, read_past past, read_present base, rerelease noun, rodeo noun,
rodeo_geo name, row_1 line, row_2 quarrel, sake noun, sake_jp drink, tear_nou drop, tear_vrb rip, wound_vrb past,
affect verb, compress verb, isolate verb, sow verb, transform verb
"""


class Example(NamedTuple):
    text: str
    start: int
    form: str  # the word in lower case
    reading: str  # its name in heteronyms.txt

    @property
    def part(self) -> str:
        return {0: "held back", 1: "development"}.get(zlib.crc32(self.text.encode()) % 10, "training")


def wikipedia(path: Path) -> Iterator[Example]:
    """From the training split of Wikipedia Homograph Data, its files joined under one header."""
    names = dict(pair.split() for pair in _NAMES.split(","))
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            text, form, label = row["sentence"], row["homograph"], row["wordid"]
            ours = [
                name
                for name in table()[form].readings
                if name[:3] in label.replace("vrb", "ver")[len(form) :]
            ]
            start = len(text.encode()[: int(row["start"])].decode())
            yield Example(text, start, form, names.get(label) or ours[0])


def written() -> Iterator[Example]:
    for line in WRITTEN.read_text(encoding="utf-8").splitlines():
        for label in () if line.startswith("#") else _LABEL.finditer(line):
            word = re.search(r"([A-Za-z]+)(?:'s)?$", _LABEL.sub("", line[: label.start()]))
            yield Example(_LABEL.sub("", line), word.start(), word[1].lower(), label[1])


def judge(example: Example) -> tuple[bool, float]:
    """Whether the whole front end gives the word its labelled sound, and how sure it is."""
    text = example.text.translate(str.maketrans("[]{}*_", "()()  "))  # plain text, not marks
    script = pronounce(parse(text), main="en")
    units = (unit for sentence in script.sentences() for unit in sentence.units)
    # The reader may tidy the text, so the word is found by counting its spellings.
    skipped = example.text[: example.start].lower().count(example.form)
    unit = [unit for unit in units for _ in range(unit.text.lower().count(example.form))][skipped]
    by_name = {name: for_kokoro(sound) for name, sound in sounds(example.form, dictionary_for(False)).items()}
    if unit.text.lower() != example.form:  # a compound may have lowered its stress
        by_name = {name: sound.replace("ˈ", "ˌ") for name, sound in by_name.items()}
        heard = [sound for sound in by_name.values() if sound in unit.phonemes.replace("ˈ", "ˌ")]
        right = max(heard, key=len, default="") == by_name[example.reading]
    else:
        right = unit.phonemes == by_name[example.reading]
    return right, unit.choice.confidence if unit.choice else 1.0
