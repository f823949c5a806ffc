"""One text on its way to being spoken, whichever protocol brought it."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

import numpy as np

from tenuto import documents, language
from tenuto.errors import InputError, LanguageError
from tenuto.instructions import direct_partly
from tenuto.language.detection import language_of
from tenuto.narration.loop import Stream
from tenuto.narration.timeline import Piece
from tenuto.script import LeftOut, Place, Script
from tenuto.server.api_errors import refusal_of_text
from tenuto.server.limits import likely_seconds
from tenuto.server.queue import Job
from tenuto.server.replies import Reply
from tenuto.server.schemas import SAMPLE_RATE, SpeechOptions, SpeechRequest
from tenuto.server.service import Service
from tenuto.timings import Timings

_SILENCE = 0.2  # seconds, for a text with nothing to say
_TOKEN_SECONDS = 0.025
_ATTRIBUTES = re.compile(r"\]\{[^}]*\}?")
_STOP = re.compile(r"[^\W\d][^.!?。！？\n]*[.!?。！？\n]")
_ENOUGH = 200  # characters by which to judge a language
_PLACE = re.compile(r"(?<=, )line (\d+), column (\d+)(?=: )")


class Utterance:
    """Make one with `whole` or `arriving`, on the job's thread."""

    def __init__(self, service: Service, options: SpeechOptions, pieces: Iterable[str]) -> None:
        self._limits = service.limits
        self._reply = None if options.strict else Reply(pieces)
        self._texts = iter(self._reply or pieces)
        self._stream: Stream | None = None  # None if there is nothing to say
        self._script: Script | None = None  # None if it grows with the stream
        self._clauses: list[str] = []  # of the instructions, which were not applied
        self._silence = 0.0

    @classmethod
    def whole(cls, service: Service, order: SpeechRequest, eager: bool) -> "Utterance":
        """Finds all that can be wrong with an order, and makes no sound yet."""
        self = cls(service, order, [order.input])
        order.narrator(service.narrators, "en")  # a wrong name is refused even with nothing to say
        text = "".join(self._texts)

        def parsed(text: str) -> Script:
            return replace(documents.parse(text, source="input"), within=order.language)

        try:
            narrator = order.narrator(service.narrators, language.detect(script := parsed(text)))
            self._script = script = narrator.read(script)  # before an instruction's marks move the places
            if order.instructions.strip():
                directed, self._clauses = direct_partly(text, order.instructions, "input")
                if directed != text:
                    script = narrator.read(parsed(directed))
            service.limits.check_seconds(likely_seconds(script, order.speed))
            self._stream = narrator.stream(script, eager=eager)
        except InputError as error:
            self._fall_silent(error)
        return self

    @classmethod
    def arriving(cls, service: Service, options: SpeechOptions, pieces: Iterable[str]) -> "Utterance":
        """Waits for enough of the text to tell its language."""
        self = cls(service, options, pieces)
        opening = _opening(self._texts)
        narrator = options.narrator(service.narrators, language_of(_ATTRIBUTES.sub("", opening), "en"))
        self._stream = narrator.stream(chain([opening], self._texts), eager=True)
        return self

    def pieces(self, job: Job) -> Generator[Piece, None, None]:
        seconds = 0.0
        if self._stream:
            try:
                with closing(job.pieces(self._stream)) as pieces:
                    for piece in pieces:
                        seconds += len(piece.samples) / piece.sample_rate
                        if self._script is None:  # its length could not be judged beforehand
                            self._limits.check_seconds(seconds)
                        yield piece
            except InputError as error:
                self._fall_silent(error)
        if not self._stream:
            yield Piece(np.zeros(round(self._silence * SAMPLE_RATE), np.float32), SAMPLE_RATE, ())

    @property
    def timings(self) -> Timings:
        return self._stream.timings if self._stream else Timings(self._silence, (), ())

    @property
    def not_applied(self) -> list[str]:
        return [*(self._reply.not_marks if self._reply else ()), *self._clauses]

    @property
    def unspoken(self) -> list[dict[str, object]]:
        script = self._script or (self._stream.script if self._stream else Script(()))
        found = [
            *(LeftOut(each.text, "no pronunciation", each.place) for each in script.unspoken),
            *script.left_out,
        ]
        if self._reply:
            places = self._reply.places(each.place for each in found)
            found = [replace(each, place=place) for each, place in zip(found, places, strict=True)]
            found += self._reply.left_out
        return [{"text": each.text, "reason": each.reason, **each.place._asdict()} for each in found]

    def report(self) -> dict[str, object]:
        """Once its pieces have ended: every way in which the audio falls short of the request."""
        faults = [
            {"text": each.sentence.text, "start": each.start, "cause": each.cause}
            for each in (self._stream.faults if self._stream else ())
        ]
        return {"unspoken": self.unspoken, "not_applied": self.not_applied, "faults": faults}

    def usage(self) -> dict[str, int]:
        timings = self.timings
        read, made = len(timings.words), round(timings.duration / _TOKEN_SECONDS)
        return {"input_tokens": read, "output_tokens": made, "total_tokens": read + made}

    def _fall_silent(self, error: InputError) -> None:
        """If the text was refused only for having nothing to say. Any other refusal is raised."""
        if self._reply is None or isinstance(error, LanguageError):
            raise refusal_of_text(error, "input") from None
        if (script := _if_wordless(self._reply.text)) is None:
            if place := _PLACE.search(str(error)):
                (original,) = self._reply.places([Place(int(place[1]), int(place[2]))])
                error = InputError(_PLACE.sub(str(original), str(error), 1))
            raise refusal_of_text(error, "input") from None
        self._stream, self._script, self._silence = None, script, script.opening_pause or _SILENCE


def _if_wordless(text: str) -> Script | None:
    """Readers refuse a text with no words, so it is read with one added."""
    try:
        script = language.pronounce(documents.parse(f"{text}\n\nEnd."))
    except InputError:
        return None
    words = [unit.text for sentence in script.sentences() for unit in sentence.units]
    return script if words == ["End"] else None


def _opening(texts: Iterator[str]) -> str:
    """Enough to tell the language, and no more than the narrator would wait for anyway."""
    opening = ""
    for text in texts:
        opening += text
        if len(opening) > _ENOUGH or _STOP.search(_ATTRIBUTES.sub("", opening)):
            break
    return opening
