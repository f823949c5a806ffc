"""Kokoro as seven ONNX graphs, whichever runtime executes them.

The planner's three are cut out of the published graph. The renderer's four are rebuilt from its weights,
so that each normalisation is a fixed scale and shift and any window can be rendered by itself.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.stages import COARSE, DECODER, FINE, Stage
from tenuto.errors import InputError

_STATES = "/encoder/predictor/text_encoder/Concat_4_output_0"
_PLANNER_CUTS: dict[str, tuple[dict[str, list[int | str]], list[str]]] = {
    "encoder": (
        {"input_ids": [1, "tokens"], "style": [1, 256]},
        [_STATES, "/encoder/text_encoder/Transpose_2_output_0"],
    ),
    "durations": ({_STATES: [1, "tokens", 640]}, ["/encoder/predictor/ReduceSum_output_0"]),
    "prosody": (
        {"/encoder/MatMul_output_0": [1, 640, "frames"], "style": [1, 256]},
        ["/encoder/F0_proj/Conv_output_0", "/encoder/N_proj/Conv_output_0"],
    ),
}
_DECODER = "/decoder/decoder/"
_GENERATOR = "/decoder/decoder/generator/"


def _sine_squared() -> Floats:
    """Coefficients of r², r⁴, r⁶ and r⁸ that give sin²(πr)/π to 1e-5 for |r| ≤ ½."""
    r = np.linspace(0, 0.5, 200)
    powers = r[:, None] ** [2, 4, 6, 8]
    return np.linalg.lstsq(powers, np.sin(np.pi * r) ** 2 / np.pi)[0].astype(np.float32)


class Published:
    """The published graph. Its weights have lost their names, so they are found through the nodes."""

    def __init__(self, path: Path) -> None:
        self.graph = onnx.load(path, format="protobuf", load_external_data=False).graph
        self.nodes = {node.name: node for node in self.graph.node}
        self.tensors = {tensor.name: tensor for tensor in self.graph.initializer}

    def weights(self, node: str) -> list[Floats]:
        names = [name for name in self.nodes[node].input if name in self.tensors]
        return [numpy_helper.to_array(self.tensors[name]) for name in names]

    def source_mix(self) -> list[float]:
        """The nine weights and the bias that mix the harmonics of the source."""
        layer = [self.weights(f"{_GENERATOR}m_source/l_linear/{node}")[0] for node in ("MatMul", "Add")]
        return [float(value) for values in layer for value in values.ravel()]

    def cut(self, inputs: dict[str, list[int | str]], outputs: list[str]) -> onnx.ModelProto:
        needed, nodes = set(outputs), []
        for node in reversed(self.graph.node):
            if needed.intersection(node.output) - inputs.keys():
                nodes.append(node)
                needed.update(node.input)
        if not nodes:
            raise KeyError(outputs)
        model = _empty_model()
        model.graph.initializer.extend(tensor for name, tensor in self.tensors.items() if name in needed)
        return _connect(model, nodes[::-1], inputs, outputs)


class _Builder:
    """Writes one stage of the renderer.

    A `measuring` stage normalises by the statistics of its input, as the published model does, and also
    gives out the scales and shifts that it used. The ordinary stage takes those in place of the style.
    """

    def __init__(self, published: Published, measuring: bool) -> None:
        self.published, self.measuring = published, measuring
        self.model = _empty_model()
        self.nodes: list[onnx.NodeProto] = []
        self.norms: dict[str, int] = {}  # the name and channels of each scale and shift

    def op(self, kind: str, *inputs: str | float | np.ndarray, **attributes: object) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], output, None, None, None, **attributes))
        return output

    def _constant(self, value: float | np.ndarray) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        name = f"constant_{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def conv(self, x: str, name: str, input_scale: Floats | float = 1.0) -> str:
        node = self.published.nodes[name]
        weight, *bias = self.published.weights(name)
        attributes = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        return self.op(node.op_type, x, weight * input_scale, *bias, **attributes)

    def upsample(self, x: str, name: str, factor: int) -> str:
        """A transposed convolution as a plain one that gives `factor` steps at once, which is faster."""
        weight, bias = self.published.weights(name)  # [in, out, 2 x factor]
        inputs, outputs, _ = weight.shape
        taps = np.pad(weight, [(0, 0), (0, 0), (factor // 2, factor // 2)]).reshape(
            inputs, outputs, 3, factor
        )
        kernel = taps[:, :, ::-1].transpose(3, 1, 0, 2).reshape(factor * outputs, inputs, 3)
        x = self.op("Conv", x, kernel, np.tile(bias, factor), pads=[1, 1])
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 1]), np.array([1, -1, outputs]))
        return self.op("Transpose", x, perm=[0, 2, 1])

    def norm(self, x: str, name: str, gain: Floats | float = 1.0) -> str:
        """Adaptive instance normalisation, times `gain`."""
        weight, bias = self.published.weights(f"{name}/fc/Gemm")
        channels = len(bias) // 2
        if self.measuring:
            gamma, beta = (
                self.op("Add", self.op("MatMul", w, "style"), b[:, None])
                for w, b in ((weight[:channels], bias[:channels] + 1), (weight[channels:], bias[channels:]))
            )
            mean = self.op("ReduceMean", x, np.array([2]))
            centred = self.op("Sub", x, mean)
            variance = self.op("ReduceMean", self.op("Mul", centred, centred), np.array([2]))
            scale = self.op("Div", gamma, self.op("Sqrt", self.op("Add", variance, 1e-5)))
            shift = self.op("Sub", beta, self.op("Mul", mean, scale))
            scale, shift = self.op("Mul", scale, gain), self.op("Mul", shift, gain)
        else:
            scale, shift = f"scale_{len(self.norms)}", f"shift_{len(self.norms)}"
        self.norms |= {scale: channels, shift: channels}
        return self.op("Add", self.op("Mul", x, scale), shift)

    def decoder_block(self, x: str, name: str, doubles: bool = False) -> str:
        y = self.op("LeakyRelu", self.norm(x, f"{name}/norm1"), alpha=0.2)
        skip = self.conv(x, f"{name}/conv1x1/Conv")
        if doubles:
            y = self.conv(y, f"{name}/pool/ConvTranspose")
            skip = self.op("Resize", skip, "", np.array([1.0, 1.0, 2.0]), mode="nearest")
        y = self.conv(y, f"{name}/conv1/Conv")
        y = self.op("LeakyRelu", self.norm(y, f"{name}/norm2"), alpha=0.2)
        return self.op("Mul", self.op("Add", self.conv(y, f"{name}/conv2/Conv"), skip), 0.5**0.5)

    def snake_block(self, x: str, name: str) -> str:
        for layer in range(3):
            y = x
            for half in (1, 2):
                # Snake is y + sin²(αy)/α. With u = αy/π that is (u + sin²(πu)/π)·π/α, and the two outer
                # factors fold into the normalisation before it and the convolution after it.
                weights = f"{name}.alpha{half}.{layer}".strip("/").replace("/", ".")
                alpha = numpy_helper.to_array(self.published.tensors[weights])
                u = self.norm(y, f"{name}/adain{half}.{layer}", alpha / np.pi)
                y = self.conv(self._add_sine_squared(u), f"{name}/convs{half}.{layer}/Conv", np.pi / alpha)
            x = self.op("Add", y, x)
        return x

    def _add_sine_squared(self, u: str) -> str:
        # A polynomial, because OpenVINO's Sin is not vectorised and would take a quarter of the time.
        r = self.op("Sub", u, self.op("Round", u))
        square = self.op("Mul", r, r)
        *lower, highest = _sine_squared()
        total = self.op("Mul", square, highest)
        for coefficient in reversed(lower):
            total = self.op("Mul", self.op("Add", total, coefficient), square)
        return self.op("Add", u, total)

    def finish(self, stage: Stage, inputs: dict[str, tuple[int, int]], output: str) -> onnx.ModelProto:
        """`inputs` gives each one's steps a frame and channels. A fixed length compiles to faster code."""
        shapes: dict[str, list[int | str]] = {
            name: [1, f"{name}_steps" if self.measuring else steps * stage.window, channels]
            for name, (steps, channels) in inputs.items()
        }
        outputs = [self.op("Transpose", output, perm=[0, 2, 1])]
        if self.measuring:
            shapes["style"] = [1, 128, 1]
            outputs.append(self.op("Concat", *self.norms, axis=1))
        elif self.norms:
            sizes = list(self.norms.values())
            shapes["timbre"] = [1, sum(sizes), 1]
            self.nodes.insert(
                0,
                helper.make_node(
                    "Split", ["timbre", self._constant(np.array(sizes))], list(self.norms), axis=1
                ),
            )
        return _connect(self.model, self.nodes, shapes, outputs)

    def input(self, name: str) -> str:
        # Stages pass [1, steps, channels], the layout that CPU convolutions work in, so this costs nothing.
        return self.op("Transpose", name, perm=[0, 2, 1])


def _decoder(b: _Builder) -> onnx.ModelProto:
    """Content at 40 frames a second, with pitch and energy at 80, to features at 80."""
    content = b.input("content")
    curves = [
        b.conv(b.input(name), f"{_DECODER}{conv}_conv/Conv")
        for name, conv in (("pitch", "F0"), ("energy", "N"))
    ]
    residue = b.conv(content, f"{_DECODER}asr_res/asr_res.0/Conv")
    x = b.decoder_block(b.op("Concat", content, *curves, axis=1), f"{_DECODER}encode")
    for index in range(4):
        x = b.decoder_block(
            b.op("Concat", x, residue, *curves, axis=1), f"{_DECODER}decode.{index}", index == 3
        )
    return b.finish(DECODER, {"content": (1, 512), "pitch": (2, 1), "energy": (2, 1)}, x)


def _generator(b: _Builder, level: int) -> onnx.ModelProto:
    """Level 0 takes the features to 800 steps a second, and level 1 to 4800. Both hear the source's spectrum."""
    x = b.op("LeakyRelu", b.input("features"), alpha=0.1)
    x = b.upsample(x, f"{_GENERATOR}ups.{level}/ConvTranspose", (10, 6)[level])
    source = b.conv(b.input("source"), f"{_GENERATOR}noise_convs.{level}/Conv")
    x = b.op("Add", x, b.snake_block(source, f"{_GENERATOR}noise_res.{level}"))
    first, second, third = (b.snake_block(x, f"{_GENERATOR}resblocks.{3 * level + i}") for i in range(3))
    x = b.op("Mul", b.op("Add", b.op("Add", first, second), third), 1 / 3)
    return b.finish((COARSE, FINE)[level], {"features": ((2, 512), (20, 256))[level], "source": (120, 22)}, x)


def _spectrum(b: _Builder) -> onnx.ModelProto:
    """The last convolution, apart because it alone loses quality in bfloat16."""
    x = b.op("LeakyRelu", b.input("features"), alpha=0.01)
    return b.finish(FINE, {"features": (120, 128)}, b.conv(x, f"{_GENERATOR}conv_post/Conv"))


def _empty_model() -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", 20)]
    return helper.make_model(onnx.GraphProto(name="kokoro"), opset_imports=opsets, ir_version=9)


def _connect(
    model: onnx.ModelProto,
    nodes: Sequence[onnx.NodeProto],
    inputs: dict[str, list[int | str]],
    outputs: Sequence[str],
) -> onnx.ModelProto:
    model.graph.node.extend(nodes)
    for name, shape in inputs.items():
        kind = TensorProto.INT64 if name == "input_ids" else TensorProto.FLOAT
        model.graph.input.append(helper.make_tensor_value_info(name, kind, shape))
    model.graph.output.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs
    )
    return model


def _graphs(published: Published) -> Iterator[tuple[str, onnx.ModelProto]]:
    for name, (inputs, outputs) in _PLANNER_CUTS.items():
        yield name, published.cut(inputs, outputs)
    for measuring, suffix in ((False, ""), (True, "-measuring")):
        yield DECODER.name + suffix, _decoder(_Builder(published, measuring))
        yield COARSE.name + suffix, _generator(_Builder(published, measuring), 0)
        yield FINE.name + suffix, _generator(_Builder(published, measuring), 1)
    yield "spectrum", _spectrum(_Builder(published, measuring=False))


def write(weights: Path, folder: Path) -> list[float]:
    """Save every graph in `folder` as NAME.onnx, and give the source's mix, which no graph holds."""
    try:
        published = Published(weights)
        for name, graph in _graphs(published):
            (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())
            del graph  # before the next is built
        return published.source_mix()
    except (DecodeError, KeyError, ValueError) as error:
        raise InputError(
            f"{weights} is not the full-precision ONNX file of Kokoro v1.0, or is cut short; fetch it again"
        ) from error
