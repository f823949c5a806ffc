"""English G2P: gives a sentence's tokens their phonemes, each in its context, and joins them into words."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tenuto.language.english import fiction, heteronyms
from tenuto.language.english.dictionary import (
    VOWELS,
    Dictionary,
    Usage,
    dictionary_for,
    for_kokoro,
    restress,
    tag,
)
from tenuto.language.english.folding import LETTER, Folded, fold
from tenuto.language.english.normalise.scanner import TextToken, scan
from tenuto.language.english.word_g2p import Sound, sound_of, with_ending
from tenuto.language.reading import Reading
from tenuto.script import Choice

_PAUSE = re.compile(r"[;:,.!?—–…]|--")
_CLITIC = re.compile(r"(?i)(?<=.)(?=n't$|'(?:s|d|m|re|ve|ll)$)")
_SAID = re.compile(r"(?P<letters>(?:[A-Z] )*[A-Z])(?P<s>'s)?(?![\w'])|[\w']+")
_ENDING = re.compile(rf"(?i:'(s|d|ll|ve|re|m)|(?<=[{LETTER}])(s))(?![{LETTER}0-9])")
_MARKS = re.compile(r"--|[-,.;:!?()\"“”—]")
_SCRIPT = re.compile("[⁰¹²³⁴-⁹⁻ⁿ₀-₉^]")
# A formula in words, after its variable A. "A sub sandwich" and "A plus sign" are not.
_ALGEBRA = re.compile(
    r"(?: (?:[B-HJ-Z]|squared|cubed|prime))*+(?:$| (?:equals|divided by|close bracket|open bracket)\b"
    r"| (?:plus|minus|times|over|sub) (?:[A-Z]|open|the|pi|zero|one|two|three|four|five|six|seven|eight|nine|ten)\b)"
)
_JOINERS = ("", "-", "/", "_")
_MAX_PHONEMES = 200  # a longer word is given in parts, so that it can be split across chunks


class _Said(NamedTuple):
    piece: TextToken
    sound: Sound
    choice: Choice | None = None
    is_stutter: bool = False


def read_sentence(written: str, british: bool, given: Sequence[Reading] = ()) -> list[Reading]:
    folded = fold(_solid(written, given) if given else written)
    lexicon = dictionary_for(british)
    scanned = scan(folded.text, lexicon, list(_given_pieces(folded, given, lexicon)))
    restored = fiction.restore(folded.text, list(scanned), lexicon)
    pieces = _join_compounds(folded.text, restored.pieces, lexicon)
    return _join(folded, _pronounce(folded.text, restored._replace(pieces=pieces), lexicon))


def _solid(written: str, given: Sequence[Reading]) -> str:
    """Keeps the edges of given readings from being folded away."""
    characters = list(written)
    for at in (edge for reading in given for edge in (reading.start, reading.end - 1)):
        if unicodedata.category(written[at]) in ("Cf", "Mn"):
            characters[at] = "\ufffd"
    return "".join(characters)


def _given_pieces(folded: Folded, given: Sequence[Reading], lexicon: Dictionary) -> Iterator[TextToken]:
    """Each takes along an ending, such as a possessive, that stands just outside it."""
    starts = [*(bisect_left(folded.starts, reading.start) for reading in given), len(folded.text)]
    for reading, start, limit in zip(given, starts, starts[1:], strict=False):
        end = bisect_left(folded.starts, reading.end)
        if (ending := _ENDING.match(folded.text, end)) and ending.end() <= limit:
            sound = with_ending(Sound(reading.phonemes), ending[1] or ending[2], lexicon)
            reading = reading._replace(spoken=reading.spoken + ending[0], phonemes=sound.phonemes)
            end = ending.end()
        yield TextToken(start, end, reading.spoken, expanded=True, given=reading)


def _join_compounds(text: str, pieces: list[TextToken], lexicon: Dictionary) -> list[TextToken]:
    """Makes one piece of a hyphenated word that has its own entry, or is in the dictionary unhyphenated."""
    joined: list[TextToken] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        hyphened = last and text[last.end : piece.start] == "-" and not (last.expanded or piece.expanded)
        if last and hyphened and _entry(compound := f"{last.spoken}-{piece.spoken}", lexicon):
            joined[-1] = last._replace(end=piece.end, spoken=compound)
        else:
            joined.append(piece)
    return joined


def _entry(compound: str, lexicon: Dictionary) -> str | None:
    word = compound.lower()
    if lexicon.lists(compound) or lexicon.lists(word):
        return compound if lexicon.lists(compound) else word
    closed = word.replace("-", "")
    # Not "re-", since "re-cover" is not "recover".
    prefixed = word.startswith(("to-", "co-", "pre-", "de-", "un-", "non-", "e-"))
    return closed if prefixed and len(closed) > 4 and lexicon.is_common(closed) else None


@lru_cache(maxsize=65536)
def _needs_tag(word: str, lexicon: Dictionary) -> bool:
    return word not in ("a", "A") and not heteronyms.is_heteronym(word) and lexicon.needs_tag(word)


def _tags(text: str, pieces: list[TextToken], lexicon: Dictionary) -> list[str]:
    """Only the pieces whose sound depends on it are really tagged."""
    tags = ["NN"] * len(pieces)
    wanted = [
        index
        for index, piece in enumerate(pieces)
        if not piece.expanded and _needs_tag(piece.spoken, lexicon)
    ]
    if not wanted:
        return tags
    tokens: list[str] = []
    places = []
    at = 0
    for piece in pieces:
        if (gap := text[at : piece.start]) != " ":
            tokens += _MARKS.findall(gap)
        places.append(len(tokens))
        if piece.expanded:
            tokens.append(
                text[piece.start : piece.end]
                if piece.given or text[piece.start].isdigit()
                else piece.spoken.replace(" ", "")
            )
        else:
            tokens += _CLITIC.split(piece.spoken) if "'" in piece.spoken else [piece.spoken]
        at = piece.end
    found = tag(tokens + re.findall("[.!?]", text[at:]), [places[index] for index in wanted])
    for index, part in zip(wanted, found, strict=True):
        tags[index] = part
    return tags


def _pronounce(text: str, restored: fiction.Restored, lexicon: Dictionary) -> list[_Said]:
    """From the last piece back, because "the" and "to" depend on the sound after them."""
    pieces, stutters, stretched = restored
    said: list[_Said] = []
    for piece, part in zip(reversed(pieces), reversed(_tags(text, pieces, lexicon)), strict=True):
        if said and not _PAUSE.search(text, piece.end, said[-1].piece.start):
            usage = Usage(part, _starts_with_vowel(said[-1].sound))
        else:
            usage = Usage(part, before_vowel=None)
        choice = None
        if piece.given:
            sound = Sound(piece.given.phonemes)
        elif piece.start in stutters:
            sound = _stutter(piece.spoken, said[-1] if said else None, lexicon)
        elif piece.expanded:
            sound = _phrase(piece.spoken, usage, lexicon)
        elif heteronyms.is_heteronym(piece.spoken):
            sound, choice = heteronyms.choose(piece.spoken, text, piece.start, lexicon)
        else:
            sound = _word(text, piece, usage, lexicon)
        if piece.start in stretched:  # nobody draws out a weak word
            sound = sound._replace(phonemes=restress(sound.phonemes, 2))
        said.append(_Said(piece, sound, choice, piece.start in stutters))
    return said[::-1]


def _stutter(fragment: str, following: _Said | None, lexicon: Dictionary) -> Sound:
    if following and following.piece.spoken.lower().startswith(fragment.lower()):
        return Sound(fiction.first_sounds(fragment, following.sound.phonemes))
    # Its word never comes, so any that begins so will do.
    return Sound(fiction.first_sounds(fragment, sound_of(fragment.lower() + "at", Usage(), lexicon).phonemes))


def _starts_with_vowel(sound: Sound) -> bool:
    return sound.phonemes.lstrip("ˈˌ")[0] in VOWELS


def _word(text: str, piece: TextToken, usage: Usage, lexicon: Dictionary) -> Sound:
    word = piece.spoken
    if "-" in word:
        word = _entry(word, lexicon) or word
    elif word in ("a", "A"):
        usage = usage._replace(tag="DT" if _is_article(text, piece, usage) else "NN")
    elif word == "I":
        usage = usage._replace(tag="PRP")
    elif word.lower() == "am":
        usage = usage._replace(tag="VBP")
    return sound_of(word, usage, lexicon)


def _is_article(text: str, piece: TextToken, usage: Usage) -> bool:
    before, after = text[max(0, piece.start - 20) : piece.start], text[piece.end : piece.end + 20]
    if _SCRIPT.match(after) or (piece.spoken == "A" and _ALGEBRA.match(text, piece.end, piece.end + 60)):
        return False
    if piece.spoken == "a":
        return not re.match(r"[)\]}]|\s*$|[.,;]| ?[=+<>×←-⇿]| (?:and|or) [b-z]\b", after)
    if usage.before_vowel is None or re.match(
        r"[-/&)]| ?[←-⇿]| (?:is|was|and|or|to|in|of|major|minor)\b", after
    ):
        return bool(re.match(r"-[a-z]+ing\b", after))
    # Inside a sentence it is the letter, as in "plan A failed", unless the text is a title or a shout.
    return not re.search(r"\w $", before) or bool(re.match(r" [A-Z]", after))


def _phrase(spoken: str, usage: Usage, lexicon: Dictionary) -> Sound:
    sounds: list[Sound] = []
    for said in reversed(list(_SAID.finditer(spoken))):
        if said["letters"]:
            letters = lexicon.spell(said["letters"])
            sounds.append(Sound(lexicon.add_s(letters) if said["s"] else letters))
            continue
        before_vowel = _starts_with_vowel(sounds[-1]) if sounds else usage.before_vowel
        sounds.append(sound_of(said[0], Usage("DT" if said[0] == "a" else "NN", before_vowel), lexicon))
    return Sound(
        " ".join(sound.phonemes for sound in reversed(sounds)), any(sound.guessed for sound in sounds)
    )


def _join(folded: Folded, said: list[_Said]) -> list[Reading]:
    """Pieces that touch, or have only a hyphen or the like between them, are one written word."""
    readings: list[Reading] = []
    for before, item in zip([None, *said], said, strict=False):
        last = before.piece if before else None
        piece, phonemes = item.piece, for_kokoro(item.sound.phonemes)
        start, end = folded.starts[piece.start], folded.ends[piece.end - 1]
        pinyin = piece.given.pinyin if piece.given else ""
        reading = Reading(start, end, piece.spoken, phonemes, pinyin, False, item.sound.guessed, item.choice)
        if last and _continues(folded.text, last, piece):
            head = readings[-1]
            if len(head.phonemes) + len(phonemes) < _MAX_PHONEMES or start < head.end:
                hyphen = folded.text[last.end : piece.start] == "-"
                fused = hyphen and not (last.expanded or piece.expanded)
                spoken = f"{head.spoken}{'-' if fused else ' '}{piece.spoken}"
                if (last.given or piece.given) and folded.text[last.end - 1 : piece.start + 1].isalpha():
                    fused = True  # only a part of the word was respelt
                fused = fused and not (before and before.is_stutter)
                reading = _joined(head, reading, spoken, _fuse if fused else "{} {}".format)
                readings.pop()
        readings.append(reading)
    return readings


def _joined(head: Reading, tail: Reading, spoken: str, join: Callable[[str, str], str]) -> Reading:
    """The word keeps the choice of its less certain part."""
    choices = []
    if head.choice:
        choices.append(head.choice._replace(others=tuple(join(x, tail.phonemes) for x in head.choice.others)))
    if tail.choice:
        choices.append(tail.choice._replace(others=tuple(join(head.phonemes, x) for x in tail.choice.others)))
    phonemes, guessed = join(head.phonemes, tail.phonemes), head.guessed or tail.guessed
    return Reading(head.start, tail.end, spoken, phonemes, guessed=guessed, choice=min(choices, default=None))


def _continues(text: str, last: TextToken, piece: TextToken) -> bool:
    gap = text[last.end : piece.start]
    if gap == " ":
        return False
    if not gap and (last.given or piece.given):
        sides = text[last.end - 1 : piece.start + 1]
        return not any(unicodedata.category(side) in ("So", "Sk") for side in sides)  # an emoji stands alone
    if not gap and text[last.end - 1] == "." and last.end - last.start > 1:
        return False  # "Mr.Smith"
    return gap in _JOINERS or (gap in ".:" and text[last.end - 1].isdigit() and text[piece.start].isdigit())


def _fuse(head: str, tail: str) -> str:
    """As misaki does: a hyphenated word has no space in it, and its lighter half gives up its main stress."""
    if "ˈ" in head and "ˈ" in tail:
        return restress(head, -1) + tail if len(head) <= len(tail) else head + restress(tail, -1)
    return head + tail
