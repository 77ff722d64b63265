"""Pointwise comparisons whose expectations help: the goal itself, the hypotheses, tangents and squares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

from symgame.core.calculus import derivative
from symgame.core.chance import TRIVIAL, RandomType, mean, parts_of
from symgame.core.claim import Goal
from symgame.core.normal import linear_form, unfold
from symgame.core.terms import (
    MINUS_OO,
    ONE,
    OO,
    OPERATORS,
    ZERO,
    Term,
    apply,
    eq,
    forall,
    le,
    loewner,
    lt,
    over_range_of,
    rebuild,
    square,
    substitute,
    subterms,
    var,
)
from symgame.kernel.coordinates import by_entries
from symgame.kernel.means.finiteness import shape
from symgame.kernel.means.places import Place, has_chance, is_counted, key
from symgame.kernel.means.products import HIGHEST_POWER, TWO, Product, indicator, is_indicator, product_of
from symgame.kernel.means.rules import sure, with_monotonicity
from symgame.kernel.means.summation import total
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import directly, lifted, pointwise, through, with_all_lifted
from symgame.provers.means.reading import (
    COMPARISONS,
    Occurrence,
    affine,
    asked,
    interval,
    is_negative,
    main_field,
    normal_form,
    occurrences,
    unwrapped,
    weight_in,
)
from symgame.provers.means.subgaussian import with_subgaussian_facts
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, limited, named

Lift = tuple[Term, Term]  # a pointwise comparison, and the field given which its expectations are taken
MOST_LIFTS, MOST_ERRORS = 14, 2


def by_one_expectation(goal: Goal, context: Context) -> Theorem:
    """A comparison that is linear in expectations, from the same comparison of their bodies.

    >>> proves(by_one_expectation, "let X, Y: random real; show 2*E(X*Y) <= E(X^2) + E(Y^2)")
    True
    """
    field = main_field(goal)
    forms = asked(goal), normal_form(goal, asked(goal), lazily=True), normal_form(goal, asked(goal))
    for form in dict.fromkeys([*forms, _with_given_bounds(goal)]):
        statement = unwrapped(form, field)
        is_linear = form.op in COMPARISONS and statement is not form
        if is_linear and (proof := lifted(Proof(goal, context), statement, field, Effort.SEARCH)):
            return proof.finish(directly)
    raise GaveUp("the comparison does not hold at each outcome", goal)


def _with_given_bounds(goal: Goal) -> Term:
    """The conclusion, with an expectation in the place of each name that a hypothesis gives as a bound on it."""
    values = {}
    for bound in (h for h in goal.hypotheses if h.op in ("le", "lt") and h.left.is_scalar and has_chance(h)):
        slack = linear_form(bound.right - bound.left)
        names = [part for part, weight in slack.items() if part and part.op == "var" and weight == 1]
        if len(names) == 1:
            values[names[0]] = total([names[0], bound.left, -bound.right], ZERO)
    return substitute(asked(goal), values)


def by_equations(goal: Goal, context: Context) -> Theorem:
    """Inside each expectation, write an entry by the equation that a hypothesis gives for it."""
    place, lifts = Place(goal), []
    equations = [fact for fact in place.facts if fact.condition.op == "eq" and fact.condition.left.op == "at"]
    for own in (own for own in occurrences(asked(goal), goal) if not own.loops):
        entries = [part for part in subterms(own.body, under_binders=False) if part.op == "at"]
        for fact, entry in product(equations, entries):
            if not place.is_fixed(entry) and (values := place.match(fact, fact.condition.left, entry)) is not None:
                after = substitute(own.body, {entry: fact.at(fact.condition.right, values)})
                lifts.append((unfold(eq(own.body, after)), own.field))
    if not lifts:
        raise GaveUp("no equation gives an entry of the conclusion", goal)
    return with_all_lifted(Proof(goal, context), lifts[:MOST_LIFTS], Effort.QUICK).finish(directly)


def with_factors_outside(goal: Goal) -> Iterator[Tactic]:
    """Take a fixed factor out of the largest of some sums, or of their absolute values."""
    for own in occurrences(asked(goal), goal):
        if own.body.op != "max_of" or own.loops or own.field is not TRIVIAL:
            continue
        row = own.body.body
        *_, core = row, *(part for part in subterms(row, under_binders=False) if part.op in ("abs", "sum"))
        weight = weight_in(row, core) if core is not row else None
        if weight and weight.free <= goal.scope.names and Place(goal).is_fixed(weight):
            largest = over_range_of(own.body, "max_of", core)
            bound = weight * rebuild(own.mean, [largest])
            by = partial(_after_lifting, unfold(le(own.body, weight * largest)))
            yield limited(partial(through, own.mean, bound, le(own.mean, bound), by), Effort.DEEP)


def _after_lifting(statement: Term, goal: Goal, context: Context) -> Theorem:
    return with_all_lifted(Proof(goal, context), [(statement, TRIVIAL)], Effort.SEARCH).finish(directly)


def by_both_signs(goal: Goal, context: Context) -> Theorem:
    """A bound on an absolute value, from bounds on the value and on its negative."""
    size, bound = asked(goal).args
    proof = Proof(goal, context)
    for side in (size.operand, -size.operand):
        proof = proof.have(sure(goal, le(side, bound)))
    return proof.finish(directly)


def _comparisons(condition: Term, place: Place) -> Iterator[Term]:
    """The random comparisons that a condition asserts, each under its closing `for`s."""
    if condition.op in ("and", "surely"):
        for part in condition.args:
            yield from _comparisons(part, place)
    elif condition.op == "all" and is_counted(condition):
        _, loop = place.inside(condition)
        yield from (forall(loop.index, *loop.ends, part) for part in _comparisons(loop.body, place))
    elif condition.op in COMPARISONS and not place.is_fixed(condition):
        yield condition
        if condition.op == "le" and condition.left.op == "abs":
            yield from (le(x, condition.right) for x in (condition.left.operand, -condition.left.operand))
        if condition.op in ("le", "eq") and condition.left.op == "norm" and place.is_fixed(condition.right):
            yield rebuild(condition, [side**2 for side in condition.args])


def hypotheses(goal: Goal) -> Iterator[Lift]:
    """What the hypotheses and the types say almost surely. An equation for a conditional mean is used as it is."""
    place, field = Place(goal), main_field(goal)
    types = [unfold(d.condition) for d in goal.scope.declarations if isinstance(d.type, RandomType) and not d.type.law]
    for condition in (*filter(place.is_fixed, goal.hypotheses), *types):
        for statement in _comparisons(condition, place):
            if any(own.field is not TRIVIAL for own in occurrences(statement, goal)) or not _is_duty(statement, goal):
                yield statement, field


def _is_duty(statement: Term, goal: Goal) -> bool:
    """Whether a comparison is only about whole numbers that are not averaged, as that an index is in range."""
    inner = next(part for part in subterms(statement) if part.op in COMPARISONS)
    averaged = {shape(own.body) for h in (goal.conclusion, *goal.hypotheses) for own in occurrences(h, goal)}
    if not averaged.isdisjoint(map(shape, inner.args)):
        return False
    return all(side.sort.kind == "int" and side.op != "sum" for side in inner.args) and inner.op != "eq"


def _curvature(body: Term, place: Place) -> tuple[str, int]:
    """Whether a body is convex or concave in one operand, and which that is."""
    if body.op == "pow" and body.exponent.op == "num":
        return "concave" if 0 < body.exponent.value < 1 else "convex", 0
    if body.op == "div" and place.is_fixed(body.numerator):
        return "convex", 1
    return (OPERATORS[body.op].curvature if body.op in OPERATORS and len(body.args) == 1 else ""), 0


def _members(body: Term, place: Place) -> Iterator[Term]:
    """A maximum is at least each of its members, and a minimum at most."""
    if body.op == "abs":
        yield from (le(x, body) for x in (body.operand, -body.operand))
    elif not body.is_binder:
        yield from (le(x, body) if body.op == "max" else le(body, x) for x in body.args)
    elif is_counted(body):
        _, loop = place.inside(body)
        yield forall(loop.index, *loop.ends, le(loop.body, body) if body.op == "max_of" else le(body, loop.body))


def tangents(own: Occurrence, goal: Goal) -> Iterator[Term]:
    """Jensen's inequality: a convex body lies above its tangent at the expectation of its operand."""
    body = own.body

    def centre(x: Term) -> Term:
        return mean(goal.scope, x, own.field)

    if body.op in ("abs", "max", "min", "max_of", "min_of"):
        yield from _members(body, own.place(goal))
    elif body.op == "norm" and body.args[1] is TWO:
        m = centre(body.args[0])
        yield le(unfold(apply("dot", m, body.args[0])), apply("norm", m, 2) * body)
    elif body.op == "call":
        yield from _first_order_bounds(body, centre(body.args[1]), goal)
    elif body.op == "ite" and body.condition.op == "eq" and body is unfold(apply("xlogx", body.condition.left)):
        x, m = body.condition.left, centre(body.condition.left)
        yield le(x * apply("log", m) + x - m, body)
    elif not _is_a_root_or_a_power(body):
        yield from _smooth_tangent(own, goal)


def _first_order_bounds(call: Term, centre: Term, goal: Goal) -> Iterator[Term]:
    """A convex function lies above its tangent, and a smooth one below a parabola."""
    f, x = call.args
    tangent = apply("call", f, centre) + unfold(apply("dot", apply("grad", f, centre), x - centre))
    yield le(tangent, call)
    kind = goal.scope.declared[f.name].type if f.op in ("var", "at") and f.name in goal.scope.declared else None
    if kind and kind.high is not OO and kind.structure != "set":
        yield le(call, unfold(tangent + kind.high / 2 * square(x - centre)))


def _is_a_root_or_a_power(body: Term) -> bool:
    """These are left to the signs of squares, which need no positive expectation."""
    is_whole = body.op == "pow" and body.exponent.op == "num" and body.exponent.value in range(HIGHEST_POWER + 1)
    return is_whole or body.op == "sqrt"


def _within_a_range(own: Occurrence, goal: Goal) -> Iterator[Term]:
    """A value between two ends has (high - x)*(x - low) >= 0. It is at most a level, but for an event of the goal."""
    body, place = own.body, own.place(goal)
    x = body.base if body.op == "pow" and body.exponent is TWO else body
    low, high = interval(x, own.field, place) if x.is_scalar else (MINUS_OO, OO)
    if x is not body and low is not MINUS_OO and high is not OO:
        yield le(0, (high - x) * (x - low))
    events = (part.condition for part in subterms(*goal.hypotheses) if is_indicator(part))
    for event in dict.fromkeys(events) if high is not OO and x is body else ():
        if event.op in ("le", "lt") and event.right is x and event.free <= goal.scope.names:
            yield le(x, event.left + high * indicator(event))


def _smooth_tangent(own: Occurrence, goal: Goal) -> Iterator[Term]:
    curvature, k = _curvature(own.body, own.place(goal))
    if curvature:
        x, u = own.body.args[k], var("#u")
        m, function = (
            mean(goal.scope, x, own.field),
            rebuild(own.body, [*own.body.args[:k], u, *own.body.args[k + 1 :]]),
        )
        if own.body.op in ("log", "div", "pow"):
            yield lt(0, x)
        line = substitute(function + unfold(derivative(function, u).value) * (x - u), {u: m})
        yield le(line, own.body) if curvature == "convex" else le(own.body, line)


class _Moments:
    """The expectations that a goal speaks of, and the squares whose signs relate them."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        statements = [asked(goal), *(h for h in goal.hypotheses if h.op != "in_law")]
        self.written = list(dict.fromkeys(own for term in statements for own in occurrences(term, goal)))
        normal = (normal_form(goal, term) for term in statements)
        self.atoms = list(dict.fromkeys(own for term in normal for own in occurrences(term, goal)))
        self.shapes = {key(shape(own.body)) for own in self.atoms}

    def is_known(self, body: Term, own: Occurrence, depth: int = 1) -> bool:
        """Whether the expectation of a body is made of those that are there, or Cauchy-Schwarz leads to such."""
        parts = occurrences(
            normal_form(self.goal, mean(self.goal.scope, body, own.field), own.place(self.goal)), self.goal
        )
        return all(
            key(shape(part.body)) in self.shapes or (depth and any(self.splits(part.body, own, depth - 1)))
            for part in parts
        )

    def splits(self, body: Term, own: Occurrence, depth: int = 1) -> Iterator[tuple[Term, Term]]:
        """Two factors of a body, the expectations of whose squares are known."""
        chains = product_of(body).scalars if body.is_scalar else ()
        cuts = [(chains[0][0].T, chains[0][1])] if len(chains) == 1 and len(chains[0]) == 2 else []
        cuts += [(Product(scalars=chains[:k]).term, Product(scalars=chains[k:]).term) for k in range(1, len(chains))]
        indicators = [chain for chain in chains if chain[0].op == "ite"]
        cuts += [(body, chain[0]) for chain in indicators if len(chains) > 1]
        for first, second in cuts:
            first = first.operand.operand if first.op == "transpose" == first.operand.op else first
            if key(first) is not key(second) and all(self.is_known(square(x), own, depth) for x in (first, second)):
                yield first, second

    def squares(self, own: Occurrence, depth: int = 2) -> Iterator[Term]:
        """That a variance is not negative, and the inequality of Cauchy and Schwarz."""
        body = own.body
        centred = body - own.mean
        if body.shape[1] is ONE and body.op != "ite" and self.is_known(square(body), own, 0):
            yield le(0, square(centred))
        if body.op == "pow" and body.exponent is TWO and self.is_known(body.base, own, 0):
            yield le(0, (body.base - mean(self.goal.scope, body.base, own.field)) ** 2)
        if body.is_matrix and body.shape[1] is ONE and key(shape(body * body.T)) in self.shapes:
            yield loewner(0, centred * centred.T)
        for factors in self.splits(body, own) if depth else ():
            yield from self._cauchy_schwarz(own, *factors, depth)

    def _cauchy_schwarz(self, own: Occurrence, first: Term, second: Term, depth: int) -> Iterator[Term]:
        """For centred factors, if the goal has their expectations. The second square settles a vanishing moment."""

        def average(x: Term) -> Term:
            return mean(self.goal.scope, x, own.field)

        for factor in (x for x in (first, second) if not self.is_known(square(x), own, 0)):
            inner = Occurrence(average(product_of(square(factor)).term), own.loops)
            yield from self.squares(inner, depth - 1) if key(inner.mean) is not key(own.mean) else ()
        if all(self.is_known(x, own, 0) and not is_indicator(x) for x in (first, second)):
            first, second = first - average(first), second - average(second)
        mixed = average(unfold(apply("dot", first, second)))
        yield le(0, square(average(square(second)) * first - mixed * second))
        yield le(0, square(mixed * first - (average(square(first)) + 1) * second))

    def dual_pairs(self, own: Occurrence) -> Iterator[Term]:
        """The Fenchel-Young inequality between an exponential and each entropy, which changes the measure."""
        for entropy in (other.body for other in self.written if own.body.op == "exp" and not other.loops):
            for x in (part.operand for part in subterms(entropy) if part.op == "log"):
                yield lt(0, own.body)
                yield le(x * own.body.operand + x, entropy + x * apply("log", own.mean) + own.body / own.mean)

    def lifts(self) -> Iterator[Lift]:
        for own in dict.fromkeys([*self.written, *self.atoms]):
            statements = [*tangents(own, self.goal), *_within_a_range(own, self.goal), *self.dual_pairs(own)]
            statements += self.squares(own) if own in self.atoms else ()
            if own.body.op == "pow" and own not in self.atoms:
                statements.append(le(0, own.body))
            yield from ((own.closed(statement), own.field) for statement in statements)
        errors = [own for own in self.written if own.body.op == "pow" and own.body.exponent is TWO and not own.loops]
        for first, second in combinations(errors[:MOST_ERRORS], 2):
            yield le(0, (first.body.base - second.body.base) ** 2), first.field


def by_second_moment(goal: Goal, context: Context) -> Theorem:
    """The expectation of a size is at most the root of that of its square.

    >>> proves(by_second_moment, "let e[1..d]: rademacher; show E(abs(sum(e[t] for t in 1..d))) <= sqrt(d)")
    True
    """
    claim = asked(goal)
    found = occurrences(claim, goal) if claim.op in ("le", "lt") and claim.left.is_scalar else ()
    for own in (own for own in found if not own.loops and own.body.op in ("abs", "norm", "sqrt")):
        if (weight := weight_in(claim.right - claim.left, own.mean)) and is_negative(weight):
            moment = mean(goal.scope, own.body.operand if own.body.op == "sqrt" else own.body**2, own.field)
            bound, by = apply("sqrt", normal_form(goal, moment)), partial(_below_a_root, own, moment)
            return through(own.mean, bound, sure(goal, le(own.mean, bound)), by, goal, context)
    raise GaveUp("no expectation of a size must be small", goal)


def _below_a_root(own: Occurrence, moment: Term, goal: Goal, context: Context) -> Theorem:
    tangent = le(2 * own.mean * own.body - own.mean**2, parts_of(moment)[0])
    return Proof(goal, context).apply(with_monotonicity(goal, tangent, own.field), pointwise).finish(directly)


def written_out(goal: Goal) -> Iterator[Tactic]:
    """An expectation with its body in plainer terms: a norm in its entries, or `cosh` in exponentials."""
    for own in (own for own in occurrences(asked(goal), goal) if not own.loops):
        if body := _written_out(own.body, goal):
            equal = mean(goal.scope, body, own.field)
            relation = sure(goal, eq(own.mean, equal))
            yield named("written out", partial(through, own.mean, equal, relation, by_one_expectation))


def _written_out(body: Term, goal: Goal) -> Term | None:
    if body.op == "norm" and body.args[1] in (ONE, OO):
        return by_entries(goal.showing(le(0, body))).rest.conclusion.right
    return (apply("exp", body.operand) + apply("exp", -body.operand)) / 2 if body.op == "cosh" else None


def by_both_ways(goal: Goal, context: Context) -> Theorem:
    """An equation of scalars, from two inequalities."""
    proof = Proof(goal, context)
    for way in (1, -1):
        proof = proof.using(context.prove(goal.showing(sure(goal, le(*asked(goal).args[::way])))))
    return proof.finish(directly)


def by_a_chord(goal: Goal, context: Context) -> Theorem:
    """A bound on the generating function of a value between two numbers, by the convexity of exp."""
    lifts = []
    for own in (own for own in occurrences(normal_form(goal, asked(goal)), goal) if own.body.op == "exp"):
        parts = affine(own.body.operand, own.field, own.place(goal)).parts
        low, high = interval(x := parts[0][1], own.field, own.place(goal)) if len(parts) == 1 else (OO, OO)
        if low.op == high.op == "num" and low is not high:
            first, last = (substitute(own.body, {x: end}) for end in (low, high))
            chord = ((high - x) * first + (x - low) * last) / (high - low)
            lifts.append((own.closed(le(own.body, chord)), own.field))
    proof = with_all_lifted(Proof(goal, context), lifts, Effort.QUICK)
    if not proof.steps:
        raise GaveUp("no exponent lies between two numbers", goal)
    return with_all_lifted(proof, hypotheses(goal)).finish(directly)


def by_a_parabola(goal: Goal, context: Context) -> Theorem:
    """A bound on a generating function, by exp(x) <= 1 + x + x^2 for x <= 1."""
    found = [own for own in occurrences(normal_form(goal, asked(goal)), goal) if own.body.op == "exp"]
    parabolas = ((own, own.body.operand) for own in found)
    lifts = [(own.closed(le(own.body, 1 + x + x**2)), own.field) for own, x in parabolas]
    proof = with_all_lifted(Proof(goal, context), lifts, Effort.QUICK)
    if not proof.steps:
        raise GaveUp("no exponent is at most 1", goal)
    return proof.finish(directly)


def by_hypotheses(goal: Goal, context: Context) -> Theorem:
    """By the expectations of what holds almost surely.

    >>> proves(by_hypotheses, "let X: random real; given abs(X) <= 1; show E(X)^2 <= 1")
    True
    """
    proof = with_all_lifted(with_subgaussian_facts(Proof(goal, context)), hypotheses(goal))
    if not proof.steps:
        raise GaveUp("no hypothesis holds at each outcome", goal)
    return proof.finish(directly)


def by_convexity(goal: Goal, context: Context) -> Theorem:
    """By the inequalities of Jensen and of Cauchy and Schwarz, with the hypotheses.

    >>> proves(by_convexity, "let X: random real; show exp(E(X)) <= E(exp(X))")
    True
    """
    proof = with_subgaussian_facts(Proof(goal, context))
    lifts = list(dict.fromkeys(_Moments(proof.goal).lifts()))[:MOST_LIFTS]
    if not lifts:
        raise GaveUp("no expectation has a convex body", goal)
    return with_all_lifted(proof, [*lifts, *hypotheses(goal)]).finish(directly)
