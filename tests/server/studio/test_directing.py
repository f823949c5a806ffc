"""The controls, the keys and the pointer."""

import re

import pytest
from playwright.sync_api import expect

LINES = "".join(f"Here is line {number} of it.\n\n" for number in range(40))


def test_every_offered_voice_can_be_given_to_a_line(fake, visit):
    page = visit(fake)
    page.paste('"Good morning," said Tom.')
    page.word("Good").click()
    page.press("Shift+ArrowRight")
    voices = [each["name"] for each in fake.http.get("/studio/voices").json()]
    assert {"celesta", "tabor"} < set(voices)
    for voice in voices[:24]:
        page.locator("#voice").select_option(voice)
        page.marked("morning", f"voice={voice}")


def test_a_pause_starts_from_the_natural_one_which_is_shown_drawn_and_replayed(fake, visit):
    page = visit(fake)
    page.paste("Red sky. Blue sea.\n\nGreen land.")
    page.word("sky").click()
    page.press("p")
    page.marked("sky", "pause=600ms")
    page.heard("Red", "sky", "Blue", "sea")
    page.press("o")
    expect(page.word("sky")).not_to_have_class(re.compile("marked"))
    expect(page.locator("#pause")).to_have_attribute("aria-valuetext", "Natural · 450 ms")
    expect(page.locator(".rest").last).to_have_text("450 ms")
    page.word("sea").click()
    page.press("o")
    page.marked("sea", "pause=650ms")
    page.button("Back to the natural pause").click()
    expect(page.locator("#pause")).to_have_attribute("aria-valuetext", "Natural · 800 ms")


def test_a_pronunciation_is_kept_without_enter_and_undone_like_any_mark(fake, visit):
    page = visit(fake)
    page.paste("We saw Weena's cat.")
    page.word("cat").click()
    page.keyboard.type("skit\n")
    page.marked("cat", "say=kit")
    page.locator("#spelling").click()
    page.press("ControlOrMeta+z")
    assert page.stored() == "We saw Weena's cat.\n"
    expect(page.locator("#spelling")).to_have_value("")

    page.word("Weena's").click()
    page.keyboard.type("swayna")
    page.word("saw").click()
    assert page.stored() == """We saw [Weena's]{say="wayna's"} cat.\n"""
    expect(page.locator("#chosen")).to_have_text("saw")
    expect(page.locator("#spelling")).to_have_value("")


def test_one_character_of_a_words_pinyin_is_edited_alone(fake, visit):
    page = visit(fake)
    page.paste('他去[银行]{pinyin="yin2 xing2"}了。')
    page.word("行").click()
    expect(page.locator("#spelling")).to_have_value("xing2")
    page.locator("#spelling").fill("hang2")
    page.press("Enter")
    assert page.stored() == "他去[银]{pinyin=yin2}[行]{pinyin=hang2}了。\n"


def test_an_instruction_acts_on_the_selection_and_the_panel_shows_it(fake, visit):
    page = visit(fake)
    page.paste("We never did.")
    page.word("never").click()
    page.keyboard.type("islow down and stress it\n")
    assert page.stored() == "We [never]{rate=0.8 emphasis} did.\n"
    expect(page.get_by_role("slider", name="Rate")).to_have_attribute("aria-valuetext", "0.8×")
    expect(page.get_by_role("slider", name="Emphasis")).to_have_attribute("aria-valuetext", "+1")


def test_a_notice_covers_no_text_and_goes_with_its_cause(fake, visit):
    page = visit(fake)
    page.paste("We never did.")
    page.word("never").click()
    page.keyboard.type("ilike a pirate\n")
    notice = page.locator("#notice")
    expect(notice).to_contain_text("pirate")
    sheet = page.locator("#sheet").bounding_box()
    assert notice.bounding_box()["y"] >= sheet["y"] + sheet["height"] - 1
    page.word("did").click()
    expect(notice).to_be_hidden()
    page.stop_server()
    page.press("ArrowUp")
    expect(notice).to_contain_text("does not answer")
    page.start_server()
    expect(notice).to_be_hidden()


def test_an_export_that_is_refused_goes_to_the_place(fake, visit):
    page = visit(fake)
    page.upload("a.md", "## A\n\nFine.\n\n## B\n\nFine.\n\n😀 So [bad]{pitch=99}.\n")
    page.button("Export audio").click()
    page.button("Export").click()
    expect(page.locator("#notice")).to_contain_text("out of range")
    expect(page.locator("#markdown")).to_be_focused()
    assert page.evaluate("markdown.value.slice(markdown.selectionStart)") == "{pitch=99}.\n"


def test_space_plays_after_any_control_and_a_click_outside_clears_the_selection(fake, visit):
    page = visit(fake)
    page.paste("Red sky. Blue sea.")
    page.word("Blue").click()
    for use, words in [
        (lambda: page.locator("#volume").click(), ["Blue", "sea"]),
        (lambda: page.button("Undo").click(), ["Blue", "sea"]),
        (lambda: page.locator("#instruction").press_sequentially("louder\n"), ["Blue", "sea"]),
    ]:
        use()
        page.heard(*words)
        page.press("Space")
        page.heard(*words)
    assert page.stored() == "Red sky. [Blue]{volume=+5dB} sea.\n"
    page.locator("#sheet").click(position={"x": 10, "y": 300})
    expect(page.locator("[aria-selected=true].word")).to_have_count(0)


def test_while_playing_a_click_jumps_and_a_scroll_is_left_alone(fake, visit):
    page = visit(fake)
    page.paste(LINES + "Last words.")
    page.press("Space")
    page.wait_for_function("() => lit.length")
    bottom = page.evaluate("(sheet.scrollTop = sheet.scrollHeight, lit.splice(0), sheet.scrollTop)")
    page.wait_for_function("() => lit.length > 2")
    assert page.evaluate("sheet.scrollTop") == bottom > 0
    page.word("Last").click()
    expect(page.locator("#play")).to_have_accessible_name("Play")
    assert page.evaluate("lit").count("39") == 0
    assert page.evaluate("lit.slice(-2)") == ["Last", "words"]


def test_the_place_is_kept_and_texts_can_be_told_apart_renamed_and_deleted(fake, visit):
    page = visit(fake)
    page.upload("book.md", f"## A\n\nApples.\n\n## B\n\n{LINES}")
    page.button("Next chapter").click()
    page.word("30").evaluate("(word) => word.closest('.block').scrollIntoView()")
    page.wait_for_function("() => JSON.parse(Object.values(localStorage)[0]).offset > 500")
    page.reload()
    expect(page.word("30")).to_be_in_viewport()

    page.locator("#open").click()
    page.upload("book.md", "Cherries.\n")
    page.stored()
    page.locator("#open").click()
    expect(page.locator(".work strong")).to_have_text(["book (2)", "book"])
    page.once("dialog", lambda dialog: dialog.accept("Fruit"))
    page.button("Rename “book”").click()
    page.once("dialog", lambda dialog: dialog.accept())
    expect(page.button("Rename “Fruit”")).to_be_visible()
    page.button("Delete “book (2)”").click()
    expect(page.locator(".work strong")).to_have_text(["Fruit"])
    expect(page.locator(".word")).to_have_count(0)
    page.locator(".work", has_text="Apples").click()
    expect(page.word("30")).to_be_in_viewport()


@pytest.mark.parametrize(("width", "height"), [(667, 375), (320, 568)])
def test_a_phone_has_room_for_the_text_and_can_select_several_words(fake, visit, width, height):
    page = visit(fake, viewport={"width": width, "height": height}, has_touch=True, is_mobile=True)
    page.upload("A rather long name for a book.md", "We saw them go away.\n")
    page.word("saw").tap()
    assert page.locator("#sheet").bounding_box()["height"] > 240
    for button in page.locator(":is(#bar, #transport) button:visible").all():
        box = button.bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= width
    page.button("Also select the word after").tap()
    expect(page.locator("#chosen")).to_have_text("saw them")

    finger = page.context.new_cdp_session(page.page)
    for kind, word in (("touchStart", "them"), ("touchMove", "go"), ("touchMove", "away")):
        box = page.word(word).bounding_box()
        finger.send(
            "Input.dispatchTouchEvent",
            {"type": kind, "touchPoints": [{"x": box["x"] + 9, "y": box["y"] + 9}]},
        )
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#chosen")).to_have_text("saw them go away")
