"""Random names: those with any law, those with a named law, and `draw`."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.chance import RandomType, fixed_law, in_law, past
from symgame.core.claim import Statement
from symgame.core.fresh import fresh_names
from symgame.core.laws import LAWS, finite_law, law
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.scope import Declaration
from symgame.core.terms import INT, ONE, ZERO, Term, forall
from symgame.core.timing import is_plainly_known
from symgame.core.types import SCALAR_TYPES, AnySet, Type, type_of_sort
from symgame.errors import InputError
from symgame.notation.builder import STATEMENTS, Builder
from symgame.notation.expressions import NODES, Expressions
from symgame.notation.lines import Line
from symgame.notation.meanings import Bound, LawName
from symgame.notation.registry import NotSupported
from symgame.notation.rules.sequences import loops_of, with_later_sequences
from symgame.notation.syntax import Node, as_domain
from symgame.notation.types import TYPES, USAGE, arguments_of, parameter, read_type

NAMED = {
    "categorical": ("categorical(p)",),
    "uniform": ("uniform(1..n)",),
    "normal": ("normal(mean, variance)",),
    "exponential": ("exponential(rate)",),
    "laplace": ("laplace(scale)",),
    "poisson": ("poisson(rate)",),
}
USAGE.update(NAMED)

TYPES.refuse("law", "a law in this place", "declare it in a line of its own, as in: let D: law(real)")


@NODES.rule("conditioned")
def _misplaced_bar(reader: Expressions, node: Node, bound: Bound) -> Term:
    raise InputError("only E, Pr and Var take a condition after '|'")


@TYPES.rule("process")
def _process(reader: Expressions, node: Node) -> Type:
    base = read_type(as_domain(node.parts[0]), reader)
    if base.is_random:
        raise InputError(f"{base.name} is random already; leave out '{node.value}'")
    if base.sort.kind == "function":
        raise InputError("a function cannot be random; give it a random argument or a random index")
    return RandomType.of(f"{node.value} {base.name}", base, node.value)


def _declares_a_law(builder: Builder, line: Line) -> bool:
    node = line.parts[-1]
    return node.kind == "call" and node.parts[0].kind == "name" and node.parts[0].value == "law"


@STATEMENTS.rule("let", when=_declares_a_law)
def _unknown_laws(builder: Builder, line: Line) -> None:
    *targets, node = line.parts
    if len(node.parts) != 2:
        raise InputError("write law(TYPE), as in: let D: law([0, 1])", node.place)
    base = read_type(as_domain(node.parts[1]), builder.expressions)
    if base.is_random or isinstance(base, AnySet) or base.sort.kind not in ("int", "real", "matrix", "element"):
        raise InputError(f"a law is on numbers, vectors, matrices or a declared set, not on {base.name}", node.place)
    for target in targets:
        if target.kind != "name":
            raise NotSupported.of("a sequence of laws", "declare each law, or write random values", target.place)
        name = builder.new_name(target)
        for draw in fresh_names(name):
            builder.declare(Declaration(draw, replace(RandomType.of(name, base, "fresh"), source=name)))
        builder.expressions.names[name] = LawName(name)


@TYPES.rule("declared", when=lambda reader, node: isinstance(reader.lookup(node, {}), LawName))
def _sample(reader: Expressions, node: Node) -> Type:
    kind = reader.scope.declared[fresh_names(node.value)[0]].type
    assert isinstance(kind, RandomType)
    return replace(kind, timing="sample")


def _needs_a_time(builder: Builder, line: Line) -> bool:
    *targets, kind = line.parts
    return kind.kind == "process" and kind.value != "random" and any(target.kind == "name" for target in targets)


@STATEMENTS.rule("let", when=_needs_a_time)
def _without_a_time(builder: Builder, line: Line) -> None:
    word = line.parts[-1].value
    raise InputError(f"{word} is for a sequence, as in: let X[1..T]: {word} real; for one value, write random")


def _law(reader: Expressions, node: Node, bound: Bound) -> Term:
    """A named law, whose parameters may be any terms."""
    head = node.parts[0] if node.kind == "call" else node
    if head.kind != "name" or head.value not in (*NAMED, "bernoulli", "rademacher", "discrete"):
        raise InputError(f"expected a law: rademacher, bernoulli, discrete, {', '.join(NAMED)}", node.place)
    if head.value == "rademacher":
        return finite_law(read_type(node, reader).outcomes)
    if head.value == "discrete":
        return _table(reader, node, bound)
    name, arguments = arguments_of(node)
    if name == "uniform":
        return _uniform(reader, as_domain(arguments[0]), bound)
    parameters = [unfold(reader.term(argument, bound)) for argument in arguments]
    if name == "normal" and parameters[0].is_matrix:
        return _normal_vector(*parameters)
    _check_shapes(name, parameters)
    if name == "bernoulli":
        return finite_law(((ONE, parameters[0]), (ZERO, 1 - parameters[0])))
    return law(name, *parameters)


def _normal_vector(centre: Term, covariance: Term) -> Term:
    size, columns = centre.shape
    if columns is not ONE or covariance.shape != (size, size):
        raise InputError(f"a normal vector takes a vector and a covariance of its size, as in normal(m, I({size}))")
    return law("normal_vector", centre, covariance)


def _check_shapes(name: str, parameters: list[Term]) -> None:
    for term in parameters:
        if not (term.is_scalar or (name == "categorical" and term.is_matrix and term.shape[1] is ONE)):
            raise InputError(f"{name} takes {'a vector' if name == 'categorical' else 'scalars'}, but not {term}")


def _table(reader: Expressions, node: Node, bound: Bound) -> Term:
    arguments = node.parts[1:]
    lists = [[unfold(reader.term(item, bound)) for item in part.parts] for part in arguments if part.kind == "list"]
    if len(arguments) != 2 or len(lists) != 2 or len(lists[0]) != len(lists[1]):
        raise InputError(f"write the values and their probabilities, as in {USAGE['discrete'][0]}")
    _check_shapes("discrete", lists[0] + lists[1])
    return finite_law(tuple(zip(*lists)))


def _uniform(reader: Expressions, domain: Node, bound: Bound) -> Term:
    if domain.kind not in ("range", "interval"):
        raise InputError("write uniform(1..n) or uniform([a, b])", domain.place)
    ends = [unfold(reader.term(end, bound)) for end in domain.parts]
    _check_shapes("uniform", ends)
    if domain.kind == "range" and any(end.sort != INT for end in ends):
        raise InputError("the ends of this range must be whole numbers", domain.place)
    return law("uniform_whole" if domain.kind == "range" else "uniform", *ends)


def _values(reader: Expressions, named: Term) -> Type:
    """A plain type that holds all the values of a law."""
    entry = LAWS[named.data]
    if named.data == "normal_vector":
        return type_of_sort(named.args[0].sort)
    if entry.span and all(end.free <= reader.scope.names for end in entry.span(*named.args)):
        first, last = entry.span(*named.args)
        if not reader.scope.is_random(first, last):
            return Type(f"{first}..{last}", INT, reader.settled(first, "a range"), reader.settled(last, "a range"))
    is_whole = entry.sort == INT or (entry.outcomes and all(x.sort == INT for x, _ in entry.outcomes(*named.args)))
    return SCALAR_TYPES["integer" if is_whole else "real"]


@TYPES.rule(*NAMED)
def _named(reader: Expressions, node: Node) -> Type:
    named = _law(reader, node, {})
    for term in named.args:
        reader.settled(term, "a type")
    return RandomType.of(str(named), _values(reader, named), "let", named)


@TYPES.rule("timed")
def _timed(reader: Expressions, node: Node) -> Type:
    kind, time = read_type(node.parts[0], reader), parameter(reader, node.parts[1])
    if isinstance(kind, RandomType) and kind.source and time.sort == INT:
        return replace(kind, name=f"{kind.name} at {time}", time=time)
    named = fixed_law(kind)
    if named is None or time.sort != INT:
        raise InputError("'at' joins a law and a whole number, as in: let R: rademacher at t")
    return RandomType.of(f"{kind.name} at {time}", _values(reader, named), "let", named, time)


@STATEMENTS.rule("draw")
def _draw(builder: Builder, line: Line) -> None:
    """A draw is an adapted name, with the hypothesis that it has this law given the past."""
    reader, (left, right) = builder.expressions, line.parts
    body, bound, loops = loops_of(reader, right)
    head, *positions = left.parts if left.kind == "index" else (left,)
    indices = [reader.term(position, bound) for position in positions]
    if not indices or indices != list(loops) or len(indices) > 3:
        raise InputError("write the indices of the loops on the left, as in: draw A[t] ~ bernoulli(p) for t in 1..T")
    if any(not end.free <= reader.scope.names for ends in loops.values() for end in ends):
        raise InputError("the ranges of a draw cannot depend on its indices", right.place)
    name = builder.new_name(head)
    named = with_later_sequences(builder, lambda: _law(reader, body, bound), name)
    declaration = Declaration(name, RandomType.of(str(named), _values(reader, named), "draw"), tuple(loops.values()))
    builder.declare(declaration)
    before, starts = indices[0] - 1, {indices[0]: loops[indices[0]][0]}
    reader.insist(
        lambda: is_plainly_known(named, before, reader.scope, starts),
        f"the law of {declaration.term(*indices)} must be known at time {before}",
    )
    condition = in_law(reader.scope, "drawn", past(before), declaration.term(*indices), named)
    for index, ends in reversed(loops.items()):
        condition = forall(index, *ends, condition)
    reader.draws += (condition,)
    given = Statement(condition, line.text or statement_text(condition), line.place)
    builder.claim = replace(builder.claim, givens=(*builder.claim.givens, given))
