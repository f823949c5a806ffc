import json
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tenuto.engines.magpie.loader import open_checkpoint


@pytest.fixture(scope="session")
def archives():
    """The recorder's own means of making weights and archives."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "nemo_archives.py")))


@pytest.fixture(scope="session")
def recorded():
    """What NeMo computed, by scripts/record_nemo.py."""
    with np.load(Path(__file__).with_name("recorded") / "nemo.npz") as file:
        arrays = dict(file)
    return arrays | json.loads(arrays.pop("facts").tobytes())


@pytest.fixture(scope="session")
def tensors(archives, recorded):
    """The weights that NeMo had, for "codec" or a stacking of 1 or 2."""

    def make(part):
        made = {name: archives.weight(name, shape) for name, shape in recorded["shapes"][str(part)].items()}
        return made if part == "codec" else archives.never_ending(made) | archives.voices(7, 32)

    return make


@pytest.fixture(scope="session")
def nemo_folder(archives, tensors, tmp_path_factory):
    """1.nemo and 2.nemo, by their stacking, and codec.nemo."""
    folder = tmp_path_factory.mktemp("nemo")
    archives.write(folder / "codec.nemo", archives.members(archives.codec_config(), tensors("codec")))
    for stacking in (1, 2):
        config = archives.model_config(stacking, "/on/another/machine/codec.nemo")
        archives.write(folder / f"{stacking}.nemo", archives.members(config, tensors(stacking)))
    return folder


@pytest.fixture(scope="session")
def checkpoint(nemo_folder):
    return cache(lambda stacking: open_checkpoint(str(nemo_folder / f"{stacking}.nemo")))
