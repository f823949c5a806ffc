"""Splits a paragraph into sentences.

sentencex knows the abbreviations, but it never splits a quotation, parts one from its "he said", and takes
quadratic time on long Chinese. So it is asked about one full stop at a time, and the rest is decided here.
"""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from tenuto.language.detection import HAN
from tenuto.language.punctuation import BLANK

_END = re.compile(
    r"(?P<stop>(?:[.!?…。！？｡]|(?<=\.) \.(?!\w))++|(?:—|--)(?=”))"
    rf"(?P<closers>(?:[”’')\]）】》」』»{BLANK}]|(?<=”) ”)*+)(?P<dash> ?(?:—++|--++))?(?P<space>\s*+)"
)
_SHORT = 40  # columns; a quotation or an aside up to this size is said in one breath
_ENCLOSED = re.compile(
    "|".join(
        f"{a}[^{a}{b}]{{1,{_SHORT}}}{b}" for a, b in ["“”", "「」", "『』", "《》", "（）", (r"\(", r"\)")]
    )
)
_HAN = re.compile(f"[{HAN}]")
_OPENING = re.compile(r"[“'’(\[（「『《【«_*]{0,4}")
_ITEM_NUMBER = re.compile(r"(?:\d{1,3}|[IVX]{1,5}|[A-Za-z])\.")
_INITIAL = re.compile(r"(?<![A-Za-z\d'’°])(?:[A-HJ-Z]|(?:[A-Za-z]\.)+[A-Za-z])$")
# After an initial, only such a word shows that the sentence is over: "in the U.S. Then", "the U.S. Army".
_STARTER = re.compile(
    r"(?:The|Then|There|This|That|These|They|He|She|It|We|You|But|And|So|If|In|When|What|How|Why|His|Her|I)"
    r"(?![\w.])"
)
_TITLE = re.compile(
    r"(?<![A-Za-z])(?:(?=[A-Z])(?i:Mr|Mrs|Ms|Dr|Messrs|Mme|Mlle|Prof|Rev|Hon|Capt|Col|Gen|Lt|Lieut|Sgt|Maj|Gov|Sen|Mt)"
    r"|Sts|Ste|Asst|TUES?|THURS?|FRI|[Aa]pprox"
    r"|mrs?|dr|prof|incl|excl|vs?|cf|viz|[Vv]ols?|[Ee]\.g|[Ii]\.e)$"
)
_TIME_OF_DAY = re.compile(r"(?<![A-Za-z])(?i:[ap]\.m)$")
# Old money, scripture and references, which go on in figures: "3s. 6d.", "Matt. 5:9", "Fig. 2".
_BEFORE_FIGURES = re.compile(
    r"\d[ls]\. \d\d?[sd]\b|\b[A-Z][a-z]{1,4}\. \d+:\d+(?!\d| ?[ap]\.?m)"
    r"|\b(?:Rs|Figs?|Chap|Art|Sec|(?i:nos|pp|ch|eq|para|op|pt|ext|tel|ver|est|apt|ste|rm|rte|exp|ref|sect|cl|hwy|bldg"
    r"|incl|excl|avg|acct|jan|feb|apr|jun|jul|aug|sept?|oct|nov|dec)|MAR|NO)\. \d"
)
# sentencex ignores case, and so takes "me." for Maine. Before a name, a small word is only a word.
_SMALL_WORD = re.compile(r"(?<![\w.])[a-z]+(?: I)?$")
_NAME = re.compile(r"(?![IVXLC]{2,}\b|[A-Z]\.)[A-Z]")
_ENGLISH_TAG = re.compile(
    r"(?:(?:[A-Z][\w'’-]{0,20}\.? ){1,3})(?:\w{2,20}ly )?"
    r"(?:said|says|asked|asks|cried|cries|replied|answered|exclaimed|shouted|whispered|called|demanded"
    r"|[ie]nquired|added|muttered|murmured|repeated|thought|continued|began|yelled|screamed|gasped|snapped)\b"
    r"(?![,:] ?“[A-Z])"
)
_CHINESE_TAG = re.compile(
    r"[^“「，。！？：]{0,16}?(?:[说說问問答喊叫嚷骂罵吼想]|(?<![知味街])道)(?:[着著了道]|[他她我]|起[来來])?[。，；]"
    r"(?![^“「。！？]{0,30}：)|的(?!确)|(?<!。”)地|之[类類]|等等"
)
_WINDOW = 40  # characters on each side of a full stop
_NOT_WORDS = re.compile(r"[^\w.,'’ -]")


def split(marked: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, given a paragraph as `punctuation.plain_marks` returns it."""
    whole = bytearray(len(marked) + 1)
    for match in _ENCLOSED.finditer(marked):
        if len(match[0]) + len(_HAN.findall(match[0])) <= _SHORT:
            whole[match.start() + 1 : match.end()] = b"\1" * (len(match[0]) - 1)
    start = len(marked) - len(marked.lstrip())
    for match in _END.finditer(marked):
        if match.end() < len(marked) and not whole[match.end()] and _ends_sentence(marked, start, match):
            yield start, match.start("space")
            start = match.end()
    if start < (end := len(marked.rstrip())):
        yield start, end


def _ends_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    stop, is_quoted = end["stop"], bool(end["closers"].strip(BLANK))
    opening = _OPENING.match(text, end.end())
    first = opening.end() if opening else end.end()
    following = text[first : first + 1]
    before = text[max(start, end.start() - _WINDOW) : end.start()]
    if not before.strip("“(「『 ") or not following or text[end.end()] in ",;:，、；：=":
        return False
    if is_quoted and _CHINESE_TAG.match(text, end.end()):
        return False
    if stop[-1] in "。！？｡":
        return not end["closers"].endswith("》")
    if stop == "." and _ITEM_NUMBER.fullmatch(text, start, end.end("stop")):
        return False
    is_chinese = bool(_HAN.match(following) or _HAN.match(before[-1]))
    trails_off = stop[-1] in "…—-" or stop.endswith(("..", ". ."))
    if is_chinese and (is_quoted or not trails_off):
        if stop == "." and _TIME_OF_DAY.search(before):
            return False
        return stop != "." or bool(end["space"] and not _TITLE.search(before)) or not following.isascii()
    if following.islower() or not (end["space"] or end["dash"]):
        return False
    if stop == ".":
        return is_quoted or _is_full_stop(before, text[first : first + _WINDOW])
    if is_quoted:
        return not _ENGLISH_TAG.match(text, end.end())
    return not trails_off or (following.isupper() and not re.match(r"I\b", text[first : first + 2]))


def _is_full_stop(before: str, after: str) -> bool:
    """False for the stop of an abbreviation that its sentence goes on from."""
    if _TITLE.search(before) or (
        after[:1].isdigit() and _BEFORE_FIGURES.search(f"{before[-6:]}. {after[:12]}")
    ):
        return False
    if _STARTER.match(after) or (_SMALL_WORD.search(before) and _NAME.match(after)):
        return True
    if _INITIAL.search(before):
        return False
    before, after = _NOT_WORDS.sub(" ", before).strip(), _NOT_WORDS.sub(" ", after)
    found = get_sentence_boundaries("en", f"{before}. {after}")
    return any(len(before) < sentence["end_index"] <= len(before) + 2 for sentence in found)
