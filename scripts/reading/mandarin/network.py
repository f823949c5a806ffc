"""The polyphone network. A reading's score is the sum of four parts.

- The opinion of g2pM's BiLSTM, which has seen the rare polyphones of the CPP set. Its weights do not change.
- A hashed table of weights for the characters, words and tags nearby.
- A hidden layer over BERT's character vectors, which carries what it learns to similar words.
- The votes of the word list and of the rules.
"""

import io
import json
from pathlib import Path

import numpy as np
import onnx
import torch
from g2pM import G2pM
from g2pM.g2pM import BOS_TOKEN, EOS_TOKEN, UNK_TOKEN
from teach import MODEL
from torch import Tensor, nn
from transformers import AutoTokenizer, BertModel

from tenuto.language.mandarin.polyphones import Inventory, tag_code

MAX_READINGS = 5
REACH = 12  # characters on either side, within the clause
NEAR = 4  # the hidden layer's reach
TABLE = 1_000_003
VECTOR, TAG, HIDDEN = 48, 16, 128
LETTER, PLACE, POS, WORD = range(4)  # the columns of `polyphones.features`


def _templates() -> Tensor:
    """Random multipliers that turn a window into keys. Every key includes the polyphone itself."""
    letters = [[-1], [1], [-2], [2], [-2, -1], [1, 2], [-1, 1], [1, 2, 3], [-3, -2, -1]]
    templates = [[(at, LETTER) for at in offsets] for offsets in letters]
    templates += [[], [(0, PLACE)], [(0, PLACE), (0, POS)], [(0, WORD), (0, PLACE)], [(0, WORD)]]
    for side in (-1, 1):
        templates += [[(0, PLACE), (side, column)] for column in (LETTER, POS, WORD)]
        templates += [[(0, PLACE), (side, POS), (2 * side, POS)], [(side, WORD), (-side, POS)]]
    templates += [[(0, PLACE), (-1, POS), (1, POS)]]
    rng = np.random.default_rng(0)
    columns = []
    for template in templates:
        columns.append(np.zeros((2 * REACH + 1, 4), np.int64))
        for at, column in [(0, LETTER), *template]:
            columns[-1][REACH + at, column] = rng.integers(1, TABLE)
    return torch.tensor(np.stack(columns, axis=-1)[REACH - 3 : REACH + 4].reshape(-1, len(columns)))


def _bert_vectors(letters: list[str]) -> Tensor:
    ids = AutoTokenizer.from_pretrained(MODEL).get_vocab()
    weights = BertModel.from_pretrained(MODEL, num_hidden_layers=0).embeddings.word_embeddings.weight.detach()
    vectors = weights[[ids.get(letter, ids["[UNK]"]) for letter in letters]]
    vectors -= vectors.mean(0)
    reduced = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -VECTOR:]
    return 0.5 * reduced / reduced.std(0)


class Encyclopaedist(nn.Module):
    """g2pM's network, whose output is cut down to each polyphone's own readings."""

    def __init__(self, g2pm: G2pM, inventory: Inventory) -> None:
        super().__init__()
        readings = inventory.readings
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(g2pm.embeddings).half())
        self.lstm = nn.LSTM(64, 32, bidirectional=True)
        for name, parameter in self.lstm.named_parameters():
            parameter.data = torch.tensor(getattr(g2pm, name.replace("_l0", "")))
        self.hidden = nn.Linear(*g2pm.hidden_weight_l0.shape[::-1])
        self.hidden.weight.data = torch.tensor(g2pm.hidden_weight_l0)
        self.hidden.bias.data = torch.tensor(g2pm.hidden_bias_l0)
        classes = {name.replace("u:", "v"): index for index, name in g2pm.idx2class.items()}
        weight = torch.zeros(len(readings), MAX_READINGS, self.hidden.out_features)
        bias = torch.full((len(readings), MAX_READINGS), -100.0)
        for row, known in enumerate(readings.values()):
            for slot, pinyin in enumerate(known):
                if pinyin in classes:
                    weight[row, slot] = torch.tensor(g2pm.hidden_weight_l1[classes[pinyin]])
                    bias[row, slot] = float(g2pm.hidden_bias_l1[classes[pinyin]])
        self.register_buffer("weight", weight.half())
        self.register_buffer("bias", bias)
        self.register_buffer("ends", torch.tensor([[g2pm.char2idx[BOS_TOKEN]], [g2pm.char2idx[EOS_TOKEN]]]))
        self.requires_grad_(False)

    def states(self, ids: Tensor) -> Tensor:
        """[length, sentences] to [length + 2, sentences, 64]."""
        first, last = self.ends.expand(2, ids.shape[1]).split(1)
        return self.lstm(self.embedding(torch.cat([first, ids, last])).float())[0]

    def forward(self, states: Tensor, rows: Tensor) -> Tensor:
        scores = (self.weight[rows].float() @ self.hidden(states).relu()[:, :, None])[:, :, 0] + self.bias[
            rows
        ]
        return scores.log_softmax(-1).clamp(min=-7)


class Network(nn.Module):
    def __init__(self, g2pm: G2pM, inventory: Inventory, encyclopaedic: set[str]) -> None:
        """`encyclopaedic` holds the polyphones that g2pM was trained on."""
        super().__init__()
        self.inventory, readings = inventory, inventory.readings
        self.encyclopaedist = Encyclopaedist(g2pm, inventory)
        ids, rows = torch.full((1 << 16,), g2pm.char2idx[UNK_TOKEN]), torch.zeros(1 << 16)
        for letter, index in g2pm.char2idx.items():
            if len(letter) == 1 and ord(letter) < 0xFFFF:
                ids[ord(letter)] = index
        ids[0] = 0
        rows[[ord(letter) for letter in readings]] = torch.arange(float(len(readings)))
        counts = torch.tensor([len(known) for known in readings.values()])
        sides = torch.tensor([7919] * REACH + [0] + [104729] * REACH)
        offsets = torch.arange(-REACH, REACH + 1)
        # True where the row's place lies between the column's place and the polyphone.
        between = (offsets[:, None] * offsets > 0) & (offsets[:, None].abs() < offsets.abs())
        constants = {
            "ids": ids.int(),
            "rows": rows.int(),
            "vectors": _bert_vectors(sorted(g2pm.char2idx, key=g2pm.char2idx.get)).half(),
            "absent": -1e4 * (torch.arange(MAX_READINGS) >= counts[:, None]),
            "trained": torch.tensor([[float(letter in encyclopaedic)] for letter in readings]),
            "templates": _templates(),
            "sides": sides,
            "between": between.float(),
            "slots": torch.arange(MAX_READINGS),
            "span": offsets + REACH,
            "step": torch.tensor(1.0),
            "temperature": torch.tensor(1.0),
        }
        for name, value in constants.items():
            self.register_buffer(name, value)
        self.table = nn.Embedding(TABLE + MAX_READINGS, 1, sparse=True)
        self.tags = nn.Embedding(4 * 729, TAG)
        self.hidden = nn.Linear((2 * NEAR + 1) * (VECTOR + TAG), HIDDEN)
        self.own = nn.Embedding(len(readings), HIDDEN)
        self.output = nn.Embedding(len(readings), MAX_READINGS * HIDDEN)
        self.trust = nn.Linear(HIDDEN, 4)
        self.own_trust = nn.Embedding(len(readings), 4)
        self.dropout = nn.Dropout(0.2)
        for each in (self.table, self.own, self.output, self.trust, self.own_trust):
            nn.init.zeros_(each.weight)
        nn.init.normal_(self.tags.weight, std=0.3)
        self.trust.bias.data = torch.tensor([0.45, 2.5, 3.0, 3.0])

    def letters(self, characters: Tensor) -> Tensor:
        return characters[..., LETTER].clamp(max=0xFFFF)

    def scores(self, windows: Tensor, opinion: Tensor, votes: Tensor) -> Tensor:
        """`windows` is [questions, 2 * REACH + 1, 4], with zeros beyond the sentence."""
        stops = (windows[:, :, POS] == tag_code("x")).float()
        windows = windows * (stops @ self.between == 0).long()[:, :, None]
        letters = self.letters(windows)
        middle = letters[:, REACH]
        rows = self.rows[middle].long()

        keys = windows[:, REACH - 3 : REACH + 4].flatten(1) @ self.templates
        bag = letters * self.sides + middle[:, None] * 15485863
        weights = self.table((torch.cat([keys, bag], 1) % TABLE)[:, :, None] + self.slots).float()[..., 0]
        # A character anywhere in the clause says much less than a neighbour.
        shares = torch.cat([torch.ones_like(keys).float(), 0.3 * (letters > 0)], 1)
        looked_up = (shares[:, None] @ weights)[:, 0] * self.step

        near = slice(REACH - NEAR, REACH + NEAR + 1)
        tags = self.tags(4 * windows[:, near, POS] + windows[:, near, PLACE])
        around = torch.cat([self.vectors[self.ids[letters[:, near]].long()].float(), tags], -1).flatten(1)
        hidden = self.dropout((self.hidden(self.dropout(around)) + self.own(rows)).relu())
        learnt = (self.output(rows).float().view(-1, MAX_READINGS, HIDDEN) @ hidden[:, :, None])[:, :, 0]

        advice = torch.cat(
            [(opinion * self.trained[rows])[:, None], (votes[:, :, None] == self.slots).float()], 1
        )
        trust = 0.1 * (hidden @ self.trust.weight.T) + self.trust.bias + self.own_trust(rows)
        return (looked_up + learnt + (trust[:, None] @ advice)[:, 0]) / self.temperature + self.absent[rows]

    def forward(self, characters: Tensor, questions: Tensor) -> Tensor:
        """One sentence, as `polyphones.choose_readings` gives it."""
        at, letters = questions[:, 0], self.letters(characters)
        states = self.encyclopaedist.states(self.ids[letters].long()[:, None])[:, 0]
        opinion = self.encyclopaedist(states[at + 1], self.rows[letters[at]].long())
        margin = torch.zeros(REACH, 4, dtype=torch.long)
        windows = torch.cat([margin, characters, margin])[at[:, None] + self.span]
        return self.scores(windows, opinion, questions[:, 1:]).softmax(-1)

    def save(self, path: Path) -> None:
        """Rounds the largest weights, for good."""
        self.step = self.table.weight.detach().abs().max() / 127
        rounded = (self.table.weight.detach() / self.step).round().to(torch.int8)
        self.table = nn.Embedding.from_pretrained(rounded)
        self.output.half()
        stream = io.BytesIO()
        inputs = torch.ones(9, 4, dtype=torch.long), torch.ones(2, 4, dtype=torch.long)
        axes = {"characters": {0: "length"}, "questions": {0: "count"}}
        settings = {"input_names": list(axes), "dynamic_axes": axes, "opset_version": 20, "dynamo": False}
        torch.onnx.export(self.eval(), inputs, stream, **settings)
        model = onnx.load_from_string(stream.getvalue())
        onnx.helper.set_model_props(
            model, {"inventory": json.dumps(self.inventory, ensure_ascii=False, default=sorted)}
        )
        onnx.save(model, path)
