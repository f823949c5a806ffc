"""The sound of one spoken word: from the dictionary, from its parts, or guessed."""

import re
from dataclasses import dataclass

from tenuto.language.english.folding import unaccented
from tenuto.language.english.ipa import from_ipa
from tenuto.language.english.lexicon import VOWELS, Lexicon, Usage, restress
from tenuto.language.english.rule import table

# Words that the dictionaries lack or mistake. A bar parts the American from the British.
_OWN = table(
    "rau ɹaʊ, miz mɪz, missus ˈmɪsɪz, messieurs ˈmɛsəɹz|ˈmɛsəz, résumé ˈɹɛzəˌmeɪ|ˈɹɛzjʊmeɪ,"
    "resumé ˈɹɛzəˌmeɪ|ˈɹɛzjʊmeɪ, exposé ˌɛkspoʊˈzeɪ|ɪkˈspəʊzeɪ, rosé ɹoʊˈzeɪ|ˈɹəʊzeɪ, pâté pɑˈteɪ|ˈpateɪ,"
    "cetera ˈsɛɾəɹə|ˈsɛtəɹə, et ɛt, org ɔɹɡ|ɔːɡ, gov ɡʌv"
)
_CLITICS = {"ll": "əl", "ve": "əv", "m": "əm", "n": "ən", "st": "st"}
_CASE_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(frozen=True, slots=True)
class Sound:
    phonemes: str
    guessed: bool = False


def sound_of(word: str, usage: Usage, lexicon: Lexicon) -> Sound:
    """The word is Latin letters, with apostrophes perhaps."""
    if own := _OWN.get(word.lower()):
        return Sound(from_ipa(own.split("|")[-lexicon.british], british=lexicon.british))
    plain = unaccented(word)
    known = lexicon.look_up(plain, usage)
    if known and not (word.endswith("é") and known[-1] not in "Aiː"):  # "lamé" is not "lame"
        return Sound(known)
    if plain.endswith(("in'", "in")) and (full := lexicon.look_up(plain.rstrip("'") + "g", usage)):
        if full.endswith("ŋ") and (plain.endswith("'") or plain.islower()):
            return Sound(full[:-1] + "n")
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
    return Sound(lexicon.guess("".join(c if c <= "ÿ" else unaccented(c) for c in word)), guessed=True)


def _with_apostrophe(word: str, usage: Usage, lexicon: Lexicon) -> Sound:
    stem, _, ending = word.rpartition("'")
    if not stem:
        return sound_of(word, usage, lexicon)
    if ending.lower() not in ("s", "d", "re", *_CLITICS):
        if stem == "O":
            name = sound_of(ending, usage, lexicon)
            return Sound(("Q" if lexicon.british else "O") + name.phonemes, name.guessed)
        return sound_of(stem + ending.lower(), usage, lexicon)
    sound = sound_of(stem, usage, lexicon)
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


def _compound(parts: list[str], lexicon: Lexicon) -> Sound:
    """A word with capitals inside it: iPhone, McBride, OpenAI."""
    spelt = [len(part) == 1 or (part.isupper() and not lexicon.lists(part)) for part in parts]
    sounds = [
        Sound(lexicon.spell(part)) if is_spelt else sound_of(part, Usage(), lexicon)
        for part, is_spelt in zip(parts, spelt, strict=True)
    ]
    phonemes = [sound.phonemes for sound in sounds]
    if parts[0] == "Mc":
        phonemes[0] = "mə" if phonemes[1][0] in "kɡ" else "mək"
    elif not parts[-1].isupper():
        phonemes[1:] = [restress(later, -1) for later in phonemes[1:]]
    return Sound("".join(phonemes), any(sound.guessed for sound in sounds))


def _in_other_spelling(word: str, usage: Usage, lexicon: Lexicon) -> str | None:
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
