"""A claim as every reader leaves it, and the goals that its steps become."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

from symgame.core.almost_sure import as_hypothesis, finiteness
from symgame.core.duties import defined, finite_suprema, in_full
from symgame.core.normal import apart, bound_names, unfold
from symgame.core.printing import statement_text
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import (
    OO,
    TRUE,
    Sort,
    Term,
    conjunction,
    conjuncts,
    forall,
    fresh_name,
    is_integer,
    spelling,
)
from symgame.core.types import type_of_sort
from symgame.errors import Place

STATUSES = ("refuted", "vacuous", "conditional", "unknown", "tested", "assumed", "proved")  # worst first


@record
class Goal:
    """At every value of the scope's names, the hypotheses imply the conclusion.

    The terms are unfolded, and are read in the total logic of `duties`. The types are part of the scope: a rule
    gets them from `Scope.declarations` or `types`, and they are not repeated among the hypotheses.
    """

    scope: Scope
    hypotheses: tuple[Term, ...]
    conclusion: Term

    def assuming(self, *conditions: Term) -> Goal:
        added = [part for condition in conditions for part in conjuncts(condition)]
        return Goal(self.scope, tuple(dict.fromkeys((*self.hypotheses, *added))), self.conclusion)

    def showing(self, conclusion: Term) -> Goal:
        return Goal(self.scope, self.hypotheses, conclusion)

    @property
    def types(self) -> tuple[Term, ...]:
        """The declared types, as formulas."""
        return self.scope.types

    def with_variable(self, hint: str, sort: Sort) -> tuple[Goal, Term]:
        """The same goal with one more name, about which nothing is known, and that name."""
        declaration = Declaration(fresh_name(spelling(hint), self.scope.names), type_of_sort(sort))
        return replace(self, scope=self.scope.declaring(declaration)), declaration.term()

    def __str__(self) -> str:
        lines = [*map(str, self.scope.declarations), *(f"given {statement_text(h)}" for h in self.hypotheses)]
        return "\n".join([*lines, f"show {statement_text(self.conclusion)}"])


@record
class OpenRound:
    """A goal about a few entries that stayed open. `previous` is an induction's hypothesis."""

    goal: Goal
    previous: Term | None


@record
class Statement:
    """A `given`, a `find` or one link of a `show`: the term with its `def` names, and how the user wrote it."""

    term: Term
    text: str
    place: Place = Place()
    chain: int = 0  # links of one `show` share this number
    skipped: str = ""  # why a step of a paper could not be read; its term then means nothing
    rivals: tuple[Term, ...] = ()  # other plausible readings of a paper's step; it fails only if they all do
    assumed: bool = False  # a step that is taken from elsewhere, and need not be proved
    orders: tuple[Statement, ...] = ()  # the readings of a paper's step with hidden constants, strongest first
    excuse: str = ""  # why a step that fails may be right; with rivals, only if one of them holds

    @property
    def meaning(self) -> Term:
        return unfold(self.term)

    @property
    def body(self) -> Term:
        """The term as written, inside any closing `for`."""
        term = self.term
        while term.op in ("all", "def"):
            term = term.body if term.op == "all" else term.args[0]
        return term

    def apart(self, names: frozenset[str]) -> Statement:
        """The same statement, with no bound variable that is spelled like one of these names."""
        if bound_names(self.term).isdisjoint(names) and not self.rivals:
            return self
        return replace(self, term=apart(self.term, names), rivals=tuple(apart(term, names) for term in self.rivals))


@record
class Hint:
    """Help for the provers. It is checked, never assumed.

    An `invariant` is a `condition` to prove first, and `cases` one to split on. `use` cites a `lemma`, with `values`
    for some of its names; `loops` holds the index and the two closed ends of each `for` after it, and `condition` its
    filters. The value of a sequence or a function is a tuple: its bound variables, and then the term in them. The
    lemma of a hint that `cites_a_fact` is in the library under its name, so it is not proved again.
    """

    kind: str
    text: str
    condition: Term = TRUE
    lemma: Claim | None = None
    values: tuple[tuple[str, Term | tuple[Term, ...]], ...] = ()
    loops: tuple[tuple[Term, Term, Term], ...] = ()
    cites_a_fact: bool = False


@dataclass(frozen=True, eq=False)
class Claim:
    """Declarations, hypotheses, and the steps or closed forms that are asked for.

    No statement or rule in a claim binds one of the claim's names: making the claim renames any that would. So a
    term from the scope, such as the end of a sequence, can go under any of their binders and is never captured.
    """

    name: str = "claim"
    scope: Scope = Scope()
    givens: tuple[Statement, ...] = ()
    steps: tuple[Statement, ...] = ()
    finds: tuple[Statement, ...] = ()
    expect: str | None = None
    place: Place = Place()
    hints: tuple[Hint, ...] = ()
    definitions: tuple[str, ...] = ()  # the `def` lines as typed, for a reader
    written: tuple[Term, ...] = ()  # their right sides with the `def` names in them, for an explanation
    triggers: tuple[tuple[Term, ...], ...] = ()  # as a lemma, it applies where all the patterns of one line occur

    def __post_init__(self) -> None:
        object.__setattr__(self, "scope", self.scope.apart())
        for part in ("givens", "steps", "finds"):
            object.__setattr__(self, part, tuple(s.apart(self.scope.names) for s in getattr(self, part)))
        if self.scope.random:
            sure = tuple(replace(given, term=as_hypothesis(given.term, self.scope)) for given in self.givens)
            object.__setattr__(self, "givens", sure)

    def __hash__(self) -> int:
        return hash((self.name, self.givens, self.steps))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Claim) and _same_claim(self, other, set())

    @cached_property
    def setting(self) -> tuple[Term, ...]:
        """What the declarations take for granted: that their parameters are defined and make sense."""
        conditions = []
        for declaration in self.scope.declarations:
            conditions += [defined(term, self.scope) for term in declaration.parameters]
            conditions += [is_integer(end) for ends in declaration.ranges for end in ends if end is not OO]
            conditions.append(unfold(declaration.type.has_values))
        if self.scope.random:
            hinted = (unfold(hint.condition) for hint in self.hints if hint.kind != "use")
            steps = [*(step.meaning for step in self.steps), *hinted]
            conditions.append(finiteness(self.scope, [given.meaning for given in self.givens], steps))
        return conjuncts(unfold(conjunction(*conditions)))

    @cached_property
    def suprema(self) -> tuple[Term, ...]:
        """As in a paper, each inf or sup over a declared set that is written in the claim is taken to be finite.

        Only proofs need this. The sets of a point are finite, and there it would hide an objective that is undefined.
        """
        conditions = [finite_suprema(s.meaning, self.scope) for s in (*self.givens, *self.steps)]
        for rule in (rule for sequence in self.scope.sequences for rule in sequence.rules):
            condition = finite_suprema(rule.body, self.scope)
            for index, ends in reversed(list(zip(rule.indices, rule.ranges))):
                condition = forall(index, *ends, condition)
            conditions.append(condition)
        return conjuncts(unfold(conjunction(*conditions)))

    def assuming(self, *conditions: Term) -> Claim:
        """The claim with more givens."""
        return replace(self, givens=(*self.givens, *(Statement(c, statement_text(c)) for c in conditions)))

    def goal(self, conclusion: Term = TRUE, givens: int | None = None) -> Goal:
        """The goal that a conclusion holds wherever all the givens, or the first so many, are defined and true."""
        goal = Goal(self.scope, (*self.setting, *self.suprema), conclusion)
        for given in self.givens[:givens]:
            goal = goal.assuming(in_full(given.meaning, self.scope))
        return goal


def _same_claim(a: Claim | None, b: Claim | None, compared: set[tuple[int, int]]) -> bool:
    """Equality that looks at each cited lemma once, however many citations lead to it."""
    if a is b or (id(a), id(b)) in compared:
        return True
    if a is None or b is None:
        return False
    compared.add((id(a), id(b)))
    return (
        all(getattr(a, part.name) == getattr(b, part.name) for part in fields(a) if part.name != "hints")
        and [replace(hint, lemma=None) for hint in a.hints] == [replace(hint, lemma=None) for hint in b.hints]
        and all(_same_claim(ours.lemma, theirs.lemma, compared) for ours, theirs in zip(a.hints, b.hints))
    )
