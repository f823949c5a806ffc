"""The narrator, the lexicon and the cast. They are fields of the front matter, so the text is the whole work."""

from dataclasses import dataclass, replace

from tenuto.documents.markdown import front_matter
from tenuto.documents.markdown.front_settings import role_mark, role_text
from tenuto.language import lexicon_file
from tenuto.script import Mark

_LEXICON = "the lexicon"


@dataclass(frozen=True)
class Settings:
    voice: str = ""  # the narrator's; empty for the default
    lexicon: str = ""
    cast: tuple[tuple[str, str], ...] = ()


def settings_of(text: str) -> Settings:
    if not (front := front_matter.find(text)):
        return Settings()
    return Settings(front.fields.get("voice", ""), front.lexicon, tuple(front.cast.items()))


def with_voice(text: str, voice: str) -> str:
    return front_matter.with_fields(text, {"voice": voice})


def with_role(text: str, speaker: str, voice: str) -> str:
    """Adds or recasts a speaker, who keeps any pitch and rate."""
    cast = dict(settings_of(text).cast)
    name = next((each for each in cast if each.casefold() == speaker.casefold()), " ".join(speaker.split()))
    cast[name] = role_text(replace(role_mark(cast.get(name, ""), name), voice=voice or None))
    return front_matter.with_fields(text, {"cast": cast})


def with_entry(text: str, word: str, mark: Mark | None) -> str:
    """Sets or removes a word's entry. The other lines stay, comments included."""
    word = " ".join(word.split())
    lines = [x for x in settings_of(text).lexicon.split("\n") if not x.startswith(f"[{word}]")]
    if mark:
        lines.append(" ".join(lexicon_file.line(word, mark).split()))
    lexicon = "\n".join(lines).strip()
    if mark:
        lexicon_file.parse(lexicon, _LEXICON)  # refuses a wrong entry before it can spoil every paragraph
    return front_matter.with_fields(text, {"lexicon": lexicon})
