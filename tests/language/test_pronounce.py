import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.documents import load, parse
from tenuto.errors import InputError
from tenuto.language import detect, pronounce
from tenuto.script import Chapter, Paragraph, Script


def said(text):
    return pronounce(parse(text))


def units(script):
    return [unit for sentence in script.sentences() for unit in sentence.units]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Yes," he said, "go."', "“Yes,” he said, “go.”"),
        ("'Don't,' she said.", "“Don't,” she said."),
        ("“He said ‘no’.”", "“He said “no”.”"),
        ("The boys' toys", "The boys' toys."),
        ("'The boys' toys,' he said.", "“The boys toys,” he said."),
        ("one--two - three – four—five", "one— two— three— four— five."),
        ("Well... so . . . yes…", "Well… so… yes…"),
        ("“…and then—”", "“…and then—”"),
        ("It [sic] was {so} (yes).", "It (sic) was (so) (yes)."),
        ("No!!!!!!", "No!"),
        ("What?!?!?!?!", "What?!?!"),
        ("Tea, jam, etc.", "Tea, jam, etc.."),
        ("Ask Mr. Ames", "Ask Mr. Ames."),
        ("He said:", "He said:"),
        ("It is (😀) fine, 😀.", "It is fine."),
        ("It was signed,[17] then lost.[18]", "It was signed, then lost."),
        ("好，走、跑；来：去。", "好, 走, 跑; 来: 去."),
        ("「好！」他说。", "“好!” 他 说."),
        ("读《诗》（好）……", "读 “诗” (好)…"),
        ('说"好"吧——走', "说 “好” 吧— 走."),
        ("朋友", "朋友."),
    ],
)
def test_punctuation_is_put_in_kokoros_alphabet(text, expected):
    (sentence,) = said(text).sentences()
    assert "".join(unit.before + unit.text + unit.after for unit in sentence.units) == expected


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("It rained. 1984.", ["en", "en"]),
        ("那一年下了很大的雨。1984。", ["zh", "zh"]),
        ("那一年下了很大的雨。\n\n1984", ["zh", "zh"]),
        ("我们今天来比较一下这两台新的手机。iPhone Pro Max和Galaxy Ultra。", ["zh", "zh"]),
        ("他在黑板上写了一句话。Practice makes perfect. 大家都笑了。", ["zh", "en", "zh"]),
        ("She wrote 你好 on the board. We all copied it. 我们走吧。", ["en", "en", "zh"]),
        ("Then 你好 was all he knew!\n\n他每天早上都在院子里大声地练习说话。", ["en", "zh"]),
    ],
)
def test_each_sentence_has_its_language(text, languages):
    assert [sentence.language for sentence in said(text).sentences()] == languages


@pytest.mark.parametrize(
    ("text", "language"), [("Say 你好 to her.", "en"), ("我用Python。", "zh"), ("42", "en")]
)
def test_the_main_language(text, language):
    assert detect(parse(text)) == language


def test_each_script_goes_to_its_own_front_end():
    assert [(u.text, bool(u.pinyin)) for u in units(said("我有3个apple。"))] == [
        *(("我", True), ("有", True), ("3", True), ("个", True), ("apple", False))
    ]
    assert [(u.text, u.pinyin) for u in units(said("He wrote 中文 twice."))] == [
        *(("He", ""), ("wrote", ""), ("中", "zhong1"), ("文", "wen2"), ("twice", ""))
    ]


def test_a_number_that_counts_in_chinese_is_read_in_mandarin():
    assert [u.text for u in units(said("The form said 3岁 and 4 more.")) if u.pinyin] == ["3", "岁"]


def test_a_front_end_is_loaded_only_when_needed():
    code = (
        "import sys; from tenuto import documents, language\n"
        "script = documents.parse('Hello.'); language.detect(script)\n"
        "print('tenuto.language.english' in sys.modules); language.pronounce(script)\n"
        "print('tenuto.language.mandarin' in sys.modules, 'markdown_it' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False"] * 3


def test_british_reaches_the_front_end():
    script = parse("Water.")
    assert (
        units(pronounce(script, british=lambda voice: True))[0].phonemes
        != units(pronounce(script))[0].phonemes
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He said привет, мир and\nleft 😀😀.", [("привет, мир", (1, 9)), ("😀😀", (2, 6))]),
        ("他说ありがとう。", [("ありがとう", (1, 3))]),
        ("It was signed.[17] Then lost[^a].", [("[17]", (1, 15)), ("[^a]", (1, 29))]),
        ("他签了字。①", [("①", (1, 6))]),
        ("他在渡口①等了很久。", [("①", (1, 5))]),
        ("按下按钮①即可启动。", []),
        ("有3/4/5个。", [("/", (1, 3)), ("/", (1, 5))]),
        ("Yes.\n\nΚαλημέρα.", [("Καλημέρα", (3, 1))]),
        ("Yes\u202a \u200d no\ufe0f, in [1914].", []),
    ],
)
def test_what_cannot_be_said_is_reported_with_its_place(text, expected):
    assert [(item.text, item.place) for item in said(text).unspoken] == expected


@pytest.mark.parametrize("text", ["😀", "?!", "привет", "[^1]"])
def test_text_with_nothing_to_say_is_refused(text):
    with pytest.raises(InputError, match=r"^the text.*nothing here can be spoken"):
        said(text)


def test_pronounced_paragraphs_are_left_alone():
    script = said("Water 😀.")
    assert pronounce(script, british=lambda voice: True) == script


def check_nothing_is_lost(text, script):
    lines = text.split("\n")
    owed = {(r, c) for r, line in enumerate(lines, 1) for c, each in enumerate(line, 1) if each.isalnum()}
    for paragraph in script.paragraphs():
        places = [paragraph.origin.place(offset) for offset in range(len(paragraph.text))]
        spans = [(unit.offset, unit) for sentence in paragraph.sentences for unit in sentence.units]
        spans += [(places.index(item.place), item) for item in paragraph.unspoken]
        for offset, item in spans:
            assert item.place == places[offset]
            for character, (row, column) in zip(item.text, places[offset:], strict=False):
                if character.isalnum():
                    assert lines[row - 1][column - 1] == character
                    owed.remove((row, column))
    for item in script.left_out:
        for row, line in enumerate(item.text.split("\n"), item.place.line):
            first = lines[row - 1].index(line, item.place.column - 1 if row == item.place.line else 0)
            owed -= {(row, first + column) for column in range(1, len(line) + 1)}
    assert not owed
    for sentence in script.sentences():
        for unit in sentence.units:
            assert unit.phonemes
            assert re.fullmatch(r"[“(…—]{0,4}\|[;:,.!?—…”)]{0,5} ?", f"{unit.before}|{unit.after}")
        assert re.fullmatch(r"[”)]*[;:,.!?—…]\S*", sentence.units[-1].after)


PARTS = [
    *(
        "the ",
        "Mr. ",
        "cat",
        "I",
        "U.S.",
        "3.5",
        "$5",
        "12",
        "%",
        "你好",
        "行",
        "年",
        "の",
        "ж",
        "😀",
        "é",
        "①",
        "²",
    ),
    *("[17]", "Ａ", "３", "\u0301", "\n", "\n\n", " ", " ", *".,!?:。，“”\"'’()《》—-…*_/&\u200d"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=25))
def test_every_letter_and_digit_is_spoken_or_reported(parts):
    text = "".join(parts) + "\n\nEnd."
    check_nothing_is_lost(text, said(text))


@pytest.mark.parametrize("name", ["en/03.txt", "en/17.txt", "zh/02.txt"])
def test_real_passages(shared, name):
    path = shared / "passages" / name
    script = pronounce(load(path))
    check_nothing_is_lost(path.read_text(encoding="utf-8"), script)
    assert {sentence.language for sentence in script.sentences()} == {name[:2]}


def test_a_heading_of_one_letter_is_a_numeral():
    script = pronounce(Script((Chapter("I", (Paragraph("I", heading=True), Paragraph("I"))),)))
    assert [sentence.units[0].spoken for sentence in script.sentences()] == ["one", "I"]


def test_old_money_stays_in_its_sentence():
    assert len(list(said("He paid 3s. 6d. a week.").sentences())) == 1
