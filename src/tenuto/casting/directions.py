"""The marks that a speech tag asks for."""

import re

from tenuto.marks.attributes import combine
from tenuto.script import NO_MARK, Mark

# Of each group, the first that matches.
_LOUDNESS = (
    (r"whisper\w*|under (?:h\w+|my) breath|耳[语語]|悄[声聲]|悄悄地?[说說问問]", Mark(whisper=1)),
    (
        r"murmur\w*|mutter\w*|mumbl\w+|softly|quietly|faintly|(?:low|soft|hushed|quiet) (?:voice|tone)|undertone"
        r"|[低轻輕小][声聲]|低[语語]|[压壓]低|喃喃|嘀咕|嘟[囔哝噥]|咕[哝噥]",
        Mark(volume=-5, pitch=-1),
    ),
    (
        r"(?:shout|yell|scream|roar|bellow|shriek|bawl|thunder)(?:s|ed|ing)?|喊|吼|嚷|[大尖][叫喝]|喝道",
        Mark(volume=5, pitch=2),
    ),
    (
        r"cried|cries|exclaim(?:s|ed|ing)|loudly|loud voice|called out|[大高厉厲][声聲]|叫道",
        Mark(volume=3, pitch=1),
    ),
)
_PACE = (
    (r"slowly|drawl(?:s|ed|ing)|慢慢|[缓緩]{2}|慢吞吞|一字一[顿頓句]", Mark(rate=0.85)),
    (r"quickly|hastily|hurriedly|rapidly|breathlessly|急忙|[连連]忙|急促|[飞飛]快", Mark(rate=1.15)),
)
_GROUPS = [
    [(re.compile(f"(?<![a-z])(?:{words})(?![a-z])"), mark) for words, mark in group]
    for group in (_LOUDNESS, _PACE)
]
# What follows one of these tells of something else: "he said, walking slowly away".
_ANOTHER_ACTION = re.compile(
    r"(?:sa(?:id|ys)|[a-z]ed)\b.*?(?P<cut>\b(?:and|but|as|while|when|who|then|before|after)\b(?! \w+ly\W*$)"
    r"|\b(?!(?:speak|whisper|shout|mutter|murmur|scream|yell|drawl)ing)[a-z]{2,}ing\b)"
)
_DENIED = re.compile(r"(?:\b(?:not|never|without)|n['’]t) (?:\w+ ){0,2}$|[不没沒][有敢再]?.{0,2}$")
_MOVING = re.compile(
    r"(?:慢慢|[缓緩]{2}|急忙|[连連]忙|[飞飛]快)(?![地的]?(?:[对對向].{1,4})?[说說道问問答回开開解]|$)"
)


def direction(tag: str) -> Mark:
    words = _MOVING.sub("", tag.lower())
    if other := _ANOTHER_ACTION.search(words):
        # In "he turned and whispered", the speaking comes last.
        said, rest = words[: other.start("cut")], words[other.start("cut") :]
        words = rest if re.fullmatch(r"(?:and|then) (?:\w+ ){0,2}\w+[,:]", rest.strip()) else said
    mark = NO_MARK
    for group in _GROUPS:
        found = (
            x
            for pattern, x in group
            if (at := pattern.search(words)) and not _DENIED.search(words[: at.start()])
        )
        mark = combine(mark, next(found, NO_MARK))
    return mark
