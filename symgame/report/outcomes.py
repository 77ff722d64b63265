"""A counterexample's table of outcomes, drawn as the tree in which time tells them apart."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from symgame.evaluation.spaces import ALIKE_AT, AT_FAULT, BY_OUTCOME, PROBABILITIES
from symgame.report.terminal import value_text
from symgame.report.text import plain

ROW, LEVEL = 28, 56  # pixels for an outcome, and for a time
MOST_OUTCOMES = 32
Block = frozenset[int]


def outcome_tree(point: Mapping[str, Any] | None) -> str:
    """A table with a row for each outcome, and the tree beside it. It is empty if the point has no small table."""
    if not point or not 0 < len(point.get(PROBABILITIES, ())) <= MOST_OUTCOMES:
        return ""
    times = {key.removeprefix(ALIKE_AT): _blocks(value) for key, value in point.items() if key.startswith(ALIKE_AT)}
    outcomes = range(len(point[PROBABILITIES]))
    order = sorted(outcomes, key=lambda k: [min(_holding(k, blocks)) for blocks in times.values()])
    columns = {key.removesuffix(BY_OUTCOME): value for key, value in point.items() if key.endswith(BY_OUTCOME)}
    drawing = f'<td rowspan="{len(order)}">{_drawing(list(times.values()), order)}</td>'
    head = f"time {', '.join(times)}" if times else ""
    rows = [f"<tr>{''.join(f'<th>{escape(plain(name))}</th>' for name in (head, 'outcome', *columns))}</tr>"]
    for k in order:
        values = (k + 1, *(column[k] for column in columns.values()))
        cells = "".join(f"<td>{escape(plain(value_text(x)))}</td>" for x in values)
        style = ' class="fault"' if str(point.get(AT_FAULT)) == str(k + 1) else ""
        rows.append(f"<tr{style}>{drawing if k == order[0] else ''}{cells}</tr>")
    return f'<table class="outcomes">{"".join(rows)}</table>'


def _blocks(shown: list[list[object]]) -> list[Block]:
    return [frozenset(int(str(k)) - 1 for k in block) for block in shown]


def _holding(outcome: int, blocks: list[Block]) -> Block:
    return next(block for block in blocks if outcome in block)


def _drawing(times: list[list[Block]], order: list[int]) -> str:
    """The root, a node for each block of each time, and a leaf for each outcome."""
    levels = [[frozenset(order)], *times, [frozenset([k]) for k in order]]

    def node(depth: int, block: Block) -> str:
        return f"{4 + depth * LEVEL},{ROW * (sum(map(order.index, block)) / len(block) + 0.5):.0f}"

    def edges() -> Iterator[str]:
        for depth, blocks in enumerate(levels[1:], 1):
            for block in blocks:
                yield f"M{node(depth - 1, _holding(min(block), levels[depth - 1]))}L{node(depth, block)}"

    dots = "".join(f"M{node(depth, block)}h0" for depth, blocks in enumerate(levels) for block in blocks)
    width, height = 8 + LEVEL * (len(levels) - 1), ROW * len(order)
    size = f'viewBox="0 0 {width} {height}" style="width: {width}px; height: {height}px"'
    paths = f'<path d="{"".join(edges())}"/><path class="dot" d="{dots}"/>'
    return f'<svg {size} role="img" aria-label="the tree of outcomes">{paths}</svg>'
