"""Powers, fractions and roots as plain text writes them. The readings are model-labelled."""

import pytest

from tenuto.documents import parse
from tenuto.language import english, pronounce


def said(text):
    script = pronounce(parse(text))
    units = (unit.spoken for sentence in script.sentences() for unit in sentence.units)
    return " ".join(units), [each.text for each in script.unspoken]


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("10⁶ or 10^12 or 10⁻³", "ten to the sixth or ten to the twelfth or ten to the power of minus three"),
        ("πr² and (x+1)³ and 2ⁿ", "pi r squared and x plus one cubed and two to the power of N"),
        ("3⁄2 or 1 5⁄16 or 20⁄3", "three halves or one and five sixteenths or twenty over three"),
        ("∛8 and log₂ 8", "the cube root of eight and log base two eight"),
        ("光速约3×10⁸ m/s", "光 速 约 三 乘 十的八次方米每秒"),
        ("共2¹⁰个，长10⁻³米", "共 二的十次方 个 长 十的负三次方 米"),
        ("面积5米²，加2⅖杯", "面 积 五平方米 加 二又五分之二 杯"),
        ("求√9与x²-1的值", "求 根号 九 与 x 的平方 减 一 的 值"),
    ],
)
def test_notation_is_said(written, spoken):
    assert said(written) == (spoken, [])


@pytest.mark.parametrize(
    "text", ["He saw it² then.", "In 1815² it fell.", "At his feet² it lay.", "他说²好。"]
)
def test_a_raised_number_after_a_word_or_a_year_is_no_power(text):
    assert not any(word in said(text)[0] for word in ("squared", "平方"))


@pytest.mark.parametrize(
    ("text", "is_letter"),
    [
        ("a² is big", True),
        ("A plus B", True),
        ("A X squared", True),
        ("A plus sign", False),
        ("A sub sank", False),
    ],
)
def test_the_variable_a_is_not_the_article(text, is_letter):
    assert ("A" in english.read(text)[0].phonemes) == is_letter
