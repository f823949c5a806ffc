"""When each chapter, sentence and word is heard."""

from dataclasses import dataclass

from tenuto.script import Sentence, Unit


@dataclass(frozen=True, slots=True)
class WordTiming:
    unit: Unit
    start: float  # seconds from the start of the narration
    end: float

    @property
    def text(self) -> str:
        return self.unit.text


@dataclass(frozen=True, slots=True)
class SentenceTiming:
    """Runs from the sentence's first sound to its last."""

    sentence: Sentence
    words: tuple[WordTiming, ...]

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end


@dataclass(frozen=True, slots=True)
class ChapterTiming:
    title: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Timings:
    duration: float
    chapters: tuple[ChapterTiming, ...]
    sentences: tuple[SentenceTiming, ...]

    @property
    def words(self) -> tuple[WordTiming, ...]:
        return tuple(word for sentence in self.sentences for word in sentence.words)

    def as_json(self) -> dict[str, object]:
        """The `--timings` format."""

        def times(item: ChapterTiming | SentenceTiming | WordTiming) -> dict[str, float]:
            return {"start": round(item.start, 3), "end": round(item.end, 3)}

        return {
            "version": 1,
            "duration": round(self.duration, 3),
            "chapters": [{"title": chapter.title, **times(chapter)} for chapter in self.chapters],
            "sentences": [{"text": sentence.text, **times(sentence)} for sentence in self.sentences],
            "words": [{"text": word.text, **times(word)} for word in self.words],
        }
