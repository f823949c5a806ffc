"""The network that chooses a heteronym's reading from the words around it.

It is a small BERT encoder, made by scripts/reading/train_heteronyms.py. Its vocabulary is in its metadata.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tenuto.language.english.folding import strip_accents

WEIGHTS = Path(__file__).with_name("weights") / "heteronyms.onnx"
VERSION = "1"  # of the graph's inputs and metadata
BEFORE, AFTER = 16, 11  # word pieces of context; the heteronym's own count as after
_REACH = 160  # characters that are sure to hold them
_TOKEN = re.compile(r"[^\W_]{1,30}|\S")
_PLAIN = str.maketrans("“”–", '""-')


class Context(NamedTuple):
    pieces: list[int]
    cases: list[int]  # 0 lower, 1 capitalised, 2 in capitals
    target: int  # where the heteronym starts among the pieces


class WordPieces:
    """BERT's uncased tokeniser, which here keeps each word's case beside it."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {piece: index for index, piece in enumerate(vocabulary)}
        self._split = lru_cache(maxsize=65536)(self._split_word)

    def context(self, text: str, start: int) -> Context:
        before = self._pieces(text[max(0, start - _REACH) : start])[-BEFORE:]
        after = self._pieces(text[start : start + _REACH])[:AFTER]
        pieces, cases = zip((self._ids["[CLS]"], 0), *before, *after, (self._ids["[SEP]"], 0), strict=True)
        return Context(list(pieces), list(cases), len(before) + 1)

    def _pieces(self, text: str) -> list[tuple[int, int]]:
        return [piece for word in _TOKEN.findall(text) for piece in self._split(word)]

    def _split_word(self, word: str) -> list[tuple[int, int]]:
        case = 2 if len(word) > 1 and word.isupper() else int(word[0].isupper())
        rest, prefix, pieces = strip_accents(word.translate(_PLAIN)).lower(), "", []
        while rest:
            size = next((size for size in range(len(rest), 0, -1) if prefix + rest[:size] in self._ids), 0)
            if not size:
                return [(self._ids["[UNK]"], case)]
            pieces.append((self._ids[prefix + rest[:size]], case))
            rest, prefix = rest[size:], "##"
        return pieces


class Model:
    def __init__(self, weights: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the products are too small to share
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._tokeniser = WordPieces(metadata["vocabulary"].split())
        self._rows = {reading: row for row, reading in enumerate(metadata["readings"].split())}

    def probabilities(self, text: str, start: int, readings: Sequence[str]) -> list[float]:
        """How likely each reading, such as "read/past", is for the word at `start`."""
        pieces, cases, target = self._tokeniser.context(text, start)
        rows = [self._rows[reading] for reading in readings]
        inputs = {"pieces": [pieces], "cases": [cases], "target": [target], "readings": [rows]}
        return self._session.run(None, inputs)[0][0].tolist()


@cache
def model() -> Model:
    return Model(WEIGHTS)
