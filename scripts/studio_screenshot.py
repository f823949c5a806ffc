"""Takes docs/studio.png. Start `tenuto serve`, and give the address that it prints."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

# Lewis Carroll's opening (1865), shortened.
TEXT = """\
## Down the Rabbit-Hole

Alice was beginning to get [very]{pitch=+4st length=1.4} tired of sitting by her sister.
“And what is the [use]{emphasis} of a book,” said Alice, “without pictures?”

“Oh dear! I shall be late!” said the Rabbit.

## The Pool of Tears

“Curiouser and curiouser!” cried Alice.

## A Caucus-Race

They were indeed a queer-looking party.
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    url = parser.parse_args().url
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 760}, locale="en-US")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(url)
        file = {"name": "Alice in Wonderland.md", "mimeType": "text/markdown", "buffer": TEXT.encode()}
        expect(page.locator("#opening")).to_be_visible()
        page.locator("#file").set_input_files(file)
        page.get_by_role("tab", name="Cast").click()
        page.get_by_role("button", name="Find the characters").click()
        page.locator("#speakers .row").first.click()
        expect(page.locator(".line").first).to_be_visible()
        expect(page.locator(".word:not(:has(path))")).to_have_count(0)
        page.get_by_role("option", name="very", exact=True).click()
        image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        Path(__file__).parents[1] / "docs/studio.png", optimize=True
    )
