"""The API as OpenAI's own client uses it."""

import base64
import io
import json
import wave
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import unquote

import av
import httpx
import numpy as np
import openai
import pytest
import soundfile

from tenuto import engines
from tenuto.server.audio_formats import MEDIA_TYPES
from tenuto.server.narrators import OPENAI, Narrators

TEXT = "Good day. Come in."
FORMATS = ("mp3", "opus", "aac", "flac", "wav", "pcm")  # OpenAI's
ASK = {"model": "gpt-4o-mini-tts", "voice": "alloy"}


def decoded(data, format):
    if format == "pcm":
        return np.frombuffer(data, "<i2") / 32768
    with av.open(io.BytesIO(data)) as container:
        assert container.streams.audio[0].codec_context.codec.canonical_name == format.replace(
            "wav", "pcm_s16le"
        )
        resampler = av.AudioResampler("flt", "mono", 24_000)
        frames = [out for frame in (*container.decode(audio=0), None) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def events_in(lines):
    return [json.loads(line.removeprefix("data: ")) for line in lines if line]


def listed(response, name):
    return [unquote(each) for each in response.headers[f"X-Tenuto-{name}"].split(", ")]


@pytest.fixture(scope="module")
def spoken(narrator):
    return narrator.speak(TEXT)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("way", ["whole", "audio", "sse"])
def test_every_format_decodes_to_what_the_python_api_makes(real, spoken, format, way):
    speech, ask = real.openai().audio.speech, {**ASK, "input": TEXT, "response_format": format}
    if way == "whole":
        response = speech.create(**ask).response
        data = response.content
    else:
        with speech.with_streaming_response.create(**ask, stream_format=way) as response:
            if way == "audio":
                data = b"".join(response.iter_bytes())
            else:
                *deltas, done = events_in(response.iter_lines())
                assert {each["type"] for each in deltas} == {"speech.audio.delta"}
                assert (done["type"], done["usage"]["input_tokens"]) == ("speech.audio.done", 4)
                assert done["usage"]["total_tokens"] == 4 + done["usage"]["output_tokens"]
                data = b"".join(base64.b64decode(each["audio"]) for each in deltas)
    assert response.headers["content-type"].startswith(
        "text/event-stream" if way == "sse" else MEDIA_TYPES[format]
    )
    heard, wanted = decoded(data, format), spoken.samples
    if format in ("pcm", "wav", "flac"):
        np.testing.assert_allclose(heard, wanted, atol=1e-4)
    else:  # a lossy encoder adds up to a few frames at each end
        assert 0 <= len(heard) - len(wanted) + 50 < 4000
        size = len(heard) + len(wanted)
        match = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(wanted, size).conj()).max()
        assert match / np.linalg.norm(heard) / np.linalg.norm(wanted) > 0.9


def test_a_long_first_sentence_is_whole_in_a_stream_as_in_a_file(fake, humming, monkeypatch):
    first = (
        "When the long day had drawn at last to its quiet close, we walked slowly home along the river bank."
    )
    made = []
    monkeypatch.setattr(
        humming, "plan", lambda chunk, _: (made.append(len(chunk.units)) or chunk.units, None)
    )

    def chunks(ask):
        made.clear()
        ask(f"{first} {first}")
        return made

    assert chunks(fake.speak) == [20, 20]
    assert chunks(lambda text: fake.speak(text, stream_format="sse")) == [20, 20]
    assert chunks(lambda text: fake.speak(text, "/timings")) == [20, 20]
    assert chunks(lambda text: fake.speak(text, response_format="flac")) == [20, 20]
    assert chunks(lambda text: fake.openai().audio.speech.create(**ASK, input=text)) == [20, 20]


def test_a_body_may_open_with_a_byte_order_mark(fake):
    body = json.dumps({"input": TEXT, "response_format": "pcm"}).encode("utf-8-sig")
    assert fake.http.post("/v1/audio/speech", content=body).content == fake.speak(TEXT).content


def test_a_stock_voice_is_refused_with_the_way_to_offer_it(fake):
    for response in (fake.speak("Hi.", voice="af_heart"), fake.speak("[Hi]{voice=af_heart}.")):
        assert "tenuto voices --download" in response.json()["error"]["message"]
    assert "--download" not in fake.speak("Hi.", voice="nobody").text


def test_blends_and_voices_that_arrive_later_are_spoken(serve, humming, tmp_path):
    (folder := tmp_path / "voices").mkdir()
    server = serve(Narrators(model=str(tmp_path)))
    assert server.speak("Hi.", voice="af_bella(2)+af_sky(1)").status_code == 400
    np.full(256, 0.3, "<f4").tofile(folder / "af_bella.bin")
    np.zeros(256, "<f4").tofile(folder / "af_sky.bin")
    assert server.speak("Hi.", voice="af_bella(2)+af_sky(1)", model="kokoro").is_success
    np.testing.assert_allclose(humming.deliveries[-1].voice.style(10), 0.2, rtol=1e-5)
    assert "af_sky" in [each["id"] for each in server.http.get("/v1/audio/voices").json()["voices"]]


def test_a_voice_that_is_saved_again_is_heard_afresh(fake, humming):
    for blend in ("viola+reed", "viola+tabor"):
        engines.describe("kokoro", None).save_voice("mine", blend)
        assert fake.speak("Hi.", voice="mine").is_success
        engines.describe("kokoro", None).remove_voice("mine")
    assert len({each.voice.cache_key for each in humming.deliveries}) == 2


@pytest.mark.parametrize("sample_rate", [8000, 11_025, 16_000, 48_000])
@pytest.mark.parametrize("format", ["mp3", "aac", "flac", "wav"])
def test_a_file_has_the_sample_rate_that_is_asked_for(fake, format, sample_rate):
    data = fake.speak(TEXT, response_format=format, sample_rate=sample_rate).content
    with av.open(io.BytesIO(data)) as container:
        assert container.streams.audio[0].rate == sample_rate
    assert len(decoded(data, format)) == pytest.approx(len(fake.speak(TEXT).content) / 2, rel=0.15)


@pytest.mark.parametrize(("format", "muxer"), [("mulaw", "mulaw"), ("ulaw", "mulaw"), ("alaw", "alaw")])
def test_telephone_formats_are_a_byte_a_sample_at_8_khz(fake, format, muxer):
    wanted = decoded(fake.speak(TEXT, sample_rate=8000).content, "pcm")
    data = fake.speak(TEXT, response_format=format).content
    assert 3 * len(data) == 3 * len(wanted) == pytest.approx(len(fake.speak(TEXT).content) / 2, abs=3)
    with av.open(io.BytesIO(data), format=muxer) as container:  # FFmpeg's decoder, for libsndfile's coder
        heard = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)]) / 32768
    assert np.abs(heard - wanted).max() < 0.005 < np.abs(wanted).max() / 10


def test_files_that_are_saved_whole_state_their_length(fake):
    count = len(fake.speak(TEXT).content) // 2
    saved = fake.openai().audio.speech.create(**ASK, input=TEXT, response_format="wav").content
    with wave.open(io.BytesIO(saved)) as file:
        assert (file.getnframes(), file.getframerate()) == (count, 24_000)
    assert fake.speak(TEXT, response_format="wav", stream=False).content == saved
    assert len(soundfile.read(io.BytesIO(fake.speak(TEXT, response_format="flac").content))[0]) == count


@pytest.mark.parametrize("format", FORMATS)
def test_a_sentence_is_sent_before_the_next_is_made(fake, humming, format):
    ask = {**ASK, "input": "One two three four. Halt.", "response_format": format}
    with fake.openai().audio.speech.with_streaming_response.create(**ask, stream_format="audio") as response:
        data = b""
        for chunk in response.iter_bytes():
            data += chunk
            with suppress(av.FFmpegError, ValueError):  # it may end inside a frame
                if len(decoded(data, format)) > 0.6 * 24_000:  # of 0.9 s
                    break
        assert humming.said == ["one", "two", "three", "four"]


def test_the_default_format_is_mp3_and_nulls_and_other_servers_fields_are_passed_over(fake):
    response = fake.speak(TEXT, response_format=None, speed=None, instructions=None, lang_code="a")
    assert response.headers["content-type"] == "audio/mpeg"
    assert len(decoded(response.content, "mp3")) > 24_000


def test_another_sample_rate_becomes_24_khz(fake, humming):
    wanted = len(fake.speak(TEXT).content)
    humming.sample_rate = 22_050
    heard = decoded(fake.speak(TEXT).content, "pcm")
    assert 2 * len(heard) == pytest.approx(wanted, rel=0.005)
    assert np.abs(np.fft.rfft(heard)).argmax() * 24_000 / len(heard) == pytest.approx(200, abs=3)


@pytest.mark.parametrize(
    ("voice", "text", "wanted"),
    [
        ("alloy", "Hello.", None),
        ("onyx", "Hello.", "reed"),
        ("Onyx", "你好。", "sheng"),
        ("nova", "你好。", "pipa"),
        ("fable", "Hello.", "tabor"),
        ({"id": "celesta"}, "你好。", "celesta"),
    ],
)
def test_voices_suit_the_language(fake, humming, voice, text, wanted):
    fake.openai().audio.speech.create(model="tts-1", voice=voice, input=text, response_format="pcm")
    assert getattr(humming.deliveries[-1].voice, "name", None) == wanted


def test_alloy_is_the_servers_own_voice(serve, humming):
    serve(Narrators("tabor")).speak("Hello.", voice="alloy")
    assert humming.deliveries[-1].voice.name == "tabor"


def test_every_name_that_the_client_knows_is_listed_and_speaks(fake):
    from openai.types.audio.speech_create_params import Voice
    from openai.types.audio.speech_model import SpeechModel

    assert set(Voice.__args__[1].__args__) == set(OPENAI)
    voices = [each["id"] for each in fake.http.get("/v1/audio/voices").json()["voices"]]
    info = engines.describe("kokoro", None)
    assert set(voices) == {*OPENAI, *(each.voice.name for each in info.voices() if each.on_disk)}
    assert set(voices) >= {"viola", "reed", "celesta", "tabor", "pipa", "sheng"}
    models = [each.id for each in fake.openai().models.list()]
    assert [each["id"] for each in fake.http.get("/v1/audio/models").json()["models"]] == models
    assert fake.openai().models.retrieve("hexgrad/Kokoro-82M").id == "hexgrad/Kokoro-82M"
    assert fake.openai().models.retrieve("tts-1").id == "tts-1"
    asks = [{"voice": each} for each in voices] + [
        {"model": each} for each in (*models, *SpeechModel.__args__, "someone/else")
    ]
    assert {fake.speak("Hi.", **ask).status_code for ask in asks} == {200}


@pytest.mark.parametrize("speed", [0.25, 4.0])
def test_speed_has_openais_range(real, speed):
    def length(**fields):
        (word,) = real.speak("Unbelievable.", "/timings", **fields).json()["words"]
        return word["end"] - word["start"]

    assert 0.5 < length() / length(speed=speed) / speed < 2


def test_timings_come_with_their_audio_and_marks_work(fake):
    text = "Wait[]{pause=2s} here. 你好。"
    answer = fake.speak(text, "/timings", response_format="wav").json()
    samples, rate = soundfile.read(
        io.BytesIO(base64.b64decode(answer["audio"], validate=True)), dtype="int16"
    )
    assert samples.tobytes() == fake.speak(text).content
    assert answer["duration"] == pytest.approx(len(samples) / rate, abs=1e-3)
    assert [each["text"] for each in answer["words"]] == ["Wait", "here", "你", "好"]
    assert answer["words"][1]["start"] - answer["words"][0]["end"] == pytest.approx(2, abs=0.01)


def test_an_instruction_is_applied_as_far_as_it_is_understood(fake):
    plain = fake.speak("Come here.", instructions="pause for 2 seconds after come")
    assert plain.content == fake.speak("[Come]{pause=2s} here.").content
    assert "X-Tenuto-Not-Applied" not in plain.headers
    mixed = fake.speak(
        "Come here.", instructions="Be a pirate\r\nSet-Cookie: 100%; pause for 2 seconds after come。像海盗"
    )
    assert mixed.content == plain.content
    assert listed(mixed, "Not-Applied") == ["Be a pirate", "Set-Cookie: 100%", "像海盗"]
    assert "set-cookie" not in mixed.headers


@pytest.mark.parametrize(
    ("text", "instruction", "rest", "same_as"),
    [
        ("Go on.", "make go louder; make go softer", ["make go softer"], "[Go]{volume=+5dB} on."),
        ("<speak>Go on.</speak>", "louder", ["louder"], "Go on."),
        ("Go on.", "...", ["..."], "Go on."),
    ],
)
def test_an_instruction_never_fails_a_request(fake, text, instruction, rest, same_as):
    response = fake.speak(text, instructions=instruction)
    assert listed(response, "Not-Applied") == rest
    assert response.content == fake.speak(same_as).content


def test_a_long_header_is_cut_between_characters(fake):
    header = fake.speak("Hi.", instructions="海" * 4000).headers["X-Tenuto-Not-Applied"]
    assert len(header) < 3100
    assert set(unquote(header, errors="strict")) == {"海", "…"}


def test_text_that_cannot_be_spoken_is_reported(fake):
    text = "He said привет twice."
    assert listed(fake.speak(text), "Unspoken") == ["привет"]
    wanted = [{"text": "привет", "reason": "no pronunciation", "line": 1, "column": 9}]
    assert fake.speak(text, "/timings", instructions="stress he").json()["unspoken"] == wanted
    assert events_in(fake.speak(text, stream_format="sse").iter_lines())[-1]["unspoken"] == wanted


@pytest.mark.parametrize(
    ("fields", "status", "param"),
    [
        ({"input": " ", "extra_body": {"strict": True}}, 400, "input"),
        ({"input": "привет", "extra_body": {"strict": True}}, 400, "input"),
        ({"input": "Fine. " * 50 + "[Not]{pitch=99st} fine.", "extra_body": {"strict": True}}, 400, "input"),
        ({"input": 5}, 400, "input"),
        ({"input": "a " * 10_001}, 413, "input"),
        ({"input": "[Go]{pause=30s}. " * 130}, 413, "input"),
        ({"input": "[go]{pause=30s} " * 20}, 413, None),
        ({"speed": 4.1}, 400, "speed"),
        ({"voice": "nobody"}, 400, "voice"),
        ({"voice": {}}, 400, "voice"),
        ({"response_format": "m4b"}, 400, "response_format"),
        ({"stream_format": "morse"}, 400, "stream_format"),
        ({"extra_body": {"sample_rate": 7}}, 400, "sample_rate"),
        ({"response_format": "opus", "extra_body": {"sample_rate": 44_100}}, 400, "sample_rate"),
        ({"input": "👍", "voice": "nobody"}, 400, "voice"),
        ({"input": "[pause:30s]" * 130}, 400, "input"),
    ],
)
def test_bad_input_is_refused_before_any_sound(fake, humming, fields, status, param):
    ask = {**ASK, "input": "Hello.", "stream_format": "sse", **fields}
    with pytest.raises(openai.APIStatusError) as caught:
        fake.openai().audio.speech.with_streaming_response.create(**ask).__enter__()
    error = caught.value
    assert (error.status_code, error.param, error.type) == (status, param, "invalid_request_error")
    assert humming.said == []


def test_a_failure_is_never_taken_for_whole_audio_and_its_text_is_not_logged(fake, caplog):
    assert fake.speak("Secret crash.").json()["error"]["type"] == "server_error"
    text = "Fine. Secret crash."
    with pytest.raises(Exception, match="incomplete chunked read"):
        fake.speak(text)
    lines, ask = [], {"input": text, "stream_format": "sse"}
    with (
        pytest.raises(httpx.RemoteProtocolError),
        fake.http.stream("POST", "/v1/audio/speech", json=ask) as sent,
    ):
        for line in sent.iter_lines():
            lines.append(line)
    assert events_in(lines)[-1]["type"] == "error"
    assert "ValueError" in caplog.text
    assert "secret" not in caplog.text.lower()


def test_four_clients_at_once_get_what_each_gets_alone(real):
    asks = [
        ("Good day. Come in.", "alloy"),
        ("你好。请进。", "onyx"),
        ("Not now. Later.", "fable"),
        ("Yes. No.", "nova"),
    ]

    def ask(each):
        return real.speak(each[0], voice=each[1]).raise_for_status().content

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, asks)) == list(map(ask, asks))


def test_another_language_is_refused_unless_one_is_named(fake):
    body = {"input": "El tren salió de la estación a mediodía, y María se quedó sola en el andén."}
    for language in (None, "auto"):
        error = fake.http.post("/v1/audio/speech", json={**body, "language": language}).json()["error"]
        assert (error["code"], "Spanish" in error["message"]) == ("unsupported_language", True)
    assert fake.http.post("/v1/audio/speech", json={**body, "language": "en-US"}).status_code == 200
