"""Speaks subtitles, each at its own time."""
