"""Splits an instruction into clauses, and gives each its edits or the reason that it has none."""

import re
import unicodedata
from dataclasses import dataclass, replace

from tenuto.editing.edits import Edit, Text, inside
from tenuto.errors import InputError
from tenuto.instructions import grammar
from tenuto.instructions.effects import Effect
from tenuto.instructions.grammar import ClauseParse
from tenuto.instructions.targets import FIRST_QUOTE, QUOTE, Target, Targets
from tenuto.instructions.vocabulary import NEGATION
from tenuto.language.detection import HAN
from tenuto.marks.attributes import validate

_MAX_CHARACTERS = 4096
_MAX_PIECES = 24  # in one clause, as in a list of words
_QUOTATION = re.compile(
    r"\"([^\"]+)\"|“([^“”]+)”|「([^「」]+)」|『([^『』]+)』|《([^《》]+)》|`([^`]+)`"
    r"|(?<![A-Za-z0-9])['‘](.+?)['’](?![A-Za-z0-9])"
)
_JOINT = re.compile(
    r"(?: ?(?:[;。!?\n、]|,(?!\d{3})|\.(?!\d)|\b(?:and|then|but|while)\b"
    r"|然后|并且|而且|同时|接着|并|且|(?<=又.)又|(?<=又..)又) ?)+"
)
_STOP = re.compile(r"[;。!?.\n]")
_ORDINAL = re.compile(r"(\bthe (?:first|second|third|fourth|fifth|last|final))(?: one)?\b")
_GENERAL = ("speak", "talk", "read", "slow down", "speed up", "speak up", "pace", "tempo", "语速")
_MANNER = re.compile(r"(?:please )?(?:speak|talk|be|sound|use)\b|请?用")


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    edits: tuple[Edit, ...] = ()
    problem: str = ""  # the cause and the mend, if it cannot be applied
    understood: bool = True  # if not, a model may know better


@dataclass(frozen=True, slots=True)
class _Part:
    said: str  # as the user wrote it
    plain: str  # as the grammar reads it
    opens: bool  # follows a full stop or a semicolon
    reading: ClauseParse | None
    problem: str = ""


def understand(instruction: str, text: Text, selected: range | None = None) -> list[Clause]:
    """Every part of the instruction is in exactly one clause, apart from the words that join them.

    A clause that names no words means the `selected` units, or else the whole text.
    """
    if len(instruction) > _MAX_CHARACTERS:
        raise InputError(f"the instruction is longer than {_MAX_CHARACTERS} characters; give it in parts")
    quotations: list[str] = []

    def hide(match: re.Match[str]) -> str:
        quotations.append(match[match.lastindex or 0])
        return chr(FIRST_QUOTE + len(quotations) - 1)

    shown = _QUOTATION.sub(hide, re.sub(QUOTE, "\ufffd", instruction))
    shown = unicodedata.normalize("NFKC", shown).replace("’", "'").replace("−", "-")
    shown = re.sub(r"[^\S\n]+", " ", shown).strip()
    targets = Targets(text, quotations)
    restore = {FIRST_QUOTE + at: f'"{each}"' for at, each in enumerate(quotations)}
    parts = [
        replace(part, said=_one_line(part.said, restore), problem=_one_line(part.problem, restore))
        for part in _parts(shown, targets)
    ]
    if not parts:
        raise InputError(f"the instruction is empty; {_example(instruction)}")
    shared = _shared_targets(
        parts, text, Target([selected]) if selected else Target([text.whole], whole=True)
    )
    return [_clause(parts, at, target, text) for at, target in enumerate(shared)]


def _one_line(text: str, quotations: dict[int, str]) -> str:
    return " ".join(text.translate(quotations).split())


def _parts(shown: str, targets: Targets) -> list[_Part]:
    """Takes the longest run of pieces that reads as one clause, since "and" also joins targets."""
    plain = "".join(each.lower() if len(each.lower()) == 1 else each for each in shown)
    edges = [0, *(at for match in _JOINT.finditer(plain) for at in match.span()), len(plain)]
    pieces = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    parts: list[_Part] = []
    at, negated = 0, False
    while at < len(pieces):
        start = pieces[at][0]
        joint = plain[pieces[at - 1][1] : start] if at else "."
        opens = bool(_STOP.search(joint))
        earlier = parts[-1].reading.effect if parts and parts[-1].reading else None
        # "Don't be loud and slow" does not ask for slowness.
        negated = negated and not opens and not re.search(",|but", joint)
        reading, problem = None, ""
        for last in reversed(range(at, min(at + _MAX_PIECES, len(pieces)))):
            end = pieces[last][1]
            try:
                reading = None if negated else _read(plain, start, end, targets, earlier)
            except InputError as error:
                problem = str(error)
            if reading or problem:
                break
        at = last + 1
        if not (reading or problem):
            negated = negated or bool(NEGATION.search(plain[start:end]))
            if plain[start:end] in ("please", "thanks", "thank you", "谢谢"):
                continue
        part = _Part(shown[start:end], plain[start:end], opens, reading, problem)
        parts.append(part if reading or problem else _unread(part, targets, negated))
    return parts


def _read(plain: str, start: int, end: int, targets: Targets, earlier: Effect | None) -> ClauseParse | None:
    reading = grammar.read(plain[start:end], targets, earlier)
    # In "the first sentence louder and the last one softer", "one" is a sentence.
    nouns = re.findall("word|sentence|paragraph|character", plain[:start])
    if reading or not nouns or not _ORDINAL.search(plain, start, end):
        return reading
    return grammar.read(_ORDINAL.sub(rf"\1 {nouns[-1]}", plain[start:end]), targets, earlier)


def _unread(part: _Part, targets: Targets, negated: bool) -> _Part:
    unknown = grammar.unknown_part(part.plain, targets)
    if negated and (grammar.is_negated(part.plain) or not unknown):
        cause = "a negation is not understood, so say what to do, and quote a word of the text"
    elif unknown:
        cause = (
            f'"{part.said[unknown[0] : unknown[1]]}" is not understood, and is not in the text as whole words'
        )
    else:
        cause = "it is not understood as one change to one part of the text"
    return replace(part, problem=f"{cause}; {_example(part.said)}", plain="?" + part.plain)


def _example(said: str) -> str:
    if re.search(f"[{HAN}]", said):
        return "write, for example, 重读“真”，第三个字提高两个半音"
    return 'write, for example, stress "never" and make the last word 3 dB louder'


def _shared_targets(parts: list[_Part], text: Text, whole: Target) -> list[Target | None]:
    """Each part's own target, or the one that it shares. None where that cannot be known."""
    found: list[Target | None] = []
    for at, part in enumerate(parts):
        reading = part.reading
        if not reading:
            found.append(whole if _MANNER.match(part.plain.removeprefix("?")) else None)
            continue
        effect, own, before = reading.effect, reading.target, found[-1] if found else whole
        large = bool(before and before.level in ("sentence", "paragraph"))
        if own and own.ranges:
            found.append(own)
        elif effect.attribute == "contour" and before and effect.has("noun", "end") and not large:
            ends = {each.stop for each in before.ranges}  # "stress it and make it a question"
            found.append(whole if before.whole else Target(_holding(text, ends), "sentence"))
        elif own or (at and not part.opens and (large or not effect.says(*_GENERAL))):
            found.append(before if own or before is not whole else _following(parts, at, whole))
        else:
            found.append(_following(parts, at, whole))
    return found


def _holding(text: Text, ends: set[int]) -> list[range]:
    return [each for each in text.sentences if any(at + 1 in ends for at in each)]


def _following(parts: list[_Part], at: int, whole: Target) -> Target | None:
    """The target of "stress and lengthen never" comes after both verbs."""
    reading = parts[at].reading
    assert reading
    effect = reading.effect
    transitive = effect.has("verb", "side") and not (effect.says(*_GENERAL) or effect.has("noun", "amount"))
    transitive = transitive or effect.attribute == "pause" or effect.words[0].text == "lower"
    for part in parts[at + 1 :]:
        if part.opens:
            break
        if not part.reading:
            return None if transitive else whole
        if (target := part.reading.target) and target.ranges:
            later = part.reading.effect
            own_verb = later.has("verb", "side") or later.says("make", "say", "read", "put", "add")
            shares = part.reading.target_last and (later.borrowed or not own_verb)
            return target if transitive or shares else whole
    return whole


def _clause(parts: list[_Part], at: int, target: Target | None, text: Text) -> Clause:
    part = parts[at]
    if not part.reading:
        return Clause(part.said, problem=part.problem, understood=not part.plain.startswith("?"))
    effect, named = part.reading.effect, bool(part.reading.target and part.reading.target.ranges)
    if not target or (target.whole and not named and _needs_a_place(effect)):
        return Clause(part.said, problem=f"it does not say where; {_example(part.said)}", understood=False)
    try:
        return Clause(part.said, _edits(effect, target, text))
    except InputError as error:
        return Clause(part.said, problem=str(error))


def _needs_a_place(effect: Effect) -> bool:
    if effect.attribute == "pause":
        return not (effect.has("end") or effect.says("start", "beginning", "开头", "句首"))
    return effect.attribute == "emphasis"


def _edits(effect: Effect, target: Target, text: Text) -> tuple[Edit, ...]:
    mark, ranges = validate(effect.mark), target.ranges
    if effect.value == (1 if effect.attribute in ("length", "rate") else 0) and effect.attribute != "pause":
        raise InputError('that amount changes nothing; give another, as in "20% faster"')
    each_sentence = effect.says("endings", "句尾", "句末", "句首")
    if target.whole and (each_sentence or (effect.attribute == "contour" and not effect.has("end"))):
        ranges = text.sentences
    if effect.attribute == "pause":
        return tuple(Edit(max(stop - 1, 0), stop, mark) for stop in _pauses(effect, target, ranges, text))
    if target.level == "comma":
        raise InputError('a comma can only take a pause; write "pause after each comma"')
    if effect.attribute == "contour" and effect.has("end") and target.whole and not each_sentence:
        ranges = text.sentences[-1:]
    return tuple(Edit(each.start, each.stop, mark) for each in ranges)


def _pauses(effect: Effect, target: Target, ranges: list[range], text: Text) -> list[int]:
    """The number of units before each pause."""
    starts, stops = {each.start for each in ranges}, {each.stop for each in ranges}
    if target.level == "comma":
        return sorted(stops)
    if effect.side != 0:
        return sorted({-1: starts, 2: starts | stops}.get(effect.side or 1, stops))
    if target.pair:
        stops, starts = {each.stop for each in target.pair[0]}, {each.start for each in target.pair[1]}
    elif not starts & stops and target.level:  # "between the first two words"
        starts = {part.start for each in ranges for part in inside(text.parts(target.level), each)[1:]}
        stops = starts
    if not starts & stops:
        raise InputError('those are not next to each other; name one, as in "pause after the first word"')
    return sorted(starts & stops)
