"""Groups speeches into turns, and weighs what the words in and around each turn say of its speaker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tenuto.casting.characters import Character
from tenuto.casting.clues import SOMEONE, Mention, Sex, Tag
from tenuto.casting.notes import Noted, Speech
from tenuto.casting.values import key

STRANGER = Character((), "")  # anyone who is not a known character

# Each weight is the natural logarithm of how much likelier a clue makes a character.
_NAMED = 14.0  # said Ann
_INTRODUCES = 3.5  # Ann looked at Ben, and then came the words, "Go."
_ANTECEDENT = 3.5  # Ann rose. "Go," she said.
_ANTECEDENT_ABOVE = 3.0  # likewise, in the paragraph above
_RIVAL = 0.4  # the share of that for another whom the pronoun may mean
_TOLD = 2.0  # said Ann to Ben: he is the listener
_ACTS_BEFORE = 4.0  # Ann rose. "Go."
_ACTS_ABOVE = 1.5  # likewise, at the end of the paragraph above
_ADDRESSED = 3.0  # "Go, Ann": she is the listener
_SPOKEN_OF = -2.0  # "Ann has gone": she is neither
_RECENT = 12  # mentions, among which a subject is looked for
_CLOSERS = "”\"＂」』»’'"

Where = tuple[int, int]  # a paragraph's index, and a speech's start in it


def _scores() -> dict[Character, float]:
    return defaultdict(float)


@dataclass
class Turn:
    """What one person says before another speaks."""

    gap: int  # characters of narration since the last turn's paragraph
    speeches: list[Where] = field(default_factory=list)
    words: str = ""
    tagged: Character | None = None
    sex: Sex = ""
    listeners_sex: Sex = ""
    may_go_on: bool = False  # the last speaker may not have finished
    leaning: dict[Sex, float] = field(default_factory=dict)  # where the sex is only likely
    speaker: dict[Character, float] = field(default_factory=_scores)
    listener: dict[Character, float] = field(default_factory=_scores)
    nearby: dict[Character, float] = field(default_factory=_scores)  # signs that someone is in the scene


class Turns:
    """Of one scene or chapter. `given` has the speakers that the author has named."""

    def __init__(
        self, characters: Mapping[str, Character], given: Mapping[Where, Character], acts_after: float
    ) -> None:
        self._characters, self._given, self._acts_after = characters, given, acts_after
        self.turns: list[Turn] = []
        self._nearby, self._gap = _scores(), 0
        self._above: Noted | None = None

    def add(self, index: int, note: Noted) -> None:
        above, self._above = self._above, note
        self._gap += len(note.text) * (not note.speeches)
        for earlier_one in self._nearby:
            self._nearby[earlier_one] *= 0.7
        for mention in (each for gap in note.narration for each in gap):
            if character := self._named(mention.name):
                self._nearby[character] += 1.0 if mention.is_subject else 0.4
        earlier = list(above.narration[-1]) if above and not above.speeches else []
        own = len(earlier)
        for at, speech in enumerate(note.speeches):
            earlier += note.narration[at]
            tag = speech.tag or (above.lead if above and not at and not speech.start else None)
            guess = self._tagged(tag) if tag and tag.is_guess else None
            who = self._given.get((index, speech.start)) or (None if guess else self._tagged(tag))
            sex = tag.who.sex if tag and tag.who else ""
            refers_back = sex and tag and tag.who and tag.who.refers_back
            if not self._goes_on(note, at, above, who, sex):
                self.turns.append(Turn(self._gap, nearby=self._nearby, may_go_on=bool(tag and tag.goes_on)))
                self._nearby, self._gap = _scores(), 0
                if not tag:
                    self._weigh_actions(note, at, earlier, own)
            turn = self.turns[-1]
            turn.speeches.append((index, speech.start))
            if who and not turn.tagged:
                turn.tagged = who
                turn.speaker[who] += _NAMED
                turn.nearby[who] += 2
            elif guess:
                turn.speaker[guess] += _INTRODUCES
            elif refers_back and not turn.sex:
                self._weigh_pronoun(
                    turn, earlier, sex, _ANTECEDENT if note.narration[at] else _ANTECEDENT_ABOVE
                )
            if tag and tag.to and (listener := self._named(tag.to.name)):
                turn.listener[listener] = max(turn.listener[listener], _TOLD)
            turn.listeners_sex = (
                turn.listeners_sex or speech.listeners_sex or (tag.to.sex if tag and tag.to else "")
            )
            turn.sex = turn.sex or sex
            self._weigh_words(turn, speech, note.text)

    def _named(self, name: str) -> Character | None:
        return self._characters.get(key(name)) if name else None

    def _tagged(self, tag: Tag | None) -> Character | None:
        if not tag or not tag.who:
            return None
        return STRANGER if tag.who.name == SOMEONE else self._named(tag.who.name)

    def _goes_on(self, note: Noted, at: int, above: Noted | None, who: Character | None, sex: Sex) -> bool:
        """Whether a speech belongs to the last turn. One that runs over paragraphs is closed only at its end."""
        if not at:
            is_open = above and above.speeches and above.speeches[-1].end == len(above.text)
            if not (above and is_open and above.text[-1] not in _CLOSERS and not note.speeches[0].start):
                return False
        elif note.speeches[at].start - note.speeches[at - 1].end < 2:
            return False
        last = self.turns[-1]
        sexes = {last.sex or (last.tagged.sex if last.tagged else ""), sex or (who.sex if who else "")}
        return sexes != {"f", "m"} and not (who and last.tagged and who is not last.tagged)

    def _subject(self, mentions: Sequence[Mention], sex: Sex) -> Character | None:
        """The last subject of that sex, or failing that the last person."""
        people = [
            (each, x) for each in mentions[-_RECENT:] if (x := self._named(each.name)) and x.sex in (sex, "")
        ]
        subjects = [pair for pair in people if pair[0].is_subject]
        return (subjects or people)[-1][1] if people else None

    def _weigh_pronoun(self, turn: Turn, earlier: Sequence[Mention], sex: Sex, weight: float) -> None:
        antecedent = self._subject(earlier, sex)
        for character in set(self._all([each.name for each in earlier[-_RECENT:]])):
            if character.sex in (sex, ""):
                turn.speaker[character] += weight * (1 if character is antecedent else _RIVAL)

    def _weigh_actions(self, note: Noted, at: int, earlier: list[Mention], own: int) -> None:
        """With no tag, the speaker is often whoever has just done something, or is about to."""
        turn = self.turns[-1]
        subjects = [
            at for at in range(max(0, len(earlier) - _RECENT), len(earlier)) if earlier[at].is_subject
        ][-1:]
        for index in subjects:
            self._weigh_actor(
                turn,
                earlier[index],
                earlier[max(0, index - _RECENT) : index],
                _ACTS_BEFORE if index >= own else _ACTS_ABOVE,
            )
        following = note.narration[at + 1][:1]
        if following and following[0].is_subject and following[0].start - note.speeches[at].end < 12:
            self._weigh_actor(turn, following[0], earlier, self._acts_after)

    def _weigh_actor(self, turn: Turn, actor: Mention, earlier: Sequence[Mention], weight: float) -> None:
        if character := self._named(actor.name):
            turn.speaker[character] += weight
        elif actor.sex:
            turn.leaning[actor.sex] = turn.leaning.get(actor.sex, 0) + weight * 0.7
            if character := self._subject(earlier, actor.sex):
                turn.speaker[character] += weight * 0.5

    def _weigh_words(self, turn: Turn, speech: Speech, text: str) -> None:
        turn.words += text[speech.start : speech.end] + " "
        for character in self._all(speech.addressed):
            turn.listener[character] = _ADDRESSED
            turn.nearby[character] += 0.7
            turn.speaker[character] = (
                min(turn.speaker[character], 0) - 2 + _NAMED * (character is turn.tagged)
            )
        for character in self._all(speech.named):
            if character not in turn.listener:
                turn.listener[character] = _SPOKEN_OF
                turn.speaker[character] += _SPOKEN_OF

    def _all(self, names: Sequence[str]) -> Iterator[Character]:
        return filter(None, map(self._named, dict.fromkeys(names)))
