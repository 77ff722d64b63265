"""Finite online games against restricted adversaries, solved exactly.

Numbers of results refer to Rakhlin, Sridharan and Tewari, "Online Learning: Stochastic and Constrained Adversaries".
"""

from symgame.games.blind import BlindSolution, batch_value
from symgame.games.bounds import plot, slow_change_bound, smoothed_thresholds_bound, variance_bound
from symgame.games.certificate import Certificate
from symgame.games.complexity import (
    Step,
    centred_rademacher,
    distribution_rademacher,
    hybrid_rademacher,
    is_mirrored,
    rademacher,
    restricted_rademacher,
    sequential_rademacher,
)
from symgame.games.covering import covering_number, dudley_bound, mean_dudley_bound
from symgame.games.dual_form import Dual, dual
from symgame.games.estimates import Estimate, estimate_rademacher, estimate_value
from symgame.games.game import Game, experts, linear, supervised, thresholds
from symgame.games.limits import TooLarge
from symgame.games.minimax import Solution
from symgame.games.oblivious import value_against
from symgame.games.reader import load, loads
from symgame.games.regret import Regret, worst_case_regret
from symgame.games.restrictions import (
    IID,
    Blind,
    Budget,
    Constrained,
    Constraint,
    Draw,
    FromHistory,
    Hybrid,
    Markov,
    PathBudget,
    Restriction,
    Smoothed,
    Variance,
    WorstCase,
    slow_change,
)
from symgame.games.simulation import simulate_smoothed_thresholds
from symgame.games.solving import solve, value
from symgame.games.trees import tree_distribution, tree_rademacher

__all__ = [
    "Blind",
    "BlindSolution",
    "Budget",
    "Certificate",
    "Constrained",
    "Constraint",
    "Draw",
    "Dual",
    "Estimate",
    "FromHistory",
    "Game",
    "Hybrid",
    "IID",
    "Markov",
    "PathBudget",
    "Regret",
    "Restriction",
    "Smoothed",
    "Solution",
    "Step",
    "TooLarge",
    "Variance",
    "WorstCase",
    "batch_value",
    "centred_rademacher",
    "covering_number",
    "distribution_rademacher",
    "dual",
    "dudley_bound",
    "estimate_rademacher",
    "estimate_value",
    "experts",
    "hybrid_rademacher",
    "is_mirrored",
    "linear",
    "load",
    "loads",
    "mean_dudley_bound",
    "plot",
    "rademacher",
    "restricted_rademacher",
    "sequential_rademacher",
    "simulate_smoothed_thresholds",
    "slow_change",
    "slow_change_bound",
    "smoothed_thresholds_bound",
    "solve",
    "supervised",
    "thresholds",
    "tree_distribution",
    "tree_rademacher",
    "value",
    "value_against",
    "variance_bound",
    "worst_case_regret",
]
