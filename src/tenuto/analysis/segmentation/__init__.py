"""Cuts a long recording and its text into clips. `pieces` is the way in."""
