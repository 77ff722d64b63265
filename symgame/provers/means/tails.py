"""Bounds on a probability: union bounds, Markov's inequality for a guessed function, and the Chernoff method."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from symgame.core.chance import TRIVIAL, mean
from symgame.core.claim import Goal
from symgame.core.normal import collected, complement, linear_form
from symgame.core.terms import (
    INT,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    apply,
    binder,
    body_at,
    conjunction,
    conjuncts,
    disjunction,
    forall,
    fresh_name,
    le,
    negation,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.kernel.indices import tidied
from symgame.kernel.means import rules
from symgame.kernel.means.places import Place, is_counted, key
from symgame.kernel.means.products import indicator, is_indicator, product_of
from symgame.kernel.means.summation import summed, total
from symgame.kernel.theorem import Theorem
from symgame.provers.means import crossings
from symgame.provers.means.closing import (
    directly,
    pointwise,
    with_all_lifted,
    without_bounded_names,
    without_chance,
)
from symgame.provers.means.potentials import random_recursions
from symgame.provers.means.reading import (
    Affine,
    Occurrence,
    affine,
    asked,
    interval,
    normal_form,
    occurrences,
    simplified,
    weight_in,
)
from symgame.provers.means.subgaussian import centred_terms, with_parameters, with_subgaussian_facts
from symgame.provers.means.theorems import Increments, TailBound, by_crossing
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, first_of, limited, named


def _plain(event: Term) -> Term:
    return complement(event.operand) if event.op == "not" and event.operand.op != "all" else event


def bounded_events(comparison: Term, goal: Goal, place: Place) -> Iterator[tuple[Term, Term, Term]]:
    """Each event whose probability a comparison bounds from above, with its field and the bound."""
    if comparison.op not in ("le", "lt") or not comparison.left.is_scalar:
        return
    form = linear_form(total([normal_form(goal, comparison.right - comparison.left, place)], ZERO))
    for atom, weight in form.items():
        if atom and atom.op in ("E", "Egiven") and is_indicator((own := Occurrence(atom)).body):
            rest = add(*(w / abs(weight) * (part or ONE) for part, w in form.items() if part is not atom))
            event = _plain(own.body.condition)
            bound = total([rest] if weight < 0 else [rest, ONE], ZERO)
            yield event if weight < 0 else complement(event), own.field, bound


def prove(goal: Goal, context: Context) -> Theorem:
    """A comparison in which one probability must be small.

    >>> proves(prove, "let a: positive; let X: random real; show Pr(abs(X) >= a) <= E(X^2)/a^2")
    True
    """
    found = list(bounded_events(asked(goal), goal, Place(goal)))[:2]
    tactics = (tactic for event, field, bound in found for tactic in _Tail(goal, event, field, bound).tactics())
    return first_of(tactics, goal, context, "no bound on this probability was found")


class _Tail:
    """The ways to show that an event has at most some probability."""

    def __init__(self, goal: Goal, event: Term, field: Term, bound: Term) -> None:
        self.goal, self.event, self.field, self.bound = goal, event, field, bound
        self.place = Place(goal)

    def tactics(self) -> Iterator[Tactic]:
        if given := list(self._given_events()):
            for union in filter(rules.loop_of, given[:3]) if self.field is TRIVIAL else ():
                yield limited(named("a given union", partial(self._by_inclusion, union)), Effort.SEARCH)
            for cover in dict.fromkeys([disjunction(*given), *given[:3]]):
                yield limited(named("given events", partial(self._by_cover, cover)), Effort.SEARCH)
        is_exponential = any(part.op in ("exp", "log") for part in subterms(self.event, self.bound))
        methods = [self._markov, self._chernoff, self._union]
        for method in [*methods[1:], methods[0]] if is_exponential else methods:
            yield from method()

    def _given_events(self) -> Iterator[Term]:
        """The events of the bound, and those that the hypotheses make unlikely. A `for` stands for a union."""
        for own in occurrences(self.bound, self.goal):
            yield from [own.body.condition] if is_indicator(own.body) and not own.loops else []
        for hypothesis in self.goal.hypotheses:
            loops, place = list[Term](), self.place
            while hypothesis.op == "all" and is_counted(hypothesis):
                place, loop = place.inside(hypothesis)
                loops, hypothesis = [loop, *loops], loop.body
            for part in conjuncts(hypothesis):
                for event, field, _ in bounded_events(part.body if part.op == "surely" else part, self.goal, place):
                    for loop in loops:
                        event = negation(forall(loop.index, loop.low, loop.high, negation(event)))
                    yield from [event] if field is self.field else ()

    def _by_cover(self, cover: Term, goal: Goal, context: Context) -> Theorem:
        step = rules.with_union_bound(goal, self.event, cover, self.field)
        return Proof(goal, context).apply(step, pointwise).finish(directly)

    def _by_inclusion(self, union: Term, goal: Goal, context: Context) -> Theorem:
        step = rules.with_inclusion(goal, self.event, union)
        rest = directly(step.rest, context)
        return step.conclude(pointwise(step.subgoals[0], context), rest)

    def _cover(self) -> Term | None:
        """The event as a union."""
        event = rules.as_union(self.event, self.place)
        if event.op == "or" or (event.op == "not" and is_counted(event.operand)):
            return event
        if event.op not in ("le", "lt"):
            return None
        sides = [event.right.operand, -event.right.operand] if event.right.op == "abs" else []
        sides = list(event.right.args) if event.right.op == "max" else sides
        return disjunction(*(rebuild(event, (event.left, side)) for side in sides)) if sides else None

    def _union(self) -> Iterator[Tactic]:
        if cover := self._cover():
            yield limited(named("union bound", partial(self._by_cover, cover)), Effort.SIDE)
            yield named("equal shares", partial(self._by_equal_shares, cover))

    def _by_equal_shares(self, cover: Term, goal: Goal, context: Context) -> Theorem:
        """Each event of a union gets the same share of the bound; or its own, if the bound is a sum too."""
        proof = Proof(goal, context)

        def at_most(event: Term, bound: Term) -> Term:
            return rules.sure(goal, le(mean(goal.scope, indicator(event), self.field), bound))

        if cover.op == "or":
            for event in cover.args:
                proof = proof.have(at_most(event, total([self.bound / len(cover.args)], ZERO)))
        else:
            _, loop = self.place.inside(cover.operand, self.bound.free)
            is_sum = self.bound.op == "sum" and self.bound.ends == loop.ends
            share = body_at(self.bound, loop.index) if is_sum else self._share(collected(loop.high - loop.low + 1))
            proof = proof.have(forall(loop.index, *loop.ends, at_most(negation(loop.body), share)))
        return proof.finish(partial(self._by_cover, cover))

    def _share(self, count: Term) -> Term:
        exponentials = {part: var(f"#e{k}") for k, part in enumerate(subterms(self.bound)) if part.op == "exp"}
        share = simplified(substitute(self.bound, exponentials) / count)
        return substitute(share, {name: part for part, name in exponentials.items()})

    def _markov(self) -> Iterator[Tactic]:
        for majorant in dict.fromkeys(self._majorants()):
            yield limited(named("Markov's inequality", partial(self._by_majorant, majorant)), Effort.SEARCH)

    def _majorants(self) -> Iterator[Term]:
        """Functions that are at least 1 on the event: those of the goal, exponentials, powers, Cantelli's square."""
        if self.event.op not in ("le", "lt") or not self.event.left.is_scalar:
            return
        level, value = self.event.args
        if not self.place.knows(self.field, level):
            level, value = (-value, -level) if self.place.knows(self.field, value) else (ZERO, value - level)
        for own in occurrences(apply("and", self.goal.conclusion, *self.goal.hypotheses), self.goal):
            at_level = substitute(own.body, {value: level})
            if (
                not own.loops
                and not is_indicator(own.body)
                and own.body.is_scalar
                and self.place.knows(self.field, at_level)
            ):
                yield own.body / at_level
        for power in (part for part in subterms(self.bound) if part.op == "exp" and level.op == "var"):
            if slope := weight_in(-power.operand, level):
                yield apply("exp", slope * value) * apply("exp", -slope * level)
        form = affine(value, self.field, self.place)
        if form.parts:
            yield from (value / level, value**2 / level**2, form.varying / (level - form.constant))
            deviation = value - mean(self.goal.scope, value, self.field)
            gap = level - mean(self.goal.scope, value, self.field)
            yield deviation**2 / gap**2
            shift = mean(self.goal.scope, deviation**2, self.field) / gap
            yield (deviation + shift) ** 2 / (gap + shift) ** 2

    def _by_majorant(self, majorant: Term, goal: Goal, context: Context) -> Theorem:
        proof = Proof(goal, context)
        if self.place.properties("subgaussian"):
            wanted = goal.showing(rules.sure(goal, le(mean(goal.scope, majorant, self.field), self.bound)))
            added = with_subgaussian_facts(Proof(wanted, context)).goal.hypotheses[len(goal.hypotheses) :]
            proof = proof.have(conjunction(*added))
        inner = [own for own in occurrences(majorant, goal) if own.body.op == "pow"]
        proof = with_all_lifted(proof, [(le(0, own.body), own.field) for own in inner])
        step = rules.with_monotonicity(proof.goal, le(indicator(self.event), majorant), self.field)
        rest = without_chance(step.rest, context)
        if not context.plausible(rest.goal):
            raise GaveUp("this function gives too weak a bound", goal)
        return proof.apply(step, pointwise).close(rest.finish(without_bounded_names))

    def _chernoff(self) -> Iterator[Tactic]:
        if self.field is not TRIVIAL:
            return
        for citation in crossings.maximal_inequalities(self.event, self.goal):
            yield limited(named("a maximal inequality", partial(by_crossing, self.event, citation)), Effort.SEARCH)
        for citation in crossings.exponential_bounds(self.event, self.bound, self.goal):
            yield limited(named("a supermartingale", partial(by_crossing, self.event, citation)), Effort.SEARCH)
        for bound in self._tail_bounds():
            yield limited(named("the Chernoff method", partial(_by_tail_bound, self.event, bound)), Effort.DEEP)

    def _tail_bounds(self) -> Iterator[TailBound]:
        """The event says that a sum reaches a level, perhaps at some time, and perhaps that its variance is small."""
        event, last = rules.as_union(self.event, self.place), None
        if event.op == "not" and is_counted(event.operand):
            if _has_a_moving_level(event.operand, self.place):
                return
            last, event = event.operand.high, _plain(negation(body_at(event.operand, event.operand.high)))
        reaching, *others = conjuncts(event)
        if reaching.op not in ("le", "lt") or not reaching.left.is_scalar:
            return
        form = affine(reaching.right - reaching.left, TRIVIAL, self.place)
        caps = [other.right for other in others if other.op == "le" and self.place.is_fixed(other.right)]
        for bare, drift in centred_terms(self._as_sum(form), self.place) if form.parts else ():
            level = total([-form.constant, -drift if self.place.is_fixed(drift) and not last else ZERO], ZERO)
            level = simplified(level) if level.op == "add" else level
            for increments in (*with_parameters(bare, self.place), *self._with_ceilings(bare)):
                variance = caps[0] if caps else self._at_most(increments.variance(self.goal))
                if not self.place.is_fixed(variance) and increments.parameter and self.bound.op == "exp":
                    variance = simplified(-(level**2) / (2 * self.bound.operand))
                if self.place.is_fixed(variance):
                    rate = self._rate(level, variance + increments.ceiling * level / 3)
                    yield TailBound(increments, level, variance, rate, is_strict=reaching.op == "lt")

    def _as_sum(self, form: Affine) -> Term:
        """The random part as one sum: of its terms, of a process's steps, or of itself alone."""
        t = var(fresh_name("s", self.goal.scope.names), INT)
        weights, parts = zip(*form.parts)
        if all(part.op == "sum" and is_counted(part) and part.ends == parts[0].ends for part in parts):
            return binder(
                "sum", t, parts[0].low, parts[0].high, total((w * body_at(part, t) for w, part in form.parts), ZERO)
            )
        if len(parts) == 2 and all(
            part.op == "at" and part.name == parts[0].name and len(part.args) == 1 for part in parts
        ):
            (_, first), (weight, last) = sorted(form.parts, key=lambda part: bool(part[1].args[0].free))
            step = rebuild(last, [t]) - rebuild(last, [collected(t - 1)])
            return binder("sum", t, collected(first.args[0] + 1), last.args[0], weight * step)
        for sequence, rule in random_recursions(self.goal) if len(parts) == 1 and parts[0].op == "at" else ():
            if sequence.name == parts[0].name:
                step = total([rule.value(t), -sequence.term(collected(t - 1))], ZERO)
                return binder("sum", t, rule.ranges[0][0], parts[0].args[0], tidied(weights[0] * step))
        return binder("sum", t, 1, 1, form.varying)

    def _with_ceilings(self, increments: Increments) -> Iterator[Increments]:
        inner, _ = self.place.inside(increments.total)
        form = affine(increments.total.body, increments.field, inner)
        if not form.parts:
            return
        factor, core = form.factored()
        low, high = interval(core, increments.field, inner)
        is_rising = product_of(factor).coefficient > 0
        if (end := high if is_rising else low) in (OO, MINUS_OO):
            return
        ceilings = [factor * end + form.constant]
        if low is not MINUS_OO and high is not OO:
            ceilings.append((factor if is_rising else -factor) * (high - low))
        for ceiling in (total([own], ZERO) for own in ceilings):
            if self.place.is_fixed(ceiling) and ceiling.free <= self.goal.scope.names:
                yield Increments(increments.total, increments.in_time, ceiling=ceiling)

    def _at_most(self, variance: Term) -> Term:
        """A sum of variances, with each conditional one replaced by the bound that a hypothesis gives."""
        inner, fold = self.place.inside(variance)
        body = normal_form(self.goal, fold.body, inner)
        for own in occurrences(body, self.goal) if not inner.is_fixed(body) else ():
            for fact in (fact for fact in inner.facts if fact.condition.op == "le"):
                for values in inner.instances(fact, fact.condition, own.mean):
                    small, large = fact.at(fact.condition, values).args
                    if key(normal_form(self.goal, small, inner)) is key(own.mean):
                        body = substitute(body, {own.mean: large})
        return summed(rebuild(fold, (*fold.args[:3], body)), self.place)

    def _rate(self, level: Term, scale: Term) -> Term:
        """The r for which the bound is exp(-r), as the claim spells it; or else the best that the level allows."""
        if self.bound.op == "exp":
            return total([-self.bound.operand], ZERO)
        for part in subterms(level):
            if part.op == "log" and simplified(part.operand * self.bound) is ONE:
                return part
        return simplified(level**2 / (2 * scale))


def _has_a_moving_level(loop: Term, place: Place) -> bool:
    inner, loop = place.inside(loop)
    reaching = conjuncts(_plain(negation(loop.body)))[0]
    if reaching.op not in ("le", "lt") or not reaching.left.is_scalar:
        return False
    return loop.index.name in affine(reaching.right - reaching.left, TRIVIAL, inner).constant.free


def _by_tail_bound(event: Term, bound: TailBound, goal: Goal, context: Context) -> Theorem:
    """A recursion is first shown to be the sum of its steps, and a random variance to be small."""
    proof, increments = Proof(goal, context), bound.increments
    if any(random_recursions(goal)) and event.op in ("le", "lt"):
        excess = affine(event.right - event.left, TRIVIAL, Place(goal)).varying
        for statement in (le(excess, increments.total), le(increments.variance(goal), bound.variance)):
            proof = proof.learn(rules.sure(goal, statement), pointwise, Effort.QUICK) or proof
    return proof.finish(partial(bound.prove, event))
