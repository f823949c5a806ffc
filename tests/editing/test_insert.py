"""Spans go into the user's own source, and nothing else in it changes."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto import documents, language
from tenuto.editing import Edit, Text, add_marks
from tenuto.errors import InputError
from tenuto.instructions import direct
from tenuto.script import Mark


@pytest.mark.parametrize(
    ("source", "instruction", "expected"),
    [
        ("I never did.", "stress never, then pause", "I [never]{emphasis pause=500ms} did."),
        ("It cost $5, or 5.", 'stress "$5"', "It cost [$5]{emphasis}, or 5."),
        ("I don’t know.", "stress don't", "I [don’t]{emphasis} know."),
        ('"Go," he said.', "slower", '["Go," he said.]{rate=0.8}'),
        ("Go on.", "pause before go, and stress go", "[]{pause=500ms}[Go]{emphasis} on."),
        (
            "\ufeffOne two.\r\n\r\nGo  on.\r\n",
            "slower",
            "\ufeff[One two.]{rate=0.8}\r\n\r\n[Go  on.]{rate=0.8}\r\n",
        ),
        ("We saw a\r\nbig dog.", "stress a big", "We saw [a\r\nbig]{emphasis} dog."),
        ("Chapter 1\n\nGo on.", "slower", "[Chapter 1]{rate=0.8}\n\n[Go on.]{rate=0.8}"),
        ("I [do]{pitch=2} go.", "slower", "[I [do]{pitch=2} go.]{rate=0.8}"),
        ("I [do]{emphasis=reduced} go.", "stress do", "I [[do]{emphasis}]{emphasis=reduced} go."),
        ("[We do]{pitch=2} go.", "stress do go", "[We [do]{emphasis}]{pitch=2} [go]{emphasis}."),
        ('Hi [Sian]{say="shahn"}.', "stress Sian", 'Hi [[Sian]{say="shahn"}]{emphasis}.'),
        ("We do] go [sic].", "slower", "[We do]{rate=0.8}] [go [sic]]{rate=0.8}."),
        (
            "We all do go.",
            "stress we all; lengthen all do",
            "[We [all]{length=1.4}]{emphasis} [do]{length=1.4} go.",
        ),
        ("你真好。", "重读真，整体慢一点", "[你[真]{emphasis}好。]{rate=0.9}"),
        ("你好吗？", "在你后面停顿", "[你]{pause=500ms}好吗？"),
        ("Eat the apple.", "pause after the", "Eat [the]{pause=500ms} apple."),
    ],
)
def test_plain_text(source, instruction, expected):
    assert direct(source, instruction) == expected


@pytest.mark.parametrize(
    ("source", "instruction", "expected"),
    [
        ("# A day\n\n> We go\n> home.", "slower", "# [A day]{rate=0.8}\n\n> [We go\n> home.]{rate=0.8}"),
        ("**We** go *on*", "slower", "[**We** go *on*]{rate=0.8}"),
        ("**We go** on.", "stress go on", "**We [go]{emphasis}** [on]{emphasis}."),
        ("See [this](a.md).", "stress this", "See [[this](a.md)]{emphasis}."),
        ("See [my page](a.md).", "stress page", "See [my [page]{emphasis}](a.md)."),
        ("See [it].\n\n[it]: http://a.b", "stress it", "See [[it]]{emphasis}.\n\n[it]: http://a.b"),
        ("Run `make` now.", 'stress "make"', "Run [`make`]{emphasis} now."),
        (
            "A caf&eacute; for \\$5.",
            'stress café and "$5"',
            "A [caf&eacute;]{emphasis} for [\\$5]{emphasis}.",
        ),
        ("Use `it`\n\n`Go on` now", "slower", "[Use `it`]{rate=0.8}\n\n[`Go on` now]{rate=0.8}"),
        ("1. Go on\n2. Stop", "slower", "1. [Go on]{rate=0.8}\n2. [Stop]{rate=0.8}"),
        ("| Up | On |\n|--|--|", "slower", "| [Up]{rate=0.8} | [On]{rate=0.8} |\n|--|--|"),
    ],
)
def test_markdown(source, instruction, expected):
    assert direct(source, instruction, markdown=True) == expected


def test_markers_stay_with_their_words():
    assert direct("I ↗never→ did.", "stress never", markers=True) == "I [↗never→]{emphasis} did."


@pytest.mark.parametrize(
    ("source", "instruction", "cause"),
    [
        ("<speak>Go on.</speak>", "slower", "SSML cannot take an instruction"),
        ("Go [on]{pitch=11}.", "raise everything", 'line 1, column 5: "on" has several marks'),
        ("Go[]{pause=1s} on.", "pause after go", "already has pause=1000ms"),
        ("Run `make test` now.", "stress test", "cannot be marked where it stands"),
        ("Go.\n\n```\nmake test\n```", "slower", "line 4"),
    ],
)
def test_what_cannot_be_written_is_refused(source, instruction, cause):
    with pytest.raises(InputError, match=f"^a.md.*{re.escape(cause)}"):
        direct(source, instruction, markdown=True, source="a.md")


PIECES = [
    "we go",
    "**so far** on",
    "[old *red* hat]{pitch=1}",
    "no,",
    '"Yes."',
    "你好。",
    "[sic]",
    "_a cat_",
    "Dr. Li",
]


@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", "\n", "\r\n", "\n\n"])), min_size=1),
    st.booleans(),
    st.data(),
)
def test_any_edits_only_add_spans(pieces, markdown, data):
    def read(written):
        return Text(language.pronounce(documents.parse(written, markdown=markdown)))

    source = "".join(piece + space for piece, space in pieces)
    text = read(source)
    edges = st.lists(st.integers(0, len(text.units)), min_size=2, max_size=2, unique=True).map(sorted)
    edits = {Edit(*pair, Mark(volume=1)) for pair in data.draw(st.lists(edges, min_size=1, max_size=4))}
    marked = add_marks(source, read, text, sorted(edits, key=repr), markdown=markdown)

    assert re.sub(r"\[|\]\{volume=\+\ddB\}", "", marked) == source.replace("[", "")
    volumes = [sum(edit.start <= at < edit.end for edit in edits) for at in text.whole]
    assert [unit.mark.volume for unit in read(marked).units] == volumes
