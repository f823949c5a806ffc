"""Roman numerals, which are read as numbers only where they cannot be words or initials."""

import re
from itertools import pairwise

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.rule import END, FUNCTION_WORD, Rules, Spot

RULES = Rules(in_prose=True)

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_WELL_FORMED = re.compile("M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_LABEL = (
    r"\b(?i:(?:chapter|part|book|volume|act|scene|canto|section|article|psalm|sonnet|table|figure|plate|"
    r"letter|lecture|stave|title|type|phase|stage|class|grade|level|episode|page)s?|appendix|world war|"
    r"super bowl|(?:vols?|ch|chap|pp?|pt)\.) "
)
_LONG_SERIES = r"\b(?i:chapter|canto|psalm|sonnet|chap\.|ch\.) "
_DIVISION = rf"{_LONG_SERIES}|\b(?i:book|volume|act|scene|vol\.|part) "
_RULER = (
    r"\b(?i:Alexander|Alfonso|Benedict|Boniface|Catherine|Charles|Christian|Clement|Constantine|Darius|Edward|"
    r"Elizabeth|Ferdinand|Francis|Frederick|George|Gregory|Gustav|Henri|Henry|Innocent|Isabella|Ivan|James|"
    r"John|Joseph|Julius|Leo|Leopold|Louis|Ludwig|Mary|Mehmed|Napoleon|Nicholas|Otto|Paul|Peter|Philip|Pius|"
    r"Ptolemy|Ramesses|Ramses|Richard|Robert|Sixtus|Urban|Wilhelm|William) "
)
_CROWNED = r"\b(?:King|Queen|Pope|Emperor|Empress|Tsar|Czar|Kaiser|Sultan|Pharaoh|Prince) (?:[A-Z]\w+ ){1,2}"
_ALSO_LETTERS = ("IV", "VI", "XI", "XX", "XXX", "vi", "xi", "xx", "xxx")
_CLAUSE_END = r"[,.:;)!?—–]|'s|\s*$"


@RULES.on(rf"(?<![A-Za-z0-9])([IVXLCDM]{{1,15}}|[ivxl]{{1,9}})('s|(?<=[IVX])th)?{END}(?!'[a-z])")
def _numeral(spot: Spot) -> str | None:
    written = spot[1]
    if not _WELL_FORMED.fullmatch(written.upper()) or written in ("D", "M", "l"):
        return None
    if written in ("L", "C") and not spot.follows(_LONG_SERIES):
        return None  # "Appendix C"
    if written in ("X", "x", "v", "i") and spot.follows(_LABEL) and not spot.follows(_DIVISION):
        return None  # "type x"
    values = [_VALUES[letter] for letter in written.upper()]
    value = sum(-this if this < following else this for this, following in pairwise([*values, 0]))
    if spot[2] == "th":
        return numbers.ordinal(value) if len(written) > 1 else None
    if 1400 < value < 2100 and len(written) > 3:
        return numbers.year(value, spot.british)
    if written.isupper() and value < 40 and _is_regnal(spot):
        return f"the {numbers.ordinal(value)}{spot[2]}"
    return numbers.cardinal(value, spot.british) + spot[2] if _is_count(spot, value) else None


def _is_regnal(spot: Spot) -> bool:
    written = spot[1]
    if len(written) == 1 and spot.precedes(r"\. [A-Z]"):
        return False  # a middle initial
    if written != "I":
        heir = (
            written == "III"
            and spot.follows(r"(?:\b(?!The )[A-Z][a-z]*\.? ){2}")
            and not spot.follows(_LABEL)
        )
        return bool(heir or spot.follows(f"{_RULER}|{_CROWNED}"))
    if not spot.follows(f"{_RULER}|{_CROWNED}"):
        return False
    if spot[2] or spot.precedes(rf"{_CLAUSE_END}| (?:of|and|in|to)\b"):
        return True
    # "I told King Charles I would come" has a pronoun; "Charles I was king" has not.
    return bool(spot.follows(rf"(?:^|[,;] |\b(?:under|when|[Uu]nder|When|that) )(?:{_RULER}|{_CROWNED})"))


def _is_count(spot: Spot, value: int) -> bool:
    written = spot[1]
    if label := spot.follows(_LABEL):
        if len(written) > 1:
            return written not in ("MIX", "DIV", "CD", "DC", "MD", "CV") or bool(spot.precedes(_CLAUSE_END))
        if label[0].lower() == "world war " or spot.precedes(" (?:diabetes|error|trial|cancer)"):
            return True
        determined = spot.follows(
            rf"(?i:\b(?:the|a|this|that|every|any|which|what|first|last|only) ){_LABEL}"
        )
        if written == "I" and label[0].islower():
            return not determined and bool(spot.precedes(r"[.:;)]|\s*$"))
        return not determined
    if value >= 40 and not (len(written) > 3 and written.isupper()):
        return False
    if spot.follows(r"^\s*") and spot.precedes(r"\.?\s*$" if len(written) > 1 else r"\.\s*$"):
        return True  # a heading
    if len(written) == 1:
        return False
    if written not in _ALSO_LETTERS:
        return True
    named = spot.follows(rf"\b(?!(?i:{FUNCTION_WORD}))[A-Z][a-z]+ ") and not spot.precedes(
        " (?:drip|line|fluid|bag)"
    )
    listed = spot.follows(r"^\s*|\(") and spot.precedes(r"[.:)]| [A-Z][a-z]")
    return bool(named or listed or spot.follows(r"\b[IVX]+(?:,| and| to| or) |\b[IVX]+[-–]"))
