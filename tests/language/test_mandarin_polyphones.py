"""The polyphone model, the suffix 儿, stutters and interjections."""

import runpy
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from tenuto.documents import parse
from tenuto.language import pronounce
from tenuto.language.mandarin import from_pinyin, polyphones, read


def pinyin(text):
    return " ".join(reading.pinyin for reading in read(text))


@pytest.fixture(scope="module")
def benchmark(request):
    path = sys.path.copy()
    yield runpy.run_path(str(Path(request.config.rootpath) / "benchmarks" / "polyphones.py"))
    sys.path[:] = path


def test_everyday_sentences_that_it_never_learnt_from(benchmark):
    examples = [each for each in benchmark["everyday"]() if each.part == "dev"]
    results = [benchmark["judge"](each) for each in examples]
    assert sum(each.right for each in results) >= 0.8 * len(results)  # nearly half have a rare reading
    sure = [each.right for each in results if (each.confidence or 0) >= 0.9]
    unsure = [each.right for each in results if (each.confidence or 1) < 0.7]
    assert sum(sure) >= 0.92 * len(sure) > 0 and sum(unsure) < 0.8 * len(unsure)


def test_encyclopaedia_sentences_that_it_never_learnt_from(benchmark, shared):
    found = benchmark["encyclopaedia"](shared / "reading" / "polyphones-dev.tsv")
    results = [benchmark["judge"](each).right for each in found if each.part == "dev"]
    assert sum(results) >= 0.965 * len(results)


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("薄薄的一层雪", "de5"),
        ("邻居们都来了", "men5"),
        ("图们江很长", "men2"),
        ("连饭都没吃", "dou1"),
        ("连首都也没去过", "du1"),
        ("带来了无数麻烦", "le5"),
        ("他歪着头看", "tou2"),
        ("她来自埃塞俄比亚", "sai4"),
    ],
)
def test_common_characters_keep_their_common_reading(text, syllables):
    assert syllables in pinyin(text)


def test_a_choice_names_the_other_readings():
    me, must, _ = read("我得走")
    assert me.choice is None
    assert must.pinyin == "dei2" and 0.5 < must.choice.confidence <= 1
    assert sorted(must.choice.others) == ["de2", "de5"]


def test_a_given_reading_is_no_choice():
    (sentence,) = pronounce(parse("我[得]{pinyin=de2}走。")).sentences()
    assert (sentence.units[1].pinyin, sentence.units[1].choice) == ("de2", None)


def test_every_reading_of_the_model_can_be_said():
    readings = polyphones._model()[1].readings
    assert len(readings) > 400 and all(from_pinyin(" ".join(known)) for known in readings.values())


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("一块儿", "yi2 kuai4 r5"),
        ("玩兒", "wan2 r5"),
        ("小孩儿", "xiao3 hai2 r5"),
        ("哪儿有", "na2 r5 you3"),
        ("有点儿冷", "you2 dian2 r5 leng3"),
        ("3点儿", "san1 dian3 r5"),
        ("大儿子", "da4 er2 zi5"),
        ("小女儿", "xiao2 nv3 er2"),
        ("婴儿车", "ying1 er2 che1"),
        ("幼儿园", "you4 er2 yuan2"),
        ("无儿无女", "wu2 er2 wu2 nv3"),
        ("好，儿", "hao3 er2"),
    ],
)
def test_er_is_a_suffix_unless_it_means_a_child(text, syllables):
    assert pinyin(text) == syllables


def test_the_suffix_is_heard_as_the_end_of_its_syllable(narrator):
    text = "咱们一块儿去。孩子出去玩儿了。这儿有点儿冷。你去哪儿买菜？"
    suffix, syllable, bare = (narrator.speak(text.replace("儿", each)) for each in ("儿", "头", ""))
    added = [each.timings.duration - bare.timings.duration for each in (suffix, syllable)]
    assert added[0] < 0.7 * added[1]
    pairs = [pair for pair in pairwise(suffix.timings.words) if pair[1].text == "儿"]
    assert len(pairs) == 5 and all(host.end == er.start < er.end for host, er in pairs)


def test_a_mark_on_the_suffix_acts(narrator):
    plain, marked = (narrator.speak(f"你去哪{er}买菜？").timings.words[3] for er in ("儿", "[儿]{length=2}"))
    assert marked.end - marked.start > 1.5 * (plain.end - plain.start)


@pytest.mark.parametrize(
    ("text", "syllables"),
    [
        ("重、重新来", "chong2 chong2 xin1 lai2"),
        ("长……长官", "zhang3 zhang3 guan1"),
        ("还、还、还钱", "huan2 huan2 huan2 qian2"),
        ("调-调皮", "tiao2 tiao2 pi2"),
        ("我、我不去", "wo3 wo3 bu2 qu4"),
        ("嗯，唔，呃，哼，啧啧，咦？", "en4 wu2 e4 heng1 ze2 ze2 yi2"),
        ("哎哟！噢，欸，嘘！", "ai1 yo1 o1 ei4 xu1"),
    ],
)
def test_stutters_and_interjections(text, syllables):
    assert pinyin(text) == syllables
