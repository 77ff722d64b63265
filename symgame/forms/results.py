"""What `solve` finds, as plain data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symgame.checking.results import Order
from symgame.core.claim import STATUSES, Claim, Statement
from symgame.core.records import record
from symgame.core.terms import Term

if TYPE_CHECKING:
    from symgame.recursions.expansions import Expansion


@record
class Answer:
    """`status` is that of the claim that `form` equals what was asked: proved or tested, or unknown with no form."""

    find: Statement
    status: str = "unknown"
    form: Term | None = None
    optimiser: Term | None = None  # where an inf or a sup is reached
    method: str = ""
    reason: str = ""  # why there is no form, or no proof of it
    expansion: Expansion | None = None  # only where there is no form
    value: str | list[str] | list[list[str]] | None = None  # certified digits at the point that was asked for
    no_value: str = ""  # why there are none
    order: Order | None = None  # of growth; only where there is no form
    sharp: bool | None = None  # of a range, whose form is a condition: whether it is proved that no other value serves


@record
class Solution:
    claim: Claim
    answers: tuple[Answer, ...]
    seconds: float = 0.0

    @property
    def status(self) -> str:
        return min((answer.status for answer in self.answers), key=STATUSES.index)
