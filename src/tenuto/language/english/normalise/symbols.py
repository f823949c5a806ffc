"""Signs that a narrator says, and the parts of e-mail and web addresses."""

import re
import unicodedata

from tenuto.language.english.dictionary import Dictionary
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.rule import Rules, Spot, any_of, table

RULES = Rules()

_SIGNS = table(
    "& and, % percent, ‰ per mille, + plus, = equals, § section, §§ sections, ° degrees, °C degrees Celsius,"
    "°F degrees Fahrenheit, @ at, × times, ÷ divided by, ± plus or minus, ≈ approximately,"
    "≠ is not equal to, ≤ less than or equal to, ≥ greater than or equal to, ∞ infinity,"
    "√ the square root of, ∛ the cube root of, © copyright, № number, $ dollars, £ pounds, € euros, ¥ yen, ¢ cents"
)
_BEFORE_NUMBER = table("# number, ¶ paragraph, ~ about, < less than, > more than")
_IN_ADDRESS = table(
    ". dot, @ at, / slash, : colon, - dash, _ underscore, ? question mark, = equals, & and, # hash,"
    "% percent, + plus, ~ tilde"
)
_GREEK = "Ͱ-Ͽἀ-῿"
_HOST = r"(?:[A-Za-z0-9-]{1,63}\.){1,8}"
_PATH = r"(?::[0-9]{1,5})?(?:/(?:[A-Za-z0-9/._~%?=&#+@:-]{0,500}[A-Za-z0-9/])?)?"
_ENDINGS = (
    "com|org|net|edu|gov|io|ai|dev|info|uk|cn|de|fr|txt|pdf|md|py|json|html|csv|wav|mp3|jpg|png|zip|epub"
)

ADDRESS = re.compile(
    rf"(?<![\w.+-])(?:[A-Za-z0-9][A-Za-z0-9._%+-]{{0,63}}@{_HOST}[A-Za-z]{{2,24}}"
    rf"|(?:https?|ftp)://(?:{_HOST})?[A-Za-z0-9]{{1,63}}{_PATH}|www\.{_HOST}[A-Za-z]{{2,24}}{_PATH}"
    rf"|{_HOST}(?:{_ENDINGS})(?![\w'-]){_PATH})"
)
ADDRESS_PART = re.compile(r"[A-Za-z]{1,24}|[0-9]{1,4}|.")


def say_address_part(part: str, lexicon: Dictionary) -> str:
    if part.isdigit():
        return numbers.digits(part)
    if not part.isalpha():
        return _IN_ADDRESS[part]
    word = part.lower()
    sayable = re.search("[aeiouy]", word) and (len(word) > 3 or word in ("com", "org", "gov", "dev", "co"))
    if sayable or (len(word) == 3 and lexicon.is_common(word)) or word in ("my", "me", "to", "of", "go"):
        return word
    return " ".join(word.upper())


@RULES.on(rf"&c\b\.?|{any_of(*_SIGNS)}(?<![CF](?=[a-z]))")
def _sign(spot: Spot) -> str:
    if spot[0] == "×" and spot.follows("[0-9] ?") and not spot.precedes(" ?[0-9.]+ ?=| ?10[⁰¹²³⁴-⁹⁻^]"):
        return "by" if spot.follows("[0-9]") and spot.precedes("[0-9]") else "times"
    return _SIGNS.get(spot[0], "et cetera")


@RULES.on("[#¶~<>]")
def _sign_in_context(spot: Spot) -> str | None:
    sign = spot[0]
    if sign == "#" and spot.follows(r"\b[A-G]"):
        return "sharp"
    if sign in "<>" and spot.follows(r"(?:\b[a-z]|[0-9]) ") and spot.precedes(r" (?:[a-z]\b|[0-9])"):
        return "is less than" if sign == "<" else "is greater than"
    if sign == "~" and spot.follows("[0-9]%?") and spot.precedes("[0-9]"):
        return "to"
    if spot.precedes(r" ?[$£€]?[0-9]" if sign == "¶" else r"[$£€]?[0-9]"):
        return _BEFORE_NUMBER[sign]
    return "hashtag" if sign == "#" and spot.precedes("[A-Za-z]{2}") else None


@RULES.on(rf"(?<![{_GREEK}])[Α-ΡΣ-Ωα-ω](?![{_GREEK}])")
def _greek_letter(spot: Spot) -> str | None:
    if spot.follows(f"[{_GREEK}]{{2}} ") or spot.precedes(f" [{_GREEK}]{{2}}"):
        return None  # a short word in Greek
    return unicodedata.name(spot[0]).split()[-1].lower().replace("lamda", "lambda")
