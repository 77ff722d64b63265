"""A further hypothesis under which an open step is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import lcm
from typing import NamedTuple

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import (
    BINDERS,
    ONE,
    ZERO,
    Tree,
    free_names,
    joined,
    node,
    number,
    relation,
    subtrees,
    values_in,
)
from symgame.manuscript.problems import Fact, Problem
from symgame.manuscript.reasoning.attempts import Attempt, proof_of
from symgame.manuscript.reasoning.conditions import compared
from symgame.manuscript.reasoning.gram import cancelled
from symgame.manuscript.reasoning.polynomials import Monomial, Poly, Rational
from symgame.manuscript.reasoning.solving import OutOfWork

WORK = 60
SHORT = 45  # nodes of a step for which signs are tried, though nothing speaks of some of its terms
MOST_TERMS, MOST_NAMES = 3, 12


class Missing(NamedTuple):
    words: str  # such as "$x > 0$ for all $t$"

    @property
    def directive(self) -> str:
        return f"given {self.words}"


def missing_hypothesis(problem: Problem, attempt: Attempt) -> Missing | None:
    """Signs, then a range, then a bound that the step reduces to; or that some names are not random."""
    if not_random := _not_random(problem):
        return not_random
    is_short = 5 < sum(1 for _ in subtrees(problem.goal)) < SHORT
    if not ((is_short or attempt.deduction.decider.was_asked) and _signs_matter(problem)):
        return None
    terms = _numbers(problem)
    positive = [_fact(relation("gt", term, ZERO), problem.goal) for term in terms]
    tries = [positive]
    if problem.goal.label != "eq":
        tries += [[*positive, _fact(bound, problem.goal)] for bound in _residues(attempt)]
        tries += [[*positive, *bounds] for bounds in _bounds_by_one(terms, problem.goal, problem.shapes.integers)]
    for facts in tries if terms else ():
        sources = proof_of(problem.goal, (*problem.sure, *facts), problem.shapes, WORK)
        used = [facts[k - len(problem.sure)] for k in sorted(sources or ()) if k >= len(problem.sure)]
        repeats = any(set(fact.condition.args) == set(problem.goal.args) for fact in used)
        if used and not repeats and not any(_is_denied(fact, attempt) for fact in used):
            return _described(used)
    return None


def _bounds_by_one(terms: list[Tree], goal: Tree, integers: frozenset[str]) -> list[list[Fact]]:
    """That the Greek parameters are at most 1, or the Latin ones at least 1. Any other way round is seldom meant.

    Beside a probability, either would only make the step empty.
    """
    if any(part.op == "expectation" for part in subtrees(goal)):
        return []
    names = [term for term in terms if term.is_bare]
    small = [name for name in names if name.letter.startswith("\\") and name.key not in integers]
    large = [name for name in names if not name.letter.startswith("\\")]
    return [[_fact(relation(sign, name, ONE), goal) for name in some] for sign, some in (("le", small), ("ge", large))]


def _signs_matter(problem: Problem) -> bool:
    """An equation needs signs only where it has a root, a power, an absolute value or an extremum."""
    parts = subtrees(problem.goal)
    return problem.goal.label != "eq" or any(
        part.op in ("function", "sup", "inf", "norm") or _is_root(part) for part in parts
    )


def _is_root(tree: Tree) -> bool:
    return tree.op == "pow" and tree.args[1].op != "number"


def _is_denied(fact: Fact, attempt: Attempt) -> bool:
    """Whether the paper's own facts rule a hypothesis out, or leave it true only with equality."""
    attempt.solver.left = WORK
    strict = fact.condition._replace(label={"le": "lt", "ge": "gt"}.get(fact.condition.label, fact.condition.label))
    return not fact.variables and attempt.prove(attempt.normaliser.condition(node("not", strict), {})) is not None


def _numbers(problem: Problem) -> list[Tree]:
    """The names and calls that stand as numbers in a step, outside the arguments of unknown functions."""

    def visit(tree: Tree) -> Iterator[Tree]:
        if tree.op in ("name", "call"):
            yield tree
        elif tree.op in BINDERS:
            yield from (term for term in visit(tree.args[2]) if term not in tree.variables)
        elif tree.op not in ("opaque", "indicator"):
            for arg in tree.args[:1] if tree.op in ("expectation", "norm") else tree.args:
                yield from visit(arg)

    return [
        term
        for term in dict.fromkeys(visit(problem.goal))
        if term.key not in problem.shapes.arrays | problem.shapes.random
    ][:MOST_NAMES]


def _fact(condition: Tree, goal: Tree) -> Fact:
    """A condition, for all values of the names that the step binds."""
    bound = {name for part in subtrees(goal) if part.op in BINDERS for name in part.variables}
    return Fact(condition, tuple(name for name in free_names(condition) if name in bound))


def _described(facts: list[Fact]) -> Missing:
    variables = dict.fromkeys(name for fact in facts for name in fact.variables)
    words = " and ".join(f"${latex(fact.condition)}$" for fact in facts)
    return Missing(f"{words} for all ${', '.join(map(latex, variables))}$" if variables else words)


def _not_random(problem: Problem) -> Missing | None:
    """A name that stands both inside and outside an expectation may be meant as a constant."""
    means = [part.args[0] for part in subtrees(problem.goal) if part.op == "expectation"]
    if not means:
        return None
    shapes = problem.shapes
    inside = {part.key for body in means for part in subtrees(body) if part.op in ("name", "call")}
    names = {
        term.key: term
        for term in _outside_expectations(problem.goal)
        if term.key in inside - shapes.fixed - shapes.random
    }

    def suffice(keys: list[str]) -> bool:
        return proof_of(problem.goal, problem.sure, replace(shapes, fixed=shapes.fixed.union(keys)), WORK) is not None

    if not names or not suffice(list(names)):
        return None
    needed = _fewest(list(names), suffice)
    if any(values_in(body) <= shapes.fixed.union(needed) for body in means):
        return None  # nothing would be left to take the mean of
    listed = " and ".join(f"${latex(names[key])}$" for key in needed)
    return Missing(f"{listed} {'are' if needed[1:] else 'is'} deterministic")


def _fewest(keys: list[str], suffice: Callable[[list[str]], bool]) -> list[str]:
    """Some keys that suffice, without each that the others can do without. At least one stays."""
    needed = keys
    for key in keys:
        fewer = [other for other in needed if other != key]
        needed = fewer if fewer and suffice(fewer) else needed
    return needed


def _outside_expectations(tree: Tree) -> Iterator[Tree]:
    if tree.op in ("name", "call"):
        yield tree
    for arg in tree.args if tree.op not in ("expectation", "name", "opaque") else ():
        yield from _outside_expectations(arg)


def _residues(attempt: Attempt) -> list[Tree]:
    """Short bounds that the step reduces to, when common factors go and a premise that it uses is subtracted."""
    attempt.solver.left = WORK
    try:
        forms = attempt.deduction.forms(attempt.goal)
        gaps = [form.goal.poly for form in forms]
        for form in (forms[0], forms[-1]):
            bounds = [
                h.condition
                for h in attempt.deduction.hypotheses(form, ())
                if h.sources and h.condition.op in ("ge", "gt")
            ]
            gaps += [gap for bound in bounds if (gap := cancelled(form.goal.poly, bound.poly))]
    except (OutOfWork, ArithmeticError):
        return []
    found = []
    for gap in dict.fromkeys(filter(None, gaps)):
        coefficient, _, primitive = gap.factored()
        rest = compared("ge", primitive.scaled(coefficient)).poly
        is_simpler = len(rest.atoms) < len(attempt.goal.poly.atoms)
        if 1 < len(rest.terms) <= MOST_TERMS and is_simpler and (tree := _inequality(rest, attempt)):
            found.append(tree)
    return list(dict.fromkeys(found))[:2]


def _inequality(poly: Poly, attempt: Attempt) -> Tree | None:
    """`poly ≥ 0` in the paper's symbols, with whole coefficients; None if an atom has no spelling."""
    spellings = attempt.normaliser.spellings
    if poly.has_words or not all(part.kind == "name" and part in spellings for part in poly.atoms):
        return None
    scale = lcm(*(value.denominator for value in poly.terms.values()))

    def term(monomial: Monomial, value: Rational) -> Tree:
        factors = [
            spellings[part] if power == 1 else node("pow", spellings[part], number(str(power)))
            for part, power in monomial.factors
        ]
        coefficient = abs(int(value * scale))
        return joined("mul", factors if factors and coefficient == 1 else [number(coefficient), *factors])

    small, large = ([term(m, value) for m, value in poly.terms.items() if value * sign > 0] for sign in (-1, 1))
    return relation("le", joined("add", small), joined("add", large)) if small and large else None
