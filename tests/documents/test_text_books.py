"""Plain text and Markdown as books come: what is passed over, and what never is."""

import re
import textwrap
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto import Narrator, documents

PROSE = [
    f"On day {day} the ferry left at dawn with nobody aboard but the cook, who had slept through the whistle "
    f"and who woke at noon to find that the {thing} had gone over the side in the night and that the owner "
    "was by then a small and furious figure on the quay"
    " and was waving a hat at the gulls for want of anybody else to wave it at."
    for day, thing in enumerate(["anchor", "kettle", "compass", "cat", "ladder", "lamp", "oar", "flag"], 1)
]
WRAPPED = "\n\n".join(textwrap.fill(each, 60) for each in PROSE)


def texts(script):
    return [paragraph.text for paragraph in script.paragraphs()]


def reasons(script):
    return Counter(item.reason for item in script.left_out)


@pytest.mark.parametrize(
    "start",
    [
        "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***",
        "***START OF THIS PROJECT GUTENBERG EBOOK THE FERRY, AND\nOTHER BOATS***\n\nProduced by volunteers\nin 2003",
        "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
    ],
)
def test_gutenberg_boilerplate(start):
    script = documents.parse(
        f"The Project Gutenberg eBook of The Ferry\n\nTitle: The Ferry\n\nAuthor: A Cook\n\n{start}\n\nIt left.\n\n"
        "End of Project Gutenberg's The Ferry\n\n*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\nLicence."
    )
    assert texts(script) == ["It left."]
    assert (script.about.title, script.about.author) == ("The Ferry", "A Cook")
    assert reasons(script) == {"Project Gutenberg boilerplate": 2}


@pytest.mark.parametrize(
    ("foot", "head"),
    [
        ("\n{n}\n\f", ""),
        ("\n\n   - {n} -\n\f", "THE FERRY\n\n"),
        ("\f", "{n}     THE FERRY\n\n"),
        ("\n\nPage {n} of 9\n", "\n"),
        ("\n\n{n}\n", "\nTHE FERRY\n\n"),
        ("\n", "\nTHE FERRY {n}\n\n"),
        ("\n[Pg {n}]\n", ""),
        ("\f", ""),
    ],
)
def test_pages_leave_no_trace(foot, head):
    lines = (WRAPPED + "\n\n" + WRAPPED).split("\n")
    pages = ["\n".join(lines[at : at + 17]) + "\n" for at in range(0, len(lines), 17)]
    text = "".join(head.format(n=n) * (n > 1) + page + foot.format(n=n) for n, page in enumerate(pages, 1))
    script = documents.parse(text)
    assert texts(script) == PROSE * 2
    assert set(reasons(script)) <= {"page number", "running head"}


def test_a_chapter_heading_outlives_the_running_heads_that_repeat_it():
    script = documents.parse("Before.\n\f" + "\f".join(f"CHAPTER II\n\n{each}\n" for each in PROSE[:4]))
    assert texts(script) == ["Before.", "CHAPTER II", *PROSE[:4]]


def test_chinese_pages():
    line = "渡船天一亮就开了，船上只有一个厨子，他睡得太沉连"
    text = "".join(f"{line}{n}\n" * 9 + f"\n第 {n} 页\n\n" for n in (1, 2, 3)).replace("1\n", "甲\n")
    script = documents.parse(text.replace("2\n", "乙\n").replace("3\n", "丙\n"))
    assert texts(script) == ["".join((line + end) * 9 for end in "甲乙丙")]


@pytest.mark.parametrize(
    "listing",
    [
        "CONTENTS\n\n I The Quay\n II The Sea\n Epilogue",
        "Table of Contents\n\nCHAPTER        PAGE\n\nI. The Quay ...... 1\n\nII. The Sea ..... 19\n\nEpilogue   40",
        "Contents.\nChapter I\nThe Quay, and what\nwas left on it\nChapter II\nThe Sea\nEpilogue",
    ],
)
def test_a_contents_list(listing):
    book = ["Chapter I", "The Quay", "It left.", "Chapter II", "The Sea", "It sank.", "Epilogue", "It rose."]
    script = documents.parse("\n\n".join(["The Ferry", listing, *book]))
    assert texts(script) == ["The Ferry", *book]
    assert [each.title for each in script.chapters] == [
        "",
        "Chapter I: The Quay",
        "Chapter II: The Sea",
        "Epilogue",
    ]
    assert reasons(script) == {"contents": 1}


@pytest.mark.parametrize("title", ["目录\n", ""])
def test_a_chinese_contents_list(title):
    titles = ["第一章 风起", "第二章 云涌", "第三章 雨落"]
    script = documents.parse(title + "\n".join([*titles, *(f"{each}\n　　船开了。" for each in titles)]))
    assert [(each.title, len(each.paragraphs)) for each in script.chapters] == [(each, 2) for each in titles]


@pytest.mark.parametrize(
    "titles",
    [
        ["1", "2", "3"],
        ["一", "二", "三"],
        ["I. The Quay", "II. The Sea", "III. Home"],
        ["卷一 风", "番外 雨"],
    ],
)
def test_chapters_that_only_count(titles):
    script = documents.parse("".join(f"{title}\n\n{WRAPPED}\n\n" for title in titles))
    assert [chapter.title for chapter in script.chapters] == titles
    assert not script.left_out


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("It left[1] at dawn.\n\nIt sank.\n\n[Footnote 1: Or so\n[they] say.]", False),
        ("It left[A] at dawn.\n\nIt sank.\n\nFOOTNOTES:\n\n[A] Or so [they] say.", False),
        ("It left [Footnote: Or so [they] say.] at dawn.\n\nIt sank.", False),
        ("It left\n\n[Sidenote: Or so [they] say.]\n\nat dawn.\n\nIt sank.", False),
        ("It left[^a] at dawn.\n\nIt sank.\n\n[^a]: Or *so*\n    [they] say.", True),
        ("[^1]: Or so [they] say.\n\nIt left[^1] at dawn.\n\n- It sank.", True),
        ("It left^[Or so\n[they] say.] at dawn.\n\n# It sank.", True),
    ],
)
def test_notes_are_skipped_or_follow_their_paragraph(text, markdown):
    skipped = documents.parse(text, markdown=markdown)
    assert texts(skipped) == ["It left at dawn.", "It sank."]
    assert any(item.reason == "note" and "[they] say" in item.text for item in skipped.left_out)
    read = documents.parse(text, markdown=markdown, notes=True)
    assert texts(read) == ["It left at dawn.", "Or so [they] say.", "It sank."]


def test_chinese_notes():
    text = "渡船①天一亮就开了〔2〕。\n他睡着了。\n注释：\n①一种船。\n〔2〕五点钟。\n后来他醒了。"
    assert texts(documents.parse(text)) == ["渡船天一亮就开了。", "他睡着了。", "后来他醒了。"]
    assert texts(documents.parse(text, notes=True))[:3] == ["渡船天一亮就开了。", "一种船。", "五点钟。"]


def test_an_illustration_does_not_break_its_sentence():
    script = documents.parse(
        "It left at\n\n[Illustration: THE QUAY\n\n(see p. 3)]\n\ndawn.\n\n[Illustration]\n\nNo."
    )
    assert texts(script) == ["It left at dawn.", "No."]
    assert [(item.reason, item.place.line) for item in script.left_out] == [
        ("illustration", 3),
        ("illustration", 9),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "She found it on Project Gutenberg.\n\nEnd of the Project Gutenberg ebook, she thought.\n\nIt was not.",
        "Produced by the same firm, it sank too.",
        "Contents\n\nOne kettle\n\nTwo oars\n\nThat was all that the box held.",
        "".join(f"{year}\n\n{WRAPPED}\n\n" for year in (1914, 1915, 1916)),
        "".join(f"Day {day}\n\n{WRAPPED}\n\n" for day in (1, 2, 3)),
        "\f".join(f"Chapter {n}\n\n{WRAPPED}\n\n“Yes.”\n" for n in (1, 2, 3, 4)),
        "\f".join(f"{each}\n\nAnd the rain came down.\n" for each in PROSE),
        "\f".join(["HAMLET.\nWho is there?\n\nHORATIO.\nA friend!\n\n" * 4] * 5),
        "Count down:\n\n3\n\n2\n\n1\n\nGo.",
        "[1] Boil the water.\n\n[2] Add the tea.",
        "要注意两点：①洗手；②戴帽。\n①洗手要用肥皂。\n②戴帽要戴正。",
        "[Footnote: this is never closed.\n\nIt sank.",
        "He wrote [Illustrations are dear] in the margin.",
        "BOOK II\n\nPART I\n\nCHAPTER I\n\nIt left.\n\nBOOK III\n\nPART I\n\nCHAPTER I\n\nIt sank.",
    ],
    ids=range(14),
)
def test_prose_is_never_passed_over(text):
    script = documents.parse(text)
    assert not script.left_out
    assert "".join("".join(texts(script)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The whistle blew. A whis-\ntle is loud.", "The whistle blew. A whistle is loud."),
        ("They were wait-\n  ing.", "They were waiting."),
        ("A cup\u00ad\nboard.", "A cupboard."),
        ("To-day, or to-\nday.", "To-day, or to-day."),
        ("An Anglo-\nSaxon half-\nwit.", "An Anglo-Saxon half-wit."),
        ("A sea-\ngoing tub—\nno more.", "A sea-going tub—no more."),
    ],
)
def test_hyphens_at_line_ends(text, expected):
    assert texts(documents.parse(text)) == [expected]


@pytest.mark.parametrize("markdown", [False, True])
def test_short_italics_give_a_light_emphasis(markdown):
    text = "I _never_ *said\nso*, **not** _†_ [_once_]{emphasis=strong}. _This is a thought of many words._"
    (paragraph,) = documents.parse(text, markdown=markdown).paragraphs()
    found = [(paragraph.text[span.start : span.end], span.mark.emphasis) for span in paragraph.spans]
    assert found == [("never", 0.5), ("said so", 0.5), ("once", 1.5)]


@pytest.mark.parametrize(
    "front",
    [
        '---\ntitle: "The Ferry: \\"A\\""\nauthor:\n  - A Cook\n  - A Cat\n---',
        '---\nTitle: \'The Ferry: "A"\'\nauthors: [A Cook, "A Cat"]\n...',
        '+++\ntitle = \'The Ferry: "A"\'\nauthor = "A Cook, A Cat"\n+++',
    ],
)
def test_front_matter(front):
    script = documents.parse(front + "\nIt left.", markdown=True)
    assert (script.about.title, script.about.author) == ('The Ferry: "A"', "A Cook, A Cat")
    assert (texts(script), reasons(script)) == (["It left."], {"front matter": 1})


def test_a_footnote_in_code_is_text():
    text = "Write `a[^1]`.\n\n```\n[^1]: so\n```"
    assert texts(documents.parse(text, markdown=True)) == ["Write a[^1].", "[^1]: so"]


PARTS = [
    *(
        "\n",
        "\n\n",
        "\f",
        " ",
        "-\n",
        "[1]",
        "[1] ",
        "[^1]",
        "[^1]: ",
        "^[",
        "[Footnote 1: ",
        "[Illustration: ",
        "]",
    ),
    *(
        "①",
        "。",
        "\n\n1\n\n",
        "\n\n2\n\n",
        "\n\nContents\n\n",
        "\nChapter 1\n",
        "\nNotes\n",
        "_",
        "Ж",
        "Ж",
        "Ж",
    ),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=25), st.booleans(), st.booleans())
def test_every_letter_is_read_or_left_out_once(parts, markdown, notes):
    text = "Ж." + "".join(parts)
    script = documents.parse(text, markdown=markdown, notes=notes)
    assert "".join([*texts(script), *(item.text for item in script.left_out)]).count("Ж") == text.count("Ж")


@pytest.mark.parametrize("notes", [False, True])
def test_every_word_of_the_time_machine_is_accounted_for(shared, notes):
    path = shared / "books" / "the-time-machine-gutenberg.txt"
    script = Narrator().read(documents.load(path, notes=notes))
    spoken = [unit.text for sentence in script.sentences() for unit in sentence.units]
    passed = [item.text for item in script.left_out] + ["Footnote"] * notes
    words = re.compile(r"[^\W_]+")
    assert Counter(words.findall(" ".join(spoken + passed))) == Counter(
        words.findall(path.read_text("utf-8"))
    )
    assert not script.unspoken
    assert reasons(script) == Counter(
        {"Project Gutenberg boilerplate": 2, "contents": 1, "note": int(not notes)}
    )
    assert not {"Gutenberg", "CONTENTS", "Footnote"} & set(spoken)
    titles = [chapter.title for chapter in script.chapters]
    assert (len(titles), titles[1], titles[-1]) == (18, "I: Introduction", "Epilogue")
    assert (script.about.title, script.about.author) == ("The Time Machine", "H. G. Wells")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"])
def test_a_novel_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    text = f"Chapter 1\n\n“It’s a _café_,”[1] she said.\n\n[Footnote 1: It isn’t.]\n\n{WRAPPED}\n"
    (tmp_path / "book.txt").write_text(text, encoding, newline=newline)
    assert documents.load(tmp_path / "book.txt").chapters == documents.parse(text).chapters


@pytest.mark.parametrize(
    ("sign", "opener"),
    [("1", "1. "), ("1", "  1 "), ("¹", "¹"), ("¹", "1) "), ("*", "* "), ("†", "†"), ("{1}", "{1} ")],
)
def test_notes_without_square_brackets(sign, opener):
    text = f"It was never signed.{sign} Both *armies* left.\n\nThen came peace.\n\nNotes\n\n{opener}So says Ann. \n"
    body = ["It was never signed. Both armies left.", "Then came peace."]
    assert texts(documents.parse(text)) == body
    assert texts(documents.parse(text, notes=True)) == [body[0], "So says Ann.", body[1]]


@pytest.mark.parametrize(
    "text",
    [
        "It was *never signed.* Bring this.\n\n* A rope.",
        "It was never signed.* Bring these.\n\n* A rope.\n* A lamp.",
        "See fig.1 and take 4 m² of it.\n\n1. Cut it.\n2. Fold it.",
        "It was never signed.1 Bring these.\n\n1. A rope.\n\nAnd then.\n\n1. Who knows.",
        "It was never signed.2 They left.\n\n2. The Retreat\n\nIt was long.",
    ],
)
def test_lists_and_italics_are_not_notes(text):
    assert documents.parse(text).left_out == ()


def test_contents_with_sections_and_no_title():
    entries = ["Chapter 1. Out", "Chapter 2. The Inn", "A late supper", "Chapter 3. Home"]
    script = documents.parse("\n\n".join([*entries, *(f"{each}\n\nIt rained." for each in entries)]))
    assert [each.text for each in script.left_out] == [" ".join(entries)]
    assert len(script.chapters) == 3
