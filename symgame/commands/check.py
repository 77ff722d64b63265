"""`symgame check`."""

from __future__ import annotations

import json
import os
import sys
import time
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from symgame.checking.results import ClaimResult, Settings
from symgame.checking.runner import checking, repairing, tracing
from symgame.checking.workers import Task, run_tasks, warm_up
from symgame.commands.inputs import Errors, Inputs, with_progress
from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.report.data import claim_data, error_data
from symgame.report.terminal import Tally, describe, repair_lines
from symgame.report.text import plain

POLL_SECONDS = 0.3


def run(options: Namespace) -> int:
    warm_up()
    check = _Check(options)
    status = check.once()
    while options.watch:
        print("Watching for changes; Ctrl-C stops.", file=sys.stderr)
        while not check.inputs.have_changed():
            time.sleep(POLL_SECONDS)
        check = _Check(options, check.memory)
        check.once()
    return status


def _question(claim: Claim) -> object:
    """All that a claim's verdicts depend on, and nothing of where it stands."""
    steps = tuple((step.term, step.skipped) for step in claim.steps)
    hints = tuple(replace(hint, lemma=None) for hint in claim.hints)
    lemmas = tuple(_question(hint.lemma) for hint in claim.hints if hint.lemma)
    return claim.scope, tuple(given.term for given in claim.givens), steps, hints, lemmas


class _Check:
    """One pass over the files. Under `--watch`, `earlier` holds the last pass's results, which are not redone."""

    def __init__(self, options: Namespace, earlier: dict[object, ClaimResult] | None = None) -> None:
        self.options, self.earlier = options, earlier or {}
        self.settings = Settings(options.timeout, options.seed, options.jobs, not options.no_repairs)
        self.inputs = Inputs(options.files, options.allow_input)
        self.memory: dict[object, ClaimResult] = {}
        self.errors = Errors(quiet=options.json)
        self.tally = Tally(strict=options.strict)
        self.colour = sys.stdout.isatty() and "NO_COLOR" not in os.environ

    def once(self) -> int:
        options, kept = self.options, []
        claims = (claim for claim in self.errors.sifted(self.inputs) if claim.steps)
        with closing(run_tasks(map(self._verdicts, claims), options.jobs)) as results:
            for result in with_progress(results, self.inputs.count, "claims"):
                self.tally.add(result)
                if options.json or options.report or options.watch or not result.passes():
                    kept.append(result)
                if not options.json and (not result.passes() or _question(result.claim) not in self.earlier):
                    print(describe(result, options.explain, self.colour), flush=True)
        with closing(run_tasks(map(self._extras, kept), options.jobs)) as results:
            kept = [self._announced(result) for result in results]
        self.memory = {_question(result.claim): result for result in kept} if options.watch else {}
        if options.report:
            self._report(kept)
        self.tally.errors = len(self.errors)
        if options.json:
            data = {"claims": list(map(claim_data, kept)), "errors": list(map(error_data, self.errors))}
            print(json.dumps(data | ({"notes": self.inputs.notes} if self.inputs.notes else {})), flush=True)
        else:
            print(*map(plain, self.inputs.notes), self.tally, sep="\n", flush=True)
        return self.tally.exit_status

    def _verdicts(self, claim: Claim) -> Task[ClaimResult]:
        if self.earlier and (known := self.earlier.get(_question(claim))):
            return ClaimResult(claim, tuple(replace(old, step=step) for old, step in zip(known.steps, claim.steps)))
        return (yield from checking(claim, self.settings))

    def _extras(self, result: ClaimResult) -> Task[ClaimResult]:
        """Repairs and plots, which come after all the verdicts so that none waits for them."""
        options = self.options
        if self.earlier and _question(result.claim) in self.earlier:
            return result
        if self.settings.repairs and (options.json or options.report or not result.passes()):
            result = yield from repairing(result, self.settings)
        return (yield from tracing(result, self.settings)) if options.report else result

    def _announced(self, result: ClaimResult) -> ClaimResult:
        if not (self.options.json or result.passes() or _question(result.claim) in self.earlier):
            for step in result.steps:
                for line in repair_lines(step):
                    print(plain(f"{step.step.place}: {result.claim.name}: {line}"), flush=True)
        return result

    def _report(self, results: list[ClaimResult]) -> None:
        from symgame.report.page import write_page

        path = Path(self.options.report)
        try:
            if path.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot overwrite a paper
                raise OSError(0, "its name must end in .html")
            write_page(path, results, self.errors)
        except OSError as error:
            self.errors.add(InputError(f"cannot write the report: {error.strerror}", Place(str(path))))
