"""A transformers model on this machine. Small ones cannot write JSON or count words, so it only chooses."""

import copy
import inspect
import json
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from tenuto.errors import InputError
from tenuto.instructions.llm.proposals import Question
from tenuto.runtime.extras import needing
from tenuto.script import Unit

_ALL = "everything"
_EFFECTS: dict[str, dict[str, float]] = {
    "stress": {"emphasis": 1},
    "loud": {"volume": 6},
    "quiet": {"volume": -7},
    "high": {"pitch": 3},
    "deep": {"pitch": -3},
    "fast": {"rate": 1.25},
    "slow": {"rate": 0.8},
    "long": {"length": 1.5},
    "pause": {"pause": 0.7},  # before the words
    "question": {"contour": 6},
    "nothing": {},
}
_ON_WORDS = ("stress", "long", "pause")  # these mean nothing on a whole text
_LEAN = 1.5  # logits in favour of the whole text, since a small model likes to copy a word
_HOW = (
    ("bellow it across the field", "loud"),
    ("the colour is what matters", "stress"),
    ("keep it hushed, barely audible", "quiet"),
    ("hold back before revealing who", "pause"),
    ("you are in a panic, with no time", "fast"),
    ("savour the word and let it last", "long"),
    ("weary and mournful", "slow"),
    ("rewrite this in German", "nothing"),
    ("like an excited little child", "high"),
    ("sound unsure, as if asking", "question"),
    ("growl like a giant", "deep"),
    ("whisper the place like a secret", "quiet"),
    ("大喊出来", "loud"),
    ("insist on the number, it is important", "stress"),
    ("rattle it off", "fast"),
    ("leave a dramatic silence", "pause"),
    ("shrill and squeaky", "high"),
    ("calm and unhurried", "slow"),
    ("dark and menacing", "deep"),
    ("puzzled and doubting", "question"),
    ("drawl it", "long"),
    ("add some music", "nothing"),
)
_NEUTRAL = ("say it this way", "make it sound like that", "read the line", "N/A")
_WHERE = (
    ("She bought a green hat.", "the colour is what matters", "green"),
    ("Come here at once.", "bellow it across the field", _ALL),
    ("And the killer was Tom.", "hold back before revealing who", "Tom"),
    ("It was a huge wave.", "savour the word huge", "huge"),
    ("Nobody came to see me.", "sound weary and mournful", _ALL),
    ("He is at the old mill.", "murmur the place like a secret", "the old mill"),
    ("我们赢了比赛。", "像小孩子一样尖着嗓子", _ALL),
    ("I asked for two tickets.", "insist on the number", "two"),
    ("Who goes there?", "say it like a giant", _ALL),
    ("We leave at noon, so pack.", "make the time stand out", "noon"),
)


class Local:
    most_units = 60

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = _load(name)
        parameters = inspect.signature(self._model.forward).parameters
        self._state_name = "cache" if "cache" in parameters else "past_key_values"  # renamed within version 5
        # Every question continues one of these two lists of examples, so each is read once.
        how = f"Notes to an actor, and the voice that each calls for: {', '.join(_EFFECTS)}.\n\n"
        how += "".join(f"{_how(note)} {effect}\n\n" for note, effect in _HOW)
        where = "Notes to an actor, and the words of the line that each is about.\n\n"
        where += "".join(f"{_where(line, note)} {words}\n\n" for line, note, words in _WHERE)
        self._how, self._where = (self._read(self._tokenizer.encode(each), None)[0] for each in (how, where))
        # A small model has favourite answers whatever it is asked. Empty notes show them, to be discounted.
        prompts = [self._tokens(_how(note)) for note in _NEUTRAL]
        self._bias = sum(self._read(each, copy.deepcopy(self._how))[1] for each in prompts) / len(prompts)

    def answer(self, question: Question) -> str:
        units = question.units
        # Asked again, it reads all of the instruction: with the same words it would choose the same.
        note = question.context if question.complaint else question.instruction
        effect = list(_EFFECTS)[self._choose(self._how, _how(note), list(_EFFECTS), self._bias)]
        if not _EFFECTS[effect]:
            return json.dumps({"edits": []})
        stretches = list(combinations(range(len(units) + 1), 2))
        options = [_line(units[start:stop], bare=True) for start, stop in stretches]
        bias = np.zeros_like(self._bias)
        if effect not in _ON_WORDS:
            stretches.append((0, len(units)))
            options.append(_ALL)
            bias[self._tokens(f": {_ALL}")[len(self._tokens(":"))]] = -_LEAN
        start, stop = stretches[
            self._choose(self._where, _where(_line(units), question.context), options, bias)
        ]
        if effect == "pause":
            start, stop = (start - 1, start) if start else (stop - 1, stop)
        return json.dumps({"edits": [{"first": start + 1, "last": stop, **_EFFECTS[effect]}]})

    def choose(self, task: str, prompt: str, options: list[str]) -> str:
        state = self._read(self._tokenizer.encode(f"{task}\n\n"), None)[0]
        return options[self._choose(state, f"{prompt}\nChoices: {', '.join(options)}\nAnswer:", options, 0)]

    def _choose(self, examples: Any, prompt: str, options: list[str], bias: Any) -> int:
        """Decodes greedily, among the tokens that lead to an option."""
        state, unread = copy.deepcopy(examples), self._tokens(prompt)
        # A tokenizer may treat the start of a text specially, so each option follows a colon here too.
        skip = len(self._tokens(":"))
        live = {index: self._tokens(f": {option}\n\nA")[skip:-1] for index, option in enumerate(options)}
        at = 0
        while following := sorted({tokens[at] for tokens in live.values() if at < len(tokens)}):
            token = following[0]
            if len(following) > 1:
                state, scores = self._read(unread, state)
                token, unread, bias = following[(scores - bias)[following].argmax()], [], 0
            live = {index: tokens for index, tokens in live.items() if tokens[at : at + 1] == [token]}
            unread.append(token)
            at += 1
        return min(live)

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _read(self, tokens: list[int], state: Any) -> tuple[Any, Any]:
        import torch

        limit = getattr(self._model.config, "max_position_embeddings", None)
        if limit and len(tokens) + (state.get_seq_length() if state else 0) > limit:
            raise InputError(f"--llm: this model reads only {limit} tokens; use one that reads more")
        with torch.no_grad():
            output = self._model(torch.tensor([tokens]), **{self._state_name: state}, logits_to_keep=1)
        return getattr(output, "cache", None) or output.past_key_values, output.logits[0, -1].float().numpy()


def _how(note: str) -> str:
    return f"Note: {note}\nVoice:"


def _where(line: str, note: str) -> str:
    return f"Line: {line}\nNote: {note}\nWords:"


def _line(units: Sequence[Unit], *, bare: bool = False) -> str:
    parts = [
        part
        for unit in units
        for part in (unit.before, unit.text, unit.after.strip() + ("" if unit.pinyin else " "))
    ]
    return "".join(parts[1:-1] if bare else parts).strip()


def _load(name: str) -> tuple[Any, Any]:
    with needing("llm"):
        import torch
        import transformers
    from tenuto.runtime.pretrained import load_pretrained

    told = (
        name,
        "the --llm model",
        "name a causal language model with safetensors weights and no code of its own",
    )
    model = load_pretrained(
        transformers.AutoModelForCausalLM, *told, use_safetensors=True, dtype=torch.float32
    )
    return load_pretrained(transformers.AutoTokenizer, *told), model
