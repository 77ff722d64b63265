"""For a step that is only tested: the lemma about one round that its proof lacks, and the `use` line that cites it.

The provers note each goal about a few entries that they left open. Each entry becomes a name of the lemma. A lemma is
offered only if the search finds no point against it, and the step is proved once it is assumed and cited.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symgame.core.claim import Claim, Goal, Hint, OpenRound, Statement
from symgame.core.duties import in_sequence
from symgame.core.printing import statement_text
from symgame.core.scope import Declaration
from symgame.core.terms import INT, Term, conjunction, conjuncts, fresh_name, implication, names_in, substitute, var
from symgame.errors import InputError
from symgame.kernel import indices
from symgame.notation.reader import read_claim
from symgame.provers.hints import first_unused_hint, prove_step
from symgame.provers.prover import Prover
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import distance, index_bounds, indexed_atoms, is_guard, is_known
from symgame.search import refutes
from symgame.tactics import FAILURES, Effort, GaveUp, linked

NAME = "one_round"
MOST_TRIED = 3
SUFFIXES = {1: "_next", -1: "_prev"}
Loop = tuple[Term, Term, Term]


def advice(claim: Claim, step: Statement, rounds: tuple[OpenRound, ...]) -> Iterator[tuple[str, ...]]:
    """The lines of the first lemma that finishes the proof, and last its `use` line."""
    plausible = (each for each in rounds if not refutes(_generalised(_with_what_bears_on_it(each))[0]))
    for left_open in islice(plausible, MOST_TRIED):
        with suppress(*FAILURES, InputError):
            lines, hint = _citation(claim, left_open)
            k = first_unused_hint(claim)
            prove_step(
                replace(claim, hints=(*claim.hints[:k], hint, *claim.hints[k:])), step, (), Prover(refutes=refutes)
            )
            yield (f"claim {NAME}", *lines, hint.text)
            return


def _citation(claim: Claim, left_open: OpenRound) -> tuple[list[str], Hint]:
    """The lines of the lemma, and the hint that assumes it at each round."""
    general, values = _generalised(_with_what_bears_on_it(left_open))
    lines = [re.sub(r"matrix\((\w+), 1\)$", r"vector(\1)", str(d)) for d in general.scope.declarations]
    lines += [f"given {_text(h)}" for h in _needed(general)]
    lemma = read_claim("\n".join([*lines, f"assume {_text(general.conclusion)}"]))
    loops = _loops(claim, left_open.goal, values)
    listed = ", ".join(f"{name} = {value}" for name, value in values.items() if str(value) != name)
    text = " ".join([f"use {NAME}({listed})" if listed else f"use {NAME}", *map(_loop_text, loops)])
    hint = Hint("use", text, lemma=replace(lemma, name=NAME), values=tuple(values.items()), loops=loops)
    return [*lines, f"show {_text(general.conclusion)}"], hint


def _text(condition: Term) -> str:
    if condition.op == "or" and len(condition.args) == 2 and condition.args[0].op == "not":
        return f"{condition.args[0].operand} implies {condition.args[1]}"
    return statement_text(condition)


def _needed(goal: Goal) -> list[Term]:
    """The hypotheses that do not plainly follow from the types and from those before them."""
    kept: list[Term] = []
    for hypothesis in sorted(goal.hypotheses, key=lambda h: h.depth):
        if not Prover().attempt(Goal(goal.scope, tuple(kept), hypothesis), ("scalar",), Effort.GLANCE):
            kept.append(hypothesis)
    return [hypothesis for hypothesis in goal.hypotheses if hypothesis in kept]


def _with_what_bears_on_it(left_open: OpenRound) -> Goal:
    """No citation can prove the hypothesis of an induction, so that goes into the statement."""
    goal = left_open.goal
    previous = [h for h in goal.hypotheses if left_open.previous and h in conjuncts(left_open.previous)]
    claim = implication(conjunction(*previous), goal.conclusion)
    near = linked(claim, [h for h in goal.hypotheses if h not in previous], _unknowns)
    return Goal(goal.scope, tuple(h for h in goal.hypotheses if h in near or is_guard(h)), claim)


def _unknowns(term: Term) -> list[Term]:
    """The entries and folds that are in no other, and the names outside those."""
    if term.op == "var" or term in indexed_atoms(term):
        return [term]
    return list(dict.fromkeys(part for arg in term.args for part in _unknowns(arg)))


def _generalised(goal: Goal) -> tuple[Goal, dict[str, Term]]:
    """The goal with a plain name for each entry and fold, and what each of its names stands for."""
    unknowns = dict.fromkeys(part for term in (goal.conclusion, *goal.hypotheses) for part in _unknowns(term))
    atoms = [part for part in unknowns if part.op != "var"]
    named = indices.by_naming(goal, atoms).rest
    added = named.scope.declarations[len(goal.scope.declarations) :]
    shown = names_in(named.conclusion, *(h for h in named.hypotheses if not is_guard(h)))
    hypotheses = [h for h in named.hypotheses if h.free <= shown]
    used = indices.names_used(named, named.conclusion, *hypotheses)
    declarations = [d for d in goal.scope.declarations if d.name in used]
    values, renaming = {d.name: d.term() for d in declarations}, {}
    for declaration, atom in zip(added, atoms):
        name = fresh_name(_name_for(atom), values)
        values[name], renaming[declaration.term()] = atom, var(name, atom.sort)
        declarations.append(Declaration(name, declaration.type))
    conclusion, *hypotheses = (substitute(term, renaming) for term in (named.conclusion, *hypotheses))
    return Goal(replace(goal.scope, declarations=tuple(declarations)), tuple(hypotheses), conclusion), values


def _name_for(atom: Term) -> str:
    """`x` for x[t], `x_next` for x[t+1], `x_0` for x[0], and `total` for a sum."""
    if atom.op != "at":
        return "total"
    index = atom.indices[0]
    if index.op == "num":
        return atom.name + "_" + re.sub(r"\W", "", str(index))
    rounds = [part for part in _unknowns(index) if part.sort == INT]
    return atom.name + SUFFIXES.get((distance(index, rounds[0]) or 0) if rounds else 0, "")


def _loops(claim: Claim, goal: Goal, values: dict[str, Term]) -> tuple[Loop, ...]:
    """The range of each index that the proof brought in. An induction's first round may need the lemma too."""
    loops: list[Loop] = []
    known, new = set(claim.scope.names), names_in(*values.values()) - claim.scope.names
    for index in (d.term() for d in goal.scope.declarations if d.name in new):
        low, high = (next((x for x in index_bounds(goal, index, side) if x.free <= known), None) for side in (1, -1))
        if index.sort != INT or not (low and high):
            raise GaveUp("the range of an index is not known", goal)
        earlier = indices.tidied(low - 1)
        entries = [substitute_index(x, index, earlier) for x in values.values() if x.op == "at"]
        exist = all(is_known(goal, in_sequence(entry, goal.scope)) for entry in entries)
        loops.append((index, earlier if exist and index.name not in values else low, high))
        known.add(index.name)
    return tuple(loops)


def _loop_text(loop: Loop) -> str:
    return "for {} in {}..{}".format(*loop)
