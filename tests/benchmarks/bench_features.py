"""Papers, functions, chance and rates through Python, the command line and pytest, on a few steps and on many.

No other program does these jobs, so there is no baseline. In Python, imports are not timed.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from symgame.checking.workers import end_workers
from symgame.cli import main
from tests.benchmarks.harness import figure, seconds
from tests.labelled import ROOT

SHORT, LONG = 4, 80
CHECK = ["check", "--strict", "--jobs", "1"]
SECTION = r"""\section{{Step size {a}}}
Let $\eta > 0$ and $w_{{t+1}} = w_t - {a} \eta g_t$, and assume that $\|g_t\| \le G$. Then
\begin{{align*}}
  \|w_{{t+1}} - u\|^2 &= \|w_t - u\|^2 - {twice} \eta \langle g_t, w_t - u \rangle + {square} \eta^2 \|g_t\|^2 \\
  &\le \|w_t - u\|^2 - {twice} \eta \langle g_t, w_t - u \rangle + {square} \eta^2 G^2.
\end{{align*}}
"""
DIRECTIVE = "% symgame: let unused: real\n"  # pytest collects only a paper that has one
CLAIMS = {
    "functions": "let f(real), a, b: real\ngiven abs(f(x) - f(y)) <= {a}*abs(x - y) for x, y in real\n"
    "show f(a) <= f(b) + {a}*abs(a - b)",
    "chance": "let X: random nonneg\ngiven E(X) <= {a}\nshow Pr(X >= {twice}) <= 1/2",
    "rates": "let T: posint\nshow sum({a}/sqrt(t) for t in 1..T) = O(sqrt(T))",
}

# One claim with many parts. Between two @ stand a sign and a part, which is repeated for each k.
PARTS = 20
LONG_CLAIMS = {
    "functions": "let S: set\nlet @,f{k}(S)@: [0, 1]\nshow sup(@+f{k}(s)@ for s in S) <= @+sup(f{k}(s) for s in S)@",
    "chance": "let @,X{k}@: random [0, 1]\ngiven independent(@,X{k}@)\nshow Var(@+X{k}@) = @+Var(X{k})@",
    "rates": "let T: posint\nshow @+sum(1/(t + {k}) for t in 1..T)@ = O(log(T + 1))",
}


@dataclass
class Times:
    job: str
    by_interface: dict[str, float]

    def cells(self):
        return {"job": self.job} | {name: f"{figure(taken)} s" for name, taken in self.by_interface.items()}


def written(folder, feature, count, first):
    """A file with so many sections or claims, each with constants of its own."""
    values = [{"a": a, "twice": 2 * a, "square": a * a} for a in range(first, first + count)]
    if feature == "papers":
        name, text = "paper.tex", DIRECTIVE + "".join(SECTION.format(**own) for own in values)
    else:
        name, text = "steps.claims", "".join(f"claim c{own['a']}\n{CLAIMS[feature].format(**own)}\n" for own in values)
    path = Path(folder, name)
    path.write_text(text, encoding="utf-8")
    return path


def long_claim(folder, feature):
    pieces = LONG_CLAIMS[feature].split("@")
    pieces[1::2] = (own[0].join(own[1:].format(k=k + 1) for k in range(PARTS)) for own in pieces[1::2])
    path = Path(folder, "long.claims")
    path.write_text("".join(pieces), encoding="utf-8")
    return path


def in_python(path):
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        assert main([*CHECK, str(path)]) == 0


def process(*arguments, folder):
    command, env = [sys.executable, "-m", *arguments], os.environ | {"PYTHONPATH": str(ROOT)}
    return seconds(partial(subprocess.run, command, cwd=folder, env=env, check=True, capture_output=True))


def times(folder, path):
    return {
        "Python": seconds(partial(in_python, path)),
        "command line": process("symgame", *CHECK, path.name, folder=folder),
        "pytest": process("pytest", "--symgame-strict", "-p", "no:cacheprovider", path.name, folder=folder),
    }


def rows():
    for feature in ("papers", *CLAIMS):
        with tempfile.TemporaryDirectory() as folder:
            end_workers()
            in_python(written(folder, feature, 1, first=2))
            for count in (SHORT, LONG):
                unit = "sections" if feature == "papers" else "claims"
                yield Times(f"{feature}, {count} {unit}", times(folder, written(folder, feature, count, first=count)))
            if feature in LONG_CLAIMS:
                yield Times(f"{feature}, one claim of {PARTS} parts", times(folder, long_claim(folder, feature)))
