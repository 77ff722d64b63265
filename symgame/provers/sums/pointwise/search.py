"""A depth-first search that proves a claim through other claims, down to one in which each sum is just a number.

A move takes a `Node`, and returns a proof of its goal or None. Which moves are tried is a parameter, so that the
prover for probability can add its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Concatenate, ParamSpec

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.records import record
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
    substitute,
    subterms,
)
from symgame.kernel import facts, indices, logic
from symgame.kernel.indices import key, tidied
from symgame.kernel.polynomials import ANY, Signs
from symgame.kernel.theorem import Reduction, Theorem
from symgame.kernel.translation import translate
from symgame.provers.features import TRANSCENDENTAL
from symgame.provers.instances import instantiated
from symgame.provers.sums.lemmas import MAIN_SHARE
from symgame.provers.sums.linear import difference, normal_form, partial_derivative
from symgame.provers.sums.reading import aggregates, aggregates_of, is_known, mentions, outer, places_in_range
from symgame.tactics import Context, Effort, GaveUp, Proof, Tactic, arithmetic, attempt, linked
from symgame.tactics.logic import introduction

DEPTH = 8
SMALL_HYPOTHESIS = 12  # subterms; a larger one is not asked for the sign of a coefficient
AGGREGATES = FOLDS | {"E"}
PROVERS_FOR = {"convex": {"call", "conj", "norm", "matmul"}, "transcendental": TRANSCENDENTAL | {"pow"}}

Move = Callable[["Node"], Theorem | None]
Moves = Callable[["Node"], Iterable[Move]]
Choices = ParamSpec("Choices")


@record
class Path:
    """How a goal was reached."""

    moves: Moves
    depth: int = DEPTH  # how many more times it may lead to another goal
    claims: tuple[Term, ...] = ()  # those on the way to it, to which it may not lead back
    frozen: frozenset[Term] = frozenset()  # the keys of the sums and expectations that are mere numbers here
    derived: frozenset[Term] = frozenset()  # the hypotheses that follow from the others


def search(goal: Goal, context: Context, moves: Moves) -> Theorem:
    """Prove a goal by a search with these moves."""
    side_conditions = conjuncts(unfold(defined(goal.conclusion, goal.scope)))
    node = Node(Proof(goal, context), Path(moves, derived=frozenset(map(tidied, side_conditions))))
    node.simplify()
    if theorem := _solve(node.goal, context, node.path):
        return node.proof.close(theorem)
    raise GaveUp("no inequality at a single index or outcome adds up to it", goal)


def _solve(goal: Goal, context: Context, path: Path) -> Theorem | None:
    context.spend(0.5)
    claim = goal.conclusion
    if is_known(goal, claim):
        return Proof(goal, context).simplified().finish(arithmetic)
    is_hard_disjunction = claim.op == "or" and (aggregates(claim) or mentions(claim, "log"))
    if claim.op in ("and", "iff", "all", "surely") or is_hard_disjunction:
        step = introduction(goal)
        parts = list(takewhile(bool, (_solve(part, context, path) for part in step.subgoals)))
        return step.conclude(*filter(None, parts)) if len(parts) == len(step.subgoals) else None
    if claim in path.claims or path.depth < 0:
        return None
    node = Node(Proof(goal, context), replace(path, claims=(*path.claims, claim)))
    node.instantiate()
    return next(filter(None, map(node.tried, path.moves(node))), None)


def _as_tactic(named_after: object, run: Callable[[Goal, Context], Theorem | None]) -> Tactic:
    """A function that returns None where it fails, as a tactic that the trace enters under another's name."""

    def tactic(goal: Goal, context: Context) -> Theorem:
        if theorem := run(goal, context):
            return theorem
        raise GaveUp("it leads to no proof", goal)

    function = named_after.func if isinstance(named_after, partial) else named_after
    tactic.__name__ = getattr(function, "__name__", "move")
    return tactic


class Node:
    """A `Proof` at one place in the search. The methods that return a theorem prove the goal at which it began."""

    def __init__(self, proof: Proof, path: Path) -> None:
        self.proof, self.path = proof, path

    @property
    def goal(self) -> Goal:
        return self.proof.goal

    @property
    def claim(self) -> Term:
        return self.goal.conclusion

    @property
    def context(self) -> Context:
        return self.proof.context

    def at(self, goal: Goal) -> Node:
        """A new node on the same path."""
        return Node(Proof(goal, self.context), self.path)

    def open(self, *ops: str) -> list[Term]:
        """The claim's aggregates that are not frozen: those of these kinds, or all."""
        found = aggregates_of(self.claim, *ops) if ops else aggregates(self.claim)
        return [atom for atom in found if key(atom) not in self.path.frozen]

    def freeze(self, atoms: Iterable[Term]) -> None:
        self.path = replace(self.path, frozen=self.path.frozen.union(map(key, atoms)))

    def normal(self, term: Term) -> Term:
        return normal_form(self.goal, term)

    def rate(self, atom: Term) -> Term | None:
        """The derivative of the claim's slack in an atom."""
        return partial_derivative(difference(self.claim), atom)

    def polarity(self, atom: Term, claim: Term | None = None) -> Signs:
        """The signs that the derivative of an inequality's slack in an atom may have."""
        claim = claim or self.claim
        rate = partial_derivative(difference(claim), atom) if claim.op in ("le", "lt") else None
        if rate is None:
            return ANY
        bounds = [h for h in self.goal.hypotheses if h.op in ("le", "lt")]
        small = tuple(h for h in bounds if len(list(subterms(h, under_binders=False))) < SMALL_HYPOTHESIS)
        signs = translate(Goal(self.goal.scope, small, le(0, unfold(rate))))
        self.context.spend(1)
        return signs.ring.sign(signs.ratio(unfold(rate)))

    def needs_upper_bound(self, atom: Term) -> bool:
        """Whether the claim can only get harder as an atom grows."""
        return 1 not in self.polarity(atom)

    def plausible(self, claim: Term | Goal) -> bool:
        """A sharp hypothesis is hard to confirm at a point, so the derived ones are left out of the search."""
        goal = claim if isinstance(claim, Goal) else self.goal.showing(unfold(claim))
        assumed = tuple(h for h in goal.hypotheses if h not in self.path.derived)
        return self.context.plausible(replace(goal, hypotheses=assumed))

    def tried(
        self,
        move: Callable[Concatenate[Node, Choices], Theorem | None],
        *choices: Choices.args,
        **named: Choices.kwargs,
    ) -> Theorem | None:
        """The proof by a move. One that fails leaves this node as it was."""
        bound = _as_tactic(move, lambda goal, _: move(self.at(goal), *choices, **named))
        return self.closed(attempt(bound, self.goal, self.context, max(Effort.SEARCH, MAIN_SHARE * self.context.left)))

    def closed(self, theorem: Theorem | None) -> Theorem | None:
        return theorem and self.proof.close(theorem)

    def solved(self, goal: Goal, effort: float = Effort.ALL) -> Theorem | None:
        """A proof of another goal, by a search one level down."""
        path = replace(self.path, depth=self.path.depth - 1)
        return attempt(_as_tactic(search, partial(_solve, path=path)), goal, self.context, effort)

    def take(self, step: Reduction) -> None:
        self.proof = self.proof.then(step)

    def derive(self, step: Reduction, *sides: Theorem) -> None:
        """Take a step that only adds what follows from the hypotheses."""
        added = set(step.rest.hypotheses) - set(self.goal.hypotheses)
        self.proof, self.path = self.proof.then(step, *sides), replace(self.path, derived=self.path.derived | added)

    def follow(self, step: Reduction, effort: float = Effort.ALL) -> bool:
        """Derive by a step, if the search proves its other subgoals."""
        sides = []
        for side in step.subgoals[:-1]:
            if not (theorem := self.solved(side, effort)):
                return False
            sides.append(theorem)
        self.derive(step, *sides)
        return True

    def have(self, statement: Term, effort: float = Effort.ALL) -> bool:
        """Add a statement, if the search proves it."""
        return statement in self.goal.hypotheses or self.follow(logic.cut(self.goal, statement), effort)

    def adopt(self, proof: Proof | None) -> bool:
        """Go on with a continuation of this node's proof, if there is one."""
        self.proof = proof or self.proof
        return proof is not None

    def use(self, name: str, **values: facts.Instance) -> list[Term]:
        """Add the steps of a lemma of the library and return them, if its premises can be proved."""
        lemma = facts.fact(name)
        premise, conclusion = facts.instance(lemma, self.goal, values)
        self.context.spend(3)
        if not all(map(self._has_premise, reversed(conjuncts(premise)))):
            return []
        steps = conjuncts(conclusion)[-len(lemma.steps) :]
        cut = logic.cut(self.goal, conjunction(*steps))
        proof = Proof(cut.subgoals[0], self.context).by(logic.by_fewer_hypotheses, conjuncts(premise))
        self.derive(cut, proof.by(facts.with_fact, name, **values).simplified().finish(arithmetic))
        return list(steps)

    def _has_premise(self, premise: Term) -> bool:
        """An identity of exponentials needs nothing of the sums in it."""
        if premise.op != "eq" or premise.right.op not in ("exp", "log"):
            return self.have(premise, Effort.QUICK)
        cut = logic.cut(self.goal, premise)
        if theorem := as_numbers(cut.subgoals[0], self.context):
            self.derive(cut, theorem)
        return theorem is not None

    def instantiate(self) -> None:
        """Apply each universal hypothesis about the claim's sequences at the indices that the claim reads."""
        read, names = _indices_read(self.claim)
        done: set[Term] = set()
        for _ in range(2 if read else 0):
            known = [h for h in (*self.goal.hypotheses, *self.goal.types) if h.op == "all"]
            generals = [h for h in known if h not in done and h.free & names]
            done.update(generals)
            if pairs := places_in_range(self.goal, generals, read):
                self.derive(logic.with_instances(self.goal, pairs))
                self.simplify()

    def simplify(self) -> None:
        """Drop the guards that plainly hold, unless that would leave no claim to work on."""
        self.context.spend(0.05 * len(self.goal.hypotheses))
        simpler = self.proof.simplified()
        if simpler.goal.conclusion not in (TRUE, FALSE):
            self.proof = simpler

    def carry_on(self) -> Theorem | None:
        return self.closed(self.solved(self.goal))

    def via(self, claim: Term, exact: bool = False) -> Theorem | None:
        """The proof through another claim, which gives this one by arithmetic. It may be false, unless `exact`."""
        if not (exact or self.plausible(claim)):
            return None
        cut = logic.cut(self.goal, tidied(claim))
        remaining = {key(part) for part in subterms(cut.subgoals[0].conclusion) if part.op in AGGREGATES}
        spent = {h for h in self.path.derived if not remaining.issuperset(map(key, aggregates(h)))}
        lean = Proof(cut.subgoals[0], self.context).keeping(lambda h: h not in spent)
        if (rest := as_numbers(cut.rest, self.context)) and (theorem := self.solved(lean.goal)):
            return self.closed(cut.conclude(lean.close(theorem), rest))
        return None

    def replacing(self, values: dict[Term, Term], exact: bool = False) -> Theorem | None:
        """The proof `via` the claim with a bound in place of each of these terms."""
        claim = unfold(substitute(self.claim, values))
        return None if claim is self.claim else self.via(claim, exact)

    def rewriting(self, values: dict[Term, Term]) -> Theorem | None:
        """The proof with each term replaced by its value, by an equation among the hypotheses."""
        self.take(indices.by_rewriting(self.goal, [apply("eq", *pair) for pair in values.items()]))
        return self.carry_on()

    def conclude(self, other_provers: bool = True) -> Theorem | None:
        return self.closed(as_numbers(self.goal, self.context, other_provers))


def _indices_read(claim: Term) -> tuple[list[Term], frozenset[str]]:
    """The free indices of a claim's entries, and the names of what they index."""
    entries = [part for part in subterms(claim) if part.op in ("at", "entry")]
    read = [k for entry in entries for k in entry.args if k.sort == INT and k.free and k.free <= claim.free]
    read += [k for entry in entries if entry.op == "at" and entry.is_matrix for k in entry.args if not k.free]
    names = frozenset().union(*(entry.free for entry in entries))
    return list(dict.fromkeys(read)), names.difference(*(k.free for k in read))


def linked_by_aggregates(goal: Goal, conclusion: Term) -> list[Term]:
    """The hypotheses on values that have no aggregate, or whose aggregates are linked to those of a conclusion."""
    hypotheses = [h for h in goal.hypotheses if not outer(h, "all", "surely")]
    if conclusion is FALSE:
        return hypotheses
    leaves = {part for part in subterms(conclusion, under_binders=False) if part.op in ("at", "entry", "var")}

    def atoms(condition: Term) -> list[Term]:
        """A hypothesis that compares one aggregate with a name or an entry of the conclusion is linked to it too."""
        own = set(map(key, aggregates(condition)))
        is_near = len(own) == 1 and not leaves.isdisjoint(subterms(condition, under_binders=False))
        return [*own, conclusion] if is_near or condition is conclusion else [*own]

    found = set(linked(conclusion, hypotheses, atoms))
    return [h for h in hypotheses if h in found or not aggregates(h)]


def as_numbers(
    goal: Goal, context: Context, other_provers: bool = True, effort: float = Effort.QUICK
) -> Theorem | None:
    """A proof in which each aggregate is just a number: by arithmetic, or else by the other provers that suit."""
    proof = Proof(goal, context)
    generals = [h for h in goal.hypotheses if h.op == "all"]
    if generals or goal.scope.sequences:
        proof = proof.by(logic.by_fewer_hypotheses, [*linked_by_aggregates(goal, goal.conclusion), *generals])
        proof = proof.by(instantiated, unfold=True).simplified()
    proof = proof.by(logic.by_fewer_hypotheses, linked_by_aggregates(proof.goal, goal.conclusion))
    theorem = context.attempt(proof.goal, ("scalar",), effort)
    if not theorem and other_provers and context.left >= 2 * Effort.GLANCE:
        provers = _provers_for(goal.conclusion, proof.goal.hypotheses)
        theorem = context.attempt(proof.goal, ("scalar", *provers), 2 * effort) if provers else None
    return theorem and proof.close(theorem)


def _provers_for(conclusion: Term, hypotheses: tuple[Term, ...]) -> list[str]:
    read = (conclusion,) if aggregates_of(conclusion, "sum", "max_of") else (conclusion, *hypotheses)
    parts = subterms(*read, under_binders=False)
    ops = {part.op for part in parts if part.op != "pow" or part.exponent.op != "num"}
    return [name for name, needs in PROVERS_FOR.items() if not ops.isdisjoint(needs)]
