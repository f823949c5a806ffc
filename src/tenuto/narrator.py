"""The Python interface: text in, speech and timings out."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tenuto import documents, engines
from tenuto.audio.samples import Floats
from tenuto.documents.markdown import front_settings
from tenuto.errors import InputError
from tenuto.language import detect, pronounce, respelling
from tenuto.language.foreign import refuse_foreign
from tenuto.language.lexicon_file import load as load_lexicon
from tenuto.marks.casting import cast, narrated
from tenuto.narration.chunks import pause_after
from tenuto.narration.engine import ALONE, Continuity, Engine
from tenuto.narration.excerpt import Excerpt
from tenuto.narration.loop import Fault, Stream
from tenuto.narration.scheduler import Scheduler
from tenuto.narration.store import Store
from tenuto.narration.timeline import Piece
from tenuto.publishing import Output, Published, publish
from tenuto.script import Language, LeftOut, Script, Sentence, Unspoken, UnusedEntry
from tenuto.timings import Timings

if TYPE_CHECKING:
    from tenuto.casting import Cast


@dataclass(frozen=True)
class Speech:
    samples: Floats  # mono, from -1 to 1
    sample_rate: int
    timings: Timings
    unspoken: tuple[Unspoken, ...]  # text that had no pronunciation
    faults: tuple[Fault, ...] = ()  # sentences that an engine never got right, or that do not fit their cue
    script: Script = field(default=Script(()), repr=False)

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        """What the reader passed over, such as notes."""
        return self.script.left_out

    @property
    def left_out_summary(self) -> str:
        return self.script.left_out_summary()

    @property
    def unused_entries(self) -> tuple[UnusedEntry, ...]:
        """The lexicon's entries that match nothing in the text."""
        return self.script.unused_entries

    def __iter__(self) -> Iterator[Piece]:
        """A piece for each sentence, as a stream would give them."""
        timed = self.timings.sentences
        cuts = (round(min(a.end + 0.25, b.start) * self.sample_rate) for a, b in pairwise(timed))
        edges = pairwise(accumulate([0, *cuts, len(self.samples)], max))
        for (start, end), each in zip(edges, timed, strict=True):
            yield Piece(self.samples[start:end], self.sample_rate, each.words)

    def save(self, output: Output | str | os.PathLike[str]) -> Published:
        """In any form that `publish` writes. An existing file is replaced only once the new one is whole."""
        return publish(self, output)


class Narrator:
    """Reads text aloud. The model is loaded on first use, and kept. Several threads may share a narrator.

    `voice` is a name, a blend or a voice file; by default, a built-in voice for each text's language.
    `cast` gives the characters their voices: a cast file, a Cast, "auto", or a voice for each name or label.
    `dialogue` is a voice for any other quoted speech.
    `pauses` sets the silence after each "sentence", "paragraph" or "heading", in seconds or as in "600ms".
    `language` is "en" or "zh". It insists that every text is in that language, even one that seems foreign.
    `cache=False` neither reads nor keeps takes.
    `lexicon` is a file of pronunciations. `model` is a hub id or a folder.
    `renderer="published"` uses Kokoro's own decoder, which is many times slower than the distilled one.
    `continuity=False` speaks each sentence alone.
    `progress` shows a bar on a terminal while the model is first prepared.
    """

    def __init__(
        self,
        voice: str | os.PathLike[str] | None = None,
        *,
        lexicon: str | os.PathLike[str] | None = None,
        language: Language | None = None,
        engine: str = "kokoro",
        model: str | os.PathLike[str] | None = None,
        renderer: str | None = None,
        rate: float = 1.0,
        seed: int = 0,
        device: str = "cpu",
        continuity: bool | Literal["on", "off"] | Continuity = True,
        dialogue: str | os.PathLike[str] | None = None,
        cast: "Cast | Mapping[str, str] | str | os.PathLike[str] | None" = None,
        pauses: Mapping[str, float | str] | None = None,
        cache: bool = True,
        progress: bool = False,
    ) -> None:
        self._model = None if model is None else os.fspath(model)
        self._info = info = engines.describe(engine, self._model)
        if language not in (None, "en", "zh"):
            raise InputError(f"Tenuto does not speak {language!r}; use en or zh")
        if renderer not in (None, *info.renderers):
            fix = f"use {' or '.join(info.renderers)}" if info.renderers else "leave it out"
            raise InputError(f"{info.title} has no renderer {renderer!r}; {fix}")
        slowest, fastest = info.rate_range
        if not slowest <= rate <= fastest:
            raise InputError(
                f"the rate {rate} is out of range; use {slowest} to {fastest}, where 1 is normal"
            )
        if seed < 0:
            raise InputError(f"the seed {seed} is negative; use 0 or more")
        if not isinstance(continuity, Continuity):
            if continuity not in (True, False, "on", "off"):
                raise InputError(
                    f"continuity={continuity!r} is not understood; use True, False or a Continuity"
                )
            continuity = Continuity() if continuity in (True, "on") else ALONE
        self._voice, self._dialogue = (
            None if name is None else os.fspath(name) for name in (voice, dialogue)
        )
        self._pauses = dict(pause_after(*each) for each in (pauses or {}).items())
        self._lexicon = None if lexicon is None else load_lexicon(lexicon)
        self._find_voice = lru_cache(None)(info.find_voice)
        main = self._find_voice(self._voice) if self._voice else None
        if self._dialogue:
            self._find_voice(self._dialogue)  # a mistyped name is refused now
        self._cast: Cast | dict[str, str] | str | None = None
        if cast:
            from tenuto.casting import open_cast

            self._cast = open_cast(cast, self._find_voice)
        self._config = engines.SynthesisConfig(
            main, continuity=continuity, rate=rate, seed=seed, renderer=renderer
        )
        self._engine, self._language, self._device = engine, language, device
        self._cache, self._progress = cache, progress
        self._loaded: engines.Model | None = None

    def prepare(self) -> None:
        """Starts loading Kokoro in the background, so that it is ready once a text has been read."""
        if self._info.is_light:
            self._load().prepare()

    def read(self, text: str | Script) -> Script:
        """What would be said, and how. It loads no speech model, unless Magpie must be asked for its voices."""
        script = documents.parse(text) if isinstance(text, str) else self._in_language(text)
        if not (self._language or script.within or any(script.sentences())):
            refuse_foreign(script)
        lexicon = front_settings.lexicon_for(script, self._lexicon)
        return pronounce(
            self._with_cast(script), main=self._language, british=self._is_british, lexicon=lexicon
        )

    def stream(self, text: str | Script | Iterable[str], *, eager: bool = False) -> Stream:
        """Speech piece by piece as it is made, in memory that does not grow with the length of the audio.

        An iterable is one text that arrives in pieces. It is read only as the stream is, and on the same thread.
        `eager` is for a listener who is waiting: takes are made one at a time, each on every core,
        until the listener has plenty in hand. The samples are the same.
        """
        if not isinstance(text, str | Script):
            return self._live(iter(text), eager)
        script = self.read(text)
        scheduler = self._recorder_for(script)
        if any(paragraph.cues for paragraph in script.paragraphs()):
            from tenuto.narration.dubbing.dub import Dub

            if self._pauses:
                raise InputError(f"{script.source}: subtitles keep their own times; leave out the pauses")
            return Dub(script, scheduler)
        return Stream(script, scheduler, eager)

    def excerpt(self, script: Script, sentence: Sentence) -> Stream:
        """One sentence of a script from `read`, as it sounds in the whole, after the pieces that lead into it."""
        script = self.read(script)
        return Excerpt(script, self._recorder_for(script), sentence)

    def speak(self, text: str | Script | Iterable[str]) -> Speech:
        stream = self.stream(text)
        samples = np.concatenate([piece.samples for piece in stream])
        return Speech(
            samples,
            stream.sample_rate,
            stream.timings,
            stream.script.unspoken,
            tuple(stream.faults),
            stream.script,
        )

    def _live(self, pieces: Iterator[str], eager: bool) -> Stream:
        from tenuto.narration.streaming.input import parts
        from tenuto.narration.streaming.live import Live

        if self._cast:
            raise InputError("a cast needs the whole text; join its pieces first, or use a dialogue voice")
        made = lru_cache(1)(self._engine_for)
        main: Language | None = None
        others: frozenset[str] = frozenset()

        def engine_for(script: Script) -> Engine[Any, Any]:
            nonlocal main, others
            self._refuse_phonemes(script)
            main, others = main or detect(script), others | _voices(script)
            return made(main, others)

        def read(script: Script) -> Script:
            # A few sentences may be only a quotation, so their language is no reason to stop.
            part = self.read(replace(script, within=self._language or detect(script)))
            return part if next(part.sentences(), None) else self.read(script)  # which refuses it

        return Live(
            parts(pieces, read, bool(self._dialogue)),
            self._scheduler(made("en", others)),
            engine_for,
            eager,
        )

    def _recorder_for(self, script: Script) -> Scheduler:
        if next(script.sentences(), None) is None:  # only part of a text can be read without any
            raise InputError(f"{script.source}: nothing here can be spoken; give more of the text")
        self._refuse_phonemes(script)
        return self._scheduler(self._engine_for(detect(script), _voices(script)))

    def _scheduler(self, engine: Engine[Any, Any]) -> Scheduler:
        store = Store() if self._cache else None
        return Scheduler(engine, self._config.continuity, self._config.rate, store, self._pauses)

    def _in_language(self, script: Script) -> Script:
        """Bilingual subtitles are read in the language that was named, or else in the voice's."""
        if not any(each.cues for each in script.paragraphs()):
            return script
        from tenuto.documents.subtitles import in_language

        language = self._language or (self._config.voice.language if self._config.voice else None)
        return in_language(script, language) if language else script

    def _with_cast(self, script: Script) -> Script:
        """The text's own voice comes last, as it is only for what has no other."""
        if not script.is_cast:
            script = (
                self._with_characters(script) if self._has_characters(script) else self._with_labels(script)
            )
        if self._voice or not script.about.voice:
            return script
        try:
            self._find_voice(script.about.voice)
        except InputError as error:
            raise InputError(f"{script.source}, its front matter: {error}") from None
        return narrated(script, script.about.voice)

    def _has_characters(self, script: Script) -> bool:
        is_labelled = any(paragraph.speaker for paragraph in script.paragraphs())
        return bool(self._cast) and not (isinstance(self._cast, dict) and is_labelled)

    def _with_characters(self, script: Script) -> Script:
        from tenuto import casting

        found = casting.cast(
            script,
            self._cast,
            voice=self._voice,
            dialogue=self._dialogue,
            engine=self._engine,
            model=self._model,
        )
        return casting.perform(script, found)

    def _with_labels(self, script: Script) -> Script:
        """Voices for the speakers that subtitles or the text's own front matter name, and for other quotations."""
        if script.about.cast:
            script = front_settings.with_own_cast(script)
        has_speakers = any(paragraph.speaker for paragraph in script.paragraphs())
        if not (self._dialogue or has_speakers):
            return script
        own = self._info.own_voices(self._language or detect(script)) if has_speakers else ()
        spare = [voice for voice in own if voice != (self._voice or own[0])]
        speakers = self._cast if isinstance(self._cast, dict) else {}
        return cast(script, dialogue=self._dialogue, speakers=speakers, spare=spare, names=own)

    def _load(self) -> engines.Model:
        self._loaded = self._loaded or engines.load(self._engine, self._model, self._device, self._progress)
        return self._loaded

    def _engine_for(self, main: Language, others: frozenset[str]) -> Engine[Any, Any]:
        voices = {name: self._find_voice(name) for name in others}
        return self._load().engine(replace(self._config, others=voices, language=main))

    def _refuse_phonemes(self, script: Script) -> None:
        lexicon = front_settings.lexicon_for(script, self._lexicon)
        for paragraph in script.paragraphs() if not self._info.accepts_phonemes else ():
            for given in respelling.find(paragraph, script.source, lexicon):
                if not given.mark.say:
                    raise InputError(
                        f"{given.where}: {self._info.title} cannot be given ipa or pinyin; "
                        'use say="…" with a respelling or a homophone'
                    )

    def _is_british(self, name: str | None) -> bool:
        """Of the voice that a mark names, or of the main one."""
        voice = self._find_voice(name) if name else self._config.voice
        return voice is not None and voice.british


def _voices(script: Script) -> frozenset[str]:
    return frozenset(unit.mark.voice for each in script.sentences() for unit in each.units if unit.mark.voice)
