"""The tactics for one inequality with functions in it, over plain reals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from symgame.core.calculus import derivative
from symgame.core.claim import Goal
from symgame.core.normal import linear_form
from symgame.core.terms import MINUS_OO, ONE, OO, ZERO, Term, apply, eq, fresh_name, le, lt, ne, num, var
from symgame.kernel import logic
from symgame.kernel.analysis.boxes import by_boxes
from symgame.kernel.analysis.equations import by_rewriting, combination, over_reals, replaced
from symgame.kernel.analysis.monotone import by_monotonicity
from symgame.kernel.facts import with_fact
from symgame.kernel.theorem import Theorem
from symgame.provers.transcendental import plain
from symgame.provers.transcendental.algebra import content, functions, parts, scaled, variables
from symgame.provers.transcendental.progress import Progress, follows
from symgame.provers.transcendental.samples import bounds, ends
from symgame.provers.transcendental.slopes import Form, Problem, Start, simplest
from symgame.provers.transcendental.solving import by_exponentials, roots

if TYPE_CHECKING:
    from symgame.provers.transcendental.search import Search

Tactic = Callable[[], Theorem | None]
MOST_PLANS, LEAST_WORK, BOX_WORK = 3, 300, 400


class Tactics:
    def __init__(self, problem: Problem, search: Search) -> None:
        self.problem, self.search, self.prover = problem, search, search.prover
        self.goal, self.points, self.algebra = problem.goal, problem.points, problem.algebra

    def all(self) -> Iterator[Tactic]:
        """First the steps that lose nothing, then the guesses."""
        if tactic := self._factoring():
            yield tactic
            return
        for tactic in self._guesses():
            yield partial(self._limited, tactic)

    def _limited(self, tactic: Tactic) -> Theorem | None:
        with self.prover.at_most(max(0.7 * self.prover.left, LEAST_WORK)):
            return tactic()

    def _guesses(self) -> Iterator[Tactic]:
        yield from self._squares()
        yield from islice(self._substitutions(), 1)
        yield from self._logarithms()
        yield from self._exponentials()
        yield from islice(self._changes(alone=True), 1)
        one = len(self.problem.variables) == 1
        if one:
            yield from self._boxes()
        forms = self.problem.forms
        best = [form for form in forms if form.cost[0] <= forms[0].cost[0]] if one else forms
        yield from islice(self._plans(best), MOST_PLANS)
        if one:
            yield from islice(self._cuts(), 2)
            yield from islice(self._plans(forms[len(best) :]), 1)
        else:
            yield from islice(self._concave(), 2)
            yield from self._boxes()
            yield from islice(self._touching(), 1)
        yield from islice(self._changes(alone=False), 1)

    def _sign(self, term: Term, strict: bool | None = None) -> Term:
        """The claim that a term is positive, or not negative, as the conclusion's gap is unless told."""
        return (lt if (self.problem.strict if strict is None else strict) else le)(ZERO, term)

    def _signed(self, term: Term) -> Term:
        return self.algebra.tidy(scaled(Fraction(self.points.usual_sign(term) or 1), term))

    def _factoring(self) -> Tactic | None:
        """The sign of each factor by itself; cases where one changes sign."""
        c, factors = self.algebra.factors(self.problem.f)
        factors = [(f, m) for f, m in factors if f.op != "exp"]
        if len(factors) == 1 and factors[0][1] == 1 and self.goal.conclusion.args[0] is ZERO:
            ratio = self.algebra.ratio(self.problem.f)
            if ratio.bottom.is_one() and len(self.algebra.factors(self.problem.f)[1]) == 1:
                if not any(p.op == "div" and p.args[1].free for p in self.problem.f.args):
                    return None
        claims = []
        for f, m in sorted(factors, key=lambda pair: (len(functions(pair[0])), pair[0].depth)):
            if m % 2 == 0:
                claims += [ne(f, 0)] if self.problem.strict and m > 0 else []
            elif self.points.usual_sign(f):
                claims.append(self._sign(self._signed(f), self.problem.strict or m < 0))
            elif (self.points.sign(f) > 0).any():
                return partial(self._by_changing_sign, f)
            else:
                claims.append(self._sign(f if c > 0 else self.algebra.tidy(-f)))
        return partial(self.search.by_lemmas, self.goal, *claims)

    def _by_changing_sign(self, factor: Term) -> Theorem:
        """Cases by a factor's root, if it has one in closed form; else the rest of the product in each case."""
        if not functions(factor):
            return self._by_sign(factor)
        for x in variables(factor):
            for root in roots(factor, x, self.algebra, self.points):
                if self.points.usual_sign((x - root) * factor) and not self.points.usual_sign(x - root):
                    return self._by_sign(self.algebra.tidy(x - root))
        first = logic.by_cases(self.goal, lt(0, factor))
        second = logic.by_cases(first.rest, lt(factor, 0))
        above, below = (
            self.search.by_lemmas(case.subgoals[0], self._sign(self.algebra.tidy(side * self.problem.f / factor)))
            for case, side in ((first, 1), (second, -1))
        )
        return first.conclude(above, second.conclude(below, self.search.arithmetic(second.rest)))

    def _by_sign(self, term: Term) -> Theorem:
        """Three cases."""
        first = logic.by_cases(self.goal, lt(0, term))
        second = logic.by_cases(first.rest, lt(term, 0))
        zero = self.search.lemmas(second.rest, eq(term, 0))
        proofs = self.search.solve(first.subgoals[0]), self.search.solve(second.subgoals[0])
        return first.conclude(proofs[0], second.conclude(proofs[1], zero.conclude(self.search.solve(zero.rest))))

    def _by_cases(self, split: Term) -> Theorem:
        return self.search.discharge(logic.by_cases(self.goal, split))

    def _logarithms(self) -> Iterator[Tactic]:
        """For two exponential terms of opposite signs, compare their logarithms."""
        sides = by_exponentials(self.algebra.ratio(self.problem.f).top, self.algebra)
        if len(sides) != 2 or any(p.op in ("sin", "cos") for p in parts(*sides)):
            return
        for side in sides:
            for f, _ in self.algebra.factors(side)[1]:
                if f.op != "exp" and not follows(self.goal.showing(lt(0, self._signed(f))), self.prover):
                    if not functions(f):
                        yield partial(self._by_sign, f)
                        return
                    if not self.points.usual_sign(f):
                        return
        large, small = sorted(sides, key=self.points.usual_sign, reverse=True)
        if self.points.usual_sign(small) > 0:
            yield partial(self.search.by_lemmas, self.goal, *(self._sign(side) for side in sides))
        elif self.points.usual_sign(small) < 0:
            yield partial(self._by_logarithms, large, self.algebra.tidy(-small))

    def _by_logarithms(self, large: Term, small: Term) -> Theorem:
        claim = apply(self.goal.conclusion.op, apply("log", small), apply("log", large))
        progress = self.search.lemmas(self.goal, lt(0, large), lt(0, small), claim)
        progress = progress.then(with_fact(progress.rest, "functions.monotonicity_of_log", x=small, y=large))
        return progress.conclude(self.search.arithmetic(progress.rest))

    def _squares(self) -> Iterator[Tactic]:
        """For a*sqrt(u) + b with functions in u, compare the squares."""
        p = self.algebra.ratio(self.problem.f).top
        for root in reversed([part for part in parts(self.problem.f) if part.op == "sqrt" and functions(part)]):
            if line := self.algebra.linear(p, self.algebra.tidy(root)):
                b, a = (self.algebra.term(self.algebra.whole(each)) for each in line)
                excess = self.algebra.tidy(a**2 * root.args[0] - b**2)
                if self.points.usual_sign(a) < 0:
                    yield partial(self.search.by_lemmas, self.goal, le(a, 0), le(0, b), self._sign(-excess))
                elif self.points.usual_sign(a) > 0:
                    yield partial(self._by_squares, a, b, excess)
                elif not functions(a):
                    yield partial(self._by_sign, a)
                return

    def _by_squares(self, a: Term, b: Term, excess: Term) -> Theorem:
        known = self.search.lemmas(self.goal, le(0, a))
        cases = logic.by_cases(known.rest, lt(0, b))
        return known.conclude(
            cases.conclude(
                self.search.arithmetic(cases.subgoals[0]), self.search.by_lemmas(cases.rest, self._sign(excess))
            )
        )

    def _exponentials(self) -> Iterator[Tactic]:
        """For a sum of logarithms, by itself or of exponentials, compare the products of their arguments."""
        form = linear_form(self.algebra.polynomial(self.algebra.ratio(self.problem.f).top))
        logs = {part: c for part, c in form.items() if part and part.op == "log"}
        if not any(log.free for log in logs):
            return
        unit = content(logs.values())
        weights = {log: c / unit for log, c in logs.items()}
        rest = self.algebra.tidy(self.problem.f / unit - combination("log", weights))
        inner = [part for log in logs for part in functions(log.args[0])]
        if (
            sum(map(abs, weights.values())) > 24
            or functions(rest)
            or (rest.free and not any(p.op == "exp" for p in inner))
        ):
            return
        product = combination("exp", weights | ({} if rest is ZERO else {apply("exp", rest): Fraction(1)}))
        if len([part for part in functions(product) if part.op == "exp"]) <= 3:
            yield partial(self._by_exponentials, product)

    def _by_exponentials(self, product: Term) -> Theorem:
        progress = self.search.lemmas(self.goal, lt(0, product), apply(self.goal.conclusion.op, 1, product))
        progress = progress.then(with_fact(progress.rest, "functions.monotonicity_of_log", x=ONE, y=product))
        return progress.conclude(self.search.by_identities(progress.rest))

    def _changes(self, alone: bool) -> Iterator[Tactic]:
        """An exponential as the new variable: one whose variable stands nowhere else, or one inside a logarithm."""
        f, u = self.problem.f, var(fresh_name("u", self.goal.scope.names))
        inside = [part for log in functions(f) if log.op == "log" for part in functions(log)]
        for power in (part for part in functions(f) if part.op == "exp" and not functions(part.args[0])):
            for bound in bounds(eq(var(u.data), power.args[0])):
                x, rest = bound.x, replaced(f, {power: u})
                if x is u or not self.points.usual_sign(bound.slope) or (self.points.sign(bound.slope) == 0).any():
                    continue
                if power in inside and (x.data not in rest.free) == alone:
                    yield partial(self._by_change, x, replaced(bound.end, {u: apply("log", u)}), u, power)

    def _by_change(self, x: Term, value: Term, u: Term, power: Term) -> Theorem:
        *hypotheses, conclusion = (
            replaced(h, {power: u, x: value}) for h in (*self.goal.hypotheses, self.goal.conclusion)
        )
        general = over_reals(variables(u, *hypotheses, conclusion), [lt(0, u), *hypotheses], conclusion)
        step = plain.restated(self.goal, general, {u: power})
        return step.conclude(self.search.solve(general), *map(self.search.by_identities, step.subgoals[1:]))

    def _substitutions(self) -> Iterator[Tactic]:
        """A new variable for an argument, if fewer variables are then left."""
        count = len(self.problem.variables)
        arguments = [part.args[0] for part in functions(self.problem.f) if len(variables(part)) > 1]
        for argument in list(dict.fromkeys(arguments))[:4]:
            step, u = plain.naming(self.goal, argument)
            for bound in bounds(eq(u, argument)):
                if bound.x is not u and self.points.usual_sign(bound.slope):
                    self.prover.spend(1)
                    factors = self.algebra.factors(replaced(self.problem.f, {bound.x: bound.end}))[1]
                    if len(variables(*(f for f, _ in factors if functions(f)))) < count:
                        yield partial(self._by_substitution, argument, bound.x, bound.end, bound.slope)

    def _by_substitution(self, term: Term, x: Term, value: Term, slope: Term) -> Theorem:
        if not follows(self.goal.showing(ne(slope, 0)), self.prover):
            return self._by_sign(
                next(
                    f
                    for f, m in self.algebra.factors(slope)[1]
                    if m > 0 and not follows(self.goal.showing(ne(f, 0)), self.prover)
                )
            )
        step, _ = plain.naming(self.goal, term)
        proof = self.search.discharge(by_rewriting(step.subgoals[0], {x: value}))
        return step.conclude(proof, *map(self.search.arithmetic, step.subgoals[1:]))

    def _plans(self, forms: list[Form]) -> Iterator[Tactic]:
        for form in forms:
            if form.unsigned:
                if not functions(form.unsigned[0]) and form.cost[0] < 2:
                    yield partial(self._by_sign, form.unsigned[0])
            else:
                for start in islice(form.starts(), 1):
                    yield partial(self._by_form, form, partial(self._from_start, form, start))

    def _by_form(self, form: Form, tactic: Callable[[Goal], Theorem]) -> Theorem:
        """The goal from the sign of a form, which the tactic proves."""
        for f in form.factors:
            if not functions(f) and not follows(self.goal.showing(ne(f, 0)), self.prover):
                return self._by_sign(f)
        progress = self.search.lemmas(self.goal, *(lt(0, self._signed(f)) for f in form.factors))
        step = logic.by_lemma(progress.rest, self._sign(form.term))
        return progress.conclude(step.conclude(tactic(step.subgoals[0]), self.search.arithmetic(step.rest)))

    def _from_start(self, form: Form, start: Start, goal: Goal) -> Theorem:
        x, c = form.x, start.point
        side = 1 if c is MINUS_OO else -1 if c is OO else self.points.usual_sign(x - c)
        if side and (c in (OO, MINUS_OO) or follows(goal.showing(le(*(c, x)[::side])), self.prover)):
            return self._monotone(goal, x, start, side)
        cases = logic.by_cases(goal, le(c, x))
        return cases.conclude(*(self._monotone(case, x, start, side) for case, side in zip(cases.subgoals, (1, -1))))

    def _monotone(self, goal: Goal, x: Term, start: Start, side: int) -> Theorem:
        strictly = self.problem.strict and (self.points.sign(start.value) == 0).any()
        step = by_monotonicity(goal, x, start.point, side, bool(strictly), start.approached)
        order, unbroken, smooth, slope, value = step.subgoals
        first = [self.search.solve(each) for each in (order, unbroken, smooth, value)]
        return step.conclude(*first[:3], self._along(slope, x), first[3])

    def _along(self, goal: Goal, x: Term) -> Theorem:
        """A subgoal about a point on the way to x, with those hypotheses on x that hold there and are not linear."""
        s, progress = goal.scope.declarations[-1].term(), Progress.of(goal)
        for h in self.goal.hypotheses:
            if x.data in h.free and h.op != "not" and not any(b.x is x for b in bounds(h)):
                step = logic.by_lemma(progress.rest, replaced(h, {x: s}))
                if theorem := follows(step.subgoals[0], self.prover, 10):
                    progress = progress.then(step, theorem)
        return progress.conclude(self.search.solve(progress.rest))

    def _concave(self) -> Iterator[Tactic]:
        """A form that is concave between two bounds, and holds at both."""
        for form in self.problem.forms:
            low, high = ends(self.goal, form.x, self.points)
            if form.unsigned or low is MINUS_OO or high is OO:
                continue
            self.prover.spend(2)
            bend = derivative(form.slope, form.x).value
            starts = [form.start_at(c, side) for c, side in ((low, 1), (high, -1))]
            if self.points.usual_sign(bend) <= 0 and not (self.points.sign(bend) > 0).any():
                if all(start and not self.points.refute(le(0, start.value)) for start in starts):
                    yield partial(self._by_form, form, partial(self._from_ends, form, starts))

    def _from_ends(self, form: Form, starts: list[Start], goal: Goal) -> Theorem:
        """Where the slope is not negative at x, neither is it on the way from the low end; and so for the high end."""
        x, cases, proofs = form.x, logic.by_cases(goal, le(0, form.slope)), []
        for case, start, side in zip(cases.subgoals, starts, (1, -1)):
            step = by_monotonicity(case, x, start.point, side, False, start.approached)
            order, unbroken, smooth, slope, value = step.subgoals
            s = slope.scope.declarations[-1].term()
            lemma = logic.by_lemma(slope, le(0, side * replaced(form.slope, {x: s})))
            inner = self.search.discharge(by_monotonicity(lemma.subgoals[0], s, x, -side))
            rising = lemma.conclude(inner, self.search.arithmetic(lemma.rest))
            proofs.append(
                step.conclude(*map(self.search.solve, (order, unbroken, smooth)), rising, self.search.solve(value))
            )
        return cases.conclude(*proofs)

    def _touching(self) -> Iterator[Tactic]:
        """Cases on each side of a value inside the range at which the two sides meet."""
        for form in self.problem.forms[:2]:
            for c in form.candidates:
                sides = self.points.sign(form.x - c)
                if (sides > 0).any() and (sides < 0).any() and self._touches(form.x, c):
                    yield partial(self._by_cases, le(form.x, c))

    def _touches(self, x: Term, c: Term) -> bool:
        signs = self.points.sign(replaced(self.problem.f, {x: c}))
        return bool((signs == 0).any() and not (abs(signs) == 1).any())

    def _range(self, x: Term) -> tuple[Term, Term]:
        """The stated ends of a variable, or round numbers just past its samples where those stop short of them."""
        found, xs = list(ends(self.goal, x, self.points)), self.points.value(x)
        width = xs.max() - xs.min()
        for k, (side, last) in enumerate(((-1, xs.min()), (1, xs.max()))):
            reach = (
                np.inf if found[k] in (OO, MINUS_OO) or found[k].free else abs(self.points.value(found[k])[0] - last)
            )
            if reach > 0.1 * width and abs(last) < 1e4:
                found[k] = num(simplest(*sorted((last + side * 0.03 * width, last + side * 0.1 * width))))
        return found[0], found[1]

    def _is_easy(self, x: Term, end: Term) -> bool:
        """Whether f is smooth and positive at an end."""
        if end in (OO, MINUS_OO) or end.free:
            return False
        there = self.points.moved(x, self.points.value(end))
        smooth = derivative(self.problem.f, x).condition
        return bool((there.truth(smooth) > 0).all() and not (there.sign(self.problem.f) == 0).any())

    def _boxes(self) -> Iterator[Tactic]:
        """Ball arithmetic, where the variables are bounded and the sides never meet."""
        box = {}
        if len(self.problem.variables) > 3 or (self.points.sign(self.problem.f) == 0).any():
            return
        for x in self.problem.variables:
            low, high = self._range(x)
            if not (self._is_easy(x, low) and self._is_easy(x, high)):
                return
            box[x] = self._outside(low, -1), self._outside(high, 1)
        if not any(self._touching()):
            yield partial(self._by_boxes, box)

    def _outside(self, end: Term, side: int) -> Fraction:
        if end.op == "num":
            return end.data
        value = self.points.value(end)[0]
        return simplest(*sorted(value + side * (abs(value) + 1e-9) * share for share in (1e-9, 1e-6)))

    def _by_boxes(self, box: dict[Term, tuple[Fraction, Fraction]]) -> Theorem:
        cost = 0.015 * len(parts(self.problem.f)) * (1 + len(box))
        with self.prover.at_most(BOX_WORK):
            step = by_boxes(self.goal, box, partial(self.prover.spend, cost))
        return self.search.discharge(step)

    def _cuts(self) -> Iterator[Tactic]:
        """In one variable: cut where the sides meet, or cut off a hard end near which a form is monotone."""
        yield from islice(self._touching(), 1)
        x = self.problem.variables[0]
        low, high = self._range(x)
        for form in self.problem.forms:
            xs, signs = form.profile
            turns = np.flatnonzero(np.diff(signs))
            for end, side in ((low, 1), (high, -1)) if len(turns) and not form.unsigned else ():
                if self._is_easy(x, end):
                    continue
                k = turns[0] if side == 1 else turns[-1] + 1
                turn, outer = xs[k], xs[0 if side == 1 else -1]
                if signs[k] * side > 0 and not form.start_at(end, side):
                    continue
                if len(turns) > 8 and abs(outer) > 1e3:
                    cut = Fraction(-side * 4) + int(
                        xs[0 if side == -1 else -1] if abs(xs[0 if side == -1 else -1]) < 1e3 else 0
                    )
                else:
                    room = min(abs(turn - outer), 2 + abs(turn))
                    cut = simplest(*sorted((turn - side * 0.1 * room, turn - side * 0.5 * room)))
                if xs[0] < cut < xs[-1]:
                    yield partial(self._by_cases, le(x, cut))
                    break
