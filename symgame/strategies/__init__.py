"""Hypothesis strategies: exact points that meet a claim's hypotheses, and the parts that they are made of."""

from symgame.strategies.games import distributions, small_games, trees
from symgame.strategies.parts import (
    convex_functions,
    covariate_sequences,
    psd_matrices,
    simplex_points,
    vectors,
    vectors_in_range,
    vectors_outside_range,
)
from symgame.strategies.points import points, rationals

__all__ = [
    "convex_functions",
    "covariate_sequences",
    "distributions",
    "points",
    "psd_matrices",
    "rationals",
    "simplex_points",
    "small_games",
    "trees",
    "vectors",
    "vectors_in_range",
    "vectors_outside_range",
]
