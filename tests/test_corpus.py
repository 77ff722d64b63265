"""Every claim of the corpus gets its label, and enough of the true ones are proved."""

import pytest

from symgame.checking.results import Settings
from symgame.checking.runner import check_claims
from tests.labelled import corpus_files, labelled

LEAST_PROVED = {"algebraic": 0.9, "convex": 0.85, "horizon": 0.8, "matrix": 0.85, "transcendental": 0.9, "traps": 0.75}


@pytest.mark.parametrize("path", corpus_files(), ids=lambda path: path.stem)
def test_verdicts_match_the_labels(path):
    claims, labels = zip(*labelled(path))
    statuses = [result.status for result in check_claims(claims, Settings(timeout=60, jobs=1, repairs=False))]
    found = ["true" if status in ("proved", "tested") else status for status in statuses]
    assert [(c.name, got) for c, label, got in zip(claims, labels, found) if got != label] == []
    assert statuses.count("proved") >= LEAST_PROVED.get(path.stem, 0.7) * labels.count("true")
