"""Records what nemo-toolkit 3.0.0 computes on small random models, for tests/engines/magpie.

Run it with a Python that has NeMo: see docs/development/models.md. The weights are not stored, since
`nemo_archives.weight` makes them again from their names and shapes.
"""

import json
import tempfile
from pathlib import Path

import nemo_archives as archives
import numpy as np
import torch
from nemo.collections.tts.models import AudioCodecModel, MagpieTTSModel
from omegaconf import OmegaConf

OUT = Path(__file__).parents[1] / "tests" / "engines" / "magpie" / "recorded"
VOICE_STEPS, VOICE, STEPS = 7, 3, 6
# What Tenuto is given, then what NeMo is given if that differs: it does not expand numbers or choose readings.
TEXTS = [
    ("en", "Hello world, this is a test of the thing.", None),
    ("en", "“Don't measure the well-known church bird!”", None),
    ("en", "Jones's airports (the cat's, and the boy's dogs); you will quiz?", None),
    ("en", "The blarghle is $5.", "The blarghle is five dollars."),
    ("en", "I will read the book.", "I will |ˈ ɹ i d| the book."),
    ("en", 'A [tomato]{ipa="təˈmɑtoʊ"} test.', "A |t ə ˈ m ɑ t o ʊ| test."),
    ("zh", "你好，世界！", None),
    ("zh", "他说：“我们用GPT买绿色的马。”", None),
    ("zh", "3个银行很好吗？", "三个银行很好吗？"),
    ("zh", "银[行]{pinyin=xing2}。", "银形。"),
]


def randomised(model):
    trained = [name for name, _ in model.named_parameters() if not name.startswith("_codec_model")]
    tensors = model.state_dict()
    return tensors | {name: archives.weight(name, tensors[name].shape) for name in trained}


def build_codec(folder, real=False):
    codec = AudioCodecModel(OmegaConf.create(archives.codec_config(real)))
    codec.load_state_dict(randomised(codec))
    codec.save_to(str(folder / "codec.nemo"))
    return codec.eval()


def build_model(folder, stacking, real=False):
    for name, text in archives.FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    config = archives.model_config(stacking, folder / "codec.nemo", f"{folder}/", real)
    model = MagpieTTSModel(OmegaConf.create(config))
    voices = archives.voices(217 if real else VOICE_STEPS, config["embedding_dim"])
    model.load_state_dict(archives.never_ending(randomised(model)) | voices)
    return model.eval()


def generate(model, tokens, frames):
    model.inference_parameters.max_decoder_steps = frames
    batch = {"text": tokens, "text_lens": torch.tensor([tokens.shape[1]]), "speaker_indices": VOICE}
    state = model.create_chunk_state(batch_size=1)
    return model.generate_speech(
        batch, state, [True], True, use_cfg=True, use_local_transformer_for_inference=True
    ).predicted_codes


def record_codec(codec):
    codes, samples = (
        torch.randint(codec.codebook_size, (1, codec.num_codebooks, 5)),
        0.3 * torch.randn(1, 5000),
    )
    padded, length = codec.pad_audio(samples, torch.tensor([5000]), 1024)
    return {
        "codes": codes[0].T,
        "decoded": codec.decode(tokens=codes, tokens_len=torch.tensor([5]))[0][0],
        "samples": samples[0],
        "latents": codec.audio_encoder(audio=padded, audio_len=length)[0][0].T,
        "encoded": codec.encode(audio=samples, audio_len=torch.tensor([5000]))[0][0].T,
    }


def record_model(model, ids):
    stacking, tokens = model.frame_stacking_factor, torch.tensor([ids])
    mask = torch.ones_like(tokens, dtype=torch.bool)
    states = model.encoder(model.text_embedding(tokens), mask)["output"]
    codes = torch.randint(model.codebook_size, (1, model.num_audio_codebooks, STEPS * stacking))
    opened = torch.nn.functional.pad(codes, (stacking, -stacking), value=model.audio_bos_id)
    heard = model.embed_audio_tokens(opened, torch.tensor([STEPS * stacking]))[0]
    voice = model.get_baked_context_embeddings_batch(1, VOICE)[0]
    prior = torch.cat([torch.ones(1, VOICE_STEPS, len(ids)), 0.01 + torch.rand(1, STEPS, len(ids)) ** 4], 1)
    settings = model.inference_parameters
    priors = [
        prior if layer in settings.apply_prior_to_layers else None for layer in range(model.decoder.n_layers)
    ]
    rows = torch.ones(1, VOICE_STEPS + STEPS, dtype=torch.bool)
    logits, attention, out, _ = model.forward(torch.cat([voice, heard], 1), rows, states, mask, priors, None)
    nothing, first, silent, _, _ = model.prepare_dummy_cond_for_cfg(states, mask, voice, rows)
    unconditional = model.forward(torch.cat([silent, heard], 1), rows, nothing, first, None, None)[0]
    watched = [attention[at]["cross_attn_probabilities"][0] for at in settings.estimate_alignment_from_layers]

    lengths = {"text_lens": [len(ids), 9], "audio_codes_lens": [STEPS * stacking, 3]}
    batch = {"text": tokens.repeat(2, 1), "audio_codes": codes.repeat(2, 1, 1)}
    losses = model.process_batch(batch | {name: torch.tensor(each) for name, each in lengths.items()})
    recorded = {
        "tokens": tokens[0],
        "states": states[0],
        "codes": codes[0].T,
        "prior": prior[0],
        "logits": logits[0, VOICE_STEPS:],
        "unconditional": unconditional[0, VOICE_STEPS:],
        "attention": torch.cat(watched, 1).mean(1)[0, VOICE_STEPS:],
        "local": model._lt_helper.compute_logits(out[:, VOICE_STEPS:], codes)[0],
        "losses": torch.stack([losses["codebook_loss"], losses["local_transformer_loss"]]),
    }
    settings.temperature, settings.apply_attention_prior = 0.0, False
    return recorded | {"greedy": generate(model, tokens, 12)[0].T}


def shapes(model):
    return {name: list(each.shape) for name, each in model.named_parameters() if "_codec_model" not in name}


@torch.no_grad()
def main():
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as name:
        codec = build_codec(Path(name))
        arrays, facts = {"codec": record_codec(codec)}, {"shapes": {"codec": shapes(codec)}}
        for stacking in (1, 2):
            model = build_model(Path(name), stacking)
            tokenizers = {"en": "english_phoneme", "zh": "mandarin_phoneme"}
            facts["ids"] = {
                ours: [*model.tokenizer.encode(theirs or ours, tokenizers[language]), model.eos_id]
                for language, ours, theirs in TEXTS
            }
            facts["shapes"][str(stacking)] = shapes(model)
            arrays[str(stacking)] = record_model(model, facts["ids"][TEXTS[0][1]])
    OUT.mkdir(exist_ok=True)
    flat = {f"{part}/{key}": value.numpy() for part, each in arrays.items() for key, value in each.items()}
    np.savez_compressed(OUT / "nemo.npz", **flat, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8))


if __name__ == "__main__":
    main()
