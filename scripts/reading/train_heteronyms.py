"""Trains the English heteronym model, in about four minutes on one core. It needs the `train` extra.

    python scripts/reading/train_heteronyms.py homographs-train.tsv

The file is the training split of Wikipedia Homograph Data (Gorman, Mazovetskiy and Nikolaev, 2018; Apache-2.0).
The network starts as the lowest layers of sentence-transformers/all-MiniLM-L12-v2 (Apache-2.0).
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

import onnx
import torch
from heteronym_data import Example, wikipedia, written
from onnxruntime.quantization import quantize_dynamic
from torch import nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from tenuto.language.english.folding import fold
from tenuto.language.english.heteronym_model import AFTER, BEFORE, VERSION, WEIGHTS, WordPieces
from tenuto.language.english.heteronyms import table

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
LAYERS, HEADS, WIDTH = 4, 12, 384
COMMON_WORDS = 17000  # BERT's vocabulary is in order of frequency, and rarer words are spelt in pieces
CODE_WIDTH = 4  # numbers of an embedding that one byte stands for
BATCH = 32
SETTINGS = 2  # copies of each written sentence, set among other words
TAGS = ("said he", "she said", "cried Tom", "I answered", "he asked", "said the old woman", "she whispered")
LINKS = (", and ", "; ", ", but ", "—", ", for ", ", though ", ": ")
# The written sentences have far more of these than books do, so their scores are lowered.
RARE = {
    "does/deer": 3.0, "nice/name": 2.5, "mate/drink": 1.5, "upset/noun": 1.5, "wind/verb": 1.0, "close/verb": 0.5,
    "read/base": 0.5,
}  # fmt: skip
READINGS = sorted({f"{word.stem}/{name}" for word in table().values() for name in word.readings})
ROWS = {reading: row for row, reading in enumerate(READINGS)}


class Network(nn.Module):
    """A reading's score is the heteronym's last state times a vector: its own, plus one that its name shares."""

    def __init__(self, bert, kept: list[int]) -> None:
        super().__init__()
        embeddings = bert.embeddings
        codes, codebook = quantise(embeddings.word_embeddings.weight.detach()[kept])
        self.register_buffer("codes", codes)
        self.register_buffer("codebook", codebook)
        positions = embeddings.position_embeddings.weight[: BEFORE + AFTER + 2]
        self.positions = nn.Parameter((positions + embeddings.token_type_embeddings.weight[0]).detach())
        self.cases = nn.Parameter(torch.zeros(6, WIDTH))  # the heteronym has three of its own
        self.norm, self.layers = embeddings.LayerNorm, bert.encoder.layer[:LAYERS]
        names = sorted({reading.split("/")[1] for reading in READINGS})
        self.names = torch.tensor([names.index(reading.split("/")[1]) for reading in READINGS])
        usual = {f"{word.stem}/{next(iter(word.readings))}" for word in table().values()}
        self.own = nn.Parameter(torch.zeros(len(READINGS), WIDTH))
        self.shared = nn.Parameter(torch.zeros(len(names), WIDTH))
        self.bias = nn.Parameter(torch.tensor([float(reading in usual) for reading in READINGS]))

    def vectors(self):
        return self.own + self.shared[self.names]

    def encode(self, pieces, cases, target, padding=None):
        count = len(pieces) if padding is not None else 1
        places = torch.arange(pieces.shape[1])
        words = self.codebook[self.codes[pieces].long()].reshape(count, -1, WIDTH)
        x = self.norm(words + self.positions[places] + self.cases[cases + 3 * (places == target[:, None])])
        for layer in self.layers:
            asking = x
            if layer is self.layers[-1]:  # only the heteronym's state is needed
                asking = x[:, target] if padding is None else x[torch.arange(count), target, None]
            heads = layer.attention.self
            q, k, v = (
                part.reshape(count, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
                for part in (heads.query(asking), heads.key(x), heads.value(x))
            )
            scores = q @ k.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
            scores = scores if padding is None else scores.masked_fill(padding[:, None, None], -1e4)
            heard = (scores.softmax(-1) @ v).transpose(1, 2).reshape(count, -1, WIDTH)
            x = layer.attention.output(heard, asking)
            x = layer.output(layer.intermediate(x), x)
        return x

    def forward(self, pieces, cases, target, readings):
        state = self.encode(pieces, cases, target, pieces == 0)
        scores = (state * self.vectors()[readings]).sum(-1) + self.bias[readings]
        return scores.masked_fill(readings < 0, -1e4)


class Shipped(nn.Module):
    """One heteronym at a time, with calibrated probabilities."""

    def __init__(self, network: Network, temperature: float) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("vectors", (network.vectors().detach() / temperature).half())
        rarity = torch.tensor([RARE.get(reading, 0.0) for reading in READINGS])
        self.register_buffer("bias", network.bias.detach() / temperature - rarity)

    def forward(self, pieces, cases, target, readings):
        state = self.network.encode(pieces, cases, target)
        return ((state * self.vectors[readings].float()).sum(-1) + self.bias[readings]).softmax(-1)


def quantise(embeddings):
    """Product quantisation by k-means, with one codebook."""
    parts = embeddings.reshape(-1, CODE_WIDTH)
    sample = parts[torch.randperm(len(parts))[:40000]]
    codebook = sample[:256].clone()

    def nearest(rows):
        sizes = codebook.square().sum(1)
        return torch.cat([torch.addmm(sizes, x, codebook.T, alpha=-2).min(1)[1] for x in rows.split(1024)])

    for _ in range(25):
        codebook.index_reduce_(0, nearest(sample), sample, "mean", include_self=False)
    return nearest(parts).reshape(len(embeddings), -1).to(torch.uint8), codebook


def vocabulary() -> dict[str, int]:
    ids = AutoTokenizer.from_pretrained(ENCODER).get_vocab()
    return {
        piece: ids[piece]
        for piece in sorted(ids, key=ids.get)
        if (piece.isascii() or piece in "—…")
        and not piece.startswith("[unused")
        and (ids[piece] < COMMON_WORDS or piece.startswith("##") or piece in table())
    }


def in_setting(example: Example, others: list[str]) -> Example:
    """A book's sentences are longer than the written ones, and are often in quotation marks."""
    before, text, after = "", example.text, ""
    if text[0] != '"' and text[-1] in ".?!":
        # Another clause could change the tense of "read".
        if example.form != "read" and text[-1] == "." and random.random() < 0.6:
            text, after = text[:-1], random.choice(LINKS) + uncapped(random.choice(others))
        if example.form != "read" and example.start and random.random() < 0.6:
            before, text = random.choice(others)[:-1] + random.choice(LINKS), uncapped(text)
        if random.random() < 0.4:
            before, after = f'"{before}', f'{after}"'
            if random.random() < 0.5 and after == '"':
                text, after = re.sub(r"\.$", ",", text), f'" {random.choice(TAGS)}.'
    return example._replace(text=before + text + after, start=len(before) + example.start)


def uncapped(sentence: str) -> str:
    return sentence if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:]


def encoded(example: Example, tokeniser: WordPieces):
    word = table()[example.form]
    context = tokeniser.context(fold(example.text).text, len(fold(example.text[: example.start]).text))
    rows = [ROWS[f"{word.stem}/{name}"] for name in word.readings]
    return *context, rows, list(word.readings).index(example.reading)


def scored(network: Network, batch):
    def padded(rows, value=0):
        return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, value)

    pieces, cases, targets, readings, answers = zip(*batch, strict=True)
    readings = padded([row + [-1] * (3 - len(row)) for row in readings])
    with torch.autocast("cpu", torch.bfloat16):
        scores = network(padded(pieces), padded(cases), torch.tensor(targets), readings)
    return scores.float(), torch.tensor(answers)


def train(network: Network, examples, development, epochs: int, pace: float) -> None:
    encoder = [*network.layers.parameters(), *network.norm.parameters(), network.positions]
    groups = [(encoder, 2e-4), ([network.cases, network.shared, network.own], 1.5e-3), ([network.bias], 1e-2)]
    optimiser = torch.optim.AdamW([{"params": each, "lr": rate} for each, rate in groups], fused=True)
    losses = torch.ones(len(examples))
    for epoch in range(epochs):
        # Most examples are soon easy, and only a share of those is worth the time.
        chosen = [at for at in range(len(examples)) if losses[at] > 0.02 or random.random() < 0.3]
        chosen.sort(key=lambda at: len(examples[at][0]) + 8 * random.random())
        batches = [chosen[at : at + BATCH] for at in range(0, len(chosen), BATCH)]
        random.shuffle(batches)
        network.train()
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            for group, (_, rate) in zip(optimiser.param_groups, groups, strict=True):
                group["lr"] = pace * rate * min(done / 0.03, 1 - done)
            loss = functional.cross_entropy(
                *scored(network, [examples[at] for at in batch]), reduction="none"
            )
            losses[batch] = loss.detach()
            optimiser.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
        scores, answers = judged(network, development)
        print(
            f"epoch {epoch + 1}: {len(chosen)} examples, {(scores.argmax(1) == answers).float().mean():.4f}",
            flush=True,
        )


@torch.no_grad()
def judged(network: Network, examples):
    network.eval()
    examples = sorted(examples, key=lambda example: len(example[0]))
    results = [scored(network, examples[at : at + 64]) for at in range(0, len(examples), 64)]
    return tuple(map(torch.cat, zip(*results, strict=True)))


def temperature_for(scores, answers) -> float:
    return min(
        (tenths / 10 for tenths in range(5, 40)), key=lambda t: functional.cross_entropy(scores / t, answers)
    )


def export(shipped: Shipped, pieces: list[str], path: Path) -> None:
    inputs = {"pieces": [[1, 2, 3]], "cases": [[0, 0, 0]], "target": [1], "readings": [[0, 1]]}
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "plain.onnx"
        torch.onnx.export(
            shipped.eval(),
            tuple(map(torch.tensor, inputs.values())),
            plain,
            input_names=list(inputs),
            dynamic_axes={"pieces": {1: "length"}, "cases": {1: "length"}, "readings": {1: "count"}},
            opset_version=20,
            dynamo=False,
        )
        # Seven bits, since a processor without VNNI saturates on eight.
        quantize_dynamic(plain, path, ["MatMul"], per_channel=True, reduce_range=True)
    graph = onnx.load(path)
    metadata = {"version": VERSION, "vocabulary": " ".join(pieces), "readings": " ".join(READINGS)}
    onnx.helper.set_model_props(graph, metadata)
    onnx.save(graph, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wikipedia", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    pieces = vocabulary()
    tokeniser = WordPieces(list(pieces))
    public, ours = list(wikipedia(options.wikipedia)), list(written())
    development = [encoded(each, tokeniser) for each in public + ours if each.part == "development"]
    public, ours = ([each for each in source if each.part == "training"] for source in (public, ours))
    network = Network(AutoModel.from_pretrained(ENCODER), list(pieces.values()))
    train(network, [encoded(each, tokeniser) for each in public + ours * 2], development, epochs=5, pace=1.0)
    first = [weights.detach().clone() for weights in network.parameters()]
    # The second stage leans towards fiction, with enough of the encyclopaedia that it is not forgotten.
    clauses = [each.text for each in ours if each.text[0] != '"' and each.text[-1] == "."]
    fiction = ours + [in_setting(each, clauses) for each in ours * SETTINGS]
    mixed = fiction + random.sample(public, len(public) // 3)
    train(network, [encoded(each, tokeniser) for each in mixed], development, epochs=3, pace=0.6)
    # The two stages err in different places, and a blend of their weights errs less than either.
    for weights, earlier in zip(network.parameters(), first, strict=True):
        weights.data.lerp_(earlier, 0.4)
    export(Shipped(network, temperature_for(*judged(network, development))), list(pieces), options.output)


if __name__ == "__main__":
    main()
