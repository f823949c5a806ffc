"""Decides whether a drop cap with a space after it is a word, or the first letter of one."""

import re

from tenuto.documents.text_runs import is_wide

_REST = re.compile(r"[^\W\d_]{0,40}")


def is_word(letter: str, following: str) -> bool:
    """True of the A of "A long time" and the X of "X marks it", but not of "A fter" or "T he"."""
    from tenuto.language.english.dictionary import dictionary_for

    rest = _REST.findall(following)[0]
    if is_wide(letter) or not rest:
        return letter in "AIO" and following[:1] not in ("'", "’")
    if rest.istitle() and len(rest) > 1:
        return True
    lexicon, rest, joined = dictionary_for(False), rest.lower(), letter + rest.lower()
    is_joined = lexicon.is_common(joined.lower()) or lexicon.lists(joined)
    is_alone = len(rest) > 1 and lexicon.is_common(rest)
    if letter in "AIO":
        return not is_joined or (is_alone and len(rest) > 2 and rest not in ("lice", "pril"))
    return is_alone and not is_joined
