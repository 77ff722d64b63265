"""This tree beside the first release, on that release's corpus. It needs the git history, and takes several minutes.

Each side is a process with a worker of its own. They take each claim in turn, so a busy machine slows both alike.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Row, seconds
from tests.labelled import ROOT

RELEASE = "ef974a4"
# It answers each line, a job and the place of a claim, with the processor time that the job took.
SERVER = f"""
import runpy, sys, symgame as sg
seconds = runpy.run_path({str(Path(__file__).with_name("harness.py"))!r})["seconds"]
from symgame.checking.results import Settings
from symgame.checking.runner import checking, repairing
from symgame.checking.workers import run_tasks
from symgame.forms.runner import solving
from symgame.notation.reader import read_claims, read_file
files, results = {{}}, []
for line in sys.stdin:
    job, k, path = line.strip().split(" ", 2)
    if path not in files:
        files[path] = list(read_claims(read_file(path)))
    task = {{"check": checking, "repair": repairing, "solve": solving}}[job]
    subject = results[-1] if job == "repair" else files[path][int(k)]
    print(seconds(lambda: results.extend(run_tasks([task(subject, Settings())], 1))), flush=True)
"""
ONE_CLAIM = "let x, y: real\nshow 2*x*y <= 3*x^2 + y^2/3\n"


def in_tree(tree, folder):
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(tree)}, "text": True}


def cold_start(trees, folder):
    Path(folder, "one.claims").write_text(ONE_CLAIM)
    command = [sys.executable, "-m", "symgame", "check", "one.claims"]
    runs = [partial(subprocess.run, command, check=True, capture_output=True, **in_tree(t, folder)) for t in trees]
    ours, theirs = map(min, zip(*([seconds(run) for run in runs] for _ in range(15))))
    return Row("one claim from a cold start", ours, RELEASE, theirs)


def timed(server, line):
    print(line, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def corpus(trees, folder):
    totals = {job: [0.0, 0.0] for job in ("check", "repair", "solve")}
    with ExitStack() as stack:
        start = partial(subprocess.Popen, [sys.executable, "-c", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        servers = [stack.enter_context(start(**in_tree(tree, folder))) for tree in trees]
        for path in sorted(Path(trees[1], "tests", "corpus").glob("*.claims")):
            jobs = ["solve"] if path.stem == "closed_forms" else ["check", "repair"]
            for k in range(path.read_text(encoding="utf-8").count("\nclaim ")):
                for side, server in enumerate(servers):
                    for job in jobs:
                        totals[job][side] += timed(server, f"{job} {k} {path}")
    names = {"check": "the verdicts", "repair": "the repairs", "solve": "the closed forms"}
    for job, (ours, theirs) in totals.items():
        yield Row(names[job], ours, RELEASE, theirs)
    ours, theirs = map(sum, zip(*totals.values()))
    yield Row("all three", ours, RELEASE, theirs)


def rows():
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(old, filter="data")
        yield cold_start((ROOT, old), folder)
        yield from corpus((ROOT, old), folder)
