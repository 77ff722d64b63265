"""A theorem's tree, cut down to the statements that a reader needs.

Only the shape of each step is read, so a new rule or prover needs nothing here. A step's last subgoal is the rest of
the proof. The other subgoals are lemmas, and the hypotheses that it adds to the last one are the facts that it cites.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from symgame.core.chance import MEANS
from symgame.core.claim import Goal
from symgame.core.matching import match
from symgame.core.normal import canonical
from symgame.core.remarks import Caveat, Finding, Phrase, Use, Wording
from symgame.core.terms import FALSE, TRUE, ZERO, Term, apply, conjunction, conjuncts, disjunction, negation, subterms
from symgame.explanation.places import Place, is_a_part, is_a_split
from symgame.explanation.questions import SIDE_CONDITIONS, follows, gist
from symgame.explanation.tidying import denial
from symgame.kernel.indices import known
from symgame.kernel.theorem import Reduction, Theorem
from symgame.library import fact_title

ALGEBRA, GIVEN, SQUARES = ("algebra",), ("the hypotheses",), ("the signs of its terms",)
INDUCTIVE, CONTRADICTION = ("the inductive hypothesis",), ("contradiction",)
MATRIX_ALGEBRA = ("matrix algebra",)
EXPECTATIONS, LOGARITHMS = ("the rules of expectation",), ("the laws of exp and log",)
PHRASES = {
    "real arithmetic": "algebra",
    "ball arithmetic": "interval arithmetic",
    "exact evaluation": "algebra",
    "coordinates": "writing out the coordinates",
    "eigenvalues": "comparing eigenvalues",
    "expectations": "the rules of expectation",
    "extrema": "the definition of the extremum",
    "inner products": "expanding the inner products",
    "laws of exp and log": "the laws of exp and log",
    "matrix rewriting": "matrix algebra",
    "Hermitian squares": "matrix algebra",
    "means": "the rules of expectation",
    "sign of a derivative": "the sign of a derivative",
    "sub-Gaussian": "the definition of a sub-Gaussian variable",
    "sum of squares": "a sum of squares",
    "term by term": "comparing term by term",
    "union bound": "the union bound",
    "integral test": "comparison with an integral",
}
"""What follows "by" for a method, where that is not its name."""

WITH_A_PREMISE = (
    "term by term",
    "laws of exp and log",
    "ball arithmetic",
)  # their one subgoal is no new form of the goal
ROUTINE_PREMISES = ("", "convexity", "coordinates", "optimality")  # methods whose short premises go without saying

MOST_FACTS = 3  # that one step may add and still have each printed; of more, only those that are known to be used
MOST_TRIED = 16  # hypotheses that are taken away one by one, to see which a step of arithmetic needs
SHORT = 45  # characters of a statement that needs no line, if algebra alone proves it
DEEPEST = 6  # lemmas inside lemmas


@dataclass(eq=False)
class Support:
    """The methods and the earlier statements from which a statement follows."""

    phrases: list[Phrase] = field(default_factory=list)
    lemmas: list[Lemma] = field(default_factory=list)
    sums: list[dict[Lemma, Term]] = field(default_factory=list)  # lemmas that are added up, with their weights
    proved_first: list[Lemma] = field(default_factory=list)  # lemmas to cite here unless a deeper line cites them

    def absorb(self, other: Support) -> None:
        self.phrases += other.phrases
        self.lemmas += other.lemmas
        self.sums += other.sums
        self.proved_first += other.proved_first

    def is_routine(self, earlier: Collection[Lemma]) -> bool:
        """Whether it is mere algebra on these lemmas."""
        is_plain = all(phrase == ALGEBRA or "monotonicity" in str(phrase[0]) for phrase in self.phrases)
        return is_plain and not self.sums and all(lemma in earlier for lemma in self.cited)

    @property
    def cited(self) -> list[Lemma]:
        return [*self.proved_first, *self.lemmas]

    def cite(self, lemma: Lemma) -> None:
        """Cite a lemma that may or may not be needed."""
        if lemma.is_by_name:
            self.absorb(lemma.support)
        else:
            self.lemmas.append(lemma)


@dataclass(eq=False)
class Lemma:
    """A statement that holds at its place, in the kernel's terms."""

    statement: Term
    place: Place
    support: Support
    is_by_name: bool = False  # unless it is known to be needed
    is_central: bool = False  # it is a new form of the goal or the point of its step, and so no side condition


@dataclass(frozen=True)
class _Node:
    """A theorem at its place. `at_hand` has the lemma for each hypothesis that an earlier step added."""

    theorem: Theorem
    place: Place
    at_hand: Mapping[Term, Lemma]
    depth: int = 0
    inductive: frozenset[str] = frozenset()  # the names in the inductive hypothesis, by which it is known if rewritten

    @property
    def step(self) -> Reduction:
        return self.theorem.step

    @property
    def statement(self) -> Term:
        return self.place.meant(gist(self.step.goal.conclusion, self.step.goal.scope))

    def below(self, k: int, deeper: int = 1) -> _Node:
        k %= len(self.step.subgoals)
        place, hypotheses = self.place.entered(self.step, k), self.step.subgoals[k].hypotheses
        kept = {h: self.at_hand[h] for h in hypotheses if h in self.at_hand}
        if place.namings != self.place.namings:  # a hypothesis may have only changed its spelling
            by_meaning = {canonical(self.place.meant(h)): lemma for h, lemma in self.at_hand.items()}
            kept |= {h: by_meaning[key] for h in hypotheses if (key := canonical(place.meant(h))) in by_meaning}
        else:  # or have been rewritten
            lost = [h for h in self.step.goal.hypotheses if h not in hypotheses]
            new = [h for h in hypotheses if h not in self.step.goal.hypotheses]
            if [h.op for h in lost] == [h.op for h in new]:
                kept |= {h: self.at_hand[old] for h, old in zip(new, lost) if old in self.at_hand}
        is_restated = self.step.subgoals[k].conclusion is self.step.goal.conclusion
        return _Node(self.theorem.premises[k], place, kept, self.depth + (0 if is_restated else deeper), self.inductive)


class Outline:
    """`duties` are the parts of the first goal that only say that the step is defined."""

    def __init__(self, duties: Collection[Term]) -> None:
        self.duties = duties
        self.caveats: dict[str, None] = {}

    def of(self, theorem: Theorem, place: Place) -> Support:
        return self._support(_Node(theorem, place, {}))

    def _support(self, start: _Node) -> Support:
        """Why a theorem holds. This follows each step's last subgoal for as long as that is the rest of the proof."""
        if start.depth > DEEPEST:
            methods = (step.method for step in start.theorem.steps() if step.method not in ("", "cases"))
            return Support([(PHRASES.get(method, method),) for method in dict.fromkeys(methods)] or [ALGEBRA])
        whole = current = Support()
        stated = start.statement
        node: _Node | None = start
        while node:
            self.caveats |= {remark.text: None for remark in node.step.detail if isinstance(remark, Caveat)}
            if _only_adds(node):
                node = self._after_adding(node, current)
                continue
            phrases = _phrases(node)
            if set(phrases) - {ALGEBRA} and node.statement not in (stated, TRUE, FALSE):
                stated, outer, current = node.statement, current, Support()
                outer.lemmas.append(Lemma(stated, node.place, current, is_central=True))
            current.phrases += phrases
            _take_remarks(node, current)
            node = self._after_changing(node, current)
        return whole

    def _after_adding(self, node: _Node, current: Support) -> _Node:
        """Past a step that only adds hypotheses. They are put at hand, and cited where they turn out to be used."""
        step, rest, phrases = node.step, node.below(-1, deeper=0), _phrases(node)
        sides = Support()
        for k in range(len(step.subgoals) - 1):
            self._side(node, k, sides)
        _cite_replaced(node, rest, current)
        new = [h for h in step.rest.hypotheses if h not in step.goal.hypotheses]
        if phrases:
            facts = {h: fact for h in new if (fact := _detached(h, step.goal)) is not TRUE}
            why = Support(phrases, sides.cited)
            added = {
                h: Lemma(node.place.meant(fact), node.place, why, len(facts) > MOST_FACTS or _has_iff(fact))
                for h, fact in facts.items()
            }
            current.phrases += [] if facts else phrases
        elif len(sides.cited) == 1 and len(step.subgoals) == 2 and new:
            (lemma,) = sides.cited
            added = dict.fromkeys(new, lemma)
            if not lemma.support.is_routine(node.at_hand.values()) or any(h.op == "all" for h in new):
                current.proved_first.append(lemma)  # its uses may not show
        else:
            added = {h: source for h in new if (source := _source_of(h, node.at_hand))}
            current.absorb(sides)
        return replace(rest, at_hand={**rest.at_hand, **added})

    def _after_changing(self, node: _Node, current: Support) -> _Node | None:
        """Take in the subgoals of a step that changes the goal, but for the rest of the proof if there is one."""
        step, count = node.step, len(node.step.subgoals)
        if not count:
            _cite_needed(node, current)
            return None
        if step.method.endswith("induction"):  # a base case is routine
            current.absorb(self._support(_inductive_step(node)))
            return None
        if is_a_split(step):
            for k in _contrary_cases(step) or range(count):
                current.absorb(self._support(node.below(k, deeper=0)))
            return None
        uses = {use.becomes: use.hypothesis for use in step.detail if isinstance(use, Use) and use.becomes}
        goes_on = bool(uses) or not step.method or (count == 1 and step.method not in WITH_A_PREMISE)
        if goes_on and node.below(-1).statement is TRUE and node.statement is not TRUE:
            _cite_needed(node, current)  # the goal was rewritten by what is at hand
            goes_on = False
        for k in range(count - goes_on):
            self._side(node, k, current)
        if not goes_on:
            return None
        rest = node.below(-1, deeper=0)
        if uses:
            return replace(rest, at_hand={new: node.at_hand[old] for new, old in uses.items() if old in node.at_hand})
        _cite_replaced(node, rest, current)
        return rest

    def _side(self, node: _Node, k: int, current: Support) -> None:
        """Add a subgoal as a lemma, unless it is routine."""
        side, method = node.below(k), node.step.method
        statement, goal = side.statement, side.step.goal
        if statement is TRUE or self._is_a_duty(goal.conclusion, node.step.goal):
            return
        slope = len(node.step.subgoals) - 2 if "derivative" in method else -1
        if k < slope:  # that the function is smooth
            return
        support = self._support(side)
        is_own = any(lemma not in node.at_hand.values() for lemma in support.cited)
        parts = [part for part in conjuncts(statement) if _is_a_sign(part) == ("derivative" in method)]
        is_plain = k != slope and support.is_routine(node.at_hand.values()) and _is_minor(side, parts, support, method)
        if is_plain or method == "laws of exp and log":
            current.lemmas += support.cited
        elif statement.op == "and" and is_own:
            current.lemmas += support.cited
            current.phrases += support.phrases
        else:
            is_central = k == slope or (node.depth == 0 and is_a_part(goal.conclusion, node.step.goal))
            shown = conjunction(*parts) if parts else statement
            current.lemmas.append(Lemma(shown, side.place, support, is_central=is_central))

    def _is_a_duty(self, part: Term, goal: Goal) -> bool:
        """Whether a subgoal is a conjunct of the goal that only makes another one defined."""
        if not is_a_part(part, goal):
            return False
        return part in self.duties or gist(part, goal.scope) not in conjuncts(gist(goal.conclusion, goal.scope))


def _is_minor(side: _Node, parts: list[Term], support: Support, method: str) -> bool:
    """Whether a premise of a method is not worth a line, if algebra proves it."""
    is_short = len(str(side.statement)) <= SHORT and method in ROUTINE_PREMISES
    return not parts or not support.phrases or is_short or known(side.step.goal)(side.step.goal.conclusion)


def _contrary_cases(split: Reduction) -> list[int]:
    """The subgoals that assume the conclusion false. If there is one, the other case is trivial."""
    goal = split.goal
    assumed = (conjunction(*(h for h in case.hypotheses if h not in goal.hypotheses)) for case in split.subgoals)
    return [k for k, assumption in enumerate(assumed) if denial(assumption) is goal.conclusion]


def _source_of(hypothesis: Term, at_hand: Mapping[Term, Lemma]) -> Lemma | None:
    """The lemma of which a new hypothesis is an instance, or a part."""
    said = _consequences(hypothesis)
    for general, lemma in at_hand.items():
        indices = [part.index.name for part in subterms(general) if part.op == "all"]
        pairs = ((old, new) for old in _consequences(general) for new in said if old.op == new.op)
        if any(old is new or (indices and next(match(old, new, indices), None) is not None) for old, new in pairs):
            return lemma
    return None


def _consequences(condition: Term) -> list[Term]:
    """What a condition asserts, past its quantifiers and guards."""
    if condition.op in ("all", "or") and condition.args:
        return _consequences(condition.args[-1])
    if condition.op == "and":
        return [part for arg in condition.args for part in _consequences(arg)]
    return [] if condition.op in SIDE_CONDITIONS else [condition]


def _inductive_step(node: _Node) -> _Node:
    """The last subgoal of an induction, with its inductive hypothesis at hand."""
    rest = node.below(-1, deeper=0)
    old = {*node.step.goal.hypotheses}
    new = (h for h in rest.step.goal.hypotheses if h not in old and gist(h, rest.step.goal.scope) is not TRUE)
    assumed = {h: Lemma(rest.place.meant(h), rest.place, Support([INDUCTIVE]), is_by_name=True) for h in new}
    names = rest.step.goal.conclusion.free - rest.step.goal.scope.recursions.keys()  # which may yet be unfolded
    return replace(rest, at_hand={**rest.at_hand, **assumed}, inductive=frozenset(names))


def _is_known_by_name(lemma: Lemma) -> bool:
    return lemma.support.phrases == [INDUCTIVE] or (lemma.is_by_name and _has_iff(lemma.statement))


def _has_iff(fact: Term) -> bool:
    """Such a fact is best known by its name, as the monotonicity of a function is."""
    return any(part.op == "iff" for part in subterms(fact))


def _is_a_sign(statement: Term) -> bool:
    return statement.op in ("le", "lt") and ZERO in statement.args


def _only_adds(node: _Node) -> bool:
    step = node.step
    if not step.subgoals or step.rest.conclusion is not step.goal.conclusion:
        return False
    is_same_place = node.below(-1).place == node.place
    return is_same_place and step.rest != step.goal and not any(isinstance(remark, Use) for remark in step.detail)


def _phrases(node: _Node) -> list[Phrase]:
    """What follows "by" for a step: nothing for plain logic."""
    step = node.step
    if step.method == "cases" and _contrary_cases(step):
        return [CONTRADICTION]
    if worded := [remark.phrase for remark in step.detail if isinstance(remark, Wording)]:
        return [tuple(part if isinstance(part, str) else node.place.meant(part) for part in each) for each in worded]
    if step.method.endswith("induction"):
        return [(f"{step.method} on ", node.below(-1).place.variables[-1].term())]
    if step.method == "expectations" and not _has_a_mean(node.statement):
        return []
    if step.method:
        return [(PHRASES.get(method, method),) for method in step.method.split(", ")]
    return [(fact_title(name),) if "." in name else ALGEBRA for name in step.trusts]


def _take_remarks(node: _Node, current: Support) -> None:
    """The statements that a step adds up, and those that it derives on its way."""
    place, weights = node.place, {}
    for remark in node.step.detail:
        if isinstance(remark, Finding):
            current.lemmas.append(Lemma(place.meant(remark.statement), place, Support([(remark.reason,)])))
        elif isinstance(remark, Use) and remark.weight:
            own = Lemma(place.meant(remark.hypothesis), place, Support([_ground(remark.hypothesis, node)]))
            weights[node.at_hand.get(remark.hypothesis, own)] = place.meant(remark.weight)
    if weights:
        current.phrases.remove((PHRASES["sum of squares"],))
        current.sums.append(weights)


def _ground(added: Term, node: _Node) -> Phrase:
    """Why an inequality of a weighted sum holds, if no lemma is known to give it."""
    if added not in (*node.step.goal.hypotheses, *node.step.goal.types):
        return SQUARES
    if len(node.inductive) > 1 and node.inductive <= added.free and not _still_at_hand(node):
        return INDUCTIVE
    return ("the definition of the minimiser",) if any(part.op == "argmin" for part in subterms(added)) else GIVEN


def _still_at_hand(node: _Node) -> bool:
    """Whether the inductive hypothesis has been followed this far."""
    return any(lemma.support.phrases == [INDUCTIVE] for lemma in node.at_hand.values())


def _cite_replaced(node: _Node, rest: _Node, current: Support) -> None:
    """Cite the equations by which a step rewrites, and the hypotheses that it rewrites, which cannot be followed."""
    gone = set(subterms(node.step.goal.conclusion)) - set(subterms(rest.step.goal.conclusion))
    for hypothesis, lemma in node.at_hand.items():
        if hypothesis.op == "eq" and any(side.args and side in gone for side in hypothesis.args):
            current.cite(lemma)
    if not set(rest.step.goal.hypotheses) <= set(node.step.goal.hypotheses) or rest.statement is not node.statement:
        for lemma in node.at_hand.values():
            if lemma not in rest.at_hand.values():
                _cite_if_related(node, lemma, current)


def _cite_if_related(node: _Node, lemma: Lemma, current: Support) -> None:
    """Where arithmetic cannot tell whether a lemma is used: a bound on a mean serves only a goal about means."""
    if _has_a_mean(lemma.statement) and not _has_a_mean(node.statement):
        return
    if lemma.support.phrases != [INDUCTIVE]:  # which would only seem to be needed
        current.cite(_related_part(node, lemma) or lemma)


def _related_part(node: _Node, lemma: Lemma) -> Lemma | None:
    """Of a fact with several bounds, those that have a side in common with the goal or with another lemma."""
    others = (other.statement for other in node.at_hand.values() if other is not lemma and not other.is_by_name)
    sides = _sides(node.statement, *others)
    parts = [part for part in conjuncts(lemma.statement) if _sides(part) & sides]
    if not parts or (len(parts) == len(conjuncts(lemma.statement)) and not lemma.is_by_name):
        return None
    return replace(lemma, statement=conjunction(*parts), is_by_name=False)


def _has_a_mean(statement: Term) -> bool:
    return any(part.op in MEANS for part in subterms(statement))


def _sides(*statements: Term) -> set[Term]:
    sides = (side for statement in statements if statement.op in ("le", "lt") for side in statement.args)
    return {canonical(side) for side in sides if side.args}


def _cite_needed(node: _Node, current: Support) -> None:
    """Cite what a last step has at hand, less what arithmetic shows that it can do without."""
    goal, tried = node.step.goal, list(node.at_hand)

    def without(*dropped: Term) -> Goal:
        return replace(goal, hypotheses=tuple(h for h in goal.hypotheses if h not in dropped))

    if not tried or follows(without(*tried)):
        return
    if len(tried) > MOST_TRIED or not follows(goal):
        for lemma in node.at_hand.values():
            _cite_if_related(node, lemma, current)
        return
    for hypothesis in tried:
        if follows(without(hypothesis)):
            goal = without(hypothesis)
        elif _is_known_by_name(node.at_hand[hypothesis]):
            current.cite(node.at_hand[hypothesis])
        else:
            current.lemmas.append(_related_part(node, node.at_hand[hypothesis]) or node.at_hand[hypothesis])


def _detached(fact: Term, goal: Goal) -> Term:
    """A cited fact, without its side conditions and without the premises that plainly hold."""
    if fact.op != "or" or len(fact.args) < 2:
        return gist(fact, goal.scope)
    premises = conjuncts(negation(fact.args[0]))
    parts = conjuncts(disjunction(*fact.args[1:]))
    news = (part for part in parts if part not in premises and not (part.op == "or" and follows(goal.showing(part))))
    conclusion = gist(conjunction(*news), goal.scope)
    left = [premise for premise in premises if not follows(goal.showing(premise))]
    return apply("implies", conjunction(*left), conclusion) if left and conclusion is not TRUE else conclusion
