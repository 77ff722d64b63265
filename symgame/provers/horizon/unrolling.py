"""Relating the entries, sums and powers in a goal to one another, so that as few as possible remain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from symgame.core.claim import Goal
from symgame.core.normal import collected, linear_form
from symgame.core.terms import (
    INT,
    ONE,
    ZERO,
    Term,
    apply,
    binder,
    body_at,
    conjuncts,
    le,
    lt,
    negation,
    num,
    range_of,
    rebuild,
    substitute,
    subterms,
)
from symgame.kernel import indices, logic, sums
from symgame.kernel.indices import key, tidied
from symgame.kernel.theorem import Theorem
from symgame.provers.features import features
from symgame.provers.horizon.draft import Draft, lemma, tried, widened
from symgame.provers.horizon.forms import (
    are_near,
    distance,
    family,
    folds,
    ground,
    is_inequality,
    is_relation,
    moved,
    neat,
    offsets,
    operators,
    places,
    state,
)
from symgame.provers.horizon.leaves import by_signs, is_plain
from symgame.provers.horizon.recursions import Layout, first_value, layouts, written_out
from symgame.provers.horizon.steps import MOST_SPLITS, Mode, Undecided, covering, establish, is_guard
from symgame.provers.instances import entries, matches
from symgame.provers.prover import Prover

MOST_MOVES = 120
LONGEST_WRITTEN_OUT = 24  # terms of a sum, or rounds of a recursion
FARTHEST = 4  # two sums whose ends differ by more are split, not peeled


class Unrolling:
    """A goal, the terms in it that matter (`focus`), and the equations that will remove some of them."""

    def __init__(self, goal: Goal, prover: Prover, mode: Mode) -> None:
        self.draft, self.prover, self.mode = Draft(goal), prover, mode
        self.layouts = layouts(goal.scope)
        self.focus: dict[Term, None] = {goal.conclusion: None}
        self.equations: dict[Term, Term] = {}  # by the key of the left side
        self.expanded: list[Term] = []
        self.seen: set[object] = set()
        moving = mode.index.free if mode.index else frozenset()
        for h in goal.hypotheses:
            if is_plain(h) and not is_guard(h) and (not mode.focused or h.free & moving):
                self.focus[h] = None
        self.original = self._parts()

    def _parts(self) -> list[Term]:
        return list(dict.fromkeys(part for term in self.focus for part in ground(term)))

    def _live(self) -> list[Term]:
        return [part for part in self._parts() if key(part) not in self.equations]

    def _is_new(self, *move: object) -> bool:
        size = len(self.seen)
        self.seen.add(move)
        return len(self.seen) > size

    def _take(self, draft: Draft, *left_sides: Term) -> bool:
        """Go on with this draft. What it adds is in focus, and an equation for one of these terms will replace it."""
        before, self.draft = set(self.draft.goal.hypotheses), draft.simplified()
        self.prover.spend(0.15 + 0.01 * len(before))
        wanted = [key(term) for term in left_sides]
        for h in self.draft.goal.hypotheses:
            if h not in before and is_plain(h) and not is_guard(h):
                self.focus[h] = None
            if h.op == "eq" and key(h.args[0]) in wanted and h not in before:
                self.equations.setdefault(key(h.args[0]), h)
        return True

    def applied(self) -> Draft:
        """The goal with its general hypotheses applied to its entries."""
        self._instances()
        return self.draft

    def finished(self) -> tuple[Draft, Term | None]:
        """The goal after every move, and what became of the previous round's statement."""
        moves = (self._neighbours, self._written_out, self._peeled, self._instances, self._unfolded)
        later = (self._over_experts, self._restepped, self._shifted, self._expanded, self._split, self._functions)
        for _ in range(MOST_MOVES):
            if not any(move() for move in (*moves, *later)):
                break
        if self.mode.asides < 2:
            self._signs()
            self._bounds()
        self._extremes()
        self._instances()
        present = {key(part) for part in self._parts()}
        self.draft = self.draft.keeping(
            lambda h: (
                self.mode.inner or h in self.focus or (is_plain(h) and all(key(part) in present for part in state(h)))
            )
        )
        previous = self.mode.previous and tidied(self.mode.previous)
        for h in self.draft.goal.hypotheses:
            atom = h.args[0] if h.op == "eq" and h in self.focus else h
            if (atom.op == "at" or (sums.is_fold(atom) and not self.mode.index)) and atom not in subterms(h.args[1]):
                self.equations.setdefault(key(atom), h)
        if not self.equations:
            return self.draft, previous
        order = self._in_order()
        if previous in self.draft.goal.hypotheses:
            previous = indices.by_rewriting(self.draft.goal.showing(previous), order).rest.conclusion
        return self.draft.by(indices.by_rewriting, order), previous

    def _in_order(self) -> list[Term]:
        """The equations, each before those that rewrite its right side."""
        order: list[Term] = []
        started: set[Term] = set()

        def visit(name: Term) -> None:
            if name in self.equations and name not in started:
                started.add(name)
                for part in subterms(self.equations[name].args[1]):
                    visit(key(part))
                order.append(self.equations[name])

        for name in self.equations:
            visit(name)
        return order[::-1]

    def _neighbours(self) -> bool:
        """Bring in the hypotheses that speak of an entry or a sum in focus, or of one next to it."""
        present = [part for part in self._parts() if part.op == "at" or sums.is_fold(part)]
        found = [
            h
            for h in self.draft.goal.hypotheses
            if h not in self.focus and is_plain(h) and state(h) and self._is_about(h, present)
        ]
        self.focus.update(dict.fromkeys(found))
        return bool(found)

    def _is_about(self, hypothesis: Term, present: list[Term]) -> bool:
        near = [any(a.op == b.op and are_near(a, b) for b in present) for a in state(hypothesis)]
        return all(near) or (any(near) and not folds(hypothesis))

    def _instances(self) -> bool:
        goal, parts = self.draft.goal, self._parts()
        wanted = [part for part in parts if part.op in ("at", "entry") or sums.is_fold(part)]
        generals = [h for h in goal.hypotheses if h.op == "all" and h.args[0].sort == INT]
        untyped = {e.data for e in wanted if e.op == "at" and e.data in goal.scope.random}
        generals += [h for h in goal.types if h.op == "all" and h.free & untyped]
        pairs = []
        for general in generals:
            for target in wanted:
                if self._is_new(general, target):
                    pairs += [
                        (general, k) for k in matches(general, [target]) if self._suits(general, k, target, parts)
                    ]
            if not state(general.args[3]) and not entries(general.args[3], under_binders=True):
                names = [part for part in ground(goal.conclusion) if part.op == "var" and part.sort == INT]
                pairs += [(general, k) for k in names if self.draft.knows(range_of(general, k))]
        pairs = [pair for pair in dict.fromkeys(pairs) if self._is_new("instance", *pair)]
        return bool(pairs) and self._take(self.draft.by(logic.with_instances, pairs))

    def _suits(self, general: Term, value: Term, target: Term, parts: list[Term]) -> bool:
        """An instance should be in range, and should not walk along a sequence."""
        if value.depth > 5 or self.draft.knows(negation(range_of(general, value))):
            return False
        if target.op == "entry" or (self.mode.deeper and target in self.original):
            return True
        if self.mode.index and not self.draft.knows(range_of(general, value)) and len(state(general.args[3])) > 1:
            return False
        index = general.args[0]
        own = [p for p in state(general.args[3]) if family(p) == family(target) and index.data in p.free]
        present = {key(part) for part in parts}
        return len(own) < 2 or all(key(moved(p, index, value)) in present for p in own)

    def _unfolded(self) -> bool:
        found = [part for part in self._parts() if part.op == "at" and part.data in self.layouts]
        due = [e for e in found if ("unfolded", e) not in self.seen and self._is_due(e, found)]
        due = [e for e in due if self._is_new("unfolded", e) and covering(self.draft, e, self.mode) is not None]
        for entry in due:
            if not self.draft.knows(duty := apply("defined", entry)):
                inner = replace(self.mode, previous=None)
                theorem = tried(
                    self.prover, 150, lambda g: establish(g, self.prover, inner), self.draft.goal.showing(duty)
                )
                self.draft = self.draft.using(theorem) if theorem else self.draft
        return bool(due) and self._take(self.draft.by(logic.with_unfoldings, due), *due)

    def _is_due(self, entry: Term, found: list[Term]) -> bool:
        """An entry is written out if it is explicit, near the start, or later than another of its group."""
        layout = self.layouts[entry.data]
        index = entry.args[layout.axis]
        further = self.mode.deeper or (layout.looks_far_back and not self.mode.asides)
        if layout.explicit or (further and entry in self.original and self._is_past_start(entry)):
            return True
        if layout.start and (along := distance(index, layout.start)) is not None:
            return abs(along) < LONGEST_WRITTEN_OUT
        others = [e for e in found if e.data in layout.group and not self.layouts[e.data].explicit]
        gaps = [distance(index, e.args[self.layouts[e.data].axis]) or 0 for e in others]
        return any(layout.reach <= gap * layout.way <= FARTHEST + layout.reach for gap in gaps)

    def _is_past_start(self, entry: Term) -> bool:
        return not self.mode.index or self.draft.knows(self.layouts[entry.data].main_rule.covers(*entry.args))

    def _peel(self, fold: Term, last: bool) -> bool:
        if not self._is_new("peeled", key(fold), last):
            return False
        low, high = fold.args[1:3]
        tests = [le(low, high)] if fold.op in ("sum", "prod") else [lt(low, high), le(low, high)]
        for test in tests:
            if not (self.draft.knows(test) or self.draft.knows(negation(test))):
                if self.mode.splits < MOST_SPLITS and is_guard(test):
                    raise Undecided(test)
                break
        return self._take(self.draft.by(sums.with_peeled, fold, last), fold)

    def _folds(self) -> list[Term]:
        return [part for part in self._live() if sums.is_fold(part)]

    def _written_out(self) -> bool:
        for fold in self._folds():
            low, high = fold.args[1:3]
            length = distance(high, low)
            short = self.draft.knows(le(high, low)) if length is None else length < LONGEST_WRITTEN_OUT
            if short and self._peel(fold, True):
                return True
        return False

    def _kin(self) -> Iterator[tuple[Term, Term]]:
        return ((a, b) for a, b in permutations(self._folds(), 2) if family(a) is family(b))

    def _peeled(self) -> bool:
        for a, b in self._kin():
            below, above = (distance(x, y) for x, y in zip(places(a), places(b)))
            if above and 0 < above <= FARTHEST and self._peel(a, True):
                return True
            if below and 0 < -below <= FARTHEST and self._peel(a, False):
                return True
        for fold in self._folds() if self.mode.deeper else ():
            if fold in self.original and self.draft.knows(le(*places(fold))) and self._peel(fold, self.mode.way > 0):
                return True
        return False

    def _split(self) -> bool:
        for a, b in self._kin():
            (low, high), (first, last) = places(a), places(b)
            if a.op in ("sum", "prod") and (distance(low, first) == 0) != (distance(high, last) == 0):
                middle = last if distance(low, first) == 0 else tidied(first - 1)
                inside = self.draft.knows(le(low - 1, middle)) and self.draft.knows(le(middle, high))
                if inside and self._is_new("split", key(a)):
                    return self._take(self.draft.by(sums.with_split, a, middle), a)
        return False

    def _shifted(self) -> bool:
        """Shift or mirror a fold's index if that gives it the body of another."""
        for a, b in permutations(self._folds(), 2):
            if a.op != b.op or family(a) is family(b) or not self._is_new("shift", a, b):
                continue
            if operators(a.args[3]) - {"add", "num", "neg"} != operators(b.args[3]) - {"add", "num", "neg"}:
                continue
            for (sign, own), (their_sign, theirs) in product(*(offsets(f.args[3], f.args[0])[:3] for f in (a, b))):
                offset, mirrored = collected((own - theirs) * their_sign), sign != their_sign
                if offset.free <= self.draft.goal.scope.names and family(sums.shifted(a, offset, mirrored)) is family(
                    b
                ):
                    return self._take(self.draft.by(sums.with_shift, a, offset, mirrored), a)
        return False

    def _restepped(self) -> bool:
        """A body that mentions the round itself is put in terms of the round before."""
        t = self.mode.index
        if not t:
            return False
        present = {family(fold): fold for fold in self._folds()}
        for fold in present.values():
            index, low, high, body = fold.args
            if t.data not in body.free - index.free or fold.op != "sum":
                continue
            partner = present.get(family(moved(fold, t, t - self.mode.way)))
            if not partner or partner is fold:
                continue
            below, above = (distance(x, y) or 0 for x, y in zip(places(fold), places(partner)))
            if (above > 0 and self._peel(fold, True)) or (below < 0 and self._peel(fold, False)):
                return True
            other = binder("sum", index, low, high, tidied(_one_round_back(body, t, self.mode.way, self.layouts)))
            if self._replace(fold, other):
                return True
        return False

    def _over_experts(self) -> bool:
        """In a sum over one index of a table, its explicit entries and its first ones are written out."""
        tables = [name for name, layout in self.layouts.items() if len(layout.main_rule.indices) > 1]
        for fold in (fold for fold in self._folds() if not self.mode.asides):
            index, _, _, body = fold.args
            found = [e for e in state(body) if e.op == "at" and e.data in tables and index in e.args]
            found = [e for e in found if e.args[self.layouts[e.data].axis] is not index]
            starts = {e: value for e in found if (value := first_value(self.layouts[e.data], e))}
            if found or any(distance(*places(inner)) == 1 for inner in folds(body)):
                body = neat(written_out(substitute(body, starts), self.draft.goal.scope, tables))
                if self._replace(fold, rebuild(fold, (*fold.args[:3], body))):
                    return True
        return False

    def _replace(self, fold: Term, other: Term) -> bool:
        if other is fold or not self._is_new("replaced", key(fold)):
            return False
        reduction = sums.with_comparison(self.draft.goal, "eq", fold, other)
        theorem = tried(self.prover, 150, lambda g: establish(g, self.prover), reduction.subgoals[0])
        return theorem is not None and self._take(self.draft.then(reduction, theorem), fold)

    def _expanded(self) -> bool:
        t = self.mode.index
        due = [
            fold
            for fold in self._folds()
            if fold.op == "sum"
            and (self.mode.expand or fold.args[0].data not in fold.args[3].free or (t and self._moves(fold, t)))
            and self._is_new("expanded", key(fold))
            and key(sums.expanded(fold)) is not key(fold)
        ]
        self.expanded += due
        return bool(due) and self._take(self.draft.by(sums.with_linearity, *due), *due)

    def _moves(self, fold: Term, t: Term) -> bool:
        """Whether the body mentions the round, in a sum that runs over rounds."""
        return t.data in fold.args[3].free - fold.args[0].free and any(t.data in end.free for end in places(fold))

    def _functions(self) -> bool:
        """One step of a power, a factorial, a harmonic number or a binomial coefficient."""
        for term, name, values in _function_facts(self._live(), self.draft):
            if self._is_new(name, key(term)):
                self.prover.spend(1)
                return self._take(self.draft.fact(name, **values), term)
        return False

    def _side_goal(self, statement: Term) -> Goal:
        """A question about all the terms of a fold, without the hypotheses that only this round has."""
        goal, t = self.draft.goal, self.mode.index
        kept = [h for h in goal.hypotheses if not folds(h) and not (h.op == "all" and folds(h.args[3]))]
        kept = [h for h in kept if is_guard(h) or not (t and t.data in h.free) or t.data in statement.free]
        return Goal(goal.scope, tuple(kept), statement)

    def _signs(self) -> None:
        for fold in dict.fromkeys((*self._folds(), *self.expanded)):
            if not self._matters(fold) or fold.shape[0] is not fold.shape[1]:
                continue
            for strict in (False, True) if fold.is_scalar and self._may_vanish(fold) else (False,):
                reduction = sums.with_sign(self.draft.goal, fold, strict)
                if not (theorem := self._side(reduction.subgoals[0])):
                    break
                self._take(self.draft.then(reduction, theorem))
                for k in self._indices_for(fold) if fold.op == "sum" and fold.is_scalar and not strict else ():
                    term = sums.with_term(self.draft.goal, fold, k)
                    self._take(self.draft.then(term, widened(theorem, term.subgoals[0])))

    def _bounds(self) -> None:
        """A sum is at most its length times a bound on its terms, where a general hypothesis suggests one."""
        for fold in [
            fold for fold in self._folds() if fold.op in ("sum", "prod") and fold.is_scalar and self._matters(fold)
        ]:
            guesses = levels(fold, self.draft.goal) if fold.op == "sum" else [(ONE, True), (ONE, False)]
            for level, above in dict.fromkeys(guesses):
                constant = binder(fold.op, *fold.args[:3], level)
                reduction = sums.with_comparison(
                    self.draft.goal, "le", *((fold, constant) if above else (constant, fold))
                )
                if theorem := self._side(reduction.subgoals[0]):
                    self._take(self.draft.then(reduction, theorem).by(sums.with_linearity, constant), constant)

    def _side(self, goal: Goal) -> Theorem | None:
        """A proof that each term of a fold has a sign or a bound, if one is near at hand."""
        work = 150 if features(goal.conclusion) & {"matrix", "function"} else 40
        mode = Mode(asides=self.mode.asides + 1)

        def method(side: Goal) -> Theorem:
            return by_signs(side, self.prover) or establish(side, self.prover, mode)

        theorem = lemma(self.prover, work, method, self._side_goal(goal.conclusion))
        return theorem and widened(theorem, goal)

    def _may_vanish(self, fold: Term) -> bool:
        """Whether it would matter if a fold were 0: it is a product, or is in a denominator, a log or a strict claim."""
        touchy = [
            p.args[-1] if p.op == "div" else p for p in self._parts() if p.op in ("div", "log", "pow", "lt", "not")
        ]
        touchy = [p for p in touchy if p.op != "pow" or p.args[1].op != "num" or p.args[1].data < 0]
        brought_in = all(family(p) != family(fold) for p in state(self.draft.goal.conclusion))
        touched = any(family(p) == family(fold) for term in touchy for p in state(term))
        return fold.op == "prod" or touched or (brought_in and bool(touchy))

    def _matters(self, fold: Term) -> bool:
        """A sum that only passes through an induction step needs no sign."""
        claim, t = self.draft.goal.conclusion, self.mode.index
        running = t.data in fold.free if t else self.mode.previous is not None
        if not running or fold.op != "sum" or not is_relation(claim):
            return bool(fold.free)
        kin = [part for part in state(claim) if family(part) == family(fold)]
        entered = [p for h in self.focus if h.op == "eq" and h.args[0].op == "at" for p in state(h.args[1])]
        outside = [a for term in self.focus for part in ground(term) if not _is_additive(part) for a in part.args]
        return not kin or any(family(p) == family(fold) for p in (*entered, *(p for a in outside for p in state(a))))

    def _indices_for(self, fold: Term) -> list[Term]:
        """The indices in a fold's range at which its term is about entries that the goal has."""
        known = [
            part
            for h in self.draft.goal.hypotheses
            if is_plain(h) and not h.free & fold.args[0].free
            for part in state(h)
        ]
        wanted = [p for p in (*self._parts(), *known) if p.op in ("at", "entry")]
        found = [k for k in dict.fromkeys(matches(fold, wanted)) if self.draft.knows(range_of(fold, k))]
        return found[:FARTHEST]

    def _extremes(self) -> None:
        """A max or min bounds its terms at the indices in the goal; outside an induction step, it is one of them."""
        found = [fold for fold in self._folds() if fold.op in ("max_of", "min_of")]
        for fold in found if self.mode.deeper and not self.mode.index else ():
            self._take(self.draft.by(sums.with_attained, fold))
        for fold in found:
            for k in self._indices_for(fold):
                self._take(self.draft.by(sums.with_term, fold, k))
        for _ in range(FARTHEST if found else 0):
            if not (self._instances() or self._unfolded()):
                break


def levels(fold: Term, goal: Goal, constant: bool = True) -> Iterator[tuple[Term, bool]]:
    """What may bound every term of a sum, each with whether from above: constants, or any terms with no entries."""
    index, body = fold.args[0], fold.args[3]
    for general in (h for h in goal.hypotheses if h.op == "all" and h.args[0].sort == INT):
        for given in filter(is_inequality, conjuncts(body_at(general, index))):
            for above, (part, level) in ((True, given.args), (False, given.args[::-1])):
                if index.data in level.free or level is ZERO or not state(part):
                    continue
                values = [({part: level}, above)]
                if part.op == "abs" and above:
                    values += [({part.args[0]: level}, True), ({part.args[0]: -level}, False)]
                for value, side in values:
                    guess = neat(substitute(body, value))
                    if not (index.data in guess.free if constant else state(guess)) and (side or body.op != "pow"):
                        yield guess, side


def _is_additive(term: Term) -> bool:
    scaled = term.op == "mul" and sum(bool(state(arg)) for arg in term.args) <= 1
    return scaled or term.op in ("add", "neg", "le", "lt", "eq") or (term.op == "div" and not state(term.args[1]))


def _one_round_back(term: Term, t: Term, way: int, known: dict[str, Layout]) -> Term:
    """A guess at an equal term whose powers and folds have the round before t in place of t."""
    if t.data not in term.free:
        return term
    if term.op == "pow" and t.data not in term.args[0].free:
        slope = linear_form(term.args[1]).get(t, 0) * way
        return term.args[0] ** num(slope) * moved(term, t, t - way) if slope else term
    if term.op == "exp" and not state(term):
        before = moved(term.args[0], t, t - way)
        index_free = [part for part in subterms(term) if part.op == "var" and part.sort == INT]
        step = term.args[0] - before
        for name in index_free:
            step = moved(step, name, ZERO)
        return apply("exp", step) * apply("exp", before)
    if sums.is_fold(term) and t.data not in term.args[3].free:
        low, high = term.args[1:3]
        if way > 0 and distance(high, t) is not None:
            return apply(sums.JOINS[term.op], sums.over(term, low, high - 1), body_at(term, high))
        if way < 0 and distance(low, t) is not None:
            return apply(sums.JOINS[term.op], body_at(term, low), sums.over(term, low + 1, high))
    if term.op == "at" and term.data in known:
        return term if known[term.data].explicit else known[term.data].main_rule.value(*term.args)
    return term if term.op == "at" else rebuild(term, [_one_round_back(arg, t, way, known) for arg in term.args])


def _function_facts(parts: list[Term], draft: Draft) -> Iterator[tuple[Term, str, dict[str, Term]]]:
    """Terms that a textbook fact takes a step back, each with the fact and its values."""
    powers = [part for part in parts if part.op == "pow" and part.args[1].op != "num"]
    for a, b in permutations(powers, 2):
        base, (m, n) = a.args[0], (a.args[1], b.args[1])
        if base is b.args[0] and m.sort == n.sort == INT and (k := distance(m, n)) and k > 0:
            yield a, "the_law_of_exponents", {"b": base, "m": m, "n": n, "k": num(k)}
        elif base is b.args[0] and m.op == n.op == "pow" and m.args[0] is n.args[0] and m.args[0].op == "num":
            if m.args[0].sort == INT and distance(m.args[1], n.args[1]) == 1:
                yield a, "a_power_of_a_power", {"b": base, "m": m, "n": n, "k": m.args[0]}
    for term in parts:
        if not (
            term.op in ("harmonic", "binomial", "factorial") and all(a.sort == INT for a in term.args) and term.free
        ):
            continue
        n = term.args[0]
        if term.op == "harmonic":
            yield term, "the_definition_of_harmonic_numbers", {"n": n}
        elif term.op == "binomial":
            k = term.args[1]
            if draft.knows(lt(k, 0)) or draft.knows(lt(n, k)):
                yield term, "a_binomial_coefficient_outside_its_row", {"n": n, "k": k}
            elif draft.knows(le(0, k)) and draft.knows(le(k, n)):
                yield term, "a_binomial_coefficient_in_factorials", {"n": n, "k": k}
        elif any(b.op == "factorial" and 0 < (distance(n, b.args[0]) or 0) <= 2 * FARTHEST for b in parts):
            yield term, "the_last_factor_of_a_factorial", {"m": n, "n": tidied(n - ONE)}
