"""A cap is a name that only bounds other terms, as G does in `norm(g[t]) <= G`. A worst case has it as low as may be.

Descent could lower it only together with the terms below it, which a random step seldom does.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from symgame.core.claim import Goal
from symgame.core.terms import OO, REAL, Term, binder, conjuncts, is_over_domain
from symgame.evaluation.batch import Batch
from symgame.evaluation.numbers import Array
from symgame.search.bounds import JUST_INSIDE
from symgame.search.space import Layout


def caps(goal: Goal) -> dict[str, list[Term]]:
    """Each cap of the conclusion's right side, with the terms that it must not be below."""
    scope, claim = goal.scope, goal.conclusion
    while claim.op == "all":
        claim = claim.body
    found: dict[str, list[Term]] = {}
    others = [claim.left if claim.op in ("le", "lt") else claim]
    for hypothesis in goal.hypotheses:
        for name, term in _capped(hypothesis):
            others.append(term)
            found.setdefault(name, []).append(term)
    others += [term for declaration in scope.declarations for term in declaration.parameters]
    read = scope.depends(name for term in others for name in term.free)
    names = (found.keys() & claim.free & scope.declared.keys()) - read
    return {name: found[name] for name in sorted(names) if scope.declared[name].type.high is OO}


def _capped(hypothesis: Term) -> list[tuple[str, Term]]:
    """For each part, the name on its right side and the greatest value of its left; or else no name and the part."""
    found = []
    for part in conjuncts(hypothesis):
        if part.op == "all" and not is_over_domain(part):
            inner = _capped(part.body)
            found += [(name, binder("max_of", part.index, *part.ends, term) if name else term) for name, term in inner]
        elif part.op == "le" and part.right.op == "var" and part.right.sort == REAL:
            found.append((part.right.name, part.left))
        else:
            found.append(("", part))
    return found


def lower(found: dict[str, list[Term]], layout: Layout, rows: Array, evaluator: Batch) -> None:
    """Write the least value of each cap into the rows, where that is positive."""
    for name in found.keys() & layout.blocks.keys():
        least = reduce(np.fmax, map(evaluator.guarded, found[name])) + np.zeros(len(rows))
        rows[least > 0, layout.blocks[name].start] = least[least > 0] * (1 + JUST_INSIDE)
