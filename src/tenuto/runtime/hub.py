"""Files from the Hugging Face hub, the only host that Tenuto contacts."""

import hashlib
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from tenuto.errors import InputError, TenutoError

_KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
_MAGPIE = "nvidia/magpie_tts_multilingual_357m"
_NANOCODEC = "nvidia/nemo-nano-codec-22khz-1.89kbps-21.5fps"

# The default models, which a change upstream must not change. A model that the user names follows its main branch.
REVISIONS = {
    _KOKORO: "1939ad2a8e416c0acfeecc08a694d14ef25f2231",
    _MAGPIE: "446bff55e1fe3d3aa29c771574e7d2b0fa322990",  # v2607
    _NANOCODEC: "fc00890b604aa2de298d2641ffc6c5f6caf8c4d7",
    "FunAudioLLM/CosyVoice2-0.5B": "eec1ae6c79877dbd9379285cf8789c9e0879293d",
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
# SHA-256 at those revisions. A cache with no symbolic links, as on Windows, does not record it.
CHECKSUMS = {
    (_KOKORO, "onnx/model.onnx"): "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb",
    (_MAGPIE, "magpie_tts_multilingual_357m.nemo"): (
        "ec675fa8c02b9c1d5382c5c2b5a6acec6492c1e8344866c07cf3892185d18953"
    ),
    (_NANOCODEC, "nemo-nano-codec-22khz-1.89kbps-21.5fps.nemo"): (
        "28c2518de3e3d5a2c7d9bca40a7ebc0644eb76c60b890970365325bdd8e9f099"
    ),
}
_SHA256 = re.compile("[0-9a-f]{64}")


def fetch(repository: str, file: str) -> Path:
    """A file that is already on disk is used as it is, with no request.

    If a pinned revision cannot be had, a copy of the main branch on disk serves in its place.
    """
    from huggingface_hub import errors

    name, revision = f"{repository}/{file}", REVISIONS.get(repository)
    try:
        return _cached(repository, file, revision) or _download(repository, file, revision)
    except TenutoError:
        raise
    except errors.GatedRepoError as error:  # which is a kind of RepositoryNotFoundError
        raise InputError(
            f"{repository} is gated; accept its terms on the hub, and run `hf auth login`"
        ) from error
    except (
        errors.HFValidationError,
        errors.RepositoryNotFoundError,
        errors.RemoteEntryNotFoundError,
    ) as error:
        raise InputError(f"{name} is neither on the hub nor on this disk; check the name") from error
    except Exception as error:  # the client lets its transports' own exceptions through
        if revision and (other := _cached(repository, file, None)):
            return other
        if isinstance(error, OSError) and error.errno:
            raise TenutoError(f"cannot store {name}: {error.strerror}; make room, or set HF_HOME") from error
        raise TenutoError(
            f"cannot download {name} ({cause_of(error)}); check the connection and run again"
        ) from error


def cached(repository: str, file: str) -> Path | None:
    """A copy on disk, of the pinned revision or else of the main branch. It makes no request."""
    from huggingface_hub import errors

    with suppress(errors.HFValidationError):
        return _cached(repository, file, REVISIONS.get(repository)) or _cached(repository, file, None)
    return None


def cause_of(error: Exception) -> str:
    """The first sentence of a library's message, which may run to pages."""
    return str(error).strip().partition("\n")[0].partition(". ")[0][:200] or type(error).__name__


def check(path: Path) -> None:
    """Refuses a damaged download, and removes it so that the next run fetches it afresh."""
    for (repository, file), checksum in CHECKSUMS.items():
        if path.match(f"models--{repository.replace('/', '--')}/snapshots/{REVISIONS[repository]}/{file}"):
            return _verify(path, checksum)
    # The cache names a file by its checksum, but compares the two only for Xet downloads, which it keeps elsewhere.
    if (blob := path.resolve()).parent.name == "blobs":
        _verify(path, blob.name)


def _cached(repository: str, file: str, revision: str | None) -> Path | None:
    import huggingface_hub

    found = huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _download(repository: str, file: str, revision: str | None) -> Path:
    import huggingface_hub

    path = Path(huggingface_hub.hf_hub_download(repository, file, revision=revision))
    if not path.is_symlink() and (repository, file) not in CHECKSUMS:  # only now can its checksum be known
        address = huggingface_hub.hf_hub_url(repository, file, revision=revision)
        _verify(path, huggingface_hub.get_hf_file_metadata(address).etag or "")
    return path


def _verify(path: Path, checksum: str) -> None:
    if _SHA256.fullmatch(checksum) and not _is_whole(path, checksum):
        path.resolve().unlink()
        raise TenutoError(f"the download of {path.name} was damaged and has been removed; run again")


def _is_whole(path: Path, checksum: str) -> bool:
    """A large file's checksum is the hash of its contents, and a small one's is git's, which counts a header too."""
    for header in (b"", b"blob %d\0" % path.stat().st_size):
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, partial(hashlib.sha256, header)).hexdigest() == checksum:
                return True
    return False
