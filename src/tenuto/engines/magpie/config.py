"""The shape of a Magpie model, and how it is best decoded."""

from dataclasses import asdict, dataclass, field
from typing import Any

from tenuto.marks.markers import RATES

SPECIALS = 8  # ids after each codebook's codes; only the first two are used


def _check_counts(owner: object, *names: str) -> None:
    for name in names:
        if type(value := getattr(owner, name)) is not int or not 0 < value <= 1 << 20:
            raise ValueError(f"{name} is not a count")


@dataclass(frozen=True)
class Stack:
    """A transformer."""

    layers: int
    width: int
    hidden: int  # of the feed-forward layers
    heads: int
    kernel: int = 1  # of their convolutions
    causal: bool = True
    positions: int = 2048
    normed: bool = True  # ends in a norm

    def __post_init__(self) -> None:
        _check_counts(self, "layers", "width", "hidden", "heads", "kernel", "positions")
        if self.width % self.heads or self.layers > 256 or not (self.causal or self.kernel % 2):
            raise ValueError("a transformer's layers, heads or kernel are not possible")


@dataclass(frozen=True)
class Decoding:
    temperature: float = 0.7  # 0 takes the likeliest code
    top_k: int = 80
    greedy_codebooks: tuple[int, ...] = ()  # which take the likeliest code at any temperature
    guidance: float = 2.5  # 1 is none, and halves the work
    marker_gain: float = 1.0  # multiplies the difference that markers make to the encoder's states
    prior_layers: tuple[int, ...] | None = None  # of the decoder, from 0; None is all
    alignment_layers: tuple[int, ...] | None = None  # whose attention says where in the text a step is
    history: int = 20  # the paper's K
    short_chunk: int = 0  # tokens: up to this many get a flat prior, and no more history than their number
    reach: int = 5  # the most tokens that the attended position advances in a step
    stall_seconds: float = 0.75  # on one voiced token, before the position is pushed on; thrice on others
    tail_seconds: float = 1.0  # past the last voiced token, before the end is forced
    most_frames: int = 500  # a take that gets this long is a fault
    chunk_limit: int = 220  # phonemes and punctuation marks
    tries: int = 3
    fit_pauses: bool = False  # lengthen or shorten a marked pause that every try left outside its band

    def __post_init__(self) -> None:
        _check_counts(self, "top_k", "reach", "most_frames", "chunk_limit", "tries")
        amounts = (self.temperature, self.guidance, self.marker_gain, self.stall_seconds, self.tail_seconds)
        whole = (self.history, self.short_chunk, *self.greedy_codebooks)
        if not all(0 <= each < 1e4 for each in amounts + whole) or {*map(type, whole)} != {int}:
            raise ValueError("a decoding setting is out of range")


@dataclass(frozen=True)
class Config:
    tokens: int  # rows of the text table
    encoder: Stack
    decoder: Stack
    local: Stack | None  # writes a step's codes one by one; without it they are drawn independently
    cross_heads: int
    cross_width: int  # of each head
    codebooks: int
    codebook_size: int  # without the specials
    stacking: int  # frames a step
    voices: tuple[str, ...]  # the first is the default
    voice_steps: int  # the length of a baked voice
    decoding: Decoding = Decoding()
    dropout: float = 0.0
    unconditional_share: float = 0.1  # of training rows that get neither text nor voice, for guidance
    tokenizer: str = "nemo"  # or "kokoro"
    codec: str = "nanocodec"  # or "kokoro"
    alphabet: str = ""  # the prosody markers that it was taught
    default_voices: dict[str, str] = field(default_factory=dict)  # by language, where it is not the first
    details: dict[str, Any] = field(default_factory=dict)  # JSON: where the "codec" is; the taught "rates"

    def __post_init__(self) -> None:
        _check_counts(self, "tokens", "cross_heads", "cross_width", "codebooks", "codebook_size", "stacking")
        _check_counts(self, "voice_steps")
        if self.encoder.width != self.decoder.width or self.decoder.kernel != 1 or not self.decoder.causal:
            raise ValueError("the decoder must be causal, of kernel 1, and as wide as the encoder")
        if self.heads > 256 or self.decoder.positions < self.voice_steps + 2:
            raise ValueError("there are too many codebooks, or too few positions")
        if self.local and (
            self.local.kernel != 1 or not self.local.causal or self.local.positions < self.heads
        ):
            raise ValueError("the local transformer must be causal, of kernel 1, and as long as a step")
        if not self.voices or not set(self.default_voices.values()) <= set(self.voices):
            raise ValueError("a voice is missing")
        if (
            not all(isinstance(each, str) for each in (*self.voices, self.alphabet))
            or type(self.details) is not dict
        ):
            raise ValueError("a voice's name, the alphabet or the details are of the wrong type")
        if not set(self.rates) <= set(RATES):
            raise ValueError("a rate is unknown")
        if not {*self.prior_layers, *self.alignment_layers} <= set(range(self.decoder.layers)):
            raise ValueError("the prior or the alignment names a layer that the decoder lacks")
        if not set(self.decoding.greedy_codebooks) <= set(range(self.codebooks)):
            raise ValueError("a greedy codebook is missing")

    @property
    def heads(self) -> int:
        """Codes in a step. Codebook c of its frame i has table and head `c + i * codebooks`."""
        return self.codebooks * self.stacking

    @property
    def rates(self) -> tuple[float, ...]:
        """The rate prompts that it was taught. They come with markers, and all of them do unless it says which."""
        return tuple(self.details.get("rates", RATES)) if self.alphabet else ()

    @property
    def classes(self) -> int:
        return self.codebook_size + SPECIALS

    @property
    def bos(self) -> int:
        return self.codebook_size

    @property
    def eos(self) -> int:
        return self.codebook_size + 1

    @property
    def prior_layers(self) -> tuple[int, ...]:
        return self.decoding.prior_layers or tuple(range(self.decoder.layers))

    @property
    def alignment_layers(self) -> tuple[int, ...]:
        return self.decoding.alignment_layers or tuple(range(self.decoder.layers))

    @property
    def is_mini(self) -> bool:
        """It is of the bundled model's family, whose codes are Kokoro's frames."""
        return self.codec == "kokoro"

    def default_voice(self, language: str) -> str:
        return self.default_voices.get(language, self.voices[0])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Config":
        """Raises KeyError, TypeError or ValueError on anything else."""
        stacks = {key: Stack(**values[key]) for key in ("encoder", "decoder")}
        local = values["local"] and Stack(**values["local"])
        decoding = Decoding(**_with_tuples(values["decoding"]))
        return cls(**{**_with_tuples(values), **stacks, "local": local, "decoding": decoding})


def _with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in dict(values).items()}
