"""Local text-to-speech for long English and Mandarin text."""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tenuto.analysis.corpus.annotation import annotate
    from tenuto.analysis.imitation import imitate
    from tenuto.casting import cast
    from tenuto.documents import load, parse
    from tenuto.errors import InputError, TenutoError
    from tenuto.instructions import direct
    from tenuto.language.doubts import find_doubts
    from tenuto.narration.engine import Continuity
    from tenuto.narrator import Narrator, Speech
    from tenuto.publishing import Output, publish
    from tenuto.script import Script

__all__ = [
    "Continuity",
    "InputError",
    "Narrator",
    "Output",
    "Script",
    "Speech",
    "TenutoError",
    "annotate",
    "cast",
    "direct",
    "find_doubts",
    "imitate",
    "load",
    "parse",
    "publish",
]

# Each library reads its switch once, as it starts, and our dependencies start them too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

_HOMES = {
    "Continuity": "narration.engine",
    "InputError": "errors",
    "Narrator": "narrator",
    "Output": "publishing",
    "Script": "script",
    "Speech": "narrator",
    "TenutoError": "errors",
    "annotate": "analysis.corpus.annotation",
    "cast": "casting",
    "find_doubts": "language.doubts",
    "direct": "instructions",
    "imitate": "analysis.imitation",
    "load": "documents",
    "parse": "documents",
    "publish": "publishing",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `tenuto --help` does not wait for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'tenuto' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tenuto.{_HOMES[name]}"), name)
