"""SMT-LIB text, with `true` and `false` worked out. Variables are v0, v1, ...; no text of a user's gets here."""

from __future__ import annotations

from flint import fmpq

Formula = str
Powers = tuple[tuple[int, int], ...]  # the number of each variable in a product, and its power
Monomial = tuple[fmpq, Powers]
TRUE, FALSE = "true", "false"
_RELATIONS = {(0,): "=", (1,): ">", (-1,): "<", (0, 1): ">=", (-1, 0): "<=", (-1, 1): "distinct"}


def _join(word: str, neutral: Formula, absorbing: Formula, parts: tuple[Formula, ...]) -> Formula:
    kept = [part for part in dict.fromkeys(parts) if part != neutral]
    if absorbing in kept:
        return absorbing
    return f"({word} {' '.join(kept)})" if kept[1:] else (kept or [neutral])[0]


def both(*parts: Formula) -> Formula:
    return _join("and", TRUE, FALSE, parts)


def either(*parts: Formula) -> Formula:
    return _join("or", FALSE, TRUE, parts)


def negate(formula: Formula) -> Formula:
    return {TRUE: FALSE, FALSE: TRUE}.get(formula) or f"(not {formula})"


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return either(negate(premise), conclusion)


def _product(factors: list[str]) -> str:
    return f"(* {' '.join(factors)})" if factors[1:] else (factors or ["1.0"])[0]


def polynomial(monomials: list[Monomial]) -> str:
    terms = []
    for c, powers in monomials:
        size = [] if abs(c) == 1 else [f"{abs(c.p)}.0" if c.q == 1 else f"(/ {abs(c.p)}.0 {c.q}.0)"]
        term = _product(size + [f"v{k}" for k, n in powers for _ in range(n)])
        terms.append(term if c > 0 else f"(- {term})")
    return f"(+ {' '.join(terms)})" if terms[1:] else (terms or ["0.0"])[0]


def has_sign(factors: list[str], signs: frozenset[int]) -> Formula:
    """The product of the factors has one of these signs."""
    relation = _RELATIONS.get(tuple(sorted(signs)))
    return f"({relation} {_product(factors)} 0.0)" if relation else TRUE if signs else FALSE
