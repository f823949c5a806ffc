"""MagpieTTS and NanoCodec archives with random weights, for the recorder, the tests and the benchmark.

It imports neither NeMo nor Tenuto, so that it runs beside either.
"""

import io
import math
import tarfile
import zlib

import numpy as np
import torch
import yaml

_MODULES = "nemo.collections.tts.modules.audio_codec_modules."
_LOSSES = "nemo.collections.tts.losses.audio_codec_loss."
_TOKENIZERS = "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers."
_G2P = "nemo.collections.tts.g2p.models."

_ENGLISH = """;;; a few words, in the published dictionary's form
A ˈʌ|A(1) ˈeɪ|AIRPORT ˈɛɹˌpɔɹt|AND ənd|BIRD ˈbɝd|BOOK ˈbʊk|BOY ˈbɔɪ|CAFÉ kəˈfeɪ|CAT ˈkæt|CHURCH ˈtʃɝtʃ|DOG ˈdɑɡ
DOLLARS ˈdɑlɚz|DON'T ˈdoʊnt|FIVE ˈfaɪv|HELLO həˈloʊ|I ˈaɪ|IS ˈɪz|JONES ˈdʒoʊnz|KNOWN ˈnoʊn|LEAD ˈlɛd|LEAD(1) ˈlid
MEASURE ˈmɛʒɚ|OF ˈʌv|QUIZ ˈkwɪz|READ ˈɹɛd|READ(1) ˈɹid|SIX ˈsɪks|TEST ˈtɛst|THE ðə|THING ˈθɪŋ|THIS ˈðɪs|TO ˈtu
TOMATO təˈmeɪˌtoʊ|WELL ˈwɛl|WILL ˈwɪl|WORLD ˈwɝld|YOU ˈju|C3PO ˈsiˈθɹiˈpiˈoʊ|'TIS ˈtɪz|!BANG ˈbæŋ
"""
_MANDARIN = """;;; a few syllables
NI n i|HAO x au|WO w o|MEN m ə n|SHI ʂ i|JIE tɕ j e|YIN i n|HANG x a ŋ|XING ɕ i ŋ|SAN s a n|GE k ɤ|YONG j ʊ ŋ
LV l y|SE s ɤ|DE t ɤ|MA m a|MAI m ai|SHUO ʂ w o|TA tʰ a|HEN x ə n|ER ɚ|YI i|BAI p ai|QIAN tɕʰ j ɛ n
"""


def _entries(text, gap):
    return "".join(entry.replace(" ", gap, 1) + "\n" for entry in text.replace("\n", "|").split("|") if entry)


FILES = {
    "english.txt": _entries(_ENGLISH, "  "),
    "heteronyms.txt": "read\nlead\n",
    "spanish.txt": "HOLA  ˈola\nNIÑO  ˈniɲo\n",
    "german.txt": "Straße  ˈʃtʁaːsə\nüber  ˈyːbɐ\n",
    "mandarin.txt": _entries(_MANDARIN, "\t"),
    "speakers.json": '{"Jason": 1, "Aria": 0, "John": 2, "Leo": 3, "Sofia": 4}',
}


def codec_config(real=False):
    levels, groups = ([8, 7, 6, 6], 8) if real else ([8, 7], 3)
    latent = len(levels) * groups
    return {
        "sample_rate": 22050,
        "samples_per_frame": 1024,
        "loss_resolutions": [[32, 8, 32]],
        "mel_loss_dims": [5],
        "commit_loss_scale": 0.0,
        "generator_loss": {"_target_": _LOSSES + "GeneratorSquaredLoss"},
        "discriminator_loss": {"_target_": _LOSSES + "DiscriminatorSquaredLoss"},
        "audio_encoder": {
            "_target_": _MODULES + "HiFiGANEncoder",
            "down_sample_rates": [2, 2, 4, 8, 8],
            "encoded_dim": latent,
            "base_channels": 24 if real else 2,
            "activation": "lrelu",
            "pad_mode": "replicate",
        },
        "audio_decoder": {
            "_target_": _MODULES + "CausalHiFiGANDecoder",
            "up_sample_rates": [8, 8, 4, 2, 2],
            "input_dim": latent,
            "base_channels": 864 if real else 96,
            "activation": "half_snake",
            "output_activation": "clamp",
            "pad_mode": "zeros",
        },
        "vector_quantizer": {
            "_target_": _MODULES + "GroupFiniteScalarQuantizer",
            "num_groups": groups,
            "num_levels_per_group": levels,
        },
    }


def model_config(stacking, codec, place="nemo:", real=False):
    """Shaped like v2607 with stacking, and like v2602 without. `place` goes before each dictionary's name."""
    width, heads = (768, 12) if real else (32, 4)
    stack = {"d_model": width, "d_ffn": 4 * width, "sa_n_heads": heads, "is_causal": True, "p_dropout": 0.1}
    stack |= {
        "apply_norm_out": True,
        "use_learnable_pos_emb": True,
        "max_length_causal_mask": 2048 if real else 320,
    }
    cross = {"has_xattn": True, "xa_d_memory": width, "xa_n_heads": 1, "xa_d_head": 128 if real else 16}

    def ipa(name, locale, padded=True, **g2p):
        g2p |= {"_target_": _G2P + "i18n_ipa.IpaG2p", "phoneme_dict": f"{place}{name}.txt", "locale": locale}
        g2p |= {"phoneme_probability": 1.0, "ignore_ambiguous_words": False, "use_chars": True}
        tokenizer = {"_target_": _TOKENIZERS + "IPATokenizer", "locale": locale, "apostrophe": True}
        return tokenizer | {"pad_with_space": padded, "g2p": g2p}

    pinyin = {"_target_": _G2P + "zh_cn_pinyin.ChineseG2p", "phoneme_dict": place + "mandarin.txt"}
    pinyin |= {
        "word_segmenter": "jieba",
        "phoneme_prefix": "",
        "phoneme_case": "lower",
        "ascii_letter_case": "upper",
    }
    return {
        "model_type": "decoder_ce",
        "codecmodel_path": str(codec),
        "embedding_dim": width,
        "frame_stacking_factor": stacking,
        "prior_end_step": 0,
        "prior_scaledown_start_step": 0,
        "prior_scaling_factor": None,
        "local_transformer_type": "autoregressive",
        "local_transformer_n_layers": stacking,
        "local_transformer_n_heads": heads if stacking > 1 else 1,
        "local_transformer_hidden_dim": width if stacking > 1 else 256 if real else 16,
        "encoder": stack | {"n_layers": 6 if real else 2, "kernel_size": 3},
        "context_encoder": stack | {"n_layers": 1, "kernel_size": 3},
        "decoder": stack | cross | {"n_layers": 12 if real else 3, "kernel_size": 1},
        "inference_parameters": {
            **({"temperature": 0.6, "cfg_scale": 2.5, "history_len_heuristic": 1} if real else {}),
            "topk": 80 if real else 20,
            "attention_prior_lookahead_window": 6,
            "apply_prior_to_layers": list(range(2, 11)) if real else [1, 2],
            "estimate_alignment_from_layers": [4, 5, 8, 9] if real else [0, 2],
        },
        "text_tokenizers": {
            "english_phoneme": ipa("english", "en-US", False, heteronyms=place + "heteronyms.txt"),
            "spanish_phoneme": ipa("spanish", "es-ES"),
            "german_phoneme": ipa("german", "de-DE", grapheme_case="mixed", grapheme_prefix="#"),
            "mandarin_phoneme": {
                "_target_": _TOKENIZERS + "ChinesePhonemesTokenizer",
                "pad_with_space": True,
                "g2p": pinyin,
            },
        },
    }


def voices(steps, width):
    return {
        "_baked_embedding_T": torch.tensor(steps),
        "_baked_embedding_D": torch.tensor(width),
        "baked_context_embedding_len": torch.full((5,), steps),
        "baked_context_embedding.weight": weight("baked_context_embedding.weight", (5, steps * width)),
    }


def weight(name, shape):
    """A function of the name alone. NeMo's own initial weights are so small that they hide mistakes."""
    # NumPy promises that this older generator's stream never changes.
    values = torch.from_numpy(np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)).float()
    if name.endswith("original0"):
        return (1 + 0.1 * values) * (0.3 if "skip_conv" in name or "decoder.post_conv" in name else 1.0)
    if "norm" in name or name.endswith("alpha"):
        return 1 + 0.1 * values
    if name.endswith("bias"):
        return 0.1 * values
    if "embedding" in name:
        return values * (0.3 if "position" in name else 1.0)
    return values * (4 if "q_net" in name else 1) / math.sqrt(math.prod(shape[1:]))


def never_ending(tensors):
    """Random heads would end a chunk at random."""
    classes = len(tensors["audio_embeddings.0.weight"])
    for name, tensor in tensors.items():
        if name.startswith(("final_proj", "local_transformer_out")) and name.endswith("bias"):
            tensor.view(-1, classes)[:, classes - 7] = -50
    return tensors


def members(config, tensors):
    weights = io.BytesIO()
    torch.save(tensors, weights)
    texts = {"model_config.yaml": yaml.safe_dump(config, sort_keys=False), **FILES}
    return [
        *((name, text.encode()) for name, text in texts.items()),
        ("model_weights.ckpt", weights.getvalue()),
    ]


def write(path, named, mode="w"):
    with tarfile.open(path, mode) as tar:
        for name, data in named:
            member = tarfile.TarInfo("./" + name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return path
