"""From a goal to its vectors: the equations that define them, the points of each function, and what holds there."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import permutations

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.terms import (
    OO,
    REAL,
    ZERO,
    Term,
    apply,
    conjunction,
    conjuncts,
    eq,
    le,
    lt,
    ne,
    per_term,
    rebuild,
    subterms,
)
from symgame.core.types import ConvexClass
from symgame.kernel import convexity, facts, indices, polynomials
from symgame.kernel.gram import TWO, Gram, is_vector
from symgame.kernel.polynomials import Ratio, by_powers
from symgame.kernel.theorem import Reduction, Refused, Theorem
from symgame.tactics import Context, Effort, Proof, arithmetic, attempt

MOST_POINTS = 7
COMPARISONS = ("eq", "le", "lt")


def parts(*terms: Term) -> list[Term]:
    return list(subterms(*terms, under_binders=False))


@per_term
def reads_vectors(term: Term) -> bool:
    """Whether a term has a vector or a declared function in it, outside any sum, mean or entry."""
    if is_vector(term) or term.sort.kind == "function":
        return True
    return term.op not in ("entry", "defined") and len(parts(term)) > 1 and any(map(reads_vectors, term.args))


def is_comparison(term: Term) -> bool:
    return term.op in COMPARISONS and term.args[0].is_scalar


def is_p_norm(term: Term) -> bool:
    return term.op == "norm" and term.args[1] is not TWO


def variables(x: Ratio) -> list[int]:
    return polynomials.variables(x.top, x.bottom)


def _is_of_names(term: Term) -> bool:
    """Whether a term is a rational function of real names."""
    is_rational = all(part.op in ("var", "num", "add", "neg", "mul", "div", "pow") for part in subterms(term))
    return is_rational and any(part.op == "var" and part.sort == REAL for part in subterms(term))


class Setting:
    """A proof under way, with the normal forms of its goal. Side conditions do without the `bulky` hypotheses."""

    def __init__(self, goal: Goal, context: Context, bulky: Collection[Term] = ()) -> None:
        self.proof, self.context, self.bulky = Proof(goal, context), context, set(bulky)
        self.solved: list[tuple[Term, Term]] = []
        self.gram = Gram(goal)

    @property
    def goal(self) -> Goal:
        return self.proof.goal

    def showing(self, conclusion: Term) -> Setting:
        """A new proof in the same setting."""
        other = Setting(self.goal.showing(conclusion), self.context, self.bulky)
        other.solved, other.gram = self.solved, self.gram
        return other

    def restart(self, proof: Proof) -> None:
        """Go on with a proof in which terms have new names. No equation may have been solved yet."""
        self.proof, self.gram = proof, Gram(proof.goal)

    def side_condition(self, goal: Goal, context: Context) -> Theorem:
        return Proof(goal, context).keeping(lambda h: h not in self.bulky).finish(arithmetic)

    def settled(self, proof: Proof, step: Reduction) -> Theorem | None:
        """A proof's first goal, by a last step all of whose subgoals are side conditions."""
        sides = []
        for subgoal in step.subgoals:
            if not (theorem := attempt(self.side_condition, subgoal, self.context, Effort.SIDE)):
                return None
            sides.append(theorem)
        return proof.close(step.conclude(*sides))

    def offer(self, step: Reduction) -> bool:
        """Take a step if its side conditions can be proved."""
        return self._advance(self.proof.offer(step, self.side_condition))

    def learn(self, statement: Term) -> bool:
        """Add a hypothesis if it can be proved."""
        return self._advance(self.proof.learn(statement, self.side_condition))

    def _advance(self, proof: Proof | None) -> bool:
        self.proof = proof or self.proof
        return proof is not None

    def holds_nonzero(self, x: Ratio) -> bool:
        if x.constant is not None:
            return bool(x.constant)
        nonzero = self.goal.showing(ne(self.gram.term(x), 0))
        return attempt(self.side_condition, nonzero, self.context, Effort.SIDE) is not None

    def release(self) -> None:
        """State plainly each comparison that stands behind a guard or a negation, or bounds an absolute value."""
        for hypothesis in self.goal.hypotheses:
            inner = hypothesis.args[0] if hypothesis.op == "not" else hypothesis
            if hypothesis.op == "or" and hypothesis.args:
                for part in conjuncts(hypothesis.args[-1]):
                    if part.op in COMPARISONS and (reads_vectors(part) or part.op == "eq"):
                        self.learn(part)
            elif hypothesis.op == "not" and inner.op in ("le", "lt") and inner.args[0].is_scalar:
                self.learn((lt if inner.op == "le" else le)(*inner.args[::-1]))
        for hypothesis in self.goal.hypotheses:
            if hypothesis.op in ("le", "lt") and hypothesis.args[0].op == "abs" and reads_vectors(hypothesis.args[0]):
                size, bound = hypothesis.args
                self.learn(le(size.args[0], bound))
                self.learn(le(-size.args[0], bound))

    def split_roots(self) -> None:
        """Write sqrt(a/b) or sqrt(a*b) in sqrt(a) and sqrt(b), if the goal has one of these too."""
        roots = [root for root in self.terms("sqrt") if not reads_vectors(root)]
        for root in (root for root in roots if root.operand.op in ("mul", "div")):
            pieces = [unfold(apply("sqrt", piece)) for piece in root.operand.args]
            equation = eq(root, rebuild(root.operand, pieces))
            if any(piece in roots for piece in pieces) and self.learn(equation):
                self.proof = self.proof.by(indices.by_rewriting, [equation])

    def name_roots(self) -> dict[Term, Term]:
        """Name each root of parameters that scales a vector, and return what the names stand for.

        With q for sqrt(mu/L), the equation is solved for mu. The weights are then fractions in q and L, which cancel.
        """
        named: dict[Term, Term] = {}
        scales = [part.args[0] for part in parts(self.goal.conclusion) if part.op == "scale"]
        for root in (part for part in parts(*scales) if part.op == "sqrt" and _is_of_names(part.operand)):
            if self.learn(conjunction(le(0, root), eq(root.operand, root**2))):
                self.restart(self.proof.by(indices.by_naming, [root]))
                named[self.goal.scope.declarations[-1].term()] = root
        return named

    def solve(self) -> None:
        """Solve each new equation for a letter or an atom, those without gradients first."""
        done = [equation for equation, _ in self.solved]
        equations = [h for h in self.goal.hypotheses if h.op == "eq" and h not in done]
        self.gram.goal = self.goal
        for equation in sorted(equations, key=lambda h: (reads_vectors(h), sum(p.op == "grad" for p in parts(h)))):
            with suppress(Refused):
                self.context.spend(0.5)
                for unknown, lead in self._unknowns(equation):
                    if self.holds_nonzero(lead):
                        self.gram.solve(equation, unknown)
                        self.solved.append((equation, unknown))
                        break

    def _unknowns(self, equation: Term) -> list[tuple[Term, Ratio]]:
        """What an equation might be solved for, the best first, each with the coefficient to divide by."""
        gram, (left, right) = self.gram, equation.args
        if not left.is_scalar:
            letters = gram.vector(left - right).items()
            return sorted(
                letters, key=lambda pair: (pair[1].constant is None, pair[0] is not left, pair[0].op != "grad")
            )
        gap, ranked = gram.scalar(left - right), []
        for k in variables(Ratio(gap.top, gram.ring.one)):
            atom, (*lower, lead) = gram.atoms[k], by_powers(gap.top, k)
            defines = atom.op in ("conj", "abs", "max", "min", "ite") or atom in equation.args and atom.op != "call"
            plain = atom.op not in ("norm", "matmul", "sqrt") and (defines or not reads_vectors(equation))
            plain = plain or (is_p_norm(left) and atom is gram.representative(left))
            inside = any(atom in parts(*gram.atoms[j].args) for j in variables(gap))
            if plain and len(lower) <= 2 and not inside:
                rank = (atom.op != "conj", len(lower), atom is not left, not lead.is_constant())
                ranked.append((rank, atom, Ratio(lead, gram.ring.one)))
        return [(atom, lead) for _, atom, lead in sorted(ranked, key=lambda entry: entry[0])]

    def terms(self, *ops: str) -> list[Term]:
        """The applications of these operators in the goal, the conclusion's first."""
        return [part for part in parts(self.goal.conclusion, *self.goal.hypotheses) if part.op in ops]

    def same(self, x: Term, y: Term) -> bool:
        if x.sort.kind == "function":
            return self.gram.representative(x) is self.gram.representative(y)
        return not self.gram.vector(x - y) if x.is_matrix else self.gram.scalar(x - y).top.is_zero()

    def points(self) -> dict[Term, list[Term]]:
        """The distinct points at which each function, or its gradient, is read."""
        found: dict[Term, list[Term]] = {}
        for term in self.terms("call", "grad"):
            known = found.setdefault(self.gram.representative(term.args[0]), [])
            if len(known) < MOST_POINTS and not any(self.same(term.args[1], x) for x in known):
                known.append(term.args[1])
        return found

    def evaluate_conjugates(self) -> None:
        """Give each conjugate its value at a point with that gradient; failing that, its lower bounds."""
        for term in self.terms("conj"):
            f, y = term.args
            points = self.points().get(self.gram.representative(f), [])
            point = next((x for x in points if self.same(apply("grad", f, x), y)), None)
            if point is None and self.offer(convexity.with_preimage(self.goal, f, y)):
                point = self.goal.scope.declarations[-1].term()
                self.solve()
            if point is None or not self.offer(convexity.with_conjugate(self.goal, f, point)):
                for x in points:
                    self.offer(convexity.with_fenchel_young(self.goal, f, x, y))
        self.solve()

    def interpolate(self) -> list[Term]:
        """Add the inequalities between each two points of a function, and return those that the others imply."""
        implied: list[Term] = []
        for f, points in self.points().items():
            kind = convexity.class_of(self.goal, f)
            if (
                len(points) < 2
                or kind.structure.endswith("differentiable")
                or (kind.structure == "set" and all(self.same(apply("grad", f, x), x) for x in points))
                or not self.offer(convexity.with_interpolation(self.goal, f, points))
            ):
                continue
            is_sharp = kind.order is TWO  # the last inequality then implies the others
            flat = is_sharp and isinstance(kind, ConvexClass) and kind.high is not OO and self.same(kind.low, kind.high)
            for x, y in permutations(points, 2):
                bounds = convexity.interpolation(self.goal, f, x, y)
                self.bulky.update(bounds)
                implied += bounds[2:] if flat else bounds[:-1] if is_sharp else ()
            if flat and self.offer(convexity.with_constant_curvature(self.goal, f, points)):
                self.solve()
        return implied

    def square_hypotheses(self) -> None:
        """Square each bound on a p-norm, and each comparison of Euclidean norms where that leaves no root."""
        for hypothesis in (h for h in self.goal.hypotheses if is_comparison(h) and h not in self.bulky):
            if square := self.squared(hypothesis):
                self.learn(square)
            elif hypothesis.op == "le" and is_p_norm(hypothesis.args[0]) and not reads_vectors(hypothesis.args[1]):
                self.learn(le(*(side**2 for side in hypothesis.args)))

    def find_zeros(self) -> None:
        """Turn each bound of 0 on a norm into an equation."""
        for hypothesis in self.goal.hypotheses:
            if hypothesis.op in ("le", "eq") and is_comparison(hypothesis):
                size, bound = hypothesis.args
                size = size.args[0] if size.op == "pow" else size
                with suppress(Refused):
                    if size.op == "norm" and size.args[1] is TWO and self.same(bound, ZERO):
                        self.add_definiteness(size.args[0])
                        self.learn(eq(size.args[0], 0))

    def add_definiteness(self, x: Term) -> None:
        self.offer(facts.with_fact(self.goal, "vectors.definiteness_of_the_norm", d=x.shape[0], x=x))

    def squared(self, comparison: Term) -> Term | None:
        with suppress(Refused):
            if any(part.op in ("norm", "sqrt") for part in parts(comparison)) and any(self.roots(comparison)):
                square = apply(comparison.op, *(side**2 for side in comparison.args))
                return None if any(self.roots(square)) else square
        return None

    def roots(self, comparison: Term) -> Iterator[Term]:
        """The Euclidean norms and other roots of inner products that are left in a comparison's normal form."""
        for atom in (self.gram.atoms[k] for k in variables(self.gram.gap(comparison))):
            if (atom.op == "norm" and atom.args[1] is TWO) or (atom.op == "sqrt" and reads_vectors(atom)):
                yield atom
