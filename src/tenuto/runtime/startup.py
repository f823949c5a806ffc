"""Makes the large libraries quicker to import, in Tenuto's own processes. A user's program is left alone.

The garbage collector would walk a library's objects again and again while they are being made.
"""

import gc
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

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


def quicken_imports() -> None:
    """Imports nothing itself."""
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _LARGE else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """What an import makes lasts as long as the process, so later collections skip it too."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            super().exec_module(module)
        finally:
            if was_enabled:
                gc.freeze()
                gc.enable()
