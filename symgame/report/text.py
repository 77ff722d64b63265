"""Users' text, made safe to print."""

from __future__ import annotations


def plain(text: object) -> str:
    """The text with each control character spelled out, so that a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
