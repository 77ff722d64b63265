"""A `def` with parameters is a function of its arguments' values.

Its body is read at each call, so that it takes operands of any shape. A mean in the body must not draw a random
argument again: after `def V(s) = E(s + X)`, `V(Y)` is `Y + E(X)`. The one exception is a body with no random name of
its own, such as `E(u^2) - E(u)^2`, whose means can only be meant for the argument.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

from symgame.core.fresh import averaged_draws
from symgame.core.matrix_operators import inheriting
from symgame.core.normal import bound_names, unfold
from symgame.core.scope import Scope
from symgame.core.terms import (
    BOOL,
    CHANCE,
    INT,
    Term,
    add,
    apply,
    binder,
    eq,
    named,
    rebuild,
    substitute,
    subterms,
    var,
    zero_like,
)
from symgame.errors import InputError
from symgame.limits import MAX_CALLS
from symgame.notation.expressions import Expressions
from symgame.notation.meanings import Function
from symgame.notation.registry import NotSupported

MOST_CASES = 64


def call_by_value(reader: Expressions, name: str, function: Function, arguments: tuple[Term, ...]) -> Term:
    if len(arguments) != len(function.parameters):
        raise InputError(f"{name} is called as {name}({', '.join(function.parameters)})")
    if (name, arguments) not in reader.calls:
        if len(reader.calls) > MAX_CALLS:
            raise InputError(f"written out, the defs make more than {MAX_CALLS} calls")
        body = _with_arguments_held(reader, function, arguments) or _body(reader, function, arguments)
        reader.calls[name, arguments] = named(name, body, *arguments)
    return reader.calls[name, arguments]


def _body(reader: Expressions, function: Function, arguments: Iterable[Term]) -> Term:
    current, reader.names = reader.names, dict(function.names)
    try:
        return reader.term(function.body, dict(zip(function.parameters, arguments)))
    finally:
        reader.names = current


def _with_arguments_held(reader: Expressions, function: Function, arguments: tuple[Term, ...]) -> Term | None:
    """The body, with the arguments kept out of its means. None if they can simply be written in."""
    scope = reader.scope
    held = {part: reader.placeholder(part) for part in _parts_with_chance(arguments, scope)} if scope.random else {}
    if not held:
        return None
    body = _body(reader, function, [substitute(argument, held) for argument in arguments])
    placeholders = {variable.name for variable in held.values()}
    in_means = _names_in_means(unfold(body))
    reached = {variable: part for part, variable in held.items() if variable.name in in_means}
    if not reached or not _draws(unfold(body), scope):
        return None
    random = {variable: part for variable, part in reached.items() if scope.is_random(part)}
    if any(averaged_draws(part) and part.free & placeholders for part in subterms(unfold(body))):
        raise NotSupported.of("a random argument in two kinds of expectation", "write a def for each expectation")
    fixed = [part for variable, part in reached.items() if variable not in random]
    reader.insist(
        lambda: not reader.scope.is_random(*fixed), "an argument inside an expectation cannot become random later"
    )
    return substitute(_outside_means(body, random, scope), {variable: part for part, variable in held.items()})


def _names_in_means(term: Term) -> frozenset[str]:
    """An expectation over a fresh draw holds all else fixed by itself."""
    return frozenset().union(*(part.free for part in subterms(term) if part.op in CHANCE and not averaged_draws(part)))


def _draws(term: Term, scope: Scope) -> list[Term]:
    """The random names and entries in a term, inside its means too."""
    return [part for part in subterms(term) if part.op in ("var", "at") and scope.is_random(part)]


def _parts_with_chance(arguments: tuple[Term, ...], scope: Scope) -> list[Term]:
    """The draws, means, binders and entries of recursions in which the arguments hold all their random names."""

    def may_hold_chance(part: Term) -> bool:
        return part.op in ("var", "at") and (part.name in scope.random or part.name in scope.recursions)

    outer = subterms(*arguments, under_binders=False)
    closed = (part for part in outer if part.is_binder or part.op in CHANCE or may_hold_chance(part))
    return [part for part in closed if any(map(may_hold_chance, subterms(part)))]


def _outside_means(body: Term, random: dict[Term, Term], scope: Scope) -> Term:
    """The same body, with none of the variables for random values inside a mean."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        inside = [variable for variable in random if variable.name in part.free]
        if inside and part not in done:
            done[part] = opened(part, inside) if part.op in CHANCE else rebuild(part, [*map(visit, part.args)])
        return done.get(part, part)

    def opened(mean: Term, inside: list[Term]) -> Term:
        if result := _by_values(mean, inside, random, scope) or _by_outcomes(mean, scope):
            return result
        held = ", ".join(str(random[variable]) for variable in inside)
        raise NotSupported.of(
            f"holding {held} fixed in this mean", "pass whole numbers, or write the expectation as a sum"
        )

    return visit(body)


def _by_values(mean: Term, variables: list[Term], random: dict[Term, Term], scope: Scope) -> Term | None:
    """A mean as a choice among its values at each value of the variables, which then stand outside it.

    A single draw is split into its outcomes. Any other whole number picks the only term of a sum.
    """
    cases = 1
    for variable in variables:
        part = random[variable]
        declaration = scope.declared.get(part.name) if part.op in ("var", "at") else None
        values = [value for value, _ in declaration.type.outcomes] if declaration else []
        if values and cases * len(values) <= MOST_CASES and mean.sort != BOOL:
            cases *= len(values)
            choice = substitute(mean, {variable: values[-1]})
            for value in reversed(values[:-1] or values):
                choice = apply("ite", eq(variable, value), substitute(mean, {variable: value}), choice)
            mean = choice
        elif variable.sort == INT:
            index = var(f"{variable.name}#", INT)
            op = "all" if mean.sort == BOOL else "sum"
            mean = binder(op, index, variable, variable, substitute(mean, {variable: index}))
        else:
            return None
    return mean


def _by_outcomes(mean: Term, scope: Scope) -> Term | None:
    """A mean as a weighted sum, if it has a few draws, each of another name, and nothing else in it is random."""
    total = unfold(mean.body)
    draws = _draws(total, scope)
    if mean.op != "E" or any(part.op in CHANCE for part in subterms(total)) or not _are_apart(draws, total, scope):
        return None
    laws = [scope.declared[draw.name].type.outcomes for draw in draws]
    if not all(laws) or prod(map(len, laws)) > MOST_CASES:
        return None
    for draw, law in zip(draws, laws):
        weighted = [_weighted(probability, substitute(total, {draw: value})) for value, probability in law]
        total = inheriting(rebuild(mean, [draw]), add(*weighted))
    return total


def _are_apart(draws: list[Term], body: Term, scope: Scope) -> bool:
    """Whether the draws in a body are plainly independent: of different declared names, and at fixed indices."""
    names = {draw.name for draw in draws}
    indices = [index for draw in draws for index in draw.args]
    are_fixed = not scope.is_random(*indices) and all(bound_names(body).isdisjoint(index.free) for index in indices)
    return are_fixed and len(names) == len(draws) and names <= set(scope.random)


def _weighted(probability: Term, value: Term) -> Term:
    """An outcome of probability 0 need have no value."""
    zero = zero_like(value)
    is_possible = probability.op == "num" and probability.value > 0
    return probability * value if is_possible else apply("ite", eq(probability, 0), zero, probability * value)
