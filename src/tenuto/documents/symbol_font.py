"""Fonts that draw signs in the place of letters. In Symbol, "m" is μ."""

import re

_PRIVATE = 0xF000  # Windows moves such a font's codes this far up
_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_SIGNS = dict(enumerate(_LOW, 0x20)) | dict(enumerate(_HIGH, 0xA1))

PRIVATE_SIGNS = {_PRIVATE + code: sign for code, sign in _SIGNS.items()}
_SYMBOL = _SIGNS | PRIVATE_SIGNS
_PICTURES = {code: chr(_PRIVATE + code) for code in _SIGNS if code != 0x20}  # so they are reported, not said


def table_of(font: str) -> dict[int, str] | None:
    """What a font makes of each character, for `str.translate`. None for an ordinary font."""
    name = re.sub(r"^[a-z]{6}\+|[^a-z]", "", font.lower())
    if name in ("symbol", "symbolmt", "symbolregular", "standardsymbolsl", "standardsymbolsps"):
        return _SYMBOL
    return _PICTURES if name.startswith(("wingdings", "webdings", "zapfdingbats")) else None
