"""Finds what characters say aloud in a text, by its quotation marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_CLOSERS = {"“": '”"', '"': '"”', "＂": "＂", "「": "」", "『": "』", "«": "»", "‘": "’'", "'": "'’"}
_SINGLE = "‘'"
_MARK = re.compile("[“”\"＂「」『』«»‘’']")
_PAIRED = re.compile("[“”「」『』]")
_ELISION = re.compile(
    r"(?:t(?:is|was|were|will|would|ain|il+)|e[mr]?|im|is|ere|a[ds]|ave|ow|un|n|cause|cos|bout|\d\ds?)\b"
)
_MAX_RUN = 40  # paragraphs that a speech may cover without opening each one again
_REACH = 48  # characters on each side of a quotation that tell what kind it is

_VERB = (
    r"\b(?:sa(?:id|ys?|ying)|(?:ask|answer|shout|whisper|mutter|murmur|exclaim|yell|scream|add)(?:ed|s|ing)"
    r"|(?:cr|repl)(?:ied|ies|ying))"
)
_INTRODUCED = re.compile(
    rf"(?:[:：]|{_VERB},?|(?:(?<![小传傳据據学學])[说說]|[问問喊]|[说說问問喊叫笑答]道)[，,]?)$"
)
_TAGGED = re.compile(
    rf"[,!?]? (?:[\w.]+ ){{0,2}}{_VERB}|[,!?]? [a-z]{{3,}}ed [A-Z]|[，,][^，。]{{0,8}}[说說问問喊]道?[。，]"
)
_PUNCTUATED = re.compile(r"[,.;:!?…—–\-，。；：！？～][\s’”'\"』」)）]*$")
_EXCLAIMED = re.compile(r"[!?，。！？…][’”'\"』」]*$")
_SMALL_WORD = re.compile(r"\b[a-z]+")
_SENTENCE_WORDS = 5  # small words that make a quotation inside a sentence more than a name or a phrase


def speeches(paragraphs: Sequence[str]) -> Iterator[list[tuple[int, int]]]:
    """For each paragraph, the start and end of each speech in it. Titles and scare quotes are not speeches."""
    for found in quotations(paragraphs):
        yield [(start, end) for start, end, is_speech in found if is_speech]


def quotations(paragraphs: Sequence[str]) -> Iterator[list[tuple[int, int, bool]]]:
    """For each paragraph, the start and end of each run of quoted text, and whether it is a speech."""
    carried = ""  # the mark that opened a speech in an earlier paragraph
    for index, text in enumerate(paragraphs):
        following = paragraphs[index + 1 : index + 1 + _MAX_RUN]
        scan = _Scan(text, "" if text.startswith(carried) else carried)
        closed = list(scan.quotations())
        opener, reopened = scan.opener, bool(following) and following[0].startswith(scan.opener)
        if scan.doubtful and not (reopened and text[scan.doubtful - 2] in "sn"):
            closed.append((scan.start, scan.doubtful))
            opener = ""
        found = list(_spoken(text, closed, resumed=bool(carried)))
        # An unclosed single mark is more often an apostrophe than a slip.
        if opener and (opener not in _SINGLE or reopened):
            found.append((scan.start, len(text), True))
        carried = opener if opener and (reopened or _closes_later(opener, following)) else ""
        yield found


@dataclass
class _Scan:
    """One pass over a paragraph. Afterwards, its fields tell of a quotation that was left open."""

    text: str
    opener: str
    start: int = 0
    doubtful: int = 0  # after a mark that may close it or may end a word, as in: the boys’ toys

    def quotations(self) -> Iterator[tuple[int, int]]:
        """The outermost ones."""
        depth = 0
        for match in _MARK.finditer(self.text):
            mark, at, end = match[0], *match.span()
            before, after = self.text[at - 1 : at] or " ", self.text[end : end + 1] or " "
            opens = self._opens(at, before, after)
            closes = mark in _CLOSERS.get(self.opener, "")
            if self.opener and self.opener not in _SINGLE:
                if closes and not depth:
                    yield self.start, end
                    self.opener = ""
                depth = max(0, depth - closes + (mark == self.opener and not closes))
            elif closes and not (opens or before.isspace() or _is_letter(after)):
                if _is_letter(before):
                    self.doubtful = end
                else:
                    yield self.start, end
                    self.opener, self.doubtful = "", 0
            elif opens and (not self.opener or self._gives_way(mark, after)):
                if self.doubtful:
                    yield self.start, self.doubtful
                self.opener, self.start, self.doubtful = mark, at, 0

    def _opens(self, at: int, before: str, after: str) -> bool:
        mark = self.text[at]
        if mark in _SINGLE:
            placed = before.isspace() or before in "(:：" or (before in "—–-" and after.isalnum())
            placed |= mark == "‘" and not _is_letter(before)
            return placed and not after.isspace() and not _ELISION.match(self.text, at + 1)
        return mark in _CLOSERS and (mark != '"' or not (_is_letter(before) or after.isspace()))

    def _gives_way(self, mark: str, after: str) -> bool:
        """Whether an opening mark shows that the open single quotation is over, or never was one."""
        is_weak = self.text[self.start + 1 : self.start + 2].islower()
        return bool(self.doubtful) or (after.isupper() if mark in _SINGLE else is_weak)


def _is_letter(character: str) -> bool:
    """Of a script in which an apostrophe may follow it."""
    return character.isalnum() and character < "\u2e80"


def _closes_later(opener: str, following: Sequence[str]) -> bool:
    """Verse and letters often have one mark at the very start and one at the very end."""
    marks = (mark[0] for text in following if (mark := _PAIRED.search(text)))
    return opener != '"' and next(marks, "") == _CLOSERS[opener][0]


def _spoken(text: str, closed: list[tuple[int, int]], resumed: bool) -> Iterator[tuple[int, int, bool]]:
    last, is_speech = 0, False
    for start, end in closed:
        in_list = last and text[last:start].strip() in ("", ",", "、")
        if not in_list or text[last - 2] in ".!?。！？":
            is_speech = (resumed and start == 0) or _is_speech(text, start, end)
        yield start, end, is_speech
        last = end


def _is_speech(text: str, start: int, end: int) -> bool:
    lead, inside = text[max(0, start - _REACH) : start].rstrip(), text[start + 1 : end - 1]
    ending = inside[-_REACH:]
    if _INTRODUCED.search(lead) or _EXCLAIMED.search(ending):
        return True
    is_punctuated = bool(_PUNCTUATED.search(ending))
    if lead[-1:].isalnum():  # American usage puts the sentence's own comma or stop inside a title
        return is_punctuated and len(_SMALL_WORD.findall(inside)) >= _SENTENCE_WORDS
    stands_alone = lead[-1:] in ".!?。！？" and text[end : end + 2] in ("", ".", "。")
    return is_punctuated or stands_alone or bool(_TAGGED.match(text, end))
