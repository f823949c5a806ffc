"""Finds what `--model` names, and the tokenizer and codec that go with it."""

import re
from dataclasses import replace
from pathlib import Path

from tenuto.engines.magpie import folder, mini, nanocodec, nemo
from tenuto.engines.magpie.config import Config
from tenuto.engines.magpie.folder import Checkpoint
from tenuto.engines.magpie.mini.codec import KokoroCodec
from tenuto.engines.magpie.protocols import Codec, Tokenizer
from tenuto.errors import InputError
from tenuto.runtime import hub
from tenuto.runtime.cache import stamp
from tenuto.runtime.devices import open_device

DEFAULT_MODEL = "nvidia/magpie_tts_multilingual_357m"
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.nemo)")


def open_checkpoint(model: str | None) -> Checkpoint:
    """`model` is `mini`, a folder from `tenuto train`, a `.nemo` archive, a folder that holds one, or a hub id."""
    if model == "mini":
        return folder.load(mini.FOLDER)
    path = Path(model or DEFAULT_MODEL)
    if path.is_dir():
        archives = [each for each in path.glob("*.nemo") if "codec" not in each.name.lower()]
        is_ours = (path / folder.WEIGHTS).exists() or len(archives) != 1
        checkpoint, beside = folder.load(path) if is_ours else nemo.load(archives[0]), path
    else:
        checkpoint, beside = nemo.load(_archive(model or DEFAULT_MODEL)), path.parent

    # A copy of the codec beside the model serves before the place that the model names.
    config = checkpoint.network.config
    if isinstance(codec := config.details.get("codec"), str):
        copy = beside / _file_name(codec)
        if path.exists() and copy.is_file():
            checkpoint.network.config = replace(
                config, details=config.details | {"codec": str(copy.absolute())}
            )
    return checkpoint


def open_parts(checkpoint: Checkpoint, device: str, progress: bool = False) -> tuple[Tokenizer, Codec]:
    config = checkpoint.network.config
    if (config.tokenizer, config.codec) == ("kokoro", "kokoro"):
        return mini.parts(config, device, progress)
    name = config.details.get("codec")
    if (config.tokenizer, config.codec) != ("nemo", "nanocodec") or not isinstance(name, str):
        raise InputError("the model names a tokenizer or codec that this Tenuto lacks; upgrade Tenuto")
    from tenuto.engines.magpie.text_tokenizer import (
        NemoTokenizer,  # it brings the language front ends with it
    )

    tokenizer = NemoTokenizer(checkpoint.vocabulary or {}, config)
    if not Path(name).is_file() and not _HUB_ID.fullmatch(name):
        raise InputError(
            f"the model's codec {name!r} is not there; put {_file_name(name)!r} beside the model"
        )
    codec = nanocodec.load(_archive(name), open_device(device))
    if (codec.codebooks, codec.codebook_size) != (config.codebooks, config.codebook_size):
        raise InputError(f"{name} has other codebooks than the model; use the codec that it was trained with")
    return tokenizer, codec


def cache_key(model: str | None, config: Config, codec: Codec) -> str:
    """Changes with any file of the model that `open_checkpoint` found, or of its codec."""
    path = mini.FOLDER if model == "mini" else Path(model or DEFAULT_MODEL)
    if path.is_dir():
        ours = [path / name for name in (folder.CONFIG, folder.WEIGHTS, folder.VOCABULARY)]
        files = [*filter(Path.exists, ours), *path.glob("*.nemo")]
    else:
        files = [_located(model or DEFAULT_MODEL)]
    if isinstance(codec, KokoroCodec):
        return stamp(files) + codec.cache_key
    return stamp([*files, _located(str(config.details["codec"]))])


def _archive(name: str) -> Path:
    path = _located(name)
    if path != Path(name):
        hub.check(path)
    return path


def _located(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    if not _HUB_ID.fullmatch(name):
        raise InputError(f"there is no model {name!r}; use mini, a .nemo archive, a folder or a hub id")
    return hub.fetch(name, _file_name(name))


def _file_name(name: str) -> str:
    return Path(name).name.removesuffix(".nemo") + ".nemo"
