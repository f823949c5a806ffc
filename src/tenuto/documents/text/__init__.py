"""Reads plain text. `reader` is the way in."""
