"""Fits the regression from a voice to the statistics by which the decoder's first stage normalises."""

import argparse
from pathlib import Path

import numpy as np
from plans import blend, named_voices

from tenuto.engines.kokoro import graph_builder, graph_conversion, published_model
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL, GraphCache, find_weights
from tenuto.engines.kokoro.onnx_runtime import open_runtime
from tenuto.engines.kokoro.planner import Planner
from tenuto.engines.kokoro.voices import SAMPLES

# The published graph's names for the mean and the variance at each normalisation of the first stage.
MOMENTS = [f"{norm}/{node}_output_0" for norm in graph_conversion.NORMS for node in ("ReduceMean", "Add_2")]
_RIDGE, _RANK = 0.1, 63


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voices", type=Path, required=True, help="a folder of stock .bin voices")
    parser.add_argument("--blends", type=int, default=190)
    parser.add_argument("-o", "--output", type=Path, required=True, help="statistics.npz")
    options = parser.parse_args()

    model = GraphCache(find_weights(DEFAULT_MODEL), open_runtime("cpu"))
    graph = published_model.PublishedModel(model.weights).cut(published_model.DECODER_INPUTS, MOMENTS)
    measure, planner = model.runtime.load(graph_builder.as_model(graph).SerializeToString()), Planner(model)
    voices, rng, measured = named_voices(options.voices), np.random.default_rng(0), []
    voices += [blend(voices, rng) for _ in range(options.blends)]
    for voice in voices:
        frames = planner.plan(SAMPLES[voice.language], voice.embedding[:256]).frames
        found = measure(*published_model.decoder_inputs(frames, voice.embedding))
        measured.append(
            [np.concatenate(found[::2], 1).ravel(), np.log(np.concatenate(found[1::2], 1)).ravel()]
        )

    x, y = np.array([voice.embedding for voice in voices], float), np.array(measured, float)
    # In these units, each error is about the share by which it moves a normalised signal.
    unit = np.stack([np.exp(y[:, 1].mean(axis=0) / 2), np.full(y.shape[2], 2.0)])
    centred, targets = x - x.mean(axis=0), ((y - y.mean(axis=0)) / unit).reshape(len(y), -1)
    weights = np.linalg.solve(centred.T @ centred + _RIDGE * np.eye(x.shape[1]), centred.T @ targets)
    basis = np.linalg.svd(centred @ weights, full_matrices=False)[2][:_RANK]
    factors = weights @ basis.T
    tables = np.concatenate([basis.reshape(-1, *unit.shape) * unit, y.mean(axis=0, keepdims=True)]).swapaxes(
        0, 1
    )
    by_norm = np.split(tables.astype(np.float16), np.cumsum([each.size for each in found[::2]])[:-1], axis=2)
    np.savez(
        options.output,
        factors=np.pad(factors, ((0, 0), (0, 1))).astype(np.float32),  # the last factor is always 1
        offsets=np.append(-x.mean(axis=0) @ factors, 1).astype(np.float32),
        **{str(index): table for index, table in enumerate(by_norm)},
    )


if __name__ == "__main__":
    main()
