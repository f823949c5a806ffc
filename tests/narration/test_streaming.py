"""Text that arrives in pieces."""

from dataclasses import replace
from itertools import count, pairwise, repeat

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenuto
from tenuto.narration.streaming import input as arriving

ENGLISH = [
    "Dr. Watson paid $1,234.56 for it on Jan. 5, 1920.",
    "It was made in the U.S. Army works, i.e. nowhere.",
    "I [never]{pitch=+4st volume=+3dB} said that.[]{pause=700ms}",
    "[Who is there? Speak up. Now!]{voice=reed}",
    '[Siobhan]{say="shiv. Awn"} left.',
    '"Stop. Wait!" Mrs. Hudson cried.',
    "“Is that so? I had thought that the road ran on to the sea. It does not.”",
    "That was *very odd. Very odd* indeed.",
    "He waited... and waited.",
    "It is a fact.[1]",
    "(An aside. A short one.)",
    "Yes 😀.",
    "The river ran on past the mill, under the bridge and round the hill, until at last, far from anywhere that "
    "we had ever been, it came out on the grey and windy shore.",
]
CHINESE = [
    "他在3月5日花了12.5元。",
    "“走吧！”他说。",
    "这一[行]{pinyin=hang2}字写得好。[]{pause=1s}",
    "她问：“你去哪里？我们等了你整整一个下午，天都黑了，你还是没有回来。”",
    "《你好。再见》是一本书。",
]


@st.composite
def texts(draw):
    sentences, space, chapter = draw(
        st.sampled_from([(ENGLISH, " ", "Chapter 2. The End"), (CHINESE, "", "第二章")])
    )
    gaps = st.sampled_from([space] * 5 + ["\n\n", "\r\n\r\n", "\n\n* * *\n\n", f"\n\n{chapter}\n\n"])
    parts = draw(st.lists(st.tuples(st.sampled_from(sentences), gaps), min_size=1, max_size=14))
    return "".join(sentence + gap for sentence, gap in parts)


def cut(text, places):
    return [text[a:b] for a, b in pairwise([0, *sorted(place % (len(text) + 1) for place in places), None])]


def summary(speech):
    words = [(word.text, word.unit.place, word.start, word.end) for word in speech.timings.words]
    return words, [each.text for each in speech.timings.sentences], speech.timings.chapters, speech.unspoken


CUTS = st.lists(st.integers(0, 2000), max_size=60)
OPTIONS = [
    {},
    {"context_chunks": 2, "batch": 4},
    {"dialogue": "tabor"},
    {"continuity": tenuto.Continuity(lookahead=9)},
]


@given(texts(), CUTS, st.sampled_from(OPTIONS))
def test_an_eager_stream_loses_nothing_however_its_text_arrives(echoing, text, places, options):
    narrator, _ = echoing(cache=False, **options)
    streams = [narrator.stream(each, eager=True) for each in (text, iter(cut(text, places)))]
    whole, live = ([*stream] for stream in streams)
    units = [unit for sentence in narrator.read(text).sentences() for unit in sentence.units]
    assert [word.unit for word in streams[0].timings.words] == units
    assert sum(len(word.unit.phonemes) for word in whole[0].words) <= 88
    assert [stream.progress for stream in streams] == [1, 1]
    assert np.array_equal(*(np.concatenate([piece.samples for piece in each]) for each in (whole, live)))


@given(texts(), st.integers(0, 99), st.sampled_from([*OPTIONS, {"context_chunks": None}]))
def test_an_excerpt_has_the_samples_of_its_sentence_in_the_whole(echoing, text, number, options):
    narrator, engine = echoing(cache=False, **options)
    script = narrator.read(text)
    sentence = (sentences := list(script.sentences()))[number % len(sentences)]

    def own(stream):
        pieces = [x for x in stream if x.words and any(x.words[0].unit is unit for unit in sentence.units)]
        return len(pieces), np.trim_zeros(np.concatenate([piece.samples for piece in pieces]), "b")

    count, heard = own(excerpt := narrator.excerpt(script, sentence))
    assert len(engine.made) <= count + 3 and excerpt.progress == 1
    assert np.array_equal(heard, own(narrator.stream(script))[1])


def test_part_of_a_text_is_read_in_the_language_of_the_whole(echoing):
    narrator, _ = echoing(cache=False)
    for within, spoken in [("en", "twelve"), ("zh", "十二")]:
        script = narrator.read(replace(tenuto.parse("12"), within=within))
        assert "".join(unit.spoken for each in script.sentences() for unit in each.units) == spoken
    silent = narrator.read(replace(tenuto.parse("Привет"), within="en"))
    assert [each.text for each in silent.unspoken] == ["Привет"]
    with pytest.raises(tenuto.InputError, match="nothing here can be spoken"):
        narrator.stream(silent)


@given(texts(), CUTS, st.sampled_from(OPTIONS))
def test_pieces_give_the_samples_of_the_whole_text(echoing, text, places, options):
    narrator, _ = echoing(cache=False, **options)
    whole, live = narrator.speak(text), narrator.speak(iter(cut(text, places)))
    assert summary(live) == summary(whole)
    assert np.array_equal(live.samples, whole.samples)


SCRAPS = [*"\n\n .!?\"'*_[]()。“”", "Go", "on ", "Mr. ", "好", "- ", "1. ", "Chapter 1", " and so on" * 9]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(SCRAPS), max_size=80), CUTS)
def test_in_any_layout_the_cuts_change_nothing_and_no_word_is_lost(echoing, scraps, places):
    text, (narrator, _) = "Go " + "".join(scraps), echoing(cache=False)
    one, other = narrator.speak(list(text)), narrator.speak(cut(text, places))
    assert np.array_equal(one.samples, other.samples)
    said = [word.unit.place for word in one.timings.words]
    assert said == sorted(set(said))
    heard, written = "".join(word.text for word in one.timings.words), text
    assert all(heard.count(word) == written.count(word) for word in ("Go", "on", "好"))


@pytest.mark.parametrize("batch", [1, 8])
@pytest.mark.parametrize("cuts", ["It rained. Then |it stopped. We |left.", "下雨了。然|后停了。我|们走。"])
def test_a_sentence_is_heard_before_more_text_is_asked_for(echoing, batch, cuts):
    events = []

    def text():
        for piece in cuts.split("|"):
            events.append("text")
            yield piece

    for piece in echoing(batch=batch)[0].stream(text()):
        events.append("speech" if piece.words else "silence")
    assert events == ["text", "speech"] * 3 + ["silence"]


def test_closing_stops_the_reading_and_the_work(echoing):
    (narrator, engine), numbers = echoing(), count()
    stream = narrator.stream(f"This is number {number}. " for number in numbers)
    next(stream), next(stream)
    stream.close()
    assert (next(numbers), len(engine.made), list(stream)) == (3, 2, [])


@pytest.mark.parametrize("sentence", ["And so it went on and on. ", "他又走了很远的路。"])
def test_only_a_little_of_an_endless_paragraph_is_read_again(sentence):
    sizes = []

    def read(script):
        sizes.append(sum(len(paragraph.text) for paragraph in script.paragraphs()))
        return tenuto.Narrator().read(script)

    assert sum(map(bool, arriving.parts(repeat(sentence, 80), read, False))) == 80
    assert max(sizes) < 450


def test_a_text_that_never_ends_a_sentence_is_refused(echoing):
    with pytest.raises(tenuto.InputError, match="50,000 characters"):
        echoing()[0].speak(repeat("and on "))


@pytest.mark.parametrize("mark", ["[b]{pitch=high}", "[b]{voice=nobody}"])
def test_a_bad_mark_is_refused_with_its_place_in_the_whole_text(echoing, mark):
    text, (narrator, _) = "One.\n\n" + "It went on and on. " * 40 + f"A {mark} here. End.", echoing()
    with pytest.raises(tenuto.InputError) as whole:
        narrator.speak(text)
    with pytest.raises(tenuto.InputError) as live:
        narrator.speak(list(text))
    assert str(live.value) == str(whole.value)


@pytest.mark.parametrize("pieces", [[], [" ", "\n"], [b"Go."]])
def test_no_text_is_refused(echoing, pieces):
    with pytest.raises(tenuto.InputError):
        echoing()[0].speak(pieces)


def test_ssml_waits_for_its_end(echoing):
    text, (narrator, _) = '<speak>One. Two <break time="1s"/> three. Four.</speak>', echoing()
    assert np.array_equal(narrator.speak(list(text)).samples, narrator.speak(text).samples)


def test_kokoro_takes_its_voice_from_the_first_sentence_and_others_as_they_come(narrator):
    text = "你好。[Yes.]{voice=reed}"
    assert np.array_equal(narrator.speak(list(text)).samples, narrator.speak(text).samples)
