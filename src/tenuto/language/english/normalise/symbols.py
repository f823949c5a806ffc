"""Signs that a narrator says, and the parts of e-mail and web addresses."""

import re
import unicodedata

from tenuto.language.english.dictionary import Dictionary
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.arithmetic import in_equation
from tenuto.language.english.normalise.rule import Rules, Spot, any_of, table

RULES = Rules(in_prose=True)

_SIGNS = table(
    "& and, % percent, ‰ per mille, + plus, = equals, § section, §§ sections, ¶¶ paragraphs,"
    "° degrees, °C degrees Celsius,"
    "°F degrees Fahrenheit, @ at, × times, ÷ divided by, ± plus or minus, ≈ approximately,"
    "≠ is not equal to, ≤ less than or equal to, ≥ greater than or equal to, ∞ infinity,"
    "√ the square root of, ∛ the cube root of, © copyright, № number, $ dollars, £ pounds, € euros, ¥ yen, ¢ cents,"
    "⩽ less than or equal to, ⩾ greater than or equal to, ≦ less than or equal to, ≧ greater than or equal to,"
    "≪ much less than, ≫ much greater than, ≅ approximately, ≃ approximately, ≡ is equivalent to,"
    "∝ is proportional to, ∓ minus or plus, ∑ the sum of, ∫ the integral of, ∂ partial, ∈ is in, ∉ is not in,"
    "∪ union, ∩ intersection, ∴ therefore, ∠ angle, ⊥ is perpendicular to, ∆ delta, ♯ sharp, ♭ flat"
)
_BEFORE_NUMBER = table("# number, ¶ paragraph, ~ about, ∼ about")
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


@RULES.on(r"[$£€]{2,}")
def _row_of_signs(spot: Spot) -> str:
    """A price band or a curse, which is reported."""
    return ""


@RULES.on(rf"&c\b\.?|{any_of(*_SIGNS)}(?<![CF](?=[a-z]))")
def _sign(spot: Spot) -> str:
    if spot[0] == "×" and not (in_equation(spot) or spot.precedes(" ?10 ?[⁰¹²³⁴-⁹⁻^]")):
        is_size = spot.follows(r"[0-9] ?(?:[cm]?m|in|ft|[\"”″′']) ?")
        is_tight = spot.follows("[0-9]") and spot.precedes("[0-9]")
        return "by" if is_tight or (is_size and spot.precedes(" ?[0-9]")) else "times"
    return _SIGNS.get(spot[0], "et cetera")


@RULES.on("[#¶~∼]")
def _sign_in_context(spot: Spot) -> str | None:
    sign = spot[0]
    if sign == "#" and spot.follows(r"\b[A-G]"):
        return "sharp"
    left, right = spot.follows("[0-9](?:%|°[CF]?)?( ?)"), spot.precedes("( ?)-?[$£€]?[0-9]")
    if sign in "~∼" and left and right and left[1] == right[1]:
        return "to"
    if spot.precedes(r" ?[-−]?[$£€]?\.?[0-9]"):
        return _BEFORE_NUMBER[sign]
    return "hashtag" if sign == "#" and spot.precedes("[A-Za-z]{2}") else None


@RULES.on(rf"(?<![{_GREEK}])(?:[Α-ΡΣ-Ωα-ρσ-ω]{{1,3}}|[ςϑϕϖϱϵ])(?![{_GREEK}])")
def _greek_letters(spot: Spot) -> str | None:
    """A Greek word has an accent, or stands among others."""
    if spot.follows(f"[{_GREEK}]{{2}} ") or spot.precedes(f" [{_GREEK}]{{2}}"):
        return None
    names = (unicodedata.name(letter).split()[-1] for letter in unicodedata.normalize("NFKC", spot[0]))
    return " ".join(names).lower().replace("lamda", "lambda")
