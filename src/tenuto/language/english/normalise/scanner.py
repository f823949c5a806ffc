"""Cuts folded text into pieces and puts each into words. "-8°C" is three pieces; they are joined later."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tenuto.language.english.dictionary import Dictionary
from tenuto.language.english.elisions import is_elided
from tenuto.language.english.folding import LETTER
from tenuto.language.english.normalise import (
    abbreviations,
    arithmetic,
    codes,
    dates,
    exponents,
    figures,
    measures,
    money,
    ranges,
    roman,
    symbols,
)
from tenuto.language.english.normalise.capitals import say_capitals
from tenuto.language.english.normalise.grouping import regroup
from tenuto.language.english.normalise.rule import FRACTIONS, Say, Spot
from tenuto.language.reading import Reading

_RULES = [
    *money.RULES, *measures.RULES, *dates.RULES, *codes.RULES, *exponents.RULES, *arithmetic.RULES,
    *ranges.RULES, *figures.RULES, *roman.RULES, *abbreviations.RULES, *symbols.RULES,
]  # fmt: skip
_FIGURE = re.compile(f"[0-9{FRACTIONS}⁰¹²³⁴-⁹ⁿ₀-₉⁄/=+−<>^*×÷·⋅∙∗≤≥≠≈]")
_LETTERS = f"[{LETTER}]{{1,48}}"
_WORD = re.compile(rf"(?:(?<![{LETTER}0-9])')?{_LETTERS}(?:'{_LETTERS}){{0,3}}")
_OPEN_QUOTE = rf"(?<![{LETTER}.,!?])'[^']*"
_LATER_CLOSE = r".*[,.!?]'"
# A rule can tell from such a word's letters alone whether it applies, so most words need try none.
_NEXT = re.compile(
    r"(?P<plain>(?<![\w'/+*=<>×−])(?:[A-Za-z][a-z]{1,47}|a(?! [-–−*/^·≤≥≠≈÷!]))(?=[ ,;!?”—]|(?P<stop>\.)[\"”]?$))"
    r"|(?!\.[\"”]?$)[^\s,;?“]"
)


class TextToken(NamedTuple):
    start: int
    end: int
    spoken: str
    expanded: bool  # by a rule; otherwise it is one word, as written but for its case
    given: Reading | None = None  # the author's own pronunciation


def scan(text: str, lexicon: Dictionary, given: Sequence[TextToken] = ()) -> Iterator[TextToken]:
    """No piece reaches into a given one, but rules still see it: "Dr." needs the name that follows."""
    has_figures = bool(_FIGURE.search(text))
    text = regroup(text) if has_figures else text
    waiting = list(reversed(given))
    at = address_end = 0
    while found := _NEXT.search(text, at):
        at, limit = found.start(), waiting[-1].start if waiting else len(text)
        if (
            found["plain"]
            and address_end <= at
            and found.end() <= limit
            and not _has_rule(found[0] + (found["stop"] or ""), has_figures)
        ):
            yield TextToken(at, at := found.end(), found[0], expanded=False)
            continue
        if at >= address_end and (address := symbols.ADDRESS.match(text, at)):
            address_end = address.end()
        piece: TextToken | None
        if at >= limit:
            piece = waiting.pop()
        elif at < address_end and (part := symbols.ADDRESS_PART.match(text, at, min(limit, address_end))):
            piece = TextToken(at, part.end(), symbols.say_address_part(part[0], lexicon), expanded=True)
        else:
            piece = _by_rule(text, at, limit, lexicon.british, has_figures) or _word(text, at, limit, lexicon)
        if piece and piece.spoken:
            yield piece
        at = piece.end if piece else at + 1


@cache
def _rules(has_figures: bool) -> list[tuple[re.Pattern[str], Say]]:
    """Most sentences have no figures, and need neither try nor compile most of the rules."""
    return [(re.compile(rule.pattern), rule.say) for rule in _RULES if has_figures or rule.in_prose]


@lru_cache(maxsize=65536)
def _has_rule(word: str, has_figures: bool) -> bool:
    return any(pattern.match(word) for pattern, _ in _rules(has_figures))


def _by_rule(text: str, at: int, limit: int, british: bool, has_figures: bool) -> TextToken | None:
    for pattern, say in _rules(has_figures):
        match = pattern.match(text, at)
        if match and match.end() > limit:
            match = pattern.match(text, at, limit)
        if match and (spoken := say(Spot(match, british))) is not None:
            return TextToken(at, match.end(), spoken, expanded=True)
    return None


def _word(text: str, at: int, limit: int, lexicon: Dictionary) -> TextToken | None:
    match = _WORD.match(text, at, limit)
    if not match:
        return None
    word, end, spot = match[0], match.end(), Spot(match, lexicon.british)
    if word[0] == "'" and not _starts_with_apostrophe(word, spot, lexicon):
        return None
    if text.startswith("'", end, limit) and _ends_in_apostrophe(word, spot, lexicon):
        word, end = word + "'", end + 1
    stem = re.sub(r"(?:'[sS]?|s)$", "", word)
    if len(stem) > 1 and stem.isupper():
        spoken = say_capitals(word.strip("'"), spot, lexicon)
        return TextToken(at, end, spoken, expanded=" " in spoken)
    # A letter against a digit is a name, as in "4a" or "I-95".
    if len(word) == 1 and (spot.follows("[0-9]") or spot.precedes("-?[0-9]")):
        return TextToken(at, end, word.upper() if word.isascii() else word, expanded=word.isascii())
    return TextToken(at, end, word, expanded=False)


def _starts_with_apostrophe(word: str, spot: Spot, lexicon: Dictionary) -> bool:
    """As in "'tis" and "tell 'im", and unlike an opening quote."""
    if word != "'n" and spot.precedes(rf"'(?![{LETTER}])") and not spot.follows(_OPEN_QUOTE):
        return False  # the letter 'e'
    if word[1:].isupper() and len(word) > 2:
        return False
    return lexicon.lists(word.lower()) or is_elided(word, lexicon, may_be_quote=True)


def _ends_in_apostrophe(word: str, spot: Spot, lexicon: Dictionary) -> bool:
    """As in "the boys' room" and "nothin'", and unlike a closing quote."""
    if len(word) > 1 and word.isupper() and not word.endswith(("IN", "S")):
        return False
    goes_on = bool(spot.precedes(rf"' [{LETTER}]"))
    is_free = not spot.follows(_OPEN_QUOTE) or bool(goes_on and spot.precedes(_LATER_CLOSE))
    if spot.follows("'") and not is_free:  # the word 'an'
        return False
    if goes_on and word.endswith("s") and not spot.follows(_OPEN_QUOTE):
        return True
    return is_elided(word + "'", lexicon, may_be_quote=not (is_free and goes_on))
