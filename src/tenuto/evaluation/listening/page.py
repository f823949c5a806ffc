"""The page that listeners get. Nothing in it, nor the order of anything, tells which system made a clip."""

import base64
import hashlib
import io
import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from importlib import resources
from string import Template

import soundfile

from tenuto.evaluation.listening.key import ANSWERS, TASKS, VERSION, Clip, Key
from tenuto.evaluation.listening.stimuli import SAMPLE_RATE, Stimulus, Wording


def make_page(
    stimuli: Sequence[Stimulus], wordings: Mapping[str, Wording], tasks: Collection[str]
) -> tuple[str, Key]:
    """The clips are in the order of their random names. The page shuffles its questions again for each listener."""
    named = dict(sorted(((secrets.token_hex(8), each) for each in stimuli), key=lambda pair: pair[0]))
    key = Key(
        secrets.token_hex(8),
        [*dict.fromkeys(each.system for each in stimuli)],
        {name: Clip(each.system, each.text) for name, each in named.items()},
        {text: [at in each.stressed for at in range(len(each.words))] for text, each in wordings.items()},
    )
    texts: dict[str, dict[str, object]] = {}
    for text in dict.fromkeys(each.text for each in named.values()):
        texts[text] = {"clips": [name for name, each in named.items() if each.text == text]}
        if wording := wordings.get(text):
            texts[text] |= {"words": wording.words, "gaps": wording.gaps}
    data = {
        "heading": {"version": VERSION, "kind": ANSWERS, "test": key.test},
        "tasks": [task for task in TASKS if task in tasks],
        "texts": [*texts.values()],
        "audio": {name: _flac(each) for name, each in named.items()},
    }
    html, script = (
        resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.js")
    )
    page = Template(html).substitute(
        data=json.dumps(data).replace("<", r"\u003c"),
        script=script,
        checksum=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page, key


def _flac(stimulus: Stimulus) -> str:
    """Lossless, since a lossy codec would hide the very faults that are being listened for."""
    soundfile.write(data := io.BytesIO(), stimulus.samples, SAMPLE_RATE, "PCM_16", format="FLAC")
    return base64.b64encode(data.getvalue()).decode()
