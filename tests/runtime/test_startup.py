import subprocess
import sys

import transformers

PROGRAM = """
import gc, sys
from tenuto.runtime.startup import quicken_imports

quicken_imports()
assert "torch" not in sys.modules
import torch
from transformers import AutoModelForCTC, WhisperForConditionalGeneration
from tenuto.runtime.pretrained import load_pretrained

whisper = load_pretrained(WhisperForConditionalGeneration, sys.argv[1] + "/whisper", "the judge")
assert whisper(torch.ones(1, 80, 8), decoder_input_ids=torch.tensor([[1, 2]])).logits.isfinite().all()
ctc = load_pretrained(AutoModelForCTC, sys.argv[1] + "/ctc", "the aligner")
assert ctc(torch.ones(1, 4000)).logits.isfinite().all()
assert gc.isenabled() and torch.distributed.is_available()
print(*{"sympy", "torch._dynamo", "torch.distributed.tensor"} & sys.modules.keys())
"""


def test_models_load_and_run_without_the_compiler_and_no_stand_in_is_left(tmp_path):
    """If this fails after an upgrade of transformers, check the new release and name it in startup.py."""
    sizes = {f"{part}_{name}": 1 for part in ("encoder", "decoder") for name in ("layers", "attention_heads")}
    config = transformers.WhisperConfig(d_model=8, max_source_positions=4, **sizes)
    transformers.WhisperForConditionalGeneration(config).save_pretrained(tmp_path / "whisper")
    config = transformers.Wav2Vec2Config(hidden_size=48, num_hidden_layers=1, conv_dim=(8,) * 7)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(tmp_path / "ctc")
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr
