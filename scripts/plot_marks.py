"""Draws docs/marks.png. Needs matplotlib and the `eval` extra."""

from pathlib import Path

import matplotlib.pyplot as plt

import tenuto
from tenuto.evaluation.metrics.boundaries import voiced_frames

TEXTS = {
    "#6b7280": "You really want to walk home?",
    "#c2410c": "You [really]{pitch=+4st length=1.5} want to [walk]{pause=300ms} [home?]{contour=rise}",
}

narrator = tenuto.Narrator("reed", cache=False)
figure, panels = plt.subplots(2, sharex=True, sharey=True, figsize=(8, 4), layout="constrained")
for panel, (colour, text) in zip(panels, TEXTS.items(), strict=True):
    speech = narrator.speak(text)
    times, hertz, _ = voiced_frames(speech.samples, speech.sample_rate)
    panel.plot(times, hertz, ".", color=colour, markersize=4)
    for word in speech.timings.words:
        panel.axvspan(word.start + 0.004, word.end - 0.004, color=colour, alpha=0.08, linewidth=0)
        panel.text(
            (word.start + word.end) / 2, 0.03, word.text, ha="center", transform=panel.get_xaxis_transform()
        )
    panel.set_title(text, loc="left", family="monospace", fontsize=9.5)
    panel.set(ylabel="Pitch, Hz", ylim=(30, 230))
    panel.spines[["top", "right"]].set_visible(False)
panels[-1].set_xlabel("Seconds")
figure.savefig(Path(__file__).parents[1] / "docs" / "marks.png", dpi=110)
