import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto.language.punctuation import plain_marks
from tenuto.language.sentences import split


def sentences(text):
    return [text[start:end] for start, end in split(plain_marks(text))]


@pytest.mark.parametrize(
    "case",
    [
        "It rained. |We left! |Why? |Nobody knows",
        "Mr. Ames met Dr. Bell and Mrs. J. K. Cole at St. Paul's. |They talked.",
        "He joined the U.S. Army in Jan. 1942. |She stayed in the U.S. |Then it ended.",
        "See No. 5, p. 12, e.g. Table 3.5 on example.com. |I said no. |So did I. |Ann left.",
        "Bring rope, tea, etc. and hurry. |Bring jam, etc. |Then wait.",
        "We met at 5 p.m. on Friday. |It was 5 p.m. |We ate.",
        "“Is it?” said Jane. |“Is it?” Jane asked. |“No!” I said. |“No!” |Jane turned away.",
        '"Go home." |"Why?" |He shrugged.',
        "'Go home.' |'Why?' she asked.",
        "“I came by the early train. |It was very cold. |Nobody met me at all.” |She sighed.",
        "He cried “Stop! Thief!” and ran. |(It was late. Too late.) |Nobody came.",
        "What could she do?—|Poor Eliza! |Oh!—and her hat.",
        "It was over.--|Nobody spoke.",
        "Well... perhaps. |Well… I might. |He waited . . . and waited… |Nothing came.",
        "“But I—” |“Hush.”",
        "It was signed.[17] |Then it was lost.",
        "They came to me. |Rare birds sang. |Here I am. |See vol. II, cf. Roe v. Wade, by I. M. Pei.",
        "他说：“进去吧。”|等他走远了，我才进去。",
        "我在Mr. Li家读J. K. Rowling的书。",
        "1. Boil the water. |2 eggs go in.",
        "“走吧！”他说。|“去哪儿？”她小声问道。|“不知道。”|天黑了。",
        "“走吧！”|他说：“快一点。”",
        "好！！|真的吗？|他……走了；我没走。",
        '他走了。|"你好。"|"再见！"他说。',
        "“我是坐早班火车来的。|天气很冷。|车站上一个人也没有。”|她叹了口气。",
        "他读了《谁在那里？》这本书。|“救命！”的喊声传来。",
        "价格是3.5元。|Mr. Li is here. |他来了!|好.|走吧",
        "他签了字。①|后来丢了。",
    ],
)
def test_breaks_fall_at_the_bars(case):
    assert sentences(case.replace("|", "")) == [part.strip() for part in case.split("|")]


@given(st.lists(st.sampled_from([*"Aa好 .!?…。“”\"'’()—-", "Mr", " The", "[1]", "他说"]), max_size=40))
def test_sentences_cover_the_text_once(parts):
    text = "".join(parts)
    found = sentences(text)
    assert "".join(found).replace(" ", "") == text.replace(" ", "")
    assert all(sentence and sentence == sentence.strip() for sentence in found)


@pytest.mark.parametrize(
    ("unit", "each"), [("Go on now, Ann. ", 1), ("我们走吧。", 1), ("“Go. On ", 1), (".", 0)]
)
def test_a_huge_paragraph_is_split_quickly(unit, each):
    count = 300_000 // len(unit)
    started = time.process_time()
    assert abs(len(sentences(unit * count)) - each * count) <= 1
    assert time.process_time() - started < 5
