"""The provers alone, with the search off, prove nothing that is false or undefined.

`SYMGAME_THOROUGH=N` gives the provers their full budget, and tries N near misses of each claim.
"""

import os
import random

import pytest

from symgame.checking.verdict import search_for
from symgame.kernel.steps import index_goals
from symgame.library import AXIOMS, FOLDERS
from symgame.provers.hints import prove_step
from symgame.provers.prover import BUDGET, GaveUp, Prover
from tests.labelled import audit_files, corpus_files, labelled
from tests.near_misses import near_misses

THOROUGH = int(os.environ.get("SYMGAME_THOROUGH", "0"))
FILES = corpus_files() + audit_files()
SLOW_SERIES = "eulers_sums"  # the search cannot estimate them, so they have a test of their own


def is_proved(claim, budget):
    try:
        for k, step in enumerate(claim.steps):
            prove_step(claim, step, claim.steps[:k], Prover(BUDGET if THOROUGH else budget))
        return all(Prover().prove(goal) for goal in index_goals(claim))
    except GaveUp:
        return False


def name(path):
    return f"{path.parent.name}-{path.stem}"


@pytest.mark.parametrize("path", FILES, ids=name)
def test_no_faulty_claim_is_proved(path):
    faulty = [claim for claim, label in labelled(path) if label in ("refuted", "conditional")]
    assert [claim.name for claim in faulty if is_proved(claim, 300)] == []


@pytest.mark.parametrize("path", FILES, ids=name)
def test_no_near_miss_is_both_provable_and_refutable(path):
    rng = random.Random(path.name)
    true = [claim for claim, label in labelled(path) if label == "true" and not claim.hints]
    for claim in true if THOROUGH else rng.sample(true, (len(true) + 2) // 3):
        misses = list(near_misses(claim))
        for miss in rng.sample(misses, min(THOROUGH or 1, len(misses))):
            if is_proved(miss, 150):
                hunt = search_for(miss, miss.steps[0].meaning)
                evidence = hunt.quick() and hunt.sample()
                assert not (evidence.false or evidence.undefined), f"{claim.name}:\n{hunt.goal}"


def test_near_misses_are_mostly_faulty():
    """Or the test above would show nothing."""
    claims = [claim for claim, label in labelled(corpus_files()[0]) if label == "true"][5:15]
    misses = [miss for claim in claims for miss in near_misses(claim)][::3]
    found = [search_for(miss, miss.steps[0].meaning).quick() for miss in misses]
    assert sum(bool(evidence.false or evidence.undefined) for evidence in found) > len(misses) / 3


@pytest.mark.parametrize("path", [path for folder in FOLDERS for path in sorted(folder.glob("*.claims"))], ids=name)
def test_the_textbook_facts_survive_the_search(path):
    for claim, _ in labelled(path):
        is_skipped = claim.name == SLOW_SERIES or (claim.name.startswith("_") and not THOROUGH)  # a part of a proof
        for step in () if is_skipped else claim.steps:
            hunt = search_for(claim, step.meaning)
            stages = (hunt.quick, hunt.sample, hunt.test, hunt.deep)
            usual = 1 if path.stem == "series" else 2  # each sample of a series needs a slow estimate
            for stage in stages if THOROUGH else stages[:usual]:
                evidence = stage()
            assert evidence.met and not (evidence.false or evidence.undefined), claim.name


def test_the_slow_series_are_near_their_partial_sums(tmp_path):
    claim = next(claim for claim, _ in labelled(AXIOMS / "series.claims") if claim.name == SLOW_SERIES)
    sides = [step.text.replace("..oo", "..300").split(" = ") for step in claim.steps]
    lines = [f"show abs({left} - ({right})) < 1/40" for left, right in sides]
    path = tmp_path / "partial.claims"
    path.write_text("\n".join(["claim partial_sums", *lines]), encoding="utf-8")
    ((partial, _),) = labelled(path)
    for step in partial.steps:
        evidence = search_for(partial, step.meaning).quick()
        assert evidence.met and not (evidence.false or evidence.undefined), step.text
