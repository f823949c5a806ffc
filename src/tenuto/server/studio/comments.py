"""Text that a file's reader left out, kept in Markdown as a comment."""

import re
from html import escape, unescape

from tenuto.script import LeftOut

_COMMENT = re.compile(r"<!-- ?(?:left out \((?P<reason>[^)]*)\): ?)?(?P<text>.*?) ?-->")


def comment_for(reason: str, text: str) -> str:
    def hidden(words: str, signs: str) -> str:
        escaped = escape(" ".join(words.split()), quote=False)
        return re.sub(f"[{signs}]|(?<=-)-", lambda sign: f"&#{ord(sign[0])};", escaped)

    # A reader looks for code and footnotes even inside a comment.
    return f"<!-- left out ({hidden(reason, '`^)')}): {hidden(text, '`^')} -->"


def unwrapped(item: LeftOut) -> tuple[str, str]:
    """Its reason and its words, as they were before they became a comment."""
    if item.reason == "comment" and (found := _COMMENT.fullmatch(item.text)):
        return unescape(found["reason"] or item.reason), unescape(found["text"])
    return item.reason, item.text
