"""A folder, a named file and pytest give the same verdicts on the same paper."""

import json
from pathlib import Path

import pytest

LET, FALSE = "% symgame: let a: positive\n", "\\[ a + a = a \\]\n"


def main(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


PAPERS = {
    "directives in an input": ({"main.tex": main("\\input{setup}", FALSE), "setup.tex": LET}, ["refuted"]),
    "directives in a package": ({"main.tex": main("\\usepackage{own}", FALSE), "own.sty": LET}, ["refuted"]),
    "macro in the main file": (
        {"main.tex": main("\\newcommand{\\twice}[1]{2#1}", "\\input{sec}"), "sec.tex": LET + "\\[ \\twice{a} = a \\]"},
        ["refuted"],
    ),
    "given in the main file": (
        {"main.tex": main(LET + "% symgame: given a >= 1", "\\input{a}"), "a.tex": "\\[ a^2 \\ge a \\]"},
        ["proved"],
    ),
    "another spelling": ({"main.tex": "% Symgame : let a: positive\n" + FALSE}, ["refuted"]),
    "no class": ({"main.tex": LET + "\\input{a}", "a.tex": "\\input{b}", "b.tex": FALSE}, ["refuted"]),
    "chapters": (
        {
            "main.tex": main("% symgame: let x: [1, oo)", "\\input{ch/one}"),
            "ch/one.tex": "% symgame: let y: positive\n\\[ y \\le x y \\]\n\\input{ch/two}",
            "ch/two.tex": "\\[ y > 1 \\]",
        },
        ["proved", "refuted"],
    ),
}


def statuses(command, *names):
    data = json.loads(command("check", "--json", "--no-repairs", *names)[1])
    assert data["errors"] == []
    return [claim["status"] for claim in data["claims"]]


@pytest.mark.parametrize(("files", "expected"), PAPERS.values(), ids=PAPERS)
def test_every_way_in_agrees(pytester, project, command, files, expected):
    project(files | {"symgame.toml": "repairs = false\njobs = 1\n"})
    sources = [name for name in files if name.endswith(".tex")]
    assert statuses(command, "main.tex") == statuses(command, ".") == statuses(command, *sources) == expected
    pytester.runpytest_inprocess().assert_outcomes(passed=expected.count("proved"), failed=expected.count("refuted"))


def test_a_chapter_is_read_as_its_main_file_has_it(pytester, project, command):
    project(PAPERS["chapters"][0])
    assert statuses(command, "ch/two.tex") == ["refuted"]
    assert statuses(command, "ch") == statuses(command, "ch/one.tex") == ["proved", "refuted"]
    pytester.runpytest_inprocess("ch").assert_outcomes(passed=1, failed=1)


def test_pytest_leaves_unrelated_files_alone(pytester, project):
    prose = "We used symgame: a checker.\n\\input{generated_table}\n"
    project({"test_a.py": "def test_a(): pass", "paper.tex": prose, "car.claims": "claim id,amount\n1,200\n"})
    pytester.runpytest_inprocess().assert_outcomes(passed=1)


def test_a_folder_says_which_papers_it_leaves_out(project, command):
    project({"a.claims": "show 1 < 2", "plain.tex": FALSE, "paper.ltx": LET + FALSE})
    status, output = command("check", ".", "--no-repairs")
    assert status == 1 and "paper.ltx:2" in output and "left out 1 LaTeX file with no directive" in output


def test_a_folder_with_nothing_written_for_symgame_stands_for_its_papers(project, command):
    project({"main.tex": main("", "\\input{one}"), "one.tex": "\\[ 2 a = a + a \\]", "table.tex": "\\[ 1 = 2 \\]"})
    status, output = command("check", ".", "--json")
    assert status == 0 and [claim["status"] for claim in json.loads(output)["claims"]] == ["proved"]


def test_a_file_counts_once_whatever_links_lead_to_it(project, command):
    project({"sub/a.claims": "show 1 < 2"})
    Path("sub/up").symlink_to("..")
    Path("b.claims").symlink_to("sub/a.claims")
    assert statuses(command, ".", "sub/a.claims") == ["proved"]
