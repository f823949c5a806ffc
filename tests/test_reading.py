"""`read`, `direct`, `--chapters`, `--notes` and `--instruct` on whole books and subtitles."""

import json
import re

import pytest

import tenuto
from tenuto.cli.input_text import script_from
from tenuto.cli.options import parse

BOOK = (
    "Chapter 1\n\nZorblax met Quenthorpe’s cook.[1]\n\n[Footnote 1: A poor one.]\n\n"
    "Chapter 2\n\nZorblax _never_ ate.\n\n"
    "Chapter 3\n\nIt rained.\n"
)
PAGE = (
    "<title>Ferry</title><h1>Out</h1><p>I <i>never</i> left, 2*3 times.</p><h1>Back</h1><p>We came home.</p>"
)
FILM = (
    "1\r\n00:00:01,000 --> 00:00:03,000\r\nI never said that we\r\n\r\n"
    "2\r\n00:00:03,100 --> 00:00:05,000\r\nwould <b>come</b> home.\r\n"
)


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"book.txt": BOOK, "book.html": PAGE, "film.srt": FILM}.items():
        (tmp_path / name).write_bytes(text.encode())


def marks(script, name):
    return [
        unit.text
        for s in tenuto.Narrator().read(script).sentences()
        for unit in s.units
        if getattr(unit.mark, name)
    ]


def test_read_shows_chapters_what_was_left_out_and_guesses(command):
    out = command("read", "book.txt")[1]
    assert re.search(r"^ +3 +0:00:0\d +Chapter 3$", out, re.MULTILINE)
    assert "line 5, column 1: [Footnote 1: A poor one.]" in out
    found = json.loads(command("read", "book.txt", "--json")[1])
    assert [(each["number"], 1 < each["seconds"] < 8) for each in found["chapters"]] == [
        (1, True),
        (2, True),
        (3, True),
    ]
    assert [(each["reason"], each["line"]) for each in found["left_out"]] == [
        ("note reference", 3),
        ("note", 5),
    ]
    assert [(each["text"], each["count"]) for each in found["guessed"]] == [("Zorblax", 2), ("Quenthorpe", 1)]


def test_the_guesses_paste_into_a_lexicon_and_change_nothing(command, tmp_path):
    out = command("read", "book.txt")[1]
    said, title, entries = out.partition("# Doubts")
    (tmp_path / "names.txt").write_text(title + entries, "utf-8")
    assert command("read", "book.txt", "--lexicon", "names.txt")[1] == said[:-1]


def test_doubts_are_one_line_each_with_a_sentence_and_its_place(command):
    first, second = command("read", "book.txt", "--doubts")[1].splitlines()
    assert re.fullmatch(
        r"\[Zorblax\]\{say=Zorblax\}  # 2x name, said [\w-]+; line 3, column 1: Zorblax met Quenthorpe’s cook\.",
        first,
    )
    assert second.startswith("[Quenthorpe]{say=Quenthorpe}  # 1x name")
    found = json.loads(command("read", "book.txt", "--doubts", "--json")[1])["doubts"][0]
    assert (found["text"], found["kind"], found["count"]) == ("Zorblax", "name", 2)
    assert [(each["line"], each["excerpt"]) for each in found["places"]][1] == (9, "Zorblax never ate.")
    assert command("read", "--text", "It rained.", "--doubts")[1] == "# Nothing is in doubt.\n"


def test_an_entry_that_matches_nothing_is_reported(command, tmp_path):
    (tmp_path / "names.txt").write_text("[Zorblax]{say=door}\n[Quenthorp]{say=thorp}\n", "utf-8")
    given = ("book.txt", "--lexicon", "names.txt")
    for arguments in (["read"], ["read", "--doubts"], ["speak", "--chapters", "1", "-o", "out.wav"]):
        status, _, err = command(*arguments, *given)
        assert status == 0 and "'Quenthorp' (names.txt, line 2)" in err and "Zorblax" not in err
    found = json.loads(command("read", *given, "--json")[1])["unused_entries"]
    assert found == [{"name": "Quenthorp", "where": "names.txt, line 2"}]
    speech = tenuto.Narrator(lexicon="names.txt").speak("Zorblax.")
    assert [each.name for each in speech.unused_entries] == ["Quenthorp"]


def test_the_length_is_estimated_without_the_model(command, narrator):
    text = "The ferry left at dawn, with nobody aboard but the cook. He had slept through the whistle."
    estimate = json.loads(command("read", "--text", text, "--json")[1])["chapters"][0]["seconds"]
    assert estimate == pytest.approx(narrator.speak(text).timings.duration, rel=0.3)


@pytest.mark.parametrize(
    ("choice", "numbers"), [("2", [2]), ("3,1,1", [1, 3]), ("2-", [2, 3]), ("1 – 2", [1, 2])]
)
def test_chapters_keep_their_numbers(command, choice, numbers):
    found = json.loads(command("read", "book.txt", "--json", "--chapters", choice)[1])["chapters"]
    assert [(each["number"], each["title"]) for each in found] == [(n, f"Chapter {n}") for n in numbers]
    for same in (choice, numbers):
        assert [each.title for each in tenuto.load("book.txt", chapters=same).chapters] == [
            f"Chapter {n}" for n in numbers
        ]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [("4", "only 1 to 3"), ("0", "no chapter 0"), ("3-2", "backwards"), ("two", "1,3-5"), ("", "1,3-5")],
)
def test_a_bad_choice_of_chapters_is_refused(command, choice, cause):
    status, out, err = command("read", "book.txt", "--chapters", choice)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_notes_are_read_on_request_and_can_be_directed(command):
    assert "cook.\n" in command("read", "book.txt")[1]
    assert "\nA poor one.\n" in command("read", "book.txt", "--notes")[1]
    assert "A [poor]{emphasis} one." in command("direct", "book.txt", "--notes", "stress poor")[1]


def test_direct_keeps_a_novel_as_it_is_and_outranks_italics(command):
    assert command("direct", "book.txt", "stress never")[1] == BOOK.replace("_never_", "[_never_]{emphasis}")


def test_direct_prints_a_book_as_markdown(command):
    out = command("direct", "book.html", "--chapters", "2", "stress home")[1]
    assert out == '---\ntitle: "Ferry"\n---\n\n## Back\n\nWe came [home]{emphasis}.\n'


def test_an_instruction_changes_only_the_marks_of_a_book():
    plain = tenuto.load("book.html")
    script = script_from(parse(["read", "book.html", "--instruct", "say never higher"]))
    assert (marks(script, "pitch"), marks(script, "emphasis")) == (["never"], ["never"])
    assert [(p.text, p.origin) for p in script.paragraphs()] == [
        (p.text, p.origin) for p in plain.paragraphs()
    ]
    assert script.about == plain.about


def test_directed_subtitles_keep_their_times(command):
    instruction = 'raise "we would come" by 2 semitones'
    marked = FILM.replace("we\r", "[we]{pitch=+2st}\r").replace(
        "would <b>come", "[would <b>come]{pitch=+2st}"
    )
    assert command("direct", "film.srt", instruction)[1] == marked
    script = script_from(parse(["read", "film.srt", "--instruct", instruction]))
    assert marks(script, "pitch") == ["we", "would", "come"]
    assert [(cue.start, cue.end) for p in script.paragraphs() for cue in p.cues] == [(1, 3), (3.1, 5)]
