"""Numbers that name something rather than count it: telephones, rooms, models, years and scores."""

import re

import rjieba

from tenuto.language.mandarin.normalise.patterns import MEASURE, VALUE, Found, Rule, Said
from tenuto.language.mandarin.numerals import cardinal, code, digits

_SCORE_BEFORE = re.compile(r"比分|比例|比率|比值|之比|比为|战成|打成|踢成|[队场局]以?$|以 ?$")
_SCORE_AFTER = re.compile(
    r" ?(?:[战获大险完取]?胜|击败|[惜惨]?[败负]|不敌|[战逼]?平|领先|落后|赢|输|的比[分例])"
)
CODE_BEFORE = re.compile(
    r"(?:电话|手机|热线|传真|分机|号码|[编账帐卡单学工证尾区型房牌]号|邮编|编码|[密代]码|验证码|房间|致电"
    r"|拨[打通]?了?|座机|\d转|端口|[状错][态误]码|车牌|编号|QQ|微信|(?i:tel))号?[是为:]? ?$"
)
_CODE_AFTER = re.compile(
    r"号?(?:房|室|病房|[教寝]室|宿舍|包[间厢]|会议室|办公室|实验室)|错误|端口|部队|医院"
    r"|次(?:列车|航班|高铁|动车|火车)|路(?:公交|汽?车|电车)|国道|航班"
)
_SERVICE = re.compile(r"1[12]\d|911|999|1(?:00|23)\d\d|9[56]\d{3}")
_CALLS = re.compile(r"[打叫呼拨]|电话|短信|客服|热线|投诉|举报|报警|急救|联系|咨询|来电|官网|平台")
_SPAN_BEFORE = re.compile(r"(?:活了|[持延]续了?|距今|长达|历[时经]|已有|超过|将近|上下|整整)约?$")
_SPAN_AFTER = re.compile(r"年(?:的?历史|之久|的时间|[以之]?前|来)")


def _telephone(found: Found) -> Said:
    written = found.match[0]
    groups = re.findall(r"\d+", written)
    if len(groups[-1]) == 11 and groups[-1][0] == "1":
        if len(groups) == 1 and MEASURE.match(found.after):
            return None
        groups[-1:] = groups[-1][:3], groups[-1][3:7], groups[-1][7:]
    return ("加 " if written[0] == "+" else "") + " ".join(map(code, groups)), False


def is_score(found: Found) -> bool:
    return bool(_SCORE_BEFORE.search(found.before) or _SCORE_AFTER.match(found.after))


def _ratio(found: Found) -> Said:
    return " 比 ".join(map(cardinal, found.match[0].split(":"))), False


def _dotted(found: Found) -> Said:
    return _dotted_value(found.match[0]), False


def _dotted_value(value: str) -> str:
    parts = value.split(".")
    return "点 ".join(cardinal(part) if re.fullmatch(r"[1-9]\d", part) else digits(part) for part in parts)


def _chain(found: Found) -> Said:
    return " ".join(map(code, found.match[0].split("-"))), False


def is_year(value: str, before: str, after: str) -> bool:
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


def label(value: str, before: str, after: str) -> str | None:
    """A whole number that names something rather than counts it."""
    if is_year(value, before, after):
        return digits(value)
    if value[0] == "0" and len(value) > 1:
        if len(value) == 2 and after.startswith(("月", "日", "号", "时", "点")):
            return cardinal(value)
        return digits(value) if len(value) < 4 else code(value)
    if re.fullmatch(r"[5-9][05]后.*|(985|211)(高校|大学|工程|院校).*|996工作.*", value + after):
        return digits(value) if not before.endswith(tuple("以到至过满加减乘于")) else None
    if len(value) == 2 and re.search(r"(?<!\d)[12一两]米$", before) and not MEASURE.match(after):
        return digits(value)  # a height
    if len(value) < 3:
        return None
    if _CODE_AFTER.match(after):
        return code(value)
    if MEASURE.match(after) or after.startswith(("多", "余")):
        return None
    called = _SERVICE.fullmatch(value) and (_CALLS.search(before[-5:] + after[:6]) or before.endswith("报"))
    model = re.search("[A-Z]{2}$", before) and not value.endswith("00")
    if called or model or CODE_BEFORE.search(before) or len(value) > 11:
        return code(value)
    is_recent = (
        len(value) == 4
        and "1900" < value < "2100"
        and value != "2000"
        and not re.match("[-+×*x÷=≈≠<>≤≥±]", after)
    )
    return digits(value) if is_recent and not re.search(r"[是为于到达有共了约+=×÷*-] ?$", before) else None


def _local_telephone(found: Found) -> Said:
    return _telephone(found) if CODE_BEFORE.search(found.before) else None


def _masked(found: Found) -> Said:
    first, stars, last = found.match.groups()
    return f"{code(first)} {' '.join(['星号'] * len(stars))} {code(last)}", False


def is_result(found: Found, is_backwards: bool) -> bool:
    """Whether 3-1 stands between two teams. If it could be a range, they must be known as names."""
    if not (found.before[-1:].isalpha() and found.after[:1].isalpha()):
        return False
    sides = rjieba.tag(found.before[-6:])[-1], rjieba.tag(found.after[:6])[0]
    names = ("n",) if is_backwards else ("nr", "ns", "nt", "nz")
    return all(word.endswith("队") or (len(word) > 1 and tag.startswith(names)) for word, tag in sides)


def _in_name(found: Found) -> Said:
    """The digits of A100, GPT-4 and v2.1."""
    value = found.match[1]
    if not value.isdigit():
        return _dotted_value(value), False
    is_plain = re.fullmatch(r"\d|[1-9]\d|[1-9]000?", value) and not _CODE_AFTER.match(found.after)
    return cardinal(value) if is_plain else digits(value) if "1900" < value < "2100" and len(
        value
    ) == 4 else code(value), False


IN_NAME: Rule = (r"(?<=[A-Za-zω])-?(\d++(?:\.\d++)*+)", _in_name)
RULES: tuple[Rule, ...] = (
    (r"(?:(?:\+|00)86[ -]?|\(\+?86\) ?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})(?!\.?\d)", _telephone),
    (r"(?:0\d{2,3}[ -]|[48]00[ -]|\(0?\d{2,3}\) ?)\d{3,4}[ -]?\d{3,4}(?!\d)(?:-\d{1,5}+)?", _telephone),
    (
        r"\+\d{1,3}(?:[ -]\d{2,11}){2,5}|\+\d{1,3}[ -]\d{7,11}+|\d{4}(?: \d{4}){3}(?: \d{1,3})?(?!\d)",
        _telephone,
    ),
    (r"\+\d{1,3} ?\(\d{1,4}\)[ -]?\d{2,8}(?:[ -]\d{2,8}){1,3}(?!\d)", _telephone),
    (r"\d{3,4}(?:[ -]\d{3,4}){1,2}(?!\d)", _local_telephone),
    (r"(\d{3,6})(\*{3,8})(\d{2,4}+)", _masked),
    (rf"{VALUE}(?::{VALUE})++", _ratio),
    (r"\d++(?:\.\d++){2,}+", _dotted),
    (r"\d++(?:-\d++){2,12}+(?![\d +×÷*-]{0,20}=)", _chain),
)
