"""The small Magpie that ships in the package. It reads Kokoro's phonemes, and Kokoro's renderer is its codec."""

from pathlib import Path

from tenuto.engines.magpie.config import Config
from tenuto.engines.magpie.mini import frame_codes, tokens
from tenuto.engines.magpie.mini.codec import KokoroCodec
from tenuto.errors import InputError

FOLDER = Path(__file__).with_name("model")


def parts(config: Config, device: str, progress: bool = False) -> tuple[tokens.Phonemes, KokoroCodec]:
    """Only the network goes to `device`: the renderer's CUDA path needs a library that the network does not."""
    if (config.tokens, config.codebooks, config.codebook_size) != (
        tokens.EOS + 1,
        frame_codes.CODEBOOKS,
        frame_codes.CODES,
    ):
        raise InputError("the model's tokens or codes are not Kokoro's; restore its config.json")
    return tokens.Phonemes(config.alphabet), KokoroCodec(progress)
