"""The files that "Audit your own paper" asks its reader to write do what the page says."""

import re
import runpy

import symgame as sg
from proofs_check.audit import FOLDER

PAGE = (FOLDER.parent / "docs" / "audit.md").read_text(encoding="utf-8")
_, DRAFT, CLAIMS, TESTS, _ = re.findall(r"^```\w*\n(.*?)^```", PAGE, re.M | re.S)


def test_the_draft_is_conditional_and_refuted(tmp_path):
    (tmp_path / "lemma_3.claims").write_text(DRAFT, encoding="utf-8")
    results = [sg.check(claim, repairs=False) for claim in sg.load(tmp_path / "lemma_3.claims").values()]
    assert [result.status for result in results] == ["conditional", "refuted"]


def test_the_property_tests_pass(tmp_path):
    (tmp_path / "lemma_3.claims").write_text(CLAIMS, encoding="utf-8")
    (tmp_path / "test_lemma_3.py").write_text(TESTS, encoding="utf-8")
    tests = runpy.run_path(str(tmp_path / "test_lemma_3.py"))
    tests["test_the_code_keeps_the_bound"]()
    tests["test_the_constant_cannot_be_lowered"]()
