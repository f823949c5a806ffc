"""Powers, whether raised or typed, and the subscripts and charges that look like them."""

import re

from tenuto.language import powers
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.arithmetic import LEFT, RIGHT
from tenuto.language.english.normalise.rule import END, NUMBER, Rules, Spot

RULES = Rules()

_SIGNS = {"+": "plus", "-": "minus"}


@RULES.on(rf"({NUMBER})[eE]([-−+]?)([0-9]{{1,3}}){END}")
def _scientific(spot: Spot) -> str | None:
    if spot.follows("[A-Za-z#]") or not (spot[2] or "." in spot[1] or len(spot[1]) == 1):
        return None  # as likely part of a code
    exponent = int(spot[3]) * (-1 if spot[2] in ("-", "−") else 1)
    return f"{numbers.decimal(spot[1], spot.british)} times ten {numbers.power(exponent)}"


@RULES.on(
    r"(?<=[\w)])(?=[⁰¹²³⁴-⁹⁺⁻]{0,8}[ⁿⁱˣʸᵏᵗ]|[⁰¹²³⁴-⁹]{1,4}[⁺⁻][⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹⁺⁻ⁿⁱˣʸᵏᵗ]{1,12}(?![ʰᵈ])"
)
def _raised_sum(spot: Spot) -> str | None:
    before = spot.follows(".*")
    if not (before and powers.bears_power(before[0], spot[0])):
        return None
    parts = re.findall("[0-9]+|.", powers.plain(spot[0]))
    said = (numbers.cardinal(int(x)) if x.isdigit() else _SIGNS.get(x, x.upper()) for x in parts)
    return f"to the power of {' '.join(said)}"


@RULES.on("(?<=[A-Za-z₀-₉])([²³⁴]?)([⁺⁻])(?![⁰¹²³⁴-⁹ⁿ])")
def _charge(spot: Spot) -> str:
    return f"{numbers.digits(powers.plain(spot[1]))} {_SIGNS[powers.plain(spot[2])]}".strip()


@RULES.on(
    rf"(?!{powers.BUILT_FRACTION})(?P<raised>{powers.EXPONENT})"
    r"|(?:\^|\*\*)(?P<open>[({])?(?P<typed>[-−+]?[0-9]{1,4})(?![0-9]|\.[0-9])(?(open)[)}])"
)
def _power(spot: Spot) -> str | None:
    if spot["typed"]:
        return numbers.power(int(powers.plain(spot["typed"]))) if spot.follows(r"[\w)] ?") else None
    before = spot.follows(".*")
    is_marked = spot[0][0] == "⁻" and spot.follows(r"[\w)] ?")  # no note's mark opens with this
    if not (is_marked or (before and powers.bears_power(before[0], spot[0]))):
        return None
    return numbers.power(int(powers.plain(spot[0])))


@RULES.on(r"\^|\*\*")
def _raised_to(spot: Spot) -> str | None:
    right = rf"{RIGHT}|\{{|[a-z]{{2}}\b"
    is_tight = spot.follows(r"[\w)]" if spot[0] == "^" else LEFT) and spot.precedes(right)
    return (
        "to the power of" if is_tight or (spot.follows(f"{LEFT} ") and spot.precedes(f" {RIGHT}")) else None
    )


@RULES.on("(?<=[A-Za-zΑ-ω0-9)])[₀-₉]{1,3}")
def _subscript(spot: Spot) -> str:
    name = "base " if spot.follows(r"[0-9]|\blog") else ""
    return name + numbers.cardinal(int(powers.plain(spot[0])))
