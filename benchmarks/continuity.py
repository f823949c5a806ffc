"""What each part of the long-form method does to the boundaries and to predicted MOS."""

from dataclasses import astuple, replace

import numpy as np
from harness import header, parser, row

from tenuto import Continuity, Narrator, load
from tenuto.evaluation.longform import Panel, at_judges_rate
from tenuto.evaluation.steadiness import steadiness

NOTHING = Continuity(pitch=False, level=False)
PARTS = {
    "Nothing (`--continuity off`)": NOTHING,
    "History, 60 phonemes": replace(NOTHING, history=60),
    "History with its encoder states": replace(NOTHING, history=60, states=True),
    "Look-ahead, 40 phonemes": replace(NOTHING, lookahead=40),
    "Pitch": replace(NOTHING, pitch=True),
    "Pitch and level (the default)": Continuity(),
    "Everything": Continuity(history=60, states=True, lookahead=40),
}


def main() -> None:
    options, panel = parser(__doc__).parse_args(), Panel()
    header("Carried", "Pitch jump, st", "Level jump, dB", "Level spread, dB", "Pitch spread, st", "MOS")
    narrators = {name: Narrator(options.voice, continuity=parts) for name, parts in PARTS.items()}
    for name, narrator in narrators.items():
        figures = []
        for passage in options.passages:
            speech = narrator.speak(load(passage))
            spans = [(sentence.start, sentence.end) for sentence in speech.timings.sentences]
            mos = np.mean(panel.mos(at_judges_rate(speech.samples, speech.sample_rate)))
            figures.append([*astuple(steadiness(speech.samples, speech.sample_rate, spans)), mos])
        row([name, *(f"{figure:.2f}" for figure in np.mean(figures, axis=0))])


if __name__ == "__main__":
    main()
