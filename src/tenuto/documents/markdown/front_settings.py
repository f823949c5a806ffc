"""Applies the lexicon and the cast that a Markdown file keeps in its front matter."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tenuto.errors import InputError
from tenuto.language import lexicon_file
from tenuto.marks import attributes, spans
from tenuto.marks.implied import Implied
from tenuto.marks.lexicon import Lexicon
from tenuto.script import NO_MARK, Mark, Paragraph, Script, Span


def lexicon_for(script: Script, given: Lexicon | None) -> Lexicon | None:
    """The script's own entries, and those of `given` for other names."""
    return _joined(script.about.lexicon, script.source, given) if script.about.lexicon else given


@lru_cache(2)  # the studio reads a book a paragraph at a time
def _joined(text: str, source: str, given: Lexicon | None) -> Lexicon:
    own = lexicon_file.parse(text, f"{source}, the lexicon in its front matter")
    if given is None:
        return own
    taken = {(each.before, each.name, each.after) for each in own.entries}
    return Lexicon([*own.entries, *(x for x in given.entries if (x.before, x.name, x.after) not in taken)])


def with_own_cast(script: Script) -> Script:
    """Gives each `speaker` mark its voice. Nothing is guessed, so a paragraph sounds the same alone as in its book."""
    if not script.about.cast:
        return script
    roles = {name.casefold(): role_mark(role, name, script.source) for name, role in script.about.cast}

    def voices(paragraph: Paragraph) -> Iterator[Span]:
        for span in paragraph.spans:
            if mark := roles.get((span.mark.speaker or "").casefold()):
                yield Implied(span.start, span.end, mark, span.place)

    # Outside the author's own spans, so that those win.
    voiced = script.with_paragraphs(lambda each: replace(each, spans=(*voices(each), *each.spans)))
    return replace(voiced, about=replace(script.about, cast=()), is_cast=True)


def role_mark(role: str, name: str, source: str = "the text") -> Mark:
    """A role is a voice, or attributes such as `voice=reed pitch=-1st`. An empty one is the narrator's."""
    if "=" not in role:
        return Mark(voice=role) if role else NO_MARK
    try:
        found = spans.find(f"[x]{{{role}}}")
    except spans.MarkError as error:
        raise InputError(f"{source}, the cast in its front matter, at {name!r}: {error}") from None
    if len(found) != 1 or found[0].mark.without("voice", "pitch", "rate", "volume") != NO_MARK:
        fix = "give a voice, and optionally a pitch, rate and volume, as in: voice=reed pitch=-1st"
        raise InputError(f"{source}, the cast in its front matter, at {name!r}: {fix}")
    return found[0].mark


def role_text(mark: Mark) -> str:
    is_plain = mark.without("voice") == NO_MARK and "=" not in (mark.voice or "")
    return mark.voice or "" if is_plain else attributes.write(mark)
