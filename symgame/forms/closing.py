"""A term with each sum, product, recursion, inf and sup in it replaced by a guess at its closed form."""

from __future__ import annotations

from contextlib import suppress
from math import prod

from symgame.algebra.binomials import aligned
from symgame.algebra.cases import Case
from symgame.algebra.expressions import Expr
from symgame.algebra.integrals import definite, ends_of
from symgame.algebra.products import product
from symgame.algebra.recurrences import linear, solve_recurrence
from symgame.algebra.series import series
from symgame.algebra.sums import Blocks, blocks_of, finite_sum, smooth_pieces
from symgame.algebra.zeilberger import horizons_of, rows_of
from symgame.core.duties import is_limit
from symgame.core.normal import bare, canonical, unfold
from symgame.core.scope import Rule, Scope
from symgame.core.terms import (
    BINDERS,
    CHANCE,
    FOLDS,
    INT,
    OO,
    TRUE,
    ZERO,
    Term,
    apply,
    body_at,
    conjunction,
    eq,
    num,
    rebuild,
    substitute,
    subterms,
)
from symgame.forms.guessing import guessed
from symgame.forms.matrices import unrolled
from symgame.forms.proving import Lemma
from symgame.kernel.hypergeometric import telescoped_value
from symgame.kernel.indices import tidied
from symgame.kernel.polynomials import POSITIVE
from symgame.kernel.sums import is_fold
from symgame.kernel.theorem import Refused
from symgame.provers.extrema.optimum import Optimum, optimiser, value_of
from symgame.provers.integrals import smooth_integrals
from symgame.provers.sums.recursions import layouts
from symgame.tactics import GaveUp, is_piecewise

MOST_UNROLLED, SHORT_RANGE = 64, 8  # terms that are written out: at a point, and for every horizon
LARGEST_THRESHOLD = 8


def is_closed(term: Term, scope: Scope) -> bool:
    """Whether it has no sum, product, extremum over a range, mean or defined sequence in it."""
    return term.free.isdisjoint(scope.recursions) and all(p.op not in BINDERS | CHANCE for p in subterms(term))


def horizons(term: Term) -> list[Term]:
    """The whole numbers that the indices and the ends of the ranges in a term are made of, outermost and last first."""
    places: list[Term] = []
    for part in subterms(term):
        if part.is_binder:
            places += part.ends
        elif part.op == "at":
            places += part.indices
    return [name for name in subterms(*reversed(places)) if name.op == "var" and name.sort == INT]


def _has_late_kink(terms: list[Term]) -> bool:
    """Whether a large number may put off a kink or a step, of which the first values would then say nothing."""
    parts = list(subterms(*terms))
    numbers = [part.value for part in parts if part.op == "num"]
    has_large_number = any(max(abs(c.numerator), c.denominator) > LARGEST_THRESHOLD for c in numbers)
    return has_large_number and any(is_piecewise(part) or part.op in ("floor", "ceil") for part in parts)


def _with_range(fold: Term, low: Term, high: Term) -> Term:
    return rebuild(fold, (fold.index, low, high, fold.body))


def _neutral(fold: Term) -> int:
    """The value of an empty sum or product."""
    return 1 if fold.op == "prod" else 0


class Closer:
    """Works in one case of the parameters. With a `point`, some whole numbers have values, and all is unrolled."""

    def __init__(self, case: Case, point: dict[Term, Term] | None = None) -> None:
        self.case, self.point, self.scope = case, point or {}, case.goal.scope
        self.lemmas: list[Lemma] = []  # the running and the inner closed forms, each for its whole range
        self._entries: dict[Term, Expr] = {}
        self._general: dict[str, tuple[Term, Expr]] = {}  # for each sequence, an index and the entry there

    def _is_defined_entry(self, term: Term) -> bool:
        return term.op == "at" and term.name in self.scope.recursions

    def term(self, term: Term) -> Term:
        """The closed form of a term. Only the parts that are not closed are rewritten."""
        if is_closed(term, self.scope):
            return term
        if term.is_scalar and (term.is_binder or self._is_defined_entry(term)):
            return self.form(term).term
        if self._is_defined_entry(term):
            return self.term(unrolled(term, self.scope))
        if term.is_binder or term.op in CHANCE:
            raise GaveUp("it has an expectation or a sum of matrices in it")
        return rebuild(term, [self.term(arg) for arg in term.args])

    def form(self, term: Term) -> Expr:
        """The closed form of a scalar: derived if possible, and else guessed from its first values."""
        if term.op in ("inf", "sup"):
            return self.case(value_of(self.optimum(term)))
        try:
            return self._derived(term)
        except (GaveUp, ZeroDivisionError):
            for n in horizons_of(term) if self._is_plain_sum(term) else ():
                with suppress(GaveUp, Refused, ZeroDivisionError):
                    value = self._by_rows(term, n)
                    self._keep(eq(term, value.term))
                    return value
            for n in self._horizons(term):
                with suppress(GaveUp, ZeroDivisionError):
                    return self._guess(term, n)
            raise

    def _is_plain_sum(self, term: Term) -> bool:
        return term.op == "sum" and is_fold(term) and not self.point and is_closed(term.body, self.scope)

    def _derived(self, term: Term) -> Expr:
        if self._is_defined_entry(term):
            return self._entry(term)
        if not term.is_binder:
            return self.case(self.term(term))
        value = self._integral(term) if term.op == "integral" else self._fold(term)
        self._note(term, value)
        return value

    def _integral(self, integral: Term) -> Expr:
        """By the fundamental theorem of calculus."""
        case, x = self.case, self.case.fresh()
        closed = rebuild(integral, (x, *map(self.term, integral.ends), bare(self.term(body_at(integral, x)))))
        total = case(0)
        for piece in smooth_integrals(case, unfold(closed)):
            low, high = ends_of(case, piece)
            inside = case.fresh(low=low, high=high)
            total += definite(case, body_at(piece, inside), inside, low, high)
        return total

    def _note(
        self, term: Term, value: Expr | Term, direction: int = 0, reach: int = 1, blocks: Blocks | None = None
    ) -> None:
        """Keep a value as a lemma, if it is one for each index in some range."""
        if self.point or term.free <= self.scope.names:
            return
        exists = TRUE
        if term.op == "at" or is_limit(term):
            exists = apply("defined" if term.op == "at" else "finite", term)
        equation = eq(term, value.term if isinstance(value, Expr) else value)
        self._keep(conjunction(exists, equation), direction, reach, blocks)

    def _keep(self, statement: Term, direction: int = 0, reach: int = 1, blocks: Blocks | None = None) -> None:
        lemma = unfold(self.case.throughout(statement))
        if lemma.free <= self.scope.names:
            self.lemmas.append(Lemma(canonical(lemma), direction, reach, blocks))

    def optimum(self, limit: Term) -> Optimum:
        """An inf or a sup, once the sums and the recursions in its body are closed."""
        x, low, high, body = bare(limit).args
        inner = [p for p in subterms(body, under_binders=False) if p.op not in ("inf", "sup") and p.is_scalar]
        folds = [p for p in inner if p.op in BINDERS or (p.op == "at" and not is_closed(p, self.scope))]
        y = self.case.fresh()
        body = substitute(body, {p: substitute(self.term(substitute(p, {x: y})), {y: x}) for p in folds})
        limit = unfold(rebuild(limit, (x, self.term(low), self.term(high), body)))
        return optimiser(self.case.goal_for(limit), self.case.context, limit)(self.case)

    def _horizons(self, term: Term) -> list[Term]:
        """The names in which a formula may be guessed from the first values."""
        is_whole = term.is_binder or term.op == "at" or term.free <= self.scope.names
        if self.point or OO in subterms(term) or not is_whole:
            return []
        sequences = self.scope.depends(term.free) & self.scope.recursions.keys()
        rules = [rule for name in sequences for rule in self._rules(name)]
        if _has_late_kink([term, *(part for rule in rules for part in (rule.body, *rule.ranges[0]))]):
            return []
        return [n for n in horizons(term) if n.name in term.free][:2]

    def _guess(self, term: Term, n: Term) -> Expr:
        def value(k: int) -> Expr:
            point = {n: num(k)}
            return Closer(self.case, point).form(substitute(term, point))

        found = guessed(self.case, value, n)
        layout = layouts(self.scope).get(term.data) if term.op == "at" and term.args == (n,) else None
        if layout and layout.start and not layout.backward:
            with suppress(GaveUp, ZeroDivisionError):
                s = self.case.index(self.case(layout.start), self.case(n))
                self._note(rebuild(term, [s]), found.at(n, s), 1, max(layout.order, 1))
        return found

    def _by_rows(self, fold: Term, n: Term) -> Expr:
        """Solve Zeilberger's recurrence for a sum. An early row that the solution misses is a case of its own."""
        case = self.case
        rows = rows_of(case, fold, n)
        order = len(rows.weights)
        start = case(rows.first) - order
        row, primitive, earlier = rows.at(rows.m)
        change = substitute(telescoped_value(row, primitive, earlier), {other: ZERO for _, other in earlier})

        def written_out(m: Expr) -> Expr:
            return self.form(tidied(substitute(fold, {n: m.term})))

        firsts, weights = [written_out(start + k) for k in range(order)], [case(weight) for weight in rows.weights]
        value = linear(case, weights, aligned(case(change)), rows.m, start, firsts).at(rows.m, n)
        for early in (case(rows.start) + k for k in range(int((start - rows.start).constant or 0))):
            with suppress(ZeroDivisionError):
                if not value.at(n, early) - written_out(early):
                    continue
            case.is_zero(case(n) - early)
        return value

    def _fold(self, fold: Term) -> Expr:
        """A sum, a product, or a largest or a least term."""
        if fold.op not in FOLDS:
            raise GaveUp("no closed form is sought for an argmin, or for an optimum over a domain")
        case, low = self.case, self.form(fold.low)
        if fold.high is OO:
            return self._series(fold, low)
        high = self.form(fold.high)
        count = (high - low + 1).constant
        if count is not None and count <= (MOST_UNROLLED if self.point else SHORT_RANGE):
            return self._written_out(fold, low, int(count))
        if not case.positive(high - low + 1, strict=False):
            return case(_neutral(fold))
        t = case.index(low, high)
        f = self.form(body_at(fold, t))
        if fold.op not in ("sum", "prod"):
            return self._extreme_term(fold, f, t, low, high)
        value = (finite_sum if fold.op == "sum" else product)(case, f, t, low, high)
        if not self.point:
            with suppress(GaveUp, ZeroDivisionError):
                self._note_running_values(fold, f, t, low, high)
        return value

    def _written_out(self, fold: Term, low: Expr, count: int) -> Expr:
        case = self.case
        case.context.spend(0.3 * max(count, 0))
        parts = [self.form(body_at(fold, (low + k).term)) for k in range(count)]
        if fold.op == "sum":
            return sum(parts, case(0))
        if fold.op == "prod":
            return prod(parts, start=case(1))
        if not parts:
            raise ZeroDivisionError
        return case(apply(fold.op.removesuffix("_of"), *(part.term for part in parts)))

    def _series(self, fold: Term, low: Expr) -> Expr:
        case = self.case
        t = case.index(low)
        return series(case, self.form(body_at(fold, t)), t, low)

    def _note_running_values(self, fold: Term, f: Expr, t: Term, low: Expr, high: Expr) -> None:
        """The partial sums or products, on each piece between two kinks. They are what induction proves."""
        case, before = self.case, self.case(_neutral(fold))
        for g, s, first, last in smooth_pieces(case, f, t, low, high):
            n = case.index(first - 1, last)
            if fold.op == "sum":
                running = before + finite_sum(case, g, s, first, case(n))
            else:
                running = before * product(case, g, s, first, case(n))
            self._note(_with_range(fold, fold.low, n), running, 1, blocks=blocks_of(case, g, s))
            before = running.at(n, last)

    def _extreme_term(self, fold: Term, f: Expr, t: Term, low: Expr, high: Expr) -> Expr:
        """The largest or the least of monotone terms is at an end."""
        rise = f.shifted(t, 1) - f
        is_positive = self.case.known_positive if rise.atoms(t) else self.case.positive  # a constant rise may split
        for side in (1, -1):
            if is_positive(side * rise, strict=False):
                return f.at(t, high if (side > 0) == (fold.op == "max_of") else low)
        raise GaveUp("the terms are not monotone")

    def _here(self, term: Term) -> Term:
        return substitute(term, self.point)

    def _rules(self, name: str) -> list[Rule]:
        rules = self.scope.recursions[name].rules
        return [
            Rule(r.indices, tuple((self._here(a), self._here(b)) for a, b in r.ranges), self._here(r.body))
            for r in rules
        ]

    def _entry(self, entry: Term) -> Expr:
        """An entry of a defined sequence: by its rule if it is near the start, and else from the general solution."""
        name, indices = entry.name, [self.form(index).term for index in entry.indices]
        entry = rebuild(entry, indices)
        if entry not in self._entries:
            self.case.context.spend(0.5)
            rule, *others = self._covering(name, indices)
            is_recursive = name in self.scope.depends(rule.body.free)
            if not others and (not is_recursive or self._is_near_start(name, indices)):
                self._entries[entry] = self.form(rule.value(*indices))
            else:
                t, general = self._general[name] = self._general.get(name) or self._recurrence(name)
                self._entries[entry] = general.at(t, indices[0])
        return self._entries[entry]

    def _covering(self, name: str, indices: list[Term]) -> list[Rule]:
        """The rules that are known to give an entry, or else those that may."""
        truths = [(rule, self.case.truth(rule.covers(*indices))) for rule in self._rules(name)]
        rules = [rule for rule, truth in truths if truth] or [rule for rule, truth in truths if truth is None]
        if not rules:
            raise ZeroDivisionError
        return rules

    def _is_near_start(self, name: str, indices: list[Term]) -> bool:
        if self.point and all(not index.free for index in indices):
            return True
        singles = [rule.ranges[0][0] for rule in self._rules(name) if not rule.is_step]
        gaps = [(self.case(indices[0]) - single).constant for single in singles]
        return any(gap is not None and abs(gap) <= SHORT_RANGE for gap in gaps)

    def _recurrence(self, name: str) -> tuple[Term, Expr]:
        """An index, and the sequence's entry there. A backward recursion is a forward one in minus its index."""
        case, sequence, rule = self.case, self.scope.recursions[name], self._step_rule(name)
        lags = self._lags(name, rule)
        direction = -1 if any(lag < 0 for lag in lags.values()) else 1
        order = max(map(abs, lags.values()), default=0)
        begin, end = (None if e is OO else direction * self.form(e) for e in rule.ranges[0][::direction])
        if begin is None:
            raise GaveUp("a backward recursion has no last entry")
        t = case.index(begin, end)
        firsts = [self.form(sequence.term((direction * (begin - order + k)).term)) for k in range(order)]
        earlier = self._unknowns(rule, firsts)
        body = substitute(rule.body, {entry: earlier[abs(lag) - 1] for entry, lag in lags.items()})
        step = self.form(substitute(body, {rule.indices[0]: t if direction > 0 else -t}))
        solution = solve_recurrence(case, step, earlier, t, begin - order, firsts)
        s = self._index_with_starts(rule, direction, order)
        general = solution.at(t, s if direction > 0 else -s)
        self._note(sequence.term(s), general, direction, max(order, 1))
        return s, general

    def _step_rule(self, name: str) -> Rule:
        steps = [rule for rule in self._rules(name) if rule.is_step]
        if len(steps) != 1 or len(steps[0].indices) != 1:
            raise GaveUp("a sequence has several rules or several indices")
        if name in self.scope.depends(steps[0].free - {name}):
            raise GaveUp("the sequences are defined by one another")
        return steps[0]

    def _lags(self, name: str, rule: Rule) -> dict[Term, int]:
        """How far back each entry lies that a rule reads of its own sequence."""
        own = [part for part in subterms(rule.body) if part.op == "at" and part.name == name]
        gaps = {entry: (self.case(rule.indices[0]) - entry.indices[0]).constant for entry in own}
        lags = {entry: int(gap) for entry, gap in gaps.items() if gap}
        if len(lags) < len(own) or len({lag > 0 for lag in lags.values()}) > 1:
            raise GaveUp("a recursion has no fixed order")
        return lags

    def _unknowns(self, rule: Rule, firsts: list[Expr]) -> list[Term]:
        """Names for the earlier entries. One under a root or a power is taken to stay positive, if it starts so."""
        has_power = any(part.op in ("sqrt", "pow") for part in subterms(rule.body))
        is_positive = has_power and [first.signs for first in firsts] == [POSITIVE]
        return [self.case.fresh(low=self.case(0) if is_positive else None) for _ in firsts]

    def _index_with_starts(self, rule: Rule, direction: int, order: int) -> Term:
        """An index over a rule's range and the entries that start it."""
        low, high = rule.ranges[0]
        first, last = self.form(low), None if high is OO else self.form(high)
        if direction > 0:
            return self.case.index(first - order, last)
        return self.case.index(first, None if last is None else last + order)
