"""Pinyin syllables in Kokoro v1.0's alphabet: IPA, with a tone arrow after the vowel."""

import unicodedata
from functools import cache

from tenuto.errors import InputError

_ARROWS = {"1": "→", "2": "↗", "3": "↓", "4": "↘", "5": ""}
_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}

# Each initial: its sound, and the finals that can follow it, as pinyin spells them.
_INITIALS = {
    "b": ("p", "a ai an ang ao ei en eng i ian iang iao ie in ing o ong u"),
    "p": ("pʰ", "a ai an ang ao ei en eng i ian iao ie in ing o ou u"),
    "m": ("m", "a ai an ang ao e ei en eng i ian iao ie in ing iu o ou u"),
    "f": ("f", "a an ang ei en eng iao o ou u"),
    "d": ("t", "a ai an ang ao e ei en eng i ia ian iao ie in ing iu ong ou u uan ui un uo"),
    "t": ("tʰ", "a ai an ang ao e ei eng i ian iao ie ing ong ou u uan ui un uo"),
    "n": ("n", "a ai an ang ao e ei en eng i ia ian iang iao ie in ing iu ong ou u uan un uo v ve"),
    "l": ("l", "a ai an ang ao e ei en eng i ia ian iang iao ie in ing iu o ong ou u uan un uo v ve"),
    "g": ("k", "a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo"),
    "k": ("kʰ", "a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo"),
    "h": ("x", "a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo"),
    "j": ("ʨ", "i ia ian iang iao ie in ing iong iu u uan ue un"),
    "q": ("ʨʰ", "i ia ian iang iao ie in ing iong iu u uan ue un"),
    "x": ("ɕ", "i ia ian iang iao ie in ing iong iu u uan ue un"),
    "zh": ("ꭧ", "a ai an ang ao e ei en eng i ong ou u ua uai uan uang ui un uo"),
    "ch": ("ꭧʰ", "a ai an ang ao e en eng i ong ou u ua uai uan uang ui un uo"),
    "sh": ("ʂ", "a ai an ang ao e ei en eng i ou u ua uai uan uang ui un uo"),
    "r": ("ɻ", "an ang ao e en eng i ong ou u ua uan ui un uo"),
    "z": ("ʦ", "a ai an ang ao e ei en eng i ong ou u uan ui un uo"),
    "c": ("ʦʰ", "a ai an ang ao e ei en eng i ong ou u uan ui un uo"),
    "s": ("s", "a ai an ang ao e en eng i ong ou u uan ui un uo"),
    "": ("", "a ai an ang ao e ei en eng ou"),
}

# A dot stands where the tone arrow goes.
_FINALS = {
    "a": "a.", "ai": "ai.", "an": "a.n", "ang": "a.ŋ", "ao": "au.",
    "e": "ɤ.", "ei": "ei.", "en": "ə.n", "eng": "ə.ŋ", "o": "wo.", "ong": "ʊ.ŋ", "ou": "ou.",
    "i": "i.", "ia": "ja.", "ian": "jɛ.n", "iang": "ja.ŋ", "iao": "jau.", "ie": "je.",
    "in": "i.n", "ing": "i.ŋ", "iong": "jʊ.ŋ", "iu": "jou.",
    "u": "u.", "ua": "wa.", "uai": "wai.", "uan": "wa.n", "uang": "wa.ŋ", "ui": "wei.",
    "un": "wə.n", "uo": "wo.", "v": "y.", "van": "ɥɛ.n", "ve": "ɥe.", "vn": "y.n",
}  # fmt: skip

# Syllables that are not an initial plus a final: the y and w spellings, er, and interjections.
# r is the suffix 儿. Kokoro runs a toneless ɚ into the syllable before, whereas ɻ is lost or heard as 日.
_WHOLE = {
    "yi": "i.", "ya": "ja.", "yan": "jɛ.n", "yang": "ja.ŋ", "yao": "jau.", "ye": "je.", "yin": "i.n",
    "ying": "i.ŋ", "yo": "wo.", "yong": "jʊ.ŋ", "you": "jou.",
    "yu": "y.", "yuan": "ɥɛ.n", "yue": "ɥe.", "yun": "y.n",
    "wu": "u.", "wa": "wa.", "wai": "wai.", "wan": "wa.n", "wang": "wa.ŋ", "wei": "wei.",
    "wen": "wə.n", "weng": "wə.ŋ", "wo": "wo.", "wong": "wʊ.ŋ",
    "er": "ɚ.", "r": "ɚ", "o": "ɔ.", "ê": "ɛ.", "m": "m.", "n": "n.", "ng": "ŋ.", "hm": "hm.", "hng": "hŋ.",
}  # fmt: skip


@cache
def _sounds() -> dict[str, str]:
    table = dict(_WHOLE)
    for initial, (sound, finals) in _INITIALS.items():
        for final in finals.split():
            if initial in ("j", "q", "x") and final[0] == "u":
                rest = _FINALS["v" + final[1:]]
            elif initial in ("zh", "ch", "sh", "r", "z", "c", "s") and final == "i":
                rest = "ɨ."
            else:
                rest = _FINALS[final]
            table[initial + final] = sound + rest
    return table


@cache
def phonemes(syllable: str) -> str:
    """`syllable` is tone-numbered, with v for ü."""
    return _sounds()[syllable[:-1]].replace(".", _ARROWS[syllable[-1]])


def number_tone(syllable: str) -> str:
    """Any usual spelling (háng, lu:4, LÜ4, de) as hang2, lv4, de5. It does not check the syllable."""
    letters = unicodedata.normalize("NFD", syllable.lower())
    tones = "".join(_TONE_MARKS.get(letter, "") for letter in letters)
    bare = unicodedata.normalize("NFC", "".join(letter for letter in letters if letter not in _TONE_MARKS))
    bare = bare.replace("u:", "v").replace("ü", "v").replace("ɡ", "g").replace("ɑ", "a")
    if bare[-1:].isdigit():
        bare, tones = bare[:-1], tones + bare[-1].replace("0", "5")
    if bare[:2] in ("jv", "qv", "xv", "yv"):
        bare = bare.replace("v", "u")
    return {"lue": "lve", "nue": "nve"}.get(bare, bare) + (tones or "5")


def from_pinyin(pinyin: str) -> str:
    """Kokoro's phonemes for one word, given as space-parted syllables. Tones are taken as they stand."""
    sounds = []
    for written in pinyin.split():
        syllable = number_tone(written)
        if syllable[:-1] not in _sounds() or syllable[-1] not in _ARROWS:
            raise InputError(
                f'"{written}" is not a pinyin syllable: write syllables like hang2, lv4 or háng, '
                "with a space between them"
            )
        sounds.append(phonemes(syllable))
    if not sounds:
        raise InputError("the pinyin is empty: write syllables like hang2, lv4 or háng")
    return "".join(sounds)
