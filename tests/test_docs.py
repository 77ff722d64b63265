"""The examples in the README and the docs do what they say."""

import doctest
import re

import pytest

from symgame.checking.results import Settings
from symgame.checking.runner import check_claims
from symgame.library import FACTS
from symgame.notation.reader import read_claims
from tests.labelled import ROOT, symgame

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def pages_with(marker):
    chosen = [page for page in PAGES if marker in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)


@pages_with("```pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(page), module_relative=False, optionflags=FLAGS, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


@pages_with("```claims")
def test_claim_examples(page):
    blocks = re.findall(r"```claims\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    claims = [claim for block in blocks for claim in read_claims(block, page.name, FACTS)]
    assert [str(claim) for claim in claims if isinstance(claim, Exception)] == []
    results = check_claims([claim for claim in claims if claim.steps], Settings(timeout=60, jobs=1, repairs=False))
    assert [result.claim.name for result in results if not result.passes()] == []


@pages_with("```console")
def test_terminal_examples(page, tmp_path):
    """`$ cat FILE` gives a file. A file that is not shown that way is the JSON block above."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"```console\n(.*?)```", text, re.S):
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block[1], re.M):
            program, *arguments = command.split()
            if program == "cat":
                (tmp_path / arguments[0]).write_text(output, encoding="utf-8")
                continue
            for name in (argument for argument in arguments if argument.endswith(".json")):
                (tmp_path / name).write_text(re.findall(r"```json\n(.*?)```", text[: block.start()], re.S)[-1])
            assert doctest.OutputChecker().check_output(output, symgame(*arguments, cwd=tmp_path).stdout, FLAGS)


@pages_with("](")
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
