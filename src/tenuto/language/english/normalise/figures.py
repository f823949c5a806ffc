"""Digits that are not dates, times or money, and the signs between them."""

import re
import unicodedata

from tenuto.language import powers
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.rule import END, FRACTIONS, NUMBER, Rules, Spot

RULES = Rules()

_DENOMINATORS = {*range(2, 11), 12, 16, 20, 32, 64, 100, 1000}
_AFTER_WHOLE = r"(?<![0-9/.])[0-9]{1,3}[ -]?"


@RULES.on(
    r"(?:(?:\+[0-9]{1,3}|1)[ .-])?(?:\([0-9]{3}\) ?|[0-9]{3}[.-])[0-9]{3}[.-][0-9]{4}(?![0-9])"
    r"|\+[0-9]{1,3}(?:[ -][0-9]{2,6}){2,5}(?![0-9])|0[0-9]{2,4}(?: [0-9]{3,4}){2}(?![0-9])"
)
def _telephone(spot: Spot) -> str:
    return ("plus " if spot[0][0] == "+" else "") + numbers.digits(spot[0], "oh" if spot.british else "zero")


@RULES.on(r"[0-9]{1,6}(?:-[0-9]{1,12}){1,5}(?![0-9])|(?<=\b[A-Z]{2} )[0-9]{5}(?![0-9])")
def _serial(spot: Spot) -> str | None:
    """An ISBN, an account number or a postal code: too long and too ragged to be an amount or a range."""
    groups = spot[0].split("-")
    postal = len(groups) == 1 and spot.follows(", [A-Z]{2} ")
    ragged = len(groups) > 1 and any(len(group) > 5 and not group.endswith("00") for group in groups)
    chained = len(groups) > 2 and any(len(group) > 2 for group in groups)
    return numbers.digits(spot[0]) if postal or ragged or chained else None


@RULES.on(r"[0-9]{3}-[0-9]{4}(?![0-9])")
def _local_telephone(spot: Spot) -> str | None:
    called = spot.follows(r"(?i:\b(?:call|dial|phone|tel|fax|number)\b).{0,20}")
    span = (
        spot[0][2] == spot[0][-1] == "0"
        or spot.precedes(f"{MEASURED}|{COUNTED}")
        or spot.follows(r"\(|from ")
    )
    return _telephone(spot) if called or not span else None


@RULES.on(r"[0-9]{1,4}(?:\.[0-9]{1,5}){2,7}(?![0-9])")
def _version(spot: Spot) -> str:
    address = spot[0].count(".") == 3
    parts = spot[0].split(".")
    said = [numbers.digits(p) if address or p[0] == "0" else numbers.cardinal(int(p)) for p in parts]
    return (" dot " if address else " point ").join(said)


@RULES.on(rf"([0-9]{{1,3}}(?:,[0-9]{{3}}){{1,6}}|[0-9]{{1,18}})(?:(?i:st|nd|rd|th)(s)?|(?<=[23])(d)){END}")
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


@RULES.on(rf"(?<![0-9]/)([1-9][0-9]?)/([0-9]{{1,4}})(?:st|nd|rd|th)?s?{END}(?![/.,][0-9])|[{FRACTIONS}]")
def _fraction(spot: Spot) -> str | None:
    top, bottom = map(int, re.findall("[0-9]+", unicodedata.normalize("NFKC", spot[0])))
    rated = spot.follows(
        r"(?i:\b(?:scor(?:e[ds]?|ing)|rat(?:ed|ing)|marks?|g[ai]ves? it)(?: of| it| an?)?:?) "
    )
    if top <= bottom and "/" in spot[0] and (rated or spot.precedes(" stars")) and not spot.precedes(" of "):
        return f"{numbers.cardinal(top)} out of {numbers.cardinal(bottom)}"
    if top >= bottom or bottom not in _DENOMINATORS:
        return None
    if top == 1 and spot.follows(r"\b[Aa]n? "):
        return numbers.fraction(top, bottom).removeprefix("one ")
    return numbers.fraction(top, bottom, after_whole=bool(spot.follows(_AFTER_WHOLE)))


@RULES.on(rf"([0-9]{{1,4}})'?s{END}")
def _plural(spot: Spot) -> str:
    return numbers.plural(numbers.in_pairs(int(spot[1])))


@RULES.on(rf"{NUMBER}|(?<![\w.,)\]'\"”!?])\.[0-9]{{1,24}}")
def _number(spot: Spot) -> str:
    written = spot[0]
    if not written.isdigit():
        return numbers.decimal(written, spot.british)
    if written[0] == "0" and len(written) > 1:
        return numbers.digits(written, "oh" if len(written) < 5 else "zero")
    if not spot.precedes(MEASURED):
        code = spot.follows(
            r"(?i:\b(?:call|dial|dialed|dialled|called|code|pin|zip|p\.? ?o\.? box|extension|ext\.?)(?: is)?:?) "
        )
        if (len(written) > 2 and code and not spot.precedes(COUNTED)) or (
            len(written) > 8 and not written.endswith("000")
        ):
            return numbers.digits(written)
        label = spot.follows(r"(?i:\b(?:room|flight|suite|route|apartment|boeing)) |[A-Z]-?")
        house = spot.precedes(
            r"[A-Zp]?(?: [A-Z][a-z]+){1,2} (?:Street|St|Avenue|Ave|Road|Rd|Drive|Lane)\b|p\b"
        )
        if len(written) <= 4 and (label or house):
            return numbers.in_pairs(int(written))
    return numbers.decimal(written, spot.british)


@RULES.on(rf"(?<=[0-9])bn{END}")
def _billion(spot: Spot) -> str:
    return "billion"


@RULES.on(rf"(?<=[0-9])x{END}")
def _multiple(spot: Spot) -> str | None:
    compared = spot.precedes(r" (?:(?:more|less|as|the|a|per|daily|zoom|increase|speed)\b|[a-z]+er\b)")
    return "times" if compared else None


@RULES.on("[-–−]")
def _dash(spot: Spot) -> str | None:
    if not spot.precedes(rf" ?[$£€]?\.?[0-9{FRACTIONS}]"):
        return "minus" if spot[0] == "−" else None
    left = spot.follows(
        rf"(?P<chain>[A-Za-z0-9][-–]|[A-Za-z])?(?P<last>{NUMBER})(?:%|°[CF]?|s|th|st|[nr]d| ?[ap]\.?m\.?)?"
    )
    if spot[0] == "−" or (spot.follows("[0-9] ") and spot.precedes(" [0-9.]+ ?=")):
        return "minus"
    if not left:
        if spot.follows(r"[0-9] ") and spot.precedes(" "):
            return "to" if spot.follows(r"\b[12][0-9]{3} ") and spot.precedes(r" [12][0-9]{3}\b") else None
        return "minus" if spot.follows(r"(?:^|[\s(=\[])") and not spot.precedes(" ") else None
    right = spot.precedes(rf"[$£€]?({NUMBER})(?P<chain>[-–/][0-9])?")
    if not right or left["chain"] or right["chain"]:
        return None
    if spot[0] == "-" and (left["last"] == right[1] != "00" or (left["last"], right[1]) == ("24", "7")):
        return None
    return "and" if spot.follows(r"\b[Bb]etween \S+") else "to"


@RULES.on(r"(?<=[0-9])[:x](?=[0-9])|(?<=[0-9] )[x*](?= [0-9])")
def _ratio(spot: Spot) -> str | None:
    if spot[0] != ":":
        return "times" if spot[0] == "*" or spot.precedes(" ?[0-9.]+ ?=") else "by"
    verse = spot.follows(r"[\w.],? [A-Z][a-z]+\.? [0-9]+|(?:^|\()[A-Z][a-z]+\.? [0-9]+")
    return "" if verse else "to"


@RULES.on(rf"{powers.EXPONENT}|\^-?[0-9]{{1,3}}")
def _power(spot: Spot) -> str | None:
    before = spot.follows(".*")
    is_marked = spot[0][0] in "^⁻" and spot.follows(r"[\w)]")  # no note's mark opens with these
    if not (is_marked or (before and powers.bears_power(before[0], spot[0]))):
        return None
    if spot[0] == "ⁿ":
        return "to the power of N"
    return numbers.power(int(powers.plain(spot[0]).lstrip("^")))


@RULES.on("(?<=[A-Za-zΑ-ω0-9)])[₀-₉]{1,3}")
def _subscript(spot: Spot) -> str:
    name = "base " if spot.follows(r"[0-9]|\blog") else ""
    return name + numbers.cardinal(int(powers.plain(spot[0])))
