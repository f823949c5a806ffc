"""Formulas as they are written in one line, and as they are said in each language.

Every reader builds them from these parts. One that the words could not convey has none, and is left out.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tenuto.script import Language, Mark

REASON = "formula"
MAX_SPOKEN = 200  # characters of English, since a formula is said in one breath
MAX_DEPTH = 1  # of the brackets that only its layout shows, as around the top of a fraction


def _table(text: str) -> dict[str, tuple[str, str]]:
    rows = (row.split() for row in text.split(","))
    return {name: (" ".join(row[1:-1]), row[-1]) for row in rows for name in row[0].split("|")}


_SIGNS = _table(
    "+ plus 加, -|−|– minus 减, ×|⋅|·|*|∗ times 乘, ÷|/|∕|⁄ divided by 除以, = equals 等于,"
    "≠ is not equal to 不等于, ≈ is approximately 约等于, < is less than 小于, > is greater than 大于,"
    "≤|⩽ is less than or equal to 小于等于, ≥|⩾ is greater than or equal to 大于等于, ± plus or minus 正负,"
    "∝ is proportional to 正比于, :|∶ to 比, (|[ open bracket 左括号, )|] close bracket 右括号,"
    "∠ angle 角, △ triangle 三角形, ⊥ is perpendicular to 垂直于, ∥ is parallel to 平行于, ∈ is in 属于"
) | dict.fromkeys(",;，；", (",", "，"))
_ENDINGS = _table("! factorial 的阶乘, ′|' prime 撇, °|∘ degrees 度")
_NAMES = _table(
    "sin sine 正弦, cos cosine 余弦, tan tangent 正切, log log log, ln natural log 自然对数, ∞ infinity 无穷大"
)
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξοπρστυφχψω",
        "阿尔法 贝塔 伽马 德尔塔 艾普西隆 泽塔 伊塔 西塔 约塔 卡帕 拉姆达 缪 纽 克西 奥密克戎 派 柔 西格玛 陶 宇普西隆 "  # noqa: SIM905
        "斐 希 普西 欧米伽".split(),
        strict=True,
    )
)
_NUMBER = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,5}(?![0-9])|[0-9]{1,15})(?:\.[0-9]{1,15})?(?![0-9])"
_TOKEN = re.compile(rf"{_NUMBER}%?|[0-9]+|{'|'.join(_NAMES)}|[A-Za-z]{{4,}}|[一-鿿]+|[^\s\u2061-\u2064]")
_WORDS = re.compile(r"[A-Za-z]{2,40}|[一-鿿]+")
_VULGAR = {unicodedata.normalize("NFKC", sign): sign for sign in "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WHOLE_POWER = re.compile("[-−–]?[0-9]{1,4}")
# What the front ends read by themselves, and better, since they see the words around it: "2½ cups", "5 cm³".
_QUANTITY = re.compile(
    rf"(?:{_NUMBER}(?:%|⁻?[⁰¹²³⁴-⁹]+)?|(?:[0-9]+ ?)?[¼-¾⅓-⅞]|(?:[0-9]+ )?[0-9]{{1,4}}⁄[0-9]{{1,4}})"
    r"(?: (?!sin|cos|tan|log|ln)[A-Za-z]{2,}[²³]?)?|⁻?[⁰¹²³⁴-⁹]+|[₀-₉]+"
)
_ABBREVIATION = re.compile(r"(?i)(?:\d[deorsh]|y[et]|[MNWSDC][rsmote])\Z")  # 2d, ye, Mr, No


class Formula(NamedTuple):
    written: str
    words: tuple[str, str] | None  # English and Mandarin
    is_loose: bool = False  # a listener could not tell where it ends
    depth: int = 0

    @property
    def is_readable(self) -> bool:
        return bool(self.words and len(self.words[0]) <= MAX_SPOKEN and self.depth <= MAX_DEPTH)

    def mark(self, language: Language) -> Mark | None:
        """How a readable formula is said, unless its written form shows that."""
        assert self.words
        said = self.words[language == "zh"].strip(" ,，")
        return Mark(say=said) if said and not _QUANTITY.fullmatch(self.written) else None


NOTHING = Formula("", ("", ""))


def unreadable(written: str) -> Formula:
    return Formula(written, None)


def symbols(text: str, *, as_words: bool = False) -> list[Formula]:
    """The numbers, letters and signs of a text. Letters side by side are variables, unless `as_words`."""
    text = "".join(unicodedata.normalize("NFKC", each) if each.isalpha() else each for each in text)
    parts = (part for word in text.split() for part in re.split("([A-Za-z]+)" if as_words else "$^", word))
    return [
        _symbol(each)
        for part in parts
        for each in ([part] if as_words and part.isascii() and part.isalpha() else _TOKEN.findall(part))
    ]


def of_text(text: str) -> Formula:
    """A formula on one level, or a word such as the "max" of a subscript."""
    text = text.strip()
    return row(symbols(text, as_words=len(text) > 2 and text.isalpha()))


def _symbol(text: str) -> Formula:
    from tenuto.language.english.normalise.numbers import decimal
    from tenuto.language.mandarin.numerals import cardinal

    words = _SIGNS.get(text) or _ENDINGS.get(text) or _NAMES.get(text)
    if re.fullmatch(_NUMBER, number := text.removesuffix("%")):
        is_share = text != number
        words = decimal(number) + " percent" * is_share, "百分之" * is_share + cardinal(number)
    elif len(text) == 1 and text.isascii() and text.isalpha():
        words = text.upper(), text.upper()
    elif text.lower() in _GREEK:
        words = unicodedata.name(text).split()[-1].lower().replace("lamda", "lambda"), _GREEK[text.lower()]
    elif not words and _WORDS.fullmatch(text):
        words = text, text
    return Formula(text, words)


def row(parts: Iterable[Formula]) -> Formula:
    parts = list(_with_shares(part for part in parts if part.written))
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    written, english, chinese = [], [], []
    for above, part, below in zip([NOTHING, *parts], parts, [*parts[1:], NOTHING], strict=False):
        follows_value = bool(above.written) and (above.written not in _SIGNS or above.written in ")]")
        if follows_value and _is_parted(above.written, part.written):
            written.append(" ")
        is_value_next = below.written in "([" or below.written not in _SIGNS
        if part.is_loose and below.written and is_value_next:
            part = _bracketed(part)
        written.append(part.written)
        en, zh = part.words or ("", "")
        if part.written in "-−–" and not follows_value:
            zh = "负"
        elif part.written == "±" and follows_value:
            zh = "加减"
        elif above.written.isdigit() and re.fullmatch("[¼-¾⅓-⅞]|[0-9]+⁄[0-9]+", part.written):
            en, zh = f"and {en}", f"又{zh}"
        elif follows_value and (above.written[-1].isdigit() and part.written[0].isdigit()):
            en, zh = f", {en}", f"，{zh}"
        english.append(en)
        chinese.append(zh)
    words = " ".join(english), re.sub("(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(chinese))
    is_signed = len(parts) == 2 and parts[0].written in "-−–+" and not parts[1].is_loose
    is_loose = not (is_signed or _is_enclosed(parts))
    known = all(part.words for part in parts)
    return Formula("".join(written), words if known else None, is_loose, max(part.depth for part in parts))


def _with_shares(parts: Iterable[Formula]) -> Iterator[Formula]:
    """Joins each percent sign to its number, before which Mandarin says it."""
    for part, following in pairwise([NOTHING, *parts, NOTHING]):
        if following.written == "%":
            yield _symbol(part.written + "%")
        elif part.written not in ("", "%"):
            yield part


def _is_parted(left: str, right: str) -> bool:
    """Whether two values would run into one if they touched."""
    if right in _SIGNS or right in _ENDINGS:
        return False
    is_number = left[-1] in "0123456789" and right[0] in "0123456789"
    return is_number or bool(_WORDS.fullmatch(left) or _WORDS.match(right))


def _is_enclosed(parts: Sequence[Formula]) -> bool:
    inner = (part.written for part in parts[1:-1])
    return parts[0].written in "([" and parts[-1].written in ")]" and not {"(", "["} & set(inner)


def _bracketed(part: Formula) -> Formula:
    if not part.is_loose:
        return part
    words = part.words and (f"open bracket {part.words[0]} close bracket", f"左括号{part.words[1]}右括号")
    return Formula(f"({part.written})", words, False, part.depth + 1)


def _built(written: str, english: str, chinese: str, *parts: Formula, is_loose: bool = True) -> Formula:
    """Fills each of the three patterns in with the parts."""
    parts = tuple(map(_bracketed, parts))
    said = [part.words for part in parts if part.words]
    words = None
    if len(said) == len(parts):
        words = english.format(*(each[0] for each in said)), chinese.format(*(each[1] for each in said))
    depth = max(part.depth for part in parts)
    return Formula(written.format(*(part.written for part in parts)), words, is_loose, depth)


def fraction(top: Formula, bottom: Formula) -> Formula:
    from tenuto.language.english.normalise import numbers

    written = f"{top.written}⁄{bottom.written}"
    if re.fullmatch("[0-9]{1,4}⁄[0-9]{1,4}", written):
        english = numbers.ratio(int(top.written), int(bottom.written))
        return _built(_VULGAR.get(written, written), english, "{1}分之{0}", top, bottom, is_loose=False)
    result = _built("{}/{}", "{} over {}", "{1}分之{0}", top, bottom)
    return result if top.written and bottom.written else unreadable(result.written)


def power(base: Formula, exponent: Formula) -> Formula:
    """`base` is NOTHING where it stands in the text before."""
    from tenuto.language.english.normalise import numbers

    if not exponent.written:
        return base
    if exponent.written in _ENDINGS:
        return row([base, exponent])._replace(is_loose=base.is_loose)
    if base.written in _NAMES and exponent.written not in ("2", "3"):  # an inverse, not a power
        return unreadable(f"{base.written}^{exponent.written}")
    if _WHOLE_POWER.fullmatch(exponent.written):
        number = int(re.sub("[−–]", "-", exponent.written))
        chinese = {2: "{}的平方", 3: "{}的立方"}.get(number, "{}的{}次方")
        written = "{}" + exponent.written.translate(_RAISED)
        return _built(written, "{} " + numbers.power(number), chinese, base, exponent, is_loose=False)
    if exponent.written[-1] in "+-−":  # an ion's charge
        charge = exponent._replace(is_loose=False)
        return _built(
            "{}" + exponent.written.translate(_RAISED), "{} {}", "{}{}", base, charge, is_loose=False
        )
    return _built("{}^{}", "{} to the power of {}", "{}的{}次方", base, exponent, is_loose=False)


def index(base: Formula, subscript: Formula) -> Formula:
    if not subscript.written:
        return base
    is_number = re.fullmatch("[0-9]{1,3}", subscript.written)
    written = "{}" + subscript.written.translate(_LOWERED) if is_number else "{}_{}"
    if base.written == "log":
        return _built(written, "{} base {} of", "{}以{}为底", base, subscript, is_loose=False)
    if is_number and base.written[-1:].isupper():  # as in H₂O
        return _built(written, "{} {}", "{}{}", base, subscript, is_loose=False)
    return _built(written, "{} sub {}", "{}下标{}", base, subscript, is_loose=False)


def root(value: Formula, degree: Formula = NOTHING) -> Formula:
    from tenuto.language.english.normalise import numbers

    if degree.written in ("", "2"):
        return _built("√{}", "the square root of {}", "根号{}", value)
    if not re.fullmatch("[0-9]{1,3}|n", degree.written):
        return unreadable(f"root({degree.written}, {value.written})")
    name = {"3": "cube", "n": "nth"}.get(degree.written) or numbers.ordinal(int(degree.written))
    sign = degree.written.translate(_RAISED).replace("n", "ⁿ")
    return _built(sign + "√{}", f"the {name} root of {{}}", "{1}次根号{0}", value, degree)


def language_in(prose: str, around: Callable[[], Language]) -> Language:
    """The language of the formulas in a paragraph. Its variables and units are no evidence."""
    characters, words = len(re.findall("[一-鿿]", prose)), len(re.findall("[A-Za-z]{3,}", prose))
    if not characters and not words:
        return around()
    return "zh" if characters >= words else "en"


def is_spaced_base(before: str, raised: str) -> bool:
    """After a space a raised number is usually a verse's or a note's, but not after 10 or a unit of length."""
    if re.search(r"(?<![\w.,:])10 \Z", before):
        return bool(re.fullmatch(r"[-−–]?[0-9]{1,2}", raised))
    return raised in ("2", "3") and bool(re.search(r"\d ?(?:[kdcm]?m|ft) \Z", before))


def exponent_after(before: str, raised: str) -> bool:
    """Whether raised text is a power of what it follows, and not a note's mark or the end of "4th" or "Mr"."""
    from tenuto.language.powers import bears_power

    if re.fullmatch(r"[-−–][0-9]{1,3}|[0-9]?[+−-]", raised):
        return before[-1:].isalnum() or before.endswith(")")
    if not bears_power(before, raised) or re.search(
        r"[$£€¥][\d,]+\Z", before
    ):  # a price's cents are raised too
        return False
    if raised.isalpha():
        is_ending = len(raised) > 1 and raised.isascii() and not re.fullmatch("[ik][a-z]|[a-z][xyz]", raised)
        return not (is_ending or _ABBREVIATION.search(before[-1] + raised))
    return not re.search(r"[*†‡§\[\]]|\d, ?\d|^\(\d+\)$", raised)
