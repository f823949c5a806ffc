"""Reads NVIDIA's MagpieTTS archive into our own configuration and network."""

import json
from pathlib import Path
from typing import Any

from tenuto.engines.magpie import vocabulary
from tenuto.engines.magpie.config import SPECIALS, Config, Decoding, Stack
from tenuto.engines.magpie.folder import Checkpoint, network_of
from tenuto.engines.magpie.nemo_archive import NemoArchive, open_archive, require, setting

# Only training, or making a new voice, uses these.
_UNUSED = (
    "_codec_model.",
    "_speaker_verification_model.",
    "alignment_encoder.",
    "context_encoder.",
    "context_text_embedding.",
)
# As NeMo 3.0.0 reads an archive. It ignores `history_len_heuristic`, whose published value, 1, carries no word.
_DECODING = {
    "temperature": "temperature",
    "cfg_scale": "guidance",
    "topk": "top_k",
    "max_decoder_steps": "most_frames",
    "attention_prior_lookahead_window": "reach",
    "lookahead_window_size": "reach",  # its name in older archives
    "apply_prior_to_layers": "prior_layers",
    "estimate_alignment_from_layers": "alignment_layers",
}
_SHORT_CHUNK = 17  # NeMo's prior is flat up to 35 tokens, of which half are history


def load(path: Path) -> Checkpoint:
    with open_archive(path, "a MagpieTTS model") as archive:
        values = archive.config
        require(values["model_type"] == "decoder_ce", "its model_type is not decoder_ce")
        require(not values.get("vector_quantizer"), "it regroups its codec's codes")
        tensors = {
            name: tensor
            for name, tensor in archive.tensors().items()
            if not name.startswith(_UNUSED) and not name.endswith(".causal_mask")
        }
        require("baked_context_embedding.weight" in tensors, "it has no baked voices")
        steps, width = int(tensors.pop("_baked_embedding_T")), int(tensors.pop("_baked_embedding_D"))
        lengths = tensors.pop("baked_context_embedding_len").tolist()
        require(set(lengths) == {steps} and width == values["embedding_dim"], "its voices differ in shape")

        stacking, decoder = values.get("frame_stacking_factor", 1), values["decoder"]
        heads = sum(name.startswith("audio_embeddings.") for name in tensors)
        size = len(tensors["audio_embeddings.0.weight"]) - SPECIALS
        specials = values.get("forced_audio_bos_id", size), values.get("forced_audio_eos_id", size + 1)
        require(specials == (size, size + 1), "it has the old layout of special codes")
        config = Config(
            tokens=len(tensors["text_embedding.weight"]),
            encoder=_stack(values["encoder"]),
            decoder=_stack(decoder),
            local=_local(values, heads),
            cross_heads=decoder["xa_n_heads"],
            cross_width=decoder.get("xa_d_head") or width // decoder["xa_n_heads"],
            codebooks=heads // stacking,
            codebook_size=size,
            stacking=stacking,
            voices=_voices(archive, len(lengths)),
            voice_steps=steps,
            decoding=_decoding(values.get("inference_parameters") or {}),
            dropout=float(decoder.get("p_dropout", 0)),
            details={"codec": setting(values, "codecmodel_path")},
        )
        return Checkpoint(network_of(config, tensors, str(path)), vocabulary.read(archive, config.tokens))


def _stack(values: dict[str, Any]) -> Stack:
    return Stack(
        layers=values["n_layers"],
        width=values["d_model"],
        hidden=values["d_ffn"],
        heads=values["sa_n_heads"],
        kernel=values["kernel_size"],
        causal=bool(values.get("is_causal", True)),
        positions=values.get("max_length_causal_mask", 4096),
        normed=bool(values.get("apply_norm_out", False)),
    )


def _local(values: dict[str, Any], heads: int) -> Stack | None:
    kind = setting(values, "local_transformer_type", "none").lower()
    require(kind in ("none", "autoregressive"), "its local transformer is not autoregressive")
    if kind == "none":
        return None
    width = int(values.get("local_transformer_hidden_dim", 256))
    layers, attending = (
        values.get("local_transformer_n_layers", 2),
        values.get("local_transformer_n_heads", 1),
    )
    return Stack(layers, width, 4 * width, attending, positions=heads + 2, normed=False)


def _decoding(values: dict[str, Any]) -> Decoding:
    given = {ours: values[theirs] for theirs, ours in _DECODING.items() if values.get(theirs) is not None}
    layers: dict[str, Any] = {
        key: tuple(map(int, value)) for key, value in given.items() if key.endswith("layers")
    }
    return Decoding(**given | layers, short_chunk=_SHORT_CHUNK)


def _voices(archive: NemoArchive, count: int) -> tuple[str, ...]:
    """By number, if the archive does not name them."""
    found = (name for name in reversed(archive.members) if name.endswith("speakers.json"))
    member = setting(archive.config, "speaker_map").removeprefix("nemo:")
    member = member if member in archive.members else next(found, "")
    numbers = json.loads(archive.read(member)) if member else {str(each): each for each in range(count)}
    require(sorted(numbers.values()) == list(range(count)), "its speaker map does not fit its voices")
    return tuple(sorted(numbers, key=numbers.__getitem__))
