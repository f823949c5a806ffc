"""Forced alignment by pocketsphinx's English HMMs. Mandarin is aligned through its nearest English sounds."""

import re
from collections.abc import Sequence

import numpy as np
from pocketsphinx import Decoder

from tenuto.analysis.values import RATE, Alignment
from tenuto.audio.samples import Floats
from tenuto.script import Unit

_FRAME = 0.01
_WINDOW = 0.025625  # a frame describes the middle of this, not its start
_PAD = RATE // 5  # it cannot align speech that starts on the first frame
_MIN_PHONES = (
    3  # phones of 30 ms or more, which keep a badly modelled Mandarin syllable from being squeezed out
)
_STOP = re.compile("[,.;:!?—…]")
_SHARPNESS = 100  # spreads its compressed scores per frame over the range from 0 to 1


def _table(text: str) -> dict[str, str]:
    return {sound: phones for entry in text.split(",") for sound, phones in [entry.strip().split(" ", 1)]}


_ENGLISH = _table(
    "A EY,I AY,O OW,Q OW,W AW,Y OY,T D,ᵊ AH,a AE,b B,d D,e EH,f F,h HH,i IY,j Y,k K,l L,m M,n N,o OW,p P,r R,s S,t T,"
    "u UW,v V,w W,x K,z Z,ɑ AA,ɐ AH,ɒ AA,æ AE,ɔ AO,ð DH,ʤ JH,əɹ ER,ə AH,ɚ ER,ɛ EH,ɜɹ ER,ɜ ER,ɡ G,ɪ IH,ŋ NG,θ TH,ɹ R,"
    "ɾ D,ʃ SH,ʧ CH,ʊ UH,ʌ AH,ʒ ZH,ʔ T,ᵻ IH"
)
_MANDARIN = _ENGLISH | _table(
    "p B,pʰ P,t D,tʰ T,k G,kʰ K,ʦ D Z,ʦʰ T S,ꭧ JH,ꭧʰ CH,ʨ JH,ʨʰ CH,ɕ SH,ʂ SH,ɻ R,x HH,ɥ Y W,y IY,ɤ AH,ɨ IH,a AA,"
    "o AO,ai AY,au AW,ei EY,ou OW"
)


def _phones(unit: Unit, least: int) -> str:
    """A syllable's vowel is repeated until it has `least` phones, or one fewer in the neutral tone."""
    table = _MANDARIN if unit.pinyin else _ENGLISH
    sounds = re.findall("|".join(sorted(table, key=len, reverse=True)), re.sub("[→↗↓↘]", "", unit.phonemes))
    phones = " ".join(table[sound] for sound in sounds).split() or ["AH"]
    if unit.pinyin:
        vowel = max((index for index, phone in enumerate(phones) if phone[0] in "AEIOU"), default=0)
        phones[vowel:vowel] = [phones[vowel]] * (least - unit.pinyin.endswith("5") - len(phones))
    return " ".join(phones)


class Sphinx:
    def __init__(self) -> None:
        self._decoder = Decoder(
            lm=None, bestpath=False, beam=1e-120, wbeam=1e-100, pbeam=1e-120, loglevel="FATAL"
        )

    def align(self, samples: Floats, units: Sequence[Unit]) -> list[tuple[float, float]] | None:
        """Each unit's start and end in seconds, or None if the sound does not fit. `samples` are at `RATE`."""
        found = self._decoded(samples, [self._entry(unit, 0) for unit in units])
        return None if found is None else [(start, end) for start, end in found.times.tolist()]

    def alignment(self, samples: Floats, units: Sequence[Unit]) -> Alignment | None:
        """As `align`, with confidences: how near each unit's likelihood comes to that of the best states.

        English punctuation brings a silence, or a hurried "and" would be put before the pause that it follows.
        """
        stops = [" <sil>" if _STOP.search(unit.after) and not unit.pinyin else "" for unit in units[:-1]]
        entries = [
            self._entry(unit, _MIN_PHONES) + stop for unit, stop in zip(units, [*stops, ""], strict=True)
        ]
        return self._decoded(samples, entries)

    def _decoded(self, samples: Floats, entries: Sequence[str]) -> Alignment | None:
        self._decoder.set_align_text(" ".join(entries))
        # Its features break down on digital silence.
        padded = np.pad(samples, _PAD) * 32767 + np.random.default_rng(0).normal(
            0, 2, len(samples) + 2 * _PAD
        )
        self._decoder.reinit_feat()  # or its estimate of the noise would come from earlier clips
        self._decoder.start_utt()
        self._decoder.process_raw(padded.clip(-32768, 32767).astype("<i2").tobytes(), full_utt=True)
        self._decoder.end_utt()
        shift = (_WINDOW - _FRAME) / 2 - _PAD / RATE
        words = [segment for segment in self._decoder.seg() or () if segment.word[0] not in "<[("]
        if len(words) != len(entries):
            return None
        frames = np.array([(word.start_frame, word.end_frame + 1) for word in words])
        fit = np.array([word.ascore for word in words]) ** (_SHARPNESS / np.diff(frames)[:, 0])
        return Alignment(frames * _FRAME + shift, fit.clip(0, 1))

    def _entry(self, unit: Unit, least: int) -> str:
        """Its own dictionary's word, with that word's variants, or else a new entry from our phonemes."""
        word = unit.spoken.lower().replace("’", "'")
        if word.isascii() and word[0].isalpha() and self._decoder.lookup_word(word):
            return word
        phones = _phones(unit, least)
        word = "_" + phones.replace(" ", "_")
        if not self._decoder.lookup_word(word):
            self._decoder.add_word(word, phones, False)
        return word
