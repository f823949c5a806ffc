"""Cuts a long recording and its text into clips. `segmenter` is the way in."""
