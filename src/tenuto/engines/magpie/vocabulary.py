"""Rebuilds NeMo's English and Mandarin vocabularies, which an archive stores only as dictionaries.

The vocabularies of all its languages lie end to end, so those in front of ours must be counted too.
"""

import re
import string
import unicodedata
from typing import Any, TypedDict

from tenuto.engines.magpie.nemo_archive import NemoArchive, require, setting

_PUNCTUATION = ',.!?-:;/"()[]{}'
_OWN_PUNCTUATION = {"en-US": "", "es-ES": "«»‹›¿¡", "de-DE": "«»‹›„“‚‘‒–—"}
_CHINESE_PUNCTUATION = "，。？！；：、‘’“”（）【】「」《》"
_BYTE_TOKENS = 384  # ByT5's
# By the rows of a published text table, where Japanese starts. It is the first vocabulary that we cannot count.
_JAPANESE_OFFSETS = {2362: 458, 3359: 842}
_MISFIT = "its dictionaries do not fit its text table"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ÿ"
_ENTRY = re.compile(rf"^([{_LETTERS}']\S*)[^\S\n]+(\S.*)", re.MULTILINE)


class LanguageVocabulary(TypedDict):
    """One language. It is plain JSON, so that a fine-tuned model can keep it."""

    ids: dict[str, int]  # by symbol
    sounds: dict[str, str]  # by word in capitals, or by toneless syllable; symbols are parted by spaces
    letters: dict[str, str]  # the symbol of each capital letter, and of each tone
    padded: bool  # a chunk opens and closes with a space


def read(archive: NemoArchive, rows: int) -> dict[str, Any]:
    """`eos`, and a LanguageVocabulary under `en` and `zh` if the model has them."""
    found: dict[str, Any] = {"eos": rows - 1}
    offset = 0
    for values in archive.config["text_tokenizers"].values():
        kind, language = setting(values, "_target_").rpartition(".")[2], None
        if kind == "IPATokenizer" and setting(values, "locale", "en-US") in _OWN_PUNCTUATION:
            symbols, sounds, letters = _ipa(archive, values)
            language = "en" if setting(values, "locale", "en-US") == "en-US" else None
        elif kind == "ChinesePhonemesTokenizer":
            symbols, sounds, letters = _chinese(archive, values)
            language = "zh"
        elif "byt5" in setting(values, "pretrained_model"):
            offset += _BYTE_TOKENS
            continue
        else:
            if kind == "JapanesePhonemeTokenizer":
                require(offset == _JAPANESE_OFFSETS.get(rows, offset), _MISFIT)
            break  # its size is unknown, and so is the place of any after it
        if language and language not in found:
            ids = {symbol: offset + index for index, symbol in enumerate(symbols)}
            padded = bool(values.get("pad_with_space"))
            found[language] = LanguageVocabulary(ids=ids, sounds=sounds, letters=letters, padded=padded)
        offset += len(symbols) + 2 + (values.get("add_blank_at") is not None)  # padding, unknown, blank
    else:
        require(offset == rows - 2, _MISFIT)
    require(offset <= rows - 2 and len(found) > 1, "it has no English or Mandarin vocabulary that fits")
    return found


def _ipa(archive: NemoArchive, values: dict[str, Any]) -> tuple[list[str], dict[str, str], dict[str, str]]:
    require(not values.get("fixed_vocab"), "it has a fixed vocabulary")
    g2p = values["g2p"]
    case, prefix = setting(g2p, "grapheme_case", "upper"), setting(g2p, "grapheme_prefix")
    ignored = r"\s" if g2p.get("use_stresses", True) else r"[\sˈˌ]"
    readings: dict[str, list[str]] = {}
    for word, sounds in _ENTRY.findall(unicodedata.normalize("NFC", _text(archive, g2p, "phoneme_dict"))):
        readings.setdefault(re.sub(r"\([0-9]+\)", "", word), []).append(re.sub(ignored, "", sounds))

    symbols = set("".join(each for sounds in readings.values() for each in sounds))
    letters = {}
    if g2p.get("use_chars") or g2p.get("phoneme_probability") is not None:
        written = set(re.findall(rf"[{_LETTERS}\d]", _cased("".join(readings), case)))
        symbols |= {prefix + letter for letter in written}
        letters = {letter.upper(): prefix + letter for letter in sorted(written)}
    if values.get("apostrophe"):
        symbols.add("'")
    own = _OWN_PUNCTUATION[setting(values, "locale", "en-US")] * bool(
        values.get("locale_specific_punct", True)
    )
    symbols.update(_punctuation(values, _PUNCTUATION + own))

    # Where the dictionary cannot choose, the front end's reading is used.
    unsure = set(_text(archive, g2p, "heteronyms").upper().split()) if g2p.get("heteronyms") else set()
    if g2p.get("ignore_ambiguous_words", True):
        unsure |= {word.upper() for word, sounds in readings.items() if len(sounds) > 1}
    words = {word.upper(): " ".join(sounds[0]) for word, sounds in readings.items()} | dict.fromkeys(
        unsure, ""
    )
    return [*sorted(symbols), " ", *_silence(values)], words, letters


def _chinese(
    archive: NemoArchive, values: dict[str, Any]
) -> tuple[list[str], dict[str, str], dict[str, str]]:
    g2p = values["g2p"]
    prefix, tone = (setting(g2p, key) if key in g2p else "#" for key in ("phoneme_prefix", "tone_prefix"))
    syllables = {}
    for line in _text(archive, g2p, "phoneme_dict").splitlines():
        if line.strip() and not line.startswith(";;;"):
            syllable, sounds = line.split("\t")[:2]
            cased = _cased(sounds, setting(g2p, "phoneme_case", "upper"))
            syllables[syllable.lower()] = " ".join(prefix + sound for sound in cased.split())
    tones = {digit: tone + digit for digit in "12345"}
    case = setting(g2p, "ascii_letter_case", "lower")
    written = sorted(set(_cased(string.ascii_letters, case)))
    letters = {letter: setting(g2p, "ascii_letter_prefix") + letter for letter in written}
    symbols = [
        " ",
        *_silence(values),
        *sorted(set(" ".join(syllables.values()).split())),
        *tones.values(),
        *letters.values(),
        *"'" * bool(values.get("apostrophe", True)),
        *_punctuation(values, _CHINESE_PUNCTUATION + _PUNCTUATION),
    ]
    return symbols, syllables, tones | {letter.upper(): symbol for letter, symbol in letters.items()}


def _text(archive: NemoArchive, values: dict[str, Any], key: str) -> str:
    return archive.read(setting(values, key)).decode()


def _cased(text: str, case: str) -> str:
    return text.upper() if case == "upper" else text.lower() if case == "lower" else text


def _silence(values: dict[str, Any]) -> list[str]:
    return [setting(values, "silence")] if values.get("silence") is not None else []


def _punctuation(values: dict[str, Any], usual: str) -> list[str]:
    given = values.get("non_default_punct_list")
    return list(usual if given is None else given) if values.get("punct", True) else []
