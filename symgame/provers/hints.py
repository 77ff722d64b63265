"""The proof of one step, with the user's hints: lemmas to cite, invariants to prove first, and cases to split on.

A hint that fails is left out. Where the strategy alone fails, it is run again with the lemmas that bear on the step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from itertools import takewhile

from symgame.core.almost_sure import claimed
from symgame.core.chance import needs_a_space, surely
from symgame.core.citation import Value, with_namesakes
from symgame.core.claim import Claim, Goal, Hint, OpenRound, Statement
from symgame.core.duties import in_full
from symgame.core.rates import is_explicit
from symgame.core.terms import TRUE, Term, conjunction, conjuncts, forall, implication, substitute, subterms
from symgame.core.types import Type, for_every
from symgame.kernel import logic
from symgame.kernel.induction import by_induction
from symgame.kernel.steps import by_assuming, step_goal
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.features import features, operators
from symgame.provers.prover import Prover
from symgame.search import CounterexampleSearch, refutes
from symgame.tactics import BUDGET, FAILURES, Context, Effort, GaveUp, Proof, Tactic, auto, lemmas
from symgame.tactics.lemmas import Lemma, WithLemmas

Plan = Callable[[Prover, Goal], Theorem]
"""A way to prove a step, from one who knows why it holds."""

RETRY_SHARE = 0.5  # of a step's work, on top of it, for the run with lemmas and for each conjecture
SHORT_SHARE = 0.2  # for the try before the normal form or the conjectures
MOST_OPEN_ROUNDS = 12


@dataclass
class _Groundwork:
    """What the hints establish. Each theorem's hypotheses are the givens and the conclusions before it."""

    goal: Goal
    theorems: list[Theorem] = field(default_factory=list)
    stated: list[Term] = field(default_factory=list)  # the invariants that were proved, without their duties
    triggered: list[Lemma] = field(default_factory=list)  # cited with no values, to apply where their triggers match
    unused: dict[Hint, str] = field(default_factory=dict)  # each with why it was left out
    open_rounds: list[OpenRound] = field(default_factory=list)  # of the invariants that failed

    def add(self, theorem: Theorem) -> None:
        self.theorems.append(theorem)
        self.goal = self.goal.assuming(theorem.goal.conclusion)

    def add_invariant(self, theorem: Theorem) -> None:
        self.stated.append(conjuncts(theorem.goal.conclusion)[-1])
        self.add(theorem)


def prove_step(
    claim: Claim, step: Statement, proved: Iterable[Statement], prover: Prover, plan: Plan | None = None
) -> Theorem:
    """A proof of a step, from those that are `proved` and the claim's hints; or `GaveUp`."""
    groundwork = _groundwork(claim) if claim.hints else _Groundwork(claim.goal())
    proof = Proof(step_goal(claim, step, proved), prover)
    for theorem in (*groundwork.theorems, *_assumed_before(claim, step)):
        proof = proof.using(theorem)

    with_lemmas = partial(_with_or_without_lemmas, cited=groundwork.triggered)

    def by_cases(goal: Goal, splits: list[Term]) -> Theorem:
        if not splits:
            if plan:
                return plan(prover, goal)
            stated = groundwork.stated
            theorem = _from_invariants(goal, prover, stated) if stated else _by_guessed_invariants(goal, prover)
            return theorem or _in_any_form(goal, prover, with_lemmas)
        cases = logic.by_cases(goal, splits[0])
        prover.left += BUDGET / 2
        return cases.conclude(*(by_cases(case, splits[1:]) for case in cases.subgoals))

    proof = proof.by(logic.unchanged)  # so that a plan's theorem is checked against the goal
    theorem = proof.close(by_cases(proof.goal, [hint.condition for hint in claim.hints if hint.kind == "cases"]))
    if any(part.op == "integrable" for part in subterms(step.meaning)) and theorem.has_caveat:
        raise GaveUp("an expectation may be finite although its parts are not")
    return theorem


def _assumed_before(claim: Claim, step: Statement) -> list[Theorem]:
    earlier = takewhile(lambda k: claim.steps[k] != step, range(len(claim.steps)))
    return [theorem for k in earlier if claim.steps[k].assumed and (theorem := _proved_step(claim, k))]


def _if_unrefuted(claim: Claim, step: Statement) -> Theorem | None:
    """An assumed step, unless a search finds it false or undefined."""
    hypotheses = (*claim.setting, *(given.meaning for given in claim.givens))
    search = CounterexampleSearch(Goal(claim.scope, hypotheses, step.meaning))
    for stage in (search.quick, search.sample, search.deep):
        if stage().false or search.evidence.undefined:
            return None
    return by_assuming(claim, step).conclude()


def unused_hints(claim: Claim) -> list[str]:
    """Why each hint that was left out failed."""
    return list(_groundwork(claim).unused.values()) if claim.hints else []


def first_unused_hint(claim: Claim) -> int:
    """How many hints stand above the first that was left out."""
    unused = _groundwork(claim).unused
    return next((k for k, hint in enumerate(claim.hints) if hint in unused), len(claim.hints))


def open_rounds(claim: Claim, prover: Context) -> tuple[OpenRound, ...]:
    """The smallest goals about one round that stayed open: first for the invariants, and then for the step."""
    noted = (_groundwork(claim).open_rounds if claim.hints else [], prover.open_rounds)
    in_order = [each for some in noted for each in sorted(some, key=_size)]
    distinct: dict[Term, OpenRound] = {}
    for each in in_order:
        distinct.setdefault(each.goal.conclusion, each)
    return tuple(distinct.values())[:MOST_OPEN_ROUNDS]


def _size(left_open: OpenRound) -> tuple[int, int]:
    return len(left_open.goal.conclusion.free), len(str(left_open.goal.conclusion))


def _from_invariants(goal: Goal, prover: Context, stated: list[Term]) -> Theorem | None:
    """A step from the last round of its invariants. This has work of its own, so the other methods lose none."""
    if not any(invariant.op == "all" for invariant in stated):
        return None

    from symgame.provers.rounds.tactic import from_last_means, from_last_round

    tactic = from_last_means if goal.scope.random else from_last_round
    return _aside("last round", partial(tactic, stated=stated), goal, prover.branch(prover.left))


def _by_guessed_invariants(goal: Goal, prover: Context) -> Theorem | None:
    """With the invariants that a textbook would state, each as if it were a hint. The step first gets a short try."""
    if goal.scope.random or not (goal.scope.sequences or any(h.op == "all" for h in goal.hypotheses)):
        return None

    from symgame.provers.rounds.guesses import guessed_invariants

    guesses = guessed_invariants(goal.showing(conjuncts(goal.conclusion)[-1]))
    return (_briefly(goal, prover) or _with_guesses(goal, guesses, prover)) if guesses else None


def _with_guesses(goal: Goal, guesses: list[Term], prover: Context) -> Theorem | None:
    """A guess that survives a search is likely to do, so all but a brief attempt gives it the work of a hint."""
    work, allowed = _Groundwork(goal), BUDGET if prover.left > Effort.SEARCH else prover.left
    for guess in guesses:
        is_false = prover.refutes(work.goal.showing(guess))
        if is_false or not (theorem := _by_induction(work, guess, prover.branch(allowed))):
            return None
        work.add_invariant(theorem)
    proof = reduce(Proof.using, work.theorems, Proof(goal, prover))
    theorem = _from_invariants(proof.goal, prover.branch(allowed), work.stated) or _briefly(proof.goal, prover)
    return theorem and proof.close(theorem)


def _aside(name: str, tactic: Tactic, goal: Goal, prover: Context) -> Theorem | None:
    """An attempt on rounds that stand alone. One that stays open is not in the user's names, so it is no advice."""
    prover.open_rounds = []
    with suppress(*FAILURES):
        return prover.run(name, tactic, goal)
    return None


def _in_any_form(goal: Goal, prover: Context, then: Tactic) -> Theorem:
    """A step about sums or sequences is proved in its normal form, and failing that as it is written.

    One that has another form first gets a short try as it is, since a proof in the user's own terms reads best.
    """
    if goal.scope.random or not any(
        features(term) & {"fold", "limit"} or "at" in operators(term) for term in _terms(goal)
    ):
        return then(goal, prover)

    from symgame.provers.induction.obstacles import would_finish
    from symgame.provers.restating import restated

    work = prover.left
    if not (in_normal_form := restated(goal, prover.branch(work), then)):
        return then(goal, prover)
    try:
        return _briefly(goal, prover) or in_normal_form(goal, prover.branch(work))
    except FAILURES as failure:
        prover.left *= RETRY_SHARE
        if not would_finish(failure):
            return then(goal, prover)
        with suppress(*FAILURES):
            return then(goal, prover)
        raise


def _terms(goal: Goal) -> list[Term]:
    return [goal.conclusion, *(h for h in goal.hypotheses if h.op == "eq")]


def _briefly(goal: Goal, prover: Context) -> Theorem | None:
    return prover.branch(prover.left).attempt(goal, work=SHORT_SHARE * prover.left)


def _with_or_without_lemmas(goal: Goal, prover: Context, cited: list[Lemma]) -> Theorem:
    """Most steps need no lemma that the provers do not cite themselves, so the library is read only on a failure."""
    work = RETRY_SHARE * prover.left
    if goal.scope.sequences and not goal.scope.random:
        with suppress(*FAILURES):
            return _by_conjectures(goal, prover)
    try:
        return prover.prove(goal)
    except GaveUp:
        strategy = WithLemmas(prover.strategy, [*cited, *lemmas.library()])
        if strategy.bears_on(goal):
            with suppress(GaveUp):
                return strategy.prove(goal, prover, work)
        raise


def _by_conjectures(goal: Goal, prover: Context) -> Theorem:
    """With the guesses about the step's recursions that can be proved, each as if it were an `invariant`.

    A step that has such guesses first gets a short try without them.
    """
    from symgame.provers.conjectures import conjectures, first_horizon

    work, guesses = prover.left, conjectures(goal)
    if guesses and (theorem := _briefly(goal, prover)):
        return theorem
    proof = Proof(goal, prover.branch(work))
    for guess in (guess for guess in guesses if not prover.refutes(goal.showing(guess))):
        if theorem := _invariant(proof.goal, guess, prover.branch(RETRY_SHARE * work)):
            proof = proof.using(theorem)
    if not proof.steps:
        raise GaveUp("no conjecture was proved")
    is_first = first_horizon(goal)
    return proof.settle(logic.by_cases(proof.goal, is_first)) if is_first else proof.finish()


@lru_cache(maxsize=64)
def _groundwork(claim: Claim) -> _Groundwork:
    work = _Groundwork(claim.goal())
    failed: list[Hint] = []  # invariants may hold only together
    for hint in claim.hints:
        if hint.lemma:
            try:
                _cite(work, hint, hint.lemma)
            except FAILURES as error:
                work.unused[hint] = f"the hint '{hint.text}' was left out ({error})"
        elif hint.kind == "invariant":
            failed = _establish(work, hint, failed)
    work.unused |= {hint: f"the hint '{hint.text}' was not proved, so it was left out" for hint in failed}
    return work


def _establish(work: _Groundwork, hint: Hint, failed: list[Hint]) -> list[Hint]:
    """Prove an invariant alone, or together with those that failed before it. It returns those that are left."""
    prover = Prover(refutes=refutes)
    with suppress(*FAILURES):
        work.add_invariant(_by_induction(work, hint.condition, prover) or _with_library(work, hint.condition, prover))
        return failed
    work.open_rounds += prover.open_rounds
    with suppress(*FAILURES):
        work.add_invariant(_jointly(work.goal, [*failed, hint]))
        return []
    return [*failed, hint]


def _by_induction(work: _Groundwork, condition: Term, prover: Context) -> Theorem | None:
    """Each method has work of its own. The search for an induction goes first, unless there is a table or a sum."""
    from symgame.provers.rounds.tactic import by_rounds, suits_rounds

    def round_by_round() -> Theorem | None:
        if condition.op != "all" or work.goal.scope.random:
            return None
        tactic = partial(by_rounds, stated=work.stated)
        return _aside("rounds", tactic, _asking(work.goal, condition), prover.branch(allowed))

    allowed = prover.left
    methods: list[Callable[[], Theorem | None]] = [partial(_invariant, work.goal, condition, prover), round_by_round]
    found = (method() for method in (methods[::-1] if suits_rounds(work.goal.showing(condition)) else methods))
    return next(filter(None, found), None)


def _asking(goal: Goal, condition: Term) -> Goal:
    """That a condition is defined and true."""
    return goal.showing(claimed(in_full(condition, goal.scope), goal.scope, goal.hypotheses))


def _invariant(goal: Goal, condition: Term, prover: Context) -> Theorem | None:
    work = prover.left
    with suppress(GaveUp):
        return _in_any_form(_asking(goal, condition), prover, auto)
    return _with_its_definedness(goal, condition, prover, work / 2)


def _with_library(work: _Groundwork, condition: Term, prover: Context) -> Theorem:
    """An invariant may need the conjectures and the lemmas that a step has."""
    goal, prover = _asking(work.goal, condition), prover.renewed(RETRY_SHARE * BUDGET)
    if prover.refutes(goal):
        raise GaveUp("the invariant is false", goal)
    return _with_or_without_lemmas(goal, prover, work.triggered)


def _with_its_definedness(goal: Goal, invariant: Term, prover: Context, work: float) -> Theorem | None:
    """One induction on "defined and true", for a recursion whose next entry exists only because the invariant holds."""
    if invariant.op != "all" or not goal.scope.depends(invariant.free) & goal.scope.recursions.keys():
        return None
    joint = goal.showing(forall(invariant.index, *invariant.ends, in_full(invariant.body, goal.scope)))
    for backward in (False, True):
        with suppress(GaveUp, Refused):
            return prover.renewed(work).discharge(by_induction(joint, backward))
    return None


def _jointly(goal: Goal, invariants: list[Hint]) -> Theorem:
    first, *others = [hint.condition for hint in invariants]
    if not others or any(term.op != "all" or term.args[:3] != first.args[:3] for term in (first, *others)):
        raise GaveUp("the invariants have different ranges")
    joint = forall(first.index, *first.ends, conjunction(*(term.body for term in (first, *others))))
    return Prover().prove(goal.showing(in_full(joint, goal.scope)))


def _cite(work: _Groundwork, hint: Hint, claim: Claim) -> None:
    goal, prover = work.goal, Prover()  # the steps have one premise, which the prover remembers
    for lemma in [lemmas.named(claim.name)] if hint.cites_a_fact else _steps_as_lemmas(claim):
        if claim.triggers and not hint.values and hint.condition is TRUE:
            work.triggered.append(lemma)
        else:
            work.add(_at_values(goal, hint, lemma, prover.renewed(BUDGET)))


def _steps_as_lemmas(claim: Claim) -> Iterator[Lemma]:
    for k in range(len(claim.steps)):
        theorem = _proved_step(claim, k)
        if theorem is None:
            raise GaveUp("that claim is not proved")
        yield Lemma(claim.name, claim, theorem)


@lru_cache(maxsize=256)
def _proved_step(claim: Claim, k: int) -> Theorem | None:
    """A theorem of one step from the givens alone. Its proof may use the steps before it."""
    if not is_explicit(claim.steps[k]):
        return None
    if claim.steps[k].assumed:
        return _if_unrefuted(claim, claim.steps[k])
    proof = Proof(step_goal(claim, claim.steps[k]), Prover())
    for earlier in (_proved_step(claim, j) for j in range(k)):
        if earlier is None:
            return None
        proof = proof.using(earlier)
    try:
        return proof.using(prove_step(claim, claim.steps[k], claim.steps[:k], Prover())).finish()
    except GaveUp:
        return None


def _at_values(goal: Goal, hint: Hint, lemma: Lemma, prover: Prover) -> Theorem:
    """The lemma's conclusion at the hint's values, for every index of its loops that meets its condition."""
    inside, generic = goal, {}
    for index, _, _ in hint.loops:
        inside, generic[index] = inside.with_variable(index.name, index.sort)
    values = {name: _substituted(value, generic) for name, value in hint.values}
    if hint.cites_a_fact:
        values = with_namesakes(lemma.claim.scope, inside.scope, values)
    found = lemmas.instance(lemma, inside, values)
    is_sure = needs_a_space(goal.scope) and not lemma.claim.scope.random and goal.scope.is_random(found.conclusion)
    statement = surely(goal.scope, found.conclusion) if is_sure else found.conclusion
    if hint.condition is not TRUE:
        statement = implication(substitute(hint.condition, generic), statement)
    for index, first, last in reversed(hint.loops):
        domain = Type("", index.sort, substitute(first, generic), substitute(last, generic))
        statement = for_every(generic[index], domain, statement)
    proof = Proof(goal.showing(statement), prover)
    for _ in hint.loops:
        proof = proof.by(logic.forall_intro)
    if hint.condition is not TRUE:
        proof = proof.by(logic.or_intro)
    try:
        return proof.apply((found.applied_surely if is_sure else found.applied)(proof.goal), _however_spelt).finish()
    except GaveUp as error:
        raise GaveUp(f"its hypothesis {error.goal.conclusion} was not proved" if error.goal else str(error)) from None


def _however_spelt(goal: Goal, prover: Context) -> Theorem:
    return _briefly(goal, prover) or _in_any_form(goal, prover, auto)


def _substituted(value: Value, generic: dict[Term, Term]) -> Value:
    if isinstance(value, Term):
        return substitute(value, generic)
    *indices, entry = value
    return (*indices, substitute(entry, {old: new for old, new in generic.items() if old not in indices}))
