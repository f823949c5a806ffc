import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.documents.subtitles import in_language, read
from tenuto.errors import InputError
from tenuto.language import pronounce
from tenuto.script import Mark, Place


def clock(ms, point=","):
    return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"


def written(cues, format="srt"):
    """`cues` are (start, end, text), in milliseconds."""
    if format == "ass":
        lines = [(clock(a, ".")[1:-1], clock(b, ".")[1:-1], text.replace("\n", r"\N")) for a, b, text in cues]
        return "[Script Info]\n[Events]\n" + "".join(
            "Dialogue: 0,{},{},Main,,0,0,0,,{}\n".format(*x) for x in lines
        )
    point, head = (".", "WEBVTT\n\n") if format == "vtt" else (",", "")
    return head + "".join(
        f"{n}\n{clock(a, point)} --> {clock(b, point)}\n{text}\n\n" for n, (a, b, text) in enumerate(cues, 1)
    )


def of(*texts, format="srt", markers=False):
    cues = [(1000 * n, 1000 * n + 900, text) for n, text in enumerate(texts, 1)]
    return read(written(cues, format), "film", format, markers)


def cues_of(script):
    return [
        (round(cue.start * 1000), round(cue.end * 1000), each.text[cue.offset : end].strip())
        for each in script.paragraphs()
        for cue, end in zip(each.cues, [*(x.offset for x in each.cues[1:]), None], strict=True)
    ]


def said(script):
    return [f"{each.speaker}|{each.text}".removeprefix("|") for each in script.paragraphs()]


WORDS = st.sampled_from(["go", "Now", "home.", "why?", "well,", "R&D", "it's", "42", "café"])
TIMES = st.tuples(st.integers(0, 700_000), st.integers(0, 500))
CUES = st.lists(
    st.tuples(TIMES, st.lists(WORDS, min_size=1, max_size=5)), min_size=1, unique_by=lambda x: x[0][0]
)


@given(CUES, st.sampled_from(["srt", "vtt", "ass"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_every_cue_is_read_in_order_of_time_and_keeps_its_place(drawn, format, line_end):
    cues = [(10 * start, 10 * (start + length), " ".join(words)) for (start, length), words in drawn]
    text = written(cues, format)
    script = read(text.replace("\n", line_end), "film", format)
    assert cues_of(script) == sorted(cues)
    for paragraph in script.paragraphs():
        for word in re.finditer(r"\S+", paragraph.text):
            line, column = paragraph.origin.place(word.start())
            assert text.split("\n")[line - 1][column - 1 :].startswith(word[0])


SCRAPS = [
    *"\n\n -[](){}<>:♪*1a好",
    "<i>",
    "</i>",
    "<v A>",
    "{\\p1}",
    "\\N",
    "&amp;",
    "]{emphasis}",
    "BOB: ",
    "<rt>",
]


@given(st.lists(st.lists(st.sampled_from(SCRAPS)).map("".join), max_size=3), st.sampled_from(["srt", "ass"]))
def test_any_text_is_read_or_refused_in_one_line(texts, format):
    try:
        script = pronounce(of(*texts, "The end.", format=format))
    except InputError as error:
        assert re.fullmatch(r"film, line \d+, column \d+: .+", str(error))
    else:
        assert cues_of(script)[-1][2] == "The end."


CLEAN = [(1000, 2500, "Good morning."), (3000, 4000, "42"), (65000, 66000, "It is late.")]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff\n\n" + text.rstrip() + "\x1a",
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: re.sub(r"(?m)^\d\n", "", text),
        lambda text: re.sub(r"(?m)^\d\n", "\ufeff7\n", text),
        lambda text: re.sub(r"(?m)^\d\n", "intro-a\n", text),
        lambda text: text.replace(",", ".").replace("00:0", "0"),
        lambda text: text.replace(",", ":").replace(" --> ", "->"),
        lambda text: text.replace(",000", "").replace(",500", ",5"),
        lambda text: re.sub(r"(-->.*)", r"\1  X1:40 X2:600", text),
        lambda text: text.replace("is late", "is\n\nlate"),
        lambda text: "My film\n\n" + text,
        lambda text: written(CLEAN, "vtt"),
        lambda text: written(CLEAN, "ass"),
    ],
)
def test_untidy_files_read_as_clean_ones(change):
    assert cues_of(read(change(written(CLEAN)), "film", "srt")) == CLEAN


@pytest.mark.parametrize(
    ("format", "old", "new", "line"),
    [
        ("srt", "00:00:03,000 --> 00:00:04,000\n", "", 6),
        ("srt", "00:00:03,000 --> ", "00:00:03,000 ", 6),
        ("srt", "00:00:03,000", "00:00:O3,000", 6),
        ("srt", "00:00:03,000", "00:00:73,000", 6),
        ("srt", "00:00:03,000", "-00:00:03,000", 6),
        ("srt", "00:00:03,000", "00:00:05,000", 6),
        ("srt", "00:01:06,000\nIt is late.\n\n", "", 10),
        ("srt", "42", "la " * 4000, 6),
        ("vtt", "1\n00:00:01.000 --> 00:00:02.500\n", "", 3),
        ("ass", "0:00:03.00", "soon", 4),
        ("ass", ",Main,,0,0,0,,42", ",42", 4),
        ("ass", "Dialogue: 0,0:00:03", "Dialog: 0,0:00:03", 4),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_cue_is_refused_with_its_line(format, old, new, line):
    with pytest.raises(InputError, match=f"^film, line {line}, "):
        read(written(CLEAN, format).replace(old, new), "film", format)


@pytest.mark.parametrize("text", ["", "Just prose.", "WEBVTT\n", written([(0, 900, "[music]")])])
def test_a_file_with_nothing_to_say_is_refused(text):
    with pytest.raises(InputError, match=r"no subtitles|none of its cues"):
        read(text, "film", "srt")


def test_webvtt():
    script = read(
        "WEBVTT - A film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE by me\nat 1:00:00.000\n\n"
        "first\n00:01.000 --> 00:02.000 align:start\n<v.loud Ann Lee>Fish &amp; <c.x>chips</c>.</v>\n"
        "<v Bob><00:01.500>Is 1 &lt; 2?\n\nNOTE again\n\n"
        "00:03.000 --> 00:04.000\n<ruby>好<rt>hǎo</rt></ruby>。\n",
        "film",
        "vtt",
    )
    assert said(script) == ["Ann Lee|Fish & chips.", "Bob|Is 1 < 2?", "好。"]
    assert [each.reason for each in script.left_out] == [
        *["header"] * 4,
        "comment",
        "comment",
        "cue id",
        "comment",
        "ruby",
    ]


def test_ass():
    script = read(
        "[Script Info]\nTitle: x\n[V4 Styles]\nFormat: Name, Fontname\nStyle: Main,Arial\n[Events]\n"
        "Format: Marked, Start, End, Name, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,,Check this\n"
        "Dialogue: 0,0:00:01.00,0:00:02.50,Ann,{\\pos(1,2)}Well,\\hI {\\i1}do{\\r}\\Nknow.{a pun}\n"
        "Dialogue: 1,0:00:01.00,0:00:02.50,Ann,{\\blur3}Well,\\hI do\\Nknow.\n"
        "Dialogue: 0,0:00:03.00,0:00:04.00,,{\\p1}m 0 0 l 9 9{\\p0}[Stop]{pitch=+2st}{\\i0}.\n"
        "[Fonts]\nfontname: a.ttf\n!!!!\n",
        "film",
        "ssa",
    )
    assert said(script) == ["Ann|Well, I do know.", "Stop."]
    assert [each.text[x.start : x.end] for each in script.paragraphs() for x in each.spans] == ["do", "Stop"]
    assert {each.reason for each in script.left_out} == {"comment", "repeated line", "drawing"}


@pytest.mark.parametrize(
    ("text", "expected", "left_out"),
    [
        ('{\\an8}<font color="#fff"><B>Run!</B></font>', ["Run!"], []),
        ("[door\nslams] Who is it? (gasps)", ["Who is it?"], ["[door slams]", "(gasps)"]),
        ("The model (a small one) reads x[0].", ["The model (a small one) reads x[0]."], []),
        ("I *really* mean (laughs) it.", ["I *really* mean it."], ["(laughs)"]),
        ("♪ Row your boat ♪\n♪ soft music ♪", ["Row your boat"], ["♪", "♪", "♪ soft music ♪"]),
        ("（笑）你好。", ["你好。"], ["（笑）"]),
        ("- Why?\n- [sighs]\n-Because\nI said so.", ["Why?", "Because I said so."], ["[sighs]"]),
        ("- Ready? - Yes.", ["Ready?", "Yes."], []),
        ("-5 degrees, if a < b.", ["-5 degrees, if a < b."], []),
        (
            ">> DR. LEE (on radio): Go.\nMAN 2:\nNo.",
            ["DR. LEE|Go.", "MAN 2|No."],
            ["DR. LEE :", "(on radio)", "MAN 2:"],
        ),
        ("WARNING: it is 10:30.", ["WARNING: it is 10:30."], []),
        ("I SAID: GO.", ["I SAID: GO."], []),
        ("Paris: a city.", ["Paris: a city."], []),
        ("Ann: Hello.\nBob: Hi.", ["Ann|Hello.", "Bob|Hi."], ["Ann:", "Bob:"]),
        (
            "小明：走吧。\n小红：好。\n他说：不行。",
            ["小明|走吧。", "小红|好。他说：不行。"],
            ["小明：", "小红："],
        ),
    ],
)
def test_only_speech_reaches_the_voice(text, expected, left_out):
    script = of(text)
    assert (said(script), [each.text for each in script.left_out]) == (expected, left_out)


def test_marks_markers_and_italics():
    script = of("<i>Far away.</i>", "I <i>did</i> ↗say,", "[so]{volume=+3dB}.", markers=True)
    first, second = pronounce(script).sentences()
    assert {unit.mark for unit in first.units} == {Mark()}
    plain, italic, raised, loud = (unit.mark for unit in second.units)
    assert (plain, 0 < italic.emphasis < 1, raised, loud) == (Mark(), True, Mark(pitch=3), Mark(volume=3))
    assert second.units[-1].place == Place(11, 2)
    with pytest.raises(InputError, match="film, line 3, column 5: there is no mark called 'pich'"):
        of("[No]{pich=2}")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["ANN: I went to", "Paris.", "It rained."], ["ANN: I went to Paris.", "It rained."]),
        (["ANN: I went to", "Paris.", "ANN: It rained."], ["ANN|I went to Paris.", "ANN|It rained."]),
        (["I was...", "...young.", "Well...", "No."], ["I was... ...young.", "Well...", "No."]),
        (
            ["I went to", "- Where?", "ANN: To see,", "BOB: stop."],
            ["I went to", "Where?", "ANN|To see,", "BOB|stop."],
        ),
        (["你好", "我很好，", "谢谢"], ["你好", "我很好， 谢谢"]),
        (["如果您使用", "GPU", "就很快。"], ["如果您使用 GPU 就很快。"]),
        (["so we\nwent", "went\nback to", "back to", "back to\nthe car"], ["so we went back to the car"]),
        (["Look at the", "big cars", "Everything is safe."], ["Look at the big cars", "Everything is safe."]),
        (["No!", "No!", "No!"], ["No!", "No!", "No!"]),
    ],
)
def test_a_sentence_that_runs_across_cues_is_one_paragraph(texts, expected):
    cues = [(1000 * n, 1000 * n + 1000, text) for n, text in enumerate(texts)]
    assert said(read(written(cues), "film", "srt")) == expected


def test_a_long_gap_ends_a_paragraph():
    assert said(read(written([(0, 900, "I went"), (9000, 9900, "home.")]), "film", "srt")) == [
        "I went",
        "home.",
    ]


@pytest.mark.parametrize("format", ["srt", "ass"])
def test_bilingual_cues_are_said_in_one_language(format):
    cues = [
        (0, 900, "用 GPU。\nUse a GPU."),
        (1000, 1900, "好。"),
        (1000, 1900, "Good."),
        (2000, 2900, "OK。\nOK."),
    ]
    script = read(written(cues, format), "film", format)
    assert said(script) == said(in_language(script, "zh")) == ["用 GPU。", "好。", "OK。"]
    assert [each.text for each in script.left_out] == ["Use a GPU.", "Good.", "OK."]
    assert said(in_language(script, "en"))[:2] == ["Use a GPU.", "Good."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_load_opens_subtitles(tmp_path, encoding):
    cues = [(1000, 2000, "今天天气很好，我们出去走走吧。")]
    (tmp_path / "film.SRT").write_text(written(cues), encoding)
    assert cues_of(tenuto.load(tmp_path / "film.SRT")) == cues


@pytest.mark.parametrize(
    ("name", "count"),
    [("tears-of-steel.en.srt", 76), ("elephants-dream.en.vtt", 78), ("carbon-footprint.zh-en.srt", 129)],
)
def test_every_word_of_real_files_is_said_or_left_out(shared, name, count):
    path = shared / "subtitles" / name
    script = tenuto.load(path)
    assert len({cue.place for each in script.paragraphs() for cue in each.cues}) == count
    text = html.unescape(re.sub(r"(?m)^(WEBVTT|\d+|.*-->.*)$", "", path.read_text("utf-8-sig")))
    kept = " ".join(each.text for each in (*script.paragraphs(), *script.left_out))
    assert sorted(re.findall(r"\w", kept)) == sorted(re.findall(r"\w", text))
