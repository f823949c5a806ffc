"""Sums, comparisons and powers."""

import math

from tenuto.language import powers
from tenuto.language.english.normalise import numbers
from tenuto.language.english.normalise.measures import COUNTED, MEASURED
from tenuto.language.english.normalise.rule import END, FRACTIONS, NUMBER, Rules, Spot, any_of, table

RULES = Rules()

_COMPARISONS = table(
    "< less than, > greater than, <= less than or equal to, =< less than or equal to, >= greater than or equal to,"
    "!= not equal to, <> not equal to, =/= not equal to, << much less than, >> much greater than,"
    "~= approximately equal to"
)
_SCRIPT = "⁰¹²³⁴-⁹⁻ⁿ₀-₉"
_VARIABLE = r"(?<![A-Za-z'])[A-Za-z](?![A-Za-z'])"
_LEFT = rf"(?:[0-9{FRACTIONS}{_SCRIPT})%°Α-ω∞]|{_VARIABLE})"  # how a value ends
_RIGHT = rf"(?:[-−+]?[$£€]?\.?[0-9{FRACTIONS}]|[(√∞Α-ω]|[-−]?{_VARIABLE})"  # and how it begins
_TERM = rf"[(√$£€]*+(?>[0-9{FRACTIONS}][0-9.,]*+[A-Za-zΑ-ω]{{0,3}}|[A-Za-zΑ-ω]{{1,3}})(?![A-Za-z])[{_SCRIPT})!%]*+"
_SUM = rf"{_TERM}(?:(?: ?[-–−+*/×÷^·] ?| x |(?=\()){_TERM}){{0,8}}"
_RELATION = "(?:[=≠≈<>≤≥]|[!<>=]=)"
_ASKED = r"(?i:\b(?:what is|what's|calculate|compute|evaluate|solve|simplify|subtract|work out|answer to):?) "


def in_equation(spot: Spot) -> bool:
    """Whether an operator stands in a sum on one side of an equals sign or the like."""
    return _leads_to_relation(spot) or bool(spot.follows(rf"(?:{_RELATION} ?|{_ASKED})[-−]?{_SUM} ?"))


def _leads_to_relation(spot: Spot) -> bool:
    return bool(spot.precedes(rf" ?[-−]?{_SUM} ?{_RELATION} ?(?:{_RIGHT}|[?_]|$)"))


@RULES.on(rf"((?:{NUMBER}))[eE]([-−+]?)([0-9]{{1,3}}){END}")
def _scientific(spot: Spot) -> str | None:
    if spot.follows("[A-Za-z#]") or not (spot[2] or "." in spot[1] or len(spot[1]) == 1):
        return None  # as likely part of a code
    exponent = int(spot[3]) * (-1 if spot[2] in ("-", "−") else 1)
    return f"{numbers.decimal(spot[1], spot.british)} times ten {numbers.power(exponent)}"


@RULES.on("(?<=[A-Za-z₀-₉])([²³⁴]?)([⁺⁻])(?![⁰¹²³⁴-⁹ⁿ])")
def _charge(spot: Spot) -> str:
    return f"{numbers.digits(powers.plain(spot[1]))} {'plus' if spot[2] == '⁺' else 'minus'}".strip()


@RULES.on(
    rf"(?P<raised>{powers.EXPONENT})|(?:\^|\*\*)(?P<open>[({{])?(?P<typed>[-−+]?[0-9]{{1,4}})(?![0-9]|\.[0-9])(?(open)[)}}])"
)
def _power(spot: Spot) -> str | None:
    if spot["typed"]:
        return numbers.power(int(powers.plain(spot["typed"]))) if spot.follows(r"[\w)] ?") else None
    before = spot.follows(".*")
    is_marked = spot[0][0] == "⁻" and spot.follows(r"[\w)] ?")  # no note's mark opens with this
    if not (is_marked or (before and powers.bears_power(before[0], spot[0]))):
        return None
    return "to the power of N" if spot[0] == "ⁿ" else numbers.power(int(powers.plain(spot[0])))


@RULES.on(r"\^|\*\*")
def _raised_to(spot: Spot) -> str | None:
    right = rf"{_RIGHT}|\{{|[a-z]{{2}}\b"
    is_tight = spot.follows(r"[\w)]" if spot[0] == "^" else _LEFT) and spot.precedes(right)
    return (
        "to the power of" if is_tight or (spot.follows(f"{_LEFT} ") and spot.precedes(f" {_RIGHT}")) else None
    )


@RULES.on("(?<=[A-Za-zΑ-ω0-9)])[₀-₉]{1,3}")
def _subscript(spot: Spot) -> str:
    name = "base " if spot.follows(r"[0-9]|\blog") else ""
    return name + numbers.cardinal(int(powers.plain(spot[0])))


@RULES.on(r"<?[-=]{1,2}>|<--?(?![0-9.])|[→⟶⇒]")
def _arrow(spot: Spot) -> str:
    """Between amounts it is a change. Elsewhere it has too many meanings, and no part of it may be read alone."""
    is_change = spot.follows(r"[0-9](?:%| ?[A-Za-z°]{1,3})? ?") and spot.precedes(r" ?[-−]?[$£€]?\.?[0-9]")
    return "to" if is_change and spot[0] in ("->", "-->", "→", "⟶") else ""


@RULES.on(r"</?3+(?![0-9%]|[.,][0-9])")
def _heart(spot: Spot) -> str | None:
    is_compared = spot.follows(f"{_LEFT} ?") and not spot.follows(r"\b[Ii] ")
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
    is_spaced = spot.follows(r"\w ") and spot.precedes(r" \w")
    after_value = spot.follows(f"{_LEFT} ?") and spot.precedes(f" ?{_RIGHT}")
    if after_value or (is_spaced and "=" in sign):
        return f"is {_COMPARISONS[sign]}"
    if before_amount and not (sign == ">" and spot.follows(r"^[\s>]*") and spot.precedes(" ")):
        return "more than" if sign == ">" else _COMPARISONS[sign]
    return _COMPARISONS[sign] if sign in ("<=", ">=") else None


@RULES.on(r"\+/?[-−]")
def _plus_or_minus(spot: Spot) -> str | None:
    return "plus or minus" if "/" in spot[0] or not spot.follows(r"[\w)]") else None


@RULES.on("[-–−]")
def _minus(spot: Spot) -> str | None:
    """Subtraction. A negative number's sign is told from a range's dash in ranges.py."""
    left, right = (
        spot.follows(rf"(?:{_LEFT}|[0-9][a-z]{{1,3}})( ?)"),
        spot.precedes(rf"( ?)(?:{_RIGHT}|[a-z]{{2}}\b)"),
    )
    if not (left and right) or (left[1] and not right[1] and not in_equation(spot)):
        return None
    if _leads_to_relation(spot):
        return "minus"
    low, high = spot.follows(rf"({NUMBER}) ?"), spot.precedes(rf" ?({NUMBER})(?![A-Za-z(])")
    result = spot.precedes(rf" ?{NUMBER} (?:is|equals|makes|gives|leaves) (-?{NUMBER})")
    values = [numbers.value(each[1]) for each in (low, high, result) if each]
    if len(values) == 3 and math.isclose(values[0] - values[1], values[2]):
        return "minus"
    if in_equation(spot):
        rises = low and high and numbers.value(low[1]) < numbers.value(high[1])
        # "n = 10-20" is a range.
        is_range = (
            rises
            and spot.follows(rf"[A-Za-z] ?= ?{NUMBER} ?")
            and not spot.precedes(rf" ?{NUMBER} ?[-−+*×÷/]")
        )
        return None if is_range else "minus"
    beside_operator = spot.follows(rf"{_LEFT} ?[+*×÷] ?{_TERM} ?") or spot.precedes(
        rf" ?{_TERM} ?[+*×÷] ?{_RIGHT}"
    )
    after_variable = spot.follows(rf"(?<![A-Za-z'.-])[0-9]*[bckmnxyz][{_SCRIPT}]* ?|[{_SCRIPT}] ?")
    is_algebra = after_variable and spot.precedes(r" ?(?:[0-9]{1,2}|[0-9]*[a-z]|[0-9]+[a-z]{2})(?![\w'-])")
    is_scaled = spot.follows(r"[0-9][kmbx] ?") and spot.precedes(r" ?[$£€]?[0-9.]+[kmbx]")  # "5k-10k"
    is_letters = (
        not left[1] and spot.precedes("[a-z]") and not spot.follows(f"[0-9][a-z]|[{_SCRIPT}]")
    )  # "x-y plane"
    return "minus" if beside_operator or (is_algebra and not (is_scaled or is_letters)) else None


@RULES.on(r"[*·⋅∙∗]|(?<=[0-9])x(?=[0-9])|(?<=[0-9%\"”′″'] )[xX](?= [$£€]?\.?[0-9])|(?<=[a-z] )x(?= [0-9])")
def _times(spot: Spot) -> str | None:
    if spot[0] in "xX":
        if spot.follows(r"\b0") or not spot.follows(r"[0-9%\"”′″'] ?|[0-9] ?[a-z]{1,6} "):
            return None  # "0x1F", or a variable
        is_count = spot.follows(r"(?:^|[a-z,:] )[0-9]{1,2} ?") and spot.precedes(
            rf" ?{NUMBER} ?(?:k?g|mg|m?[lL]|oz|lb)\b"
        )
        return (
            "times" if is_count or in_equation(spot) or spot.precedes(rf" ?10[{_SCRIPT}^]| ?[$£€]") else "by"
        )
    left, right = spot.follows(rf"(?:{_LEFT}|[0-9][a-z])( ?)"), spot.precedes(rf"( ?){_RIGHT}")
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
    is_sum = spot.precedes(rf" ?(?:=|[*/×] ?{_RIGHT})") or spot.follows(rf"[0-9a-z)]! ?[=*/×] ?{_TERM}")
    return "factorial" if is_sum and spot.follows(_LEFT) else None


@RULES.on(r"(?<![\w'])[aA](?= ?[-–−*/^·≤≥≠≈÷!] ?[\w(=])|(?<=[-−+*/=<>×])[aA](?![\w'])")
def _variable_a(spot: Spot) -> str | None:
    """In a sum it is not the article."""
    is_value = spot.precedes(rf"(?: ?[-–−+*/^·÷] ?{_TERM})*+ ?{_RELATION}| ?[*/^·÷] ?{_VARIABLE}")
    return "A" if is_value or spot.follows(rf"{_LEFT}[−+*/=<>×]") else None
