import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto.errors import InputError
from tenuto.language.mandarin import dictionary, from_pinyin, read


def pinyin(text):
    return " ".join(reading.pinyin for reading in read(text))


def spoken(text):
    for reading in reversed(read(text)):
        text = text[: reading.start] + reading.spoken + text[reading.end :]
    return text


def pairs(table):
    return [tuple(case.split(maxsplit=1)) for line in table.strip().splitlines() for case in line.split("|")]


@pytest.mark.parametrize(
    ("written", "said"),
    pairs("""
    10010个 一万零一十个|100000001 一亿零一|22000人 两万两千人
    1,250箱 一千二百五十箱|１５个 十五个|3.05 三点零五
    2本 两本|12本 十二本|第2本 第二本|2月2日 二月二日|2年级 二年级|2两 二两|2点2分 两点二分|2万 两万
    7.5% 百分之七点五|-4% 负百分之四|3‰ 千分之三|2/3 三分之二|1½ 一又二分之一|10² 十的平方
    2~4天 两到四天|10-20% 百分之十到百分之二十|-5~-2℃ 零下五到零下二摄氏度|3月-5月 三月到五月
    1937-1945年 一九三七到一九四五年|2031-07-04 二零三一年七月四日|05年3月 零五年三月|90后 九零后
    2000年 二零零零年|2000年前 两千年前|距今1250年 距今一千二百五十年|经历了2008年 经历了二零零八年
    14:05 十四点零五分|2:00 两点|8：00-9：30 八点到九点三十分|以21:15获胜 以二十一比十五获胜|1:500 一比五百
    ¥12.50 十二点五元|$3万 三万美元|￥80元 八十元|HK$5 五港元|5元/斤 五元每斤|$2/kg 两美元每千克
    5kg 五千克|90km/h 九十公里每小时|60m² 六十平方米|零下-3℃ 零下三摄氏度
    13912345678 幺三九幺二三四五六七八|021-61234567 零二幺六幺二三四五六七|801室 八零幺室|打120 打幺二零
    120人 一百二十人|007 零零七|10.0.0.1 十点零点零点一|5-3=2 五减三等于二|3×4 三乘四|等等——5个 等等——五个
    第Ⅲ章 第三章|1米75 一米七五|G102次列车 G幺零二次列车|302路公交 三零二路公交|2室 两室
    GPT-4和MP3 GPT四和MP三|a1@b2.cn a1@b2.cn|见https://x.cn/1/2第3页 见https://x.cn/1/2第三页|5G 五G
    """),
)
def test_numbers(written, said):
    assert spoken(written) == said


@pytest.mark.parametrize(
    ("text", "syllable"),
    pairs("""
    快乐[地]唱歌 de5|远远[地]看 de5|这块[地]很大 di4
    跑[得]快 de5|这件事[得]问他 dei3|他[得]了奖 de2|想[得]到它 de2
    把书[还]给他 huan2|他[还]给我买花 hai2|路很[长] chang2|又[长]了一岁 zhang3|厅[长] zhang3|第三[行] hang2
    这一[行]字 hang2|你真[行] xing2|找[着]了 zhao2|看[着]他 zhe5|他[教]数学 jiao1|佛[教] jiao4|吃不[了] liao3
    不[了]，谢谢 le5|[为]他做饭 wei4|以他[为]荣 wei2|被视[为]天才 wei2|我们[都]会去 dou1|首[都] du1
    [重]写 chong2|太[重]了 zhong4|[种]了一棵树 zhong4|三[种]人 zhong3|3[只]猫 zhi1|这[只]是开始 zhi3
    衣服[干]了 gan1|[曾]先生 zeng1|他[曾]来过 ceng2|他姓[仇] qiu2|朝[鲜] xian3|去[过]北京 guo5|穿[过]马路 guo4
    时[候] hou5|村[子] zi5|电[子] zi3|这[儿] r5|花[儿] r5|女[儿] er2|[儿]童 er2|二[〇]二四 ling2|人[々] ren2
    銀[行] hang2|音[樂] yue4|看[著]我 zhe5|顯[著] zhu4
    显[著] zhu4|[乾]隆 qian2|[乾]淨 gan1|那[么] me5|[⼈] ren2
    [一]样 yi2|[一]天 yi4|[1]天 yi4|[1]个 yi2|第[1]天 yi1|[1]月 yi1|十[一]个 yi1|统[一]思想 yi1|看[一]看 yi5
    一步[一]步 yi2|[一]九八四 yi1|星期[一]去 yi1|唯一[一]个 yi2
    越[长]越好 chang2|越[长]越高 zhang3|便同[行] xing2|不大[难] nan2
    [不]是 bu2|[不]好 bu4|好[不]好 bu5|看[不]见 bu5
    """),
)
def test_reading_in_context(text, syllable):
    (reading,) = (
        each for each in read(text.replace("[", "").replace("]", "")) if each.start == text.index("[")
    )
    assert reading.pinyin == syllable


@pytest.mark.parametrize(
    ("text", "syllables"),
    pairs("""
    你好 ni2 hao3|洗脸水 xi2 lian2 shui3|小老虎 xiao3 lao2 hu3|我也很好 wo2 ye3 hen2 hao3|好，走 hao3 zou3
    姐姐 jie3 jie5|500 wu2 bai3|100 yi4 bai3|111 yi4 bai3 yi1 shi2 yi1|1.5 yi1 dian2 wu3
    """),
)
def test_sandhi(text, syllables):
    assert pinyin(text) == syllables


def test_kokoro_is_given_tones_as_spoken():
    assert read("你好")[0].phonemes == "ni↗"


def test_readings_keep_their_place_and_their_words():
    found = [(r.start, r.end, r.spoken, r.joined) for r in read("PDF①漲價18%，😀")]
    assert found == [(4, 5, "漲", True), (5, 6, "價", False), (6, 9, "百分之十八", False)]


def test_a_doubtful_reading_is_flagged():
    readings = [
        each for text in ("长了", "还我", "得分", "倒了", "重了", "好，地干", "为经济") for each in read(text)
    ]
    assert any(each.guessed for each in readings)
    assert all(each.guessed == bool(each.choice and each.choice.confidence < 0.7) for each in readings)


def test_a_very_long_number_comes_in_pieces():
    readings = read("3." + "14" * 3000)
    assert "".join(reading.spoken for reading in readings) == "三点" + "一四" * 3000
    assert max(len(reading.phonemes) for reading in readings) < 50


@given(
    st.text("0123456789０１.,:/-~+=%¥$℃½²( kgmx年月第个一不儿得地著乾〇々○好，😀𠮷", max_size=30) | st.text()
)
def test_readings_are_ordered_and_sayable(text):
    readings = read(text)
    assert all(left.end <= right.start for left, right in pairwise(readings))
    for reading in readings:
        assert 0 <= reading.start < reading.end <= len(text)
        assert len(reading.pinyin.split()) == len(reading.spoken)
        assert reading.phonemes.replace(" ", "") == from_pinyin(reading.pinyin)


@given(st.text("0123456789.,:/-~+=%¥$℃ 年月第个一不好", max_size=30))
def test_no_digit_or_character_is_lost(text):
    covered = {at for reading in read(text) for at in range(reading.start, reading.end)}
    assert covered >= {at for at, letter in enumerate(text) if letter.isalnum()}


def test_every_table_entry_is_well_formed():
    for entry in (entry for row in dictionary.rows("dictionary.txt") for entry in row.split(",")):
        word, *syllables = entry.split()
        assert len(word) == len(syllables) and from_pinyin(" ".join(syllables)), entry
    for row in dictionary.rows("rules.txt"):
        letter, syllable, _ = row.split(maxsplit=2)
        assert from_pinyin(syllable.rstrip("!")) and len(read(letter)) == 1, row


@pytest.mark.parametrize(
    ("written", "sounds"),
    [
        ("hang2", "xa↗ŋ"),
        ("HÁNG", "xa↗ŋ"),
        ("lv4 lu:4 lǜ lü4", "ly↘" * 4),
        ("zhi1 si3", "ꭧɨ→sɨ↓"),
        ("quan2 yue4 lüe4", "ʨʰɥɛ↗nɥe↘lɥe↘"),
        ("de de5 de0", "tɤ" * 3),
        ("gui4 liu2 bo1 er2", "kwei↘ljou↗pwo→ɚ↗"),
    ],
)
def test_from_pinyin(written, sounds):
    assert from_pinyin(written) == sounds


@pytest.mark.parametrize("bad", ["hang6", "gi1", "háng2", "yínháng", "行", "2"])
def test_from_pinyin_names_a_bad_syllable(bad):
    with pytest.raises(InputError, match=f'"{bad}"'):
        from_pinyin(f"yin2 {bad}")


def test_from_pinyin_needs_a_syllable():
    with pytest.raises(InputError, match="empty"):
        from_pinyin(" ")


def test_nothing_heavy_is_imported():
    code = "import sys, tenuto.language.mandarin as m; m.read('有3个'); print('pypinyin' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
