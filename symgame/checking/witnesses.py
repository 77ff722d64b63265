"""A confirmed point, put so that a person can check it: its values, both sides, and the `given` that is missing."""

from __future__ import annotations

import pickle
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from symgame.checking.models import constant, described, described_set
from symgame.checking.results import Formula, StepResult
from symgame.core.chance import needs_a_space, open_draws
from symgame.core.claim import Claim, Statement
from symgame.core.duties import defined, in_sequence
from symgame.core.normal import unfold
from symgame.core.printing import RELATIONS, number_text, statement_text
from symgame.core.scope import Declaration
from symgame.core.terms import (
    OPERATORS,
    TRUE,
    Term,
    apply,
    chance,
    conjuncts,
    eq,
    fresh_name,
    num,
    over_range_of,
    rebuild,
    spelling,
    subterms,
)
from symgame.core.timing import timing
from symgame.core.types import AnySet, Subset
from symgame.evaluation.algebraic import enclose
from symgame.evaluation.evaluator import Point
from symgame.evaluation.exact import fraction
from symgame.evaluation.models import Model
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.evaluation.spaces import ALIKE_AT, AT_FAULT, BY_OUTCOME, PROBABILITIES, SPACE, Space
from symgame.kernel.spaces import blocks_of
from symgame.kernel.witness import FALSE, OFF_SEQUENCE, Finding, Witness

LONGEST_FRACTION = 70  # bits; a longer value is shown as a decimal
Shown = Term | Formula | list["Shown"]


def faulty(claim: Claim, step: Statement, witness: Witness) -> StepResult:
    """The verdict `refuted` or `conditional`."""
    finding = witness.finding
    point = shown_point(replace(claim, scope=witness.goal.scope), witness.point)
    result = StepResult(step, "refuted", "exact search", point=point, indices=finding.indices)
    if finding.outcome == FALSE:
        with finding.evaluator.numbers.precision():
            return replace(result, sides=_sides(step.body, finding) or _sides_by_counts(step, witness))
    duty = missing_given(claim, step, finding)
    missing = f"given {statement_text(duty)}" if duty and can_be_typed(duty, claim) else ""
    return replace(result, status="conditional", reason=_reason(claim, step, finding), missing=missing)


def pickled(witness: Witness) -> bytes:
    """Its point, in a form that a process can pass on without loading NumPy or FLINT. Empty if there is none."""
    try:
        return pickle.dumps(witness.point)
    except TypeError:  # FLINT pickles only some of its numbers
        return b""


def shown_point(claim: Claim, point: Point) -> dict[str, Shown]:
    """The point as `StepResult.point` has it."""
    own = [d for d in claim.scope.declarations if SPACE not in point or not d.type.is_random]
    shown = {declaration.name: _shown(point[declaration.name], declaration, claim) for declaration in own}
    return {**shown, **_shown_space(point[SPACE], claim)} if SPACE in point and point[SPACE].values else shown


def _shown_space(space: Space, claim: Claim) -> dict[str, Shown]:
    """A table with a column for each outcome. Its keys have spaces in them, so that none is a declared name."""
    table: dict[str, Shown] = {PROBABILITIES: [constant(p) for p in space.probabilities]}
    for name, values in space.values.items():
        table[spelling(name) + BY_OUTCOME] = [_shown(value, claim.scope.declared[name], claim) for value in values]
    for time in sorted({time for time, _ in space.signals}):
        blocks = blocks_of(space.labels(time))
        table[f"{ALIKE_AT}{time}"] = [[num(k + 1) for k in block] for block in blocks]
    if not all(timing(claim.scope).is_fixed(s.meaning) for s in (*claim.givens, *claim.steps)):
        table[AT_FAULT] = num(space.current + 1)
    return table


def _shown(value: Value, declaration: Declaration, claim: Claim, depth: int = 0) -> Shown:
    kind = declaration.type
    if isinstance(value, Model):
        return described(value, kind, fresh_name("u", claim.scope.names))
    if isinstance(kind, AnySet):
        return described_set(range(1, int(value) + 1), value)
    if isinstance(kind, Subset) and depth == len(declaration.ranges) - 1 and declaration.ranges[-1][0].op == "num":
        first = int(declaration.ranges[-1][0].value)
        return described_set((first + k for k, x in enumerate(value) if x), value)
    if depth < len(declaration.ranges):
        return [_shown(part, declaration, claim, depth + 1) for part in value]
    if not kind.rank:
        return constant(value)
    rows = np.atleast_2d(value)
    return [[constant(x) for x in row] if len(kind.sizes) == 2 else constant(row[0]) for row in rows]


def _sides(written: Term, finding: Finding) -> tuple[str, ...]:
    """Both sides as the user wrote them, with digits enough to tell them apart."""
    if written.op not in (*RELATIONS, "iff", "implies"):
        return ()
    try:
        values = [finding.evaluator.value(unfold(side), finding.frame) for side in written.args]
    except (Undecided, Undefined):
        return ()
    spellings = [tuple(_spelled(value, digits) for value in values) for digits in (8, 16, 40)]
    return next((sides for sides in spellings if sides[0] != sides[1]), spellings[0])


def _sides_by_counts(step: Statement, witness: Witness) -> tuple[str, ...]:
    """Over thousands of draws, an expectation has a value only as the binomial sum that the witness's goal has."""
    if not witness.goal.scope.random or step.body.op not in ("le", "lt", "ge", "gt"):
        return ()
    return _sides(witness.goal.conclusion, witness.finding)[:: -1 if step.body.op in ("ge", "gt") else 1]


def _spelled(value: Value, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, np.ndarray):
        parts = value[:, 0] if value.ndim == 2 and value.shape[1] == 1 and len(value) > 1 else value
        return f"[{', '.join(_spelled(part, digits) for part in parts)}]"
    if type(value) is fmpq and value.height_bits() <= LONGEST_FRACTION:
        return number_text(fraction(value))
    return enclose(value).str(digits, radius=False)


def _source(claim: Claim, step: Statement, finding: Finding) -> Statement:
    """The step, or the given whose index left its sequence."""
    givens = claim.givens if finding.outcome == OFF_SEQUENCE else ()
    return next((given for given in givens if given.meaning is finding.term), step)


def can_be_typed(term: Term, claim: Claim) -> bool:
    """Whether a term's text means that term in this claim: it needs no hidden operator, and none that is shadowed."""
    taken = claim.scope.names.union(re.findall(r"^def (\w+)", "\n".join(claim.definitions), re.MULTILINE))
    taken -= {name for name, entry in OPERATORS.items() if not entry.usage and name != "pi"} | {"var", "at", "num"}

    def visit(part: Term) -> bool:
        if part.op in ("defined", "finite", "provided") or part.op.removesuffix("_of") in taken:
            return False
        if part.op in ("surely", "in_law") and open_draws(unfold(part.body)):  # only `for z ~ D` names such a draw
            return False
        return all(map(visit, part.args[part.op == "def" :]))

    return visit(term)


def _with_names(term: Term, source: Statement, claim: Claim) -> Term:
    """The term with the statement's `def` names put back, and with projections and subgradients called so."""
    names = {unfold(p): p for p in subterms(source.term) if p.op == "def" and unfold(p).depth > 1}

    def visit(part: Term) -> Term:
        if part.op == "def" or part in names:
            return names.get(part, part)
        args = [visit(arg) for arg in part.args]
        structure = claim.scope.declared[args[0].data].type.structure if part.op == "grad" else ""
        return (
            apply("proj" if structure == "set" else "subgrad", *args)
            if structure in ("set", "nonsmooth")
            else rebuild(part, args)
        )

    return visit(term)


def _reason(claim: Claim, step: Statement, finding: Finding) -> str:
    source, cause = _source(claim, step, finding), finding.cause
    if isinstance(cause, Term) and cause.op == "provided" and _with_names(cause, source, claim).op != "def":
        cause = "a derivative or an optimum is undefined"
    reason = f"{_with_names(cause, source, claim)} is undefined" if isinstance(cause, Term) else str(cause)
    return reason if source is step else f"{reason} in the given {source.text}, whose index is out of range"


def missing_given(claim: Claim, step: Statement, finding: Finding) -> Term | None:
    """The first duty of definedness that fails at the point."""
    source, cause = _source(claim, step, finding), finding.cause
    with finding.evaluator.numbers.precision():
        for duty in conjuncts(unfold(defined(source.meaning, claim.scope))):
            inside = _restated(duty, claim, exists=False)
            for candidate, wording in ((inside, inside), (duty, _restated(duty, claim, exists=True))):
                with suppress(Undecided, Undefined):
                    if not finding.evaluator.value(candidate):
                        return _with_names(wording, source, claim)
    if isinstance(cause, Term) and cause.free <= claim.scope.names:
        return _with_names(apply("exists", cause), source, claim)
    return None


def _restated(duty: Term, claim: Claim, exists: bool) -> Term:
    """A duty in words that users can type. Without `exists`, an entry of a recursion need only be in its range."""
    if duty.op == "defined" and not exists:
        return in_sequence(duty.args[0], claim.scope)
    if duty.op in ("defined", "finite"):
        return apply("exists", duty.args[0]) if exists else TRUE
    if duty.op in ("has_min", "has_inf"):
        optimum = over_range_of(duty, "argmin" if duty.op == "has_min" else "inf_over", duty.body)
        return apply("exists", optimum) if exists else TRUE
    if duty.op == "surely" and not needs_a_space(claim.scope, duty):
        return eq(chance("E", duty.data, apply("ite", _restated(duty.args[0], claim, exists), 1, 0)), 1)
    return rebuild(duty, [_restated(arg, claim, exists) if arg.sort.kind == "bool" else arg for arg in duty.args])
