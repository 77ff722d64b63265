"""Reading LaTeX, checking aside. SymPy's parser needs antlr4-python3-runtime 4.11."""

import tempfile
from pathlib import Path

from sympy.parsing.latex import parse_latex

from symgame.notation.tex import read_paper, read_text
from tests.benchmarks.harness import Row, seconds

FORMULAS = [
    r"\frac{D^2}{2\eta} + \frac{\eta G^2 T}{2} \geq D G \sqrt{T}",
    r"\sum_{t=1}^{T} \frac{1}{\sqrt{t}} \leq 2 \sqrt{T} - 1",
    r"\log(1 + \frac{G^2 T}{D}) \leq \frac{G^2 T}{D}",
]
NAMES = "% symgame: let T, d: posint\n% symgame: let D, G, eta: positive\n"
PROSE = "The iterate $w_t$ stays near the comparator, as Lemma~\\ref{one} shows for \\emph{every} round.\n"
PAGE = r"""\section{Rounds}
%% symgame: let w, u, g: vector(d)
%% symgame: given norm(g) <= %d*G
%s
\begin{align*}
  \norm{w - \eta g - u}^2 &= \norm{w - u}^2 - 2\eta \langle g, w - u \rangle + \eta^2 \norm{g}^2 \\
  &\le \norm{w - u}^2 - 2\eta \langle g, w - u \rangle + \eta^2 G^2. && \text{(short gradients)}
\end{align*}
"""


def rows():
    displays = "".join(f"\\[ {formula} \\]\n" for formula in FORMULAS)
    pages = "".join(PAGE % (k, PROSE * 30) + displays for k in range(1, 61))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        path.write_text(NAMES + r"\newcommand{\norm}[1]{\left\| #1 \right\|}" + pages)
        assert sum(not step.skipped for claim in read_paper(path).items for step in claim.steps) == 300
        yield Row("read 60 pages, 300 steps", seconds(lambda: read_paper(path), 3))
    theirs = seconds(lambda: [parse_latex(formula) for formula in FORMULAS * 20], 3)
    yield Row("read 60 formulas", seconds(lambda: read_text(NAMES + displays * 20), 3), "SymPy parse_latex", theirs)
