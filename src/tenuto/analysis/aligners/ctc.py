"""Forced alignment and recognition by a CTC model of letters or characters, such as wav2vec2."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import torch
from scipy.ndimage import median_filter
from transformers import AutoModelForCTC

from tenuto.analysis.aligners import networks
from tenuto.analysis.aligners.transcript_check import STEP
from tenuto.analysis.aligners.viterbi import best_spans
from tenuto.analysis.silences import HOP, levels_db, silences
from tenuto.analysis.values import RATE, Alignment, Rejected, Times
from tenuto.audio.samples import Floats
from tenuto.errors import InputError
from tenuto.script import Unit

# A unit starts before its first symbol's peak: by this share of the gap, up to so many seconds.
_LEAD, _VOWEL_LEAD = (0.5, 0.08), (0.6, 0.3)
_WIDE = 0.11  # seconds between two peaks, from which the level there says something
_STRETCH = 0.5  # seconds of sound between a peak and a silence; more is not the unit's
_WILDCARD = -1  # stands for a character that the model lacks


class Ctc:
    """Its frames are log probabilities, [frames, symbols]."""

    def __init__(self, name: str) -> None:
        self._model, self._features, self._tokenizer = networks.load(AutoModelForCTC, name)
        if self._features.sampling_rate != RATE or self._tokenizer.pad_token_id is None:
            raise InputError(f"{name} cannot align: name a CTC model of letters or characters at 16 kHz")
        self.local = getattr(self._model.config, "inputs_to_logits_ratio", None) == STEP
        self._name, self._blank = name, self._tokenizer.pad_token_id
        self._symbols = {symbol.lower(): index for symbol, index in self._tokenizer.get_vocab().items()}

    @torch.inference_mode()
    def listen(self, samples: Floats) -> Floats:
        # PyTorch compiles and keeps kernels for each length that it meets, so it meets only a few.
        padded = np.pad(samples, (0, -len(samples) % (RATE // 2)))
        inputs = self._features(padded, sampling_rate=RATE, return_tensors="pt").to(self._model.dtype)
        logits = self._model(**inputs).logits[0]
        return logits[: len(logits) * len(samples) // len(padded)].float().log_softmax(dim=1).numpy()

    def transcribe(self, frames: Floats) -> str:
        return re.sub(r"<\w+>|\[\w+]", "", self._tokenizer.decode(frames.argmax(axis=1))).lower()

    def align(self, samples: Floats, units: Sequence[Unit], frames: Floats | None = None) -> Alignment:
        frames = self.listen(samples) if frames is None else frames
        spellings = [self._spelling(unit) for unit in units]
        if sum(_WILDCARD in spelling for spelling in spellings) > len(units) / 2:
            raise Rejected(f"{self._name} has no symbols for this text")
        symbols: list[int] = []
        owned = []
        for spelling in spellings:
            owned.append(slice(len(symbols), len(symbols) + len(spelling)))
            symbols += spelling + self._space
        # Blanks lie around every symbol. They take in the spaces too, which the model need not have heard.
        silent = np.logaddexp.reduce(frames[:, [self._blank, *self._space]], axis=1)
        scores = np.tile(silent, (2 * len(symbols) + 1, 1))
        anything = np.log(np.maximum(1 - np.exp(silent), 1e-9))
        scores[1::2] = [anything if symbol == _WILDCARD else frames[:, symbol] for symbol in symbols]
        optional = np.zeros(len(scores), bool)
        optional[::2] = np.diff(symbols, prepend=-2, append=-2) != 0
        spans = best_spans(scores, optional.tolist())[1::2]
        step = (STEP if self.local else len(samples) / len(frames)) / RATE
        peaks = np.array([(spans[each][0, 0], spans[each][-1, 1]) for each in owned]) * step
        leads = [_VOWEL_LEAD if unit.spoken[:1].lower() in "aeiou" else _LEAD for unit in units]
        times = _widened(peaks, leads, samples)
        # The posterior of a unit's symbols over its whole length, since a blank says nothing about time.
        mass = np.array(
            [np.exp(row[start:end]).sum() for row, (start, end) in zip(scores[1::2], spans, strict=True)]
        )
        shares = np.array([mass[each].sum() for each in owned]) * step / np.diff(times)[:, 0].clip(step)
        return Alignment(times, shares.clip(0, 1))

    @property
    def _space(self) -> list[int]:
        return [self._symbols["|"]] if "|" in self._symbols else []

    def _spelling(self, unit: Unit) -> list[int]:
        written = unit.spoken.lower().replace("’", "'")
        if unit.pinyin and "的" not in self._symbols:
            written = re.sub(r"\d", "", unit.pinyin)
        spelling = []
        for letter in written:
            bare = unicodedata.normalize("NFKD", letter)[0]
            if letter in self._symbols or bare.isalpha():
                spelling.append(self._symbols.get(letter, self._symbols.get(bare, _WILDCARD)))
        return spelling or [_WILDCARD]


def _widened(peaks: Times, leads: Sequence[tuple[float, float]], samples: Floats) -> Times:
    """CTC marks only a moment of each symbol. The sound in a gap goes to the units, and only silence is a pause."""
    quiet, levels = silences(samples), median_filter(levels_db(samples), 3)
    gaps = np.concatenate([[0], peaks.ravel(), [len(samples) / RATE]]).reshape(-1, 2)
    for gap, (share, lead) in zip(gaps, [*leads, _LEAD], strict=True):
        opens, closes = gap
        if len(within := quiet[(quiet[:, 0] <= closes) & (quiet[:, 1] >= opens)]):
            end, start = max(opens, within[0, 0]), np.clip(within[-1, 1], closes - _STRETCH, closes)
        else:
            end = start = closes - min(lead, (closes - opens) * share)
            if closes - opens > _WIDE:
                dip = opens + levels[int(opens / HOP) : int(closes / HOP)].argmin() * HOP
                end = start = (start + dip) / 2
        gap[:] = min(end, opens + _STRETCH), start
    return gaps.ravel()[1:-1].reshape(-1, 2)
