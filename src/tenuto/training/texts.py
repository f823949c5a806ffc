"""A clip's marked text, as an engine would be given it in narration."""

from tenuto import language
from tenuto.analysis import transcripts
from tenuto.marks import markers
from tenuto.narration.chunk_markers import cued
from tenuto.narration.chunks import Break, Step, closed_off
from tenuto.narration.engine import Chunk


def chunk_of(marked: str, rate: float = 1.0, source: str = "the text") -> Chunk:
    """One chunk, however many sentences there are. It always has cues."""
    script = transcripts.parse(marked, source, spans=True, markers=True)
    sentences = list(language.pronounce(script).sentences())
    *units, last = (unit for sentence in sentences for unit in sentence.units)
    whole = Step(0, sentences[0], (*units, closed_off(last)), Break.START, None)
    step, cues = cued(whole, markers.ALPHABET, rate, source)
    return Chunk(step.units, cues=cues)
