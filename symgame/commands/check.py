"""`symgame check`."""

from __future__ import annotations

import os
import sys
import time
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from symgame.checking.memory import Memory
from symgame.checking.results import ClaimResult, Settings
from symgame.checking.runner import repairing, tracing
from symgame.checking.workers import Task, run_tasks
from symgame.commands.inputs import Errors, Inputs, is_selected, with_progress
from symgame.commands.papers import real
from symgame.core.claim import Claim
from symgame.errors import InputError, Place
from symgame.manuscript.checking import Ledger, answers, checking
from symgame.manuscript.output import Coverage
from symgame.manuscript.results import is_inline
from symgame.report.data import claim_data, error_data, summary_data
from symgame.report.files import write_whole
from symgame.report.terminal import Tally, describe, headline, needs_attention, repair_lines
from symgame.report.text import one_line, plain

if TYPE_CHECKING:
    from symgame.commands.baseline import Baseline

POLL_SECONDS = 0.1


def run(options: Namespace) -> int:
    check = _Check(options, Memory())
    status = check.once()
    while options.watch:
        print("Watching for changes; Ctrl-C stops.", file=sys.stderr)
        while not check.inputs.have_changed():
            time.sleep(POLL_SECONDS)
        check = _Check(options, check.memory, is_repeat=True)
        check.once()
    return status


def has_colour() -> bool:
    return sys.stdout.isatty() and "NO_COLOR" not in os.environ and os.environ.get("TERM") != "dumb"


def _baseline(options: Namespace) -> Baseline:
    from symgame.commands.baseline import Baseline

    return Baseline(Path(options.baseline), options.strict, options.update_baseline)


class _Check:
    """One pass over the files. Under `--watch`, the memory holds the last pass's results, which are not redone."""

    def __init__(self, options: Namespace, memory: Memory, is_repeat: bool = False) -> None:
        self.options, self.memory, self.is_repeat = options, memory, is_repeat
        explain = bool(options.explain or options.report or options.proofs)
        self.settings = Settings(options.timeout, options.seed, options.jobs, options.repairs, options.trace, explain)
        self.inputs = Inputs(options.files, options.allow_input, stdin_name=options.stdin_name)
        self.baseline = options.baseline and _baseline(options)
        self.errors = Errors(quiet=options.json)
        self.tally = Tally(strict=options.strict)
        self.ledger, self.coverage, self.answers = Ledger(), Coverage(), answers(memory.results)
        self.unsettled: list[ClaimResult] = []  # for the memory: the verdicts before those above them had their say

    def once(self) -> int:
        options = self.options
        with closing(run_tasks(map(self._extras, self._all_verdicts()), options.jobs)) as extras:
            results = [self._with_repairs_printed(result) for result in extras]
        if options.watch:
            self.memory.keep_only([*results, *self.unsettled])
        self._write_files(results)
        self.tally.errors = len(self.errors)
        if options.json:
            self._print_json(results)
        else:
            self._print_ending(results)
        return self.tally.exit_status

    def _all_verdicts(self) -> list[ClaimResult]:
        """Check and print each claim. The results that are of no further use are let go."""
        options, kept = self.options, []
        claims = (c for c in self.errors.sifted(self.inputs) if c.steps and is_selected(c.name, options.only))
        with closing(run_tasks(map(self._verdicts, claims), options.jobs)) as results:
            for found in with_progress(results, self.inputs.count, "claims"):
                settled = self.ledger.settled(found)
                if options.watch and [step.status for step in settled.steps] != [step.status for step in found.steps]:
                    self.unsettled.append(found)
                result = replace(settled, known=self._is_known(settled))
                self.tally.add(result, counts=not is_inline(result))
                self.coverage.add(result)
                if (
                    options.json
                    or options.report
                    or options.proofs
                    or options.watch
                    or not result.passes(options.strict)
                    or result.findings()
                    or any(step.open_rounds for step in result.steps)
                ):
                    kept.append(result)
                if not options.json:
                    self._print_verdict(result)
        return kept

    def _verdicts(self, claim: Claim) -> Task[ClaimResult]:
        return self.memory.recall(claim) or (yield from checking(claim, self.settings, self.answers))

    def _is_known(self, result: ClaimResult) -> bool:
        if self.options.update_baseline:
            return bool(result.findings(self.options.strict))
        return bool(self.baseline and self.baseline.excuses(result))

    def _print_verdict(self, result: ClaimResult) -> None:
        options = self.options
        if options.quiet:
            if (result.fails(options.strict) or result.findings()) and not result.known:
                print(headline(result, has_colour()), flush=True)
        elif self._is_shown(result):
            print(describe(result, options.explain, has_colour()), flush=True)

    def _is_shown(self, result: ClaimResult) -> bool:
        options = self.options
        if result.fails(options.strict) and not result.known:
            return True
        if is_inline(result):
            return needs_attention(result)
        if self.is_repeat:  # what has changed, and what still fails
            return not self.memory.recall(result.claim) or result.status == "suspect"
        return bool(options.verbose or options.explain or options.trace or options.only) or needs_attention(result)

    def _extras(self, result: ClaimResult) -> Task[ClaimResult]:
        """Repairs and plots, which come after all the verdicts so that none waits for them."""
        options = self.options
        if self.memory.recall(result.claim):
            return result
        if self.settings.repairs and (options.json or options.report or self._shows_repairs(result)):
            result = yield from repairing(result, self.settings)
        return (yield from tracing(result, self.settings)) if options.report else result

    def _shows_repairs(self, result: ClaimResult) -> bool:
        needs_none = result.passes() and not any(step.open_rounds for step in result.steps)
        return not (self.options.json or self.options.quiet or needs_none or result.known)

    def _with_repairs_printed(self, result: ClaimResult) -> ClaimResult:
        if self._shows_repairs(result) and not self.memory.recall(result.claim):
            for step in result.steps:
                for line in repair_lines(step):
                    place = "" if line in step.lemma else f"{step.step.place}: {result.claim.name}: "  # to be pasted
                    print(one_line(place + line), flush=True)
        return result

    def _write_files(self, results: list[ClaimResult]) -> None:
        if self.options.report:
            self._report(results)
        if self.options.proofs:
            self._proofs(results)
        if self.options.update_baseline and not self.errors:  # a claim that was not read would lose its record
            self.baseline.update(results, self.inputs.checked_files)

    def _report(self, results: list[ClaimResult]) -> None:
        from symgame.manuscript.page import page

        path = Path(self.options.report)
        try:
            if real(path).suffix.lower() not in (".html", ".htm"):  # so that a slip cannot overwrite a paper
                raise OSError(0, "its name must end in .html")
            write_whole(path, page(results, self.errors, self.inputs.files))
        except OSError as error:
            self.errors.add(InputError(f"cannot write the report: {error.strerror}", Place(str(path))))

    def _proofs(self, results: list[ClaimResult]) -> None:
        from symgame.report.proofs import is_a_proofs_document, proofs_document

        path = Path(self.options.proofs)
        try:
            if path.exists() and not is_a_proofs_document(path):  # so that a slip cannot overwrite a paper
                raise OSError(0, "that file exists, and symgame did not write it")
            write_whole(path, proofs_document(results))
        except OSError as error:
            self.errors.add(InputError(f"cannot write the proofs: {error.strerror}", Place(str(path))))

    def _print_json(self, results: list[ClaimResult]) -> None:
        import json

        data = {
            "claims": [claim_data(result) for result in results if not is_inline(result)],
            "errors": list(map(error_data, self.errors)),
            "summary": summary_data(self.tally),
        }
        inline = [claim_data(result) for result in results if is_inline(result)]
        optional = {"inline": inline, "notes": [*self.inputs.notes, *self.inputs.drafts]}
        print(json.dumps(data | {key: value for key, value in optional.items() if value}), flush=True)

    def _print_ending(self, results: list[ClaimResult]) -> None:
        options = self.options
        notes = [*self.inputs.notes, *(self.inputs.drafts if options.verbose else ())]
        lines = [] if options.quiet else [*map(plain, notes), *self.coverage.lines(options.verbose)]
        if options.only and not self.tally.counts:
            lines.append(one_line(f"no claim has {' or '.join(options.only)} in its name"))
        if options.github:
            from symgame.report.annotations import alarm_annotations, error_annotation

            lines += map(error_annotation, self.errors)
            new = (result for result in results if not result.known)
            lines += [line for result in new for line in alarm_annotations(result, options.strict)]
        print(*lines, self.tally.coverage, self.tally, sep="\n", flush=True)
