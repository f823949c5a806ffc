import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto import InputError
from tenuto.engines.blends import parse


def shares(text, *whole):
    return parse(text, {"a", "b", *whole}.__contains__)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a", [("a", 1)]),
        ("a(3)", [("a", 1)]),
        ("a(3)+b(1)", [("a", 0.75), ("b", 0.25)]),
        (" a ( 0.75 ) + b(.25) ", [("a", 0.75), ("b", 0.25)]),
        ("a+b", [("a", 0.5), ("b", 0.5)]),
        ("a, b", [("a", 0.5), ("b", 0.5)]),
        ("a(3)-b", [("a", 0.75), ("b", -0.25)]),
    ],
)
def test_weights_become_shares(text, wanted):
    assert shares(text) == wanted


def test_a_known_name_keeps_its_signs_and_brackets():
    assert shares("a+b (1)", "a+b (1)") == [("a+b (1)", 1)]
    assert shares("en-US-Unknown") == [("en-US-Unknown", 1)]
    assert shares("my-own(3)+b", "my-own") == [("my-own", 0.75), ("b", 0.25)]


@pytest.mark.parametrize(
    "text",
    ["", "a+", "+a", "a(x)+b", "a(-1)+b", "a(nan)", "a(1e9)+b", "a(0)", "a-b", "a+" * 16 + "a", "a" * 1001],
)
def test_what_is_no_blend_is_refused(text):
    with pytest.raises(InputError):
        shares(text)


@given(st.text("ab+-,(). 019", max_size=14))
def test_any_text_is_refused_or_has_shares_that_make_one_voice(text):
    try:
        parts = shares(text)
    except InputError:
        return
    assert sum(abs(share) for _, share in parts) == pytest.approx(1)
    assert all(name for name, _ in parts)
