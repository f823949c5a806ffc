"""Teaches a Magpie model: `mini` and its kind on Kokoro's plans, NVIDIA's on NanoCodec's codes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tenuto.engines.magpie import folder, mini, network
from tenuto.engines.magpie.config import Config, Decoding, Stack
from tenuto.engines.magpie.loader import open_checkpoint, open_parts
from tenuto.engines.magpie.mini import frame_codes, tokens
from tenuto.engines.magpie.mini.codec import KokoroCodec
from tenuto.engines.magpie.nanocodec import NanoCodec
from tenuto.engines.magpie.protocols import Codes
from tenuto.errors import InputError
from tenuto.marks.markers import ALPHABET
from tenuto.narration.chunk_markers import main_language
from tenuto.runtime.cache import digest
from tenuto.runtime.code_version import code_version
from tenuto.training.dataset import alphabet_of
from tenuto.training.marker_losses import MarkerLoss, cover
from tenuto.training.recipe import Example, Request, Schedule, Utterance

_WIDTH = 192
SCRATCH = Config(
    tokens=tokens.EOS + 1,
    encoder=Stack(3, _WIDTH, 384, 4, kernel=3, causal=False, positions=896),
    decoder=Stack(5, _WIDTH, 768, 4, positions=1280),
    local=Stack(1, _WIDTH, 512, 4, positions=frame_codes.CODEBOOKS),
    cross_heads=2,
    cross_width=64,
    codebooks=frame_codes.CODEBOOKS,
    codebook_size=frame_codes.CODES,
    stacking=1,
    voices=("viola", "pipa"),
    voice_steps=2,
    decoding=Decoding(
        greedy_codebooks=(frame_codes.TOKEN,),  # the text decides the phoneme, so a draw could only spoil it
        guidance=1,
        prior_layers=(2, 3, 4),
        alignment_layers=(2, 3, 4),
        most_frames=1270,
        fit_pauses=True,
    ),
    dropout=0.1,
    unconditional_share=0.0,
    tokenizer="kokoro",
    codec="kokoro",
    default_voices={"zh": "pipa"},
)
_ALIGNMENT_WEIGHT = 0.5
_WITH_HISTORY, _BLANKS = 0.5, 0.03  # shares of clips, and of tokens


def recipe(request: Request, utterances: Sequence[Utterance]) -> "MagpieRecipe":
    if request.lora:
        raise InputError("--lora is for cosyvoice2; leave it out to train all of a Magpie model")
    if request.model == "scratch":
        return MagpieRecipe(
            folder.Checkpoint(_untrained(SCRATCH)), None, Schedule(70, 1.5e-3, 24_000), utterances
        )
    checkpoint = open_checkpoint(request.model)
    small = checkpoint.network.config.is_mini
    if (alphabet := alphabet_of(utterances)) and not checkpoint.network.config.alphabet:
        checkpoint = _with_markers(checkpoint) if small else checkpoint.with_markers(alphabet)
        config = checkpoint.network.config  # its new rows know no rate yet
        checkpoint.network.config = replace(config, details=config.details | {"rates": []})
    source = mini.FOLDER if request.model == "mini" else Path(request.model)
    return MagpieRecipe(
        checkpoint, source, Schedule(10, 2e-4, 4000) if small else Schedule(10, 1e-5, 2000), utterances
    )


def _untrained(config: Config) -> network.Network:
    made = network.Network(config)
    # Positions that start as waves let a small corpus teach what "the frame before" is.
    for stack in (made.encoder, made.decoder):
        table = stack.position_embeddings.weight.data
        angles = torch.arange(len(table))[:, None] * torch.logspace(0, -3, table.shape[1] // 2)
        table.copy_(0.03 * torch.cat([angles.sin(), angles.cos()], 1))
    return made


def _with_markers(checkpoint: folder.Checkpoint) -> folder.Checkpoint:
    """Each new token starts near one that the model already treats rightly."""
    table = checkpoint.network.text_embedding.weight.data
    normal = tokens.RATES[1.0]
    table[[*tokens.MARKERS.values()]] += table[tokens.BLANK]
    others = [token for token in tokens.RATES.values() if token != normal]
    table[others] = table[normal] + 0.5 * table[others]
    return checkpoint


class _Total(nn.Module):
    def __init__(self, inner: network.Network, noticing: MarkerLoss | None) -> None:
        super().__init__()
        self.inner, self.noticing = inner, noticing

    def forward(self, rows: tuple[network.Batch, Tensor]) -> Tensor:
        if self.noticing is not None and self.training:
            return self.noticing(self.inner, *rows, _ALIGNMENT_WEIGHT)
        return self.inner.loss(rows[0], _ALIGNMENT_WEIGHT).total


class MagpieRecipe:
    def __init__(
        self,
        checkpoint: folder.Checkpoint,
        source: Path | None,
        schedule: Schedule,
        utterances: Sequence[Utterance],
    ) -> None:
        self._checkpoint, self._config = checkpoint, checkpoint.network.config
        self._rates = {*self._config.rates, *(utterance.entry.pace for utterance in utterances)}
        self._tokenizer, self._codec = open_parts(checkpoint, "cpu")
        self._small = self._config.is_mini
        marked, noticing = set(alphabet_of(utterances)), None
        if self._small and marked:
            noticing = MarkerLoss(self._config.decoder.width, probed=not marked <= set(self._config.alphabet))
        self.model, self.source, self.schedule = _Total(checkpoint.network, noticing), source, schedule
        self.cache_key = digest(code_version(), self._config, checkpoint.vocabulary)

    def prepare(self, utterance: Utterance) -> Example:
        config, entry = self._config, utterance.entry
        text = self._tokenizer.tokenise(utterance.chunk)
        ids = text.ids
        voice = config.default_voice(main_language(utterance.chunk.units))
        voice = entry.speaker if entry.speaker in config.voices else voice
        codes = self._stored(entry.frames) if entry.frames else self._heard(utterance, voice, ids)
        self._check_length(len(ids), len(codes))
        example = {"tokens": np.array(ids), "codes": codes, "voice": np.array(config.voices.index(voice))}
        assert utterance.chunk.cues
        example["cover"] = cover(text, utterance.chunk.cues)
        if self._small:  # the frames name their phonemes, so the attention can be taught
            places, (spelt, counts) = tokens.find_framed(ids), frame_codes.spelling(codes)
            if spelt.tolist() != [*places.values()]:
                raise InputError("the frames do not spell this text; make them again")
            example["attended"] = np.repeat([*places], counts)
        return {name: each.astype(np.int16) for name, each in example.items()}

    def size(self, example: Example) -> int:
        return len(example["codes"])

    def batch(
        self, examples: Sequence[Example], rng: np.random.Generator | None
    ) -> tuple[network.Batch, Tensor]:
        rows, covers = [], []
        for index, example in enumerate(examples):
            if rng and self._small:
                example = self._in_context(example, examples[index - 1]["tokens"], rng)
            row = {name: torch.from_numpy(each) for name, each in example.items()}
            rows.append(network.Example(row["tokens"], row["codes"], int(row["voice"]), row.get("attended")))
            covers.append(row["cover"].long())
        return network.Batch.of(rows, self._config), pad_sequence(covers, True)

    def export(self, path: Path, alphabet: str) -> None:
        known = "".join(symbol for symbol in ALPHABET if symbol in alphabet + self._config.alphabet)
        details = self._config.details | ({"rates": sorted(self._rates)} if known else {})
        self._checkpoint.network.config = replace(self._config, alphabet=known, details=details)
        folder.save(self._checkpoint, path, torch.float16 if self._small else torch.float32)

    def _check_length(self, ids: int, codes: float) -> None:
        config = self._config
        room = config.decoder.positions - config.voice_steps - 1
        if ids > config.encoder.positions or codes > room * config.stacking:
            raise InputError("the clip is too long for this model; cut it into shorter ones")

    def _in_context(self, example: Example, before: np.ndarray, rng: np.random.Generator) -> Example:
        """Often after the end of another text, as in narration, and with a few tokens to step over."""
        ids, attended, bits = example["tokens"], example["attended"], example["cover"]
        blanks = 1 + np.flatnonzero(rng.random(len(ids) - 1) < _BLANKS * rng.integers(3))
        history = before[-self._config.decoding.history :] if rng.random() < _WITH_HISTORY else before[:0]
        if len(history) + len(blanks) + len(ids) > self._config.encoder.positions:
            return example
        return example | {
            "tokens": np.concatenate([history, np.insert(ids, blanks, tokens.BLANK)]),
            "cover": np.concatenate([0 * history, np.insert(bits, blanks, 0)]),
            "attended": attended + np.searchsorted(blanks, attended, "right") + len(history),
        }

    def _stored(self, path: Path) -> Codes:
        try:
            codes = np.load(path)
            fits = codes.dtype.kind in "iu" and codes.shape[1:] == (self._config.codebooks,)
            if fits and 0 <= codes.min() <= codes.max() < self._config.codebook_size:
                return codes.astype(np.int64)
        except (OSError, ValueError, EOFError, AttributeError):
            pass
        raise InputError(f"{path} is not an array of this model's codes; make it again")

    def _heard(self, utterance: Utterance, voice: str, ids: Sequence[int]) -> Codes:
        from tenuto.training import recordings  # needs the aligners' libraries, which stored frames do not

        if isinstance(self._codec, KokoroCodec):
            return self._codec.encode(recordings.imitate_entry(utterance.entry, voice), voice, ids)
        assert isinstance(self._codec, NanoCodec)
        samples = recordings.samples(utterance.entry, self._codec.sample_rate)
        self._check_length(len(ids), len(samples) / self._codec.frame)  # before the encoder fills the memory
        return self._codec.encode(samples)
