"""An endless supply of Kokoro's plans, in many voices and blends, with the edits that marks make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import tenuto
from tenuto import language
from tenuto.engines.kokoro.engine import Kokoro
from tenuto.engines.kokoro.frames import Frames
from tenuto.engines.kokoro.phrase import Phrase, spell
from tenuto.engines.kokoro.voices import Voice, built_in, read_voice

_CLIP_FRAMES = 400, 640
_LENGTHS = (1, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 510)


def named_voices(folder: Path) -> list[Voice]:
    return [*built_in().values(), *map(read_voice, sorted(folder.glob("??_*.bin")))]


def blend(voices: Sequence[Voice], rng: np.random.Generator) -> Voice:
    """Of two to four voices, mostly of one language. A quarter lie beyond them, as voices found by search do."""
    main = voices[rng.integers(len(voices))]
    others = [each for each in voices if each.language == main.language or rng.random() < 0.2]
    parts = [main, *(others[at] for at in rng.integers(len(others), size=rng.integers(1, 4)))]
    shares = np.sort(rng.dirichlet(np.full(len(parts), 0.8)))[::-1]
    rows = np.tensordot(shares, [[each.style(length) for length in _LENGTHS] for each in parts], 1)
    if rng.random() < 0.25:
        rows += (
            rng.uniform(0, 0.4)
            * np.std([each.style(64) for each in voices], axis=0)
            * rng.standard_normal(256)
        )
    return Voice("blend", main.kind, _LENGTHS, rows.astype(np.float32))


def read_sentences(paths: Sequence[Path]) -> dict[str, list[str]]:
    """Phonemes, by the first letter of a voice's kind: a (US), b (British) or z (Mandarin)."""
    found: dict[str, list[str]] = {}
    for script in map(tenuto.load, paths):
        for accent in "z" if language.detect(script) == "zh" else "ab":
            spoken = language.pronounce(script, british=lambda _, accent=accent: accent == "b")
            texts = (spell(sentence.units)[0] for sentence in spoken.sentences())
            found.setdefault(accent, []).extend(text for text in texts if 0 < len(text) <= 400)
    return found


def clips(
    kokoro: Kokoro, voice: Voice, sentences: dict[str, list[str]], rng: np.random.Generator
) -> Iterator[Frames]:
    """One in twenty is in any language."""
    while True:
        texts = sentences[voice.kind[0] if rng.random() < 0.95 else rng.choice(list(sentences))]
        phrases: list[Phrase] = []
        while sum(len(each.frames) for each in phrases) < _CLIP_FRAMES[0]:
            phrases.append(_plan(kokoro, voice, texts[rng.integers(len(texts))], rng))
        phrase = Phrase.join(phrases)
        frames = (_edit(phrase, rng) if rng.random() < 0.3 else phrase).frames
        yield frames.cut(0, min(len(frames), _CLIP_FRAMES[1]))


def _plan(kokoro: Kokoro, voice: Voice, text: str, rng: np.random.Generator) -> Phrase:
    if rng.random() < 0.12:  # a very short line
        text = " ".join(text.split()[: rng.integers(1, 4)]).rstrip(",;.") + rng.choice(list(".?!"))
    rate = 2 ** np.clip(rng.normal(0, 0.45), -1, 1) if rng.random() < 0.2 else 1.0
    plan = kokoro.planner().plan(text, voice.style(len(text)), rate)
    (loud,) = np.nonzero(plan.frames.energy > 0)
    start, end = (loud[0] // 2 - 6, loud[-1] // 2 + 10) if len(loud) else (0, len(plan.frames))
    return Phrase.of(plan, text, np.array([[0, len(text)]])).cut(max(0, start), min(end, len(plan.frames)))


def _edit(phrase: Phrase, rng: np.random.Generator) -> Phrase:
    """Pitch moved and time warped over word-sized spans, as marks and continuity do."""
    count = len(phrase.frames)
    semitones, lengths = np.full(count, rng.normal(0, 1.0)), np.full(count, 2 ** rng.normal(0, 0.08))
    for start in rng.integers(0, count, count // 50):
        span = slice(start, start + rng.integers(6, 30))
        if rng.random() < 0.65:
            semitones[span] = np.clip(rng.normal(0, 4.5), -12, 12)
        else:
            lengths[span] = 2 ** rng.uniform(-1, 1.6)
    eased = np.convolve(np.repeat(semitones, 2), np.hanning(7) / np.hanning(7).sum(), "same")
    return replace(phrase, frames=phrase.frames.shift_pitch(eased)).retime(lengths)
