"""Units as the text that CosyVoice2 reads: their spoken forms, with punctuation and markers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from transformers import Qwen2Tokenizer

from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.marks import markers
from tenuto.narration.chunk_markers import main_language
from tenuto.script import Language, Unit

# Upstream adds its special tokens as it loads. Those after these stand for sounds that we never write.
_SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", markers.END_OF_PROMPT]
_PUNCTUATION = {"en": str.maketrans("“”", '""'), "zh": str.maketrans(",.;:!?()", "，。；：！？（）")}


def words(units: Sequence[Unit], symbols: Sequence[str] = ()) -> list[str]:
    """Each unit's share of the text. A space goes with the word after it, as it does in a token."""
    language, written = main_language(units), []
    for index, unit in enumerate(units):
        last, space = units[index - 1], ""
        if index and last.after.endswith(" "):
            between_latin = not (last.pinyin or unit.pinyin or last.after.strip())
            space = " " if language == "en" or between_latin else ""
        before, after = (
            each.translate(_PUNCTUATION[language]) for each in (unit.before, unit.after.rstrip())
        )
        written.append(
            space + before + markers.around(unit.spoken, symbols[index] if symbols else "") + after
        )
    return written


@dataclass(frozen=True)
class TextTokens:
    ids: tuple[int, ...]
    shares: Floats  # [ids, units]: how much of each token belongs to each unit


class TextTokenizer:
    def __init__(self, folder: Path, most_ids: int) -> None:
        try:
            self._qwen = Qwen2Tokenizer.from_pretrained(folder, local_files_only=True)
        except Exception as error:  # damage surfaces as almost any type
            raise InputError(f"{folder} holds a damaged tokenizer; download the model again") from error
        self._qwen.add_tokens(_SPECIAL, special_tokens=True)
        if len(self._qwen) > most_ids:
            raise InputError(f"{folder} has more tokens than the model has embeddings; check the model")

    def prompt(self, rate: float, language: Language) -> tuple[int, ...]:
        return tuple(self._qwen.backend_tokenizer.encode(markers.prompt(rate, language)).ids)

    def wording(self, units: Sequence[Unit], symbols: Sequence[str] = ()) -> TextTokens:
        written = words(units, symbols)
        encoded = self._qwen.backend_tokenizer.encode("".join(written))
        owners = np.eye(len(units), dtype=np.float32).repeat([len(each) for each in written], axis=0)
        shares = [owners[start : max(end, start + 1)].mean(axis=0) for start, end in encoded.offsets]
        return TextTokens(tuple(encoded.ids), np.stack(shares))
