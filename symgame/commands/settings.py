"""A project's settings: `symgame.toml`, or the table `[tool.symgame]` of `pyproject.toml`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from math import inf
from pathlib import Path

from symgame.errors import InputError, Place


@dataclass(frozen=True)
class Project:
    """What an option is when the command line does not give it."""

    timeout: float = 10.0
    jobs: int | None = None
    seed: int = 0
    strict: bool = False
    repairs: bool = True
    baseline: str | None = None
    files: tuple[str, ...] = ()
    allow_input: tuple[str, ...] = ()


def _is_paths(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(path, str) for path in value)


_KEYS: dict[str, tuple[str, Callable[..., bool]]] = {
    "timeout": ("a number above 0", lambda value: type(value) in (int, float) and 0 < value < inf),
    "jobs": ("a whole number above 0", lambda value: type(value) is int and value > 0),
    "seed": ("a whole number", lambda value: type(value) is int),
    "strict": ("true or false", lambda value: isinstance(value, bool)),
    "repairs": ("true or false", lambda value: isinstance(value, bool)),
    "baseline": ("a path in quotes", lambda value: isinstance(value, str) and bool(value.strip())),
    "files": ("a list of paths", _is_paths),
    "allow-input": ("a list of folders", _is_paths),
}


def project_at(start: Path) -> Project:
    """The settings in this folder or the nearest above it that has any, as far as the top of its repository."""
    start = start.absolute()
    for folder in (start, *start.parents):
        for file in (folder / "symgame.toml", folder / "pyproject.toml"):
            if (table := _table(file)) is not None:
                return _project(table, file)
        if (folder / ".git").exists():
            break
    return Project()


def _table(file: Path) -> object:
    if not file.is_file():
        return None
    import tomllib

    try:
        document = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read the settings: {error}", Place(str(file))) from None
    tools = document.get("tool")
    table = tools.get("symgame") if isinstance(tools, dict) else None
    return document if table is None and file.name == "symgame.toml" else table


def _project(table: object, file: Path) -> Project:
    if not isinstance(table, dict):
        raise InputError("tool.symgame must be a table", Place(str(file)))
    for key, value in table.items():
        _check(key, value, Place(str(file)))
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if "baseline" in values:
        values["baseline"] = _path(values["baseline"], file)
    for key in ("files", "allow_input"):
        values[key] = tuple(_path(name, file) for name in values.get(key, ()))
    return Project(**values)


def _check(key: str, value: object, place: Place) -> None:
    if key not in _KEYS:
        near = get_close_matches(key, _KEYS, 1)
        hint = f"did you mean {near[0]}?" if near else f"the settings are {', '.join(_KEYS)}"
        raise InputError(f"there is no setting called {key}; {hint}", place)
    wanted, is_valid = _KEYS[key]
    if not is_valid(value):
        raise InputError(f"the setting {key} must be {wanted}", place)


def _path(name: str, file: Path) -> str:
    """A path in the settings. Settings come with a paper, so they may name nothing outside their own folder."""
    try:
        path, here = (file.parent / name).resolve(), Path.cwd().resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError(f"{name} is not a path", Place(str(file))) from None
    if not path.is_relative_to(file.parent.resolve()):
        raise InputError(f"{name} is outside this file's folder; give it on the command line", Place(str(file)))
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
