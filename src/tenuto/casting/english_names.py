"""The parts of an English name, and which names may be one person's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tenuto.casting.clues import Sex

_TITLES: dict[Sex, str] = {
    "m": "Mr Mister Master Sir Lord Monsieur Signor Señor Herr Don Uncle Father Brother King Prince Count Duke Baron "
    "Squire Farmer Grandpa Grandfather Dad Daddy Papa",
    "f": "Mrs Miss Ms Mistress Lady Dame Madame Madam Mme Mademoiselle Mlle Signora Señora Frau Aunt Auntie Mother "
    "Sister Queen Princess Countess Duchess Baroness Widow Granny Grandma Grandmother Mum Mom Mummy Mommy Mamma Mama",
    "": "Dr Doctor Professor Prof Captain Capt Colonel Col Major General Lieutenant Sergeant Inspector Detective "
    "Officer Judge Reverend Rev Cousin Nurse",
}
TITLES = {title: sex for sex, titles in _TITLES.items() for title in titles.split()}
_SAME_TITLE = {
    **dict.fromkeys(("Mister", "Monsieur", "Signor", "Señor", "Herr"), "Mr"),
    **dict.fromkeys(("Madame", "Madam", "Mme", "Signora", "Señora", "Frau"), "Mrs"),
    **dict.fromkeys(("Mademoiselle", "Mlle"), "Miss"),
    **{"Doctor": "Dr", "Prof": "Professor", "Capt": "Captain", "Col": "Colonel", "Auntie": "Aunt"},
}


class Name(NamedTuple):
    title: str
    words: tuple[str, ...]  # without initials


@cache
def _given_names() -> dict[str, tuple[Sex, str]]:
    """Each with its sex, and the name that it is short for."""
    table: dict[str, tuple[Sex, str]] = {}
    for line in files(__package__).joinpath("given_names.txt").read_text("utf-8").splitlines():
        for family in line.split()[1:] if line[0] != "#" else ():
            names = family.split("/")
            table |= dict.fromkeys(names, ("f" if line[0] == "f" else "m", names[0]))
    return table


def parse(name: str) -> Name:
    words = [word.rstrip(".") for word in name.split()]
    title = ""
    while len(words) > 1 and words[0] in TITLES:
        title = words.pop(0)
    return Name(_SAME_TITLE.get(title, title), tuple(word for word in words if len(word) > 1))


def sex(name: str) -> tuple[Sex, bool]:
    """What the name suggests, and whether a title makes that certain. A rank tells only that it is a person."""
    title, words = parse(name.title() if name.isupper() else name)
    if certain := TITLES.get(title or name.title()):
        return certain, True
    return _given_names().get(words[0], ("",))[0] if words else "", bool(title)


def links(counts: Mapping[str, int], sexes: Mapping[str, Sex]) -> Iterator[tuple[str, list[str]]]:
    """Full names come first, so that a short name finds them joined already."""
    names = {name: parse(name) for name in counts if name[0].isupper() and parse(name).words}
    sharing: dict[str, list[str]] = defaultdict(list)
    for name, parts in names.items():
        for word in {_long(parts.words[0]), parts.words[-1]}:
            sharing[word].append(name)
    weights = {name: counts[name] + counts.get(parts.words[0], 0) for name, parts in names.items()}
    for name in sorted(
        names, key=lambda name: (-len(names[name].words), bool(names[name].title), -counts[name])
    ):
        own = names[name]
        others = dict.fromkeys((*sharing[_long(own.words[0])], *sharing[own.words[-1]]))
        # Of a family, "Mrs. Brown" is the one whose given name is heard least, and "Miss Brown" most.
        is_elder = own.title in ("Mr", "Mrs") and len(own.words) == 1
        ranked = [
            (rank, weights[other] * (1 if is_elder else -1), other)
            for other in others
            if other != name
            and {sexes[name], sexes[other]} != {"f", "m"}
            and (rank := _rank(own, names[other], sexes[other], counts))
        ]
        yield name, [other for *_, other in sorted(ranked)]


def _long(word: str) -> str:
    return _given_names().get(word, ("", word))[1]


def _rank(own: Name, other: Name, others_sex: Sex, counts: Mapping[str, int]) -> int:
    """From 1, the likeliest way for `own` to be short for `other`, or 0 if it cannot be."""
    if {own.title, other.title} == {"Mrs", "Miss"}:
        return 0
    same_start = _long(own.words[0]) == _long(other.words[0])
    if len(own.words) > 1:
        return int(same_start and len(other.words) > 1 and own.words[-1] == other.words[-1])
    if len(other.words) > 1:
        if same_start:
            return 6 if own.words[0] != other.words[0] else 4 if f"Mr. {own.words[0]}" in counts else 1
        if own.words[0] != other.words[-1]:
            return 0
        if own.title in ("Mr", "") and others_sex == "m" and f"Mrs. {' '.join(other.words)}" in counts:
            return 0  # a wife goes by her husband's given name when his elder has the plain surname
        if own.title and own.title == other.title:
            return 2
        if own.title == "Mrs" and f"Miss {own.words[0]}" in counts:
            return 0
        # A bare surname is a man's, unless the book has none of that name.
        return 3 if own.title or others_sex != "f" else 5
    if own.words != other.words:
        return 4 * (same_start and not own.title and not other.title)
    if not own.title:
        return 2 if others_sex != "f" else 5
    if own.title == other.title:
        return 1
    return 4 * (bool(other.title) and not TITLES[own.title] and others_sex != "f")
