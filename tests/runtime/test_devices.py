import os
import subprocess
import sys

import torch

from tenuto.runtime.devices import fast_precision


def test_a_cpu_without_bfloat16_is_not_asked_for_it(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert fast_precision(torch.device("cpu")) == torch.float32


def test_nor_is_one_that_is_held_to_avx2():
    """oneDNN reads its limit once, so this needs a process of its own."""
    code = "import torch, tenuto.runtime.devices as d; print(d.fast_precision(torch.device('cpu')))"
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=limited, text=True) == "torch.float32\n"
