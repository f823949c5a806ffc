"""Lists the common words whose American sound differs from every one of CMUdict's.

    python scripts/reading/audit_dictionary.py cmudict.dict words.txt

words.txt has a word on each line, the commonest first; the audit used the English list of the wordfreq package.
Weak vowels, secondary stress and the mergers of American accents are ignored. Either dictionary may be the one that
is wrong, and what is ours to mend goes into additions.txt.
"""

import argparse
import re
from itertools import islice
from pathlib import Path

from make_names import ipa, read_cmudict

from tenuto.language.english import from_ipa
from tenuto.language.english.dictionary import Usage, dictionary_for, restress
from tenuto.language.english.heteronyms import table
from tenuto.language.english.word_g2p import sound_of

# In order: what does not count as a difference.
MERGERS = (
    ("ˌ", ""), ("[ɾʔT]", "t"), ("[ɔO](?=ɹ)|ɔ", "ɑ"), ("ŋ(?=[kɡ])", "n"), ("hw", "w"), ("æɹ", "ɛɹ"), ("i(?=[ɹŋ])", "ɪ"),
    ("uɹ", "ʊɹ"), ("nʧ", "nʃ"), ("nts", "ns"), ("(?<=[tdnl])j(?=ˈ?[uʊ])", ""), ("(?<!ˈ)[iuæɑɛɜɪʊʌOᵊᵻɐ]", "ə"),
    ("ə[wj](?=[ˈəAI])", "ə"), ("jə", "ə"), ("ə(?=[lnɹm])", ""), (r"(.)\1", r"\1"),
)  # fmt: skip


def outline(phonemes: str) -> str:
    phonemes = restress(phonemes, 2)
    for pattern, replacement in MERGERS:
        phonemes = re.sub(pattern, replacement, phonemes)
    return phonemes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cmudict", type=Path)
    parser.add_argument("words", type=Path)
    parser.add_argument("--count", type=int, default=20000)
    options = parser.parse_args()
    theirs, lexicon = read_cmudict(options.cmudict), dictionary_for(False)
    words = (word for word in options.words.read_text(encoding="utf-8").split() if len(word) > 2)
    shared = (
        word for word in words if word in theirs and word not in table() and lexicon.look_up(word, Usage())
    )
    for word in islice(shared, options.count):
        ours = [sound_of(form, Usage(), lexicon).phonemes for form in (word, word.capitalize())]
        others = [from_ipa(ipa(word, phones)) for phones in theirs[word]]
        if set(map(outline, ours)).isdisjoint(map(outline, others)):
            print(word, ours[0], *others, sep="\t")


if __name__ == "__main__":
    main()
