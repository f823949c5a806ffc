"""Names the extra to install when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenuto.errors import TenutoError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TenutoError(
            f'{error.name} is not installed; in Tenuto\'s folder, run: pip install ".[{extra}]"'
        ) from error
