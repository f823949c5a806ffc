"""How many marked pauses a Magpie model puts in their band, as `tenuto eval control` measures them, but sooner."""

import argparse
import random
from dataclasses import replace

from harness import header, row

import tenuto
from tenuto import engines
from tenuto.analysis.aligners.sphinx import Sphinx
from tenuto.evaluation import control_takes
from tenuto.evaluation.control_effects import Observation, measure_effect
from tenuto.marks.markers import AFTER, PAUSES
from tenuto.script import Chapter, Script


def in_band(narrator, language, count):
    """For each of the four markers in each sentence. A take that cannot be aligned misses all of its own."""
    rng, aligner, kinds = random.Random(0), Sphinx(), dict.fromkeys(PAUSES, "pause")
    sentences = control_takes.choose(narrator, [control_takes.own_sentences()], language, count)
    takes = [(each, group) for each in sentences for group in control_takes.spread(each, kinds, rng)]
    marked = (control_takes.with_marks(s, {at: AFTER[x] for at, x in group.items()}) for s, group in takes)
    speech = narrator.speak(Script(tuple(Chapter("", (each,)) for each in marked)))
    found = []
    for (_, group), take in zip(takes, control_takes.apart(speech, 1), strict=True):
        heard = Observation(take, aligner)
        for at, symbol in group.items():
            found.append(PAUSES[symbol][0] <= measure_effect("pause", at, heard, heard) <= PAUSES[symbol][1])
    return f"{sum(found)} of {len(found)}", f"{len(speech.faults)} of {len(takes)}"


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", default="mini")
    arguments.add_argument("--sentences", type=int, default=12, help="in each language")
    options = arguments.parse_args()
    magpie = engines.load("magpie", options.model, "cpu")  # the narrators below share it
    header("Pauses", "Language", "In their band", "Takes reported as bad")
    for name, fit in (("Fitted after the last try", True), ("As the model made them", False)):
        magpie.decoding = replace(magpie.decoding, fit_pauses=fit)
        narrator = tenuto.Narrator(engine="magpie", model=options.model, cache=False)
        for language in ("en", "zh"):
            row([name, language, *in_band(narrator, language, options.sentences)])


if __name__ == "__main__":
    main()
