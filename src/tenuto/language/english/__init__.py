"""The English front end: text normalisation, then G2P."""

from collections.abc import Sequence

from tenuto.language.english.ipa import from_ipa
from tenuto.language.reading import Reading

__all__ = ["from_ipa", "read"]


def read(text: str, *, british: bool = False, given: Sequence[Reading] = ()) -> list[Reading]:
    """One Reading for each written word of a sentence. Punctuation and other scripts are left uncovered.

    `given` readings keep their sounds, and are joined to whatever else belongs to their written words.
    """
    from tenuto.language.english.g2p import read_sentence  # compiles the rules

    return read_sentence(text, british, given)
