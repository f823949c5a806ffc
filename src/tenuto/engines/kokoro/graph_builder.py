"""Writes ONNX graphs node by node. Every signal is [steps, channels]."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

from tenuto.audio.samples import Floats

# Without VNNI, x86 adds two products of bytes in 16 bits, which weights of 8 bits would overflow.
_WEIGHT_LEVELS = 63
_END = 2**31 - 1
# In float64, or the weights' rounding would follow the order of BLAS's sums, which follows its number of threads.
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / 8


class Builder:
    """With `int8`, `linear` works in bytes, which is two to four times as fast on a CPU."""

    def __init__(self, int8: bool, scope: str = "") -> None:
        self._int8, self._scope = int8, scope
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | float | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{self._scope}{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def slice(self, x: str, start: int, end: int | None, axis: int = 0) -> str:
        return self.op("Slice", x, *np.array([[start], [end or _END], [axis]]))

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`weight` is [inputs, outputs]."""
        return self.conv(x, weight.T[:, :, None], bias)

    def conv(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`weight` is [outputs, inputs, taps]. The ends are not padded, so the result is taps - 1 steps shorter."""
        outputs, inputs, taps = weight.shape
        matrix = weight.transpose(1, 2, 0).reshape(inputs, -1)
        x = self._int8_product(x, matrix) if self._int8 else self.op("MatMul", x, matrix)
        if taps > 1:
            bounds = (
                ([tap, tap * outputs], [tap + 1 - taps or _END, (tap + 1) * outputs]) for tap in range(taps)
            )
            x = self.op("Sum", *(self.op("Slice", x, *np.array(each)) for each in bounds))
        return x if bias is None else self.op("Add", x, bias)

    def graph(
        self, inputs: Sequence[onnx.ValueInfoProto], outputs: Sequence[onnx.ValueInfoProto]
    ) -> onnx.GraphProto:
        return helper.make_graph(self.nodes, f"{self._scope}graph", inputs, outputs, self.tensors)

    def _constant(self, value: float | np.ndarray) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
        self.tensors.append(numpy_helper.from_array(array, f"{self._scope}constant_{len(self.tensors)}"))
        return self.tensors[-1].name

    def _int8_product(self, x: str, matrix: Floats) -> str:
        """Each step is scaled to its own peak, so no voice can clip, and no step's rounding depends on another."""
        # Moving each input's importance from the matrix to the signal saves about 4 dB of noise.
        importance = np.sqrt(np.square(matrix).mean(axis=1)) + 1e-12
        x, matrix = self.op("Mul", x, importance), matrix / importance[:, None]
        if len(matrix) % len(_HADAMARD) == 0:  # spreading the outliers cuts the planner's error by two thirds
            x = self.reshape(
                self.op("MatMul", self.reshape(x, -1, len(_HADAMARD)), _HADAMARD), -1, len(matrix)
            )
            matrix = (_HADAMARD.T @ matrix.reshape(-1, len(_HADAMARD), matrix.shape[1])).reshape(matrix.shape)
        scale = np.abs(matrix).max(axis=0) / _WEIGHT_LEVELS + 1e-12
        peak = self.op("Add", self.op("ReduceMax", self.op("Abs", x), np.array([1])), 1e-12)
        zero = np.array(128, np.uint8)
        x = self.op("QuantizeLinear", self.op("Div", x, peak), 1 / 127, zero)
        whole = np.rint(matrix / scale).astype(np.int8)
        x = self.op("MatMulIntegerToFloat", x, whole, 1 / 127, scale, zero, domain="com.microsoft")
        return self.op("Mul", x, peak)


def port(
    name: str, shape: Sequence[int | str] | None = None, kind: DTypeLike = np.float32
) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)


def as_model(graph: onnx.GraphProto) -> onnx.ModelProto:
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)
