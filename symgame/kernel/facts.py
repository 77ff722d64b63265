"""The textbook facts that proofs may assume. They are claims, in `textbook/TOPIC.claims`, and the tests search each
one for a counterexample."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from symgame.core.claim import Claim, Goal
from symgame.core.duties import defined
from symgame.core.normal import canonical, size, tidy_indices, unfold
from symgame.core.printing import statement_text
from symgame.core.terms import (
    CHANCE,
    INT,
    Operand,
    Term,
    conjunction,
    conjuncts,
    implication,
    lift,
    rebuild,
    substitute,
    subterms,
)
from symgame.errors import ShapeError
from symgame.kernel.logic import well_formed
from symgame.kernel.theorem import Reduction, Refused, require
from symgame.notation.reader import Source, read_file, split_claims

FOLDER = Path(__file__).parent / "textbook"
Instance = Operand | tuple[Term, Term]
"""What stands for a fact's name: a term, or for a sequence an index variable and the entry at that index."""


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


def instance(claim: Claim, goal: Goal, values: Mapping[str, Instance]) -> tuple[Term, Term]:
    """All that a claim assumes and all that it concludes, with the goal's terms for its names."""
    scope = claim.scope
    require(values.keys() == scope.declared.keys() and not scope.sequences, "each name needs a value")
    plain = {name: unfold(lift(value)) for name, value in values.items() if not isinstance(value, tuple)}
    entries = {name: value for name, value in values.items() if isinstance(value, tuple)}
    well_formed(goal, *plain.values())

    def visit(term: Term) -> Term:
        if term.op == "var":
            return plain.get(term.data, term)
        args = [visit(arg) for arg in term.args]
        if term.op != "at":
            return rebuild(term, args)
        index, entry = entries[term.data]
        return substitute(entry, {index: args[0]})

    try:
        for name, declaration in scope.declared.items():
            require(len(declaration.ranges) == (name in entries), f"{name} needs another kind of value")
            value, sort = entries[name][1] if name in entries else plain[name], declaration.type.sort
            if name in entries:
                index = entries[name][0]
                require(index.op == "var" and value.free - index.free <= goal.scope.names, "an unknown name")
            shape = tuple(size(visit(k)) for k in declaration.term(*(e[0] for e in declaration.ranges)).shape)
            fits = (value.is_scalar or value.is_matrix) and value.shape == shape and (sort != INT or value.sort == INT)
            require(fits and sort.kind != "function" and not declaration.type.outcomes, f"{name} has another type")
        general = claim.goal()
        steps = [step.meaning for step in claim.steps]
        premise = conjunction(*general.types, *general.hypotheses)
        conclusion = conjunction(*(defined(step, scope) for step in steps), *steps)
        require(all(part.op not in CHANCE for part in subterms(premise, conclusion)), "a mean cannot be instantiated")
        premise, conclusion = (tidy_indices(unfold(visit(canonical(part)))) for part in (premise, conclusion))
    except ShapeError as error:
        raise Refused(error.message) from None
    return premise, conclusion
