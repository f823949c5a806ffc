"""From written text to sentences of pronounced units."""

from tenuto.language.detection import detect
from tenuto.language.pronunciation import pronounce

__all__ = ["detect", "pronounce"]
