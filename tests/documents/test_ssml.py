import re
from dataclasses import replace
from functools import reduce
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenuto.documents.ssml import MAX_DEPTH, read
from tenuto.engines.kokoro.voices import built_in
from tenuto.errors import InputError
from tenuto.language import english
from tenuto.marks.attributes import combine
from tenuto.script import Mark, Place

DOCTYPE = '<!DOCTYPE speak PUBLIC "-//W3C//DTD SYNTHESIS 1.0//EN"\n "synthesis.dtd">'


def speak(body):
    return read(f"<speak>{body}</speak>", "a.ssml")


def texts(script):
    return [paragraph.text for paragraph in script.paragraphs()]


def spans(body):
    return [(p.text[s.start : s.end], s.mark) for p in speak(body).paragraphs() for s in p.spans]


def mark_on(body, word):
    (paragraph,) = speak(body).paragraphs()
    at = paragraph.text.index(word)
    return reduce(combine, (s.mark for s in paragraph.spans if s.start <= at < s.end), Mark())


def refusal(document):
    with pytest.raises(InputError) as caught:
        read(document, "a.ssml")
    assert re.fullmatch(r"a\.ssml(, line \d+, column \d+)?: .+; .+", str(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    "document",
    [
        "<speak>Café</speak>",
        '\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<speak version="1.1">Café</speak>',
        '<speak xmlns="http://www.w3.org/2001/10/synthesis" xsi:schemaLocation="a b">Café</speak>',
        '<x:speak xmlns:x="http://www.w3.org/2001/10/synthesis"><x:s>Café</x:s></x:speak>',
        f'<?xml version="1.0"?><!-- a > b -->{DOCTYPE}<speak>Caf&#233;</speak>',
        '<speak><meta name="a" content="b"/><metadata><rdf:x y="z">No</rdf:x></metadata><desc>No</desc>'
        '<lang xml:lang="fr"><w>Ca<mark name="m"/>f<!-- no --><![CDATA[é]]></w></lang></speak>',
    ],
)
def test_wrappings_change_nothing(document):
    (paragraph,) = read(document, "a").paragraphs()
    assert (paragraph.text, paragraph.spans) == ("Café", ())


def test_brackets_are_text():
    assert texts(speak("[a]{pitch=+2st}")) == ["[a]{pitch=+2st}"]
    assert spans("[a]{pitch=+2st}") == []


def test_places_after_entities_and_wide_characters():
    document = f"{DOCTYPE}<speak>😀好&amp;x\r\n  &#x4E2D;<emphasis>y</emphasis></speak>"
    (paragraph,) = read(document, "a").paragraphs()
    places = [paragraph.origin.place(paragraph.text.index(each)) for each in "好&x中y"]
    assert places == [(2, 26), (2, 27), (2, 32), (3, 3), (3, 21)]
    assert paragraph.spans[0].place == Place(3, 11)


def test_paragraphs_and_word_edges():
    assert texts(speak("a\n\nb<p>c</p><p> </p>d")) == ["a b", "c", "d"]
    assert texts(speak("cup<break/>board<break/>, 你<break/>好")) == ["cup board, 你好"]
    assert texts(speak('5<sub alias="kilos">kg</sub>. <w>a</w><w>b</w>')) == ["5 kg. a b"]


def test_s_records_where_sentences_end():
    (paragraph,) = speak("So<s>one</s><s>two </s> <s>你好</s><s>再见</s>").paragraphs()
    assert (paragraph.text, paragraph.sentence_ends) == ("So one two 你好再见", (2, 6, 10, 13))


def test_breaks():
    script = speak(
        '<break time="1s"/><p><break time="250ms"/>a <break strength="weak"/> b</p><break time="2s"/>'
        '<p><break/>c<break strength="none"/>d<break strength="strong" time=".5s"/></p>'
    )
    assert script.opening_pause == 1.25
    assert [[(s.start, s.end, s.mark.pause) for s in p.spans] for p in script.paragraphs()] == [
        [(1, 1, 0.3), (3, 3, 2.6)],
        [(1, 1, 0), (3, 3, 0.5)],
    ]


def test_an_element_over_paragraphs_ends_only_once():
    body = '<voice name="v"><prosody contour="(90%,+1st)(100%,+5st)"><p>a</p><p>b c</p> </prosody></voice>d'
    assert spans(body) == [
        ("a", Mark(voice="v")),
        ("a", Mark(pitch=1)),
        ("b c", Mark(voice="v")),
        ("b c", Mark(pitch=1, contour=4)),
    ]


@pytest.mark.parametrize(
    ("tag", "mark"),
    [
        ('prosody pitch="-2.5st" volume="+3dB" rate="80%"', Mark(pitch=-2.5, volume=3, rate=0.8)),
        ('prosody pitch="+100%" volume="-90%" rate="-25%"', Mark(pitch=12, volume=-20, rate=0.75)),
        ('prosody pitch="x-low" volume="loud" rate="fast"', Mark(pitch=-4, volume=4, rate=1.25)),
        ('prosody pitch="+0Hz" volume="+0%" rate="0%"', Mark()),
        ('prosody contour="(0%,+0st) (100%,low)"', Mark(contour=-2)),
        ("emphasis", Mark(emphasis=1)),
        ('emphasis level="reduced"', Mark(emphasis=-1)),
        ('sub alias="a &amp; b"', Mark(say="a & b")),
        ('phoneme ph="lɛd"', Mark(ipa="lɛd")),
        ('phoneme alphabet="x-amazon-pinyin" ph="bo2-he0"', Mark(pinyin="bo2 he5")),
        ('phoneme alphabet="pinyin" ph="hang2ye4"', Mark(pinyin="hang2 ye4")),
    ],
)
def test_values(tag, mark):
    found = mark_on(f"a <{tag}> word </{tag.split()[0]}> b", "word")
    assert found.volume == pytest.approx(mark.volume)
    assert replace(found, volume=mark.volume) == mark


def test_changes_accumulate_and_levels_do_not():
    outer = '<prosody pitch="+3st" rate="50%" volume="-6dB">a <prosody {}>b</prosody></prosody>'
    assert mark_on(outer.format('pitch="+1st" rate="+50%" volume="-2dB"'), "b") == Mark(4, -8, rate=0.75)
    assert mark_on(outer.format('pitch="high" rate="150%" volume="default"'), "b") == Mark(2, 0, rate=1.5)


def test_emphasis_none_undoes_emphasis():
    body = '<emphasis>a <voice name="v"><emphasis level="none">b <emphasis level="reduced">c</emphasis>'
    body += "</emphasis> d</voice></emphasis>"
    assert [mark_on(body, word).emphasis for word in "abcd"] == [1, 0, -1, 1]
    assert [mark_on(body, word).voice for word in "abcd"] == [None, "v", "v", "v"]


@pytest.mark.parametrize(
    ("kind", "form", "text", "in_english", "in_chinese"),
    [
        ("characters", "", "b2-c", "B two dash C", "B 二杠 C"),
        ("digits", "", "2048", "two zero four eight", "二零四八"),
        ("number", "", "-1,200.5", "minus one thousand two hundred point five", "负一千二百点五"),
        ("cardinal", "", "1984", "one thousand nine hundred eighty-four", "一千九百八十四"),
        ("cardinal", "", "XIV", "fourteen", "十四"),
        ("ordinal", "", "２１", "twenty-first", "第二十一"),
        ("number", "ordinal", "2nd", "second", "第二"),
        ("fraction", "", "1+1/2", "one and a half", "一又二分之一"),
        ("date", "", "2024-02-29", "February twenty-ninth twenty twenty-four", "2024年2月29日"),
        ("date", "dmy", "5/3/1999", "the fifth of March nineteen ninety-nine", "1999年3月5日"),
        ("date", "mdy", "5/3/1999", "May third nineteen ninety-nine", "1999年5月3日"),
        ("date", "yyyymmdd", "19600910", "September tenth nineteen sixty", "1960年9月10日"),
        ("date", "", "Sept. 4th, 1906", "September fourth nineteen oh six", "1906年9月4日"),
        ("date", "md", "10月1日", "October first", "10月1日"),
        ("date", "y", "1984", "nineteen eighty-four", "1984年"),
        ("time", "hms12", "2:30pm", "two thirty P M", "下午两点三十分"),
        ("time", "", "14:05", "fourteen oh five", "十四点零五分"),
        ("telephone", "", "+1 (20) x3", "plus one, two zero, extension three", "加幺, 二零, 转三"),
        ("currency", "", "$12.50", "twelve dollars and fifty cents", "十二点五美元"),
        ("currency", "", "-3 EUR", "minus three euros", "负三欧元"),
        ("currency", "", "CNY 30", "thirty yuan", "三十元"),
        ("unit", "", "5 kg", "five kilograms", "五千克"),
    ],
)
def test_say_as(kind, form, text, in_english, in_chinese):
    element = f'<say-as interpret-as="{kind}" format="{form}">{text}</say-as>'
    assert spans(f'<p xml:lang="en">It is {element}.</p>') == [(text, Mark(say=in_english))]
    assert spans(f"这是{element}。") == [(text, Mark(say=in_chinese))]


def test_say_as_follows_its_sentence_unless_told():
    seven = '<say-as interpret-as="ordinal">7</say-as>'
    body = f'He was {seven}. 他是第{seven}名。<lang xml:lang="en-US">{seven}</lang>'
    assert [mark.say for _, mark in spans(body)] == ["seventh", "七", "seventh"]
    (paragraph,) = read(f'<speak xml:lang="zh-CN">{seven}</speak>', "a").paragraphs()
    assert paragraph.spans[0].mark.say == "第七"


def test_audio_is_listed_as_left_out_and_its_text_is_spoken():
    script = speak(
        'One<audio src="a.wav"><desc>Bell</desc>ding</audio>two<audio src="b.wav" clipEnd="1s"/>three'
    )
    assert texts(script) == ["One ding two three"]
    assert [(each.text, each.place) for each in script.left_out] == [("a.wav", (1, 11)), ("b.wav", (1, 62))]


def test_an_unknown_kind_of_say_as_is_read_as_text():
    body = 'At <say-as interpret-as="address" format="us">5 Elm St</say-as>'
    assert (texts(speak(body)), spans(body)) == (["At 5 Elm St"], [])
    assert spans('<say-as interpret-as="Ordinal">2</say-as>') == [("2", Mark(say="second"))]


@pytest.mark.parametrize(("gender", "sex"), [("female", "f"), ("Male", "m")])
def test_a_gender_is_a_built_in_voice_of_the_texts_language(gender, sex):
    for more, text, accent in (("", "Hello", "a"), ('xml:lang="en-GB"', "Hello", "b"), ("", "你好", "z")):
        ((_, mark),) = spans(f'<voice gender="{gender}" {more}>{text}</voice>')
        assert built_in()[mark.voice].kind == accent + sex
    assert spans(f'<voice gender="{gender}" name="ann">a</voice>') == [("a", Mark(voice="ann"))]
    assert spans('<voice gender="neutral">a</voice>') == []


def test_spelt_letters_are_not_read_as_words():
    ((_, mark),) = spans('<say-as interpret-as="spell-out">aid</say-as>')
    assert [reading.phonemes for reading in english.read(mark.say)] == ["ˈA", "ˈI", "dˈi"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('<prosody pitch="200Hz">a</prosody>', "-12st to +12st"),
        ('<prosody pitch="+13st">a</prosody>', "out of range"),
        ('<prosody pitch="-100%">a</prosody>', "x-high"),
        ('<prosody rate="-100%">a</prosody>', "out of range"),
        ('<prosody rate="0">a</prosody>', "out of range"),
        ('<prosody rate="a&#10;b">a</prosody>', "x-slow"),
        ('<prosody volume="silent">a</prosody>', "-24dB to +12dB"),
        ('<prosody duration="2s">a</prosody>', "use pitch, rate, volume, contour"),
        ('<prosody range="high">a</prosody>', "range is not supported"),
        ('<prosody contour="(0%,+0st)(60%,+4st)(100%,-2st)">a</prosody>', "one final rise or fall"),
        ('<prosody contour="(0%,+0st)(100%,+4st)">a b</prosody>', "only the end"),
        ('<break time="5"/>', "with ms or s"),
        ('<break time="31s"/>', "0ms to 30s"),
        ('<break strength="huge"/>', "x-strong"),
        ('<emphasis level="2">a</emphasis>', "moderate"),
        ('<lexicon uri="a.pls"/>', "<phoneme>"),
        ("<amazon:effect>a</amazon:effect>", "<amazon:effect> is not supported"),
        ('<voice gender="girl">a</voice>', "use female, male"),
        ('<voice age="6">a</voice>', "use name, gender"),
        ('<voice name="../a.bin">a</voice>', "tenuto voices"),
        ('<phoneme alphabet="x-sampa" ph="a">a</phoneme>', "ipa"),
        ("<sub>a</sub>", "no alias"),
        ('<sub alias="a"> </sub>', "holds no text"),
        ('<say-as interpret-as="bleep">a</say-as>', "cardinal"),
        ('<say-as interpret-as="cardinal">many</say-as>', "cannot be said as cardinal"),
        ('<say-as interpret-as="date">2023-02-29</say-as>', "a real date"),
        ('<say-as interpret-as="date" format="q">1</say-as>', "ymd"),
        ("<speak>a</speak>", "inside <speak>"),
    ],
)
def test_refusals_name_the_element(body, words):
    message = refusal(f"<speak>\n好 {body}</speak>")
    assert message.startswith("a.ssml, line 2, column 3: ")
    assert words in message


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ("", "line 1, column 1: bad XML"),
        ("<p>a</p>", "inside <speak>"),
        ("<speak>a & b</speak>", "&amp;"),
        ("<speak>\ud800</speak>", "column 8: bad XML"),
        ("<speak><s>a</speak>", "<s> from line 1, column 8 is not closed"),
        ("<speak>a\n", "add </speak>"),
        ("<speak><break/>\u200b</speak>", "no text"),
        ("<speak><break>a</break></speak>", "cannot hold text"),
        ("<speak><s><p>a</p></s></speak>", "<p> cannot stand inside <s>"),
        ('<speak><sub alias="a">b<break/></sub></speak>', "<break> cannot stand inside <sub>"),
        ('<speak xmlns="urn:other">a</speak>', "namespace"),
        ('<speak>a<break time="20s"/><break time="20s"/></speak>', "column 28: pause=40s is out of range"),
        ('<speak><prosody pitch="+8st"><prosody pitch="+8st">a</prosody></prosody></speak>', "around it"),
        (f"{DOCTYPE}<speak>a &nbsp;</speak>", "line 2, column 27: undefined entity"),
        (f'{DOCTYPE}<speak><sub alias="a&b;">c</sub></speak>', "undefined entity"),
        ('<!DOCTYPE speak [<!ENTITY a "b">]><speak>&a;</speak>', "may not declare"),
        (f"{DOCTYPE}{DOCTYPE}<speak>a</speak>", "DOCTYPE"),
    ],
)
def test_bad_documents(document, words):
    assert words in refusal(document)


def test_no_file_is_opened(tmp_path):
    file = tmp_path / "words.dtd"
    file.write_text('<!ENTITY a "words">')
    assert "undefined entity" in refusal(f'<!DOCTYPE speak SYSTEM "{file.as_uri()}"><speak>&a;</speak>')
    for subset in (f'<!ENTITY a SYSTEM "{file.as_uri()}">', f'<!ENTITY % p SYSTEM "{file.as_uri()}">%p;'):
        assert "may not declare" in refusal(f"<!DOCTYPE speak [{subset}]><speak>&a;</speak>")


def test_nesting_limit():
    inside = MAX_DEPTH - 1
    assert len(spans("<emphasis>" * inside + "a" + "</emphasis>" * inside)) == inside
    assert f"at most {MAX_DEPTH}" in refusal("<speak>" + "<metadata>" * 10_000)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.text("aé好😀&< \n", max_size=6), st.sampled_from(["", "emphasis", "s", "p"]))))
def test_every_character_keeps_its_place_and_its_mark(parts):
    body = "".join(f"<{tag}>{escape(text)}</{tag}>" if tag else escape(text) for text, tag in parts)
    lines = f"<speak>{body}a</speak>".split("\n")
    found = []
    for paragraph in speak(body + "a").paragraphs():
        for at, character in enumerate(paragraph.text):
            if character != " ":
                line, column = paragraph.origin.place(at)
                assert lines[line - 1].startswith(escape(character), column - 1)
                found.append((character, any(span.start <= at < span.end for span in paragraph.spans)))
    wanted = [(each, tag == "emphasis") for text, tag in parts for each in text if not each.isspace()]
    assert found == [*wanted, ("a", False)]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["characters", "digits", "cardinal", "ordinal", "fraction", "date", "time", "telephone"]),
    st.text("0129/-:.,+ xI年", min_size=1, max_size=10).filter(str.strip),
)
def test_say_as_gives_words_or_a_refusal(kind, text):
    document = f'<speak>是<say-as interpret-as="{kind}">{text}</say-as></speak>'
    try:
        (paragraph,) = read(document, "a.ssml").paragraphs()
    except InputError:
        assert "cannot be said" in refusal(document)
    else:
        assert paragraph.spans[0].mark.say.strip()
        assert "None" not in paragraph.spans[0].mark.say
