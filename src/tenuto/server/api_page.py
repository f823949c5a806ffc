"""The OpenAPI page. Its files come from this server, where FastAPI's own page loads them from another site."""

from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Response

router = APIRouter(include_in_schema=False)

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tenuto's API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="api"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
"""
# Its player would ask for the audio again, with GET, so it is given what has already come.
_START = """let sound;
SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#api",
  validatorUrl: null,
  tryItOutEnabled: true,
  responseInterceptor(response) {
    if (response.data instanceof Blob) sound = URL.createObjectURL(response.data);
    return response;
  },
});
new MutationObserver(() => {
  for (const player of document.querySelectorAll("audio")) if (sound && player.src !== sound) player.src = sound;
}).observe(document.body, { childList: true, subtree: true });
"""


@router.get("/docs")
def page() -> Response:
    return Response(_PAGE, media_type="text/html")


@router.get("/docs/{name}")
def asset(name: Literal["start.js", "swagger-ui-bundle.js", "swagger-ui.css"]) -> Response:
    content = _START if name == "start.js" else (files("fastapi_offline") / "static" / name).read_bytes()
    return Response(content, media_type="text/css" if name.endswith(".css") else "text/javascript")
