"""Where PyTorch runs, and in what precision."""

import re
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from tenuto.errors import InputError, TenutoError


def open_device(name: str) -> torch.device:
    if not re.fullmatch("cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise InputError(f"unknown device {name!r}; use cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise TenutoError(f"PyTorch finds no device {name}; install its CUDA build, or use --device cpu")
    return device


def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # oneDNN refuses it on any CPU if ONEDNN_MAX_CPU_ISA holds it to older instructions.
        native = torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class Undrawn(TorchFunctionMode):
    """For making modules on the meta device, where a draw or a norm would spend a second importing the compiler."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ == "normal_" and (tensor := args[0] if args else kwargs["tensor"]).is_meta:
            return tensor
        if func in (torch.norm_except_dim, torch._weight_norm) and args[0].is_meta:
            real = (
                torch.ones(x.shape, dtype=x.dtype, device="cpu") if torch.is_tensor(x) else x for x in args
            )
            return func(*real).to("meta")
        return func(*args, **kwargs or {})


def arithmetic(device: torch.device) -> str:
    """Changes whenever PyTorch might round differently."""
    cpu = f"{torch.backends.cpu.get_cpu_capability()} {torch.get_num_threads()}"
    gpu = torch.cuda.get_device_name(device) if device.type == "cuda" else ""
    return f"{torch.__version__} {cpu} {gpu} {fast_precision(device)}"
