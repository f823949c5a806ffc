"""Amounts, with their signs, units and currencies, and ranges of them."""

import re
from decimal import Decimal

from tenuto.language.mandarin.normalise.codes import CODE_BEFORE, is_result, is_score, is_year, label
from tenuto.language.mandarin.normalise.patterns import MEASURE, SIGN, TO, VALUE, Found, Rule, Said, any_of
from tenuto.language.mandarin.normalise.units import MONEY, UNITS
from tenuto.language.mandarin.numerals import cardinal, code, digits

_NAMES = UNITS | MONEY
_SCALES = {"k": 3, "K": 3, "w": 4, "W": 4, "m": 6, "M": 6, "B": 9, "bn": 9}  # zeros
_SHARES = {"%": "百分之", "‰": "千分之", "‱": "万分之"}
_NOT_MEASURE = re.compile(r"年级|年[0-9]+班|次方|次元|分之|层楼?的")
_PAY = re.compile(r"[薪奖资价费款钱赚花挣卖付存欠]|收入|预算|元|粉丝|播放|销量|年入|月入|点赞")
_NEEDS_AMOUNT = ("为", "是", "达", "至", "同比", "环比")
_POWER = re.compile(r"功[率耗]|[充灯电]|瓦")


def _counts(before: str, after: str) -> bool:
    is_place = before.endswith(("第", "零下")) or (before.endswith(("点", "时")) and after.startswith("分"))
    return bool(MEASURE.match(after) and not _NOT_MEASURE.match(after)) and not is_place


def _quantity(found: Found) -> Said:
    part = found.match.groupdict(default="")
    value, suffix = part["value"], part["suffix"]
    if suffix == "s" and re.fullmatch(r"(19|20)\d0", value):
        return digits(value) + "年代", False
    if value.isdigit() and found.match[0] == value and (name := label(value, found.before, found.after)):
        return name, False
    counts = bool(suffix or part["money"]) or _counts(found.before, found.after)
    if part["scale"] in _SCALES:
        value, part["scale"] = _scaled(value, part["scale"]), ""
    said = _amount(part["sign"] or part["inner_sign"], value, suffix, counts, found)
    said += part["scale"] + _NAMES.get(suffix, "") + MONEY.get(part["money"], "")
    if part["money"] and found.after.startswith((MONEY[part["money"]], "元", "块")):
        said = said.removesuffix(MONEY[part["money"]])
    return said, counts and "." not in value


def _amount(sign: str, value: str, suffix: str, counts: bool, found: Found) -> str:
    if found.match["money"] and "." in value:
        value = value.rstrip("0").rstrip(".")
    cold = "氏度" in _NAMES.get(suffix, "") or found.after.startswith(("度", "摄氏度"))
    prefix = {"": "", "+": "正", "-": "零下" if cold else "负"}[sign]
    if found.before.endswith(prefix):
        prefix = ""
    return (
        prefix
        + _SHARES.get(suffix, "")
        + cardinal(value, counting=counts and not sign and suffix not in _SHARES)
    )


def _range(found: Found) -> Said:
    part = found.match.groupdict(default="")
    low, high, suffix = part["low"], part["value"], part["suffix"]
    if re.match(r"[\d +×÷*-]*=", found.after):
        return None
    if re.fullmatch(r"\d+\D+\d+", found.match[0]) and low.isdigit() and high.isdigit() and not part["sign"]:
        years = len(low) == 4 and len(high) in (2, 4) and "1000" < low < "2100" and not low.endswith("00")
        if years and len(high) == 2 and "01" <= high <= "12" and high <= low[2:]:
            return f"{digits(low)}年 {cardinal(high)}月", False
        if is_year(high, found.before, found.after) or (
            years and not MEASURE.match(found.after.lstrip("年"))
        ):
            return f"{digits(low)} 到 {digits(high)}", False
        if "~" not in found.match[0] and not MEASURE.match(found.after):
            is_backwards = float(low) >= float(high)
            if is_score(found) or (len(high) <= 3 and is_result(found, is_backwards)):
                return f"{cardinal(low)} 比 {cardinal(high)}", False
            if is_backwards and found.before.endswith("满"):  # a discount
                return f"{cardinal(low)} 减 {cardinal(high)}", False
            if CODE_BEFORE.search(found.before) or len(high) > 6:
                return f"{code(low)} {code(high)}", False
            if is_backwards or found.before.endswith(("图", "表")):
                return f"{cardinal(low)} 杠 {cardinal(high)}", False
    if part["scale"] in _SCALES:
        low, high, part["scale"] = _scaled(low, part["scale"]), _scaled(high, part["scale"]), ""
    counts = bool(suffix or part["money"]) or _counts(found.before, found.after)
    first = _amount(part["low_sign"], low, part["low_suffix"] or suffix, counts, found)
    if part["low_suffix"] != suffix:
        first += _NAMES.get(part["low_suffix"], "")
    last = _amount(part["sign"], high, suffix, counts, found) + part["scale"]
    return f"{first} 到 {last}{_NAMES.get(suffix, '')}{MONEY.get(part['money'], '')}", counts


def _dash(found: Found) -> Said:
    """The dash of 3月-5月 or 8点～9点."""
    left = r"\d[年月日号点时分秒岁元百千万亿天米章节页课度个人]$|(?:周|星期)[一二三四五六日]$"
    linked = re.search(left, found.before) and re.match(r"第?\d(?![ -~]*=)|周|星期|今", found.after)
    unit = re.search(r"\d([一-鿿]{1,3})$", found.before)  # as in 3公斤-5公斤
    repeated = unit and re.match(rf"[\d.,]+[十百千万亿]?{unit[1]}", found.after)
    return ("到", False) if linked or repeated else None


def _per(found: Found) -> Said:
    """The slash of 5元/斤 or ¥5/kg."""
    if not re.search(r"\d[万亿]?[^\d\W]{0,3}$", found.before):
        return None
    if unit := found.match[1]:
        return "每" + UNITS[unit], False
    return ("每", False) if MEASURE.match(found.after) or found.after.startswith(("月", "日", "时")) else None


def _scaled(value: str, letter: str) -> str:
    return f"{Decimal(re.sub('[^0-9.]', '', value)).scaleb(_SCALES[letter]):f}"


def _bare_decimal(found: Found) -> Said:
    """After a word, the point of .5 may be a full stop."""
    return (
        (cardinal(found.match[0]), False)
        if not found.before[-1:].isalpha() or MEASURE.match(found.after)
        else None
    )


def _shorthand(found: Found) -> Said:
    """3w and 15k, as money and counts are written online. A capital W is usually watts."""
    *values, letter = found.match.groups()
    around = found.before + found.after
    if (
        letter in "wW"
        and not (_PAY.search(around) or MEASURE.match(found.after))
        and (letter == "W" or _POWER.search(around))
    ):
        return None
    if letter in "kK" and not (_PAY.search(around) and not re.search("[屏金视清]", found.after[:2])):
        return None
    return " 到 ".join(cardinal(_scaled(value, letter)) for value in values if value), True


def _continental(found: Found) -> Said:
    """1.000,50 and 1.000.000."""
    value = found.match[1].replace(".", "").replace(",", ".")
    return cardinal(value.rstrip("0").rstrip(".") if "." in value else value) + MONEY.get(
        found.match[2], ""
    ), False


def _sign_as_point(found: Found) -> Said:
    """3€50."""
    whole, sign, cents = found.match.groups()
    return cardinal(f"{whole}.{cents}".rstrip("0").rstrip(".")) + MONEY[sign], False


def _bracketed_loss(found: Found) -> Said:
    """Accounts put a negative amount in brackets, where the sentence would not be whole without it."""
    part = found.match.groupdict(default="")
    money, share = part["money"] or part["inner"], part["share"] or part["beyond"]
    is_amount = money or share or "," in part["value"] or found.after.startswith(("万", "亿", "元"))
    if not (part["money"] or part["beyond"] or (is_amount and found.before.endswith(_NEEDS_AMOUNT))):
        return None
    return f"负{_SHARES.get(share, '')}{cardinal(part['value'])}{part['scale']}{MONEY.get(money, '')}", False


def _height(found: Found) -> Said:
    feet, inches = found.match.groups()
    return None if found.before.endswith("°") else (f"{cardinal(feet)}英尺 {cardinal(inches)}英寸", False)


def _roughly(found: Found) -> Said:
    return ("约", False) if found.after[:1].isdigit() and not found.before.endswith(("约", "~")) else None


_CURRENCY = rf"(?:(?P<money>{any_of(MONEY)}) ?)?"
_SUFFIX = rf"(?:(?:{any_of(UNITS)})(?![A-Za-z])|(?:{any_of(MONEY)})(?![A-Za-z\d])|[%‰‱°′])"
_SCALE = rf"(?:{any_of(_SCALES)})(?![A-Za-z])|[十百千]?[万亿]{{0,2}}"
_AMOUNT = rf"(?P<value>{VALUE})(?P<scale>(?(money)(?:{_SCALE})))(?: ?(?P<suffix>{_SUFFIX}))?"
_SHORT = r"\d{1,4}(?:\.\d{1,2})?"

# These go before the other modules' rules, which would take their signs for something else.
FIRST_RULES: tuple[Rule, ...] = (
    (
        r"([1-9]\d{0,2}(?:(?:\.\d{3})+,\d\d?|(?:\.\d{3}){1,4}\.000|\.\d{3}\.\d{3}|,\d\d(?= ?€)))(?!\.?\d)"
        rf"(?: ?({any_of(MONEY)}))?",
        _continental,
    ),
    (r"(\d{1,6})([€$£])(\d\d)(?![.,]?\d)", _sign_as_point),
    (
        rf"{_CURRENCY}\((?P<inner>{any_of(MONEY)})?(?P<value>{VALUE})(?P<share>%)?\)(?P<beyond>%)?(?P<scale>[万亿]?)",
        _bracketed_loss,
    ),
    (r"""([3-7])['’] ?(1[01]|\d)(?:["”]|'')""", _height),
    (TO, _dash),
    (rf"/(?:({any_of(UNITS)})(?![A-Za-z]))?", _per),
)
RULES: tuple[Rule, ...] = (
    (rf"(?:({_SHORT})[wWkK]?{TO})?({_SHORT})([wWkK])(?![A-Za-z\d])", _shorthand),
    (
        rf"(?P<low_sign>{SIGN})?{_CURRENCY}(?P<low>{VALUE})(?P<low_suffix>{_SUFFIX})?"
        rf"{TO}(?P<sign>[-+])?(?:(?P=money))?{_AMOUNT}",
        _range,
    ),
    (rf"(?P<sign>{SIGN})?{_CURRENCY}(?P<inner_sign>(?(money)-?)){_AMOUNT}", _quantity),
    (r"(?<![\w~])~", _roughly),
    (r"(?<![\w.)])\.\d++(?![.%\w])", _bare_decimal),
)
