"""What a rule may say about its step, beyond its subgoals. Only explanations read this, so none of it is trusted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from symgame.core.normal import renamed, tidy_indices
from symgame.core.terms import Term, apply, at, rebuild, substitute

Phrase = tuple[str | Term, ...]
"""Words and formulas, to be printed one after another."""


class Wording(NamedTuple):
    """What follows "by" in place of the step's method, such as "averaging over x[t]"."""

    phrase: Phrase


class Finding(NamedTuple):
    """A statement that the step derives from the goal's hypotheses on its way, and why it holds."""

    statement: Term
    reason: str


class Use(NamedTuple):
    """A hypothesis that the step takes: with its weight in a sum, or with what it becomes in the subgoal."""

    hypothesis: Term
    weight: Term | None = None
    becomes: Term | None = None


class Naming(NamedTuple):
    """A name of the first subgoal, or an entry at some index variables, and the term that it stands for."""

    name: Term
    meaning: Term


class Caveat(NamedTuple):
    """A sentence on what the step takes for granted."""

    text: str


Remark = Wording | Finding | Use | Naming | Caveat


def worded(*phrase: str | Term) -> tuple[Remark, ...]:
    return (Wording(phrase),)


def meant(term: Term, namings: Mapping[str, Naming]) -> Term:
    """The term with its meaning for each of these names, all at once, in the entries of sequences too."""
    if term.free.isdisjoint(namings):
        return term
    if term.is_binder:
        term = renamed(term, frozenset(namings).union(*(naming.meaning.free for naming in namings.values())))
    args = [meant(arg, namings) for arg in term.args]
    if term.op not in ("var", "at") or term.name not in namings:
        return rebuild(term, args)
    name, meaning = namings[term.name]
    if meaning.sort.kind == "bool" and term.is_scalar:  # a number stands for the truth of a condition
        meaning = apply("ind", meaning)
    if name.args:
        return tidy_indices(substitute(meaning, dict(zip(name.args, args))))
    return at(meaning.name, term.sort, *args) if args and meaning.op == "var" else meaning
