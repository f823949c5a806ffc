"""The pages of the manual, parsed."""

import tomllib
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PAGES = {
    path.relative_to(ROOT).as_posix(): MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}


def inline(page):
    """The links, images, code spans and text of a page."""
    return [child for token in PAGES[page] if token.type == "inline" for child in token.children]
