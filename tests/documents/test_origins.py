"""Whatever the markup, no word is lost or repeated, and every character knows its line and column."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto import documents

MARKS = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        "　　",
        "\f",
        "\u00ad",
        "\u2029",
        "*",
        "**",
        "_",
        "~~",
        "`",
    ),
    *("\n> ", "\n- ", "\n7. ", "\n# ", "\n---\n", "\n```\n", "\n\n| a | b |\n|-|-|\n", "|", "\\", "。", ". "),
    *(
        "[",
        "![",
        "](/) ",
        "]",
        "] {",
        "}",
        "[]{pause=1s}",
        "[汉]{rate=2}",
        "<b>",
        "</b>",
        "<p>",
        "<!---->",
        "“",
        "”",
    ),
]
WORDS = ["Жук", "жар", "汉", "字", "9"]  # in letters that no markup uses


@settings(max_examples=400)
@given(st.lists(st.sampled_from(MARKS + WORDS * 4), max_size=30), st.booleans())
def test_every_letter_is_kept_at_its_place(parts, markdown):
    text = "".join(parts) + "\n\nЖук"
    lines = re.split(r"\r\n|\r|\n", text)
    expected = [
        (character, (row, column))
        for row, line in enumerate(lines, 1)
        for column, character in enumerate(line, 1)
        if character in "Жукжар汉字"
    ]
    found = []
    for paragraph in documents.parse(text, markdown=markdown).paragraphs():
        assert paragraph.text == " ".join(paragraph.text.split())
        found += [(c, paragraph.origin.place(i)) for i, c in enumerate(paragraph.text) if c in "Жукжар汉字"]
    assert found == expected


def test_places_after_markup_of_another_length():
    text = "---\na: b\n---\n> 10. caf&eacute; [go](/go) go\n>\tnext `x`"
    (paragraph,) = documents.parse(text, markdown=True).paragraphs()
    places = [
        (word[0], *paragraph.origin.place(word.start())) for word in re.finditer(r"\w+", paragraph.text)
    ]
    assert places == [("10", 4, 3), ("café", 4, 7), ("go", 4, 20), ("go", 4, 29), ("next", 5, 3), ("x", 5, 9)]


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize(
    "unit", ["word ", "好。", "*a ", "_a_b", "a\n", " ", "]｛", "[a]{rate=2}", "[", "<style>"]
)
def test_long_lines_are_read_quickly(unit, markdown):
    started = time.process_time()
    script = documents.parse("x " + unit * (100_000 // len(unit)), markdown=markdown)
    assert next(script.paragraphs()).text.startswith("x")
    assert time.process_time() - started < 5
