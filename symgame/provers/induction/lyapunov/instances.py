"""Numbers for the horizon and the parameters of a claim, at which the programmes are solved. They only guide."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from symgame.core.claim import Goal
from symgame.core.scope import Declaration
from symgame.core.terms import INT, ONE, TRUE, Term, eq, num, substitute
from symgame.evaluation.batch import Batch
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Array, Undecided, Undefined, Value
from symgame.provers.induction.lyapunov.template import Template, is_data
from symgame.provers.sums.reading import indexed_atoms, is_inequality, is_quantifier_free
from symgame.search.samples import sample
from symgame.tactics import Context

HORIZONS = (24, 6, 13, 9)
SCALES = (1, 4, 0.3, 2, 1)  # of the parameters, for each horizon: a formula in the wrong units cannot fit them all
RATIOS = (3, 40, 1.3, 10, 2000)  # between the two sides of a condition, for each horizon
ILL_CONDITIONED = 7  # one more horizon for a linear rate, with the last ratio: that pins its coefficients down
DRAWN = 400
LONGEST = 10_000  # of a sequence of parameters
SAMPLING_WORK = 4


class Instance:
    """One horizon, with a value for each scalar name and each sequence of scalars."""

    def __init__(self, goal: Goal, shape: Template, point: dict[str, Value]) -> None:
        self._t, self._end, self.horizon = shape.t, shape.end, int(point[shape.end.name])
        self._evaluator = Batch(goal.scope, Floats(), point)

    def value(self, term: Term, round_: int = 0) -> float:
        """The value of a parameter at a round, or NaN if it has none. A round past the horizon takes that with it."""
        values = dict.fromkeys((self._t, self._end) if round_ > self.horizon else (self._t,), num(round_))
        with np.errstate(all="ignore"), suppress(Undefined, Undecided):
            return float(np.ravel(self._evaluator.value(substitute(term, values)))[0])
        return np.nan

    def meets(self, condition: Term) -> bool:
        with np.errstate(all="ignore"), suppress(Undefined, Undecided):
            return bool(np.all(self._evaluator.value(condition) > 0))
        return False


def instances(goal: Goal, shape: Template, context: Context) -> Iterator[Instance]:
    """For each horizon, well conditioned parameters that meet the hypotheses which speak of nothing else."""
    conditions = [h for h in (*goal.types, *goal.hypotheses) if not is_data(goal, h)]
    on_names = [h for h in conditions if is_quantifier_free(h) and not indexed_atoms(h)]
    on_sequences = [
        h for h in conditions if h not in on_names and not goal.scope.depends(h.free) & goal.scope.recursions.keys()
    ]
    for k, horizon in enumerate(HORIZONS if shape.rate is ONE else (*HORIZONS, ILL_CONDITIONED)):
        context.spend(SAMPLING_WORK)
        names = _names(goal, [*on_names, eq(shape.end, horizon)], k)
        candidates = (Instance(goal, shape, point) for point in _with_sequences(goal, shape, names, k)) if names else ()
        if found := next((each for each in candidates if all(map(each.meets, on_sequences))), None):
            yield found


def _names(goal: Goal, conditions: list[Term], k: int) -> dict[str, Value]:
    names = [d.term() for d in goal.scope.declarations if not d.ranges and d.term().is_scalar]
    definitions = {
        h.left: h.right for h in conditions if h.op == "eq" and h.left in names and h.left.name not in h.right.free
    }
    samples = sample(Goal(goal.scope, tuple(conditions), TRUE), names, definitions=definitions, count=DRAWN)
    if not samples.count:
        return {}
    reals = [name for name in names if name.sort != INT]
    wanted = SCALES[k] * np.exp(np.random.default_rng(k).uniform(-1, 1, len(reals)))
    shares = [h.right / h.left for h in conditions if is_inequality(h) and h.left.free and h.left.sort != INT]
    with np.errstate(all="ignore"):
        ratios = [samples.value(name) / size for name, size in zip(reals, wanted)]
        ratios += [(samples.value(share) / RATIOS[k]) ** 2 for share in shares]
        extremity = sum((np.log(np.abs(ratio)) ** 2 for ratio in ratios), np.zeros(samples.count))
    chosen = np.argmin(np.nan_to_num(extremity, nan=np.inf))
    return {name.name: np.float64(samples.value(name)[chosen]) for name in names}


def _with_sequences(goal: Goal, shape: Template, names: dict[str, Value], k: int) -> Iterator[dict[str, Value]]:
    """The sequences of parameters in no order, falling, rising or all 1; and then the same, but small."""
    plain = Instance(goal, shape, names)
    declared = [d for d in goal.scope.declarations if len(d.ranges) == 1 and d.type.sort.kind == "real"]
    rng = np.random.default_rng(k)
    lengths = {d.name: _length(plain, d) for d in declared}
    if max(lengths.values(), default=0) > LONGEST:
        return
    drawn = {name: rng.uniform(0.3, 0.95, length) for name, length in lengths.items()}
    for scale in (1, 0.1) if drawn else (1,):
        for arranged in (np.array, _falling, np.sort, np.ones_like):
            yield names | {name: scale * arranged(values)[:, np.newaxis] for name, values in drawn.items()}


def _falling(values: Array) -> Array:
    return np.sort(values)[::-1]


def _length(instance: Instance, declaration: Declaration) -> int:
    first, last = declaration.ranges[0]
    return int(np.clip(np.nan_to_num(instance.value(last - first + 1), nan=1), 1, LONGEST + 1))
