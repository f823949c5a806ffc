"""Sums, comparisons, fractions, powers and Greek letters."""

import math
import re
import unicodedata

from tenuto.language import powers
from tenuto.language.mandarin.normalise.patterns import MEASURE, SIGN, VALUE, Found, Rule, Said, any_of
from tenuto.language.mandarin.normalise.units import UNIT, UNITS
from tenuto.language.mandarin.numerals import cardinal, digits

_OPERATORS = {
    "+": "加", "-": "减", "×": "乘", "*": "乘", "x": "乘", "X": "乘", "·": "乘", "⋅": "乘", "÷": "除以", "/": "除以",
    "=": "等于", "==": "等于", "≈": "约等于", "≠": "不等于", "!=": "不等于", "<>": "不等于", "≡": "恒等于",
    "<": "小于", ">": "大于", "<<": "远小于", ">>": "远大于", "≪": "远小于", "≫": "远大于", "±": "正负", "+/-": "正负",
    **dict.fromkeys(["<=", "≤", "≦", "⩽"], "小于等于"), **dict.fromkeys([">=", "≥", "≧", "⩾"], "大于等于"),
}  # fmt: skip
_SYMBOLS = {
    "∞": "无穷大", "∠": "角", "⊥": "垂直于", "∥": "平行于", "≌": "全等于", "∽": "相似于", "∵": "因为", "∴": "所以",
    "∈": "属于", "∉": "不属于", "⊆": "包含于", "∪": "并", "∩": "交", "∝": "正比于", "∑": "西格玛",
    "∫": "积分", "∂": "偏", "∆": "德尔塔",
}  # fmt: skip
_GREEK_NAMES = (
    "阿尔法 贝塔 伽马 德尔塔 艾普西龙 泽塔 伊塔 西塔 约塔 卡帕 兰姆达 "
    "缪 纽 克西 奥密克戎 派 柔 西格玛 陶 宇普西龙 斐 卡伊 普西 欧米伽"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_LETTERS = dict(zip("nmkxyabt", ["恩", "艾姆", "开", "艾克斯", "歪", "诶", "比", "替"], strict=True))
_FRACTIONS = {sign: powers.plain(sign) for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_ROOTS = {"√": "根号", "∛": "三次根号"}
_SCRIPT = "[⁰¹²³⁴-⁹ⁿ₀-₉]"
_VARIABLE = "(?<![A-Za-z])[a-zΑ-ω](?![A-Za-z])"
_LEFT = re.compile(rf"(?:[\d)¼-¾⅐-⅞%°]|{_SCRIPT}|{_VARIABLE})$")
_RIGHT = re.compile(rf"[ (-]*(?:[\d¼-¾⅐-⅞√∛∞∠]|{_VARIABLE})")
_RELATION = "[=≈≠<>≤≥]"
# Every character that one of these rules can start with, apart from digits and ASCII letters.
STARTS = rf"[-+×*·⋅÷/=≈≠!<>≡≪≫±≤≦⩽≥≧⩾{''.join(_SYMBOLS)}Α-ω¼-¾⅐-⅞√∛Ⅰ-Ⅻⅰ-ⅻ⁻⁺^△]|{_SCRIPT}"


def _fraction(found: Found) -> Said:
    sign, top, bottom = found.match.groups()
    if len(top) == 4 and found.after.startswith(("年", "学年", "赛季", "财年")):
        return f"{digits(top)} 到 {digits(bottom)}", False
    return ("负" if sign else "") + f"{cardinal(bottom)}分之{cardinal(top)}", False


def _set_fraction(found: Found) -> Said:
    top, bottom = re.split("[/⁄]", powers.plain(found.match[2]))
    whole = cardinal(found.match[1]) + "又" if found.match[1] else ""
    return f"{whole}{cardinal(bottom)}分之{cardinal(top)}{UNITS.get(found.match['suffix'], '')}", False


def _power(found: Found) -> Said:
    base, raised = found.match.group("base", "power")
    if not (raised[0] in "^*⁻" or powers.bears_power(found.before + (base or ""), raised)):
        return None
    name = _exponent(powers.plain(raised).lstrip("^*"))
    return f"{cardinal(base) if base else ''}的 {name}{UNITS.get(found.match['suffix'], '')}", False


def _subscript(found: Found) -> Said:
    return "下标" * found.before[-1:].isdigit() + cardinal(powers.plain(found.match[0])), False


def _root(found: Found) -> Said:
    """Alone, the sign is a tick."""
    return (_ROOTS[found.match[0]], False) if re.match("[0-9A-Za-zΑ-ω(]", found.after) else None


def _roman(found: Found) -> Said:
    return cardinal(str(int(unicodedata.numeric(found.match[0])))), False


def _operator(found: Found) -> Said:
    sign, before, after = found.match[0], found.before, found.after
    left, right = _LEFT.search(before), _RIGHT.match(after)
    in_equation = re.search(f"{_RELATION}[ -~]*$", before) or re.match(f"[ -~²³×÷]*{_RELATION}", after)
    wordy = (left or before[-1:].isalpha()) and (right or after[:1].isalpha())
    is_read: object
    if sign in "xX":
        is_read = before[-1:].isdigit() and after[:1].isdigit()
    elif sign == "-" and re.search(f"(?:{_RELATION}|[(+×÷])$", before) and re.match(_VARIABLE, after):
        return "负", False
    elif sign in "-/·":
        # Between plain numbers these make a range or a fraction, and in F-16 or A/B they only link.
        algebra = left and right and not (before[-1] in "0123456789%°)ω" and right[0][-1].isdigit())
        is_read = algebra or (in_equation and wordy and (left or before[-1].isascii()))
    elif sign == "+":
        if before[-1:].isdigit() and MEASURE.match(after):
            return "多", False
        is_read = wordy and (left or not right or before[-1].isascii())
    elif sign == "*":
        is_read = (left and right) or (wordy and in_equation)
    elif sign[0] in "<>" and "=" not in sign:  # these are also brackets, arrows and tags
        is_read = (right or (left and wordy) or re.match("[A-Z¥$]", after)) and not before.endswith(
            ("-", "=")
        )
        is_read = (
            is_read
            and not re.match(r"/?\w+>(?! ?[\dA-Za-z])", after)
            and not (sign == ">" and re.search("</?[a-z]+$", before))
        )
    else:
        is_read = right or wordy or after[:1] in ("¥", "$")
    return (_OPERATORS[sign], False) if is_read else None


def _scientific(found: Found) -> Said:
    sign, value, power = found.match.group("sign", "value", "power")
    unit = UNITS.get(found.match["suffix"], "")
    return f"{'负' * (sign == '-')}{cardinal(value)} 乘 十的 {_exponent(power)}{unit}", False


def _exponent(power: str) -> str:
    said = ""
    for token in re.findall(r"\d+(?:\.\d+)?|[^() ]", power):
        signs = {"-": "减", "+": "加"} if said else {"-": "负", "+": ""}
        said += cardinal(token) if token[0].isdigit() else (_LETTERS | signs)[token]
    return {"二": "平方", "三": "立方"}.get(said, said + "次方")


def _factorial(found: Found) -> Said:
    """5!=120 is also how programs write "is not", so it must be true."""
    if found.match.string.startswith("=", found.match.end()):
        left, right = re.search(r"(?<!\d)\d\d?$", found.before), re.match(r"=(\d+)", found.after)
        if not (left and right and math.factorial(int(left[0])) == int(right[1])):
            return None
    return "的 阶乘", False


def _symbol(found: Found) -> Said:
    return _SYMBOLS.get(found.match[0], "三角形"), False


def _greek(found: Found) -> Said:
    name = _GREEK.get(found.match[0].lower())
    return (name, False) if name else None


_TERM = rf"(?:\d++(?:\.\d++)?|[{''.join(_LETTERS)}](?![A-Za-z]))"
_RAISED = rf"(?:\^|(?<=\d)\*\*)(?:[-+]?{_TERM}|\([-+]?{_TERM}(?:[-+]?{_TERM}){{0,3}}\))"
OPERATOR: Rule = (any_of(_OPERATORS), _operator)
RULES: tuple[Rule, ...] = (
    (
        rf"(?P<sign>{SIGN})?(?P<value>\d++(?:\.\d++)?)[eE](?P<power>[-+]?\d{{1,3}}+)(?!\.?\d)(?![a-f]){UNIT}",
        _scientific,
    ),
    (rf"(\d{{1,3}}) (1/[2-8]|2/3|3/[48]|[57]/8)(?![\d/]|\.\d){UNIT}", _set_fraction),
    (rf"({SIGN})?(?<!/)(\d++)/(\d++)(?![./]\d)", _fraction),
    (rf"(?:(\d++) ?)?({any_of(_FRACTIONS)}|\d++⁄\d++|{powers.BUILT_FRACTION}){UNIT}", _set_fraction),
    (rf"(?P<base>{VALUE})?(?P<power>{powers.EXPONENT}|(?<=[\w)Α-ω]){_RAISED}){UNIT}", _power),
    ("[₀-₉]+", _subscript),
    (any_of(_ROOTS), _root),
    ("[Ⅰ-Ⅻⅰ-ⅻ]", _roman),
    (r"(?<=[\dn])!(?= ?=|[×÷*/+]|等于)", _factorial),
    OPERATOR,
    (rf"{any_of(_SYMBOLS)}|△(?=[A-Z]{{3}})", _symbol),
    # Three in a row are a Greek word.
    ("(?<![Α-ωά-ώ]{2})(?!(?<=[Α-ωά-ώ]).[Α-ωά-ώ])[Α-ω](?![Α-ωά-ώ]{2})", _greek),
)
