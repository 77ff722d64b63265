"""`symgame solve`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from contextlib import closing

from symgame.checking.results import Settings
from symgame.checking.workers import Task, run_tasks, warm_up
from symgame.commands.inputs import Errors, Inputs, with_progress
from symgame.core.claim import Claim
from symgame.core.normal import unfold
from symgame.core.terms import Term
from symgame.errors import InputError, Place
from symgame.forms.output import describe_solution, solution_data
from symgame.forms.results import Solution
from symgame.forms.runner import evaluating, needed_names, solving
from symgame.notation.builder import build_claim
from symgame.notation.reader import parse_statement
from symgame.report.data import error_data

MOST_DIGITS, MOST_TERMS = 100_000, 30


def run(options: Namespace) -> int:
    warm_up()
    return _Solve(options).run()


def _assignment(text: str) -> tuple[str, Term]:
    name, equals, value = map(str.strip, text.partition("="))
    try:
        if not (name and equals and value):
            raise InputError("write NAME=VALUE, as in --at T=10^6")
        return name, unfold(build_claim("at", [parse_statement(f"find {value}")]).finds[0].term)
    except InputError as error:
        raise InputError(f"--at {text}: {error.message}", Place()) from None


class _Solve:
    def __init__(self, options: Namespace) -> None:
        self.options, self.settings = options, Settings(options.timeout, options.seed, options.jobs)
        self.inputs = Inputs(options.files)
        self.errors = Errors(quiet=options.json)
        self.values: dict[str, Term] = {}
        self.declared: set[str] = set()

    def run(self) -> int:
        options, data, counts, failed = self.options, [], Counter[str](), False
        claims = self.errors.sifted(self.inputs if self._read_options() else ())
        tasks = (self._solution(claim) for claim in claims if claim.finds)
        with closing(run_tasks(tasks, options.jobs)) as solutions:
            for solution in with_progress(solutions, self.inputs.count, "claims"):
                counts[solution.status] += 1
                failed |= solution.status == "unknown" or any(a.no_value for a in solution.answers if options.at)
                if options.json:
                    data.append(solution_data(solution))
                else:
                    print(describe_solution(solution), flush=True)
        for name in sorted(self.values.keys() - self.declared) if counts else ():
            self.errors.add(InputError(f"--at gives a value to {name}, but no claim with a find declares it"))
        if not counts and not self.errors:
            self.errors.add(InputError("there is no find to solve; for show lines, run symgame check"))
        if options.json:
            print(json.dumps({"claims": data, "errors": list(map(error_data, self.errors))}), flush=True)
        elif counts:
            parts = ", ".join(
                f"{counts[status]} {status}" for status in ("proved", "tested", "unknown") if counts[status]
            )
            print(f"{counts.total()} claim{'s' * (counts.total() != 1)}: {parts}", flush=True)
        return 2 if self.errors else int(failed)

    def _read_options(self) -> bool:
        try:
            for name, value in map(_assignment, self.options.at):
                if self.values.setdefault(name, value) is not value:
                    raise InputError(f"--at gives {name} two values")
            for flag, most in (("digits", MOST_DIGITS), ("order", MOST_TERMS)):
                if getattr(self.options, flag) > most:
                    raise InputError(f"--{flag} can be at most {most:,}")
        except InputError as error:
            self.errors.add(error)
        return not self.errors

    def _solution(self, claim: Claim) -> Task[Solution]:
        """A claim whose finds have no parameters is evaluated without being asked."""
        self.declared.update(claim.scope.declared)
        solution = yield from solving(claim, self.settings, self.options.order)
        missing = [(f, name) for f in claim.finds for name in needed_names(claim, f.meaning) if name not in self.values]
        if not missing:
            return (yield from evaluating(solution, self.values, self.options.digits, self.settings))
        if self.values:
            find, name = missing[0]
            self.errors.add(InputError(f"its value depends on {name}; add --at {name}=VALUE", find.place))
        return solution
