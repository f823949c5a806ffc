"""Reads Markdown. `reader` is the way in."""
