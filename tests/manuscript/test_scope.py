"""A premise is used where it holds, and a goal, a case or an induction hypothesis never leaks."""

import pytest

from tests.manuscript.papers_in_text import last_judgement, last_problem, manuscript

STEP = r"Hence \[ a^3 \ge a^2. \]"  # it follows from a >= 1


def proof(text):
    return rf"\begin{{proof}} {text} \end{{proof}}"


def lemma(text, label="lem"):
    return rf"\begin{{lemma}}\label{{{label}}} {text} \end{{lemma}}"


HOLDS = {
    "let": proof(rf"Let $a \ge 1$. {STEP}"),
    "since": proof(r"Since $a \ge 1$, we have \[ a^3 \ge a^2. \]"),
    "trailing since": proof(r"We have \[ a^3 \ge a^2, \] since $a \ge 1$."),
    "next sentence": proof(r"We have \[ a^3 \ge a^2. \] The last inequality holds because $a \ge 1$."),
    "row": proof(r"We have \begin{align*} a^3 &\ge a^2 && \text{(since $a \ge 1$)} \end{align*}"),
    "condition": proof(r"If $a \ge 1$, then \[ a^3 \ge a^2. \]"),
    "where": proof(r"We have \[ a^3 \ge a^2, \] where $a = 1 + b^2$."),
    "statement": lemma(r"Let $a \ge 1$. Then $a^5 \ge a$.") + proof(STEP),
    "if of a statement": lemma(r"If $a \ge 1$, then \[ a^5 \ge a. \]") + proof(STEP),
    "such that": lemma(r"Let $a$ be a number in a field $F$ such that $a \ge 1$. Then $a^5 \ge a$.") + proof(STEP),
    "far proof": lemma(r"Let $a \ge 1$. Then $a^5 \ge a$.")
    + rf"\section{{Proofs}}\begin{{proof}}[Proof of Lemma~\ref{{lem}}] {STEP} \end{{proof}}",
    "earlier display": proof(rf"We have \[ a \ge 1 + b^2. \] {STEP}"),
    "cited display": r"\section{A} We have \begin{equation}\label{e} a \ge 1. \end{equation} \section{B}"
    + proof(r"By \eqref{e}, \[ a^3 \ge a^2. \]"),
    "cited lemma": lemma(r"We have \[ a \ge 1. \]")
    + lemma("It holds.", "b")
    + proof(r"By Lemma~\ref{lem}, \[ a^3 \ge a^2. \]"),
    "case": proof(rf"Case 1: $a \ge 1$. {STEP}"),
    "guarded fact": proof(rf"Let $b > 0$. If $b > 0$, then $a \ge 1$. If $c > 0$, then $c^2 > 0$. {STEP}"),
    "words": proof(rf"Let $b$ be a positive constant. Define $a = 1 + b$. {STEP}"),
    "choice": proof(rf"We have \[ a \ge 2 - \eta. \] Now set $\eta = 1$. {STEP}"),
}
LEAKS = {
    "conclusion": lemma(r"We have \[ a \ge 1. \]") + proof(STEP),
    "own citation": lemma(r"We have \begin{equation}\label{e} a \ge 1. \end{equation}")
    + proof(r"By \eqref{e}, \[ a^3 \ge a^2. \]"),
    "conclusion after a definition": lemma(r"The number $a$ defined by \eqref{x} satisfies \[ a \ge 1. \]")
    + proof(STEP),
    "circle": lemma(r"We have \[ a \ge 1. \]")
    + proof(r"It follows from Lemma~\ref{b}.")
    + lemma("It holds.", "b")
    + proof(r"By Lemma~\ref{lem}, \[ a^3 \ge a^2. \]"),
    "hypothesis of a cited lemma": lemma(r"Let $b \ge 1$. Then \[ a \ge b. \]")
    + lemma("It holds.", "b")
    + proof(r"By Lemma~\ref{lem}, \[ a^3 \ge a^2 b. \]"),
    "goal": proof(rf"It suffices to show that \[ a \ge 1. \] {STEP}"),
    "reworded goal": proof(rf"We want to show that $a^2 \ge a$. This is the same as \[ a \ge 1. \] {STEP}"),
    "later formula": proof(r"We have \[ a^3 \ge a^2. \] So $a \ge 1$."),
    "another proof": proof(r"Let $a \ge 1$.") + proof(STEP),
    "another statement": lemma(r"Let $a \ge 1$. Then $a > 0$.") + lemma("It holds.", "b") + proof(STEP),
    "example": r"\begin{example} Let $a \ge 1$. \end{example}" + proof(STEP),
    "next case": proof(rf"Case 1: $a \ge 1$. Then $a \ge 1 + 0$. Case 2: $b < 0$. {STEP}"),
    "otherwise": proof(rf"Suppose that $b > 0$. Then $a \ge 1$. Otherwise we go on. {STEP}"),
    "item": proof(rf"\begin{{itemize}} \item Assume $a \ge 1$. \item {STEP} \end{{itemize}}"),
    "paragraph": proof(r"Assume $a \ge 1$. That is easy." + f"\n\n{STEP}"),
    "if": proof(rf"If $b > 0$, then $a \ge 1$. If $b \le 0$, more is needed. {STEP}"),
    "if in words": proof(rf"We have $a \ge 1$ if the loss is convex. {STEP}"),
    "contradiction": proof(rf"Suppose that $a \ge 1$. This contradicts the choice of $b$. {STEP}"),
    "or": proof(rf"We have $a \ge 1$ or $b \ge 1$. {STEP}"),
    "negation": proof(rf"We do not assume that $a \ge 1$. {STEP}"),
    "denial": proof(rf"Note that $a \ge 1$ does not hold in general. {STEP}"),
    "both ways": lemma(r"We have $a^3 > a$ if and only if $a \ge 1$.") + proof(STEP),
    "new name": proof(rf"Let $a \ge 1$. We go on. Now let $a = b + c$. {STEP}"),
    "second choice": proof(rf"Set $a = 2$. Then $a \ge 1$. Now set $a = b$. {STEP}"),
    "wider range": proof(r"Let $a \ge 1$. We have \[ a^3 \ge a^2 \quad \text{for all } a > 0. \]"),
    "clash": proof(r"Let $b > 0$. Since $b < 0$ and $a \ge b$, we get \[ a^3 \ge a^2. \]"),
    "two cases": proof(r"We have \[ a^2 = 0 \quad \text{for } a \ge 0 \text{ and } a \le 0. \]"),
    "one index": proof(r"Fix $t$ with $a_t \ge 1$. Hence \[ \sum_{s=1}^T a_s \ge T. \]"),
    "witness": proof(r"There exists $t$ such that $a_t \ge 1$. Hence \[ a_{t+1} \ge 1. \]"),
    "induction": proof(r"We use induction. Assume $a_t \ge 1$. Then $a_t^2 \ge 1$. Hence \[ a_{t+1}^2 \ge 1. \]"),
    "event": proof(r"With probability $1 - \delta$, we have $X \le 1$. Hence \[ \E[X] \le 1. \]"),
    "event for each round": proof(
        r"For all $t$, with high probability we have $a_t \le 1$. Hence \[ \sum_{t=1}^T a_t \le T. \]"
    ),
    "case under an expectation": proof(r"If $X \le 1$, then \[ \E[X] \le 1. \]"),
    "branch of an algorithm": r"\begin{algorithm} \If{$b > 0$} \State $a_t = 2 + b_t^2$ \EndIf \end{algorithm}"
    + proof(r"Hence \[ a_t \ge 1. \]"),
    "rival definitions": r"\section{A} Let $w_t = 2 + b_t^2$. \section{B} Let $w_t = b_t$. \section{C}"
    + proof(r"Hence \[ w_t \ge 1. \]"),
}


@pytest.mark.parametrize("body", HOLDS.values(), ids=HOLDS)
def test_a_premise_in_scope_is_used(body):
    judgement = last_judgement(body)
    assert judgement.status == "proved" and judgement.used


@pytest.mark.parametrize("body", LEAKS.values(), ids=LEAKS)
def test_a_fact_out_of_scope_proves_nothing(body):
    assert last_judgement(body).status == "open"


def test_an_update_rule_reaches_a_proof_in_another_section():
    body = r"\section{A} The iterates follow \[ x_{t+1} = x_t - \eta g_t. \] \section{B}" + proof(
        r"Hence \[ \|x_{t+1} - u\|^2 = \|x_t - u\|^2 - 2\eta\langle g_t, x_t - u\rangle + \eta^2\|g_t\|^2. \]"
    )
    assert [entry.role for entry in manuscript(body).entries] == ["definition", "step"]
    assert last_judgement(body).status == "proved"


@pytest.mark.parametrize(("turn", "status"), [("", "proved"), ("We now turn to a projected method.", "open")])
def test_an_update_rule_ends_with_its_method(turn, status):
    step = proof(r"Hence \[ x_{t+1} - x_t = -\eta g_t. \]")
    assert last_judgement(rf"\section{{A}} Let $x_{{t+1}} = x_t - \eta g_t$. {turn} {step}").status == status


@pytest.mark.parametrize(("title", "status"), [(r"\link{first}", "proved"), ("Theorem 1", "open")])
def test_a_proof_takes_the_hypotheses_of_the_statement_that_its_title_names(title, status):
    body = (
        r"\newcommand{\link}[1]{\hyperref[#1]{Theorem~\ref{#1}}}"
        r"\begin{theorem} \label{first} Let $a > 1$. Then $b > 0$. \end{theorem}"
        r"\begin{lemma} Let $a > 2$. Then $c > 0$. \end{lemma}"
        rf"\begin{{proof}}[Proof of {title}] Hence \[ STEP. \] \end{{proof}}"
    )
    assert last_judgement(body.replace("STEP", "2 a > 2")).status == status
    assert last_judgement(body.replace("STEP", "2 a > 4")).status == "open"


def test_each_index_has_its_own_event_if_it_comes_first():
    words = r"For all $i \in [n]$, with probability $1 - \delta$, we have $a_i \le b$."
    assert last_judgement(proof(rf"{words} Hence \[ \max_{{i \in [n]}} a_i \le b. \]")).status == "open"


def test_a_proof_names_only_the_premises_that_it_needs():
    body = proof(f"Let $b > 0$.\nLet $a \\ge 1$.\nLet $c > a$.\n{STEP}")
    assert [last_problem(body).sure[k].place.line for k in last_judgement(body).used] == [3]


def test_a_repeated_premise_is_restated():
    assert last_judgement(proof(r"We have $f(a) \le b$. Hence \[ f(a) \le b. \]")).status == "restated"


def test_a_general_inequality_is_instantiated():
    words = r"Using $\phi(u) \le u$ for all $u \ge 0$, we get"
    assert last_judgement(proof(rf"{words} \[ \phi(a^2) \le a^2. \]")).status == "proved"
    assert last_judgement(proof(rf"{words} \[ \phi(a) \le a. \]")).status == "open"
