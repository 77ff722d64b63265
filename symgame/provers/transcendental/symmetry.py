"""One case from its mirror image, so that the same proof is not found twice."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product

import numpy as np

from symgame.core.claim import Goal
from symgame.core.terms import Term
from symgame.provers.transcendental.algebra import gap, is_relation
from symgame.provers.transcendental.samples import Points

MOST_IMAGES, PROBES = 100, 24


def mirror(first: Goal, second: Goal, points: Points) -> dict[Term, Term] | None:
    """Values for the variables of one plain goal at which it seems to say what the other does, at its points."""
    names, count = list(points.values), min(points.count, PROBES)
    if not (count and first.scope == second.scope and is_relation(first.conclusion)):
        return None
    images = list(islice(_images(names, points), MOST_IMAGES))
    moved = Points(
        {x: np.concatenate([points.value(image[x])[:count] for image in images]) for x in names}, count * len(images)
    )
    wanted, found = points.value(gap(second.conclusion))[:count], moved.value(gap(first.conclusion)).reshape(-1, count)
    with np.errstate(all="ignore"):
        alike = (abs(found - wanted) < 1e-7 * abs(wanted)).mean(axis=1) > 0.5
    for hypothesis in first.hypotheses if alike.any() else ():
        alike &= ~(moved.truth(hypothesis) < 0).reshape(-1, count).any(axis=1)
    return images[int(alike.argmax())] if alike.any() else None


def _images(names: list[Term], points: Points) -> Iterator[dict[Term, Term]]:
    """Two variables swapped, or any of them reflected in 0 or in 1/2."""
    for x, y in combinations(names, 2):
        yield dict(zip(names, names)) | {x: y, y: x}
    options = [(x, -x, 1 - x) if abs(points.value(x) - 0.5).max() <= 0.5 else (x, -x) for x in names]
    yield from (dict(zip(names, image)) for image in product(*options))
