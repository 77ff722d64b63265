"""Worst cases of first-order methods, by performance estimation. See docs/search.md."""
