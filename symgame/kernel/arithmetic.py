"""The rules that close a goal by computing: z3's `unsat` on its translation, or exact evaluation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from symgame.core.claim import Goal
from symgame.core.printing import statement_text
from symgame.kernel.smtlib import FALSE, TRUE, negate
from symgame.kernel.theorem import Reduction, require
from symgame.kernel.translation import Options, Translation, translate
from symgame.kernel.witness import holds_exactly

SMALL_EFFORT = 20_000  # a query up to this effort shares z3's context; a larger one gets its own, to be repeatable
# z3's own qfnra-nlsat also has a `factor` stage, which can crash when the effort runs out. Ours arrive factored.
TACTICS = ("simplify", "propagate-values", "solve-eqs", "elim-uncnstr", "simplify", "tseitin-cnf", "nlsat")
SLOWEST_RATE = 200  # z3's units of effort in a millisecond. The clock only backs up the count


@dataclass
class Outcome:
    """What z3 made of a goal. `answer` is unsat (the goal holds), sat or unknown.

    A `model` gives z3's numbers for the declared scalars. It is a hint, since atoms hide what they stand for.
    """

    answer: str
    effort: int = 0
    reduction: Reduction | None = None
    model: dict[str, Any] = field(default_factory=dict)


class Arithmetic:
    """A goal, translated once for any number of attempts."""

    def __init__(self, goal: Goal, options: Options | None = None) -> None:
        self._goal = goal
        self.translation: Translation = translate(goal, options)
        formulas = dict.fromkeys([*self.translation.assertions, negate(self.translation.conclusion)])
        self._formulas = [formula for formula in formulas if formula != TRUE]

    @property
    def is_plain(self) -> bool:
        """Whether the signs of factors settle the goal, with no solver."""
        return FALSE in self._formulas

    def attempt(self, effort: int, integers: bool = False, ordering: int = 0) -> Outcome:
        """Ask z3. Whole numbers are reals with no value strictly between two that are compared, unless `integers`."""
        if self.is_plain:
            return Outcome("unsat", 0, Reduction(self._goal, (), "algebra"))
        import z3

        atoms = self.translation.atoms
        lines = [f"(declare-const {name} Bool)" for name in self.translation.booleans.values()]
        for k, atom in enumerate(atoms):
            whole = f"(declare-const n{k} Int)(define-fun v{k} () Real (to_real n{k}))"
            lines.append(whole if integers and atom.integer else f"(declare-const v{k} Real)")
        context = z3.main_ctx() if effort <= SMALL_EFFORT else z3.Context()
        if integers:
            solver = z3.SimpleSolver(context)
        else:
            tactic = z3.With(z3.Then(*TACTICS, ctx=context), variable_ordering_strategy=ordering)
            solver = tactic.solver()
        solver.set(rlimit=effort, timeout=500 + effort // SLOWEST_RATE)
        solver.from_string("".join(lines + [f"(assert {formula})" for formula in self._formulas]))
        before = _effort(solver)
        answer = str(solver.check())
        outcome = Outcome(answer, effort if answer == "unknown" else _effort(solver) - before)
        if answer == "unsat":
            line = f"Real arithmetic gives {statement_text(self._goal.conclusion)}."
            outcome.reduction = Reduction(self._goal, (), "real arithmetic", (line,), ("z3",))
        elif answer == "sat":
            values = solver.model()
            found = {symbol.name()[1:]: values[symbol] for symbol in values if symbol.name()[0] in "vn"}
            named = ((atom.term, str(k)) for k, atom in enumerate(atoms))
            outcome.model = {term.data: found[k] for term, k in named if term and term.op == "var" and k in found}
        return outcome


def _effort(solver: Any) -> int:
    counts = solver.statistics()
    return counts.get_key_value("rlimit count") if "rlimit count" in counts.keys() else 0  # noqa: SIM118


def by_evaluation(goal: Goal) -> Reduction:
    """A conclusion that depends on no declared name, by exact or ball arithmetic."""
    require(goal.scope.depends(goal.conclusion.free) <= goal.scope.recursions.keys(), "the conclusion is not constant")
    require(holds_exactly(goal.scope, goal.conclusion), "evaluation does not show this")
    return Reduction(goal, (), "exact evaluation", (f"Evaluate {statement_text(goal.conclusion)}.",), ("Arb",))
