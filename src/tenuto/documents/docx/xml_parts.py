"""The XML parts of a Word file. Names lose their namespaces, so Strict files read as the others do."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tenuto.documents.html.tree import MAX_DEPTH, entity_bomb, too_deep
from tenuto.documents.zip_archive import ZipArchive, damage_error


def parse(archive: ZipArchive, name: str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    where, depth = f"{archive.source}, {name}", 0
    local: dict[str, str] = {}

    def bare(written: str) -> str:
        return local.get(written) or local.setdefault(written, written.rpartition(":")[2])

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise too_deep(where)
        builder.start(
            bare(tag), {bare(key): value for key, value in attributes.items()} if attributes else attributes
        )

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(local[tag])

    def refuse(*_: object) -> None:
        raise entity_bomb(where)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    try:
        parser.Parse(archive.markup(name), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise damage_error(archive.source, f"{name!r} is not sound XML ({error})") from None
    return builder.close()


def find_related(archive: ZipArchive, name: str) -> dict[str, list[str]]:
    """The parts that a part uses, by kind, such as "footnotes". The name of the whole package is ""."""
    folder, _, file = name.rpartition("/")
    listing = archive.find(f"{folder}/_rels/{file}.rels")
    found: dict[str, list[str]] = {}
    for link in parse(archive, listing) if listing else ():
        if link.get("TargetMode") != "External" and (part := archive.find(link.get("Target", ""), name)):
            found.setdefault(link.get("Type", "").rpartition("/")[2], []).append(part)
    return found


def value(element: Element | None, tag: str) -> str | None:
    """The setting that a child gives. A bare <i/> gives "on"."""
    child = None if element is None else element.find(tag)
    return None if child is None else child.get("val", "on")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off", "none")
