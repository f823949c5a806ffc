"""The engine on a miniature model. Where a test needs a language model that behaves, it scripts one."""

import json
import pickle
import shutil
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from tenuto import InputError, Narrator, engines
from tenuto.engines.cosyvoice2 import engine, folder, word_timing
from tenuto.engines.cosyvoice2.generation import likely_seconds
from tenuto.engines.cosyvoice2.text_tokenizer import words
from tenuto.runtime import hub
from tenuto.training.dataset import chunk_of

from . import miniature


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return miniature.make(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def voice(tmp_path_factory):
    return miniature.voice(tmp_path_factory.mktemp("voice") / "voice.wav", "Bird fish.")


@pytest.fixture(scope="module")
def loaded(model):
    return engines.load("cosyvoice2", str(model), "cpu")


@pytest.fixture
def speak(model, voice, loaded):
    return lambda text, **options: Narrator(
        voice, engine="cosyvoice2", model=model, **{"cache": False} | options
    ).speak(text)


class Scripted:
    """Says tokens that depend on all it was given, and keeps the text and speech of each call."""

    def __init__(self, loaded):
        self.calls, self.lengths, self._decode = [], [], loaded.text_tokenizer._qwen.decode

    def __call__(self, text, speech, least, random):
        said = np.random.default_rng([*text, *speech]).integers(6561, size=self._length(least))
        self.calls.append((self._decode(text), list(speech), said.tolist()))
        return ((int(token), np.zeros((1, len(text)), np.float32)) for token in said)

    def _length(self, least):
        return self.lengths.pop(0) if self.lengths else 3 * least


@pytest.fixture
def scripted(loaded, monkeypatch):
    monkeypatch.setattr(loaded.language_model, "speak", script := Scripted(loaded))
    return script


@pytest.fixture
def taught(loaded, monkeypatch):
    monkeypatch.setattr(loaded, "taught", folder.Taught("↗→‥", (0.85, 1.0)))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            '"Dr. Lee," she said, "paid ↗$5→ (in 1984)!"',
            '"Doctor Lee," she said, "paid ↗five dollars→ (in nineteen eighty-four)!"',
        ),
        ("他说：“我有3个↑苹果‥，花了12.5元。”", "他说：“我有三个↑苹果‥，花了十二点五元。”"),
        ("我用Apple Watch看书。", "我用Apple Watch看书。"),
        ('[Siobhan]{say="shiv awn"} left', "shiv awn left."),
    ],
)
def test_the_text_is_the_spoken_form(marked, expected):
    chunk = chunk_of(marked)
    assert "".join(words(chunk.units, chunk.cues.symbols)) == expected


def test_a_seed_reproduces_a_run(speak):
    first, again, other = (speak("Cat.", seed=seed).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_each_sentence_continues_the_voice_and_the_one_before(speak, scripted):
    speak("Cat. Dog. Horse.\n\nMouse.")
    texts, contexts, said = zip(*scripted.calls, strict=True)
    assert texts == ("Bird fish.Cat.", "Bird fish.Cat.Dog.", "Bird fish.Dog.Horse.", "Bird fish.Mouse.")
    voice = contexts[0]
    assert len(voice) == 27
    assert contexts[1:] == (voice + said[0], voice + said[1], voice)


def test_alone_carries_nothing(speak, scripted):
    speak("Cat. Dog.", continuity=False)
    assert [text for text, _, _ in scripted.calls] == ["Bird fish.Cat.", "Bird fish.Dog."]


def test_an_insertion_reaches_only_a_little_way_into_a_long_paragraph(speak, scripted, loaded, monkeypatch):
    monkeypatch.setattr(loaded, "sound", lambda *_: miniature.tones("cat"))
    sentences = [f"The {one} saw a {other}." for one in miniature.WORDS for other in miniature.WORDS]
    speak(" ".join(sentences))
    before = scripted.calls[:]
    scripted.calls.clear()
    speak(" ".join([*sentences[:3], "What then?", *sentences[3:]]))
    assert scripted.calls[:3] == before[:3]
    assert scripted.calls[4] != before[3]
    assert scripted.calls[-20:] == before[-20:]
    assert sum(len(context) > 27 for _, context, _ in before) > len(before) / 2


@given(st.lists(st.integers(0, 7), min_size=40, max_size=40))
def test_no_text_avoids_a_fresh_start_for_forty_sentences(digits):
    assert any(engine._starts_afresh(digits[at : at + 5]) for at in range(36))


def test_a_marked_pause_lies_between_two_phrases_said_apart(speak, scripted):
    speech = speak("Cat dog[]{pause=700ms} fish bird.")
    assert [text for text, _, _ in scripted.calls] == ["Bird fish.Cat dog,", "Bird fish.Cat dog,fish bird."]
    _, dog, fish, _ = speech.timings.sentences[0].words
    assert fish.start - dog.end == pytest.approx(0.7, abs=1e-3)
    assert not speech.samples[round((dog.end + 0.02) * 24_000) : round((fish.start - 0.02) * 24_000)].any()


@pytest.mark.parametrize("length", [4, 1000])
def test_a_bad_take_is_tried_again(speak, scripted, length):
    scripted.lengths = [length, 30]
    speech = speak("The mouse saw a horse.")
    assert len(scripted.calls) == 2
    assert not speech.faults
    (sentence,) = speech.timings.sentences
    assert sentence.words[-1].end - sentence.words[0].start == pytest.approx(30 / 25, abs=0.02)


@pytest.mark.parametrize(("length", "cause"), [(4, "stopped before"), (1000, "ran on")])
def test_a_take_that_stays_bad_is_reported_and_not_carried(speak, scripted, length, cause):
    scripted.lengths = [length] * 3
    (fault,) = speak("The mouse saw a horse. Cat.").faults
    assert cause in fault.cause
    assert scripted.calls[3][0] == "Bird fish.Cat."


@pytest.mark.parametrize(
    ("text", "prompts"),
    [
        ("Cat", ["Bird fish dog horse mouse.Dog.", "Bird fish dog horse mouse.", ""]),
        ("The mouse saw a horse and a dog and a bird", ["Bird fish dog horse mouse.Dog."] * 3),
    ],
)
def test_only_a_very_short_text_is_tried_again_after_less(model, scripted, tmp_path, text, prompts):
    voice = miniature.voice(tmp_path / "long.wav", "Bird fish dog horse mouse.")
    scripted.lengths = [6, 1000, 1000, 1000]
    Narrator(voice, engine="cosyvoice2", model=model, cache=False).speak(f"Dog. {text}.")
    assert [each for each, _, _ in scripted.calls[1:]] == [f"{prompt}{text}." for prompt in prompts]


def test_a_take_is_bad_if_attention_never_came_to_its_last_words(speak, loaded, monkeypatch):
    def half(text, speech, least, random):
        for at in range(36):
            yield 0, np.eye(len(text), dtype=np.float32)[[len(text) - 7 + at // 12]]

    monkeypatch.setattr(loaded.language_model, "speak", half)
    (fault,) = speak("cat dog fish bird mouse horse.").faults
    assert "stopped before" in fault.cause


def test_marks_become_markers_behind_a_rate_prompt(speak, scripted, taught):
    scripted.lengths = [40, 10]
    speak("[Cat]{pitch=+2st length=1.3 pause=600ms} dog. [Fish.]{rate=0.8}")
    assert [(text, len(context)) for text, context, _ in scripted.calls] == [
        ("normal<|endofprompt|>Bird fish.↗Cat→‥ dog.", 27),
        ("slow<|endofprompt|>Fish.", 0),
    ]


def test_another_language_leaves_the_voice_to_the_flow(speak, scripted):
    speak("你好。")
    assert scripted.calls[0][:2] == ("你好。", [])


def test_a_mark_names_another_voice(speak, scripted, tmp_path):
    other = miniature.voice(tmp_path / "other.flac", "Horse.")
    speak(f'Cat. [Dog.]{{voice="{other}"}}')
    assert scripted.calls[1][0] == "Horse.Dog."


def test_what_it_cannot_say_is_refused_before_any_work(speak, loaded, monkeypatch):
    monkeypatch.delattr(engine.CosyVoice2Engine, "plan")
    with pytest.raises(InputError, match="not taught the marker"):
        speak("[Cat]{pitch=+3st}.")
    with pytest.raises(InputError, match="too long"):
        speak(f'Cat. [It]{{say="{"cat dog " * 60}"}}')
    monkeypatch.setattr(loaded, "taught", folder.Taught("→", (1.0,)))
    for text, rate in (("Cat.", 1.35), ("Dog. [Cat.]{rate=1.35}", 1)):
        with pytest.raises(InputError, match="not taught the rate 'very fast'"):
            speak(text, rate=rate)


def test_ipa_and_pinyin_are_refused_with_their_place(speak):
    for text in ('A [lead]{ipa="lɛd"} cat.', "这一[行]{pinyin=hang2}字。"):
        with pytest.raises(InputError, match=r"line 1, column \d+: .* ipa or pinyin"):
            speak(text)


def test_times_follow_the_head_that_moves_along_the_text():
    owners = np.repeat([0, 1, 2, 3], [3, 12, 5, 8])
    attention = np.random.default_rng(0).dirichlet(np.ones(4), (len(owners), 20)).astype(np.float32) / 4
    attention[:, 0] = [0, 0, 1, 0]  # rests on one word
    assert word_timing.follow(attention) is None
    attention[:, 7] += 0.7 * np.eye(4)[owners]
    path = word_timing.follow(attention)
    assert (path.starts.tolist(), path.reached) == ([0, 3, 15, 20], 4)


def test_without_attention_a_boundary_moves_to_the_nearest_silence():
    samples = np.repeat(np.float32([0, 1, 0, 1, 0]), [2400, 9600, 4800, 14_400, 2400])
    units = chunk_of("cat, dog fish").units
    spans = word_timing.spans(samples, None, likely_seconds(units, [""] * 3, 1))
    assert (spans[0].tolist(), spans[1, 0], spans[2, 1]) == ([2400, 12_000], 16_800, 31_200)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(960, 6000)), min_size=1, max_size=8),
    st.lists(st.integers(0, 60), min_size=1, max_size=12),
    st.booleans(),
)
def test_spans_are_in_order_and_inside_the_sound(runs, starts, attended):
    samples = np.concatenate([np.full(length, loud, np.float32) for loud, length in runs])
    path = word_timing.Path(np.sort(starts), len(starts)) if attended else None
    spans = word_timing.spans(samples, path, np.array(starts) + 1.0)
    assert all(0 <= start < end <= len(samples) for start, end in spans)
    assert all(last[1] <= following[0] for last, following in pairwise(spans))


@pytest.mark.parametrize(
    ("seconds", "level", "transcript", "cause"),
    [
        (0.5, 0.3, "Cat.", "must last"),
        (40, 0.3, "Cat.", "must last"),
        (2, 0, "Cat.", "silent"),
        (2, 0.3, None, "no transcript"),
        (2, 0.3, "Cat and dog. " * 50, "too long for its recording"),
    ],
    ids=["short", "long", "silent", "untranscribed", "mistranscribed"],
)
def test_an_unusable_voice_is_named(model, loaded, tmp_path, seconds, level, transcript, cause):
    soundfile.write(path := tmp_path / "me.wav", level * np.sin(np.arange(seconds * 16_000)), 16_000)
    if transcript:
        path.with_suffix(".txt").write_text(transcript)
    with pytest.raises(InputError, match=rf"me\.\w+.*{cause}"):
        Narrator(path, engine="cosyvoice2", model=model).speak("Cat.")


def test_a_voice_is_needed(model, loaded):
    with pytest.raises(InputError, match="no voices of its own"):
        Narrator(engine="cosyvoice2", model=model).speak("Cat.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("flow.pt", None),
        ("llm.pt", b"PK"),
        ("hift.pt", pickle.dumps(ValueError(), 2)),
        ("campplus.onnx", b"no"),
        ("cosyvoice2.yaml", b"flow: 3"),
        ("CosyVoice-BlankEN/config.json", b'{"num_hidden_layers": 1000000000}'),
        ("CosyVoice-BlankEN/vocab.json", b"{"),
        ("markers.json", json.dumps({"version": 2}).encode()),
        ("markers.json", json.dumps({"version": 1, "alphabet": "x", "rates": []}).encode()),
    ],
)
def test_a_damaged_folder_is_named_in_one_line(model, voice, tmp_path, name, content):
    file = shutil.copytree(model, tmp_path / "copy") / name
    file.write_bytes(content) if content else file.unlink()
    with pytest.raises(InputError, match=name.split("/")[0]) as error:
        Narrator(voice, engine="cosyvoice2", model=tmp_path / "copy").speak("Cat.")
    assert "\n" not in str(error.value)


def test_a_tuned_model_on_the_hub_brings_its_record(model, tmp_path, monkeypatch):
    served, here = shutil.copytree(model, tmp_path / "served"), tmp_path / "here"
    folder.Taught("→", (1.0,)).write(served)
    (here / folder.QWEN).mkdir(parents=True)
    monkeypatch.setattr(hub, "fetch", lambda _, file: shutil.copyfile(served / file, here / file))
    assert folder.Taught.read(folder.find("someone/tuned")).alphabet == "→"


def test_files_that_were_fetched_from_two_revisions_are_brought_together(model, tmp_path, monkeypatch):
    revisions = [tmp_path]

    def fetch(_, file):
        if file == "llm.pt":
            revisions.append(model)
        return revisions[-1] / file

    monkeypatch.setattr(hub, "fetch", fetch)
    assert folder.find("someone/updated") == model


def test_stored_takes_need_no_network_loaded(model, voice, tmp_path, monkeypatch):
    copy = shutil.copytree(model, tmp_path / "copy")
    first = Narrator(voice, engine="cosyvoice2", model=copy).speak("Cat.")
    monkeypatch.setattr(folder, "load_language_model", lambda *_: pytest.fail("it was loaded"))
    again = Narrator(voice, engine="cosyvoice2", model=f"{copy}/.").speak("Cat.")
    assert np.array_equal(first.samples, again.samples)


def test_the_default_model_is_the_makers(model, monkeypatch):
    asked = set()
    monkeypatch.setattr(hub, "fetch", lambda repository, file: asked.add(repository) or model / file)
    assert engine.load(None, "cpu").taught == folder.Taught()
    assert asked == {"FunAudioLLM/CosyVoice2-0.5B"}


def test_an_edit_is_made_from_stored_takes_as_it_would_be_afresh(speak):
    speak("Cat. Dog.", cache=True)
    assert np.array_equal(speak("Cat. Cat.", cache=True).samples, speak("Cat. Cat.").samples)
