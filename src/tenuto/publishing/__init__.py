"""Turns a narration into finished files: one file, a file a chapter, or a read-along book."""

from tenuto.publishing.output import Output
from tenuto.publishing.publisher import publish
from tenuto.publishing.results import AudioFile, Narration, Published

__all__ = ["AudioFile", "Narration", "Output", "Published", "publish"]
