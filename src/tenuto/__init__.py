"""Local text-to-speech for long English and Mandarin text."""
