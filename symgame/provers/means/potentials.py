"""Random recursions: lift one step of a potential, and leave the sequence of its expectations to induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.chance import TRIVIAL, surely
from symgame.core.claim import Goal
from symgame.core.normal import collected, unfold
from symgame.core.scope import Rule, Sequence
from symgame.core.terms import (
    INT,
    OO,
    ZERO,
    Term,
    apply,
    body_at,
    eq,
    forall,
    fresh_name,
    le,
    rebuild,
    square,
    substitute,
    subterms,
    var,
    zero_like,
)
from symgame.core.types import ConvexClass
from symgame.kernel.indices import tidied
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import Product, product_of
from symgame.kernel.means.summation import total
from symgame.kernel.theorem import Theorem
from symgame.provers.means.closing import (
    directly,
    lifted,
    pointwise,
    with_all_lifted,
    without_bounded_names,
    without_chance,
)
from symgame.provers.means.lifting import hypotheses
from symgame.provers.means.reading import Occurrence, asked, linear_parts, normal_form, occurrences
from symgame.provers.means.telescoping import by_telescoping
from symgame.tactics import Context, Effort, GaveUp, Proof, first, first_of, limited


def random_recursions(goal: Goal) -> Iterator[tuple[Sequence, Rule]]:
    """The random sequences that read their own entries and that the conclusion reads, each with its step."""
    scope = goal.scope
    for sequence in scope.sequences:
        steps = [rule for rule in sequence.rules if sequence.name in scope.depends(rule.free)]
        is_read = sequence.name in scope.depends(goal.conclusion.free)
        if is_read and len(steps) == 1 == len(steps[0].indices) and scope.is_random(var(sequence.name)):
            yield from [(sequence, steps[0])] if steps[0].ranges[0][1] is not OO else []


def _dot(x: Term, y: Term) -> Term:
    return unfold(apply("dot", x, y))


def _step_bounds(potential: Term, entry: Term, rule: Rule, goal: Goal) -> Iterator[Term]:
    """Comparisons of a potential at an entry with terms in the entry before.

    A projection is dropped, and a smooth function is replaced by its quadratic upper bound.
    """
    value, before = rule.value(*entry.args), rebuild(entry, [collected(entry.args[0] - 1)])
    if potential.op == "call" and potential.args[1] is entry:
        f = potential.args[0]
        if (smoothness := goal.scope.declared[f.name].type.high) is not OO:
            move = total([value - before], zero_like(entry))
            model = apply("call", f, before) + _dot(apply("grad", f, before), move) + smoothness / 2 * square(move)
            yield le(potential, unfold(model))
    is_projected = value.op == "grad" and goal.scope.declared[value.args[0].name].type.structure == "set"
    after = substitute(potential, {entry: value.args[1] if is_projected else value})
    yield (le if is_projected else eq)(potential, _in_factors(after, goal))


def _in_factors(term: Term, goal: Goal) -> Term:
    """An exponential with its exponent multiplied out, so that the newest draw has a factor of its own."""
    if term.op != "exp":
        return term
    return apply("exp", total(linear_parts(term.operand, Place(goal)), ZERO))


def by_one_step(goal: Goal, context: Context) -> Theorem:
    """Write the latest entry of a recursion by its rule, inside each expectation."""
    proof, place = Proof(goal, context), Place(goal)
    for sequence, rule in ((own, rule) for own, _ in random_recursions(goal) for rule in own.rules):
        for own in occurrences(asked(goal), goal):
            entries = [part for part in subterms(own.body) if part.op == "at" and part.name == sequence.name]
            for entry in entries if not own.loops else ():
                if entry.free <= goal.scope.names and place.holds(rule.covers(*entry.args)):
                    statement = _from_the_start(next(_step_bounds(own.body, entry, rule, goal)), sequence)
                    proof = lifted(proof, unfold(statement), own.field) or proof
    if not proof.steps:
        raise GaveUp("no expectation reads an entry that a step gives", goal)
    lazily = partial(directly, lazily=True)
    return proof.finish(lambda goal, context: first_of([lazily, _with_convexity, directly], goal, context))


def _from_the_start(step: Term, sequence: Sequence) -> Term:
    """A step whose right side has the value of each entry at a numeral, as the first step has."""
    entries = [part for part in subterms(step.right) if part.op == "at" and part.name == sequence.name]
    numerals = {entry: tidied(entry.args[0]) for entry in entries if not entry.args[0].free}
    starts = {rule.ranges[0][0]: rule for rule in sequence.rules if sequence.name not in rule.free}
    values = {entry: starts[index].value(index) for entry, index in numerals.items() if index in starts}
    return rebuild(step, (step.left, substitute(step.right, values)))


def _with_convexity(goal: Goal, context: Context) -> Theorem:
    statements = [(own.closed(x), own.field) for own in _calls(goal) for x in _first_order_bounds(own.body, goal)]
    return with_all_lifted(Proof(goal, context), [*statements, *hypotheses(goal)]).finish(
        partial(directly, lazily=True)
    )


def _calls(goal: Goal) -> list[Occurrence]:
    found = occurrences(normal_form(goal, asked(goal), lazily=True), goal)
    return [own for own in found if own.body.op == "call"]


def _centres(goal: Goal, like: Term) -> list[Term]:
    """The fixed points with which the claim compares: where it takes a function's value, or measures a distance."""
    parts = list(subterms(asked(goal)))
    found = [part.args[1] for part in parts if part.op == "call"]
    found += [part.operand for part in parts if part.op == "neg" and part.is_matrix]
    is_fixed = Place(goal).is_fixed
    return [
        x
        for x in dict.fromkeys(found)
        if x.shape == like.shape and x.op == "var" and x.free <= goal.scope.names and is_fixed(x)
    ]


def _first_order_bounds(call: Term, goal: Goal) -> Iterator[Term]:
    """A convex function lies above its tangent, with its strong convexity."""
    f, x = call.args
    kind = goal.scope.declared[f.name].type
    for centre in _centres(goal, x) if isinstance(kind, ConvexClass) else ():
        gap = call - apply("call", f, centre)
        gap = gap if kind.low is ZERO else gap + kind.low / 2 * square(x - centre)
        yield unfold(le(gap, _dot(apply("grad", f, x), x - centre)))


def _monotone_bounds(goal: Goal, x: Term) -> Iterator[Term]:
    """The gradient of a strongly convex function points away from a minimiser."""
    for declaration in goal.scope.declarations:
        kind = declaration.type
        if isinstance(kind, ConvexClass) and kind.structure != "set" and not declaration.ranges:
            for centre in _centres(goal, x) if kind.sort.rows is x.shape[0] else ():
                yield unfold(le(kind.low * square(x - centre), _dot(apply("grad", declaration.term(), x), x - centre)))


def _of_an_average(call: Term) -> Iterator[Term]:
    """Jensen's inequality for a function of a weighted sum."""
    f, average = call.args
    outer = product_of(average)
    if len(outer.matrix) == 1 and (fold := outer.matrix[0]).op == "sum" and is_counted(fold):
        inner = product_of(fold.body)
        each = Product(inner.coefficient, inner.scalars, ()) * product_of(
            apply("call", f, Product(matrix=inner.matrix).term)
        )
        yield le(call, Product(outer.coefficient, outer.scalars).term * rebuild(fold, (*fold.args[:3], each.term)))


def _potentials(goal: Goal, entry: Term) -> Iterator[Term]:
    """The bodies of the claim's expectations at any time, the distances to its centres, and its smooth functions."""
    for own in occurrences(asked(goal), goal):
        reads = [part for part in subterms(own.body) if part.op == "at" and part.name == entry.name]
        if len(reads) == 1 and reads[0].free <= goal.scope.names:
            yield substitute(own.body, {reads[0]: entry})
    yield from (square(entry - centre) for centre in _centres(goal, entry))
    for declaration in goal.scope.declarations:
        kind = declaration.type
        if kind.sort.kind == "function" and kind.high is not OO and kind.structure != "set" and not declaration.ranges:
            yield from [apply("call", declaration.term(), entry)] if kind.sort.rows is entry.shape[0] else []


def by_potential(goal: Goal, context: Context) -> Theorem:
    """Bound the expectation of a potential after each step, and add up.

    The prover for recursions sees only the sequence of these expectations.
    """
    for sequence, rule in random_recursions(goal):
        t = var(fresh_name("t", goal.scope.names), INT)
        low, high = rule.ranges[0]
        is_defined = forall(t, collected(low - 1), high, apply("defined", sequence.term(t)))
        proof = Proof(goal, context).learn(surely(goal.scope, is_defined), pointwise, Effort.SEARCH)
        if proof:
            proof = _with_bounds_on_functions(with_all_lifted(proof, hypotheses(goal)), sequence, rule, t)
            entry = sequence.term(collected(t + 1))
            potentials = {key(unfold(own)): unfold(own) for own in _potentials(goal, entry)}.values()
            tactics = [limited(partial(_with_potential, own, entry, rule, t), Effort.DEEP) for own in potentials]
            return proof.close(first_of(tactics, proof.goal, context, "no potential was found"))
    raise GaveUp("no recursion is random", goal)


def _with_bounds_on_functions(proof: Proof, sequence: Sequence, rule: Rule, t: Term) -> Proof:
    goal, (low, high) = proof.goal, rule.ranges[0]
    statements = [x for own in _calls(goal) if not own.loops for x in _of_an_average(own.body)]
    for f in dict.fromkeys(own.body.args[0] for own in _calls(goal) if own.body.args[0].free <= goal.scope.names):
        if f.sort.rows is sequence.term(t).shape[0]:
            bounds = _first_order_bounds(apply("call", f, sequence.term(t)), goal)
            statements += [forall(t, collected(low - 1), collected(high - 1), bound) for bound in bounds]
    if not _calls(goal):
        bounds = _monotone_bounds(goal, sequence.term(t))
        statements += [forall(t, collected(low - 1), collected(high - 1), bound) for bound in bounds]
    general = [h for h in goal.hypotheses if h.op == "all" and h.index.sort == sequence.sort and h.body.op == "le"]
    statements += [body_at(h, sequence.term(high)) for h in general]
    return with_all_lifted(proof, [(statement, TRIVIAL) for statement in statements], Effort.SEARCH)


def _with_potential(potential: Term, entry: Term, rule: Rule, t: Term, goal: Goal, context: Context) -> Theorem:
    low, high = (collected(end - 1) for end in rule.ranges[0])
    step = forall(t, low, high, tidied(next(_step_bounds(potential, entry, rule, goal))))
    start = rebuild(entry, [low])
    rules = [own for own in goal.scope.recursions[entry.name].rules if own is not rule]
    starts = [eq(*(substitute(potential, {entry: x}) for x in (start, own.value(low)))) for own in rules[:1]]
    proof = lifted(Proof(goal, context), step, effort=Effort.SEARCH)
    if proof is None:
        raise GaveUp("the step of this potential was not proved", goal)
    ends = [(tidied(le(*own.args[::way])), TRIVIAL) for own in starts for way in (1, -1)]
    proof = with_all_lifted(proof, ends)
    plain = without_chance(proof.goal, context, lazily=True)
    if not context.plausible(plain.goal):
        raise GaveUp("this potential gives too weak a bound", goal)
    return proof.close(plain.finish(first(by_telescoping, without_bounded_names)))
