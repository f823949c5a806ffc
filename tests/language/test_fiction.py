"""Stutters, stretched words, elisions, spelt-out words, names, and respellings as people write them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.documents import parse
from tenuto.errors import InputError
from tenuto.language import pronounce
from tenuto.language.english import read
from tenuto.language.notation import respelt


def said(text, british=False):
    script = pronounce(parse(text), british=lambda voice: british)
    return "".join(x.before + x.phonemes + x.after for each in script.sentences() for x in each.units).strip()


def plain(text, british=False):
    return re.sub("[ˈˌ]", "", said(text, british)).rstrip(".")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P-p-please", "pə pə pliz"),
        ("Th-thank you", "θə θæŋk ju"),
        ("I kn-know", "I nə nO"),
        ("St-stop", "stə stɑp"),
        ("tell M-Mary", "tɛl mə mɛɹi"),
        ("Wha-what", "wʌ wʌt"),
        ("w... why", "wə… wI"),
        ("Wh—", "wə—"),
        ("an S-shaped hook", "ɐn ɛsʃApt hʊk"),
        ("plan B—but", "plæn bi— bʌt"),
        ("D-Day", "didA"),
        ("to re-rent", "tə ɹiɹɛnt"),
        ("It is J-A-N-E", "ɪt ɪz ʤA A ɛn i"),
        ("spell it d a i s y", "spɛl ɪt di A I ɛs wI"),
    ],
)
def test_stutters_and_letters(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize("british", [False, True])
@pytest.mark.parametrize(
    ("stretched", "word"),
    [
        *[("Goooo", "Go"), ("goood", "good"), ("Yesss", "Yes"), ("WHYYYY", "Why"), ("coool", "cool")],
        *[
            ("loooong", "long"),
            ("No-o-o", "No"),
            ("we-e-ell", "well"),
            ("Maaary", "Mary"),
            ("Aaaargh", "Argh"),
        ],
        *[("Hmmmm", "Hmm"), ("Sh-h-h", "Shh"), ("caaan't", "can't")],
    ],
)
def test_a_stretched_word_is_the_word(stretched, word, british):
    assert plain(f"{stretched}!", british) == plain(f"{word}!", british)


def test_numerals_and_compounds_are_not_stretched_words():
    spoken = [each.spoken for each in read("Henry VIII met no-one, a bee-eater and the IEEE")]
    assert spoken[1:6] == ["the eighth", "met", "no-one", "a", "bee-eater"] and spoken[-1].isupper()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Come wi’ me, ol’ man", "kʌm wɪ mi, Ol mæn"),
        ("th' end o' th' road", "ði ɛnd ə ðə ɹOd"),
        ("I told 'im 'ow it 'appened", "I tOld ɪm W ɪt æpənd"),
        ("I kep' my han' still", "I kɛp mI hæn stɪl"),
        ("I'm 'fraid t'other won't", "Im fɹAd tʌðəɹ wOnt"),
        ("‘Give ’er th’ key,’ he said", "“ɡɪv əɹ ðə ki,” hi sɛd"),
        ("He said 'old' and 'ill'", "hi sɛd “Old” ænd “ɪl”"),
        ("more'n I 'eard in the 'ouse", "mɔɹən I ɜɹd ɪn ði Ws"),
        ("Tom 's gone", "tɑm s ɡɔn"),
        ("mere gossip' she said", "mɪɹ ɡɑsəp ʃi sɛd"),
        ("rock 'n' roll", "ɹɑk ən ɹOl"),
    ],
)
def test_elisions(text, expected):
    assert plain(text).replace("ᵊ", "ə") == expected


@pytest.mark.parametrize(
    ("word", "american", "british"),
    [
        ("drawing", "dɹˈɔɪŋ", "dɹˈɔːɪŋ"),
        ("raced", "ɹˈAst", "ɹˈAst"),
        ("springing", "spɹˈɪŋɪŋ", "spɹˈɪŋɪŋ"),
        ("laughing", "lˈæfɪŋ", "lˈɑːfɪŋ"),
        ("Phyllis", "fˈɪlɪs", "fˈɪlɪs"),
        ("Conrad", "kˈɑnɹæd", "kˈɒnɹad"),
        ("Beth", "bˈɛθ", "bˈɛθ"),
        ("sincerest", "sɪnsˈɪɹɪst", "sɪnsˈɪəɹəst"),
    ],
)
def test_words_that_the_dictionaries_lack_or_mistake(word, american, british):
    assert (said(word), said(word, british=True)) == (american + ".", british + ".")


@pytest.mark.parametrize(
    ("say", "american", "british"),
    [
        ("shi-VAWN", "ʃɪvˈɔn", "ʃɪvˈɔːn"),
        ("shi VAWN", "ʃɪvˈɔn", "ʃɪvˈɔːn"),
        ("shiVAWN", "ʃɪvˈɔn", "ʃɪvˈɔːn"),
        ("WAY-na", "wˈAnə", "wˈAnə"),
        ("her-MY-oh-nee", "həɹmˈIOni", "həmˈIQni"),
        ("duh-NAIR-iss", "dənˈɛɹɪs", "dənˈɛːɹɪs"),
        ("missle thwait", "mˈɪsəl θwˈAt", "mˈɪsəl θwˈAt"),
        ("Saint KEE-vah", "sˈAnt kˈivə", "sˈAnt kˈiːvə"),
    ],
)
def test_respellings(say, american, british):
    text = f'[x]{{say="{say}"}}'
    assert (said(text), said(text, british=True)) == (american + ".", british + ".")


@pytest.mark.parametrize(
    "text", ["the FBI", "non-US", "NASA-led", "Jean-Paul", "X-ray", "the US army", "mRNA"]
)
def test_ordinary_text_in_say_is_no_respelling(text):
    assert said(f'[x]{{say="{text}"}}') == said(text)


def test_what_the_doubts_show_can_be_typed_back():
    words = """banana computer yesterday delicious umbrella tomorrow machine remember elephant potato afternoon
    mosquito giraffe november avocado volcano piano tiger enjoy cathedral pajamas engineer violin harmony"""
    sounds = [each.phonemes for each in read(words)]
    again = [respelt(said(f'[x]{{say="{respelt(each)}"}}').rstrip(".")) for each in sounds]
    assert sum(respelt(a) == b for a, b in zip(sounds, again, strict=True)) >= 0.8 * len(sounds)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[Hermione\'s]{say="her my oh nee"}', "hɜɹ mI O niz"),
        ('[Siobhan’s]{say="shi-VAWNZ"}', "ʃɪvɔnz"),
        ("[James's]{say=jaymz}", "ʤAmzᵻz"),
        ("[Kate's]{ipa=keɪt}", "kAts"),
        ("[Sean'll]{say=shawn}", "ʃɔnəl"),
        ('[he\'ll]{say="he will"}', "hi wɪl"),
    ],
)
def test_an_ending_is_said_once(text, expected):
    assert plain(text) == expected


def test_a_diphthong_may_be_written_with_a_glide():
    assert said('[tomato]{ipa="təmei\u0325ɾou\u032f"}') == said('[tomato]{ipa="təmeɪɾoʊ"}')


def test_names_from_myth_the_bible_and_literature():
    assert plain("Laertes Gethsemane Proust Heathcliff's") == "lAɜɹtiz ɡɛθsɛməni pɹust hiθklɪfs"


@pytest.mark.parametrize("text", ['[行]{pinyin="yin2 hang2"}', "[A股票]{pinyin=gu3}"])
def test_the_wrong_number_of_syllables_is_refused(text):
    with pytest.raises(InputError, match="a syllable for each"):
        said(text)


@settings(max_examples=150)
@given(st.text("aeiouyhlrstgcnwAEIOUYHLRS- ", min_size=1, max_size=14), st.booleans())
def test_any_respelling_has_a_sound(say, british):
    if say.strip("- "):
        assert re.search(r"\w", said(f'[x]{{say="{say}"}}', british))


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"bBaAoIst-—' …", "th", "but", "ooo", "stop", "wind", "im"]), max_size=10))
def test_any_dialect_is_covered(parts):
    text = "".join(parts)
    readings = read(text)
    assert all(each.phonemes.strip("ˈˌ ") for each in readings)
    assert re.sub("[^A-Za-z]", "", "".join(text[x.start : x.end] for x in readings)) == re.sub(
        "[^A-Za-z]", "", text
    )
