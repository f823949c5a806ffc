"""Runs over many recordings: finding, measuring in workers, resuming and writing. `annotation` is the way in."""
