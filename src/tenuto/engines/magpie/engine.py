"""MagpieTTS-LF behind the engine protocol: encode a chunk after its history, decode it under the prior, check it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from tenuto.engines import SynthesisConfig
from tenuto.engines.magpie import alignment
from tenuto.engines.magpie.config import Decoding
from tenuto.engines.magpie.decode_step import Prompt, StepRules
from tenuto.engines.magpie.generation import STATIC_ROWS, Decoded, decode
from tenuto.engines.magpie.info import Info
from tenuto.engines.magpie.kv_cache import Weights
from tenuto.engines.magpie.loader import cache_key, open_checkpoint, open_parts
from tenuto.engines.magpie.network import Network
from tenuto.engines.magpie.pauses import fit_pauses
from tenuto.engines.magpie.protocols import Codec, Tokenizer, Tokens
from tenuto.engines.retries import Try, best_tries, seed_of
from tenuto.errors import InputError
from tenuto.narration.engine import Chunk, Continuity, Take
from tenuto.runtime.cache import digest
from tenuto.runtime.devices import arithmetic, fast_precision, open_device

# A narrower model's steps are all overhead: it gains nothing from bfloat16, and much from a batch.
_WIDE = 512
_PAUSE_MISSED = "a pause is outside its marker's range"


@dataclass(frozen=True)
class Carried:
    """The end of the last chunk, which is also where its attention stopped. It depends on two chunks' text."""

    ids: tuple[int, ...]
    voiced: tuple[bool, ...]
    states: Tensor


@dataclass(frozen=True)
class Planned:
    chunk: Chunk
    tokens: Tokens
    prompt: Prompt
    milder: Prompt | None = None  # without the marker gain, if that changed anything


def load(model: str | None, device: str, progress: bool = False) -> "Magpie":
    place = open_device(device)
    checkpoint = open_checkpoint(model)
    tokenizer, codec = open_parts(checkpoint, device, progress)
    files = cache_key(model, checkpoint.network.config, codec)
    return Magpie(checkpoint.network, tokenizer, codec, place, files=files)


class Magpie:
    """The loaded model, which any number of voices and narrations share. It takes the network over."""

    def __init__(
        self,
        network: Network,
        tokenizer: Tokenizer,
        codec: Codec,
        device: torch.device,
        dtype: torch.dtype | None = None,
        files: str = "",
    ) -> None:
        """`files` stands for those that the network and codec came from."""
        self.cache_key = digest(Info.title, Info.take_version, files, arithmetic(device), dtype)
        self.config, self.tokenizer, self.codec = network.config, tokenizer, codec
        self.decoding = self.config.decoding  # replace it to try other settings
        wide = self.config.decoder.width >= _WIDE
        self.batch = STATIC_ROWS if device.type == "cuda" else 4 if wide else 8
        self.weights = Weights(network, device, dtype or (fast_precision(device) if wide else torch.float32))
        self._table, self._encoder = network.text_embedding.to(device), network.encoder.to(device).eval()

    def engine(self, config: SynthesisConfig) -> "MagpieEngine":
        if config.continuity.lookahead:
            raise InputError("the magpie engine does not look ahead; leave `lookahead` at 0")
        main = config.voice.name if config.voice else self.config.default_voice(config.language)
        voices = {name: self._voice(name or main) for name in (None, *config.others)}
        return MagpieEngine(self, voices, config.continuity, self.decoding, config.seed)

    def prepare(self) -> None:
        """It is loaded whole."""

    @torch.inference_mode()
    def encode(self, ids: Sequence[int]) -> Tensor:
        """[tokens, width]"""
        return self._encoder(self._table(torch.tensor([ids], device=self.weights.device)))[0][0]

    def _voice(self, name: str) -> int:
        for index, each in enumerate(self.config.voices):
            if each.casefold() == name.casefold():
                return index
        raise InputError(f"this model has no voice {name!r}; use {', '.join(self.config.voices)}")


@dataclass(frozen=True)
class MagpieEngine:
    magpie: Magpie
    voices: Mapping[str | None, int]  # by the name in a mark; None is the main voice
    continuity: Continuity
    decoding: Decoding
    seed: int
    workers: int = 1

    @property
    def sample_rate(self) -> int:
        return self.magpie.codec.sample_rate

    @property
    def chunk_limit(self) -> int:
        return self.decoding.chunk_limit

    @property
    def batch(self) -> int:
        return self.magpie.batch

    @property
    def trained_markers(self) -> str:
        return self.magpie.tokenizer.alphabet

    @property
    def rates(self) -> tuple[float, ...]:
        return self.magpie.config.rates

    @property
    def context_chunks(self) -> int:
        # The saved states of a history were encoded behind the history before.
        return self.continuity.joint + (self.continuity.states is not False) if self._history else 0

    @property
    def _history(self) -> int:
        return self.decoding.history if self.continuity.history is None else self.continuity.history

    def cache_key(self, voice: str | None) -> str:
        return digest(self.magpie.cache_key, self.voices[voice], self.continuity, self.decoding, self.seed)

    def predict_timings(self, chunk: Chunk) -> None:
        return None

    def check(self, chunk: Chunk) -> None:
        if len(self.magpie.tokenizer.tokenise(chunk).ids) > self.magpie.config.encoder.positions:
            raise InputError(f"{chunk.units[0].place}: this sentence is too long for the model; split it")

    def plan(self, chunk: Chunk, state: Carried | None) -> tuple[Planned, Carried]:
        tokens = self.magpie.tokenizer.tokenise(chunk)
        room = self.magpie.config.encoder.positions - len(tokens.ids)
        joint, saved = self.continuity.joint, self.continuity.states is not False
        if state is not None and not ((joint or saved) and 0 < len(state.ids) <= room):
            state = None
        if state is not None and (count := len(tokens.ids)) <= self.decoding.short_chunk:
            state = Carried(state.ids[-count:], state.voiced[-count:], state.states[-count:])

        def prompt_of(ids: tuple[int, ...]) -> Prompt:
            states = self.magpie.encode(state.ids + ids if state and joint else ids)
            if state and saved:
                states = torch.cat([state.states, states[-len(ids) :]])
            voiced = state.voiced + tokens.voiced if state else tokens.voiced
            return Prompt(states, voiced, len(states) - len(ids), self.voices[chunk.voice])

        prompt, milder = prompt_of(tokens.ids), None
        if self.decoding.marker_gain != 1 and tokens.plain and tokens.plain != tokens.ids:
            # A model that has heard few markers under-plays them. As in guidance, their effect can be drawn out.
            drawn = torch.lerp(prompt_of(tokens.plain).states, prompt.states, self.decoding.marker_gain)
            prompt, milder = replace(prompt, states=drawn), prompt

        start = max(0, len(tokens.ids) - self._history)
        carried = Carried(tokens.ids[start:], tokens.voiced[start:], prompt.states[prompt.first + start :])
        return Planned(chunk, tokens, prompt, milder), carried

    def synthesize(self, plans: Sequence[Planned]) -> list[Take]:
        return [self._take(plan, best) for plan, best in zip(plans, self.decode(plans), strict=True)]

    def decode(self, plans: Sequence[Planned]) -> list[Try[Decoded]]:
        """Each plan's best codes and their attention, before the codec."""
        seeds = [seed_of(self.seed, plan.prompt.voice, plan.tokens.ids) for plan in plans]
        return best_tries(plans, seeds, self._attempt, self.decoding.tries, _without_gain)

    def _attempt(self, plans: list[Planned], seeds: list[int]) -> list[Try[Decoded]]:
        codec = self.magpie.codec
        rules = StepRules(self.decoding, self.continuity.prior, codec.frame / codec.sample_rate)
        tries = []
        batch = decode(self.magpie.weights, [plan.prompt for plan in plans], seeds, rules)
        for plan, made in zip(plans, batch, strict=True):
            found = alignment.faults(made, plan.prompt.voiced, plan.prompt.first, self.decoding.reach)
            if not len(made.codes):
                found["nothing was said"] = len(plan.tokens.ids)
            elif doubt := codec.count_errors(made.codes, plan.tokens):
                found["the frames do not follow the text" if doubt >= 1 else _PAUSE_MISSED] = doubt
            tries.append(Try(made, max(found, key=found.__getitem__, default=None), sum(found.values())))
        return tries

    def _take(self, plan: Planned, best: Try[Decoded]) -> Take:
        config, codec, prompt, made = self.magpie.config, self.magpie.codec, plan.prompt, best.made
        samples = np.zeros(0, np.float32)
        if len(made.codes):
            samples = codec.decode(made.codes, config.voices[prompt.voice], self.seed)
        places = alignment.path(made.attention, prompt.first)
        edges = (
            alignment.token_edges(places, prompt.first, len(prompt.states)) * config.stacking * codec.frame
        )
        take = alignment.take(samples, edges[np.array(plan.tokens.spans)], codec.sample_rate, best.fault)
        if not self.decoding.fit_pauses:
            return take
        fault = None if best.fault == _PAUSE_MISSED else best.fault
        return replace(fit_pauses(take, plan.chunk, codec.sample_rate), fault=fault)


def _without_gain(plan: Planned, best: Try[Decoded]) -> Planned:
    """The marker gain can bend a phoneme, and the words matter more."""
    return replace(plan, prompt=plan.milder) if plan.milder and best.badness >= 1 else plan
