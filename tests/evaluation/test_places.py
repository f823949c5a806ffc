import pytest

from tenuto.evaluation.report import Report, writing


@pytest.fixture
def evaluate(command, tmp_path, monkeypatch):
    monkeypatch.setattr("tenuto.cli.eval_tokenizers.run", lambda _: None)
    return lambda: command("eval", "tokenizers", tmp_path, "--tokenizer", "any", "-o", tmp_path / "index")[0]


@pytest.mark.parametrize("name", ["index.json", "index.html"])
def test_a_users_file_is_not_replaced_by_a_report(evaluate, tmp_path, name):
    (tmp_path / name).write_text("<!doctype html>Mine")
    assert evaluate() == 2


@pytest.mark.parametrize(("kind", "status"), [("tokenizers", 0), ("control", 2)])
def test_a_report_replaces_only_its_own_kind(evaluate, tmp_path, kind, status):
    with writing(tmp_path / "index", kind) as reports:
        reports.append(Report(kind=kind, title="A report", settings={}, results={}, sections=[]))
    assert evaluate() == status
