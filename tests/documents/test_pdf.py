import subprocess
import sys
import textwrap
import zlib
from collections import Counter
from pathlib import Path

import pytest

from tenuto import InputError, documents
from tenuto.documents.pdf.extraction import MAX_PAGES
from tenuto.language import pronounce

FAULTS = Path(__file__).parents[1] / "faults"
FONTS = (
    b"/R <</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[164/fi]>>>>"
    b"/I <</Type/Font/Subtype/Type1/BaseFont/Courier-Oblique>>"
    b"/S <</Type/Font/Subtype/Type1/BaseFont/Symbol>>"
    b"/Z <</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    b"/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)
PICTURE = b"q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
PROSE = [
    f"On that day the ferry left at dawn with nobody aboard but the cook, who woke at noon to find that the {thing} "
    "had gone over the side and that the owner was a small figure on the quay."
    for thing in ("anchor", "kettle", "compass", "cat", "ladder", "lamp", "oar", "flag")
]


def put(x, y, text, size=10, font="R"):
    """Every letter of Courier is 0.6 of its size wide."""
    data = text.encode("utf-16-be" if font == "Z" else "cp1252")
    return f"BT /{font} {size} Tf {x} {800 - y} Td <{data.hex()}> Tj ET ".encode()


def column(lines, x=50, y=100):
    return b"".join(
        put(x + 12 * line.startswith(" "), y + 12 * at, line.strip()) for at, line in enumerate(lines)
    )


def wrapped(paragraphs):
    return [line for each in paragraphs for line in textwrap.wrap(each, 38, initial_indent="  ")]


def pdf(path, pages, outline=(), trailer=b"", packed=False):
    """`pages` are content streams, and `outline` has a title and a page index for each bookmark."""
    first = 4 + 2 * len(pages)
    kids = b" ".join(b"%d 0 R" % (4 + 2 * at) for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % (b"/Outlines<</First %d 0 R>>" % first if outline else b""),
        b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 600 800]/Resources<</Font<<%s>>>>>>"
        % (len(pages), kids, FONTS),
        b"<</Title(The Ferry)/Author(A Cook)>>",
    ]
    for at, page in enumerate(pages):
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (5 + 2 * at))
        objects.append(
            b"<</Length %d%s>>stream\n%s\nendstream" % (len(page), b"/Filter/FlateDecode" * packed, page)
        )
    for at, (title, page) in enumerate(outline):
        following = b"/Next %d 0 R" % (first + at + 1) * (at + 1 < len(outline))
        objects.append(b"<</Title(%s)/Dest[%d 0 R/Fit]%s>>" % (title.encode(), 4 + 2 * page, following))
    data, table = bytearray(b"%PDF-1.4\n"), [b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)]
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer<</Size %d/Root 1 0 R/Info 3 0 R%s>>\nstartxref\n%d\n%%%%EOF" % (
        len(table),
        trailer,
        len(data),
    )
    (path / "book.pdf").write_bytes(data + b"".join(table) + end)
    return path / "book.pdf"


def texts(script):
    return [paragraph.text for paragraph in script.paragraphs()]


def test_paragraphs_run_across_columns_and_pages_past_heads_and_numbers(tmp_path):
    lines = wrapped(PROSE)
    pages = [
        put(250, 50, "THE FERRY", 8)
        + put(300, 760, str(17 + at // 14))
        + column(lines[at : at + 7])
        + column(lines[at + 7 : at + 14], x=320)
        for at in range(0, len(lines), 14)
    ]
    script = documents.load(pdf(tmp_path, pages))
    assert texts(script) == PROSE
    assert Counter(item.reason for item in script.left_out) == {
        "running head": len(pages),
        "page number": len(pages),
    }
    assert (script.about.title, script.about.author) == ("The Ferry", "A Cook")
    last = script.chapters[0].paragraphs[-1]
    assert str(last.origin.place(len(last.text) - 1)) == f"page {len(pages)}"


def test_chapters_come_from_the_outline_or_else_from_headings(tmp_path):
    pages = [put(50, 70, title, 16) + column(wrapped(PROSE[:2])) for title in ("The Quay", "The Sea", "Home")]
    script = documents.load(pdf(tmp_path, pages))
    assert [chapter.title for chapter in script.chapters] == ["The Quay", "The Sea", "Home"]
    assert [paragraph.heading for paragraph in script.chapters[0].paragraphs] == [True, False, False]
    script = documents.load(pdf(tmp_path, pages, [("1 Out", 0), ("2 Back", 2)]))
    assert [(each.title, len(each.paragraphs)) for each in script.chapters] == [("1 Out", 6), ("2 Back", 3)]


def test_a_contents_page_is_left_out(tmp_path):
    listing = column(["Contents", "The Quay . . . . . 2", "The Sea . . . . . . 3"])
    pages = [put(50, 70, title, 16) + column(wrapped(PROSE[:1])) for title in ("The Quay", "The Sea")]
    assert texts(documents.load(pdf(tmp_path, [listing, *pages]))) == [
        "The Quay",
        PROSE[0],
        "The Sea",
        PROSE[0],
    ]


@pytest.mark.parametrize(("cap", "rest", "opening"), [("T", "he", "The"), ("A", "long", "A long")])
def test_drop_caps_hyphens_ligatures_and_italics(tmp_path, cap, rest, opening):
    page = (
        put(70, 100, f"{rest} boat, a ¤ne one, was wait-")
        + put(70, 112, "ing there for a well-known, half-")
        + put(50, 124, "mad cook who ")
        + put(128, 124, "never", font="I")
        + put(158, 124, " came.")
        + put(50, 112, cap, 30)
    )
    (paragraph,) = documents.load(pdf(tmp_path, [page])).paragraphs()
    assert (
        paragraph.text
        == f"{opening} boat, a fine one, was waiting there for a well-known, half-mad cook who never came."
    )
    assert [(paragraph.text[s.start : s.end], s.mark.emphasis) for s in paragraph.spans] == [("never", 0.5)]


def test_footnotes_are_skipped_or_follow_their_paragraph(tmp_path):
    first = (
        put(50, 100, "The ferry")
        + put(104, 96, "1", 6)
        + put(108, 100, " had a deck of 40 m")
        + put(222, 96, "2", 6)
        + put(226, 100, " and it")
        + put(50, 697, "1", 5)
        + put(54, 700, "A kind of boat", 8)
    )
    second = column(["left at dawn with nobody on board.", "  It sank."]) + put(
        50, 700, "with a flat deck.", 8
    )
    path, said = (
        pdf(tmp_path, [first, second]),
        "The ferry had a deck of 40 m² and it left at dawn with nobody on board.",
    )
    script = documents.load(path)
    assert texts(script) == [said, "It sank."]
    assert sorted(item.reason for item in script.left_out) == ["note", "note reference"]
    assert texts(documents.load(path, notes=True)) == [said, "A kind of boat with a flat deck.", "It sank."]


def test_chinese(tmp_path):
    rows = [
        (50, "第一章"),
        (70, "渡船天一亮就开了，船上只有一"),
        (50, "个厨子。他睡得太沉，什么也没听见"),
        (50, "。"),
    ]
    page = b"".join(
        put(x, 100 + 15 * at, text, font="Z") for at, (x, text) in enumerate([*rows, (70, "船走了。")])
    )
    (chapter,) = documents.load(pdf(tmp_path, [page])).chapters
    assert [each.text for each in chapter.paragraphs] == [
        "第一章",
        "".join(text for _, text in rows[1:]),
        "船走了。",
    ]
    assert chapter.title == "第一章"


def test_a_turned_page_is_read_and_a_watermark_and_a_plate_are_reported(tmp_path):
    turned = b"q 0 1 -1 0 800 0 cm " + column(wrapped(PROSE[:2])) + b"Q " + put(200, 400, "DRAFT", 60)
    script = documents.load(pdf(tmp_path, [turned, PICTURE, column(wrapped(PROSE[2:3]))]))
    assert texts(script) == PROSE[:3]
    assert [(item.text, item.reason) for item in script.left_out] == [
        ("DRAFT", "sideways text"),
        ("", "page with no text"),
    ]


LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/ID[(a)(a)]" % (b"ab" * 32, b"cd" * 32)


@pytest.mark.parametrize(
    ("pages", "trailer", "cause"),
    [
        ([PICTURE] * 300, b"", "is a scan"),
        ([PICTURE + put(50, 780, "Scanned by the library")] * 4, b"", "stamped scan"),
        ([put(50, 100, "Hello.")], LOCK, "encrypted"),
        ([b""] * (MAX_PAGES + 1), b"", "limit of 10,000 pages"),
    ],
    ids=["scan", "stamped", "encrypted", "long"],
)
def test_unusable_pdfs_are_refused_with_the_cause(tmp_path, pages, trailer, cause):
    with pytest.raises(InputError, match=f"^.*book.pdf: .*{cause}.*$"):
        documents.load(pdf(tmp_path, pages, trailer=trailer))


@pytest.mark.parametrize("kept", [0, 9, 40])
def test_a_broken_pdf_is_refused(tmp_path, kept):
    path = pdf(tmp_path, [put(50, 100, "Hello.")])
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        documents.load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap memory")
def test_a_page_that_unpacks_to_gigabytes_is_refused_under_a_memory_cap(tmp_path):
    packer = zlib.compressobj()
    start, block = (
        packer.compress(put(50, 100, "a") * 50_000) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    path = pdf(tmp_path, [start + block * 1500], packed=True)
    code = (
        "import resource, sys, tenuto; resource.setrlimit(resource.RLIMIT_AS, (500 * 10**6,) * 2)\n"
        "try: tenuto.load(sys.argv[1])\n"
        "except tenuto.InputError as error: print(error)"
    )
    assert (
        "memory" in subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True).stdout
    )


def test_spans_are_marks(tmp_path):
    (paragraph,) = documents.load(pdf(tmp_path, [column(["I [never]{pitch=+4st} did."])])).paragraphs()
    assert (paragraph.text, paragraph.spans[0].mark.pitch) == ("I never did.", 4)
    with pytest.raises(InputError, match=r"book\.pdf, page 1: .*pitch"):
        documents.load(pdf(tmp_path, [column(["I [never]{pitch=99} did."])]))


def listed(script):
    return [(each.text, each.reason) for each in script.left_out]


def said(script):
    return " ".join(unit.spoken for sentence in pronounce(script).sentences() for unit in sentence.units)


def rule(left, right, y):
    return f"0.4 w {left} {800 - y} m {right} {800 - y} l S ".encode()


def across(rows, lefts, y=100):
    """Set row by row."""
    cells = (
        (x, y + 12 * at, text) for at, row in enumerate(rows) for x, text in zip(lefts, row, strict=False)
    )
    return b"".join(put(*cell) for cell in cells if cell[2])


@pytest.mark.parametrize("seed", range(8))
def test_every_word_of_an_ordinary_document_is_spoken(tmp_path, ordinary, assert_all_spoken, seed):
    language = "zh" if seed > 5 else "en"
    blocks = ordinary(seed, language)
    pages, y = [b""], 100
    for kind, text in blocks:
        bullet = "• " * (kind == "item" and language == "en")
        for line in textwrap.wrap(bullet + text, 36 if language == "zh" else 60, break_on_hyphens=False):
            if y > 150 + 30 * seed:
                pages, y = [*pages, b""], 100
            pages[-1] += put(50, y, line, 14 if kind == "heading" else 10, "Z" if language == "zh" else "R")
            y += 13
        y += 10
    assert_all_spoken(documents.load(pdf(tmp_path, pages)), blocks)


def test_the_dates_of_a_diary_are_said():
    script = documents.load(FAULTS / "diary.pdf")
    assert (texts(script)[::2], listed(script)) == ([f"March {day}" for day in (1, 2, 3, 4)], [])


@pytest.mark.parametrize("title", ["Question {}", "{} June", "19{}0"])
def test_headings_that_count_with_the_pages_are_said(tmp_path, title):
    pages = [put(50, 70, title.format(at + 1)) + column(wrapped([PROSE[at]])) for at in range(5)]
    script = documents.load(pdf(tmp_path, pages))
    assert (texts(script)[::2], listed(script)) == ([title.format(at + 1) for at in range(5)], [])


def test_a_numbered_head_that_a_sentence_runs_past_is_left_out(tmp_path):
    lines = wrapped(PROSE)
    pages = [
        put(50, 60, f"The Ferry {at // 8 + 4}") + column(lines[at : at + 8]) for at in range(0, len(lines), 8)
    ]
    script = documents.load(pdf(tmp_path, pages))
    assert (texts(script), len(script.left_out)) == (PROSE, len(pages))


@pytest.mark.parametrize(
    ("page", "ending"),
    [
        (put(50, 100, "The total is") + put(50, 740, "450"), "450"),
        (put(50, 100, "All are welcome to come.") + put(50, 780, "No dogs.", 7), "No dogs."),
        (
            put(50, 100, "Take the item a[1] first of all.") + put(50, 700, "1. Then sort.", 8),
            "1. Then sort.",
        ),
        (
            put(50, 100, "There were 10") + put(128, 96, "6", 6) + put(50, 700, "6 were red.", 8),
            "6 were red.",
        ),
    ],
)
def test_what_stands_at_the_foot_of_one_page_is_said(tmp_path, page, ending):
    script = documents.load(pdf(tmp_path, [page]))
    assert (texts(script)[-1].endswith(ending), listed(script)) == (True, [])


def test_raised_numbers_are_references_only_in_a_series(tmp_path):
    def cited(*labels):
        rows = (
            put(50, 100 + 12 * at, "It was so.") + put(110, 96 + 12 * at, each, 6)
            for at, each in enumerate(labels)
        )
        return documents.load(pdf(tmp_path, [b"".join(rows)]))

    assert listed(cited("11", "12", "13")) == [(each, "note reference") for each in ("11", "12", "13")]
    assert (texts(cited("40")), listed(cited("40"))) == (["It was so. 40"], [])


def stacked(top, bottom):
    right = 88 + 4.2 * max(len(top), len(bottom))
    parts = put(88, 96, top, 7) + rule(88, right, 97.5) + put(88, 104, bottom, 7)
    return put(50, 100, "We got") + parts + put(right + 6, 100, "of it.")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (put(50, 100, "We got 2") + put(98, 96, "10", 7) + put(112, 100, "of it."), "two to the tenth"),
        (put(50, 100, "We got 10") + put(104, 96, "-4", 7) + put(118, 100, "of it."), "ten to the power of minus four"),
        (put(50, 100, "We got x") + put(98, 102, "k", 7) + put(108, 100, "of it."), "x sub K"),
        (put(50, 100, "We got 5") + put(102, 100, "m", font="S") + put(108, 100, "g of it."), "five micrograms"),
        (stacked("3", "4"), "three quarters"),
        (stacked("x+1", "2"), "open bracket X plus one close bracket over two"),
        (
            put(50, 100, "We got") + put(92, 92, "Ö", font="S") + rule(98, 116, 92) + put(98, 100, "x+1 of it."),
            "the square root of open bracket X plus one close bracket",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_formulas_and_signs(tmp_path, page, expected):
    script = documents.load(pdf(tmp_path, [page]))
    assert (said(script), listed(script)) == (f"We got {expected} of it", [])


def test_a_power_in_chinese(tmp_path):
    page = put(50, 100, "共有10", font="Z") + put(90, 96, "6", 6) + put(94, 100, "个细胞。", font="Z")
    assert said(documents.load(pdf(tmp_path, [page]))).replace(" ", "") == "共有十的六次方个细胞"


def test_a_formula_of_many_levels_is_listed(tmp_path):
    top = put(88, 96, "x", 7) + put(92, 93, "2", 5)
    page = put(50, 100, "We got") + top + rule(88, 96, 97.5) + put(90, 104, "3", 7) + put(102, 100, "of it.")
    script = documents.load(pdf(tmp_path, [page]))
    assert (texts(script), [each.reason for each in script.left_out]) == (["We got of it."], ["formula"])


def test_struck_words_are_listed_and_underlined_ones_said(tmp_path):
    page = column(["It is not at all true, and", "so say we."]) + rule(86, 146, 97) + rule(152, 176, 101.5)
    script = documents.load(pdf(tmp_path, [page]))
    assert (texts(script), listed(script)) == (
        ["It is true, and so say we."],
        [("not at all", "deleted text")],
    )


def test_cells_are_kept_apart(tmp_path):
    rows = texts(documents.load(FAULTS / "table.pdf"))[1:-1]
    assert rows == ["Boat, Seats, Trips", "Heron, 20, 4", "Otter, 30, 6", "Swift, 100, 2"]
    for rows, lefts in (
        ([("Oar", "20", "4"), ("Rope", "30000", "6"), ("Pan", "1", "200")], (50, 100, 134)),
        (
            [
                ("The ferry leaves at dawn", "The cook is on board"),
                ("The tug leaves at noon", "The owner is ashore"),
            ]
            * 2,
            (50, 250),
        ),
    ):
        assert texts(documents.load(pdf(tmp_path, [across(rows, lefts)]))) == [", ".join(row) for row in rows]


def test_cells_that_wrap_are_kept_apart(tmp_path):
    page = column(["seats on", "deck 20"]) + column(["4 trips", "a day"], x=150) + column(["none"], y=130)
    assert texts(documents.load(pdf(tmp_path, [page]))) == ["seats on deck 20", "4 trips a day", "none"]


def test_columns_that_were_set_row_by_row_are_read_in_turn(tmp_path):
    text = " ".join(texts(documents.load(FAULTS / "two-col-rows.pdf")))
    assert "Mr. Craven had said in his short, cold way. Captain Lennox" in text
    assert text.index("black gloved") < text.index("So she sat still. Well, said Mrs. Medlock")
    lines = [line for each in PROSE[:3] for line in textwrap.wrap(each, 27)]
    third = -(-len(lines) // 3)
    three = across([lines[at::third] for at in range(third)], (30, 210, 390))
    assert " ".join(texts(documents.load(pdf(tmp_path, [three])))) == " ".join(PROSE[:3])
    title, half = "A title that runs right across the two columns of the page", -(-len(lines) // 2)
    uneven = (
        put(50 + 200 * side, 100 + 14 * at + 7 * side, line)
        for at in range(half)
        for side, line in enumerate(lines[at::half])
    )
    page = put(50, 80, title, 12) + b"".join(uneven)
    assert " ".join(texts(documents.load(pdf(tmp_path, [page])))) == " ".join([title, *PROSE[:3]])


def test_an_integral_is_listed_with_its_limits(tmp_path):
    sign = (
        put(200, 128, "ò", 18, "S")
        + put(210, 116, "1", 7)
        + put(206, 134, "0", 7)
        + put(220, 125, "x dx = 2")
    )
    script = documents.load(pdf(tmp_path, [put(50, 100, "We found:") + sign + put(50, 150, "That was all.")]))
    assert (said(script), [each.reason for each in script.left_out]) == ("We found That was all", ["formula"])
