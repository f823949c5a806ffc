"""Tells a question that asks for yes or no, and so rises, from one that asks who, why or which."""

import re
from collections.abc import Sequence

from tenuto.script import Unit

_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|have|has|had|can|could|shall|should|will|would|may|might|must|ought"
    r"|need|dare|cannot|art|dost|doth|hast|hath|wilt|canst|\w+n't|d'(?:you|ye))\b"
)
_WH = r"(?:(?:what|who|where|when|why|how|which)(?:ever)?|whom|whose|whence|whither|wherefore)\b"
_PREPOSITION = r"(?:to|for|in|on|at|by|of|from|with|about|since|until|till|under|into|upon|through|after) "
_SUBJECT = r"(?:i|you|he|she|it|we|they|one|there|the|an?|my|your|his|her|our|their|th[io]se?|these|that)\b"
_FILLERS = re.compile(
    r"(?:(?:and|but|or|so|then|well|oh?|ah|now|pray|just|yet|say|please|exactly|i say|tell me|i wonder)\b ?)*"
)
_INVERTED = re.compile(_AUXILIARY)
_TAG = re.compile(rf"{_AUXILIARY} (?:not )?(?:i|you|he|she|it|we|they|there)(?: not)?|right|eh|huh|ok(?:ay)?")
# "When you left, …" only sets the scene.
_OPEN = re.compile(rf"(?:{_PREPOSITION})?(?!(?:when|where)(?:ever)? {_SUBJECT}){_WH}")
_ECHO = re.compile(rf"\b{_WH}$")
_EITHER = re.compile(r"\bor\b(?! (?:so|something|other|two|more|less|later)\b)")
_ANY = re.compile(r"\b(?:any\w*|ever)\b")

_ZH_YES_NO = re.compile(r"(?:(?<![干幹])[吗嗎]|吧|(?<![什甚怎那这這多])[么麼])$")
_ZH_OPEN = re.compile(
    r"[什甚怎][么麼样樣]|[谁誰啥咋]|哪(?!怕|$)|(?<![好这這那十])[几幾](?!乎)|(?<![任无無])何|多[少久大远遠长長高重]|[干幹][吗嗎嘛]"
    r"|[还還]是|[是能可]否|(\w)(?:\w?[不没沒])\1|(?:呢|[没沒]有?|不|否)$"
)


def is_yes_no(units: Sequence[Unit]) -> bool:
    """`units` are a question's own, from its first word to its question mark."""
    if any(unit.pinyin for unit in units[-3:]):
        text = "".join(unit.text + "，" * ("," in unit.after) for unit in units)
        return any(map(_ZH_YES_NO.search, text.split("，")[-2:])) or not _ZH_OPEN.search(text)
    clauses = _clauses(units)
    if not clauses:
        return True
    for index, clause in enumerate(clauses):
        if _OPEN.match(clause):
            is_exclamation = clause in ("why", "what") and index == 0 and len(clauses) > 1
            if not is_exclamation:
                return False
        elif _INVERTED.match(clause) and not clause.startswith(("do tell", "had i known")):
            rest = " ".join(unit.text.lower() for unit in units)
            return not _EITHER.search(rest) or bool(_ANY.search(rest))
        elif _TAG.fullmatch(clauses[-1]):
            return True
    return not _ECHO.search(clauses[-1])


def _clauses(units: Sequence[Unit]) -> list[str]:
    """Without the words that only lead in. A comma before a speech tag parts nothing."""
    text = "".join(
        unit.text.lower().replace("’", "'") + ("|" if re.fullmatch(r"[,—…)]+ ?", unit.after) else " ")
        for unit in units
    )
    stripped = (_FILLERS.sub("", clause.strip(), count=1) for clause in text.split("|"))
    return [clause for clause in stripped if clause]
