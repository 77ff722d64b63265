"""One goal on the way down to a scalar inequality, and the ways to pass from it to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import (
    FALSE,
    FOLDS,
    INT,
    TRUE,
    Term,
    apply,
    conjunction,
    conjuncts,
    le,
    range_of,
    substitute,
    subterms,
)
from symgame.errors import ShapeError
from symgame.kernel import facts, indices, logic
from symgame.kernel.polynomials import ANY, Signs
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.kernel.translation import translate
from symgame.provers.coordinates.algebra import aggregates, gap, ground, of_kind, slope
from symgame.provers.derivation import Derivation
from symgame.provers.features import TRANSCENDENTAL
from symgame.provers.instances import instantiated
from symgame.provers.prover import GaveUp, Prover

SIGN_WORK, LEAF_WORK, MOVE_WORK = 30, 250, 700
AGGREGATES = FOLDS | {"E"}
BEYOND = {"convex": {"call", "conj", "norm", "matmul"}, "transcendental": TRANSCENDENTAL | {"pow"}}


@dataclass(frozen=True)
class Path:
    """How a goal was reached: it may lead to others `depth` more times, but to none of the `claims` before it.
    Its `frozen` sums are mere numbers."""

    solver: Callable[[Goal, Prover, Path], Theorem | None]
    depth: int
    frozen: frozenset[Term] = frozenset()
    claims: tuple[Term, ...] = ()
    derived: frozenset[Term] = frozenset()  # hypotheses that follow from the others


class Step(Derivation):
    def __init__(self, goal: Goal, prover: Prover, path: Path) -> None:
        super().__init__(goal, prover)
        self.path = path

    def open(self, *ops: str) -> list[Term]:
        """The claim's aggregates that are not frozen: those of these kinds, or all."""
        found = of_kind(self.claim, *ops) if ops else aggregates(self.claim)
        return [atom for atom in found if indices.key(atom) not in self.path.frozen]

    def open_means(self) -> list[Term]:
        """The means that are not frozen, those of vectors too."""
        return [part for part in ground(self.claim) if part.op == "E" and indices.key(part) not in self.path.frozen]

    def carry_on(self) -> Theorem | None:
        theorem = self.solved(self.goal)
        return theorem and self.close(theorem)

    def freeze(self, atoms: Iterable[Term]) -> None:
        self.path = replace(self.path, frozen=self.path.frozen.union(map(indices.key, atoms)))

    @property
    def claim(self) -> Term:
        return self.goal.conclusion

    def fork(self) -> Step:
        return Step(self.goal, self.prover, self.path)

    def tried(self, move: Callable[..., Theorem | None], *choices: object) -> Theorem | None:
        """The proof by a move, which works on a fork. A move that fails leaves this step as it was."""
        with suppress(Refused, ShapeError, GaveUp), self.prover.at_most(max(MOVE_WORK, 0.6 * self.prover.left)):
            theorem = move(self.fork(), *choices)
            return theorem and self.close(theorem)
        self.prover.spend(0)
        return None

    def solved(self, goal: Goal, work: float = 1e9) -> Theorem | None:
        path = replace(self.path, depth=self.path.depth - 1)
        try:
            with self.prover.at_most(work):
                return path.solver(goal, self.prover, path)
        except GaveUp:
            self.prover.spend(0)
            return None

    def follow(self, reduction: Reduction, work: float = 1e9) -> bool:
        """Take a step, if its other subgoals can be proved."""
        sides = []
        for side in reduction.subgoals[:-1]:
            if not (theorem := self.solved(side, work)):
                return False
            sides.append(theorem)
        self.derive(reduction, *sides)
        return True

    def derive(self, reduction: Reduction, *sides: Theorem) -> None:
        """Take a step that only adds what follows from the hypotheses."""
        added = set(reduction.rest.hypotheses) - set(self.goal.hypotheses)
        self.path = replace(self.path, derived=self.path.derived | added)
        self.take(reduction, *sides)

    def have(self, lemma: Term, work: float = 1e9) -> bool:
        return lemma in self.goal.hypotheses or self.follow(logic.by_lemma(self.goal, lemma), work)

    def use(self, name: str, **values: facts.Instance) -> list[Term]:
        """Add a fact's steps and return them, if its premises can be proved."""
        premise, conclusion = facts.instance(facts.fact(name), self.goal, values)
        self.prover.spend(3)
        if not all(self._has_premise(part) for part in reversed(conjuncts(premise))):
            return []
        steps = conjuncts(conclusion)[-len(facts.fact(name).steps) :]
        lemma = logic.by_lemma(self.goal, conjunction(*steps))
        lean = logic.by_fewer_hypotheses(lemma.subgoals[0], conjuncts(premise))
        added = lean.then(facts.with_fact(lean.rest, name, **values))
        added = added.then(indices.by_simplifying(added.rest))
        self.derive(lemma, self.prover.discharge(added, ("scalar",)))
        return list(steps)

    def _has_premise(self, premise: Term) -> bool:
        """An identity of exponentials needs nothing of the sums in it."""
        if premise.op == "eq" and premise.args[1].op in ("exp", "log"):
            reduction = logic.by_lemma(self.goal, premise)
            if theorem := leaf(reduction.subgoals[0], self.prover):
                self.derive(reduction, theorem)
            return theorem is not None
        return self.have(premise, LEAF_WORK)

    def instantiate(self) -> None:
        """Apply each general hypothesis about the claim's names to the indices that the claim reads."""
        entries = [part for part in subterms(self.claim) if part.op in ("at", "entry")]
        places = [k for entry in entries for k in entry.args if k.sort == INT and k.free and k.free <= self.claim.free]
        names = frozenset().union(*(entry.free for entry in entries)).difference(*(k.free for k in places))
        done: set[Term] = set()
        for _ in range(2 if places else 0):
            known, facts = indices.known(self.goal), (*self.goal.hypotheses, *self.goal.types)
            generals = [h for h in facts if h.op == "all" and h not in done and not names.isdisjoint(h.free)]
            done.update(generals)
            if pairs := [(h, k) for h in generals for k in dict.fromkeys(places) if known(range_of(h, k))]:
                self.derive(logic.with_instances(self.goal, pairs))
                self.simplify()

    def simplify(self) -> None:
        """Drop the guards that plainly hold, unless that would leave no claim to work on."""
        self.prover.spend(0.05 * len(self.goal.hypotheses))
        reduction = indices.by_simplifying(self.goal)
        if reduction.rest.conclusion not in (TRUE, FALSE):
            self.take(reduction)

    def plausible(self, claim: Term | Goal) -> bool:
        """A sharp hypothesis is hard to confirm at a point, so the derived ones are left out of the search."""
        goal = claim if isinstance(claim, Goal) else self.goal.showing(unfold(claim))
        assumed = tuple(h for h in goal.hypotheses if h not in self.path.derived)
        return self.prover.plausible(replace(goal, hypotheses=assumed))

    def via(self, claim: Term, exact: bool = False) -> Theorem | None:
        """The proof through another claim, which gives this one by arithmetic. It may be false, unless `exact`."""
        if not (exact or self.plausible(claim)):
            return None
        reduction = logic.by_lemma(self.goal, indices.tidied(claim))
        left = {indices.key(part) for part in subterms(reduction.subgoals[0].conclusion) if part.op in AGGREGATES}
        spent = {h for h in self.path.derived if not left.issuperset(map(indices.key, aggregates(h)))}
        lean = logic.by_fewer_hypotheses(reduction.subgoals[0], (h for h in self.goal.hypotheses if h not in spent))
        if (rest := leaf(reduction.rest, self.prover)) and (theorem := self.solved(lean.rest)):
            return self.close(reduction.conclude(lean.conclude(theorem), rest))
        return None

    def replacing(self, values: dict[Term, Term], exact: bool = False) -> Theorem | None:
        claim = unfold(substitute(self.claim, values))
        return None if claim is self.claim else self.via(claim, exact)

    def rewriting(self, values: dict[Term, Term]) -> Theorem | None:
        """The proof with each term replaced by its value, by an equation among the hypotheses."""
        self.take(indices.by_rewriting(self.goal, [apply("eq", *pair) for pair in values.items()]))
        return self.carry_on()

    def conclude(self, beyond: bool = True, work: float = LEAF_WORK) -> Theorem | None:
        theorem = leaf(self.goal, self.prover, beyond, work)
        return theorem and self.close(theorem)

    def influence(self, atom: Term, claim: Term | None = None) -> Signs:
        """The signs that the slack's derivative in an atom may have."""
        claim = claim or self.claim
        rate = slope(gap(claim), atom) if claim.op in ("le", "lt") else None
        if rate is None:
            return ANY
        plain = tuple(h for h in self.goal.hypotheses if h.op in ("le", "lt") and len(ground(h)) < 12)
        signs = translate(Goal(self.goal.scope, plain, le(0, unfold(rate))))
        self.prover.spend(1)
        return signs.ring.sign(signs.ratio(unfold(rate)))


def relevant(goal: Goal, hypotheses: Iterable[Term]) -> list[Term]:
    """The hypotheses on values whose sums, extrema and means are linked to the conclusion's."""
    plain = [h for h in hypotheses if all(part.op not in ("all", "surely") for part in ground(h))]
    if goal.conclusion is FALSE:
        return plain
    own = {h: {indices.key(atom) for atom in aggregates(h)} for h in (goal.conclusion, *plain)}
    letters = {part for part in ground(goal.conclusion) if part.op in ("at", "entry") or part.op == "var"}
    reached = set(own[goal.conclusion])
    for _ in range(3):
        reached.update(*(own[h] for h in plain if own[h] & reached or (len(own[h]) == 1 and letters & {*ground(h)})))
    return [h for h in plain if not own[h] or own[h] & reached]


def leaf(goal: Goal, prover: Prover, beyond: bool = True, work: float = LEAF_WORK) -> Theorem | None:
    """A proof in which each sum, extremum and mean is just a number: by arithmetic, or if `beyond` by other methods."""
    derivation = Derivation(goal, prover)
    generals = [h for h in goal.hypotheses if h.op == "all"]
    if generals or goal.scope.sequences:
        derivation.take(logic.by_fewer_hypotheses(goal, [*relevant(goal, goal.hypotheses), *generals]))
        derivation.take(instantiated(derivation.goal, unfold=True))
        derivation.take(indices.by_simplifying(derivation.goal))
    derivation.take(logic.by_fewer_hypotheses(derivation.goal, relevant(goal, derivation.goal.hypotheses)))
    if (theorem := derivation.finish(work=work)) or not beyond or prover.left < 2 * SIGN_WORK:
        return theorem
    read = [goal.conclusion, *(h for h in derivation.goal.hypotheses if not of_kind(goal.conclusion, "sum"))]
    outer = {part.op for term in read for part in ground(term) if part.op != "pow" or part.args[1].op != "num"}
    methods = [name for name, needs in BEYOND.items() if not outer.isdisjoint(needs)]
    return derivation.finish(("scalar", *methods), 2 * work) if methods else None
