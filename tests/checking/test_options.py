"""What the command line prints, and the options and settings that change it."""

import json
from pathlib import Path

import pytest

from symgame.checking.memory import Memory
from symgame.checking.results import ClaimResult, StepResult
from symgame.commands.check import has_colour
from symgame.notation.reader import read_claims

TRUE = "claim square\nlet x: real\nshow x^2 >= 0\n"
FALSE = "claim typo\nlet x: real\nshow x + x = 3*x\n"
ERRATUM = "claim erratum\nshow 1 < 0\nexpect refuted\n"
PAPER = "% symgame: let x: real\n\\[ x^2 < 0 \\]\n"


def test_by_default_only_what_needs_attention_is_printed(project, command):
    project({"a.claims": TRUE + FALSE + ERRATUM})
    ending = "3 of 3 steps checked\n3 claims: 1 proved, 1 refuted, 1 refuted as expected\n"
    status, output = command("check", "a.claims")
    assert status == 1 and output.endswith(ending)
    assert "typo: try:" in output and "square" not in output and "erratum" not in output
    assert command("check", "a.claims", "-q") == (1, "a.claims:6:12: typo: refuted\n" + ending)
    assert "square: proved" in command("check", "a.claims", "-v", "--no-repairs")[1]


def test_an_assume_that_was_meant_as_a_hypothesis_is_pointed_out(project, command):
    project({"a.claims": "let x: real\nassume x > 0\nshow x + 1 > x\n"})
    assert command("check", "a.claims", "--no-repairs")[1].count("for a hypothesis, write given") == 1


def test_claims_are_chosen_by_name(project, command):
    project({"a.claims": TRUE + FALSE, "b.claims": "claim one\nfind 1 + 1\nclaim two\nfind 2 + 2\n"})
    status, output = command("check", "a.claims", "-k", "SQU")
    assert status == 0 and "square: proved" in output and "typo" not in output
    status, output = command("check", "a.claims", "-k", "cube")
    assert status == 1 and "no claim has cube in its name" in output
    assert command("solve", "b.claims", "-k", "two")[1].endswith("1 claim: 1 proved\n")


@pytest.mark.parametrize(
    "line",
    [
        "check a.claims --strict check",
        "--strict -j 1 check a.claims check",
        "-k square --strict check a.claims -k check check",
        "check --strict a.claims -- -c.claims",
    ],
)
def test_options_may_stand_anywhere(project, command, line):
    project({"a.claims": TRUE, "check": TRUE, "-c.claims": TRUE})
    status, output = command(*line.split())
    assert status == 0 and output.endswith("2 claims: 2 proved\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check a.claims --stirct", "did you mean --strict?"),
        ("check", "name at least one FILE"),
        ("check - --watch", "cannot watch"),
        ("check a.claims --update-baseline", "needs --baseline"),
        ("check a.claims --baseline absent.json", "--update-baseline writes it"),
        ("check a.claims --baseline a.claims --update-baseline", "not a baseline"),
    ],
)
def test_a_wrong_line_says_what_to_type(project, command, line, message):
    project({"a.claims": TRUE})
    status, output = command(*line.split())
    assert status == 2 and message in output and Path("a.claims").read_text() == TRUE


def test_version(command):
    status, output = command("--version")
    assert status == 0 and output.startswith("symgame 0.")


def test_standard_input_can_be_a_paper_or_a_game(project, command):
    assert "paper.tex:2:8: line_2: refuted" in command("check", "-q", "-", "--stdin-name", "paper.tex", stdin=PAPER)[1]
    game = '{"loss": [[0, 1], [1, 0]], "rounds": 1, "adversary": {"kind": "worst_case"}}'
    assert command("game", "-", stdin=game) == (0, "game_1: value 1/2 (0.5)\n")


def test_the_trace_says_what_was_tried(project, command):
    project({"a.claims": TRUE})
    assert " on x^2 >= 0: proved" in command("check", "a.claims", "--trace")[1].replace("0 <= x^2", "x^2 >= 0")


def test_a_line_break_in_a_name_is_spelled_out(project, command):
    project({"a\nb.claims": FALSE + "claim broken\nshow y > 0\n"})
    output = command("check", ".")[1]
    assert "a\\nb.claims:3" in output and "a\\nb.claims:5" in output and "a\nb" not in output


def test_a_dumb_terminal_gets_no_colour(monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert has_colour()
    monkeypatch.setenv("TERM", "dumb")
    assert not has_colour()


@pytest.mark.parametrize(("name", "table"), [("symgame.toml", ""), ("pyproject.toml", "[tool.symgame]\n")])
def test_settings_are_found_above_and_yield_to_the_command_line(project, command, monkeypatch, name, table):
    unmet = "let n: posint\ngiven sin(n) = 0\nshow n + 1 > n\n"
    project({name: table + 'strict = true\nfiles = ["proofs"]\n', "proofs/a.claims": unmet, "sub/pyproject.toml": ""})
    monkeypatch.chdir("sub")
    assert (command("check")[0], command("check", "--no-strict")[0]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stirct = true", "did you mean strict?"),
        ("timeout = true", "must be a number above 0"),
        ("timeout = nan", "must be a number above 0"),
        ("strict = ", "line 1"),
        ('allow-input = [".."]', "outside this file's folder"),
    ],
)
def test_a_wrong_setting_is_an_error(project, command, text, message):
    project({"symgame.toml": text + "\n", "a.claims": TRUE})
    status, output = command("check", "a.claims")
    assert status == 2 and "symgame.toml" in output and message in output


def test_a_baseline_survives_moved_lines_and_shows_new_alarms(project, command):
    project({"symgame.toml": 'baseline = "known.json"', "paper.tex": PAPER, "a.claims": FALSE})
    assert command("check", ".", "--update-baseline")[0] == 0
    assert command("check", "a.claims", "--update-baseline")[0] == 0  # which keeps the paper's record
    project({"paper.tex": "A new line.\n\n" + PAPER, "a.claims": TRUE + FALSE})
    assert command("check", ".") == (0, "3 of 3 steps checked\n3 claims: 1 proved, 2 refuted; 2 in the baseline\n")
    project({"paper.tex": PAPER + "\\[ x^2 < 0 \\]\n", "a.claims": FALSE.replace("3*x", "4*x")})
    status, output = command("check", ".", "--json", "--no-repairs")
    assert status == 1 and [claim.get("in_baseline") for claim in json.loads(output)["claims"]] == [None, True, None]


def test_a_suspect_step_is_a_warning_until_the_baseline_has_it(project, command):
    slip = "\\begin{proof}\nWe have\n\\[ (a - b)^2 = a^2 + 2ab + b^2. \\]\n\\end{proof}\n"
    project({"paper.tex": slip, "known.json": ""})
    run = "check", "paper.tex", "--github", "-q", "--baseline", "known.json"
    status, output = command(*run)
    assert status == 0 and output.startswith("paper.tex:3:14: line_3: suspect\n::warning file=paper.tex,line=3,")
    command(*run, "--update-baseline")
    project({"paper.tex": "A new line.\n\n" + slip})
    assert command(*run) == (0, "1 of 1 step checked\n1 claim: 1 suspect; 1 in the baseline\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"alarms": [\n<<<<<<< HEAD\n', "known.json:2:1: this file is not a baseline, since it is not JSON"),
        ("[]", 'no list of "alarms"'),
        ('{"alarms": [{"file": "a.claims"}]}', "alarm 1 of the baseline must have exactly the keys"),
    ],
)
def test_a_broken_baseline_says_what_is_wrong(project, command, text, message):
    project({"a.claims": TRUE, "known.json": text})
    status, output = command("check", "a.claims", "--baseline", "known.json")
    assert status == 2 and message in output


def test_annotations_name_the_line_and_escape_their_text(project, command, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    project({"a,b.claims": FALSE + ERRATUM + "claim broken\nshow y > 0\n"})
    output = command("check", str(Path("a,b.claims").absolute()), "--github", "--no-repairs")[1]
    error, alarm = [line for line in output.splitlines() if line.startswith("::")]
    assert error.startswith("::error file=a%2Cb.claims,line=8,col=6,title=input error::y is not declared")
    assert alarm.startswith("::error file=a%2Cb.claims,line=3,col=12,title=typo%3A refuted::x + x = 3*x%0Aat x = ")


def test_the_report_names_no_folder_and_follows_a_link(project, command, tmp_path):
    project({"private/p.tex": "% symgame: let x: real\n% symgame: given x >\n\\[ x \\ge 1 \\]\n", "real.html": ""})
    Path("link.html").symlink_to("real.html")
    Path("trap.html").symlink_to("private/p.tex")
    command("check", str(tmp_path / "private/p.tex"), "--report", "link.html")
    page = Path("real.html").read_text(encoding="utf-8")
    assert Path("link.html").is_symlink() and "p.tex:2" in page and "private" not in page
    assert "must end in .html" in command("check", "private/p.tex", "--report", "trap.html")[1]


def test_a_ladder_of_lemmas_is_remembered_without_walking_every_path():
    def ladder(first):
        rungs = [f"claim l{k}\nuse l{k - 1}\nuse l{k - 2}\nshow {k} > 0\n" for k in range(2, 38)]
        return list(read_claims(f"claim l0\nshow {first}\nclaim l1\nshow 1 > 0\n" + "".join(rungs)))[-1]

    memory, top = Memory(), ladder("0 < 1")
    memory.add(ClaimResult(top, (StepResult(top.steps[0], "proved"),)))
    assert memory.recall(ladder("0 < 1")).status == "proved"
    assert memory.recall(ladder("0 < 2")) is None
