"""Frozen dataclasses that cost little to define, for the modules that every process loads.

`dataclass` compiles the methods of each class as its module loads, which took a quarter of the time to check one
claim. A record shares the code of four of them, and compiles `__init__` and `__repr__` at their first call.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from threading import RLock
from typing import NoReturn, TypeVar, dataclass_transform

Item = TypeVar("Item")


class _CompiledOnDemand:
    """It stands for a method until that is looked up, and then takes it from a dataclass with the same fields."""

    def __init__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    def __get__(self, instance: object, kind: type | None = None) -> Callable[..., object]:
        twin = type(self.owner.__name__, (self.owner,), {"__doc__": self.name, "__module__": self.owner.__module__})
        with _thawing:
            dataclass(frozen=True, init=self.name == "__init__", repr=self.name == "__repr__", eq=False)(twin)
        method = vars(twin)[self.name]
        setattr(self.owner, self.name, method)
        return method.__get__(instance, kind)


def _refuse(self: object, name: str, *_: object) -> NoReturn:
    raise FrozenInstanceError(f"cannot change the field {name!r}")


_FROZEN = {"__setattr__": _refuse, "__delattr__": _refuse}
_OPTIONS = "__dataclass_params__"
_thawing = RLock()


def _collect_fields(cls: type) -> None:
    """Make it a frozen dataclass with no methods. It has to pass for a thawed one meanwhile, and so do its bases."""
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


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[Item]) -> type[Item]:
    """The same as `dataclass(frozen=True)`."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work out a signature to put there
    _collect_fields(cls)
    compared = [own.name for own in fields(cls) if own.compare]  # type: ignore[arg-type]
    key = attrgetter("__module__", *compared)  # the first name is for a class with one field or none

    def equals(self: Item, other: object) -> bool:
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    def hashed(self: Item) -> int:
        return hash(key(self))

    compiled = {name: _CompiledOnDemand(cls, name) for name in ("__init__", "__repr__")}
    for name, method in {"__eq__": equals, "__hash__": hashed, **compiled, **_FROZEN}.items():
        if not vars(cls).get(name):
            setattr(cls, name, method)
    return cls
