"""The cast file, and the commands and narrator that use it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenuto
from tenuto.casting import Cast, Role, Saying, cast_file
from tenuto.narration.store import Store

BOOK = """Chapter 1

Mary Lennox met Colin.

“Is it far?” he whispered.

“No,” said Mary.

“Good.”

“Run!” Miss Lennox shouted.

Chapter 2

“Who is there?”
"""
CAST = """version = 1
dialogue = "tabor"

[speakers.Mary]  # the heroine
voice = "celesta"
pitch = "+1st"

[speakers.Colin]
voice = "reed"
rate = 1.1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text(BOOK, "utf-8")
    (tmp_path / "cast.toml").write_text(CAST, "utf-8")
    return tmp_path


def marks(text=BOOK, **options):
    narrator = tenuto.Narrator(**{"cast": "cast.toml"} | options)
    script = narrator.read(text)
    assert narrator.read(script) == script
    return {unit.text: unit.mark for sentence in script.sentences() for unit in sentence.units}


def test_the_json(command):
    status, out, _ = command("cast", "book.txt", "--json")
    found = json.loads(out)
    assert status == 0 and list(found) == ["speakers", "quotes"]
    assert [(x["name"], sorted(x["aliases"]), x["lines"]) for x in found["speakers"]] == [
        ("Colin", [], 2),
        ("Mary", ["Mary Lennox", "Miss Lennox"], 2),
    ]
    assert [(x["text"], x["speaker"]) for x in found["quotes"]] == [
        *(("Is it far?", "Colin"), ("No,", "Mary"), ("Good.", "Colin"), ("Run!", "Mary")),
        ("Who is there?", None),
    ]


def test_lines_take_their_roles_and_tags_and_doubtful_ones_the_dialogue_voice():
    found = marks()
    assert (found["far"].voice, found["far"].rate, found["far"].whisper) == ("reed", 1.1, 1)
    assert (found["Run"].voice, found["Run"].pitch, found["Run"].volume) == ("celesta", 3, 5)
    assert (found["Good"].whisper, found["there"].voice, found["shouted"].voice) == (0, "tabor", None)


def test_the_authors_own_marks_win():
    text = BOOK.replace("Run!", "[Run]{volume=-2dB voice=viola}!").replace("far", "[far]{volume=1dB}")
    found = marks(text.replace("“Good.”", "[“Good.”]{speaker='miss lennox'}"))
    assert (found["Run"].voice, found["Run"].volume, found["far"].whisper) == ("viola", -2, 0)
    assert found["Good"].voice == "celesta"


def test_auto_is_the_same_as_the_file_that_cast_writes_which_fits_an_edited_text(command):
    assert command("cast", "book.txt", "-o", "new.toml")[0] == 0
    assert marks(cast="new.toml") == marks(cast="auto")
    edited = marks(
        BOOK.replace("Mary Lennox met", "It rained.\n\n“Ha,” said Zed.\n\nMary met"), cast="new.toml"
    )
    assert edited["Run"] == marks(cast="new.toml")["Run"] and edited["Ha"].voice is None


def test_casting_again_only_adds_to_the_file(command, folder):
    (folder / "book.txt").write_text(BOOK + "\n“I am,” said Ben.\n", "utf-8")
    assert command("cast", "book.txt", "-o", "cast.toml")[0] == 0
    assert (folder / "cast.toml").read_text("utf-8").startswith(CAST)
    assert cast_file.load("cast.toml").roles[2].name == "Ben"
    assert command("cast", "book.txt", "-o", "book.txt")[0] == 2
    assert (folder / "book.txt").read_text("utf-8").startswith(BOOK)


def test_a_voice_for_each_name_casts_a_novel_too():
    assert marks(cast={"mary": "reed"})["Run"].voice == "reed"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("s.Colin", "s.Collin", "line 8: book.txt has no character 'Collin'; did you mean 'Colin'?"),
        ('"reed"', '"reeed"', "line 9: unknown voice 'reeed'; did you mean reed?"),
        ('"tabor"', '"tabo"', "line 2: unknown voice 'tabo'; did you mean tabor?"),
        ("rate", "rat", "line 10: there is no setting 'rat' here; did you mean rate?"),
        ("1.1", "9", "line 10: rate=9 is out of range"),
        ('"reed"', "reed", "line 9: this is not TOML"),
        ("rate = 1.1", 'aliases = ["MARY"]', "line 10: 'MARY' is already a name of 'Mary'"),
        ("rate = 1.1", "says = [1]", "line 10: give each line as"),
        ("= 1\n", "= 2\n", "line 1: this Tenuto reads version 1"),
    ],
)
def test_a_fault_in_the_file_gives_its_line_before_any_audio(
    command, folder, takes_folder, old, new, message
):
    (folder / "cast.toml").write_text(CAST.replace(old, new), "utf-8")
    status, _, err = command("speak", "book.txt", "--cast", "cast.toml", "-o", "out.wav")
    assert status == 2 and err.startswith(f"tenuto: cast.toml, {message}") and err.count("\n") == 1
    assert not (folder / "out.wav").exists() and not takes_folder.exists()


def test_a_mistyped_speaker_mark_is_refused():
    with pytest.raises(tenuto.InputError, match=r"line 9.*no character 'Marry'; did you mean 'Mary'"):
        marks(BOOK.replace("“Good.”", "[“Good.”]{speaker=Marry}"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(folder, encoding):
    typed = CAST.replace('"reed"', "“reed”").replace("s.Mary", "s.Miss Lennox").replace("\n", "\r\n")
    (folder / "typed.toml").write_bytes(typed.encode(encoding))
    assert {x.voice for x in marks(cast="typed.toml").values()} == {None, "reed", "celesta", "tabor"}


@given(st.text(st.characters(codec="utf-8"), max_size=12).map(lambda text: f"a{text}b"))
def test_any_name_is_written_and_read_back(name):
    cast = Cast(
        (Role(name, "reed", (f"{name}c",), -1.5, 0.9, (Saying(name), Saying("x", name))),), "tabor", "viola"
    )
    assert cast_file.parse(cast_file.write(cast)) == cast


def test_chosen_chapters_are_cast_as_in_the_whole_book(command, folder):
    (folder / "book.txt").write_text(BOOK + "\n“Me,” said Miss Lennox.\n", "utf-8")
    status, out, _ = command("direct", "book.txt", "--cast", "cast.toml", "--chapters", "2")
    assert status == 0 and "[Me]{speaker=Mary}" in out and "Colin" not in out


def test_direct_writes_marks_that_sound_the_same(command):
    status, out, _ = command("direct", "book.txt", "--cast", "cast.toml")
    assert status == 0 and "“[Run]{pitch=+2st volume=+5dB speaker=Mary}!”" in out
    assert marks(out) == marks()


def test_read_shows_who_says_what(command):
    assert "\n[Colin] “Good.”\n" in command("read", "book.txt", "--cast", "cast.toml")[1]


def test_a_scripts_labels_are_not_spoken_and_its_words_keep_their_places():
    script = tenuto.Narrator(cast="auto").read("ANN: Come [in]{volume=3}\nBEN (whispering): Thanks.\n")
    units = [unit for sentence in script.sentences() for unit in sentence.units]
    assert [(x.text, *x.place, x.mark.speaker, x.mark.volume, x.mark.whisper) for x in units] == [
        *(("Come", 1, 6, "ANN", 0, 0), ("in", 1, 12, "ANN", 3, 0), ("Thanks", 2, 19, "BEN", 0, 1))
    ]
    assert [each.text for each in script.left_out] == ["ANN:", "BEN (whispering):"]


def test_recasting_one_character_remakes_only_their_takes(narrator, monkeypatch):
    made, put = [], Store.put
    monkeypatch.setattr(Store, "put", lambda *given: made.append(1) or put(*given))
    text = "“Go,” said Ann.\n\n“No.”\n\n“Do.”\n\n“Why?” said Ben."
    tenuto.Narrator(cast={"Ann": "reed", "Ben": "tabor"}).speak(text)
    made.clear()
    tenuto.Narrator(cast={"Ann": "tabor", "Ben": "tabor"}).speak(text)
    assert len(made) == 2


def test_a_model_settles_doubtful_lines_and_the_file_keeps_its_answers(command, folder, monkeypatch):
    asked = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][1]["content"]
            )
            answer = "Colin." if "<<“Who" in asked[-1] else "Dracula"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())

    more = "\nChapter 3\n\nAll had left Mary or Colin.\n\n“Hush.”\n"
    text = BOOK.replace("“Who", "It was dark for Mary or Colin.\n\n“Who") + more
    (folder / "book.txt").write_text(text, "utf-8")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            assert command("cast", "book.txt", "-o", "cast.toml", "--llm", url)[0] == 0
        finally:
            server.shutdown()
    found = marks(text)
    assert len(asked) == 2 and (found["there"].voice, found["Hush"].voice) == ("reed", "tabor")
    assert "# the heroine" in (folder / "cast.toml").read_text("utf-8")


def test_front_matter_names_the_narrator_unless_the_user_does(narrator):
    script = tenuto.parse("---\nvoice: reed\n---\nGo home.", markdown=True)
    reed = tenuto.Narrator("reed").speak("Go home.").samples
    assert np.array_equal(narrator.speak(script).samples, reed)
    assert marks(script, cast=None, voice="tabor")["Go"].voice is None


def test_pauses_can_be_set_for_a_whole_text(narrator):
    pauses = {"sentence": 1, "paragraph": "200ms", "heading": "2s"}
    script = tenuto.parse("# One\n\nGo. Stop.\n\nSit.[]{pause=600ms} Eat.", markdown=True)
    timed = tenuto.Narrator(pauses=pauses, rate=1.2).speak(script).timings.sentences
    gaps = [b.start - a.end for a, b in pairwise(timed)]
    assert gaps == pytest.approx([2, 1, 0.2, 0.6], abs=0.03)
    with pytest.raises(tenuto.InputError, match="after a sentence, pause=99s is out of range"):
        tenuto.Narrator(pauses={"sentence": 99})


@pytest.mark.parametrize("written", ['speakers = {Ann = {voice = "Reed"}}', 'speakers.Ann.voice = "Reed"'])
def test_a_cast_file_in_any_style_can_be_added_to(command, tmp_path, written):
    (path := tmp_path / "cast.toml").write_text(written + "\ntags = false\n")
    text = "“Go,” said Ann.\n\n“No,” said Ben."
    assert command("cast", "--text", text, "--dialogue", "viola", "-o", str(path))[0] == 0
    saved = cast_file.load(path)
    ann, ben = saved.roles
    assert (ann.voice, ben.name, saved.dialogue, saved.tags) == ("Reed", "Ben", "viola", False)
    assert ben.voice != "reed"
