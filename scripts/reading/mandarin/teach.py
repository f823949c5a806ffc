"""Labels the polyphones of plain texts that only grammar or sense can settle.

The teacher is a logistic regression for each character, on BERT's view of it. It learns from the training part
of the labelled sentences.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoTokenizer, BertModel

from examples import Example, encyclopaedia, everyday, unlabelled
from tenuto.language.mandarin.dictionary import look_up
from tenuto.language.mandarin.segmentation import split
from tenuto.language.mandarin.traditional import simplify

MODEL = "google-bert/bert-base-chinese"
LAYERS = 6
REACH = 8  # characters on either side
# How many uses of each character to label, at most.
WANTED = {
    "得": 3500,
    "地": 1500,
    "为": 2200,
    "还": 700,
    "长": 700,
    "着": 900,
    "了": 700,
    "过": 1200,
    "只": 700,
}
WANTED |= dict.fromkeys("行都种重干倒数教好觉空转调弹背当差中处应发量少分将间朝相子系盛待", 300)
SURE = 0.8


def open_uses(sentences: list[str]) -> list[Example]:
    """Those that no listed word settles."""
    uses = defaultdict(list)
    for text in map(simplify, sentences):
        characters = split(text)
        look_up(characters)
        for each in characters:
            if each.letter in WANTED and not (each.listed or each.number):
                uses[each.letter].append(Example(text, each.start, ""))
    rng = random.Random(0)
    return [
        use for letter, found in uses.items() for use in rng.sample(found, min(len(found), WANTED[letter]))
    ]


@torch.inference_mode()
def encode(examples: list[Example]) -> np.ndarray:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    bert = BertModel.from_pretrained(
        MODEL, num_hidden_layers=LAYERS, add_pooling_layer=False, dtype=torch.bfloat16
    )
    ids = tokenizer.get_vocab()
    by_length = defaultdict(list)
    for index, (text, at, _) in enumerate(examples):
        start = max(0, at - REACH)
        window = text[start : at + (2 * REACH if text[at] == "为" else REACH) + 1].lower()
        tokens = [ids["[CLS]"], *(ids.get(letter, ids["[UNK]"]) for letter in window), ids["[SEP]"]]
        by_length[len(tokens)].append((index, at - start + 1, tokens))
    found = np.zeros((len(examples), bert.config.hidden_size), np.float16)
    for group in by_length.values():
        for first in range(0, len(group), 64):
            indices, places, tokens = map(list, zip(*group[first : first + 64], strict=True))
            states = bert(torch.tensor(tokens)).last_hidden_state
            found[indices] = states[range(len(places)), places].float().numpy()
    return found


def encoded_uses(texts: Path, cache: Path) -> tuple[list[Example], np.ndarray]:
    if not cache.exists():
        uses = open_uses(unlabelled(texts))
        np.savez(cache, uses=json.dumps(uses), states=encode(uses))
    saved = np.load(cache)
    return [Example(*use) for use in json.loads(str(saved["uses"]))], saved["states"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpp", type=Path, help="the CPP set's dev split, as polyphones-dev.tsv")
    parser.add_argument("texts", type=Path, help="a folder of .txt files")
    parser.add_argument("-o", "--output", type=Path, required=True, help="taught.json")
    options = parser.parse_args()

    uses, states = encoded_uses(options.texts, options.output.with_suffix(".npz"))
    labelled = [each for each in (*encyclopaedia(options.cpp), *everyday()) if each.letter in WANTED]
    labelled = [each for each in labelled if each.part != "held"]
    known, pinyin = encode(labelled).astype(np.float32), np.array([each.pinyin for each in labelled])
    taught, right = [], []
    for letter in WANTED:
        train, dev = (
            [index for index, each in enumerate(labelled) if (each.letter, each.part) == (letter, part)]
            for part in ("train", "dev")
        )
        probe = LogisticRegression(C=0.1, max_iter=500).fit(known[train], pinyin[train])
        right += list(probe.predict(known[dev]) == pinyin[dev]) if dev else []
        own = [index for index, use in enumerate(uses) if use.letter == letter]
        for index, chances in zip(own, probe.predict_proba(states[own].astype(np.float32)), strict=True):
            if chances.max() >= SURE:
                taught.append(uses[index]._replace(pinyin=str(probe.classes_[chances.argmax()])))
    options.output.write_text(json.dumps(taught, ensure_ascii=False), encoding="utf-8")
    print(f"labelled {len(taught)} of {len(uses)}; right on {sum(right)} of {len(right)} in the dev part")


if __name__ == "__main__":
    main()
