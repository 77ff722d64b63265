"""The smallest change that makes a wrong step true. Guesses are screened in floats, then checked like any claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from symgame.checking.results import StepResult, Suggestion
from symgame.checking.verdict import hunt_for, verdict
from symgame.checking.witnesses import can_be_typed
from symgame.core.claim import Claim, Statement
from symgame.core.printing import statement_text
from symgame.core.terms import Term
from symgame.repair.constants import refitted
from symgame.repair.edits import edits, sign_pairs, weakenings, with_fractions
from symgame.repair.hypotheses import hypotheses, needed_for_definedness
from symgame.repair.screen import Screen

MOST_EDITS = 1500
MOST_SEARCHES, MOST_CHECKS = 20, 3  # of each kind of suggestion: by the quick search, and in full
PROOF = 400  # the provers' work on one suggestion
MOST_SHOWN = 2  # of each kind


def suggestions(claim: Claim, result: StepResult, seed: int = 0) -> Iterator[Suggestion]:
    """Checked repairs for a refuted or conditional step, each as soon as it is found."""
    step = result.step
    with np.errstate(all="ignore"):
        screen = Screen(claim, result, seed)
        shows = _checked("show", _changed_steps(with_fractions(step.term), screen), claim, step, seed)
        given = needed_for_definedness(claim, step) if result.status == "conditional" else []
        givens = _checked("given", chain(given, screen.best_hypotheses(hypotheses(claim, step))), claim, step, seed)
        yield from chain(givens, islice(shows, 1)) if given else chain(shows, givens)


def _changed_steps(term: Term, screen: Screen) -> Iterator[Term]:
    """An identity that holds is likelier to be the one meant than any inequality, so those come last."""
    small = islice(chain(edits(term), sign_pairs(term)), MOST_EDITS)
    found = screen.best_steps(chain(small, refitted(term, screen)))
    yield from found or screen.best_steps(weakenings(term))


def _checked(keyword: str, guesses: Iterator[Term], claim: Claim, step: Statement, seed: int) -> Iterator[Suggestion]:
    checks = shown = 0
    for term in islice((guess for guess in guesses if can_be_typed(guess, claim)), MOST_SEARCHES):
        new = Statement(term, statement_text(term))
        changed = replace(claim, steps=(new,)) if keyword == "show" else replace(claim.assuming(term), steps=(step,))
        evidence = hunt_for(changed, changed.steps[0].meaning, seed).glance()
        if evidence.false or evidence.undefined:
            continue
        result = verdict(changed, 0, seed, PROOF)
        checks += 1
        if result.status == "tested" or (result.status == "proved" and not result.reason):
            shown += 1
            yield Suggestion(f"{keyword} {new.text}", result.status)
        if result.status == "unknown":  # it cannot be tested, and that takes long to find out
            return
        if shown >= (MOST_SHOWN if keyword == "show" else 1) or checks >= MOST_CHECKS + 2 * (not shown):
            return
