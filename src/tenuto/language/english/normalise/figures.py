"""Plain numbers, ordinals and fractions."""

import unicodedata
from math import gcd

from tenuto.language import powers
from tenuto.language.english.normalise import codes, numbers
from tenuto.language.english.normalise.arithmetic import in_equation
from tenuto.language.english.normalise.measures import MEASURED, UNIT
from tenuto.language.english.normalise.rule import END, FRACTIONS, NUMBER, Rules, Spot

RULES = Rules()

_DENOMINATORS = {*range(2, 11), 12, 16, 20, 32, 64, 100, 1000}
_PAIRS = {(24, 7), (20, 20), (9, 11), (7, 7), (7, 11)}  # which are said without their slash
_RATED = r"(?i:\b(?:scor(?:e[ds]?|ing)|rat(?:ed|ing)|marks?|got|solid|g[ai]ves? it)(?: of| it| an?)?:?) "
_VALUED = (
    r"(?i:\b(?:is|equals|than|about|near|nearly|approximately|exactly|fraction|probability|"
    r"ratio|add|take|times|slope|gives|gets?)(?: of)?) "
)
_AFTER_WHOLE = r"(?<![0-9/.])[0-9]{1,3}[ -]?"


@RULES.on(r"[0-9]{1,4}(?:\.[0-9]{1,5}){2,7}(?![0-9])")
def _version(spot: Spot) -> str:
    address = spot[0].count(".") == 3
    parts = spot[0].split(".")
    said = [numbers.digits(p) if address or p[0] == "0" else numbers.cardinal(int(p)) for p in parts]
    return (" dot " if address else " point ").join(said)


@RULES.on(
    rf"([0-9]{{1,3}}(?:,[0-9]{{3}}){{1,6}}|[0-9]{{1,18}})(?:(?:(?i:st|nd|rd|th)|ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ)(s)?|(?<=[23])(d)){END}"
)
def _ordinal(spot: Spot) -> str | None:
    if spot[3] and not (spot.follows(r"\b[Tt]he ") and spot.precedes(r" (?:of|[A-Z])")):
        return None  # "the 2d of May" is an old spelling, but "3d" is usually something else
    return numbers.ordinal(int(spot[1].replace(",", "")), spot.british) + spot[2]


@RULES.on(f"[0-9]{{1,4}}⁄[0-9]{{1,4}}(?![0-9])|{powers.BUILT_FRACTION}")
def _set_fraction(spot: Spot) -> str:
    """Unlike a slash, the fraction bar is never part of a date or a score."""
    top, bottom = map(int, powers.plain(spot[0]).replace("⁄", "/").split("/"))
    return numbers.ratio(top, bottom, after_whole=bool(spot.follows(_AFTER_WHOLE)))


@RULES.on("⁄")
def _fraction_bar(spot: Spot) -> str:
    return "over"


@RULES.on(f"[{FRACTIONS}]")
def _vulgar_fraction(spot: Spot) -> str:
    top, bottom = map(int, unicodedata.normalize("NFKC", spot[0]).split("⁄"))
    return _proper(spot, top, bottom)


def _proper(spot: Spot, top: int, bottom: int) -> str:
    if top == 1 and spot.follows(r"\b[Aa]n? "):
        return numbers.fraction(top, bottom).removeprefix("one ")
    return numbers.fraction(top, bottom, after_whole=bool(spot.follows(_AFTER_WHOLE)))


@RULES.on(
    rf"(?<![0-9]/)([1-9][0-9]{{0,2}})/([1-9][0-9]{{0,3}})(?:st|nd|rd|th)?s?(?:{END}|(?={UNIT}\b))(?![/.,][0-9])"
)
def _fraction(spot: Spot) -> str | None:
    top, bottom = int(spot[1]), int(spot[2])
    if spot.follows(r"(?i:\b(?:flat|unit|apt\.?|apartment|no\.)) "):
        link = " slash "
    elif spot.precedes(" (?:time|meter|metre)\\b") and bottom in (2, 4, 8):
        link = " "
    elif (
        top <= bottom
        and (spot.follows(_RATED) or spot.precedes(" stars| would"))
        and not spot.precedes(" of ")
    ):
        link = " out of "
    elif top <= bottom and spot.follows(r"(?i:\b(?:page|part|step|slide|episode|question)) "):
        link = " of "
    elif spot.follows(r"(?i:\bodds(?: of| are| were)?) ") or spot.precedes(
        " (?:favou?rite|outsider|shot|odds)"
    ):
        link = " to "
    elif top < bottom and bottom in _DENOMINATORS and top < 20:
        return _proper(spot, top, bottom)
    elif top < 20 and 1 < bottom < 5 and gcd(top, bottom) == 1:
        return numbers.fraction(top, bottom)
    else:
        return None
    return numbers.cardinal(top) + link + numbers.cardinal(bottom)


@RULES.on("/")
def _slash(spot: Spot) -> str | None:
    """Between figures it is said, since two numbers side by side would be heard as one."""
    gap = " " if spot.follows(" ") else ""
    left, right = spot.follows(rf"({NUMBER}){gap}"), spot.precedes(rf"{gap}({NUMBER})")
    is_sum = in_equation(spot)
    if not (left and right):
        if (
            spot.follows(rf"[0-9] ?(?:{UNIT}|[CF]){gap}")
            and spot.precedes(rf"{gap}[0-9{FRACTIONS}]")
            and not is_sum
        ):
            per = spot.precedes(rf"{gap}(?:10+|5|24) ?(?:m?[lL]|g|km|h)\b")  # "5 mg/100 ml"
            return "per" if per else "or"
        after_value = spot.follows(rf"(?:(?<![A-Za-z'])[0-9]*[a-vx-zΑ-ω]|[0-9)²³!]){gap}")
        before_value = spot.precedes(rf"{gap}(?:[0-9(√Α-ω]|[a-z](?![A-Za-z']))")
        is_short = spot.follows(r"\b[bcjnpqy]") and spot.precedes("[acknoqwy]")  # b/c, c/o, y/y
        if (after_value and before_value and not is_short) or (is_sum and spot.follows(r"[\w)] ?")):
            return "over"
        return "slash" if spot.follows(rf"[0-9]%?{gap}") and spot.precedes(rf"{gap}[-+$£€.]?[0-9]") else None
    if is_sum:
        return "divided by" if gap else "over"
    top, bottom = numbers.value(left[1]), numbers.value(right[1])
    is_chain = spot.follows(r"[0-9]/[0-9.]+") or spot.precedes(r"[0-9.]+/[0-9]")
    is_season = 1000 < top < 2100 and str(int(top) + 1).endswith(right[1])
    if not (gap or is_chain) and (
        is_season or (top, bottom) in _PAIRS or (top + bottom == 100 and top % 5 == 0)
    ):
        return None
    if (
        top <= bottom
        and (bottom in (5, 10, 20, 50, 100) or spot.follows(_RATED + NUMBER + gap))
        and not is_chain
    ):
        return "out of"
    month, day = sorted((top, bottom)) if spot.british else (top, bottom)
    may_be_date = month <= 12 and day <= 31 and top % 1 == bottom % 1 == 0
    is_share = spot.precedes(rf"{gap}{NUMBER}(?: of |{MEASURED})") or spot.follows(rf"{_VALUED}{NUMBER}{gap}")
    is_reference = is_chain or "0" in (left[1][0], right[1][0]) or 1900 < max(top, bottom) < 2100
    is_model = spot.follows(rf"[A-Z]-?{NUMBER}")
    return "slash" if is_reference or is_model or (may_be_date and not is_share) else "over"


@RULES.on(rf"([0-9]{{1,4}})'?s{END}")
def _plural(spot: Spot) -> str:
    return numbers.plural(numbers.in_pairs(int(spot[1])))


@RULES.on(
    rf"[0-9]{{1,24}}·[0-9]{{1,24}}(?![0-9·]| ?=|[⁰¹²³⁴-⁹⁻^])|{NUMBER}|(?<![\w.,)\]'\"”!?])\.[0-9]{{1,24}}"
)
def _number(spot: Spot) -> str:
    written = spot[0]
    return (written.isdigit() and codes.label(spot)) or numbers.decimal(
        written.replace("·", "."), spot.british
    )


@RULES.on(rf"(?<=[0-9])bn{END}")
def _billion(spot: Spot) -> str:
    return "billion"


@RULES.on(rf"(?<=[0-9])x{END}")
def _multiple(spot: Spot) -> str | None:
    compared = spot.precedes(r" (?:(?:more|less|as|the|a|per|daily|zoom|increase|speed)\b|[a-z]+er\b)")
    return "times" if compared else None


@RULES.on("(?<=[0-9])(?::(?=[0-9])| : (?=[0-9]))")
def _ratio(spot: Spot) -> str:
    if spot.follows(r"[0-9](?:\.[0-9]{1,3}){3}"):
        return "colon"  # before an address's port
    verse = spot.follows(r"[\w.],? [A-Z][a-z]+\.? [0-9]+|(?:^|\()(?:[123] )?[A-Z][a-z]+\.? [0-9]+")
    return "" if verse and not spot.follows(r"(?i:\b(?:ratio|scale|odds|mix|dilute)) [0-9]+") else "to"
