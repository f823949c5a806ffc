"""What is heard on each side of a marked pause."""

import numpy as np

import tenuto
from tenuto.audio.bands import STEPS_A_SECOND, band_powers, decibels


def loud_times(speech, under_db):
    levels = decibels(band_powers(speech.samples, speech.sample_rate)[:, 2:].sum(axis=1))
    return np.flatnonzero(levels > levels.max() - under_db) / STEPS_A_SECOND


def test_a_breath_does_not_lengthen_a_marked_pause(narrator):
    """This voice breathes out after a word. The last pause of each text follows a whole sentence."""
    gaps = []
    for text in (
        "They form their▪ columns of those who are▪ stopped▪ by his friend.▪ We wait.",
        "She saw her▪ brother standing▪ near the▪ old barn door.▪ He waved.",
        "We were▪ all so very▪ tired▪ on the long way home.▪ Nobody spoke.",
    ):
        steps = np.diff(loud_times(tenuto.Narrator("tabor").speak(tenuto.parse(text, markers=True)), 35))
        gaps.extend(steps[steps > 0.5])
    assert len(gaps) == 12 and np.mean(np.abs(np.array(gaps) - 0.9) <= 0.08) >= 0.8


def test_a_weak_consonant_before_a_marked_pause_is_not_taken_for_a_breath(narrator):
    speech = narrator.speak(tenuto.parse("It was her faith▪ that held.", markers=True))
    end = round(speech.timings.words[3].end * STEPS_A_SECOND)
    bands = band_powers(speech.samples, speech.sample_rate)[end - 6 : end].sum(axis=0)
    assert bands[16:].sum() > bands[:16].sum()


def test_a_weak_syllable_between_two_pauses_is_heard(narrator):
    speech = tenuto.Narrator("sheng").speak(tenuto.parse("他的样▪子▪，怎么▪非▪常▪好。", markers=True))
    word, loud = speech.timings.words[3], loud_times(speech, 25)
    assert ((loud > word.start) & (loud < word.end)).sum() > 0.08 * STEPS_A_SECOND
