"""Whatever the user and the server do, the saved text is the one that the user made."""

import random
import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("undo", ["keys", "menu"])
def test_undo_in_the_text_view_takes_back_a_mark_made_in_the_other(fake, visit, undo):
    page = visit(fake)
    page.paste("First one.\n\nSecond one.")
    page.button("Text").click()
    page.press("ControlOrMeta+a")
    page.keyboard.insert_text("Just a line.")
    page.button("Direct").click()
    page.word("line").click()
    page.press("ArrowUp")
    page.marked("line", "pitch=+1st")
    page.button("Text").click()
    if undo == "keys":
        page.press("ControlOrMeta+z")
    else:
        page.evaluate("""document.getElementById("markdown").dispatchEvent(
          new InputEvent("beforeinput", { inputType: "historyUndo", cancelable: true }))""")
    expect(page.locator("#markdown")).to_have_value("Just a line.")
    assert page.stored() == "Just a line."


def test_undoing_what_was_typed_shows_the_whole_chapter_again(fake, visit):
    page = visit(fake)
    page.paste(text := "One.\n\nTwo.\n\nThree.\n")
    page.button("Text").click()
    page.press("ControlOrMeta+End")
    page.keyboard.type("More.\nAnd more.")
    page.button("Undo").click()
    expect(page.locator("#markdown")).to_have_value(text + "More.\n")
    page.button("Undo").click()
    page.button("Undo").click()
    expect(page.locator("#markdown")).to_have_value(text)
    assert page.stored() == text


def test_without_the_server_no_words_of_another_text_or_chapter_are_shown(fake, visit):
    page = visit(fake)
    page.upload("old.md", "## A\n\nApples.\n\n## B\n\nBerries.\n")
    page.locator("#open").click()
    page.upload("new.md", "Cherries.\n")
    page.stored()
    page.reload()
    page.word("Cherries").click()

    page.stop_server()
    page.locator("#open").click()
    page.locator(".work", has_text="Apples").click()
    expect(page.locator("#failure")).to_contain_text("does not answer")
    expect(page.locator("#name")).to_have_text("old")
    expect(page.locator(".word")).to_have_count(0)
    page.press("ArrowRight", "ArrowUp")
    page.start_server()
    page.word("Apples").click()
    page.press("ArrowUp")
    assert page.stored() == "## A\n\n[Apples]{pitch=+1st}.\n\n## B\n\nBerries.\n"

    held = []
    page.route("**/studio/read", lambda route: held.append(route))
    page.button("Next chapter").click()
    expect(page.get_by_text("Loading…")).to_be_visible()
    expect(page.locator(".word")).to_have_count(0)
    while not held:
        page.evaluate("0")
    held[0].continue_()
    expect(page.word("Berries")).to_be_visible()


def test_the_download_is_the_whole_text_and_needs_no_server(fake, visit):
    front = "---\ntitle: A # draft\ntags: [x]\n"
    rest = "---\n\nSee [this](a.html).[^1] <!-- check -->\n\n[^1]: A note.\n"
    page = visit(fake)
    page.upload("a.md", front + rest)
    page.get_by_label("Narrator", exact=True).select_option("reed")
    page.stored()
    page.stop_server()
    assert page.markdown() == f"{front}voice: reed\n{rest}"


def test_a_text_that_another_tab_deletes_says_so_and_can_be_kept(fake, visit):
    one = visit(fake)
    one.paste("Blue sea.")
    one.locator("#open").click()
    one.paste("Red sky.")
    one.stored()
    one.locator("#open").click()
    expect(one.locator(".work")).to_have_count(2)
    two = visit(fake)
    two.on("dialog", lambda dialog: dialog.accept())
    two.locator("#open").click()
    two.button("Delete “Red sky”").click()
    expect(one.locator("#saved")).to_have_text("Not saved")
    expect(one.locator(".work")).to_have_count(1)

    two.evaluate("() => { BroadcastChannel.prototype.postMessage = () => {}; }")  # as if the word came late
    two.button("Delete “Blue sea”").click()
    expect(two.locator(".work")).to_have_count(0)
    one.bring_to_front()
    one.once("dialog", lambda dialog: dialog.accept())
    one.locator(".work").click()
    expect(one.locator("#opening-fault")).to_have_text("That text has been deleted.")
    one.press("Escape")
    expect(one.locator("#unkept")).to_contain_text("deleted in another tab")
    one.button("Save it again").click()
    assert one.stored() == "Red sky.\n"


def test_a_tab_that_looks_on_does_not_disturb_one_that_types(fake, visit):
    one = visit(fake)
    one.paste("Red sky.")
    one.stored()
    two = visit(fake)
    expect(two.word("sky")).to_be_visible()
    one.button("Text").click()
    for word in ("Blue", "Green"):
        one.press("ControlOrMeta+End")
        one.keyboard.insert_text(f"\n{word}.\n")
        expect(two.word(word)).to_be_visible()
    assert one.stored() == "Red sky.\n\nBlue.\n\nGreen.\n"
    expect(one.locator("#name")).to_have_text("Red sky")


def test_a_choice_for_words_that_another_tab_has_moved_marks_no_others(fake, visit):
    one = visit(fake)
    one.paste("Red sky.")
    one.word("Red").click()
    one.locator("#try-voice").click()
    one.locator("#voice-rows [value=reed]").check()
    two = visit(fake)
    two.button("Text").click()
    two.locator("#markdown").fill(text := "Big red sky.")
    expect(one.word("Big")).to_be_attached()
    one.evaluate("document.getElementById('voice-form').requestSubmit()")
    expect(one.locator("#notice")).to_contain_text("changed in the meantime")
    assert one.stored() == text


def test_a_chapter_that_ends_without_a_blank_line_keeps_its_caret_and_shows_its_fault(fake, visit):
    page = visit(fake)
    page.get_by_label("Or paste a text").fill("Not yet opened.")
    page.upload("a.md", "## A\nSo [bad]{pitch=99}.\n## B\nFine.\n")
    page.button("Text").click()
    expect(page.locator("#source-fault")).to_contain_text("out of range")
    page.evaluate("markdown.setSelectionRange(7, 7)")
    page.press("ControlOrMeta+z")  # which only draws again
    assert page.evaluate("markdown.selectionStart") == 7
    expect(page.locator("#pasted")).to_have_value("Not yet opened.")


@pytest.mark.parametrize("leave", ["show-direct", "play"])
def test_a_late_answer_about_a_new_chapter_leaves_the_text_view_as_it_is(fake, visit, leave):
    page = visit(fake)
    page.upload("a.md", "## A\n\nApples.\n")
    page.button("Text").click()
    page.press("ControlOrMeta+End")
    page.keyboard.insert_text("\n## B\n\nBerries.\n")
    held = []
    page.route("**/studio/split", lambda route: held.append(route))
    page.evaluate("(id) => document.getElementById(id).click()", leave)
    while not held:
        page.evaluate("0")
    page.button("Text").click()
    page.evaluate("markdown.focus(), markdown.setSelectionRange(6, 12)")
    with page.expect_request_finished(lambda request: request.url.endswith("/read")):
        for route in held:
            route.continue_()
    page.keyboard.insert_text("Apricots")
    expect(page.locator("#markdown")).to_have_value(text := "## A\n\nApricots.\n\n## B\n\nBerries.\n")
    assert page.stored() == text


def test_an_undo_in_another_chapter_shows_it_without_waiting_for_a_sound_that_is_slow_to_come(fake, visit):
    page = visit(fake)
    page.route("**/studio/hear", lambda route: None)
    page.upload("a.md", "## A\n\nApples.\n\n## B\n\nBerries.\n")
    page.word("Apples").click()
    page.press("ArrowUp")
    page.marked("Apples", "pitch=+1st")
    page.button("Next chapter").click()
    page.stored()
    page.reload()  # which forgets the first chapter's words
    expect(page.word("Berries")).to_be_visible()
    page.press("ControlOrMeta+z")
    expect(page.word("Apples")).to_be_visible()


class Model:
    """A text and its history, and the user who changes them. Every word of the text is different."""

    def __init__(self, page, rng):
        self.page, self.rng = page, rng
        self.words = (f"{a}{b}{c}o" for a in "bdfgklmnprstvz" for b in "aeiou" for c in "bdglmnprst")
        chapters = (f"## {self.line()}" + "".join(self.line() for _ in range(3)) for _ in range(3))
        # The comment makes a chapter long enough for its history to be kept as differences.
        self.text = f"<!-- {'long ' * 250}-->\n\n" + "".join(chapters)
        self.undos, self.redos, self.is_typing, self.is_up = [], [], False, True
        page.upload("a.md", self.text)

    def line(self):
        return f"{next(self.words)} {next(self.words)}.\n\n"

    def become(self, text):
        self.undos, self.redos, self.text = [*self.undos, self.text], [], text

    def click(self, name):
        self.page.evaluate("(id) => document.getElementById(id).click()", name)

    def edit(self):
        return self.type() if self.is_typing else self.mark()

    def type(self):
        shown = self.page.input_value("#markdown")
        assert self.text.count(shown) == 1
        starts = [0, *(found.end() for found in re.finditer("\n\n", shown))]
        first = self.rng.randrange(1, len(starts))
        start, end = starts[first], starts[min(first + self.rng.randrange(3), len(starts) - 1)]
        new = self.rng.choice(["", "", "## "]) + self.line()
        self.page.evaluate(
            "(range) => (area => (area.focus(), area.setSelectionRange(...range)))(markdown)", [start, end]
        )
        self.page.keyboard.insert_text(new)
        self.page.evaluate("markdown.dispatchEvent(new InputEvent('beforeinput'))")  # ends the run
        self.become(self.text.replace(shown, shown[:start] + new + shown[end:]))

    def mark(self):
        self.page.wait_for_function("() => sheet.getAttribute('aria-busy') === 'false'", polling=10)
        words = self.page.locator(".word").all_text_contents()
        assert words or not self.is_up
        assert all(word in self.text for word in words)
        if not (plain := [word for word in words if f"[{word}]" not in self.text]):
            return
        self.page.word(word := self.rng.choice(plain)).dispatch_event("pointerdown")
        self.page.focus("#sheet")
        self.page.press("ArrowUp")
        if self.is_up:
            self.become(self.text.replace(word, f"[{word}]{{pitch=+1st}}"))

    def undo(self, key="z"):
        source, target = (self.undos, self.redos) if key == "z" else (self.redos, self.undos)
        self.page.press(f"ControlOrMeta+{key}")
        if source:
            target.append(self.text)
            self.text = source.pop()

    def redo(self):
        self.undo("y")

    def switch(self):
        self.is_typing = not self.is_typing
        self.click("show-text" if self.is_typing else "show-direct")

    def turn(self):
        self.click(self.rng.choice(["next", "previous"]))

    def reload(self):
        self.page.reload()
        expect(self.page.locator("#name")).to_have_text("a")

    def stop_or_start(self):
        self.is_up = not self.is_up
        self.page.start_server() if self.is_up else self.page.stop_server()
        if self.is_up:
            expect(self.page.locator("#waiting")).to_be_hidden()


def test_the_saved_text_is_always_that_of_a_simple_model(fake, visit):
    page = visit(fake)
    # Nothing here is heard, and speech would take most of the time.
    page.context.add_init_script(
        mute
        := "(real => fetch = (url, ...rest) => /hear$/.test(url) ? new Promise(() => {}) : real(url, ...rest))(fetch)"
    )
    page.evaluate(mute + " && 0")
    model = Model(page, rng := random.Random(19))
    weights = {"edit": 36, "undo": 20, "redo": 10, "switch": 16, "turn": 9, "reload": 3, "stop_or_start": 6}
    done = []
    for action in rng.choices(list(weights), list(weights.values()), k=300):
        done.append(action)
        getattr(model, action)()
        assert page.stored() == model.text, done
    assert all(done.count(action) >= 5 for action in weights)
    assert page.markdown() == model.text
