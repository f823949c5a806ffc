"""Money and units, whose names are said after the amount and agree with it."""

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.rule import (
    END,
    FRACTIONS,
    FUNCTION_WORD,
    NUMBER,
    Rules,
    Spot,
    any_of,
    table,
)
from tenuto.language.powers import EXPONENT

RULES = Rules()

# A tilde stands where the plural takes an s; a bar parts an irregular singular from its plural.
_CURRENCIES = table(
    "$ dollar~, US$ U S dollar~, A$ Australian dollar~, AU$ Australian dollar~, C$ Canadian dollar~,"
    "CA$ Canadian dollar~, NZ$ New Zealand dollar~, HK$ Hong Kong dollar~, R$ Brazilian real~, £ pound~,"
    "€ euro~, ¥ yen, ₹ rupee~, ₽ ruble~, ₩ won, ₿ bitcoin"
)
_CHANGE = {"$": "cent~", "€": "cent~", "£": "penny|pence"}
_SCALES = table("k thousand, m million, mn million, b billion, bn billion, t trillion, tn trillion")
_UNITS = table(
    "kg kilogram~, kgs kilogram~, g gram~, mg milligram~, μg microgram~, mcg microgram~, lb pound~,"
    "lbs pound~, oz ounce~, km kilometer~, m meter~, cm centimeter~, mm millimeter~, μm micrometer~,"
    "nm nanometer~, mi mile~, yd yard~, yds yard~, ft foot|feet, in inch|inches, ha hectare~, L liter~,"
    "l liter~, ml milliliter~, mL milliliter~, gal gallon~, tsp teaspoon~, tbsp tablespoon~, h hour~,"
    "hr hour~, hrs hour~, min minute~, mins minute~, s second~, sec second~, secs second~, ms millisecond~,"
    "μs microsecond~, ns nanosecond~, yr year~, yrs year~, mph mile~ per hour, kph kilometer~ per hour,"
    "mpg mile~ per gallon, rpm revolution~ per minute, bpm beat~ per minute, fps frame~ per second,"
    "ppm part~ per million, Hz hertz, kHz kilohertz, MHz megahertz, GHz gigahertz, dB decibel~, W watt~,"
    "kW kilowatt~, MW megawatt~, GW gigawatt~, kWh kilowatt hour~, MWh megawatt hour~, V volt~,"
    "kV kilovolt~, mA milliamp~, mAh milliamp hour~, Ω ohm~, kJ kilojoule~, kcal kilocalorie~,"
    "kPa kilopascal~, hp horsepower, kB kilobyte~, KB kilobyte~, MB megabyte~, GB gigabyte~, TB terabyte~,"
    "px pixel~, kbps kilobit~ per second, Mbps megabit~ per second, Gbps gigabit~ per second, ° degree~,"
    "°C degree~ Celsius, °F degree~ Fahrenheit, °N degree~ north, °S degree~ south, °E degree~ east,"
    "qt quart~, pt pint~, cwt hundredweight, ℔ pound~, doz dozen, dL deciliter~, cal calorie~,"
    "psi pound~ per square inch, °W degree~ west, ¢ cent~, € euro~, $ dollar~, £ pound~"
)
_PER = table(
    "h hour, hr hour, hour hour, s second, sec second, min minute, day day, night night, wk week, week week,"
    "mo month, month month, yr year, year year, kg kilogram, g gram, lb pound, oz ounce, L liter, l liter,"
    "dL deciliter, ml milliliter, mL milliliter, gal gallon, km kilometer, mile mile, person person"
)
_KINDS = {"sq": "square", "cu": "cubic", "fl": "fluid"}
_POWERS = {"²": "square ", "³": "cubic "}
_DOTTED = (
    "lb",
    "lbs",
    "oz",
    "ft",
    "in",
    "yd",
    "yds",
    "mi",
    "min",
    "sec",
    "hr",
    "hrs",
    "tsp",
    "tbsp",
    "gal",
    "qt",
    "pt",
    "cwt",
    "doz",
)

_CURRENCY = any_of(*_CURRENCIES)
_SCALE = r"(?i:thousand|million|billion|trillion)\b"
_AMOUNT = rf"(?:{NUMBER}|\.[0-9]{{1,2}})"

# What, after a number, shows that it is a quantity: surely, or probably.
MEASURED = (
    rf"(?: ?(?:%|{any_of(*(unit for unit in _UNITS if unit not in ('in', 's', 'pt')))}{END})|[ -](?:{_SCALE}|"
    r"(?:per ?cent|feet|foot|inches|(?:mile|yard|(?:kilo)?met(?:er|re)|acre|ton|tonne|pound|dollar|"
    r"degree|time|year|day|hour|minute|second)s)\b))"
)
COUNTED = (
    rf" (?!{FUNCTION_WORD}|(?:always|perhaps|sometimes|marks|seems|onwards|towards)\b)"
    r"(?:men|women|people|children|sheep|cattle|[a-z]+[^\Wisu]s)\b"
)


def _inflect(name: str, singular: bool) -> str:
    if "|" in name:
        return name.split("|")[not singular]
    return name.replace("~", "" if singular else "s")


def _is_adjective(spot: Spot, amount: str = "") -> bool:
    """Whether the amount describes a noun, as in "a $20 bill", where its unit is singular."""
    if spot.precedes(r" (?:bill|note|coin)s?\b"):
        return True
    adjective = (
        r"(?!(?:further|extra|additional|mere|full|good|whole|other|last|first|next|remaining) )[a-z]+ "
    )
    determined = spot.follows(
        rf"(?i:\b(?:an? (?:{adjective})?|(?:the|this|his|its|their|our|my|your) )){amount}"
    )
    noun = spot.precedes(
        rf"[ -](?!{FUNCTION_WORD}|[a-z]+(?:ed|ly)\b|"
        r"(?:away|apart|long|wide|high|tall|deep|paid|spent|left)\b)[a-z]"
    )
    return bool(determined and noun and not spot.follows(rf"\b(?:for|of|at|to|by|was|is|about) {amount}"))


@RULES.on(rf"({_CURRENCY}) ?({_AMOUNT})(?:[-–]{_CURRENCY}?({_AMOUNT}))?(?:((?i:{any_of(*_SCALES)})){END})?")
def _money(spot: Spot) -> str:
    name = _CURRENCIES[spot[1]]
    amounts = [amount for amount in (spot[2], spot[3]) if amount]
    words = " to ".join(numbers.decimal(amount, spot.british) for amount in amounts)
    if spot.precedes(f"[ -]{_SCALE}"):
        return words  # the currency is said with the scale
    adjective = _is_adjective(spot)
    if spot[4]:
        return f"{words} {_SCALES[spot[4].lower()]} {_inflect(name, adjective)}"
    if spot.precedes(r" (?:dollar|pound|euro)s?\b"):
        return words
    prices = [_price(amount, spot, adjective) for amount in amounts]
    return " to ".join(prices) if "." in spot[0] or not spot[3] else f"{words} {_inflect(name, adjective)}"


def _price(amount: str, spot: Spot, adjective: bool) -> str:
    name, change = _CURRENCIES[spot[1]], _CHANGE.get(spot[1][-1])
    whole, _, part = amount.replace(",", "").partition(".")
    if len(part) > 2 or (part and not change):
        return f"{numbers.decimal(amount, spot.british)} {_inflect(name, adjective)}"
    large, small = int(whole or 0), int(part.ljust(2, "0"))
    said = []
    if large or not small:
        said.append(f"{numbers.cardinal(large, spot.british)} {_inflect(name, adjective or large == 1)}")
    if small and change:
        said.append(f"{numbers.cardinal(small)} {_inflect(change, adjective or small == 1)}")
    return " and ".join(said)


@RULES.on(_SCALE)
def _scale(spot: Spot) -> str | None:
    amount = rf"({_CURRENCY}) ?{_AMOUNT}(?:[-–]{_CURRENCY}?{_AMOUNT})?[ -]"
    money = spot.follows(amount)
    if not money or spot.precedes(r" (?:dollar|pound|euro)s?\b"):
        return None
    return f"{spot[0].lower()} {_inflect(_CURRENCIES[money[1]], _is_adjective(spot, amount))}"


@RULES.on(rf"/({any_of(*_PER)}){END}")
def _price_per(spot: Spot) -> str | None:
    return f"per {_PER[spot[1]]}" if spot.follows(rf"{_CURRENCY} ?{_AMOUNT}[kKmM]?|[0-9]¢") else None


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
        name = _CHANGE["£"] if spot[2] == "p" or dotted or spot.follows(r"[0-9]s\.? ?") else ""
    return f"{numbers.decimal(spot[1], spot.british)} {_inflect(name, spot[1] == '1')}" if name else None


@RULES.on(r"([0-9]{1,2})['′] ?(1[01]|[0-9])(?![0-9])(?:[\"”″]|'')?(?!s)")
def _height(spot: Spot) -> str | None:
    if spot.follows("° ?") or (" " in spot[0] and spot[0][-1].isdigit()):
        return None
    return f"{numbers.cardinal(int(spot[1]))} foot {numbers.cardinal(int(spot[2]))}"


@RULES.on(r"(?<=[0-9])(?:″|′|''|['\"”])")
def _prime(spot: Spot) -> str | None:
    amount = spot.follows(rf"(°[0-9'′ ]*?)?({NUMBER})")
    single = spot[0] in "′'"
    if amount and amount[1]:
        return _inflect("minute~" if single else "second~", amount[2] == "1")
    if not amount or spot[0] not in "′″":  # far more often a closing quote
        return None
    return _inflect(_UNITS["ft" if single else "in"], amount[2] == "1" or _is_adjective(spot, NUMBER))


@RULES.on(r"(sq|cu|fl)\b\.?")
def _kind_of_unit(spot: Spot) -> str | None:
    return _KINDS[spot[1]] if spot.precedes(rf" ?{any_of(*_UNITS)}\b") else None


@RULES.on(
    rf"(?<![A-Za-z])(?P<unit>{any_of(*_UNITS)})(?P<power>[²³])?"
    rf"(?:/(?P<per>{any_of(*_PER)})(?P<squared>²)?)?(?:(?<=°)(?![A-Za-z])|{END})(?!'[a-z]|\.[A-Za-z])"
    rf"(?:(?:{'|'.join(f'(?<={unit})' for unit in (*_DOTTED, ' m'))})\.(?= [a-z0-9×]|,))?"
)
def _unit(spot: Spot) -> str | None:
    amount = (
        rf"(?<![A-Za-z0-9])(?:{NUMBER}[-–])?(?P<last>{NUMBER}(?:[{FRACTIONS}]|{EXPONENT})?|[{FRACTIONS}])"
    )
    amount += r"(?P<gap>[ -]?)(?P<kind>(?:sq|cu|fl)\.? ?)?"
    number, unit = spot.follows(amount), spot["unit"]
    if not number:
        return None
    attached = not number["gap"]
    after_feet = spot.follows(rf"\bft\.?,? {NUMBER} ")
    if unit == "in" and not (number["kind"] or spot[0].endswith(".") or attached or after_feet):
        return None
    if unit == "pt" and not spot.precedes(r"\.? (?:of|milk|cream|water|stock|beer)\b"):
        return None  # as often a point
    if unit == "s" and attached and "." not in number["last"] and not spot["per"]:
        return None  # a plural, as in "747s"
    if unit in ("W", "V", "L") and (spot.precedes(r"\.? [A-Z0-9]") or (attached and unit == "L")):
        return None  # an initial or a street
    if unit == "m" and attached and spot.precedes(r" (?:people|users|copies|viewers|years|dollars|pounds)\b"):
        return "million"
    one = number["last"] in ("1", *FRACTIONS) or spot.follows(r"(?<![0-9] )\b[1-3][/⁄][2-8] ")
    singular = bool(one or number["gap"] == "-" or _is_adjective(spot, amount))
    per = f" per {_PER[spot['per']]}{' squared' if spot['squared'] else ''}" if spot["per"] else ""
    # Metres take no stop, but older books write miles with one.
    miles = unit == "m" and not attached and (spot[0].endswith(".") or spot.precedes(r"\.(?:[;)]| [NSEW]\.)"))
    return _POWERS.get(spot["power"], "") + _inflect(_UNITS["mi" if miles else unit], singular) + per
