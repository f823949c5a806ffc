"""Phonemes: these also pin the behaviour of hibari, whose g2p module is not a public interface."""

import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.errors import InputError
from tenuto.language.english import from_ipa, read

SHARED_SOUNDS = " AIWYbdfhijklmnpstuvwzðŋɐɑɔəɛɜɡɪɹʃʊʌʒʤʧˈˌθᵊ"
ALPHABET = {False: set(SHARED_SOUNDS + "OTæᵻ"), True: set(SHARED_SOUNDS + "Qaɒː")}


def phonemes(text, british=False):
    return " ".join(reading.phonemes for reading in read(text, british=british))


@pytest.mark.parametrize(
    ("text", "american", "british"),
    [
        ("water", "wˈɔTəɹ", "wˈɔːtə"),
        ("button", "bˈʌtn", "bˈʌtᵊn"),
        ("the apple, the pear", "ði ˈæpᵊl ðə pˈɛɹ", "ði ˈapᵊl ðə pˈɛː"),
        ("well-known", "wˌɛlnˈOn", "wˌɛlnˈQn"),
        ("PDFs", "pˌidˌiˈɛfs", "pˌiːdˌiːˈɛfs"),
        ("iPhone", "ˈIfˌOn", "ˈIfˌQn"),
        ("Eleanor’s", "ˈɛlənəɹz", "ˈɛlənəz"),
        ("nothin’", "nˈʌθɪn", "nˈʌθɪn"),
    ],
)
def test_accents(text, american, british):
    assert (phonemes(text), phonemes(text, british=True)) == (american, british)


@pytest.mark.parametrize(
    ("text", "sound"),
    [
        ("I read every day.", "ɹˈid"),
        ("We read it a week ago.", "ɹˈɛd"),
        ("Have you read it?", "ɹˈɛd"),
        ("Did she read it?", "ɹˈid"),
        ("It sank like lead.", "lˈɛd"),
        ("She will lead soldiers.", "lˈid"),
        ("He took the lead.", "lˈid"),
        ("Do not tear it.", "tˈɛɹ"),
        ("He made a low bow.", "bˈW"),
        ("She took a bow and an arrow.", "bˈO"),
        ("They had a row.", "ɹˈW"),
        ("They had a row of beans.", "ɹˈO"),
        ("The road wound up the hill.", "wˈWnd"),
        ("The wound healed.", "wˈund"),
        ("We like live music.", "lˈIv"),
        ("Come this very minute.", "mˈɪnət"),
        ("He plays the bass.", "bˈAs"),
        ("I used to go.", "jˈust"),
        ("It is used to cut wood.", "jˈuzd"),
        ("They record the song.", "ɹəkˈɔɹd"),
        ("Our plan A failed.", "ˈA"),
        ("A man came.", "ɐ"),
        ("He plac’d it there.", "plˈAst"),
        ("It is thro’, he said.", "θɹˈu"),
        ("Send a résumé.", "ɹˈɛzəmˌA"),
    ],
)
def test_context_picks_the_sound(text, sound):
    assert sound in phonemes(text).split()


def test_typography_does_not_change_the_sound():
    assert phonemes("ﬁne nai\u0308ve won\u00adder\u200bful ＰＤＦ isn’t") == phonemes(
        "fine naive wonderful PDF isn't"
    )


def test_only_unknown_words_are_guessed():
    readings = read("Zorblax denied Zorblax’s 25 well-known colours to Siobhan")
    assert [reading.spoken for reading in readings if reading.guessed] == ["Zorblax", "Zorblax's"]


def test_a_long_unknown_word_is_said_to_its_end():
    assert phonemes("blorvantiskelmorvantiskelmoozoo").endswith("zu")


@pytest.mark.parametrize("text", ["ab-" * 400, "7" * 1000, "www.a.com/" + "b/" * 200, "W" * 500])
def test_endless_words_come_in_parts_that_fit_the_model(text):
    readings = read(text)
    assert max(len(reading.phonemes) for reading in readings) < 500
    assert readings[-1].end >= len(text) - 1


@pytest.mark.parametrize("british", [False, True])
def test_additions_are_in_the_accents_alphabet(british):
    lines = (files("tenuto.language.english") / "additions.txt").read_text(encoding="utf-8").splitlines()
    for word in (line.split()[0] for line in lines if not line.startswith("#")):
        (reading,) = read(word, british=british)
        assert set(reading.phonemes) <= ALPHABET[british] and not reading.guessed, word


def test_known_words_need_no_heavy_library():
    script = "import sys; from tenuto.language.english import read; read('Good day'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "onnxruntime"} & set(loaded.split())


FRAGMENTS = st.sampled_from(
    [
        *"0129 .,:/-–'’\"$£%°&@#½²αéßŁﬁ㎏aAIsxV́\xad",
        " ",
        "St",
        "Dr.",
        "May ",
        "pm",
        "kg",
        "1984",
        "000",
        "th",
        "Mc",
        "read",
        "n't",
        "US",
        "www.",
        ".com",
        "million",
        "Chapter ",
        "Henry ",
        "in'",
    ]
)


@settings(max_examples=400)
@given(st.lists(FRAGMENTS | st.characters(), max_size=12).map("".join), st.booleans())
def test_any_text_is_covered_in_order_and_in_the_alphabet(text, british):
    at, uncovered = 0, ""
    for reading in read(text, british=british):
        assert at <= reading.start < reading.end <= len(text)
        assert reading.spoken and reading.phonemes.strip("ˈˌ ")
        assert set(reading.phonemes) <= ALPHABET[british]
        uncovered += text[at : reading.start]
        at = reading.end
    assert not any(c.isascii() and c.isalnum() for c in uncovered + text[at:])


@pytest.mark.parametrize(
    ("ipa", "american", "british"),
    [
        ("lɛd", "lˈɛd", "lˈɛd"),
        ("ʃɪˈvɔːn", "ʃɪvˈɔn", "ʃɪvˈɔːn"),
        ("/təˈmeɪtoʊ/", "təmˈAtO", "təmˈAtQ"),
        ("[ˈt͡ʃɝ.d͡ʒaɪ]", "ʧˈɜɹʤI", "ʧˈɜːʤI"),
        ("'græ:s", "ɡɹˈæs", "ɡɹˈaːs"),
        ("ˈnʌt.ʃel", "nˈʌtʃɛl", "nˈʌtʃɛl"),
        ("əbaʊt", "əbˈWt", "əbˈWt"),
        ("ˈbɑt̬l̩", "bˈɑTᵊl", "bˈɑtᵊl"),
        ("ðə ˈbɔɪ", "ðə bˈY", "ðə bˈY"),
    ],
)
def test_from_ipa(ipa, american, british):
    assert (from_ipa(ipa), from_ipa(ipa, british=True)) == (american, british)


@pytest.mark.parametrize(
    ("ipa", "message"), [("ǃa", "'ǃ'"), ("l3d", "'3'"), ("//", "no sounds"), ("ˈ", "no sounds")]
)
def test_unusable_ipa(ipa, message):
    with pytest.raises(InputError, match=message):
        from_ipa(ipa)
