from dataclasses import replace
from pathlib import Path

import pytest

import tenuto
from tenuto.script import LeftOut, Place, Script

NOTED = "# One\n\nIt rained.[^1]\n\n[^1]: For three days.\n\n# Two\n\nIt stopped.\n"
CUE = "1\n00:00:01,000 --> 00:00:03,000\n"


@pytest.mark.parametrize(
    ("name", "text", "what", "kept"),
    [
        ("a.md", NOTED, "(note reference: 1, note: 1)", "notes"),
        ("a.srt", f"{CUE}[door slams]\nCome in.\n", "2 words (sound description: 1)", "sound descriptions"),
        ("a.html", "<p>It was <del>not</del> so.</p>", "1 word (", None),
    ],
)
def test_speak_says_in_one_line_what_was_left_out(humming_command, name, text, what, kept):
    Path(name).write_text(text)
    status, _, err = humming_command(name, "-o", "a.wav")
    assert (status, err.count("\n"), err.startswith(f"tenuto: {name}: left out ")) == (0, 1, True)
    assert what in err
    assert err.endswith(
        "; `tenuto read` shows what" + (f", and --notes keeps the {kept}\n" if kept else "\n")
    )
    if kept:
        status, _, err = humming_command(name, "-o", "a.wav", "--notes")
        assert (status, f"{kept[:-1]}:" in err) == (0, False)


def test_a_cue_that_ends_too_soon_is_warned_of_and_loses_no_words(humming_command):
    Path("a.srt").write_text(f"{CUE}Come in.\n\n2\n00:00:04,000 --> 00:00:00,000\nGoodbye.\n")
    status, _, err = humming_command("a.srt", "-o", "a.wav")
    assert (status, err.count("\n"), "line 6" in err, "left out" in err) == (0, 1, True, False)


def test_python_results_say_the_same(engine, monkeypatch, tmp_path):
    monkeypatch.setattr("tenuto.narrator.Narrator._engine_for", lambda *_: engine)
    narrator = tenuto.Narrator(cache=False)
    speech = narrator.speak(tenuto.parse(NOTED, markdown=True))
    for result in (speech, narrator.stream(speech.script), speech.save(tmp_path / "a.wav")):
        assert [each.reason for each in result.left_out] == ["note reference", "note"]
        assert result.left_out_summary.endswith(
            "note: 1); `left_out` shows what, and notes=True keeps the notes"
        )
    assert narrator.speak("Nothing is lost.").left_out_summary == ""


def test_the_line_stays_short_and_counts_chinese_characters():
    items = tuple(LeftOut("你好，two words", f"kind {n}", Place(1, 1)) for n in range(300))
    line = replace(Script(()), left_out=items).left_out_summary()
    assert line.startswith("left out 1,200 words (kind 0: 1, ")
    assert line.endswith("kind 4: 1, other: 295); `left_out` shows what")


def test_text_that_arrives_in_pieces_lists_each_omission_once(engine, monkeypatch):
    monkeypatch.setattr("tenuto.narrator.Narrator._engine_for", lambda *_: engine)
    text = ("It rained all day long. " * 20 + "\n\n[Illustration: A wet road.]\n\n") * 3 + "It stopped."
    whole, live = (tenuto.Narrator(cache=False).speak(each).left_out for each in (text, iter(text)))
    assert (len(whole), live) == (3, whole)
