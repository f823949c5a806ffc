"""Loads the parts of a transformers model, by hub name or from a folder, and runs none of its own code."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache

from tenuto.errors import InputError
from tenuto.runtime.devices import Undrawn
from tenuto.runtime.hub import REVISIONS, cause_of

# Given a model without safetensors, transformers would ask a service outside the hub to convert it.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def load_pretrained(
    kind: Any, name: str, role: str, mend: str = "check the name and the connection", **options: object
) -> Any:
    """What is on disk is used with no request. `role` says in a message what it was to be, as "the judge"."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(*, offline: bool, revision: str = "main") -> Any:
        with Undrawn():
            part = kind.from_pretrained(
                name, revision=revision, trust_remote_code=False, local_files_only=offline, **options
            )
        tokenizer = getattr(part, "tokenizer", part)
        # Some tokenizers load without their files, and then know no words.
        if hasattr(tokenizer, "all_special_ids") and tokenizer.vocab_size <= len(tokenizer.all_special_ids):
            raise ValueError("its vocabulary is missing")
        return part

    # Each format and transport has exceptions of its own, and so has each file that a download has yet to bring.
    try:
        if Path(name).is_dir():
            return load(offline=True)
        if (
            name.startswith((".", "~")) or Path(name).anchor or name.count("/") > 1
        ):  # no hub name is like this
            raise ValueError("there is no such folder")
        revision = REVISIONS.get(name, "main")
        with suppress(Exception):
            part = load(offline=True, revision=revision)
            # A download that stopped after the weights loads too, with the wrong settings for generating.
            is_whole = getattr(part, "generation_config", None) is None or try_to_load_from_cache(
                name, "generation_config.json", revision=revision
            )
            if is_whole:
                return part
        try:
            return load(offline=False, revision=revision)
        except Exception:
            if name in REVISIONS:  # with no connection, a copy of the main branch on disk serves
                with suppress(Exception):
                    return load(offline=True)
            raise
    except Exception as error:
        raise InputError(f"cannot load {role} {name} ({cause_of(error)}); {mend}") from error
