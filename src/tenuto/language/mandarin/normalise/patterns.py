"""What the rules share: the shape of a rule, of a number and of the words that count things."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Found(NamedTuple):
    match: re.Match[str]
    before: str  # a few characters, without the spaces beside the match
    after: str


# What a rule makes of a match: the words and whether they count something, or None to let later rules try.
Said = tuple[str, bool] | None
Rule = tuple[str, Callable[[Found], Said]]


def any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))


_GROUPED = "|".join(
    [
        r"[1-9]\d{0,2}(?:[,'’_\xa0\u2009\u202f]\d{3}){1,5}",
        r"[1-9]\d?(?:,\d\d){1,4},\d{3}",  # as in India
        r"[1-9]\d{0,3}(?:,0\d{3}){1,3}",  # by 万
        # These signs also part the numbers of a list, but a listed number does not start with a zero.
        r"[1-9]\d{0,2}(?=(?:[ ，]\d{3}){0,4}[ ，]0\d\d(?!\d))(?:[ ，]\d{3}){1,5}",
        r"(?<!\d )[1-9]\d?(?! 100(?! \d))(?: \d{3}){1,5}",
    ]
)
VALUE = rf"(?:(?:{_GROUPED})(?!\d)|\d++)(?:\.\d++)?+"
SIGN = r"(?<![\w%)-])[-+]"  # it follows no number or variable, and is not the second half of a dash
TO = r"(?: ?[~-] ?|—{1,2})"

MEASURE = re.compile(
    r"[个只条本张件位名人口头匹辆架艘台部座栋间家所棵株朵片块根支枝把双对副套份封篇首句段页行字词项种类样"
    r"次遍趟回场顿杯瓶碗盘盒包袋箱桶罐颗粒枚滴层道门节堂幅盏扇面顶户笔批群排组队轮圈步声下倍成票款例起处室厅国"
    r"天周年岁点秒夜晚代元角毛分斤克吨米里尺寸亩升度百千万亿]"
    r"|小时|星期|礼拜|公[里斤顷分]|[厘毫微纳]米|毫[克升秒]|平方|立方|英[里尺寸镑]|[美欧日港]元|摄氏"
)
