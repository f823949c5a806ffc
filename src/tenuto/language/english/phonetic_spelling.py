"""Reads a word that someone has spelt by its sound, such as "shi-VAWN" or "missle thwait"."""

import re
from collections.abc import Iterator

from tenuto.language.english.dictionary import VOWELS, Dictionary, Usage, dictionary_for, for_kokoro, restress
from tenuto.language.english.ipa import from_entry
from tenuto.language.english.word_g2p import sound_of
from tenuto.language.reading import Reading

_VOWELS = {
    "eye": "aɪ", "igh": "aɪ", "eigh": "eɪ", "air": "ɛər", "ayr": "ɛər", "eer": "ɪər", "ear": "ɪər", "oor": "ʊər",
    "ahr": "ɑːr", "awr": "ɔːr", "ohr": "ɔːr", "oar": "ɔːr", "uhr": "ɜːr", "ar": "ɑːr", "or": "ɔːr", "er": "ɜːr",
    "ir": "ɜːr", "ur": "ɜːr", "ah": "ɑː", "aa": "ɑː", "aw": "ɔː", "au": "ɔː", "ay": "eɪ", "ai": "eɪ", "ey": "eɪ",
    "ee": "iː", "ea": "iː", "eh": "ɛ", "ei": "aɪ", "ew": "uː", "ie": "aɪ", "ih": "ɪ", "oh": "oʊ", "oa": "oʊ",
    "oe": "oʊ", "oo": "uː", "ooh": "uː", "ow": "aʊ", "ou": "aʊ", "oy": "ɔɪ", "oi": "ɔɪ", "ue": "uː", "uh": "ʌ",
    "uu": "ʊ", "uy": "aɪ", "ye": "aɪ", "a": "æ", "e": "ɛ", "i": "ɪ", "o": "ɒ", "u": "ʌ", "y": "ɪ",
}  # fmt: skip
_LONG = {"a": "eɪ", "e": "iː", "i": "aɪ", "o": "oʊ", "u": "uː", "y": "aɪ"}  # before a silent e
_LONG_R = {"ar": "ɛər", "er": "ɪər", "ir": "aɪər", "or": "ɔːr", "ur": "ʊər"}
# A lone vowel that ends a syllable: stressed, unstressed, and the same two at the end of the word.
_OPEN = {
    "a": ("æ", "ə", "ɑː", "ə"), "e": ("ɛ", "ə", "iː", "i"), "i": ("aɪ", "ɪ", "aɪ", "i"),
    "o": ("oʊ", "oʊ", "oʊ", "oʊ"), "u": ("uː", "ə", "uː", "uː"), "y": ("aɪ", "aɪ", "aɪ", "i"),
}  # fmt: skip
_CONSONANTS = {
    "tch": "tʃ", "dge": "dʒ", "ch": "tʃ", "sh": "ʃ", "zh": "ʒ", "th": "θ", "dh": "ð", "ng": "ŋ", "nk": "ŋk",
    "ph": "f", "wh": "w", "kh": "k", "gh": "ɡ", "ck": "k", "qu": "kw", "c": "k", "q": "k", "x": "ks", "j": "dʒ",
    "y": "j",
}  # fmt: skip
_SOUND = re.compile(
    "(?P<vowel>eye|e?igh|(?:a[ihwy]|e[ea]|o[oha]|uh|[aeiou])r(?![aiouyr]|e.)|(?:oo|[aeiou])h(?![aeiou])"
    "|a[awuyi]|e[yeaiw]|ie|o[aeowuyi]|u[euy]|(?<=[^aeiou])ye$|[aeiou]|y(?![aeiou]))"
    "|(?P<syllabic>(?<=[^aeiouyl])le$)|(?P<soft>c(?=[eiy])|(?<=[^g])g(?=e$))"
    r"|tch|dge|[cszdtpwkg]h|n[gk]|ck|qu|(?P<twice>.)(?P=twice)|."
)
_SILENT_E = re.compile("(?<![aeiou])[aeiouy](?:[^aeiouywx]|[ct]h)e$")
_PLAINLY_RESPELT = re.compile("[aeiou]h$|ee|oo$|uu|a[wy]$|^[^aeiouy]*[aeiouy]$")
_SYLLABLE = re.compile(
    r"(?:s?[ptkc][lrwy]?|[bdfgv][lrwy]?|[cstpkzdgw]h[lmrwy]?|s[lmnw]|[hjlmnrswz]y?)?[aeiouy]"
)
_CHUNK = re.compile("[A-Z]{2,}|[A-Z]?[a-z]+|[A-Z]")
_WORD = re.compile(r"(?<![\w'’])[A-Za-z]+(?:[-‐‑–·][A-Za-z]+)*(?!\w)")
_AFFIXES = ("anti", "non", "pro", "ex", "pre", "post", "based", "led", "style", "like")  # as in "non-US"
_MAX_SPACED = 6  # more words than this are a phrase


def readings(text: str, british: bool) -> Iterator[Reading]:
    """Those words of a `say` that ordinary reading would get wrong."""
    lexicon, words = dictionary_for(british), list(_WORD.finditer(text))
    spaced = text.split()
    if re.fullmatch("[A-Za-z ]+", text) and len(spaced) <= _MAX_SPACED and _is_spaced(spaced, lexicon):
        yield Reading(words[0].start(), words[-1].end(), " ".join(spaced).lower(), _word(spaced, lexicon))
        return
    for word in words:
        chunks = _CHUNK.findall(word[0])
        if _marks_stress(chunks, lexicon) or _is_unknown(word[0], chunks, lexicon):
            yield Reading(*word.span(), word[0].lower(), _word(chunks, lexicon))


def _is_spaced(chunks: list[str], lexicon: Dictionary) -> bool:
    """ "shi VAWN", unlike "the WHO" and "vitamin C"."""
    capitals = [chunk for chunk in chunks if chunk.isupper()]
    if any(len(chunk) == 1 or _count(chunk.lower()) > 1 or lexicon.lists(chunk) for chunk in capitals):
        return False
    return all(chunk.isupper() or chunk.islower() for chunk in chunks) and _marks_stress(chunks, lexicon)


def _marks_stress(chunks: list[str], lexicon: Dictionary) -> bool:
    capitals = [chunk for chunk in chunks if chunk.isupper()]
    if not capitals or len(capitals) == len(chunks) or not all(_SYLLABLE.match(x.lower()) for x in capitals):
        return False
    if len(chunks) == 2 and len(capitals[0]) == 1:  # "A-list"
        return False
    affixed = any(chunk.lower() in _AFFIXES for chunk in chunks)
    acronyms = (each for each in capitals if lexicon.lists(each) and (affixed or _count(each.lower()) > 1))
    return not any(acronyms) and all(_count(chunk.lower()) for chunk in chunks if len(chunk) > 2)


def _is_unknown(word: str, chunks: list[str], lexicon: Dictionary) -> bool:
    """A long word with no sign of respelling is more likely a rare one, which the guesser reads better."""
    if not word.islower() or not all(map(_count, chunks)):
        return False
    unknown = [chunk for chunk in chunks if sound_of(chunk, Usage(), lexicon).guessed]
    return any(_count(each) == 1 or re.search("[aiou]h|ee|oo|a[wy]|[^aeiouyl]le$", each) for each in unknown)


def _count(chunk: str) -> int:
    return sum(bool(sound["vowel"] or sound["syllabic"]) for sound in _sounds(chunk))


def _sounds(chunk: str) -> list[re.Match[str]]:
    sounds = list(_SOUND.finditer(chunk))
    silent = sounds[-1][0] == "e" and any(sound["vowel"] for sound in sounds[:-1])
    return sounds[:-1] if silent else sounds


def _word(chunks: list[str], lexicon: Dictionary) -> str:
    """The main stress is on the last chunk in capitals, or else on the first one that cannot be weak."""
    strong = [at for at, chunk in enumerate(chunks) if chunk.isupper()]
    full = (at for at, chunk in enumerate(chunks) if not re.fullmatch("[^aeiouy]*(?:[aeiu]|uh|ih)", chunk))
    main = strong[-1] if strong else next(full, 0)
    phonemes = ""
    for at, chunk in enumerate(chunks):
        sound = _chunk(chunk.lower(), at == main or at in strong, at > main, at == len(chunks) - 1, lexicon)
        sound = sound if at == main else restress(sound, -1 if at in strong else -2)
        if (
            at
            and re.search("(?i)re?$", chunks[at - 1])
            and phonemes[-1] != "ɹ"
            and sound.lstrip("ˈˌ")[0] in VOWELS
        ):
            phonemes += "ɹ"  # British speech sounds an r before a vowel
        doubled = phonemes[-1:] == sound[0] and sound[0] not in VOWELS  # "MIS-sul" has one s
        phonemes += sound[doubled:]
    return for_kokoro(phonemes)


def _chunk(chunk: str, stressed: bool, trailing: bool, last: bool, lexicon: Dictionary) -> str:
    if not _count(chunk):  # "d-VOR-zhak"
        chunk = "er" if "r" in chunk else chunk + "uh"
    weak = not stressed and re.fullmatch("[^aeiouy]*(?:[aeiou][lmnr]|us)", chunk)
    is_word = len(chunk) > 2 and lexicon.lists(chunk) and not weak and not _PLAINLY_RESPELT.search(chunk)
    if is_word or chunk in ("who", "the"):
        known = restress(str(lexicon.look_up(chunk, Usage("VB"))), 2)
        if sum(map(VOWELS.__contains__, re.sub("(?<=[ɪʊ])ə", "", known))) == _count(chunk):
            return known
    sounds = _sounds(chunk)
    vowels = [sound for sound in sounds if sound["vowel"]]
    long = (sound for sound in vowels if len(sound[0]) > 1 and not re.fullmatch("[ui]h|[aeiou]r", sound[0]))
    peak = next(long, vowels[0] if vowels else None)
    ipa = ""
    for sound in sounds:
        if sound["vowel"] and peak:
            is_strong = stressed and sound is peak
            ipa += "ˈ" * is_strong + _vowel(sound, is_strong, trailing or sound.start() > peak.start(), last)
        elif sound["syllabic"]:
            ipa += "əl"
        elif sound["soft"]:
            ipa += "s" if sound[0] == "c" else "dʒ"
        else:
            letters = sound["twice"] or sound[0]
            ipa += _CONSONANTS.get(letters, letters)
        ipa += "" if ipa.endswith("r") else "."
    american = re.sub("(?<=[ɛɪʊ])ər", "r", ipa.replace("aɪər", "aɪ.ər"))
    return from_entry([american, ipa], british=lexicon.british)


def _vowel(sound: re.Match[str], stressed: bool, trailing: bool, last: bool) -> str:
    letters, rest = sound[0], sound.string[sound.end() :]
    if _SILENT_E.match(sound.string, sound.start()):
        return _LONG.get(letters) or _LONG_R.get(letters) or _VOWELS[letters]
    if letters in _OPEN and (not rest or rest[0] in "aeiou"):
        return _OPEN[letters][2 * (last and not rest) + (not stressed)]
    if letters == "y" and len(set(rest)) > 1:
        return "aɪ"
    if not stressed and letters in (
        "uh",
        "er",
        "ir",
        "ur",
        "uhr",
        *("a", "e", "o", "u", "ar", "or") * trailing,
    ):
        return "ə" + "r" * letters.endswith("r")
    if not stressed and last and not rest:
        return {"ah": "ə", "ee": "i", "ie": "i", "ey": "i", "ow": "oʊ"}.get(letters, _VOWELS[letters])
    return _VOWELS[letters]
