"""Whether a value that is not a number has its declared type. Each class of model has one row in `CHECKS`.

A check is trusted. It gets one entry of the declared name, and must itself ask whether the type is of its kind.
It raises `Undecided` if it cannot tell.
"""

from __future__ import annotations

from collections.abc import Callable

from symgame.core.types import Type
from symgame.evaluation.evaluator import Evaluator
from symgame.evaluation.functions import ConvexFunction
from symgame.evaluation.maps import MapModel, ScaledNorm, SmoothFunction
from symgame.evaluation.models import Envelope, KinkedFunction, Polyhedron
from symgame.evaluation.numbers import Value
from symgame.kernel.models import convex, maps

CHECKS: dict[type, Callable[[Evaluator, Value, Type], bool]] = {
    ConvexFunction: convex.ridges_have_type,
    KinkedFunction: convex.kinks_have_type,
    Polyhedron: convex.polyhedron_has_type,
    Envelope: convex.envelope_has_type,
    ScaledNorm: maps.norm_has_type,
    MapModel: maps.map_has_type,
    SmoothFunction: maps.function_has_type,
}


def has_type(evaluator: Evaluator, model: object, kind: Type) -> bool:
    """The class must be listed itself: a subclass could compute anything."""
    check = CHECKS.get(type(model))
    return check is not None and check(evaluator, model, kind)
