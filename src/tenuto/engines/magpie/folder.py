"""A model as Tenuto stores it: a folder of `config.json`, `model.safetensors` and perhaps `vocabulary.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from tenuto.engines.layers import init_empty_weights, load_weights, read_tensors
from tenuto.engines.magpie.config import Config
from tenuto.engines.magpie.network import Network
from tenuto.errors import InputError
from tenuto.marks import markers
from tenuto.runtime.files import replacing, write_error

CONFIG, WEIGHTS, VOCABULARY = "config.json", "model.safetensors", "vocabulary.json"
_FORMAT, _VERSION = "tenuto-magpie", 1
_MAX_JSON_BYTES = 64 << 20


@dataclass(frozen=True)
class Checkpoint:
    network: Network  # in float32 and evaluation mode, when it has just been loaded
    vocabulary: dict[str, Any] | None = None  # the "nemo" tokenizer's symbols and dictionaries

    def with_markers(self, alphabet: str = markers.ALPHABET) -> "Checkpoint":
        """For teaching `alphabet` to NVIDIA's model: a new text row for every marker, then for every rate."""
        config, tensors = self.network.config, self.network.state_dict()
        if config.alphabet:
            return self
        table = tensors["text_embedding.weight"]
        shape = (len(markers.ALPHABET) + len(markers.RATES), table.shape[1])
        noise = torch.randn(shape, generator=torch.Generator().manual_seed(0)).to(table)
        tensors["text_embedding.weight"] = torch.cat([table, table.mean(0) + 0.1 * table.std(0) * noise])
        grown = replace(config, tokens=config.tokens + len(noise), alphabet=alphabet)
        return replace(self, network=network_of(grown, tensors, "the model"))


def network_of(config: Config, tensors: Mapping[str, Tensor], name: str) -> Network:
    """Refuses a missing, unknown or misshapen tensor."""
    with init_empty_weights():
        network = Network(config)
    load_weights(network, tensors, name)
    return network.float().eval()


def save(checkpoint: Checkpoint, folder: Path, dtype: torch.dtype = torch.float32) -> None:
    """The files are replaced together, and only once all are whole."""
    tensors = {
        name: each.to("cpu", dtype).contiguous() for name, each in checkpoint.network.state_dict().items()
    }
    config = {"format": _FORMAT, "version": _VERSION, **checkpoint.network.config.to_json()}
    contents = {
        WEIGHTS: safetensors.torch.save(tensors),
        CONFIG: (json.dumps(config, ensure_ascii=False, indent=1) + "\n").encode(),
    }
    if checkpoint.vocabulary is not None:
        contents[VOCABULARY] = json.dumps(checkpoint.vocabulary, ensure_ascii=False).encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(error, folder) from error
    with replacing(*(folder / name for name in contents)) as drafts:
        for draft, data in zip(drafts, contents.values(), strict=True):
            draft.write_bytes(data)


def load(folder: Path) -> Checkpoint:
    config = load_config(folder)
    network = network_of(config, read_tensors(folder / WEIGHTS, str(folder / WEIGHTS)), str(folder / WEIGHTS))
    return Checkpoint(network, _read_json(folder / VOCABULARY) if config.tokenizer == "nemo" else None)


def load_config(folder: Path) -> Config:
    path = folder / CONFIG
    values = _read_json(path)
    if values.pop("format", None) != _FORMAT:
        raise InputError(f"{path} is not a Magpie model's; name a folder from `tenuto train --engine magpie`")
    if values.pop("version", None) != _VERSION:
        raise InputError(f"{path} was written by another version of Tenuto; upgrade Tenuto")
    try:
        return Config.from_json(values)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path} has a missing or bad setting ({error}); restore or mend the file"
        ) from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            values = json.loads(file.read(_MAX_JSON_BYTES))
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}; name a .nemo archive or a folder from `tenuto train`"
        ) from error
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError(f"{path} is damaged; restore it, or train the model again")
    return values
