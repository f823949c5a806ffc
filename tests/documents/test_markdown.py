import pytest

from tenuto import documents


def paragraphs(text):
    return list(documents.parse(text, markdown=True).paragraphs())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*a* **b** _c_ ***d*** ~~e~~ un*tidy*ly", ["a b c d untidyly"]),
        ("**bold *and* more** *one **two***", ["bold and more one two"]),
        ("他说**“好”**吧，**注意：**这里\n很滑。", ["他说“好”吧，注意：这里很滑。"]),
        ("one  \ntwo\\\nthree<br>four", ["one two three four"]),
        ('[the *map*](http://x.org/a_b_ "title") and [this][1]\n\n[1]: http://x.org', ["the map and this"]),
        ("![A *red* kite](k.png) ![](x.png) [![Badge](b.svg)](/ci)", ["A red kite Badge"]),
        ("<http://x.org/_a_> <me@x.org>", ["http://x.org/_a_ me@x.org"]),
        ("[Ann]: Hello\n\n[^1]: Ibid.", ["[Ann]: Hello"]),
        ("- one\n- two\n  - three\n\n  more\n- [x] done", ["one", "two", "three", "more", "done"]),
        ("1984. A year\n1990. Another", ["1984. A year", "1990. Another"]),
        ("1984.", ["1984."]),
        ("1. a\n1. b\n   1) c\n1. d", ["1. a", "2. b", "1. c", "3. d"]),
        ("> one\n> two\nlazy\n>\n> > deep", ["one two lazy", "deep"]),
        ("| A | B |\n|---|--:|\n| *x* | y \\| z |\n| | w | extra |", ["A, B", "x, y | z", "w, extra"]),
        ("Use `a*b*c` or `` `x` ``, not `.", ["Use a*b*c or `x` , not `."]),
        ("```python\nx = *y*\n\n<b>z\n```\nAfter", ["x = *y*", "<b>z", "After"]),
        ("```\nnever closed\nat all", ["never closed", "at all"]),
        ("    Indented *prose*,\n    wrapped.\n\n    # More", ["Indented prose, wrapped.", "# More"]),
        ("Tom &amp; Jo&#39;s&nbsp;caf&eacute; &nosuch; AT&T", ["Tom & Jo's café &nosuch; AT&T"]),
        (r"\*not\* \[this\] 1\. C:\Users", [r"*not* [this] 1. C:\Users"]),
        ("a <b>bo</b>ld<!-- hidden --> word, press <Enter>", ["a bold word, press <Enter>"]),
        ("<!-- one\n\ntwo -->\nSeen", ["Seen"]),
        ("<!-- never closed\n\nSeen", ["<!-- never closed", "Seen"]),
        ('<div>\n<p>One</p><p>Two <img alt="owl" src=o></p>\n</div>', ["One", "Two owl"]),
        ("<style>p {}</style>\n\n<ruby>汉<rt>han</rt></ruby>字 10<sup>3</sup>", ["汉字 10³"]),
        ("---\ntitle: T\ntags:\n  - a\n---\nBody", ["Body"]),
        ("---\nJust a line.\n\n---\nBody", ["Just a line.", "Body"]),
        ("# One #\n## C#\nTwo\nlines\n===\n#\n", ["One", "C#", "Two lines"]),
    ],
)
def test_markup_is_removed_and_text_is_kept(text, expected):
    assert [paragraph.text for paragraph in paragraphs(text)] == expected


def test_a_span_is_not_a_link_even_where_one_is_defined():
    (paragraph,) = paragraphs("> I [never]{pitch=+4st}(aside) did\n\n[never]: http://x.org")
    assert paragraph.text == "I never(aside) did"
    assert [(span.start, span.end) for span in paragraph.spans] == [(2, 7)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Foreword\n# A\n## B\n### C\ntext", ["", "A", "B"]),
        ("### A\n#### B\n### C", ["A", "C"]),
        ("A\n===\ntext\n\nB\n---", ["A", "B"]),
    ],
)
def test_top_headings_start_chapters(text, titles):
    assert [chapter.title for chapter in documents.parse(text, markdown=True).chapters] == titles


def test_headings_and_rules_are_marked():
    found = paragraphs("# A\n#### B\none\n\n***\n\ntwo\n\nthree")
    assert [p.heading for p in found] == [True, True, False, False, False]
    assert [p.opens_scene for p in found] == [False, False, False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "> " * 500 + "needle",
        "- " * 500 + "needle",
        "".join(f"{'  ' * depth}- a\n" for depth in range(60)) + "  " * 60 + "- needle",
        "[" * 500 + "needle" + "](a)" * 500,
        "![" * 500 + "needle" + "](a)" * 500,
        "*a " * 500 + "needle" + " b*" * 500,
    ],
    ids=["quotes", "bullets", "list", "links", "images", "emphasis"],
)
def test_deep_nesting_loses_nothing(text):
    found = " ".join(paragraph.text for paragraph in paragraphs(text + "\n\nAfter"))
    assert "needle" in found
    assert found.endswith("After")
