"""Finding, proofing, casting, putting back and exporting, in the browser."""

import re
import zipfile

import numpy as np
import soundfile
from playwright.sync_api import expect

STORY = """\
## One

"Where is Zorblat?" said Mary.

"Gone," said Colin.

## Two

Zorblat's dog met Quilvane.
"""


def test_a_word_is_found_across_chapters_and_marks(fake, visit):
    page = visit(fake)
    page.upload("a.md", "## A\n\nThe cat's asleep. Scatter.\n\n## B\n\n😀 A [Cat’s]{pitch=2} *asleep*.\n")
    page.press("ControlOrMeta+f")
    page.keyboard.type("cat's asleep\n")
    expect(page.locator("#found mark")).to_have_text(["cat's asleep", "Cat’s asleep"])
    page.press("Enter", "Enter")
    expect(page.locator("#chosen")).to_have_text("Cat’s asleep")
    page.button("Text").click()
    page.locator("#markdown").fill("## B\n\nNo pets.")
    page.tool("Find")
    expect(page.locator("#found mark")).to_have_text(["cat's asleep"])


def test_doubts_are_heard_and_corrected_here_or_everywhere(fake, visit):
    page = visit(fake)
    page.upload("a.md", STORY)
    page.tool("Proof")
    page.button("Go through them").click()
    expect(page.locator("#doubt-word")).to_have_text("Zorblat")
    page.heard("Where", "is", "Zorblat", "said", "Mary")
    page.get_by_label("Correction").fill("zor blah")
    page.locator("#correct").get_by_text("Everywhere").click()
    expect(page.locator("#doubt-said")).to_contain_text("corrected")
    page.locator("#doubts").get_by_text("Quilvane", exact=True).click()
    page.get_by_label("Correction").fill("quill vain")
    page.press("Enter")
    corrected = STORY.replace("Quilvane", '[Quilvane]{say="quill vain"}')
    assert page.stored() == '---\nlexicon: |\n  [Zorblat]{say="zor blah"}\n---\n\n' + corrected
    page.word("Zorblat's").click()
    expect(page.locator("#spelling")).to_have_attribute("placeholder", re.compile("zor blah"))

    page.get_by_text("Lexicon (1)").click()
    page.button("Delete “Zorblat”").click()
    assert page.stored() == corrected


def test_characters_are_coloured_heard_recast_and_given_lines(fake, humming, visit):
    page = visit(fake)
    page.upload("a.md", STORY)
    page.tool("Cast")
    page.button("Find the characters").click()
    expect(page.locator("#speakers strong")).to_have_text(["Mary", "Colin"])
    colours = "[...document.querySelectorAll('.line')].map((each) => getComputedStyle(each).backgroundColor)"
    expect(page.locator(".line")).to_have_count(2)
    assert len(set(page.evaluate(colours))) == 2
    before = page.stored()

    page.button("The voice of Mary").click()
    page.get_by_label("First voice").select_option("viola")
    page.get_by_label("Second voice", exact=True).select_option("celesta")
    page.get_by_label("Share of the second voice").fill("3")
    with page.expect_response(lambda x: "viola(7)+celesta(3)" in (x.request.post_data or "")) as heard:
        page.button("Hear the blend").click()
    assert heard.value.ok
    assert page.stored() == before
    page.button("Choose").click()
    expect(page.button("The voice of Mary")).to_have_text("viola(7)+celesta(3)")

    page.word("is").click()
    page.get_by_label("Speaker", exact=True).select_option("Colin")
    expect(page.locator("#speakers .count")).to_have_text(["0", "2"])
    page.press("ArrowUp", "Delete")
    assert '"[Where is Zorblat]{speaker=Colin}?" said Mary.' in page.stored()
    page.once("dialog", lambda dialog: dialog.accept("Dickon"))
    page.get_by_label("Speaker", exact=True).select_option(label="Someone new…")
    expect(page.locator("#speakers strong")).to_have_text(["Mary", "Colin", "Dickon"])


def test_what_was_left_out_is_listed_and_put_back_in_its_place(fake, visit):
    html = """<p>It rained.<a role="doc-noteref" href="#n">1</a></p><p>We left.</p>
      <aside role="doc-footnote" id="n">For *three* days --&gt; or so.</aside>"""
    page = visit(fake)
    page.upload("a.html", html)
    page.stored()
    page.reload()
    expect(page.locator("#left-out-line")).to_contain_text("note: 1")
    page.button("Review").click()
    page.locator("#omitted li", has_text="three").get_by_text("Put back").click()
    paragraphs = page.locator(".block p:not(.note)")
    expect(paragraphs).to_have_text(["It rained.", "For *three* days --> or so.", "We left."])
    page.button("Undo").click()
    expect(paragraphs).to_have_count(2)
    expect(page.locator("#omitted")).to_contain_text("three")


def test_chapter_files_and_subtitles_come_in_one_archive(fake, visit):
    page = visit(fake)
    page.upload("a.md", STORY)
    page.button("Export audio").click()
    page.get_by_role("radio", name="FLAC").check()
    page.get_by_role("radio", name="ACX").check()
    expect(page.get_by_role("radio", name="MP3")).to_be_checked()
    page.get_by_role("radio", name="One for each chapter").check()
    page.get_by_role("radio", name="SRT").check()
    page.get_by_role("checkbox", name="JSON").check()
    archive = page.download("Export")
    assert archive.suggested_filename == "a.zip"
    with zipfile.ZipFile(archive.path()) as files:
        assert [name.rpartition(".")[2] for name in files.namelist()] == ["mp3", "mp3", "json", "srt"]
        assert b"Quilvane" in files.read("a.srt")


def test_the_download_sounds_the_same_through_the_command_with_its_cast_and_lexicon(
    real, visit, command, tmp_path
):
    page = visit(real)
    page.upload("a.md", STORY)
    page.get_by_label("Narrator", exact=True).select_option("tabor")
    page.word("Zorblat").click()
    page.locator("#spelling").fill("zor blah")
    page.locator("#respell").get_by_text("Everywhere").click()
    page.tool("Cast")
    page.button("Find the characters").click()
    expect(page.locator("#speakers strong")).to_have_count(2)
    (tmp_path / "a.md").write_text(text := page.markdown(), "utf-8")
    assert all(part in text for part in ("voice: tabor", "[Zorblat]{say=", "cast:", "speaker=Colin"))
    page.button("Export audio").click()
    page.get_by_role("radio", name="WAV").check()
    exported = soundfile.read(page.download("Export").path())[0]
    assert command("speak", tmp_path / "a.md", "-o", tmp_path / "a.wav")[0] == 0
    assert np.array_equal(exported, soundfile.read(tmp_path / "a.wav")[0])
