"""A text that arrives in pieces, read as if it were all here."""

import re
from collections.abc import Iterable

_LONGEST_MATCH = 16
_LINE_END = re.compile("\n")
_CARRIAGE_RETURN = re.compile("\r\n?")


class Arriving:
    """It waits for the next piece only when it is asked about a character that has not come."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces, self._last = iter(pieces), ""
        self.text = ""  # so far, with every line end a newline
        self._misses: dict[re.Pattern[str], tuple[int, int]] = {}  # where each was last sought in vain

    def at(self, offset: int) -> str:
        """Empty past the end."""
        while offset >= len(self.text) and self._take_piece():
            pass
        return self.text[offset : offset + 1]

    def find(self, pattern: re.Pattern[str], start: int) -> int:
        """Where a short pattern next matches, or else where the text ends."""
        first, last = self._misses.get(pattern, (0, 0))
        at = last if first <= start <= last else start
        while not (match := pattern.search(self.text, at)):
            at = max(at, len(self.text) - _LONGEST_MATCH)
            if not self._take_piece():
                break
        found = match.start() if match else len(self.text)
        self._misses[pattern] = start, found
        return found

    def ahead(self, pattern: re.Pattern[str], start: int, length: int) -> bool:
        """Whether the pattern matches within the `length` characters at `start`."""
        self.at(start + length - 1)
        return bool(pattern.match(self.text, start, start + length))

    def line_end(self, start: int) -> int:
        return self.find(_LINE_END, start)

    def run_end(self, start: int) -> int:
        """Of the run of one character that begins at `start`."""
        end = start + 1
        while self.at(end) == self.text[start]:
            end += 1
        return end

    def _take_piece(self) -> bool:
        piece = next(filter(None, self._pieces), None)
        if piece is None:
            return False
        is_void = (self._last, piece[0]) in (("\r", "\n"), ("", "\ufeff"))
        self.text += _CARRIAGE_RETURN.sub("\n", piece[is_void:])
        self._last = piece[-1]
        return True
