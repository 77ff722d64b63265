"""Derivatives, determinants, counts and events. Each step follows from its words, and its false neighbour does not."""

import pytest

from tests.manuscript.papers_in_text import in_proof, last_judgement

PULLS = r"Let $A_t \in [K]$ for all $t$, and $N_i = \sum_{t=1}^T \mathbb{1}\{A_t = i\}$."
CASES = [
    (r"Let $f(x) = x \log x$.", r"f'(x) = \log x + 1", r"f'(x) = \log x"),
    (r"Let $g(a) = A / a + a^3$.", r"g''(2 b) = A / (4 b^3) + 12 b", r"g''(2 b) = A / (2 b^3) + 12 b"),
    (r"Let $f(x) = x^2$, and let $g' \in G$ and $g(x) = x$.", r"f'(1) = 2", r"g'(1) = 1"),
    ("", r"\frac{d}{dx} (x^2 e^x) = (2 x + x^2) e^x", r"\frac{d}{dx} (x^2) e^x = (2 x + x^2) e^x"),
    ("", r"\frac{d}{dx} \log f(x) = \frac{f'(x)}{f(x)}", r"\frac{d}{dt} (t y) = y"),
    (r"Let $y = x^2$.", r"\frac{\partial}{\partial x} (x z) = z", r"\frac{\partial}{\partial x} (x y) = y"),
    (r"Let $f(x) = \frac12 \|A x - b\|^2$.", r"\nabla f(x) = A^\top (A x - b)", r"\nabla f(x) = A (A x - b)"),
    (r"Let $f(x) = x^\top A x$.", r"\nabla f(x) = A x + A^\top x", r"\nabla f(x) = 2 A x"),
    (
        r"Let $L(w) = \sum_{i=1}^n (\langle w, x_i \rangle - y_i)^2$.",
        r"\nabla L(w) = 2 \sum_{i=1}^n (\langle w, x_i \rangle - y_i) x_i",
        r"\nabla L(w) = \sum_{i=1}^n (\langle w, x_i \rangle - y_i) x_i",
    ),
    ("", r"\det(V + x x^\top) = \det(V) (1 + \|x\|_{V^{-1}}^2)", r"\det(V + x x^\top) = \det(V) (1 + \|x\|_V^2)"),
    ("", r"\log\det(A B) = \log\det A + \log\det B", r"\det(A + B) = \det A + \det B"),
    (PULLS, r"\sum_{t=1}^T g_{A_t} = \sum_{i=1}^K g_i N_i", r"\sum_{t=1}^T g_{A_t} = \sum_{i=2}^K g_i N_i"),
    (PULLS, r"\sum_{i=1}^K N_i = T", r"\sum_{i=1}^M N_i = T"),
    (
        "",
        r"\sum_{t=1}^T \frac{g(x)^2}{\sqrt t} + a b c d \le 2 g(x)^2 \sqrt T + a b c d",
        r"\sum_{t=1}^T \frac{g(x)^2}{\sqrt t} \le g(x)^2 \sqrt T",
    ),
    (
        "",
        r"\prod_{t=1}^T \frac{W_{t+1}}{W_t} = \frac{W_{T+1}}{W_1}",
        r"\prod_{t=1}^T \frac{W_{t+1}}{W_t} = \frac{W_T}{W_1}",
    ),
    (
        r"Let $a_t \le 1$ for all $t$.",
        r"\prod_{t=1}^T (1 - a_t) \le \exp(-\sum_{t=1}^T a_t)",
        r"\prod_{t=1}^T (1 + a_t) \le \exp(\sum_{t=1}^T a_t)",
    ),
    (
        "",
        r"\sum_{t=1}^T \sum_{s=1}^t a_s = \sum_{s=1}^T (T - s + 1) a_s",
        r"\sum_{t=1}^T \sum_{s=1}^t a_s = \sum_{s=1}^T (T - s) a_s",
    ),
    ("", r"\Pr(X > a, Y = b) = \Pr(X > a \mid Y = b) \Pr(Y = b)", r"\Pr(X > a) = \Pr(X > a \mid Y = b) \Pr(Y = b)"),
    ("", r"\{X + Y > 2 a\} \subseteq \{X > a\} \cup \{Y > a\}", r"\{X + Y > 2 a\} \subseteq \{X > a\} \cap \{Y > a\}"),
    (r"We have $\{X > 1\} \subseteq A \cup B$.", r"\Pr(X > 1) \le \Pr(A) + \Pr(B)", r"\Pr(X > 1) \le \Pr(A)"),
    (
        r"Let $F = \{\exists t \in [T] : X_t > c\}$.",
        r"\Pr(F) \le \sum_{t=1}^T \Pr(X_t > c)",
        r"\Pr(F) \le \Pr(X_1 > c)",
    ),
    ("", r"\sum_{s'} P(s' \mid s, a) V(s') \le \|V\|_\infty", r"\sum_s P(s' \mid s, a) V(s) \le \|V\|_\infty"),
    (
        "",
        r"|\sum_u P(u \mid s) g(u)| \le \sum_u P(u \mid s) |g(u)|",
        r"|\sum_u Q(u \mid s) g(u)| \le \sum_u Q(u \mid s) |g(u)|",
    ),
    (
        r"Let $\ell \in [0, 1]^K$ and $p \in \Delta_K$.",
        r"\langle p, \ell \rangle \le 1",
        r"\langle \ell, \ell \rangle \le 1",
    ),
    (r"Let $p \in \Delta_K$.", r"\sum_{i=1}^K p_i a_i \le \max_{i \in [K]} a_i", r"\sum_{i=1}^K p_i a_i \le a_1"),
    (r"Let $\|x - y\| \le D$ and $\|g\| \le G$.", r"\langle g, x - y \rangle \le G D", r"\langle g, x \rangle \le G D"),
    (r"Let $x \in \R^d$.", r"\|x\|_1 \le \sqrt d \|x\|_2", r"\|x\|_1 \le \sqrt d \|x\|_\infty"),
    (r"Let $u$ be a unit vector.", r"\langle u, x \rangle \le \|x\|", r"\langle u, x \rangle \le 1"),
    (r"Let $U$ be an orthogonal matrix, and $x \in \R^d$.", r"\|U x\|^2 = \|x\|^2", r"U x = x"),
    (r"Let $f$ be nondecreasing, and $a \le b$.", r"f(a) \le f(b)", r"f(a) < f(b)"),
    (r"Let $\eta_t$ be non-increasing.", r"\eta_{t+1} \le \eta_t", r"\eta_{t-1} \le \eta_t"),
    (r"Let $f_t$ be an increasing function.", r"f_t(1) \le f_t(2)", r"f_t(1) \le f_{t+1}(1)"),
    (r"Let $X_1, \dots, X_n$ be i.i.d. with mean $m$.", r"\E \sum_{i=1}^n X_i = n m", r"\E \sum_{i=0}^n X_i = n m + m"),
    (
        r"Let $\hat h \in \arg\min_{h \in H} \hat L(h)$ and $u \in H$.",
        r"L(\hat h) - L(u) \le 2 \sup_{h \in H} |L(h) - \hat L(h)|",
        r"L(u) - L(\hat h) \le 2 \sup_{h \in H} |L(h) - \hat L(h)|",
    ),
]


@pytest.mark.parametrize(("words", "true", "false"), CASES, ids=[case[1] for case in CASES])
def test_a_step_is_proved_and_its_false_neighbour_is_not(words, true, false):
    assert last_judgement(in_proof(words, true)).status == "proved"
    assert last_judgement(in_proof(words, false)).status in ("open", "suspect")
