"""Measurements of speech. Needs the `eval` extra."""
