"""Text normalisation: finds the number expressions of a sentence, and says each in Chinese characters."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tenuto.language import powers
from tenuto.language.mandarin.numerals import cardinal, code, digits


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    spoken: str  # a space parts groups, as in a telephone number
    counts: bool  # false for a label, such as a year or a room, whose 一 never changes tone


_UNITS = {
    "km/h": "公里每小时", "m/s": "米每秒", "km": "公里", "m": "米", "dm": "分米", "cm": "厘米", "mm": "毫米",
    "μm": "微米", "nm": "纳米", "km2": "平方公里", "m2": "平方米", "cm2": "平方厘米", "mm2": "平方毫米",
    "m3": "立方米", "cm3": "立方厘米", "kg": "千克", "Kg": "千克", "KG": "千克", "KM": "公里", "g": "克",
    "mg": "毫克", "μg": "微克", "t": "吨", "lb": "磅", "oz": "盎司", "L": "升", "ml": "毫升", "mL": "毫升",
    "h": "小时", "min": "分钟", "s": "秒", "ms": "毫秒", "Hz": "赫兹", "kHz": "千赫", "MHz": "兆赫",
    "GHz": "吉赫", "W": "瓦", "kW": "千瓦", "kw": "千瓦", "MW": "兆瓦", "kWh": "千瓦时", "V": "伏",
    "kV": "千伏", "mA": "毫安", "mAh": "毫安时", "dB": "分贝", "Pa": "帕", "kPa": "千帕", "hPa": "百帕",
    "MPa": "兆帕", "kJ": "千焦", "kcal": "千卡", "mmHg": "毫米汞柱", "Ω": "欧姆",
    "℃": "摄氏度", "°C": "摄氏度", "℉": "华氏度", "°F": "华氏度", "°": "度", "′": "分", "″": "秒",
    "㎏": "千克", "㎎": "毫克", "㎞": "公里", "㎝": "厘米", "㎜": "毫米", "㎡": "平方米", "㎥": "立方米",
}  # fmt: skip
_UNITS |= {unit[:-1] + "²³"[int(unit[-1]) - 2]: name for unit, name in _UNITS.items() if unit[-1] in "23"}
_UNITS |= {
    length + sign: name + length
    for length in ("米", "分米", "厘米", "毫米", "千米", "公里")
    for sign, name in (("²", "平方"), ("³", "立方"))
}
_SHARES = {"%": "百分之", "‰": "千分之"}
_MONEY = {
    "¥": "元", "$": "美元", "US$": "美元", "HK$": "港元", "NT$": "新台币", "€": "欧元", "£": "英镑",
    "₩": "韩元", "₽": "卢布", "₹": "卢比",
}  # fmt: skip
_OPERATORS = {
    "+": "加", "-": "减", "×": "乘", "*": "乘", "x": "乘", "÷": "除以", "=": "等于", "≈": "约等于",
    "≠": "不等于", "<": "小于", ">": "大于", "≤": "小于等于", "≥": "大于等于", "±": "正负",
}  # fmt: skip
_FRACTIONS = {sign: powers.plain(sign) for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_ROOTS = {"√": "根号", "∛": "三次根号"}

# Full-width forms as ASCII, one for one. The full-width comma stays, since it never parts thousands.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if chr(wide) != "，"}
_NARROW |= {ord(wide): ord(narrow) for wide, narrow in zip("￥￡−–〜∶µº", "¥£--~:μ°", strict=True)}


def _any_of(names: dict[str, str]) -> str:
    return "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))


_VALUE = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)|\d++)(?:\.\d++)?+"
_SUFFIX = rf"(?:(?:{_any_of(_UNITS)})(?![A-Za-z])|[%‰°′])"
_SCRIPT = "[⁰¹²³⁴-⁹ⁿ₀-₉]"
_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?!:?\d)"
_TO = r"(?: ?[~-] ?|—{1,2})"
_MAX_CHARACTERS = 40  # written characters in one expression
_REACH = 12  # characters of context on either side

_MEASURE = re.compile(
    r"[个只条本张件位名人口头匹辆架艘台部座栋间家所棵株朵片块根支枝把双对副套份封篇首句段页行字词项种类样"
    r"次遍趟回场顿杯瓶碗盘盒包袋箱桶罐颗粒枚滴层道门节堂幅盏扇面顶户笔批群排组队轮圈步声下倍成票款例起处室厅国"
    r"天周年岁点秒夜晚代元角毛分斤克吨米里尺寸亩升度百千万亿]"
    r"|小时|星期|礼拜|公[里斤顷分]|[厘毫微纳]米|毫[克升秒]|平方|立方|英[里尺寸镑]|[美欧日港]元|摄氏"
)
_NOT_MEASURE = re.compile(r"年级|年[0-9]+班|次方|次元|分之|层楼?的")
_SCORE_BEFORE = re.compile(r"比分|比例|比率|比值|之比|比为|战成|打成|踢成|[队场局]以?$|以 ?$")
_SCORE_AFTER = re.compile(
    r" ?(?:[战获大险完取]?胜|击败|[惜惨]?[败负]|不敌|[战逼]?平|领先|落后|赢|输|的比[分例])"
)
_CODE_BEFORE = re.compile(
    r"(?:电话|手机|热线|传真|分机|号码|[编账帐卡单学工证尾区型房牌]号|邮编|编码|[密代]码|验证码|房间|拨打?|致电"
    r"|QQ|微信)号?[是为:]? ?$"
)
_CODE_AFTER = re.compile(
    r"号?(?:房|室|病房|教室|宿舍|包[间厢])|次(?:列车|航班|高铁|动车|火车)|路(?:公交|汽?车|电车)|国道|航班"
)
_EMERGENCY = frozenset(["110", "112", "114", "119", "120", "122", "911", "999", "12306", "12315", "12345"])
_SPAN_BEFORE = re.compile(r"(?:活了|[持延]续了?|距今|长达|历[时经]|已有|超过|将近|上下|整整)约?$")
_SPAN_AFTER = re.compile(r"年(?:的?历史|之久|的时间|[以之]?前|来)")


@dataclass(frozen=True, slots=True)
class _Found:
    match: re.Match[str]
    before: str
    after: str


# What a rule makes of a match: the words and whether they count something, or None to let later rules try.
_Said = tuple[str, bool] | None


def _date(found: _Found) -> _Said:
    year, month, day = found.match.group("year", "month", "day")
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return f"{digits(year)}年 {cardinal(month)}月 {cardinal(day)}日", False


def _telephone(found: _Found) -> _Said:
    written = found.match[0]
    groups = re.findall(r"\d+", written)
    if len(groups[-1]) == 11 and groups[-1][0] == "1":
        if len(groups) == 1 and _MEASURE.match(found.after):
            return None
        groups[-1:] = groups[-1][:3], groups[-1][3:7], groups[-1][7:]
    return ("加 " if written[0] == "+" else "") + " ".join(map(code, groups)), False


def _is_score(found: _Found) -> bool:
    return bool(_SCORE_BEFORE.search(found.before) or _SCORE_AFTER.match(found.after))


def _clock(found: _Found) -> _Said:
    def say(time: str) -> str:
        hour, minute, *second = (part.removeprefix("0") or "0" for part in time.split(":"))
        said = cardinal(hour, counting=True) + "点"
        for value, name in zip((minute, *second), "分秒", strict=False):
            if value != "0" or (name == "分" and second not in ([], ["0"])):
                said += " " + ("零" if 0 < int(value) < 10 else "") + cardinal(value) + name
        return said

    if _is_score(found):
        return None
    said = " 到 ".join(map(say, re.findall(_CLOCK, found.match[0])))
    return (said.removesuffix("分") if found.after.startswith("分") else said), False


def _ratio(found: _Found) -> _Said:
    return " 比 ".join(map(cardinal, found.match[0].split(":"))), False


def _dotted(found: _Found) -> _Said:
    parts = found.match[0].split(".")
    return "点 ".join(
        cardinal(part) if re.fullmatch(r"[1-9]\d", part) else digits(part) for part in parts
    ), False


def _chain(found: _Found) -> _Said:
    return " ".join(map(code, found.match[0].split("-"))), False


def _fraction(found: _Found) -> _Said:
    sign, top, bottom = found.match.groups()
    if len(top) == 4 and found.after.startswith(("年", "学年", "赛季", "财年")):
        return f"{digits(top)} 到 {digits(bottom)}", False
    if len(top) == 4 and top[:2] in ("19", "20") and len(bottom) <= 2 and 1 <= int(bottom) <= 12:
        return f"{digits(top)}年 {cardinal(bottom)}月", False
    return ("负" if sign else "") + f"{cardinal(bottom)}分之{cardinal(top)}", False


def _set_fraction(found: _Found) -> _Said:
    top, bottom = re.split("[/⁄]", powers.plain(found.match[2]))
    whole = cardinal(found.match[1]) + "又" if found.match[1] else ""
    return f"{whole}{cardinal(bottom)}分之{cardinal(top)}{_UNITS.get(found.match['suffix'], '')}", False


def _operator(found: _Found) -> _Said:
    sign = found.match[0]
    is_left = re.search(rf"(?:[\d)¼-¾⅐-⅞]|{_SCRIPT})$", found.before)
    is_right = re.match(rf"[ (-]*(?:[\d¼-¾⅐-⅞√∛]|[A-Za-z]{_SCRIPT})", found.after)
    if re.search(f"{_SCRIPT}$", found.before):  # this is algebra, so a letter is a value too
        is_right = is_right or re.match("[A-Za-z]", found.after)
    elif sign == "-" and "=" not in found.after:
        return None
    return (_OPERATORS[sign], False) if is_right and (is_left or sign not in "+-*x") else None


def _power(found: _Found) -> _Said:
    base, raised = found.match.group("base", "power")
    power = powers.plain(raised).lstrip("^+")
    if not (raised[0] in "^⁻" or powers.bears_power(found.before + (base or ""), raised)):
        return None
    name = "恩" if power == "n" else "负" * (power[0] == "-") + cardinal(power.lstrip("-"))
    name = {"2": "平方", "3": "立方"}.get(power, name + "次方")
    return f"{cardinal(base) if base else ''}的 {name}{_UNITS.get(found.match['suffix'], '')}", False


def _subscript(found: _Found) -> _Said:
    return "下标" * found.before[-1:].isdigit() + cardinal(powers.plain(found.match[0])), False


def _root(found: _Found) -> _Said:
    """Alone, the sign is a tick."""
    return (_ROOTS[found.match[0]], False) if re.match("[0-9A-Za-z(]", found.after) else None


def _roman(found: _Found) -> _Said:
    return cardinal(str(int(unicodedata.numeric(found.match[0])))), False


def _is_year(value: str, before: str, after: str) -> bool:
    if not value.isdigit():
        return False
    after = re.sub(r"^[到至和与、]\d{4}(?=年)", "", after)
    if not after.startswith(("年", "学年", "财年", "赛季", "届", "级", "版")):
        return False
    if before.endswith(("公元", "公元前")):
        return len(value) > 2
    if len(value) != 4:
        return len(value) > 1 and bool(re.match(r"年\d+月", after)) and not before.endswith("民国")
    is_round = value.endswith("00")
    hinted = value > "2100" or re.search(r"(?:[^到]了|[约近有])$", before) or _SPAN_AFTER.match(after)
    return not (_SPAN_BEFORE.search(before) or (is_round and hinted))


def _label(value: str, before: str, after: str) -> str | None:
    """A whole number that names something rather than counts it."""
    if _is_year(value, before, after):
        return digits(value)
    if value[0] == "0" and len(value) > 1:
        if len(value) == 2 and after.startswith(("月", "日", "号", "时", "点")):
            return cardinal(value)
        return digits(value) if len(value) < 4 else code(value)
    if re.fullmatch(r"[5-9][05]后(?![，,]).*|(985|211)(高校|大学|工程|院校).*|996工作.*", value + after):
        return digits(value) if not before.endswith(("以", "到", "至", "过")) else None
    if len(value) == 2 and re.search(r"(?<!\d)[12一两]米$", before) and not _MEASURE.match(after):
        return digits(value)  # a height
    if len(value) < 3:
        return None
    if _CODE_AFTER.match(after):
        return code(value)
    if _MEASURE.match(after) or after.startswith(("多", "余")):
        return None
    called = re.search(r"[打叫报呼]了?$", before) or after.startswith(("急救", "报警", "热线", "电话"))
    if (called and value in _EMERGENCY) or _CODE_BEFORE.search(before) or len(value) > 11:
        return code(value)
    is_year = len(value) == 4 and "1900" < value < "2100" and value != "2000" and after[:1] not in _OPERATORS
    return digits(value) if is_year and not re.search(r"[是为于到达有共了约+=×÷*-] ?$", before) else None


def _counts(before: str, after: str) -> bool:
    is_place = before.endswith(("第", "零下")) or (before.endswith(("点", "时")) and after.startswith("分"))
    return bool(_MEASURE.match(after) and not _NOT_MEASURE.match(after)) and not is_place


def _quantity(found: _Found) -> _Said:
    part = found.match.groupdict(default="")
    value, suffix = part["value"], part["suffix"]
    if suffix == "s" and re.fullmatch(r"(19|20)\d0", value):
        return digits(value) + "年代", False
    if value.isdigit() and found.match[0] == value and (label := _label(value, found.before, found.after)):
        return label, False
    counts = bool(suffix or part["money"]) or _counts(found.before, found.after)
    said = _amount(part["sign"], value, suffix, counts, found)
    said += part["scale"] + _UNITS.get(suffix, "") + _MONEY.get(part["money"], "")
    if part["money"] and found.after.startswith((_MONEY[part["money"]], "元", "块")):
        said = said.removesuffix(_MONEY[part["money"]])
    return said, counts and "." not in value


def _amount(sign: str, value: str, suffix: str, counts: bool, found: _Found) -> str:
    if found.match["money"] and "." in value:
        value = value.rstrip("0").rstrip(".")
    cold = "氏度" in _UNITS.get(suffix, "") or found.after.startswith(("度", "摄氏度"))
    prefix = {"": "", "+": "正", "-": "零下" if cold else "负"}[sign]
    if found.before.endswith(prefix):
        prefix = ""
    return (
        prefix
        + _SHARES.get(suffix, "")
        + cardinal(value, counting=counts and not sign and suffix not in _SHARES)
    )


def _range(found: _Found) -> _Said:
    part = found.match.groupdict(default="")
    low, high, suffix = part["low"], part["value"], part["suffix"]
    if re.match(r"[\d +×÷*-]*=", found.after):
        return None
    if re.fullmatch(r"\d+\D+\d+", found.match[0]) and low.isdigit() and high.isdigit() and not part["sign"]:
        years = len(low) == 4 and len(high) in (2, 4) and "1000" < low < "2100" and not low.endswith("00")
        if years and len(high) == 2 and "01" <= high <= "12" and high <= low[2:]:
            return f"{digits(low)}年 {cardinal(high)}月", False
        if _is_year(high, found.before, found.after) or (
            years and not _MEASURE.match(found.after.lstrip("年"))
        ):
            return f"{digits(low)} 到 {digits(high)}", False
        if "~" not in found.match[0] and not _MEASURE.match(found.after):
            if _is_score(found):
                return f"{cardinal(low)} 比 {cardinal(high)}", False
            if _CODE_BEFORE.search(found.before) or len(high) > 6:
                return f"{code(low)} {code(high)}", False
            if float(low) >= float(high) or found.before.endswith(("图", "表")):
                return f"{cardinal(low)} 杠 {cardinal(high)}", False
    counts = bool(suffix or part["money"]) or _counts(found.before, found.after)
    first = _amount(part["low_sign"], low, part["low_suffix"] or suffix, counts, found)
    if part["low_suffix"] != suffix:
        first += _UNITS.get(part["low_suffix"], "")
    last = _amount(part["sign"], high, suffix, counts, found) + part["scale"]
    return f"{first} 到 {last}{_UNITS.get(suffix, '')}{_MONEY.get(part['money'], '')}", counts


def _dash(found: _Found) -> _Said:
    """The dash of 3月-5月 or 8点～9点."""
    linked = re.search(r"\d[年月日号点时分岁元万亿]$", found.before) and found.after[:1].isdigit()
    return ("到", False) if linked else None


def _per(found: _Found) -> _Said:
    """The slash of 5元/斤 or ¥5/kg."""
    if not re.search(r"\d[万亿]?[^\d\W]{0,3}$", found.before):
        return None
    if unit := found.match[1]:
        return "每" + _UNITS[unit], False
    return (
        ("每", False) if _MEASURE.match(found.after) or found.after.startswith(("月", "日", "时")) else None
    )


_CURRENCY = rf"(?:(?P<money>{_any_of(_MONEY)}) ?)?"
_AMOUNT = rf"(?P<value>{_VALUE})(?P<scale>(?(money)[十百千]?[万亿]{{0,2}}))(?: ?(?P<suffix>{_SUFFIX}))?"
_UNIT = rf"(?: ?(?P<suffix>{_any_of(_UNITS)})(?![A-Za-z]))?"
# A sign follows no number, and is not the second half of a dash.
_SIGN = r"(?<![\d%)-])[-+]"

# In order: the first rule that matches at a place, and does not decline, says it.
_RULES: tuple[tuple[str, Callable[[_Found], _Said]], ...] = (
    (r"(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)", _date),
    (r"(?:\+86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})(?!\.?\d)", _telephone),
    (r"(?:0\d{2,3}[ -]|\(0\d{2,3}\) ?)\d{3,4}[ -]?\d{4}(?!\d)|\+\d{1,3}(?:[ -]\d{2,11}){2,5}", _telephone),
    (rf"{_CLOCK}(?:{_TO}{_CLOCK})?", _clock),
    (rf"{_VALUE}(?::{_VALUE})++", _ratio),
    (r"\d++(?:\.\d++){2,}+", _dotted),
    (r"\d++(?:-\d++){2,12}+(?! ?=)", _chain),
    (rf"({_SIGN})?(?<!/)(\d++)/(\d++)(?![./]\d)", _fraction),
    (rf"(?:(\d++) ?)?({_any_of(_FRACTIONS)}|\d++⁄\d++|{powers.BUILT_FRACTION}){_UNIT}", _set_fraction),
    (rf"(?P<base>{_VALUE})?(?P<power>{powers.EXPONENT}|(?<=\d)\^-?\d++){_UNIT}", _power),
    ("[₀-₉]+", _subscript),
    (_any_of(_ROOTS), _root),
    ("[Ⅰ-Ⅻⅰ-ⅻ]", _roman),
    (_TO, _dash),
    (rf"/(?:({_any_of(_UNITS)})(?![A-Za-z]))?", _per),
    (_any_of(_OPERATORS), _operator),
    (
        rf"(?P<low_sign>{_SIGN})?{_CURRENCY}(?P<low>{_VALUE})(?P<low_suffix>{_SUFFIX})?"
        rf"{_TO}(?P<sign>-)?(?:(?P=money))?{_AMOUNT}",
        _range,
    ),
    (rf"(?P<sign>{_SIGN})?{_CURRENCY}{_AMOUNT}", _quantity),
)

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
# What the English front end reads, digits and all: addresses, GPT-4, MP3, 21st. Not a train's number.
_LATIN = (
    r"(?:https?://|www\.)[!-~]++|[\w.+-]{1,64}+@[\w-]++\.[\w.-]++|\d{1,9}+(?:st|nd|rd|th)\b"
    r"|[A-Z]{1,2}(?=\d{3,4}(?:次(?:列车|航班|高铁|动车|火车)|航班))"
    rf"|(?!(?:US|HK|NT)\$ ?\d|(?<=\d)x\d)[{_LETTER}][{_LETTER}\d]*+(?:[-._'][{_LETTER}\d]++)*+"
)
_START = (
    rf"(?P<latin>{_LATIN})|[\d(~—/Ⅰ-Ⅻⅰ-ⅻ⁻]|{_SCRIPT}|{_any_of(_MONEY | _OPERATORS | _FRACTIONS | _ROOTS)}"
)


def find_numbers(text: str) -> Iterator[Number]:
    """`text` is in simplified characters."""
    text = text.translate(_NARROW)
    if not re.search(f"[0-9¼-¾⅐-⅞Ⅰ-Ⅻⅰ-ⅻ√∛]|{_SCRIPT}", text):
        return  # most sentences, which then never pay for compiling the rules
    starts = re.compile(_START, re.ASCII)
    rules = [(re.compile(pattern, re.ASCII), rule) for pattern, rule in _RULES]
    position = 0
    while start := starts.search(text, position):
        position = start.end()
        if start["latin"]:
            continue
        at = start.start()
        before = text[max(0, at - _REACH) : at].rstrip()
        for pattern, rule in rules:
            if match := pattern.match(text, at):
                after = text[match.end() : match.end() + _REACH].lstrip()
                if len(match[0]) > _MAX_CHARACTERS:
                    yield from _in_groups(match)
                elif said := rule(_Found(match, before, after)):
                    yield Number(at, match.end(), *said)
                else:
                    continue
                position = match.end()
                break


def _in_groups(match: re.Match[str]) -> Iterator[Number]:
    """A page of pi must come in pieces, since a sentence can be cut only between readings."""
    for group in re.finditer(r"[0-9.]{1,5}", match[0]):
        yield Number(match.start() + group.start(), match.start() + group.end(), digits(group[0]), False)
