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

    def at(self, offset: int) -> str:
        """Empty past the end."""
        while offset >= len(self.text) and self._take_piece():
            pass
        return self.text[offset : offset + 1]

    def find(self, pattern: re.Pattern[str], start: int) -> int:
        """Where a short pattern next matches, or else where the text ends."""
        while not (match := pattern.search(self.text, start)):
            start = max(start, len(self.text) - _LONGEST_MATCH)
            if not self._take_piece():
                return len(self.text)
        return match.start()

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
