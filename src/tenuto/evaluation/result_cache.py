"""Results kept on disk under a name made from their inputs, so that a killed run resumes."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tenuto.evaluation.report import plain
from tenuto.runtime.cache import digest, stamp
from tenuto.runtime.files import replacing, write_error

VERSION = 1


def stamp_setting(name: object) -> object:
    """A setting, with the size and date of any files that it names, so that a retrained model is a new one."""
    with suppress(OSError, ValueError):
        if isinstance(name, str | Path) and (path := Path(name)).exists():
            return str(name), stamp(path.rglob("*") if path.is_dir() else [path])
    return name


@dataclass(frozen=True)
class ResultCache:
    folder: Path

    def path(self, key: object, suffix: str) -> Path:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise write_error(error, self.folder) from error
        return self.folder / f"{digest(VERSION, key)}{suffix}"

    def get(self, key: object, make: Callable[[], object]) -> Any:
        """In JSON's types, whether it was kept or is made now."""
        path = self.path(key, ".json")
        with suppress(OSError, ValueError):
            return json.loads(path.read_bytes())
        value = plain(make())
        with replacing(path) as (draft,):
            draft.write_text(json.dumps(value), "utf-8")
        return value
