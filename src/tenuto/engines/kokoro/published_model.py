"""The published ONNX file of Kokoro: its weights, and parts cut out of its graph."""

from collections.abc import Sequence
from pathlib import Path

import onnx
from onnx import helper, numpy_helper

from tenuto.audio.samples import Floats
from tenuto.engines.kokoro.frames import Frames
from tenuto.engines.kokoro.graph_builder import port

STYLE = port("style", [1, 256])
# What the published decoder is given: content, pitch, energy and style.
DECODER_INPUTS = (
    port("/encoder/MatMul_1_output_0", [1, 512, "frames"]),
    port("/encoder/F0_proj/Conv_output_0", [1, 1, "steps"]),
    port("/encoder/N_proj/Conv_output_0", [1, 1, "steps"]),
    STYLE,
)


def decoder_inputs(frames: Frames, voice: Floats) -> tuple[Floats, ...]:
    return (
        frames.content.T[None].copy(),
        frames.pitch[None, None],
        frames.energy[None, None],
        voice[None, :256],
    )


class PublishedModel:
    """Its weights have lost their names, so they are found through the nodes."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path, format="protobuf", load_external_data=False).graph
        self._tensors = {tensor.name: tensor for tensor in graph.initializer}
        self._nodes = {node.name: node for node in graph.node}

    def weights(self, *nodes: str) -> list[Floats]:
        names = [name for node in nodes for name in self._nodes[node].input if name in self._tensors]
        return [numpy_helper.to_array(self._tensors[name]) for name in names]

    def cut(self, inputs: Sequence[onnx.ValueInfoProto], outputs: Sequence[str]) -> onnx.GraphProto:
        needed, given, nodes = set(outputs), {each.name for each in inputs}, []
        for node in reversed(self._nodes.values()):
            if needed.intersection(node.output) - given:
                nodes.append(node)
                needed.update(node.input)
        tensors = [tensor for name, tensor in self._tensors.items() if name in needed]
        return helper.make_graph(nodes[::-1], "kokoro", inputs, [port(name) for name in outputs], tensors)
