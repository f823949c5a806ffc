"""Speaks a text while it is still arriving."""
