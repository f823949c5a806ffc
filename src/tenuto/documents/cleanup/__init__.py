"""Finds what print leaves in a text, for any reader: contents, running heads, notes, hyphens and licences."""
