"""Whether the server is up, and the names of its models and voices."""

from fastapi import APIRouter, Request

from tenuto.server.guard import is_trusted
from tenuto.server.narrators import OPENAI
from tenuto.server.service import service_of

router = APIRouter()

_MODELS = ("tenuto", "tts-1", "tts-1-hd", "gpt-4o-mini-tts")


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health() -> dict[str, object]:
    """Needs no key, so it tells nothing else. The server answers only once it is warm."""
    return {"status": "ok"}


@router.get("/v1/models")
@router.get("/v1/audio/models")
async def models(request: Request) -> dict[str, object]:
    """Names for clients that offer a choice. Any other is taken too, since a name chooses nothing."""
    data = [await model(name) for name in (*_MODELS, service_of(request).narrators.engine)]
    # `models`, and `voices` below, are where Open WebUI and the clients of other local servers look.
    return {"object": "list", "data": data, "models": data}


@router.get("/v1/models/{name:path}")
async def model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "name": name, "created": 0, "owned_by": "tenuto"}


@router.get("/v1/voices")
@router.get("/v1/audio/voices")
def voices(request: Request) -> dict[str, object]:
    """If the server has a key and the request lacks it, only the built-in and stock voices."""
    narrators, trusted = service_of(request).narrators, is_trusted(request.scope)
    own = narrators.voices if trusted else narrators.public_voices
    data = [_voice(each.name, each.language, ", ".join(each.description)) for each in own.values()]
    for name, meanings in OPENAI.items() if trusted else ():
        meant = [each for each in meanings.values() if each in own]
        if name not in own:
            data.append(_voice(name, None, " or ".join(meant) or "the server's own voice"))
    return {"object": "list", "data": data, "voices": data}


def _voice(name: str, language: str | None, description: str) -> dict[str, object]:
    return {
        "id": name,
        "object": "audio.voice",
        "name": name,
        "language": language,
        "description": description,
    }
