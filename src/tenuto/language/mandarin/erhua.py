"""Erhua: the suffix 儿, which colours the syllable before it and is not one of its own."""

import re

from tenuto.language.mandarin.segmentation import Character

SUFFIX = "r5"
# After these, 儿 means a child or is part of a name.
_CHILD = re.compile(
    r"(?:[女婴孤幼胎少男健宠弃孙侄妻患育托胞孩乳养生我吾的之其有无没丧爱娇麟孝逆痴舅]|(?<![一从打])小"
    r"|混血|幸运|弄潮|流浪|早产|低能|宁馨|畸形|笛卡|安琪|[帖铁]木|[灵雪蓉婉玉倩萍莲芸莺凤兰燕宝])$"
)
_CHILD_BUT = re.compile(r"(?:[小男女]孩|花生)$")


def mark_suffixes(characters: list[Character]) -> None:
    for at, character in enumerate(characters):
        if character.letter != "儿" or not at or character.number:
            continue
        host = characters[at - 1]
        if not character.settled:
            before = "".join([each.letter for each in characters[max(0, at - 3) : at]])
            starts_word = character.opens and len(character.word) > 1
            is_child = starts_word or (_CHILD.search(before) and not _CHILD_BUT.search(before))
            inner = (
                character.word[1:].partition("儿")[2][:1] in tuple("子童女歌科孙媳戏")
                and host.letter not in "这那哪点会"
            )
            character.pinyin = "er2" if is_child or inner or host.pinyin in ("", SUFFIX) else SUFFIX
        host.joined |= character.pinyin == SUFFIX
