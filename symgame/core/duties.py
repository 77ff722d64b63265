"""Definedness as a formula.

Goals are read in a total logic: outside its domain an operator has some value of its sort, about which nothing is
known. So "true" and "defined" are separate things to prove, and `defined(term)` is the second.
"""

from __future__ import annotations

from functools import lru_cache

from symgame.core.matrix_operators import within
from symgame.core.normal import bare, linear_form, renamed, unfold
from symgame.core.scope import Scope
from symgame.core.terms import (
    CHANCE,
    FOLDS,
    INT,
    MINUS_OO,
    OO,
    OPERATORS,
    TRUE,
    ZERO,
    Term,
    apply,
    binder,
    chance,
    conjunction,
    conjuncts,
    disjunction,
    for_indices,
    implication,
    is_integer,
    le,
    lt,
    negation,
    over_range_of,
    per_term,
    range_of,
    subterms,
)
from symgame.core.types import Map

ALWAYS_DEFINED = frozenset({"defined", "finite", "has_min", "has_inf"})  # they say whether their operands are


@per_term
def domain(term: Term) -> Term:
    """The condition under which this one operator is defined on its operands."""
    entry = OPERATORS.get(term.op)
    return _open(entry.domain(*term.args)) if entry and entry.domain else TRUE


def _open(duties: Term, known: Term = TRUE) -> Term:
    """The duties less those that are plain: `2 != 0`, or `t + 1 <= T + 1` where `t <= T` is known."""
    return conjunction(*[duty for duty in conjuncts(duties) if not _is_plain(duty, known)])


@lru_cache(maxsize=2048)
def _is_plain(duty: Term, known: Term) -> bool:
    if duty.op == "eq":
        return duty.left is duty.right
    if duty.op == "not" and duty.args[0].op == "eq" and duty.args[0].args[0].is_scalar:
        return linear_form(duty.args[0].args[0] - duty.args[0].args[1]).keys() == {None}
    if duty.op not in ("le", "lt") or not duty.args[0].is_scalar:
        return False
    slacks = [ZERO, *(bound.args[1] - bound.args[0] for bound in conjuncts(known))]
    gaps = (linear_form(duty.args[1] - duty.args[0] - slack) for slack in slacks)
    return any(gap.keys() <= {None} and (gap[None] > 0 if gap else duty.op == "le") for gap in gaps)


def in_sequence(entry: Term, scope: Scope) -> Term:
    """The condition that an entry's index is inside its sequence."""
    if entry.data in scope.declared:
        ranges = scope.declared[entry.data].ranges
        return _open(conjunction(*(within(index, *ends) for index, ends in zip(entry.args, ranges))))
    covered = disjunction(*(rule.covers(*entry.args) for rule in scope.recursions[entry.data].rules))
    return conjunction(*map(is_integer, entry.args), covered)


def defined(term: Term, scope: Scope, only_indices: bool = False) -> Term:
    """The condition that an unfolded term is defined: its duties, innermost first, each under its guards.

    With `only_indices`, just the duties that an index stays inside its sequence or vector.
    """
    return _SideConditions(scope, only_indices).of(term)


def in_domain(call: Term, scope: Scope) -> Term:
    """The condition that the arguments of an unknown function are in its domain."""
    function, *arguments = call.args
    kind = scope.declared[function.name].type
    assert isinstance(kind, Map)
    return _open(unfold(kind.accepts(*arguments)))


def finite_suprema(term: Term, scope: Scope) -> Term:
    """That each inf or sup over a declared set, in an unfolded term, is finite wherever it is read and not empty."""
    return _Suprema(scope, only_indices=True).of(term) if is_over_a_set(term) else TRUE


def is_over_a_set(term: Term) -> bool:
    """Whether an unfolded term has an inf or a sup over a declared set."""
    return any(part.op == "inf_over" and part.index.sort.kind == "element" for part in subterms(term))


def is_inhabited(optimum: Term) -> Term:
    """The condition that some value is in an optimum's range and passes its filter."""
    condition, (low, high) = optimum.body.args[0], optimum.ends
    has_real_end = optimum.index.sort == INT and any(e.sort != INT and e not in (OO, MINUS_OO) for e in (low, high))
    if condition is not TRUE or has_real_end:
        return negation(over_range_of(optimum, "all", negation(condition)))
    if low is MINUS_OO or high is OO:
        return TRUE
    return (lt if any(optimum.data or ()) else le)(low, high)


def apart_from_ranges(binder: Term, scope: Scope) -> Term:
    """The same binder, with a variable that cannot capture a name in the range of a sequence."""
    return renamed(binder, scope.names | scope.range_names) if binder.index.name in scope.range_names else binder


class _SideConditions:
    """One walk over a term. Each subterm notes its result, which stands for as long as the scope is the same."""

    def __init__(self, scope: Scope, only_indices: bool) -> None:
        self.scope, self.only_indices = scope, only_indices
        self.kind = type(self), only_indices

    def of(self, term: Term) -> Term:
        noted = term.notes.get(self.kind)
        if noted is None or noted[0] is not self.scope:
            noted = term.notes[self.kind] = self.scope, conjunction(*self._parts(term))
        return noted[1]

    def _parts(self, term: Term) -> list[Term]:
        if term.op in ("and", "or"):
            guards = [arg if term.op == "and" else negation(arg) for arg in term.args]
            return [_guarded(conjunction(*guards[:k]), self.of(arg)) for k, arg in enumerate(term.args)]
        if term.op == "ite":
            test, if_true, if_false = term.condition, self.of(term.if_true), self.of(term.if_false)
            return [self.of(test), _guarded(test, if_true), _guarded(negation(test), if_false)]
        if term.op == "where":
            condition, objective = term.args
            return [self.of(condition), _guarded(condition, self.of(objective))]
        if term.op in ALWAYS_DEFINED:
            return []
        if term.is_binder:
            return self._of_binder(term)
        if term.op in CHANCE:
            return [_surely(term.data, self.of(term.body), self.scope)]
        return [*map(self.of, term.args), self._own(term)]

    def _own(self, term: Term) -> Term:
        if term.op == "at":
            recursive = term.name in self.scope.recursions and not self.only_indices
            return apply("defined", term) if recursive else in_sequence(term, self.scope)
        if term.op == "value":
            return in_domain(term, self.scope)
        return TRUE if self.only_indices and term.op != "entry" else domain(term)

    def _of_binder(self, term: Term) -> list[Term]:
        safe = apart_from_ranges(term, self.scope)
        index, low, high, body = safe.args
        captured = index.name in low.free | high.free
        left = conjuncts(_open(self.of(body), TRUE if captured else range_of(safe)))
        is_whole_sort = (low, high) == (MINUS_OO, OO) and term.op not in ("inf", "sup", "integral")
        each = [
            duty if is_whole_sort and index.name not in duty.free else binder("all", index, low, high, duty, term.data)
            for duty in left
        ]
        if self.only_indices:
            return [self.of(low), self.of(high), *each]
        whole = [is_integer(end) for end in (low, high) if index.sort == INT and end not in (OO, MINUS_OO)]
        return [self.of(low), self.of(high), *whole, *each, _not_empty(term), _exists(term)]


class _Suprema(_SideConditions):
    """The same walk, which collects only that optima over sets are bounded."""

    def _own(self, term: Term) -> Term:
        return TRUE

    def _of_binder(self, term: Term) -> list[Term]:
        is_over_a_set = term.op == "inf_over" and term.index.sort.kind == "element"
        if not is_over_a_set:
            return super()._of_binder(term)
        return [*super()._of_binder(term), _guarded(is_inhabited(term), _exists(term))]


def _exists(term: Term) -> Term:
    """The side condition of a binder whose value is a limit or an optimum."""
    if term.op in ("argmin", "inf_over"):
        return over_range_of(term, "has_min" if term.op == "argmin" else "has_inf", term.body)
    return apply("finite", term) if is_limit(term) else TRUE


def _not_empty(term: Term) -> Term:
    """The side condition of a binder that has no value over an empty range."""
    bounded = term.low is not MINUS_OO and term.high is not OO
    return le(*term.ends) if term.op in ("max_of", "min_of", "integral", "vec") and bounded else TRUE


def in_full(condition: Term, scope: Scope) -> Term:
    """That a condition is defined, and true."""
    return bare(conjunction(unfold(defined(condition, scope)), condition))


def every_entry_defined(name: str, scope: Scope) -> Term:
    """That each entry which a rule of a sequence covers is defined. No rule may bind a name of the scope."""
    sequence = scope.recursions.get(name)
    if sequence is None:
        return TRUE
    each = (for_indices(r.indices, r.ranges, apply("defined", sequence.term(*r.indices))) for r in sequence.rules)
    return conjunction(*each)


def is_limit(term: Term) -> bool:
    """Whether a term is an inf, a sup, an integral or an infinite sum: a value that no finite computation gives."""
    return term.op in ("inf", "sup", "integral") or (term.op in FOLDS and term.args[2] is OO)


def _guarded(guard: Term, duties: Term) -> Term:
    return conjunction(*(implication(guard, duty) for duty in conjuncts(duties)))


def _surely(names: tuple[str, ...], duties: Term, scope: Scope) -> Term:
    return conjunction(
        *(
            duty if scope.depends(duty.free).isdisjoint(names) else chance("surely", names, duty)
            for duty in conjuncts(duties)
        )
    )


def unfolding(entry: Term, scope: Scope) -> Term:
    """All that the rules say about one entry of a defined sequence: when it is defined, and its value then.

    That depends on the values of the indices alone, so a body's duties are taken before the indices are put in.
    """
    rules = scope.recursions[entry.data].rules
    covers = [rule.covers(*entry.args) for rule in rules]
    whole = conjunction(*map(is_integer, entry.args))
    known = apply("defined", entry)
    facts = [implication(known, conjunction(whole, disjunction(*covers)))]
    for k, rule in enumerate(rules):
        body = rule.value(*entry.args)
        alone = conjunction(whole, covers[k], *(negation(other) for j, other in enumerate(covers) if j != k))
        works = _open(rule.at(defined(rule.body, scope), entry.args))
        facts.append(implication(conjunction(alone, works), known))
        facts.append(
            implication(conjunction(known, covers[k]), conjunction(alone, works, apply("eq", entry, bare(body))))
        )
    return conjunction(*facts)
