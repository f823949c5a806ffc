"""Takes from CMUdict the words that misaki's dictionaries lack, which are mostly names.

    python scripts/reading/make_names.py cmudict.dict

CMUdict is Carnegie Mellon University's Pronouncing Dictionary (BSD-2-Clause).
"""

import argparse
import gzip
import json
import re
from pathlib import Path

from tenuto.language.english.dictionary import NAMES, dictionary_for

ARPABET = {
    "AA": "ɑː", "AE": "æ", "AH": "ʌ", "AH0": "ə", "AO": "ɔː", "AW": "W", "AY": "I", "CH": "ʧ", "DH": "ð", "EH": "ɛ",
    "ER": "ɜːr", "ER0": "ər", "EY": "A", "HH": "h", "IH": "ɪ", "IY": "iː", "IY0": "i", "JH": "ʤ", "NG": "ŋ",
    "OW": "oʊ", "OY": "Y", "SH": "ʃ", "TH": "θ", "UH": "ʊ", "UW": "uː", "Y": "j", "ZH": "ʒ",
}  # fmt: skip


def read_cmudict(path: Path) -> dict[str, list[list[str]]]:
    """Each word's pronunciations, the usual one first."""
    entries: dict[str, list[list[str]]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        word, *phones = line.partition("#")[0].split()
        entries.setdefault(word.partition("(")[0], []).append(phones)
    return entries


def ipa(word: str, phones: list[str]) -> str:
    """As in additions.txt, so that it serves both accents."""
    # British speech tells the vowel of "Ross" from those of "Rawson" and "Rajah", and the spelling shows which.
    spellings = iter(re.findall("[aeiouy][aeiouyw]*r?", word))
    text = ""
    for phone in phones:
        sound = ARPABET.get(phone) or ARPABET.get(phone[:2]) or phone.lower()
        if phone[-1].isdigit() and next(spellings, "") == "o" and phone[:2] in ("AA", "AO"):
            sound = "ɒ"
        text += {"1": "ˈ", "2": "ˌ"}.get(phone[-1], "") + sound
    text = text.replace("ˈ", "ˌ", text.count("ˈ") - 1)
    return re.sub("(?<=[æɒɛɪʊʌːAIWYr])t(?=[ɪi]|ə(?!n))", "ɾ", text).replace("tʃ", "t.ʃ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cmudict", type=Path)
    dictionaries = dictionary_for(False), dictionary_for(True)
    names = {
        word: ipa(word, phones)
        for word, (phones, *_) in read_cmudict(parser.parse_args().cmudict).items()
        if re.fullmatch("(?=.*[aeiouy])[a-z]{3,}", word)
        and any(phone.endswith("1") for phone in phones)
        and not all(
            each.lists(word) or each.lists(word.capitalize()) or each.is_common(word) for each in dictionaries
        )
    }
    NAMES.write_bytes(gzip.compress(json.dumps(names, ensure_ascii=False, separators=",:").encode(), mtime=0))


if __name__ == "__main__":
    main()
