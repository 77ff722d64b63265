"""Steps as textbooks write them. Each follows from the words before it, and its nearest false neighbour does not."""

import pytest

from tests.manuscript.papers_in_text import in_proof, last_judgement

VECTORS = r"Let $x, y, z, g \in \R^d$."
CONVEX = r"Let $f$ be convex."
SMOOTH = r"Let $f$ be $L$-smooth."
PROJECTED = r"Let $u \in K$, and let $x = \Pi_K(y)$ be the projection."
DISCOUNTED = r"Let $\gamma \in (0, 1)$."
SIGNS = r"Let $\sigma_1, \dots, \sigma_n$ be i.i.d. Rademacher random variables."
# The words before a step, a step that follows from them, and one that does not.
CASES = [
    (
        "",
        r"\Big(\sum_{i=1}^n a_i\Big) b = \frac{1}{n} \sum_{i,j=1}^n a_i b",
        r"\sum_{i,j=1}^n a_i = \sum_{j=1}^n a_i \mathbb{1}\{i = 1\}",
    ),
    ("", r"\sum_{1 \le t \le T} 2 t = T (T + 1)", r"\sum_{1 \le t < T} 2 t = T (T + 1)"),
    ("", r"b \sum_{j < k} a_j = \sum_{j < k} a_j + (b - 1) \sum_{j < k} a_j", r"\sum_{j < k} a_j = \sum_{j < m} a_j"),
    ("", r"\log 1/\delta = -\log \delta", r"\log 1/\delta = 0"),
    ("", r"a_j \le \max_i a_i", r"a_j \le \max_{i \in S} a_i"),
    ("", r"\sum_{h \in H} \frac{\delta}{|H|} = \delta", r"\sum_{h \in G} \frac{\delta}{|H|} = \delta"),
    (
        "",
        r"F\Big(\sum_{i=1}^{t-1} g_i + g_t\Big) = F\Big(\sum_{i=1}^t g_i\Big)",
        r"F\Big(\sum_{i=1}^{t-1} g_i + g_{t-1}\Big) = F\Big(\sum_{i=1}^t g_i\Big)",
    ),
    ("", r"a_t \prod_{s=1}^{t-1} a_s = \prod_{s=1}^t a_s", r"a_t \prod_{s=1}^{t} a_s = \prod_{s=1}^{t+1} a_s"),
    (r"Recall $S = \sum_{i=1}^n a_i$.", r"\frac{1}{n^2} \le \frac{1}{n}", r"\frac{1}{m^2} \le \frac{1}{m}"),
    (DISCOUNTED, r"\frac{\gamma^h}{1 - \gamma} \ge \gamma^{h+1}", r"\gamma^{h+1} \ge \gamma^h"),
    (
        DISCOUNTED + r" Let $k \ge 0$.",
        r"c^2 (1 - \gamma)^k \le c^2 e^{-\gamma k}",
        r"(1 - \gamma)^k \le e^{-2 \gamma k}",
    ),
    (VECTORS, r"\|x - g\| \le \|x - y\| + \|y - z\| + \|z - g\|", r"\|x - g\| \le \|x - y\| + \|y - z\|"),
    (
        r"Take any norm. Let $\eta > 0$.",
        r"\|(1 + \eta) x - \eta y\| \le (1 + \eta) \|x\| + \eta \|y\|",
        r"\|(1 + \eta) x - \eta y\| \le \|x\| + \eta \|y\|",
    ),
    (VECTORS, r"\|x\|_\infty \le \|x\|_2", r"\|x\|_1 \le \|x\|_2"),
    ("", r"\|v\|_2^2 = \sum_{i=1}^m v_i^2", r"\|v\|_2^2 = \sum_{i=2}^m v_i^2"),
    (VECTORS, r"\|x\|_{V^{-1}} = \|V^{-1/2} x\|_2", r"\|x\|_{V^{-1}} = \|V^{1/2} x\|_2"),
    (VECTORS, r"\|V^{-1} x\|_V^2 = \|x\|_{V^{-1}}^2", r"\|V^{-1} x\|_V^2 = \|x\|_V^2"),
    (VECTORS, r"x^\top y \le \|x\|_{V^{-1}} \|y\|_V", r"x^\top y \le \|x\|_V \|y\|_V \cdot \|x\|_{V^{-1}}"),
    (VECTORS, r"\|x\|_{y y^\top}^2 = \langle x, y \rangle^2", r"\|x\|_{y y^\top}^2 = \|x\|^2 \|y\|^2"),
    (
        "",
        r"\|f - g\|_{\mathcal{H}}^2 = \|f\|_{\mathcal{H}}^2 - 2 \langle f, g \rangle_{\mathcal{H}}"
        r" + \|g\|_{\mathcal{H}}^2",
        r"\|f - g\|_K^2 + \|f + g\|_K^2 = 2 \|f\|_K^2 + 2 \|g\|_K^2",
    ),
    ("", r"\|A - B\|_F^2 = \|A\|_F^2 - 2 \langle A, B \rangle + \|B\|_F^2", r"\langle A, B \rangle = \mathrm{tr}(A B)"),
    (VECTORS, r"\nabla h(x)^T (y - x) = \langle \nabla h(x), y - x \rangle", r"\nabla h(x)^T y = \nabla h(y)^T x"),
    (VECTORS, r"(x + 2 y) \odot z = z \odot x + 2 y \odot z", r"x \otimes y = y \otimes x"),
    (VECTORS, r"x \otimes (y + z) = x \otimes y + x \otimes z", r"A x \odot y = A y \odot x"),
    (
        "",
        r"\mathbf{Cov}[a + 2 b, c] = \mathbf{Cov}[c, a] + 2 \mathbf{Cov}[b, c]",
        r"\mathrm{Cov}[a b, c] = a\, \mathrm{Cov}[b, c]",
    ),
    ("", r"\E[\E[X \mid Y]] = \E[X]", r"\E[\E[X \mid Y = 1]] = \E[X]"),
    (r"Recall $X_{t-1}$.", r"\E[\E_t[X_t]] = \E[X_t]", r"\E[\E_Q[X_t]] = \E[X_t]"),
    ("", r"\E\Big[\log \sum_{i=1}^n e^{X_i}\Big] \le \log \sum_{i=1}^n \E[e^{X_i}]", r"\E[\log X^2] \le 2 \log \E[X]"),
    (
        r"Let $\lambda > 0$ be a constant.",
        r"\Pr(X \ge t) = \Pr(e^{\lambda X} \ge e^{\lambda t})",
        r"\Pr(X \ge t) = \Pr(e^{\mu X} \ge e^{\mu t})",
    ),
    (
        r"Let $\lambda > 0$ and $t > 0$ be constants.",
        r"\Pr(X \ge t) \le e^{-\lambda t} \E[e^{\lambda X}]",
        r"\Pr(X \le t) \le e^{-\lambda t} \E[e^{\lambda X}]",
    ),
    (
        CONVEX + r" Let $a \in [0, 1]$.",
        r"f(a x + (1 - a) y) \le a f(x) + (1 - a) f(y)",
        r"f(a x + (1 - a) y) \le (1 - a) f(x) + a f(y)",
    ),
    (
        CONVEX + r" Let $x_t \in \R^d$.",
        r"f\Big(\frac{1}{T} \sum_{t=1}^T x_t\Big) \le \frac{1}{T} \sum_{t=1}^T f(x_t)",
        r"f\Big(\sum_{t=1}^T x_t\Big) \le \sum_{t=1}^T f(x_t)",
    ),
    (
        SMOOTH + r" Let $y = x - \frac{1}{L} \nabla f(x)$.",
        r"f(y) \le f(x) - \frac{1}{2 L} \|\nabla f(x)\|^2",
        r"f(y) \le f(x) - \frac{1}{L} \|\nabla f(x)\|^2",
    ),
    (
        r"Suppose that $f$ has an $L$-Lipschitz gradient.",
        r"\|\nabla f(x) - \nabla f(y)\|^2 \le L^2 \|x - y\|^2",
        r"|f(x) - f(y)| \le L \|x - y\|",
    ),
    (r"Let $f$ be $G$-Lipschitz.", r"\|\nabla f(x)\|^2 \le G^2", r"\|\nabla f(x)\|^2 \le G"),
    (
        r"Let $g \in \partial f(x)$.",
        r"f(x) - f(u) \le \langle g, x - u \rangle",
        r"f(x) - f(u) \le \langle g, u - x \rangle",
    ),
    (r"Let $w$ be a minimizer of $f$.", r"f(w) - f(x) \le 0", r"f(w) \le 0"),
    (PROJECTED, r"\|x - u\|^2 \le \|y - u\|^2", r"\|x - v\|^2 \le \|y - v\|^2"),
    (r"We use a step size $\eta$, and we know that $a \le b$.", r"\eta a \le \eta b", r"\eta a < \eta b"),
    (r"There is also a parameter $\delta \in (0, 1)$.", r"\log \frac{1}{\delta} > 0", r"\log \frac{1}{\delta} > 1"),
    (
        r"Let $\eta > 0$.",
        r"\int_0^1 \|\nabla f(x + t (y - x))\| \eta \,dt = \eta \int_{s=0}^1 \|\nabla f(x + s (y - x))\| \,\text{d}s",
        r"\int_0^1 t\, h(t) \,dt = t \int_0^1 h(t) \,dt",
    ),
    ("", r"|a - b| \le |a - c| + |c - d| + |d - b|", r"|a - b| \le |a - c| + |c - d| - |d - b|"),
    (
        "",
        r"\sum_{t=1}^T \sqrt{a_t} \le \sqrt{T \sum_{t=1}^T a_t}",
        r"\sum_{t=1}^T \sqrt{a_t} \le \sqrt{\sum_{t=1}^T a_t}",
    ),
    ("", r"\sum_{t=1}^T a_t^2 \le \sum_{t=1}^\infty a_t^2", r"\sum_{t=1}^T a_t \le \sum_{t=1}^\infty a_t"),
    (r"Let $1 \le k \le T$.", r"\sum_{t=k}^T 1/t \le \sum_{t=1}^T 1/t", r"\sum_{t=1}^T 1/t \le \sum_{t=k}^T 1/t"),
    ("", r"a_1 + a_2 + \dots + a_n = \sum_{i=1}^n a_i", r"a_1 + a_3 + \dots + a_n = a_1 + \sum_{i=3}^n a_i"),
    ("", r"e^{a_1} \cdots e^{a_n} = \exp \sum_{i=1}^n a_i", r"a_1 b_1 \cdots a_n b_n = a_1 b_n \prod_{i=1}^n b_i"),
    ("", r"\prod_i e^{a_i} = \exp\Big(\sum_i a_i\Big)", r"\prod_i 2 e^{a_i} = 2 \exp\Big(\sum_i a_i\Big)"),
    ("", r"trace(A + B) = trace(A) + trace(B)", r"Var(X) = a V r(X)"),
    ("", r"\max_x \quad f(x) \ge f(y)", r"\min_x \quad f(x) \ge f(y)"),
    (
        "",
        r"\sum_{k: d_k > 0} \frac{d_k^2}{d_k} = \sum_{k: d_k > 0} d_k",
        r"\sum_{k: d_k > 0} \sqrt{d_k} + \sum_k d_k \ge 0",
    ),
    (
        "",
        r"|\max_a Q(s, a) - \max_a R(s, a)| \le \max_a |Q(s, a) - R(s, a)|",
        r"|\max_a Q(s, a) - \max_a R(s, a)| \le \max_a (Q(s, a) - R(s, a))",
    ),
    (
        "",
        r"\Pr(\max_{i \in [n]} X_i > t) \le \sum_{i=1}^n \Pr(X_i > t)",
        r"\Pr(\sup_{i \ge 1} X_i \ge t) \le \sum_{i=1}^\infty \Pr(X_i \ge t)",
    ),
    (VECTORS, r"\E \|g - \E g\|^2 = \E \|g\|^2 - \|\E g\|^2", r"\E \langle g, x \rangle = \langle \E g, \E x \rangle"),
    (VECTORS, r"\|\E g\|^2 \le \E \|g\|^2", r"\Big\|\sum_{i=1}^n x_i\Big\|^2 \le \sum_{i=1}^n \|x_i\|^2"),
    (
        VECTORS,
        r"\|x + y + z\|^2 \le 3 \|x\|^2 + 3 \|y\|^2 + 3 \|z\|^2",
        r"\langle x, x \rangle \langle y, y \rangle \le \langle x, y \rangle^2",
    ),
    (
        "",
        r"\sum_{t=1}^T \sum_{s=1}^t a_{s,t} = \sum_{s=1}^T \sum_{t=s}^T a_{s,t}",
        r"\sum_{t=1}^T \sum_{s=1}^t a_{s,t} = \sum_{s=1}^T \sum_{t=s+1}^T a_{s,t}",
    ),
    (
        "",
        r"\E[\langle g_t, x_t \rangle \mid x_t] = \langle \E[g_t \mid x_t], x_t \rangle",
        r"\E[\langle g_t, x_{t+1} \rangle \mid x_t] = \langle \E[g_t \mid x_t], x_{t+1} \rangle",
    ),
    ("", r"\E[y \E[x \mid y]] = \E[x y]", r"\E[z \E[x \mid y]] = \E[x z]"),
    (CONVEX, r"f(\E[z]) \le \E[f(z)]", r"\E_f[f(1)] = f(1)"),
    (
        r"Let $\eta = 1/\sqrt{T}$, $S = \sum_{t=1}^T a_t$ and $c = 1/S$.",
        r"\E[\eta S] = \eta \E[S]",
        r"\E[c a_1] = c \E[a_1]",
    ),
    (
        r"Let $p \in \Delta_K$.",
        r"\sum_{i=1}^K p(i) (1 - q(i)) = 1 - \sum_{i=1}^K p(i) q(i)",
        r"\sum_{i=1}^n p(i) = 1",
    ),
    (
        DISCOUNTED,
        r"\sum_{t=0}^\infty \gamma^t r_t = r_0 + \gamma \sum_{t=0}^\infty \gamma^t r_{t+1}",
        r"\sum_{t=0}^\infty \gamma^t r_t = r_0 + \sum_{t=0}^\infty \gamma^t r_{t+1}",
    ),
    ("", r"|V(s) - U(s)| \le \|V - U\|_\infty", r"|V(s) - U(t)| \le \|V - U\|_\infty"),
    (
        r"Let $V = \lambda I + X^\top X$, $\theta \in \R^d$ and $y = X \theta$.",
        r"V^{-1} X^\top y - \theta = -\lambda V^{-1} \theta",
        r"V^{-1} X^\top y - \theta = \lambda V^{-1} \theta",
    ),
    (VECTORS, r"\|A B x\| \le \|A\| \|B\| \|x\|", r"\|A B\|_{\max} \le \|A\|_{\max} \|B\|_{\max}"),
    (VECTORS, r"x^\top A x \le \lambda_{\max}(A) \|x\|^2", r"x^\top A x \le \lambda_{\min}(A) \|x\|^2"),
    (VECTORS, r"\mathrm{tr}(\E[x x^\top]) = \E \|x\|^2", r"\mathrm{tr}(A \E[x x^\top]) = \E[x^\top A x]"),
    (
        r"Let $X_1, \dots, X_n$ be i.i.d. random variables, and $\lambda > 0$.",
        r"\E[e^{\lambda \sum_{i=1}^n (X_i - \E X_i)}] = \prod_{i=1}^n \E[e^{\lambda (X_i - \E X_i)}]",
        r"\E\Big[\prod_{i=1}^n X_i X_{i+1}\Big] = \prod_{i=1}^n \E[X_i X_{i+1}]",
    ),
    (r"Let $x$ and $y$ be independent.", r"\E[x e^y] = \E[x] \E[e^y]", r"\E[x z] = \E[x] \E[z]"),
    (r"Let $a_1, \dots, a_n \in [0, 1]$.", r"\sum_{i=1}^n a_i^2 \le n", r"\sum_{i=1}^{n+1} a_i^2 \le n + 1"),
    (r"Let $\sigma \in \{\pm 1\}^n$.", r"\sum_{i=1}^n \sigma_i^2 = n", r"\sum_{i=1}^n \sigma_i = n"),
    (r"Let $f: X \to [0, 1]$.", r"|f(x) - f(y)| \le 1", r"|f(x) + f(y)| \le 1"),
    (
        r"Let $n \ge \frac{\log(2/\delta)}{2 \epsilon^2}$ and $\delta \in (0, 1)$.",
        r"2 \exp(-2 n \epsilon^2) \le \delta",
        r"2 \exp(-n \epsilon^2) \le \delta",
    ),
    (
        "",
        r"\E_{a \sim \pi(\cdot \mid s)}[Q(s, a)] = \sum_a \pi(a \mid s) Q(s, a)",
        r"\E_{a \sim \pi(\cdot \mid s)}[Q(s, a)] = \sum_{a \in B} \pi(a \mid s) Q(s, a)",
    ),
    (r"Let $\eta > 1$.", r"\eta^j(t) - \eta^j(t) = 0", r"\eta^j(t) + \eta^j(s) = (t + s) \eta^j"),
    ("", r"I(x = 1)^2 = I(x = 1)", r"I(X; Y \mid Z = z) \le 1"),
    ("", r"\sum_{j \ne i} a_j + a_i = \sum_j a_j", r"\sum_{j \ne i} a_j + b_i = \sum_{j \ne i} (a_j + b_i)"),
    (
        "",
        r"\sum_{i=1}^n \sum_{j=1}^n a_i a_j = \sum_{i=1}^n a_i^2 + \sum_{i=1}^n \sum_{j \ne i} a_i a_j",
        r"\sum_{i=1}^m \sum_{j=1}^n a_i a_j = \sum_{i=1}^m a_i^2 + \sum_{i=1}^m \sum_{j \ne i} a_i a_j",
    ),
    (r"Let $j \ne i$.", r"\min_{k \ne i} W(k) \le W(j)", r"\min_{k \ne i} W(k) \le W(i)"),
    (
        VECTORS,
        r"\sup_{\|w\| \le B} \langle w, x \rangle \le B \|x\|",
        r"\sup_{\|w\|_\infty \le B} \langle w, x \rangle \le B \|x\|",
    ),
    (
        r"Let $x \in \R^d$ and $u \in K$ with $\|u\| \le 1$.",
        r"\min_{x \in K} \sum_{t=1}^T f_t(x) \le \sum_{t=1}^T f_t(u)",
        r"\min_{x \in K} \sum_{t=1}^T f_t(x) \le \sum_{t=1}^T f_t(2 u)",
    ),
    (
        "",
        r"\int_0^\infty h(t) \,dt = \int_0^2 h(t) \,dt + \int_2^\infty h(t) \,dt",
        r"\int_0^\infty h(t) \,dt = \int_0^2 h(t) \,dt + \int_3^\infty h(t) \,dt",
    ),
    (
        "",
        r"\sup_h \sum_{i=1}^n -h(x_i) = \sup_h \Big(-\sum_{i=1}^n h(x_i)\Big)",
        r"\sum_{i=1}^n -a_i = \sum_{i=1}^n a_i",
    ),
    (
        "",
        r"\sup_{f \in F} \E_P[2 f] = 2 \sup_{g \in F} \E_P[g]",
        r"\sup_{f \in F} (\E_P[f] - \E_Q[f]) \le 0",
    ),
    ("", r"\E_P[f g] = \E_P[g f] \quad \forall f, g", r"\E_P[f^2] \le \E_Q[f^2] \quad \forall f"),
    (
        VECTORS,
        r"\E \langle x, g \rangle = \E[\E[\langle x, g \rangle \mid x]]",
        r"\E \langle x, g \rangle = \E \langle x, \E[g \mid y] \rangle",
    ),
    (r"Let $r = u - v$. We have $\|r\|_\infty \le c$.", r"\|u - v\|_\infty \le c", r"\|u + v\|_\infty \le c"),
    (VECTORS + r" We have $P y = 2 z$.", r"\|P y\| = 2 \|z\|", r"\|P x\| = 2 \|z\|"),
    (
        r"We have $\Pr(S \ge u) \le p$ and $\Pr(-S \ge u) \le p$.",
        r"\Pr(|S| \ge u) \le 2 p",
        r"\Pr(|S| \ge u) \le p",
    ),
    (
        "",
        r"\sum_{j=1}^n (a_j + b_j) = \sum_{j=1}^n a_j \quad \text{since $b_j = 0$}",
        r"\sum_{j=1}^n (a_j + b_j) + b_0 = \sum_{j=1}^n a_j \quad \text{since $b_j = 0$}",
    ),
    (
        "\n% symgame: given $a_1, \\dots, a_n$ are positive\n",
        r"\sum_{i=1}^n a_i \ge 0",
        r"\sum_{i=0}^n a_i \ge 0",
    ),
    (r"Let $k(d) = K(x, z)$.", r"k(d) - K(x, z) = 0", r"k(2 d) = k(d)"),
    ("", r"\frac{2}{t (t + 1)} \sum_{s=1}^t s f(x) = f(x)", r"\frac{2}{t (t + 1)} \sum_{s=2}^t s f(x) = f(x)"),
    ("", r"6 c \sum_{s=1}^t s^2 + g(x) = c t (t + 1) (2 t + 1) + g(x)", r"3 \sum_{s=1}^t s^2 = t^3"),
    (DISCOUNTED, r"\sum_{t=k}^\infty \gamma^t f(x) = \frac{\gamma^k f(x)}{1 - \gamma}", r"\sum_{t=0}^\infty 2^t = -1"),
    ("", r"\int_0^1 2 t \|x - y\|^2 dt = \|x - y\|^2", r"\int_0^1 2 t^2 \|x - y\|^2 dt = \|x - y\|^2"),
    (
        r"Assume that $f$ is convex, differentiable, and $L$-Lipschitz.",
        r"\|\nabla f(x)\|^2 \le L^2",
        r"\|\nabla f(x)\|^2 \le L",
    ),
    (
        r"Suppose $f$ is a convex, $L$-smooth function that attains its minimum at a point $u$.",
        r"f(u) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2",
        r"f(y) \le f(u)",
    ),
    (
        r"Let $f$ be an $L$-smooth convex function.",
        r"f(x) - f(y) \le \nabla f(x)^\top (x - z) + \nabla f(y)^\top (z - y) + \frac{L}{2} \|z - y\|^2 + f(z) - f(z)",
        r"f(x) - f(y) \le \nabla f(x)^\top (x - z) + \nabla f(y)^\top (z - y) + \frac{L}{2} \|z - x\|^2",
    ),
    (
        r"We have $\E_P[X] = m(a)$.",
        r"\E_P[(X - m(a))^2] = \E_P[X^2] - m(a)^2",
        r"\E_Q[(X - m(a))^2] = \E_Q[X^2] - 2 m(a) \E_Q[X] + m(a)^2",
    ),
    (
        r"With probability at least $1 - \delta$, $|a_i| \le b$ for all $i \in [n]$.",
        r"\max_{i \in [n]} |a_i| \le b",
        r"\E[|a_1|] \le b",
    ),
    (r"We write $R_T$ for $R(A, T)$.", r"2 R_T = 2 R(A, T)", r"2 R_T = 2 R(B, T)"),
    (r"Suppose $a \le C$ for some $C > 0$.", r"a \le 2 C", r"2 a \le C"),
    (r"Moreover, $a \le b$.", r"2 a \le 2 b", r"2 a \le b"),
    (r"In the strongly convex case, set $a = 2 b$.", r"a - b = b", r"a = b"),
    ("", r"\frac{1}{p} \le \frac{1}{c} \quad \text{since } p \ge c, c > 0", r"p \le c \quad \text{since } p \ge c"),
    (SIGNS, r"\E_\sigma \|\sum_{i=1}^n \sigma_i x_i\|^2 = \sum_{i=1}^n \|x_i\|^2", r"\E \sum_{i=1}^n \sigma_i x_i = 0"),
    (SIGNS, r"\E_\sigma \sum_{i=1}^n \sigma_i f(x_i) = 0", r"\E_\sigma \sum_{i=1}^n \sigma_i \hat f(x_i) = 0"),
    (
        SIGNS + r" Here $g$ attains the supremum.",
        r"\E_\sigma \sup_f \sum_{i=1}^n -\sigma_i f(x_i) = \E_\sigma \sup_f \sum_{i=1}^n \sigma_i f(x_i)",
        r"\E_\sigma \sum_{i=1}^n \sigma_i g(x_i) = 0",
    ),
    (
        SIGNS,
        r"\E_\sigma e^{\lambda \sum_{i=1}^n \sigma_i a_i} \le e^{\lambda^2 \sum_{i=1}^n a_i^2 / 2}",
        r"\E_\sigma e^{\lambda \sum_{i=1}^n \sigma_1 a_i} \le e^{\lambda^2 \sum_{i=1}^n a_i^2 / 2}",
    ),
    (
        SIGNS + r" Let $t > 0$.",
        r"\Pr(\sum_{i=1}^n \sigma_i \ge t) \le \exp(-t^2 / (2 n))",
        r"\Pr(\sum_{i=1}^n \sigma_i \ge -t) \le \exp(-t^2 / (2 n))",
    ),
    (
        "",
        r"2 + O(\epsilon) - 2 (1 - O(\epsilon)) \le O(\epsilon)",
        r"3 + O(\epsilon) - 2 (1 - O(\epsilon)) \le O(\epsilon)",
    ),
    ("", r"2 \sqrt{2 T \log N} = O(\sqrt{T \log N})", r"2 \sqrt{2 T \log N} = O(\sqrt{T})"),
    ("", r"O(\sqrt{a}) + O(\sqrt{b}) = O(\sqrt{a} + \sqrt{b})", r"O(a) + O(b) = O(a + b)"),
    ("", r"x + O(a) \le x + y^2 + O(a)", r"\frac{a^2}{O(a)} = O(a)"),
    (
        r"Let $R = \max_{\|w\| \le B} \langle w, g \rangle$.",
        r"B \le 2 B",
        r"\langle w, g \rangle \le 2 \langle w, g \rangle",
    ),
    ("", r"\mathrm{KL}(p \mid q) \ge -1", r"\mathrm{KL}(p \mid q) - \mathrm{KL}(q \mid p) \ge 0"),
    (
        r"Let $x \in \Delta_n$, and $y_{t+1} = y_t + 1$.",
        r"\sum_i x_i = 1",
        r"\sum_t x_t = 1",
    ),
]


@pytest.mark.parametrize(("words", "true", "false"), CASES, ids=[case[1] for case in CASES])
def test_a_textbook_step_is_proved_and_its_false_neighbour_is_not(words, true, false):
    assert last_judgement(in_proof(words, true)).status == "proved"
    assert last_judgement(in_proof(words, false)).status in ("open", "suspect")
