"""What the PyTorch engines share: a few layers, and reading checkpoints without running them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import safetensors.torch
import torch
import yaml
from torch import Tensor, nn

from tenuto.errors import InputError
from tenuto.runtime.devices import Undrawn

_MAX_YAML_BYTES = 1 << 20
_MAX_WEIGHTS = 2e9
_NORMED = (
    ("parametrizations.weight.original0", "parametrizations.weight.original1"),
    ("weight_g", "weight_v"),
)


def snake(x: Tensor, alpha: Tensor) -> Tensor:
    """x + sin²(αx) / α. `alpha` must broadcast against `x`."""
    wave = torch.sin(alpha * x)
    return torch.addcmul(x, wave * wave, (alpha + 1e-9).reciprocal())


def fold_weight_norm(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Replaces each gain and direction, in either of PyTorch's spellings, with the plain `weight`."""
    folded = dict(tensors)
    for gain_name, direction_name in _NORMED:
        for stem in [name.removesuffix(gain_name) for name in tensors if name.endswith(gain_name)]:
            gain, direction = tensors[stem + gain_name], tensors.get(stem + direction_name)
            # A pair that does not fit is left for `load_weights` to refuse by name.
            if direction is not None and gain.shape == (*direction.shape[:1], *[1] * (direction.ndim - 1)):
                del folded[stem + gain_name], folded[stem + direction_name]
                folded[stem + "weight"] = torch._weight_norm(direction.float(), gain.float(), 0)
    return folded


def read_tensors(source: Path | IO[bytes], name: str) -> dict[str, Tensor]:
    """A `.safetensors` file, or a PyTorch checkpoint of named tensors only. `name` is for messages."""
    try:
        if isinstance(source, Path) and source.suffix == ".safetensors":
            return safetensors.torch.load_file(source)
        tensors = torch.load(source, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as almost any type
        raise InputError(
            f"{name} is missing, damaged, or holds more than tensors; download or export it again"
        ) from error
    if not isinstance(tensors, dict) or not all(
        isinstance(key, str) and isinstance(value, Tensor) and value.layout == torch.strided and value.is_cpu
        for key, value in tensors.items()
    ):
        raise InputError(f"{name} is not a table of named tensors; export the model's state dict")
    # A few stored numbers can stand for a tensor of any size.
    if sum(each.numel() for each in tensors.values()) > _MAX_WEIGHTS:
        raise InputError(f"{name} claims over 2 billion weights, which no such model has; check the model")
    return dict(tensors)


@contextmanager
def init_empty_weights() -> Iterator[None]:
    """Modules that are made in this block have shapes but no weights, until they are given some by `load_weights`."""
    with torch.device("meta"), Undrawn():
        yield


def load_weights(module: nn.Module, tensors: Mapping[str, Tensor], name: str) -> None:
    """Gives a module, which may be on the meta device, exactly these tensors as they are."""
    wanted = module.state_dict()
    faults = [f"it lacks {key}" for key in wanted if key not in tensors]
    for key, tensor in tensors.items():
        if key not in wanted:
            faults.append(f"it has an unknown tensor {key!r}")
        elif tensor.shape != wanted[key].shape:
            faults.append(f"{key} has shape {tuple(tensor.shape)}, not {tuple(wanted[key].shape)}")
        elif tensor.is_floating_point() != wanted[key].is_floating_point():
            faults.append(f"{key} has type {tensor.dtype}")
    if faults:
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        raise InputError(f"{name} does not fit its configuration: {faults[0]}{more}; check the model")
    if not all(each.sum(dtype=torch.float32).isfinite() for each in tensors.values()):
        raise InputError(f"{name} has weights that are not numbers; download or train it again")
    module.load_state_dict(tensors, assign=True)


class _Inert(yaml.SafeLoader):  # type: ignore[misc]
    """Reads a value with an unknown tag, such as `!new:` or `!!python/object`, as if it had none."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Leaves `<<` as a key. Merges of merges would let a few lines fill all memory."""

    def untagged(self, node: yaml.Node) -> object:
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node, deep=True)
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return node.value


_Inert.add_multi_constructor("", lambda loader, _, node: loader.untagged(node))


def read_yaml(data: bytes, name: str) -> dict[str, Any]:
    """Plain values only: no tag is ever called."""
    if len(data) > _MAX_YAML_BYTES:
        raise InputError(f"{name} is over 1 MB, so it is not a model's configuration; check the model")
    try:
        values = yaml.load(data, _Inert)
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"{name} is not valid YAML; download or export the model again") from error
    if not isinstance(values, dict):
        raise InputError(f"{name} is not a model's configuration; check the model")
    return values
