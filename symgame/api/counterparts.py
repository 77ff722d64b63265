"""What SymPy's functions, relations and constants are in the notation, and why the others are refused."""

from __future__ import annotations

import re

import sympy as sp

from symgame.api.to_sympy import CONNECTIVES, RELATIONS

MATRIX_CALLS = {sp.Trace: "tr", sp.Determinant: "det", sp.DiagMatrix: "diag", sp.DotProduct: "dot"}
SIGNS = {relation: op for op, relation in RELATIONS.items()}
JOINS = {connective: op for op, connective in CONNECTIVES.items()}
# SymPy's other functions, on real operands x, y and z.
SPELLED = {
    sp.cot: "cos(x)/sin(x)",
    sp.sec: "1/cos(x)",
    sp.csc: "1/sin(x)",
    sp.coth: "cosh(x)/sinh(x)",
    sp.sech: "1/cosh(x)",
    sp.csch: "1/sinh(x)",
    sp.asin: "2*atan(x/(1 + sqrt(1 - x^2)))",
    sp.acos: "pi/2 - 2*atan(x/(1 + sqrt(1 - x^2)))",
    sp.asinh: "log(x + sqrt(x^2 + 1))",
    sp.acosh: "log(x + sqrt(x^2 - 1))",
    sp.atanh: "log((1 + x)/(1 - x))/2",
    sp.sinc: "1 if x = 0 else sin(x)/x",
    sp.Mod: "x - y*floor(x/y)",
    sp.frac: "x - floor(x)",
    sp.Heaviside: "y if x = 0 else ind(x > 0)",
    sp.KroneckerDelta: "ind(x = y)",
    sp.ITE: "(x and y) or (not x and z)",
    sp.Transpose: "x'",
    sp.Adjoint: "x'",
    sp.transpose: "x",
    sp.conjugate: "x",
    sp.re: "x",
    sp.im: "0*x",
    sp.UnevaluatedExpr: "x",
}
CONSTANTS = {sp.E: "exp(1)", sp.pi: "pi", sp.GoldenRatio: "(1 + sqrt(5))/2"}


def arity(template: str) -> int:
    return len(set(re.findall(r"\b[xyz]\b", template)))


def refusal(e: sp.Basic) -> str:
    if e in (sp.oo, -sp.oo):
        return "oo can only be a norm's order or the end of a range"
    if e in (sp.nan, sp.zoo):
        return f"SymPy has made {e} of an undefined part, such as 1/0; write the expression as text to check it"
    if e is sp.I:
        return "this expression has the imaginary unit in it, and symgame works over the real numbers"
    if isinstance(e, sp.Lambda):
        return f"{e} can be called, but only a function from symgame has a gradient and a conjugate"
    if isinstance(e, sp.Derivative | sp.Integral | sp.Limit):
        return f"symgame does not compute {e}; call doit() on it first"
    return f"symgame has no counterpart of SymPy's {type(e).__name__}, in {e}"
