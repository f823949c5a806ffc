"""A stuttered character is the start of the word that follows it: 重、重新 and 还……还钱."""

import re

from tenuto.language.mandarin.segmentation import Character

_STUTTER = re.compile(r"(?<!\w)(\w)(?=[-—…、~～.· ]{1,6}+\1[\w…、—-])")


def copy_stuttered(characters: list[Character]) -> None:
    text = "".join([character.letter for character in characters])
    for match in reversed(list(_STUTTER.finditer(text))):
        stutter, whole = characters[match.start()], characters[text.index(match[1], match.end())]
        if whole.pinyin[-1:] != "5" and not stutter.number:
            stutter.pinyin, stutter.choice = whole.pinyin, whole.choice
