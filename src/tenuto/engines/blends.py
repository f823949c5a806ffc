"""The syntax of a blend of voices: Kokoro-FastAPI's `af_bella(2)+af_sky(1)`, and hexgrad's `af_bella,af_sky`."""

import re
from collections.abc import Callable

from tenuto.errors import InputError

MAX_PARTS = 16
_MAX_CHARACTERS = 1000
_WEIGHT = re.compile(r"\d{1,6}(?:\.\d{0,20})?|\.\d{1,20}")
_EXAMPLE = "write it like viola(2)+celesta(1)"


def parse(text: str, is_name: Callable[[str], bool]) -> list[tuple[str, float]]:
    """Each voice with its share, which is negative if it is subtracted. A lone name has a share of 1.

    `is_name` keeps a name whole that has a sign or a bracket in it, as a path may.
    """
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"a voice's name has over {_MAX_CHARACTERS:,} characters; shorten it")
    terms = [(text, 1)] if is_name(_split(text)[0]) or is_name(text) else _terms(text, is_name)
    if len(terms) > MAX_PARTS:
        raise InputError(f"a blend has {len(terms)} voices; use at most {MAX_PARTS}")
    parts = []
    for term, sign in terms:
        name, weight = (term, "1") if is_name(term) else _split(term)
        if not name or not _WEIGHT.fullmatch(weight):
            raise InputError(f"the blend {text!r} is not understood at {term.strip()!r}; {_EXAMPLE}")
        parts.append((name, sign * float(weight)))
    if sum(weight for _, weight in parts) <= 0:
        raise InputError(f"the weights of the blend {text!r} leave no voice; make them add up to more than 0")
    # As in Kokoro-FastAPI, a subtracted voice counts towards the total too.
    total = sum(abs(weight) for _, weight in parts)
    return [(name, weight / total) for name, weight in parts]


def _terms(text: str, is_name: Callable[[str], bool]) -> list[tuple[str, int]]:
    terms = []
    for added in re.split(r"[+,](?![^()]{0,30}\))", text):
        first, *subtracted = re.split(r"-(?![^()]{0,30}\))", added)
        if is_name(_split(added)[0]) or not is_name(_split(first)[0]):  # its hyphens are only hyphens
            first, subtracted = added, []
        terms += [(first, 1), *((each, -1) for each in subtracted)]
    return terms


def _split(term: str) -> tuple[str, str]:
    """Its name, and its weight as written."""
    name, bracket, weight = term.strip().rpartition("(")
    if bracket and weight.endswith(")"):
        return name.strip(), weight[:-1].strip()
    return term.strip(), "1"
