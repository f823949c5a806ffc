"""The words of an instruction, apart from those that name its target."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tenuto.instructions.amounts import Amount, amount_at

Kind = Literal["noun", "verb", "adjective", "direction", "more", "degree", "side", "end", "amount", "filler"]


@dataclass(frozen=True, slots=True)
class Word:
    kind: Kind
    attributes: tuple[str, ...] = ()  # those of a Mark that it can mean, likeliest first; empty for any
    sign: int = 0  # up or down; for a degree, much or little; for a side, after or before, or 0 for between
    text: str = ""
    amount: Amount | None = None


_EMPHASIS, _VOLUME, _RATE, _PAUSE, _CONTOUR = ("emphasis",), ("volume",), ("rate",), ("pause",), ("contour",)
_HEIGHT = ("pitch", "volume", "rate", "contour", "emphasis")
_LOUDNESS = ("volume", "pitch", "rate", "emphasis")
_LENGTH = ("length", "pause")

_TABLE = {
    Word("noun", _EMPHASIS): "emphasis|accent|weight|重音|重点",
    Word("verb", _EMPHASIS, 1): "stress|emphasise|emphasize|accentuate|highlight|underline|underscore|punch"
    "|lean on|lean into|bring out|stand out|stressing|emphasising|emphasizing|重读|强调|加重|突出|着重",
    Word("adjective", _EMPHASIS, 1): "stressed|emphasised|emphasized|emphatic|emphatically|prominent|重",
    Word("verb", _EMPHASIS, -1): "de-emphasise|de-emphasize|deemphasise|deemphasize|destress|de-stress"
    "|unstress|downplay|play down|tone down|轻读|弱读|弱化|淡化",
    Word("noun", _VOLUME): "volume|loudness|音量|响度",
    Word("noun", _LOUDNESS): "turn|crank|dial",
    Word("verb", _VOLUME, 1): "speak up|amplify|放大|加大|增大",
    Word("verb", _VOLUME, -1): "soften|quieten|减小|减轻",
    Word(
        "verb", _LOUDNESS, 1
    ): "boost|bump up|crank up|raise your voice|raise the voice|提高声音|声音提高|增强|加强",
    Word("verb", _LOUDNESS, -1): "lower your voice|lower the voice|压低声音|放低声音|降低声音|声音压低"
    "|声音放低|声音降低|减弱",
    Word("adjective", _VOLUME, 1): "loud|louder|loudly|大声|大点声|大|响|响亮|高声",
    Word("adjective", _VOLUME, -1): "soft|softer|softly|quiet|quieter|quietly|小声|小点声|小|轻|轻声|低声",
    Word("verb", ("whisper",), 1): "whisper|whispering|耳语",
    Word("adjective", ("whisper",), 1): "whispered|whispery|悄声|悄悄|气声",
    Word("noun", ("pitch", "contour")): "pitch|pitched|音调|音高|声调|调门",
    Word("noun", ("pitch", "contour", "volume", "rate")): "tone|note|intonation|inflection|语调",
    Word("verb", _HEIGHT, 1): "raise|lift|提高|升高|抬高|提升|上调",
    Word("verb", _HEIGHT, -1): "drop|deepen|降低|压低|下调",
    Word("adjective", _HEIGHT, 1): "high|higher|高",
    Word("adjective", _HEIGHT, -1): "low|lower|deep|deeper|低|低沉",
    Word("noun", ("length",)): "length|duration|时长|长度|音长",
    Word("verb", ("length",), 1): "lengthen|stretch|stretch out|draw out|drag out|drawn out|prolong|extend"
    "|elongate|linger on|dwell on|拉长|延长|拖长|加长|拖音",
    Word("verb", ("length",), -1): "shorten|clip|缩短",
    Word("adjective", _LENGTH, 1): "long|longer|长|久",
    Word("adjective", _LENGTH, -1): "short|shorter|短|短促",
    Word("noun", _RATE): "speed|rate|pace|tempo|语速|速度|节奏|速",
    Word("verb", _RATE, 1): "speed up|hurry|hurry up|rush|quicken|accelerate|pick up the pace|加快|加速",
    Word("verb", _RATE, -1): "slow down|decelerate|放慢|减慢|减速|放缓",
    Word("adjective", _RATE, 1): "fast|faster|quick|quicker|quickly|rapidly|快|快速",
    Word("adjective", _RATE, -1): "slow|slower|slowly|慢|慢慢|缓慢|慢速",
    Word(
        "noun", _PAUSE
    ): "pause|pauses|pausing|break|breaks|silence|gap|wait|beat|breath|停顿|暂停|停|顿|停一停"
    "|顿一顿|间隔|静音",
    Word("noun", _CONTOUR, 1): "question|questions|questioning|疑问|疑问句|问句",
    Word("noun", _CONTOUR, -1): "statement|陈述|陈述句",
    Word("adjective", ("contour", "pitch"), 1): "rising|rise|rises|upward|upwards|上扬|上升|升调|扬起",
    Word("adjective", ("contour", "pitch"), -1): "falling|fall|falls|downward|downwards|下降|下沉|降调",
    Word("direction", (), 1): "up|bump|increase|increased|增加|升",
    Word("direction", (), -1): "down|decrease|reduce|reduced|decreased|减少|减|降",
    Word("more", (), 1): "more|extra|add|更|更加|加|加上|添加|加入",
    Word("more", (), -1): "less",
    Word("degree", (), -1): "a little|a little bit|a bit|a tiny bit|a touch|a tad|slightly|very slightly"
    "|slight|somewhat|light|lightly|brief|briefly|small|tiny|a moment|稍微|稍稍|稍|略微|略|一点|一点点|一点儿"
    "|点|点儿|一些|些|短暂|片刻",
    Word("degree", (), 1): "much|a lot|lots|far|way|very|really|extremely|strong|strongly|heavy|heavily|hard"
    "|big|greatly|considerably|significantly|sharply|很|非常|特别|很多|许多|得多|大幅|大幅度|明显|用力",
    Word("side", _PAUSE, -1): "before|in front of|ahead of|start|beginning|前|前面|之前|前边|开头|句首",
    Word("side", _PAUSE, 1): "after|following|afterwards|afterward|后|后面|之后|后边|以后|处",
    Word("side", _PAUSE, 0): "between|in between|之间|中间|间",
    Word("end"): "end|ends|ending|endings|finish|结尾|末尾|句尾|句末|尾音|结束|最后",
    Word("noun"): "voice|speech|delivery|narration|声音|语气|音",
    Word("filler"): "a|an|the|some|your|its|please|kindly|just|also|even|now|can you|could you|would you"
    "|i want|i'd like|i would like|you|let's|try|make sure|make|let|have|give|put|place|lay|insert|leave|take"
    "|use|set|change|shift|move|bring|keep|hold|go|goes|come|be|is|should|must|needs|sound|sounds|say|said"
    "|read|speak|spoken|speaking|reading|talk|pronounce|deliver|ask|to|by|of|on|onto|in|into|at|for|with|as"
    "|like|right|overall|throughout|nudge|push|读到|念到|说到|遇到|请|麻烦|帮我|你|你的|把|将|让|给|对|在|用|以|要|需要|应该|再|又|也|都|读|念"
    "|说|讲|朗读|读出|读完|说完|得|地|的|一下|一个|个|放|放在|调|调整|变|改|改成|改为|变成|读成|设为|设置为|插入|做|作"
    "|拉|拖|上|来|吧|时|的时候|时间",
}
_SIDES = "before and after|around|on both sides of|on either side of|前后"
_WORDS = {
    **{text: replace(word, text=text) for word, texts in _TABLE.items() for text in texts.split("|")},
    **{text: Word("side", _PAUSE, 2, text) for text in _SIDES.split("|")},  # 2 is both sides
}
_WORD = re.compile(f"(?:{'|'.join(sorted(_WORDS, key=len, reverse=True))})(?!(?<=[a-z])[a-z0-9'])")
_SPACE = re.compile(r"[ :-]*(?<!-(?=\d))")

NEGATION = re.compile(
    r"(?<![a-z])(?:no|not|never|none|nor|neither|without|except|unless|avoid|stop|too|dont|[a-z]+n't)(?![a-z])"
    r"|[不别没勿太]|除了"
)


def word_at(text: str, at: int) -> tuple[Word, int] | None:
    """The longest word or amount that starts there, and where the next one starts."""
    match, found = _WORD.match(text, at), amount_at(text, at)
    if found and (not match or found[1] >= match.end()):
        word, end = Word("amount", text=text[at : found[1]], amount=found[0]), found[1]
    elif match:
        word, end = _WORDS[match[0]], match.end()
    else:
        return None
    space = _SPACE.match(text, end)
    return word, space.end() if space else end


def words_of(text: str) -> list[Word] | None:
    """All the words of a lower-case text, or None if any part of it is unknown."""
    text, words, at = text.strip(" :"), [], 0
    while at < len(text):
        if text[at] == ",":
            words.append(Word("filler", text=","))
            at += 1 + text.startswith(" ", at + 1)
        elif found := word_at(text, at):
            words.append(found[0])
            at = found[1]
        else:
            return None
    return words
