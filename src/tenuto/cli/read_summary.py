"""How long `tenuto read` expects a chapter to last."""

from tenuto.script import Chapter, Sentence

# Fitted to the built-in Kokoro voices.
_PHONEME_SECONDS = 0.071
_SYLLABLE_SECONDS = 0.16  # of Mandarin
_COMMA_SECONDS = 0.3
_SENTENCE_SECONDS = 0.45
_PARAGRAPH_SECONDS = 0.3


def seconds(chapter: Chapter) -> float:
    """An estimate, at the normal rate."""
    if ends := [cue.end for paragraph in chapter.paragraphs for cue in paragraph.cues]:
        return max(ends)
    spoken = [paragraph.sentences for paragraph in chapter.paragraphs if paragraph.sentences]
    return sum(_PARAGRAPH_SECONDS + sum(map(_sentence_seconds, sentences)) for sentences in spoken)


def _sentence_seconds(sentence: Sentence) -> float:
    total = _SENTENCE_SECONDS - _COMMA_SECONDS * bool(sentence.units[-1].after.strip())
    for unit in sentence.units:
        sounds = len(unit.phonemes) - unit.phonemes.count("ˈ") - unit.phonemes.count("ˌ")
        own = _SYLLABLE_SECONDS * len(unit.pinyin.split()) or _PHONEME_SECONDS * sounds
        pause = _COMMA_SECONDS * bool(unit.after.strip())
        total += (own * unit.mark.length + pause) / unit.mark.rate + (unit.mark.pause or 0)
    return total
