"""Which methods suit a goal, and in what order."""

from __future__ import annotations

from collections.abc import Iterator

from symgame.core.claim import Goal
from symgame.core.duties import is_limit
from symgame.core.terms import CHANCE, FOLDS, ONE, Term, per_term, subterms
from symgame.provers.optimality import undescribed

TRANSCENDENTAL = frozenset(
    {"exp", "log", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "lambertw", "pi"}
    | {"factorial", "binomial", "harmonic"}
)


@per_term
def operators(term: Term) -> frozenset[str]:
    return frozenset([term.op]).union(*map(operators, term.args))


@per_term
def features(term: Term) -> frozenset[str]:
    """Which kinds of part occur in a term. An `operator` is a matrix that is no vector; `dual` is a p-norm."""
    found = set()
    for part in subterms(term):
        tests = {
            "limit": is_limit(part) and part.op != "integral",
            "integral": part.op == "integral",
            "fold": part.op in FOLDS or part.op == "harmonic",
            "chance": part.op in CHANCE,
            "entry": part.op == "entry" or (part.op in ("le", "lt") and part.args[0].is_matrix),
            "function": part.sort.kind == "function",
            "matrix": part.is_matrix,
            "operator": part.is_matrix and ONE not in part.shape,
            "dual": part.op == "norm" and part.args[1].data != 2,
            "extremum": part.op in ("max_of", "min_of"),
            "counting": part.op in ("factorial", "binomial") or (part.op == "eq" and part.args[0].op == "floor"),
            "transcendental": part.op in TRANSCENDENTAL,
            "power": part.op == "pow" and (part.args[1].op != "num" or abs(part.args[1].data.numerator) > 8),
        }
        found |= {name for name, holds in tests.items() if holds}
    return frozenset(found)


def methods_for(goal: Goal) -> Iterator[tuple[str, float]]:
    """Each method that may prove the goal, with the share of the remaining work that it gets."""
    own = features(goal.conclusion)
    anywhere = own.union(*map(features, goal.hypotheses))
    recursive = any(not goal.scope.recursions.keys().isdisjoint(t.free) for t in (goal.conclusion, *goal.hypotheses))
    general = goal.conclusion.op in ("all", "surely")
    if not general:
        yield "scalar", 0.15 if own or recursive else 0.7 if anywhere else 1
    if not general and own & {"function", "matrix"} and "function" in anywhere and undescribed(goal):
        yield "optimality", 1
        return
    if "integral" in own and not general:
        yield "integrals", 0.8
    if "limit" in anywhere or (goal.conclusion.op == "not" and goal.conclusion.args[0].op == "all"):
        yield "extrema", 0.7
    if general and recursive:
        yield "horizon", 0.8
    if general or (goal.conclusion.op == "or" and goal.conclusion.args):
        yield "logic", 0.7
    if general:
        if not recursive:
            yield "horizon", 1
        return
    over_time = recursive or bool(anywhere & {"fold", "chance"})
    simplex = any(d.type.structure == "simplex" and d.name in goal.conclusion.free for d in goal.scope.declarations)
    by_index = bool(simplex or anywhere & {"entry", "dual", "chance"} or ("extremum" in own and not recursive))
    by_products = "function" in anywhere or ("matrix" in anywhere and "operator" not in anywhere)
    timed = "fold" in own or not goal.scope.recursions.keys().isdisjoint(goal.conclusion.free)
    if timed and not by_index:
        yield "horizon", 0.85
    elif "counting" in own and not by_index:
        yield "horizon", 0.4
    if by_products and "dual" in anywhere and not over_time:
        yield "convex", 0.4
    if by_index:
        yield "coordinates", 0.3 if recursive else 0.7
    if by_products:
        yield "convex", 0.3 if over_time else 0.8
    if "matrix" in anywhere:
        yield "matrix", 0.3 if over_time else 0.7
    if "matrix" in anywhere and not by_products:
        yield "convex", 0.3
    if anywhere & {"transcendental", "power"}:
        yield "transcendental", 0.25 if over_time else 0.8
    if over_time or "power" in anywhere or any(h.op == "all" for h in goal.hypotheses):
        yield "horizon", 0.8
    if "fold" in own and not by_index:
        yield "coordinates", 1
