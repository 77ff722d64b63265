"""Frozen dataclasses that cost little to define, for the modules that every process loads.

`dataclass` compiles six methods for each class as its module loads, which took a quarter of the time to check one
claim. Records share slower code for those methods, and only a class that is much used has its own compiled.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from itertools import count
from operator import attrgetter
from threading import Lock
from typing import NoReturn, TypeVar, dataclass_transform

Item = TypeVar("Item")
MUCH_USED = 300  # calls, which lose about the time that it takes to compile
_OPTIONS = "__dataclass_params__"
_thawing = Lock()


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[Item]) -> type[Item]:
    """The same as `dataclass(frozen=True)`."""
    own = _collected_fields(cls)
    names, assign, finish = [f.name for f in own], object.__setattr__, getattr(cls, "__post_init__", None)
    key = attrgetter("__module__", *(f.name for f in own if f.compare))  # the first is for a class with few fields
    calls = count()

    def note_a_call() -> None:
        if next(calls) == MUCH_USED:
            _compile(cls, shared)

    def __init__(self: Item, /, *values: object, **named: object) -> None:
        note_a_call()
        if named or len(values) != len(names):
            values = (*values, *_other_values(cls, own, len(values), named))
        for name, value in zip(names, values):
            assign(self, name, value)
        if finish:
            finish(self)

    def __eq__(self: Item, other: object) -> bool:
        note_a_call()
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    def __hash__(self: Item) -> int:
        return hash(key(self))

    def __repr__(self: Item) -> str:
        parts = (f"{f.name}={getattr(self, f.name)!r}" for f in own if f.repr)
        return f"{type(self).__qualname__}({', '.join(parts)})"

    methods = {method.__name__: method for method in (__init__, __eq__, __hash__, __repr__)}
    shared = [name for name in methods if not vars(cls).get(name)]
    for name in shared:
        setattr(cls, name, methods[name])
    for name in ("__setattr__", "__delattr__"):
        setattr(cls, name, _refuse)
    return cls


def _compile(cls: type, names: list[str]) -> None:
    """Take these methods from a real dataclass with the same fields. The hash stays, as some objects are in tables."""
    twin = type(cls.__name__, (cls,), {"__doc__": cls.__doc__, "__module__": cls.__module__})
    with _thawing:
        dataclass(frozen=True, repr=False)(twin)
    for name in {"__init__", "__eq__"}.intersection(names):
        setattr(cls, name, vars(twin)[name])


def _collected_fields(cls: type) -> Sequence[Field[object]]:
    """Make it a frozen dataclass with no methods. It has to pass for a thawed one meanwhile, and so do its bases."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work out a signature to put there
    with _thawing:
        bases = [options for base in cls.__mro__[1:] if (options := vars(base).get(_OPTIONS)) and options.frozen]
        try:
            for options in bases:
                options.frozen = False
            dataclass(init=False, repr=False, eq=False)(cls)
            vars(cls)[_OPTIONS].frozen = True
        finally:
            for options in bases:
                options.frozen = True
    return sorted(fields(cls), key=lambda f: f.kw_only is True or not f.init)  # those come after the positional ones


def _other_values(cls: type, own: Sequence[Field[object]], given: int, named: dict[str, object]) -> Iterator[object]:
    """The values of the fields after those that were `given` by position."""
    for f in own[given:]:
        value = named.pop(f.name, f.default)
        if value is MISSING:
            if f.default_factory is MISSING:
                raise TypeError(f"{cls.__name__} needs a value for {f.name}")
            value = f.default_factory()
        yield value
    if named or given > len(own):
        raise TypeError(f"{cls.__name__} has no place for {', '.join(named) or 'so many values'}")


def _refuse(self: object, name: str, *_: object) -> NoReturn:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
