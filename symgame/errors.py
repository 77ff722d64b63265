"""The errors that users' input can cause. Each says what is wrong and, where it can, what to type instead."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """A position in a source, counted from 1. Line 0 stands for the source as a whole."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class InputError(ValueError):
    """Input that cannot be read, or that has no meaning."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place or Place()

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place.file or self.place.line else self.message


class ShapeError(InputError):
    """An operator applied to values that it does not take."""


class Undeclared(InputError):
    """A name with no `let` or `def`."""

    name = ""
