"""A cover as JPEG or PNG, the only kinds that all players show."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

from tenuto.audio.tags import image_kind
from tenuto.errors import InputError

_CONVERTED = ("GIF", "WEBP", "BMP", "TIFF")
_MAX_BYTES = 16 << 20
_MAX_PIXELS = 40_000_000


def usable(image: bytes) -> bytes:
    """Empty if it cannot be read as a picture."""
    if not image or image_kind(image):
        return image
    from PIL import Image

    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore"),
        Image.open(io.BytesIO(image), formats=_CONVERTED) as picture,
    ):
        if picture.width * picture.height <= _MAX_PIXELS:
            page = Image.new("RGB", picture.size, "white")
            page.paste(layer := picture.convert("RGBA"), mask=layer)
            page.save(file := io.BytesIO(), "JPEG", quality=90)
            return file.getvalue()
    return b""


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            image = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the cover ({error.strerror}); check its name") from None
    if len(image) > _MAX_BYTES:
        raise InputError(f"{path}: the cover is over {_MAX_BYTES >> 20} MB; save it smaller")
    if not (cover := usable(image)):
        raise InputError(f"{path}: the cover cannot be read as a picture; save it as a JPEG or PNG file")
    return cover
