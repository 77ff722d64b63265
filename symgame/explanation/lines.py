"""The lines of a proof, each with those that it rests on, and how a long proof is shortened."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from symgame.core.remarks import Phrase
from symgame.core.terms import Term, subterms
from symgame.explanation.outline import ALGEBRA, GIVEN, LOGARITHMS
from symgame.explanation.questions import core

MOST_LINES = 12
MOST_INSTANCES = 3  # of one fact that a line may cite and still have each printed
ADDING = ("adding up inequalities and squares",)
LAWS = {ALGEBRA, LOGARITHMS, ("the law of exponents",)}
TINY = 10  # characters of a statement that needs no line, if algebra proves it
ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow", "num", "var", "le", "lt", "eq", "all", "implies"})


@dataclass(eq=False)
class Line:
    """A statement in the user's names, with the phrases and the lines that support it."""

    statement: Term
    phrases: list[Phrase] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    sums: list[dict[Line, Term]] = field(default_factory=list)  # those of the lines that are added up, with weights
    typed: str = ""  # the user's own text, if this is the step itself

    def do_without(self, other: Line) -> None:
        """Take over the support of one of its lines, which is not to be printed."""
        self.lines = [*(line for line in self.lines if line is not other), *other.lines]
        self.phrases += other.phrases
        if other.sums or self.adds(other):
            self.sums = [weights for weights in self.sums if other not in weights]
            self.phrases.append(ADDING)

    def adds(self, other: Line) -> bool:
        return any(other in weights for weights in self.sums)

    @property
    def is_algebra(self) -> bool:
        return not self.sums and set(self.phrases) <= {ALGEBRA, GIVEN}

    def in_order(self, seen: dict[Line, None]) -> dict[Line, None]:
        """Each line once, after those that it rests on."""
        for line in self.lines:
            if line not in seen:
                line.in_order(seen)
        seen[self] = None
        return seen

    def mention(self, words: str) -> Phrase | None:
        return next((phrase for phrase in self.phrases if words in str(phrase[0])), None)


def shortened(whole: Line) -> list[Line]:
    """The lines that are worth printing. Those on which `whole` rests directly are all kept."""
    for line in list(whole.in_order({}))[:-1]:
        for lemma in dict.fromkeys([*_repeated_facts(line), *_rearrangements(line), *_trifles(line)]):
            line.do_without(lemma)
    _fold_the_deepest(whole)
    return list(whole.in_order({}))[:-1]


def _repeated_facts(line: Line) -> list[Line]:
    """Provers add one fact at many places and use few of them, so its name says as much as the list."""
    facts = [each for each in dict.fromkeys(line.lines) if not (each.lines or line.adds(each))]
    counts = Counter(frozenset(fact.phrases) for fact in facts)
    return [fact for fact in facts if counts[frozenset(fact.phrases)] > MOST_INSTANCES]


def _rearrangements(line: Line) -> list[Line]:
    """The cited lines that follow from one other by algebra, and bring in no term that it lacks."""
    steps = (each for each in line.lines if each.is_algebra and len(set(each.lines)) == 1 and not line.adds(each))
    return [step for step in steps if line.is_algebra or _atoms(step) <= _atoms(step.lines[0])]


def _trifles(line: Line) -> Iterator[Line]:
    """The cited lines that are a law of logarithms or powers, or are as plain as `1/s >= 0`."""
    for each in line.lines:
        said = core(each.statement)
        is_a_law = said.op == "eq" or all(side.op == "log" for side in said.args)
        is_tiny = len(str(said)) <= TINY and each.is_algebra
        is_by_laws = not (each.is_algebra or each.sums) and set(each.phrases) <= LAWS
        if not line.adds(each) and (is_tiny or (is_a_law and is_by_laws)):
            yield each


def _atoms(line: Line) -> set[Term]:
    return {part for part in subterms(line.statement) if part.op not in ARITHMETIC}


def _fold_the_deepest(whole: Line) -> None:
    """Fold the deepest lines into those that rest on them, until few enough are left."""
    while len(whole.in_order({})) > MOST_LINES + 1:
        depths, waiting = {whole: 0}, [whole]
        for line in waiting:
            waiting += [lemma for lemma in dict.fromkeys(line.lines) if lemma not in depths]
            depths |= {lemma: depths[line] + 1 for lemma in line.lines if lemma not in depths}
        spare = [line for line in depths if depths[line] > 1]
        if not spare:
            return
        dropped = max(spare, key=lambda line: (not line.mention("induction"), depths[line], not line.lines))
        for line in depths:
            if dropped in line.lines:
                line.do_without(dropped)
