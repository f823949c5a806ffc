"""A CosyVoice2 model folder, as its makers publish it: finds it, and builds the networks that it describes."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import Qwen2Config

from tenuto.engines.cosyvoice2.encoder import FlowEncoder
from tenuto.engines.cosyvoice2.estimator import Estimator
from tenuto.engines.cosyvoice2.flow_matching import FlowMatching
from tenuto.engines.cosyvoice2.language_model import LanguageModel, from_upstream
from tenuto.engines.cosyvoice2.vocoder import Vocoder
from tenuto.engines.layers import fold_weight_norm, init_empty_weights, load_weights, read_tensors, read_yaml
from tenuto.errors import InputError, TenutoError
from tenuto.marks.markers import ALPHABET, RATES
from tenuto.runtime import hub

DEFAULT_MODEL = "FunAudioLLM/CosyVoice2-0.5B"
QWEN = "CosyVoice-BlankEN"
SPEECH_TOKENIZER, SPEAKER_MODEL = "speech_tokenizer_v2.onnx", "campplus.onnx"
TEXT_TOKENIZER = tuple(f"{QWEN}/{name}" for name in ("vocab.json", "merges.txt", "tokenizer_config.json"))
_SETTINGS, _QWEN_SETTINGS, _RECORD = "cosyvoice2.yaml", f"{QWEN}/config.json", "markers.json"
_FILES = (_SETTINGS, _QWEN_SETTINGS, *TEXT_TOKENIZER, SPEAKER_MODEL, SPEECH_TOKENIZER)
_WEIGHTS = ("hift.pt", "flow.pt", "llm.pt")
_RECORD_VERSION = 1
_MAX_LAYERS = 100  # in one stack; refuses a damaged setting before it takes all memory


def find(model: str, *also: str) -> Path:
    """A folder, or a hub id, which is downloaded. `also` names files that are needed besides the usual ones."""
    folder, names = Path(model), (*_FILES, *_WEIGHTS, *also)
    if not folder.is_dir():
        if folder.exists() or model.count("/") != 1 or model.startswith(("/", ".")):
            raise InputError(f"{model} is not a folder or a hub id; name a CosyVoice2 model")
        paths = [hub.fetch(model, name) for name in names]
        if not paths[-1].is_relative_to(
            paths[0].parent
        ):  # a download has moved the cache to a newer revision
            paths = [hub.fetch(model, name) for name in names]
        for path in paths:
            hub.check(path)
        folder = paths[0].parent
        if model != DEFAULT_MODEL:
            with suppress(TenutoError):  # only a fine-tuned model has one
                hub.fetch(model, _RECORD)
    for name in names:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}; name a whole CosyVoice2 folder")
    return folder


def files(folder: Path) -> list[Path]:
    """Those of a model that speaking reads."""
    return [path for name in (*_FILES, *_WEIGHTS, _RECORD) if (path := folder / name).exists()]


@dataclass(frozen=True)
class Taught:
    """What fine-tuning has taught a model. The makers' own has no record, and knows none of it."""

    alphabet: str = ""
    rates: tuple[float, ...] = ()  # keys of `RATES`; with any, every text opens with a rate prompt

    @classmethod
    def read(cls, folder: Path) -> "Taught":
        if not (folder / _RECORD).exists():
            return cls()
        with _reading(folder / _RECORD):
            record = json.loads((folder / _RECORD).read_bytes())
            if record["version"] != _RECORD_VERSION:
                raise InputError(f"{folder / _RECORD} is from another version of Tenuto; upgrade Tenuto")
            rate_of = {names[0]: rate for rate, names in RATES.items()}
            alphabet = "".join(sorted(record["alphabet"], key=ALPHABET.index))
            return cls(alphabet, tuple(rate_of[name] for name in record["rates"]))

    def write(self, folder: Path) -> None:
        rates = [RATES[rate][0] for rate in self.rates]
        record = {"version": _RECORD_VERSION, "alphabet": self.alphabet, "rates": rates}
        (folder / _RECORD).write_text(json.dumps(record, ensure_ascii=False) + "\n", "utf-8")


def build_language_model(folder: Path, attention: str = "eager") -> LanguageModel:
    """Only eager attention gives the weights from which words are timed."""
    with _reading(folder / _QWEN_SETTINGS):
        settings = json.loads((folder / _QWEN_SETTINGS).read_bytes())
        _layers(settings["num_hidden_layers"])
        config = Qwen2Config.from_dict(settings)
        config._attn_implementation = attention  # never the file's choice, which could name code on the hub
        return LanguageModel(config)


def build_flow(folder: Path) -> FlowMatching:
    with _reading(folder / _SETTINGS):
        flow = _settings(folder)["flow"]
        first, second = flow["encoder"], flow["decoder"]["estimator"]
        width, (channels,) = flow["input_size"], second["channels"]
        encoder = FlowEncoder(
            width, first["attention_heads"], first["linear_units"], _layers(first["num_blocks"])
        )
        depths = _layers(second["n_blocks"]), _layers(second["num_mid_blocks"])
        estimator = Estimator(channels, second["num_heads"], second["attention_head_dim"], *depths)
        return FlowMatching(width, encoder, estimator)


def build_vocoder(folder: Path) -> Vocoder:
    with _reading(folder / _SETTINGS):
        hift = _settings(folder)["hift"]
        return Vocoder(hift["base_channels"], hift["f0_predictor"]["cond_channels"])


def load_language_model(folder: Path, attention: str = "eager") -> LanguageModel:
    with init_empty_weights():
        model = build_language_model(folder, attention)
    _fill(model, from_upstream(_tensors(folder / "llm.pt")), folder / "llm.pt")
    model.body.rotary_emb = type(model.body.rotary_emb)(model.body.config)  # its table is in no checkpoint
    return model


def load_flow(folder: Path) -> FlowMatching:
    with init_empty_weights():
        flow = build_flow(folder)
    _fill(flow, _tensors(folder / "flow.pt"), folder / "flow.pt")
    return flow


def load_vocoder(folder: Path) -> Vocoder:
    with init_empty_weights():
        vocoder = build_vocoder(folder)
    tensors = {key.removeprefix("generator."): value for key, value in _tensors(folder / "hift.pt").items()}
    _fill(vocoder, fold_weight_norm(tensors), folder / "hift.pt")
    return vocoder


def _tensors(path: Path) -> dict[str, Tensor]:
    return read_tensors(path, str(path))


def _fill(module: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    load_weights(module, tensors, str(path))
    module.float().eval()


def _settings(folder: Path) -> dict[str, Any]:
    return read_yaml((folder / _SETTINGS).read_bytes(), str(folder / _SETTINGS))


def _layers(count: int) -> int:
    if not 0 < count <= _MAX_LAYERS:
        raise ValueError(count)
    return count


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a wrong setting surfaces as almost any type
        raise InputError(f"{path} is damaged or is not CosyVoice2's; download or export it again") from error
