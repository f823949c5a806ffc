"""NVIDIA's NanoCodec: codes to sound in a stream, and sound to codes for training."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tenuto.audio.samples import Floats
from tenuto.engines.layers import fold_weight_norm, init_empty_weights, load_weights
from tenuto.engines.magpie.hifigan import Decoder, Encoder, Past, Shape
from tenuto.engines.magpie.nemo_archive import open_archive, require, setting
from tenuto.engines.magpie.protocols import Codes, Tokens
from tenuto.runtime.devices import fast_precision

_WINDOW = 32  # frames decoded at once on the CPU, so that the signals stay in its cache


@dataclass(frozen=True)
class NanoCodec:
    encoder: Encoder
    decoder: Decoder
    levels: Tensor  # a code is a number whose digits have these bases, the least significant first
    codebooks: int
    sample_rate: int
    frame: int

    @property
    def codebook_size(self) -> int:
        return int(self.levels.prod())

    def decode(self, codes: Codes, voice: str = "", seed: int = 0) -> Floats:
        window = _WINDOW * (8 if self.levels.is_cuda else 1)
        # Each new length costs a convolution plan, so there are only eight.
        padded = np.pad(codes, [(0, -len(codes) % (window // 8)), (0, 0)])
        pieces = self.stream(np.split(padded, range(window, len(padded), window)))
        return np.concatenate(list(pieces))[: len(codes) * self.frame]

    def stream(self, pieces: Iterable[Codes]) -> Iterator[Floats]:
        """Each piece's samples as soon as it arrives. They do not depend on where the pieces are cut."""
        past: Past = {}
        for piece in pieces:
            with torch.inference_mode():
                digits = (
                    torch.tensor(piece, device=self.levels.device)[..., None] // self._bases % self.levels
                )
                latents = (digits / (self.levels // 2) - 1).flatten(1)
                samples = self.decoder(latents, past).clamp(-1, 1).cpu().numpy()
            yield samples

    def count_errors(self, codes: Codes, tokens: Tokens) -> float:
        return 0.0

    @torch.inference_mode()
    def encode(self, samples: Floats) -> Codes:
        """Mono at `sample_rate`. The last frame is filled with silence."""
        padded = np.pad(samples, (0, max(-len(samples) % self.frame, self.frame - len(samples))))
        latents = self.encoder(torch.tensor(padded, dtype=torch.float32, device=self.levels.device))
        scale, offset = (self.levels - 1) / 2 * (1 - 1e-3), (self.levels % 2 == 0) / 2
        bounded = (
            scale * (latents.unflatten(1, (self.codebooks, -1)) + (offset / scale).tan()).tanh() - offset
        )
        return ((bounded.round().long() + self.levels // 2) * self._bases).sum(2).cpu().numpy()

    @property
    def _bases(self) -> Tensor:
        return self.levels.cumprod(0) // self.levels


def load(path: Path, device: torch.device, dtype: torch.dtype | None = None) -> NanoCodec:
    with open_archive(path, "a NanoCodec") as archive:
        values = archive.config
        down, up, quantizer = values["audio_encoder"], values["audio_decoder"], values["vector_quantizer"]
        kinds = [setting(each, "_target_").rpartition(".")[2] for each in (down, up, quantizer)]
        wanted = ["HiFiGANEncoder", "CausalHiFiGANDecoder", "GroupFiniteScalarQuantizer"]
        require(kinds == wanted and up["output_activation"] == "clamp", "it is another kind of codec")
        levels, codebooks = _counts(quantizer["num_levels_per_group"]), int(quantizer["num_groups"])
        padding = setting(down, "pad_mode", "reflect").replace("zeros", "constant")
        require(padding in ("constant", "reflect", "replicate"), "its padding is unknown")
        encoding = _shape(down, "down_sample_rates", codebooks * len(levels), 7, padding)
        decoding = _shape(up, "up_sample_rates", codebooks * len(levels), 3, None)
        frame, sample_rate = math.prod(decoding.rates), int(values["sample_rate"])
        require(
            frame == math.prod(encoding.rates) and 4000 <= sample_rate <= 192000, "its rates do not agree"
        )
        with init_empty_weights():
            encoder, decoder = Encoder(encoding), Decoder(decoding)
        networks = nn.ModuleDict({"audio_encoder": encoder, "audio_decoder": decoder})
        # The rest of the archive is what trained it.
        tensors = {name: each for name, each in archive.tensors().items() if name.split(".")[0] in networks}
        load_weights(networks, fold_weight_norm(tensors), str(path))
    networks.to(device, torch.float32)
    # A GPU is far ahead of the decoder in float32 already.
    decoder.quicken(dtype or (fast_precision(device) if device.type == "cpu" else torch.float32))
    return NanoCodec(encoder, decoder, torch.tensor(levels, device=device), codebooks, sample_rate, frame)


def _shape(values: dict[str, Any], rates: str, latent: int, last_kernel: int, padding: str | None) -> Shape:
    activation = setting(values, "activation", "lrelu")
    require(activation in ("lrelu", "half_snake"), "its activation is unknown")
    channels, first, last = _counts(
        [values["base_channels"], values.get("in_kernel_size", 7), values.get("out_kernel_size", last_kernel)]
    )
    kernels = _counts(values.get("resblock_kernel_sizes", (3, 7, 11)))
    dilations = _counts(values.get("resblock_dilation_sizes", (1, 3, 5)))
    snaky = activation == "half_snake"
    return Shape(latent, channels, _counts(values[rates]), (first, last), kernels, dilations, snaky, padding)


def _counts(values: Any) -> list[int]:
    require(
        0 < len(values) <= 8 and all(type(each) is int and 0 < each <= 4096 for each in values),
        "a size is absurd",
    )
    return list(values)
