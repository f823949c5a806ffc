"""Edits from the studio, as changes to the marked text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.editing import clear_marks, set_mark
from tenuto.errors import InputError
from tenuto.instructions.selection import direct_selection
from tenuto.server.studio.passage import PassageReader, Whole

read = PassageReader(tenuto.Narrator(), Whole()).marked


@pytest.mark.parametrize(
    ("source", "units", "name", "value", "expected"),
    [
        ("I never did.", (1, 2), "pitch", 2, "I [never]{pitch=+2st} did."),
        ("I [never]{pitch=+2st} did.", (1, 2), "pitch", -3, "I [never]{pitch=-3st} did."),
        ("I [never]{pitch=+2st} did.", (1, 2), "pitch", 0, "I never did."),
        ("I [never]{pitch=+2st} did.", (1, 2), "length", 1.5, "I [never]{pitch=+2st length=1.5} did."),
        ("[We all did]{volume=2} go.", (1, 2), "volume", 0, "[We]{volume=+2dB} all [did]{volume=+2dB} go."),
        ("So [we]{pitch=3} did go.", (0, 2), "pitch", 1, "[So]{pitch=+1st} [we]{pitch=+4st} did go."),
        ("Wait.[]{pause=2s} Go.", (0, 1), "pause", 0.5, "[Wait]{pause=500ms}. Go."),
        ("[Wait]{pause=2s}. Go.", (0, 1), "pause", None, "Wait. Go."),
        ("Oh wait, go.", (0, 2), "pause", 0, "Oh [wait]{pause=0ms}, go."),
        ("[Oh wait]{voice=reed}, go.", (1, 2), "voice", None, "[Oh]{voice=reed} wait, go."),
        ("Ask Siobhan.", (1, 2), "say", "shiv awn", 'Ask [Siobhan]{say="shiv awn"}.'),
        ("Buy [lead]{say=led pitch=1}.", (1, 2), "ipa", "lɛd", "Buy [lead]{pitch=+1st ipa=lɛd}."),
        ("Buy [lead]{say=led}.", (1, 2), "pitch", 1, "Buy [lead]{pitch=+1st say=led}."),
        ("Buy [lead]{say=led}.", (1, 2), "say", None, "Buy lead."),
        ("New York. Yes.", (0, 2), "say", "Gotham", "[New York]{say=Gotham}. Yes."),
        ("这一行字。", (2, 3), "pinyin", "hang2", "这一[行]{pinyin=hang2}字。"),
        ("写得真好。", (2, 3), "length", 1.6, "写得[真]{length=1.6}好。"),
        (r"> See \[it\] [now]{pitch=1}, [Al](a.b).", (2, 3), "pitch", 0, r"> See \[it\] now, [Al](a.b)."),
        ("Use `a[b]{c}` [now]{pitch=1}.", (4, 5), "pitch", 0, "Use `a[b]{c}` now."),
        ("- One\n- Two [too]{pitch=1}\n", (2, 3), "pitch", 2, "- One\n- Two [too]{pitch=+2st}\n"),
    ],
)
def test_a_value_replaces_the_one_before_it(source, units, name, value, expected):
    assert set_mark(source, read, range(*units), name, value) == expected


def test_clearing_leaves_the_marks_of_other_words():
    source = "[Ask [Siobhan]{say=Sue emphasis}[]{pause=1s} now]{rate=0.8}."
    assert clear_marks(source, read, range(1, 2)) == "[Ask]{rate=0.8} Siobhan [now]{rate=0.8}."


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("pitch", 13, "out of range"), ("ipa", "###", "IPA|ipa"), ("pinyin", "xyz", "pinyin")],
)
def test_a_wrong_value_is_refused(name, value, cause):
    with pytest.raises(InputError, match=cause):
        set_mark("I never did.", read, range(1, 2), name, value)


CHANGES = st.one_of(
    st.tuples(st.sampled_from(["pitch", "volume"]), st.sampled_from([-1, 0, 1])),
    st.tuples(st.just("pause"), st.sampled_from([None, 0, 0.5])),
    st.tuples(st.just("voice"), st.sampled_from([None, "viola", "reed"])),
)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 4), CHANGES), max_size=4))
def test_any_run_of_edits_marks_just_the_selection_and_can_be_cleared(edits):
    plain = source = "“We **never** did,” he said. 真好。"
    for start, count, (name, value) in edits:
        units, before = range(start, min(start + count, 7)), read(source).units
        source = set_mark(source, read, units, name, value)
        after = read(source).units
        assert getattr(after[units[-1] if name == "pause" else start].mark, name) == value
        assert all(old.mark == after[at].mark for at, old in enumerate(before) if at not in units)
    assert clear_marks(source, read, range(7)) == plain


@pytest.mark.parametrize(
    ("source", "units", "instruction", "expected"),
    [
        ("No. No, no, no.", (2, 3), "louder", "No. No, [no]{volume=+5dB}, no."),
        ("I never did.", (1, 2), "stress it, then pause", "I [never]{emphasis pause=500ms} did."),
        ("I never did.", (1, 2), "slow down", "I [never]{rate=0.8} did."),
        ("I never did.", (1, 2), "louder. Speed up", "I [never]{volume=+5dB rate=1.2} did."),
        ("写得真好。", (2, 3), "语速慢一点", "写得[真]{rate=0.9}好。"),
        ("I did. We did.", (2, 3), "stress did", "I did. We [did]{emphasis}."),
        ("I did. We did.", (2, 3), "the whole sentence slower", "I did. [We did.]{rate=0.8}"),
        ("I did. We did.", (2, 3), "pause before it", "I [did]{pause=500ms}. We did."),
        ("I [did]{pitch=1}.", (1, 2), "2 semitones higher", "I [did]{pitch=+3st}."),
        ("写得真好。", (2, 3), "重读，然后停顿半秒", "写得[真]{emphasis pause=500ms}好。"),
    ],
)
def test_an_instruction_means_the_selection_or_its_sentence(source, units, instruction, expected):
    assert direct_selection(source, read, range(*units), instruction) == expected


def test_a_voice_of_another_accent_can_be_set_and_taken_away():
    source = '"Good morning," said Tom on 3 May 2001.'
    for units in (range(2), range(1, 7)):
        marked = set_mark(source, read, units, "voice", "tabor")
        assert [at for at, unit in enumerate(read(marked).units) if unit.mark.voice] == list(units)
        assert set_mark(marked, read, units, "voice", None) == source


def test_an_instruction_that_is_not_understood_is_named():
    with pytest.raises(InputError, match="like a pirate"):
        direct_selection("I never did.", read, range(1, 2), "like a pirate")
