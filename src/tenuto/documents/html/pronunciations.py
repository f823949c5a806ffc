"""Turns italics, formulas, ssml:ph and PLS lexicons into marks. What the voice cannot use is listed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from unicodedata import normalize

from tenuto.documents import formulas, italic_emphasis
from tenuto.documents.html.blocks import Block, Omission, Setting
from tenuto.documents.html.tree import Node
from tenuto.documents.mark_extraction import Found
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError
from tenuto.marks.attributes import respells
from tenuto.marks.implied import Implied
from tenuto.marks.lexicon import Lexicon, LexiconEntry
from tenuto.script import Language, Mark, Paragraph

UNUSABLE = "pronunciation that the voice cannot use"
_MAX_NAME = 100

_ALIAS = re.compile(r"(?=.*[^\W_])[A-Za-z\d一-鿿 ,.'’-]+")
_OPENER = re.compile(r" (?:The|Th[ei]se|This|That|There|They|It|Its|He|She|We|In|On|At|But|An?) ")
_SAMPA = str.maketrans('AEIOUVQ@{3SZTDN4?5"%:&6Y', "ɑɛɪɔʊʌɒəæɜʃʒθðŋɾʔɫˈˌːæɐʏ", "\\_=")

_Runs = Sequence[tuple[TextRun, Setting]]


def paragraph(
    block: Block, lexicon: Lexicon | None, omitted: list[Omission], language: Callable[[], Language]
) -> Paragraph:
    """`language` gives the book's."""
    marks = list(_formulas(block, language))
    for node, group in groupby(block.runs, lambda run: run[1].sounded):
        runs = list(group)
        if node and (written := _text(runs).strip()):
            alphabet = next(filter(None, (each.get("ssml:alphabet") for each in node.lineage())), "ipa")
            if mark := _sound(written, node.get("ssml:ph"), alphabet):
                marks.append(_found(runs, mark))
            else:
                omitted.append(Omission(block.page, node.offset, node.get("ssml:ph"), UNUSABLE))
    stressed = set() if block.heading else set(_stressed(block.runs))
    pieces = (
        TextRun(piece.text, piece.offset, setting.code, piece in stressed)
        if stressed or setting.code
        else piece
        for piece, setting in block.runs
    )
    result = block.page.build_paragraph(pieces, marks)
    if not marks and not lexicon:
        return result
    own = {found.mark for found in marks}
    spans = [Implied(s.start, s.end, s.mark, s.place) if s.mark in own else s for s in result.spans]
    if lexicon:
        found = lexicon.find(result.text, [(span.start, span.end) for span in spans if respells(span.mark)])
        spans += (Implied(start, end, entry.mark, result.origin.place(start)) for start, end, entry in found)
    spans.sort(key=lambda span: (span.start, span.start < span.end, -span.end))
    # The stop of "W." is hidden by its pronunciation, and may be the sentence's too.
    stops = (s.end for s in spans if isinstance(s, Implied) and result.text[s.end - 1] == ".")
    ends = tuple(end for end in stops if _OPENER.match(result.text, end))
    return replace(result, spans=tuple(spans), sentence_ends=ends)


def _formulas(block: Block, language: Callable[[], Language]) -> Iterator[Found]:
    found = [run for run in block.runs if run[1].formula and not run[1].sounded]
    if found:
        prose = _text([run for run in block.runs if not run[1].formula])
        spoken = formulas.language_in(prose, language)
        for run in found:
            if run[1].formula and run[0].text and (mark := run[1].formula.mark(spoken)):
                yield _found([run], mark)


def _text(runs: _Runs) -> str:
    return "".join(piece.text for piece, _ in runs)


def _found(runs: _Runs, mark: Mark) -> Found:
    first, last = runs[0][0], runs[-1][0]
    return Found(first.offset, last.offset + len(last.text), mark, first.offset)


def _stressed(runs: _Runs, level: int = 1) -> Iterator[TextRun]:
    """Short stretches of italics, and the words that stand out within long ones."""
    if level > 2 or not any(setting.slant >= level for _, setting in runs):
        return
    is_whole = all(setting.slant >= level for piece, setting in runs if italic_emphasis.has_words(piece.text))
    for is_italic, stretch in _stretches(runs, level):
        if is_italic and (is_whole or not italic_emphasis.is_short(_text(stretch))):
            yield from _stressed(stretch, level + 1)
        elif is_italic:
            yield from (piece for piece, _ in stretch)


def _stretches(runs: _Runs, level: int) -> Iterator[tuple[bool, _Runs]]:
    """Plain spaces between italic words do not end the italics."""
    flags: list[bool] = []
    for piece, setting in runs:
        flags.append(setting.slant >= level if piece.text.strip() or not flags else flags[-1])
    for flag, group in groupby(zip(flags, runs, strict=True), lambda pair: pair[0]):
        yield flag, [run for _, run in group]


def _sound(written: str, sounds: str, alphabet: str) -> Mark | None:
    from tenuto.documents.ssml.attributes import phoneme
    from tenuto.language.respelling import check

    if alphabet.strip().lower() == "x-sampa":
        sounds, alphabet = sounds.replace("r\\", "ɹ").translate(_SAMPA).replace("`", "˞"), "ipa"
    try:
        mark = phoneme({"ph": sounds, "alphabet": alphabet})
        if mark.ipa:  # American dictionaries write IPA's j as y
            mark = Mark(ipa=re.sub("y(?=[ˈˌ]?[aeiouæɑɒɔəɚɛɜɪʊʌ])", "j", mark.ipa))
        check(" ".join(written.split()), mark, "")
    except InputError:
        return None
    return mark


def lexicon_of(documents: Iterable[Node]) -> tuple[Lexicon, list[str]]:
    """The entries of PLS files, where the first for each word counts, and the words that have none to use."""
    entries: dict[str, LexiconEntry] = {}
    unusable = []
    for lexeme in (lexeme for document in documents for lexeme in document.find("lexeme")):
        children = lexeme.elements()
        choices = [each for each in children if each.tag in ("phoneme", "alias")]
        choices.sort(key=lambda each: each.get("prefer") != "true")
        for name in (each.text() for each in children if each.tag == "grapheme"):
            mark = next(filter(None, (_choice(name, each) for each in choices[:4])), None)
            if mark and 0 < len(name) <= _MAX_NAME:
                entries.setdefault(re.sub("[’ʼ‘]", "'", normalize("NFC", name)), LexiconEntry(name, mark, ""))
            elif name:
                unusable.append(name)
    return Lexicon(entries.values()), unusable


def _choice(name: str, node: Node) -> Mark | None:
    if node.tag == "alias":
        return Mark(say=node.text()) if _ALIAS.fullmatch(node.text()) else None
    return _sound(
        name, node.text(), next(filter(None, (each.get("alphabet") for each in node.lineage())), "ipa")
    )
