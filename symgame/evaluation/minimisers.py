"""A guess at a minimiser for an exact evaluator, found in floats. `kernel.domains` confirms or rejects it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields, is_dataclass, replace

import numpy as np

from symgame.core.terms import Term, subterms
from symgame.evaluation.batch import Batch
from symgame.evaluation.evaluator import Evaluator, Frame
from symgame.evaluation.exact import fraction
from symgame.evaluation.floats import Floats
from symgame.evaluation.models import Model
from symgame.evaluation.numbers import Undefined, Value


def guessed_minimiser(exact: Evaluator, term: Term, frame: Frame) -> Value | None:
    """A minimiser in floats, at the point and in the frame of an exact evaluator."""

    def floats(value: Value) -> Value:
        if isinstance(value, Model):
            return value.converted(floats)
        if not isinstance(value, np.ndarray):
            return np.float64(fraction(value))
        entries = np.frompyfunc(floats, 1, 1)(value)
        return entries if any(isinstance(x, Model) for x in value.flat) else entries.astype(float)

    def converted(model: Value) -> Value:
        return _with_float_arrays(floats(model))

    names = exact.scope.declared.keys() & exact.root.known.keys()
    batch = Batch(exact.scope, Floats(), {name: converted(exact.root.known[name]) for name in names}, 2e6)
    batch.rounds, inner = 160, batch.root
    for variable in dict.fromkeys(
        part for part in subterms(term) if part.op == "var" and part.name in term.free - names
    ):
        inner = inner.binding(variable, floats(exact.value(variable, frame)))
    with np.errstate(all="ignore"), suppress(Undefined):
        best = batch.minimum(term, inner)[0][0]
        exact.spend(3 * batch.work)  # a batch of one point is slow for its size
        return best if np.isfinite(best).all() else None
    return None


def _with_float_arrays(value: Value) -> Value:
    """A model whose arrays of floats have NumPy's own type, as a batch needs."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        is_numeric = all(isinstance(x, float) for x in value.flat)
        return value.astype(float) if is_numeric else np.vectorize(_with_float_arrays, otypes=[object])(value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{part.name: _with_float_arrays(getattr(value, part.name)) for part in fields(value)})
    return value
