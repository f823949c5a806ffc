"""What a few words of a reply hold: Kokoro's tags, Markdown's links and code, addresses, and marks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import NamedTuple

from tenuto import documents, language
from tenuto.documents.markdown.inline import Inline
from tenuto.documents.markup import Replacement
from tenuto.documents.source import Source
from tenuto.documents.text_runs import TextRun
from tenuto.errors import InputError
from tenuto.marks import spans
from tenuto.script import Mark

_UNSEEN = "\u200b"  # readers drop it, but only after it has kept a brace from opening a mark
_MAX_FAULTS = 20  # each has the phrase searched again; after them, none of its braces is a mark
_KOKORO = re.compile(
    r"(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"  # code, in which a tag is only text
    r"|\[(?i:pause): ?(?P<pause>[\d.]{1,9}+ ?(?i:m?s))\]"
    r"|\]\(/(?P<phonemes>[^/()\"\\{}\n]++)/\)"
)
_TILDES = re.compile(r"~~[^~\n]++~~")
# In Chinese chat, tildes draw out the last word of a phrase.
_DRAWL = re.compile(r"(?:(?<=[啊吧啦呀哦呢嘛哟喔哈嗯噢咯喽呐哇耶滴好谢见安拜])|(?<=好的))~~")
_STARRED_PRODUCT = re.compile(rf"{spans.ATTRIBUTES.pattern}|(?<=(?<![\w*])[A-Za-z])\*(?=[A-Za-z\d](?![\w*]))")
_LIKE_ADDRESS = re.compile(r"[/\\#@]|\w[.:]\w", re.ASCII)
_MARKDOWN = re.compile(r"[`\\]|&#?\w++;|<[/!A-Za-z]|\]\(|~~")
_ADDRESS = re.compile(
    rf"{spans.ATTRIBUTES.pattern}|(?<![A-Za-z\d])(?:(?i:https?|ftp)://(?:www\.)?|www\."
    r"|(?<![.@/-])(?=[a-z\d.-]{1,60}\.(?:com|org|net|edu|gov|io|cn)/[A-Za-z\d]))(?:[\w.:%-]{1,99}@)?"
    r"(?P<host>[A-Za-z\d-]++(?:\.[A-Za-z\d-]++)*+)"
    r"(?:(?!\.\.\.)[.,;:!?'*_~]*+(?:[A-Za-z\d/#%&=+@$-]|\([\w%.,-]*+\)))*+"
)
_BRACE = re.compile(r"[{｛][^{}｛｝\n]{0,80}+[}｝]?")
_MEANT_AS_MARK = re.compile(r"(?<=[\]］】])[{｛]|\{[a-z]++=|\{emphasis\}")
_SIGNS_IN_CODE = {ord("*"): " * ", **{ord(brace): f"{_UNSEEN}{brace}{_UNSEEN}" for brace in "{｛"}}


class Traced(NamedTuple):
    text: str
    offsets: Sequence[int]  # in the reply, of each character

    @classmethod
    def of(cls, text: str, offset: int) -> "Traced":
        """Text that stands for what is at `offset`."""
        return cls(text, [offset] * len(text))

    def between(self, start: int, end: int) -> "Traced":
        return Traced(self.text[start:end], self.offsets[start:end])

    def edited(self, edits: Iterable[Replacement]) -> "Traced":
        parts, done = [], 0
        for start, end, text, _ in edits:
            parts += [self.between(done, start), Traced.of(text, self.offsets[start])]
            done = end
        return _joined([*parts, self.between(done, len(self.text))]) if parts else self


@dataclass
class Findings:
    left_out: list[tuple[int, str, str]] = field(default_factory=list)  # offset, text and reason
    not_marks: list[str] = field(default_factory=list)

    def leave(self, stretch: Traced, reason: str) -> None:
        if words := " ".join(stretch.text.split()):
            self.left_out.append((stretch.offsets[-len(stretch.text.lstrip())], words, reason))


def rewrite(phrase: Traced, findings: Findings) -> Traced:
    phrase = phrase.edited(_kokoro_tags(phrase.text))
    phrase = phrase.edited(_drawls(phrase.text))
    if _MARKDOWN.search(phrase.text):
        phrase = _joined(list(_without_markdown(phrase, findings)))
    phrase = phrase.edited(_addresses(phrase, findings))
    products = (each for each in _STARRED_PRODUCT.finditer(phrase.text) if each[0] == "*")
    phrase = phrase.edited(Replacement(*each.span(), " * ") for each in products)  # a*b + c*d has no italics
    return phrase.edited(_stray_braces(phrase.text, findings))


def _joined(parts: list[Traced]) -> Traced:
    return Traced("".join(part.text for part in parts), [at for part in parts for at in part.offsets])


def _kokoro_tags(text: str) -> Iterator[Replacement]:
    for tag in _KOKORO.finditer(text):
        if tag["pause"]:
            yield Replacement(*tag.span(), f"[]{{pause={tag['pause'].replace(' ', '')}}}")
        elif tag["phonemes"] and _are_phonemes(tag["phonemes"]):
            yield Replacement(*tag.span(), f']{{ipa="{tag["phonemes"]}"}}')


def _are_phonemes(text: str) -> bool:
    """Or else it is a link to a folder, such as /docs/."""
    from tenuto.language.english import from_ipa

    try:
        return bool(re.search("[^\x00-\x7f]|.[AIOQWY]", text) and from_ipa(text))
    except InputError:
        return False


def _drawls(text: str) -> Iterator[Replacement]:
    """Keeps what is between two of them from being taken for struck-out text."""
    for pair in _TILDES.finditer(text):
        edges = (pair.start(), pair.end() - 2)
        if _DRAWL.match(text, edges[0]) or (edges[0] and _DRAWL.match(text, edges[1])):
            yield from (Replacement(at, at + 2, "～") for at in edges)


def _without_markdown(phrase: Traced, findings: Findings) -> Iterator[Traced]:
    """Stars and underscores stay for the reader, since their partners may be in other phrases."""
    source = Source(phrase.text)
    paragraphs = Inline(source, {}).paragraphs(phrase.text, 0)
    runs = [run for paragraph in paragraphs for run in (*paragraph, None)][:-1]
    for run, following in pairwise(chain(runs, [TextRun("", len(phrase.text))])):
        if run is None:
            yield Traced.of("\n\n", phrase.offsets[0])
            continue
        written = phrase.between(run.offset, following.offset if following else run.offset + len(run.text))
        if not run.literal or (not run.text and not written.text.strip("*_")):
            yield written
        elif run.text:
            yield Traced.of(run.text.translate(_SIGNS_IN_CODE), phrase.offsets[run.offset])
        elif written.text.startswith("](") and _LIKE_ADDRESS.search(written.text):
            findings.leave(written.between(2, -1), "address")
        elif written.text.startswith("]("):  # as in handlers[0](event)
            yield written.edited([Replacement(0, 1, " ")])
    for each in source.left_out():
        offset = source.line_starts[each.place.line - 1] + each.place.column - 1
        findings.leave(Traced.of(each.text, phrase.offsets[offset]), each.reason)


def _addresses(phrase: Traced, findings: Findings) -> Iterator[Replacement]:
    """Of an address that stands by itself, a person says only the site's name."""
    for address in _ADDRESS.finditer(phrase.text):
        if address["host"] and address[0] != f"www.{address['host']}":
            findings.leave(phrase.between(*address.span()), "address")
            yield Replacement(*address.span(), address["host"])


def _stray_braces(text: str, findings: Findings) -> Iterator[Replacement]:
    if not (braces := list(_BRACE.finditer(text))):
        return
    in_marks = {at for span in _valid_spans(text) for at in range(span.closing, span.end)}
    for brace in braces:
        if (at := brace.start()) not in in_marks:
            if _MEANT_AS_MARK.match(text, at):
                findings.not_marks.append(brace[0])
            yield Replacement(at, at + 1, f"{_UNSEEN}{text[at]}{_UNSEEN}")


def _valid_spans(text: str) -> list[spans.Written]:
    for _ in range(_MAX_FAULTS):
        try:
            found = spans.find(text)
        except spans.MarkError as error:
            text = f"{text[: error.offset]} {text[error.offset + 1 :]}"
        else:
            return [span for span in found if _can_be_read(text[span.opening : span.end], span.mark)]
    return []


def _can_be_read(span: str, mark: Mark) -> bool:
    """A span may have nothing to say, or a pronunciation that is not one."""
    if mark == Mark(pause=mark.pause) and span.startswith("[]"):
        return True
    try:
        language.pronounce(replace(documents.parse(f"A {span}"), within="en"))
    except InputError:
        return False
    return True
