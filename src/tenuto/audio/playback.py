"""Plays sound on the default output device as it arrives."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from threading import Condition

import miniaudio

from tenuto.audio.samples import Floats
from tenuto.errors import TenutoError

# The library's last resort is a device that throws the sound away.
BACKENDS = [each for each in miniaudio.Backend if each.name not in ("NULL", "CUSTOM")]

_BYTES = 4  # of a sample
_AHEAD_SECONDS = 15  # that may wait to be played, so that memory does not grow with the text
_PERIOD_MS, _PERIODS = 50, 3
_STALLED_SECONDS = 5.0
_MEND = "give -o a file name, or -o - to pipe the sound to a player"


@contextmanager
def _quietly() -> Iterator[None]:
    """ALSA writes dozens of lines on each device that it tries, which would bury our one."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


class Player:
    def __init__(self, sample_rate: int) -> None:
        self._second = sample_rate * _BYTES
        self._waiting: deque[memoryview] = deque()
        self._taken = Condition()
        try:
            with _quietly():
                self._device = miniaudio.PlaybackDevice(
                    miniaudio.SampleFormat.FLOAT32,
                    1,
                    sample_rate,
                    _PERIOD_MS,
                    None,
                    _PERIODS,
                    BACKENDS,
                    app_name="Tenuto",
                )
            next(feed := self._feed())
            self._device.start(feed)
        except miniaudio.MiniaudioError:
            raise TenutoError(f"there is no sound device to play on; {_MEND}") from None

    def play(self, samples: Floats) -> None:
        """Returns at once, unless plenty is waiting already."""
        with self._taken:
            self._waiting.append(memoryview(samples.astype("=f4").tobytes()))
        self._wait(_AHEAD_SECONDS * self._second)

    def finish(self) -> None:
        """Returns when all has been heard. Silence pushes the last of it through the device's own buffer."""
        with self._taken:
            self._waiting.append(memoryview(bytes(self._second // _BYTES // 3 * _BYTES)))
        self._wait(0)

    def close(self) -> None:
        self._device.close()

    def _wait(self, most: int) -> None:
        with self._taken:
            while sum(map(len, self._waiting)) > most:
                if not self._taken.wait(_STALLED_SECONDS):
                    raise TenutoError(f"the sound device has stopped; reconnect it, or {_MEND}")

    def _feed(self) -> Generator[bytes, int, None]:
        """The device's thread sends it the number of samples that it wants."""
        wanted = (yield b"") * _BYTES
        while True:
            block = b""
            with self._taken:
                while self._waiting and len(block) < wanted:
                    first, size = self._waiting.popleft(), wanted - len(block)
                    block += first[:size]
                    self._waiting.extendleft([first[size:]] if len(first) > size else [])
                self._taken.notify()
            wanted = (yield block.ljust(wanted, b"\0")) * _BYTES
