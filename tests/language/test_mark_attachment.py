from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.documents import parse
from tenuto.errors import InputError
from tenuto.language import pronounce
from tenuto.script import Mark


def said(text, **options):
    script = pronounce(parse(text), **options)
    assert pronounce(script, **options) == script
    return script


def units(text, **options):
    return [unit for sentence in said(text, **options).sentences() for unit in sentence.units]


def test_nested_spans_combine_and_end_marks_go_last():
    found = units("[One two. Three [four]{pitch=1} five,]{pitch=2 pause=1s contour=rise} six")
    marks = [Mark(pitch=2)] * 3 + [Mark(pitch=3), Mark(pitch=2, pause=1, contour=6), Mark()]
    assert [unit.mark for unit in found] == marks
    assert found[0].mark is found[2].mark


def test_empty_spans_add_their_pauses_to_the_unit_before():
    text = "[]{pause=1s}😀\n\n[]{pause=2s}[Go]{pause=100ms}.[]{pause=200ms}\n\n"
    text += "😀[]{pause=1s}\n\n[]{pause=1s}On []{pause=0s}up"
    assert said(text).opening_pause == 3
    assert [unit.mark.pause for unit in units(text)] == [2.3, 0, None]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["Dr.Lee paid $5.50, unlikely", "银行有3.5%的利息和iPhone"]), st.data())
def test_a_span_never_changes_what_is_said(text, data):
    start = data.draw(st.sampled_from([at for at, sign in enumerate(text) if sign.isalnum()]))
    end = data.draw(st.integers(start + 1, len(text)))
    found = units(f"{text[:start]}[{text[start:end]}]{{pitch=2}}{text[end:]}")
    for unit, plain in zip(found, units(text), strict=True):
        assert replace(unit, mark=Mark(), place=plain.place) == plain
        assert bool(unit.mark.pitch) == (unit.offset < end and unit.offset + len(unit.text) > start)


def test_a_marked_number_is_not_a_note():
    assert [unit.spoken for unit in units("See [17]{pitch=+2st} now[18]")] == [
        "See",
        "seventeen",
        "now",
        "eighteen",
    ]
    assert [unit.spoken for unit in units("See.[17]{pitch=+2st} Now.[18]")] == ["See", "seventeen", "Now"]


def test_arrows_and_braces_are_prose():
    assert [unit.phonemes for unit in units("A → B {a, b}")] == ["ˈA", "bˈi", "ˈA", "bˈi"]
    assert [item.text for item in said("A → B {a, b}").unspoken] == ["→"]


def test_each_voice_has_its_accent():
    found = units("tomato [tomato [tomato]{voice=us}]{voice=uk}", british=lambda voice: voice == "uk")
    (american,), (british,) = units("tomato"), units("tomato", british=lambda voice: True)
    assert [unit.phonemes for unit in found] == [american.phonemes, british.phonemes, american.phonemes]
    assert american.phonemes != british.phonemes


def test_an_unknown_voice_is_placed():
    def british(voice):
        if voice == "nobody":
            raise InputError("no such voice")
        return False

    with pytest.raises(InputError, match=r"^the text, line 1, column 16: no such voice"):
        said("[[Hi]{voice=a}]{voice=nobody}", british=british)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[Siobhan]{say="shiv awn"}’s cat', [("Siobhan’s", "ʃˈɪv ˈɔnz"), ("cat", "kˈæt")]),
        ("[Kate]{ipa=keɪt}'s", [("Kate's", "kˈAts")]),
        ("the [x]{ipa=ɛks}", [("the", "ði"), ("x", "ˈɛks")]),
        ("Dr. [Nguyen]{say=win}", [("Dr.", "dˈɑktəɹ"), ("Nguyen", "wˈɪn")]),
        ("[read]{ipa=ɹɛd}ing", [("reading", "ɹˈɛdˌɪŋ")]),
        ("www.[x]{say=win}.com", [("www.x.com", "dˌʌbᵊljudˌʌbᵊljudˈʌbᵊlju dˈɑt wˈɪn dˈɑt kˈɑm")]),
        ("hi[❤️]{say=love}", [("hi", "hˈI"), ("❤️", "lˈʌv")]),
        ("[No. Stop. Now]{say=halt}", [("No. Stop. Now", "hˈɔlt")]),
        ("[Beijing]{say=北京}", [("Beijing", "pei↓ʨi→ŋ")]),
        ("[你好]{say=hello}吗", [("你好", "həlˈO"), ("吗", "ma")]),
        ("[Xi]{pinyin=xi2}'s", [("Xi's", "ɕi↗z")]),
        ("[瓩]{pinyin='qiān wǎ'}", [("瓩", "ʨʰjɛ→nwa↓")]),
    ],
)
def test_given_pronunciations(text, expected):
    script = said(text)
    (sentence,) = script.sentences()
    assert [(unit.text, unit.phonemes) for unit in sentence.units] == expected
    assert not script.unspoken and all(unit.mark == Mark() for unit in sentence.units)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[你好]{pinyin='ni3 hao3'}", "ni3 hao3"),
        ("很[好]{pinyin=hao4}", "hen3 hao4"),
        ("很[行]{pinyin=xing3}", "hen2 xing3"),
        ("不[行]{pinyin=hang4}", "bu2 hang4"),
        ("[一]{pinyin=yi1}个", "yi1 ge4"),
        ("[2]{pinyin=liang3}万", "liang3 wan4"),
        ("[行，行]{pinyin='xing2 hang2'}", "xing2 hang2"),
    ],
)
def test_pinyin_is_exact_and_its_neighbours_follow(text, expected):
    assert [unit.pinyin for unit in units(text)] == expected.split()


def test_pinyin_keeps_the_spacing_of_words():
    marked = units("他去银[行取]{pinyin='hang2 qu3'}钱。")
    assert [(u.text, u.phonemes, u.after) for u in marked] == [
        (u.text, u.phonemes, u.after) for u in units("他去银行取钱。")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a [😀]{pitch=2}", "column 6: nothing in this span can be spoken"),
        ("a[,]{pause=1s}", "column 5: nothing in this span"),
        ("a[]{pause=20s}[]{pause=20s}", "column 17: .*0ms to 30s"),
        ("[a]{say=Жук}", "column 4: .*cannot all be spoken"),
        ("[a]{ipa=ʘ}", "column 4: .*no sound for"),
        ("[银行]{pinyin=hang2}", "column 5: .*a syllable for each"),
        ("[[a]{say=b} c]{say=d}", "column 5: .*keep one"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=f"^the text, line 1, {message}"):
        said(text)
