"""Makes the large libraries quicker to import, in Tenuto's own processes. A user's program is left alone.

Two things take half of the time. The garbage collector walks the libraries' objects again and again while they are
being made. And transformers imports PyTorch's compiler and sharded tensors, and so SymPy, which Tenuto never uses.
"""

import gc
import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_LARGE = {
    "torch",
    "torch._dynamo",
    "transformers",
    "accelerate",
    "peft",
    "scipy.signal",
    "numba",
    "matplotlib",
}
# What transformers asks of the compiler changes with each release. Any other is imported whole.
_KNOWN_TRANSFORMERS = "5.27."
_COMPILER, _MASKS = "torch._dynamo", "torch._dynamo._trace_wrapped_higher_order_op"


def quicken_imports(training: bool = False) -> None:
    """Imports nothing itself. Training needs both the compiler and PyTorch's support for several processes."""
    sys.meta_path.insert(0, _Finder(training))


class _Finder:
    def __init__(self, training: bool) -> None:
        self._training = training

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _LARGE else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        kind = _TransformersLoader if name == "transformers" and not self._training else _Loader
        spec.loader = kind(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with _uncollected():
            super().exec_module(module)


class _TransformersLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with _uncollected():
            super().exec_module(module)
            if module.__version__.startswith(_KNOWN_TRANSFORMERS) and _COMPILER not in sys.modules:
                _import_models_without_compiler()


@contextmanager
def _uncollected() -> Iterator[None]:
    """What an import makes lasts as long as the process, so later collections skip it too."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()
            gc.enable()


def _import_models_without_compiler() -> None:
    """The stand-ins last only for this import. Whatever asks for the compiler later gets the real one."""
    distributed: Any = importlib.import_module("torch.distributed")
    compiler, masks, is_available = ModuleType(_COMPILER), ModuleType(_MASKS), distributed.is_available
    vars(compiler).update(dict.fromkeys(("disable", "allow_in_graph", "assume_constant_result"), _unchanged))
    vars(masks)["TransformGetItemToIndex"] = lambda: importlib.import_module(_MASKS).TransformGetItemToIndex()
    sys.modules.update({_COMPILER: compiler, _MASKS: masks})
    try:
        distributed.is_available = lambda: False  # transformers remembers its first answer
        importlib.import_module("transformers.utils").is_torch_distributed_available()
        distributed.is_available = is_available
        importlib.import_module("transformers.modeling_utils")
        importlib.import_module("transformers.generation.utils")
    finally:
        distributed.is_available = is_available
        del sys.modules[_COMPILER], sys.modules[_MASKS]


def _unchanged(function: Callable[..., Any] | None = None, *_: object, **__: object) -> Callable[..., Any]:
    """A decorator that does nothing, with or without arguments."""
    return function or _unchanged
