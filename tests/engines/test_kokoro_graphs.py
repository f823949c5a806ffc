"""The graphs that are built on the first run: against the published file, and when the cache is damaged."""

import os
import shutil

import numpy as np
import pytest

import tenuto
from tenuto.engines.kokoro import graph_builder, graph_conversion, published_model
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, WEIGHTS, GraphCache, find_weights
from tenuto.engines.kokoro.onnx_runtime import Runtime
from tenuto.engines.kokoro.phrase import spell
from tenuto.engines.kokoro.planner import Planner, token_ids
from tenuto.engines.kokoro.voices import SAMPLES, one_of_each_kind

TEXTS = {
    "en": "The quick brown fox jumps over the lazy dog. Who would have thought it? We waited, and nobody came.",
    "zh": "今天早上下了一场大雨，火车晚点了。你为什么不早点告诉我？",
}


@pytest.fixture(scope="module")
def whole():
    return published_model.PublishedModel(find_weights(DEFAULT_MODEL))


@pytest.fixture(scope="module")
def model():
    return GraphCache(find_weights(DEFAULT_MODEL), Runtime())


def session(graph):
    return Runtime().load(graph_builder.as_model(graph).SerializeToString())


def decibels(reference, other):
    return 10 * np.log10(reference.var(axis=0).sum() / np.square(reference - other).mean(axis=0).sum())


@pytest.mark.parametrize("int8", [True, False], ids=["cpu", "the graphs for cuda"])
def test_the_planner_keeps_the_published_plan(int8, whole, narrator):
    inputs = [
        graph_builder.port("input_ids", [1, "n"], np.int64),
        published_model.STYLE,
        graph_builder.port("speed", [1]),
    ]
    names = "Clip", "F0_proj/Conv"
    reference = session(whole.cut(inputs, [f"/encoder/{name}_output_0" for name in names]))
    with np.load(WEIGHTS / "statistics.npz") as statistics:
        ours = {name: session(graph) for name, graph in graph_conversion.build(whole, statistics, int8)}
    moved, semitones = [], []
    for voice in one_of_each_kind().values():
        for sentence in narrator.read(TEXTS[voice.language]).sentences():
            text = spell(sentence.units)[0]
            given = np.array([token_ids(text)]), voice.style(len(text))[None]
            counts, pitch = (each.ravel() for each in reference(*given, np.ones(1, np.float32)))
            (states,) = ours["encoder"](*given)
            moved += [ours["durations"](states)[0][0].round().clip(1) != counts]
            # On the published durations, since one frame more would put the curves out of step.
            planned = ours["prosody"](np.repeat(states[0].T, counts.astype(int), axis=1)[None], given[1])[
                0
            ].ravel()
            both = (pitch > 60) & (planned > 60)
            semitones += [np.abs(12 * np.log2(planned[both] / pitch[both]))]
    assert np.concatenate(moved).mean() <= (0.04 if int8 else 0.002)
    assert np.median(np.concatenate(semitones)) < (0.06 if int8 else 0.001)


@pytest.mark.parametrize("name", one_of_each_kind())
def test_the_decoders_first_stage_is_the_published_one(name, whole, model):
    """On the sentence that the normalisation was fitted to. The published blocks pad the ends with zeros."""
    voice = one_of_each_kind()[name]
    frames = Planner(model).plan(SAMPLES[voice.language], voice.embedding[:256]).frames
    reference = session(
        whole.cut(published_model.DECODER_INPUTS, ["/decoder/decoder/generator/LeakyRelu_output_0"])
    )
    theirs = reference(*published_model.decoder_inputs(frames, voice.embedding))[0][0].T[18:-18]
    (ours,) = model.load("decoder")(frames.content, frames.pitch, frames.energy, voice.embedding[None])
    assert decibels(theirs, ours) > 20


def zeroed(path):
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 2)
        stream.write(bytes(1000))


DAMAGE = {
    "zeros in the weights": lambda folder: zeroed(folder / "decoder.onnx"),
    "cut short": lambda folder: os.truncate(folder / "durations.onnx", 1000),
    "missing": lambda folder: (folder / "prosody.onnx").unlink(),
    "an empty index": lambda folder: (folder / "index.json").write_text("{}"),
    "an index of another shape": lambda folder: (folder / "index.json").write_text("[1]"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_build_is_made_again_before_it_speaks(damage, model, narrator, monkeypatch, tmp_path):
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path))
    DAMAGE[damage](shutil.copytree(model.folder, tmp_path / "kokoro" / model.folder.name))
    (mine := tmp_path / "kokoro" / "my notes").mkdir()
    os.utime(mine, (0, 0))
    monkeypatch.setattr("tenuto.engines._LOADED", {})
    spoken = tenuto.Narrator().speak("Good evening.")
    assert np.array_equal(spoken.samples, narrator.speak("Good evening.").samples)
    assert mine.is_dir()


def test_a_file_that_is_not_kokoro_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path))
    zeroed(shutil.copy(find_weights(DEFAULT_MODEL), tmp_path / "model.onnx"))
    with pytest.raises(tenuto.InputError, match=r"not the full-precision ONNX file of Kokoro v1\.0"):
        tenuto.Narrator(model=tmp_path).speak("Good evening.")
