"""The YAML or TOML block that opens a Markdown file."""

import json
import re
from typing import NamedTuple

from tenuto.errors import InputError

MAX_CHARACTERS = 100_000

_BLOCK = re.compile(
    r"(?P<fence>---|\+\+\+)[ \t]*+\r?\n"
    r"(?P<body>(?:[ \t]*+(?:#.*+)?\r?\n)*+(?:[\"']?[\w.-]++[\"']? *+[:=]|\[[\w.]++\]).*+\n"
    r"(?:(?!(?:(?P=fence)|\.\.\.)[ \t\r]*+$).*+\n)*+)(?:(?P=fence)|\.\.\.)[ \t\r]*+$",
    re.MULTILINE,
)
_NAMES = {"title": "title", "author": "author", "authors": "author", "voice": "voice"}
_KEY = re.compile(r"^[\"']?([\w.-]++)[\"']? *+[:=]", re.MULTILINE)
_PROSE = re.compile(
    r"^(?![\w\"'-][\w\"' .-]*+:|[\s#\]}]|- )", re.MULTILINE
)  # a line that YAML has no use for
# People write "title: Dune: Part Two" and "author: @ann", for which YAML wants quotes.
_UNQUOTED = re.compile(
    r"^([\w-]++:)[ \t]*+((?![\s\"'\[{|>&!#])(?:.*: .*|[@`%*].*|.*:$)|(?<=:)[^\s\"'\[{].*"
    r"|(?:\[[^\]\n]*+\]|\"[^\"\\\n]*+\") *+[^\s#,\]\"].*)",
    re.MULTILINE,
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class FrontMatter(NamedTuple):
    fence: str  # "---" for YAML, "+++" for TOML
    body: str  # between the fences
    end: int
    fields: dict[str, str]  # whichever of "title", "author" and "voice" it has, each as one line


def find(text: str, source: str = "the text") -> FrontMatter | None:
    """Prose between two rules is not front matter. A block that plainly is, and does not parse, is refused."""
    if not (block := _BLOCK.match(text)):
        return None
    fence, body = block["fence"], block["body"]
    keys = _KEY.findall(body)
    is_plain = any(key.lower() in _NAMES for key in keys)
    is_prose = fence == "---" and _PROSE.search(body.rstrip())
    if not is_plain and (is_prose or not any(map(str.islower, keys))):  # "Ann: Hello."
        return None
    try:
        if len(body) > MAX_CHARACTERS:
            raise _Invalid(0, f"is over {MAX_CHARACTERS:,} characters; shorten it")
        values = _yaml(body) if fence == "---" else _toml(body)
    except _Invalid as invalid:
        if is_prose or not is_plain:
            return None
        line, cause = invalid.args
        raise InputError(f"{source}, line {line + 2}: the front matter {cause}") from None
    fields = {_NAMES[key.lower()]: _line(value) for key, value in reversed(values.items())}
    return FrontMatter(fence, body, block.end(), fields)


class _Invalid(Exception):
    """Holds the index of the line, and the cause with its mend."""


def _yaml(body: str) -> dict[str, object]:
    """Only the tree of nodes is made: nothing is run, no alias is copied, and `1984` and `No` stay text."""
    import yaml

    quoted = _UNQUOTED.sub(lambda line: "{} '{}'".format(line[1], line[2].strip().replace("'", "''")), body)
    try:
        try:
            root = yaml.compose(body, yaml.BaseLoader)
        except yaml.YAMLError:
            root = None
        if not isinstance(root, yaml.MappingNode):
            root = yaml.compose(quoted, yaml.BaseLoader)
    except RecursionError:
        raise _Invalid(0, "is nested too deeply; flatten it") from None
    except (
        yaml.YAMLError,
        ValueError,
        OverflowError,
    ) as error:  # the last two are of escapes such as \U99999999
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise _Invalid(mark.line if mark else 0, "is not valid YAML; mend its quotes or indents") from None
    if not isinstance(root, yaml.MappingNode):
        raise _Invalid(0, "is not valid YAML; write each field as `name: value`")

    def value(node: yaml.Node, is_item: bool = False) -> object:
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return "" if is_item else [value(item, True) for item in dict.fromkeys(node.value)]
        names = (item for key, item in node.value if key.value == "name")
        return next((name.value for name in names if isinstance(name, yaml.ScalarNode)), "")

    named = ((key.value, node) for key, node in root.value if isinstance(key, yaml.ScalarNode))
    nodes = {key.lower(): node for key, node in named if key.lower() in _NAMES}
    return {key: value(node) for key, node in nodes.items()}


def _toml(body: str) -> dict[str, object]:
    import tomllib

    try:
        table = tomllib.loads(body, parse_float=str)
    except RecursionError:
        raise _Invalid(0, "is nested too deeply; flatten it") from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise _Invalid(int(line[1]) - 1 if line else 0, 'is not valid TOML; write `name = "value"`') from None
    return {key: value for key, value in table.items() if key.lower() in _NAMES}


def _line(value: object) -> str:
    """Several authors are parted by commas, and each may be a table with a name."""
    items = (item.get("name", "") if isinstance(item, dict) else item for item in _listed(value))
    text = ", ".join(filter(None, dict.fromkeys(map(str, items))))
    # JSON's escapes, which YAML takes, write a rare character as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def write(fields: dict[str, str]) -> str:
    """As YAML, of which JSON's strings are a part."""
    lines = (f"{name}: {json.dumps(_line(text), ensure_ascii=False)}" for name, text in fields.items())
    return "\n".join(["---", *lines, "---"])
