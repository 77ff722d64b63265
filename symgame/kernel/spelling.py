"""The rules that put a term in place of an equal one throughout a goal, and so inside its sequences' rules too."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.normal import bound_names, collected, tidy_indices, unfold
from symgame.core.remarks import Naming
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import INT, ONE, Term, apply, body_at, fresh_name, names_in, rebuild, substitute, subterms
from symgame.core.types import HALF, SCALAR_TYPES
from symgame.kernel.gram import norm
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Reduction, require


def by_respelling(goal: Goal, offsets: Mapping[Term, Term]) -> Reduction:
    """The goal with sqrt(x) for x^(1/2), with norm(x)^2 for x'*x, and with the index of some ranges moved by a numeral.

    Each new term has the old one's value and domain at all values of its names. So it may stand under a binder, and
    a sequence whose rules are respelt keeps its entries, and has the same ones defined.
    """
    require(not goal.scope.random, "expected no random name")
    require(all(offset.op == "num" and offset.sort == INT for offset in offsets.values()), "an offset is no numeral")
    done: dict[Term, Term] = {}

    def respelt(term: Term) -> Term:
        if term not in done:
            new = rebuild(term, list(map(respelt, term.args))) if _is_entered(term) else term
            done[term] = _moved(new, offsets[term]) if term in offsets else standard_spelling(new)
        return done[term]

    return Reduction(goal, (throughout(goal, respelt),))


def by_counting_from_one(goal: Goal, old: Term) -> Reduction:
    """The goal with T - 1 for a natural number, where T is a new name for any positive one. No type may read it."""
    scope, declaration = goal.scope.apart(), goal.scope.declared.get(old.data)
    require(declaration and declaration.type == SCALAR_TYPES["natural"] and not declaration.ranges, "not a natural")
    require(old.op == "var" and old.sort == INT and not scope.random, "expected a name, and no random one")
    rules = [rule for sequence in scope.sequences for rule in sequence.rules]
    terms = [goal.conclusion, *goal.hypotheses, *(rule.body for rule in rules)]
    sizes = [size for part in subterms(*terms) if part.is_matrix for size in part.shape]
    require(
        old.name not in names_in(*sizes, *(x for d in scope.declarations for x in d.type.parameters)), "it is a size"
    )
    taken = scope.names.union(*map(bound_names, terms), *(rule.bound for rule in rules))
    new = Declaration(fresh_name("T", taken), SCALAR_TYPES["posint"])

    def change(term: Term) -> Term:
        return _with_plain_sums_collected(substitute(term, {old: new.term() - 1}))

    def moved(ranges: tuple[tuple[Term, Term], ...]) -> tuple[tuple[Term, Term], ...]:
        return tuple((change(first), change(last)) for first, last in ranges)

    declarations = tuple(new if d == declaration else replace(d, ranges=moved(d.ranges)) for d in scope.declarations)
    sequences = tuple(
        replace(s, rules=tuple(replace(rule, ranges=moved(rule.ranges)) for rule in s.rules)) for s in scope.sequences
    )
    rest = throughout(replace(goal, scope=Scope(declarations, sequences)), change)
    return Reduction(goal, (rest,), detail=(Naming(new.term(), old + 1),))


def _with_plain_sums_collected(term: Term) -> Term:
    """Only sums of whole names and numerals are collected, so no duty is lost."""
    if term.op == "add" and all(x.op in ("var", "num", "add", "neg") and x.sort == INT for x in subterms(term)):
        return collected(term)
    return rebuild(term, [_with_plain_sums_collected(arg) for arg in term.args])


def throughout(goal: Goal, change: Callable[[Term], Term]) -> Goal:
    """The goal with a change made to its conclusion, its hypotheses and the body of each rule."""
    sequences = tuple(
        replace(sequence, rules=tuple(replace(rule, body=unfold(change(rule.body))) for rule in sequence.rules))
        for sequence in goal.scope.apart().sequences
    )
    conclusion, *hypotheses = (unfold(change(term)) for term in (goal.conclusion, *goal.hypotheses))
    return Goal(replace(goal.scope, sequences=sequences), (), conclusion).assuming(*hypotheses)


def has_whole_range(term: Term) -> bool:
    """Whether a term is a fold or an `all` over the whole numbers between two others."""
    return is_fold(term) or (term.op == "all" and not term.data and all(part.sort == INT for part in term.args[:3]))


def _moved(term: Term, offset: Term) -> Term:
    """The same terms, each at an index that is greater by the offset.

    Only plain ends are collected. To cancel any other term would lose its duties, and so define more entries.
    """
    require(has_whole_range(term), "expected a finite range of whole numbers")
    ends = (end + offset for end in term.ends)
    return tidy_indices(rebuild(term, (term.index, *ends, body_at(term, term.index - offset))))


def _is_entered(term: Term) -> bool:
    """The spelling of a function or of an objective may decide what is known of its slopes, so that is kept."""
    return term.sort.kind != "function" and (not term.is_binder or term.op == "all" or is_fold(term))


def standard_spelling(term: Term) -> Term:
    """The term with its outermost operator respelt, if that has another spelling."""
    if term.op == "pow" and term.exponent in (HALF, -HALF):
        root = apply("sqrt", term.base)
        return root if term.exponent is HALF else 1 / root
    if term.op == "matmul" and (x := term.args[1]).is_matrix and x.shape[1] is ONE and term.args[0] is x.T:
        return norm(x) ** 2
    return term
