"""Finds Kokoro's voices by name: built in, saved, stock, in a file, or a blend of those."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from tenuto.audio.samples import Floats
from tenuto.engines import blends
from tenuto.engines.info import VoiceInfo
from tenuto.engines.kokoro import saved_voices
from tenuto.engines.kokoro.graph_cache import DEFAULT_MODEL
from tenuto.engines.kokoro.voice_files import SUFFIXES, read_rows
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
        return self.at_lengths([phonemes])[0]

    def at_lengths(self, lengths: Sequence[int]) -> Floats:
        places = np.interp(lengths, self.lengths, range(len(self.lengths)))
        lower, share = places.astype(int), places[:, None] % 1
        upper = self.rows.take(lower + 1, axis=0, mode="clip")
        return self.rows[lower] * (1 - share).astype(np.float32) + upper * share.astype(np.float32)


@cache
def built_in() -> dict[str, Voice]:
    """The first voice of each language is its default."""
    data = json.loads(files(__package__).joinpath("voices.json").read_bytes())
    return {
        name: Voice(name, voice["kind"], tuple(data["lengths"]), np.array(voice["rows"], np.float32))
        for name, voice in data["voices"].items()
    }


def one_of_each_kind() -> dict[str, Voice]:
    """The first built-in woman and man of each accent."""
    firsts = {voice.kind: voice for voice in reversed(built_in().values())}
    return {name: voice for name, voice in built_in().items() if firsts[voice.kind] is voice}


def own_voices(language: Language) -> list[str]:
    return [name for name, voice in built_in().items() if voice.language == language]


def default_voice(language: Language) -> Voice:
    return built_in()[own_voices(language)[0]]


def find_voice(name: str, model: str = DEFAULT_MODEL, *, listed_only: bool = False) -> Voice:
    """With `listed_only`, no part of `name` is taken as a path, and nothing is downloaded."""
    if name in built_in():
        return built_in()[name]
    saved, beside = saved_voices.paths(), beside_model(model)
    known = {each.lower(): each for each in (*STOCK, *beside, *saved, *built_in())}

    def is_name(part: str) -> bool:
        return part.lower() in known or (not listed_only and _is_one_file(part))

    def find(written: str) -> Voice:
        part = written if written in beside else known.get(written.lower(), written)
        if part in built_in():
            return built_in()[part]
        if part in saved:
            return read_saved(part, saved[part])
        if part in beside:
            return read_voice(beside[part])
        if part in STOCK:
            if not (path := stock_on_disk(part, model)) and listed_only:
                raise InputError(f"the stock voice {part} is not on disk; run `tenuto voices --download`")
            return read_voice(path or fetch_stock(part, model))
        if not listed_only and (file := _as_file(part)):
            return read_voice(*file)
        # A stranger is not told the names of the user's own voices.
        raise _unknown(part, (*built_in(), *STOCK) if listed_only else known.values(), listed_only)

    parts = tuple((find(part), share) for part, share in blends.parse(name, is_name))
    return parts[0][0] if len(parts) == 1 else _blend(name, parts)


def blend_rows(parts: Iterable[tuple[Voice, float]], lengths: Sequence[int]) -> Floats:
    shares = (share * voice.at_lengths(lengths).astype(np.float64) for voice, share in parts)
    return np.asarray(sum(shares), np.float32)


@lru_cache(32)
def _blend(name: str, parts: tuple[tuple[Voice, float], ...]) -> Voice:
    """It has the accent and sex of its heaviest part."""
    lengths = tuple(sorted({length for voice, _ in parts for length in voice.lengths}))
    return Voice(name, max(parts, key=lambda part: part[1])[0].kind, lengths, blend_rows(parts, lengths))


def _unknown(name: str, known: Iterable[str], listed_only: bool) -> InputError:
    near = "".join(f"did you mean {match}? " for match in get_close_matches(name.lower(), known, 1))
    or_file = "" if listed_only else ", or give the path of a .bin or .pt file"
    return InputError(f"unknown voice {name!r}; {near}`tenuto voices` lists them{or_file}")


def _as_file(name: str) -> tuple[Path, str] | None:
    """The path, and what follows it in `PACK:NAME`."""
    for path, member in ((name, ""), name.rpartition(":")[::2]):
        if path.lower().endswith(SUFFIXES):
            return Path(path), member
    return None


def _is_one_file(name: str) -> bool:
    """A path that is not there is still a path, unless it can be read as a sum."""
    if not (file := _as_file(name)) or not re.fullmatch(r"\w*", file[1]):
        return False
    with suppress(OSError, ValueError):  # it is too long for a path, or holds a null
        if file[0].is_file():
            return True
    return not re.search(r"[+,]|\)\s*-", name)


def beside_model(model: str) -> dict[str, Path]:
    found = (path for suffix in (".pt", ".bin") for path in Path(model).glob(f"voices/*{suffix}"))
    return dict(sorted({path.stem: path for path in found}.items()))


def stock_on_disk(name: str, model: str) -> Path | None:
    return hub.cached(_repository(model), f"voices/{name}.bin")


def fetch_stock(name: str, model: str) -> Path:
    return hub.fetch(_repository(model), f"voices/{name}.bin")


def _repository(model: str) -> str:
    return DEFAULT_MODEL if Path(model).exists() else model


def read_voice(path: Path, member: str = "") -> Voice:
    """`member` names a voice in a pack."""
    return _while_unchanged(_from_file, path, member)


def read_saved(name: str, path: Path) -> Voice:
    return _while_unchanged(_from_saved, path, name)


def _while_unchanged(read: Callable[[Path, str], Voice], path: Path, name: str) -> Voice:
    """The same object while the file is unchanged, so that a loaded model can remember its usual pitch."""
    try:
        status = path.stat()
        return _kept(read, path, name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"cannot read the voice {path}: {error.strerror}; check the path") from error


@lru_cache(64)
def _kept(read: Callable[[Path, str], Voice], path: Path, name: str, *_state: int) -> Voice:
    return read(path, name)


def _from_file(path: Path, member: str) -> Voice:
    hub.check(path)
    rows, name = read_rows(path, member), member or path.stem
    # A stock voice of another language, such as em_alex, reads US English.
    prefix = re.match("([a-z])([fm])(?:_|$)", name)
    kind = (prefix[1] if prefix[1] in "bz" else "a") + prefix[2] if prefix else "af"
    return Voice(name, kind, tuple(range(1, len(rows) + 1)), rows)


def _from_saved(path: Path, name: str) -> Voice:
    saved = saved_voices.read(path)
    return Voice(name, saved.kind, saved.lengths, saved.rows)
