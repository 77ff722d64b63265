"""Stated invariants: each round is cut out of its recursion, and proved as a step by itself."""
