import io
import os
import shutil
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

import tenuto
from tenuto.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _session_takes(tmp_path_factory):
    """For the fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENUTO_TAKES", str(tmp_path_factory.mktemp("takes")))
        patch.delenv("TENUTO_TAKES_MB", raising=False)
        patch.setenv("TENUTO_DATA", str(tmp_path_factory.mktemp("data")))  # where voices are saved
        yield


@pytest.fixture(autouse=True)
def takes_folder(_session_takes, tmp_path_factory, monkeypatch):
    """Each test has an empty take store of its own, so none passes on another's work."""
    folder = tmp_path_factory.getbasetemp() / "stores" / uuid.uuid4().hex
    monkeypatch.setenv("TENUTO_TAKES", str(folder))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    """Real passages, recordings and voices, which are kept beside the repository and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program that pip cannot install, by any of its names. Without it a test skips, but fails in CI."""

    def find(*names):
        if not (path := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on PATH")
        return path

    return find


@pytest.fixture(scope="session")
def narrator():
    """The real model. Holding this narrator keeps it loaded for every other that a test makes."""
    made = tenuto.Narrator(cache=False)
    made.speak("Ready.")
    return made


@pytest.fixture(scope="session")
def panel():
    from tenuto.evaluation.metrics.panel import Panel

    return Panel()


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `tenuto` in this process, and gives its exit status, stdout and stderr."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
