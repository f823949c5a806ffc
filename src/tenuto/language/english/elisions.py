"""Words with an apostrophe for what dialect or verse leaves out: 'im, ol', ev'ry, t'other."""

import re

from tenuto.language.english.dictionary import VOWELS, Dictionary, Usage, restress
from tenuto.language.english.ipa import from_entry

_STANDS_FOR = {"th'": "the", "t'": "to", "tho'": "though", "thro'": "through", "altho'": "although"}
_IRREGULAR = {
    "'e": "i", "'er": "ər", "'im": "ɪm", "'ee": "i", "'n": "ən", "'n'": "ən", "'un": "ən", "'uns": "ənz",
    "'m": "əm", "'t": "ət", "'cause": "kəz", "'cos": "kəz", "'bout": "ˈbaʊt", "a'": "ˈɔː", "an'": "ən",
    "d'": "də", "don'": "ˈdoʊn", "fo'": "ˈfoʊ", "gi'": "ɡɪ", "ha'": "hə", "i'": "ɪ", "jus'": "dʒʌs",
    "mo'": "ˈmoʊ", "o'": "ə", "p'raps": "ˈpræps", "po'": "ˈpoʊ", "sho'": "ˈʃoʊ", "tha'": "ðæ", "wi'": "wɪ",
    "y'": "jə", "yo'": "joʊ", "'ud": "əd", "'ull": "əl", "'ve": "əv", "'re": "ər", "on'y": "ˈoʊni", "upo'": "əˈpɒ",
    "tha'rt": "ðɑːrt", "tha'lt": "ðælt", "c'n": "kən",
}  # fmt: skip
_FIRST_SYLLABLES = ("a", "be", "e", "ex", "re", "su", "ap", "op", "un", "in", "de")  # 'fraid, 'fore, 'scuse
_ALSO_WORDS = ("'ow", "'ave", "'ere", "'ad", "'oo", "'ead", "'em", "'tis", "'fore", "'scuse", "'n", "'n'")
_LEADERS = {"d": "d", "t": "t", "th": "ð", "y": "j"}  # d'you, t'other, th'old, y'know
_FIRST_VOWEL = re.compile(f"[^{''.join(VOWELS)}ˈˌ]*ˌ?[{''.join(VOWELS)}]ː?k?")


def is_elided(word: str, lexicon: Dictionary, *, may_be_quote: bool) -> bool:
    """Whether the apostrophe at the word's edge is its own. Beside an ordinary word it may be a quotation mark."""
    if word == "'er":  # unlike 'Er, no'
        return True
    word = word.lower()
    bare = word.strip("'")
    if word in (*_STANDS_FOR, *_ALSO_WORDS) or (word in _IRREGULAR and not lexicon.is_common(bare)):
        return True
    is_ordinary = lexicon.lists(bare) if word[0] == "'" else lexicon.look_up(bare, Usage())
    return not (may_be_quote and is_ordinary) and bool(sound(word, Usage(), lexicon))


def sound(word: str, usage: Usage, lexicon: Dictionary) -> str | None:
    """For a word in lower case, if the dictionary has it with its letters put back."""
    if word in _STANDS_FOR:
        return lexicon.look_up(_STANDS_FOR[word], usage)
    if word in _IRREGULAR:
        return _as_marked(_IRREGULAR[word], lexicon)
    if lexicon.lists(word):
        return None
    if word.startswith("'"):
        return _without_start(word[1:], usage, lexicon)
    if word.endswith("'"):
        return _without_end(word[:-1], usage, lexicon)
    head, _, tail = word.partition("'")
    if (
        head in _LEADERS
        and lexicon.is_common(tail)
        and len(tail) > 1
        and (rest := lexicon.look_up(tail, usage))
    ):
        return _LEADERS[head] + ("" if rest.lstrip("ˈˌ")[0] in (*VOWELS, "j") else "ə") + rest
    if re.search("'(?:s|d|m|t|ll|ve|re)$", word) or (tail == "n" and len(head) > 3 and lexicon.lists(head)):
        return None
    fillings = (word.replace("'", letters) for letters in ("h", "e", "i", "o", "a", "u", "l", "up", "ur"))
    return next((lexicon.look_up(full, usage) for full in fillings if lexicon.is_common(full)), None)


def _as_marked(ipa: str, lexicon: Dictionary) -> str:
    phonemes = from_entry([ipa], british=lexicon.british)
    return phonemes if "ˈ" in ipa else restress(phonemes, -2)


def _without_start(rest: str, usage: Usage, lexicon: Dictionary) -> str | None:
    if len(rest) < 2:
        return None
    if rest[0] in "aeiou":
        dropped = (
            lexicon.look_up(full, usage) for full in ("h" + rest, "wh" + rest) if _is_word(full, lexicon)
        )
        return next((whole.removeprefix("h") for whole in dropped if whole and whole[0] != "w"), None)
    for whole in (
        lexicon.look_up(start + rest, usage) for start in _FIRST_SYLLABLES if lexicon.is_common(start + rest)
    ):
        if whole and (first := _FIRST_VOWEL.match(whole)) and "ˈ" in whole[first.end() :]:
            return whole[first.end() - (first[0][-1] == "k" and rest[0] in "ckq") :]
    return None


def _without_end(start: str, usage: Usage, lexicon: Dictionary) -> str | None:
    if start.endswith("in") and (whole := lexicon.look_up(start + "g", usage)) and whole.endswith("ŋ"):
        return whole[:-1] + "n"
    if start.endswith("s") and len(start) > 4 and _is_word(start, lexicon):  # "the boys' room"
        return None
    for letter in "dtf" if len(start) > 1 and start[-1] not in "aeiouy" else "":
        whole = lexicon.look_up(start + letter, usage) if lexicon.lists(start + letter) else None
        if whole and whole.endswith(letter):
            return whole[:-1]
    return None


def _is_word(word: str, lexicon: Dictionary) -> bool:
    return lexicon.is_common(word.partition("'")[0]) or lexicon.lists(word.capitalize())
