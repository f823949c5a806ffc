"""Text is left out only on strong evidence, and whatever is left out is listed."""

import time
from html import escape
from pathlib import Path

import pytest

import tenuto
from tenuto.documents.html.css import MAX_STYLES
from tenuto.language import pronounce

FAULTS = Path(__file__).parents[2] / "faults"


def texts(script):
    return "|".join(paragraph.text for paragraph in script.paragraphs())


def listed(script, *but):
    return [(each.text, each.reason) for each in script.left_out if each.reason not in but]


def as_html(blocks):
    tags = {"heading": "<h2>{}</h2>", "paragraph": "<p>{}</p>", "item": "<ul><li>{}</li></ul>"}
    return "\n".join(tags[kind].format(escape(text)) for kind, text in blocks)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("seed", range(12))
def test_every_word_of_an_ordinary_document_is_spoken(
    html, epub, docx, ordinary, assert_all_spoken, seed, language
):
    blocks = ordinary(seed, language)
    assert_all_spoken(html(as_html(blocks)), blocks)
    assert_all_spoken(
        tenuto.load(epub({f"{at}.xhtml": as_html(blocks[at : at + 4]) for at in range(0, len(blocks), 4)})),
        blocks,
    )
    settings = {"heading": '<w:outlineLvl w:val="0"/>', "item": '<w:numPr><w:numId w:val="1"/></w:numPr>'}
    body = (
        f"<w:p><w:pPr>{settings.get(kind, '')}</w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"
        for kind, text in blocks
    )
    assert_all_spoken(tenuto.load(docx("".join(body))), blocks)


@pytest.mark.parametrize(
    ("name", "expected", "left_out"),
    [
        ("lone-number.html", "The total came to|450|dollars in all.", []),
        ("open-field.docx", "Start|Second paragraph.|Third paragraph.", []),
        ("fallback.epub", "One|First text.|Two|Second text.", []),
        (
            "picture-chapters.epub",
            "One|First text.",
            [("Two", "page with no text"), ("Three", "page with no text")],
        ),
    ],
)
def test_sample_files(name, expected, left_out):
    script = tenuto.load(FAULTS / name)
    assert (texts(script), listed(script, "contents")) == (expected, left_out)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<p>She was born in<p>1984<p>and left in<p>1985<p>for good.",
            "She was born in|1984|and left in|1985|for good.",
        ),
        (
            "<p>count with me,<p>1<p>and then<p>2<p>and then<p>3<p>and stop.",
            "count with me,|1|and then|2|and then|3|and stop.",
        ),
        ("<p>It took<p>3/4<p>of a day, or<p>(18)<p>hours.", "It took|3/4|of a day, or|(18)|hours."),
        ("<p>See step <a href=#b>[2]</a>.<ol><li>Mix.<li id=b>Bake.</ol>", "See step [2].|1. Mix.|2. Bake."),
        ("<p id=a>(1) Be kind.<p>As <a href=#a>(1)</a> says.", "(1) Be kind.|As (1) says."),
        ("<p>It is <b>[pi]</b> or so.", "It is [pi] or so."),
        ("<p>In 1815<sup>7</sup> it fell.", "In 1815 7 it fell."),
        ("<head><title>No</title>Loose words<body><p>More.", "Loose words|More."),
    ],
    ids=lambda value: value[:30],
)
def test_what_only_looks_like_furniture_or_a_note_is_said(html, markup, expected):
    script = html(markup)
    assert (texts(script), listed(script)) == (expected, [])


@pytest.mark.parametrize(
    ("text", "word"),
    [("Use array[0] here.", "zero"), ("The answer is [42].", "forty-two"), ("得了【100】分。", "一百")],
)
def test_a_bracketed_number_with_no_note_is_said(html, docx, text, word):
    for script in html(f"<p>{text}"), tenuto.load(docx(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")):
        assert any(word in unit.spoken for each in pronounce(script).sentences() for unit in each.units)


def test_lone_numbers_that_count_the_pages_are_left_out(html):
    page = "and so the ferry went on down the river " * 10
    script = html("".join(f"<p>{page}<p>{number}" for number in (7, 8, 9)) + f"<p>{page}<p>450<p>miles.")
    assert listed(script) == [(number, "page number") for number in "789"]
    assert texts(script) == f"{(page * 4).strip()}|450|miles."


@pytest.mark.parametrize(
    ("markup", "expected", "labels"),
    [
        (
            "<p>One,<sup>1</sup> two<sup>2–4</sup> and 10<sup>6</sup> more.<sup>1, 5</sup>",
            "One, two and 10⁶ more.",
            ["1", "2–4", "1, 5"],
        ),
        ("<p>A claim.<sup>9</sup><p><sup>9</sup>Its source.", "A claim.|9 Its source.", ["9"]),
    ],
)
def test_raised_numbers_that_count_up_or_pair_up_are_references(html, markup, expected, labels):
    script = html(markup)
    assert (texts(script), listed(script)) == (expected, [(each, "note reference") for each in labels])


def mark(kind, code=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/><w:instrText>{code}</w:instrText></w:r>'


@pytest.mark.parametrize(
    "opening",
    [
        mark("begin", "TOC") + mark("separate"),
        mark("begin", "XE a") + mark("begin", "PAGEREF b") + mark("separate") + mark("end"),
        mark("begin", "NOTEREF a") + mark("separate"),
    ],
)
def test_a_field_that_never_ends_takes_no_text(docx, opening):
    script = tenuto.load(
        docx(f"<w:p>{opening}<w:r><w:t>One.</w:t></w:r></w:p><w:p><w:r><w:t>2</w:t></w:r></w:p>")
    )
    assert (texts(script), listed(script)) == ("One.|2", [])


def test_wordart_is_said_and_an_embedded_object_is_listed(docx):
    body = '<w:p><w:r><v:textpath string="Big sale"/><o:OLEObject ProgID="Excel.Sheet.12"/></w:r></w:p>'
    script = tenuto.load(docx(body))
    assert (texts(script), listed(script)) == (
        "Big sale",
        [("embedded Excel.Sheet.12 object", "picture description")],
    )


@pytest.fixture
def spined(zipped, epub_parts):
    """A book of one page, with more after it in the spine."""

    def load(spine, items="", files=None):
        parts = epub_parts({"a.xhtml": "One."}, items=items, files=files)
        parts["OPS/book.opf"] = parts["OPS/book.opf"].replace("</spine>", f"{spine}</spine>")
        return tenuto.load(zipped("book.epub", parts))

    return load


@pytest.mark.parametrize(
    ("items", "expected", "left_out"),
    [
        (
            '<item id="b" href="b.png" fallback="c"/><item id="c" href="c.pdf" fallback="d"/>'
            '<item id="d" href="d.html"/>',
            "One.|Two.",
            [],
        ),
        ('<item id="b" href="gone.html" fallback="d"/><item id="d" href="d.html"/>', "One.|Two.", []),
        ('<item id="b" href="c.pdf" fallback="b"/>', "One.", [("c.pdf", "file that is not a page")]),
        ('<item id="b" href="b.png" media-type="image/png"/>', "One.", [("b.png", "page with no text")]),
        ('<item id="b" href="e.svg" media-type="image/svg+xml"/>', "One.", [("", "page with no text")]),
        ('<item id="b" href="cover.html"/>', "One.", [("cover.html", "missing from the book")]),
    ],
)
def test_each_entry_of_the_spine_is_read_or_listed(spined, items, expected, left_out):
    files = {"b.png": "x", "c.pdf": "x", "d.html": "<p>Two.</p>", "e.svg": '<svg><image href="b.png"/></svg>'}
    script = spined('<itemref idref="b"/>', items, files)
    assert (texts(script), listed(script)) == (expected, left_out)


def test_a_chapter_that_the_spine_names_and_the_book_lacks_is_refused(spined):
    with pytest.raises(tenuto.InputError, match="'i7' is missing"):
        tenuto.load(FAULTS / "bad-idref.epub")
    with pytest.raises(tenuto.InputError, match="'P0' is missing"):
        spined('<itemref idref="P0"/>')
    with pytest.raises(tenuto.InputError, match=r"'discovery\.html' is missing"):
        spined('<itemref idref="b"/>', '<item id="b" href="discovery.html"/>')


def test_a_chapter_that_only_the_contents_name_is_listed(epub):
    script = tenuto.load(
        epub({"a.html": "One."}, '<li><a href="a.html">Dawn</a></li><li><a href="b.html">Dusk</a></li>')
    )
    assert listed(script, "contents") == [("Dusk", "missing from the book")]


@pytest.mark.parametrize(
    "kind", ['epub:type="imprint"', 'epub:type="backmatter copyright-page"', 'role="doc-colophon"']
)
def test_a_publishers_own_pages_are_listed(epub, kind):
    pages = {
        "i.html": f"<section {kind}><h2>Ours</h2><p>We made it.</p></section>",
        "a.html": "One.",
        "b.html": "Two.",
    }
    script = tenuto.load(epub(pages, '<li><a href="i.html">Ours</a></li><li><a href="b.html">Dusk</a></li>'))
    assert [chapter.title for chapter in script.chapters] == ["", "Dusk"]
    assert (texts(script), listed(script, "contents")) == (
        "One.|Two.",
        [("Ours We made it.", "publisher's boilerplate")],
    )


@pytest.mark.parametrize(
    ("css", "is_hidden"),
    [
        ('@media print { a:after { content: "}" } .story { display: none } }', False),
        ('a:after { content: "/*" } .story { display: none }', True),
        ('a { content: "; } .story { display: none; " }', False),
        ("a { background: url(x/*.png) } .story { d\\69splay: none }", True),
        ("<!-- @media screen { @media all { .story { display: none } } } -->", True),
        (".story { display: none } @media (min-width: 30em) { .story { display: block } }", False),
        ("p { display: block !important } .story { display: none }", False),
        (".story { a:hover { display: none } }", False),
        (f"@font-face {{ src: url(data:x;base64,{'A' * 2 * MAX_STYLES}) }} .story {{ display: none }}", True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_css_is_parsed_as_a_browser_would(html, css, is_hidden):
    assert texts(html(f"<style>{css}</style><div>One.</div><p class=story>Two.")) == "One." + "|Two." * (
        not is_hidden
    )


@pytest.mark.parametrize(
    "css",
    [
        "@media all{" * 30_000,
        "a{display:" + "(" * 100_000,
        "a{display:a;" + "a{}" * 30_000,
        f"a{{x:{'9' * 5000}}}",
        "[" * 50_000 + "]" * 50_000 + "{float:left}",
    ],
    ids=lambda value: value[:12],
)
def test_odd_style_sheets_take_linear_time(html, css):
    start = time.process_time()
    assert texts(html(f"<style>{css}</style><p>One.")) == "One."
    assert time.process_time() - start < 5


def test_style_sheets_past_the_limit_hide_nothing_and_are_listed(html):
    script = html(f"<style>p{{display:none}}{'a{b:c}' * MAX_STYLES}</style><p>One.")
    assert (texts(script), listed(script)) == (
        "One.",
        [("", "style sheets over the limit of 1,000,000 characters")],
    )
