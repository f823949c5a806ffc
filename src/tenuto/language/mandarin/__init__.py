"""The Mandarin front end: text normalisation, word segmentation and G2P."""

from tenuto.language.mandarin.g2p import read
from tenuto.language.mandarin.syllables import from_pinyin

__all__ = ["from_pinyin", "read"]
