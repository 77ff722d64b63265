"""When one claim can be cited in another."""

from __future__ import annotations

from collections.abc import Mapping

from symgame.core.normal import size
from symgame.core.scope import Scope
from symgame.core.terms import INT, Term, substitute
from symgame.errors import ShapeError


def replacements(lemma: Scope, values: Mapping[str, Term]) -> dict[Term, Term]:
    return {lemma.declared[name].term(): value for name, value in values.items()}


def mismatch(lemma: Scope, user: Scope, values: Mapping[str, Term]) -> str:
    """Why the lemma's names cannot be read in the user's scope, with `values` for some; empty if they can.

    A name with no value stands for the user's name of the same spelling. Plain types may differ, since they become
    conditions to prove. Functions, random values and defined sequences must be the same in both.
    """
    for name in values:
        declaration = lemma.declared.get(name)
        if declaration is None or declaration.ranges or declaration.type.outcomes:
            return f"it declares no plain name {name}"
    for name, declaration in lemma.declared.items():
        kind, theirs = declaration.type, user.declared.get(name)
        if name in values:
            value = values[name]
            try:
                shape = tuple(size(substitute(k, replacements(lemma, values))) for k in declaration.term().shape)
            except ShapeError as error:
                return error.message
            if kind.sort.kind == "function" or not (value.is_scalar or value.is_matrix) or value.shape != shape:
                return f"{name} is {kind.name}, but {value} is {value.sort}"
            if kind.sort == INT != value.sort:
                return f"{name} is a whole number, but {value} may not be"
        elif theirs is None or any(not term.free.isdisjoint(values) for term in declaration.parameters):
            return f"give {name} a value, as in ({name} = ...), or declare it above as the lemma does"
        elif theirs != declaration:
            plain = not (kind.outcomes or theirs.type.outcomes or kind.sort.kind == "function")
            if not plain or (theirs.type.sort, theirs.ranges) != (kind.sort, declaration.ranges):
                return f"it has '{declaration}', but here it is '{theirs}'"
    for name, sequence in lemma.recursions.items():
        if user.recursions.get(name) != sequence:
            return f"the sequence {name} must be defined above in the same words"
        if not lemma.depends([name]).isdisjoint(values):
            return f"the sequence {name} depends on a name that is given a value"
    return ""
