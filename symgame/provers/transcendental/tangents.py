"""Textbook facts about the functions in a goal, handed to the polynomial prover in stages of rising cost."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations
from math import isfinite

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, ZERO, Term, apply, conjunction, lt
from symgame.kernel import logic
from symgame.kernel.analysis.equations import replaced
from symgame.kernel.arithmetic import by_evaluation
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.prover import Prover
from symgame.provers.transcendental.algebra import Algebra, functions, is_function, parts_of
from symgame.provers.transcendental.identities import is_special, normalised
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.samples import Points

Instance = tuple[str, dict[str, Term]]
MONOTONE, ORIGIN, PAIRS, TAYLOR = range(4)
WORK = (25, 25, 60, 60)
MOST_FACTS = 30
TANGENTS = {"exp": ("convexity_of_exp", ZERO), "log": ("concavity_of_log", ONE)}


def by_facts(goal: Goal, prover: Prover, stage: int, work: float = 0) -> Theorem | None:
    """A proof from monotonicity; from tangents at 0 and 1; from those at other arguments; or from Taylor's bounds."""
    progress, terms = _with_constants(goal), _by_operator(goal)
    wanted = [*_shapes(terms, stage), *_definitions(terms), *_powers(terms.get("pow", []), stage)]
    if not wanted and (stage != MONOTONE or progress.rest == goal):
        return None
    for name, values in wanted[:MOST_FACTS]:
        prover.spend(0.5)
        progress = progress.then(with_fact(progress.rest, f"functions.{name}", **values))
    if "pow" in terms:
        progress = progress.then(normalised(progress.rest, prover))
    theorem = follows(progress.rest, prover, work or WORK[stage])
    return theorem and progress.conclude(theorem)


def may_suffice(goal: Goal, points: Points, stage: int) -> bool:
    """False if a plain goal fails for other functions that obey the facts of this stage."""
    own = [term for term in parts_of(goal) if term.op in TANGENTS and term.free]
    for side in (1, -1) if own and stage in (MONOTONE, ORIGIN) else ():
        others = {term: _stand_in(term, stage, side) for term in own}
        wrong = points.truth(replaced(goal.conclusion, others)) < 0
        for hypothesis in filter(functions, goal.hypotheses):
            wrong &= points.truth(replaced(hypothesis, others)) > 0
        if wrong.any():
            return False
    return True


def _stand_in(term: Term, stage: int, side: int) -> Term:
    """A function that is steeper or flatter than exp or log; or one that is nearer to one of its two tangent bounds."""
    x, rate = term.args[0], Fraction(4) ** side
    if stage == MONOTONE:
        return rate * term if term.op == "log" else apply("exp", rate * x)
    if term.op == "log":
        return (term + 7 * (x - 1 if side == 1 else 1 - 1 / x)) / 8
    return (term + 7 * apply("max", 0, 1 + x)) / 8 if side == 1 else 8 / (1 / term + 7 * apply("max", 0, 1 - x))


def _with_constants(goal: Goal) -> Progress:
    """Close bounds on each constant such as log(pi), whose argument arithmetic does not see as a number."""
    progress = Progress.of(goal)
    for term in parts_of(goal):
        if is_function(term) and not term.free and any(arg.op != "num" for arg in term.args):
            value = float(Points({}, 1).value(term)[0])
            if isfinite(value):
                middle, radius = Fraction(f"{value:.11e}"), Fraction(f"{max(abs(value), 1e-3) * 1e-10:.0e}")
                step = logic.by_lemma(progress.rest, conjunction(lt(middle - radius, term), lt(term, middle + radius)))
                with suppress(Refused):
                    progress = progress.then(step, by_evaluation(step.subgoals[0]).conclude())
    return progress


def _by_operator(goal: Goal) -> dict[str, list[Term]]:
    """The goal's functions, each once however it is written."""
    algebra, found = Algebra(), dict[str, dict[str, Term]]()
    for term in parts_of(goal):
        if is_function(term) or term.op in ("factorial", "harmonic"):
            op = "sin" if term.op == "cos" else term.op
            found.setdefault(op, {}).setdefault(" ".join(algebra.ratio(arg).key for arg in term.args), term)
    return {op: list(terms.values()) for op, terms in found.items()}


def _definitions(terms: dict[str, list[Term]]) -> Iterator[Instance]:
    for term in terms.get("lambertw", ()):
        yield "definition_of_lambertw", {"x": term.args[0]}
    for term in (*terms.get("factorial", ()), *terms.get("harmonic", ())):
        yield "first_factorials", {"x": term.args[0]}
    angles = terms.get("sin", [])
    if any(map(is_special, angles)) or any(not term.free for term in terms.get("atan", ())):
        yield "special_angles", {}
    for term in angles:
        if term.free:
            yield "pythagoras", {"x": term.args[0]}
            yield "signs_of_sine_and_cosine", {"x": term.args[0]}


def _powers(powers: list[Term], stage: int) -> Iterator[Instance]:
    """For powers whose base may not be positive; the others are exponentials by now."""
    algebra = Algebra()
    for term in powers:
        x, r = term.args
        yield "first_powers", {"x": x, "r": r}
        yield "powers_of_zero", {"x": x, "r": r}
        if stage != MONOTONE:
            yield "bernoullis_inequality", {"x": x, "r": r}
            yield "powers_and_one", {"x": x, "r": r}
        if stage == PAIRS and r.sort == INT:
            yield "size_of_a_power", {"x": x, "n": r}
    for (x, r), (y, s) in permutations([term.args for term in powers], 2):
        same_base, step = algebra.ratio(x - y).constant == 0, algebra.ratio(s - r).constant
        if same_base and step == 1:
            yield "next_power", {"x": x, "r": r, "s": s}
        elif same_base or step == 0:
            yield "comparison_of_powers", {"x": x, "r": r, "y": y, "s": s}
    for (x, n), (y, m), (z, k) in permutations([term.args for term in powers[:6]], 3):
        if n is m is k and n.sort == INT and x.order <= y.order and algebra.ratio(z - x * y).constant == 0:
            yield "power_of_a_product", {"x": x, "y": y, "z": z, "n": n}


def _shapes(terms: dict[str, list[Term]], stage: int) -> Iterator[Instance]:
    for op, origin in (("exp", ZERO), ("log", ONE), ("atan", ZERO)):
        points = [term.args[0] for term in terms.get(op, ())]
        alone = [(x, origin) for x in points if x.free]
        pairs = [(x, y) for x, y in combinations(points, 2) if x.free or y.free]
        if stage == MONOTONE or op == "atan":
            yield from ((f"monotonicity_of_{op}", {"x": x, "y": y}) for x, y in alone + pairs)
        elif stage == TAYLOR and op == "exp":
            yield from (("taylor_bounds_for_exp", {"x": x}) for x, _ in alone)
        elif stage == TAYLOR:
            yield from (("means_bound_log", {"x": x, "y": y}) for x, y in (pairs if len(pairs) == 1 else []) + alone)
        elif stage == ORIGIN or len(points) > 1:
            for x, y in alone + (pairs if stage == PAIRS else []):
                yield TANGENTS[op][0], {"x": x, "y": y}
                yield TANGENTS[op][0], {"x": y, "y": x}
