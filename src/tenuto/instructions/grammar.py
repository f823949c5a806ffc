"""Reads one clause: a single stretch of it is the target, and every other word must say what to do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tenuto.editing.edits import inside
from tenuto.errors import InputError
from tenuto.instructions.effects import Effect, effect_of
from tenuto.instructions.targets import QUOTE, Target, Targets, is_understood
from tenuto.instructions.vocabulary import NEGATION, Word, word_at, words_of

_ATOM = re.compile(r"[$£€¥]?[a-z0-9À-ɏ]+(?:['.,-][a-z0-9À-ɏ]+)*+%?|\S")
_LEADING_SCOPE = re.compile(r"(?:in|for) ([^,]+), ?(.+)|在?([^,]+?)(?:里面?|当?中),? ?(.+)")
_TRAILING_SCOPE = re.compile(r"(.+?),? in ((?:the|every|each|sentence|paragraph) [^,]+)")
_TAKES_OBJECT = {"make", "say", "read", "pronounce", "give", "hold", "on", "of", "把", "将", "给", "在"}
_NOUN_PHRASE = re.compile(r"\b(?:the|an?|some|more|less|put|place|lay|add|with|emphasis)\b")
_MAX_CHARACTERS = 300  # characters in a clause, with each quotation as one


@dataclass(frozen=True, slots=True)
class ClauseParse:
    effect: Effect
    target: Target | None  # None if the clause names none
    target_last: bool = False


def read(clause: str, targets: Targets, earlier: Effect | None) -> ClauseParse | None:
    """None if it is not understood. One that is understood but impossible is an InputError."""
    if len(clause) > _MAX_CHARACTERS:
        return None
    ranked: list[tuple[tuple[int, ...], ClauseParse]] = []
    errors: list[InputError] = []
    for rest, where in _scopes(clause):
        for before, phrase, after in _cuts(rest):
            try:
                found = _attempt(before, phrase, after, where, targets, earlier)
            except InputError as error:
                errors.append(error)
                continue
            if found:
                ranked.append((_rank(found, before, phrase, after, targets, earlier), found))
    if not ranked and errors:
        raise errors[0]
    return min(ranked, key=lambda each: each[0])[1] if ranked else None


def unknown_part(clause: str, targets: Targets) -> tuple[int, int] | None:
    """The first stretch that is neither vocabulary nor a target."""
    atoms = list(_ATOM.finditer(clause))[:_MAX_CHARACTERS]
    start, end, known = None, 0, 0
    for index, atom in enumerate(atoms):
        if atom.start() < known:
            continue
        word = word_at(clause, atom.start())
        stops = (each.end() for each in atoms[index : index + 6])
        named = (stop for stop in stops if is_understood(targets.read, clause[atom.start() : stop]))
        known = max([word[1] if word else 0, *named])
        if not known and atom[0] != ",":
            start, end = atom.start() if start is None else start, atom.end()
        elif start is not None:
            break
    return None if start is None else (start, end)


def is_negated(clause: str) -> bool:
    """True of "never stress it", but not of "stress never"."""
    heads = (words_of(clause[: match.start()]) for match in NEGATION.finditer(clause[:_MAX_CHARACTERS]))
    return any(not (words and _governs(words[-1])) for words in heads)


def _scopes(clause: str) -> Iterator[tuple[str, str]]:
    yield clause, ""
    if match := _LEADING_SCOPE.fullmatch(clause):
        yield match[2] or match[4], match[1] or match[3]
    if match := _TRAILING_SCOPE.fullmatch(clause):
        yield match[1], match[2]


def _cuts(clause: str) -> Iterator[tuple[list[Word], str, list[Word]]]:
    """Every way to cut it into known words, a phrase that may be a target, and known words."""
    if (words := words_of(clause)) is not None:
        yield words, "", []
    atoms = list(_ATOM.finditer(clause))
    heads = [(atom.start(), words_of(clause[: atom.start()])) for atom in atoms if atom[0] != ","]
    tails = [(atom.end(), words_of(clause[atom.end() :])) for atom in atoms if atom[0] != ","]
    for start, before in heads:
        for end, after in tails if before is not None else ():
            if start < end and before is not None and after is not None:
                yield before, clause[start:end], after


def _attempt(
    before: list[Word], phrase: str, after: list[Word], where: str, targets: Targets, earlier: Effect | None
) -> ClauseParse | None:
    if not phrase and _dangles(before):
        return None
    misfit = None
    try:
        if not (effect := effect_of(before + after, earlier)):
            return None
    except InputError as error:
        misfit = error  # worth reporting only if the rest is understood
    scope = targets.read(where) if where else None
    if where and not (scope and scope.ranges):
        return None
    target = (targets.within(phrase, scope) if scope else targets.read(phrase)) if phrase else scope
    if phrase and (not target or (target.bare and not _may_be_bare(before, phrase, after))):
        return None
    if misfit:
        raise misfit
    assert effect
    if target and not target.ranges and (literal := targets.literal(phrase)):
        needs_word = effect.attribute in ("emphasis", "pause") and not earlier
        if needs_word or (phrase == "that" and effect.attribute not in ("contour", "rate")):
            target = literal
    return ClauseParse(effect, target, target_last=bool(before) and all(word.amount for word in after))


def _governs(word: Word) -> bool:
    return word.kind in ("verb", "side") or word.text in _TAKES_OBJECT or word.text == "lower"


def _dangles(words: list[Word]) -> bool:
    """In "make the louder", "the" can only be the target."""
    for at, word in enumerate(words[:-1]):
        rest = words[at + 1 :]
        if word.text in ("把", "将", "在", "给") and rest[0].kind == "filler" and rest[0].text != "你的":
            return True
        if _governs(word) and word.text.isascii():
            follows = any(each.kind in ("noun", "end", "side") for each in rest)
            polite = len(rest) == 1 and rest[0].text in ("please", "overall", "throughout")
            if rest[0].kind == "filler" and rest[0].text not in ("by", "for", "as", ",") and not follows:
                return not polite
    return False


def _may_be_bare(before: list[Word], phrase: str, after: list[Word]) -> bool:
    if NEGATION.search(phrase) and not phrase.endswith("字"):
        # "Stress never" names a word, but "never louder" and "stress this, not that" forbid something.
        if not (before and _governs(before[-1])) or re.search(r"(?:,|\band) ?(?:not|no)\b|,[不别]", phrase):
            return False
        if (
            phrase in ("no", "not", "too", "不", "别")
            and after
            and before[-1].text not in ("make", "把", "将")
        ):
            return after[0].kind in ("amount", "degree", "side") or after[0].text == "by"
    # In "put the stress on Monday", "on" is not part of the target.
    return not (re.match("(?:on|of|to) ", phrase) and _NOUN_PHRASE.search(" ".join(w.text for w in before)))


def _rank(
    found: ClauseParse,
    before: list[Word],
    phrase: str,
    after: list[Word],
    targets: Targets,
    earlier: Effect | None,
) -> tuple[int, ...]:
    """Lowest is best. A book holds most words, so those of the instruction are taken as its last."""
    effect, target = found.effect, found.target
    if not target:  # "stress more" and "lengthen long" do name a word
        doubled = effect.has("verb") and effect.has("adjective")
        return (3 if doubled or (effect.attribute == "emphasis" and not earlier) else 1,)
    if not target.bare:
        return (0 if re.search(QUOTE, phrase) or target.ranges else 1, -len(phrase))
    words = targets.text.words
    cuts_a_word = not any(sum(map(len, inside(words, each))) == len(each) for each in target.ranges)
    weak_end = bool(after and re.search(r" (?:an?|by)$|.[的读]$", phrase)) and not any(
        inside(words, each) == [each] for each in target.ranges
    )
    starts_with_verb = not before and phrase.split()[0] in _TAKES_OBJECT
    return (2, starts_with_verb, weak_end, cuts_a_word, -len(phrase))
