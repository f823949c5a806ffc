import time
from timeit import timeit

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto import engines
from tenuto.casting import cast, perform
from tenuto.casting.directions import direction
from tenuto.marks.attributes import write


def speakers(text, **named):
    return [quote.speaker for quote in cast(tenuto.parse(text.replace("|", "\n\n"), **named)).quotes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Come,” said Ann.|“No,” Ben replied.|“Why?”|“It rains.”|“So?”", "Ann Ben Ann Ben Ann"),
        ("‘Come,’ said Ann, ‘and don’t dawdle.’|‘I won’t,’ said Ben.|‘Good.’", "Ann Ann Ben Ann"),
        ('Zara met Quill. Zara took her hat.|"Go," she said.|"No," said Quill.', "Zara Quill"),
        ("Ann and Ben sat down.|“Ben, is it far?”|“Not very, Ann.”|“Good.”", "Ann Ben Ann"),
        ("Ann shut the door. “It is cold.”|Ben nodded. “It is.”", "Ann Ben"),
        ("Ann turned to him and said:|“Go.”|“No,” said Ben.", "Ann Ben"),
        ("“No,” said Ben.|Ann began, “It was May.|“Then it was June.”|“Oh.”", "Ben Ann Ann Ben"),
        ("“Stop!” cried Ann, and Ben shouted, “Never!”", "Ann Ben"),
        ("“Go,” said the unhappy Ann.|“No,” said poor Ben.", "Ann Ben"),
        ("“Go,” burst in Ann.|“No,” remarked sceptical Ben.", "Ann Ben"),
        ("“Go,” said Ann.|“No,” said Ben.|“Not yet,” he added.", "Ann Ben Ben"),
        ("“Who is there?”|The wind blew.", "None"),
        ("“Go,” said Ann.|“Mind out!” called a porter.", "Ann None"),
        ("“Go,” said Ann. She had read “Emma” twice.", "Ann None"),
        ("“Go,” I said.|“No,” said Ben.|“Please.”", "I Ben I"),
        ("李芳低声说：“你来了。”|“来了，”王小明喊道，“你好吗？”|“很好。”", "李芳 王小明 王小明 李芳"),
        ("李芳對王小明說：「走吧。」|王小明問道：「去哪裡？」|「回家。」", "李芳 王小明 李芳"),
        ("张伟问：“谁？”|王太太推开门。她说：“是我。”", "张伟 王太太"),
        ("张伟说：“走。”|有人喊道：“等等！”", "张伟 None"),
        ("ANN: Come in.\nBEN (softly): Thanks\nANN: Sit.|They sit.", "ANN BEN ANN"),
        ("Host: Hello.|Dr. Lee: Hi.|Host: Well?|Dr. Lee: Well.", "Host Dr.Lee Host Dr.Lee"),
        ("小王：你好。|老李：你好。|旁白：天黑了。|小王：走吧。", "小王 老李 None 小王"),
        ("张伟笑了。：“走。”", "None"),
        ("张伟说：“走。”|孩子们转过脸，跟着叫：“好！”", "张伟 None"),
        ("李芳说：“走。”|我听见门外李芳说：“快。”", "李芳 李芳"),
        ("Note: it is hot.|Warning: it is sharp.", ""),
        ("Oak: a tree.|Ash: a tree.|Elm: a tree.|Yew: a tree.|Fir: a tree.", ""),
    ],
)
def test_who_speaks(text, expected):
    assert [str(name).replace(" ", "") for name in speakers(text)] == expected.split()


def names(text):
    return sorted(sorted((role.name, *role.aliases)) for role in cast(text.replace("|", "\n\n")).cast.roles)


def test_one_persons_names_are_joined_and_a_familys_are_not():
    text = (
        "Mary Lennox came in.|“Hello,” said Mary.|“Sit,” said Mrs. Lennox.|“No,” said Miss Lennox."
        "|“Do,” said Mr. Lennox.|Mr. Archibald Craven rose.|“Go,” said Mr. Craven.|It was late.|“Now,” said Craven."
    )
    assert names(text) == [
        ["Craven", "Mr. Archibald Craven", "Mr. Craven"],
        ["Mary", "Mary Lennox", "Miss Lennox"],
        ["Mr. Lennox"],
        ["Mrs. Lennox"],
    ]


def test_a_parent_is_not_taken_for_their_child():
    text = (
        "Martha Sowerby came in.|“Hello,” said Martha.|Martha sat. Martha sang.|Susan Sowerby rose."
        "|“Sit,” said Mrs. Sowerby.|Fred Vincy came.|“Go,” said Fred.|It was late.|“Fred is idle,” said Mr. Vincy."
    )
    found = names(text)
    assert ["Mrs. Sowerby", "Susan Sowerby"] in found and ["Martha", "Martha Sowerby"] in found
    assert not any({"Fred", "Mr. Vincy"} <= set(each) for each in found)


def test_one_who_only_hears_a_speech_is_not_sure_to_be_its_speaker():
    text = "“Go,” said Ann.|Ann heard Ben behind the door, “Ann, I will not.”"
    assert speakers(text)[1] != "Ann"


def test_two_who_talk_to_each_other_are_not_joined():
    text = "“Go,” said Mr. Brown.|“No,” said Tom Brown.|“Go,” said Mr. Brown."
    assert names(text) == [["Mr. Brown"], ["Tom Brown"]]


def test_a_chinese_given_name_joins_its_full_name():
    assert names("林黛玉笑道：“来。”|宝玉道：“好。”|黛玉道：“坐。”") == [["宝玉"], ["林黛玉", "黛玉"]]


def test_a_speaker_mark_overrules_the_guess_and_tells_of_the_lines_around_it():
    text = "“Go,” said Ann.|[“No.”]{speaker=Cy}|“Do.”|“[Well]{speaker=cy},” said Ann."
    assert speakers(text) == ["Ann", "Cy", "Ann", "Cy"]
    assert speakers("[“Go,”]{speaker=narrator} said Ann. [Hm.]{speaker=Ben}") == [None, "Ben"]


@pytest.mark.parametrize(
    "text",
    [
        "“A,” said Ann.|“B,” said Ben.|“C,” said Mrs. Gray.|“D,” said Mr. Hill.",
        "王太太说：“一。”|李先生说：“二。”|张小姐说：“三。”|赵先生说：“四。”",
    ],
)
def test_voices_fit_the_sex_and_language_and_differ(text):
    info, roles = engines.describe("kokoro"), cast(text.replace("|", "\n\n")).cast.roles
    found, language = [info.find_voice(role.voice) for role in roles], "en" if "Ann" in text else "zh"
    assert [(voice.language, voice.kind[1]) for voice in found] == [(language, sex) for sex in "fmfm"]
    assert len({(role.voice, role.pitch) for role in roles}) == 4
    assert (info.own_voices(language)[0], 0) not in {(role.voice, role.pitch) for role in roles}


@pytest.mark.parametrize(("word", "british"), [("colour", True), ("color", False)])
def test_the_accent_follows_the_spelling(word, british):
    (role,) = cast(f"“What a {word}!” said Ben.").cast.roles
    assert engines.describe("kokoro").find_voice(role.voice).british == british


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        (" she whispered", "whisper"),
        (" murmured Ann", "pitch=-1st volume=-5dB"),
        (" he shouted", "pitch=+2st volume=+5dB"),
        (" cried Ben slowly", "pitch=+1st volume=+3dB rate=0.85"),
        ("he turned and whispered,", "whisper"),
        ("他低声说：", "pitch=-1st volume=-5dB"),
        ("他喊道：", "pitch=+2st volume=+5dB"),
        ("她慢慢地说：", "rate=0.85"),
        *((tag, "") for tag in (" he said", " he said, walking slowly away", " she said, and Ben shouted")),
        *((tag, "") for tag in (" he said, not loudly", "他慢慢走过来，说：", " said Mr. Thunderton")),
    ],
)
def test_what_a_tag_asks_for(tag, expected):
    assert write(direction(tag)) == expected


PIECES = [
    *"“”\"'‘’「」,.:： ",
    "\n",
    "\n\n",
    "Ann",
    " said ",
    "Mr. ",
    "he",
    "I",
    "the ",
    "BEN: ",
    "王明",
    "说",
    "他",
]


@given(st.lists(st.sampled_from([*PIECES, "[a]{speaker=Cy}", "[“b”]{speaker=I}"]), max_size=40))
def test_any_text_is_cast_and_loses_only_its_labels(pieces):
    script = tenuto.parse("Go " + "".join(pieces))
    casting = cast(script)
    places = [
        edge
        for quote in casting.quotes
        for edge in ((quote.paragraph, quote.start), (quote.paragraph, quote.end))
    ]
    assert places == sorted(places)
    assert {quote.speaker for quote in casting.quotes} - {None} == {role.name for role in casting.cast.roles}
    done = perform(script, casting)

    def letters(script):
        return sorted(filter(str.isalnum, "".join(x.text for x in (*script.paragraphs(), *script.left_out))))

    assert letters(done) == letters(script)


@pytest.mark.parametrize("line", ["“Go, Ben,” said Ann. ", "王明说：“走。”", "“Go,” said Mr. A{}.\n\n"])
def test_time_grows_no_faster_than_the_text(line):
    def seconds(count):
        words = ("".join(chr(97 + int(digit)) for digit in str(at)) for at in range(count))
        script = tenuto.parse("".join(map(line.format, words)))
        return timeit(lambda: cast(script), timer=time.process_time, number=1)  # with no collection

    seconds(10)
    assert seconds(1600) < 8 * seconds(400) + 0.1
