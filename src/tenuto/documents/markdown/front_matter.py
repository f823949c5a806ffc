"""The YAML or TOML block that opens a Markdown file."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, filterfalse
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
_SETTINGS = ("lexicon", "cast")  # only in lower case, since a play may open with "Cast: Ann, Bob"
_OF_VOICES = ("voice", "cast")  # their comments are kept. In another field, a # may be part of the text
_KEY = re.compile(r"^[\"']?([\w.-]++)[\"']? *+[:=]", re.MULTILINE)
_TABLE = re.compile(r"^\[([\w.]++)\]", re.MULTILINE)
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
_BARE = re.compile(r"\w[\w.()+-]*+(?: [\w.=()+-]++)*+")  # needs no quotes in YAML
# The lines under a YAML key, and a TOML value that may run over several.
_YAML_VALUE = r" *+:.*+\n(?:(?:(?:[ \t]*+|#.*+)\n)*+(?:[ \t]++\S|- ).*+\n)*+"
_TOML_VALUE = r" *+= *+(?:(?P<quotes>\"\"\"|''')(?s:.*?)(?P=quotes))?.*+\n"
_COMMENTED = re.compile(
    r"""(?:(?<!\w)(?:"(?:[^"\\]|\\.)*+"?|'[^']*+')|(?![ \t]++#)(?:[ \t]++|.))*+([ \t]++#.*)"""
)

Value = str | Mapping[str, str]


class FrontMatter(NamedTuple):
    fence: str  # "---" for YAML, "+++" for TOML
    body: str  # between the fences
    end: int
    fields: dict[str, str]  # whichever of "title", "author" and "voice" it has, each as one line
    lexicon: str  # the lines of a lexicon file
    cast: dict[str, str]  # for each speaker, a voice or a mark's attributes
    has_other_cast: bool  # whether the field holds anything else, such as a film's actors


def find(text: str, source: str = "the text") -> FrontMatter | None:
    """Prose between two rules is not front matter. A block that plainly is, and does not parse, is refused."""
    if not (block := _BLOCK.match(text)):
        return None
    fence, body = block["fence"], block["body"]
    keys = _KEY.findall(body) + (_TABLE.findall(body) if fence == "+++" else [])
    is_plain = any(map(_is_known, keys))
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
    lexicon, cast = _listed(values.pop("lexicon", "")), values.pop("cast", None)
    fields = {_NAMES[key.lower()]: _line(value) for key, value in reversed(values.items())}
    lines = (_line(line) for item in lexicon for line in str(item).split("\n"))
    # A list of names under `cast` is a film's, and no direction to Tenuto.
    named = {name: x for name, x in cast.items() if isinstance(x, str)} if isinstance(cast, dict) else {}
    roles = {_line(name): _line(value) for name, value in named.items()}
    has_other_cast = bool(cast) and cast != named
    return FrontMatter(fence, body, block.end(), fields, "\n".join(lines).strip(), roles, has_other_cast)


def _is_known(key: str) -> bool:
    return key.lower() in _NAMES or key in _SETTINGS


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
    nodes = {key.lower(): node for key, node in named if _is_known(key)}
    values = {key: value(node) for key, node in nodes.items()}
    if isinstance(cast := nodes.get("cast"), yaml.MappingNode):
        pairs = (pair for pair in cast.value if isinstance(pair[0], yaml.ScalarNode))
        values["cast"] = {name.value: role.value for name, role in pairs}
    return values


def _toml(body: str) -> dict[str, object]:
    import tomllib

    try:
        table = tomllib.loads(body, parse_float=str)
    except RecursionError:
        raise _Invalid(0, "is nested too deeply; flatten it") from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise _Invalid(int(line[1]) - 1 if line else 0, 'is not valid TOML; write `name = "value"`') from None
    return {key: value for key, value in table.items() if _is_known(key)}


def _line(value: object) -> str:
    """Several authors are parted by commas, and each may be a table with a name."""
    items = (item.get("name", "") if isinstance(item, dict) else item for item in _listed(value))
    text = ", ".join(filter(None, dict.fromkeys(map(str, items))))
    # JSON's escapes, which YAML takes, write a rare character as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def write(fields: Mapping[str, Value]) -> str:
    """As YAML. Empty fields are passed over."""
    return "".join(["---\n", *(line for field in fields.items() for line in _yaml_lines(*field)), "---"])


def with_fields(text: str, fields: Mapping[str, Value]) -> str:
    """Sets some fields, and removes those that are empty. Every other line stays as it was typed."""
    front = find(text)
    if front and front.has_other_cast and "cast" in fields:
        fix = "rename that field, or write each of its lines as `Name: voice`"
        raise InputError(f"the front matter's `cast` holds something other than voices; {fix}")
    fence, body = (front.fence, front.body) if front else ("---", "")
    for name, value in fields.items():
        key = f"[\"']?{name if name in _SETTINGS else f'(?i:{name})'}[\"']?"
        if fence == "---":
            pattern = re.compile(f"(?m)^{key}{_YAML_VALUE}")
            old = "".join(pattern.findall(body))
            lines = _yaml_lines(name, value)
            body = pattern.sub("", body) + "".join(_commented(lines, old) if name in _OF_VOICES else lines)
        else:  # the same key may stand in a table further down
            top, *tables = re.split(r"(?m)^(?=\[+[\w.\"' -]++\]+\s*$)", body)
            pattern, own = re.compile(f"(?m)^{key}{_TOML_VALUE}"), re.compile(rf"\[{key}\]").match
            old = "".join([*(each[0] for each in pattern.finditer(top)), *filter(own, tables)])
            lines = iter(_toml_line(name, value).splitlines(keepends=True))
            top = pattern.sub("", top) + "".join(_commented(lines, old) if name in _OF_VOICES else lines)
            body = "".join([top, *filterfalse(own, tables)])
    if front and not _KEY.search(body) and body.strip():  # comments alone would be read as headings
        body += "voice:\n" if fence == "---" else 'voice = ""\n'
    rest = text[front.end :] if front else f"\n\n{text}"
    changed = f"{fence}\n{body}{fence}{rest}" if body.strip() else rest.removeprefix("\n").removeprefix("\n")
    after = find(changed)
    found = {**after.fields, "lexicon": after.lexicon, "cast": after.cast} if after else {}
    if (body.strip() and not after) or any((found.get(x) or "") != (fields[x] or "") for x in fields):
        raise InputError("the front matter cannot be changed as it is written; edit it in the text")
    return changed


def _commented(lines: Iterator[str], old: str) -> Iterator[str]:
    """A field's new lines, with the comments of its `old` ones. Each stays with its key, or else goes last."""

    def key(line: str) -> str:
        name = re.match(r"""\s*+(?:"([^"]*+)"|'([^']*+)'|([^:=]*+))""", line)
        return "".join(name.groups("")).strip().casefold() if name else ""

    above: dict[str, list[str]] = {}
    beside: dict[str, str] = {}
    loose: list[str] = []
    for line in old.splitlines():
        comment = _COMMENTED.match(line)
        if line.lstrip().startswith("#"):
            loose.append(f"{line}\n")
        elif line.strip():
            above[key(line)], loose = above.get(key(line), []) + loose, []
            if comment:
                beside[key(line)] = comment[1]
    for line in lines:
        yield from above.pop(key(line), ())
        yield line[:-1] + beside.pop(key(line), "") + "\n"
    # Indented, they could become part of the field above.
    yield from (f"{each.strip()}\n" for each in chain(*above.values(), beside.values(), loose))


def _yaml_lines(name: str, value: Value) -> Iterator[str]:
    def scalar(text: str) -> str:
        return text if _BARE.fullmatch(text) else _quoted(_line(text))

    if not value:
        return
    if not isinstance(value, str):
        yield f"{name}:\n"
        yield from (f"  {scalar(key)}: {scalar(item)}\n" for key, item in value.items())
    elif name == "lexicon":
        yield f"{name}: |\n"
        yield from (f"  {_line(line)}".rstrip() + "\n" for line in value.split("\n"))
    else:
        yield f"{name}: {scalar(value) if name == 'voice' else _quoted(_line(value))}\n"


def _toml_line(name: str, value: Value) -> str:
    if isinstance(value, str):
        return f"{name} = {_quoted(value)}\n" if value else ""
    pairs = ", ".join(f"{_quoted(key)} = {_quoted(item)}" for key, item in value.items())
    return f"{name} = {{ {pairs} }}\n" if value else ""


def _quoted(text: str) -> str:
    """JSON's strings are YAML's and TOML's too."""
    return json.dumps(text, ensure_ascii=False)
