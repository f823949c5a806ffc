"""What of a mark and of a break decides whether a stored take is used again."""

import pytest

from tenuto.documents import parse
from tenuto.language import pronounce
from tenuto.narration import chunks
from tenuto.narration.context import link_context
from tenuto.script import ATTRIBUTES


def keys(text):
    steps = chunks.steps(pronounce(parse(text)), 400)
    return [[link.content for link in links] for _, links in link_context(steps, 2, False)]


@pytest.mark.parametrize("name", sorted(ATTRIBUTES.keys() - {"volume", "whisper", "voice", "speaker"}))
def test_every_attribute_that_an_engine_can_hear_changes_the_key(name):
    limits = ATTRIBUTES[name].limits
    texts = {"say": "wood", "ipa": "wʊd", "pinyin": "hang2"}
    value = f"{limits[1]}{ATTRIBUTES[name].unit}" if limits else texts[name]
    assert keys(f"I said [行]{{{name}={value}}} twice.") != keys("I said 行 twice.")


def test_volume_and_the_name_of_a_voice_do_not():
    assert keys("[I [never]{volume=3 whisper} did.]{voice=reed speaker=Ann}") == keys("I never did.")


def test_the_length_of_a_pause_does_not_decide_the_kind_of_break(monkeypatch):
    script = pronounce(parse("# One\n\nGo on. Stop.\n\nGo.\n\n* * *\n\nEnd.", markdown=True))
    before = [(step.follows, step.opens_paragraph) for step in chunks.steps(script, 400)]
    monkeypatch.setitem(chunks._PAUSES, chunks.Break.SENTENCE, 5.0)
    assert [(step.follows, step.opens_paragraph) for step in chunks.steps(script, 400)] == before
    assert [opens for _, opens in before] == [True, True, False, True, True]
