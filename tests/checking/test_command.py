import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.labelled import symgame

TRUE = "claim square\nlet x: real\nshow x^2 >= 0\n"
FALSE = "claim typo\nlet x: real\nshow (x + 1)^2\n  = x^2 + 2*x + 1\n  = x^2 - 2*x + 1\n"
TESTED = "claim sine\nlet n: posint\nshow sin(n) != 0\n"


@pytest.fixture
def write(tmp_path):
    def written(text, name="a.claims"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (TRUE + TESTED, [], 0),
        (TESTED, ["--strict"], 1),
        (FALSE + "expect refuted\n", ["--strict"], 0),
        (TRUE + "expect refuted\n", [], 1),
        ("# nothing\n", [], 1),
    ],
)
def test_exit_status(write, text, flags, status):
    assert symgame("check", write(text), *flags).returncode == status


def test_a_folder_leaves_out_its_hidden_folders(write, tmp_path):
    (tmp_path / ".venv").mkdir()
    write(TRUE), write(FALSE, ".venv/b.claims")
    assert symgame("check", tmp_path).stdout.endswith("1 claim: 1 proved\n")


def test_json_keeps_the_claims_beside_the_errors(write):
    path = write(FALSE + "claim broken\nshow y > 0\n" + TRUE)
    run = symgame("check", path.parent, path.parent / "absent.claims", "--json")
    data = json.loads(run.stdout)
    assert (run.returncode, run.stderr) == (2, "")
    assert [(c["name"], c["line"], c["status"]) for c in data["claims"]] == [
        ("typo", 1, "refuted"),
        ("square", 8, "proved"),
    ]
    step = data["claims"][0]["steps"][1]
    assert (step["line"], step["counterexample"]) == (5, {"x": "1"})
    assert step["statement"] == "x^2 + 2*x + 1 = x^2 - 2*x + 1"
    assert [(e["line"], e["column"]) for e in data["errors"]] == [(7, 6), (0, 0)]


def test_the_failing_link_is_marked(write):
    path = write(FALSE)
    assert symgame("check", path, "--no-repairs").stdout.splitlines() == [
        f"{path}:5:3: typo: refuted",
        "    proved      (x + 1)^2 = x^2 + 2*x + 1",
        "  > refuted     x^2 + 2*x + 1 = x^2 - 2*x + 1",
        "                at x = 1",
        "                left side  4",
        "                right side 0",
        "1 claim: 1 refuted",
    ]


def test_a_file_cannot_drive_the_terminal(write):
    run = symgame("check", write("claim a\x1b[2J\nshow 1 = \x1b[31m1\n"))
    assert run.returncode == 2 and "\x1b" not in run.stdout + run.stderr


def test_huge_numbers_get_an_answer_under_a_memory_cap(write):
    steps = ["10^10^10^10 > 0", "factorial(10^15) > 1", "sum(1/t for t in 1..10^14) > 1", "2^(10^12) < 3"]
    path = write("".join(f"claim c{k}\nshow {step}\n" for k, step in enumerate(steps)))
    run = symgame(
        "check",
        path,
        "--json",
        "--no-repairs",
        "--timeout",
        5,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32)),
    )
    statuses = [claim["status"] for claim in json.loads(run.stdout)["claims"]]
    assert set(statuses[:3]) <= {"proved", "tested", "unknown"} and statuses[3] == "refuted"


def started(*arguments):
    command = [sys.executable, "-m", "symgame", "check", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="lists processes through /proc")
def test_ctrl_c_leaves_no_process_behind(write):
    with started(write(TRUE + TESTED * 200), "--jobs", 2) as run:
        assert "proved" in run.stdout.readline()
        workers = [
            pid for task in Path(f"/proc/{run.pid}/task").iterdir() for pid in (task / "children").read_text().split()
        ]
        run.send_signal(signal.SIGINT)
        assert (run.wait(), run.stderr.read()) == (130, "")
    assert workers and not any(os.path.exists(f"/proc/{pid}") for pid in workers)


def test_a_closed_pipe_is_no_error(write):
    with started(write(TRUE * 3000)) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.wait(), run.stderr.read()) == (141, "")


def test_watch_checks_again_only_what_changed(write):
    path = write(TRUE)
    with started(path, "--watch") as run:
        first = [run.stdout.readline() for _ in range(2)]
        write("\n" + TRUE + TRUE.replace("square", "fourth").replace("^2", "^4"), "next.tmp").replace(path)
        second = [run.stdout.readline() for _ in range(2)]
        run.send_signal(signal.SIGINT)
    assert "square" in first[0] and "fourth" in second[0] and second[1] == "2 claims: 2 proved\n"
