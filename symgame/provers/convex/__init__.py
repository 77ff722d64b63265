"""Steps about vectors of any length and about convex functions, through inner products. See docs/methods/convex.md."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from symgame.core.claim import Goal
from symgame.core.terms import FALSE, Term, add, conjunction, eq, le, lt, ne, negation
from symgame.kernel import facts, gram, logic
from symgame.kernel.gram import is_vector, norm
from symgame.kernel.polynomials import Ratio
from symgame.kernel.theorem import Refused, Theorem
from symgame.provers.convex import norms
from symgame.provers.convex.programme import Programme, programme
from symgame.provers.convex.setting import Setting, is_comparison, is_p_norm, parts, reads_vectors
from symgame.provers.convex.weights import Certificate, Search
from symgame.provers.derivation import SCALAR, Derivation
from symgame.provers.instances import instantiated
from symgame.provers.prover import GaveUp, Prover

MOST_SPLITS, MOST_TRIES = 3, 2
SIGN_WORK = 300


def prove(goal: Goal, prover: Prover) -> Theorem:
    if not any(map(reads_vectors, (goal.conclusion, *goal.hypotheses))):
        raise GaveUp("the step has no vectors outside its sums", goal)
    start = Setting(goal, prover)
    start.take(instantiated(goal, unfold=True))
    claim = goal.conclusion
    for condition in (*goal.hypotheses, claim):
        equation = condition.args[0] if condition.op == "not" else condition
        if equation.op == "eq" and is_vector(equation.args[0]) and (condition is claim or condition is not equation):
            square = _distance(start, *equation.args) ** 2
            if condition is claim:
                claim = le(square, 0) if condition is equation else lt(0, square)
            else:
                start.learn(lt(0, square))
    if theorem := prover.attempt(start.goal, SCALAR, 10) if start.goal != goal else None:
        return start.close(theorem)
    if not (is_comparison(claim) or claim.op in ("finite", "or", "not")):
        raise GaveUp("the step does not compare scalars or vectors", goal)
    theorem = _proof(start.goal.showing(claim), prover, MOST_SPLITS)
    if theorem and claim is not goal.conclusion:
        start.take(logic.by_lemma(start.goal, claim), theorem)
        theorem = prover.prove(start.goal, SCALAR)
    if theorem is None:
        raise GaveUp("no combination of the inequalities for convex functions and norms gives it", goal)
    return start.close(theorem)


def _distance(setting: Setting, x: Term, y: Term) -> Term:
    """A norm that is 0 just if two vectors are equal. The fact that it is so is added."""
    if y.op == "zeros":
        setting.add_definiteness(x)
        return norm(x)
    setting.take(facts.with_fact(setting.goal, "vectors.distance_between_equal_vectors", d=x.shape[0], x=x, y=y))
    return norm(x - y)


def _proof(goal: Goal, prover: Prover, splits: int) -> Theorem | None:
    setting = Setting(goal, prover)
    setting.release()
    setting.solve()
    setting.find_zeros()
    setting.solve()
    theorem = _identity(setting)
    if not theorem and setting.terms("conj"):
        setting.evaluate_conjugates()
        theorem = _identity(setting)
    if not theorem and goal.conclusion.op == "finite":
        theorem = norms.by_arithmetic(setting, [h for h in setting.goal.hypotheses if h.op != "finite"])
    elif not theorem:
        theorem = _inequality(setting, splits)
    return theorem and setting.close(theorem)


def _identity(setting: Setting) -> Theorem | None:
    """A proof by expanding, where the two sides have one normal form."""
    claim = setting.goal.conclusion
    if claim.op in ("eq", "le") and setting.gram.gap(claim).top.is_zero():
        return setting.prover.discharge(gram.by_identity(setting.goal, setting.solved), SCALAR)
    return None


def _inequality(setting: Setting, splits: int) -> Theorem | None:
    claim, prover = setting.goal.conclusion, setting.prover
    choices = (part for part in parts(claim) if _choices(part) and (reads_vectors(part) or _has_no_choice(part)))
    choice = next(choices, None)
    if choice and (theorem := _by_choice(setting.goal, prover, choice, splits)):
        return theorem
    implied = setting.interpolate()
    setting.square_hypotheses()
    if any(map(is_p_norm, setting.terms("norm"))):
        norms.add_duality(setting, implied)
    if is_comparison(claim) or claim is FALSE:
        with suppress(Refused):
            if theorem := _by_squares(setting, implied, splits):
                return theorem
    with prover.at_most(600):
        return norms.by_norms(setting, implied)


def _choices(term: Term) -> list[tuple[Term, Term]]:
    """The cases of an abs, a max or min of two, or an if: each a condition and the value under it."""
    match term.op, term.args:
        case "abs", [a]:
            return [(le(0, a), a), (negation(le(0, a)), -a)]
        case (("max" | "min"), [a, b]):
            first = le(b, a) if term.op == "max" else le(a, b)
            return [(first, a), (negation(first), b)]
        case "ite", [test, a, b] if term.is_scalar:
            return [(test, a), (negation(test), b)]
    return []


def _has_no_choice(term: Term) -> bool:
    """Whether a max or min has no other inside it. The weights can carry one that has, as a parameter."""
    return term.op in ("max", "min") and not any(map(_choices, parts(*term.args)))


def _by_choice(goal: Goal, prover: Prover, choice: Term, splits: int) -> Theorem | None:
    """A proof in each case of an abs, max, min or if."""
    cases = _choices(choice)
    if not splits or any(h.op == "eq" and h.args[0] is choice for h in goal.hypotheses):
        return None
    reduction, theorems = logic.by_cases(goal, cases[0][0]), []
    for case, (_, value) in zip(reduction.subgoals, cases):
        derivation = Derivation(case, prover)
        derivation.learn(eq(choice, value))
        if not (theorem := _case(derivation.goal, prover, splits - 1)):
            return None
        theorems.append(derivation.close(theorem))
    return reduction.conclude(*theorems)


def _case(goal: Goal, prover: Prover, splits: int, bulky: Collection[Term] = ()) -> Theorem | None:
    lean = logic.by_fewer_hypotheses(goal, (h for h in goal.hypotheses if h not in bulky))
    theorem = prover.attempt(lean.rest, SCALAR, 20) or _proof(lean.rest, prover, splits)
    return theorem and lean.conclude(theorem)


def _by_squares(setting: Setting, implied: list[Term], splits: int) -> Theorem | None:
    """A proof through one or two inequalities that are linear in inner products."""
    goal, claim = setting.goal, setting.goal.conclusion
    wanted = le(1, 0) if claim is FALSE else setting.squared(claim) or claim
    halves = [le(*wanted.args), le(*wanted.args[::-1])] if wanted.op == "eq" else [wanted]
    derivation, theorems = Derivation(goal, setting.prover, setting.bulky), []
    for half in halves:
        if not (theorem := _by_weights(setting.showing(half), implied, splits)):
            return None
        theorems.append(theorem)
    if wanted is claim and wanted.op != "eq":
        return theorems[0]
    both = logic.by_lemma(goal, conjunction(*halves))
    if len(theorems) > 1:
        parted = logic.by_parts(both.subgoals[0])
        second = logic.by_fewer_hypotheses(parted.rest, goal.hypotheses).conclude(theorems[1])
        theorems = [parted.conclude(theorems[0], second)]
    derivation.take(both, theorems[0])
    return derivation.settle(logic.unchanged(derivation.goal))


def _by_weights(setting: Setting, implied: list[Term], splits: int) -> Theorem | None:
    problem = programme(setting, implied)
    if problem is None:
        return None
    partial, tries = [], 0
    for certificate in Search(setting, problem).certificates():
        if not certificate.valid.all():
            partial.append(certificate)
        elif theorem := _checked(setting, problem, certificate, splits):
            return theorem
        elif (tries := tries + 1) == MOST_TRIES:
            return None
    if partial and splits:
        return _checked(setting, problem, max(partial, key=lambda c: c.valid.sum()), splits)
    return None


def _conditions(setting: Setting, certificate: Certificate) -> Iterator[Term]:
    """What a certificate needs of the parameters."""
    gram = setting.gram
    values = [*certificate.weights.values(), *(c for pivot, row in certificate.squares for c in (pivot, *row.values()))]
    for value in values:
        for factor, _ in gram.ring.factors(Ratio(value.bottom, gram.ring.one))[1]:
            yield ne(gram.term(Ratio(factor, gram.ring.one)), 0)
    yield from (le(0, gram.term(sign)) for sign in certificate.signs if sign.constant is None)


def _checked(setting: Setting, problem: Programme, certificate: Certificate, splits: int) -> Theorem | None:
    """The certificate's proof. Where one of its conditions may fail, that case gets a proof of its own."""
    prover, term = setting.prover, setting.gram.term
    derivation = Derivation(setting.goal, prover, setting.bulky)
    for condition in dict.fromkeys(_conditions(setting, certificate)):
        if derivation.learn(condition, work=SIGN_WORK):
            continue
        cases = logic.by_cases(derivation.goal, negation(condition))
        if not (splits and (theorem := _case(cases.subgoals[0], prover, splits - 1, setting.bulky))):
            return None
        derivation.take(cases, theorem)
    weighted = [(term(w), problem.hypotheses[k]) for k, w in certificate.weights.items() if not w.top.is_zero()]
    squares = [_square(setting, problem, *square) for square in certificate.squares]
    prover.spend(len(weighted) + len(squares))
    return derivation.settle(gram.by_combination(derivation.goal, setting.solved, weighted, squares))


def _square(setting: Setting, problem: Programme, pivot: Ratio, row: dict[int, Ratio]) -> tuple[Term, Term]:
    """A weight and a vector to square, with the vector's denominators cleared."""
    scale = setting.gram.one
    for c in row.values():
        scale *= Ratio((c * scale).bottom, setting.gram.ring.one)
    multiples = [_multiple(setting.gram.term(c * scale), problem.letters[j]) for j, c in row.items()]
    return setting.gram.term(pivot * scale**-2), add(*sorted(multiples, key=lambda part: part.op == "neg"))


def _multiple(c: Term, letter: Term) -> Term:
    if c.op == "neg" or (c.op == "num" and c.data < 0):
        return -_multiple(c.args[0] if c.args else -c, letter)
    return letter if c.op == "num" and c.data == 1 else c * letter
