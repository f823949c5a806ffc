"""Gives each unit the combined mark of the spans around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from tenuto.errors import InputError
from tenuto.language.reading import Reading
from tenuto.marks import attributes
from tenuto.marks.implied import is_implied
from tenuto.script import RESPELLINGS, Mark, Paragraph, Place, Span


class Marking:
    """Follows the spans of one script, paragraph by paragraph."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._plain = Mark()
        self._shared = {self._plain: self._plain}
        # A mark that runs over several paragraphs has a span in each, and needs words in only one.
        self._has_words: dict[tuple[Place, Mark], bool] = {}

    def error(self, place: Place, cause: object) -> InputError:
        return InputError(f"{self._source}, {place}: {cause}")

    def marks(self, spans: Sequence[Span], readings: Sequence[Reading]) -> list[Mark]:
        """A mark for each of a paragraph's readings. Empty spans are left to `with_pause`."""
        marks = [self._plain] * len(readings)
        starts, ends = [reading.start for reading in readings], [reading.end for reading in readings]
        innermost: dict[int, Span] = {}
        for span in spans:
            if span.start == span.end:
                continue
            covered = range(bisect_right(ends, span.start), bisect_left(starts, span.end))
            key = (span.place, span.mark)
            self._has_words[key] = bool(covered) or is_implied(span) or self._has_words.get(key, False)
            at_end = span.mark.without(*RESPELLINGS)
            within = at_end.before_end()
            outer = combined = None
            for index in covered:
                if index == covered[-1] or marks[index] is not outer or combined is None:
                    outer = marks[index]
                    combined = self._share(
                        attributes.combine(outer, at_end if index == covered[-1] else within)
                    )
                marks[index], innermost[index] = combined, span
        for index in {id(marks[index]): index for index in reversed(innermost)}.values():
            self._check(marks[index], innermost[index].place)
        return marks

    def with_pause(self, mark: Mark, span: Span) -> Mark:
        """Adds the pause of an empty span."""
        longer = replace(mark, pause=round((mark.pause or 0) + (span.mark.pause or 0), 6))
        return self._share(self._check(longer, span.place))

    def accept(self, paragraph: Paragraph) -> None:
        """Notes a paragraph that was pronounced before."""
        self._has_words |= {(span.place, span.mark): True for span in paragraph.spans}

    def check_all_used(self) -> None:
        for (place, _), has_words in self._has_words.items():
            if not has_words:
                raise self.error(
                    place,
                    'nothing in this span can be spoken; put words in it, give it say="…", '
                    "or write a pause as []{pause=500ms}",
                )

    def _share(self, mark: Mark) -> Mark:
        return self._shared.setdefault(mark, mark)

    def _check(self, mark: Mark, place: Place) -> Mark:
        try:
            return attributes.validate(mark)
        except InputError as error:
            raise self.error(place, f"with the marks around it, {error}") from None
