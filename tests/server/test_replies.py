"""A language model's reply is spoken as a person would read it out."""

import time
from dataclasses import replace
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto import documents, language
from tenuto.server.replies import Reply


def read(text):
    reply = Reply([text])
    return reply, language.pronounce(documents.parse("".join(reply)))


@pytest.mark.parametrize(
    ("text", "said", "left_out"),
    [
        ("# Plan\nDo **this** and _that_", "Plan | Do this and that", []),
        ("Buy:\n- eggs\n* [x] milk\n  2) tea", "Buy | eggs | milk | 2 tea", []),
        ("> Be brave,\n> she said", "Be brave she said", []),
        ("| Name | Age |\n|:--|--:|\n| Ann | 30 |\nSo.", "Name Age | Ann 30 | So", []),
        ("See [the docs](https://a.test/b_(c)) now", "See the docs now", ["https://a.test/b_(c)"]),
        ("See [docs](/docs/) and ![a cat](cat.png)", "See docs and a cat", ["/docs/", "cat.png"]),
        ("At https://www.python.org/a/b?c=1.", "At python.org", ["https://www.python.org/a/b?c=1"]),
        ("At (<http://python.org/x>), yes", "At python.org yes", ["http://python.org/x"]),
        ("请看[文档](https://a.test/b)吧", "请 看 文 档 吧", ["https://a.test/b"]),
        ("Run:\n```sh\nls\n\npwd\n```\nDone", "Run | Done", ["ls pwd"]),
        ("1. Run\n   ````\n   ```\n   ls\n   ````\n2. Go", "1 Run | 2 Go", ["``` ls"]),
        ("Run:\r\n~~~py\r\ncut short", "Run", ["cut short"]),
        ("```\nThat is all", "That is all", []),
        ("Call `print` or ```exit``` now", "Call print or exit now", []),
        ("<think>\nHm, [so.\n\nYes.</think># Title\nHello", "Title | Hello", ["Hm, [so. Yes."]),
        ("Well<THINKING>no</THINKING>then</think> go", "Well then go", ["no"]),
        ("Hello\n<think>cut short", "Hello", ["cut short"]),
        ("The <think> tag holds thoughts", "The think tag holds thoughts", []),
        ("It is ~~very bad~~ <b>quite good</b><!-- x -->", "It is quite good", ["very bad", "<!-- x -->"]),
        ("<think> is a tag.\nIt holds thoughts", "think is a tag | It holds thoughts", []),
        ("The <think> tag opens, and </think> closes", "The think tag opens and closes", []),
        ("<think> let me see </think> Hello", "Hello", ["let me see"]),
        ("Run:\n```py\nx=1```\nDone", "Run | Done", ["x=1"]),
        ("Run:\n```py\nf('```')\n``` All done", "Run | All done", ["f('```')"]),
        ("Run:```py\nx\n```\nThen\n```py\ny\n```\nDone", "Run | Then | Done", ["x", "y"]),
        ("```\nThen\n```py title=a\ny\n```\nDone", "Then | Done", ["y"]),
        ("``` That is all.\n\nBye", "That is all | Bye", []),
        ("~~~ Chapter One\n\nIt was dark", "Chapter One | It was dark", []),
        ("Call on[0](event), or [注](见下)", "Call on 0 event or 注 见 下", []),
        ("So a*b + c*d", "So a * b + c * d", []),
        ("So\n**The plan**\nWe go\n**Cost:** none", "So | The plan | We go | Cost none", []),
        ("##题\n-甲\n-乙\n1.丙\n2、丁", "题 | 甲 | 乙 | 1 丙 | 2 丁", []),
        ("好呀~~明天见~~走了，价~~高~~低", "好 呀 明 天 见 走 了 价 低", ["高"]),
        ("At python.org/a/b?c=1...and on", "At python.org and on", ["python.org/a/b?c=1"]),
    ],
)
def test_markdown_is_understood_and_what_is_left_out_is_listed(text, said, left_out):
    reply, script = read(text)
    paragraphs = ([unit.text for each in one.sentences for unit in each.units] for one in script.paragraphs())
    assert " | ".join(map(" ".join, paragraphs)) == said
    assert [each.text for each in reply.left_out] == left_out


@pytest.mark.parametrize(
    ("text", "braces"),
    [
        ("Use x[i]{j}.", ["{j}"]),
        ("[Not]{pitch=99st} but [this]{pitch=2st}.", ["{pitch=99st}"]),
        ("[Never]{pitch closed.", ["{pitch closed."]),
        ("No opening]{emphasis} here.", ["{emphasis}"]),
        ("[Apart] {pitch=2st} here.", ["{pitch=2st}"]),
        ("Empty []{pitch=2st} and [👍]{emphasis}.", ["{pitch=2st}", "{emphasis}"]),
        ('[Word]{ipa="123"} here.', ['{ipa="123"}']),
        ('Code `a[0]{pitch=2st}` and {"plain": 1}.', []),
    ],
)
def test_braces_that_are_not_a_mark_are_text(text, braces):
    reply, script = read(text)
    assert reply.not_marks == braces
    (paragraph,) = script.paragraphs()
    assert paragraph.text == text.replace("`", "").replace("[this]{pitch=2st}", "this")
    assert len(paragraph.spans) == text.count("[this]")


@pytest.mark.parametrize(
    "text",
    [
        "Plain, with 2*3 < 7 and snake_case.\n\n  An indented\nwrap. #1 fan -5 degrees.\n-5 more\n>= 3",
        '[One.\nTwo [three]{say="a} b"}.]{rate=1.2} Four[]{pause=1s} *five six*.',
        "第一章\n\n　　他说：“［好］｛pitch=2st｝。”",
        '<speak>Hi <break time="1s"/> [a](b) &amp; more</speak>',
    ],
)
def test_text_with_no_markdown_is_untouched(text):
    assert "".join(Reply(text)) == text


def test_kokoros_tags_are_marks(fake):
    tagged = fake.speak("To [Worcester](/wˈʊstər/). [PAUSE:1.5s] See?")
    assert tagged.content == fake.speak('To [Worcester]{ipa="wˈʊstər"}.[]{pause=1.5s} See?').content
    assert not any(name.startswith("x-tenuto") for name in tagged.headers)
    _, script = read("[Kokoro](/kˈOkəɹO/) and [two words](/tˈu wˈɜɹdz/) `[pause:1s]`")
    units = [unit for each in script.sentences() for unit in each.units]
    assert (units[0].phonemes, units[2].phonemes) == ("kˈOkəɹO", "tˈu wˈɜɹdz")
    assert [unit.mark.pause for unit in units] == [None] * len(units)


@pytest.mark.parametrize(
    ("text", "seconds", "unspoken"),
    [
        *((each, 0.2, "") for each in ("", " \n", "...", "---", "```", "</think>")),
        ("👍", 0.2, "👍"),
        ("Привет.", 0.2, "Привет"),
        ("```py\nx = 1\n```", 0.2, "x = 1"),
        ("[pause:1.5s]", 1.5, ""),
    ],
)
def test_a_fragment_with_nothing_to_say_is_a_short_silence(fake, text, seconds, unspoken):
    response = fake.speak(text, instructions="louder")
    assert response.content == bytes(round(seconds * 48_000))
    assert unquote(response.headers.get("X-Tenuto-Unspoken", "")) == unspoken
    assert fake.speak(text, "/timings", response_format="mp3").json()["duration"] == seconds


def test_reports_and_errors_have_the_places_of_the_reply(fake):
    text = "```\ncode\n```\n- See [it](https://a.test) привет x[i]{j}"
    response = fake.speak(text)
    assert unquote(response.headers["X-Tenuto-Not-Applied"]) == "{j}"
    assert unquote(response.headers["X-Tenuto-Unspoken"]).endswith("code, https://a.test")
    found = [tuple(each.values()) for each in fake.speak(text, "/timings").json()["unspoken"]]
    assert ("привет", "no pronunciation", 4, 28) in found
    assert found[-2:] == [("code", "code block", 2, 1), ("https://a.test", "address", 4, 12)]
    assert (
        "input, line 5, column 4: " in fake.speak(f"{text}\n[a]{{voice=nobody}}").json()["error"]["message"]
    )


def test_strict_reads_everything(fake, humming):
    assert fake.speak("<think>Aloud</think> too.", strict=True).is_success
    assert "aloud" in humming.said


SCRAPS = [
    *'[]{}()<>`*_|\\\n\r #-"好。】｛',
    *(
        "word ",
        "Go. ",
        "\n\n",
        "```",
        "```py\n",
        "<think>",
        "</think>",
        "](",
        "]{",
        "pitch=2st}",
        "1. ",
        "> ",
    ),
    *("[pause:1s]", "](/ə/)", "https://a.test/b", "~~", "<b>", "<p>", "&amp;", "|-|\n", "- [x] ", "👍"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(SCRAPS), max_size=20).map("".join), st.integers(1, 5))
def test_any_reply_can_be_read_and_is_the_same_however_it_is_cut(text, size):
    whole, cut = Reply([text]), Reply(text[at : at + size] for at in range(0, len(text), size))
    assert list(whole) == list(cut)
    assert (whole.left_out, whole.not_marks) == (cut.left_out, cut.not_marks)
    script = language.pronounce(replace(documents.parse(f"{whole.text}\n\nEnd."), within="en"))
    kept = [whole.text, *(each.text for each in whole.left_out)]
    assert next(script.sentences()) and sum(each.count("Go") for each in kept) <= text.count("Go")
    if "```" not in text:  # what follows a fence on its line is a label
        assert sum(each.count("Go") for each in kept) == text.count("Go")


@pytest.mark.parametrize(
    "scrap",
    ["[", "[a]{", "[a](", "`a ``b ", "a <think>", "```\n", "http://a.", "[a]{b} ", "<", "- ``` a b\n"],
)
def test_the_longest_reply_is_rewritten_quickly(scrap):
    start = time.process_time()
    assert "".join(Reply([scrap * (20_000 // len(scrap))]))
    assert time.process_time() - start < 3
