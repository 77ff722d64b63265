"""Claims, from SymPy objects, from text, or from a file."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import TypeAlias

import sympy as sp

from symgame.api.assembly import Assembly, Given, Hints, Let, listed
from symgame.api.functions import Span, index_range
from symgame.api.inputs import Range, within_depth
from symgame.api.points import sympy_point
from symgame.api.to_sympy import symbols_of, to_sympy
from symgame.core import claim as core
from symgame.core.latex import latex, name_latex
from symgame.core.printing import statement_text
from symgame.core.scope import Declaration, Rule, Sequence
from symgame.core.terms import Term, apply, binder
from symgame.errors import InputError, Place
from symgame.library import FACTS
from symgame.notation.builder import EXPECTABLE
from symgame.notation.reader import read_claim, read_claims, read_file

Over: TypeAlias = Span | list[Span] | tuple[Span, ...] | None
Conclusion: TypeAlias = "sp.Basic | str | Claim | core.Claim"


def ranges(over: Over) -> list[Range]:
    """`(t, first, last)`, or a list of them with the outermost first."""
    if isinstance(over, list | tuple) and all(isinstance(span, tuple) for span in over):
        return [index_range(span) for span in over]
    return [] if over is None else [index_range(over)]


class Claim:
    """At every value of its symbols that meets `given`, each conclusion is defined and true.

    A conclusion or a hypothesis is a SymPy condition or text in the notation, and `given` also takes a `Recursion`.
    A symbol's assumptions are its type, and `let` maps symbols to the types that SymPy cannot say, such as `pd`.
    With `over=(t, 1, T)` the conclusions hold at each index. `hints` are claims to cite and conditions to prove first.
    `Claim(text)` reads a whole claim, `let` lines and all.

    `core` is the claim as the checker sees it, and `symbols` maps each of its names to a SymPy object; `indices`
    does so for the bound ones.
    """

    @within_depth()
    def __init__(
        self,
        *conclusions: Conclusion | Iterable[Conclusion],
        given: Given = None,
        let: Let = None,
        over: Over = None,
        hints: Hints = None,
        name: str | None = None,
        expect: str | None = None,
    ) -> None:
        shown = [conclusion for some in conclusions for conclusion in listed(some)]
        if not shown:
            raise InputError("a claim needs a conclusion")
        assembly = Assembly(let)
        if len(shown) == 1 and (whole := whole_claim(shown[0])):
            if not (given is None and let is None and over is None and hints is None):
                raise InputError("a whole claim takes no given, let, over or hints; put them in its text")
        else:
            whole = _assembled(assembly, shown, given, ranges(over), hints)
        if expect not in (None, *EXPECTABLE):
            raise InputError(f"a claim may expect one of: {', '.join(EXPECTABLE)}")
        self.core = replace(whole, name=name or whole.name, expect=expect or whole.expect)
        self.symbols = symbols_of(self.core.scope, assembly.trees.free)
        self.indices = {name: symbol for symbol, name in assembly.trees.names.items() if name not in self.symbols}

    @property
    def name(self) -> str:
        return self.core.name

    @property
    def conclusions(self) -> list[sp.Basic]:
        """Each step as a SymPy object."""
        return [to_sympy(step.term, self.core.scope, self.symbols) for step in self.core.steps]

    def point(self, values: Mapping[str, object]) -> dict[sp.Basic, sp.Basic]:
        """A point as `StepResult.point` has it, as a dict from this claim's symbols to SymPy values."""
        return sympy_point(values, self.core.scope, self.symbols)

    def __repr__(self) -> str:
        claim = self.core
        lines = [f"claim {claim.name}", *map(str, claim.scope.declarations), *claim.definitions]
        for keyword, statements in (("given", claim.givens), ("show", claim.steps), ("find", claim.finds)):
            lines += [f"{keyword} {statement.text}" for statement in statements]
        if claim.expect:
            lines.append(f"expect {claim.expect}")
        return "\n".join(lines)

    def _repr_latex_(self) -> str:
        claim = self.core
        rows = [("let", _declared(declaration)) for declaration in claim.scope.declarations]
        rows += [("def", latex(term)) for sequence in claim.scope.sequences for term in rule_terms(sequence)]
        for keyword, statements in (("given", claim.givens), ("show", claim.steps), ("find", claim.finds)):
            rows += [(keyword, latex(statement.term)) for statement in statements]
        return table(rows)


def whole_claim(value: object) -> core.Claim | None:
    if isinstance(value, core.Claim | Claim):
        return value.core if isinstance(value, Claim) else value
    if isinstance(value, str) and re.search(r"^\s*(show|find|let|claim)\s+[^\s=<>*/^]", value, re.MULTILINE):
        return read_claim(textwrap.dedent(value), FACTS)
    return None


def _assembled(assembly: Assembly, shown: list[sp.Basic], given: Given, spans: list[Range], hints: Hints) -> core.Claim:
    assembly.given(given)
    for index, _, _ in spans:
        if assembly.trees.name(index) in assembly.trees.free:
            raise InputError(
                f"{index} is the index of `over`, but `given` or `let` uses it too. For a hypothesis at every index, "
                f"write sg.forall(condition, ({index}, first, last)); for one at this index, use sympy.Implies"
            )
    assembly.hints(hints)
    for conclusion in shown:
        assembly.show(conclusion, spans)
    claim = assembly.build()
    rules = [f"def {line}" for sequence in claim.scope.sequences for line in rule_lines(sequence)]
    abbreviations = [line for line in claim.definitions if re.match(r"def \w+\s*[(=]", line)]
    return replace(claim, definitions=(*rules, *abbreviations))


def load(path: str | PathLike[str]) -> dict[str, Claim]:
    """The claims of a `.claims` file, by name. The first error in the file is raised."""
    claims: dict[str, Claim] = {}
    for claim in read_claims(read_file(str(path)), str(path), FACTS):
        if isinstance(claim, InputError):
            raise claim
        if claim.name in claims:
            raise InputError(f"there is a claim called {claim.name} already; choose another name", claim.place)
        claims[claim.name] = Claim(claim)
    if not claims:
        raise InputError("the file holds no claim", Place(str(path)))
    return claims


def from_latex(formula: str, declarations: str = "") -> Claim:
    """One display, or a bare formula, under `let`, `given` and `def` lines. A step that is skipped is an error."""
    from symgame.notation.tex import read_text

    directives = "".join(f"% symgame: {line}\n" for line in declarations.splitlines() if line.strip())
    claims = []
    for item in read_text(directives + formula).items:
        if isinstance(item, InputError):
            raise InputError(item.message)
        if skipped := next((step for step in item.steps if step.skipped), None):
            raise InputError(f"cannot read {skipped.text}: {skipped.skipped}")
        claims.append(item)
    if len(claims) != 1:
        raise InputError(f"expected one display with a relation sign, but found {len(claims)}")
    return Claim(claims[0], name="claim")


def _equation(sequence: Sequence, rule: Rule) -> Term:
    indices = [low if low is high else index for index, (low, high) in zip(rule.indices, rule.ranges)]
    equation = apply("eq", sequence.term(*indices), rule.body)
    for index, (low, high) in zip(rule.indices[::-1], rule.ranges[::-1]):
        equation = equation if low is high else binder("all", index, low, high, equation)
    return equation


def rule_terms(sequence: Sequence) -> list[Term]:
    """A defined sequence's rules as equations."""
    return [_equation(sequence, rule) for rule in sequence.rules]


def rule_lines(sequence: Sequence) -> list[str]:
    """As they stand after `def`, where a zero matrix needs its size."""
    lines = zip(sequence.rules, map(statement_text, rule_terms(sequence)))
    return [line.replace("] = 0", f"] = {rule.body}") if rule.body.op == "zeros" else line for rule, line in lines]


def _declared(declaration: Declaration) -> str:
    spans = [f"{latex(first)}..{latex(last)}" for first, last in declaration.ranges]
    kind = re.sub(r"([_^])", r"\\\1{}", declaration.type.name).replace(r"\^{}", r"\hat{}")
    return f"{name_latex(declaration.name, *spans)} : \\mathrm{{{kind}}}"


def table(rows: list[tuple[str, str]]) -> str:
    """Words beside formulas, as a notebook typesets them."""
    lines = r" \\ ".join(f"\\text{{{word}}} & \\displaystyle {formula}" for word, formula in rows)
    return f"$\\begin{{array}}{{ll}} {lines} \\end{{array}}$"
