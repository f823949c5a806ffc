import re
import unicodedata
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest

import tenuto
from tenuto.errors import InputError
from tenuto.language import pronounce

PAGES = {
    "z.xhtml": '<h1>Part One</h1><h2 id="a">Dawn</h2><p>It rose.</p><h2><a id="é b"/>Noon</h2><p>It stood.</p>',
    "第一 章.xhtml": "<p>It stayed.</p>",
    "a.xhtml": '<p>Still.<br/><a name="c"/>It set.</p>',
}
LINKS = [
    ("Part One", "z.xhtml"),
    ("Dawn", "z.xhtml#a"),
    ("Noon", "z.xhtml#%C3%A9%20b"),
    ("Dusk", "a.xhtml#c"),
]
ITEMS = [f'<li><a href="{link}">{title}</a>' for title, link in LINKS]
NAV = f"{ITEMS[3]}</li>{ITEMS[0]}<ol>{ITEMS[1]}</li>{ITEMS[2]}</li></ol></li>"
BOOK = [
    ("Part One", ["Part One"]),
    ("Dawn", ["Dawn", "It rose."]),
    ("Noon", ["Noon", "It stood.", "It stayed.", "Still."]),
    ("Dusk", ["It set."]),
]
PNG = b"\x89PNG\r\n\x1a\n picture"


def outline(path, **options):
    chapters = tenuto.load(path, **options).chapters
    return [(chapter.title, [paragraph.text for paragraph in chapter.paragraphs]) for chapter in chapters]


def encryption(algorithm, name):
    return (
        f'<encryption><enc:EncryptedData><enc:EncryptionMethod Algorithm="{algorithm}"/><enc:CipherData>'
        f'<enc:CipherReference URI="{name}"/></enc:CipherData></enc:EncryptedData></encryption>'
    )


def test_chapters_come_from_the_nav_in_reading_order(epub):
    assert outline(epub(PAGES, NAV)) == BOOK


def test_chapters_come_from_a_nested_ncx(epub):
    points = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="../{link}"/>'
        for title, link in LINKS
    )
    ncx = f"<ncx><docTitle><text>R&D</text></docTitle><navMap>{points}{'</navPoint>' * 4}</navMap></ncx>"
    item = '<item id="ncx" href="x/toc.ncx" media-type="application/x-dtbncx+xml"/>'
    assert outline(epub(PAGES, items=item, files={"x/toc.ncx": ncx})) == BOOK


@pytest.mark.parametrize("nav", ["", '<li><a href="z.xhtml">Start</a></li>', '<li><a href="gone">X</a></li>'])
def test_headings_stand_in_for_a_missing_contents_list(epub, nav):
    assert [title for title, _ in outline(epub(PAGES, nav))] == ["Part One", "Dawn", "Noon"]


def test_files_stand_in_for_missing_headings(epub):
    assert outline(epub({"b.html": "One.", "a.html": "Two."})) == [("", ["One."]), ("", ["Two."])]


def changed(pattern, new):
    return lambda parts: {name: re.sub(pattern, new, text) for name, text in parts.items()}


def renamed(change):
    return lambda parts: {change(name): text for name, text in parts.items()}


VARIANTS = {
    "odd case": renamed(str.upper),
    "backslashes": renamed(lambda name: name.replace("/", "\\")),
    "a folder deeper": renamed("My Book/{}".format),
    "no container": renamed(lambda name: name.replace("container", "lost")),
    "encoded link": changed("第一 章", "%E7%AC%AC%E4%B8%80%20%E7%AB%A0"),
    "prefixes": changed("<(/?)(package|manifest|item|spine)", r"<\1opf:\2"),
    "unclosed tags": changed("</(p|li|body)>", ""),
    "capital tags": changed("</?(p|h2)\\b", lambda match: match[0].upper()),
    "entities": changed("It ", "&#73;t&nbsp;"),
    "lost anchor": changed(' id="a"', ""),
    "line ends": changed("\n|(?<=</p>)", "\r\n"),
    "utf-16": lambda parts: {name: text.encode("utf-16") for name, text in parts.items()},
    "byte order mark": lambda parts: {name: text.encode("utf-8-sig") for name, text in parts.items()},
    "gb18030": lambda parts: {
        name: text.replace("utf-8", "gbk").encode("gb18030" if "html" in name else "utf-8")
        for name, text in parts.items()
    },
    "obfuscated font": lambda parts: {
        **parts,
        "OPS/a.otf": "x",
        "META-INF/encryption.xml": encryption("http://www.idpf.org/2008/embedding", "OPS/a.otf"),
    },
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_as_the_clean_book(zipped, epub_parts, variant):
    assert outline(zipped("book.epub", VARIANTS[variant](epub_parts(PAGES, NAV)))) == BOOK


@pytest.mark.parametrize("sign", ["META-INF/encryption.xml", "rights.xml"])
def test_drm_is_refused(zipped, epub_parts, sign):
    locked = encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc", "OPS/z.xhtml")
    parts = epub_parts(PAGES) | {sign: locked, "OPS/z.xhtml": bytes(range(256))}
    with pytest.raises(InputError, match="DRM"):
        tenuto.load(zipped("book.epub", parts))


def test_a_missing_chapter_is_refused(zipped, epub_parts):
    parts = epub_parts(PAGES)
    del parts["OPS/a.xhtml"]
    with pytest.raises(InputError, match=r"'a\.xhtml' is missing"):
        tenuto.load(zipped("book.epub", parts))


@pytest.mark.parametrize("aside", [(), ("n.xhtml",)])
def test_notes_in_another_file(epub, aside):
    pages = {
        "a.xhtml": '<p>One<a href="n.xhtml#1"><sup>1</sup></a>.</p><p>Two<sup><a href="n.xhtml#2">2</a></sup>.</p>',
        "n.xhtml": '<h1>Notes</h1><h2>Dawn</h2><p id="1">1. First.</p><p>More.</p><p id="2">2. Second.</p>',
    }
    path = epub(pages, '<li><a href="a.xhtml">Dawn</a></li><li><a href="n.xhtml">Notes</a></li>', aside=aside)
    assert outline(path) == [("Dawn", ["One.", "Two."])]
    assert outline(path, notes=True) == [("Dawn", ["One.", "First.", "More.", "Two.", "Second."])]


def test_pages_outside_the_reading_order_and_running_heads_are_recorded(epub):
    pages = {f"{at}.html": f"<p>A TALE {at}</p><p>Page text.</p>" for at in range(1, 4)}
    pages = {"0.html": "Start.", **pages, "key.html": "Answers."}
    script = tenuto.load(epub(pages, aside=["key.html"], metadata="<dc:title>A Tale</dc:title>"))
    assert Counter(each.reason for each in script.left_out) == {
        "running head": 3,
        "outside the reading order": 1,
    }


def test_linked_style_sheets_count(epub):
    files = {"s.css": "/* c */ .x { display: none } .y { font-style: italic }"}
    body = '<p>I <span class="y">did</span><span class="x"> not</span>.</p>'
    (paragraph,) = tenuto.load(
        epub({"a.html": body}, head='<link rel="stylesheet" href="s.css"/>', files=files)
    ).paragraphs()
    assert (paragraph.text, paragraph.spans[0].start, paragraph.spans[0].end) == ("I did.", 2, 5)


def test_the_books_own_pronunciations_are_used(epub):
    lexicon = """<lexicon alphabet="ipa">
        <lexeme><grapheme>Macon</grapheme><phoneme>ˈmækən</phoneme><phoneme prefer="true">ˈmeɪkən</phoneme></lexeme>
        <lexeme><grapheme>W3C</grapheme><alias>the consortium</alias></lexeme>
        <lexeme><grapheme>click</grapheme><phoneme>ǃǂ</phoneme></lexeme></lexicon>"""
    body = (
        '<p>Macon, <i ssml:ph="ˈmɑkən">Macon</i>, W3C click <b ssml:alphabet="x-sampa" ssml:ph="&quot;lEd">lead</b>'
        ' <b ssml:ph="wɛst">W.</b> It is <b ssml:ph="ǃ">fine</b>.</p>'
        '<p>一<b ssml:alphabet="x-pinyin" ssml:ph="hang2">行</b></p>'
    )
    item = '<item id="pls" href="en.pls" media-type="application/pls+xml"/>'
    script = pronounce(tenuto.load(epub({"a.html": body}, items=item, files={"en.pls": lexicon})))
    first, _, chinese = script.sentences()
    assert [first.units[at].phonemes for at in (0, 1, 4, 5)] == ["mˈAkən", "mˈɑkən", "lˈɛd", "wˈɛst"]
    assert (first.units[2].spoken, chinese.units[1].pinyin) == ("the consortium", "hang2")
    assert [each.text for each in script.left_out if "pronunciation" in each.reason] == ["ǃ", "click"]


@pytest.mark.parametrize(
    ("metadata", "items"),
    [
        ("", '<item id="i" href="i.png" properties="cover-image"/>'),
        ('<meta name="cover" content="i"/>', '<item id="i" href="i.png"/>'),
        ("", '<item id="i" href="i.svg" properties="cover-image"/>'),
    ],
)
def test_title_author_and_cover(epub, metadata, items):
    metadata += '<dc:title>A &amp; B</dc:title><dc:creator opf:role="ill">Ivy</dc:creator><dc:creator>Ann</dc:creator>'
    files = {"i.png": PNG, "i.svg": '<svg><image xlink:href="i.png"/></svg>'}
    about = tenuto.load(epub(PAGES, metadata=metadata, items=items, files=files)).about
    assert (about.title, about.author, about.cover) == ("A & B", "Ann", PNG)


def test_places_name_the_file(epub):
    script = pronounce(tenuto.load(epub({"a.html": "<p>One.</p>", "b.html": "\n<p>Two <b>λόγος</b>.</p>"})))
    assert [str(each.place) for each in script.unspoken] == ["OPS/b.html, line 4, column 11"]
    assert script.unspoken[0].place._asdict() == {"part": "OPS/b.html", "line": 4, "column": 11}


BOOKS = {
    "alice-gutenberg-epub2": (14, {"contents", "Project Gutenberg boilerplate"}, 0.11),
    "childrens-literature-nested-nav": (22, {"contents", "page number", "note"}, 0.01),
    "franklin-autobiography-endnotes": (
        24,
        {"contents", "note", "note reference", "publisher's boilerplate"},
        0.08,
    ),
    "georgia-pls-ssml": (10, {"contents", "page number", "note", "note reference"}, 0.05),
    "sanguozhi-zh": (2, {"contents", "hidden text"}, 0.01),
}


def words(text):
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    return re.findall(r"[一-鿿]|[^\W_一-鿿]+", unicodedata.normalize("NFKC", text))


def source_words(path):
    """By a strict XML parser. Only italics and their like can stand inside a word."""

    def text(element):
        inner = (element.text or "") + "".join(text(child) + (child.tail or "") for child in element)
        tag, is_page_number = element.tag.rpartition("}")[2], "pagebreak" in element.attrib.values()
        is_inline = tag in ("i", "em", "b", "abbr", "cite", "time", "span") and not is_page_number
        return "" if tag == "script" else inner if is_inline else f" {inner} "

    with zipfile.ZipFile(path) as file:
        pages = [ElementTree.fromstring(file.read(name)) for name in file.namelist() if name.endswith("html")]
    return Counter(word for page in pages for word in words(text(page.find("{*}body"))))


def test_every_provided_book_is_accounted_for(shared):
    assert {path.stem for path in (shared / "books").glob("*.epub")} == set(BOOKS)


@pytest.mark.parametrize("name", BOOKS)
def test_each_word_is_spoken_or_left_out_on_purpose(shared, name):
    path, (chapters, reasons, most_left_out) = shared / "books" / f"{name}.epub", BOOKS[name]
    source, plain = source_words(path), tenuto.load(path)
    left_out = [each for each in plain.left_out if each.reason != "picture description"]
    assert (len(plain.chapters), {each.reason for each in left_out}) == (chapters, reasons)
    assert sum(len(words(each.text)) for each in left_out) < most_left_out * source.total()
    for script in [plain, tenuto.load(path, notes=True)] if "note reference" in reasons else [plain]:
        found = Counter(
            word for each in script.left_out if "picture" not in each.reason for word in words(each.text)
        )
        for paragraph in pronounce(script).paragraphs():
            heard = [" "] * len(paragraph.text)
            for unit in (unit for sentence in paragraph.sentences for unit in sentence.units):
                heard[unit.offset : unit.offset + len(unit.text)] = unit.text
            found.update(words(" ".join(["".join(heard), *(each.text for each in paragraph.unspoken)])))
        assert dict(source - found) == {}
        assert all(word.isdigit() for word in found - source)  # the numbers of lists


def test_the_users_pronunciations_outrank_the_books(epub, tmp_path):
    pls = '<lexicon alphabet="ipa"><lexeme><grapheme>Macon</grapheme><phoneme>ˈmækən</phoneme></lexeme></lexicon>'
    body = (
        '<p>Macon, <b ssml:ph="lɛd">lead</b>, <b ssml:ph="beɪs">bass</b>, <b ssml:ph="ˈsæn ˈhoʊz">San Jose</b>,'
        ' [<b ssml:ph="lɛd">lead</b>]{say=metal}, [Macon]{pitch=2}.</p>'
    )
    item = '<item id="pls" href="en.pls" media-type="application/pls+xml"/>'
    (tmp_path / "mine.txt").write_text("[Macon]{say=making}\n[lead]{say=leed}\n[Jose]{say=Joe}\n")
    script = tenuto.load(epub({"a.html": body}, items=item, files={"en.pls": pls}))
    (sentence,) = tenuto.Narrator(lexicon=tmp_path / "mine.txt").read(script).sentences()
    assert " ".join(unit.spoken for unit in sentence.units) == "making leed bass San Joe metal making"
    assert sentence.units[2].phonemes == "bˈAs"
