import html
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto.audio.subtitles import format_of, render
from tenuto.errors import InputError
from tenuto.script import Place, Sentence, Unit
from tenuto.timings import SentenceTiming, Timings, WordTiming


def timed(*texts, pace=0.25, clock=0.0):
    """One paragraph of these sentences. A "|" ties a Chinese character to the next."""
    sentences, offset = [], 0
    for marked in texts:
        text, words = marked.replace("|", ""), []
        for match in re.finditer(r"([一-鿿]|[A-Za-z0-9']+)(\|?)", marked):
            start = offset + len(marked[: match.start()].replace("|", ""))
            unit = Unit(match[1], start, Place(1, 1), match[1], "a", after="" if match[2] else " ")
            words.append(WordTiming(unit, clock, clock := clock + pace))
        language = "zh" if re.search("[一-鿿]", text) else "en"
        sentence = Sentence(text, offset, language, tuple(word.unit for word in words))
        sentences.append(SentenceTiming(sentence, tuple(words)))
        offset += len(text) + 1
    return Timings(clock, (), tuple(sentences))


def cues(timings, format="srt"):
    found = []
    blocks = render(timings, format).removeprefix("WEBVTT\n\n").split("\n\n")[:-1]
    for number, block in enumerate(blocks, 1):
        label, times, *lines = block.split("\n")
        assert label == str(number)
        clocks = re.findall(r"(\d{2,}):([0-5]\d):([0-5]\d)[,.](\d{3})", times)
        start, end = (((int(h) * 60 + int(m)) * 60 + int(s)) * 1000 + int(ms) for h, m, s, ms in clocks)
        found.append((start, end, lines))
    return found


def layout(text, **options):
    return [lines for _, _, lines in cues(timed("First.", text, **options))[1:]]


def test_the_suffix_picks_the_format():
    assert [format_of(Path(name)) for name in ("a.srt", "a.VTT")] == ["srt", "vtt"]
    with pytest.raises(InputError, match=r"a\.ass.*\.srt or \.vtt"):
        format_of(Path("a.ass"))


def test_a_sentence_is_a_cue():
    timings = timed("“Is it?”", "好。")
    srt = "1\n00:00:00,000 --> 00:00:00,500\n“Is it?”\n\n2\n00:00:00,500 --> 00:00:00,750\n好。\n\n"
    assert render(timings, "srt") == srt
    assert render(timings, "vtt") == "WEBVTT\n\n" + srt.replace(",", ".")
    assert render(timed(), "vtt") == "WEBVTT\n\n"


def test_rounding_carries_past_100_hours():
    assert "100:00:00,000 --> 100:00:00,250" in render(timed("Late.", clock=359_999.9996), "srt")


def test_a_long_sentence_breaks_at_its_clauses_on_its_words_times():
    text = (
        "When the ferry had gone, and the last gull with it; "
        "the keeper climbed the stairs of the tower and lit the lamp for Mr. Gray."
    )
    assert cues(timed(text)) == [
        (0, 2750, ["When the ferry had gone,", "and the last gull with it;"]),
        (2750, 6500, ["the keeper climbed the stairs of the tower", "and lit the lamp for Mr. Gray."]),
    ]


def test_a_title_stays_with_its_name():
    assert layout("Nobody there had seen Dr. Lee since last winter.") == [
        ["Nobody there had seen", "Dr. Lee since last winter."]
    ]


@pytest.mark.parametrize("quotes", ["“”", '""', "「」"])
def test_quotation_marks_stay_with_their_words(quotes):
    speech = quotes[0] + "明天早上我们一起去看海吧。" + quotes[1]
    assert layout("他站在门口想了很久才说：" + speech) == [["他站在门口想了很久才说：", speech]]
    assert layout(speech + "他站在门口这样对我说。") == [[speech, "他站在门口这样对我说。"]]


def test_chinese_words_stay_whole():
    assert layout("我|们昨|天下|午一|起在图|书|馆里|面读|完那|本很|厚小|说") == [
        ["我们昨天下午一起在图书馆", "里面读完那本很厚小说"]
    ]


def test_slow_speech_is_split_by_time():
    assert layout("One, two, three, four, five, six.", pace=2) == [["One, two, three,"], ["four, five, six."]]


def test_a_word_longer_than_a_cue_is_shown_whole_in_turn():
    found = cues(timed("x" * 168, pace=4))
    assert found == [(0, 2000, ["x" * 42] * 2), (2000, 4000, ["x" * 42] * 2)]


def test_text_never_becomes_markup():
    timings = timed(r"<i>a</i> &lt; --> {\an8} \N R&D, 1 < 2")
    assert cues(timings, "vtt")[0][2] == [r"&lt;i&gt;a&lt;/i&gt; &amp;lt; --&gt; {\an8} \N R&amp;D, 1 &lt; 2"]
    line = cues(timings)[0][2][0]
    assert line.replace("\u2060", "|") == r"<|i>a<|/i> &|lt; --|> ｛\an8｝ \|N R&D, 1 < 2"
    assert layout("0:00:01,5 to 0:00:02,5") == [["0\u2060:00:01,5 to 0\u2060:00:02,5"]]


TOKENS = [*'a好，。“”"()—-,.&🙂   ', "the", "and", "harbour", "图|书", "<b>", "-->", "\n\n", "w" * 50]
SENTENCES = st.lists(st.sampled_from([*TOKENS, "* " * 50]), max_size=80).map(
    lambda tokens: "".join([*tokens[:3], "go", *tokens[3:]]).strip()
)


@given(st.lists(SENTENCES, max_size=4), st.sampled_from([0, 0.0003, 0.2, 1.5]))
def test_cues_are_readable_in_order_and_lose_nothing(texts, pace):
    timings = timed(*texts, pace=pace)
    found = cues(timings, "vtt")
    assert all(0 < end - start <= 7000 and len(lines) in (1, 2) for start, end, lines in found)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(found))
    shown = [html.unescape(line) for _, _, lines in found for line in lines]
    assert all(line and sum(7 if c >= "。" else 3 for c in line) <= 42 * 3 for line in shown)
    assert "".join("".join(shown).split()) == "".join("".join(s.text for s in timings.sentences).split())
    assert [cue[:2] for cue in cues(timings)] == [cue[:2] for cue in found]
