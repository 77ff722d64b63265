"""The stated limits on games, and the progress bar of the work that stays within them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TypeVar

from symgame.errors import InputError

MAX_ROUNDS = 20_000
MAX_ENTRIES = 250_000  # of the loss table
MAX_STATES = 20_000_000  # over all rounds, once histories are merged
STATE_WIDTH = 100  # a state counts once for each so many (moves after it) × (comparator rows)
MAX_MEMORIES = 500_000  # of the restriction, over all rounds in which they differ
MAX_PLAIN_STATES = 500_000  # where states are visited one by one: certificates, users' algorithms and centres
MAX_BITS = 500_000  # of one exact value
MAX_LAYER_BITS = 8 * 10**9  # of all the exact values of one round
MAX_TABLEAU = 1_000_000  # entries of one linear program

Item = TypeVar("Item")


class TooLarge(InputError):
    """Work that is past a stated limit."""


def require_within(size: int, limit: int, what: str) -> None:
    """Refuse work whose size is past its limit."""
    if size > limit:
        shown = f"{size:,}" if size < 10**18 else f"10^{(size.bit_length() - 1) * 3 // 10}"
        raise TooLarge(f"too large: {shown} or more {what}, and the limit is {limit:,}")


def progress(items: Iterable[Item], what: str, total: int) -> Iterable[Item]:
    """The items, with a bar on a terminal once they have taken a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=what, total=total, delay=1, leave=False)
