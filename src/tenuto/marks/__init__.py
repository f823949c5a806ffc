"""The ways of giving a Mark: spans and their attributes, prosody markers, italics, lexicons and casting."""
