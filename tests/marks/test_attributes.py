import pytest

from tenuto.errors import InputError
from tenuto.marks import attributes as values
from tenuto.script import Mark


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("pitch", "+4st", 4), ("pitch", "−2.5", -2.5), ("pitch", "＋２ｓｔ", 2), ("volume", "-3dB", -3),
        ("length", "140%", 1.4), ("rate", "0.9x", 0.9), ("pause", "700ms", 0.7), ("pause", "1.5s", 1.5),
        ("pause", "0", 0), ("emphasis", "", 1), ("emphasis", "reduced", -1), ("contour", "rise", 6),
    ],
)  # fmt: skip
def test_units(name, value, expected):
    assert getattr(values.mark_from([(name, value)]), name) == expected


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ([("pitch", "13st")], r"out of range; use -12st to \+12st"),
        ([("pause", "700")], "with ms or s"),
        ([("rate", "+10%")], "not understood"),
        ([("pitch", "nan")], "not understood"),
        ([("lenght", "2")], "did you mean length"),
        ([("rate", "1"), ("Rate", "2")], "twice"),
        ([("say", " ")], "needs a value"),
        ([("say", "a"), ("ipa", "a")], "keep one"),
    ],
)
def test_refusals(attributes, message):
    with pytest.raises(InputError, match=message):
        values.mark_from(attributes)


def test_amounts_combine_and_the_inner_mark_decides_the_rest():
    outer = Mark(pitch=2, length=2, voice="a", pause=1, emphasis=1)
    inner = Mark(pitch=1, length=0.75, voice="b", pause=0)
    assert values.combine(outer, inner) == Mark(pitch=3, length=1.5, voice="b", pause=0, emphasis=1)
