"""`symgame check`."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from symgame.checking.results import ClaimResult, Settings
from symgame.checking.runner import checking, repairing
from symgame.checking.workers import run_tasks, warm_up
from symgame.commands.inputs import claims_in, files_in, print_error, with_progress
from symgame.core.claim import Claim
from symgame.errors import InputError
from symgame.report.data import claim_data, error_data
from symgame.report.terminal import Tally, describe, repair_lines
from symgame.report.text import plain


def run(options: Namespace) -> int:
    warm_up()
    settings = Settings(options.timeout, options.seed, options.jobs, not options.no_repairs)
    tally, errors, results = Tally(strict=options.strict), list[InputError](), list[ClaimResult]()
    colour = sys.stdout.isatty() and "NO_COLOR" not in os.environ

    def claims() -> Iterator[Claim]:
        for path in files_in(options.files):
            for item in [path] if isinstance(path, InputError) else claims_in(path):
                if isinstance(item, InputError):
                    errors.append(item)
                    if not options.json:
                        print_error(item)
                elif item.steps:
                    yield item

    with closing(run_tasks((checking(claim, settings) for claim in claims()), settings.jobs)) as checked:
        for result in with_progress(checked, None, "claims"):
            tally.add(result)
            if options.json or not result.passes():
                results.append(result)
            if not options.json:
                print(describe(result, options.explain, colour), flush=True)
    if settings.repairs:
        results = list(run_tasks((repairing(result, settings) for result in results), settings.jobs))
    tally.errors = len(errors)
    if options.json:
        print(json.dumps({"claims": list(map(claim_data, results)), "errors": list(map(error_data, errors))}))
    else:
        for step in (step for result in results for step in result.steps):
            for line in repair_lines(step):
                print(plain(f"{step.step.place}: {line}"))
        print(tally)
    return tally.exit_status
