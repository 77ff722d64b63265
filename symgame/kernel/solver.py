"""The one call on z3."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from flint import fmpq

from symgame.core.records import record
from symgame.kernel.smtlib import Formula

if TYPE_CHECKING:
    from z3 import Context, ExprRef, Solver, Tactic

SMALL_EFFORT = 20_000  # a query up to this effort shares z3's context; a larger one gets its own, to be repeatable
# z3's own qfnra-nlsat also has a `factor` stage, which can crash when the effort runs out. Ours arrive factored.
DIRECT = ("simplify", "propagate-values", "tseitin-cnf", "nlsat")
SUBSTITUTING = ("simplify", "propagate-values", "solve-eqs", "elim-uncnstr", "simplify", "tseitin-cnf", "nlsat")
STRATEGIES = ((DIRECT, 1), (SUBSTITUTING, 0), (DIRECT, 2), (DIRECT, 4), (SUBSTITUTING, 4), (DIRECT, 5))
"""Tactics, and an ordering of the variables. z3's time on one formula can differ a thousandfold between them."""
SIMPLEX = len(STRATEGIES)  # one more strategy: z3's general solver, which is far quicker at linear cases
SLOWEST_RATE = 400  # z3's units of effort in a millisecond. Processor time only backs up the count
LEAST_SECONDS = 0.5  # of processor time, that any query may take


@record
class Query:
    """Formulas in the reals v0, v1, ... and the Booleans b0, b1, ... The `wholes` among the reals are integers."""

    formulas: tuple[Formula, ...]
    reals: int
    booleans: int
    wholes: tuple[int, ...] = ()
    wanted: tuple[int, ...] = ()  # the reals whose values a model should give


@record
class Number:
    """A number of a model. If it is irrational, it is the root of this polynomial, lowest power first, that is near."""

    near: Fraction
    polynomial: tuple[Fraction, ...] = ()

    @property
    def is_whole(self) -> bool:
        return not self.polynomial and self.near.denominator == 1


@record
class Answer:
    word: str  # unsat, sat or unknown
    effort: int
    model: Mapping[int, Number] = field(default_factory=dict)


class _Watchdog:
    """Interrupts a query that has had its processor time. z3's own `timeout` reads the clock, which load moves."""

    PERIOD = 0.05  # seconds between looks

    def __init__(self) -> None:
        self._lock, self._wanted = threading.Lock(), threading.Event()
        self._deadlines: dict[Callable[[], None], float] = {}
        self._thread: threading.Thread | None = None

    @contextmanager
    def limit(self, seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._deadlines[interrupt] = time.process_time() + seconds
            if not (self._thread and self._thread.is_alive()):  # a fork leaves the thread behind
                self._thread = threading.Thread(target=self._watch, daemon=True)
                self._thread.start()
            self._wanted.set()
        try:
            yield
        finally:
            with self._lock:
                del self._deadlines[interrupt]

    def _watch(self) -> None:
        while self._wanted.wait():
            time.sleep(self.PERIOD)
            with self._lock:
                self._interrupt_overdue()

    def _interrupt_overdue(self) -> None:
        for interrupt, deadline in self._deadlines.items():
            if time.process_time() > deadline:
                interrupt()
        if not self._deadlines:
            self._wanted.clear()


_watchdog = _Watchdog()


class _Session:
    """A context of z3's, with its tactics and declarations. To make these takes longer than most queries."""

    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self._parser = z3.ParserContext(self.context)
        self._tactics: dict[int, Tactic] = {}
        self._declared: dict[str, ExprRef] = {}

    def _declare(self, name: str, sort: Callable[[str, Context], ExprRef]) -> ExprRef:
        if name not in self._declared:
            self._declared[name] = sort(name, self.context)
            self._parser.add_decl(self._declared[name].decl())
        return self._declared[name]

    def answer(self, query: Query, effort: int, strategy: int) -> Answer:
        z3 = self.z3
        formula, numbers = self._parsed(query)
        is_general = query.wholes or strategy == SIMPLEX
        solver = z3.SimpleSolver(self.context) if is_general else self._tactic(strategy).solver()
        solver.set(rlimit=effort)
        z3.Z3_solver_assert(self.context.ref(), solver.solver, formula.as_ast())  # `add` checks sorts, slowly
        before = _effort(solver)
        with _watchdog.limit(LEAST_SECONDS + effort / SLOWEST_RATE / 1000, solver.interrupt):
            word = str(solver.check())
        model = _model(solver, {k: numbers[k] for k in query.wanted}) if word == "sat" and query.wanted else {}
        return Answer(word, effort if word == "unknown" else _effort(solver) - before, model)

    def _parsed(self, query: Query) -> tuple[ExprRef, list[ExprRef]]:
        """The query as one formula, and its numeric variables."""
        z3 = self.z3
        numbers = [self._declare(f"v{k}", z3.Real) for k in range(query.reals)]
        for k in range(query.booleans):
            self._declare(f"b{k}", z3.Bool)
        formula = self._parser.from_string(f"(assert (and true {' '.join(query.formulas)}))")[0]
        if not query.wholes:
            return formula, numbers
        integers = {k: z3.Int(f"n{k}", self.context) for k in query.wholes}
        formula = z3.substitute(formula, *((numbers[k], z3.ToReal(n)) for k, n in integers.items()))
        return formula, [integers.get(k, real) for k, real in enumerate(numbers)]

    def _tactic(self, strategy: int) -> Tactic:
        if strategy not in self._tactics:
            tactics, order = STRATEGIES[strategy]
            chain = self.z3.Then(*tactics, ctx=self.context)
            self._tactics[strategy] = self.z3.With(chain, variable_ordering_strategy=order)
        return self._tactics[strategy]


_shared = cache(_Session)


@lru_cache(maxsize=512)
def _answers(query: Query, strategy: int) -> list[Answer]:
    """The answers so far. A proof repeats many queries, with whatever effort it has left."""
    return []


def answer(query: Query, effort: int, strategy: int = 0) -> Answer:
    """z3's answer within so much effort."""
    earlier = _answers(query, strategy)
    if not earlier or (earlier[-1].word == "unknown" and earlier[-1].effort < effort):
        earlier.append((_shared() if effort <= SMALL_EFFORT else _Session()).answer(query, effort, strategy))
        return earlier[-1]
    return earlier[-1] if earlier[-1].effort <= effort else Answer("unknown", effort)


def _model(solver: Solver, wanted: Mapping[int, ExprRef]) -> dict[int, Number]:
    model = solver.model()
    values = {k: model[variable] for k, variable in wanted.items()}
    return {k: _number(x) for k, x in values.items() if hasattr(x, "poly") or hasattr(x, "as_string")}


def _effort(solver: Solver) -> int:
    count = re.search(r":rlimit-count\s+(\d+)", repr(solver.statistics()))  # to ask by key takes a call for each key
    return int(count[1]) if count else 0


def _number(value: ExprRef) -> Number:
    if hasattr(value, "poly"):
        return Number(_rational(value.approx(30)), tuple(map(_rational, value.poly())))
    return Number(_rational(value))


def _rational(value: ExprRef) -> Fraction:
    exact = fmpq(value.as_string())  # Python's `int` refuses a long text
    return Fraction(int(exact.p), int(exact.q))
