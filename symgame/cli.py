"""The command line. It only parses arguments, so `--help` loads no mathematics."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def _above_zero(kind: type) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value = kind(text)
        if not 0 < value < float("inf"):
            raise argparse.ArgumentTypeError(f"{text} is not above 0")
        return value

    parse.__name__ = "number"
    return parse


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="symgame", description="Check the steps of a derivation before you submit it.")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, files: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("files", nargs="+", metavar="FILE", help=files)
        sub.add_argument("--json", action="store_true", help="write one JSON object, and nothing else")
        return sub

    check = command("check", "Prove, refute or test each step.", "a .claims or .tex file, or a folder of .claims files")
    solve = command("solve", "Find a closed form for each `find`.", "a .claims file, or a folder of them")
    for sub in (check, solve):
        sub.add_argument("--timeout", type=_above_zero(float), default=10.0, metavar="SECONDS", help="per step (10)")
        sub.add_argument("--jobs", type=_above_zero(int), metavar="N", help="worker processes (one for each core)")
        sub.add_argument("--seed", type=int, default=0, metavar="N", help="seed of the search (0)")
    check.add_argument("--strict", action="store_true", help="fail unless every claim is proved or as it expects")
    check.add_argument("--explain", action="store_true", help="print each proof as a few lines")
    check.add_argument("--no-repairs", action="store_true", help="do not look for a fix to a wrong step")
    check.add_argument("--report", metavar="FILE.html", help="also write one self-contained page")
    check.add_argument("--watch", action="store_true", help="check again whatever changes, until Ctrl-C")
    check.add_argument(
        "--allow-input", action="append", default=[], metavar="FOLDER", help="let \\input read under this folder too"
    )
    solve.add_argument("--at", action="append", default=[], metavar="NAME=VALUE", help="evaluate at this value")
    solve.add_argument("--digits", type=_above_zero(int), default=30, metavar="N", help="certified digits (30)")
    solve.add_argument("--order", type=_above_zero(int), default=3, metavar="N", help="terms of an expansion (3)")

    game = command("game", "Solve finite online games exactly.", "a JSON file with one game or a list of them")
    game.add_argument("--complexity", action="store_true", help="add the Rademacher complexities")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = import_module(f"symgame.commands.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again as it exits
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        print(f"symgame: {error}", file=sys.stderr)
        return 2
