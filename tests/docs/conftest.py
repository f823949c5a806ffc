"""The files that the examples name, as short as each can be, and small stand-ins for large models."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import transformers
from PIL import Image

import tenuto
from tenuto.analysis.corpus import annotation, workers
from tenuto.runtime import hub

from ..engines.cosyvoice2 import miniature
from ..engines.magpie.conftest import archives, nemo_folder, recorded, tensors  # noqa: F401  (fixtures)
from ..evaluation.test_metrics import tiny_wavlm
from .manual import ROOT

LINE = "The old dog came back home."
BOOK = "Chapter 1\n\nIt was dark.\n\nChapter 2\n\nThen it rained.\n"
TEXTS = {
    **dict.fromkeys(("book.txt", "book.md"), BOOK),
    **dict.fromkeys(("chapter.txt", "chapter.md", "chapter1.txt", "texts/a.txt"), LINE),
    "film.srt": "1\n00:00:00,500 --> 00:00:02,000\nCome in.\n\n2\n00:00:02,500 --> 00:00:04,000\nSit down.\n",
    "novel.txt": "Chapter 1\n\nWeena slept.\n\nChapter 2\n\n“Weena,” he said.\n",
    "story.txt": "Mary Lennox met Colin at the gate.\n\n“Is it far?” he whispered.\n\n“No,” said Mary.\n\n"
    "“Good.”\n\n“Then run!” Miss Lennox shouted.\n",
    "cast.toml": '[speakers.Mary]\nvoice = "celesta"\n',
    "names.txt": '[Weena]{say="way na"}\n',
    "scene.srt": "1\n00:00:00,500 --> 00:00:02,000\nANN: Come in.\n\n"
    "2\n00:00:02,500 --> 00:00:04,000\nBEN: Thank you.\n\n"
    "3\n00:00:04,500 --> 00:00:06,000\nANN: Sit down.\n",
    "LJSpeech-1.1/metadata.csv": f"LJ001-0001|{LINE}|{LINE}\n",
    "corpus.jsonl": json.dumps({"audio": "chapter1.mp3", "text": LINE}) + "\n",
    "recordings/viola/a.txt": LINE,
    "recordings/viola/b.txt": "I never said that.",
}
SOUNDS = {
    LINE: (
        *("chapter1.mp3", "guide.mp3", "their-audio/a.wav", "english/a.wav"),
        *("LJSpeech-1.1/wavs/LJ001-0001.wav", "recordings/viola/a.wav"),
    ),
    "I never said that.": ("clip.wav",),
    "I [never]{length=2} said that.": ("recordings/viola/b.wav",),  # so that there is a marker to learn
    "It cost $5.": ("clip.flac",),
    BOOK: ("book.epub",),
}


@pytest.fixture(scope="package")
def samples(narrator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")

    def placed(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    for name, text in TEXTS.items():
        placed(name).write_text(text, "utf-8")
    for text, names in SOUNDS.items():
        speech = narrator.speak(text)
        for name in names:
            speech.save(placed(name))
    miniature.voice(folder / "me.wav", "Bird fish.")
    Image.new("RGB", (64, 64)).save(folder / "cover.jpg")
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


@pytest.fixture(scope="package")
def models(nemo_folder, tmp_path_factory):  # noqa: F811
    """Folders named as the hub ids that they stand in for. Tenuto takes a folder before the hub."""
    folder = tmp_path_factory.mktemp("models")
    (magpie := folder / "nvidia/magpie_tts_multilingual_357m").mkdir(parents=True)
    for name in ("2.nemo", "codec.nemo"):
        shutil.copy(nemo_folder / name, magpie)

    (folder / "CosyVoice2-0.5B").symlink_to(miniature.make(folder / "FunAudioLLM/CosyVoice2-0.5B"))
    tiny_wavlm(transformers.WavLMForXVector, folder / "microsoft/wavlm-base-plus-sv")

    sizes = dict.fromkeys(("hidden_size", "intermediate_size", "upsample_groups", "codebook_size"), 16)
    sizes |= dict.fromkeys(("codebook_dim", "vector_quantization_hidden_dimension", "head_dim"), 8)
    sizes |= dict.fromkeys(("num_filters", "num_attention_heads", "num_key_value_heads", "num_quantizers"), 2)
    mimi = transformers.MimiModel(transformers.MimiConfig(num_hidden_layers=1, **sizes))
    for part in (mimi, transformers.EncodecFeatureExtractor()):
        part.save_pretrained(folder / "kyutai/mimi")

    base = "openai/whisper-base"  # which the aligner downloads anyway
    transformers.WhisperProcessor.from_pretrained(base, revision=hub.REVISIONS[base])
    (folder / "openai").mkdir()
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        snapshot = hub.fetch(base, name).parent
    for name in ("whisper-small", "whisper-large-v3"):
        (folder / "openai" / name).symlink_to(snapshot)
    return folder


@pytest.fixture
def workplace(samples, models, tmp_path, monkeypatch):
    """A working folder with every sample in it."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    for model in models.iterdir():
        (tmp_path / model.name).symlink_to(model)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # Worker processes would load the aligners afresh for each example.
    monkeypatch.setattr(annotation, "start_workers", lambda *_, **__: workers.start_workers(here=True))
    # A passage from a manifest is one sentence, in place of three minutes.
    monkeypatch.setattr("tenuto.evaluation.passages._SIZES", {"en": (1, 9), "zh": (1, 9)})
    monkeypatch.setattr("tenuto.evaluation.control_takes.own_sentences", lambda: tenuto.parse(LINE))
    return tmp_path


@pytest.fixture(scope="package")
def served(narrator):
    """`tenuto serve` on a free port: its address, and the line that it printed."""
    command = [sys.executable, "-m", "tenuto", "serve", "--port", "0"]
    environment = os.environ | {"TENUTO_API_KEY": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            line = server.stderr.readline()
            address = re.search(r"127\.0\.0\.1:\d+", line)
            assert address, line
            yield address[0], line
        finally:
            server.kill()
