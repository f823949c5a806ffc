"""Times an edit in the studio, in Chromium, from the key press to the start of its sound. Run it idle.

Each edit raises the pitch of a word in another sentence, so its take is never in the store. The first comes as soon as
the page has jumped to the word and selected it, or `--after` so many seconds, as a person's would. The second comes
once the sentence has been heard. Beside them is the wait for the first sound of the same sentence from kokoro-onnx,
streamed, warm and in process.
"""

import argparse
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import header, row
from playwright.sync_api import Page, expect, sync_playwright
from server import parsed_with_peer, peer_arrivals
from serving import serving

TARGET = 0.3  # seconds
LENGTHS = {"up to 15": range(16), "16 to 40": range(16, 41), "over 40": range(41, 10_000)}
CLOCK = """
addEventListener("keydown", (event) => (window.pressed = event.timeStamp, window.waited = null), true);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...given) {
  window.waited ??= performance.now() - pressed;
  return start.apply(this, given);
};
"""


class Trial(NamedTuple):
    book: str
    length: str
    language: str
    text: str
    first: float  # seconds
    next: float


def edit(page: Page) -> float:
    page.keyboard.press("ArrowUp")
    seconds = page.wait_for_function("() => window.waited").json_value() / 1000
    expect(page.locator(".lane.selected .curve:not(.stale)")).to_be_attached()
    time.sleep(1)  # a listener hears some of it before trying again
    return seconds


def trials(page: Page, book: Path, count: int, after: float) -> Iterator[Trial]:
    """In the book's middle chapter."""
    expect(page.locator("#opening")).to_be_visible()
    page.locator("#file").set_input_files(book)
    expect(page.locator("#opening")).to_be_hidden()
    expect(page.locator("#omitted-guide")).not_to_be_empty()  # the book has finished opening
    middle = page.locator("#chapter option").count() // 2
    page.locator("#chapter").select_option(index=middle)
    expect(page.locator("#chapters button").nth(middle)).to_have_attribute("aria-current", "true")
    expect(page.locator("#sheet")).to_have_attribute("aria-busy", "false")
    sentences = page.locator(".sentence")
    language = page.locator("#sheet").get_attribute("lang")[:2]
    sizes = sentences.evaluate_all("(all) => all.map((each) => each.querySelectorAll('.word').length)")
    for length, words in LENGTHS.items():
        found = [at for at, size in enumerate(sizes) if size in words]
        for at in found[:: max(len(found) // count, 1)][:count]:
            # On the page, a sentence's last punctuation belongs to the next.
            text = re.sub(r"^\W+", "", sentences.nth(at).text_content()) + {"en": ".", "zh": "。"}[language]
            sentences.nth(at).locator(".word").nth(sizes[at] // 2).click()
            time.sleep(after)
            yield Trial(book.name, length, language, text, edit(page), edit(page))


def spread(seconds: Sequence[float | None]) -> str:
    return "" if None in seconds else f"{statistics.median(seconds):.2f} / {max(seconds):.2f}"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("books", nargs="+", type=Path, help="in any format")
    arguments.add_argument("--sentences", type=int, default=4, help="of each length, in each book")
    arguments.add_argument("--after", type=float, default=0, help="seconds from selecting to the first edit")
    options = parsed_with_peer(arguments)
    expect.set_options(timeout=120_000)
    done: list[Trial] = []
    with (
        tempfile.TemporaryDirectory() as takes,
        serving(TENUTO_TAKES=takes) as server,
        sync_playwright() as playwright,
    ):
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for book in options.books:
            with browser.new_page(locale="en-US") as page:
                page.add_init_script(CLOCK)
                page.goto(server.url)
                done += trials(page, book, options.sentences, options.after)

    rows = defaultdict(list)
    peer = peer_arrivals([(each.language, each.text) for each in done], options)
    for trial, arrivals in zip(done, peer, strict=True):
        theirs = next((each.at for each in arrivals if each.onset is not None), None)
        rows[trial.book, trial.length].append((trial.first, trial.next, theirs))
    print("Medians, and the largest after the slash.\n")
    header("Book", "Words or characters", "Sentences", "First edit, s", "Next edit, s", "kokoro-onnx, s")
    for names, times in rows.items():
        row([*names, len(times), *map(spread, zip(*times, strict=True))])
    waits = [wait for each in done for wait in (each.first, each.next)]
    print(f"\n{sum(wait <= TARGET for wait in waits)} of {len(waits)} edits were heard within {TARGET} s.")


if __name__ == "__main__":
    main()
