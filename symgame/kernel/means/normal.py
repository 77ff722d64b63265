"""The normal form of expectations. Each method is one law that holds almost surely on every probability space.

An expectation is split by linearity, and what its field knows is taken out. What is left is the expectation of a bare
product. That is rewritten by a hypothesis, a named law, an equality of laws, independence or the tower property, if
one applies. An expectation that is not known to be finite is left as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symgame.core.almost_sure import reads
from symgame.core.chance import MEANS, TRIVIAL, listed, mean, parts_of, past, time_of, timing_of
from symgame.core.commutative import summands
from symgame.core.fresh import unknown_laws
from symgame.core.normal import collected, unfold
from symgame.core.terms import (
    CHANCE,
    INT,
    ONE,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    conjunction,
    eq,
    fresh_name,
    le,
    lt,
    mul,
    negation,
    over_range_of,
    range_of,
    rebuild,
    substitute,
    subterms,
    var,
    zero_like,
)
from symgame.kernel.indices import tidied
from symgame.kernel.means import independence, sampling, symmetry
from symgame.kernel.means.draws import averaged
from symgame.kernel.means.finiteness import Finiteness, is_subgaussian_given, shape
from symgame.kernel.means.places import Fact, Place, has_chance, is_counted, key, outline
from symgame.kernel.means.products import (
    Chain,
    Product,
    indicator,
    is_indicator,
    joined,
    opened,
    oriented,
    product_of,
    transposed,
)
from symgame.kernel.means.summation import summed, total
from symgame.kernel.theorem import require

MOST_STEPS, DEEPEST = 4000, 10
MOST_SUMS = 3  # in a product that is multiplied out
DRAWN = ("let", "draw", "sample", "fresh")


class Normaliser:
    """With `lazily`, a product is multiplied out only round the entries whose expectations are given."""

    def __init__(self, top: Place, lazily: bool = False) -> None:
        self.top, self.scope, self.lazily = top, top.scope, lazily
        self.finiteness = Finiteness(self.top)
        self.written = Finiteness(self.top)  # which takes no part of an expectation to be finite
        self.equations: list[tuple[Fact, Term, Term]] = []  # an expectation, and what it equals
        self.values: list[tuple[Fact, Term, Term]] = []  # a random name or entry, and what it equals
        self.parts: dict[tuple[Term, tuple[Term, ...]], tuple[Term, Place]] = {}  # of the expectations that were split
        self._done: dict[tuple[Term, Term, tuple[Term, ...]], Term] = {}
        self._steps = self._depth = 0
        self._has_unknown_laws = bool(unknown_laws(self.scope))
        self._has_samples = any(timing_of(d.type) in ("let", "sample", "fresh") for d in self.scope.declarations)
        self._noise = self._names_with_given_means()
        self._assume_written()
        for fact in sorted([*self.top.facts, *self._centred()], key=lambda fact: _degree(fact.condition)):
            if fact.condition.op == "eq":
                self._orient(fact)

    def restart(self) -> None:
        """Allow as many steps again."""
        self._steps = 0

    def assumed_parts(self) -> list[Term]:
        """The parts of expectations that were taken to be finite, and are not plainly so."""
        parts = () if self.finiteness.all_are else self.parts.values()
        return list(dict.fromkeys(part for part, place in parts if not self._is_plainly_finite(part, place)))

    def _is_plainly_finite(self, body: Term, place: Place) -> bool:
        written = (fact for fact in self.top.properties("integrable") if fact.condition.args[0] is TRIVIAL)
        is_written = any(place.match(fact, fact.condition.args[1], body) is not None for fact in written)
        return is_written or self.finiteness.is_light(body, place)

    def place_of(self, fact: Fact) -> Place:
        return replace(self.top, names=frozenset(v.name for v in fact.variables)).assuming(fact.guard)

    def _centred(self) -> list[Fact]:
        """A sub-Gaussian value has the expectation 0."""
        stated = self.top.properties("subgaussian")
        return [replace(f, condition=eq(mean(self.scope, f.condition.args[1], f.condition.args[0]), 0)) for f in stated]

    def _names_with_given_means(self) -> set[str]:
        equations = [fact.condition for fact in (*self.top.facts, *self._centred()) if fact.condition.op == "eq"]
        bodies = [parts_of(part)[0] for part in subterms(*equations) if part.op in MEANS]
        given = {part.name for part in subterms(*bodies) if part.op in ("var", "at")}
        drawn = {name for name in self.scope.random if timing_of(self.scope.declared[name].type) in DRAWN}
        return drawn | given.intersection(self.scope.random)

    def _assume_written(self) -> None:
        """A written expectation is finite, and so are the parts into which it is split, unless a law says otherwise."""
        assumed = 0
        for fact in () if self.finiteness.all_are else self.top.properties("integrable"):
            field, body = fact.condition.args
            if field is TRIVIAL and not reads(body, self.scope) & self.finiteness.infinite:
                body = self.term(body, self.place_of(fact))
                self.finiteness.assume(body, self.place_of(fact))
                self.written.assume(body, self.place_of(fact))
                self._mean(field, body, self.place_of(fact))
                for part, place in list(self.parts.values())[assumed:]:
                    self.finiteness.assume(part, place)
                assumed = len(self.parts)
        self._done.clear()
        self.parts.clear()

    def _orient(self, fact: Fact) -> None:
        """Use an equation to rewrite a random entry, or an expectation."""
        left, right = (self.term(side, self.place_of(fact)) for side in fact.condition.args)
        if left.op in ("var", "at") and left.name in self.scope.random and left.name not in reads(right, self.scope):
            self.values.append((fact, left, right))
            self._done.clear()
        elif has_chance(fact.condition):
            self._solve(fact, left, right)

    def _solve(self, fact: Fact, left: Term, right: Term) -> None:
        """Solve an equation for its most complex expectation, unless it is a recursion for that."""
        parts = [product_of(part) for part in summands(left - right)]
        lone = [own for own in parts if len(own.chains) == 1 and len(own.chains[0]) == 1 and own.coefficient]
        means = [own for own in lone if own.chains[0][0].op in MEANS]
        if means:
            chosen = max(means, key=lambda own: _degree(own.chains[0][0]))
            (expectation,), zero = chosen.chains[0], zero_like(left)
            value = total([_scaled(own, -1 / chosen.coefficient) for own in parts if own is not chosen], zero)
            form = key if expectation.op == "Egiven" else lambda term: key(shape(term))
            if form(expectation) not in (form(part) for part in subterms(value) if part.op in MEANS):
                self.equations.append((fact, expectation, value))
                self._done.clear()

    def term(self, term: Term, place: Place) -> Term:
        """An almost surely equal term, with its expectations in normal form and its plain sequences written out."""
        if term.op in ("in_law", "defined") or not (has_chance(term) or term.free & self.scope.recursions.keys()):
            return term
        if term.op in MEANS:
            body, field = parts_of(term)
            return self.mean(field, body, place)
        if term.is_binder:
            return self._binder(term, place)
        if term.op == "tr" and term.operand.op in MEANS and not self.equations:
            body, field = parts_of(term.operand)
            if self.finiteness.is_finite(self.term(body, place), field, place):
                return self._mean(field, apply("tr", self.term(body, place)), place)
        if term.op == "at" and (value := self._definition(term, place)):
            return self.term(value, place)
        return unfold(rebuild(term, [self.term(arg, own) for arg, own in zip(term.args, _places(term, place))]))

    def _binder(self, term: Term, place: Place) -> Term:
        """Uncountably many statements that hold almost surely need not hold together, so those are left."""
        if term.index.sort != INT and any(part.op == "Egiven" for part in subterms(term)):
            return term
        inner, term = place.inside(term)
        body, ends = self.term(term.body, inner), [self.term(end, place) for end in term.ends]
        result = rebuild(term, (term.index, *ends, body))
        is_of_means = term.op == "sum" and is_counted(result) and has_chance(body) and place.is_fixed(result)
        return summed(result, place) if is_of_means else result

    def _definition(self, entry: Term, place: Place) -> Term | None:
        """The body of the one rule for an entry of a random sequence that does not read itself."""
        sequence = self.scope.recursions.get(entry.name)
        if not sequence or not place.is_fixed(*entry.args) or any(index.sort != INT for index in entry.args):
            return None
        if entry.name in self.scope.depends(name for rule in sequence.rules for name in rule.free):
            return None
        if place.is_fixed(entry) and not any(has_chance(rule.body) for rule in sequence.rules):
            return None
        possible = [rule for rule in sequence.rules if not place.holds(negation(rule.covers(*entry.args)))]
        is_covered = len(possible) == 1 and place.holds(possible[0].covers(*entry.args))
        return possible[0].value(*entry.args) if is_covered else None

    def mean(self, field: Term, body: Term, place: Place) -> Term:
        """The expectation of a body given a field."""
        is_finer = body.op == "Egiven" and place.knows(parts_of(body)[1], field)
        if is_finer and self.is_finite(field, self.term(parts_of(body)[0], place), place):
            return self.mean(field, parts_of(body)[0], place)
        body = self.term(body, place)
        if not self.is_finite(field, body, place):
            return mean(self.scope, body, field)
        return self._mean(field, body, place)

    def is_finite(self, field: Term, body: Term, place: Place) -> bool:
        return self.finiteness.is_finite(body, field, place)

    def _mean(self, field: Term, body: Term, place: Place) -> Term:
        if (field, body, place.bounds) not in self._done:
            self._steps += 1
            require(self._steps < MOST_STEPS, "the normal form of the expectations is too large")
            result = body if place.knows(field, body) else self._by_linearity(field, body, place)
            self._done[field, body, place.bounds] = tidied(result)
        return self._done[field, body, place.bounds]

    def _by_linearity(self, field: Term, body: Term, place: Place) -> Term:
        if body.op == "ite" and place.knows(field, body.condition):
            branches = zip(body.args[1:], _places(body, place)[1:])
            return apply("ite", body.condition, *(self._mean(field, branch, own) for branch, own in branches))
        if (emptied := _without_empty_folds(body, place)) is not body:
            return self._mean(field, emptied, place)
        product = product_of(body).cancelled(place.is_nonzero)
        unknown = [
            (j, k, factor)
            for j, chain in enumerate(product.chains)
            for k, factor in enumerate(chain)
            if not place.knows(field, factor)
        ]
        if not unknown:
            return product.term
        if sum(factor.op == "sum" for _, _, factor in unknown) > MOST_SUMS:
            return self._taking_out(field, product, place)
        for j, k, factor in unknown:
            is_whole = not self.lazily or (len(unknown) == 1 and len(product.chains[j]) == 1)
            if result := self._over_a_factor(field, factor, partial(product.replacing, j, k), place, is_whole):
                return result
        return self._taking_out(field, product, place)

    def _over_a_factor(
        self, field: Term, factor: Term, body_with: Callable[[Term], Term], place: Place, is_whole: bool
    ) -> Term | None:
        """Distribute a product over one of its factors, if that is a sum."""
        body = body_with(factor)
        if len(parts := self._split(field, factor, place, is_whole)) > 1:
            return total([self._mean(field, body_with(part), place) for part in parts], zero_like(body))
        factor = opened(factor)
        if peeled := self._peeled(field, factor, place) or _over_a_fixed_range(factor, place):
            return self._mean(field, body_with(peeled), place)
        if _is_fixed_fold(factor, "sum", place) and (is_whole or self._is_noisy(factor)):
            inner, fold = place.inside(factor, body.free)
            return self._of_sum(field, fold, body_with(fold.body), place, inner)
        return None

    def _is_noisy(self, term: Term) -> bool:
        return not self._noise.isdisjoint(term.free)

    def _split(self, field: Term, factor: Term, place: Place, is_whole: bool) -> list[Term]:
        """Terms that add up to a factor. Those that need not be apart stay together."""
        if factor.op in ("transpose", "tr", "entry"):
            operand, *indices = factor.args
            return [rebuild(factor, (part, *indices)) for part in self._split(field, operand, place, is_whole)]
        if factor.op != "add":
            return [factor]
        parts = summands(factor)
        apart = [part for part in parts if not place.knows(field, part) and (is_whole or self._is_noisy(part))]
        others = [part for part in parts if part not in apart]
        return [*apart, add(*others)] if others else apart

    def _peeled(self, field: Term, factor: Term, place: Place) -> Term | None:
        """A sum, its exponential or a product, with its last term apart, if the field knows the others."""
        fold = factor.operand if factor.op == "exp" else factor
        if (fold.op != "sum" and factor.op != "prod") or not is_counted(fold) or field is TRIVIAL:
            return None
        earlier = rebuild(fold, (fold.index, fold.low, collected(fold.high - 1), fold.body))
        if not (place.holds(le(*fold.ends)) and place.knows(field, earlier)):
            return None
        last = tidied(body_at(fold, fold.high))
        if factor.op == "exp":
            return apply("exp", earlier) * apply("exp", last)
        return earlier + last if factor.op == "sum" else earlier * last

    def _of_sum(self, field: Term, fold: Term, body: Term, place: Place, inner: Place) -> Term:
        """The sum of the expectations. If all terms but one have a simpler form, that one is corrected apart."""
        index, generic = fold.index, self._mean(field, body, inner)
        is_paired = any(part.op in MEANS and index.name in part.free for part in subterms(generic))
        for other in _indices_beside(index, body, place) if is_paired else ():
            if place.holds(range_of(fold, other)):
                below, above = (
                    self._mean(field, body, inner.assuming(c)) for c in (lt(index, other), lt(other, index))
                )
                if key(below) is key(above) and key(below) is not key(generic):
                    diagonal = self._mean(field, tidied(substitute(body, {index: other})), place)
                    parts = [summed(binder("sum", index, *fold.ends, below), place), diagonal]
                    return total([*parts, -tidied(substitute(below, {index: other}))], zero_like(body))
        return summed(binder("sum", index, *fold.ends, generic), place)

    def _taking_out(self, field: Term, product: Product, place: Place) -> Term:
        """Known scalars come out, and so do the known ends of the only chain that is not known."""
        known = tuple(chain for chain in product.scalars if place.knows(field, listed(*chain)))
        scalars = tuple(chain for chain in product.scalars if chain not in known)
        outside = Product(product.coefficient, known)
        if place.knows(field, listed(*product.matrix)):
            if len(scalars) == 1:
                inside = self._of_chain(field, scalars[0], place)
            else:
                inside = self._of_product(field, Product(scalars=scalars).term, place)
            return (outside * product_of(inside) * Product(matrix=product.matrix)).term
        if scalars:
            inside = self._of_product(field, Product(scalars=scalars, matrix=product.matrix).term, place)
        else:
            inside = self._of_chain(field, product.matrix, place)
        return (outside * product_of(inside)).term

    def _of_chain(self, field: Term, chain: Chain, place: Place) -> Term:
        unknown = [k for k, factor in enumerate(chain) if not place.knows(field, factor)]
        before, middle, after = chain[: unknown[0]], chain[unknown[0] : unknown[-1] + 1], chain[unknown[-1] + 1 :]
        whole = joined(middle)
        if whole.is_scalar and len(middle) > 1 and len(unknown) == 2:
            outer = self._by_hypothesis(field, middle[-1] * middle[0], place)
            if outer:
                return apply("tr", joined([*middle[1:-1], outer]))
        if whole.op in ("entry", "tr", "diag") and place.knows(field, listed(*whole.args[1:])) and not self.lazily:
            inside = self._by_hypothesis(field, whole, place) or self._of_linear_map(field, whole, place)
        elif whole.op == "transpose" or (len(middle) > 1 and whole.is_matrix and oriented(middle) != middle):
            inside = self._of_product(field, joined(transposed(middle)), place).T
        else:
            inside = self._of_product(field, joined(oriented(middle)) if whole.is_scalar else whole, place)
        return joined([*before, inside, *after])

    def _of_linear_map(self, field: Term, term: Term, place: Place) -> Term:
        if not self.is_finite(field, term.args[0], place) or term.args[0].op == "vec":
            return self._of_product(field, term, place)
        return rebuild(term, (self._mean(field, term.args[0], place), *term.args[1:]))

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _of_product(self, field: Term, body: Term, place: Place) -> Term:
        if not is_subgaussian_given(field, body, place):
            self.parts.setdefault((key(body), place.bounds), (body, place))
        laws = (
            self._by_hypothesis,
            self._by_equal_value,
            self._by_named_law,
            self._by_last_terms,
            self._by_equal_law,
            self._by_independence,
            self._by_freezing,
            self._by_fresh_draw,
            self._by_held_values,
            self._by_finer_field,
            self._by_tower,
            self._by_values_of_an_index,
            self._by_symmetry,
        )
        with self._deeper():
            for law in laws if self._depth < DEEPEST else ():
                if result := law(field, body, place):
                    return result
        return mean(self.scope, body, field)

    def _by_hypothesis(self, field: Term, body: Term, place: Place) -> Term | None:
        expectation = mean(self.scope, body, field)
        for fact, pattern, value in self.equations:
            if (values := place.match(fact, pattern, expectation)) is not None:
                with self._deeper():
                    return self.term(fact.at(value, values), place) if self._depth < DEEPEST else None
        return None

    def _by_equal_value(self, field: Term, body: Term, place: Place) -> Term | None:
        for fact, pattern, value in self.values:
            for entry in subterms(body, under_binders=False):
                if entry.op == pattern.op and (values := place.match(fact, pattern, entry)) is not None:
                    return self._mean(field, unfold(substitute(body, {entry: fact.at(value, values)})), place)
        return None

    def _by_named_law(self, field: Term, body: Term, place: Place) -> Term | None:
        result = averaged(body, field, place)
        if result and result.op == "sum" and is_counted(result):
            result = summed(result, place)
        return result and self._mean(field, self.term(result, place), place)

    def _by_last_terms(self, field: Term, body: Term, place: Place) -> Term | None:
        """Inside any function, a sum has its last term apart if the field knows the others."""

        def apart(term: Term, where: Place) -> Term:
            if term.op in CHANCE or where.knows(field, term):
                return term
            if term.op == "sum" and (peeled := self._peeled(field, term, where)):
                return peeled
            if term.is_binder:
                inner, loop = where.inside(term)
                inside = apart(loop.body, inner)
                return term if inside is loop.body else rebuild(loop, (*loop.args[:3], inside))
            return rebuild(term, [apart(arg, where) for arg in term.args])

        result = body if field is TRIVIAL else apart(body, place)
        return None if result is body else self._mean(field, result, place)

    def _by_equal_law(self, field: Term, body: Term, place: Place) -> Term | None:
        result = independence.at_first_member(body, field, place)
        return result and self._mean(field, result, place)

    def _by_symmetry(self, field: Term, body: Term, place: Place) -> Term | None:
        result = symmetry.exchanged(body, field, place) or symmetry.without_signs(body, field, place)
        return result and self._mean(field, result, place)

    def _by_fresh_draw(self, field: Term, body: Term, place: Place) -> Term | None:
        result = sampling.at_a_fresh_draw(body, field, place) if self._has_unknown_laws else None
        return result and self._mean(field, result, place)

    def _by_held_values(self, field: Term, body: Term, place: Place) -> Term | None:
        """Average over the fresh draws first, with the rest as constants. No more than the rest need be given."""
        own = sampling.held_field(body, field, place)
        if own is None or own is field is TRIVIAL:
            return None
        if constant := sampling.frozen(mean(self.scope, body, own), place):
            value = self._mean(TRIVIAL, constant.mean.body, constant.place)
            blanks = constant.place.names - place.names
            if not any(part.op in CHANCE and part.free & blanks for part in subterms(value)):
                return self._mean(field, self.term(substitute(value, constant.values), place), place)
        return self._mean(own, body, place) if key(own) is not key(field) and place.knows(field, own) else None

    def _by_independence(self, field: Term, body: Term, place: Place) -> Term | None:
        """An independent field may be dropped, and the expectation of independent factors is a product."""
        if not (place.properties("independent") or self._has_samples):
            return None
        if field is not TRIVIAL and independence.are_independent(body, field, TRIVIAL, place):
            return self._mean(TRIVIAL, body, place) if self.is_finite(TRIVIAL, body, place) else None
        body = _as_a_product(body, place)
        if field is TRIVIAL and _is_fixed_fold(body, "prod", place) and independence.has_independent_terms(body, place):
            inner, fold = place.inside(body)
            each = self._mean(field, fold.body, inner)
            is_a_power = each.is_scalar and fold.index.name not in each.free and place.holds(le(*fold.ends))
            return each ** collected(fold.high - fold.low + 1) if is_a_power else over_range_of(fold, "prod", each)
        for first, second in _cuts(body):
            if independence.are_independent(first, second, field, place):
                return self._mean(field, first, place) * self._mean(field, second, place)
        return None

    def _times_before(self, body: Term, place: Place) -> list[Term]:
        """The time before each adapted entry, and before the last factor of each product."""
        entries = [part for part in subterms(body) if part.op == "at" and part.name in self._noise]
        times = [time_of(entry, self.scope.declared[entry.name].type) for entry in entries]
        times += [part.high for part in subterms(body, under_binders=False) if part.op == "prod"]
        return [past(collected(time - 1)) for time in times if time and time.sort == INT and place.is_fixed(time)]

    def _finer_fields(self, body: Term, place: Place) -> list[Term]:
        """The time before each adapted entry, and the fields on which the hypotheses condition."""
        found = self._times_before(body, place)
        for fact, pattern, _ in self.equations:
            if pattern.op == "Egiven" and outline(parts_of(pattern)[0]) <= outline(body):
                found += [fact.at(parts_of(pattern)[1], own) for own in place.instances(fact, pattern, body)]
        elements = (part for part in subterms(body, under_binders=False) if part.sort.kind == "element")
        found += [listed(part) for part in elements if place.properties("independent") and not place.is_fixed(part)]
        allowed = self.scope.names | place.names
        return [field for field in dict.fromkeys(found) if field.free <= allowed]

    def _by_finer_field(self, field: Term, body: Term, place: Place) -> Term | None:
        """Condition on more first, if that expectation can be worked out."""
        for finer in self._finer_fields(body, place) if self.equations else ():
            if place.knows(finer, field) and not place.knows(field, finer) and not place.knows(finer, body):
                inner = self._mean(finer, body, place)
                is_open = any(part.op == "Egiven" and key(parts_of(part)[1]) is key(finer) for part in subterms(inner))
                is_a_step_back = body.op == "at" and body.name in inner.free
                if not (is_open or is_a_step_back):
                    return self._mean(field, inner, place)
        return None

    def _by_tower(self, field: Term, body: Term, place: Place) -> Term | None:
        """A finer expectation among factors that it knows is dropped. Factors that it does not know get one too."""
        product = product_of(body)
        spots = [(j, k, factor) for j, chain in enumerate(product.chains) for k, factor in enumerate(chain)]
        inner = [spot for spot in spots if spot[2].op == "Egiven" and place.knows(parts_of(spot[2])[1], field)]
        if len(inner) != 1:
            return None
        operand, finer = parts_of(inner[0][2])
        if place.knows(finer, body):
            is_finite = self.is_finite(finer, operand, place)
            return self._mean(field, product.replacing(*inner[0][:2], operand), place) if is_finite else None
        return self._mean(field, self._mean(finer, body, place), place)

    def _by_values_of_an_index(self, field: Term, body: Term, place: Place) -> Term | None:
        """An entry at a random index is the sum of the entries, each times the indicator that it is the one."""
        entries = (part for part in subterms(body, under_binders=False) if part.op in ("at", "entry"))
        for index in (index for entry in entries for index in entry.args[entry.op == "entry" :]):
            if (ends := place.range_of_values(index)) and not place.knows(field, index):
                i = var(fresh_name("i", self.scope.names | place.names | body.free), INT)
                each = indicator(eq(index, i)) * substitute(body, {index: i})
                return self._mean(field, binder("sum", i, *ends, each), place)
        return None

    def _by_freezing(self, field: Term, body: Term, place: Place) -> Term | None:
        """If the expectation is given for each element of a set, it has that value at a known element too, provided
        that the rest of the body is independent of what is known. To be so for each element apart is not enough."""
        known = [part for part in subterms(body, under_binders=False) if part.sort.kind == "element"]
        for element in (part for part in known if not place.is_fixed(part) and place.knows(field, part)):
            blank = var(fresh_name("f", self.scope.names | place.names | body.free), element.sort)
            frozen, inner = substitute(body, {element: blank}), replace(place, names=place.names | blank.free)
            if independence.are_independent(frozen, field, TRIVIAL, place):
                value = self._mean(TRIVIAL, frozen, inner)
                return None if has_chance(value) else substitute(value, {blank: element})
        return None


def _is_fixed_fold(term: Term, op: str, place: Place) -> bool:
    return term.op == op and is_counted(term) and place.is_fixed(*term.ends)


def _without_empty_folds(term: Term, place: Place) -> Term:
    """A term with the values of its random sums and scalar products that plainly have no terms."""
    if place.is_fixed(term) or term.op in CHANCE:
        return term
    is_fold = _is_fixed_fold(term, "sum", place) or (term.is_scalar and _is_fixed_fold(term, "prod", place))
    if is_fold and place.holds(lt(term.high, term.low)):
        return zero_like(term) if term.op == "sum" else ONE
    if term.is_binder and term.index.name in place.scope.names | place.names:
        return term
    return rebuild(term, [_without_empty_folds(arg, place) for arg in term.args])


def _over_a_fixed_range(fold: Term, place: Place) -> Term | None:
    """A sum up to a random whole number, as one up to the largest of its type."""
    is_stopped = fold.op == "sum" and is_counted(fold) and place.is_fixed(fold.low)
    if not is_stopped or not (ends := place.range_of_values(fold.high)):
        return None
    _, fold = place.inside(fold)
    return binder("sum", fold.index, fold.low, ends[1], indicator(le(fold.index, fold.high)) * fold.body)


def _as_a_product(body: Term, place: Place) -> Term:
    """The exponential of a sum, or the indicator that all of some events happen, as a product. Any other body stays."""
    exponent = product_of(body.operand if body.op == "exp" else ZERO)
    for j, (factor, *_) in enumerate(exponent.scalars):
        if factor.op == "sum" and factor.is_scalar and is_counted(factor) and not place.is_fixed(factor):
            _, fold = place.inside(factor, body.free)
            return over_range_of(fold, "prod", apply("exp", exponent.replacing(j, 0, fold.body)))
    event = _at_every_index(body.condition, place) if is_indicator(body) else body
    if event.op == "all" and is_counted(event):
        return over_range_of(event, "prod", indicator(event.body))
    return mul(*map(indicator, event.args)) if event.op == "and" else body


def _at_every_index(event: Term, place: Place) -> Term:
    """The same event; but that a maximum stays below a level, or a minimum above one, is that every term does."""
    for k, side in enumerate(event.args if event.op == "le" else ()):
        if side.op == ("min_of" if k else "max_of") and is_counted(side) and place.holds(le(*side.ends)):
            _, loop = place.inside(side, event.free)
            return over_range_of(loop, "all", le(event.left, loop.body) if k else le(loop.body, event.right))
    return event


def _degree(term: Term) -> int:
    """A measure of the most complex expectation in a term."""
    bodies = (parts_of(part)[0] for part in subterms(term) if part.op in MEANS)
    return max((len(list(subterms(body))) for body in bodies), default=0)


def _scaled(product: Product, factor: Fraction) -> Term:
    return replace(product, coefficient=product.coefficient * factor).term


def _places(term: Term, place: Place) -> list[Place]:
    """The place of each operand, with the guards that are not random."""
    if term.op == "ite":
        return [place, place.assuming(term.condition), place.assuming(negation(term.condition))]
    if term.op == "or":
        return [place.assuming(conjunction(*map(negation, term.args[:k]))) for k in range(len(term.args))]
    return [place] * len(term.args)


def _indices_beside(index: Term, body: Term, place: Place) -> list[Term]:
    """The other first indices of the random entries in a body."""
    entries = (part for part in subterms(body) if part.op == "at" and not place.is_fixed(part))
    firsts = dict.fromkeys(entry.args[0] for entry in entries)
    return [k for k in firsts if k.sort == INT and k.free <= place.scope.names | place.names and place.is_fixed(k)]


def _cuts(body: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to write a bare product as two factors."""
    product = product_of(body)
    for chain in dict.fromkeys(product.scalars):
        others = tuple(own for own in product.scalars if own != chain)
        if others or product.matrix:
            own = (chain,) * (len(product.scalars) - len(others))
            yield Product(product.coefficient, own).term, Product(scalars=others, matrix=product.matrix).term
    for chain in product.chains if len(product.chains) == 1 and product.coefficient == 1 else ():
        yield from ((joined(chain[:k]), joined(chain[k:])) for k in range(1, len(chain)))
