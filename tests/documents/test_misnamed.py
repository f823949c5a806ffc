"""Files whose encoding or format is not what their name suggests."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from tenuto import InputError, documents

FAULTS = Path(__file__).parents[1] / "faults"
VTT = "WEBVTT\n\n00:01.000 --> 00:03.000\nMaria walked.\n"
ASS = (
    "[Script Info]\nTitle: A film\n\n[Events]\nFormat: Start, End, Text\n"
    "Dialogue: 0:00:01.00,0:00:03.00,Maria walked.\n"
)
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj "
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Resources<</Font<</F"
    b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj 4 0 obj<</Length 43>>stream\n"
    b"BT /F 12 Tf 20 150 Td (Maria walked.) Tj ET\nendstream endobj trailer<</Root 1 0 R>>"
)


def docx():
    body = "<w:body><w:p><w:r><w:t>Maria walked.</w:t></w:r></w:p></w:body>"
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    return file.getvalue()


@pytest.fixture(params=["file", "stdin"])
def read(request, command, tmp_path):
    """Gives the sentences, or else the one line of the refusal."""

    def run(data, *options):
        (path := tmp_path / "a.txt").write_bytes(data)
        status, out, err = command(
            "read", path if request.param == "file" else "-", "--json", *options, stdin=data
        )
        if status:
            assert (status, err.count("\n")) == (2, 1)
            return err
        return [each["text"] for chapter in json.loads(out)["chapters"] for each in chapter["sentences"]]

    return run


def fault(name):
    return (FAULTS / name).read_bytes()


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (fault("cp950.txt"), "他在家裏吃飯，然後走到車站，天色已晚。火車中午開走了。"),
        *(
            (text.encode("cp950"), text)
            for text in ("這座墻很高，她的化粧品放在裏面。", "馬克‧吐溫說，恒心是最要緊的。")
        ),
    ],
)
def test_windows_big5_is_read(read, data, text):
    assert "".join(read(data)) == text


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (fault("cut-utf8-zh.txt"), fault("cut-utf8-zh.txt").count(b"\n") + 1),
        (fault("one-bad-byte.txt"), 11),
        ("It’s late.\r\n".encode() + b"It\x92s dark.\r\n" + "It’s cold.\r\n".encode(), 2),
        ("天色已晚。\n\n火车".encode() + b"\xff" + "开走了。\n".encode(), 3),
        ("One.\nTwo.".encode("utf-16")[:-1], 2),
        ("今天天气很好，我们一起去公园散步。\n我们走吧".encode("gbk")[:-1], 2),
    ],
)
def test_a_bad_byte_is_refused_with_its_line(read, data, line):
    message = read(data)
    assert f", line {line}: " in message
    assert "--encoding" in message


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (fault("euckr.txt"), "Korean"),
        ("今日はとても良い天気ですね。明日も会いましょう。".encode("cp932"), "Japanese"),
        ("今日はとても良い天気ですね。明日も会いましょう。".encode("euc_jp"), "Japanese"),
        ("Привет, как дела у тебя сегодня?".encode("cp1251"), "Russian"),
        ("Привет, как дела у тебя сегодня?!!".encode("cp1251"), "Russian"),
        ("Le garçon a oublié son cahier à l'école, et sa mère était très fâchée.".encode("cp1252"), "French"),
    ],
)
def test_another_language_is_named_in_its_own_encoding(read, data, name):
    assert name in read(data)


@pytest.mark.parametrize(
    "data", [VTT.encode(), ASS.encode("utf-16"), b"00:00:01,000 --> 00:00:03,000\r\nMaria walked."]
)
def test_subtitles_are_read_under_any_name(read, data):
    assert read(data) == ["Maria walked."]


def test_misnamed_subtitles_keep_their_times(read, command):
    assert read(fault("as.srt.txt")) == [
        "Maria walked to the station.",
        "The train left at noon.",
        "Goodbye now.",
    ]
    assert [
        cue.start for each in documents.load(FAULTS / "as.srt.txt").paragraphs() for cue in each.cues
    ] == [1, 4, 7]
    status, out, _ = command("direct", FAULTS / "as.srt.txt", "stress Maria")
    assert (status, "00:00:01,000 --> 00:00:03,000\n[Maria]{emphasis" in out) == (0, True)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (fault("rtf-as.txt"), "RTF"),
        (b"{\\rtf1\\ansi\\ansicpg936 \\'c4\\'e3\\'ba\\'c3}\r\n\0", "RTF"),
        (b"0:00:01.000,0:00:03.000\nMaria walked.\n", "SBV"),
        (b"[ti:A song]\n[00:01.00]Maria walked.\n[00:03.50]She ran.\n", "LRC"),
        (b"{25}{75}Maria walked.\n", "SUB"),
        (b'<?xml version="1.0"?>\n<tt xmlns="http://www.w3.org/ns/ttml"><body/></tt>', "TTML"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504), "DOC"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(read, data, name):
    assert f": {name} (" in read(data)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (PDF, "PDF"),
        (docx(), "DOCX"),
        (b"<!DOCTYPE html>\n<html><body><p>Maria walked.</p></body></html>", "HTML"),
        (b"<p>Maria <b>walked</b>.</p>\n", "HTML"),
    ],
    ids=["PDF", "DOCX", "a page", "a fragment"],
)
def test_a_book_is_read_under_any_name_and_named_on_stdin(command, tmp_path, data, name):
    (path := tmp_path / "a.txt").write_bytes(data)
    assert [each.text for each in documents.load(path).paragraphs()] == ["Maria walked."]
    status, _, err = command("read", "-", stdin=data)
    assert (status, f"stdin: this is {name};" in err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "WEBVTT is a format.",
        "<html> opens a page.",
        "%PDF-1.4 opens a file.",
        "10:30 --> 11:00 Lunch",
        "<p> is a tag.",
    ],
)
def test_text_about_a_format_is_text(tmp_path, text):
    (path := tmp_path / "a.txt").write_text(text)
    assert [each.text for each in documents.load(path).paragraphs()] == [text]


def test_english_saved_on_a_chinese_system_is_read():
    text = "“It’s late,” she said. " + "The train had gone. " * 100
    assert documents.decode(text.encode("gbk"), "a.txt") == text


def test_a_guess_that_looks_like_no_language_is_not_taken():
    with pytest.raises(InputError, match="--encoding"):
        documents.decode("今天天气很好，我们一起去公园散步。".encode("gbk") * 9 + b"\xff\n", "a.txt")
