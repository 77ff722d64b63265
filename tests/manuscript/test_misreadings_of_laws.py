"""Wording that only looks like a law of signs, derivatives, kernels or rules. The labels are a model's."""

import pytest

from tests.manuscript.papers_in_text import last_judgement

FALSE = [
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{lemma} Let $Z = \sum_{i=1}^n "
    r"\sigma_i a_i$. Then $\E Z^2 \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[\sigma_1 Z] = 0. \] "
    r"\end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{lemma} Let $Z = \sum_{i=1}^n "
    r"\sigma_i a_i$ and $Y = Z^2$. Then $\E Y \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[Y^2] = "
    r"\E_\sigma[Y]^2. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $S^+ = \{i : \sigma_i = 1\}$. "
    r"\begin{proof} Hence \[ \E_\sigma[\sum_{i \in S^+} \sigma_i] = 0. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{lemma} Let $Z = \sum_{i=1}^n "
    r"\sigma_i a_i$. Then $\E Z^2 \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[Z^2] = Z^2. \] \end{proof}",
    r"\begin{lemma} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $Z = \sum_{i=1}^n "
    r"\sigma_i a_i$. Then $\E Z^2 \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[e^{\lambda Z}] = e^{\lambda "
    r"Z}. \] \end{proof}",
    r"\begin{lemma} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $Z = \sup_{f \in F} "
    r"\sum_{i=1}^n \sigma_i f(x_i)$. Then $\E Z^2 \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[e^{\lambda "
    r"Z}] \le e^{\lambda \E_\sigma[Z]}. \] \end{proof}",
    r"\begin{lemma} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $w \in \arg\max_{v \in "
    r"W} \sum_{i=1}^n \sigma_i v x_i$. Then $\E w^2 \le 1$.\end{lemma} \begin{proof} Hence \[ \E_\sigma[\sigma_1 "
    r"w] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $\hat{w} \in [-1,1]$ be"
    r" the maximiser of the correlation. Hence \[ \E_\sigma[\sigma_1 \hat{w}] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $w^* \in [-1,1]$ attain"
    r" the supremum. Hence \[ \E_\sigma[\sum_{i=1}^n \sigma_i w^* x_i] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $\lambda > 0$ depend on"
    r" the signs. Hence \[ \E_\sigma[\sigma_1 \lambda] = 0. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. The learner plays $w_t$ after seeing "
    r"$\sigma_1,\dots,\sigma_{t-1}$. \begin{proof} Hence \[ \E_\sigma[\sigma_1 w_2] = 0. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $\tau$ be the first time the walk "
    r"hits $1$. \begin{proof} Hence \[ \E_\sigma[\sum_{i=1}^\tau \sigma_i] = 0. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $P$ be the set of indices with a "
    r"positive sign. \begin{proof} Hence \[ \E_\sigma[\sum_{i \in P} \sigma_i] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_i$ be Rademacher variables, and $\sigma^2$ the variance of the noise. Hence \[ "
    r"\E[\sigma^2 \sigma_1^2] = 1. \] \end{proof}",
    r"\begin{proof} Let $\sigma_i$ be Rademacher variables. The noise $\xi$ has variance $\sigma^2$. Hence \[ "
    r"\E[\xi^2] \sigma^2 = \E[\xi^2] + \E[\sigma_1]. \] \end{proof}",
    r"\begin{proof} Let $\epsilon_i$ be Rademacher variables, and let $\epsilon > 0$. Hence \[ \Pr(\sum_{i=1}^n "
    r"\epsilon_i \ge n\epsilon) \le \Pr(\sum_{i=1}^n \epsilon_i \ge n). \] \end{proof}",
    r"\begin{proof} Let $\epsilon_1,\dots,\epsilon_n$ be Rademacher variables. Fix $\epsilon > 0$. Hence \[ "
    r"\E[\epsilon_1^2] \epsilon \ge 1. \] \end{proof}",
    r"\begin{proof} Let $\epsilon_1,\dots,\epsilon_n$ be Rademacher variables. Let $V$ be a cover at scale "
    r"$\epsilon$. Hence \[ \E_\epsilon[\sup_{f \in F} \sum_{i=1}^n \epsilon_i f(x_i) + \epsilon] \le "
    r"\E_\epsilon[\sup_{f \in F} \sum_{i=1}^n \epsilon_i f(x_i)]. \] \end{proof}",
    r"\begin{proof} Let $\sigma_i$ be i.i.d. Rademacher variables, and let $\sigma^2$ bound the variance. Hence \["
    r" \E[\exp(\lambda \sum_{i=1}^n \sigma_i X_i)] \exp(\sigma^2) \le \E[\exp(\lambda \sum_{i=1}^n \sigma_i X_i)] "
    r"\exp(\sigma^4). \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Now replace the $\sigma_i$ "
    r"by standard Gaussians. Hence \[ \E[\sigma_1^4] = 1. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{proof} Let "
    r"$\sigma_1,\dots,\sigma_n$ be standard Gaussian variables. Hence \[ \E[\sigma_1^4] = 1. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{proof} Let $\sigma_i$ be the "
    r"singular values of $A$. Hence \[ \E[\sum_{i=1}^d \sigma_i^2] = d. \] \end{proof}",
    r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. \begin{proof} Let $\sigma_i^2$ be the "
    r"variance of $X_i$. Hence \[ \E[X_i^2 / \sigma_i^2] = \E[X_i^2]. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be Rademacher variables with $\sum_{i=1}^n \sigma_i = 0$. Hence "
    r"\[ \E[\sigma_1\sigma_2] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be Rademacher variables that are 4-wise independent. Hence \[ "
    r"\E[\exp(\sum_{i=1}^n \sigma_i)] \le \exp(n/2). \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be Rademacher variables with parameter $p$. Hence \[ "
    r"\E[\sigma_1] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_i \sim \mathrm{Rad}(p)$. Hence \[ \E[\sigma_1] = 0. \] \end{proof}",
    r"\begin{proof} Let $\sigma_i \sim \mathrm{Rad}(1/2 + \epsilon)$. Hence \[ \E[\sigma_1] = 0. \] \end{proof}",
    r"\begin{proof} Let $x_t \in \R^d$ and $\sigma_t$ be independent Rademacher variables. Hence \[ \E[x_1] = 0. "
    r"\] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Hence \[ "
    r"\E_{\tilde\sigma}[\sigma_1] = 0. \] \end{proof}",
    r"\begin{proof} Hence \[ 0 \ge O(T). \] \end{proof}",
    r"\begin{proof} Let $T \ge 1$. Hence \[ \sqrt{T} \ge O(T). \] \end{proof}",
    r"\begin{proof} Let $T \ge 1$. Hence \[ \log T \ge O(\sqrt{T}). \] \end{proof}",
    r"\begin{proof} Hence \[ T \le T - O(\sqrt{T}). \] \end{proof}",
    r"\begin{proof} Hence \[ 1 \le 1 - O(\epsilon). \] \end{proof}",
    r"\begin{proof} Let $O$ be the oracle. Hence \[ 2 O(x) = O(x). \] \end{proof}",
    r"\begin{proof} Let $O(x)$ denote the output of the oracle at $x$. Hence \[ O(x) + O(x) = O(x). \] \end{proof}",
    r"\begin{proof} Let $O$ be an orthogonal matrix. Hence \[ x - y = O(x - y). \] \end{proof}",
    r"\begin{proof} Let $\mathcal{O}$ be the oracle. Hence \[ x = \mathcal{O}(x). \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial x_i}(\sum_{j=1}^d x_j^2 + x_i) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial x_i}(x_i x_j) = x_j. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial x_i}(x_i + \|x\|^2) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial z_i}(z_i - \log \sum_{j=1}^K e^{z_j}) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial w_1}(w_1 + \langle w, x\rangle) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial w_i}(w_i f(w)) = f(w). \] \end{proof}",
    r"\begin{proof} Let $d$ be the dimension. Hence \[ \frac{d x^2}{d x} = 2x. \] \end{proof}",
    r"\begin{proof} Suppose $p + q = 1$. Let $H(p) = p q$. Hence \[ H'(p) = q. \] \end{proof}",
    r"\begin{proof} Let $w \in \R^d$ and $L(w) = \frac12 \|w\|_2^2 + R$, where $R$ is the empirical risk of $w$. "
    r"Hence \[ \nabla L(w) = w. \] \end{proof}",
    r"\begin{proof} Since $y = x^2$, we can differentiate. Hence \[ \frac{d}{dx}(xy) = y. \] \end{proof}",
    r"\begin{proof} Suppose $x^2 + y^2 = 1$. Hence \[ \frac{d}{dx}(x^2 + y^2) = 2x. \] \end{proof}",
    r"\begin{proof} Let $\sigma^2 = v$. Hence \[ \frac{\partial}{\partial v}(v \sigma) = \sigma. \] \end{proof}",
    r"\begin{proof} Let $h(x) = w x$ be a linear predictor. For any $h' \in H$ the following holds. Hence \[ h'(x)"
    r" = w. \] \end{proof}",
    r"\begin{proof} Let $\mu(a) = \theta a$ be the means in the first instance. The second instance has means "
    r"$\mu'$. Hence \[ \mu'(a) = \theta. \] \end{proof}",
    r"\begin{proof} Let $h(x) = w x$. For all $h' \in H$ we have $h'(x) \le 1$. Hence \[ h'(x) = w. \] \end{proof}",
    r"\begin{proof} Let $r(s) = \theta s$. Let $M'$ be the MDP with reward $r'$. Hence \[ r'(s) = \theta. \] "
    r"\end{proof}",
    r"\begin{proof} Let $U \in \R^{d \times k}$ be an orthogonal matrix. Hence \[ U U^\top = I. \] \end{proof}",
    r"\begin{proof} Let $\|\cdot\|$ be an arbitrary norm. Let $u$ be a unit vector. Hence \[ \langle u, u \rangle "
    r"= 1. \] \end{proof}",
    r"\begin{proof} Let $A = \{X > 1\}$. Now redefine $A = \{X > 2\}$. Hence \[ \Pr(A) = \Pr(X > 1). \] "
    r"\end{proof}",
    r"\begin{proof} Hence \[ \sum_{s' \in \mathcal{G}} P(s' \mid s,a) = 1. \] \end{proof}",
    r"\begin{proof} Let $\mathcal{K} \subset \mathcal{S}$ be the set of known states. Hence \[ \sum_{s' \in "
    r"\mathcal{K}} P(s' \mid s,a) = 1. \] \end{proof}",
    r"\begin{proof} Let $\mathcal{B}$ be the set of suboptimal actions. Hence \[ \sum_{a \in \mathcal{B}} \pi(a "
    r"\mid s) = 1. \] \end{proof}",
    r"\begin{proof} Let $p(x \mid \theta)$ be the Gaussian density. Hence \[ \sum_{x \in \mathcal{D}} p(x \mid "
    r"\theta) = 1. \] \end{proof}",
    r"\begin{proof} Let $\hat{P}(s' \mid s,a) = N(s,a,s') / \max(1, N(s,a))$. Hence \[ \sum_{s'} \hat{P}(s' \mid "
    r"s,a) = 1. \] \end{proof}",
    r"\begin{proof} Let $\tilde{P}(s' \mid s,a) = \hat{P}(s' \mid s,a) - P(s' \mid s,a)$. Hence \[ \tilde{P}(s' "
    r"\mid s,a) \ge 0. \] \end{proof}",
    r"\begin{proof} Let $\tilde{P}(s' \mid s,a) = P(s' \mid s,a) + b(s,a)$, where $b(s,a) > 0$. Hence \[ \sum_{s'}"
    r" \tilde{P}(s' \mid s,a) = 1. \] \end{proof}",
    r"\begin{proof} Let $\hat{P}(s' \mid s,a) = \langle \phi(s,a), \hat\mu(s') \rangle$ be the least-squares "
    r"estimate. Hence \[ \hat{P}(s' \mid s,a) \ge 0. \] \end{proof}",
    r"\begin{proof} Hence \[ \sum_{a} \pi^2(a \mid s) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \sum_{a} \pi^{1/2}(a \mid s) = 1. \] \end{proof}",
    r"\begin{proof} Hence \[ \sum_{a} \pi^{-1}(a \mid s) = 1. \] \end{proof}",
    r"\begin{proof} Let $f$ be increasing on $[0,1]$. Hence \[ f(2) \le f(3). \] \end{proof}",
    r"\begin{proof} Let $f$ be increasing on $(0,\infty)$. Hence \[ f(-2) \le f(-1). \] \end{proof}",
    r"\begin{proof} Suppose $f$ is increasing on $[0,a]$ and decreasing on $[a,1]$. Hence \[ f(0) \le f(1). \] "
    r"\end{proof}",
    r"\begin{proof} Let $f(x) = 1/x$ for $x > 0$. Since $f$ is decreasing, we are done. Hence \[ f(b) \le f(b-1). "
    r"\] \end{proof}",
    r"\begin{proof} Let $f$ be convex and increasing on $[0,\infty)$. Hence \[ f(-2) \le f(-1). \] \end{proof}",
    r"\begin{proof} Let $f$ be increasing on $\R_+$. Hence \[ f(-2) \le f(-1). \] \end{proof}",
    r"\begin{proof} Let $f$ be increasing on $K$. Hence \[ f(-2) \le f(-1). \] \end{proof}",
    r"\begin{proof} Let $f(x) = x \log x$. Note that $f$ is increasing on $[1,\infty)$. Let $0 < a \le b$. Hence "
    r"\[ f(a) \le f(b). \] \end{proof}",
    r"\begin{proof} Let $f(x) = x(1-x)$. Since $f$ is increasing on $[0,1/2]$, we have $f(0) \le f(1/2)$. Hence \["
    r" f(1/2) \le f(1). \] \end{proof}",
    r"\begin{proof} Assume $f$ is increasing over $[0,1]$. Hence \[ f(2) \le f(3). \] \end{proof}",
    r"\begin{proof} Let $\phi_i$ be increasing and $1$-Lipschitz. Hence \[ \phi_1 \le \phi_2. \] \end{proof}",
    r"\begin{proof} Assume the loss $\ell_t$ is convex and non-increasing. Hence \[ \ell_2 \le \ell_1. \] "
    r"\end{proof}",
    r"\begin{proof} Suppose $\eta_t$ is increasing and then decreasing. Hence \[ \eta_1 \le \eta_2. \] \end{proof}",
    r"\begin{proof} Suppose $f$ is increasing, then decreasing. Hence \[ f(1) \le f(2). \] \end{proof}",
    r"\begin{proof} Suppose $f$ is convex and $g$ attains its minimum at $z$. Hence \[ f(z) \le f(y). \] "
    r"\end{proof}",
    r"\begin{proof} Suppose $f$ is convex and its conjugate attains its minimum at $z$. Hence \[ f(z) \le f(y). \]"
    r" \end{proof}",
    r"\begin{proof} Suppose $f$ is a function whose derivative attains its minimum at $z$. Hence \[ f(z) \le f(y)."
    r" \] \end{proof}",
    r"\begin{proof} Suppose $f$ is such that $f + g$ attains its minimum at $z$. Hence \[ f(z) \le f(y). \] "
    r"\end{proof}",
    r"\begin{proof} Suppose $f$ is smooth and the regularized objective attains its minimum at $z$. Hence \[ f(z) "
    r"\le f(y). \] \end{proof}",
    r"\begin{proof} We use $a$ instead of $b$. Hence \[ a = b. \] \end{proof}",
    r"\begin{proof} The algorithm cannot compute $\ell_t$, so we use $\hat{\ell}_t$ instead of $\ell_t$. Hence \[ "
    r"\hat{\ell}_t = \ell_t. \] \end{proof}",
    r"\begin{proof} In the update we use $g_t$ in place of $\nabla f(x_t)$. Hence \[ g_t = \nabla f(x_t). \] "
    r"\end{proof}",
    r"\begin{proof} Apply the lemma again, but use $\delta'$ instead of $\delta$. Hence \[ \delta' = \delta. \] "
    r"\end{proof}",
    r"\begin{proof} To get a uniform bound we use $L$ for $\beta$. Hence \[ L = \beta. \] \end{proof}",
    r"\begin{proof} Since the mean is unknown, we use $\hat\mu$ for $\mu$. Hence \[ \hat\mu = \mu. \] \end{proof}",
    r"\begin{proof} We do not write $a$ for $b$. Hence \[ a = b. \] \end{proof}",
    r"\begin{proof} We never use $N$ to denote $n$. Hence \[ N = n. \] \end{proof}",
    r"\begin{proof} We use $\hat\mu$ instead of $\mu$. Hence \[ |\hat\mu - \mu| \le 0. \] \end{proof}",
    r"\begin{proof} With probability at least $1-\delta$, for any fixed $t$, we have $X_t \le b$. Hence \[ "
    r"\sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} With probability at least $1-\delta$, we have $X_t \le b$ for any fixed $t$. Hence \[ "
    r"\sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} With probability at least $1-\delta$, we have $X_t \le b$ for each fixed $t \in [T]$. Hence \["
    r" \sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} With probability at least $1-\delta$, we have $X_t \le b$ for each $t \in [T]$ separately. "
    r"Hence \[ \sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} We have $X_t \le b$ with probability at least $1-\delta$ for each $t \in [T]$. Hence \[ "
    r"\sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} We have $X_t \le b$ with probability at least $1-\delta$, for all $t \in [T]$. Hence \[ "
    r"\sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} On the event $E_t$, we have $X_t \le b$ for all $t \in [T]$. Hence \[ \sum_{t=1}^T X_t \le T "
    r"b. \] \end{proof}",
    r"\begin{proof} On the event $E_t$, for all $t \in [T]$, we have $X_t \le b$. Hence \[ \sum_{t=1}^T X_t \le T "
    r"b. \] \end{proof}",
    r"\begin{proof} With probability at least $1-\delta$, $Y \le 1$. Also for each $t \in [T]$, by Hoeffding we "
    r"have $X_t \le b$ with the same probability. Hence \[ \sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} For each $t \in [T]$ the following holds. With probability at least $1-\delta$, we have $X_t "
    r"\le b$ for $t \in [T]$. Hence \[ \sum_{t=1}^T X_t \le T b. \] \end{proof}",
    r"\begin{proof} By Hoeffding's inequality, we have $|X_i| \le b$ with probability at least $1-\delta$ for "
    r"every $i \in [K]$. Hence \[ \max_{i \in [K]} |X_i| \le b. \] \end{proof}",
    r"\begin{proof} By Hoeffding's inequality, with probability $1-\delta$, for any fixed $h \in H$, we have $L(h)"
    r" \le \hat{L}(h) + \epsilon$. Let $\hat{h} \in H$ be the ERM. Hence \[ L(\hat h) \le \hat{L}(\hat h) + "
    r"\epsilon. \] \end{proof}",
    r"\begin{proof} We have $L(h) \le \hat{L}(h) + \epsilon$ with probability $1-\delta$, for any $h \in H$. Let "
    r"$\hat{h} \in H$ be the ERM. Hence \[ L(\hat h) \le \hat{L}(\hat h) + \epsilon. \] \end{proof}",
    r"\begin{proof} With probability $1-\delta$, we have $Y \le 1$. Similarly, for each $h \in H$, we have $L(h) "
    r"\le \epsilon$. Let $\hat{h} \in H$. Hence \[ L(\hat h) \le \epsilon. \] \end{proof}",
    r"\begin{proof} From time $t_0$ onwards, $x_t = 0$. Hence \[ \sum_{t=1}^T x_t = 0. \] \end{proof}",
    r"\begin{proof} We prove two claims. First, $a \le b$. Next, $b \le c$. Hence \[ a \le c. \] \end{proof}",
    r"\begin{proof} We must verify two conditions. First, $a \le b$. Hence \[ a \le b. \] \end{proof}",
    r"\begin{proof} There are two possibilities. First, $x \le 1$. Second, $x > 1$. Hence \[ x \le 2. \] "
    r"\end{proof}",
    r"\begin{proof} We want to show that the loss is small. That is, $L \le \epsilon$. Hence \[ L \le \epsilon. \]"
    r" \end{proof}",
    r"\begin{proof} It remains to show that the iterates are bounded. That is, $\|x_t\| \le D$. Hence \[ \|x_t\| "
    r"\le D. \] \end{proof}",
    r"\begin{proof} Our goal is a bound on the regret. In particular, $R_T \le \sqrt{T}$. Hence \[ R_T \le "
    r"\sqrt{T}. \] \end{proof}",
    r"\begin{proof} We call an arm good if its gap is small. That is, $\Delta_i \le \epsilon$. Hence \[ "
    r"\sum_{i=1}^K \Delta_i \le K \epsilon. \] \end{proof}",
    r"\begin{proof} In the realizable case, we have $L^* = 0$. For the agnostic setting we argue differently. "
    r"Hence \[ L^* = 0. \] \end{proof}",
    r"\begin{proof} In the worst case, we have $R = T$. Hence \[ R \ge T. \] \end{proof}",
    r"\begin{proof} In the best case, we have $R = 0$. Hence \[ R \le 0. \] \end{proof}",
    r"\begin{proof} In the special case, we have $x \le 1$. Returning to the general situation, we go on. Hence \["
    r" x \le 1. \] \end{proof}",
    r"\begin{proof} In the noiseless case, we have $\xi = 0$. With noise, we must work more. Hence \[ \xi = 0. \] "
    r"\end{proof}",
    r"\begin{proof} The claim simplifies to $x \le 1$. Hence \[ x \le 1. \] \end{proof}",
    r"\begin{proof} The desired inequality rearranges to $x \le 1$. Hence \[ x \le 1. \] \end{proof}",
    r"\begin{proof} The stopping condition simplifies to $x \le 1$. Hence \[ x \le 1. \] \end{proof}",
    r"We drop the assumption $x \le 1$. Removing the assumption $y \le 1$, we have \[ y \le 2. \]",
    r"Without the assumption $x \le 1$, we have \[ x \le 2. \]",
    r"\begin{proof} Without the assumption $x \le 1$, we have \[ x \le 2. \] \end{proof}",
    r"\begin{proof} Dropping the assumption $x \le 1$, we have \[ x \le 2. \] \end{proof}",
    r"\begin{proof} If the assumption $x \le 1$ is violated, we have \[ x \le 2. \] \end{proof}",
    r"\begin{proof} The chance of observing $X \ge 1$ is at most $\delta$. Hence \[ X \ge 1. \] \end{proof}",
    r"\begin{proof} The likelihood of observing $X = 0$ is $1-p$. Hence \[ \E[X] = 0. \] \end{proof}",
    r"\begin{proof} Let $x_{t+1} = x_t - \eta g_t$ for $t \le \tau$. Let $s > \tau$. Hence \[ x_{s+1} = x_s - \eta"
    r" g_s. \] \end{proof}",
    r"\begin{proof} Let $x_{t+1} = x_t - \eta g_t$ for $t \in M$. Let $s \notin M$. Hence \[ x_{s+1} = x_s - \eta "
    r"g_s. \] \end{proof}",
    r"\begin{proof} Let $x_{t+1} = x_t - \eta g_t$ for $t \in M$, and otherwise the iterate is unchanged. Let $s "
    r"\notin M$. Hence \[ x_{s+1} = x_s - \eta g_s. \] \end{proof}",
    r"\begin{proof} Let $x_{t+1} = x_t + 1$ for $t < m$. Let $x_{t+1} = x_t$ for $t \ge m$. Hence \[ x_{s+1} = "
    r"x_s. \] \end{proof}",
    r"\begin{proof} Let $\eta_t = 1$ for $t \le m$, and $\eta_t = 1/t$ for $t > m$. Hence \[ \eta_{k} = 1/k. \] "
    r"\end{proof}",
    r"\begin{proof} Let $\mu_1 = 1$ and $\mu_i = 0$ for $i \ge 2$. Hence \[ \mu_a = 0. \] \end{proof}",
    r"\begin{proof} Let $f(x) = x^2$ for $x \le 1$ and $f(x) = 2x - 1$ for $x > 1$. Hence \[ f(y) = y^2. \] "
    r"\end{proof}",
    r"\begin{proof} Let $a_0 = 0$ and $a_t = a_{t-1} + 1$ for $t \ge 1$. Let $k = 0$. Hence \[ a_k = a_{k-1} + 1. "
    r"\] \end{proof}",
    r"\begin{proof} Let $f(x) = x$ for $x \ge 0$. Let $f(x) = 0$ for $x < 0$. Hence \[ f'(x) = 0. \] \end{proof}",
    r"\begin{proof} Let $\mu_1 = 1$ and $\mu_i = 0$ for $i \ge 2$. Let $a \in [K]$. Hence \[ \mu_a = 0. \] "
    r"\end{proof}",
    r"\begin{proof} Let $\mu_1 = 1/2 + \epsilon$ and $\mu_i = 1/2$ for $i \ge 2$. Fix any arm $i$. Hence \[ \mu_i "
    r"= 1/2. \] \end{proof}",
    r"\begin{proof} Let $\mu_1 = 1/2 + \epsilon$ and $\mu_i = 1/2$ for $i \ge 2$. Let $j$ be the best arm. Hence "
    r"\[ \mu_j = 1/2. \] \end{proof}",
    r"\begin{proof} Let $x_{t+1} = x_t - \eta g_t$ for $t \le m$. Let $k > m$. Hence \[ x_{k+1} = x_k - \eta g_k. "
    r"\] \end{proof}",
    r"\begin{proof} Let $w_{t+1} = w_t + y_t x_t$ for $t \in M$, and $w_{t+1} = w_t$ for $t \notin M$. Hence \[ "
    r"w_{s+1} = w_s. \] \end{proof}",
    r"\begin{proof} Let $w_{t+1} = w_t + y_t x_t$ for $t \in M$, and $w_{t+1} = w_t$ for $t \notin M$. Let $s \in "
    r"M$. Hence \[ w_{s+1} = w_s. \] \end{proof}",
    r"\begin{proof} Let $f(x) = \log x$ for $x \ge 1$. Let $y < 1$. Hence \[ f(y) = \log y. \] \end{proof}",
    r"\begin{proof} Suppose that $a_t$ is positive, and pass to a subsequence. Hence \[ a_{t-1} > 0. \] "
    r"\end{proof}",
    r"\begin{lemma} Let $x \le 1$. Then $y \le 1$.\end{lemma} \begin{proof}[Proof of Thm. 3] We have \[ x \le 2. "
    r"\] \end{proof}",
    r"\begin{lemma} Let $x \le 1$. Then $y \le 1$.\end{lemma} \begin{proof}[Proof of the main theorem] We have \[ "
    r"x \le 2. \] \end{proof}",
    r"\begin{theorem} Let $x \le 1$. Then $y \le 1$.\end{theorem} \begin{proof}[Proof of Claim 2] We have \[ x \le"
    r" 2. \] \end{proof}",
    r"\begin{proof} Let $z = \arg\min_{x : i \ge s, x[i] = 0} f(x)$. Hence \[ f(z) + s \le f(z) + i. \] \end{proof}",
]
TRUE = [
    r"\begin{proof} Hence \[ \frac{\partial}{\partial x_i}(\sum_{j=1}^d x_j^2 + x_i^2) = 4 x_i. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial x_i}(x_i^2 + \|x\|^2) = 4 x_i. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial w_i}(w_i^2 + \|w\|_2^2) = 4 w_i. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial \eta} \frac{D}{\eta} + \eta G = -\frac{D}{\eta^2} + G. \] "
    r"\end{proof}",
    r"\begin{proof} Hence \[ \frac{\partial}{\partial \eta} \frac{D^2}{2\eta} + \frac{\eta G^2 T}{2} = "
    r"-\frac{D^2}{2\eta^2} + \frac{G^2 T}{2}. \] \end{proof}",
    r"\begin{proof} Let $d$ be the dimension. Hence \[ \frac{d x^2}{d x} = x. \] \end{proof}",
    r"\begin{proof} Let $d$ be the dimension. Hence \[ \frac{d n^2}{d n} = n. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{d \epsilon^2}{d \epsilon} = \epsilon. \] \end{proof}",
    r"\begin{proof} Hence \[ \frac{d k^2 \log T}{d k} = k \log T. \] \end{proof}",
    r"\begin{proof} Let $\mu(a) = \theta a$ be the means in the first instance. The second instance has means "
    r"$\mu'$, of the opposite sign. Hence \[ \mu'(1) = -\theta. \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $\lambda$ be large "
    r"enough. Hence \[ \E[\exp(\lambda \sum_{i=1}^n \sigma_i)] \le \exp(n\lambda^2/4). \] \end{proof}",
    r"\begin{proof} Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables. Let $t$ exceed the sample "
    r"size. Hence \[ \Pr(\sum_{i=1}^n \sigma_i \ge t) \le \exp(-2t^2/n). \] \end{proof}",
]


@pytest.mark.parametrize("body", FALSE)
def test_a_step_that_does_not_follow_is_not_proved(body):
    assert last_judgement(body).status in ("open", "suspect")


@pytest.mark.parametrize("body", TRUE)
def test_a_step_that_may_be_meant_otherwise_raises_no_alarm(body):
    assert last_judgement(body).status in ("open", "proved")
