"""The sound of one spoken word: from the dictionary, from its parts, or guessed."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from tenuto.language.english.dictionary import VOWELS, Dictionary, Usage, restress
from tenuto.language.english.folding import strip_accents
from tenuto.language.english.ipa import from_ipa

_CLITICS = {"ll": "əl", "ve": "əv", "m": "əm", "n": "ən", "st": "st"}
_CASE_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Sound(NamedTuple):
    phonemes: str
    guessed: bool = False


@lru_cache(maxsize=65536)
def sound_of(word: str, usage: Usage, lexicon: Dictionary) -> Sound:
    """The word is Latin letters, with apostrophes perhaps."""
    if own := _own(word, lexicon):
        return Sound(own)
    plain = strip_accents(word)
    elided = re.fullmatch(
        r"(?!(?:there|where|that|what|who|how|why|she|they|you|we|he|it)')([a-z]+)'d", plain
    )
    if elided and (past := lexicon.look_up(elided[1] + "ed", usage)):  # "plac'd"
        return Sound(past)
    known = lexicon.look_up(plain, usage)
    if known and not (word.endswith("é") and known[-1] not in "Aiː"):  # "lamé" is not "lame"
        return Sound(known)
    if plain.endswith("in'") or (plain.endswith("in") and plain.islower()):
        full = lexicon.look_up(plain.rstrip("'") + "g", usage) or ""
        if full.endswith("ŋ"):
            return Sound(full[:-1] + "n")
    if plain.endswith("ied") and (present := lexicon.look_up(plain[:-3] + "y", usage)):
        return Sound(lexicon.add_ed(present))
    if "'" in word:
        return _with_apostrophe(word.strip("'"), usage, lexicon)
    parts = _CASE_PARTS.findall(plain)
    if len(parts) > 1:
        return _compound(parts, lexicon)
    if not re.search("[aeiouy]", plain.lower()):
        return Sound(lexicon.spell(plain))
    if respelt := _in_other_spelling(plain.lower(), usage, lexicon):
        return Sound(respelt)
    # The model knows the accents of western Europe, and would skip a letter that it does not know.
    return Sound(
        lexicon.guess("".join(c if "ß" <= c <= "ÿ" else strip_accents(c) for c in word)), guessed=True
    )


def is_own(word: str) -> bool:
    return word.lower() in _additions()


def _own(word: str, lexicon: Dictionary) -> str | None:
    for stem in (word.lower(), word.lower().removesuffix("'s")):  # the stem of "Maria's" is an entry too
        if accents := _additions().get(stem):
            ipa = re.sub("r(?![aeiouæɑɒɔəɛɜɪʊʌ])", "", accents[-1]) if lexicon.british else accents[0]
            phonemes = from_ipa(ipa, british=lexicon.british)
            return phonemes if stem == word.lower() else lexicon.add_s(phonemes)
    return None


@cache
def _additions() -> dict[str, list[str]]:
    lines = (files(__package__) / "additions.txt").read_text(encoding="utf-8").splitlines()
    return {word: accents for word, *accents in (line.split() for line in lines if line[0] != "#")}


def _with_apostrophe(word: str, usage: Usage, lexicon: Dictionary) -> Sound:
    stem, _, ending = word.rpartition("'")
    if not stem:
        return sound_of(word, usage, lexicon)
    if ending.lower() not in ("s", "d", "re", *_CLITICS):
        if stem == "O":
            name = sound_of(ending, usage, lexicon)
            return Sound(("Q" if lexicon.british else "O") + name.phonemes, name.guessed)
        return sound_of(stem + ending.lower(), usage, lexicon)
    return with_ending(sound_of(stem, usage, lexicon), ending, lexicon)


def with_ending(sound: Sound, ending: str, lexicon: Dictionary) -> Sound:
    """Adds what follows an apostrophe, such as s, d or ll."""
    phonemes, ending = sound.phonemes, ending.lower()
    if ending == "s":
        phonemes = lexicon.add_s(phonemes)
    elif ending == "d":
        phonemes = lexicon.add_ed(phonemes)
    elif ending == "re":
        phonemes += "ə" if lexicon.british else "əɹ"
    else:
        phonemes += _CLITICS[ending].lstrip("ə") if phonemes[-1] in VOWELS else _CLITICS[ending]
    return Sound(phonemes, sound.guessed)


def _compound(parts: list[str], lexicon: Dictionary) -> Sound:
    """A word with capitals inside it: iPhone, McBride, OpenAI."""
    spelt = [
        len(part) == 1 or (part.isupper() and len(part) < 5 and not lexicon.lists(part)) for part in parts
    ]
    sounds = [
        Sound(lexicon.spell(part)) if is_spelt else sound_of(_uncapped(part, lexicon), Usage(), lexicon)
        for part, is_spelt in zip(parts, spelt, strict=True)
    ]
    phonemes = [sound.phonemes for sound in sounds]
    if parts[0] == "Mc":
        phonemes[0] = "mə" if phonemes[1][0] in "kɡ" else "mək"
    elif not parts[-1].isupper():
        phonemes[1:] = [restress(later, -1) for later in phonemes[1:]]
    return Sound("".join(phonemes), any(sound.guessed for sound in sounds))


def _uncapped(part: str, lexicon: Dictionary) -> str:
    return part.capitalize() if part.isupper() and not lexicon.lists(part) else part


def _in_other_spelling(word: str, usage: Usage, lexicon: Dictionary) -> str | None:
    """Each dictionary favours its own country's spelling."""
    pairs = (
        ("our", "or"),
        ("is(?=e|ing|ation)", "iz"),
        ("tre", "ter"),
        ("ence", "ense"),
        ("ll(?=ed|ing|er)", "l"),
    )
    if lexicon.british:
        pairs = (
            ("or", "our"),
            ("iz(?=e|ing|ation)", "is"),
            ("ter", "tre"),
            ("ense", "ence"),
            ("l(?=ed|ing|er)", "ll"),
        )
    for pattern, replacement in pairs:
        respelt = re.sub(f"(?<=..){pattern}", replacement, word)
        if respelt != word and len(word) > 5 and (known := lexicon.look_up(respelt, usage)):
            return known
    return None
