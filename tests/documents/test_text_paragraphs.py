import textwrap

import pytest

from tenuto import documents

PROSE = [
    "The ferry left at dawn with nobody aboard but the cook, who had slept through the whistle. He woke at "
    "noon. Mr. Aldous, the owner, was by then a small and furious figure on the quay, waving a hat.",
    "“Turn her round!” he was thought to be saying, though the wind took most of it away over the marshes.",
    "Nobody did.",
    "It was three days before they saw land again, and by then the cook had grown fond of the command.",
]
CHINESE = [
    "渡船天一亮就开了，船上只有一个厨子。他睡得太沉，连汽笛也没有听见，醒来已经是中午了。",
    "“快回来！”",
    "船主站在码头上喊了很久，可是风太大，谁也听不清他在说什么，只看见他不停地挥着帽子。",
]


def texts(text):
    return [paragraph.text for paragraph in documents.parse(text).paragraphs()]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", range(36, 100, 7))
def test_hard_wraps_are_joined(width, newline):
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PROSE)
    assert texts("\ufeff" + text.replace("\n", newline)) == PROSE


@pytest.mark.parametrize("width", [40, 60, 72])
def test_indents_part_wrapped_paragraphs(width):
    assert texts("\n".join(textwrap.fill(each, width, initial_indent="    ") for each in PROSE)) == PROSE


@pytest.mark.parametrize("width", [16, 18, 25, 30])
@pytest.mark.parametrize(("indent", "gap"), [("", "\n\n"), ("　　", "\n")])
def test_chinese_wraps_leave_no_space(width, indent, gap):
    assert texts(gap.join(textwrap.fill(each, width, initial_indent=indent) for each in CHINESE)) == CHINESE


@pytest.mark.parametrize(("paragraphs", "indent"), [(PROSE, ""), (CHINESE, ""), (CHINESE, "　　")])
def test_one_paragraph_a_line(paragraphs, indent):
    assert texts("\n".join(indent + paragraph for paragraph in paragraphs)) == paragraphs


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I met Mr.\nSmith there.", ["I met Mr. Smith there."]),
        ("We went to\nParis with some friends of ours.", ["We went to Paris with some friends of ours."]),
        ("a well-\nknown  fact\tindeed", ["a well-known fact indeed"]),
        ("We ate 饺子\ntwice, \x1b[32mhot\x1b[0m.", ["We ate 饺子 twice, hot."]),
        ("beau\u00adti\u200bful", ["beautiful"]),
        (
            "The Ferry\nIt left at dawn with nobody aboard.",
            ["The Ferry", "It left at dawn with nobody aboard."],
        ),
        ("Bring:\n- rope\n* a lamp\n1. tea\n2. jam", ["Bring:", "rope", "a lamp", "1. tea", "2. jam"]),
        ("It was _very\nmuch_ so, *and* **how**.", ["It was very much so, and how."]),
        ("_un_likely any_thing_ ***at all***", ["unlikely anything at all"]),
        ("他说**“好”**吧，_真_的。", ["他说“好”吧，真的。"]),
        ("snake_case_name, 2*3*4, a * b * c, d***", ["snake_case_name, 2*3*4, a * b * c, d***"]),
        ("_see my_var now_", ["see my_var now"]),
        ('*[a]{say="*b* _c_"}* [sic] {a, b}', ["a [sic] {a, b}"]),
    ],
)
def test_lines_and_marks(text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize("rule", ["* * *", "   *****", "-----", "———", "＊＊＊", "#"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_rule_opens_a_scene(rule, gap):
    script = documents.parse(gap.join(["Night fell.", rule, "Day broke.", "Birds sang."]))
    assert [(p.text, p.opens_scene) for p in script.paragraphs()] == [
        ("Night fell.", False),
        ("Day broke.", True),
        ("Birds sang.", False),
    ]


@pytest.mark.parametrize(
    "title",
    [
        *("Chapter XIV", "CHAPTER 1. The Start", "Chapter Twenty-One: Home", "BOOK THE FIRST", "Epilogue"),
        *("Part 2 - The Sea", "第一章 风起", "第12回 夜奔", "第三章风起云涌", "楔子"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_headings_start_chapters(title, gap):
    script = documents.parse(gap.join(["Before.", title, "After."]))
    assert [chapter.title for chapter in script.chapters] == ["", title]
    assert [(p.text, p.heading) for p in script.chapters[1].paragraphs] == [(title, True), ("After.", False)]


@pytest.mark.parametrize(
    "line",
    [
        *(
            "Chapter 3 was dull.",
            "Part I think",
            "Book one now!",
            "Chapter 3. That was where he gave up.",
            "I",
        ),
        *("第一章写得很好。", "第三章，我们再谈", "第一回合他输了", "Act civil"),
    ],
)
def test_prose_is_not_a_heading(line):
    assert not any(p.heading for p in documents.parse(f"Before.\n\n{line}\n\nAfter.").paragraphs())


def test_lone_numerals_number_chapters_but_a_contents_list_does_not():
    script = documents.parse("Chapter 1. A\nChapter 2. B\nChapter 3. C\n\nI\n\nOne.\n\nII.\n\nTwo.")
    assert [(chapter.title, len(chapter.paragraphs)) for chapter in script.chapters] == [
        ("", 3),
        ("I", 2),
        ("II.", 2),
    ]


def test_a_title_under_a_chapter_number_is_a_heading_of_that_chapter():
    script = documents.parse("Chapter 1\n=========\n\nIntroduction\n\nText.\n\nChapter 2\n\nThe Sea\n\nText.")
    assert [[p.heading for p in chapter.paragraphs] for chapter in script.chapters] == [
        [True, True, False]
    ] * 2
    assert not any(p.opens_scene for p in script.paragraphs())
