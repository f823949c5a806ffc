"""Numbers in words. Which way a number is meant is decided elsewhere."""

import re

_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ["", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion"]
_IRREGULAR = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip


def cardinal(number: int, british: bool = False) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f"-{_SMALL[number % 10]}" if number % 10 else "")
    if number >= 1000 ** len(_SCALES):
        return digits(str(number))
    scale = (len(str(number)) - 1) // 3
    count, rest = divmod(number, 1000**scale if scale else 100)
    words = cardinal(count, british) + (_SCALES[scale] or " hundred")
    if not rest:
        return words
    return f"{words}{' and' if british and rest < 100 else ''} {cardinal(rest, british)}"


def ordinal(number: int, british: bool = False) -> str:
    def inflect(last: re.Match[str]) -> str:
        return _IRREGULAR.get(last[0]) or re.sub("y$", "ie", last[0]) + "th"

    return re.sub("[a-z]+$", inflect, cardinal(number, british))


def digits(written: str, zero: str = "zero") -> str:
    return " ".join(_SMALL[int(digit)] if digit != "0" else zero for digit in re.findall("[0-9]", written))


def decimal(written: str, british: bool = False) -> str:
    """Digits with optional commas and an optional point."""
    whole, _, part = written.replace(",", "").partition(".")
    words = [cardinal(int(whole), british)] if whole else []
    return " ".join([*words, "point", digits(part)] if part else words)


def value(written: str) -> float:
    return float(written.replace(",", ""))


def in_pairs(number: int) -> str:
    """As years and room numbers are said: nineteen oh six, one twenty."""
    high, low = divmod(number, 100)
    if not high or (high % 10 == 0 and low < 10 and high > 9):
        return cardinal(number)
    return f"{cardinal(high)} {two_digits(low) if low else 'hundred'}"


def two_digits(number: int) -> str:
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def year(number: int, british: bool = False) -> str:
    return cardinal(number, british) if 2000 <= number < 2010 else in_pairs(number)


def fraction(top: int, bottom: int, *, after_whole: bool = False) -> str:
    name = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    if top != 1:
        name = plural(name)
    count = cardinal(top)
    if after_whole and top == 1:
        count = "an" if name.startswith("e") else "a"
    return f"{'and ' if after_whole else ''}{count} {name}"


def ratio(top: int, bottom: int, *, after_whole: bool = False) -> str:
    """Any fraction. "Twenty fifths" and "three twenty-firsts" would be heard as others."""
    if 0 < top < 20 and (1 < bottom <= 20 or bottom in (32, 64, 100, 1000)):
        return fraction(top, bottom, after_whole=after_whole)
    return f"{'and ' if after_whole else ''}{cardinal(top)} over {cardinal(bottom)}"


def power(exponent: int) -> str:
    if exponent < 2 or exponent > 99:
        return f"to the power of {'minus ' if exponent < 0 else ''}{cardinal(abs(exponent))}"
    return {2: "squared", 3: "cubed"}.get(exponent) or f"to the {ordinal(exponent)}"


def plural(words: str) -> str:
    for ending, replacement in (("y", "ies"), ("x", "xes"), ("half", "halves")):
        if words.endswith(ending):
            return words.removesuffix(ending) + replacement
    return words + "s"
