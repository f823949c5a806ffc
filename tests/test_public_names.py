"""The names that the manual shows. Programs import them, so none may move or go."""

import importlib
import re
from pathlib import Path

import pytest

import tenuto
from tenuto import engines

PUBLIC = (
    "Continuity InputError Narrator Output Script Speech TenutoError "
    "annotate cast direct find_doubts imitate load parse publish"
)
PATHS = {
    "casting": "Cast Casting Quote Role cast_file perform",
    "narration.engine": "Continuity Prior HARD_MASK",
    "publishing": "Output publish",
    "documents": "as_markdown",
    "manifest": "read",
    "audio.decoding": "decode",
    "analysis.aligners.pair": "Aligners Settings",
    "analysis.values": "RATE Clip Rejected",
    "evaluation.longform": "measure",
    "evaluation.longform_report": "report",
    "evaluation.passages": "read",
    "evaluation.systems": "Folder Narrated",
    "evaluation.check": "check",
}


def test_the_packages_own_names():
    assert sorted(tenuto.__all__) == PUBLIC.split()
    assert all(callable(getattr(tenuto, name)) for name in PUBLIC.split())


@pytest.mark.parametrize("path", PATHS)
def test_a_documented_import_path(path):
    assert set(PATHS[path].split()) <= set(dir(importlib.import_module(f"tenuto.{path}")))


def test_only_the_engines_package_tells_engines_apart_by_name():
    root, names = Path(tenuto.__file__).parent, "|".join(engines.NAMES)
    outside = [path for path in root.rglob("*.py") if path.relative_to(root).parts[0] != "engines"]
    comparison = re.compile(rf'(==|!=| in \(?) ?"({names})"')
    assert [path.name for path in outside if comparison.search(path.read_text("utf-8"))] == []
    assert (
        "kokoro import" not in (text := (root / "narrator.py").read_text("utf-8")) and ".kokoro." not in text
    )
