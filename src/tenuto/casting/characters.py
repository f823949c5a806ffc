"""Joins the names in a text into characters, and tells their sex."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tenuto.casting.clues import FIRST_PERSON, SOMEONE, Reader, Sex
from tenuto.casting.notes import Noted
from tenuto.casting.values import Role, key

_PRONOUN_REACH = 120  # characters from a name to a pronoun that is likely to stand for it
_STOP = re.compile(r"[.!?;。！？]")
_Pair = frozenset[str]


@dataclass(frozen=True, eq=False)
class Character:
    names: tuple[str, ...]  # the usual one first
    sex: Sex
    is_silent: bool = False  # in a text with many tags, none names them


def find(
    notes: Sequence[Noted], reader: Reader, roles: Sequence[Role], marked: Sequence[str]
) -> dict[str, Character]:
    """By the `key` of each name. `roles` join and part names as the user wants, and `marked` are speakers too."""
    told = Counter(each.name for note in notes for gap in note.narration for each in gap)
    tagged = Counter(x.tag.who.name for note in notes for x in note.speeches if x.tag and x.tag.who)
    told += tagged
    addressed = Counter(name for note in notes for speech in note.speeches for name in speech.addressed)
    counts = (
        told + addressed + Counter(name for note in notes for each in note.speeches for name in each.named)
    )
    present = set(map(key, counts))
    counts.update(name for name in marked if key(name) not in present)
    del counts[""], counts[SOMEONE]
    first = _first_person(tagged)
    for name in {*FIRST_PERSON} - {first, *marked}:
        del counts[name]
    votes = _pronouns(notes)

    def sex_of(names: Sequence[str]) -> Sex:
        total: Counter[Sex] = Counter()
        for name in names:
            sex, is_certain = reader.sex(name)
            total += votes[name] + Counter({sex: 2 + counts[name] * (10 if is_certain else 0.1)})
        women, men = total["f"], total["m"]
        return "f" if women > 1.5 * men else "m" if men > 1.5 * women else ""

    groups = {name: [name] for name in counts}
    apart = Counter(_apart(notes))

    def join(name: str, other: str) -> bool:
        one, two = groups[name], groups[other]
        if one is not two:
            clashes = sum(apart[_Pair((a, b))] for a in one for b in two)
            fewer = min(sum(counts[each] for each in group) for group in (one, two))
            if clashes > fewer / 25 or {sex_of(one), sex_of(two)} == {"f", "m"}:
                return False
            one += two
            groups.update(dict.fromkeys(two, one))
        return True

    for name, others in reader.links(counts, {name: sex_of([name]) for name in counts}):
        any(join(name, other) for other in others)
    distinct = list({id(group): group for group in groups.values()}.values())
    if first:
        # The teller of a story is spoken to by a name that the story itself does not use.
        unsaid = (
            x for x in distinct if 8 * sum(told[name] for name in x) < sum(addressed[name] for name in x)
        )
        own = max(unsaid, key=lambda group: sum(addressed[name] for name in group), default=[])
        if sum(addressed[name] for name in own) > 2:
            distinct.remove(groups[first])
            own.append(first)
    ordered = [
        sorted(x, key=lambda name: (name in FIRST_PERSON, -told[name], -counts[name], len(name)))
        for x in distinct
    ]
    characters = [
        Character(
            tuple(names), sex_of(names), tagged.total() > 50 and not any(tagged[name] for name in names)
        )
        for names in _with_roles(ordered, roles)
    ]
    return {key(name): each for each in characters for name in each.names}


def _with_roles(groups: list[list[str]], roles: Sequence[Role]) -> list[list[str]]:
    """A name that no role lists stays with the likeliest name of its group that one does."""
    given = [[role.name, *role.aliases] for role in roles]
    owners = {key(name): names for names in given for name in names}
    rest = []
    for group in groups:
        if owner := next((owners[key(name)] for name in group if key(name) in owners), None):
            owner += [name for name in group if key(name) not in owners]
        else:
            rest.append(group)
    return [*given, *rest]


def _pronouns(notes: Sequence[Noted]) -> dict[str, Counter[Sex]]:
    """For each name, the pronouns that next follow it where it is the subject."""
    votes: dict[str, Counter[Sex]] = defaultdict(Counter)
    for note in notes:
        speakers = {each.tag.who.start for each in note.speeches if each.tag and each.tag.who}
        for one, other in pairwise(each for gap in note.narration for each in gap):
            is_subject = one.is_subject or one.start in speakers
            if (
                one.name not in ("", *FIRST_PERSON)
                and is_subject
                and not other.name
                and other.start - one.end < _PRONOUN_REACH
            ):
                is_object = note.text[other.start : other.end] in ("him", "her") and not re.match(
                    r" (?!and|with|in|to|as|a\b|the|that)\w", note.text[other.end : other.end + 6]
                )
                votes[one.name][other.sex] += not is_object
    return votes


def _apart(notes: Sequence[Noted]) -> Iterator[_Pair]:
    """Names that seem to be two people's: one speaks to or of the other, answers, or shares a sentence."""
    last = ""
    for note in notes:
        speaker = next((x.tag.who.name for x in note.speeches if x.tag and x.tag.who), "")
        heard = [last, *(name for speech in note.speeches for name in speech.addressed)]
        # People give their own names, but seldom by a part other than the one that the story uses.
        named = (name for speech in note.speeches for name in speech.named)
        heard += (name for name in named if name not in speaker and speaker.rpartition(" ")[2] not in name)
        yield from (_Pair((speaker, name)) for name in heard)
        last = speaker
        for gap in note.narration:
            for one, other in pairwise(each for each in gap if each.name):
                if other.start - one.end < 40 and not _STOP.search(note.text, one.end, other.start):
                    yield _Pair((one.name, other.name))


def _first_person(tagged: Counter[str]) -> str:
    """The pronoun, if the story is told with it. A few such tags are only of a letter or a tale within it."""
    return next((name for name in FIRST_PERSON if tagged[name] > tagged.total() / 25), "")
