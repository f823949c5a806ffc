"""What stands between words: punctuation in Kokoro's alphabet, note references, and what cannot be said."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tenuto.language.detection import HAN, LATIN

BLANK = "\ufffc"  # stands in for each character of a note reference

_RINGS = "①-⒇⓪-⓿❶-➓㉑-㉟㊱-㊿"
_RING = re.compile(f"[{_RINGS}]")
# A number in brackets is a word of its sentence, unless it clings to a stop, where no word stands.
_NOTE = re.compile(
    r"\[\^[\w-]{1,30}\]|(?<=[.,;:!?”’\"。，；！？])[⁰¹²³⁴-⁹]++(?![/⁄])"
    r"|(?:(?<=[^\]\s][.,;!?。！？])|(?<=[.,!?。！？][”’\")）]))(?:\[\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\]|〔\d{1,3}〕)++"
)
_AFTER_STOP = re.compile(r"[.!?。！？][”’\")）」』]?\Z")
# The last character of a word that a circled number may label or follow: 按钮①, 方案①, 选①.
_LABELLED = (
    "第图圖表式见見选選和与與及或是为為按将將把从從到在由用做如即有对對比骤驟项項钮鈕键鍵关關案法号號件题題例句段点點"
    "线線区區域置位组組类類型格栏欄页頁层層器管头頭孔板阀閥节節款条條目况況验驗应應程论論因料品液物"
)
_MID_CLAUSE = re.compile(
    rf"(?<=[{HAN}])(?<![{_LABELLED}])[{_RINGS}](?![号號处處是为為和与與的中项項])[{HAN}]"
)
_QUOTE = re.compile(rf"[\"＂“”‘]|(?<![{LATIN}\d])['’]|['’](?![{LATIN}])")
_ELISION = re.compile(r"(?i)(?:tis|twas|twere|twill|twould|em|til|cause|bout|n|im|er|ave|ere|un|\d\ds?)\b")
_DROPPED_H = re.compile(r"(?<=[a-z] ')[aeiouAEIOU]")
_SYMBOL_OF = {
    character: symbol
    for symbol, characters in {
        ",": ",，、､﹐﹑",
        ".": ".。．｡﹒",
        ";": ";；﹔",
        ":": ":：﹕︰",
        "!": "!！﹗‼",
        "?": "?？﹖‽⁇⁈⁉",
        "—": "—―–‒─⸺⸻",
        "…": "…⋯‥",
        "“": "“„«‹《〈「『｢〝﹁﹃",
        "”": "”»›》〉」』｣〞﹂﹄",
        "(": "([{（［｛【〔〖",
        ")": ")]}）］｝】〕〗",
    }.items()
    for character in characters
}
_SILENT = "-‐‑－_/／'’·・‧•◦▪～〜¿¡"
# Left unread, 3/4 would be heard as "three four", -5 as "five" and ～5 as exactly five.
_SIGN_OF_FIGURES = re.compile(
    r"(?<=\d)(?:[-‐‑－–_·・‧•/／～〜]| [/／～〜] )\d|(?<![A-Za-z\d])\s?[－～〜]\d|\s[-–]\d"
    r"|(?<=[A-Za-z\d])[/／－][A-Za-z\d]"
)
_DOTS = re.compile(r"\.(?: ?\.){2,}|。{3,}|·{3,}")
_DASH = re.compile(r"[-－]{2,}|(?<=[\s,;:.!?])-(?=\s)|-(?=”)")
_EMPTY_PAIR = re.compile(r"\(\)|“”")
_REPEAT = re.compile(r"([^“”()])\1+")
_WEAKER = re.compile(r"[,;:]+(?=[.!?])|(?<=[,;:.!?])[,;:]+|(?<=[!?…])\.")
_OPENERS = re.compile("[“(]")
_MAX_SYMBOLS = 4


def note_references(text: str) -> Iterator[tuple[int, int]]:
    """Those whose notes are not in the text, since a reader takes out the others."""
    yield from (match.span() for match in _NOTE.finditer(text))
    labels = set(circled_labels(text))
    yield from (ring.span() for ring in _RING.finditer(text) if ring.start() not in labels)


def circled_labels(text: str) -> list[int]:
    """Where the circled numbers stand that are said.

    A lone one is a reference if it clings to a stop, or breaks into a Chinese clause where it labels nothing.
    """
    rings = [ring.start() for ring in _RING.finditer(text)]
    if len(rings) != 1:
        return rings
    at = rings[0]
    return [] if _AFTER_STOP.search(text, max(0, at - 2), at) or _MID_CLAUSE.match(text, at) else rings


def plain_marks(text: str) -> str:
    """The text at its own length, with every quotation mark made “ or ”, and note references blanked."""
    characters = list(text)
    for start, end in note_references(text):
        characters[start:end] = BLANK * (end - start)
    quotes = list(_QUOTE.finditer(text))
    in_double = in_single = False
    for index, quote in enumerate(quotes):
        at = quote.start()
        if quote[0] in '"＂“”':
            in_double = quote[0] == "“" or (quote[0] != "”" and _opens(text, at, in_double))
            characters[at] = "“" if in_double else "”"
        elif quote[0] == "‘" or (quote[0] == "'" and _opens(text, at, in_single)):
            is_free = in_single or text.startswith("n' ", at + 1) or not _closes_next(text, quotes, index)
            is_apostrophe = is_free and (_ELISION.match(text, at + 1) or _DROPPED_H.match(text, at + 1))
            characters[at] = "'" if is_apostrophe else "“"
            in_single = in_single or not is_apostrophe
        elif text[at - 1 : at].isalnum():
            # The boys' toys, and nothin' else wi' them.
            may_be_own = text[at - 1] in "sn" or text[at + 1 : at + 2] == " "
            if in_single and not (may_be_own and _closes_next(text, quotes, index)):
                characters[at], in_single = "”", False
        elif text[at - 1 : at].strip() and not re.match(f"[{LATIN}0-9]", text[at + 1 : at + 2]):
            characters[at], in_single = "”", False
    return "".join(characters)


def _opens(text: str, at: int, is_open: bool) -> bool:
    """Whether a straight quote opens. Where spaces do not tell, as in Chinese, quotes take turns."""
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if before.isspace() != after.isspace():
        return before.isspace()
    return not is_open and not (before.isascii() and before.isalnum() and after in ".,;:!?)")


def _closes_next(text: str, quotes: list[re.Match[str]], index: int) -> bool:
    later = (quote for quote in quotes[index + 1 : index + 9] if not _ELISION.match(text, quote.end()))
    following = next(later, None)
    return following is not None and following[0] in "'’" and not _opens(text, following.start(), True)


@lru_cache(maxsize=1024)
def unspoken_span(gap: str) -> tuple[int, int] | None:
    """The part of the text between two units that is neither punctuation nor invisible."""
    found = [index for index, character in enumerate(gap) if not _is_silent(character)]
    return (found[0], found[-1] + 1) if found else None


def unspoken(marked: str, gaps: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """What must be reported of the text between a sentence's units."""
    for start, end in gaps:
        if (gap := marked[start:end]) in ("", " "):
            continue
        if span := unspoken_span(gap):
            yield start + span[0], start + span[1]
        elif len(gap.strip()) == 1 and _SIGN_OF_FIGURES.match(marked, start):
            yield (at := start + gap.index(gap.strip())), at + 1


def _is_silent(character: str) -> bool:
    return (
        character in _SYMBOL_OF
        or character in _SILENT
        or character.isspace()
        or unicodedata.category(character) in ("Cf", "Cc")
        or "\ufe00" <= character <= "\ufe0f"  # variation selectors
    )


def leading(gap: str) -> str:
    """What goes before a sentence's first unit."""
    return _tidy(re.sub("[^“(…—]", "", _symbols(gap)))


@lru_cache(maxsize=1024)
def between(gap: str, *, joined: bool) -> tuple[str, str]:
    """What goes after one unit, and what before the next."""
    # Alone between two words these only link them: "notes.txt", "London–Paris".
    symbols = "" if gap in (".", "–") else _symbols(gap)
    if not symbols:
        return "" if joined else " ", ""
    split = opener.start() if (opener := _OPENERS.search(symbols)) else len(symbols)
    # Anything that closes after the opening belongs to text that was not spoken.
    if (closed := max(symbols.rfind("”"), symbols.rfind(")"))) > split:
        return between(symbols[:split] + " " + symbols[closed + 1 :], joined=False)
    return _tidy(symbols[:split]) + " ", leading(symbols[split:])


def trailing(gap: str) -> str:
    """What goes after a sentence's last unit. Without a stop, the model would not finish its tune."""
    symbols = _tidy(_OPENERS.sub("", _symbols(gap)))
    return symbols if symbols.strip("”)") else symbols + "."


def _symbols(gap: str) -> str:
    if gap in ("", " "):
        return ""
    gap = _DASH.sub("—", _DOTS.sub("…", gap))
    return _EMPTY_PAIR.sub("", "".join(_SYMBOL_OF.get(character, "") for character in gap))


def _tidy(symbols: str) -> str:
    symbols = _WEAKER.sub("", _REPEAT.sub(r"\1", symbols))
    return symbols if len(symbols) <= _MAX_SYMBOLS else symbols[:2] + symbols[-2:]
