"""Which expectations are finite: those that a claim writes and their parts, and those that are dominated.

What is said of one entry of a sequence says nothing of another, unless the two have one law.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from symgame.core.almost_sure import infinite_laws, reads
from symgame.core.chance import TRIVIAL, fixed_law, listed, parts_of
from symgame.core.commutative import summands
from symgame.core.duties import in_sequence
from symgame.core.laws import LAWS
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    Term,
    conjunction,
    fresh_name,
    mul,
    per_term,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.core.types import Map
from symgame.kernel.means.independence import at_first_member, draw_of
from symgame.kernel.means.places import Fact, Place, is_counted, key
from symgame.kernel.means.products import Product, product_of

BOUNDED = frozenset({"sin", "cos", "tanh", "atan", "sign", "erf"})
# The size of each of these is at most a constant times 1 plus the sizes of its operands.
LINEAR_GROWTH = frozenset({"add", "neg", "abs", "max", "min", "transpose", "tr", "diag", "block", "floor", "ceil"})
LINEAR_GROWTH |= {"sqrt", "norm", "opnorm", "lambda_max", "entry", "ite", "sum", "max_of", "min_of", "vec"}
EXPONENTIALS = ("exp", "cosh", "sinh")
HIGHEST_MOMENT = 8
Judgement = Callable[[Term, Place], bool]
ANY_INDEX = var("#index", INT)


@per_term
def shape(term: Term) -> Term:
    """A term without its indices, which stands for the same term at any of them."""
    if term.op == "at":
        return rebuild(term, [ANY_INDEX] * len(term.args))
    if term.is_binder and is_counted(term):
        return rebuild(term, (term.index, ANY_INDEX, ANY_INDEX, shape(term.body)))
    return rebuild(term, [shape(arg) for arg in term.args])


def _growing_operands(term: Term) -> tuple[Term, ...] | None:
    """The operands whose sizes bound that of a term, up to a constant."""
    if term.op == "Egiven":
        return parts_of(term)[:1]
    if term.op not in LINEAR_GROWTH or (term.is_binder and not is_counted(term)):
        return None
    if term.is_binder:
        return (term.body,)
    return term.args[1:] if term.op == "ite" else term.args[:1] if term.op in ("entry", "norm") else term.args


class _Instances:
    """Some terms, each at the values of its variables that meet a guard."""

    def __init__(self) -> None:
        self._by_shape: dict[Term, dict[Fact, None]] = defaultdict(dict)

    def add(self, fact: Fact) -> None:
        self._by_shape[key(shape(fact.condition))][fact] = None

    def has(self, term: Term, place: Place) -> bool:
        """Whether a term is among them, or has the law of one."""
        alike = self._by_shape.get(key(shape(term)), ())
        if any(place.match(fact, fact.condition, term) is not None for fact in alike):
            return True
        first = at_first_member(term, TRIVIAL, place) if self._by_shape else None
        return first is not None and self.has(product_of(first).term, place)


class Finiteness:
    """The judgement for one goal."""

    def __init__(self, place: Place) -> None:
        self.scope = place.scope
        self.infinite = infinite_laws(place.scope, place.goal.hypotheses)
        self.all_are = bool(place.properties("all_integrable"))
        self._assumed, self._subgaussian = _Instances(), _Instances()
        self._open: list[tuple[Judgement, str]] = []
        self._between = _names_between_bounds(place)
        for fact in place.properties("subgaussian"):
            _, value, parameter = fact.condition.args
            if place.is_fixed(parameter):
                self._subgaussian.add(replace(fact, condition=value))
                inner = Place(place.goal, frozenset(x.name for x in fact.variables)).assuming(fact.guard)
                large = [part for part in summands(value) if not self.is_bounded(part, inner)]
                if len(large) == 1:
                    self._subgaussian.add(
                        replace(fact, condition=large[0].operand if large[0].op == "neg" else large[0])
                    )

    def assume(self, body: Term, place: Place) -> None:
        """Take a body's expectation to be finite, at all the indices that its place allows.

        No match would suggest a value for an index that the body does not read, so that is set to each of its ends.
        """
        variables = [part for part in subterms(body, *place.bounds) if part.op == "var" and part.name in place.names]
        guards = [conjunction(*place.bounds)]
        for unread in (x for x in reversed(variables) if x.name not in body.free):
            ends = [end for own in place.bounds if _is_a_bound_on(unread, own) for end in own.args if end is not unread]
            guards = [substitute(guard, {unread: end}) for guard in guards for end in ends[:2] or [unread]]
        for guard in guards:
            own = tuple(x for x in variables if x.name in body.free | guard.free)
            self._assumed.add(Fact(own, guard, product_of(body).term))

    def is_finite(self, body: Term, field: Term, place: Place, power: int = 1) -> bool:
        """Whether a power of a body's size has a finite expectation given a field."""
        if self.all_are or place.knows(field, body):
            return True
        if self._is_assumed(body, power, place) or self.is_light(body, place):
            return True
        if is_subgaussian_given(field, body, place):
            return True
        if self._is_at_a_random_index(body, place):
            return self._all_parts(lambda entry, where: self.is_finite(entry, field, where, power), body, place)
        if _growing_operands(body) is None:
            return self._is_finite_product(body, field, place, power)
        own = TRIVIAL if body.op == "Egiven" else field
        return self._all_parts(lambda part, where: self.is_finite(part, own, where, power), body, place)

    def _is_assumed(self, body: Term, power: int, place: Place) -> bool:
        """Whether this power or a higher one is taken to have a finite expectation."""
        powers = [body] if power == 1 else []
        if body.is_scalar or (body.is_matrix and body.shape[1] is ONE):
            square = body**2 if body.is_scalar else body.T * body
            powers += [square**k for k in (1, 2, 3, 4) if 2 * k >= power]
        return any(self._assumed.has(product_of(own).term, place) for own in powers)

    def _is_at_a_random_index(self, term: Term, place: Place) -> bool:
        return term.op == "at" and term.name in self.scope.random and not place.is_fixed(*term.args)

    def _is_finite_product(self, body: Term, field: Term, place: Place, power: int) -> bool:
        """By Hölder's inequality, with equal exponents for the factors that are not bounded."""
        factors = _factors(body)
        if not factors:
            return power == 1 and self._has_generating_function(body, place)
        large = [factor for factor in factors if not (place.knows(field, factor) or self.is_bounded(factor, place))]
        if len(large) < len(factors) and all(factor.is_scalar for factor in large):
            return self.is_finite(mul(*large), field, place, power)
        heavy = [factor for factor in large if not self.is_light(factor, place)]
        needed = power * (len(heavy) + (1 if len(heavy) < len(large) else 0))
        return needed <= HIGHEST_MOMENT and all(self.is_finite(factor, field, place, needed) for factor in heavy)

    def _has_generating_function(self, body: Term, place: Place) -> bool:
        for part in subterms(body) if body.op == "exp" else ():
            if (draw := draw_of(part, place)) and draw.is_fixed and (slope := slope_in(body.operand, part)):
                law = LAWS[draw.law.data]
                return (
                    bool(law.generating) and place.is_fixed(slope) and place.holds(law.converges(slope, *draw.law.args))
                )
        return False

    def _all_parts(self, judge: Judgement, term: Term, place: Place) -> bool:
        """Whether a term is a polynomial, or grows no faster than one, in terms that have a property.

        An entry of a recursion with finitely many steps has it if each step keeps it.
        """
        if term.is_binder:
            inner, term = place.inside(term)
            is_sized = term.op in LINEAR_GROWTH and is_counted(term) and place.is_fixed(*term.ends)
            return is_sized and judge(term.body, inner)
        if term.op == "at" and term.name in self.scope.recursions:
            return self._in_every_step(judge, term.name, place)
        if self._is_at_a_random_index(term, place):
            return judge(*_any_entry(term, place))
        operands = _growing_operands(term) or _factors(term)
        return bool(operands) and all(judge(operand, place) for operand in operands)

    def _in_every_step(self, judge: Judgement, name: str, place: Place) -> bool:
        rules, question = self.scope.recursions[name].rules, (judge, name)
        if question in self._open:
            return True
        self._open.append(question)
        try:
            is_finite = all(last is not OO for rule in rules for _, last in rule.ranges)
            return is_finite and all(judge(rule.body, place.inside_rule(rule)) for rule in rules)
        finally:
            self._open.pop()

    def is_bounded(self, term: Term, place: Place) -> bool:
        if place.is_fixed(term) or term.op in BOUNDED or _is_clipped(term, place) or self._takes_few_values(term):
            return True
        if term.op in ("var", "at") and term.name in self.scope.declared:
            return self._has_bounded_entries(term.name)
        if term.op == "value":
            kind = self.scope.declared[term.args[0].name].type
            return isinstance(kind, Map) and kind.values.low is not MINUS_OO and kind.values.high is not OO
        if term.op in EXPONENTIALS:
            return self.is_bounded(term.operand, place)
        return self._all_parts(self.is_bounded, term, place)

    def _has_bounded_entries(self, name: str) -> bool:
        """An entry outside its sequence may be taken to be 0, and a sequence has finitely many."""
        kind = self.scope.declared[name].type
        law = fixed_law(kind)
        if not kind.is_random or name in self._between or kind.structure == "simplex":
            return True
        return (law is not None and law.data == "uniform") or (kind.low is not MINUS_OO and kind.high is not OO)

    def _takes_few_values(self, term: Term) -> bool:
        laws = [fixed_law(self.scope.declared[name].type) for name in reads(term, self.scope)]
        is_past = any(part.op == "Egiven" for part in subterms(term))
        return not is_past and all(law and LAWS[law.data].is_finite for law in laws)

    def _law_of(self, term: Term) -> Term | None:
        is_declared = term.op in ("var", "at") and term.name in self.scope.declared
        return fixed_law(self.scope.declared[term.name].type) if is_declared else None

    def is_light(self, term: Term, place: Place) -> bool:
        """Whether all moments are finite: it is a polynomial in bounded, sub-Gaussian and named values, and in the
        exponentials of linear forms in those whose generating functions are finite everywhere."""
        if self._law_of(term) or self.is_bounded(term, place) or self._subgaussian.has(term, place):
            return True
        if term.op in EXPONENTIALS:
            return self._has_thin_tails(term.operand, place)
        return self._all_parts(self.is_light, term, place)

    def _has_thin_tails(self, term: Term, place: Place) -> bool:
        if self.is_bounded(term, place) or self._subgaussian.has(term, place):
            return True
        if law := self._law_of(term):
            return law.data in ("normal", "normal_vector", "poisson")
        is_linear = sum(not self.is_bounded(factor, place) for factor in _factors(term)) <= 1
        return is_linear and self._all_parts(self._has_thin_tails, term, place)


def is_subgaussian_given(field: Term, body: Term, place: Place) -> bool:
    """Whether a body or its exponent is a known multiple of a value that is sub-Gaussian given this very field."""
    facts, term = place.properties("subgaussian"), body.operand if body.op == "exp" else body
    unknown = [factor for factor in _factors(term) or [term] if facts and not place.knows(field, factor)]
    for fact in facts if len(unknown) == 1 and unknown[0].is_scalar else ():
        stated, wanted = listed(*fact.condition.args[:2]), listed(field, unknown[0])
        if place.match(fact, stated, wanted) is not None:
            return True
    return False


def _is_clipped(term: Term, place: Place) -> bool:
    """Whether a term is the maximum of a constant and a minimum with a constant."""
    varying = [part for part in term.args if not place.is_fixed(part)] if term.op == "max" else []
    is_from_below = len(varying) == 1 < len(term.args) and varying[0].op == "min"
    return is_from_below and any(map(place.is_fixed, varying[0].args))


def _is_a_bound_on(index: Term, bound: Term) -> bool:
    return bound.op == "le" and index in bound.args and bound.left.sort == bound.right.sort == INT


def _any_entry(entry: Term, place: Place) -> tuple[Term, Place]:
    """An arbitrary entry of the same sequence, and its place. A sequence has finitely many."""
    taken = place.scope.names | place.names
    indices = [var(fresh_name(f"k{j}", taken), INT) for j in range(len(entry.args))]
    other = rebuild(entry, indices)
    inner = replace(place, names=place.names.union(index.name for index in indices))
    return other, inner.assuming(in_sequence(other, place.scope))


def _factors(term: Term) -> list[Term]:
    """The factors of a product, or none."""
    found = [factor for chain in product_of(term).chains for factor in chain]
    return [] if found == [term] else found


def slope_in(term: Term, variable: Term) -> Term | None:
    """The c for which a term is c times a variable."""
    own = product_of(term)
    others = tuple(chain for chain in own.scalars if chain != (variable,))
    return Product(own.coefficient, others).term if len(others) == len(own.scalars) - 1 else None


def _names_between_bounds(place: Place) -> set[str]:
    """The random names of which every entry is given to be at least one constant and at most another."""
    below, above = set(), set()
    for fact in (fact for fact in place.facts if fact.condition.op in ("le", "lt")):
        small, large = fact.condition.args
        if place.is_fixed(small) and _covers(fact, large, place):
            below.add(large.name)
        entry = small.args[0] if small.op in ("abs", "norm") else small
        if place.is_fixed(large, *small.args[1:2] if small.op == "norm" else ()) and _covers(fact, entry, place):
            above.add(entry.name)
            below.update([] if entry is small else [entry.name])
    return below & above


def _covers(fact: Fact, entry: Term, place: Place) -> bool:
    """Whether a fact about an entry is about all the entries of its name."""
    if entry.op not in ("var", "at") or entry.name not in place.scope.declared or entry.args != fact.variables:
        return False
    return Place(place.goal).assuming(in_sequence(entry, place.scope)).holds(fact.guard)
