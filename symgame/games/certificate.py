"""A proof of a game's value, and its check. The check uses no symmetry, no linear program and no value but its own."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symgame.games.exact import Vector, dot
from symgame.games.game import Game
from symgame.games.machine import Machine
from symgame.games.plain import Position, Positions, induct


@dataclass
class Certificate:
    """A strategy for each player: `moves[past, memory, gaps]` is the learner's distribution and the options' shares.

    `gaps` holds each comparator row's total above the least, times `game.unit`.
    """

    value: Fraction
    moves: dict[tuple[int, Hashable, tuple[int, ...]], tuple[Vector, Vector]]

    def check(self, game: Game) -> bool:
        """Whether the learner's strategy holds regret to `value` against any adversary, and the other forces it."""
        machine = Machine(game)
        positions = Positions(machine)

        def step(past: int, position: Position, later: dict[Position, tuple | None]) -> tuple | None:
            """The regret still to come against a best reply to the learner, and to the adversary; None if illegal."""
            menu, moves = positions.moves(past, position)
            learner, shares = self.moves.get((past, machine.memories[position.memory], position.gaps), ((), ()))
            if (len(learner), len(shares)) != (game.rows, len(menu.options)) or not is_distribution(learner):
                return None
            if not all(is_distribution([shares[j] for j in span]) for span in menu.spans()):
                return None
            p = menu.mix(shares, game.columns)
            upper, lower = {}, min(dot(p, row) for row in zip(*game.whole_columns))
            for x, (following, rise) in moves.items():
                if (bounds := later[following]) is None:
                    return None
                upper[x] = dot(learner, game.whole_columns[x]) + bounds[0] - rise
                lower += p[x] * (bounds[1] - rise)
            return menu.best(upper)[0], lower

        bounds = induct(positions.layers(), lambda _: (0, 0), step)[0][positions.start]
        return bounds == (self.value * game.unit,) * 2


def is_distribution(chances: Sequence[Fraction]) -> bool:
    return all(isinstance(chance, Fraction | int) and chance >= 0 for chance in chances) and sum(chances) == 1
