"""Trains the polyphone model. docs/reference/mandarin.md has the steps."""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rjieba
import torch
from g2pM import G2pM
from network import MAX_READINGS, REACH, Network
from pypinyin_dict.phrase_pinyin_data import cc_cedict, large_pinyin
from teach import WANTED
from torch import Tensor
from torch.nn.functional import cross_entropy

from examples import Example, encyclopaedia, everyday, unlabelled
from tenuto.language.mandarin import dictionary, polyphones, rules
from tenuto.language.mandarin.segmentation import Character, split
from tenuto.language.mandarin.syllables import number_tone
from tenuto.language.mandarin.traditional import simplify

ELSEWHERE = "一不儿"  # sandhi.py and erhua.py read these
USUAL_PHRASES = 150  # at most, for a character's usual reading
PRIOR_USES = 60
EPOCHS, BATCH = 3, 128


class Batch(NamedTuple):
    windows: Tensor
    opinion: Tensor
    votes: Tensor
    slots: Tensor  # the right answers


def phrases() -> Iterator[Example]:
    """Words whose reading the dictionaries do not dispute. Neutral tones are left to our own list."""
    numbered = cache(number_tone)
    words = {word: each for word, each in large_pinyin.phrases_dict.items() if rjieba.has_word(word)}
    for word, syllables in (words | cc_cedict.phrases_dict).items():
        for at, (options, others) in enumerate(zip(syllables, words.get(word, syllables), strict=False)):
            if len(options) == 1 and len(word) == len(syllables) <= 5:
                pinyin = numbered(options[0])
                if word[at] in "子得地的了着头" if pinyin[-1] == "5" else options == others:
                    yield Example(word, at, pinyin)


def known_readings(labelled: list[Example], words: list[Example], g2pm: G2pM) -> dict[str, list[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for weight, examples in ((100, labelled), (1, words)):
        for each in examples:
            counts[each.letter][each.pinyin] += weight
    readings = {}
    for letter, seen in sorted(counts.items()):
        seen.update(dict.fromkeys(rules.readings(letter), 100))
        known = dict.fromkeys([dictionary.usual(letter), *(each for each, n in seen.most_common() if n > 2)])
        if len(known) > 1 and "" not in known and letter in g2pm.char2idx and letter not in ELSEWHERE:
            readings[letter] = list(known)[:MAX_READINGS]
    return readings


def read_by_rule(sentences: list[str], readings: dict[str, list[str]]) -> list[tuple[Example, Character]]:
    """Each polyphone as the word lists and the rules read it. This shows how common each reading is."""
    found = []
    for text in map(simplify, sentences):
        characters = split(text)
        dictionary.look_up(characters)
        letters = "".join(each.letter for each in characters)
        for at, each in enumerate(characters):
            if each.letter in readings and not (each.settled or each.number):
                found.append(
                    (
                        Example(text, each.start, rules.suggest(characters, letters, at)[0] or each.pinyin),
                        each,
                    )
                )
    return found


def plain_words(by_rule: list[tuple[Example, Character]], words: list[Example]) -> frozenset[str]:
    usual = defaultdict(list)
    for example, character in by_rule:
        usual[character.word].append(example.pinyin == character.pinyin)
    doubtful = {word for word, at, pinyin in words if pinyin != dictionary.usual(word[at])}
    doubtful |= set(WANTED) - set("了都")
    return (
        frozenset(word for word, same in usual.items() if len(same) >= 40 and np.mean(same) > 0.98) - doubtful
    )


def disputed_words(labelled: list[Example]) -> frozenset[str]:
    found = set()
    for text, start, pinyin in labelled:
        characters = split(text)
        dictionary.look_up(characters)
        found |= {
            each.word for each in characters if each.start == start and each.listed and each.pinyin != pinyin
        }
    return frozenset(found)


def priors(by_rule: list[tuple[Example, Character]]) -> list[Example]:
    """Characters that are words of their own, apart from those that the teacher labels."""
    seen: Counter[str] = Counter()
    found = []
    for example, character in by_rule:
        if character.word == character.letter and character.letter not in WANTED:
            seen[character.letter] += 1
            found += [example] * (seen[character.letter] <= PRIOR_USES)
    return found


def in_context(words: list[Example], sentences: list[str]) -> list[Example]:
    """Between random words, so that the network cannot tell a phrase by its bare edges."""
    rng = random.Random(0)
    filler = rjieba.cut(simplify("".join(rng.sample(sentences, 4000))))
    seen: Counter[str] = Counter()
    found = []
    for word, at, pinyin in rng.sample(words, len(words)):
        is_usual = pinyin == dictionary.usual(word[at])
        seen[word[at]] += is_usual
        if not is_usual or seen[word[at]] <= USUAL_PHRASES:
            left, right = ("".join(rng.choices(filler, k=2)) for _ in range(2))
            found.append(Example(left + word + right, len(left) + at, pinyin))
    return found


@torch.no_grad()
def prepare(examples: list[Example], network: Network) -> Batch:
    """Those that the network would be asked about, as it would see them."""
    by_length = defaultdict(list)
    for text, start, pinyin in examples:
        characters = split(text)
        dictionary.look_up(characters)
        for question in polyphones.questions(characters, network.inventory):
            character = characters[question.at]
            known = network.inventory.readings[character.letter]
            if character.start == start and pinyin in known:
                row = polyphones.features(characters), question, known.index(pinyin)
                by_length[len(characters)].append(row)
    batches = []
    for group in by_length.values():
        features, asked, slots = (torch.tensor(np.array(each)) for each in zip(*group, strict=True))
        features, at, each = features.view(len(group), -1, 4), asked[:, 0], torch.arange(len(group))
        letters = network.letters(features)
        states = network.encyclopaedist.states(network.ids[letters].long().T)[at + 1, each]
        opinion = network.encyclopaedist(states, network.rows[letters[each, at]].long())
        padded = torch.nn.functional.pad(features, (0, 0, REACH, REACH))
        batches.append(Batch(padded[each[:, None], at[:, None] + network.span], opinion, asked[:, 1:], slots))
    return joined(batches)


def joined(batches: list[Batch]) -> Batch:
    return Batch(*map(torch.cat, zip(*batches, strict=True)))


def fit(network: Network, sets: list[tuple[Batch, float]], dev: Batch) -> None:
    data = joined([batch for batch, _ in sets])
    weights = torch.cat([torch.full((len(batch.slots),), weight) for batch, weight in sets])
    dense = [each for name, each in network.named_parameters() if each.requires_grad and "table" not in name]
    optimisers = [
        torch.optim.AdamW(dense, 1.5e-3, weight_decay=0.05, fused=True),
        torch.optim.SGD(network.table.parameters(), 0.12),
    ]
    steps = EPOCHS * -(-len(weights) // BATCH)
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0.02, steps) for each in optimisers]
    for epoch in range(EPOCHS):
        network.train()
        for chosen in torch.randperm(len(weights)).split(BATCH):
            windows, opinion, votes, slots = (each[chosen] for each in data)
            # Advice is sometimes withheld, or the rest would learn only from its mistakes.
            votes = votes.where(torch.rand(len(votes), 2)[:, [0, 1, 1]] > 0.3, polyphones.NO_VOTE)
            loss = cross_entropy(network.scores(windows, opinion, votes), slots, reduction="none")
            (loss @ weights[chosen]).backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        with torch.no_grad():
            scores = network.eval().scores(*dev[:3])
        print(
            f"epoch {epoch + 1}: {(scores.argmax(1) != dev.slots).sum()} wrong of {len(dev.slots)}",
            flush=True,
        )
    unaided = network.scores(
        dev.windows, dev.opinion, dev.votes.index_fill(1, torch.tensor([1, 2]), polyphones.NO_VOTE)
    )
    print(f"without the rules: {(unaided.argmax(1) != dev.slots).sum()} wrong")
    network.temperature = min(
        torch.arange(0.5, 3, 0.05), key=lambda each: cross_entropy(scores / each, dev.slots)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpp", type=Path, help="the CPP set's dev split, as polyphones-dev.tsv")
    parser.add_argument("texts", type=Path, help="a folder of .txt files")
    parser.add_argument("taught", type=Path, help="what teach.py wrote")
    parser.add_argument("-o", "--output", type=Path, required=True, help="polyphones.onnx")
    options = parser.parse_args()
    torch.manual_seed(0)

    both = list(encyclopaedia(options.cpp)), list(everyday())
    cpp, own = ([each for each in examples if each.part == "train"] for examples in both)
    g2pm, words = G2pM(), list(phrases())
    sentences = unlabelled(options.texts)
    readings = known_readings(cpp + own, words, g2pm)
    words = [each for each in words if each.letter in readings]
    by_rule = read_by_rule(random.Random(0).sample(sentences, len(sentences) // 2), readings)
    inventory = polyphones.Inventory(readings, plain_words(by_rule, words), disputed_words(cpp + own))
    network = Network(g2pm, inventory, {each.letter for each in cpp})
    taught = [Example(*each) for each in json.loads(options.taught.read_text(encoding="utf-8"))]
    listed = prepare(in_context(words, sentences), network)
    listed.votes[:, 1:] = polyphones.NO_VOTE  # among random words, a rule fits only by chance
    sets = [(prepare(cpp, network), 1.0)] * 2 + [(prepare(own, network), 1.0)] * 6
    sets += [(prepare(taught, network), 0.4), (prepare(priors(by_rule), network), 0.3), (listed, 0.5)]
    fit(
        network,
        sets,
        prepare([each for examples in both for each in examples if each.part == "dev"], network),
    )
    network.save(options.output)


if __name__ == "__main__":
    main()
