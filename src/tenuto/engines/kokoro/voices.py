"""Kokoro's voices: the built-in blends, the makers' stock voices, and `.bin` files."""

import hashlib
import json
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from tenuto.audio.samples import Floats
from tenuto.engines.info import VoiceInfo
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.errors import InputError
from tenuto.runtime import hub
from tenuto.runtime.cache import digest
from tenuto.script import Language

_STOCK_BY_PREFIX = {
    "af": "alloy aoede bella heart jessica kore nicole nova river sarah sky",
    "am": "adam echo eric fenrir liam michael onyx puck santa",
    "bf": "alice emma isabella lily",
    "bm": "daniel fable george lewis",
    "zf": "xiaobei xiaoni xiaoxiao xiaoyi",
    "zm": "yunjian yunxi yunxia yunyang",
}
STOCK = tuple(f"{prefix}_{name}" for prefix, names in _STOCK_BY_PREFIX.items() for name in names.split())
_STYLE = 256
_MAX_ROWS = 512
# A sentence of ordinary length, on which a voice's usual pitch is measured.
SAMPLES: dict[Language, str] = {
    "en": "ʃˌi wˈɔkt bˈæk θɹu ðə vˈɪlɪʤ, θˈɪŋkɪŋ ʌv hɪz kwˈɛsʧᵊn.",
    "zh": "tʰa→ ma↘nma↘n ꭧʰwa→nkwo↘ ʦʰwə→nʦɨ, i↗lu↘ ɕja↓ŋꭧɤ kɤ→kɤ tɤ wə↘ntʰi↗.",
}


@dataclass(frozen=True, eq=False)
class Voice(VoiceInfo):
    lengths: tuple[int, ...]  # the number of phonemes that each row is meant for
    rows: Floats  # [lengths, 256]

    @property
    def language(self) -> Language:
        return "zh" if self.kind.startswith("z") else "en"

    @cached_property
    def cache_key(self) -> str:
        return digest(self.kind, self.lengths, hashlib.sha256(self.rows.tobytes()).digest())

    @cached_property
    def embedding(self) -> Floats:
        """All that the renderer knows of it: one style row, whatever the sentence, then 1 for Mandarin or else 0."""
        return np.append(self.style(len(SAMPLES[self.language])), self.language == "zh").astype(np.float32)

    def style(self, phonemes: int) -> Floats:
        """The planner needs the row for its input's length: with another, a short line mumbles through its silences."""
        position = float(np.interp(phonemes, self.lengths, range(len(self.lengths))))
        lower, share = int(position), position % 1
        return self.rows[lower] * (1 - share) + self.rows[min(lower + 1, len(self.rows) - 1)] * share


@cache
def built_in() -> dict[str, Voice]:
    """The first voice of each language is its default."""
    data = json.loads(files(__package__).joinpath("voices.json").read_bytes())
    return {
        name: Voice(name, voice["kind"], tuple(data["lengths"]), np.array(voice["rows"], np.float32))
        for name, voice in data["voices"].items()
    }


def own_voices(language: Language) -> list[str]:
    return [name for name, voice in built_in().items() if voice.language == language]


def default_voice(language: Language) -> Voice:
    return built_in()[own_voices(language)[0]]


def find_voice(name: str, model: str = DEFAULT_MODEL) -> Voice:
    """`name` is a built-in voice, the path of a `.bin` file, or a stock voice, which `model` may hold."""
    if name in built_in():
        return built_in()[name]
    path, beside_model = Path(name), Path(model) / "voices" / f"{name}.bin"
    if path.suffix.lower() == ".bin":
        return read_voice(path)
    if beside_model.is_file():
        return read_voice(beside_model)
    if name in STOCK:
        return read_voice(hub.fetch(DEFAULT_MODEL if Path(model).exists() else model, f"voices/{name}.bin"))
    near = "".join(
        f"did you mean {match}? " for match in get_close_matches(name.lower(), [*built_in(), *STOCK], 1)
    )
    raise InputError(
        f"unknown voice {name!r}; {near}`tenuto voices` lists them, or give the path of a .bin file"
    )


def read_voice(path: Path) -> Voice:
    """The same object while the file is unchanged, so that a loaded model can remember its usual pitch."""
    try:
        status = path.stat()
        return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise InputError(f"cannot read the voice {path}: {error.strerror}; check the path") from error


@lru_cache(64)
def _read(path: Path, state: tuple[int, ...]) -> Voice:
    hub.check(path)
    with path.open("rb") as stream:
        data = stream.read(4 * _STYLE * _MAX_ROWS + 1)
    values = np.frombuffer(data, "<f4") if data and len(data) % (4 * _STYLE) == 0 else None
    if values is None or not (np.abs(values) < 100).all():
        raise InputError(
            f"{path} is not a Kokoro voice; it must hold up to {_MAX_ROWS} rows of {_STYLE} float32 values"
        )
    rows = values.reshape(-1, _STYLE)
    prefix = path.stem.partition("_")[0]
    return Voice(
        path.stem, prefix if prefix in _STOCK_BY_PREFIX else "af", tuple(range(1, len(rows) + 1)), rows
    )
