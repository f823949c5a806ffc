"""The narrator's voice.

In the studio it is one line of the front matter. `tenuto speak` takes voices only from spans, so a download has one
around each paragraph. The studio speaks those same spans, which is why the two sound alike.
"""

import re
from dataclasses import replace

from tenuto import documents
from tenuto.documents.markdown import front_matter
from tenuto.marks.casting import cast
from tenuto.script import Mark, Paragraph, Script, Span

_VOICE_LINE = re.compile(r"^(?i:[\"']?voice[\"']?) *[:=].*\n(?:[ \t]++\S.*\n)*+", re.MULTILINE)
_NAME = re.compile(r"[\w.-]*")


def voice_of(text: str) -> str:
    front = front_matter.find(text)
    name = _NAME.match(front.fields.get("voice", "") if front else "")
    return name[0] if name else ""


def with_voice(text: str, voice: str) -> str:
    """Every other line of the front matter stays as it was typed."""
    front = front_matter.find(text)
    fence, body = (front.fence, _VOICE_LINE.sub("", front.body)) if front else ("---", "")
    if voice:  # in TOML, a last line may belong to a table
        body = f"{body}voice: {voice}\n" if fence == "---" else f'voice = "{voice}"\n{body}'
    rest = text[front.end :].lstrip("\n") if front else text
    return (f"{fence}\n{body}{fence}\n\n" if body.strip() else "") + rest


def apply_voice(script: Script, voice: str) -> Script:
    if not voice or not script.chapters:
        return script
    labelled = script.with_paragraphs(lambda paragraph: replace(paragraph, speaker=voice))
    spanned = cast(labelled, dialogue=None, speakers={voice: voice}, spare=())
    return spanned.with_paragraphs(lambda paragraph: replace(paragraph, speaker=""))


def for_speak(text: str) -> str:
    if not (voice := voice_of(text)):
        return text
    return with_voice(documents.as_markdown(apply_voice(documents.parse(text, markdown=True), voice)), voice)


def for_studio(text: str) -> str:
    """Undoes `for_speak`, so that the narrator of a download can be changed."""
    voice = voice_of(text)
    if not voice or f"]{{voice={voice}}}" not in text:
        return text

    def bare(paragraph: Paragraph) -> Paragraph:
        def is_narration(span: Span) -> bool:
            return (span.start, span.end, span.mark) == (0, len(paragraph.text), Mark(voice=voice))

        return replace(paragraph, spans=tuple(span for span in paragraph.spans if not is_narration(span)))

    return with_voice(
        documents.as_markdown(documents.parse(text, markdown=True).with_paragraphs(bare)), voice
    )
