"""Has the language model say a run of units, and tries again if it runs away or stops short."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tenuto.engines.cosyvoice2.features import TOKEN_RATE
from tenuto.engines.cosyvoice2.language_model import LanguageModel
from tenuto.engines.cosyvoice2.text_tokenizer import TextTokens
from tenuto.engines.cosyvoice2.word_timing import Path, follow
from tenuto.engines.retries import Try, best_tries, seed_of
from tenuto.marks.markers import AFTER
from tenuto.script import Unit

_PHONEME_SECONDS, _STOP_SECONDS = 0.07, 0.2
_MIN_SHARE, _MAX_SHARE, _SPARE_SECONDS = 0.4, 2.5, 1.5  # against the likely length
_MAX_UNSAID = 0.25  # of the likely length, in units that attention never came to


@dataclass(frozen=True)
class TokenPair:
    """Text and the speech that goes with it. The model continues from one."""

    text: tuple[int, ...] = ()
    speech: tuple[int, ...] = ()

    def __add__(self, other: "TokenPair") -> "TokenPair":
        return TokenPair(self.text + other.text, self.speech + other.speech)


@dataclass(frozen=True)
class SpokenPhrase:
    said: TokenPair
    path: Path | None
    seconds: NDArray[np.float64]  # each unit's likely length


def likely_seconds(units: Sequence[Unit], symbols: Sequence[str], rate: float) -> NDArray[np.float64]:
    lengths = []
    for unit, own in zip(units, symbols, strict=True):
        marks = [AFTER[symbol] for symbol in own if symbol in AFTER]
        sound = _PHONEME_SECONDS * len(unit.phonemes) * np.prod([mark.length for mark in marks])
        stop = _STOP_SECONDS if unit.after.strip() and unit is not units[-1] else 0
        lengths.append((sound + stop) / rate + sum(mark.pause or 0 for mark in marks))
    return np.array(lengths)


def say(
    model: LanguageModel,
    contexts: Sequence[TokenPair],
    wording: TextTokens,
    seconds: NDArray[np.float64],
    seed: int,
) -> Try[SpokenPhrase]:
    """`contexts` run from the longest to the shortest.

    Upstream warns of text under half as long as its prompt, so each retry of such text takes the next shorter one.
    """
    waiting = list(dict.fromkeys(contexts))
    likely = seconds.sum() * TOKEN_RATE
    most = round(_MAX_SHARE * likely + _SPARE_SECONDS * TOKEN_RATE)
    least = 2 * len(seconds)  # upstream counts text tokens, but markers are tokens that take no time

    def attempt(seed: int) -> Try[SpokenPhrase]:
        context, speech, attention = waiting[0], [], []
        if len(waiting) > 1 and 2 * len(wording.ids) < len(context.text):
            del waiting[0]
        steps = model.speak(context.text + wording.ids, context.speech, least, np.random.default_rng(seed))
        for token, weights in islice(steps, most):
            speech.append(token)
            attention.append(weights[:, len(context.text) :] @ wording.shares)
        path = follow(np.stack(attention))
        unsaid = seconds[path.reached :] if path else seconds[:0]
        fault = None
        if len(speech) == most:
            fault = "the speech ran on past its text"
        elif len(speech) < _MIN_SHARE * likely or (
            len(unsaid) > 1 and unsaid.sum() > _MAX_UNSAID * seconds.sum()
        ):
            fault = "the speech stopped before the end of its text"
        phrase = SpokenPhrase(TokenPair(wording.ids, tuple(speech)), path, seconds)
        return Try(phrase, fault, abs(np.log(len(speech) / likely)))

    (best,) = best_tries([None], [seed_of(seed, wording.ids)], lambda _, seeds: [attempt(seeds[0])])
    return best
