"""What a name can stand for while a claim is read."""

from __future__ import annotations

from collections.abc import Mapping

from symgame.core.records import record
from symgame.core.scope import Declaration
from symgame.core.terms import Sort, Term
from symgame.notation.syntax import Node

Bound = Mapping[str, Term]  # the indices and parameters that stand round an expression


@record
class Function:
    """`def name(parameters) = body`. The body is read at each call, so it takes operands of any shape."""

    parameters: tuple[str, ...]
    body: Node
    names: Mapping[str, Meaning]  # as they stood at the `def`


@record
class Indexed:
    """A name that must be followed by its indices."""

    sort: Sort
    arity: int


@record
class SetName:
    """A declared set, which is a domain and a type, and no value."""

    term: Term


@record
class SubsetName:
    """A declared subset, or a sequence of them."""


@record
class LawName:
    """A declared law, which is a type and follows `for z ~`."""

    name: str


Meaning = Term | Function | Indexed | SetName | SubsetName | LawName


def meaning_of(declaration: Declaration) -> Meaning:
    return Indexed(declaration.type.sort, len(declaration.ranges)) if declaration.ranges else declaration.term()
