"""From a recording and its text to times, contours and markers. Needs the `annotate` extra.

Each uses only those after it: `corpus` and `imitation`, `segmentation`, `aligners`, `prosody`, then the rest.
"""
