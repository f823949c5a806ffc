"""Tells descriptions of sound from words that are said, which subtitles put in brackets too."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tenuto.marks.spans import ATTRIBUTES

SOUND, MUSIC = "sound description", "music"

_NOTES = "♩♪♫♬🎵🎶"
_ENCLOSED = re.compile(
    rf"(?P<mark>{ATTRIBUTES.pattern})"
    r"|(?:(?P<square>(?<![A-Za-z\d])\[[^\[\]]*+\]|［[^［］]*+］)|(?P<thick>【[^【】]*+】))(?![{｛])"
    r"|(?P<round>[(（][^()（）]*+[)）])|(?P<stars>(?<![\w*])\*[^\s*][^*\n]*+\*(?![\w*]))"
    rf"|(?P<tune>[{_NOTES}] ?(?i:(?:(?!(?:the|my|your|our|i|we|you) )\w++ ){{0,2}}music(?: play\w+)?"
    rf"|[一-鿿]{{0,3}}音[乐樂]) ?[{_NOTES}])"
    rf"|(?P<sign>[{_NOTES}]\ufe0f?|^#+(?= |$)|(?<= )#+$)",
    re.MULTILINE,
)
# Nobody says these in brackets, even in the middle of a sentence.
_VOCAL = re.compile(
    r"(?i:(?:all |both |audience |crowd )?(?:(?:laugh|sigh|gasp|cough|groan|grunt|sob|sniff|scoff|whisper|scream)"
    r"(?:s|b?ing)|(?:chuckl|giggl|sniffl|inhal|exhal)(?:es|ing)|laughter|applause|clears throat|inaudible"
    r"|indistinct|unintelligible|crosstalk)(?: \w+ly)?)|[大苦冷轻輕]?笑[声聲]?|[叹嘆][气氣息]|掌[声聲]|咳嗽|哭[泣声聲]?"
)
_SOUND = re.compile(
    r"(?i:\b(?:(?:laugh|chuckl|giggl|sigh|gasp|cough|groan|moan|grunt|sob|sniff|scoff|whisper|scream|shout|yell"
    r"|cheer|chatter|murmur|mumbl|pant|cry|cri|sing|hum|slam|knock|ring|beep|buzz|bark|growl|howl|roar|creak|crash"
    r"|rumbl|honk|blar|chim|whistl|shatter|speak|clap|thud|bang|rev|screech|rustl|splash|wail|breath)"
    r"[bmpv]?(?:e?s|ing)|(?:siren|gunshot|footstep|explosion|noise)s?|laughter|applause|thunder|gunfire|silence"
    r"|inaudible|indistinct|crosstalk|clears throat|door (?:opens|closes)|music(?: \w+(?:s|ing))?$"
    r"|o(?:n|ver) (?:radio|phone|tv)|off-?screen|voice-?over)\b|^(?:laugh|sigh|gasp|cough|beep|thud|bang|knock)$)"
    r"|[叹嘆][气氣息]|(?:[笑哭声聲响響]|[响響]起|音[乐樂])$|咳嗽|鼓掌|旁白|[画畫]外音"
)
_PERSON = re.compile(r"\bI\b|(?i:\b(?:me|my|you|your|we|our|us)\b)|[我你您咱]")
_STOP = re.compile(r"(?:[.!?。！？]|(?<=\w)[吗呢吧啊了])[”’\"]?\s*\Z")
_WORD = re.compile(r"[A-Za-z]{2}|[一-鿿]")
_BREAK_BEFORE = re.compile(
    rf"(?:\A|[.!?…。！？{_NOTES}—]|--)[”’\"]?(?:\s*+(?:[-‐–—－]|>>))*+\s*+\Z|\n(?:[-‐–—－]|>>)++\s*+\Z"
)
_BREAK_AFTER = re.compile(rf"[^\S\n]*+(?:$|[A-Z“\"'‘¿\[(*…{_NOTES}-]|\.\.\.|[:：]|[.!]\s*+$)", re.MULTILINE)
_NAME = re.compile(r"(?:\A|\n)[->\s]*+[A-Z][A-Z.\d]*+(?: [A-Z.\d]++){0,2}\s*+\Z")
_EDGE = re.compile(r"[\n:：][^\S\n]*+\Z")
_REACH = 60  # characters before a bracket that tell whether a sentence is under way


class _Aside(NamedTuple):
    cue: int
    start: int
    end: int
    brackets: str  # the name of their group in _ENCLOSED
    words: str
    # "edge": it opens a line, but may be part of the sentence before or after it.
    position: Literal["apart", "edge", "inside"]


def find(cues: Sequence[str]) -> Iterator[tuple[int, int, int, str]]:
    """Each stretch that is not speech: the index of its cue, its start and end, and the reason. In order."""
    asides = [aside for index, text in enumerate(cues) for aside in _asides(index, text)]
    phrases = [each for each in asides if each.position == "apart" and not _is_speech(each)]
    sounds = Counter(each.brackets for each in phrases if _SOUND.search(each.words))
    counts = Counter(each.brackets for each in phrases)
    # Square brackets are the captioner's own sign. A track may show that it uses others in the same way.
    usual = {"square", *(kind for kind, count in sounds.items() if count > 1 and 3 * count >= counts[kind])}
    known = {
        (each.brackets, each.words) for each in phrases if each.brackets in usual or _SOUND.search(each.words)
    }
    for each in asides:
        is_sound = bool(_SOUND.search(each.words)) and not _is_speech(each)
        is_known = (each.brackets, each.words) in known
        if each.brackets == "sign":
            yield each.cue, each.start, each.end, MUSIC
        elif (
            each.brackets == "tune"
            or _VOCAL.fullmatch(each.words)
            or {"apart": is_known, "edge": is_sound, "inside": is_known and is_sound}[each.position]
        ):
            yield each.cue, each.start, each.end, SOUND


def _asides(index: int, text: str) -> Iterator[_Aside]:
    before = ""  # the text so far, without the asides that stood apart from it
    done = 0
    for match in _ENCLOSED.finditer(text):
        if match["mark"]:
            continue
        before = (before + text[done : match.start()])[-_REACH:]
        follows_name = text.startswith(":", match.end()) and _NAME.search(before)
        is_clear = follows_name or _BREAK_BEFORE.search(before)
        position: Literal["apart", "edge", "inside"] = "inside"
        if is_clear and _BREAK_AFTER.match(text, match.end()):
            position = "apart"
        elif is_clear or _EDGE.search(before):
            position = "edge"
        yield _Aside(index, *match.span(), match.lastgroup or "", " ".join(match[0][1:-1].split()), position)
        done = match.start() if position == "inside" else match.end()


def _is_speech(aside: _Aside) -> bool:
    """A description is a phrase. It is not a sentence, a number or a letter, and nobody is "I" or "you" in it."""
    if _PERSON.search(aside.words) or not _WORD.search(aside.words):
        return True
    return bool(_STOP.search(aside.words)) and not (aside.brackets == "square" and _SOUND.search(aside.words))
