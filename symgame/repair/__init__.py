"""The smallest change that makes a wrong step true. Guesses are screened in floats, then checked like any claim."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from symgame.checking.results import StepResult, Suggestion
from symgame.checking.witnesses import can_be_typed, missing_given
from symgame.core.claim import Claim, Statement
from symgame.core.printing import statement_text
from symgame.core.rates import Rate, is_explicit
from symgame.core.terms import ONE, ZERO, Term, conjunction, per_term
from symgame.kernel.witness import Finding
from symgame.repair.chance import missing_properties
from symgame.repair.constants import constants_in, refitted
from symgame.repair.edits import edits, sign_pairs, weakenings, with_fractions
from symgame.repair.hypotheses import hypotheses
from symgame.repair.ranges import missing_range, parameters
from symgame.repair.rates import rate_suggestions, right_rate
from symgame.repair.screen import Screen
from symgame.repair.trials import Experience, Trial

MOST_EDITS = 1500
MOST_SEARCHES, MOST_FAILURES = 20, 5  # of each kind of guess: in the quick search, and in the full check
MOST_SIDE_CONDITIONS = 4
PROOF, PROOF_ALONE, LEAST_WORK = 400, 800, 150  # the provers' work on a guess that may be tested, and on another


def suggestions(claim: Claim, result: StepResult, seed: int = 0) -> Iterator[Suggestion]:
    """Checked repairs for a refuted or conditional step, each as soon as it is found."""
    step = result.reading or result.step
    result = replace(result, step=step)
    with np.errstate(all="ignore"):
        if isinstance(step, Rate):
            yield from rate_suggestions(claim, result, seed)
        elif is_explicit(step) and result.status == "conditional":
            yield from _of_a_conditional_step(claim, result, seed)
        elif is_explicit(step):
            yield from _of_a_refuted_step(claim, result, seed)


def _of_a_conditional_step(claim: Claim, result: StepResult, seed: int) -> Iterator[Suggestion]:
    step, screen, experience = result.step, Screen(claim, result, seed), Experience(seed)
    added = _AddedGiven(claim, step)
    shows = _checked(_changed_steps(with_fractions(step.term), screen), _ChangedStep(claim, step), experience)
    if given := _with_its_side_conditions(added, screen.finding(), experience):
        yield given
    else:
        yield from _checked(screen.best_hypotheses(hypotheses(claim, step)), added, experience)
    yield from islice(shows, 1)


def _of_a_refuted_step(claim: Claim, result: StepResult, seed: int) -> Iterator[Suggestion]:
    """The likeliest to have been meant come first: the range of a parameter, a slip, a lost rate, a hypothesis."""
    step, screen, experience = result.step, Screen(claim, result, seed), Experience(seed)
    added = _AddedGiven(claim, step)
    yield from _checked(missing_properties(claim, step), added, experience)
    names, guesses = set(parameters(claim, step)), list(screen.best_hypotheses(hypotheses(claim, step)))
    on_parameters = (guess for guess in guesses if guess.free <= names and constants_in(guess).keys() == {ONE})
    in_range = list(islice(chain(missing_range(claim, step, seed), _checked(on_parameters, added, experience)), 1))
    shows = _checked(_changed_steps(with_fractions(step.term), screen), _ChangedStep(claim, step), experience)
    yield from in_range
    if in_range:
        yield from islice(shows, 2)
        return
    rates = list(right_rate(claim, step, seed))
    yield from chain(rates, islice(shows, 2 - len(rates)), _checked(guesses, added, experience))


def _changed_steps(term: Term, screen: Screen) -> Iterator[Term]:
    """An identity that holds is likelier to be the one meant than any inequality, so those come last."""
    small = islice(chain(edits(term), sign_pairs(term)), MOST_EDITS)
    sensible = (guess for guess in small if _idle_parts(guess[1]) <= _idle_parts(term))
    found = screen.best_steps(chain(sensible, refitted(term, screen)))
    best = next(found, None)
    yield from chain([best], found) if best else screen.best_steps(weakenings(term))


@per_term
def _idle_parts(term: Term) -> int:
    """How many binders do not use their variable, and how many products, quotients and powers are plainly 0.

    An edit that adds one changes what the step is about.
    """
    is_idle = term.is_binder and term.index.name not in term.body.free
    is_zero = ZERO in (term.args if term.op == "mul" else term.args[:1] if term.op in ("div", "pow", "scale") else ())
    return is_idle + is_zero + sum(map(_idle_parts, term.args))


@dataclass
class _ChangedStep:
    """The kind of repair that stands in the step's place."""

    claim: Claim
    step: Statement
    keyword = "show"
    most_shown = 2

    def applied(self, term: Term) -> Claim:
        return replace(self.claim, steps=(Statement(term, statement_text(term)),))

    def proposes_a_constant(self, term: Term) -> bool:
        return constants_in(term) != constants_in(with_fractions(self.step.term))


@dataclass
class _AddedGiven:
    """The kind of repair that keeps the step, under one more hypothesis."""

    claim: Claim
    step: Statement
    keyword = "given"
    most_shown = 1

    def applied(self, term: Term) -> Claim:
        return replace(self.claim.assuming(term), steps=(Statement(self.step.term, self.step.text),))

    def proposes_a_constant(self, term: Term) -> bool:
        return not constants_in(term).keys() <= {ZERO, ONE, *constants_in(self.step.term)}


def _checked(guesses: Iterable[Term], kind: _ChangedStep | _AddedGiven, experience: Experience) -> Iterator[Suggestion]:
    """The first guesses that pass. One that is only `tested` is dear to check, so a second is not sought.

    Guesses that need a proof are much alike, so each check halves the provers' work on the next. Once the step has a
    repair, fewer guesses may fail.
    """
    failures, shown = 0, list[str]()
    for term in islice((guess for guess in guesses if can_be_typed(guess, kind.claim)), MOST_SEARCHES):
        trial = Trial(kind.applied(term), experience)
        if not trial.is_plausible():
            continue
        # A constant is fitted to the very points that a search tries, so only a proof can speak for it.
        may_test = trial.suits_tests and not kind.proposes_a_constant(term) and "tested" not in shown
        result = trial.result(
            PROOF if may_test else max(PROOF_ALONE / 2 ** (failures + len(shown)), LEAST_WORK), may_test
        )
        if suggestion := _suggestion(kind, term, result):
            failures, experience.has_repair = 0, True
            shown.append(suggestion.status)
            yield suggestion
        else:
            failures += 1
        if result.status == "unknown" and may_test:  # it cannot be tested, and that takes long to find out
            return
        patience = 1 if shown else MOST_FAILURES // 2 if experience.has_repair else MOST_FAILURES
        if len(shown) >= kind.most_shown or failures >= patience:
            return


def _suggestion(kind: _ChangedStep | _AddedGiven, term: Term, result: StepResult) -> Suggestion | None:
    passes = result.passes(strict=True) or result.status == "tested"
    return Suggestion(f"{kind.keyword} {statement_text(term)}", result.status) if passes else None


def _with_its_side_conditions(kind: _AddedGiven, finding: Finding | None, experience: Experience) -> Suggestion | None:
    """The conditions of definedness that fail, gathered one witness at a time into a single given."""
    claim, needed = kind.claim, list[Term]()
    for _ in range(MOST_SIDE_CONDITIONS):
        condition = finding and missing_given(claim.assuming(*needed), kind.step, finding)
        if not condition or condition in needed or not can_be_typed(condition, claim):
            break
        needed.append(condition)
        given = conjunction(*needed)
        trial = Trial(kind.applied(given), experience)
        trial.hunt.quick()
        if not trial.has_failed and (found := _suggestion(kind, given, trial.result(PROOF, trial.suits_tests))):
            return found
        finding = trial.evidence.undefined.finding if trial.evidence.undefined else None
    return None
