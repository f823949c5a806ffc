"""The options of `tenuto serve`."""

from argparse import ArgumentParser


def add_options(serve: ArgumentParser) -> None:
    add = serve.add_argument
    add("--port", type=int, default=8880, metavar="N", help="8880 by default; 0 takes any free one")
    add("--host", default="127.0.0.1", help="any address but loopback needs a key in TENUTO_API_KEY")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients reach it, as through a proxy; needs the key too",
    )
    add(
        "--allow-origin",
        action="append",
        default=[],
        metavar="URL",
        help="a site whose pages may call the API from a browser, such as http://localhost:8000",
    )
    add(
        "--wyoming",
        nargs="?",
        const="10200",
        metavar="[ADDRESS:]PORT",
        help="also answers Home Assistant, with no key; at 127.0.0.1:10200 by default",
    )
    add("--voice", help="for requests that ask for alloy or for none; by default, one for the language")
    add("--lexicon", metavar="FILE", help="pronunciations for names, applied to every text")
    add("--renderer", help="for kokoro: distilled (default), or published, its own much slower decoder")
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add(
        "--no-cache", action="store_true", help="keep no takes for the studio either; the API never keeps any"
    )
