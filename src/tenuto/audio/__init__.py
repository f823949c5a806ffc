"""Turns narration into audio files, streams and subtitles."""
