from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto import InputError, documents
from tenuto.analysis.corpus.sources import find


def make(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def told(recording):
    try:
        return recording.transcript()
    except InputError as error:
        return f"! {error}"


def listed(path):
    return [(each.name.as_posix(), each.speaker, told(each)) for each in find(path)]


def test_a_folder_is_walked_in_order_with_speakers_and_any_encoding(tmp_path):
    sounds = ["z.WAV", "ann/book/1.5.flac", "ann/2.mp3", "李/a.m4a", "._z.wav", ".git/x.wav", "lone.ogg"]
    make(tmp_path, dict.fromkeys(sounds, ""))
    make(
        tmp_path,
        {
            "z.TXT": "It’s a café.".encode("utf-16"),
            "ann/book/1.5.normalized.txt": "One.",
            "ann/2.lab": "Two.",
            "李/a.txt": "今天下雨了。".encode("gbk"),
            "README.txt": "Not a transcript.",
            "metadata.csv": "ignored|since the clips have their own texts",
        },
    )
    (tmp_path / "ann/loop").symlink_to(tmp_path)
    assert listed(tmp_path) == [
        ("ann/2.mp3", "ann", "Two."),
        ("ann/book/1.5.flac", "ann", "One."),
        ("lone.ogg", None, "! it has no transcript; save one beside it as lone.txt"),
        ("z.WAV", None, "It’s a café."),
        ("李/a.m4a", "李", "今天下雨了。"),
    ]


@pytest.mark.parametrize(
    ("name", "table", "speaker"),
    [
        ("metadata.csv", 'a|"In 1850, yes.|"In eighteen fifty, yes.\r\n\r\nb|No, no.|\r\n', None),
        ("list.txt", 'wavs/a.wav|p225|"In eighteen fifty, yes.\nwavs\\b.flac|p225|No, no.', "p225"),
        ("list.txt", '\ufeffa|"In eighteen fifty, yes.|7\nb|No, no.|7', "7"),
        (
            "t.tsv",
            'client_id\tpath\tsentence\tage\nAl\ta.wav\t"In eighteen fifty, yes.\t3\nAl\tb\tNo, no.',
            "Al",
        ),
        ("t.csv", 'file_name,Text\na.wav,"""In eighteen fifty, yes."\nb.flac,"No, no."', None),
        ("t.csv", 'id;text\na;"""In eighteen fifty, yes."\nb;No, no.', None),
        ("t.csv", 'sep=;\nClips, 2026\n\nid;text\na;"""In eighteen fifty, yes."\nb;No, no.', None),
        ("t.txt", 'id\ttext\na\t"""In eighteen fifty, yes."\nb\tNo, no.', None),
        ("t.tsv", '"id"\t"text"\n"a"\t"""In eighteen fifty, yes."\n"b"\t"No, no."', None),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, table, speaker, monkeypatch):
    make(tmp_path, {"wavs/a.wav": "", "wavs/b.flac": "", name: table})
    wanted = [("wavs/a.wav", speaker, '"In eighteen fifty, yes.'), ("wavs/b.flac", speaker, "No, no.")]
    assert listed(tmp_path / name) == wanted
    if name == "metadata.csv":
        assert listed(tmp_path) == wanted
    monkeypatch.setattr(documents, "MAX_BYTES", 10)  # a table too large to hold is streamed
    assert listed(tmp_path / name) == wanted


def test_stray_bytes_in_a_streamed_table_cost_one_row(tmp_path, monkeypatch):
    make(tmp_path, {"a.wav": "", "t.csv": b"a|Caf\xe9.\na|Yes."})
    monkeypatch.setattr(documents, "MAX_BYTES", 10)
    bad, good = (text for *_, text in listed(tmp_path / "t.csv"))
    assert ("not UTF-8" in bad, good) == (True, "Yes.")


def test_a_bad_row_costs_only_itself(tmp_path):
    make(tmp_path, {"a.wav": "", "in/t.csv": "../a|Yes.\ngone|Yes.\n../a\n../a|Yes|no.\n../a.wav|Again."})
    found = listed(tmp_path / "in/t.csv")
    assert [text[:18] for *_, text in found] == [
        "Yes.",
        "! there is no such",
        "! t.csv, line 3: a",
        "! t.csv, line 4: a",
        "Again.",
    ]
    assert ".." not in found[0][0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gone", None, "cannot be read"),
        ("a.txt", None, "not a table"),
        ("open.csv", None, "line 2: this is not CSV"),
        ("", "Hello.", "one text cannot serve many"),
    ],
)
def test_what_is_no_corpus_is_refused(tmp_path, name, text, cause):
    make(tmp_path, {"a.txt": "Just words, and more.", "open.csv": 'a,Yes.\nb,"No.\nc,Maybe.'})
    with pytest.raises(InputError, match=cause):
        list(find(tmp_path / name, text))


@given(st.text('ab./\\|\t,"\n ', max_size=30))
def test_any_table_is_refused_or_names_files_within_the_corpus(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(table)
    try:
        found = list(find(path))
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert all(not each.name.is_absolute() and ".." not in Path(each.name).parts for each in found)


FAULTS = Path(__file__).parents[1] / "faults"


@pytest.mark.parametrize(
    ("table", "wanted", "columns"),
    [
        (
            FAULTS / "speaker-zh.csv",
            [("你好。", "小明"), ("再见。", "小明")],
            "column 2; the speaker is column 3",
        ),
        (
            FAULTS / "speaker-space.csv",
            [("Hello there.", "Speaker One"), ("Good day.", "Speaker One")],
            "column 2; the speaker is column 3",
        ),
        (
            FAULTS / "commas.csv",
            [("Well, I never did.", None), ("Yes, sir.", None), ("Go home now.", None)],
            "column 2",
        ),
        (
            "a|王老师|今天下雨了\nb|王老师|我们明天再去公园",
            [("今天下雨了", "王老师"), ("我们明天再去公园", "王老师")],
            "column 3; the speaker is column 2",
        ),
        (
            "a\tHello.\tDr. Ann Lee\nb\tHello.\tJosé",
            [("Hello.", "Dr. Ann Lee"), ("Hello.", "José")],
            "column 2; the speaker is column 3",
        ),
        ("a,Yes, sir.\nb,Yes, madam.", [("Yes, sir.", None), ("Yes, madam.", None)], "column 2"),
        ("a, Well, no.\nb, Oh, I see.", [("Well, no.", None), ("Oh, I see.", None)], "column 2 onwards"),
        (
            "a,It cost 1,000 pounds.\nb,Too much.",
            [("It cost 1,000 pounds.", None), ("Too much.", None)],
            "column 2 onwards",
        ),
        (
            "a,Well, no.,Ann\nb,Go.,Bo",
            [("Well, no.", "Ann"), ("Go.", "Bo")],
            "column 2; the speaker is column 3",
        ),
        ("id,text,speaker\na,Well, no.,Ann", [("Well, no.", "Ann")], "column 2; the speaker is column 3"),
        (
            "a|In 1455.|In fourteen fifty-five.",
            [("In fourteen fifty-five.", None)],
            "column 3, or else column 2",
        ),
    ],
)
def test_the_transcript_is_told_from_the_speaker(tmp_path, table, wanted, columns):
    make(tmp_path, {"t.csv": table if isinstance(table, str) else table.read_bytes()})
    found = list(find(tmp_path / "t.csv"))
    assert [(each.text, each.speaker) for each in found] == wanted
    assert not any(each.fault for each in found)
    assert found[0].columns.endswith(f"the recording is column 1; the transcript is {columns}")


def test_columns_that_cannot_be_told_apart_are_refused(tmp_path):
    make(tmp_path, {"t.csv": "a|yes|Ann\nb|no|Bo"})
    with pytest.raises(InputError, match="add a header"):
        list(find(tmp_path / "t.csv"))
