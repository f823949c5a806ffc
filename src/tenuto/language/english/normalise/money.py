"""Amounts of money, whose currency is said after them and agrees with them."""

import re

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.measures import inflect, is_adjective
from tenuto.language.english.normalise.rule import END, NUMBER, SCALE, Rules, Spot, any_of, table

RULES = Rules()

_SIGNS = table(
    "$ dollar~, US$ U S dollar~, A$ Australian dollar~, AU$ Australian dollar~, C$ Canadian dollar~,"
    "CA$ Canadian dollar~, NZ$ New Zealand dollar~, HK$ Hong Kong dollar~, S$ Singapore dollar~,"
    "NT$ New Taiwan dollar~, MX$ Mexican peso~, Mex$ Mexican peso~, R$ Brazilian real|Brazilian reais, £ pound~,"
    "€ euro~, ¥ yen, JP¥ yen, CN¥ yuan, ₹ rupee~, ₨ rupee~, ₽ ruble~, ₩ won, ₿ bitcoin, ₺ lira, ₪ shekel~, ₫ dong,"
    "₱ peso~, ฿ baht, ₦ naira, ₴ hryvnia~"
)
_CODES = table(
    "USD U S dollar~, EUR euro~, GBP pound~, JPY yen, CNY yuan, RMB yuan, CHF Swiss franc~, CAD Canadian dollar~,"
    "AUD Australian dollar~, NZD New Zealand dollar~, HKD Hong Kong dollar~, SGD Singapore dollar~, INR rupee~,"
    "KRW won, MXN Mexican peso~, BRL Brazilian real|Brazilian reais, ZAR rand, SEK Swedish krona|Swedish kronor,"
    "NOK Norwegian krone|Norwegian kroner, DKK Danish krone|Danish kroner, PLN zloty~, AED dirham~, BTC bitcoin,"
    "Rs rupee~, Rs. rupee~, zł zloty~"
)
_CURRENCIES = _SIGNS | _CODES
_CHANGE = {"dollar~": "cent~", "euro~": "cent~", "pound~": "penny|pence"}
_SCALES = table(
    "k thousand, m million, mm million, mn million, mil million, mln million, b billion, bn billion, bln billion,"
    "t trillion, tn trillion, trn trillion, cr crore"
)

CURRENCY = rf"(?:{any_of(*_SIGNS)}|\b{any_of(*_CODES)})"
AFTER_AMOUNT = rf"{any_of(*_CURRENCIES.keys() - {'Rs.'})}(?![A-Za-z]| ?[0-9])"
_AMOUNT = rf"(?:{NUMBER}|\.[0-9]{{1,4}})"
_SHORT_SCALE = rf"(?:(?i:{any_of(*_SCALES)})| (?:mi?l?n|bl?n|tr?n|mil|cr|[MBK]|m(?![-.]\w))){END}"
_NAMED = r" (?:dollar|pound|euro|rupee)s?\b"
_NEEDS_AMOUNT = r"\b(?:is|was|were|of|to|from|at|against|versus|vs\.?|with|totall?ed|totall?ing) "
_IN_BRACKETS = rf"{CURRENCY}?\({CURRENCY}?{NUMBER}%?\)"


@RULES.on(
    rf"(?:(?P<outer>{CURRENCY}) ?)?\((?P<inner>{CURRENCY})?(?P<amount>{_AMOUNT})"
    rf"(?:(?P<tail>%|{_SHORT_SCALE}| {SCALE})\)|\)(?P<beyond>%|{_SHORT_SCALE}| {SCALE})?)"
)
def _bracketed_loss(spot: Spot) -> str | None:
    """Accounts put a negative amount in brackets. So does prose an aside, but its sentence is whole without it."""
    currency, tail = spot["outer"] or spot["inner"], (spot["tail"] or spot["beyond"]).strip().lower()
    is_amount = currency or tail or "," in spot["amount"]  # and not a year, an item or an equation
    in_row = spot.follows(f"{_IN_BRACKETS} +|{_NEEDS_AMOUNT}{_IN_BRACKETS},? (?:and|or) ") or spot.precedes(
        f" +{_IN_BRACKETS}"
    )
    if not (
        spot["outer"] in _SIGNS
        or spot["beyond"] == "%"
        or (is_amount and (in_row or spot.follows(_NEEDS_AMOUNT)))
    ):
        return None
    if currency and not tail:
        return "minus " + _price(spot["amount"], _CURRENCIES[currency], spot, adjective=False)
    scale = "percent" if tail == "%" else _SCALES.get(tail, tail)
    name = inflect(_CURRENCIES.get(currency, ""), singular=False)
    return f"minus {numbers.decimal(spot['amount'], spot.british)} {scale} {name}".strip()


@RULES.on(rf"([0-9]{{1,6}})([€$£])([0-9]{{2}}){END}(?![.,][0-9])")
def _sign_as_point(spot: Spot) -> str:
    """As in "3€50"."""
    return _price(f"{spot[1]}.{spot[3]}", _SIGNS[spot[2]], spot, adjective=False)


@RULES.on(rf"(?<![0-9])¢({_AMOUNT})")
def _cents_first(spot: Spot) -> str:
    return (
        f"{numbers.decimal(spot[1], spot.british)} {inflect('cent~', spot[1] == '1' or is_adjective(spot))}"
    )


@RULES.on(
    rf"(?P<currency>{CURRENCY}) ?(?P<minus>[-−](?<! .))?(?P<low>{_AMOUNT})(?:[-–](?P<high>{_AMOUNT})(?![0-9%]| ?=))?"
    rf"(?P<scale>{_SHORT_SCALE})?"
)
def _money(spot: Spot) -> str | None:
    if spot["currency"] in _CODES and spot.precedes("[A-Za-z]"):
        return None  # "CAD 3D"
    link = " and " if spot.follows(r"\b[Bb]etween ") else " to "
    name, amounts = _CURRENCIES[spot["currency"]], [each for each in (spot["low"], spot["high"]) if each]
    sign = "minus " * bool(spot["minus"])
    words = sign + link.join(numbers.decimal(amount, spot.british) for amount in amounts)
    if spot["scale"]:
        words += f" {_SCALES[spot['scale'].strip().lower()]}"
    if spot.precedes(f"[ -]{SCALE}|{_NAMED}") or _opens_range(spot):
        return words  # the currency is said later
    adjective = is_adjective(spot)
    if spot["scale"] or (spot["high"] and "." not in spot[0]):
        return f"{words} {inflect(name, adjective)}"
    return sign + link.join(_price(amount, name, spot, adjective) for amount in amounts)


def _opens_range(spot: Spot) -> bool:
    """As in "$15 - $20"."""
    sign = re.escape(spot["currency"])
    high = spot.precedes(
        rf"(?:[-–]| [-–] |(?P<worded> to )){sign} ?"
        rf"(?P<value>{NUMBER})(?P<scale>{_SHORT_SCALE}| {SCALE})?(?![0-9,.]* ?=)"
    )
    if not high:
        return False
    rises = numbers.value(spot["low"]) < numbers.value(high["value"])
    if high["worded"]:  # "$2 to $3 billion"
        return rises and bool(high["scale"]) and not spot["scale"]
    return bool(high["scale"]) or (rises and "." not in spot["low"] + high["value"])


def _price(amount: str, name: str, spot: Spot, adjective: bool) -> str:
    change = _CHANGE.get(name.split()[-1])
    whole, _, part = amount.replace(",", "").partition(".")
    if len(part) > 2 or (part.strip("0") and not change):
        return f"{numbers.decimal(amount, spot.british)} {inflect(name, adjective)}"
    large, small = int(whole or 0), int(part.ljust(2, "0"))
    said = []
    if large or not small:
        said.append(f"{numbers.cardinal(large, spot.british)} {inflect(name, adjective or large == 1)}")
    if small and change:
        said.append(f"{numbers.cardinal(small)} {inflect(change, adjective or small == 1)}")
    return " and ".join(said)


@RULES.on(rf"({NUMBER})({_SHORT_SCALE})? ?({AFTER_AMOUNT})")
def _currency_last(spot: Spot) -> str | None:
    name = _CURRENCIES[spot[3]]
    if spot.precedes("/[A-Z]{3}"):
        return None  # a rate of exchange
    if spot[2]:
        return f"{numbers.decimal(spot[1], spot.british)} {_SCALES[spot[2].strip().lower()]} {inflect(name, False)}"
    return _price(spot[1], name, spot, adjective=False)


@RULES.on(AFTER_AMOUNT)
def _currency_after_scale(spot: Spot) -> str | None:
    scaled = spot.follows(rf"[0-9] {SCALE} ") and not spot.follows(rf"{CURRENCY} ?{_AMOUNT} {SCALE} ")
    return inflect(_CURRENCIES[spot[0]], singular=False) if scaled else None


@RULES.on(SCALE)
def _scale(spot: Spot) -> str | None:
    amount = rf"({CURRENCY}) ?[-−]?{_AMOUNT}(?:(?:[-–]| to ){_AMOUNT})?[ -]"
    money = spot.follows(amount)
    if not money or spot.precedes(_NAMED):
        return None
    return f"{spot[0].lower()} {inflect(_CURRENCIES[money[1]], is_adjective(spot, amount))}"


@RULES.on(rf"(?<=[0-9])c{END}")
def _cents(spot: Spot) -> str | None:
    priced = spot.follows(
        r"(?:\b(?:costs?|for|only|just|paid|pay|price|rose|fell)\b.{0,12} |[$€].* )([0-9]{1,2})"
    )
    return inflect("cent~", priced[1] == "1") if priced else None


@RULES.on(rf"([0-9]{{1,2}}(?=[sdp])|[0-9][0-9,]{{0,9}}(?=l\.))([lsdp]){END}(\.(?= ?[0-9a-z]|,))?")
def _old_money(spot: Spot) -> str | None:
    # A stop in mid-sentence tells these from litres, decades and "the 2d of May".
    dotted = spot[3] and not spot.follows(r"(?i:\b(?:the|his|her|their|my|early|late)) |[-']")
    if spot[2] == "l":
        name = "pound~" if dotted and not spot.precedes(" of ") else ""
    elif spot[2] == "s":
        priced = spot.precedes(rf" ?[0-9]{{1,2}}d{END}") or spot.follows(r"£[0-9,]+\.? |[0-9]l\. ")
        name = "shilling~" if dotted or priced else ""
    else:
        name = _CHANGE["pound~"] if spot[2] == "p" or dotted or spot.follows(r"[0-9]s\.? ?") else ""
    return f"{numbers.decimal(spot[1], spot.british)} {inflect(name, spot[1] == '1')}" if name else None
