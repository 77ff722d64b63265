"""What `solve` finds, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from symgame.core.claim import Statement
from symgame.core.terms import Term


@dataclass(frozen=True)
class Answer:
    """`status` is that of the claim that `form` equals what was asked: proved or tested, or unknown with no form."""

    find: Statement
    status: str = "unknown"
    form: Term | None = None
    optimiser: Term | None = None  # where an inf or a sup is reached
    method: str = ""
    reason: str = ""
