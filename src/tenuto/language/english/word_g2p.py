"""The sound of one spoken word: from the dictionary, from its parts, or guessed."""

import re
from functools import lru_cache
from typing import NamedTuple

from tenuto.language.english import elisions
from tenuto.language.english.dictionary import VOWELS, Dictionary, Usage, additions, restress
from tenuto.language.english.folding import strip_accents
from tenuto.language.english.ipa import from_entry

_CLITICS = {"ll": "əl", "ve": "əv", "m": "əm", "n": "ən", "st": "st"}
_PREFIXES = {"un": "ʌn", "re": "riː", "mis": "mɪs", "over": "oʊvər", "under": "ʌndər"}
_SUFFIXES = {"est": "ɪst", "eth": "ɪθ", "er": "ər", "ish": "ɪʃ", "ness": "nəs", "less": "ləs", "ful": "fəl"}
_WORN_ENDINGS = (
    ("ham", "h?ˌ?[æa]m", "əm"), ("combe", "kˌ?[uOQ]ː?m", "kəm"), ("leigh", "lˌ?A", "li"), ("is", "iz", "ɪs"),
)  # fmt: skip
_CASE_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Sound(NamedTuple):
    phonemes: str
    guessed: bool = False


@lru_cache(maxsize=65536)
def sound_of(word: str, usage: Usage, lexicon: Dictionary) -> Sound:
    """The word is Latin letters, with apostrophes perhaps."""
    if own := lexicon.own(word):
        return Sound(own)
    if word.lower().endswith("'s") and (own := lexicon.own(word[:-2])):  # the dictionary has "Maria's" too
        return Sound(lexicon.add_s(own))
    plain = strip_accents(word)
    elided = re.fullmatch(
        r"(?!(?:there|where|that|what|who|how|why|she|they|you|we|he|it)')([a-z]+)'d", plain
    )
    if elided and (past := lexicon.look_up(elided[1] + "ed", usage)):  # "plac'd"
        return Sound(past)
    if "'" in word and (dialect := elisions.sound(plain.lower(), usage, lexicon)):
        return Sound(dialect)
    if plain == word and word.istitle() and not _is_listed(plain, lexicon) and (name := lexicon.name(plain)):
        return Sound(name)  # before "Phyllis" is taken for a plural
    known = lexicon.look_up(plain, usage)
    if known and not (word.endswith("é") and known[-1] not in "Aiː"):  # "lamé" is not "lame"
        return Sound(known)
    if plain.endswith("in") and plain.islower() and (dialect := elisions.sound(plain + "'", usage, lexicon)):
        return Sound(dialect)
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
    if name := (not word.endswith("é") and lexicon.name(plain)) or _inflected_name(word, lexicon):
        return Sound(name)
    if derived := _derived(word, lexicon):
        return Sound(derived)
    # The model knows the accents of western Europe, and would skip a letter that it does not know.
    guess = lexicon.guess("".join(c if "ß" <= c <= "ÿ" else strip_accents(c) for c in word))
    return Sound(_as_place_name(word, guess) if word.istitle() else guess, guessed=True)


def _derived(word: str, lexicon: Dictionary) -> str | None:
    """A checked word in lower case with an affix that leaves its sound alone: "wickedest", "reechoed"."""
    for prefix, sound in _PREFIXES.items():
        rest = word.removeprefix(prefix)
        if rest != word and len(rest) > 3 and lexicon.is_common(rest):
            known = sound_of(rest, Usage("VB"), lexicon)
            if not known.guessed:
                return restress(from_entry([sound], british=lexicon.british), -1) + known.phonemes
    for suffix, sound in _SUFFIXES.items():
        base = word.removesuffix(suffix)
        if base == word or len(base) < 4 or not base.islower():
            continue
        stems = [base + "e", base] if suffix[0] in "ei" else [base]
        for stem in (*stems, base[:-1] + "y" if base[-1] == "i" else base):
            if lexicon.is_common(stem) and not (known := sound_of(stem, Usage("JJ"), lexicon)).guessed:
                links = suffix[0] in "ei" and stem.endswith(("r", "re")) and known.phonemes[-1] != "ɹ"
                return (
                    known.phonemes + "ɹ" * links + restress(from_entry([sound], british=lexicon.british), -2)
                )
    return None


def _as_place_name(word: str, guess: str) -> str:
    """The model gives a full vowel to endings that English names have worn down: Havisham, Boscombe."""
    for written, guessed, said in _WORN_ENDINGS:
        if word.endswith(written) and len(word) > len(written) + 2:
            worn = re.sub(f"{guessed}$", said, guess)
            return worn if "ˈ" in worn else guess
    return guess


def _is_listed(word: str, lexicon: Dictionary) -> bool:
    return lexicon.lists(word) or lexicon.lists(word.lower()) or lexicon.is_common(word.lower())


def _inflected_name(word: str, lexicon: Dictionary) -> str | None:
    """As in "the Lydgates"."""
    name = lexicon.name(word[:-1]) if word.istitle() and re.search("[^aiosu]s$", word) else None
    return name and lexicon.add_s(name)


def is_own(word: str) -> bool:
    return word.lower() in additions() or word.capitalize() in additions()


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
    if parts[0] == "Mc" or (parts[0] == "Mac" and not lexicon.is_common(parts[1].lower())):  # not MacBook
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
