"""What the prose of a declared paper says of probabilities, independence and tails."""

import pytest

import symgame as sg
from symgame.checking.verdict import verdict
from symgame.notation.tex import read_text

NAMES = ["n: posint", "j: 1..n", "delta: (0, 1)", "sigma, u: positive", "X[1..n]: random real", "Y, Z: random real"]
DIRECTIVES = "".join(f"% symgame: let {name}\n" for name in NAMES)
LIKELY = r"with probability at least $1-\delta$"
STEP, EVERY = r"\[ Y \le u \]", r"\[ X_t \le u \quad \forall t \in [n] \]"
MEAN = r"Then \[ \mathbb{E}[Y Z] = \mathbb{E}[Y] \, \mathbb{E}[Z]. \]"


def claim_in(text):
    return read_text(DIRECTIVES + text).items[-1]


def meaning(text):
    return sg.Claim("".join(f"let {name}\n" for name in NAMES) + f"show {text}").core.steps[0].meaning


@pytest.mark.parametrize(
    ("text", "event"),
    [
        (f"Then, {LIKELY}, we have {STEP}", "Y <= u"),
        (rf"For any $\delta \in (0,1)$, w.p.~$\ge 1-\delta$, {STEP}", "Y <= u"),
        (rf"With probability $1-\delta$ over the draw of $Y$: {STEP} where $u$ is the level.", "Y <= u"),
        (f"Hence {STEP} holds {LIKELY}. For all $t$, we go on.", "Y <= u"),
        (r"\[ Y \le u \quad \text{with probability at least } 1-\delta. \]", "Y <= u"),
        (r"\[ Y \le u \quad \text{w.p. $\ge 1-\delta$} \]", "Y <= u"),
        (r"\[ \text{With probability } 1-\delta, \quad Y \le u \]", "Y <= u"),
        (f"Then {LIKELY}, {EVERY}", "all(X[t] <= u for t in 1..n)"),
        (rf"Then {LIKELY}, \[ Z \le Y \le u. \]", "Z <= Y and Y <= u"),
    ],
)
def test_a_step_with_a_probability(text, event):
    ours, theirs = claim_in(text).steps[-1].meaning, meaning(f"Pr({event}) >= 1 - delta")
    assert str(ours) == str(theirs)


@pytest.mark.parametrize(
    "text",
    [
        f"With high probability, {STEP}",
        rf"With probability at most $\delta$, {STEP}",
        rf"With probability $\delta$, {STEP}",
        rf"With probability $\le 1-\delta$, {STEP}",
        rf"Then {LIKELY}, for all $j$, \[ X_j \le u \]",
        rf"Then {LIKELY}, \[ X_j \le u \] for all $j$.",
        rf"Then {LIKELY}, \[ X_j \le u \quad \forall j \in [n] \]",
        rf"Simultaneously for all $j$, {LIKELY}, \[ X_j \le u \]",
        rf"For all $j$, \[ X_j \le u \] {LIKELY}.",
        f"{EVERY} {LIKELY}.",
        f"Conditioned on $Z$, {LIKELY}, {STEP}",
        f"If {LIKELY} {STEP} then we stop.",
        f"It is not true that {LIKELY} {STEP}",
        rf"Then {LIKELY}, \[ Z \le u \] and {STEP}",
        rf"Then {LIKELY} over the draw of $Y$, \[ Y \le Z \]",
        rf"Then {LIKELY}, \[ Z \le W \le Y \le u \]",
        f"On this event, {STEP}",
        rf"With probability at most $\delta$ the following holds. {STEP}",
        rf"Then {LIKELY} we have \begin{{itemize}} \item {STEP} \end{{itemize}}",
        rf"\[ Y \le u. \] This holds {LIKELY}.",
        r"With probability at least $Z$, " + STEP,
    ],
)
def test_a_hedged_probability_is_skipped(text):
    assert claim_in(text).steps[-1].skipped


def test_steps_that_are_sure_or_not_random_stay_as_they_are():
    assert claim_in(f"With probability one, {STEP}").steps[0].meaning is meaning("Y <= u")
    assert claim_in(rf"Then {LIKELY}, \[ Y \le u \le 2u \]").steps[1].meaning is meaning("u <= 2*u")


@pytest.mark.parametrize(
    ("sentence", "givens"),
    [
        (r"Let $X_1, \dots, X_n$ be i.i.d.\ random variables.", "iid(X[i] for i in 1..n)"),
        (r"Suppose that $X_1, X_2, \ldots, X_n$ are i.i.d.", "iid(X[i] for i in 1..n)"),
        (r"Let $Y, Z$ be independent, and let $u > 0$.", "independent(Y, Z)"),
        (r"Assume $Y$ is a zero-mean $\sigma$-sub-Gaussian random variable.", "subgaussian(Y, sigma)"),
        (r"Let $Y$ be sub-Gaussian with variance proxy $\sigma^2$.", "subgaussian(Y - E(Y), sigma)"),
        (r"Let $Y$ be $\sigma^2$-sub-Gaussian.", ""),
        (r"Let $Y$ be sub-Gaussian.", ""),
        (r"Let $Y, Z$ be independent given $X_1$.", ""),
        (r"Let $Y, Z$ be independent of $X_1$.", ""),
        (r"Let $Y, Z$ be independent with respect to another measure.", ""),
        (r"Let $X_1, \dots, X_n$ be pairwise independent.", ""),
        (r"Let $X_1, X_3, \dots, X_n$ be independent.", ""),
        (r"Let $Y, Z$ be independent or equal.", ""),
        (r"If $Y, Z$ are independent, this is easy.", ""),
        (r"Let $Y, Z$ be independent. Now we drop the independence of $Y$.", ""),
        ("Let $Y, Z$ be independent.\n\nHere is another paragraph.", ""),
        (r"\begin{lemma} Let $Y, Z$ be independent. \end{lemma}", ""),
        (r"Let $Y, Z$ be independent. That is easy. We turn to the general case.", ""),
        (r"\begin{enumerate} \item Let $Y, Z$ be independent. \item", ""),
        (r"\begin{lemma} Then $u > 0$. Let $Y, Z$ be independent. \end{lemma} \begin{proof}", ""),
        (r"\begin{lemma} Let $Y, Z$ be independent. Then $u > 0$. \end{lemma} \begin{proof}", "independent(Y, Z)"),
    ],
)
def test_what_a_sentence_assumes(sentence, givens):
    found = [given.text for given in claim_in(f"{sentence} {MEAN}").givens]
    assert " and ".join(found) == (str(meaning(givens)) if givens else "")


HOEFFDING = r"""
\begin{lemma}[Tails] Let $X_1, \dots, X_n$ be %s $\sigma$-sub-Gaussian random variables. \end{lemma}
\begin{proof} Since $X_1, \dots, X_n$ are independent, with probability at least $1 - \delta$,
\[ \sum_{t=1}^n X_t \le \sigma \sqrt{2 n \log(1/\delta)}. \] \end{proof}
"""


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (HOEFFDING % "independent centred", "proved"),
        (r"Let $Y$ be $\sigma$-sub-Gaussian. Then \[ \mathbb{E}[Y^2] \le \sigma^2. \]", "skipped"),
        (f"Let $Y, Z$ be independent. {MEAN}", "proved"),
        (f"Let $Y, Z$ be identically distributed. {MEAN}", "refuted"),
        (f"Recall that $Y$ and $Z$ are independent. {MEAN}", "skipped"),
        (rf"We have a bound {LIKELY}. So {STEP}", "skipped"),
        (rf"We have a bound {LIKELY}. So \[ Y \le |Y|. \]", "proved"),
    ],
)
def test_verdicts(text, status):
    assert verdict(claim_in(text)).status == status
