"""For a step that is only tested: the lemmas about one round that its proof lacks, and the `use` lines that cite them.

The provers note each goal about a few entries that they left open. A lemma is offered only if the search finds no point
against it, and the step is proved once it is assumed and cited.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from symgame.core.citation import Value
from symgame.core.claim import Claim, Goal, Hint, OpenRound, Statement
from symgame.core.commutative import normal
from symgame.core.duties import in_sequence
from symgame.core.printing import statement_text
from symgame.core.terms import INT, ZERO, Term, conjunction, conjuncts, names_in
from symgame.errors import InputError
from symgame.kernel import indices
from symgame.notation.reader import read_claim
from symgame.provers.hints import first_unused_hint, open_rounds, prove_step
from symgame.provers.prover import Prover
from symgame.provers.sums.lemmas import restricted
from symgame.provers.sums.linear import substitute_index
from symgame.provers.sums.reading import index_bounds, is_guard, is_known
from symgame.repair.plain_rounds import PlainRound, plain_rounds
from symgame.search import refutes
from symgame.tactics import BUDGET, FAILURES, Effort, GaveUp

NAME = "one_round"
MOST_TRIED = 3
MOST_AT_ONCE = 3
BRIEF = BUDGET / 4  # for an attempt with fewer lemmas
Loop = tuple[Term, Term, Term]


class Citation(NamedTuple):
    """The lines of a lemma, and the hint that assumes it in each round."""

    lines: tuple[str, ...]
    hint: Hint


def advice(claim: Claim, step: Statement, rounds: tuple[OpenRound, ...]) -> Iterator[tuple[str, ...]]:
    """The lines of some lemmas that finish the proof, and then their `use` lines. Each answer has fewer than the last.

    A proof that fails is slow, so after a brief try of one lemma several are cited at once.
    Where the proof then stops, more are added.
    """
    citations: list[Citation] = []
    tried: set[str] = set()
    left_open: tuple[OpenRound, ...] | None = rounds
    for _ in range(MOST_TRIED):
        if not (new := list(islice(_untried(claim, left_open or (), tried), MOST_AT_ONCE))):
            return
        if new[1:] and _open_rounds_with(claim, step, [*citations, new[0]], BRIEF) is None:
            yield from _shortened(claim, step, [*citations, new[0]])
            return
        citations += new
        if (left_open := _open_rounds_with(claim, step, citations)) is None:
            yield from _shortened(claim, step, citations)
            return


def _shortened(claim: Claim, step: Statement, citations: list[Citation]) -> Iterator[tuple[str, ...]]:
    """Citations that finish the proof, and then the same without each one that is not needed, the latest first."""
    yield _lines(citations)
    for spare in citations[::-1]:
        fewer = [citation for citation in citations if citation is not spare]
        if fewer and _open_rounds_with(claim, step, fewer, BRIEF) is None:
            yield _lines(citations := fewer)


def _lines(citations: list[Citation]) -> tuple[str, ...]:
    names = [f"{NAME}_{k}" if k > 1 else NAME for k, _ in enumerate(citations, 1)]
    lemmas = (line for name, citation in zip(names, citations) for line in (f"claim {name}", *citation.lines))
    return (*lemmas, *(citation.hint.text.replace(NAME, name, 1) for name, citation in zip(names, citations)))


def _open_rounds_with(
    claim: Claim, step: Statement, citations: list[Citation], work: float = BUDGET
) -> tuple[OpenRound, ...] | None:
    """Where the proof stops with these citations; None if it does not."""
    k, prover = first_unused_hint(claim), Prover(work, refutes)
    cited = replace(claim, hints=(*claim.hints[:k], *(c.hint for c in citations), *claim.hints[k:]))
    try:
        prove_step(cited, step, (), prover)
    except FAILURES:
        return open_rounds(cited, prover)
    return None


def _untried(claim: Claim, rounds: Iterable[OpenRound], tried: set[str]) -> Iterator[Citation]:
    """A plausible lemma for each round, unless it is plainly true or was tried. Those on mere signs come last."""
    for left_open in sorted(rounds, key=lambda each: each.goal.conclusion.args[:1] == (ZERO,)):
        with suppress(*FAILURES, InputError):
            plain = next((x for x in plain_rounds(claim, left_open) if not refutes(x.goal)), None)
            if plain and (statement := str(normal(plain.goal.conclusion))) not in tried:
                tried.add(statement)
                if not Prover().attempt(plain.goal, work=Effort.SIDE):
                    yield _citation(claim, left_open.goal, plain)


def _citation(claim: Claim, goal: Goal, plain: PlainRound) -> Citation:
    general = _shortest(plain.goal)
    values = {name: value for name, value in plain.values.items() if name in general.scope.names}
    lines = [re.sub(r"matrix\((\w+), 1\)$", r"vector(\1)", str(d)) for d in general.scope.declarations]
    lines += [f"given {_text(h)}" for h in general.hypotheses]
    lemma = read_claim("\n".join([*lines, f"assume {_text(general.conclusion)}"]))
    loops = _loops(claim, goal, values)
    listed = ", ".join(
        _value_text(own, value) for own, value in values.items() if str(value) != own or own not in claim.scope.names
    )
    text = " ".join([f"use {NAME}({listed})" if listed else f"use {NAME}", *map(_loop_text, loops)])
    hint = Hint("use", text, lemma=replace(lemma, name=NAME), values=tuple(values.items()), loops=loops)
    return Citation((*lines, f"show {_text(general.conclusion)}"), hint)


def _value_text(name: str, value: Value) -> str:
    if isinstance(value, Term):
        return f"{name} = {value}"
    return f"{name}[{', '.join(map(str, value[:-1]))}] = {value[-1]}"


def _text(condition: Term) -> str:
    if condition.op == "or" and len(condition.args) == 2 and condition.args[0].op == "not":
        return f"{condition.args[0].operand} implies {condition.args[1]}"
    return statement_text(condition)


def _shortest(goal: Goal) -> Goal:
    """Without the hypotheses that plainly follow from the types and the others, and the names that only bounds have."""
    kept: list[Term] = []
    for hypothesis in sorted(goal.hypotheses, key=lambda h: (h.op != "all", h.depth)):
        if not Prover().attempt(Goal(goal.scope, tuple(kept), hypothesis), ("scalar", "logic", "sums"), Effort.GLANCE):
            kept.append(hypothesis)
    needed = replace(goal, hypotheses=tuple(h for h in goal.hypotheses if h in kept))
    return restricted(needed, indices.names_used(goal, goal.conclusion, *(h for h in kept if not is_guard(h))))


def _loops(claim: Claim, goal: Goal, values: dict[str, Value]) -> tuple[Loop, ...]:
    """The range of each index that the proof brought in. An induction's first round may need the lemma too."""
    loops: list[Loop] = []
    terms = [value if isinstance(value, Term) else value[-1] for value in values.values()]
    known, new = set(claim.scope.names), names_in(*terms) - claim.scope.names
    for index in (d.term() for d in goal.scope.declarations if d.name in new):
        low, high = (next((x for x in index_bounds(goal, index, side) if x.free <= known), None) for side in (1, -1))
        if index.sort != INT or not (low and high):
            raise GaveUp("the range of an index is not known", goal)
        earlier = indices.tidied(low - 1)
        entries = [substitute_index(x, index, earlier) for x in terms if x.op == "at"]
        exist = all(is_known(goal, _in_its_rounds(entry, goal)) for entry in entries)
        loops.append((index, earlier if exist and index.name not in values else low, high))
        known.add(index.name)
    return tuple(loops)


def _in_its_rounds(entry: Term, goal: Goal) -> Term:
    """That an entry is inside its sequence, but for an index that runs through a row."""
    inside = conjuncts(in_sequence(entry, goal.scope))
    return conjunction(*(part for part in inside if part.free <= goal.scope.names))


def _loop_text(loop: Loop) -> str:
    return "for {} in {}..{}".format(*loop)
