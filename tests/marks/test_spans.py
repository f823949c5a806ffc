import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.documents import load, parse
from tenuto.errors import InputError
from tenuto.marks import attributes, spans
from tenuto.script import Mark

ITALIC = Mark(emphasis=0.5)
both_readers = pytest.mark.parametrize("markdown", [False, True])


def read(text, markdown=False):
    found = list(parse(text, markdown=markdown).paragraphs())
    return "|".join(p.text for p in found), [
        (p.text[s.start : s.end], s.mark) for p in found for s in p.spans
    ]


@both_readers
@pytest.mark.parametrize(
    ("text", "plain", "expected"),
    [
        ("I [never]{pitch=+4st, volume = 3} did", "I never did", [("never", Mark(pitch=4, volume=3))]),
        ("[a [b]{emphasis} c]{rate=0.9}", "a b c", [("a b c", Mark(rate=0.9)), ("b", Mark(emphasis=1))]),
        ("[[a]{pitch=1}]{pitch=2}", "a", [("a", Mark(pitch=2)), ("a", Mark(pitch=1))]),
        ("a []{pause=1s} b", "a b", [("", Mark(pause=1))]),
        ("a[ b ]{rate=2}c", "a b c", [("b", Mark(rate=2))]),
        ("[One.\nTwo.]{rate=2\npitch=1} Go.", "One. Two. Go.", [("One. Two.", Mark(rate=2, pitch=1))]),
        ("A.\n\n[\nB.\n]{rate=2}\n\nC.", "A.|B.|C.", [("B.", Mark(rate=2))]),
        ("[真]{rate=2}\n好", "真好", [("真", Mark(rate=2))]),
        ("[a]{say=”x y”} [b]{say=‘don’t go’}", "a b", [("a", Mark(say="x y")), ("b", Mark(say="don’t go"))]),
        (r'[a]{say="\"x\" } *y* &amp; <i>"}', "a", [("a", Mark(say='"x" } *y* &amp; <i>'))]),
        (r"[a]{voice=C:\v\a_b.bin}", "a", [("a", Mark(voice=r"C:\v\a_b.bin"))]),
        ("[a]{ipa='lɛd}", "a", [("a", Mark(ipa="'lɛd"))]),
        (
            "_x_ [a]{voice=/_v/a_} [b]{voice=/_v/a_}",
            "x a b",
            [("x", ITALIC), *((w, Mark(voice="/_v/a_")) for w in "ab")],
        ),
        ("［真］｛pitch＝＋2，pause＝1s｝好", "真好", [("真", Mark(pitch=2, pause=1))]),
        ("【真】{length=2}好", "真好", [("真", Mark(length=2))]),
        ("[a]{.big #one} []{#two}[b]{.x rate=2}", "a b", [("b", Mark(rate=2))]),
        ("[*a* [sic] b]{rate=2}", "a [sic] b", [("a [sic] b", Mark(rate=2)), ("a", ITALIC)]),
        ("- [a]{rate=2}\n- b", "a|b", [("a", Mark(rate=2))]),
        ("a\n\n[]{pause=1s}\n\nb\n\n[]{pause=2s}", "a|b", [("", Mark(pause=1)), ("", Mark(pause=2))]),
        ("*[sic]*{a, b}", "[sic]{a, b}", [("[sic]", ITALIC)]),
    ],
)
def test_spans(text, plain, expected, markdown):
    assert read(text, markdown) == (plain, expected)


@both_readers
@pytest.mark.parametrize("text", ["[sic]", "{a, b}", "[a] {b}", "A → B", "［注］｛甲，乙｝", "x]y[", "↗a→‚"])
def test_ordinary_text_stays(text, markdown):
    assert read(text, markdown) == (text, [])


@pytest.mark.parametrize("text", [r"\[a]{b}", r"[a\]{b}", r"[a]\{b}", "`[a]{b}`", "```\n[a]{b}\n```"])
def test_escapes_and_code_stay(text):
    assert read(text, markdown=True) == ("[a]{b}", [])


@pytest.mark.parametrize(
    "text", ["[[a](/x)]{rate=2}", "[[a]{rate=2}](/x)", "| [a]{rate=2} |\n|-|", "[`a`]{rate=2}"]
)
def test_spans_among_markdown(text):
    assert read(text, markdown=True) == ("a", [("a", Mark(rate=2))])


@both_readers
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a]{pitch=2", "column 4: this { is never closed"),
        ("b]{pitch=2}", r"column 3: no \[ opens"),
        ("[a]{pich=2}", "column 4: there is no mark called 'pich'; did you mean pitch"),
        ("[a]{pitch=40}", r"column 4: .*-12st to \+12st"),
        ('[a]{say="b}', "column 4: .* is not understood"),
        ("[[a]{pitch=8}]{pitch=8}", r"column 5: with the marks around it, pitch=\+16st"),
        ("a [ ]{pitch=2}", "column 6: an empty span can only hold a pause"),
        ("［真］｛lenght＝2｝", "column 4: .*did you mean length"),
        ("[" * 17 + "a" + "]{emphasis}" * 17, "column 20: .*at most 16 levels"),
    ],
)
def test_refusals_name_the_place(text, message, markdown):
    with pytest.raises(InputError, match=f"^book, line 3, {message}"):
        parse(f"[First.\n\n{text}", markdown=markdown, source="book")


@pytest.mark.parametrize(("prefix", "markdown"), [("", False), ("# ", True)])
def test_marked_headings(prefix, markdown):
    text = f"[]{{pause=1s}}\n\n{prefix}[Chapter 1]{{rate=0.8}}\n\nA.\n\n"
    text += f"{prefix}第二[章]{{pause=2s}} 风起\n\n好。"
    assert [chapter.title for chapter in parse(text, markdown=markdown).chapters] == [
        "Chapter 1",
        "第二章 风起",
    ]


def test_marks_do_not_change_the_layout():
    assert (
        read("He [left.]{pause=1s}\nShe stayed.[]{pause=1s}\nThe end.")[0] == "He left.|She stayed.|The end."
    )
    _, second = parse("A.\n\n* * * []{pause=2s}\n\nB.").paragraphs()
    assert second.opens_scene and second.spans[0].mark == Mark(pause=2)


def test_ssml_is_known_by_its_suffix_or_its_start(tmp_path):
    (tmp_path / "a.xml").write_text("<!-- note --><speak>Hello</speak>")
    assert next(load(tmp_path / "a.xml").paragraphs()).text == "Hello"
    assert read(" <speak>Hello</speak>")[0] == "Hello"
    assert read("<speak>[a]{b}</speak>") == ("[a]{b}", [])
    assert read("<speaker> Hello")[0] == "<speaker> Hello"


@settings(max_examples=200, derandomize=True)
@given(st.text("ab \\\"'“”{}[=,*_`<|", min_size=1).map(str.strip).filter(bool), st.booleans())
def test_what_is_written_is_read_back(value, markdown):
    mark = Mark(pitch=-1.5, pause=0.25, say=value)
    assert read(f"x [y]{{{attributes.write(mark)}}} z", markdown) == ("x y z", [("y", mark)])


@settings(max_examples=300, derandomize=True)
@given(
    st.lists(st.sampled_from([*'[]{}="\\ \n*`a好↗→‚', "\n\n", "]{rate=1.1}", "[]{pause=1s}"])), st.booleans()
)
def test_any_text_is_read_or_refused_in_one_line(parts, markdown):
    try:
        script = parse("".join(parts), markdown=markdown, markers=True)
    except InputError as error:
        assert "\n" not in str(error)
        return
    for paragraph in script.paragraphs():
        assert all(0 <= span.start <= span.end <= len(paragraph.text) for span in paragraph.spans)
    assert (
        sum(p.text.count("好") for p in script.paragraphs()) == parts.count("好")
        or "`" in parts
        or "{" in parts
    )


@pytest.mark.parametrize("unit", ["]{", '="]{" ', "=“", "='a", "[", "= ", "]｛pitch"])
def test_the_search_is_linear(unit):
    text = "[a]{" + unit * (200_000 // len(unit))
    started = time.process_time()
    with suppress(InputError):
        spans.find(text)
    assert not spans.ATTRIBUTES.findall(text)
    assert time.process_time() - started < 2
