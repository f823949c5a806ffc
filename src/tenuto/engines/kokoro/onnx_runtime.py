"""Runs ONNX graphs in ONNX Runtime, on the CPU or on CUDA."""

import os
from collections.abc import Callable
from pathlib import Path

from tenuto.audio.samples import Floats
from tenuto.errors import InputError

# Takes and gives arrays in the graph's own order. Safe to call from several threads.
Network = Callable[..., list[Floats]]

_MAX_WORKERS = 8  # beyond this the Python between the networks is the limit, and each worker costs memory
_MAX_THREADS = 4  # for one call, whose products are too small for more


class Runtime:
    def __init__(self, gpu: int | None = None) -> None:
        import onnxruntime

        self._onnxruntime = onnxruntime
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.workers = min(cores, _MAX_WORKERS)  # chunks worth making at once
        # A lone sentence, for which a listener waits, gets several cores. With a full queue, one is faster.
        self._threads = _threads(min(self.workers, _MAX_THREADS))
        self.int8 = gpu is None  # CUDA has no kernel for those products, and no need of one
        self._provider: tuple[str, dict[str, object]] = ("CPUExecutionProvider", {})
        if gpu is not None:
            # TF32 would round the pitch curve. The default search for convolutions restarts at each new length.
            options = {"device_id": gpu, "use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}
            self._provider = ("CUDAExecutionProvider", options)
            if self._provider[0] not in onnxruntime.get_available_providers():
                raise InputError(
                    "this ONNX Runtime has no CUDA; run `pip uninstall onnxruntime onnxruntime-gpu`, then "
                    "`pip install 'onnxruntime-gpu[cuda,cudnn]'`, or use the cpu device"
                )
            onnxruntime.preload_dlls()

    @property
    def cache_key(self) -> str:
        return f"{self._provider[0]} {'int8' if self.int8 else 'float32'}"

    def load(self, graph: Path | bytes) -> Network:
        options = self._onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        # Threads that spun would starve a full queue.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Each of these holds on to buffers that were sized for another length or another layer.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = options.enable_mem_reuse = False
        options.log_severity_level = 3
        session = self._onnxruntime.InferenceSession(graph, options, providers=[self._provider])
        # ONNX Runtime falls back to the CPU by itself, which would look like a very slow GPU.
        if self._provider[0] not in session.get_providers():
            raise InputError(
                "CUDA did not start; check the driver and the device number, or use the cpu device"
            )
        names = [port.name for port in session.get_inputs()]
        return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def _threads(default: int) -> int:
    written = os.environ.get("TENUTO_THREADS") or str(default)
    if not (written.isdecimal() and 1 <= int(written) <= 64):
        raise InputError(f"TENUTO_THREADS={written} is not understood; give a number from 1 to 64")
    return int(written)


def open_runtime(device: str) -> Runtime:
    kind, _, index = device.partition(":")
    if device == "cpu":
        return Runtime()
    if kind == "cuda" and (not index or index.isdecimal()):
        return Runtime(gpu=int(index or 0))
    raise InputError(f"unknown device {device!r}; use cpu, cuda or cuda:N")
