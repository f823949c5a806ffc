"""Refuses a text that is mainly in a language which Tenuto would only garble."""

import re
from functools import cache
from typing import Any

from tenuto.errors import LanguageError
from tenuto.language.detection import HAN, LATIN
from tenuto.script import Script

_SAMPLES, _SAMPLE_CHARACTERS = 40, 150
_MIN_BYTES = 40  # of letters, in UTF-8: about ten words in any script
_MIN_CLAUSE_WORDS = 3  # fewer may be an item of a list
_MIN_CLAUSE_LETTERS = 8  # likewise, in other scripts
_MIN_COMMON_WORDS = 5  # different ones with no capital: more than the "de la" and "van der" of names
_MIN_ITEMS, _MAX_ITEM_WORDS = 4, 5  # of a list; the second is a mean
_ITEMS_PER_STOP = 6  # prose has commas too, but fewer
_MAJORITY = 1.5  # times as much as is ours
_MIN_CONFIDENCE = 0.5
_ENGLISH_SHARE = 0.8  # of words in the dictionary, which also holds many short words of other languages
_ONLY_ENGLISH = frozenset({"the", "and", "with", "that", "this", "you", "she", "they", "from", "said"})

_CLAUSE = re.compile(r"[^\n.,;:!?()\"“”«»。，、；：！？（）「」]+")
_ITEM = re.compile(r"[^\n,;，、；]+")
_SENTENCE_END = re.compile(rf"[{LATIN}]{{2}}[\"”’»)]? ?[.!?…]")
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_OTHER_SCRIPT = re.compile(rf"[^\W\d_\x00-\u036f{LATIN}{HAN}Ａ-ｚ]")
_WORD = re.compile(rf"[{LATIN}]+(?:['’][{LATIN}]+)*")
_NOT_PROSE = re.compile(r"(?<!\S)[!-~]*?(?:://|[@_\\=])[!-~]*")  # addresses and code
_NAMES = {
    **{"af": "Afrikaans", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech"},
    **{"cy": "Welsh", "da": "Danish", "de": "German", "el": "Greek", "eo": "Esperanto", "es": "Spanish"},
    **{"et": "Estonian", "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French", "ga": "Irish"},
    **{"he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian"},
    **{"is": "Icelandic", "it": "Italian", "ja": "Japanese", "ko": "Korean", "la": "Latin"},
    **{"lt": "Lithuanian", "lv": "Latvian", "nl": "Dutch", "no": "Norwegian", "pl": "Polish"},
    **{"pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sl": "Slovene"},
    **{"sq": "Albanian", "sr": "Serbian", "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "th": "Thai"},
    **{"tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese"},
}


def refuse_foreign(script: Script) -> None:
    text = _NOT_PROSE.sub(" ", _sample("\n".join(paragraph.text for paragraph in script.paragraphs())))
    if not _is_in_doubt(text) or _is_list(script):
        return
    code, confidence = _detector().classify(text)
    if code in _NAMES and confidence >= _MIN_CONFIDENCE:
        raise LanguageError(
            f"{script.source}: this seems to be {_NAMES[code]}, and Tenuto speaks only English and Mandarin; "
            "to read it as one of those all the same, give --language en or zh"
        )


def _sample(text: str) -> str:
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    starts = (len(text) * number // _SAMPLES for number in range(_SAMPLES))
    return "\n".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


def _is_in_doubt(text: str) -> bool:
    """Whether clauses that are not plainly ours make up most of it.

    A detector only guesses at short lines and lists of names, and one quotation can sway it.
    This also spares ordinary text the second that it takes to load.
    """
    if len(text.encode(errors="replace")) < _MIN_BYTES:
        return False
    ours = doubtful = 0
    common: set[str] = set()  # words, or letters of other scripts, that show it to be prose
    for clause in _CLAUSE.findall(text):
        han, other = ("".join(each.findall(clause)) for each in (_HAN, _OTHER_SCRIPT))
        if _KANA.search(clause):
            han, other = "", other + han
        ours, doubtful = ours + len(han.encode()), doubtful + len(other.encode())
        if len(other) >= _MIN_CLAUSE_LETTERS and not clause.istitle():
            common.update(other)
        words = _WORD.findall(clause)
        if words and (han or _is_english(words)):
            ours += sum(map(len, words))
            continue
        doubtful += sum(map(len, words))
        is_shouted = clause.isupper() and len(words) >= 2 * _MIN_CLAUSE_WORDS
        small = [word for word in words if is_shouted or word[0].islower()]
        if len(words) >= _MIN_CLAUSE_WORDS and len(small) > 1:
            common.update(small)
    return doubtful >= max(_MIN_BYTES, _MAJORITY * ours) and len(common) >= _MIN_COMMON_WORDS


def _is_list(script: Script) -> bool:
    """Whether it is short items that are not sentences, as names and dishes are, in letters that we can say."""
    items = words = stops = 0
    for paragraph in script.paragraphs():
        text = paragraph.text
        if _OTHER_SCRIPT.search(text):
            return False
        lines = len({place.line for place in paragraph.origin.places})  # which a reader may have joined
        items += max(lines, len(_ITEM.findall(text)))
        words += len(_WORD.findall(text))
        stops += len(_SENTENCE_END.findall(text))
    return items >= max(_MIN_ITEMS, _ITEMS_PER_STOP * stops) and words <= _MAX_ITEM_WORDS * items


def _is_english(words: list[str]) -> bool:
    from tenuto.language.english.dictionary import dictionary_for

    stems = [re.split("['’]", word.lower())[0] for word in words]
    return not _ONLY_ENGLISH.isdisjoint(stems) or (
        sum(map(dictionary_for(False).is_common, stems)) >= _ENGLISH_SHARE * len(stems)
    )


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([*_NAMES, "en", "zh", "zxx"])  # the last is "no language"
    return detector
