"""A relation between functions of one symmetric matrix, as a scalar claim about its eigenvalues."""

from __future__ import annotations

from functools import reduce

from symgame.core.duties import domain
from symgame.core.printing import statement_text
from symgame.core.terms import Term, add, apply, eq, subterms, times
from symgame.kernel.matrix.derivation import spectral_parts
from symgame.kernel.matrix.expansion import standard
from symgame.provers.matrix.workspace import Workspace, identity


def on_eigenvalues(space: Workspace, condition: Term, effort: int) -> bool:
    derivation = space.derivation
    for base in _bases(condition):
        regrouped = condition if spectral_parts(condition, base) is not None else _regrouped(space, condition, base)
        parts = spectral_parts(regrouped, base)
        if parts is not None and space.establish(eq(base, base.T)) and all(space.establish(domain(p)) for p in parts):
            if base.op == "matmul":
                space.establish(apply("loewner", apply("zeros", *base.shape), base))
            premise, known = derivation.worst_eigenvalue(base, regrouped)
            if not space.arithmetic(premise, effort, known):
                return False
            derivation.detach(premise, regrouped)
            space.say(f"At each eigenvalue of {base}: {statement_text(premise)}.", "eigenvalues")
            return derivation.by_congruence(condition, regrouped)
    return False


def _bases(condition: Term) -> list[Term]:
    """The square matrices in a condition that are letters, or products such as X'*X."""
    found = []
    for part in subterms(condition, under_binders=False):
        if part.is_matrix and part.shape == condition.args[0].shape == part.shape[::-1]:
            gram = part.op == "matmul" and (part.args[0] is part.args[1].T or part.args[0].T is part.args[1])
            found += [part] if gram or part.op in ("var", "at", "sum") else []
    return found


def _regrouped(space: Workspace, condition: Term, base: Term) -> Term:
    """The condition in normal form, with the base's word bracketed wherever it stands."""
    words, terms = space.words, space.poly(base).terms
    if len(terms) != 1 or "" in terms or condition.op == "invertible":
        return condition
    gap, parts = space.poly(condition.args[1] - condition.args[0]), []
    for word, c in gap.terms.items():
        factors = [words.letters.get(letter, base) for letter in word.replace(*terms, " ")]
        if any(factor.shape != base.shape for factor in factors):
            return condition
        parts.append(words.scalar_term(c) * reduce(times, factors or [identity(gap.rows)]))
    return standard(apply(condition.op, apply("zeros", *base.shape), add(*parts))) if parts else condition
