import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto import documents
from tenuto.errors import InputError

ENGLISH = "“It’s a café,” she said — and paid £5."
SIMPLIFIED = "今天天气很好，我们一起去公园散步。"
TRADITIONAL = "今天天氣很好，我們一起去公園散步。"


def texts(script):
    return [paragraph.text for paragraph in script.paragraphs()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ENGLISH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *((SIMPLIFIED, name) for name in ("utf-8", "utf-16", "gbk", "gb18030")),
        *((text, name) for text in (ENGLISH, SIMPLIFIED, "Hello.") for name in ("utf-16-le", "utf-16-be")),
        (TRADITIONAL, "big5"),
        ("We flew to 台北 last spring, and stayed for a week with some old friends.", "big5"),
        (TRADITIONAL, "gbk"),
        ("你好，世界。", "gbk"),
        ("马克·吐温说——今天天气很好。", "gbk"),
        ("It’s a fine day, isn’t it?", "cp1252"),
        ("It was the Colonel’s horse, and the Colonel’s man rode it to town. " * 40 + "Yes.", "cp1252"),
        ("A naïve résumé.", "cp1252"),
    ],
)
def test_the_encoding_is_found(tmp_path, text, encoding):
    path = tmp_path / "book.txt"
    path.write_bytes(text.encode(encoding))
    script = documents.load(path)
    assert texts(script) == [text]
    assert script.source == str(path)


@given(st.text(st.characters(min_codepoint=32, codec="utf-8", exclude_characters="\ufeff"), max_size=30))
def test_valid_utf8_is_always_utf8(text):
    assert documents.decode(text.encode(), "stdin") == text


@pytest.mark.parametrize("text", ["é", "好", "½", "§±§±", "# coding: gbk\n你好", "+/v8 好", "\x1b$B"])
def test_short_or_odd_utf8_is_utf8(text):
    assert documents.decode(text.encode(), "stdin") == text


def test_a_named_encoding_is_obeyed():
    assert documents.decode("Ahoj, světe".encode("cp1250"), "stdin", "cp1250") == "Ahoj, světe"
    with pytest.raises(InputError, match="stdin, line 1: a byte here is not utf-8"):
        documents.decode(b"caf\xe9", "stdin", "utf-8")
    with pytest.raises(InputError, match="no encoding is called 'klingon'"):
        documents.decode(b"hello", "stdin", "klingon")


@pytest.mark.parametrize(
    ("name", "expected"), [("a.md", "Title"), ("a.MARKDOWN", "Title"), ("a.txt", "# Title"), ("a", "# Title")]
)
def test_the_suffix_picks_the_reader(tmp_path, name, expected):
    (tmp_path / name).write_text("# Title")
    assert texts(documents.load(tmp_path / name)) == [expected]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "no text"),
        ("a.txt", b"\xef\xbb\xbf", "no text"),
        ("a.txt", " \r\n\t\u3000\u200b".encode(), "no text"),
        ("a.md", b"<!-- only a comment -->\n\n---\n", "no text"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.txt", bytes(range(256)) * 4, "binary"),
        ("a.txt", b"\0" * 100, "binary"),
        ("a.txt", ("It’s a long way to the old town by the road. " * 40 + "’").encode()[:-1], "line 1"),
        ("a.mobi", b"BOOKMOBI", "save it as EPUB"),
    ],
)
def test_unusable_files_are_refused_in_one_line(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause) as caught:
        documents.load(tmp_path / name)
    assert str(caught.value).startswith(str(tmp_path / name))
    assert "\n" not in str(caught.value)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        documents.load(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="folder"):
        documents.load(tmp_path)
    with pytest.raises(InputError, match="cannot be read"):
        documents.load(tmp_path / ("long" * 200))


def test_a_huge_file_is_refused_without_reading_it_all(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(10 * documents.MAX_BYTES)
    with pytest.raises(InputError, match="limit of 20 MB"):
        documents.load(tmp_path / "huge.txt")


def test_undecodable_command_line_bytes_are_refused():
    with pytest.raises(InputError, match="binary"):
        documents.parse("caf\udce9")
