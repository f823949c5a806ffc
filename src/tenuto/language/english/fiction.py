"""Speech as novels write it: stutters, stretched words and words spelt out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from tenuto.language.english.dictionary import VOWELS, Dictionary, Usage, restress
from tenuto.language.english.normalise.scanner import TextToken
from tenuto.language.english.word_g2p import is_own

_BREAK = r"(?:[-–—]|--| ?(?:…|\.\.\.))"
_SIGN = re.compile(
    r"(?i)([a-z])\1\1|[a-z](?:[-–—…]|\.\.\.)|\b[a-z](?:,? [a-z]){2}\b"
)  # most sentences have none
_STUTTER = re.compile(
    rf"(?i)(?<![\w'])([a-z]{{1,4}})(?=({_BREAK} ?)(?:\1[a-z]{{0,3}}{_BREAK} ?){{0,8}}(\1[a-z']*))"
)
_BROKEN_OFF = re.compile(
    r"(?<![\w'-])(?:[Ww]h|[Tt]hr?|[Cc]h|[BbCcFfGgPp][lr]|[Tt]r|[Ss][klmnpw])(?=—|--|…|\.\.\.)"
)
_NO_STUTTER = re.compile(
    r"(?i)(?:d-day|h-hour|b-boy|t-test|e-(?:edition|enabled)|s-shape|c-clamp|f-flat|z-zero)"
)
_PREFIXES = ("re", "co", "de", "pre", "un", "non", "bi", "mis", "dis")
_HYPHENED = re.compile(r"(?i)(?<![\w'-])[a-z]{1,12}(?:(?<=([a-z]))-\1[a-z]{0,12}){1,12}(?![\w-])")
_TREBLED = re.compile(r"(?i)(?<![\w'])(?=[a-z']{0,20}([a-z])\1\1)[a-z]++(?:'[a-z]++)?(?!\w)")
_NUMERAL = re.compile("(?i)(?:ww)?[mdclxvi]+")
_RUN = re.compile(r"(.)\1+")
_RATHER_SINGLE = (
    "no",
    "so",
    "go",
    "stop",
    "not",
    "hot",
    "lot",
    "is",
    "as",
    "red",
    "hel",
)  # "Stooop" is no stoop
_SPELT = re.compile(
    r"(?<![\w'.-])(?:[A-Z](?:(?:-|,? )[A-Z]){2,40}|[a-z](?:(?:-|,? )[a-z]){2,40})(?![\w']|-\w)"
)
_DIGRAPH = re.compile("[cpstw]h|^[kg]n|^wr|^ps")
_VOWEL = "".join(VOWELS)


class Restored(NamedTuple):
    pieces: list[TextToken]  # as the words that they stand for
    stutters: set[int]  # where those start that are only a word's first sounds
    stretched: set[int]


def restore(text: str, pieces: list[TextToken], lexicon: Dictionary) -> Restored:
    if not _SIGN.search(text):
        return Restored(pieces, set(), set())
    fragments = (*_stutters(text, lexicon), *_BROKEN_OFF.finditer(text))
    stutters = {match.start(): TextToken(*match.span(), match[0], False) for match in fragments}
    stretched = {each.start: each for each in _stretched(text, stutters, lexicon)}
    letters = (
        TextToken(at, at + 1, text[at].upper(), expanded=True)
        for match in _SPELT.finditer(text)
        if len(set(match[0].lower()) - set("-, ")) > 1 and not _is_prose(match[0])
        for at in range(*match.span())
        if text[at].isalpha()
    )
    changes = stutters | {each.start: each for each in letters} | stretched
    ends = {piece.end: index for index, piece in enumerate(pieces)}
    restored, index = [], 0
    while index < len(pieces):
        change = changes.get(pieces[index].start)
        last = ends.get(change.end, -1) if change else -1
        if change and last >= index and not any(piece.given for piece in pieces[index : last + 1]):
            restored.append(change)
            index = last + 1
        else:
            restored.append(pieces[index])
            index += 1
    kept = (
        {piece.start for piece in restored if kind.get(piece.start) is piece}
        for kind in (stutters, stretched)
    )
    return Restored(restored, *kept)


def first_sounds(fragment: str, word: str) -> str:
    """A stutter, from the phonemes of the word that it is trying to begin. A consonant needs a vowel to be heard."""
    plain = restress(word, -2)
    consonants = re.match(f"[^{_VOWEL}]*", plain)
    onset = consonants[0][: len(_DIGRAPH.sub("c", fragment.lower()))] if consonants else ""
    if onset and not re.search("(?i)[aeiou]|.y", fragment):
        return onset + "ə"
    syllable = re.match(f"[^{_VOWEL}]*.ː?", plain)
    return syllable[0] if syllable else plain


def _stutters(text: str, lexicon: Dictionary) -> Iterator[re.Match[str]]:
    for match in _STUTTER.finditer(text):
        fragment, gap, word = match[0].lower(), match[2], match[3]
        has_vowel = re.search("[aeiou]|.y", fragment)
        if (
            fragment in _PREFIXES
            or _NO_STUTTER.match(text, match.start())
            or not re.search("(?i)[aeiouy]", word)
        ):
            continue
        if has_vowel and (word.lower() == fragment or (gap != "-" and lexicon.is_common(fragment))):
            continue
        if has_vowel and len(fragment) > 1 and lexicon.is_common(fragment) and fragment[-1] not in "aeiou":
            continue  # "hat-hating"
        # Inside a sentence, a capital before a word in lower case is a letter: "plan B—but", "a V-veined leaf".
        inside = re.search(r"[a-z.] \Z", text[max(0, match.start() - 2) : match.start()])
        if not (inside and match[0].isupper() and word[0].islower()):
            yield match


def _is_prose(letters: str) -> bool:
    """As in "a, I, a" or "I, I, O"."""
    return "-" not in letters and set(letters) <= set("aIO, ")


def _stretched(text: str, stutters: dict[int, TextToken], lexicon: Dictionary) -> Iterator[TextToken]:
    for match in _TREBLED.finditer(text):
        written = match[0]
        is_numeral = _NUMERAL.fullmatch(written) and written.lower().strip("m")
        if not is_numeral and not (written.isupper() and lexicon.lists(written)):
            word = _plain(written.lower(), lexicon)
            if word or (not written.isupper() and re.search("[aeiouy]", written)):
                word = word or _RUN.sub(lambda run: run[0][: 1 + (len(run[0]) == 2)], written.lower())
                yield TextToken(*match.span(), word.capitalize() if written[0].isupper() else word, False)
    for match in _HYPHENED.finditer(text):
        first, *rest = match[0].lower().split("-")
        whole_words = all(len(part) > 2 and lexicon.lists(part) for part in rest)
        is_compound = first in _PREFIXES or (whole_words and (len(first) == 1 or lexicon.lists(first)))
        if (
            match.start() not in stutters
            and not is_compound
            and (word := _plain(first + "".join(rest), lexicon))
        ):
            yield TextToken(*match.span(), word.capitalize() if match[0][0].isupper() else word, False)


@lru_cache(maxsize=1024)
def _plain(stretched: str, lexicon: Dictionary) -> str | None:
    """The word that is left when each run of a letter is cut to one or two."""
    parts = [run[0] for run in re.finditer(r"(.)\1*", stretched)]
    if sum(len(part) > 1 for part in parts) > 5:
        return None
    single = "".join(part[0] for part in parts)
    if single in _RATHER_SINGLE and lexicon.is_common(single) and not stretched.endswith("sss"):
        return single
    choices = [
        dict.fromkeys((p[:2], p[0]) if p[0] in "eolsfzm" or len(p) == 2 else (p[0], p[:2])) for p in parts
    ]
    words = [word for word in map("".join, product(*choices)) if len(word) > 1]
    doubles = [part for part in parts if len(part) == 2]  # "weeell" is not "weel"
    words.sort(key=lambda word: sum(part not in word for part in doubles))
    stems = {word: word.partition("'")[0] for word in words if not word.endswith("ss") or lexicon.lists(word)}
    known = (word for word, stem in stems.items() if is_own(stem) or lexicon.is_common(stem))
    names = (word for word in words if re.search("[aeiouy]", word) and lexicon.look_up(word, Usage()))
    return next(known, None) or next(names, None)
