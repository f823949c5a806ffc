"""The ONNX graphs that are made from the published file on the first run.

Most of the planner is cut out as it is. Its ALBERT, its prosody's convolutions and the first stage of the
decoder are rebuilt in int8.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.graph_builder import Builder, port
from tenuto.engines.kokoro.published_model import STYLE, PublishedModel

_TOKENS = port("input_ids", [1, "tokens"], np.int64)
_STATES = "/encoder/predictor/text_encoder/Concat_4_output_0"
_EMBEDDED = "/encoder/bert/encoder/embedding_hidden_mapping_in/Add_output_0"
_LAYER = "/encoder/bert/encoder/albert_layer_groups.0/albert_layers.0"
_ENCODED = f"{_LAYER}/full_layer_layer_norm_11/LayerNormalization_output_0"
_PASSES, _HEADS, _WIDTH = 12, 12, 768

_DECODER = "/decoder/decoder"
_BLOCKS = [f"{_DECODER}/{name}" for name in ("encode", "decode.0", "decode.1", "decode.2", "decode.3")]
NORMS = [f"{block}/norm{half}" for block in _BLOCKS for half in (1, 2)]


def build(
    published: PublishedModel, statistics: Mapping[str, Floats], int8: bool
) -> Iterator[tuple[str, onnx.GraphProto]]:
    yield "content", published.cut([_TOKENS], ["/encoder/text_encoder/Transpose_2_output_0"])
    yield "encoder", _encoder(published, int8)
    durations = "/encoder/predictor/ReduceSum_output_0"
    yield "durations", published.cut([port(_STATES, [1, "tokens", 640])], [durations])
    curves = ["/encoder/F0_proj/Conv_output_0", "/encoder/N_proj/Conv_output_0"]
    prosody = published.cut([port("/encoder/MatMul_output_0", [1, 640, "frames"]), STYLE], curves)
    yield "prosody", _with_int8_convolutions(prosody, published) if int8 else prosody
    yield "decoder", _Decoder(published, statistics, int8).graph()


def _encoder(published: PublishedModel, int8: bool) -> onnx.GraphProto:
    """ALBERT's one layer goes in a loop. Written out twelve times, its weights would be held twelve times."""
    b = Builder(int8)
    x = b.reshape(_EMBEDDED, -1, _WIDTH)
    x = b.op("Loop", np.array(_PASSES), np.array(True), x, body=_albert_layer(published, int8))
    b.reshape(x, 1, -1, _WIDTH)
    b.nodes[-1].output[0] = _ENCODED
    graph = published.cut([_TOKENS, STYLE, port(_ENCODED)], [_EMBEDDED, _STATES])
    graph.input.pop()
    graph.output.pop(0)
    graph.node.extend(b.nodes)  # out of order, which ONNX Runtime puts right
    graph.initializer.extend(b.tensors)
    return graph


def _with_int8_convolutions(graph: onnx.GraphProto, published: PublishedModel) -> onnx.GraphProto:
    """The shortcuts and the last layer stay as they are, since their errors would go straight into the curves."""
    b = Builder(int8=True)
    for node in graph.node:
        if not node.name.endswith(("/conv1/Conv", "/conv2/Conv")):
            b.nodes.append(node)
            continue
        x = b.op("Transpose", b.op("Squeeze", node.input[0], np.array([0])))
        x = b.conv(b.op("Pad", x, np.array([1, 0, 1, 0])), *published.weights(node.name))
        b.op("Unsqueeze", b.op("Transpose", x), np.array([0]))
        b.nodes[-1].output[0] = node.output[0]
    used = {name for node in b.nodes for name in node.input}
    b.tensors += (tensor for tensor in graph.initializer if tensor.name in used)
    return b.graph(graph.input, graph.output)


def _albert_layer(published: PublishedModel, int8: bool) -> onnx.GraphProto:
    b = Builder(int8, "albert_")

    def weights(name: str) -> list[Floats]:
        return published.weights(f"{_LAYER}/{name}/MatMul", f"{_LAYER}/{name}/Add")

    def add_and_normalise(x: str, y: str, name: str) -> str:
        affine = published.weights(f"{_LAYER}/{name}/LayerNormalization")
        return b.op("LayerNormalization", b.op("Add", x, y), *affine, epsilon=1e-12)

    parts = zip(*(weights(f"attention/{name}") for name in ("query", "key", "value")), strict=True)
    x = b.reshape(b.linear("x", *(np.concatenate(each, axis=-1) for each in parts)), 0, 3 * _HEADS, -1)
    query, key, value = (
        b.op("Transpose", b.slice(x, at * _HEADS, (at + 1) * _HEADS, axis=1), perm=order)
        for at, order in enumerate(([1, 0, 2], [1, 2, 0], [1, 0, 2]))
    )
    attention = b.op("Softmax", b.op("Mul", b.op("MatMul", query, key), (_HEADS / _WIDTH) ** 0.5))
    x = b.reshape(b.op("Transpose", b.op("MatMul", attention, value), perm=[1, 0, 2]), 0, -1)
    x = add_and_normalise("x", b.linear(x, *weights("attention/dense")), "attention/LayerNorm")
    y = b.op("FastGelu", b.linear(x, *weights("ffn")), domain="com.microsoft")
    x = add_and_normalise(x, b.linear(y, *weights("ffn_output")), "full_layer_layer_norm")
    inputs = [port("pass", [], np.int64), port("again", [], bool), port("x", ["tokens", _WIDTH])]
    return b.graph(inputs, [port(b.op("Identity", "again"), [], bool), port(x)])


class _Decoder:
    """The decoder's blocks ahead of its generator: content at 40 frames a second, to features at 80.

    The published blocks normalise by the statistics of the whole sentence. Here a regression gives those from the
    voice, so a step depends only on its neighbours. Nothing is padded: 9 frames are lost at each end.
    """

    def __init__(self, published: PublishedModel, statistics: Mapping[str, Floats], int8: bool) -> None:
        self._published, self._statistics, self._b = published, statistics, Builder(int8)
        self._style = self._b.slice("voice", 0, 128, axis=1)
        self._factors = self._b.op("Gemm", "voice", statistics["factors"], statistics["offsets"])

    def graph(self) -> onnx.GraphProto:
        b = self._b
        curves = []
        for curve, name in (("pitch", "F0"), ("energy", "N")):
            weights = self._published.weights(f"{_DECODER}/{name}_conv/Conv")
            curves.append(
                b.reshape(b.op("Conv", b.reshape(curve, 1, 1, -1), *weights, pads=[1, 1], strides=[2]), -1, 1)
            )
        side = b.op("Concat", self._conv("content", f"{_DECODER}/asr_res/asr_res.0"), *curves, axis=1)
        x = self._block(b.op("Concat", "content", *curves, axis=1), _BLOCKS[0])
        for name in _BLOCKS[1:]:
            side = b.slice(side, 2, -2)
            x = self._block(b.op("Concat", x, side, axis=1), name)
        inputs = [port("content", ["frames", 512]), port("pitch", ["steps"]), port("energy", ["steps"])]
        return b.graph([*inputs, port("voice", [1, 257])], [port(b.op("LeakyRelu", x, alpha=0.1))])

    def _block(self, x: str, name: str) -> str:
        b, y = self._b, self._activate(x, f"{name}/norm1")
        if name == _BLOCKS[-1]:  # it doubles the rate, by a transposed convolution of each channel by itself
            kernel, bias = self._published.weights(f"{name}/pool/ConvTranspose")
            left, middle, right = kernel[:, 0].T
            after = b.op("Pad", b.slice(y, 1, None), np.array([0, 0, 1, 0]))
            odd = b.op("Add", b.op("Mul", y, right), b.op("Mul", after, left))
            y = b.op(
                "Add", b.reshape(b.op("Concat", b.op("Mul", y, middle), odd, axis=1), -1, len(bias)), bias
            )
            skip = self._conv(b.slice(x, 1, -1), f"{name}/conv1x1")
            skip = b.reshape(b.op("Concat", skip, skip, axis=1), -1, 512)
        else:
            skip = self._conv(b.slice(x, 2, -2), f"{name}/conv1x1")
        y = self._conv(self._activate(self._conv(y, f"{name}/conv1"), f"{name}/norm2"), f"{name}/conv2")
        return b.op("Mul", b.op("Add", y, skip), 0.5**0.5)

    def _conv(self, x: str, name: str) -> str:
        return self._b.conv(x, *self._published.weights(f"{name}/Conv"))

    def _activate(self, x: str, norm: str) -> str:
        """Adaptive instance normalisation, and a leaky ReLU."""
        b = self._b
        weights, biases = (np.split(each, 2) for each in self._published.weights(f"{norm}/fc/Gemm"))
        gamma = b.op("Gemm", self._style, weights[0], biases[0] + 1, transB=1)
        beta = b.op("Gemm", self._style, weights[1], biases[1], transB=1)
        mean, log_variance = (
            b.op("MatMul", self._factors, each) for each in self._statistics[str(NORMS.index(norm))]
        )
        scale = b.op("Mul", gamma, b.op("Exp", b.op("Mul", log_variance, -0.5)))
        shift = b.op("Sub", beta, b.op("Mul", mean, scale))
        return b.op("LeakyRelu", b.op("Add", b.op("Mul", x, scale), shift), alpha=0.2)
