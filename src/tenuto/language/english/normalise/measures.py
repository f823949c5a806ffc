"""Units, whose names are said after the amount and agree with it."""

import re

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.rule import (
    END,
    FRACTIONS,
    FUNCTION_WORD,
    NUMBER,
    SCALE,
    Rules,
    Spot,
    any_of,
    table,
)
from tenuto.language.powers import EXPONENT

RULES = Rules()

# A tilde stands where the plural takes an s; a bar parts an irregular singular from its plural.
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
    "psi pound~ per square inch, °W degree~ west, ¢ cent~,"
    "Tbsp tablespoon~, Tbs tablespoon~, tbs tablespoon~, Kg kilogram~, KG kilogram~, Km kilometer~, ng nanogram~,"
    "μL microliter~, μl microliter~, cl centiliter~, cc cubic centimeter~, mol mole~, mmol millimole~, μmol micromole~,"
    "mM millimolar, μM micromolar, nM nanomolar, mmHg millimeter~ of mercury, Pa pascal~, hPa hectopascal~,"
    "MPa megapascal~, GPa gigapascal~, atm atmosphere~, kN kilonewton~, Nm newton meter~, MJ megajoule~,"
    "eV electron volt~, keV kilo electron volt~, MeV mega electron volt~, GeV giga electron volt~, mV millivolt~,"
    "mW milliwatt~, Wh watt hour~, GWh gigawatt hour~, TWh terawatt hour~, Ah amp hour~, μA microamp~, kΩ kilo ohm~,"
    "MΩ mega ohm~, μF microfarad~, nF nanofarad~, pF picofarad~, THz terahertz, PB petabyte~, Mb megabit~, Gb gigabit~,"
    "Mbit megabit~, Gbit gigabit~,"
    "KiB kibibyte~, MiB mebibyte~, GiB gibibyte~, Kbps kilobit~ per second, kmh kilometer~ per hour, kt knot~,"
    "kts knot~, ppb part~ per billion, wk week~, wks week~, mo month~, mos month~, pts point~, pcs piece~,"
    "sqft square foot|square feet, sqm square meter~, dpi dot~ per inch, wpm word~ per minute"
)
_PER = table(
    "h hour, hr hour, hour hour, s second, sec second, min minute, day day, night night, wk week, week week,"
    "mo month, month month, yr year, year year, kg kilogram, g gram, lb pound, oz ounce, L liter, l liter,"
    "dL deciliter, ml milliliter, mL milliliter, gal gallon, km kilometer, mile mile, person person,"
    "m meter, cm centimeter, ft foot, mi mile, mol mole, kWh kilowatt hour, GB gigabyte, d day, bbl barrel, pp person"
)
_KINDS = {"sq": "square", "cu": "cubic", "fl": "fluid"}
_POWERS = {"²": "square ", "³": "cubic ", "2": "square ", "3": "cubic "}
_DOTTED = (
    "lb", "lbs", "oz", "ft", "in", "yd", "yds", "mi", "min", "mins", "sec", "hr", "hrs", "tsp", "tbsp", "Tbsp", "gal",
    "qt", "pt", "cwt", "doz",
)  # fmt: skip
_LENGTHS = ("m", "cm", "mm", "km", "ft", "in", "yd", "mi")
_EXTENT = (
    r" ?(?:[x×] ?[0-9]|(?:wide|long|tall|high|deep|thick|apart|across|square|diameter|in diameter|by [0-9]))"
)
_SIZE = rf"(?:{NUMBER}(?:[ -]?[0-9]*/[0-9]+| ?[{FRACTIONS}])?|[{FRACTIONS}])"
_OPENING_QUOTE = re.compile(r"(?<![^\s(—-])['\"]|“")
_QUOTE_REACH = 400  # characters

UNIT = any_of(*_UNITS)

# What, after a number, shows that it is a quantity: surely, or probably.
MEASURED = (
    rf"(?: ?(?:%|{any_of(*(unit for unit in _UNITS if unit not in ('in', 's', 'pt', 'mo')))}{END})|[ -](?:{SCALE}|"
    r"(?:per ?cent|feet|foot|inches|(?:mile|yard|(?:kilo)?met(?:er|re)|acre|ton|tonne|pound|dollar|"
    r"degree|time|year|day|hour|minute|second)s)\b))"
)
COUNTED = (
    rf" (?!{FUNCTION_WORD}|(?:always|perhaps|sometimes|marks|seems|onwards|towards)\b)"
    r"(?:men|women|people|children|sheep|cattle|[a-z]+[^\Wisu]s)\b"
)


def inflect(name: str, singular: bool) -> str:
    if "|" in name:
        return name.split("|")[not singular]
    return name.replace("~", "" if singular else "s")


def is_adjective(spot: Spot, amount: str = "") -> bool:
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


@RULES.on(r"([0-9]{1,2})['′] ?(1[01]|[0-9])(?![0-9])(?:[\"”″]|'')?(?!s)")
def _height(spot: Spot) -> str | None:
    if spot.follows("° ?") or (" " in spot[0] and spot[0][-1].isdigit()):
        return None
    return f"{numbers.cardinal(int(spot[1]))} foot {numbers.cardinal(int(spot[2]))}"


@RULES.on(rf"(?<=[0-9{FRACTIONS}])(?:″|′|''|['\"”])")
def _prime(spot: Spot) -> str | None:
    amount = spot.follows(rf"(°[0-9'′ ]*?)?({NUMBER})")
    single = spot[0] in "′'"
    if amount and amount[1]:
        return inflect("minute~" if single else "second~", amount[2] == "1")
    if spot[0] not in "′″" and not _is_length(spot):
        return None
    singular = (amount and amount[2] == "1" and not spot.follows("[.,/]1")) or _is_part(spot, "")
    return inflect(_UNITS["ft" if single else "in"], bool(singular) or is_adjective(spot, _SIZE))


def _is_length(spot: Spot) -> bool:
    """A quotation mark after a number far more often closes a quotation."""
    if spot.precedes("s") or spot.follows(r"\b(?:1[0-9]|20)[0-9]{2}|[A-Za-z][0-9]+|['\"“][0-9.,]+"):
        return False
    if spot.precedes(rf"{_EXTENT}| ?[WDHL](?: ?[x×]|[.,]|$)") or spot.follows(rf"['\"”] ?[x×] ?{_SIZE}"):
        return True
    start = spot.match.start()
    if _OPENING_QUOTE.search(spot.match.string, max(0, start - _QUOTE_REACH), start):
        return False
    # The quotation may have opened in an earlier sentence, but then a stop or a speech tag would go with it.
    goes_on = spot[0] == '"' and spot.precedes(r" (?!(?:he|she|they|said|says|asked)\b)[a-z]|[,.)]")
    return bool(goes_on or is_adjective(spot, _SIZE) or spot.precedes(" of ") or spot.follows("/[0-9]+"))


def _is_part(spot: Spot, gap: str) -> bool:
    """Whether the amount is less than one: "half inch"."""
    return bool(spot.follows(rf"(?<![0-9])(?<![0-9][ -])(?:[1-7][/⁄](?:[2-8]|16)|[{FRACTIONS}]){gap}"))


@RULES.on("/(?=[A-Za-z])|/(?<= /)(?= [a-z])")
def _per(spot: Spot) -> str | None:
    """The slash of $5/seat or 30 miles/hour."""
    priced = spot.follows(rf"[$£€¥₹] ?{NUMBER}(?:[kKmM]| {SCALE})? ?|[0-9][¢%]")
    rate = spot.follows(r"[0-9][kKM]?[ /]?[A-Za-zμ]+[²³]?(?:/[A-Za-z]+)?") and spot.precedes(
        rf"{any_of(*_PER)}{END}"
    )
    in_unit = spot.follows(r"[0-9⁰¹²³⁴-⁹] (?:k?J|k?N|[kM]?W|V|A)") and spot.precedes(r"[A-Za-z]{1,3}\b")
    return "per" if priced or rate or in_unit else None


@RULES.on(rf"(?<=/)({any_of(*_PER)})([²³23])?{END}")
def _per_unit(spot: Spot) -> str | None:
    is_rate = spot.follows(r"[0-9][kKM¢%]?(?:[ /]?[A-Za-zμ]{2,}[²³]?(?:/[A-Za-z]+)?)?/") and (
        len(spot[1]) > 1 or not spot.follows(r"(?<![$£€0-9.,])[0-9.,]+/")
    )
    return _per_name(spot[1], spot[2]) if is_rate else None


@RULES.on(rf"(?<=[0-9])[CF]{END}")
def _bare_degrees(spot: Spot) -> str | None:
    warm = (
        r"(?i:\b(?:oven|bake|roast|(?:pre)?heat(?:ed)?|cook|temperatures?|highs?|lows?|fever|fan)\b).{0,30}"
    )
    is_heat = spot.follows(rf"(?:{warm}|(?:^|\s)[-−])[0-9.]{{1,4}}")
    return inflect(_UNITS["°" + spot[0]], singular=False) if is_heat else None


def _per_name(unit: str, power: str) -> str:
    if power and unit not in _LENGTHS:
        return f"{_PER[unit]} {'squared' if power in '²2' else 'cubed'}"
    return _POWERS.get(power, "") + _PER[unit]


@RULES.on(r"([0-9]{1,2}) ?st\b\.?(?= ?[0-9]{1,2} ?lbs?\b)")
def _stone(spot: Spot) -> str:
    return f"{numbers.cardinal(int(spot[1]))} stone"


@RULES.on(r"(sq|cu|fl)\b\.?")
def _kind_of_unit(spot: Spot) -> str | None:
    return _KINDS[spot[1]] if spot.precedes(rf" ?{UNIT}\b") else None


@RULES.on(
    rf"(?<![A-Za-z])(?P<unit>{UNIT})(?P<power>[²³]|\^?[23](?![.,]?[0-9]))?"
    rf"(?:/(?P<per>{any_of(*_PER)})(?P<per_power>[²³]|\^?[23])?)?(?:(?<=°)(?![A-Za-z])|{END})(?!'[a-z]|\.[A-Za-z])"
    rf"(?:(?:{'|'.join(f'(?<={unit})' for unit in (*_DOTTED, ' m'))})\.(?= [a-z0-9×]|,))?"
)
def _unit(spot: Spot) -> str | None:
    amount = (
        rf"(?<![A-Za-z0-9])(?:{NUMBER}(?:[-–]|[x×]|[eE][-+]?))*"
        rf"(?P<last>{NUMBER}(?:[{FRACTIONS}]| ?{EXPONENT}| {SCALE})?|[{FRACTIONS}])"
    )
    amount += r"(?P<gap>[ -]?)(?P<kind>(?:sq|cu|fl)\.? ?)?"
    number, unit = spot.follows(amount), spot["unit"]
    power = spot["power"].lstrip("^")
    if not number or (power.isascii() and power and unit not in _LENGTHS):
        return None
    attached = not number["gap"]
    after_feet = spot.follows(rf"\bft\.?,? {NUMBER} ")
    is_size = (
        power
        or number["gap"] == "-"
        or (spot.precedes(_EXTENT) and not spot.precedes(" (?:long|high|deep|square) [a-z]"))
    )
    if unit == "in" and not (number["kind"] or spot[0].endswith(".") or attached or after_feet or is_size):
        return None
    if unit == "pt" and not spot.precedes(r"\.? (?:of|milk|cream|water|stock|beer)\b"):
        return None  # as often a point
    if unit == "s" and attached and "." not in number["last"] and not spot["per"]:
        return None  # a plural, as in "747s"
    if unit in ("W", "V", "L") and (spot.precedes(r"\.? [A-Z0-9]") or (attached and unit == "L")):
        return None  # an initial or a street
    if (
        unit == "m"
        and attached
        and spot.precedes(
            r" (?:people|users|copies|viewers|years|dollars|pounds|euros|tonnes|tons|barrels|shares|homes|jobs|"
            r"units|customers|subscribers|followers|views|visitors|passengers|votes|doses|households)\b"
        )
    ):
        return "million"
    if unit == "m" and attached and spot.follows(r"[0-9] ?h(?:rs?)? ?[0-9]{1,2}"):
        unit = "min"
    one = (number["last"] == "1" and not spot.follows("[0-9][-–/]1 ?")) or _is_part(spot, " ?")
    singular = bool(one or number["gap"] == "-" or is_adjective(spot, amount))
    per = f" per {_per_name(spot['per'], spot['per_power'].lstrip('^'))}" if spot["per"] else ""
    # Metres take no stop, but older books write miles with one.
    miles = unit == "m" and not attached and (spot[0].endswith(".") or spot.precedes(r"\.(?:[;)]| [NSEW]\.)"))
    return _POWERS.get(power, "") + inflect(_UNITS["mi" if miles else unit], singular) + per
