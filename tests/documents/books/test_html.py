import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tenuto.errors import InputError
from tenuto.language import pronounce


def texts(script):
    return [paragraph.text for paragraph in script.paragraphs()]


def marked(script):
    return [
        paragraph.text[span.start : span.end] for paragraph in script.paragraphs() for span in paragraph.spans
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<p><span class="dropcap">T</span>he end', "The end"),
        ('<p><span class="drop-cap">“T</span>\n  <span>he</span> end', "“The end"),
        ('<p><span class="dropcap">A</span> long day', "A long day"),
        ('<p><span class="dropcap">A</span>lice', "Alice"),
        ('<div class="dropcap">T</div>\n<p>he end', "The end"),
        ('<p><img alt="T" src="t.png">he end', "The end"),
        ('<div><img alt="T"></div><p>HE end', "THE end"),
        ('<img class="drop-cap" alt="T"><p class="drop-cap">THE end', "THE end"),
        (
            "<p>Before <img src=a/b.png> between <svg><text>drawn</text></svg> after",
            "Before between|drawn|after",
        ),
        ("<figure><img src=x><figcaption>A map</figcaption></figure>Tail", "A map|Tail"),
        ("<p>He went</p><div><img src=x></div><p>home.</p>", "He went home."),
        ("<table><tr><th>Name <th>Age<tr><td><p>Ann</p><td><td>7</table>", "Name, Age|Ann, 7"),
        (
            "<ol start=3><li><p>Red<li>Green<ul><li>Lime</ul><li value=9>Blue</ol>",
            "3. Red|4. Green|Lime|9. Blue",
        ),
        ('<ol style="list-style: none"><li>Red</ol><ol type=a><li>Tan</ol>', "Red|a. Tan"),
        ("<dl><dt>Cat<dd>A pet</dl>", "Cat|A pet"),
        ('<p class="poem">The curfew tolls<br>The knell.<br><br>Again', "The curfew tolls The knell.|Again"),
        ("<p>It ended.<br>It began<br>again.", "It ended.|It began again."),
        ("<p>John Smith<br>London", "John Smith|London"),
        ("<div>第一段。<br>第二\n段。</div>", "第一段。|第二段。"),
        ("<pre>One line\nwrapped.\n\nTwo.</pre>", "One line wrapped.|Two."),
        (
            "<p>AT&T &amp; caf&eacute; &#8220;x&#x201D; un&shy;til&nbsp;now &#146;",
            "AT&T & café “x” until now ’",
        ),
        ("<p>1 < 2 <!-- no --> <![CDATA[a<b]]> <![if x]>yes<![endif]>", "1 < 2 a<b yes"),
        ('<P title=\'a > b\' data-x="<b>">One<P><B><I>Two</B></I></span><p class="x>Three', "One|Two|Three"),
        ("<title/><script src=x /><p>One</p><script>if (a<b) say('<p>no')</script>", "One"),
        ("<p>Kept <!-- never closed <p>Also", "Kept never closed|Also"),
        ('<!DOCTYPE html [<!ENTITY who "Ann">\n]><p>Hello &who;', "Hello Ann"),
        (
            "<p>10<sup>2</sup>, the 4<sup>th</sup>, some 2<sup>1</sup>/<sub>2</sub>",
            "10², the 4th, some 2 1⁄2",
        ),
        ("<p>Here is some<sup>3</sup> text.", "Here is some 3 text."),
        ("<p>He said <q>no</q>.", "He said “no”."),
        ('<p>Kept <span class="pagenum">and so is all of this', "Kept and so is all of this"),
        ("<style>.a{display:none} p .a{display:inline}</style><p><span class=a>Kept</span>", "Kept"),
        ("<style>@media print{p{display:none}} body{display:none}</style><body><p>Kept", "Kept"),
        (
            '<h2 class="page-break">3</h2><section epub:type="note"><h2>A Note</h2>Hm.</section>',
            "3|A Note|Hm.",
        ),
        (r"<p>A \sqrt[3]{x} and <code>[a]{pitch=2}</code>", r"A \sqrt[3]{x} and [a]{pitch=2}"),
        ("<font>One.<br>" * 300, "|".join(["One."] * 300)),
    ],
    ids=lambda value: value[:40],
)
def test_text_is_kept_whole(html, markup, expected):
    assert "|".join(texts(html(markup))) == expected


@pytest.mark.parametrize(
    ("markup", "text", "reason"),
    [
        ("<ruby>some<rt>sum</rt></ruby>", "sum", "ruby"),
        ('so<span epub:type="pagebreak">12</span>me', "12", "page number"),
        ('some<span class="pagenum"><a id="p">[Pg xii]</a></span>', "[Pg xii]", "page number"),
        ('some</p><div role="doc-pagebreak">12</div><p>', "12", "page number"),
        ("some</p><p>— 12 —</p><p>", "— 12 —", "page number"),
        ('some</p><p class="running-head">A TALE</p><p>', "A TALE", "running head"),
        ('some[<a epub:type="noteref" href="#gone">3</a>]', "3", "note reference"),
        ("some<span hidden>secret</span>", "secret", "hidden text"),
        ('some<span style="font-size:0px">secret</span>', "secret", "hidden text"),
        (
            "some<style>p{color:red} .x,.y{DISPLAY: none !important}</style><b class='w y'>no</b>",
            "no",
            "hidden text",
        ),
        ("some<del>old</del>", "old", "deleted text"),
        ('some<img alt="A cat">', "A cat", "picture description"),
    ],
)
def test_what_is_left_out_is_recorded(html, markup, text, reason):
    script = html(f"<p>Here is {markup} text.</p>")
    assert texts(script) == ["Here is some text."]
    assert [(each.text, each.reason) for each in script.left_out] == [(text, reason)]


NOTES = {
    "typed": (
        '<a epub:type="noteref" href="#n">1</a>',
        '<aside epub:type="footnote" id="n"><p>1. First.</p><p>More.</p></aside>',
    ),
    "pandoc": (
        '<a href="#n" class="footnote-ref" id="r" role="doc-noteref"><sup>1</sup></a>',
        '<section class="footnotes"><hr><ol><li id="n"><p>First.</p><p>More.<a href="#r">↩︎</a></p></li></ol></section>',
    ),
    "gutenberg": (
        '<a id="r"></a><a href="#n" class="fnanchor">[1]</a>',
        '<div class="footnotes"><h3>FOOTNOTES:</h3><div class="footnote"><p><a id="n"></a><a href="#r">'
        '<span class="label">[1]</span></a> First.</p><p>More.</p></div></div>',
    ),
    "mutual links": (
        '<a id="r" href="#n">1</a>',
        '<h2>Notes</h2><p><a id="n" href="#r">1</a>. First.<br>More.</p>',
    ),
    "raised": ('<sup>[<a href="#n">1</a>]</sup>', '<p id="n"><sup>1</sup> First.<br>More.</p>'),
    "chinese": ('<a href="#n">①</a>', '<p id="n">①First.<br>More.</p>'),
    "word": (
        '<a href="#n" name="r"><span class=MsoFootnoteReference>[1]</span></a>',
        '<div><p class=MsoFootnoteText><a href="#r" name="n"><span class=MsoFootnoteReference>[1]</span></a> First.'
        "<p class=MsoFootnoteText>More.</div>",
    ),
}


@pytest.mark.parametrize("kind", NOTES)
def test_notes_are_skipped_or_read_after_their_paragraph(html, kind):
    reference, note = NOTES[kind]
    markup = f"<p>A claim{reference} is made.</p><p>Next.</p>{note}"
    script = html(markup)
    assert texts(script) == ["A claim is made.", "Next."]
    assert [each.text for each in script.left_out if each.reason == "note"][-2:] == ["First.", "More."]
    assert texts(html(markup, notes=True)) == ["A claim is made.", "First.", "More.", "Next."]


def test_a_note_is_read_once_even_in_a_ring(html):
    link = '<a role="doc-noteref" href="#{}">*</a>'.format
    notes = f'<p role="doc-footnote" id="a">A{link("b")}.</p><p role="doc-footnote" id="b" hidden>B{link("a")}.</p>'
    script = html(f"<p>One{link('a')}.</p><p>Two{link('a')}.</p>{notes}", notes=True)
    assert texts(script) == ["One.", "A.", "B.", "Two."]


def test_a_note_without_a_reference_waits_for_the_end_of_its_paragraph(html):
    markup = '<p>One <span class="sidenote">Aside.</span>two.</p>'
    markup += '<div class="footnotes"><p class="footnote">Last.</p></div>'
    assert texts(html(markup)) == ["One two."]
    assert texts(html(markup, notes=True)) == ["One two.", "Aside.", "Last."]


def test_a_cross_reference_is_not_a_note(html):
    markup = '<p>See rule <a href="#r">2</a>.</p><p id="r">2. Be kind.</p><p class="note">Truly.</p>'
    assert texts(html(markup)) == ["See rule 2.", "2. Be kind.", "Truly."]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("I <i>never</i> said <em>that one</em>.", ["never", "that one"]),
        ("I <i>really</i> <i>did</i>.", ["really did"]),
        ("<style>.c2{font-style:italic}</style>I <span class=c2>did</span>.", ["did"]),
        ("<i>Not again.</i>", []),
        ("She thought, <i>this can hardly be the right road</i>.", []),
        ("<i>This can <em>hardly</em> be the right road.</i>", ["hardly"]),
        ("The <i>λόγος</i> and <i>†</i> and <i> </i> stay.", []),
        ("他<i>真的</i>走了。", ["真的"]),
    ],
)
def test_short_italics_are_lightly_stressed(html, markup, expected):
    script = pronounce(html(f"<p>{markup}</p>"))
    assert marked(script) == expected
    stresses = {unit.mark.emphasis for sentence in script.sentences() for unit in sentence.units}
    assert stresses == ({0, 0.5} if expected else {0})


@pytest.mark.parametrize(
    ("markup", "titles"),
    [
        ("<h1>Tale</h1>x<h2>Dawn</h2>x<h3>Mist</h3>x<h2>Dusk</h2>x", ["Tale", "Dawn", "Dusk"]),
        ("<h1>Dawn</h1>x<h2>Mist</h2>x<h2>Dew</h2>x<h1>Dusk</h1>x", ["Dawn", "Dusk"]),
        (
            "<h1>Part One</h1><h2>Dawn</h2>x<h1>Part Two</h1><h2>Dusk</h2>x",
            ["Part One", "Dawn", "Part Two", "Dusk"],
        ),
        ("<h2>Chapter 1<br>Dawn</h2>x<h2>II.</h2><h3>Dusk</h3>x", ["Chapter 1: Dawn", "II. Dusk"]),
        ("<p><b>Chapter 1</b><p>x<p><b>第二章 黄昏</b><p>x", ["Chapter 1", "第二章 黄昏"]),
        ('<h2><img alt="Dawn"></h2>x<h2>Dusk</h2>x', ["Dawn", "Dusk"]),
    ],
)
def test_headings_make_chapters(html, markup, titles):
    assert [chapter.title for chapter in html(markup).chapters] == titles


@pytest.mark.parametrize(
    "contents",
    [
        "<h2>Contents</h2><nav role=doc-toc><a href='#a'>Dawn</a></nav>",
        "<h2>Contents</h2><p><a href='#a'>I</a> Dawn<p><a href='#b'>II</a> Noon",
        "<p>CONTENTS<p>Dawn . . . 1<p>Noon . . . 9<p>Dusk . . . 20",
        "<h2>Table of Contents</h2><p>Dawn<p>Noon<p>Dusk",
        "<ol><li><a href='#a'>Dawn</a><li><a href='#b'>Noon</a><li><a href='#c'>Dusk</a></ol>",
    ],
)
def test_contents_pages_are_left_out(html, contents):
    book = "<h2><a href='#top'>Dawn</a></h2><p>It rose.<h2>Noon</h2><p>It stood.<h2>Dusk</h2><p>It set."
    script = html(contents + book)
    assert texts(script) == ["Dawn", "It rose.", "Noon", "It stood.", "Dusk", "It set."]
    assert {each.reason for each in script.left_out} == {"contents"}


def test_rules_and_ornaments_open_scenes(html):
    script = html("<p>One.<hr><p>Two.<p>* * *<p>Three.<p>Four.")
    assert [each.opens_scene for each in script.paragraphs()] == [False, True, True, False]


def test_gutenberg_boilerplate_is_left_out(html):
    script = html(
        "<pre>The Project Gutenberg EBook of Tale\n\nTitle: Tale\n\n*** START OF THIS PROJECT GUTENBERG EBOOK TALE ***"
        "</pre><p>Once.</p><pre>*** END OF THIS PROJECT GUTENBERG EBOOK TALE ***\n\nThe licence.</pre>"
    )
    assert (texts(script), script.about.title, len(script.left_out)) == (["Once."], "Tale", 5)


@pytest.mark.parametrize(
    ("text", "declared", "encoding"),
    [
        ("“Café,” she said.", "iso-8859-1", "cp1252"),
        ("“Café,” she said.", "iso-8859-1", "utf-8"),
        ("“Café,” she said.", "utf-16", "utf-8-sig"),
        ("“Café,” she said.", "utf-8", "utf-16"),
        ("“Café,” she said.", "utf-8", "cp1252"),
        ("“Café,” she said.", "nonsense", "cp1252"),
        ("朱镕基说了几句话。", "gb2312", "gb18030"),
        ("他們走進了銀行。", "big5", "big5"),
    ],
)
def test_encodings(html, text, declared, encoding):
    assert texts(html(f'<meta charset="{declared}">\r\n<p>{text}</p>'.encode(encoding))) == [text]


def test_title_author_and_places(html):
    script = html("<title>A &amp; B</title><meta name=Author content=Ann>\r\n<p>One\r\n &amp; <b>two</b>")
    assert (script.about.title, script.about.author) == ("A & B", "Ann")
    assert str(next(script.paragraphs()).origin.place(6)) == "line 3, column 11"


def test_a_page_with_no_text_is_refused(html):
    with pytest.raises(InputError, match="no text"):
        html("<img src=x>")


TAGS = "p div i em b h2 li ol td tr table br hr pre q sup span a img aside blockquote".split()  # noqa: SIM905
ATTRIBUTES = [
    "",
    "",
    "/",
    ' class="dropcap"',
    ' class="poem"',
    ' class="footnote"',
    " hidden",
    ' id="a"',
    ' href="#a"',
]
SOUP = st.lists(
    st.one_of(
        st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES)),
        st.sampled_from(
            [*map("</{}>".format, TAGS), " ", "\n\n", ". ", "&amp;", "&shy;", "[", "]", "1", "T"]
        ),
        st.just("WORD"),
    ),
    max_size=40,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(SOUP, st.booleans())
def test_any_markup_keeps_each_word_exactly_once(html, soup, notes):
    parts = [f" word{at}x " if part == "WORD" else part for at, part in enumerate(soup)]
    markup = "<p>Start.</p>" + "".join(parts)
    script = html(markup, notes=notes)
    found = " ".join([*texts(script), *(each.text for each in script.left_out)])
    assert sorted(re.findall(r"word\d+x", found)) == sorted(re.findall(r"word\d+x", markup))
    pronounce(script)


def test_spans_are_marks(html):
    script = html(
        "<h1>[One]{rate=0.9}</h1><p>I [<i>never</i>]{emphasis=strong} met [Sian]{say=&quot;shahn&quot;}."
        "<p>[]{pause=2s}<h1>Two</h1>"
    )
    assert [chapter.title for chapter in script.chapters] == ["One", "Two"]
    _, never, _, name = list(pronounce(script).sentences())[1].units
    assert (never.mark.emphasis, name.spoken, name.mark.pause) == (1.5, "shahn", 2)
    with pytest.raises(InputError, match=r"line 2, column 11: .*pitch"):
        html("<p>Fine.\n<p>[Wrong]{pitch=99}")
