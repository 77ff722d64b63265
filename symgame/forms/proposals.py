"""Guesses at the closed form of a term, on the whole of a claim's domain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import Term, apply, body_at, conjunction, eq, implication, negation, subterms
from symgame.forms.closing import Closer
from symgame.forms.piecewise import formula, paths
from symgame.provers.extrema.algebra import Form
from symgame.provers.extrema.cases import Case, Split, explore, leaves, mapped
from symgame.provers.extrema.optimum import Optimum
from symgame.provers.prover import GaveUp, Prover


@dataclass(frozen=True)
class Proposal:
    value: Term
    cases: tuple[Term, ...] = ()  # where there are several, what the value is in each
    optimiser: Term | None = None  # for an inf or a sup that is reached in every case


def propose(goal: Goal, prover: Prover, term: Term, exceptions: Sequence[Term] = ()) -> Proposal:
    """`exceptions` are conditions that get a case of their own. It raises `GaveUp` if there is no guess."""

    def job(case: Case) -> Optimum:
        closer = Closer(case)
        if term.op in ("inf", "sup"):
            found = closer.optimum(term)
            if found.value is None:
                raise GaveUp(f"the {term.op} is infinite, or its range empty, for some values of the parameters")
            return found
        value = _with_binomials(closer.form(term)).term if term.is_scalar else closer.term(term)
        _ask_about_poles(case, value)
        if not closer.is_closed(value):
            raise GaveUp("a part has no closed form")
        return Optimum(value)

    def cases(goal: Goal, left: Sequence[Term]) -> Split[Optimum] | Optimum:
        if not left:
            return explore(goal, prover, job)
        return Split(left[0], cases(goal.assuming(left[0]), ()), cases(goal.assuming(negation(left[0])), left[1:]))

    tree = cases(goal, exceptions)
    values = mapped(tree, lambda leaf: leaf.value)
    value = formula(goal, prover, values)
    lemmas = [implication(conjunction(*conditions), eq(term, part)) for conditions, part in paths(values) if conditions]
    lemmas = [] if term.op in ("inf", "sup") else list(map(unfold, lemmas))
    if not all(leaf.point for leaf in leaves(tree)):
        return Proposal(value, tuple(lemmas))
    point = formula(goal, prover, mapped(tree, lambda leaf: leaf.point))
    there = body_at(term, point)
    shorter = (
        isinstance(tree, Split) and len(str(there)) < len(str(value)) and Closer(Case(goal, prover)).is_closed(there)
    )
    return Proposal(there if shorter else value, (), point)


def _ask_about_poles(case: Case, value: Term) -> None:
    """A value of the parameters at which a polynomial denominator is 0 becomes a case of its own."""
    for part in subterms(unfold(value)):
        if part.op == "div" or (part.op == "pow" and case(part.args[1]).signs == {-1}):
            for factor, _ in case(part.args[part.op == "div"]).factors()[1]:
                atoms = [case.atoms[k] for k in factor.atoms()]
                if all(atom.op in ("var", "sqrt") for atom in atoms) and case.is_zero(factor):
                    raise ZeroDivisionError
                if [atom.op for atom in atoms] == ["exp"] and not factor.at(atoms[0], 1):
                    case.is_zero(atoms[0].args[0])


def _with_binomials(f: Form) -> Form:
    """With a!/(b!*(a - b)!) as a binomial, where that is shorter."""
    case = f.algebra
    above, below = ([k for k in part.atoms() if case.atoms[k].op == "factorial"] for part in (f.top, f.bottom))
    options = [f]
    for k in above:
        for j in below:
            a, b = case.atoms[k].args[0], case.atoms[j].args[0]
            if (case(a) - b).signs <= {0, 1}:
                whole = case(apply("binomial", a, b) * apply("factorial", a - b)) * case.variable(j)
                options.append(f.replaced({k: whole}))
    return min(options, key=lambda option: len(str(option)))
