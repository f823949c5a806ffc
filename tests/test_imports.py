"""Each install has what it imports, and the manual lists its licence. `lint-imports` checks our own imports."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .docs.manual import PROJECT, ROOT

GROUPS = {"base": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
SPEAK = "from tenuto.cli import main; assert not main(['speak', '--text', 'Hi. 你好。', '-o', {!r}])"


def direct(group):
    return {canonicalize_name(Requirement(each).name) for each in GROUPS[group]} - {"tenuto"}


def installed_by(*groups):
    """With all that they require in turn."""
    found, waiting = set(), [Requirement(each) for group in groups for each in GROUPS[group]]
    while waiting:
        wanted = waiting.pop()
        if (name := canonicalize_name(wanted.name)) not in found:
            found.add(name)
            for each in map(Requirement, metadata.requires(name) or ()):
                if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ("", *wanted.extras)):
                    waiting.append(each)
    return found


@pytest.fixture(scope="module")
def providers():
    """The packages that provide each top-level module."""
    found = defaultdict(set)
    for package in metadata.distributions():  # `packages_distributions` misses compiled modules before 3.12
        for module in set(
            re.findall(r"^[A-Za-z_]\w*(?=[./])", package.read_text("RECORD") or "", re.MULTILINE)
        ):
            found[module].add(canonicalize_name(package.name))
    return {module: names for module, names in found.items() if "tenuto" not in names}


def imported_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_the_package_imports_is_declared(providers):
    declared = {name for group in GROUPS.keys() - {"test"} for name in direct(group)}
    modules = set(imported_in("src")) - sys.stdlib_module_names - {"tenuto", "_typeshed"}
    assert {module for module in modules if not providers[module] & declared} == set()


def run_with_only(extra, code, providers, folder):
    """Gives the modules that were hidden from it."""
    present = installed_by("base", extra)
    absent = {module for module, names in providers.items() if not names & present} - sys.stdlib_module_names
    hidden = f"import sys; sys.modules.update(dict.fromkeys({sorted(absent)})); "
    done = subprocess.run([sys.executable, "-c", hidden + code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return absent


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("base", SPEAK.format("a.mp3") + "; import tenuto.instructions, tenuto.documents.pdf.extraction"),
        ("audiobook", SPEAK.format("a.m4b") + "; import tenuto.publishing.acx"),
        ("serve", "import tenuto.server.app, tenuto.server.hosting, tenuto.server.studio.preview"),
    ],
    ids=["base", "audiobook", "serve"],
)
def test_an_install_without_pytorch_needs_no_other_extra(extra, code, providers, narrator, tmp_path):
    assert "torch" in run_with_only(extra, code, providers, tmp_path)


def test_checking_a_narration_needs_only_its_own_extra(providers, tmp_path):
    code = "import tenuto.evaluation.check, tenuto.evaluation.metrics.asr"
    assert {"webrtcvad", "pocketsphinx", "parselmouth"} <= run_with_only("check", code, providers, tmp_path)


def test_the_list_of_licences_is_in_step():
    section = (
        (ROOT / "docs/reference/licences.md")
        .read_text("utf-8")
        .split("## Direct dependencies")[1]
        .split("\n## ")[0]
    )
    rows = re.findall(r"^\| ([a-z0-9-]+) \| (.+) \| (.+) \|$", section, re.MULTILINE)
    listed = {(name, group) for name, groups, _ in rows for group in groups.split(", ")}
    assert listed == {(name, group) for group in GROUPS for name in direct(group)}
    for name, _, licence in rows:
        if expression := metadata.metadata(name).get("License-Expression"):
            assert any(part in licence for part in expression.split(" AND ")), name
