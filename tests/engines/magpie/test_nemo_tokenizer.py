import pytest

import tenuto
from tenuto.engines.magpie.english import ipa
from tenuto.engines.magpie.text_tokenizer import NemoTokenizer
from tenuto.errors import InputError
from tenuto.marks import markers
from tenuto.narration.chunks import steps
from tenuto.narration.engine import Chunk, ChunkMarkers


@pytest.fixture(scope="module")
def vocabulary(checkpoint):
    return checkpoint(2).vocabulary


@pytest.fixture(scope="module")
def spelt(checkpoint, vocabulary):
    """Each chunk's symbols, with its units in angle brackets."""
    symbols = {number: each for key in ("en", "zh") for each, number in vocabulary[key]["ids"].items()}
    symbols |= dict(enumerate(["$", *markers.ALPHABET, *map(str, markers.RATES)], vocabulary["eos"]))

    symbols |= {max(vocabulary[key]["ids"].values()) + 1: "_" for key in ("en", "zh")}

    def spell(text, cues=None, limit=220, lexicon=None):
        config = (checkpoint(2).with_markers() if cues else checkpoint(2)).network.config
        said = ""
        for step in steps(tenuto.Narrator(lexicon=lexicon).read(text), limit):
            tokens = NemoTokenizer(vocabulary, config).tokenise(Chunk(step.units, cues=cues))
            written = [symbols[each] for each in tokens.ids]
            assert [each[0].isalpha() and each not in "ˈˌ" for each in written] == [*tokens.voiced]
            for start, end in tokens.spans:
                assert any(tokens.voiced[start:end])
                written[start] = "<" + written[start]
                written[end - 1] += ">"
            said += "".join(written)
        return said

    return spell


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The dog — a cat… well.", "<ðə> <ˈdɑɡ>, <ˈʌ> <ˈkæt>... <ˈwɛl>.$"),
        ("Lead pipes will lead.", "<ˈlɛd> <ˈpaɪps> <ˈwɪl> <ˈlid>.$"),
        ("This is plan A.", "<ˈðɪs> <ˈɪz> <ˈplæn> <ˈeɪ>.$"),
        ('[Cat]{say="the dog"} [dog]{ipa="kæt"}.', "<ðə ˈdɑɡ> <ˈkæt>.$"),
        ('[Bach]{ipa="bɑx"} tést.', "<ˈbɑh> <ˈtɛst>.$"),
        ("This is the 马 of Jones.", "<ˈðɪs> <ˈɪz> <ðə> <ma#3> <ˈʌv> <ˈdʒoʊnz>.$"),
        ("[马]{pinyin=ma2}的hello world很好。", " <ma#2><tɤ#5><HELLO> <WORLD><xən#3><xau#3>。 $"),
        ('他说[X]{say="好 cat"}。', " <tʰa#1><ʂwo#1><xau#3ˈkæt>。 $"),
        ("[好]{pinyin=m2}。", " _<m>。 $"),
        ("I?", "<ˈ_aɪ>?$"),
        ('[Hm]{ipa="m"}.', "<m>___.$"),
    ],
)
def test_every_reading_reaches_the_model(spelt, text, wanted):
    assert spelt(text) == wanted


def test_markers_stand_around_their_words_after_a_rate(spelt):
    assert spelt("Hello, world.", ChunkMarkers(0.85, ("↗→‚", "↓"))) == "0.85↗<həˈloʊ>→‚, ↓<ˈwɝld>.$"


@pytest.mark.parametrize(
    ("text", "sound"), [("0" + "6" * 59 + ".", "ɪks"), ("他说" + "3" * 60 + "。", "san")]
)
def test_a_number_cut_across_chunks_is_said_once(spelt, text, sound):
    assert spelt(text, limit=60).count("$") > 1
    assert spelt(text, limit=60).count(sound) == spelt(text, limit=4000).count(sound) > 50


@pytest.mark.parametrize(
    ("phonemes", "wanted"),
    [("ɪkstɹˈim", "ɪkˈstɹim"), ("ætlˈæntɪk", "ætˈlæntɪk"), ("bˈʌTəɹ", "ˈbʌtɚ"), ("əɹˈWnd", "əˈɹaʊnd")],
)
def test_our_phonemes_follow_the_dictionary_s_conventions(phonemes, wanted):
    assert ipa(phonemes) == wanted


def test_what_the_model_cannot_read_is_refused(checkpoint, vocabulary):
    config = checkpoint(2).network.config
    (sentence,) = tenuto.Narrator().read("你好。").sentences()
    english = {key: vocabulary[key] for key in ("eos", "en")}
    with pytest.raises(InputError, match="line 1, column 1: this model cannot read Mandarin"):
        NemoTokenizer(english, config).tokenise(Chunk(sentence.units))
    with pytest.raises(InputError, match="damaged"):
        NemoTokenizer(english | {"en": {}}, config)
