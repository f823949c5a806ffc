"""One Chromium for all the tests, and a tab that is driven as a user would drive it."""

import json
import re
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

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
# The open work's text, straight from the browser's store.
STORED = """() => new Promise((resolve) => {
  indexedDB.open("tenuto-studio").onsuccess = ({ target: { result: database } }) => {
    database.transaction("works").objectStore("works").get(location.hash.slice(1)).onsuccess = ({ target }) => {
      database.close();
      resolve(target.result?.blocks.map((block) => block.text).join(""));
    };
  };
})"""


class Tab:
    """A Playwright page, with the steps that the tests share."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def button(self, name):
        return self.get_by_role("button", name=name, exact=True)

    def paste(self, text):
        self.get_by_label("Or paste a text").fill(text)
        self.button("Open text").click()
        self.opened()

    def upload(self, name, text):
        expect(self.locator("#opening")).to_be_visible()
        data = text if isinstance(text, bytes) else text.encode()
        self.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})
        self.opened()

    def opened(self):
        expect(self.locator("#opening")).to_be_hidden()
        expect(self.locator("#waiting")).to_be_hidden()

    def word(self, text):
        return self.locator("#sheet:not([aria-busy=true]) .word", has_text=re.compile(f"^{text}$")).first

    def marked(self, text, marks):
        expect(self.word(text)).to_have_attribute("title", marks)

    def heard(self, *words):
        """Waits until just these words have been lit, in order, and the player has stopped."""
        self.wait_for_function("(count) => lit.length >= count", arg=len(words))
        expect(self.locator("#play")).to_have_accessible_name("Play")
        assert self.evaluate("lit.splice(0)") == list(words)

    def stored(self):
        expect(self.locator("#saved")).to_have_text("Saved")
        return self.evaluate(STORED)

    def download(self, button):
        with self.expect_download() as started:
            self.button(button).click()
        return started.value

    def markdown(self):
        return self.download("Download as Markdown").path().read_text("utf-8")

    def tool(self, name):
        self.get_by_role("tab", name=name).click()

    def stop_server(self):
        """To the page, every call is refused as if nothing listened. The page itself still loads."""
        self.route(re.compile("/studio/(?!static)"), lambda route: route.abort("connectionrefused"))

    def start_server(self):
        self.unroute_all(behavior="ignoreErrors")

    def plant(self, path):
        """Puts what another version of the page stored into this browser."""
        script = """(stores) => new Promise((resolve) => {
          indexedDB.open("tenuto-studio").onsuccess = ({ target: { result: database } }) => {
            const transaction = database.transaction(Object.keys(stores), "readwrite");
            for (const name in stores) stores[name].forEach((each) => transaction.objectStore(name).put(each));
            transaction.oncomplete = resolve;
          };
        }).then(() => {})"""
        expect(self.locator("#opening")).to_be_visible()
        self.evaluate(script, json.loads(path.read_text("utf-8")))


_RUNNING = ExitStack()


@cache
def _launched(path):
    quiet = ["background-networking", "component-update", "sync", "quic", "gpu"]
    playwright = _RUNNING.enter_context(sync_playwright())
    _RUNNING.callback(_launched.cache_clear)
    return playwright.chromium.launch(executable_path=path, args=[f"--disable-{each}" for each in quiet])


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """Playwright holds this thread's event loop, so it must not outlast this folder's tests."""
    if nextitem is None or nextitem.path.parent != item.path.parent:
        _RUNNING.close()


@pytest.fixture
def browser(program):
    return _launched(program("chromium", "chromium-browser", "google-chrome"))


@pytest.fixture
def visit(browser):
    """Opens a tab. Afterwards, no script may have failed, and no request may have left the server."""
    contexts, faults = [], []

    def tab(server, **options):
        origin = f"http://127.0.0.1:{server.port}/"
        if not contexts:
            context = browser.new_context(**{"locale": "en-US", "reduced_motion": "reduce", **options})
            contexts.append(context)
            context.add_init_script(WATCH)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            context.on(
                "request", lambda x: x.url.removeprefix("blob:").startswith(origin) or faults.append(x.url)
            )
        page = contexts[0].new_page()
        page.set_default_timeout(60_000)
        page.goto(origin)
        return Tab(page)

    yield tab
    for context in contexts:
        context.close()
    assert not faults
