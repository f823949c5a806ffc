"""Finds sentences in audio that came without times."""

from collections.abc import Sequence

from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.analysis.values import RATE
from tenuto.audio.samples import Floats
from tenuto.evaluation.metrics.boundaries import Span
from tenuto.evaluation.metrics.scored_audio import Transcribed
from tenuto.evaluation.metrics.transcript_diff import Compared
from tenuto.script import Sentence


def locate(
    samples: Floats,
    sentences: Sequence[Sentence],
    compared: Sequence[Compared],
    homes: Sequence[Transcribed],
) -> list[Span | None]:
    """`homes` has each heard token's stretch. That says which words to force on the stretch's sound.

    A sentence is None if it was skipped, or if either of its ends could not be aligned.
    """
    members: dict[Transcribed, list[tuple[int, int]]] = {}
    for index, (sentence, found) in enumerate(zip(sentences, compared, strict=True)):
        if found.heard and not found.skipped:
            count = len(sentence.units)
            for at in range(count):
                home = homes[found.heard[int((at + 0.5) / count * len(found.heard))]]
                members.setdefault(home, []).append((index, at))
    aligner, times = Sphinx(), {}
    for stretch, places in members.items():
        sound = samples[round(stretch.start * RATE) : round(stretch.end * RATE)]
        spans = aligner.align(sound, [sentences[index].units[at] for index, at in places])
        for place, (start, end) in zip(places, spans or (), strict=False):
            times[place] = stretch.start + max(0, start), stretch.start + max(0, end)
    ends = [(times.get((i, 0)), times.get((i, len(each.units) - 1))) for i, each in enumerate(sentences)]
    return [(first[0], last[1]) if first and last else None for first, last in ends]
