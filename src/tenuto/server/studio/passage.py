"""A few blocks of a document, read as they would be within the whole of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tenuto import documents
from tenuto.documents.markdown.front_settings import with_own_cast
from tenuto.editing import Text
from tenuto.marks.casting import narrated
from tenuto.narrator import Narrator
from tenuto.script import Language, Paragraph, Script
from tenuto.server.studio.settings import Settings


@dataclass(frozen=True)
class Whole(Settings):
    """All that the rest of a document has to do with the reading of one part."""

    language: Language = "en"
    context: str = ""  # Markdown that acts at a distance, such as link definitions


@dataclass(frozen=True)
class PassageReader:
    narrator: Narrator
    whole: Whole

    def script(self, text: str) -> Script:
        """Not yet pronounced. It may have no chapters."""
        script = documents.parse(with_context(text, self.whole.context), markdown=True)
        return keep_paragraphs(script, lambda paragraph: line_of(paragraph) <= text.count("\n"))

    def marked(self, text: str) -> Text:
        """With only the marks that the text itself holds."""
        return Text(self._pronounced(self.script(text)))

    def pronounce(self, script: Script) -> Script:
        script = with_own_cast(replace(script, about=replace(script.about, cast=self.whole.cast)))
        return self._pronounced(narrated(script, self.whole.voice) if self.whole.voice else script)

    def _pronounced(self, script: Script) -> Script:
        about = replace(script.about, voice="", cast=(), lexicon=self.whole.lexicon)
        return self.narrator.read(replace(script, about=about, within=self.whole.language))


def with_context(text: str, context: str) -> str:
    """Only the definitions that it uses. It ends in a word, since `parse` refuses a text that has none."""
    folded = " ".join(text.casefold().split())
    used = (x for x in context.split("\n\n") if x[:1] != "[" or x.partition("]")[0].casefold() in folded)
    return "\n\n".join([text, *used, "End\n"])


def line_of(paragraph: Paragraph) -> int:
    """Counted from 0."""
    return paragraph.origin.place(0).line - 1


def keep_paragraphs(script: Script, is_kept: Callable[[Paragraph], bool]) -> Script:
    chapters = (replace(each, paragraphs=tuple(filter(is_kept, each.paragraphs))) for each in script.chapters)
    return replace(script, chapters=tuple(chapter for chapter in chapters if chapter.paragraphs))
