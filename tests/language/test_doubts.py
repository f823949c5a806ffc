"""The list of doubts, and the promise that its lexicon lines are safe to paste."""

import random
from dataclasses import replace

import pytest

from tenuto.documents import parse
from tenuto.language import english, lexicon_file, notation, pronounce
from tenuto.language.doubts import find_doubts
from tenuto.script import Choice, Mark

STORY = (
    "Zorblax met Quenthorpe’s cook at the FBI. ZORBLAX was late, and Zorblax’s hat was snorfly.\n\n"
    "The IT staff shouted DROP IT NOW at 5 p.m. in London. Martharby took water to Mr. H. Brown’s garden."
)


def read(text, entries="", british=False):
    lexicon = lexicon_file.parse(entries, "names.txt")
    return pronounce(parse(text), lexicon=lexicon, british=lambda voice: british)


def sounds(script):
    return [unit.pinyin or unit.phonemes for sentence in script.sentences() for unit in sentence.units]


def with_choices(script, word, *choices):
    """Sets the confidences, so that no test rests on a model's."""
    left = list(choices)

    def unit_with(unit):
        return replace(unit, guessed=False, choice=left.pop(0) if unit.text == word else None)

    def change(paragraph):
        sentences = (replace(each, units=tuple(map(unit_with, each.units))) for each in paragraph.sentences)
        return replace(paragraph, sentences=tuple(sentences))

    return script.with_paragraphs(change)


def test_doubts_are_grouped_by_word_with_the_most_frequent_first():
    doubts = find_doubts(read(STORY))
    assert (doubts[0].text, [each.unit.text for each in doubts[0].occurrences]) == (
        "Zorblax",
        ["Zorblax", "ZORBLAX", "Zorblax’s"],
    )
    assert {each.text: each.kind for each in doubts[1:]} == {
        "Quenthorpe": "name",
        "Martharby": "name",
        "snorfly": "unknown",
        "FBI": "spelt",
        "IT": "spelt",
    }


@pytest.mark.parametrize("made_british", [False, True])
@pytest.mark.parametrize("british", [False, True])
def test_pasted_lines_change_nothing_in_either_accent(made_british, british):
    entries = "\n".join(each.entry for each in find_doubts(read(STORY, british=made_british)))
    pasted = read(STORY, entries, british)
    assert sounds(pasted) == sounds(read(STORY, british=british))
    assert not pasted.unused_entries
    assert [each.text for each in find_doubts(pasted)] == ["IT"]  # whose entry would also match the shout


def test_a_word_that_a_mark_pronounces_is_not_in_doubt():
    assert not find_doubts(read('[Zorblax]{say="door blacks"} met the [FBI]{say="F B I"}.'))


def test_a_correction_changes_one_place_of_a_heteronym():
    text = "The wind blew all night. The lanes wind about. A cold wind rose."
    plain = read(text)
    script = with_choices(
        plain, "wind", Choice(0.99, ("wˈInd",)), Choice(0.8, ("wˈɪnd",)), Choice(0.6, ("wˈInd",))
    )
    (doubt,) = find_doubts(script)
    first, second = doubt.occurrences
    assert (doubt.kind, first.excerpt, second.excerpt) == (
        "heteronym",
        "A cold wind rose.",
        "The lanes wind about.",
    )
    assert doubt.entry == "# in: A cold [wind]{ipa=wˈaɪnd} rose."
    assert sounds(read(text, doubt.entry)) == sounds(plain)
    assert sounds(read(text, doubt.entry[2:])) == [*sounds(plain)[:-2], "wˈInd", sounds(plain)[-1]]


def test_a_correction_changes_one_place_of_a_polyphone():
    text = "我认为他会成为医生。他为人很好。"
    sure = Choice(0.99, ("wei4",))
    (doubt,) = find_doubts(with_choices(read(text), "为", sure, sure, Choice(0.5, ("wei1",))))
    assert (doubt.kind, doubt.entry) == ("polyphone", "# in: 他[为]{pinyin=wei1}人很好。")
    changed = list(zip(sounds(read(text)), sounds(read(text, doubt.entry[2:])), strict=True))
    assert [(at, new) for at, (old, new) in enumerate(changed) if old != new] == [(10, "wei1")]


def test_an_entry_for_one_place_matches_it_whatever_stands_around():
    chance = random.Random(5)
    pieces = [
        *"#{}*“”(),;—…=",
        " ",
        " ",
        " ",
        " the ",
        " o’clock ",
        " 3.5 ",
        " 汉字 ",
        " in: ",
        "x" * 50,
        " [1914] ",
    ]
    for _ in range(150):
        before, after = ("".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(2))
        text = f"So {before} Zorblax {after} end".replace("] {", "] ")
        (place,) = next(each for each in find_doubts(read(text)) if each.text == "Zorblax").occurrences
        script = read(text, place.entry(Mark(say="door")))
        assert [x.text for each in script.sentences() for x in each.units if x.given] == ["Zorblax"], text


@pytest.mark.parametrize("word", ["water", "record", "farther", "nurse", "stair", "goat", "fleece", "choice"])
@pytest.mark.parametrize("british", [False, True])
def test_neutral_ipa_gives_each_accent_its_own_r(word, british):
    american, own = (english.read(word, british=accent)[0].phonemes for accent in (False, british))
    made = english.from_ipa(notation.neutral_ipa(american), british=british)
    assert "T" not in made and made.count("ɹ") == own.count("ɹ")


@pytest.mark.parametrize(
    ("phonemes", "respelling"),
    [
        ("ʃɪvˈɔn", "shih-VAWN"),
        ("wˈɪnd", "WIND"),
        ("wˈInd", "WYND"),
        ("ɹˈɛkəɹd", "REK-erd"),
        ("tˌi ˈAʧ", "tee AYCH"),
    ],
)
def test_sounds_are_shown_as_respellings(phonemes, respelling):
    assert notation.respelt(phonemes) == respelling


def test_entries_that_match_nothing_are_kept_with_the_script():
    entries = "[Zorblax]{say=door}\n[Zorblacks]{say=door}\n[Hat]{say=cap}\nin: no [cook]{say=chef} here"
    script = read(STORY, entries)
    assert [(each.name, each.where) for each in script.unused_entries] == [
        ("Zorblacks", "names.txt, line 2"),
        ("Hat", "names.txt, line 3"),
        ("cook", "names.txt, line 4"),
    ]
    assert pronounce(script, lexicon=lexicon_file.parse(entries, "names.txt")) == script
