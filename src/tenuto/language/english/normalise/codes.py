"""Numbers that name and do not count: telephones, cards, postal codes, rooms and clauses."""

import re

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.rule import END, Rules, Spot

RULES = Rules()

_CALLED = (
    r"(?i:\b(?:call|dial|(?<!the )(?<!a )(?:ring|text|cell)|phone|telephone|tel|fax|mobile|hotline|helpline|whatsapp)"
    r"(?: (?:us|me|him|her|them|number|no))?(?: (?:is|on|at))?\.?:?) "
)
LABEL = (
    r"(?i:\b(?:chapter|section|part|step|day|week|episode|lesson|unit|module|item|question|rule|article|figure|fig|"
    r"table|exhibit|form|page|level|round|room|floor|platform|gate|no|number|version|volume|grade|track)\.?)"
)
_CODE = (
    r"(?i:\b(?:dial(?:l?ed)?|called|code|pin|zip|otp|passcode|password|postcode|cvv|p\.? ?o\.? box|extension|ext\.?|"
    r"(?:card|visa|mastercard|amex|account|number|acct)\b.{0,20}\b(?:ending|ends)(?: in| with)?|"
    r"last (?:four|4) digits(?: are)?|"
    r"(?:account|acct\.?|card|serial|tracking|reference|confirmation|policy|order|invoice|ticket|case|badge|licen[cs]e|"
    r"passport|routing|booking|member(?:ship)?) (?:number|no\.?)|ref\.?|id|sku|isbn|ssn)(?: is| was)?:?) #?"
    r"|(?i:\b(?:account|order|invoice|ticket|case|policy|tracking|confirmation)) #"
)
_NAMED = (
    r"(?i:\b(?:room|flight(?: [A-Z]{2})?|suite|route|apartment|apt\.?|boeing|error|http|"
    r"form|port|highway|hwy\.?)) |[A-Z]-?"
)
_HOUSE = (
    r"[A-Zp]?(?: [NSEW]\.?)?(?: (?:[A-Z][A-Za-z]+|[0-9]+(?:st|nd|rd|th))){1,2} "
    r"(?i:Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Court|Ct|Parkway|Pkwy)\b|p\b"
)
_COUNTRY = r"(?:(?:\+[0-9]{1,3}|1)[ .-]?)?"


def is_code(spot: Spot) -> bool:
    """Whether the words before a number show that it is said digit by digit."""
    is_long = len(spot[0]) > 4 and spot.follows(
        r"(?i:\b(?:account|order|invoice|ticket|reference|confirmation|serial)) "
    )
    is_ending = not re.fullmatch("1[0-9]{3}|20[0-9]{2}", spot[0]) and spot.follows(r"\bending (?:in |with )?")
    return bool(is_long or is_ending or spot.follows(f"{_CALLED}|{_CODE}")) and not spot.precedes(
        f"{MEASURED}|{COUNTED}"
    )


def _dialled(written: str, spot: Spot) -> str:
    toll_free = re.match(r"1[ .-]\(?([89])00\b", written)
    head = f"one {numbers.digits(toll_free[1])} hundred" if toll_free else "plus" * written.startswith("+")
    rest = written[toll_free.end() :] if toll_free else written
    return f"{head} {numbers.digits(rest, 'oh' if spot.british else 'zero')}".strip()


@RULES.on(
    rf"{_COUNTRY}(?:\([0-9]{{3}}\)[ .-]?|[0-9]{{3}}[.-])[0-9]{{3}}[ .-][0-9]{{4}}(?![0-9])"
    rf"|{_COUNTRY}[2-9][0-9]{{2}}[ /][0-9]{{3}}[ -][0-9]{{4}}(?![0-9]| [0-9])"
    r"|\+[0-9]{1,3}(?:[ .-]?\([0-9]{1,4}\)[ .-]?[0-9]{1,8}(?:[ .-][0-9]{2,8}){0,4}"
    r"|[ .-][0-9]{1,5}(?:[ .-][0-9]{2,8}){1,5}"
    r"|[ -]?[0-9]{8,12})(?![0-9])"
    r"|(?:0[0-9]{2,4}|\(0[0-9]{1,4}\))[ -](?:[0-9]{3,4}[ -][0-9]{3,4}|[0-9]{6,8})(?![0-9])"
    r"|0[0-9](?:[ .][0-9]{2}){4}(?![0-9])"
    r"|1-8(?:00|33|44|55|66|77|88)(?=-(?:[0-9]{3}-)?[A-Z])"
)
def _telephone(spot: Spot) -> str | None:
    is_gain = spot[0][0] == "+" and (sum(map(str.isdigit, spot[0])) < 8 or spot.precedes(MEASURED))
    return None if is_gain else _dialled(spot[0], spot)


@RULES.on(r"[0-9]{3}[-.][0-9]{4}(?![0-9]|[-.][0-9])")
def _local_telephone(spot: Spot) -> str | None:
    called = spot.follows(r"(?i:\b(?:call|dial|phone|tel|fax|number)\b).{0,20}")
    span = (
        spot[0][3] == "."
        or spot.is_in_sum()
        or spot[0][2] == spot[0][-1] == "0"
        or spot.precedes(f"{MEASURED}|{COUNTED}| ?(?:A\\.?D|C\\.?E)")
        or spot.follows(r"\(|from |between |pp\. |pages ")
    )
    return _dialled(spot[0], spot) if called or not span else None


@RULES.on(r"[0-9]{4}(?: [0-9]{4}){2,3}(?![0-9])")
def _card(spot: Spot) -> str | None:
    is_list = all(re.fullmatch("(?:1[0-9]|20)..|..00", group) for group in spot[0].split())
    return None if is_list else numbers.digits(spot[0])


@RULES.on(r"[0-9]{1,6}(?:-[0-9]{1,12}){1,5}(?![0-9])|(?<=\b[A-Z]{2} )[0-9]{5}(?![0-9])")
def _serial(spot: Spot) -> str | None:
    """An ISBN, an account number or a postal code: too long and too ragged to be an amount or a range."""
    groups = spot[0].split("-")
    if spot.is_in_sum():
        return None
    postal = len(groups[0]) == 5 and (
        spot.follows(", (?:[A-Z][A-Za-z]+ ){0,2}[A-Z]{2} ") or list(map(len, groups)) == [5, 4]
    )
    ragged = len(groups) > 1 and any(len(group) > 5 and not group.endswith("00") for group in groups)
    chained = len(groups) > 2 and any(len(group) > 2 for group in groups)
    docket = len(groups) == 2 and len(groups[1]) > len(groups[0]) + 1 and spot.follows(r"\b[Nn]o\. ")
    named = len(groups) > 1 and is_code(spot)
    return numbers.digits(spot[0]) if postal or ragged or chained or docket or named else None


@RULES.on(r"[0-9]{1,24}(?: [0-9]{2,6}){0,4}(?![0-9]|[.,:/][0-9]|st|nd|rd|th)")
def _code(spot: Spot) -> str | None:
    return numbers.digits(spot[0]) if len(spot[0]) > 2 and is_code(spot) else None


@RULES.on(rf"(?<=[0-9] )x(?=[0-9]{{2,5}}{END})")
def _extension(spot: Spot) -> str | None:
    return "extension" if spot.follows(r"[0-9]{3}[.-][0-9]{4} ") else None


@RULES.on(r"([0-9]{1,4})((?:\((?:[a-z]|[0-9]{1,2})\)){1,4})")
def _clause(spot: Spot) -> str | None:
    """A tax plan or a law's clause: 401(k), 501(c)(3)."""
    if len(spot[1]) < 3:
        return None
    parts = (
        numbers.cardinal(int(part)) if part.isdigit() else part.upper()
        for part in re.findall(r"\w+", spot[2])
    )
    return " ".join([numbers.in_pairs(int(spot[1])), *parts])


@RULES.on(r"(?<=[a-z)])[-–](?=[0-9])")
def _clause_dash(spot: Spot) -> str | None:
    """It is a range in "§§ 78a-78qq" and "pages 12a-14b", and part of the name in "Rule 10b-5"."""
    clause = r"[0-9]+(?:[a-z]{1,3}|[a-z]{0,3}(?:\(\w{1,3}\)){1,4})"
    if spot.follows(
        rf"(?:§§|¶¶|(?i:\b(?:sections|paragraphs|articles|rules|pages|figures|pp\.|ss\.))) ?{clause}"
    ):
        return "to"
    return "dash" if spot.follows(rf"(?:§|{LABEL}) ?{clause}") and not spot.is_in_sum() else None


@RULES.on(rf"(?<=[0-9])([a-z])\1{{1,2}}{END}")
def _clause_letters(spot: Spot) -> str | None:
    """A law that has run out of letters doubles them: § 78aa."""
    return " ".join(spot[0].upper()) if spot.follows(r"§ ?[0-9]+(?:[a-z]*[-–][0-9]+)?") else None


@RULES.on(rf"0x[0-9A-Fa-f]{{1,16}}{END}|#(?=[0-9]*[A-Fa-f])(?=[A-Fa-f]*[0-9])[0-9A-Fa-f]{{6}}{END}")
def _hexadecimal(spot: Spot) -> str:
    return " ".join(numbers.digits(sign) or sign.upper() for sign in spot[0]).replace("#", "hash")


def label(spot: Spot) -> str | None:
    """A whole number that its own form, or the word beside it, shows to be a name."""
    written = spot[0]
    if written[0] == "0" and len(written) > 1:
        return numbers.digits(written, "oh" if len(written) < 5 else "zero")
    if len(written) == 3 and spot.follows(r"[0-9]\.[0-9]{3}(?: [0-9]{3})* "):
        return numbers.digits(written)  # more decimals
    if spot.precedes(MEASURED):
        return None
    in_code = spot.follows(r"[A-Z]-?|[0-9]{4} x") and (len(written) > 4 or spot.follows("x"))
    if in_code or (len(written) > 8 and not written.endswith("000")):
        return numbers.digits(written)
    if len(written) <= 4 and (spot.follows(_NAMED) or spot.precedes(_HOUSE)):
        return numbers.in_pairs(int(written))
    return None
