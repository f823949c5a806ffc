import json

import pytest

from tenuto.language.dictionary_cache import CachedDictionary

WORDS = {f"word{n}": [n] for n in range(500)} | {"银行": ["yin2", "hang2"]}


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("TENUTO_CACHE", str(tmp_path / "cache"))
    (tmp_path / "words.json").write_text(json.dumps(WORDS))
    return tmp_path / "words.json"


def is_whole(table):
    return all(table.get(word) == entry for word, entry in WORDS.items()) and "word" not in table


def test_a_damaged_copy_is_made_again(source):
    assert is_whole(CachedDictionary(source))
    (stored,) = (source.parent / "cache" / "tables").iterdir()
    size = stored.stat().st_size
    stored.write_bytes(stored.read_bytes()[: size // 2])
    assert is_whole(CachedDictionary(source))
    assert stored.stat().st_size == size


def test_a_changed_source_is_read_again(source):
    CachedDictionary(source)
    source.write_text('{"new": 1}')
    assert CachedDictionary(source).get("new") == 1


def test_works_where_nothing_can_be_stored(source):
    (source.parent / "cache").touch()
    assert is_whole(CachedDictionary(source))
