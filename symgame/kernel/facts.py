"""The textbook facts that proofs may assume. They are claims, in `textbook/TOPIC.claims`, and the tests search each
one for a counterexample."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from symgame.core.claim import Claim, Goal
from symgame.core.duties import defined, in_sequence
from symgame.core.normal import canonical, size, tidy_indices, unfold
from symgame.core.printing import statement_text
from symgame.core.scope import SCALAR_TYPES
from symgame.core.terms import (
    CHANCE,
    INT,
    Operand,
    Term,
    chance,
    conjunction,
    conjuncts,
    forall,
    implication,
    lift,
    rebuild,
    substitute,
    subterms,
)
from symgame.errors import ShapeError
from symgame.kernel.logic import may_replace, well_formed
from symgame.kernel.theorem import Reduction, Refused, require
from symgame.notation.reader import Source, read_file, split_claims

FOLDER = Path(__file__).parent / "textbook"
Instance = Operand | tuple[Term, ...]
"""What stands for a fact's name: a term, or for a sequence its index variables and then the entry at those."""


@cache
def _sources(topic: str) -> dict[str, Source]:
    return {source.name: source for source in split_claims(read_file(FOLDER / f"{topic}.claims"))}


@cache
def fact(name: str) -> Claim:
    """The fact called `topic.claim`."""
    topic, _, claim = name.partition(".")
    return _sources(topic)[claim].claim()


def with_fact(goal: Goal, name: str, /, **values: Instance) -> Reduction:
    """Add an instance of a fact: where its types and givens hold, its steps are defined and true."""
    premise, conclusion = instance(fact(name), goal, values)
    line = f"By {name.partition('.')[2].replace('_', ' ')}: {statement_text(conjuncts(conclusion)[-1])}."
    return Reduction(goal, (goal.assuming(implication(premise, conclusion)),), "", (line,), (name,))


def _signs(
    claim: Claim, goal: Goal, plain: Mapping[str, Term], entries: Mapping[str, tuple[Term, ...]]
) -> tuple[Term, Term]:
    """A claim's one random sequence stands for a part of one of the goal's, entry for entry, and nothing else may be
    random. The result is an index, and the condition that the goal's entry there exists."""
    name = claim.scope.random[0]
    require(len(claim.scope.random) == 1 and len(entries.get(name, ())) == 2, "expected one random sequence")
    (index, entry), declaration = entries[name], claim.scope.declared[name]
    require(entry.op == "at" and entry.args == (index,) and entry.data in goal.scope.random, "expected a random entry")
    require(goal.scope.declared[entry.data].type == declaration.type == SCALAR_TYPES["rademacher"], "expected signs")
    others = [*plain.values(), *(value[-1] for other, value in entries.items() if other != name)]
    require(not goal.scope.is_random(*others), "a value is random")
    return index, in_sequence(entry, goal.scope)


def instance(claim: Claim, goal: Goal, values: Mapping[str, Instance]) -> tuple[Term, Term]:
    """All that a claim assumes and all that it concludes, with the goal's terms for its names."""
    scope = claim.scope
    require(values.keys() == scope.declared.keys() and not scope.sequences, "each name needs a value")
    plain = {name: unfold(lift(value)) for name, value in values.items() if not isinstance(value, tuple)}
    entries = {name: value for name, value in values.items() if isinstance(value, tuple)}

    def visit(term: Term) -> Term:
        if term.op == "var":
            return plain.get(term.data, term)
        args = [visit(arg) for arg in term.args]
        if term.op in CHANCE:
            return chance(term.op, goal.scope.random, args[0])
        if term.op != "at":
            return rebuild(term, args)
        *indices, entry = entries[term.data]
        may_replace(goal, dict(zip(indices, args)), entry)
        return substitute(entry, dict(zip(indices, args)))

    try:
        for name, declaration in scope.declared.items():
            *indices, value = entries[name] if name in entries else (plain[name],)
            counted = len(declaration.ranges) == len(set(indices)) == len(indices)
            require(counted and (indices or name in plain), f"{name} needs another kind of value")
            require(all(index.op == "var" and index.is_scalar for index in indices), "an index is not a variable")
            well_formed(goal, value, new=indices)
            sort = declaration.type.sort
            shape = tuple(size(visit(k)) for k in declaration.term(*(e[0] for e in declaration.ranges)).shape)
            fits = (value.is_scalar or value.is_matrix) and value.shape == shape and (sort != INT or value.sort == INT)
            require(fits and sort.kind != "function", f"{name} has another type")
        general = claim.goal()
        steps = [step.meaning for step in claim.steps]
        premise = conjunction(*general.types, *general.hypotheses)
        conclusion = conjunction(*(defined(step, scope) for step in steps), *steps)
        require(scope.random or all(p.op not in CHANCE for p in subterms(premise, conclusion)), "a mean has no draws")
        premise, conclusion = (tidy_indices(unfold(visit(canonical(part)))) for part in (premise, conclusion))
        if scope.random:
            index, exists = _signs(claim, goal, plain, entries)
            first, last = map(visit, scope.declared[scope.random[0]].ranges[0])
            premise = conjunction(premise, unfold(forall(index, first, last, exists)))
    except ShapeError as error:
        raise Refused(error.message) from None
    return premise, conclusion
