"""Textbook facts about the functions in a goal, handed to the polynomial prover in stages of rising cost."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from symgame.core.claim import Goal
from symgame.core.terms import INT, ONE, ZERO, Term, apply
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Theorem
from symgame.provers.prover import Prover
from symgame.provers.transcendental.algebra import Algebra, is_symbolic_power, parts_of
from symgame.provers.transcendental.identities import Progress, follows, normalised

Instance = tuple[str, dict[str, Term]]
MOST_FACTS = 40
WORK = (25, 30, 40, 80)
TANGENTS = {"exp": ("convexity_of_exp", ZERO), "log": ("concavity_of_log", ONE)}


def by_facts(goal: Goal, prover: Prover, stage: int) -> Theorem | None:
    """Stage 0 has identities alone; 1 adds monotonicity; 2 the tangents at 0 and 1; 3 those at other arguments."""
    progress, seen = Progress.of(goal), set[object]()
    for normal in (False, True):
        if normal:
            progress = progress.then(normalised(progress.rest, prover))
        for name, values in list(_instances(progress.rest, stage))[:MOST_FACTS]:
            if (key := (name, *values.values())) not in seen:
                seen.add(key)
                prover.spend(0.5)
                progress = progress.then(with_fact(progress.rest, f"functions.{name}", **values))
    theorem = follows(progress.rest, prover, WORK[stage])
    return theorem and progress.conclude(theorem)


def _instances(goal: Goal, stage: int) -> Iterator[Instance]:
    algebra, by_op = Algebra(), dict[str, dict[str, Term]]()
    for term in parts_of(goal):
        if term.op in (*TANGENTS, "factorial", "harmonic", "binomial", "lambertw") or is_symbolic_power(term):
            by_op.setdefault(term.op, {}).setdefault(" ".join(algebra.ratio(arg).key for arg in term.args), term)
    terms = {op: list(found.values()) for op, found in by_op.items()}
    for term in terms.get("lambertw", ()):
        yield "definition_of_lambertw", {"x": term.args[0]}
    for term in terms.get("binomial", ()):
        if all(arg.sort == INT for arg in term.args):
            yield "definition_of_binomial", dict(zip("nk", term.args))
    for op, name in (("factorial", "next_factorial"), ("harmonic", "next_harmonic_number")):
        for a, b in permutations([term.args[0] for term in terms.get(op, ())], 2):
            if algebra.ratio(a - b).constant == 1:
                yield name, {"m": a, "n": b}
    for a, b in permutations(terms.get("pow", ()), 2):
        if algebra.ratio(a.args[0] - b.args[0]).constant == 0 and algebra.ratio(a.args[1] - b.args[1]).constant == 1:
            yield "next_power", {"x": a.args[0], "r": b.args[1], "s": a.args[1]}
    for term in terms.get("pow", ()) if stage else ():
        x, r = term.args
        yield "powers_of_zero", {"x": x, "r": r}
        yield "first_powers", {"x": x, "r": r}
        if stage > 1:
            yield "bernoullis_inequality", {"x": x, "r": r}
    for op, (tangent, origin) in TANGENTS.items() if stage else ():
        points = [term.args[0] for term in terms.get(op, ())]
        pairs = [(x, origin) for x in points] + (list(combinations(points, 2)) if stage != 2 else [])
        for x, y in pairs:
            if x.free or y.free:
                if stage == 1:
                    yield f"monotonicity_of_{op}", {"x": x, "y": y}
                else:
                    yield tangent, {"x": x, "y": y}
                    yield tangent, {"x": y, "y": x}
