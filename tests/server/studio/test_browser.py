"""The page in real Chromium, against a real server."""

import re

import numpy as np
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import tenuto
from tenuto.publishing import Output
from tenuto.server.guard import Access

expect.set_options(timeout=60_000)

# Keeps each word that was lit, since one may be over before a test looks.
WATCH = """
window.lit = [];
new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) {
    if (/^word.* lit/.test(oldValue) && lit.at(-1) !== target.textContent) lit.push(target.textContent);
  }
}).observe(document, { subtree: true, attributeFilter: ["class"], attributeOldValue: true });
"""


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    quiet = ["background-networking", "component-update", "sync", "quic", "gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[f"--disable-{each}" for each in quiet])


@pytest.fixture
def visit(browser):
    """Opens a tab. Afterwards, no script may have failed, and no request may have left the server."""
    contexts, faults = [], []

    def tab(server, **options):
        origin = f"http://127.0.0.1:{server.port}/"
        if not contexts:
            contexts.append(context := browser.new_context(**{"locale": "en-US", **options}))
            context.add_init_script(WATCH)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            context.on(
                "request", lambda x: x.url.removeprefix("blob:").startswith(origin) or faults.append(x.url)
            )
        page = contexts[0].new_page()
        page.set_default_timeout(60_000)
        page.goto(origin)
        return page

    yield tab
    for context in contexts:
        context.close()
    assert not faults


def paste(page, text):
    page.get_by_label("Or paste a text").fill(text)
    page.get_by_role("button", name="Open text").click()
    expect(page.locator("#opening")).to_be_hidden()


def upload(page, name, text):
    expect(page.locator("#opening")).to_be_visible()
    page.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.locator("#opening")).to_be_hidden()


def word(page, text):
    return page.locator("#sheet").get_by_role("option", name=text, exact=True).first


def marked(page, text, marks):
    expect(word(page, text)).to_have_attribute("title", marks)


def heard(page, *words):
    """Waits until just these words have been lit, in order, and the player has stopped."""
    page.wait_for_function("(count) => lit.length >= count", arg=len(words))
    expect(page.locator("#play")).to_have_accessible_name("Play")
    assert page.evaluate("lit.splice(0)") == list(words)


def drag(page, selector, right=0, up=0):
    """Once the curve has arrived, since it lays the words out anew."""
    expect(page.locator(".lane .curve:not(.stale) path").first).to_be_attached()
    box = page.evaluate("(css) => document.querySelector(css).getBoundingClientRect().toJSON()", selector)
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y - up, steps=2)
    page.mouse.up()


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value


def markdown(page):
    return download(page, "Download as Markdown").path().read_text("utf-8")


def test_a_text_is_opened_directed_heard_kept_and_exported(real, visit, command, tmp_path):
    page = visit(real)
    paste(page, "Go home. We never did.")
    page.get_by_role("button", name="Play").click()
    heard(page, "Go", "home", "We", "never", "did")
    expect(word(page, "never").locator("path").first).to_have_attribute("d", re.compile("L"))

    word(page, "never").click()
    drag(page, ".lane.selected", up=24)
    marked(page, "never", "pitch=+4st")
    heard(page, "We", "never", "did")

    page.keyboard.press("+")
    marked(page, "never", "pitch=+4st volume=+1dB")
    page.keyboard.press("i")
    page.keyboard.type("stress did\n")
    marked(page, "did", "emphasis")
    page.keyboard.press("Escape")
    page.keyboard.press("ControlOrMeta+z")
    expect(word(page, "did")).not_to_have_class(re.compile("marked"))
    page.get_by_label("Narrator").select_option("reed")
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    saved(page)

    page.reload()
    marked(page, "never", "pitch=+4st volume=+1dB")
    expect(page.get_by_label("Narrator")).to_have_value("reed")
    download(page, "Download as Markdown").save_as(tmp_path / "a.md")
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="WAV").check()
    exported = download(page, "Export")
    assert exported.suggested_filename == "Go home.wav"
    assert command("speak", tmp_path / "a.md", "-o", tmp_path / "a.wav")[0] == 0
    assert np.array_equal(soundfile.read(exported.path())[0], soundfile.read(tmp_path / "a.wav")[0])


def test_every_mark_can_be_set_from_the_keyboard_behind_an_api_key(serve, humming, visit):
    page = visit(serve(access=Access("sesame")), http_credentials={"username": "", "password": "sesame"})
    paste(page, "We saw Siobhan. 这一行字。")
    for key in ("ArrowRight", "Shift+ArrowRight", "ArrowUp", "ArrowUp", "ArrowUp", ".", "-", "p"):
        page.keyboard.press(key)
    marked(page, "saw", "pitch=+3st volume=-1dB length=1.1 pause=150ms")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("sshiv awn\n")
    marked(page, "Siobhan", 'say="shiv awn"')
    for key in ("Escape", "PageDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    page.keyboard.type("sxing2\n")
    marked(page, "行", "pinyin=xing2")
    for key in ("Escape", "v", "ArrowDown"):
        page.keyboard.press(key)
    marked(page, "行", "voice=viola pinyin=xing2")
    for key in ("Escape", "Home", "Shift+ArrowRight", "Delete"):
        page.keyboard.press(key)
    expected = 'We saw [Siobhan]{say="shiv awn"}. 这一[行]{voice=viola pinyin=xing2}字。\n'
    assert markdown(page) == expected
    page.get_by_role("button", name="Undo").click()
    marked(page, "We", "pitch=+3st volume=-1dB length=1.1")
    page.get_by_role("button", name="Redo").click()
    assert markdown(page) == expected


def test_a_range_a_length_and_a_volume_can_be_dragged(fake, visit):
    page = visit(fake)
    paste(page, "We saw them go.")
    word(page, "saw").drag_to(word(page, "them"))
    expect(page.locator("#chosen")).to_have_text("saw them")
    drag(page, ".lane.selected", right=140)
    marked(page, "them", "length=2")
    drag(page, "#volume", right=-200)
    assert markdown(page) == "We [saw them]{volume=-24dB length=2} go.\n"


def test_html_stays_text_and_errors_lose_nothing(fake, visit):
    page = visit(fake)
    html = '<img src=x onerror="window.ran=1"> <script>window.ran=1</script> & <b>bold</b>'
    upload(page, "<i>name.txt", html)
    expect(page.locator("#sheet .block p").first).to_have_text(html)
    expect(page.locator("#name")).to_have_text("<i>name")
    word(page, "bold").click()
    page.get_by_label("Instruction").fill("<u>like a pirate")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#notice")).to_contain_text("<u>like a pirate")
    expect(page.get_by_label("Instruction")).to_have_value("<u>like a pirate")
    assert not page.locator("#sheet img, #sheet script, b, i, u").count()
    assert page.evaluate("window.ran") is None

    page.get_by_role("button", name="Text", exact=True).click()
    page.locator("#markdown").fill(wrong := "Fine.\n\nSo [bad]{pitch=99}.")
    expect(page.locator("#source-fault")).to_contain_text("Line 3, column 9")
    saved(page)
    page.reload()
    expect(page.locator("#markdown")).to_have_value(wrong)
    page.get_by_role("button", name="Direct", exact=True).click()
    expect(page.locator("#sheet .fault")).to_contain_text("out of range")
    expect(word(page, "Fine")).to_be_visible()
    assert markdown(page) == wrong
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#sheet .block p").first).to_have_text(html)


def test_an_edit_in_a_book_sends_only_the_text_around_it(fake, visit):
    page = visit(fake)
    chapters = (
        f"## Part {n}\n\n" + f"Here is line {n}, and it goes on for a while.\n\n" * 50 for n in range(60)
    )
    upload(page, "book.md", book := "".join(chapters))
    page.get_by_role("navigation").get_by_role("button", name="Part 40").click()
    word(page, "40").click()
    sizes = []
    page.on("request", lambda request: sizes.append(len(request.post_data or "")))
    page.keyboard.press("ArrowDown")
    heard(page, "Part", "40")
    page.get_by_role("button", name="Text", exact=True).click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text("## Added\n\nNew words.")
    page.get_by_role("button", name="Next chapter").click()
    expect(page.locator("#markdown")).to_have_value("## Added\n\nNew words.\n\n")
    assert max(sizes) < len(book) / 20
    saved(page)
    page.reload()
    expect(word(page, "Added")).to_be_visible()
    edited = book.replace("Part 40", "Part [40]{pitch=-1st}").replace(
        "## Part 41", "## Added\n\nNew words.\n\n## Part 41"
    )
    assert markdown(page) == edited


def test_two_tabs_and_another_text_lose_no_work(fake, visit):
    def choose(page, text):
        page.bring_to_front()
        word(page, text).click()

    one = visit(fake)
    paste(one, "Red sky. Blue sea.")
    saved(one)
    two = visit(fake)
    choose(two, "Red")
    two.keyboard.press("ArrowUp")
    marked(one, "Red", "pitch=+1st")

    # As if both had written at the same moment.
    one.evaluate("() => { BroadcastChannel.prototype.postMessage = () => {}; }")
    choose(one, "sky")
    one.keyboard.press("ArrowUp")
    marked(one, "sky", "pitch=+1st")
    saved(one)
    choose(two, "sea")
    two.keyboard.press("ArrowDown")
    expect(two.locator("#notice")).to_contain_text("Red sky (copy)")
    saved(two)

    two.close()
    one.bring_to_front()
    one.locator("#open").click()
    paste(one, "Something else.")
    for name, kept in (("Red sky", ["Red", "sky"]), ("Red sky (copy)", ["Red", "sea"])):
        one.locator("#open").click()
        one.locator("#works").get_by_text(name, exact=True).click()
        expect(one.locator("#sheet .marked")).to_have_text(kept)


def test_an_export_shows_progress_and_can_be_cancelled(fake, humming, visit, eventually):
    page = visit(fake)
    paste(page, "Start here.\n\n" + "More.\n\n" * 30 + "Halt.\n\n" + "More.\n\n" * 9 + "Finish.")
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="M4B").check()
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.locator("#export-status")).to_have_text(re.compile(r"Speaking… [5-7]\d%"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#export-status")).to_have_text("Cancelled")
    eventually(lambda: any(job.stopped for job in fake.queue._jobs))
    humming.go.set()
    assert download(page, "Export").path().read_bytes()[4:12] == b"ftypM4B "


def test_a_book_keeps_its_title_and_its_cover(fake, visit, tmp_path):
    Image.new("RGB", (30, 40), "teal").save(cover := tmp_path / "cover.png")
    speech = tenuto.Narrator().speak("Chapter 1\n\nGo home.")
    speech.save(Output(book := tmp_path / "file.epub", title="The Way Home", cover=cover))
    page = visit(fake)
    expect(page.locator("#opening")).to_be_visible()
    page.locator("#file").set_input_files(book)
    expect(page.locator("#name")).to_have_text("The Way Home")
    saved(page)
    page.reload()
    expect(word(page, "home")).to_be_visible()
    page.get_by_role("button", name="Export audio").click()
    page.get_by_role("radio", name="M4B").check()
    assert cover.read_bytes() in download(page, "Export").path().read_bytes()


def test_an_edit_leaves_the_other_sentences_and_their_curves_alone(fake, visit):
    page = visit(fake)
    paste(page, "Red sky. Blue sea.\n\nGreen land.")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(6)
    word(page, "sky").click()
    asked = []
    page.on("request", lambda x: x.method == "POST" and asked.append(x.url.rpartition("/")[2]))
    page.keyboard.press("ArrowUp")
    heard(page, "Red", "sky")
    page.keyboard.press("Escape")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(6)
    assert asked == ["mark", "hear"]


def test_a_sentence_in_parts_plays_through_and_from_any_word(fake, visit):
    page = visit(fake)
    paste(page, "Red [sky]{voice=reed} at night.")
    word(page, "at").click()
    page.keyboard.press("Enter")
    heard(page, "Red", "sky", "at", "night")
    page.keyboard.press("Space")
    heard(page, "at", "night")
    expect(page.locator(".word .curve:not(.stale)")).to_have_count(4)


def test_the_page_speaks_chinese_to_a_chinese_browser_and_fits_a_phone(fake, visit):
    page = visit(fake, locale="zh-CN", viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.get_by_role("button", name="试用示例").click()
    word(page, "真").click()
    expect(page.get_by_role("slider", name="音高")).to_have_attribute("aria-valuetext", "+3 半音")
    for name in ("导出音频", "播放", "撤销"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_what_is_left_out_is_said_listed_and_can_be_kept(visit, fake):
    text = b"It rained.[^1]\n\n[^1]: For <b>three</b> days.\n"
    file = {"name": "a.md", "mimeType": "text/markdown", "buffer": text}
    page = visit(fake)
    expect(page.locator("#opening")).to_be_visible()
    page.locator("#file").set_input_files(file)
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    page.get_by_text(re.compile(r"^Left out \d words \(.*note: 1\).*Read notes")).click()
    expect(page.locator("#left-out dl")).to_contain_text("days.")
    expect(page.locator("#sheet .note")).to_contain_text("days.")
    page.locator("#open").click()
    page.locator("#notes").check()
    page.locator("#file").set_input_files(file)
    expect(page.get_by_role("option", name="days")).to_be_visible()
    expect(page.locator("#left-out dl")).not_to_contain_text("days.")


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
