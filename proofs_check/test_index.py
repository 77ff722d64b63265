"""Each paper's index is complete, and names only what exists."""

import re

import pytest

from proofs_check.audit import PAPERS, claims, index, python_tests

VERDICTS = {"holds", "slip", "gap", "false", "cited", "open", "artefact", "unjudged"}

# How many rows an index has, and the id that each numbered result's rows start with.
EXPECTED = {
    "regression": (
        142,
        "1; 2; 3; 4; 5; 7; 8; 9; 10; 11; 12; 13; 14; T1; T4; T5; T6",
    ),
    "adversaries": (
        115,
        "Thm 1; Prop 2; Thm 3; Cor 4; Prop 5; Prop 6; Prop 7; Thm 8; Cor 9; Cor 10; Cor 11; Prop 12; Prop 13; Thm 14; "
        "Lem 15; Cor 16; Lem 17; Lem 18; Cor 19; Lem 20; Lem 21; Rem 22; Thm 23; Prop 24; Def 1; Def 2; Def 3; Ex 1",
    ),
}

pytestmark = pytest.mark.parametrize("paper", PAPERS)


def named(row):
    return re.findall(r"`([^`]+)`", row.checked_by)


def test_every_numbered_result_has_an_entry(paper):
    count, results = EXPECTED[paper]
    ids = [row.id for row in index(paper)]
    assert len(set(ids)) == len(ids) == count
    assert set(results.split("; ")) - {re.split(r"[.(]", id)[0] for id in ids} == set()


def test_every_entry_is_checked_or_says_why_not(paper):
    for row in index(paper):
        assert row.verdict in VERDICTS, row.id
        assert named(row) or re.fullmatch(r"not checkable: \w+ .+", row.checked_by), row.id


def test_entries_name_exactly_the_claims_and_tests_that_exist(paper):
    existing = [name for name, _ in claims(paper)] + python_tests(paper)
    assert len(set(existing)) == len(existing)
    assert {name for row in index(paper) for name in named(row)} == set(existing)


def test_our_variants_are_kept_apart_from_the_papers_errors(paper):
    verdicts = {name: set() for name, _ in claims(paper)}
    for row in index(paper):
        for name in verdicts.keys() & named(row):
            verdicts[name].add(row.verdict)
    for name, claim in claims(paper):
        ours, theirs = name.startswith("variant."), name.endswith("_as_printed")
        assert ours == claim.core.place.file.endswith("variants.claims"), name
        assert (claim.core.expect in ("refuted", "conditional")) == (ours or theirs), name
        assert not theirs or verdicts[name] & {"slip", "gap", "false"}, name
