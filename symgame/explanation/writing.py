"""The lemmas of an outline, as the numbered lines of a proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgame.checking.results import StepResult
from symgame.core.claim import Claim, Goal, Statement
from symgame.core.commutative import normal
from symgame.core.normal import bare, canonical, unfold
from symgame.core.proofs import ProofLine, WrittenProof
from symgame.core.rates import is_explicit
from symgame.core.remarks import Phrase
from symgame.core.terms import INT, MINUS_OO, TRUE, ZERO, Term, apply, conjuncts, names_in, num, rebuild, subterms
from symgame.errors import ShapeError
from symgame.explanation.lines import ADDING, Line, shortened
from symgame.explanation.outline import (
    ALGEBRA,
    EXPECTATIONS,
    GIVEN,
    MATRIX_ALGEBRA,
    SHORT,
    Lemma,
    Outline,
    Support,
)
from symgame.explanation.places import Place
from symgame.explanation.questions import SIDE_CONDITIONS, core, follows
from symgame.explanation.spelling import Speller
from symgame.explanation.tidying import balanced, denial, tidy
from symgame.explanation.wording import idea, reason
from symgame.kernel.gram import Gram
from symgame.kernel.theorem import Refused, Theorem
from symgame.kernel.translation import NoRoom
from symgame.search import search_of

LONGEST = 220  # characters of a line, unless it is an invariant or the step itself is as long
REWRITING = {ALGEBRA, MATRIX_ALGEBRA, ("comparing term by term",), ("the definition of powers",)}
REWRITING |= {("expanding the inner products",)}
ROUTINE = REWRITING | {EXPECTATIONS}
UNWRITTEN = SIDE_CONDITIONS | {"surely", "preimage"}  # operators that users do not write


def written_proof(claim: Claim, result: StepResult) -> WrittenProof:
    """A step that hides a constant or a limit has a last line for each explicit step that proves it."""
    writer = _Writer(claim)
    last = [writer.last_line(*proved) for proved in result.theorems]
    is_plain = is_explicit(result.step)
    lines = shortened(Line(TRUE, lines=[line for line in last if is_plain or not _is_trivial(line.statement)]))
    numbers = {line: k for k, line in enumerate(lines, 1)}
    if len(lines) == 1 and set(lines[0].phrases) == {ALGEBRA} and "z3" in result.trusts:
        lines[0].phrases = [("real arithmetic, as decided by z3",)]
    written = tuple(
        ProofLine(line.statement if line.typed else balanced(line.statement), reason(line, numbers), line.typed)
        for line in lines
    )
    opening, notes = idea(numbers), list(writer.caveats)
    if result.choice:
        opening = (f"We prove the step {result.choice}." + " " * bool(opening), *opening)
    elif not is_plain:
        notes.insert(0, "Each limit is found by an asymptotic expansion.")
    return WrittenProof(opening, written, tuple(notes))


class _Writer:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.goal, self.speller = claim, claim.goal(), Speller(claim)
        self.lines: dict[Term, Line] = {}  # by what they say
        self.statements: dict[Lemma, Term | None] = {}
        self.caveats: dict[str, None] = {}
        self.longest = max(LONGEST, *(len(step.text) for step in claim.steps))

    def last_line(self, claim: Claim, step: Statement, theorem: Theorem) -> Line:
        """`claim` is ours, or ours with a threshold or a case as one more given."""
        variables = tuple(d for d in claim.scope.declarations if d.name not in self.claim.scope.names)
        conditions = tuple(given.meaning for given in claim.givens if given not in self.claim.givens)
        place, meaning = Place(self.speller.taken, variables, conditions, indices=self.speller.indices), step.meaning
        if step in self.claim.steps:
            line = Line(self.speller.as_typed(step.term), typed=step.text)
        else:
            if meaning.op == "or" and len(meaning.args) == 2:
                meaning = apply("implies", denial(meaning.args[0]), meaning.args[1])
            line = Line(self.speller.spelled(place.closed(self.goal, meaning)))
        outline = Outline(conjuncts(theorem.goal.conclusion)[: -len(conjuncts(step.meaning))])
        try:
            self._fill(line, outline.of(theorem, place), _key(core(self.speller.spelled(meaning))))
        except ShapeError:  # some rule put a name for a term that cannot stand in its place
            methods = dict.fromkeys((s.method,) for s in theorem.steps() if s.method)
            return Line(line.statement, list(methods), typed=line.typed)
        self.caveats |= outline.caveats
        return line

    def _fill(self, line: Line, support: Support, said: Term) -> None:
        """Write the support of a line. `said` is the key of what it says, which no lemma need repeat."""
        spelled = self.speller.spelled
        phrases = (tuple(p if isinstance(p, str) else spelled(p) for p in phrase) for phrase in support.phrases)
        line.phrases += [_on_its_own_index(phrase, line.statement) for phrase in phrases if not self._is_idle(phrase)]
        for lemma in dict.fromkeys(support.lemmas):
            self._cite(line, lemma, said)
        for lemma in reversed(support.proved_first):
            if self._line_of(lemma) not in line.in_order({}):
                self._cite(line, lemma, said)
        for weights in support.sums:
            telling = {lemma: weight for lemma, weight in weights.items() if self._statement(lemma) is not TRUE}
            cited = [self._cite(line, lemma, said) for lemma in telling]
            if all(cited) and len(set(cited)) == len(cited):
                line.sums.append({k: spelled(weight) for k, weight in zip(cited, telling.values()) if k})
            else:
                line.phrases.append(ADDING)

    def _is_idle(self, phrase: Phrase) -> bool:
        """Whether it splits into two cases of which the claim's hypotheses rule one out."""
        words, split = phrase[0], phrase[-1]
        if words != "cases on whether " or isinstance(split, str) or not split.free <= self.goal.scope.names:
            return False
        return any(follows(self.goal.showing(bare(unfold(case)))) for case in (split, denial(split)))

    def _cite(self, line: Line, lemma: Lemma, said: Term) -> Line | None:
        """Let a line rest on a lemma's line; or, if it gets none, on what the lemma rests on."""
        statement = self._statement(lemma)
        if statement is TRUE:
            return None
        if statement is None or said in map(_key, (core(statement), *conjuncts(core(statement)))):
            self._fill(line, lemma.support, said)
            return None
        if not (cited := self._line_of(lemma)):
            self._fill(new := Line(statement), lemma.support, _key(core(statement)))
            if self.claim.givens and new.is_algebra and not new.lines and self._counterexample(lemma, givens=()):
                new.phrases.append(GIVEN)
            cited = self.lines.setdefault(_key(statement), new)
        line.lines.append(cited)
        return cited

    def _line_of(self, lemma: Lemma) -> Line | None:
        """The line that already says what a lemma says, perhaps without its conditions."""
        statement = self._statement(lemma)
        return (self.lines.get(_key(core(statement))) or self.lines.get(_key(statement))) if statement else None

    def _statement(self, lemma: Lemma) -> Term | None:
        if lemma not in self.statements:
            try:
                self.statements[lemma] = self._written(lemma)
            except ShapeError:
                self.statements[lemma] = None
        return self.statements[lemma]

    def _written(self, lemma: Lemma) -> Term | None:
        """The lemma in the user's names: TRUE if it is trivial, and None if it is too long or not in the notation."""
        goal = lemma.place.goal(self.goal, bare(unfold(lemma.statement)))
        if not names_in(goal.conclusion, *goal.hypotheses) <= goal.scope.names:
            return None
        said = _shortest(goal, _without_invertibility(lemma.statement))
        statement = self.speller.spelled(lemma.place.closed(self.goal, said))
        if _is_trivial(statement) or _goes_without_saying(lemma, core(statement)):
            return TRUE
        if _is_a_detail(lemma, statement):
            return None
        is_invariant = any("induction" in str(phrase[0]) for phrase in lemma.support.phrases)
        if len(str(statement)) > self.longest * (2 if is_invariant else 1):
            return None
        if any(_is_unwritten(part) or self.speller.is_an_indicator(part) for part in _visible(statement)):
            return None
        # The kernel reads an undefined term as 0, so a lemma of its proof need not be defined.
        return None if self._counterexample(lemma, self.claim.givens) else statement

    def _counterexample(self, lemma: Lemma, givens: Sequence[Statement]) -> bool:
        """Whether a quick search finds the lemma false or undefined, under these of the claim's hypotheses."""
        outer = replace(self.goal, hypotheses=(*self.claim.setting, *(given.meaning for given in givens)))
        evidence = search_of(lemma.place.goal(outer, bare(unfold(lemma.statement)))).quick()
        return bool(evidence.false or evidence.undefined)


def _on_its_own_index(phrase: Phrase, statement: Term) -> Phrase:
    """An induction is said to be on the index of the line, which the inductive step may call otherwise."""
    indices: list[Term] = []
    while statement.op == "all":
        indices, statement = [*indices, statement.index], statement.body
    if not str(phrase[0]).endswith("induction on ") or not indices or phrase[1] in indices:
        return phrase
    return (phrase[0], *indices) if len(indices) == 1 else (str(phrase[0]).removesuffix(" on "),)


def _is_unwritten(part: Term) -> bool:
    """Whether the notation has no way to say it. A property of a law can be given the past, but not other values."""
    if part.op == "in_law":
        return any(item.op != "past" for item in part.body.args[0].args)
    return part.op in UNWRITTEN


def _without_invertibility(statement: Term) -> Term:
    """A fact may first say that its matrices are invertible, which goes without saying."""
    *sides, last = conjuncts(statement) or (statement,)
    return last if sides and all(any(p.op == "invertible" for p in subterms(side)) for side in sides) else statement


def _visible(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args[1:] if term.op == "def" else term.args:
        yield from _visible(arg)


def _shortest(goal: Goal, statement: Term) -> Term:
    """A comparison with each scalar side in factors, if that is much shorter, as it is for a derivative."""
    if statement.op not in ("le", "lt"):
        return statement
    return rebuild(statement, [_factored(goal, side) for side in statement.args])


def _factored(goal: Goal, side: Term) -> Term:
    if side.op not in ("add", "mul", "div") or any(part.is_matrix for part in subterms(side)):
        return side
    try:
        gram = Gram(goal)
        factored = gram.term(gram.scalar(side))
    except (Refused, NoRoom):
        return side
    return factored if len(str(factored)) < 0.7 * len(str(tidy(side))) else side


def _key(statement: Term) -> Term:
    """Equal for statements that differ only in their spelling, or in the side on which a term stands."""
    if statement.op in ("all", "implies"):
        return normal(rebuild(statement, (*statement.args[:-1], _key(statement.args[-1]))))
    meaning = bare(unfold(statement))
    if meaning.op in ("le", "lt", "eq") and meaning.left.is_scalar:
        meaning = rebuild(meaning, (ZERO, meaning.right - meaning.left))
    return normal(canonical(meaning))


def _is_trivial(statement: Term) -> bool:
    said = core(statement)
    if said.op not in ("le", "eq", "loewner"):
        return said is TRUE
    return normal(_without_powers(said.left)) is normal(_without_powers(said.right))


def _without_powers(term: Term) -> Term:
    """With each square as a product."""
    term = rebuild(term, [_without_powers(arg) for arg in term.args])
    return term.base * term.base if term.op == "pow" and term.exponent is num(2) else term


def _goes_without_saying(lemma: Lemma, said: Term) -> bool:
    """Whether a lemma is a side condition: a list of cases, or a sign or a rewriting that rests on mere algebra."""
    support = lemma.support
    if _is_a_gram_matrix(lemma) or (said.op == "or" and _rests_on(ROUTINE, support)):
        return True
    if lemma.is_central or any("induction" in str(phrase[0]) for phrase in support.phrases):
        return False
    if said.op == "eq":
        return _rests_on(REWRITING, support)
    return said.op == "or" or (_is_a_sign(said) and _rests_on(ROUTINE, support))


def _is_a_sign(said: Term) -> bool:
    if said.op not in ("le", "lt", "ge", "gt") or ZERO not in said.args:
        return False
    return len(str(said)) <= SHORT or all(side.op != "add" for side in said.args)


def _rests_on(phrases: set[tuple[str]], support: Support) -> bool:
    is_plain = not support.sums and set(support.phrases) <= phrases
    return is_plain and all(_is_a_gram_matrix(lemma) or _rests_on(phrases, lemma.support) for lemma in support.cited)


def _is_a_gram_matrix(lemma: Lemma) -> bool:
    """Whether a lemma only says that a product such as `x*x'` is semidefinite."""
    said = core(lemma.statement)
    is_a_sign = said.op == "loewner" and said.left.op == "zeros" and said.right.op == "matmul"
    return is_a_sign and set(lemma.support.phrases) <= REWRITING


def _is_a_detail(lemma: Lemma, statement: Term) -> bool:
    """Whether a lemma is best told by its reason alone: a list, a sign, or a case of a case."""
    methods, said = set(lemma.support.phrases) - {ALGEBRA}, core(statement)
    while statement.op == "all":
        if statement.index.sort == INT and statement.low is MINUS_OO:  # an index whose range only a fact gives
            return True
        statement = statement.body
    has_cases = statement.op == "implies" and any(part.op == "or" for part in conjuncts(statement.args[0]))
    is_plain = said.op == "and" or (_is_a_sign(said) and not (lemma.is_central or lemma.support.sums))
    return has_cases or (is_plain and not methods)
