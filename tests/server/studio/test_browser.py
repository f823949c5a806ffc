"""The page in real Chromium, against a real server."""

import re
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image
from playwright.sync_api import expect

import tenuto
from tenuto.publishing import Output
from tenuto.server.guard import Access

RELEASED = Path(__file__).parents[2] / "released"


def drag(page, selector, right=0, up=0):
    """Once the curve has arrived, since it lays the words out anew."""
    expect(page.locator(".lane .curve:not(.stale) path").first).to_be_attached()
    box = page.evaluate("(css) => document.querySelector(css).getBoundingClientRect().toJSON()", selector)
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y - up, steps=2)
    page.mouse.up()


def test_a_text_is_opened_directed_heard_kept_and_exported(real, visit, command, tmp_path):
    page = visit(real)
    page.paste("Go home. We never did.")
    page.get_by_role("button", name="Play").click()
    page.heard("Go", "home", "We", "never", "did")
    expect(page.word("never").locator("path").first).to_have_attribute("d", re.compile("L"))

    page.word("never").click()
    drag(page, ".lane.selected", up=24)
    page.marked("never", "pitch=+4st")
    page.heard("We", "never", "did")

    page.keyboard.press("+")
    page.marked("never", "pitch=+4st volume=+1dB")
    page.keyboard.press("i")
    page.keyboard.type("stress did\n")
    page.marked("did", "emphasis")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.word("did")).not_to_have_class(re.compile("marked"))
    page.get_by_label("Narrator", exact=True).select_option("reed")
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    page.stored()

    page.reload()
    page.marked("never", "pitch=+4st volume=+1dB")
    expect(page.get_by_label("Narrator", exact=True)).to_have_value("reed")
    page.download("Download as Markdown").save_as(tmp_path / "a.md")
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="WAV").check()
    exported = page.download("Export")
    assert exported.suggested_filename == "Go home.wav"
    assert command("speak", tmp_path / "a.md", "-o", tmp_path / "a.wav")[0] == 0
    assert np.array_equal(soundfile.read(exported.path())[0], soundfile.read(tmp_path / "a.wav")[0])


def test_every_mark_can_be_set_from_the_keyboard_behind_an_api_key(serve, humming, visit):
    page = visit(serve(access=Access("sesame")), http_credentials={"username": "", "password": "sesame"})
    page.paste("We saw Siobhan. 这一行字。")
    for key in ("ArrowRight", "Shift+ArrowRight", "ArrowUp", "ArrowUp", "ArrowUp", ".", "-", "p"):
        page.keyboard.press(key)
    page.marked("saw", "pitch=+3st volume=-1dB length=1.1 pause=150ms")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("sshiv awn\n")
    page.marked("Siobhan", 'say="shiv awn"')
    for key in ("PageDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    page.keyboard.type("sxing2\n")
    page.marked("行", "pinyin=xing2")
    for key in ("v", "ArrowDown"):
        page.keyboard.press(key)
    page.marked("行", "voice=viola pinyin=xing2")
    for key in ("Escape", "Home", "Shift+ArrowRight", "Delete"):
        page.keyboard.press(key)
    expected = 'We saw [Siobhan]{say="shiv awn"}. 这一[行]{voice=viola pinyin=xing2}字。\n'
    assert page.markdown() == expected
    page.get_by_role("button", name="Undo").click()
    page.marked("We", "pitch=+3st volume=-1dB length=1.1")
    page.get_by_role("button", name="Redo").click()
    assert page.markdown() == expected


def test_a_range_a_length_and_a_volume_can_be_dragged(fake, visit):
    page = visit(fake)
    page.paste("We saw them go.")
    page.word("saw").drag_to(page.word("them"))
    expect(page.locator("#chosen")).to_have_text("saw them")
    drag(page, ".lane.selected", right=140)
    page.marked("them", "length=2")
    drag(page, "#volume", right=-200)
    assert page.markdown() == "We [saw them]{volume=-24dB length=2} go.\n"


def test_html_stays_text_and_errors_lose_nothing(fake, visit):
    page = visit(fake)
    html = '<img src=x onerror="window.ran=1"> <script>window.ran=1</script> & <b>bold</b>'
    page.upload("<i>name.txt", html)
    expect(page.locator("#sheet .block p").first).to_have_text(html)
    expect(page.locator("#name")).to_have_text("<i>name")
    page.word("bold").click()
    page.get_by_label("Instruction").fill("<u>like a pirate")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#notice")).to_contain_text("<u>like a pirate")
    expect(page.get_by_label("Instruction")).to_have_value("<u>like a pirate")
    assert not page.locator("#sheet img, #sheet script, b, i, u").count()
    assert page.evaluate("window.ran") is None

    page.get_by_role("button", name="Text", exact=True).click()
    page.locator("#markdown").fill(wrong := "Fine.\n\nSo [bad]{pitch=99}.")
    expect(page.locator("#source-fault")).to_contain_text("out of range")
    page.stored()
    page.reload()
    expect(page.locator("#markdown")).to_have_value(wrong)
    page.get_by_role("button", name="Direct", exact=True).click()
    expect(page.locator("#sheet .fault")).to_contain_text("out of range")
    expect(page.word("Fine")).to_be_visible()
    assert page.markdown() == wrong
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#sheet .block p").first).to_have_text(html)


def test_an_edit_in_a_book_sends_only_the_text_around_it(fake, visit):
    page = visit(fake)
    chapters = (
        f"## Part {n}\n\n" + f"Here is line {n}, and it goes on for a while.\n\n" * 50 for n in range(60)
    )
    page.upload("book.md", book := "".join(chapters))
    page.get_by_role("navigation").get_by_role("button", name="Part 40").click()
    page.word("40").click()
    expect(page.locator("#omitted-guide")).not_to_be_empty()  # the one look through the whole book
    sizes = []
    page.on("request", lambda request: sizes.append(len(request.post_data or "")))
    page.keyboard.press("ArrowDown")
    page.heard("Part", "40")
    page.get_by_role("button", name="Text", exact=True).click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text("## Added\n\nNew words.")
    page.get_by_role("button", name="Next chapter").click()
    expect(page.locator("#markdown")).to_have_value("## Added\n\nNew words.\n\n")
    assert max(sizes) < len(book) / 20
    page.stored()
    page.reload()
    page.button("Direct").click()
    expect(page.word("Added")).to_be_visible()
    edited = book.replace("Part 40", "Part [40]{pitch=-1st}").replace(
        "## Part 41", "## Added\n\nNew words.\n\n## Part 41"
    )
    assert page.markdown() == edited


def test_two_tabs_and_another_text_lose_no_work(fake, visit):
    def choose(page, text):
        page.bring_to_front()
        page.word(text).click()

    one = visit(fake)
    one.paste("Red sky. Blue sea.")
    one.stored()
    two = visit(fake)
    choose(two, "Red")
    two.keyboard.press("ArrowUp")
    one.marked("Red", "pitch=+1st")

    # As if both had written at the same moment.
    one.evaluate("() => { BroadcastChannel.prototype.postMessage = () => {}; }")
    choose(one, "sky")
    one.keyboard.press("ArrowUp")
    one.marked("sky", "pitch=+1st")
    one.stored()
    choose(two, "sea")
    two.keyboard.press("ArrowDown")
    expect(two.locator("#notice")).to_contain_text("Red sky (copy)")
    two.stored()

    two.close()
    one.bring_to_front()
    one.locator("#open").click()
    one.paste("Something else.")
    for name, kept in (("Red sky", ["Red", "sky"]), ("Red sky (copy)", ["Red", "sea"])):
        one.locator("#open").click()
        one.locator("#works").get_by_text(name, exact=True).click()
        expect(one.locator("#sheet .marked")).to_have_text(kept)


def test_an_export_shows_progress_and_can_be_cancelled(fake, humming, visit, eventually):
    page = visit(fake)
    page.paste("Start here.\n\n" + "More.\n\n" * 30 + "Halt.\n\n" + "More.\n\n" * 9 + "Finish.")
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="M4B").check()
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.locator("#export-status")).to_have_text(re.compile(r"Speaking… [5-7]\d%"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#export-status")).to_have_text("Cancelled")
    eventually(lambda: any(job.stopped for job in fake.queue._jobs))
    humming.go.set()
    assert page.download("Export").path().read_bytes()[4:12] == b"ftypM4B "


def test_a_book_keeps_its_title_and_its_cover(fake, visit, tmp_path):
    Image.new("RGB", (30, 40), "teal").save(cover := tmp_path / "cover.png")
    speech = tenuto.Narrator().speak("Chapter 1\n\nGo home.")
    speech.save(Output(book := tmp_path / "file.epub", title="The Way Home", cover=cover))
    page = visit(fake)
    expect(page.locator("#opening")).to_be_visible()
    page.locator("#file").set_input_files(book)
    expect(page.locator("#name")).to_have_text("The Way Home")
    page.stored()
    page.reload()
    expect(page.word("home")).to_be_visible()
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="M4B").check()
    assert cover.read_bytes() in page.download("Export").path().read_bytes()


def test_an_edit_leaves_the_other_sentences_and_their_curves_alone(fake, visit):
    page = visit(fake)
    page.paste("Red sky. Blue sea.\n\nGreen land.")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(6)
    expect(page.locator("#omitted-guide")).not_to_be_empty()
    page.word("sky").click()
    asked = []
    page.on("request", lambda x: x.method == "POST" and asked.append(x.url.rpartition("/")[2]))
    page.keyboard.press("ArrowUp")
    page.heard("Red", "sky")
    page.keyboard.press("Escape")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(6)
    assert asked == ["mark", "hear"]


def test_a_sentence_in_parts_plays_through_and_from_any_word(fake, visit):
    page = visit(fake)
    page.paste("Red [sky]{voice=reed} at night.")
    page.word("at").click()
    page.keyboard.press("Enter")
    page.heard("Red", "sky", "at", "night")
    page.keyboard.press("Space")
    page.heard("at", "night")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(4)


def test_the_page_speaks_chinese_to_a_chinese_browser_and_fits_a_phone(fake, visit):
    page = visit(fake, locale="zh-CN", viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.get_by_role("button", name="试用示例").click()
    page.word("真").click()
    expect(page.get_by_role("slider", name="音高")).to_have_attribute("aria-valuetext", "+3 半音")
    for name in ("导出音频", "播放", "撤销"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_another_language_opens_only_if_the_user_insists(visit, fake):
    page = visit(fake)
    page.locator("#pasted").fill(
        "El tren salió de la estación a mediodía, y María se quedó sola en el andén."
    )
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Open text").click()
    expect(page.locator("#opening-fault")).to_contain_text("Spanish")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Open text").click()
    expect(page.get_by_role("option", name="tren")).to_be_visible()


def test_the_first_releases_work_opens_whole_with_its_history(fake, visit):
    page = visit(fake)
    page.plant(RELEASED / "studio.json")
    page.reload()
    typed = "Red sky.\n\nBlue sea. And [more]{pitch=2}."
    page.marked("more", "pitch=+2st")
    assert page.markdown() == typed
    page.button("Undo").click()
    assert page.stored() == "Red sky.\n\nBlue sea.\n"

    page.locator("#open").click()
    page.locator(".work", has_text="It rained").click()
    page.marked("rained", "pitch=+1st")
    expect(page.get_by_label("Narrator", exact=True)).to_have_value("reed")
    plain = "## One\n\nIt rained.[^1] See [this](a.html).\n\n[^1]: For days.\n\n## Two\n\n这一行字。\n"
    marked = "---\nvoice: reed\n---\n\n" + plain.replace("rained", "[rained]{pitch=+1st}")
    assert page.markdown() == marked
    page.button("Redo").click()
    assert page.stored() == marked.replace("+1st", "+1st volume=+1dB")
    for _ in range(3):
        page.button("Undo").click()
    assert page.stored() == plain
    expect(page.get_by_label("Narrator", exact=True)).to_have_value("")
