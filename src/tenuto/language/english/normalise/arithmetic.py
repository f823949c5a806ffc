"""Sums and comparisons."""

import math

from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.rule import FRACTIONS, NUMBER, Rules, Spot, any_of, table

RULES = Rules()

_COMPARISONS = table(
    "< less than, > greater than, <= less than or equal to, =< less than or equal to, >= greater than or equal to,"
    "!= not equal to, <> not equal to, =/= not equal to, << much less than, >> much greater than,"
    "~= approximately equal to"
)
_SCRIPT = "⁰¹²³⁴-⁹⁻ⁿ₀-₉"
_VARIABLE = r"(?<![A-Za-z'])[A-Za-z](?![A-Za-z'])"
LEFT = rf"(?:[0-9{FRACTIONS}{_SCRIPT})%°Α-ω∞]|{_VARIABLE})"  # how a value ends
RIGHT = rf"(?:[-−+]?[$£€]?\.?[0-9{FRACTIONS}]|[(√∞Α-ω]|[-−]?{_VARIABLE})"  # and how it begins
_TERM = rf"[(√$£€]*+(?>[0-9{FRACTIONS}][0-9.,]*+[A-Za-zΑ-ω]{{0,3}}|[A-Za-zΑ-ω]{{1,3}})(?![A-Za-z])[{_SCRIPT})!%]*+"
_SUM = rf"{_TERM}(?:(?: ?[-–−+*/×÷^·] ?| x |(?=\()){_TERM}){{0,8}}"
_RELATION = "(?:[=≠≈<>≤≥]|[!<>=]=)"
_ASKED = r"(?i:\b(?:what is|what's|calculate|compute|evaluate|solve|simplify|subtract|work out|answer to):?) "


def in_equation(spot: Spot) -> bool:
    """Whether an operator stands in a sum on one side of an equals sign or the like."""
    on_left = spot.precedes(rf" ?[-−]?{_SUM} ?{_RELATION} ?(?:{RIGHT}|[?_]|$)")
    return bool(on_left or spot.follows(rf"(?:{_RELATION} ?|{_ASKED})[-−]?{_SUM} ?"))


@RULES.on(r"<?[-=]{1,2}>|<--?(?![0-9.])|[→⟶⇒]")
def _arrow(spot: Spot) -> str:
    """Between amounts it is a change. Elsewhere it has too many meanings, and no part of it may be read alone."""
    is_change = spot.follows(r"[0-9](?:%| ?[A-Za-z°]{1,3})? ?") and spot.precedes(r" ?[-−]?[$£€]?\.?[0-9]")
    return "to" if is_change and spot[0] in ("->", "-->", "→", "⟶") else ""


@RULES.on(r"</?3+(?![0-9%]|[.,][0-9])")
def _heart(spot: Spot) -> str | None:
    """It is reported whole, or "I <3 you" would be heard as "I three you"."""
    is_compared = spot.follows(f"{LEFT} ?") and not spot.follows(r"\b[Ii] ")
    return None if is_compared or spot.precedes(f"{MEASURED}|{COUNTED}") else ""


@RULES.on(rf"{any_of(*_COMPARISONS)}|===?(?!=)")
def _comparison(spot: Spot) -> str | None:
    sign = spot[0]
    if sign not in _COMPARISONS:
        return "equals" if spot.follows(r"[\w)\]'\"] ?") else None
    before_amount = spot.precedes(r" ?[-−+]?[$£€]?\.?[0-9]")
    is_tag = spot.precedes(r"[^<> ]{1,12}>") if sign == "<" else spot.follows(r"</?[^<> ]{1,12}")
    if is_tag or (sign in ("<<", ">>") and not before_amount):
        return None
    if spot.follows(f"{LEFT} ?") and spot.precedes(f" ?{RIGHT}" + r"| ?\w" * ("=" in sign)):
        return f"is {_COMPARISONS[sign]}"
    if before_amount and not (sign == ">" and spot.follows(r"^[\s>]*") and spot.precedes(" ")):
        return "more than" if sign == ">" else _COMPARISONS[sign]
    return _COMPARISONS[sign] if "=" in sign and spot.precedes(r" ?[\w(]") else None


@RULES.on(r"\+/?[-−]")
def _plus_or_minus(spot: Spot) -> str | None:
    return "plus or minus" if "/" in spot[0] or not spot.follows(r"[\w)]") else None


@RULES.on("[-–−]")
def _minus(spot: Spot) -> str | None:
    """Subtraction. A negative number's sign is told from a range's dash in ranges.py."""
    left = spot.follows(rf"(?:{LEFT}|[0-9][a-z]{{1,3}})( ?)")
    right = spot.precedes(rf"( ?)(?:{RIGHT}|[a-z]{{2}}\b)")
    if not (left and right):
        return None
    if in_equation(spot):
        return None if _is_assigned_range(spot) else "minus"
    is_sign = left[1] and not right[1]
    return (
        "minus" if not is_sign and (_beside_operator(spot) or _is_algebra(spot) or _adds_up(spot)) else None
    )


def _is_assigned_range(spot: Spot) -> bool:
    """As in "n = 10-20"."""
    low = spot.follows(rf"[A-Za-z] ?= ?({NUMBER}) ?")
    high = spot.precedes(rf" ?((?>{NUMBER}))(?![A-Za-z(]| ?[-−+*×÷/=])")
    return bool(low and high and numbers.value(low[1]) < numbers.value(high[1]))


def _beside_operator(spot: Spot) -> bool:
    if spot.follows(r"[0-9a-z)]\^\w{1,4} ?"):
        return not spot.precedes(r" ?[0-9.]+(?:\^| ?[x×] ?10)")  # unless both are powers: "10^3-10^5"
    before = spot.follows(rf"{LEFT} ?[+*×÷] ?{_TERM} ?")
    return bool(before or spot.precedes(rf" ?{_TERM} ?[+*×÷] ?{RIGHT}"))


def _is_algebra(spot: Spot) -> bool:
    """As in "n-1" and "x² - 4x", but not "5k-10k", "k-12" or "the x-y plane"."""
    after_variable = spot.follows(rf"(?<![A-Za-z'.-])[0-9]*[bckmnxyz][{_SCRIPT}]* ?|[{_SCRIPT}] ?")
    is_scaled = spot.follows(r"[0-9][kmbx] ?") and spot.precedes(r" ?[$£€]?[0-9.]+[kmbx]")
    is_name = spot.precedes("[a-z]" + "|[0-9]{2}" * bool(spot.follows("[bckm]"))) and spot.follows(r"\b[a-z]")
    before_term = spot.precedes(r" ?(?:[0-9]{1,2}|[0-9]*[a-z]|[0-9]+[a-z]{2})(?![\w'-])")
    return bool(after_variable and before_term and not (is_scaled or is_name))


def _adds_up(spot: Spot) -> bool:
    """As in "10-3 is 7"."""
    first = spot.follows(rf"({NUMBER}) ?")
    rest = spot.precedes(rf" ?({NUMBER}) (?:is|equals|makes|gives|leaves) (-?{NUMBER})")
    if not (first and rest):
        return False
    return math.isclose(numbers.value(first[1]) - numbers.value(rest[1]), numbers.value(rest[2]))


@RULES.on(r"(?<=[0-9])x(?=[0-9])|(?<=[0-9%\"”′″'] )[xX](?= [$£€]?\.?[0-9])|(?<=[a-z] )x(?= [0-9])")
def _cross(spot: Spot) -> str | None:
    if spot.follows(r"\b0") or not spot.follows(r"[0-9%\"”′″'] ?|[0-9] ?[a-z]{1,6} "):
        return None  # a variable
    weight = spot.precedes(rf" ?{NUMBER} ?(?:k?g|mg|m?[lL]|oz|lb)\b")
    is_count = spot.precedes(" ?[$£€]") or (weight and spot.follows(r"(?:^|[a-z,:] )[0-9]{1,2} ?"))
    return "times" if is_count or in_equation(spot) or spot.precedes(rf" ?10 ?[{_SCRIPT}^]") else "by"


@RULES.on("[*·⋅∙∗]")
def _times(spot: Spot) -> str | None:
    left, right = spot.follows(rf"(?:{LEFT}|[0-9][a-z])( ?)"), spot.precedes(rf"( ?){RIGHT}")
    if not (left and right and left[1] == right[1]):
        is_named = spot[0] == "*" and spot.follows(r"= ?[\w ()+*/-]*[\w)] ?") and spot.precedes(r" ?[\w(]")
        return "times" if is_named else None
    if spot[0] == "·" and not in_equation(spot) and not spot.precedes(rf" ?10[{_SCRIPT}^]"):
        if left[1]:
            return None  # it parts the items of a line
        return None if spot.follows("[0-9]") and spot.precedes("[0-9]") else "times"
    return "times"


@RULES.on(r"(?<=[0-9)])(?:\((?=[-−]?\w{1,4} ?[-−+*/] ?\w{1,4}\))|(?<=\))\()")
def _implied_times(spot: Spot) -> str | None:
    is_sum = spot.precedes(r"[-−]?\w{1,4} ?[+*]|[0-9]*[a-z] ?[-−] ?[0-9]") or spot.precedes(
        rf"{_SUM} ?{_RELATION}"
    )
    return "times" if is_sum and not spot.follows(r"[A-Za-z]{2}[0-9]*") else None


@RULES.on("(?<=[0-9a-z)])!(?!=[^=])")
def _factorial(spot: Spot) -> str | None:
    is_sum = spot.precedes(rf" ?(?:=|[*/×] ?{RIGHT})") or spot.follows(rf"[0-9a-z)]! ?[=*/×] ?{_TERM}")
    return "factorial" if is_sum and spot.follows(LEFT) else None


@RULES.on(r"(?<![\w'])[aA](?= ?[-–−*/^·≤≥≠≈÷!] ?[\w(=])|(?<=[-−+*/=<>×])[aA](?![\w'])")
def _variable_a(spot: Spot) -> str | None:
    """In a sum it is not the article."""
    is_value = spot.precedes(rf"(?: ?[-–−+*/^·÷] ?{_TERM})*+ ?{_RELATION}| ?[*/^·÷] ?{_VARIABLE}")
    return "A" if is_value or spot.follows(rf"{LEFT}[−+*/=<>×]") else None
