"""The cast file: TOML, with a table for each character."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tenuto.casting.values import Cast, Casting, Role, Saying, key
from tenuto.errors import InputError
from tenuto.marks.attributes import mark_from
from tenuto.runtime.named_files import is_path, voice_in
from tenuto.runtime.text_files import read_text
from tenuto.runtime.toml_files import Table, quoted, repaired

VERSION = 1

FindVoice = Callable[[str], object]  # raises InputError for a voice that there is not


def load(path: str | os.PathLike[str], find_voice: FindVoice = str) -> Cast:
    """A voice file must be in the cast file's folder, or under it."""
    return _cast(Table.parse(read_text(path), os.fspath(path), VERSION, is_file=True), find_voice)


def parse(text: str, source: str = "the cast", find_voice: FindVoice = str) -> Cast:
    return _cast(Table.parse(text, source, VERSION), find_voice)


def _cast(top: Table, find_voice: FindVoice) -> Cast:
    def voice(table: Table, field: str) -> str | None:
        name = table.voice(field)
        with table.blaming(field):
            if name:
                find_voice(name)
        return name

    top.allow("version", "narrator", "dialogue", "tags", "speakers")
    speakers, roles = top.table("speakers"), []
    owners: dict[str, str] = {}
    for name in speakers.values:
        table = speakers.table(name)
        table.allow("voice", "pitch", "rate", "aliases", "says")
        amounts = {}
        for field in sorted({"pitch", "rate"} & table.values.keys()):
            with table.blaming(field):
                amounts[field] = getattr(mark_from([(field, str(table.values[field]))]), field)
        aliases = tuple(table.texts("aliases"))
        for each in (name, *aliases):
            with table.blaming(*["aliases"] * (each != name)):
                if not key(each):
                    raise InputError("a name is empty; give one that the text uses")
                if owners.setdefault(key(each), name) != name:
                    raise InputError(f"{each!r} is already a name of {owners[key(each)]!r}; keep one")
        says = tuple(_sayings(table))
        roles.append(Role(name, voice(table, "voice"), aliases, says=says, where=table.where(), **amounts))
    return Cast(tuple(roles), voice(top, "dialogue"), voice(top, "narrator"), top.flag("tags") is not False)


def _sayings(table: Table) -> Iterator[Saying]:
    for item in table.items("says"):
        match item:
            case str(opening):
                yield Saying(opening)
            case {"text": str(opening), "after": str(after)} if len(item) == 2:
                yield Saying(opening, after)
            case _:
                raise table.error("says", 'give each line as "its words", or {text = "…", after = "…"}')


def seen_from(folder: Path, cast: Cast) -> Cast:
    """With its voice files named as a cast file in `folder` must name them."""

    def named(voice: str | None) -> str | None:
        if voice and is_path(voice):
            voice = Path(os.path.relpath(voice, folder)).as_posix()
            voice_in(folder, voice)
        return voice

    roles = tuple(replace(role, voice=named(role.voice)) for role in cast.roles)
    return replace(cast, roles=roles, narrator=named(cast.narrator), dialogue=named(cast.dialogue))


def write(casting: Cast | Casting) -> str:
    cast = casting if isinstance(casting, Cast) else casting.cast
    lines = ['# A cast for `tenuto speak --cast`. A character may also have pitch = "+2st" or rate = 0.9.']
    lines += [f"version = {VERSION}"]
    lines += [f"narrator = {quoted(cast.narrator)}"] if cast.narrator else []
    dialogue = f"dialogue = {quoted(cast.dialogue)}" if cast.dialogue else '# dialogue = "VOICE"'
    lines += [f"{dialogue}  # for lines whose speaker is not known, in place of the narrator"]
    lines += ["tags = false"] * (not cast.tags)
    for role in cast.roles:
        lines += _table(role, casting.lines(role.name) if isinstance(casting, Casting) else 0)
    return "\n".join(lines) + "\n"


def update(text: str, casting: Casting, path: str | os.PathLike[str]) -> str:
    """The text of the file at `path`, with the characters and lines that it lacks. Its comments and order stay."""
    import tomlkit.items

    old, document = parse(text, os.fspath(path)), tomlkit.parse(repaired(text, os.fspath(path)))
    roles, cast = {role.name: role for role in old.roles}, casting.cast
    for field in ("narrator", "dialogue"):
        if getattr(cast, field) != getattr(old, field):
            document[field] = getattr(cast, field)
    if isinstance(
        speakers := document.get("speakers"), tomlkit.items.InlineTable
    ):  # which nothing can extend
        del document["speakers"]
        document["speakers"] = speakers.unwrap()
    for role in cast.roles:
        if role.name in roles and role.says != roles[role.name].says:
            says = tomlkit.array(f"[{', '.join(map(_written, role.says))}]").multiline(True)
            document["speakers"][role.name]["says"] = says
    added = [
        line
        for role in cast.roles
        if role.name not in roles
        for line in _table(role, casting.lines(role.name))
    ]
    return "\n".join([tomlkit.dumps(document).rstrip("\n"), *added]) + "\n"


def _table(role: Role, count: int) -> list[str]:
    lines = ["", f"[speakers.{quoted(role.name)}]" + f"  # {count:,} line{'s' * (count > 1)}" * (count > 0)]
    lines += [f"voice = {quoted(role.voice)}"] if role.voice else []
    lines += [f'pitch = "{role.pitch:+g}st"'] * (role.pitch != 0) + [f"rate = {role.rate:g}"] * (
        role.rate != 1
    )
    lines += [f"aliases = [{', '.join(map(quoted, role.aliases))}]"] if role.aliases else []
    return lines + (["says = [", *(f"    {_written(each)}," for each in role.says), "]"] if role.says else [])


def _written(saying: Saying) -> str:
    opening, after = map(quoted, saying)
    return f"{{text = {opening}, after = {after}}}" if saying.after else opening
