"""Compares a clip with a plain reading of its text, and turns the deviations into markers."""
