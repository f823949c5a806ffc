"""How much may be asked for. A length is judged before any sound is made: marks can make a word last hours."""

from dataclasses import dataclass

from tenuto.narration.chunks import Break, size
from tenuto.script import Script, Unit
from tenuto.server.api_errors import ApiError

_PHONEME_SECONDS = 0.06
_CHUNK_PHONEMES = 400  # no engine makes more at once
_MAX_CHUNK_SECONDS = 180  # a chunk is held in memory whole


@dataclass(frozen=True)
class Limits:
    characters: int = 20_000  # of the text of one API request, or of one WebSocket's
    audio_seconds: float = 3600  # likewise
    body_bytes: int = 1 << 20  # under /v1
    upload_bytes: int = 100 << 20  # elsewhere: the studio opens whole books
    held_bytes: int = 300 << 20  # of all the bodies in memory at once
    jobs: int = 32  # running and waiting
    connections: int = 500
    idle_seconds: float = 60  # to send a request's head, its body, or a WebSocket's next message
    # A player that reads as it plays takes nothing for minutes, while it works through the system's buffers.
    stalled_seconds: float = 300

    def check_characters(self, count: int) -> None:
        if count > self.characters:
            message = f"input: over the limit of {self.characters:,} characters; send it in parts"
            raise ApiError(413, message, param="input", code="input_too_long")

    def check_seconds(self, seconds: float) -> None:
        if seconds > self.audio_seconds:
            message = (
                f"input: over the limit of {self.audio_seconds / 60:g} minutes of audio; send it in parts"
            )
            raise ApiError(413, message, param="input", code="audio_too_long")


def likely_seconds(script: Script, rate: float) -> float:
    return (script.opening_pause or 0) + sum(
        Break.SENTENCE.pause / rate + sum(_seconds(unit, rate) for unit in sentence.units)
        for sentence in script.sentences()
    )


def check_sentences(script: Script, rate: float) -> None:
    for sentence in script.sentences():
        phonemes, seconds = 0, 0.0
        for unit in sentence.units:
            phonemes += size(unit)
            seconds += _seconds(unit, rate) * min(1, _CHUNK_PHONEMES / size(unit))
            if seconds > _MAX_CHUNK_SECONDS:
                cause = f"marks make this sentence last over {_MAX_CHUNK_SECONDS} s; split it, or shorten its pauses"
                raise ApiError(413, f"{script.source}, {unit.place}: {cause}", code="audio_too_long")
            if phonemes >= _CHUNK_PHONEMES:
                phonemes, seconds = 0, 0.0


def _seconds(unit: Unit, rate: float) -> float:
    mark = unit.mark
    return size(unit) * _PHONEME_SECONDS * mark.length / (mark.rate * rate) + (mark.pause or 0)
