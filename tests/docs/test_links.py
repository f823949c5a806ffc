"""The manual's links lead somewhere, and every page can be reached from the README."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from .manual import PAGES, ROOT, inline


def links(page):
    """Each relative link's file and anchor."""
    for token in inline(page):
        url = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "none:")
        if not url.scheme:
            path = (ROOT / page).parent / unquote(url.path) if url.path else ROOT / page
            yield path.resolve().relative_to(ROOT.resolve()).as_posix(), unquote(url.fragment)


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for token, title in pairwise(PAGES[page]) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not (ROOT / file).exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert PAGES.keys() - {file for file, _ in links("README.md")} == {"README.md"}


@pytest.mark.parametrize("page", ["docs/development/architecture.md", "docs/development/testing.md"])
def test_the_files_that_developers_are_sent_to_exist(page):
    codes = (token.content for token in inline(page) if token.type == "code_inline")
    paths = [code for code in codes if re.fullmatch(r"([a-z_0-9]+/)+([a-z_0-9]+\.[a-z]+)?", code)]
    assert paths
    assert not [
        path for path in paths if not any((top / path).exists() for top in (ROOT, ROOT / "src/tenuto"))
    ]
