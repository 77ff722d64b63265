"""The command line. It only parses arguments, so `--help` loads no mathematics."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NoReturn

from symgame.report.text import one_line

INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE
CHECK_EXAMPLES = """examples:
  symgame check paper.tex                   check a paper as it stands
  symgame check proofs -k lemma3 --explain  print the proofs of some claims

exit status:
  0  every claim is proved or tested, or is as its `expect` line says
  1  some claim fails, or nothing could be checked
  2  some input could not be read"""


def _above_zero(kind: type) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value = kind(text)
        if not 0 < value < float("inf"):
            raise ArgumentTypeError(f"{text} is not above 0")
        return value

    parse.__name__ = "number"
    return parse


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version  # slow to load

        print(f"symgame {version('symgame')}")
        parser.exit()


class _Parser(ArgumentParser):
    commands: dict[str, _Parser]

    def add_version(self) -> None:
        self.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")

    @property
    def options(self) -> dict[str, Action]:
        return self._option_string_actions

    def error(self, message: str) -> NoReturn:
        super().error(one_line(message))


def parser() -> _Parser:
    top = _Parser(prog="symgame", description="Check the steps of a derivation before you submit it.")
    top.add_version()
    commands = top.add_subparsers(dest="command", required=True)
    top.commands = {}

    def command(name: str, summary: str, files: str = "", epilog: str | None = None) -> _Parser:
        sub = top.commands[name] = commands.add_parser(
            name,
            help=summary,
            description=summary,
            usage=f"symgame {name} [options] FILE..." if files else None,
            epilog=epilog,
            formatter_class=RawDescriptionHelpFormatter,
        )
        sub.set_defaults(command=name)
        sub.add_version()
        if files:
            sub.add_argument("files", nargs="*", metavar="FILE", help=f"{files}; - is standard input")
            sub.add_argument("--json", action="store_true", help="write one JSON object, and nothing else")
            sub.add_argument(
                "-k", dest="only", action="append", default=[], metavar="NAME", help="select by a part of the name"
            )
        return sub

    sources = "a .claims or .tex file, or a folder"
    _add_check_options(command("check", "Prove, refute or test each step.", sources, CHECK_EXAMPLES))
    _add_solve_options(command("solve", "Find a closed form for each `find`.", "a .claims file, or a folder of them"))
    game = command("game", "Solve finite online games exactly.", "a JSON file with one game or a list of them")
    game.add_argument("--complexity", action="store_true", help="add the Rademacher complexities")
    lsp = command("lsp", "Run a language server for your editor.")
    lsp.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")
    return top


def _add_run_options(sub: ArgumentParser) -> None:
    add = sub.add_argument_group("effort").add_argument
    add("--timeout", type=_above_zero(float), metavar="SECONDS", help="processor time for a step (default: 10)")
    add("-j", "--jobs", type=_above_zero(int), metavar="N", help="worker processes (default: one for each core)")
    add("--seed", type=int, metavar="N", help="seed of the search (default: 0)")


def _add_check_options(check: ArgumentParser) -> None:
    add = check.add_argument
    add("--watch", action="store_true", help="check again whatever changes, until Ctrl-C")
    add("--allow-input", action="append", metavar="FOLDER", help="let \\input read under this folder too")
    add("--stdin-name", metavar="FILE", help="the file that standard input stands for, such as paper.tex")

    add = check.add_argument_group("output").add_argument
    add("-q", "--quiet", action="store_true", help="print one line for each failure or suspect, and the summary")
    add("-v", "--verbose", action="store_true", help="print every claim, and not only those that need attention")
    add("--explain", action="store_true", help="print each proof as a few numbered lines")
    add("--proofs", metavar="FILE.tex", help="also write the proofs as a LaTeX document")
    add("--report", metavar="FILE.html", help="also write one self-contained page")
    add("--trace", action="store_true", help="print what the provers tried on each step, and why they stopped")
    add("--repairs", action=BooleanOptionalAction, help="look for a fix to each wrong step (default: on)")

    add = check.add_argument_group("continuous integration").add_argument
    add("--strict", action=BooleanOptionalAction, help="also fail the steps that are only tested, open or skipped")
    add("--github", action="store_true", help="also print annotations for GitHub Actions")
    add("--baseline", metavar="FILE", help="do not fail on the known failures recorded in this file")
    add("--update-baseline", action="store_true", help="record this run's failures in the baseline")
    _add_run_options(check)


def _add_solve_options(solve: ArgumentParser) -> None:
    _add_run_options(solve)
    solve.add_argument("--at", action="append", default=[], metavar="NAME=VALUE", help="evaluate at this value")
    solve.add_argument("--digits", type=_above_zero(int), default=30, metavar="N", help="digits to print (default: 30)")
    solve.add_argument("--order", type=_above_zero(int), default=3, metavar="N", help="expansion terms (default: 3)")


def parse(arguments: Sequence[str]) -> Namespace:
    """Options may stand anywhere: before the command, and between the files. After `--` there are only files."""
    top, words = parser(), list(arguments)
    end = words.index("--") if "--" in words else len(words)
    words, last_files = words[:end], words[end + 1 :]
    position = _command_position(top, words)
    if position is None and words and os.path.exists(words[0]):
        top.error(f"name a command, as in: symgame check {words[0]}")
    if position is None:
        return top.parse_args(words)  # the help, the version, or the error
    sub = top.commands[words.pop(position)]
    options, unknown = sub.parse_known_intermixed_args(words)
    if unknown:
        from difflib import get_close_matches

        near = get_close_matches(unknown[0].partition("=")[0], sub.options, 1)
        sub.error(f"unknown argument {unknown[0]}" + (f"; did you mean {near[0]}?" if near else ""))
    if "files" in options:
        options.files += last_files
        _complete(options, sub)
    return options


def _command_position(top: _Parser, words: list[str]) -> int | None:
    """The first word that names a command and is not an option's value."""
    with_value = {flag for sub in top.commands.values() for flag, action in sub.options.items() if action.nargs != 0}
    for position, word in enumerate(words):
        if word in top.commands and (position == 0 or words[position - 1] not in with_value):
            return position
    return None


def _complete(options: Namespace, sub: _Parser) -> None:
    """Take what the command line leaves open from the project's settings, and refuse options that clash."""
    if options.command != "game":
        from pathlib import Path

        from symgame.commands.settings import project_at

        for key, value in vars(project_at(Path.cwd())).items():
            if getattr(options, key, "") in (None, []):
                setattr(options, key, value)
    if not options.files:
        sub.error("name at least one FILE")
    if options.command == "check" and (clash := _clash(options)):
        sub.error(clash)


def _clash(options: Namespace) -> str:
    if options.update_baseline and not options.baseline:
        return "--update-baseline needs --baseline FILE, or the setting baseline"
    if options.update_baseline and (options.only or options.watch):
        return "--update-baseline records one run on whole files, so it cannot go with -k or --watch"
    if options.watch and "-" in options.files:
        return "--watch cannot watch standard input"
    if options.json and options.github:
        return "--json writes nothing else, so it cannot go with --github"
    return ""


def main(arguments: Sequence[str] | None = None) -> int:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # the shell closed it
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if arguments is None:  # the process is the command's own
        gc.set_threshold(50_000, 20, 50)
        atexit.register(gc.freeze)  # or Python would search all that is loaded for garbage as it exits
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        if options.command in ("check", "solve"):
            from symgame.checking.workers import warm_up

            warm_up()  # it loads while the command does
        status = import_module(f"symgame.commands.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except Exception as error:
        from symgame.errors import InputError  # `--help` has no need of it

        if not isinstance(error, OSError | InputError):
            raise
        _discard_output()
        print(f"symgame: {one_line(error)}", file=sys.stderr)
        return 2


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, which would fail as the last write did."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
