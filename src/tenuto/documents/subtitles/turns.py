"""Parts each cue among its speakers, by its dashes, its labels and its voice tags."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tenuto.documents.subtitles.captions import HAN, Caption
from tenuto.documents.subtitles.cue_markup import Leave, Shown

_DASH = re.compile(r"(?:[-‐–—－]++|>>++)\s*+")
_SECOND_DASH = re.compile(r"(?<=[.!?…。！？])\s*+(?=[-–－]\s*+[^\s\d-]|>>)")
_WORD = r"[^\W\d][\w.'’-]{0,19}"
_LABEL = re.compile(rf"({_WORD}(?: (?:{_WORD}|#?\d{{1,2}})){{0,2}})\s*+(?::(?=\s|$|[^\x00-\x7f])|：)\s*+")
# These open a sentence with a colon, and name nobody.
_NOT_A_NAME = re.compile(
    r"(?i:(?:note|warning|caution|attention|danger|notice|tip|hint|example|step|rule|part|chapter|lesson|number"
    r"|question|answer|look|listen|remember|first|second|third|next|finally|one|two|three|ok|okay|so|now|ps"
    r"|stop|wait|help|alert|error|update|important|result|problem|reason|pros|cons|breaking|yes|no|well|and|but|then|meanwhile|i|s?he|we|they|it)\b.*"
    r"|.* sa(?:id|ys))|.*[说說道问問是如下].?$|第.+"
    r"|注意|警告|提示|首先|其次|原因|[结結]果|答案|[问問][题題]|[时時][间間]|地[点點]|[优優缺][点點]"
)
_RUNS_ON = re.compile(r"[a-z\d]|[A-Z][^a-z一-鿿]{4,}$")
_STOP = re.compile(r"[.!?,…。！？，]")
_IN_NO_NAME = {
    *("do", "don't", "don’t", "not", "no", "is", "are", "be", "to", "for", "in", "out", "up", "off", "here"),
    *("this", "that", "me", "my", "you", "your", "it", "please", "keep", "now", "news", "only"),
}


@dataclass(slots=True)
class Turn:
    """What one speaker says in one cue."""

    caption: Caption
    speaker: str
    is_new: bool  # a dash shows that the speaker has changed
    lines: list[Shown] = field(default_factory=list)


def turns(captions: Sequence[Caption], leave: Leave, keep_labels: bool) -> Iterator[Turn]:
    parted = [list(_undashed(caption.lines)) for caption in captions]
    labels = _labels([[line for line, _ in lines] for lines in parted if lines])
    for caption, lines in zip(captions, parted, strict=True):
        found: list[Turn] = []
        tagged: str | None = None
        for line, has_dash in lines:
            label = _LABEL.match(line.text)
            label = label if label and label[1] in labels else None
            voices = [name for at, name in caption.styled.voices if line.text and at < line.offsets[0]]
            above, tagged = tagged, voices[-1] if voices else caption.event.speaker
            if label and not keep_labels:
                leave(label[0], line.offsets[0], "speaker label")
            if has_dash or label or tagged != above:
                found.append(Turn(caption, tagged or (label[1] if label else ""), has_dash))
            found[-1].lines.append(line[label.end() if label and not keep_labels else 0 :])
        yield from found


def _undashed(lines: Sequence[Shown]) -> Iterator[tuple[Shown, bool]]:
    """Each speaker's line, and whether a dash opened it."""
    is_dialogue = sum(bool(_DASH.match(line.text)) for line in lines) > 1
    for line in lines:
        dash = _DASH.match(line.text)
        if not dash or (dash[0] == "-" and line.text[1:2].isdigit() and not is_dialogue):  # a minus sign
            yield line, False
            continue
        cuts = [0, *(match.end() for match in _SECOND_DASH.finditer(line.text)), len(line.text)]
        for start, end in pairwise(cuts):
            dash = _DASH.match(line.text, start)
            yield line[dash.end() if dash else start : end], True


def _labels(cues: Sequence[Sequence[Shown]]) -> set[str]:
    """The words before a colon name a speaker only in a track that shows a habit of naming them."""
    matches = filter(None, (_LABEL.match(line.text) for lines in cues for line in lines))
    found = [(match[1], match.string[match.end() :]) for match in matches if _is_name(match[1])]
    counts = Counter(name for name, _ in found)
    regulars = {name for name, count in counts.items() if count > 1 and not name.islower()}
    # A speaker starts a sentence. After "Price:" one goes on, and a notice is all in capitals.
    opening = Counter(name for name, words in found if not _RUNS_ON.match(words))
    capitals = {name for name in counts if name.isupper() and not HAN.search(name)}
    # Headings such as "Method:" differ too, but are not in capitals, and do not answer each other within a cue.
    is_talk = regulars or (
        (opening.keys() <= capitals or opening.total() > len(cues))
        and all(_STOP.search(words) for name, words in found if name in opening and words)
    )
    if is_talk and opening.total() > 1 and 2 * opening.total() >= len(cues):
        return opening.keys() | regulars
    is_habit = 2 * len(capitals) >= len(cues) and len(capitals) > 1 and is_talk and opening
    labels = capitals if capitals & regulars or is_habit else set()
    return labels | regulars if len(regulars) > 1 else labels


def _is_name(text: str) -> bool:
    words = text.split()
    if HAN.search(text):
        return len(text) <= 5 and not _NOT_A_NAME.fullmatch(text)
    is_phrase = len(words) > 1 and any(word.islower() or word.lower() in _IN_NO_NAME for word in words)
    return not (is_phrase or _NOT_A_NAME.fullmatch(text))
