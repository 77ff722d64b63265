"""Pattern matching on terms. Nothing here is trusted: the kernel checks each instance that a match suggests.

A match holds up to `commutative.normal`. In a sum or a product an unknown takes any group of the operands. Under a
binder of `t`, the unknown sequence `a[t]` takes any term in `t`: this is Miller's higher-order pattern matching.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations
from itertools import product as assignments

from symgame.core.citation import Value
from symgame.core.commutative import COMMUTATIVE, factors, is_reciprocal, normal, product, summands
from symgame.core.normal import canonical, collected, unfold
from symgame.core.records import record
from symgame.core.terms import CHANCE, INT, Term, add, body_at, rebuild, substitute, var
from symgame.errors import ShapeError

Substitution = Mapping[str, Value]
Pairs = Sequence[tuple[Term, Term]]

MOST_GROUPINGS = 64  # of the operands of one sum or product among its unknowns
MOST_PERMUTED = 3  # operands of a maximum, an equation or a connective


def match(
    pattern: Term, term: Term, names: Collection[str], found: Substitution | None = None, atomic: Collection[str] = ()
) -> Iterator[Substitution]:
    """Each way to extend `found` so that the pattern, with values for the unknown `names`, is the term.

    An `atomic` unknown takes only a name or an entry, as a random sequence must. For the pattern
    `sum(a[t]*b[t] for t in m..n)` and the term `sum(x[s]/s for s in 1..T)`, one match has a[t] = x[t], b[t] = 1/t.
    """
    return _Matcher(frozenset(names), frozenset(atomic)).match(canonical(pattern), term, found or {})


def solve(
    equation: Term, names: Collection[str], found: Substitution, atomic: Collection[str] = ()
) -> Iterator[Substitution]:
    """Values for the unknowns on one side of an equation whose other side is known, as in `z = x + y`.

    An equation for each index, such as `b[i] = a[i]^2 for i in m..n`, gives a sequence.
    """
    matcher, equation = _Matcher(frozenset(names), frozenset(atomic)), canonical(equation)
    while equation.op == "all":
        matcher, index = matcher.under(equation)
        equation = body_at(equation, index)
    if equation.op == "eq":
        for unknown, known in permutations(equation.args):
            if value := matcher.instantiated(known, found):
                yield from matcher.match(unknown, value, found)


@record
class _Matcher:
    names: frozenset[str]
    atomic: frozenset[str]
    bound: tuple[Term, ...] = ()  # the indices of the binders that pattern and term are both under

    def under(self, binder: Term) -> tuple[_Matcher, Term]:
        index = var(f"#index{len(self.bound)}", binder.index.sort)
        return replace(self, bound=(*self.bound, index)), index

    def instantiated(self, pattern: Term, found: Substitution) -> Term | None:
        """The pattern with its values put in; None if one is missing, or does not fit."""
        if not self._is_known(pattern, found):
            return None
        try:
            return unfold(_with_values(pattern, found))
        except ShapeError:
            return None

    def _is_known(self, pattern: Term, found: Substitution) -> bool:
        return all(name in found for name in pattern.free & self.names)

    def _is_unknown(self, pattern: Term) -> bool:
        return pattern.op in ("var", "at") and pattern.name in self.names

    def match(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        if pattern.is_scalar != term.is_scalar or pattern.is_matrix != term.is_matrix:
            return
        if self._is_known(pattern, found):
            value = self.instantiated(pattern, found)
            if value and normal(value) is normal(term):
                yield found
        elif self._is_unknown(pattern):
            yield from self._unknown(pattern, term, found)
        else:
            yield from self._by_operator(pattern, term, found)

    def _by_operator(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        """Any term counts as a sum, and any scalar as a product. Other operators must agree."""
        if pattern.op == "add":
            yield from self._sum(summands(pattern), summands(term), found)
        elif pattern.is_scalar and pattern.op in ("mul", "neg", "div") and not is_reciprocal(pattern):
            yield from self._product(pattern, term, found)
        elif pattern.op == term.op and len(pattern.args) == len(term.args):
            yield from self._operands(pattern, term, found)

    def _each(self, pairs: Pairs, found: Substitution) -> Iterator[Substitution]:
        if not pairs:
            yield found
            return
        for extended in self.match(*pairs[0], found):
            yield from self._each(pairs[1:], extended)

    def _operands(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        if pattern.data != term.data and pattern.op not in CHANCE:
            return
        if pattern.is_binder:
            yield from self._binder(pattern, term, found)
        elif pattern.op in COMMUTATIVE and len(term.args) <= MOST_PERMUTED:
            for args in dict.fromkeys(permutations(term.args)):
                yield from self._each(list(zip(pattern.args, args)), found)
        else:
            yield from self._each(list(zip(pattern.args, term.args)), found)

    def _binder(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        if pattern.index.sort.kind == term.index.sort.kind:
            inner, index = self.under(term)
            body = substitute(pattern.body, {pattern.index: var(index.name, pattern.index.sort)})
            for extended in self._each(list(zip(pattern.ends, term.ends)), found):
                yield from inner.match(body, body_at(term, index), extended)

    def _unknown(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        """A name, or an entry of a sequence, that has no value yet or whose indices have none."""
        is_pattern = len(set(pattern.args)) == len(pattern.args) and set(pattern.args) <= set(self.bound)
        if not is_pattern:
            yield from self._entry(pattern, term, found)
        elif self._may_take(pattern, term):
            value = (*pattern.args, term) if pattern.args else term
            sizes = [(a, b) for a, b in zip(pattern.sort[1:], term.sort[1:]) if isinstance(a, Term) and b is not None]
            yield from self._each(sizes, {**found, pattern.name: value})

    def _may_take(self, pattern: Term, term: Term) -> bool:
        escapes = any(index.name in term.free for index in self.bound if index not in pattern.args)
        same_kind = term.sort.kind == pattern.sort.kind or (term.is_scalar and pattern.sort != INT)
        is_atom = term.op == pattern.op and term.args == pattern.args
        return same_kind and not escapes and (is_atom or pattern.name not in self.atomic)

    def _entry(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        """`a[n + 1]` matches only an entry, of the sequence that `a` then stands for."""
        if term.op == "at" and len(term.args) == len(pattern.args):
            indices = tuple(var(f"#place{k}", INT) for k in range(len(term.args)))
            general = _Matcher(self.names, self.atomic, indices)
            for extended in general.match(rebuild(pattern, indices), rebuild(term, indices), found):
                yield from self._each(list(zip(pattern.args, term.args)), extended)

    def _is_flexible(self, pattern: Term, found: Substitution) -> bool:
        """Whether an operand can take a group of operands: it is a rational multiple of an unknown."""
        others = factors(pattern)[1] if pattern.is_scalar else [pattern]
        if len(others) != 1 or not self._is_unknown(others[0]):
            return False
        unknown = others[0]
        return unknown.name not in found and unknown.name not in self.atomic and set(unknown.args) <= set(self.bound)

    def _pair_off(
        self, patterns: list[Term], terms: list[Term], found: Substitution
    ) -> Iterator[tuple[list[Term], list[Term], Substitution]]:
        """Match each operand that has a form of its own with one term. The others are left, with the other terms."""
        rigid = next((p for p in patterns if not (self._is_known(p, found) or self._is_flexible(p, found))), None)
        if rigid is None:
            yield patterns, terms, found
            return
        for term in dict.fromkeys(terms):
            for extended in self.match(rigid, term, found):
                yield from self._pair_off(_without(patterns, rigid), _without(terms, term), extended)

    def _split(self, patterns: list[Term], found: Substitution) -> tuple[list[Term], list[Term]] | None:
        """The values of the operands that are known, and the other operands."""
        values = [self.instantiated(p, found) for p in patterns if self._is_known(p, found)]
        flexible = [p for p in patterns if not self._is_known(p, found)]
        return None if None in values else (list(filter(None, values)), flexible)

    def _sum(self, patterns: list[Term], terms: list[Term], found: Substitution) -> Iterator[Substitution]:
        """A last unknown takes the difference, so `log(1 + x)` matches `log(y)`, and `a[t + 1]` matches `a[T]`."""
        for others, rest, extended in self._pair_off(patterns, terms, found):
            known, flexible = self._split(others, extended) or (None, [])
            if known is None:
                continue
            rest, missing = _cancelled(rest, [part for value in known for part in summands(value)])
            if len(flexible) == 1 and flexible[0].is_scalar:
                yield from self.match(flexible[0], _difference(rest, missing), extended)
            elif not missing:
                for groups in filter(all, _groupings(rest, len(flexible))):
                    yield from self._each([(p, add(*group)) for p, group in zip(flexible, groups)], extended)

    def _product(self, pattern: Term, term: Term, found: Substitution) -> Iterator[Substitution]:
        """An unknown may take the empty product 1. The first one takes the rational coefficient."""
        (own, patterns), (coefficient, terms) = factors(pattern), factors(term)
        if not own:
            return
        for others, rest, extended in self._pair_off(patterns, terms, found):
            known, flexible = self._split(others, extended) or (None, [])
            if known is None:
                continue
            scale, parts = factors(product(own, known))
            rest, missing = _cancelled(rest, parts)
            if missing or not scale or (coefficient != scale and not flexible):
                continue
            weights = [coefficient / scale, *[Fraction(1)] * len(flexible)]
            for groups in _groupings(rest, len(flexible)):
                yield from self._each(list(zip(flexible, map(product, weights, groups))), extended)


def _with_values(pattern: Term, found: Substitution) -> Term:
    args = [_with_values(arg, found) for arg in pattern.args]
    value = found.get(pattern.name) if pattern.op in ("var", "at") else None
    if isinstance(value, tuple):
        return substitute(value[-1], dict(zip(value[:-1], args)))
    return value or rebuild(pattern, args)


def _difference(terms: list[Term], subtracted: list[Term]) -> Term:
    return collected(add(*terms, *(-part for part in subtracted))) if subtracted else add(*terms)


def _without(terms: list[Term], term: Term) -> list[Term]:
    place = terms.index(term)
    return terms[:place] + terms[place + 1 :]


def _cancelled(terms: list[Term], others: Iterable[Term]) -> tuple[list[Term], list[Term]]:
    """Both lists, less what they have in common."""
    missing = []
    for other in others:
        same = next((term for term in terms if normal(term) is normal(other)), None)
        if same is None:
            missing.append(other)
        else:
            terms = _without(terms, same)
    return terms, missing


def _groupings(terms: list[Term], count: int) -> list[list[list[Term]]]:
    """The ways to deal the terms into so many groups, those with the fewest empty groups first."""
    deals = islice(assignments(range(count), repeat=len(terms)), MOST_GROUPINGS)
    found = [[[term for term, to in zip(terms, deal) if to == k] for k in range(count)] for deal in deals]
    return sorted(found, key=lambda groups: groups.count([]))
