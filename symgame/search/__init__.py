"""The hunt for points: those that meet a goal's hypotheses, and among them those that break it."""

from symgame.search.hunt import Hunt, refutes

__all__ = ["Hunt", "refutes"]
