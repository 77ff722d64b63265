"""The lines that explain a proof. Nothing here is trusted."""

from __future__ import annotations

from symgame.core.printing import statement_text
from symgame.core.terms import BINDERS, ONE, Term, rebuild
from symgame.kernel.matrix.derivation import Square

ROUTINE = frozenset(
    {"inverse", "penrose_equations", "symmetric_inverse", "symmetric_pseudoinverse", "semidefinite_is_symmetric"}
    | {"range_projection", "outside_the_range", "definite_form", "nonzero_matrix", "commuting_product", "trace_bound"}
    | {"square_root", "operator_norm", "symmetric_operator_norm", "largest_eigenvalue", "definite_eigenvalues"}
    | {"diagonal", "nonnegative_diagonal", "positive_diagonal", "rank_and_size", "powers", "range_witness"}
    | {"determinant_of_the_identity", "determinant_is_not_negative", "determinant_test"}
)
"""The facts that are added wherever their operator occurs, and so would only clutter an explanation."""

PEOPLE = ("cauchy", "schwarz", "sylvester", "schur", "penrose")


def plain(term: Term) -> Term:
    """A term without factors of 1 or I, and without double transposes."""
    if term.op in BINDERS:
        return term
    args = [plain(arg) for arg in term.args]
    if term.op in ("matmul", "mul", "scale"):
        kept = [a for a in args if a is not ONE and not (a.op == "I" and term.op == "matmul")] or args[:1]
        return rebuild(term, kept) if len(kept) > 1 else kept[0]
    if term.op == "transpose" and args[0].op in ("I", "transpose"):
        return args[0] if args[0].op == "I" else args[0].args[0]
    return rebuild(term, args)


def citation(name: str, fact: Term) -> str:
    title = " ".join(word.title() if word in PEOPLE else word for word in name.split("_"))
    return f"By the fact '{title}': {statement_text(plain(fact))}."


def squares_text(squares: list[Square]) -> str:
    terms = (plain(square.term) for square in squares)
    return " + ".join(f"({term})" if term.op == "add" else str(term) for term in terms)
