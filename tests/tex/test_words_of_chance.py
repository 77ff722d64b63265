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


APART = "Let $Y, Z$ be independent."
ONE_OF = r"\[ X_j \le u \]"


@pytest.mark.parametrize(
    "text",
    [
        f"{APART} That is easy. Let $Y, Z$ be square integrable.",
        f"{APART} Now take $Z = Y$.",
        f"{APART} Next we replace $Z$ by $Y^2$.",
        f"{APART} With $Z := Y$ we go on.",
        f"{APART} The next bound needs no independence.",
        f"{APART} This is a contradiction.",
        f"{APART} We give a more general bound.",
        rf"\begin{{lemma}} {APART} Then $u > 0$. \end{{lemma}} \begin{{proof}} We do not use independence here.",
        f"{APART} We change to work under $Q$.",
        f"Case 1. {APART} Done. Case 2.",
        f"(a) Easy. {APART} Done. (b) Hard.",
        f"Condition on $X_1$. {APART}",
        f"Fix $X_1$. {APART}",
        rf"{APART} \subsection{{Martingales}}",
        rf"\begin{{itemize}} \item {APART} \end{{itemize}}",
        rf"We go on.\footnote{{One remark. {APART}}}",
        rf"\begin{{lemma}} {APART} Then $u > 0$. \end{{lemma}} \begin{{proof}}[Proof of Theorem 1]",
        rf"\begin{{lemma}} {APART} Then $u > 0$. \end{{lemma}} \begin{{proof}} \begin{{claim}} Let $Z$ be bounded.",
        "Let $Y, Z$ be independent with mean $X_1$.",
        r"Let $Y, Z$ be i.i.d.\ with law $P_a$, where $a \sim Q$.",
        "Let $Y, Z$ be independent with one exception.",
        "Let $Y, Z$ be independent, and let $Z$ be replaced by $Y$.",
        r"Let $Y, Z$ be \undefined independent.",
    ],
)
def test_an_assumption_that_may_not_reach_the_display_is_not_used(text):
    assert not claim_in(f"{text} {MEAN}").givens


@pytest.mark.parametrize(
    "text",
    [
        rf"{APART} Let $S = Y + Z$. Suppose $Y \le 1$. Now we compute.",
        f"{APART} Case 1. Easy. Case 2.",
        r"\noindent Let $Y, Z$ be \emph{independent}. Let $Y$ be zero-mean. See \cite{a}.",
        rf"\begin{{lemma}} {APART} Then $u > 0$. \end{{lemma}} \begin{{proof}} If $Y = 0$, there is no work.",
    ],
)
def test_an_assumption_outlasts_other_sentences(text):
    assert claim_in(f"{text} {MEAN}").givens[0].text == str(meaning("independent(Y, Z)"))


@pytest.mark.parametrize(
    "text",
    [
        f"By independence we go on. {MEAN}",
        f"Let $Y, Z$ be uncorrelated. {MEAN}",
        rf"Let $Y \perp Z$. {MEAN}",
        rf"Let $Y, Z$ be \iid. {MEAN}",
        f"Throughout, $Y, Z$ are independent.\n\n{MEAN}",
        rf"\begin{{assumption}} {APART} \end{{assumption}} \begin{{lemma}} {MEAN} \end{{lemma}}",
        f"{MEAN} This is because $Y$ and $Z$ are independent.",
        r"Let $X_j$ be zero-mean. Then \[ \mathbb{E}[X_1] = 0. \]",
    ],
)
def test_words_that_are_not_read_excuse_a_step(text):
    assert verdict(claim_in(text)).status == "skipped"


def test_another_theorem_excuses_nothing():
    text = rf"\begin{{lemma}} {APART} \end{{lemma}} \begin{{lemma}} {MEAN} \end{{lemma}}"
    assert verdict(claim_in(text)).status == "refuted"


def test_zero_mean_is_read_alone():
    assert (
        verdict(claim_in(r"Let $Y$ be a zero-mean random variable. Then \[ \mathbb{E}[Y] = 0. \]")).status == "proved"
    )


@pytest.mark.parametrize(
    "text",
    [
        f"By a union bound, {LIKELY}, {ONE_OF}",
        f"For all $j$ at once, {LIKELY}, {ONE_OF}",
        f"Then {LIKELY}, {ONE_OF} regardless of $j$.",
        f"Then {LIKELY}, {ONE_OF}. This is true for every $j$.",
        f"For a random $j$, {LIKELY}, {ONE_OF}",
        f"For any fixed $Z$, {LIKELY}, {STEP}",
        f"Treat $Z$ as fixed. Then {LIKELY}, {STEP}",
        f"Condition on the past. Then {LIKELY}, {STEP}",
        f"Under $Q$, {LIKELY}, {STEP}",
        f"We work on the good event. Then {LIKELY}, {STEP}",
        f"By a covering argument, for all $j$, {LIKELY}, {ONE_OF}",
        f"Then {LIKELY} over the draw of $Z$, {STEP}",
        f"It is false that {LIKELY}, {STEP}",
        f"Each of the following holds {LIKELY}: {STEP}",
        rf"We have {STEP} {LIKELY}, where $\delta = 1/2$.",
        rf"We have {STEP} with probability at least $50$\%.",
        f"With probability 1/2 or more, {STEP}",
        rf"With probability one minus $\delta$, {STEP}",
        rf"Then \whp {STEP}",
        rf"Outside a set of measure $\delta$, {STEP}",
    ],
)
def test_a_probability_in_a_sentence_that_says_more_is_skipped(text):
    assert claim_in(text).steps[-1].skipped


@pytest.mark.parametrize(
    "opening", ["By a union bound,", "Markov's inequality implies that", "Under the above assumptions, for each $j$,"]
)
def test_a_reason_may_stand_before_a_probability(opening):
    assert str(claim_in(f"{opening} {LIKELY}, {STEP}").steps[0].meaning) == str(meaning("Pr(Y <= u) >= 1 - delta"))


@pytest.mark.parametrize(("display", "lasts"), [("Z := Y", False), ("Y Z = Z Y", True), ("u := 1", True)])
def test_a_display_that_defines_a_variable_anew_ends_what_was_assumed_of_it(display, lasts):
    assert bool(claim_in(rf"{APART} We write \[ {display}. \] {MEAN}").givens) == lasts
