"""What every format does alike."""

import pytest

import tenuto
from tenuto import documents
from tenuto.language import pronounce


def stressed(script):
    return [unit.text for each in pronounce(script).sentences() for unit in each.units if unit.mark.emphasis]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was *not* so.", ["not"]),
        ("*Really?*", []),
        ("Read *The Voyage of the Beagle* now.", []),
        ("A word, *λόγος*, and a sign, *†*.", []),
        ("It is so.*[A]* Or *[note 1]* [^*a*].", None),
    ],
)
def test_italics(tmp_path, text, expected):
    parts = text.split("*")
    (tmp_path / "a.html").write_text(
        "".join(f"<i>{part}</i>" if at % 2 else part for at, part in enumerate(parts)), encoding="utf-8"
    )
    scripts = [documents.parse(text), documents.parse(text, markdown=True), tenuto.load(tmp_path / "a.html")]
    scripts.append(documents.parse(documents.as_markdown(scripts[-1]), markdown=True))
    found = list(map(stressed, scripts))
    assert found == [found[0] if expected is None else expected] * 4


def test_dialogue_with_nothing_to_say_is_no_error():
    script = tenuto.Narrator(dialogue="tabor").read("He wrote, “[^a],” and left.")
    assert [item.text for item in script.unspoken] == ["[^a]"]


def test_a_hard_space_after_a_hash_still_makes_a_heading():
    script = documents.parse("#\xa0One\n\nYes.\n\n#\xa0Two\n\nNo.", markdown=True)
    assert [chapter.title for chapter in script.chapters] == ["One", "Two"]


def test_pandocs_raised_and_lowered_digits():
    (paragraph,) = documents.parse("40 m^2^ of H~2~O, about ~2~ ~~tons~~", markdown=True).paragraphs()
    assert paragraph.text.startswith("40 m² of H2O, about")


@pytest.mark.parametrize(
    ("name", "text", "option"),
    [
        ("a.html", "<p>Hello.", "--markers"),
        ("a.pdf", "", "--encoding=cp1252"),
        ("a.txt", "Hello.", "--markdown"),
        ("a.ssml", "<speak>Hello.</speak>", "--markers"),
        ("a.ssml", "<speak>Hello.</speak>", "--notes"),
    ],
)
def test_an_option_with_no_effect_is_refused(command, tmp_path, name, text, option):
    (tmp_path / name).write_text(text)
    for arguments in (["read", tmp_path / name], ["direct", tmp_path / name, "slower"]):
        status, _, message = command(*arguments, option)
        assert status == 2
        assert option.partition("=")[0] in message or "SSML" in message
