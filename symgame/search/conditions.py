"""Hypotheses taken apart into plain conditions, each with the unknowns that could be moved to meet it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf

import numpy as np

from symgame.core.claim import Goal
from symgame.core.duties import domain
from symgame.core.normal import complement, linear_form
from symgame.core.records import record
from symgame.core.scope import Scope
from symgame.core.terms import OO, Term, apply, body_at, conjuncts, eq, is_over_domain, negation, num, subterms
from symgame.core.types import Subset, Type
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.search.encodings import ModelEncoding, encodings_for

LINEAR = ("neg", "transpose", "tr", "diag", "block", "add")
PRODUCTS = ("mul", "scale", "matmul")


@record
class Condition:
    """`term`, at every index of the `loops` round it, outermost first."""

    term: Term
    loops: tuple[Term, ...] = ()

    def bindings(self, evaluator: Evaluator) -> list[dict[Term, int]]:
        found: list[dict[Term, int]] = [{}]
        for loop in self.loops:
            index, low, high, _ = loop.args
            found = [{**at, index: k} for at in found for k in evaluator.span(low, high, frame_at(evaluator, at))]
        return found


def frame_at(evaluator: Evaluator, indices: dict[Term, int]) -> Frame:
    frame = evaluator.root
    for index, k in indices.items():
        frame = frame.binding(index, evaluator.numbers.constant(k))
    return frame


def conditions(terms: Iterable[Term], rng: np.random.Generator, loops: tuple[Term, ...] = ()) -> Iterator[Condition]:
    """Conditions that together are enough for the terms. Of a disjunction, one part is chosen at random."""
    for term in (part for whole in terms for part in conjuncts(whole)):
        parts = _parts(term, rng)
        if term.op == "all" and not is_over_domain(term):
            yield from conditions([term.args[3]], rng, (*loops, term))
        elif parts is not None:
            yield from conditions(parts, rng, loops)
        elif term.op in ("eq", "le", "lt", "loewner", "in_range"):
            yield Condition(term, loops)


def _parts(term: Term, rng: np.random.Generator) -> list[Term] | None:
    if term.op == "or" and term.args:
        return [term.args[rng.integers(len(term.args))]]
    if term.op == "not":
        return None if (plain := complement(term.operand)) is term else [plain]
    if term.op in ("le", "lt") and term.args[0].op == "abs":
        return [apply(term.op, side, term.args[1]) for side in (term.args[0].args[0], -term.args[0].args[0])]
    return _equation_parts(term, rng) if term.op == "eq" else None


def _equation_parts(equation: Term, rng: np.random.Generator) -> list[Term] | None:
    """The equation without an absolute value, a root or a Euclidean norm on one side."""
    for side, other in (equation.args, equation.args[::-1]):
        if side.op == "abs":
            return [eq(side.operand, other if rng.integers(2) else -other)]
        if side.op == "sqrt":
            defines_other = other.op in ("var", "at") and other.name not in side.free
            return None if defines_other else [eq(side.operand, other**2)]
        if side.op == "norm" and side.args[1] is num(2) and side.args[0].shape[1] is num(1):
            return [eq(side.args[0].T * side.args[0], other**2)]
    return None


def aims(goal: Goal) -> list[Term]:
    """Thin sets that random points would miss, and where the conclusion may change: its own tests, and its poles."""
    found: list[Term] = []
    conclusion = goal.conclusion
    if conclusion.op in ("or", "iff"):
        found += [negation(arg) for arg in conclusion.args[:-1]] if conclusion.op == "or" else conclusion.args
    for part in subterms(conclusion):
        if part.op == "ite":
            found.append(eq(*part.args[0].args) if part.args[0].op in ("le", "lt") else part.args[0])
        elif part.op == "in_range" or (part.op == "eq" and part is not conclusion):
            found.append(part)
        elif part.op in ("div", "log", "log2", "pow", "tan"):
            duties = [duty.args[0] if duty.op == "not" else duty for duty in conjuncts(domain(part))]
            found += [eq(*duty.args) for duty in duties if duty.op in ("eq", "lt")]
    return [aim for aim in dict.fromkeys(found) if aim.free and aim.free <= goal.scope.names]


def degree(term: Term, name: str, scope: Scope, entry: Term | None = None) -> float:
    """The degree of a term as a polynomial in a name's value, or in just one entry of it; inf if it is none.

    A function counts by its slope, on which its value and gradient depend linearly.
    """
    done: dict[Term, float] = {}

    def visit(term: Term) -> float:
        if term not in done:
            done[term] = 0 if name not in scope.depends(term.free) else rule(term)
        return done[term]

    def rule(term: Term) -> float:
        op = term.op
        if op in ("var", "at"):
            return inf if term.data != name else 1 if entry in (None, term) or not scope.names >= term.free else 0
        if op in ("sum", "prod") and not visit(term.args[1]) + visit(term.args[2]):
            return visit(term.args[3]) if op == "sum" or scope.declared[name].ranges or entry else inf
        first, *others = [visit(arg) for arg in term.args]
        if op in LINEAR or op in PRODUCTS:
            return (max if op in LINEAR else sum)([first, *others])
        if op == "value" and not first:  # the plainest unknown functions are affine
            return max(others)
        if op in ("div", "entry", "grad", "call", "E") and not any(others):
            return first
        if op == "pow" and term.args[1].op == "num" and term.args[1].data in (2, 3, 4):
            return first * int(term.args[1].data)
        return inf if first or any(others) else 0

    return visit(term)


def _is_movable(kind: Type) -> bool:
    plainest = encodings_for(kind)[:1]
    is_choice = kind.outcomes or kind.sort.kind == "element" or isinstance(kind, Subset)
    return not is_choice and any(not isinstance(e, ModelEncoding) or e.solvable for e in plainest)


def unknowns(condition: Condition, scope: Scope, structural: frozenset[str]) -> list[Term | str]:
    """What could be moved, the best first: an entry that a loop reaches, by its term, or a whole name."""
    movable = [d.name for d in scope.declarations if d.name not in structural and _is_movable(d.type)]
    reached = scope.depends(condition.term.free)
    whole = [name for name in reversed(movable) if name in reached]
    direct = {part.data for part in subterms(condition.term) if part.op in ("var", "at")}
    return [*_entries(condition, movable, structural), *sorted(whole, key=lambda name: name not in direct)]


def _entries(condition: Condition, movable: list[str], structural: frozenset[str]) -> list[Term]:
    """Those that move with a loop come first, then those of later names, then later ones of one name."""
    indices = {loop.index.data for loop in condition.loops}
    ranked = []
    for part in subterms(condition.term, *_last_terms(condition.term, indices), under_binders=False):
        base, places = (part.args[0], part.args[1:]) if part.op == "entry" else (part, part.args)
        is_entry = part.op in ("at", "entry") and base.op in ("var", "at") and base.data in movable
        if is_entry and all(place.free <= indices | structural for place in places):
            offset = float(linear_form(places[0]).get(None, 0))
            ranked.append(((not indices.isdisjoint(part.free), movable.index(base.data), offset), part))
    return [part for _, part in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _last_terms(relation: Term, indices: set[str]) -> Iterator[Term]:
    """A running sum moves by its last term. So does any sum in an equation that changes with the loops."""
    for total in subterms(relation, under_binders=False):
        if total.op == "sum" and total.high is not OO and indices & (total if relation.op == "eq" else total.high).free:
            yield body_at(total, total.high)


def name_of(unknown: Term | str) -> str:
    return unknown if isinstance(unknown, str) else (unknown.args[0] if unknown.op == "entry" else unknown).data


def place_of(unknown: Term | str, evaluator: Evaluator, frame: Frame) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The unknown's position, from 0, in its sequence and in its matrix. Each is () where it stands for all."""
    if isinstance(unknown, str):
        return (), ()
    base = unknown.args[0] if unknown.op == "entry" else unknown
    spans = evaluator.spans(evaluator.scope.declared[base.data])
    outer = tuple(span.index(evaluator.integer(arg, frame)) for arg, span in zip(base.args, spans))
    cell = unknown.args[1:] if unknown.op == "entry" and base.is_matrix else ()
    sizes = [range(1, evaluator.integer(size) + 1) for size in base.shape]
    return outer, tuple(span.index(evaluator.integer(arg, frame)) for arg, span in zip(cell, sizes))
