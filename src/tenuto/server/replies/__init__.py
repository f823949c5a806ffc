"""Rewrites a language model's reply as plain text with marks, which says what a person would read out.

What comes out follows from the characters alone, so it cannot matter where the reply was cut into pieces.
"""

from tenuto.server.replies.blocks import Reply

__all__ = ["Reply"]
