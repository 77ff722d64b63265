"""A few random points in floats that meet the hypotheses. They drop false guesses early, and decide nothing."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import numpy as np

from symgame.core.terms import BINDERS, BOOL, CHANCE, FALSE, INT, Term, eq, loewner, per_term, subterms
from symgame.evaluation.batch import Batch
from symgame.evaluation.floats import Floats
from symgame.evaluation.numbers import Undecided, Undefined, Value
from symgame.kernel.matrix.derivation import Derivation
from symgame.kernel.matrix.expansion import standard
from symgame.kernel.matrix.words import Poly
from symgame.kernel.polynomials import NONNEGATIVE, Ratio

DRAWN, KEPT, SIZE, LARGEST = 128, 6, 2, 8
SLACK = 1e-6
OPAQUE = {"var", "at", "call", "grad", "conj", "preimage", "defined", "finite", *BINDERS, *CHANCE}


class _OverAtoms(Batch):
    """It never looks inside a sum, whose names have no values here."""

    def scales(self, comparison: Term) -> tuple[Term, ...]:
        return comparison.args


class Samples:
    """Whatever the derivation treats as a letter or an atom is drawn freely, and every whole number is `SIZE`.

    Where no point meets the hypotheses, as with most equations, or where they are None, nothing is refuted.
    """

    def __init__(self, derivation: Derivation, hypotheses: list[Term] | None) -> None:
        self._derivation, self._words = derivation, derivation.words
        self._hypotheses = [FALSE] if hypotheses is None else [h for h in hypotheses if _has_reals(h)]
        self._meanings = {
            leaf: self._meaning(leaf)
            for term in (() if hypotheses is None else (derivation.goal.conclusion, *hypotheses))
            for leaf in _leaves(term)
        }
        self._known: dict[str, Value] = {}

    def _meaning(self, leaf: Term) -> Term:
        return leaf if leaf.sort in (BOOL, INT) else self._words.term(self._words.poly(leaf))

    @cached_property
    def _batch(self) -> Batch:
        self._random = np.random.default_rng(0)
        return _OverAtoms(self._derivation.scope, Floats(), {})

    def _value(self, term: Term) -> Value:
        known = self._batch.root.known
        for leaf in _leaves(term):
            if leaf not in known:
                meaning = self._meanings.get(leaf, leaf)
                known[leaf] = self._drawn(leaf) if leaf in subterms(meaning) else self._value(meaning)
        with np.errstate(all="ignore"):
            return self._batch.value(term)

    def _drawn(self, leaf: Term) -> Value:
        if leaf.sort in (BOOL, INT):
            return np.float64(SIZE)
        scale = 10 ** self._random.uniform(-1, 1, DRAWN)
        if leaf.is_scalar:
            positive = self._words.ring.sign(self._words.scalar(leaf)) <= NONNEGATIVE
            return scale if positive else scale * self._random.choice([-1, 1, 1], DRAWN)
        shape = [int(self._value(size)) for size in leaf.shape]
        if max(shape) > LARGEST:
            raise Undecided("the matrix is too large to sample")
        x, knows = self._random.normal(size=(DRAWN, *shape)), self._derivation.knows
        if leaf.shape[0] is leaf.shape[1] and (knows(eq(leaf, leaf.T)) or knows(loewner(0, leaf))):
            shift = 0.5 if knows(loewner(0, leaf)) else self._random.choice([0.5, -1], (DRAWN, 1, 1))
            x = x @ x.swapaxes(1, 2) / 2 + shift * np.eye(shape[0])
        return x * scale[:, None, None]

    @cached_property
    def _valid(self) -> Value:
        met = np.ones(DRAWN, dtype=bool)
        self._words.spend(2 + 0.3 * len(self._hypotheses))
        with suppress(Undecided, Undefined):
            for hypothesis in self._hypotheses:
                met &= self._value(hypothesis) > 0 if met.any() else False
            return np.flatnonzero(met)
        return np.arange(0)

    def refute(self, condition: Term) -> bool:
        """Whether an inequality clearly fails at one of the points. Normal forms keep rounding out of it."""
        is_order = condition.op == "loewner" or (condition.op in ("le", "lt") and condition.args[0].is_scalar)
        if not (is_order and condition.free <= self._derivation.goal.scope.names):
            return False
        gap = self._words.poly(condition.args[1] - condition.args[0])
        if not (gap.terms and _has_reals(condition) and len(self._valid)):
            return False
        self._words.spend(0.3)
        with suppress(Undecided, Undefined):
            margins = [
                self._value(c) + np.zeros(DRAWN) for c in (condition, standard(loewner(0, self._words.term(gap))))
            ]
            return bool((np.maximum(*margins)[self._valid] < -1e-4).any())
        return False

    def coefficient(self, c: Ratio) -> Value:
        """The values at the first few points, which are NaN if they cannot be had."""
        if c.key not in self._known:
            value = np.nan
            with suppress(Undecided, Undefined):
                value = self._value(self._words.scalar_term(c)) if len(self._valid) else np.nan
            self._known[c.key] = (value + np.zeros(DRAWN))[self._valid[:KEPT]]
        return self._known[c.key]

    def _product(self, word: str) -> Value:
        if word not in self._known:
            if len(word) > 1:
                self._known[word] = self._product(word[:-1]) @ self._product(word[-1])
            else:
                value = self._value(self._words.letters[word])
                self._known[word] = (value + np.zeros((DRAWN, 1, 1)))[self._valid[:KEPT]]
        return self._known[word]

    def indefinite(self, target: Poly) -> bool:
        """Whether a quadratic form in the free letters at the ends of its words is below 0 at one of the points."""
        if not (target.terms and len(self._valid)):
            return False
        self._words.spend(0.1 + 0.02 * len(target.terms))
        with suppress(Undecided, Undefined), np.errstate(all="ignore"):
            letters = dict.fromkeys(w[-1] for w in target.terms)
            ends = np.cumsum([0, *(int(self._value(self._words.letters[z].shape[0])) for z in letters)])
            places = {z: slice(*ends[k : k + 2]) for k, z in enumerate(letters)}
            total = np.zeros((min(KEPT, len(self._valid)), ends[-1], ends[-1]))
            size = np.zeros(total.shape[:2])
            for word, c in target.terms.items():
                rows, cols = places.get(self._words.flipped(word[0]), places[word[-1]]), places[word[-1]]
                block = self._product(word[1:-1]) if word[1:-1] else np.eye(cols.stop - cols.start)
                block = block * self.coefficient(c)[:, None, None]
                if self._words.flipped(word[0]) not in places or not np.isfinite(block).all():
                    return False
                total[:, rows, cols] += block
                size[:, rows] += np.abs(block).max(axis=(1, 2))[:, None]
            scale = (size[:, :, None] * size[:, None, :]) ** -0.5
            return bool((np.linalg.eigvalsh(np.nan_to_num((total + total.swapaxes(1, 2)) * scale)) < -SLACK).any())
        return False


@per_term
def _leaves(term: Term) -> tuple[Term, ...]:
    return (term,) if term.op in OPAQUE else tuple(dict.fromkeys(leaf for a in term.args for leaf in _leaves(a)))


def _has_reals(term: Term) -> bool:
    return any(leaf.sort not in (BOOL, INT) for leaf in _leaves(term))
