import errno
import io
import os
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tenuto.audio import encoding
from tenuto.audio.encoding import encode
from tenuto.audio.sinks import WriteLog
from tenuto.errors import InputError, TenutoError

RATE = 24_000
TONE = (0.5 * np.sin(2 * np.pi * 220 * np.arange(3 * RATE) / RATE)).astype(np.float32)
every_format = pytest.mark.parametrize("format", ["wav", "flac", "mp3", "opus"])
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(blocks, format, kind=io.BytesIO):
    encode(blocks, RATE, target := kind(), format)
    return target.getvalue()


def decoded(data):
    samples, rate = soundfile.read(io.BytesIO(data), dtype="float32")
    assert rate == RATE
    return samples


@every_format
def test_a_file_has_the_same_sound_and_length(tmp_path, format):
    encode(np.split(TONE, [0, 1, 1, 5000]), RATE, tmp_path / "a", format)
    assert soundfile.info(tmp_path / "a").frames == len(TONE)
    error = decoded((tmp_path / "a").read_bytes()) - TONE
    assert error.std() < (2e-5 if format in ("wav", "flac") else 0.03)


@given(
    st.lists(st.integers(0, 3000), min_size=1, max_size=5), st.sampled_from(["wav", "flac", "mp3", "opus"])
)
def test_any_block_sizes_add_up(sizes, format):
    blocks = [TONE[:size] for size in sizes]
    assert len(decoded(encoded(blocks, format))) == max(sum(sizes), format != "wav")


@pytest.mark.parametrize(("format", "kilobits"), [("mp3", 64), ("opus", 56)])
def test_bit_rates(format, kilobits):
    noise = np.random.default_rng(0).normal(0, 0.1, len(TONE)).astype(np.float32)
    assert len(encoded([TONE + noise], format)) * 8 / 3000 == pytest.approx(kilobits, rel=0.2)


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_overload_clips(format):
    data = encoded([np.array([1, 1.5, 1e30, -1, -3], np.float32)], format)
    assert list(decoded(data) * 32768) == [32767, 32767, 32767, -32768, -32768]


@every_format
def test_samples_that_are_not_numbers_are_refused(format):
    with pytest.raises(TenutoError, match="not numbers"):
        encoded([TONE, np.array([np.nan], np.float32)], format)


@every_format
def test_a_pipe_gets_audio_before_the_next_block_is_made(format):
    pipe, sizes = Pipe(), []

    def blocks():
        for _ in range(3):
            sizes.append(pipe.tell())
            yield TONE
        sizes.append(pipe.tell())

    encode(blocks(), RATE, pipe, format)
    assert np.diff(sizes).min() > 2000
    data = pipe.getvalue()
    if format == "flac":  # libsndfile cannot read FLAC of unknown length: only STREAMINFO may differ
        assert data[42:] == encoded([TONE] * 3, format)[42:]
        assert data[22:26] == bytes(4)
    else:
        assert 0 <= len(decoded(data)) - 3 * len(TONE) <= (0.1 * RATE if format == "mp3" else 0)


def test_pcm_is_a_wav_without_its_header():
    data = encoded(np.split(TONE, [5000]), "pcm", Pipe)
    assert len(data) == 2 * len(TONE) and encoded([TONE], "wav").endswith(data)


@pytest.mark.parametrize(("format", "muxer", "delay"), [("aac", "aac", 1024), ("opus", "ogg", 0)])
def test_a_pipe_gets_all_but_the_last_few_frames_before_the_next_block_is_made(format, muxer, delay):
    pipe, heard = Pipe(), []

    def sound():
        with av.open(io.BytesIO(pipe.getvalue()), format=muxer) as file:
            step = file.streams.audio[0].rate // RATE
            return np.concatenate([frame.to_ndarray()[0] for frame in file.decode()])[::step]

    def blocks():
        for block in np.split(TONE, 3):
            yield block
            heard.append(len(sound()))

    encode(blocks(), RATE, pipe, format)
    assert all(count > (second - 0.15) * RATE for second, count in enumerate(heard, 1))
    assert (sound()[delay:][: len(TONE)] - TONE).std() < 0.03


def test_mp4_is_refused_on_a_pipe():
    with pytest.raises(InputError, match="m4b cannot be written to a pipe"):
        encoded([TONE], "m4b", Pipe)


@posix
@pytest.mark.parametrize("blocking", [True, False])
def test_a_real_pipe(blocking):
    reader, writer = os.pipe()
    os.set_blocking(writer, blocking)
    with ThreadPoolExecutor(1) as pool, os.fdopen(reader, "rb") as source:
        data = pool.submit(source.read)
        with os.fdopen(writer, "wb") as pipe:
            encode([TONE] * 3, RATE, pipe, "wav")
        assert data.result() == encoded([TONE] * 3, "wav", Pipe)


@every_format
@pytest.mark.parametrize("mode", ["wb", "w+b", "ab"])
def test_a_stream_on_a_file_is_written_from_where_it_stands(tmp_path, format, mode):
    with (tmp_path / "a").open(mode) as file:
        file.write(b"<")
        encode([TONE], RATE, file, format)
        file.write(b">")
    expected = encoded([TONE], format, Pipe if mode == "ab" else io.BytesIO)
    assert (tmp_path / "a").read_bytes() == b"<" + expected + b">"


@posix
@pytest.mark.parametrize(("count", "kind"), [(2**31 - 37, "WAV"), (2**31 - 36, "RF64"), (2**32 + 5, "RF64")])
def test_wav_turns_to_rf64_at_4_gb(tmp_path, count, kind):
    with (tmp_path / "a").open("wb") as file:
        file.write(encoding._wav_header(RATE, count))
        file.truncate(file.tell() + 2 * count)  # sparse, so it takes no room
    info = soundfile.info(tmp_path / "a")
    (tmp_path / "a").unlink()
    assert (info.format, info.frames) == (kind, count)


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_memory_is_flat(tmp_path, format):
    long_block = np.tile(TONE, 40)
    tracemalloc.start()
    try:
        encode(repeat(long_block, 3), RATE, tmp_path / "a", format)
        assert tracemalloc.get_traced_memory()[1] < long_block.nbytes * 0.6
    finally:
        tracemalloc.stop()
    assert soundfile.info(tmp_path / "a").duration == 360


@posix
@every_format
@pytest.mark.parametrize("missing", [1, 5000])
def test_a_full_disk_is_one_line_even_at_the_last_byte(tmp_path, format, missing):
    limit = len(encoded([TONE], format)) - missing
    np.save(tmp_path / "tone.npy", TONE)
    (tmp_path / "a").write_text("old")
    code = f"""
import resource, sys, numpy, soundfile
from pathlib import Path
from tenuto.audio.encoding import encode
from tenuto.errors import TenutoError
from tenuto.runtime.files import replacing
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
try:
    with replacing(Path("b"), Path("a")) as (_, draft):
        encode([numpy.load("tone.npy")], {RATE}, draft, "{format}")
except TenutoError as error:
    sys.exit(str(error))
"""
    run = subprocess.run([sys.executable, "-Bc", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr.startswith("cannot write a: it is past the limit on file size")
    assert run.stderr.count("\n") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "tone.npy"]
    assert (tmp_path / "a").read_text() == "old"


@posix
@every_format
def test_a_reader_that_has_gone_leaves_nothing_to_fail_later(format):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, pytest.raises(TenutoError, match="reading it has stopped"):
        encode([TONE], RATE, pipe, format)


@every_format
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "elsewhere")])
def test_the_sources_failures_pass_through(tmp_path, capfd, format, error):
    def blocks():
        yield TONE
        raise error

    with pytest.raises(type(error)) as caught:
        encode(blocks(), RATE, tmp_path / "a", format)
    assert caught.value is error
    assert capfd.readouterr() == ("", "")


@posix
@pytest.mark.parametrize("format", ["flac", "mp3", "opus"])
def test_ctrl_c_inside_the_encoder_is_neither_lost_nor_printed(tmp_path, capfd, monkeypatch, format):
    write, calls = WriteLog.write, []

    def interrupted(self, data):
        calls.append(data)
        if len(calls) == 6:
            os.kill(os.getpid(), signal.SIGINT)
        return write(self, data)

    monkeypatch.setattr(WriteLog, "write", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit "ignore"
    try:
        with pytest.raises(KeyboardInterrupt):
            encode(repeat(TONE, 20), RATE, tmp_path / "a", format)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert capfd.readouterr() == ("", "")
