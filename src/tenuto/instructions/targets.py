"""Finds the units that a phrase such as "the last word of each sentence" or 第二个“好” names."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from tenuto.editing.edits import Level, Text, inside
from tenuto.errors import InputError
from tenuto.instructions.amounts import COUNT, number

FIRST_QUOTE = 0xE000  # each quotation in an instruction is replaced by one private character, from here on
QUOTE = "[\ue000-\uf8ff]"

_ORDINALS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|fourteenth"
    "|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
_NTH = rf"(?:{_ORDINALS}|\d{{1,6}}(?:st|nd|rd|th))"
_PICK = re.compile(
    rf"(?:the )?(?:(?P<back>{_NTH}|next)[ -](?:(?:to|from)[ -](?:the )?)?last|倒数第(?P<back_zh>{COUNT})"
    rf"|(?:first |前|头|开头的?)(?P<head>{COUNT})|(?:last |final |最后的?|后)(?P<tail>{COUNT})"
    rf"|(?P<nth>{_NTH})|第 ?(?P<nth_zh>{COUNT})|(?P<first>opening|首)|(?P<last>last|final|closing|最后的?)"
    r"|(?P<penultimate>penultimate)|every|each|all(?: of)?(?: the)?|both|每一?|所有的?|全部的?|各)"
    r"(?!(?<=[a-z])[a-z'])(?: ?[个处]|次出现的)? ?"
)
_NOUNS: dict[str, Level] = {
    "characters?|chars?|syllables?|汉?字|音节": "character",
    "words?|单?词|词语": "word",
    "commas?|逗号": "comma",
    "sentences?|句子|句话?": "sentence",
    "paragraphs?|段落|段话?": "paragraph",
}
_NOUN = "|".join(_NOUNS)
_WHOLE = re.compile(
    r"everything|it all|all(?: of (?:it|this))?|(?:all (?:of )?)?(?:the |this )?(?:whole |entire |full )?"
    r"(?:text|passage)|(?:the |this )?(?:whole|entire) (?:thing|story|book|document|line)"
    r"|全文|全部|整体|整篇|全篇|通篇|所有内容|[整这]段文字|整个文本"
)
_PRONOUN = re.compile(r"it|this|that|them|both|(?:that|this|the same) (?:word|phrase)|它们?|这个[字词]")
_THE_ONE = re.compile(rf"(?:(?:the |this |that )?(?:whole |entire )?|[这那整全]一?个?)({_NOUN})")
_NUMBERED = re.compile(rf"({_NOUN}) (?:number |#)?({COUNT})(?:( to | through | ?[-–] ?| and )({COUNT}))?")
_LABELLED = re.compile(
    r"(?:the )?(?:(?:words?|phrase|name|number|characters?|sentence|(?:occurrence|instance|use)s? of) ?)(.+)"
    rf"|(.+?)(?:这一?个?|这?{COUNT}个?|这几个)(?:字|词语?|单词|短语|句话?)"
    rf"|(?:单词|词语|汉字)?({QUOTE})[字词]?|(.+)[字词]"
)
_AND = re.compile(r",? and |, ?| ?(?:、|和|与|跟|以及|及) ?")
_TO = re.compile(r" (?:to|through) |[到至]")
_OF = re.compile(r" (?:of|in) ")
_DE = re.compile(r"(?:里面?|当?中)?的|[里中]|(?<=[句话段])(?![子话落里中的])")
_MAX_JOINTS = 24


@dataclass(frozen=True, slots=True)
class Target:
    ranges: list[range]  # in order; none for a pronoun
    level: Level | None = None  # None for words of the text, and for all of it
    bare: bool = False  # it rests on words of the text that were not quoted
    whole: bool = False
    pair: tuple[list[range], list[range]] | None = None  # "A and B", for a pause between them


class Targets:
    """Reads the lower-case targets of one instruction."""

    def __init__(self, text: Text, quotations: list[str]) -> None:
        self.text = text
        self._quotations = quotations
        self._known: dict[Hashable, Target | InputError | None] = {}

    def read(self, phrase: str) -> Target | None:
        """None if it is not understood. One that is understood but absent is an InputError."""
        phrase = phrase.strip()
        return self._remembered(phrase, lambda: self._read(phrase)) if phrase else None

    def _remembered(self, key: Hashable, find: Callable[[], Target | None]) -> Target | None:
        """A phrase can be split in many ways, and this keeps the work from doubling with each."""
        if key not in self._known:
            try:
                self._known[key] = find()
            except InputError as error:
                self._known[key] = error
        if isinstance(known := self._known[key], InputError):
            raise known
        return known

    def within(self, phrase: str, scope: Target) -> Target | None:
        """Counting starts afresh in each part of the scope."""
        phrase = phrase.strip()
        key = (phrase, *scope.ranges)
        return self._remembered(key, lambda: self._simple(phrase, scope.ranges) or self._list(phrase, scope))

    def _read(self, phrase: str) -> Target | None:
        if _WHOLE.fullmatch(phrase):
            return Target([self.text.whole], whole=True)
        if _PRONOUN.fullmatch(phrase):
            return Target([])
        if sum(len(joint.findall(phrase)) for joint in (_AND, _TO, _OF, _DE)) > _MAX_JOINTS:
            return self.literal(phrase)
        simple = self._simple(phrase, [self.text.whole])
        if simple and not (simple.bare and re.search("[,、]", phrase)):
            return simple
        return self._list(phrase, None) or self._scoped(phrase) or self._stretch(phrase) or simple

    def literal(self, phrase: str) -> Target | None:
        if re.fullmatch(QUOTE, phrase):
            quoted = self._quotations[ord(phrase) - FIRST_QUOTE]
            if not (found := self.text.find(quoted)):
                raise InputError(f'"{quoted}" is not in the text; quote whole words as they are written')
            return Target(found)
        found = [] if re.search(QUOTE, phrase) else self.text.find(phrase)
        return Target(found, bare=True) if found else None

    def _simple(self, phrase: str, scopes: list[range]) -> Target | None:
        picks, head = _picks(phrase)
        if match := _NUMBERED.fullmatch(phrase):
            first, last = int(number(match[2])), int(number(match[4] or match[2]))
            picks, head = [(first, first), (last, last)] if match[3] == " and " else [(first, last)], match[1]
        if match := _THE_ONE.fullmatch(head):
            level = next(level for names, level in _NOUNS.items() if re.fullmatch(names, match[1]))
            parts = self.text.parts(level)
            if not picks and head.endswith("s"):
                picks = [(1, -1)]
            if not picks and head != match[1] and len(chosen := _chosen(parts, scopes, [(1, -1)], head)) > 1:
                if found := self.literal(match[1]):
                    return found
                raise InputError(f'the text has {len(chosen)} {level}s; say which, as in "the first {level}"')
            if picks or head != match[1] or not (head.isascii() or self.literal(head)):
                return Target(_chosen(parts, scopes, picks, level, join=True), level)
        # "The first time" is those words, if the text has them.
        for chosen_picks, words in (([], phrase), (picks, head)):
            if found := self._named(words):
                name = self._quotations[ord(words) - FIRST_QUOTE] if re.fullmatch(QUOTE, words) else words
                return replace(found, ranges=_chosen(found.ranges, scopes, chosen_picks, f'"{name}"'))
        return None

    def _named(self, phrase: str) -> Target | None:
        """Words of the text, perhaps with a label: "the word no", 好字."""
        plain = self.literal(phrase)
        if match := _LABELLED.fullmatch(phrase):
            is_word = plain and any(inside(self.text.words, each) == [each] for each in plain.ranges)
            # 名字 is a word, but 行字 is the character 行.
            if not (match[4] and plain and (is_word or len(match[4]) > 1)):
                labelled = self.literal(next(filter(None, match.groups())).strip())
                if labelled:
                    return replace(labelled, bare=labelled.bare and bool(match[4]))
        if not plain and re.fullmatch(f"the ?{QUOTE}", phrase):
            return self.literal(phrase[-1])
        return plain

    def _list(self, phrase: str, scope: Target | None) -> Target | None:
        for left, right in _splits(_AND, phrase):
            if scope and _AND.search(left):
                break
            if not scope and _OF.search(right) and not _OF.search(left) and (found := self._scoped(phrase)):
                return found  # "A and B in the last sentence"
            read = partial(self.within, scope=scope) if scope else self.read
            if not (is_understood(read, left) and is_understood(read, right)):
                continue
            first, second = read(left), read(right)
            if first and second and first.ranges and second.ranges:
                return Target(
                    sorted({*first.ranges, *second.ranges}, key=lambda each: (each.start, each.stop)),
                    first.level if first.level == second.level else None,
                    first.bare or second.bare,
                    pair=None if second.pair else (first.ranges, second.ranges),
                )
        return None

    def _scoped(self, phrase: str) -> Target | None:
        chinese = ((right, left) for left, right in _splits(_DE, phrase))
        for part, whole in chain(_splits(_OF, phrase), chinese):
            if not is_understood(self.read, part):
                continue
            scope = self.read(whole)
            if scope and scope.ranges and (found := self.within(part, scope)):
                return replace(found, bare=found.bare or scope.bare)
        return None

    def _stretch(self, phrase: str) -> Target | None:
        for left, right in _splits(_TO, phrase):
            opening = re.sub("^(?:(?:everything )?from |从)", "", left)
            if not (is_understood(self.read, opening) and is_understood(self.read, right)):
                continue
            first, last = self.read(opening), self.read(right)
            if first and last and len(first.ranges) == 1 and (opening != left or not first.bare):
                start = first.ranges[0].start
                if stop := next((each.stop for each in last.ranges if each.start > start), None):
                    return Target([range(start, stop)], bare=first.bare or last.bare)
        return None


def is_understood(read: Callable[[str], Target | None], phrase: str) -> bool:
    """Whether it reads as a target, even one that the text lacks."""
    try:
        return read(phrase) is not None
    except InputError:
        return True


def _splits(joint: re.Pattern[str], phrase: str) -> Iterator[tuple[str, str]]:
    for match in joint.finditer(phrase):
        if match.start() and match.end() < len(phrase):
            yield phrase[: match.start()], phrase[match.end() :]


def _picks(phrase: str) -> tuple[list[tuple[int, int]], str]:
    """The leading ordinals, each as a first and a last position (1 is the first, -1 the last), and the rest."""
    picks: list[tuple[int, int]] = []
    at, through = 0, False
    while match := _PICK.match(phrase, at):
        kind = (match.lastgroup or "all").removesuffix("_zh")
        said = match[match.lastgroup or 0]
        count = _position(said) if kind in ("back", "head", "tail", "nth") else 1
        first, last = {
            "nth": (count, count),
            "head": (1, count),
            "first": (1, 1),
            "tail": (-count, -1),
            "back": (-count, -count),
            "last": (-1, -1),
            "penultimate": (-2, -2),
            "all": (1, -1),
        }[kind]
        picks.append((picks.pop()[0] if through else first, last))
        at = match.end()
        joint = re.compile(r"(?:,? ?and |, ?|[、和与跟])|(to |through |[到至])").match(phrase, at)
        if not joint or not _PICK.match(phrase, joint.end()):
            break
        at, through = joint.end(), bool(joint[1])
    return picks, phrase[at:]


def _position(said: str) -> int:
    names = _ORDINALS.split("|")
    if said in names or said == "next":
        return names.index(said) + 1 if said in names else 2
    return int(number(said[:-2] if re.fullmatch(_NTH, said) else said))


def _chosen(
    parts: list[range], scopes: list[range], picks: list[tuple[int, int]], name: str, *, join: bool = False
) -> list[range]:
    """With `join`, "the last three words" is one range. "Every word" never is."""
    chosen: list[range] = []
    for first, last in picks or [(1, -1)]:
        before, most = len(chosen), 0
        for scope in scopes:
            here = inside(parts, scope)
            most = max(most, len(here))
            start, stop = (at if at >= 0 else len(here) + 1 + at for at in (first, last))
            if 1 <= start <= stop <= len(here):
                run = here[start - 1 : stop]
                chosen += [range(run[0].start, run[-1].stop)] if join and (first, last) != (1, -1) else run
        if len(chosen) == before:
            raise InputError(
                f'there is no such {name}, as that part of the text has {most}; try "the last word"'
            )
    return sorted(set(chosen), key=lambda each: (each.start, each.stop))
