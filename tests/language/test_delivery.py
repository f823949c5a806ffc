import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.language import pronounce
from tenuto.script import NO_MARK


def units(text):
    return [unit for each in pronounce(tenuto.parse(text)).sentences() for unit in each.units]


def having(trait, text):
    return " ".join(unit.text for unit in units(text) if getattr(unit.delivery, trait))


@pytest.mark.parametrize(
    "text",
    [
        "You are going home?",
        "Didn’t you lock the door?",
        "Do you know where he went?",
        "When you left, was it raining?",
        "Why, is it so late?",
        "Mary, are you there?",
        "It is cold, isn't it?",
        "Shall we wait a day or two?",
        "Have you any brothers or sisters?",
        'Is it called "Emma"?',
        'What he asked was, "Is it far?"',
        '"Is it far?" she asked.',
        "Really?",
        "你要回家吗？",
        "你知道他是谁吗？",
        "你好吗，小王？",
        "他已經走了？",
        "他问：“是你么？”",
    ],
)
def test_a_yes_no_question_rises_on_its_last_word(text):
    assert [unit.delivery.rises for unit in units(text)] == ["?" in unit.after for unit in units(text)]


@pytest.mark.parametrize(
    "text",
    [
        "You are going home.",
        "Is it not lovely!",
        "Where are you going?",
        "And what's that?",
        "Well then, Tom, who did it?",
        "To whom did she write?",
        "If it rains, what shall we do?",
        "When did the train leave?",
        "Is it red or blue?",
        "He did what?",
        "Why?",
        'Who wrote "Emma"?',
        'Why did he say "no" to her?',
        '"Why," he asked, "did you go?"',
        'Did he ask, "Where is it?"',
        "Is that so; and how do you know?",
        "你去哪儿？",
        "这是什么？",
        "你去不去？",
        "你喜欢不喜欢他？",
        "你喝茶还是咖啡？",
        "你呢？",
        "你在干吗？",
        "吃饭了没有？",
    ],
)
def test_nothing_else_rises(text):
    assert not having("rises", text)


@pytest.mark.parametrize(
    ("text", "stops", "aside"),
    [
        ("The mayor (a tall man) met us.", "mayor man", "a tall man"),
        ("We left (it was late (too late) anyway).", "left", "it was late too late anyway"),
        ("He came—or so they say—at night.", "came say", "or so they say"),
        ("He came -- at night.", "came", ""),
        ("I—I never saw your friend(s) there.", "", ""),
        ("Well, yes, of course.", "", ""),
        ("那位老人（船夫）已经走了。", "人 夫", "船 夫"),
        ("天亮了，我们经过磨坊、果园。", "了 坊", ""),
        ("打开【设置】看北京—上海的车。", "", ""),
    ],
)
def test_asides_and_mandarin_commas_have_their_stops(text, stops, aside):
    assert (having("stops", text), having("aside", text)) == (stops, aside)


@given(st.lists(st.sampled_from([*"()（）—?？,，“” ", "is ", "why ", "好", "吗"]), max_size=14))
def test_any_punctuation_is_read_and_adds_no_mark(parts):
    found = units("So " + "".join(parts))
    assert all(unit.mark == NO_MARK for unit in found)
    assert not found[-1].delivery.stops
