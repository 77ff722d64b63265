"""The examples in the README and the docs do what they say."""

import doctest
import re

import pytest

from symgame.checking.results import Settings
from symgame.checking.runner import check_claims
from symgame.notation.reader import read_claims
from tests.labelled import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(marker):
    chosen = [page for page in PAGES if marker in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)


@pages_with("```pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    outcome = doctest.testfile(str(page), module_relative=False, optionflags=flags, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


@pages_with("```claims")
def test_claim_examples(page):
    blocks = re.findall(r"```claims\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    claims = [claim for block in blocks for claim in read_claims(block, page.name)]
    assert [str(claim) for claim in claims if isinstance(claim, Exception)] == []
    results = check_claims([claim for claim in claims if claim.steps], Settings(timeout=60, jobs=1, repairs=False))
    assert [result.claim.name for result in results if not result.passes()] == []


@pages_with("](")
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
