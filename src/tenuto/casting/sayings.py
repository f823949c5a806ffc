"""Finds lines by their opening words, so that a cast file can settle who says them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from tenuto.casting.values import Quote, Saying

_OPENING = re.compile(r".{0,40}[A-Za-z]{0,20}")


class Index:
    def __init__(self, quotes: Sequence[Quote]) -> None:
        self._quotes = quotes
        self._letters = [_letters(quote.text) for quote in quotes]
        self._sorted = sorted((letters, at) for at, letters in enumerate(self._letters))

    def find(self, saying: Saying) -> int | None:
        """The one quote that it fits, if there is just one. Whole words are preferred to an opening."""
        opening, after = map(_letters, saying)
        found = [at for at in self._opening_with(opening) if self._letters[at - 1].startswith(after)]
        found = [at for at in found if self._letters[at] == opening] or found
        return found[0] if len(found) == 1 else None

    def saying(self, at: int) -> Saying | None:
        """None if nothing tells the quote from another."""
        opening, after = (_OPENING.findall(self._quotes[each].text)[0].strip() for each in (at, at - 1))
        return next((x for x in (Saying(opening), Saying(opening, after)) if self.find(x) == at), None)

    def _opening_with(self, letters: str) -> Iterator[int]:
        for place in range(bisect_left(self._sorted, (letters, 0)), len(self._sorted)):
            if not self._sorted[place][0].startswith(letters):
                break
            yield self._sorted[place][1]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
