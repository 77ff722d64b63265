"""Floating-point values of a goal's scalar parameters that meet its hypotheses. They only guide the search."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from symgame.core.terms import INT, Term
from symgame.evaluation.floats import FUNCTIONS
from symgame.kernel.polynomials import Polynomial, Ratio
from symgame.kernel.theorem import Refused
from symgame.provers.convex.setting import Setting, is_comparison, reads_vectors, variables

Array = Any
DRAWS, ROUNDS, ENOUGH = 48, 60, 24
OPERATIONS = {"max": np.maximum, "min": np.minimum, "pow": np.power}


class Samples:
    """Each draw that breaks a hypothesis has that hypothesis's atoms drawn again, until enough draws meet them all."""

    def __init__(self, setting: Setting, parameters: list[int]) -> None:
        self._gram, self._random = setting.gram, np.random.default_rng(0)
        self._drawn: dict[int, Array] = {}
        self._computed: dict[int, Array] = {}
        self._definitions: dict[int, list[Ratio]] = {}
        self.count, self._spread = DRAWS, 0.6
        conditions = self._conditions(setting, parameters)
        good = np.ones(DRAWS, bool)
        for _ in range(ROUNDS if conditions else 0):
            with np.errstate(all="ignore"):
                met = [self._meets(condition) for condition, _ in conditions]
            good = np.all(met, axis=0)
            if good.sum() >= ENOUGH:
                break
            self._spread += 0.04
            self._computed = {}
            for holds, (_, atoms) in zip(met, conditions):
                for k in atoms if not holds.all() else ():
                    self._drawn[k] = np.where(holds, self._value(k), self._draw(k))
            setting.prover.spend(0.05 * len(conditions))
        self._drawn = {k: values[good] for k, values in self._drawn.items()}
        self._computed, self.count = {}, int(good.sum())

    def _conditions(self, setting: Setting, parameters: list[int]) -> list[tuple[Term, list[int]]]:
        """The inequalities between scalars that bear on the parameters, each with the free atoms that it reads."""
        waiting = []
        for hypothesis in (*setting.goal.types, *setting.goal.hypotheses):
            if is_comparison(hypothesis) and hypothesis.op != "eq" and not reads_vectors(hypothesis):
                with suppress(Refused):
                    waiting.append((hypothesis, self._sources(variables(self._gram.gap(hypothesis)))))
        for k in parameters:
            if self._gram.atoms[k].op == "at":
                kind = setting.goal.scope.declared.get(self._gram.atoms[k].data)
                bounds = kind.type.holds(self._gram.atoms[k]) if kind else None
                bounds_list = [] if bounds is None else bounds.args if bounds.op == "and" else [bounds]
                waiting += [(b, self._sources(variables(self._gram.gap(b)))) for b in bounds_list if is_comparison(b)]
        reached = set(self._sources(parameters))
        for _ in waiting:
            reached.update(*(atoms for _, atoms in waiting if reached.intersection(atoms)))
        return [(condition, atoms) for condition, atoms in waiting if reached.intersection(atoms)]

    def _operands(self, k: int) -> list[Ratio]:
        """What an atom is computed from: nothing, if it is free or if solved equations make it depend on itself."""
        if k not in self._definitions:
            self._definitions[k] = []
            atom, operands = self._gram.atoms[k], []
            if (atom.op in FUNCTIONS or atom.op in OPERATIONS) and not reads_vectors(atom):
                operands = [self._gram.scalar(arg) for arg in atom.args]
            elif atom.op in ("var", "at"):
                operands = [value for j, n, value in self._gram.relations if j == k and n == 2][:1]
            used = [j for x in operands for j in variables(x) if j != k or atom.op not in ("var", "at")]
            self._definitions[k] = [] if k in self._sources(used) else operands
        return self._definitions[k]

    def _sources(self, atoms: list[int]) -> list[int]:
        found = []
        for k in atoms:
            operands = self._operands(k)
            found += self._sources([j for x in operands for j in variables(x) if j != k]) if operands else [k]
        return list(dict.fromkeys(found))

    def _draw(self, k: int) -> Array:
        size = np.exp(self._random.normal(0, self._spread, self.count))
        size = np.rint(4 * size) if self._gram.atoms[k].sort == INT else size
        return np.where(self._random.random(self.count) < 0.15, -size, size)

    def _value(self, k: int) -> Array:
        if k not in self._drawn and k not in self._computed:
            op, operands = self._gram.atoms[k].op, self._operands(k)
            if not operands:
                self._drawn[k] = self._draw(k)
            elif op in ("var", "at"):  # the larger root of x^2 = a + b*x
                a, b = operands[0].top.subs({k: 0}), operands[0].top.derivative(k)
                a, b = (self.of(Ratio(p, operands[0].bottom)) for p in (a, b))
                self._computed[k] = b / 2 + np.sqrt(a + b * b / 4)
            else:
                values = [self.of(x) for x in operands]
                self._computed[k] = FUNCTIONS[op](*values) if op in FUNCTIONS else reduce(OPERATIONS[op], values)
        return self._drawn[k] if k in self._drawn else self._computed[k]

    def _polynomial(self, p: Polynomial) -> Array:
        """Its values, with 0 for one that is within rounding of 0."""
        total, size = np.zeros(self.count), np.zeros(self.count)
        for c, powers in self._gram.ring.monomials(p):
            term = reduce(np.multiply, (self._value(k) ** n for k, n in powers), float(c))
            total, size = total + term, size + np.abs(term)
        return np.where(np.abs(total) < 1e-12 * size, 0, total)

    def of(self, x: Ratio) -> Array:
        with np.errstate(all="ignore"):
            return self._polynomial(x.top) / self._polynomial(x.bottom)

    def _meets(self, condition: Term) -> Array:
        slack = self.of(self._gram.gap(condition))
        return slack > 0 if condition.op == "lt" else slack >= 0
