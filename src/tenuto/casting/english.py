"""Names, pronouns and speech tags in English."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from tenuto.casting import english_names
from tenuto.casting.clues import SOMEONE, Mention, Passage, Sex, Tag
from tenuto.casting.english_names import TITLES
from tenuto.casting.values import key


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_REGULAR = """add admit agree announce answer argue ask assent assure bark bawl beg bellow blurt breathe call chuckle
    command comment complain concede conclude confess continue correct counter croak declare demand drawl echo ejaculate
    enquire entreat exclaim explain falter gasp giggle groan growl grumble grunt hiss howl implore inquire insist
    interject interpose interrupt laugh moan mumble murmur muse mutter object observe offer order pant persist plead
    proceed promise protest pursue queri rejoin remark remind repeat respond resume retort return roar scoff scream
    screech shout shriek sigh snap snarl sneer snort sob squeak stammer suggest thunder urge venture wail warn whimper
    whisper wonder yell"""
_VERB = (
    r"(?:sa(?:id|ys)|cri(?:ed|es)|repli(?:ed|es)|beg[ai]ns?|t(?:old|ells)|thought|quoth|went on|goes on|put in"
    rf"|(?:broke|burst) (?:in|out|forth)|(?:cut|chimed|struck|threw) in|{_any(_REGULAR)}(?:[pgbt]?ed|d|e?s))\b"
)
_PAST = r"(?:[a-z]{2,}ed\b|spoke\b|sang\b|read\b)"
_AUXILIARY = r"(?:(?:had|has|would|then|now|at last|at length|again|only|soon|also|almost|[a-z]+ly),? ){0,3}"

_CAPITAL = r"(?:[OD]['’])?[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿĀ-ž]++(?:-?[A-Z][a-zß-öø-ÿ]++)?+"
_TITLE = rf"(?:{_any(' '.join(sorted(TITLES, key=len, reverse=True)))}\b\.? )"
_NAME = rf"{_TITLE}{{0,2}}{_CAPITAL}(?: (?:[A-Z]\. |(?:de|du|la|van|von) )?(?!{_TITLE}){_CAPITAL}){{0,3}}"
_NOUNS: dict[Sex, str] = {
    "f": "woman lady girl mother aunt sister wife daughter niece mamma mama grandmother hostess mistress widow",
    "m": "man gentleman boy lad father uncle brother husband son nephew papa grandfather host master fellow",
    "": "child companion friend other latter former guest visitor cousin voice speaker",
}
_TRADES: dict[Sex, str] = {
    "f": "maid housemaid queen princess duchess countess witch landlady nurse housekeeper governess waitress",
    "m": "king prince duke count lord landlord squire vicar priest waiter butler mariner sailor colonel captain",
}
_SEXES = {noun: sex for table in (_NOUNS, _TRADES) for sex, nouns in table.items() for noun in nouns.split()}
_COMMON_NOUN = _any(" ".join(_NOUNS.values()))
_FUNCTION_WORDS = """a about after again all an and another any are as at be because before but by come did do does down
    even every for from had has have he her here him his how however i if in indeed into is it its just let like may me
    meanwhile my no nobody nor not nothing now of off oh ah on once one only or our out over perhaps please presently
    she since so some somebody someone everyone everybody something still such suddenly than thank thanks that the their
    them then there these they this those though thus to too under until up upon very was we well were what when where
    which while who whose why will with without would yes yet you your okay hello hi sorry god good dear sir madam"""
_NOT_A_NAME = frozenset(_FUNCTION_WORDS.split())
_DESCRIBING = rf"(?!{_any(_FUNCTION_WORDS)}\b|{_VERB}|[a-z]{{3,}}ly\b(?! {_COMMON_NOUN}))[\w-]++"
_DESCRIPTION = (
    rf"(?i:the|an?|his|her|my|their|this|another|one) (?:(?:{_DESCRIBING} ){{0,2}}{_COMMON_NOUN}\b|other\b"
    rf"|{_CAPITAL}(?: {_CAPITAL}){{0,2}}|(?:{_DESCRIBING} )?{_DESCRIBING}(?= {_VERB}|[,.;]| (?:in|with|to|as|who)\b)"
    rf"|(?:(?:old|young|little|big|first|second|third|tall|fat|poor) )?{_DESCRIBING})"
)
_WHO = (
    rf"(?:(?:(?:the|his|her|my) )?(?:poor|old|little|young) (?=[A-Z])|the [a-z-]++ (?=[A-Z]))?"
    rf"(?P<who>(?:[Ss]?[Hh]e|She|I)\b(?!['’])|{_DESCRIPTION}|{_NAME})"
)
_OPENING = r"[\s,—–-]{0,4}+"
_TAGS = [
    re.compile(rf"{_OPENING}(?:{_AUXILIARY}(?:{_VERB}|{_PAST})|was|came) (?:[a-z]+ly |out |back )?{_WHO}"),
    re.compile(rf"{_OPENING}{_VERB} {_DESCRIBING} (?P<who>{_NAME})"),  # said sceptical Ann
    re.compile(rf"{_OPENING}{_WHO}(?:,[^,.]{{1,40}},)? {_AUXILIARY}{_VERB}"),
]
_RUNNING_ON = re.compile(rf"{_OPENING}{_WHO} [a-z]")
_LEADING = re.compile(rf"\b{_WHO} {_AUXILIARY}{_VERB}[^,;]{{0,40}}$")
_REPORTS = re.compile(rf"\b(?:{_VERB}|say(?:ing)?\b|adding|exclaiming|crying|whispering)")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\b[DS][rt])(?<!\bMs)(?<!\b[A-Z])[.!?](?=\s)")
_CLAUSE_START = re.compile(
    r"(?:^|[.!?;:,—–(\"”’]|--|\b(?i:and|but|when|then|while|as|so|until|if|though|whereupon|presently|now)\b)\s*$"
)
_MID_SENTENCE = re.compile(rf"(?<=[a-z,;] ){_CAPITAL}")
_LOWER = re.compile(r"\b[a-z]+")
_ACTS = re.compile(
    rf" (?:{_PAST}|{_VERB}|{_any('sat stood shook took came went ran put gave got rose held met saw')}\b)"
)
_BEFORE_ADDRESS = re.compile(r"(?:[,;.!?—–“\"‘']|--|\b(?i:oh|dear|dearest|you|well|now))\s*$")
_AFTER_ADDRESS = re.compile(r"(?: dear)?(?:[,;.!?—–]|--|[”\"]|['’](?!\w))")
_TO = re.compile(r"\b(?:to|towards?|at|upon|asked|told|answered|assured|addressing) $")
_ANOTHER = re.compile(rf"\b(?:heard?|{_COMMON_NOUN})\b")
_GOES_ON = re.compile(r"\b(?:added|continued|went on|pursued|resumed|proceeded|repeated|again|after an? )")
_FORMS_OF_ADDRESS: dict[Sex, str] = {
    "f": "ma['’]am|madam|miss|mother|mamm?a|aunt|my lady|(?:my )?girl",
    "m": "sir|father|papa|uncle|my lord|(?:my |old )?(?:boy|lad|man|fellow)",
}
_CALLED = {
    sex: re.compile(rf"(?:[,“\"‘]|\b[Dd]ear|\b[Oo]h) ?(?i:{words})[,;.!?—-]")
    for sex, words in _FORMS_OF_ADDRESS.items()
}
_MANY_TAGS = 20  # with fewer, a text has no room to show twice that a name is a person's
_FEW_TAGS = 6
_REACH = 160  # characters of narration that a tag may take


class English:
    acts_after = 1.5

    def __init__(self, passages: Sequence[Passage], known: Collection[str]) -> None:
        """`known` are names that the user has given."""
        whole = "\n".join(passage.text for passage in passages)
        self._lower, self._capital = Counter(_LOWER.findall(whole)), Counter(_MID_SENTENCE.findall(whole))
        self._names: dict[str, str] = {}
        self._is_open = True  # any name is taken, while the characters are still being found
        self._find = re.compile(rf"\b{_NAME}")
        self._names = {key(name): name for name in (*known, *self._people(passages))}
        self._is_open = False
        phrases = sorted(
            (x for x in self._names.values() if not re.fullmatch(_NAME, x)), key=len, reverse=True
        )
        self._find = re.compile(
            rf"\b(?:(?i:{'|'.join(map(re.escape, phrases)) or '(?!)'})\b|(?:[Ss]?[Hh]e|She|I|[Hh]i[sm]|[Hh]er)\b"
            rf"|[Tt]he (?:young |old |little )?{_COMMON_NOUN}\b|{_NAME})"
        )

    def _people(self, passages: Sequence[Passage]) -> Iterator[str]:
        """A name is a person's, and not a place's, if it has a title, speaks, acts or is spoken to."""
        signs: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        tagged: list[Mention] = []
        described: dict[str, list[int]] = defaultdict(list)
        for passage in passages:
            text, edges = passage.text, [edge for speech in passage.speeches for edge in speech]
            for mention in self.mentions(text, 0, len(text)):
                counts[mention.name] += 1
                if bisect_right(edges, mention.start) % 2:
                    signs[mention.name] += self.is_address(text, mention) and mention.start > 1
                elif mention.is_subject and _ACTS.match(text, mention.end):
                    signs[mention.name] += 1 + bool(passage.speeches)
            for index, (start, end) in enumerate(passage.narration()):
                after = self.tag_after(text, start, end) if index else None
                tag = after or (self.tag_before(text, start, end) if end < len(text) else None)
                if tag and tag.who:
                    written = text[tag.who.start : tag.who.end]
                    if re.match("(?i:the|my) (?!own)", written) and _REPORTS.search(tag.words):
                        described[written[0].lower() + written[1:]].append(len(tagged))
                    tagged.append(tag.who)
        speakers = {who.name for who in tagged} - {"", SOMEONE}
        if len(tagged) > _MANY_TAGS:  # a word whose only capital opens a sentence is no name
            speakers = {
                name
                for name in speakers
                if name == "I" or self._capital[name.split()[-1]] or counts[name] > 2
            }
        people = {
            name
            for name, count in counts.items()
            if name
            and (
                any(english_names.sex(name)) or signs[name] >= max(1 + (len(tagged) > _MANY_TAGS), count / 6)
            )
        } | speakers
        words = {word for name in people for word in english_names.parse(name).words}
        yield from sorted(
            people | {name for name in counts if words & set(name.split()) and self._is_full(name)}
        )
        for phrase, places in described.items():
            # In a novel, "the banker" of a few lines is more often someone with a name than someone new.
            is_passing = len(tagged) > 10 * _MANY_TAGS and len(places) < _FEW_TAGS
            surroundings = [tagged[max(0, at - 6) : at + 7] for at in places]
            if not is_passing and self._is_character(phrase, surroundings):
                yield phrase

    def _is_full(self, name: str) -> bool:
        return all(self._lower[word.lower()] <= self._capital[word] for word in name.split())

    def _is_character(self, phrase: str, surroundings: list[list[Mention]]) -> bool:
        """Whether "the girl" is all that someone is called, or only stands for one who has a name."""
        noun = phrase.split()[-1]
        if phrase.startswith("my ") or not noun.islower():
            return True
        if not re.fullmatch(_COMMON_NOUN, noun):  # a short text has no room to say it twice
            return len(surroundings) > 1 or len(surroundings[0]) < 13
        sex = _SEXES[noun]
        others = ({self.sex(x.name)[0] for x in each if x.name not in ("", SOMEONE)} for each in surroundings)
        rivals = sum(bool(each & {sex, ""}) for each in others)
        return bool(sex) and 3 * rivals < len(surroundings)

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        found = (self._mention(text, *match.span()) for match in self._find.finditer(text, start, end))
        return [each for each in found if each and each.name != SOMEONE]

    def _mention(self, text: str, start: int, end: int) -> Mention | None:
        written = text[start:end]
        lower = written.lower()
        if lower in ("he", "she", "his", "him", "her"):
            return Mention(
                start, end, "", "m" if lower in ("he", "his", "him") else "f", lower in ("he", "she")
            )
        if written == "I":
            return Mention(start, end, "I", "", True)
        name: str | None = self._names.get(key(written))
        sex: Sex = ""
        if name is None and re.match("(?:the|an?|his|her|my|their|this|another|one) ", lower):
            noun = lower.split()[-1]
            is_known = lower.startswith(("the", "hi", "her", "this")) and re.fullmatch(_COMMON_NOUN, noun)
            name, sex = "" if is_known else SOMEONE, _SEXES.get(noun, "")
        elif name is None:
            words = written.split()
            while words and not self._may_name(words):
                start += len(words.pop(0)) + 1
            name = " ".join(words) if self._is_open else self._names.get(key(" ".join(words)))
            if not name:
                return None
        is_subject = bool(_CLAUSE_START.search(text[max(0, start - 12) : start]))
        is_subject &= text[end : end + 1] not in ("'", "’")
        return Mention(start, end, name, sex, is_subject, not lower.startswith(("his ", "her ")))

    def _may_name(self, words: list[str]) -> bool:
        """Whether the first word is part of a name, and has not a capital only for opening a sentence."""
        first = words[0]
        if first.rstrip(".") in TITLES:
            return len(words) > 1 or first.lower() in _SEXES
        if first.lower() in _NOT_A_NAME:
            return first in ("Will", "May") and self._capital[first] > 0
        return first[0].isupper() and (
            self._lower[first.lower()] <= 4 * self._capital[first] or bool(english_names.sex(first)[0])
        )

    def _who(self, text: str, match: re.Match[str]) -> Mention | None:
        start, end = match.span("who")
        if re.match(r"\W*(?:was|came) (?:the|an?) ", match[0]):  # "was the short answer"
            return None
        if text[end : end + 2] in ("'s", "’s") and not re.match(r"\W*(?:was|came)", match[0]):
            noun = "".join(_LOWER.findall(text[end + 2 : end + 20])[:1])
            is_voice, sex = noun == "voice", _SEXES.get(noun, "")
            return (
                self._mention(text, start, end) if is_voice else Mention(start, start, "", sex, False, False)
            )
        return self._mention(text, start, end)

    def tag_after(self, text: str, start: int, end: int) -> Tag | None:
        last = text[max(0, start - 2) : start - 1]
        end = min(end, start + _REACH)
        match = _TAGS[0].match(text, start, end) or _TAGS[1].match(text, start, end)
        match = match or (last != "." and _TAGS[2].match(text, start, end)) or None
        if not match and (last == "," or text[start:end].lstrip()[:1].islower()):
            match = _RUNNING_ON.match(text, start, end)
        if not match:
            return None
        stop = _SENTENCE_END.search(text, match.end(), end)
        return self._tag(text, match, start, stop.start() if stop else end)

    def _tag(self, text: str, match: re.Match[str], start: int, end: int) -> Tag:
        others = self.mentions(text, match.end(), end)[:1]
        to = next((each for each in others if _TO.search(text, max(0, each.start - 12), each.start)), None)
        return Tag(
            self._who(text, match), text[start:end], to, goes_on=bool(_GOES_ON.search(text, start, end))
        )

    def tag_before(self, text: str, start: int, end: int) -> Tag | None:
        start = max(start, end - 3 * _REACH)
        end = start + len(text[start:end].rstrip())
        start = max((stop.end() for stop in _SENTENCE_END.finditer(text, start, end)), default=start)
        words = text[start:end]
        if not words.endswith((",", ":", "—", "-")) and not (words[-1:].isalpha() and _REPORTS.search(words)):
            return None
        if match := _LEADING.search(text, max(start, end - _REACH), end - 1 + words[-1].isalpha()):
            return self._tag(text, match, match.start(), end)
        subjects = [each for each in self.mentions(text, start, end) if each.is_subject]
        clauses = [each for each in subjects if each.start > text.rfind(";", start, end)]
        if not subjects:
            return None
        who = (clauses or subjects)[0]
        later = self.mentions(text, who.end, end)
        has_rival = any(each.name not in ("", who.name) or each.is_subject for each in later)
        return Tag(
            who, words[-_REACH // 2 :], is_guess=has_rival or bool(_ANOTHER.search(text, who.end, end))
        )

    def is_address(self, text: str, mention: Mention) -> bool:
        before = text[max(0, mention.start - 10) : mention.start]
        return bool(_AFTER_ADDRESS.match(text, mention.end) and _BEFORE_ADDRESS.search(before))

    def listeners_sex(self, speech: str) -> Sex:
        found = [sex for sex, pattern in _CALLED.items() if pattern.search(speech)]
        return found[0] if len(found) == 1 else ""

    def sex(self, name: str) -> tuple[Sex, bool]:
        noun = name.split()[-1].lower()
        if (name.islower() or " " not in name or name.startswith("the ")) and noun in _SEXES:
            return _SEXES[noun], bool(_SEXES[noun])
        return english_names.sex(name)

    def links(self, counts: Mapping[str, int], sexes: Mapping[str, Sex]) -> Iterator[tuple[str, list[str]]]:
        yield from english_names.links(counts, sexes)
        # The Rabbit is the White Rabbit, and whoever is called Queen is the Queen.
        described: dict[str, list[str]] = defaultdict(list)
        for name in counts:
            if name.startswith("the ") and not name.islower():
                described[name.split()[-1]].append(name)
        for name in counts:
            yield name, [each for each in described[name.removeprefix("the ")] if each != name]
