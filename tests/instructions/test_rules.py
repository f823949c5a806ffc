"""Instructions that need no model. The expected marks are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto import documents, language
from tenuto.editing import Edit, Text
from tenuto.errors import InputError
from tenuto.instructions import direct, understand
from tenuto.marks.attributes import write
from tenuto.script import Mark

ENGLISH = "I never said the long road was closed. Tom took the train, and it was not very fast."
CHINESE = "今天天气真好。他的名字不好记，这一行字写得很快。"


def text_of(source):
    return Text(language.pronounce(documents.parse(source)))


def summary(source, instruction):
    """Each edit as its first unit's number, its words and its mark."""
    text, lines = text_of(source), []
    for clause in understand(instruction, text):
        assert not clause.problem, clause
        for edit in clause.edits:
            units = text.units[edit.start : edit.end]
            words = ("" if source is CHINESE else " ").join(unit.text for unit in units)
            words = f"{units[0].text}…{units[-1].text}" if len(units) > 4 else words
            lines.append(f"{'all' if len(units) == len(text.units) else words} {write(edit.mark)}".strip())
    return "; ".join(lines)


def cases(table):
    return [line.split(" => ") for line in table.strip().splitlines()]


ENGLISH_CASES = """
stress never => never emphasis
Emphasize the word 'never'. => never emphasis
put the stress on “Tom” => Tom emphasis
put less emphasis on Tom => Tom emphasis=reduced
really stress the long road => the long road emphasis=strong
stress very => very emphasis
stress it => it emphasis
stress not => not emphasis
stress never, Tom and train => never emphasis; Tom emphasis; train emphasis
stress the second 'the' => the emphasis
stress every was => was emphasis; was emphasis
make the louder => the volume=+5dB; the volume=+5dB
make never 6 dB louder => never volume=+6dB
say Tom a little more quietly => Tom volume=-3dB
turn Tom down by 4 decibels => Tom volume=-4dB
make it less loud => all volume=-5dB
whisper Tom => Tom whisper
say never in a whisper => never whisper
whisper it slightly => all whisper=0.5
悄声说 => all whisper
lower your voice => all volume=-5dB
raise never by 3 semitones => never pitch=+3st
raise never by 3 dB => never volume=+3dB
lower the pitch of the last word by an octave => fast pitch=-12st
Tom pitch -2.5st => Tom pitch=-2.5st
raise never by 2 semitones and Tom by four semitones => never pitch=+2st; Tom pitch=+4st
raise the pitch and volume of Tom => Tom pitch=+3st; Tom volume=+5dB
make the third word twice as long => said length=2
make road half as long => road length=0.5
lengthen long => long length=1.4
make long longer => long length=1.4
shorten road by 20% => road length=0.8
stress and lengthen never => never emphasis; never length=1.4
make never louder, higher and much longer => never volume=+5dB; never pitch=+3st; never length=1.8
make never louder, by 3 dB => never volume=+3dB
make never louder and Tom softer => never volume=+5dB; Tom volume=-5dB
20% faster => all rate=1.2
read it at 80% speed => all rate=0.8
speak twice as slowly => all rate=0.5
slow the second sentence down a bit => Tom…fast rate=0.9
slow down and stress never => all rate=0.8; never emphasis
stress never and speak faster => never emphasis; all rate=1.2
stress never; louder => never emphasis; all volume=+5dB
pause for half a second after said => said pause=500ms
add a 300 ms pause before Tom => closed pause=300ms
pause one and a half seconds between said and the => said pause=1500ms
pause between sentences => closed pause=500ms
pause between the first two words => I pause=500ms
a long pause after the comma => train pause=1000ms
pause before and after never => I pause=500ms; never pause=500ms
pause briefly after I and before road => I pause=250ms; long pause=250ms
pause at the start => pause=500ms
stress never, then pause => never emphasis; never pause=500ms
make the first sentence a question => I…closed contour=rise
make it a question => I…closed contour=rise; Tom…fast contour=rise
end on a falling tone => Tom…fast contour=fall
stress never and make it a question => never emphasis; I…closed contour=rise
raise the pitch at the end of the first sentence by 4 semitones => I…closed contour=+4st
stress the last word of each sentence => closed emphasis; fast emphasis
in the second sentence, stress was => was emphasis
make was louder in the first sentence => was volume=+5dB
stress the first and last words => I emphasis; fast emphasis
slow down the last three words => not very fast rate=0.8
stress the second to last word => very emphasis
speed up words 2 to 4 => never said the rate=1.2
slow down from said to road => said the long road rate=0.8
bump the volume on road by 3dB => road volume=+3dB
turn the last sentence into a question => Tom…fast contour=rise
quieter on the first sentence, louder on the last one => I…closed volume=-5dB; Tom…fast volume=+5dB
make the second word louder and the third higher => never volume=+5dB; said pitch=+3st
road: louder, +2 semitones => road volume=+5dB; road pitch=+2st
tone road down a bit => road emphasis=-0.5
raise the volume of road and lower Tom => road volume=+5dB; Tom volume=-5dB
set the rate to 1.2 => all rate=1.2
take a breath after road => road pause=500ms
"""
CHINESE_CASES = """
重读“真” => 真 emphasis
把真字读重一点 => 真 emphasis=0.5
强调天气 => 天气 emphasis
重读名字 => 名字 emphasis
把行字拉长 => 行 length=1.4
重读不 => 不 emphasis
重读好 => 好 emphasis; 好 emphasis
第二个“好”字大声一点 => 好 volume=+3dB
第三个字提高三个半音 => 天 pitch=+3st
最后一个字拉长两倍 => 快 length=2
倒数第二个字音量降低5分贝 => 很 volume=-5dB
前两个字稍微轻一点 => 今天 volume=-3dB
在天气后面停顿半秒 => 气 pause=500ms
在“真”前面停两秒半 => 气 pause=2500ms
在天气和真之间停顿三百毫秒 => 气 pause=300ms
逗号后面停一下 => 记 pause=500ms
语速加快百分之二十 => all rate=1.2
语速快一倍 => all rate=2
用1.5倍速读 => all rate=1.5
语速放慢到0.8倍 => all rate=0.8
第二句读慢一点 => 他…快 rate=0.9
第二句的第一个字重读 => 他 emphasis
把第一句改成疑问语气 => 今…好 contour=rise
句尾下降 => 今…好 contour=fall; 他…快 contour=fall
把真拉长，并且提高两个半音，然后停顿一秒 => 真 length=1.4; 真 pitch=+2st; 真 pause=1000ms
重读真，语速慢一点 => 真 emphasis; all rate=0.9
重读今天、名字 => 今天 emphasis; 名字 emphasis
读到天气的时候放慢速度 => 天气 rate=0.8
“天气”读得又慢又重 => 天气 rate=0.8; 天气 emphasis
第3个字到第5个字放慢 => 天气真 rate=0.8
把“今天”的音量提高，“真”降低一点 => 今天 volume=+5dB; 真 volume=-3dB
"""


@pytest.mark.parametrize(("instruction", "expected"), cases(ENGLISH_CASES))
def test_english(instruction, expected):
    assert summary(ENGLISH, instruction) == expected


@pytest.mark.parametrize(("instruction", "expected"), cases(CHINESE_CASES))
def test_chinese(instruction, expected):
    assert summary(CHINESE, instruction) == expected


REFUSED = """
sound like a pirate => "pirate" is not understood
stress never sarcastically => "sarcastically" is not understood
stress never and juggle => at 'juggle'
stress banana => "banana" is not understood, and is not in the text
stress "banana" => "banana" is not in the text
stress "nev" => "nev" is not in the text
don't stress never => negation
do not pause after Tom => negation
never louder => negation
not very fast => negation
make it slower but not louder => negation
stress Tom, not very => negation
too fast => negation
stress the fortieth word => "fortieth
stress the 40th word => no such word
stress the third 'the' => has 2
stress the second character => no such character
make the sentence louder => say which
raise never by 30 semitones => -12st to +12st
pause for 2 minutes after Tom => 0ms to 30s
100% slower => out of range
0% faster => changes nothing
raise never by 3 => "3" is not understood
make never 3 seconds louder => 6 dB louder
make never 2 seconds longer => twice as long
slow down to 120% => does not fit
make never louder and softer => both
pause between never and Tom => not next to each other
pause => does not say where
stress => does not say where
increase never => not understood
, and => empty
"""


@pytest.mark.parametrize(("instruction", "cause"), cases(REFUSED))
def test_nothing_is_guessed(instruction, cause):
    with pytest.raises(InputError) as caught:
        direct(ENGLISH, instruction)
    assert cause in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "instruction", ["不要重读真", "别太快", "不快", "重读“雨”", "开心地读", "第九十个字拉长"]
)
def test_nothing_is_guessed_in_chinese(instruction):
    with pytest.raises(InputError, match="the instruction, at"):
        direct(CHINESE, instruction)


def test_each_clause_has_its_own_outcome():
    found = understand('Speak cheerfully and slowly. Stress "rain", stress Tom', text_of(ENGLISH))
    assert [(each.text, bool(each.problem), each.understood) for each in found] == [
        ("Speak cheerfully", True, False),
        ("slowly", False, True),
        ('Stress "rain"', True, True),
        ("stress Tom", False, True),
    ]
    assert found[3].edits == (Edit(8, 9, Mark(emphasis=1)),)


@pytest.mark.parametrize(
    "instruction",
    ["don't stress Tom and slow down", "hiss the name and make it slower", "raise and hiss Tom"],
)
def test_a_clause_that_leans_on_an_unknown_one_is_not_applied(instruction):
    assert [clause.edits for clause in understand(instruction, text_of(ENGLISH))] == [(), ()]


WORDS = (
    "stress make pause after between and , the first last word of never Tom 'was' it louder 3 dB % 0 twice"
)
WORDS += (
    " as long slower by half in sentence question end up 把 第 二 个 字 的 半 秒 倍 到 从 “ every to from"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8), st.sampled_from([" ", ""]))
def test_any_instruction_gives_marks_or_an_input_error(words, space):
    try:
        marked = direct(ENGLISH, space.join(words))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert marked != ENGLISH
        assert next(documents.parse(marked).paragraphs()).text == ENGLISH
