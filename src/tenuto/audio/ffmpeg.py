"""Encodes through PyAV: bare AAC frames, MP4 with tags, a cover and chapters, or ACX's MP3 without tags."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import av

from tenuto.audio.samples import Floats
from tenuto.audio.sinks import WriteLog
from tenuto.audio.tags import Tags, image_kind, one_line
from tenuto.timings import ChapterTiming

_AAC = "aac", 64_000, {"aac_coder": "fast"}
# At this bit rate LAME's search for the best noise shaping, which libsndfile cannot turn off, gains nothing.
_MP3 = "libmp3lame", 192_000, {"compression_level": "7"}
_MP4_TAGS = {"tracknumber": "track", "software": "encoding_tool"}
_AUDIOBOOK = "2"  # iTunes' kind of media, for which players keep the listener's place
# FFmpeg's "ipod" muxer would set the brand, but refuses a cover.
_MUXERS = {
    "aac": ("adts", {"flush_packets": "1"}),
    "m4a": ("mp4", {"brand": "M4A "}),
    "m4b": ("mp4", {"brand": "M4B "}),
    "acx": ("mp3", {"id3v2_version": "0"}),
}


class FfmpegEncoder:
    """`chapters` is called on closing, when their times are known."""

    def __init__(
        self,
        file: WriteLog,
        sample_rate: int,
        format: str,
        tags: Tags,
        chapters: Callable[[], Sequence[ChapterTiming]],
    ) -> None:
        muxer, options = _MUXERS[format]
        self._container = av.open(file, "w", format=muxer, container_options=dict(options))
        codec, bit_rate, settings = _MP3 if muxer == "mp3" else _AAC
        audio = self._container.add_stream(codec, sample_rate, dict(settings), layout="mono")
        assert isinstance(audio, av.AudioStream)
        self._audio, audio.codec_context.bit_rate = audio, bit_rate
        self._sample_rate, self._chapters, self._count = sample_rate, chapters, 0
        if muxer == "mp4":
            texts = {_MP4_TAGS.get(name, name): text for name, text in tags.texts().items()}
            self._container.metadata.update(texts | tags.book_texts())
            if format == "m4b":
                self._container.metadata.update(genre="Audiobook", media_type=_AUDIOBOOK)
            if tags.cover:
                self._attach(tags.cover)

    def write(self, samples: Floats) -> None:
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = self._sample_rate, self._count
        self._count += len(samples)
        self._container.mux(self._audio.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._audio.encode(None))
            self._container.set_chapters(
                [
                    {
                        "id": index,
                        "start": round(chapter.start * 1000),
                        "end": round(chapter.end * 1000),
                        "time_base": Fraction(1, 1000),
                        "metadata": {"title": _clipped(chapter.title)},
                    }
                    for index, chapter in enumerate(self._chapters())
                ]
            )

    def _attach(self, cover: bytes) -> None:
        """The image is copied as it is. The stream's size and pixel format only let its unused encoder open."""
        is_png = image_kind(cover) == "png"
        stream = self._container.add_stream("png" if is_png else "mjpeg", rate=1)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.pix_fmt = "rgb24" if is_png else "yuvj420p"
        stream.disposition = av.stream.Disposition.attached_pic
        packet = av.Packet(cover)
        packet.stream, packet.pts, packet.dts, packet.time_base = stream, 0, 0, Fraction(1)
        self._container.mux(packet)


def _clipped(title: str) -> str:
    """Nero's list of chapters holds 255 bytes of a title, and FFmpeg would cut inside a character."""
    return one_line(title).encode()[:255].decode(errors="ignore")
