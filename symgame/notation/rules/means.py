"""Expectations, probabilities and variances, perhaps given a time, some values or an event; and properties of laws."""

from __future__ import annotations

from symgame.core.chance import TRIVIAL, in_law, listed, mean, open_draws, surely
from symgame.core.fresh import fresh_draws, held, whole_sequence
from symgame.core.normal import unfold
from symgame.core.operators import scalars
from symgame.core.terms import BOOL, INT, Term, apply, binder, conjunction, named, zero_like
from symgame.errors import InputError
from symgame.notation.expressions import CALLS, Expressions
from symgame.notation.meanings import Bound, Indexed, LawName
from symgame.notation.registry import NotSupported
from symgame.notation.syntax import Node

USAGE = {
    "E": "E(EXPR)",
    "Pr": "Pr(CONDITION)",
    "Var": "Var(X)",
    "Cov": "Cov(X, Y)",
    "subgaussian": "subgaussian(X, s)",
    "known": "known[t](X)",
    "surely": "surely(CONDITION)",
}


def _with_times(*words: str) -> list[str]:
    return [key for word in words for key in (word, f"{word}[]")]


def _head(reader: Expressions, node: Node, bound: Bound) -> tuple[str, list[Term]]:
    """The word that is called, and the items of the field that its index stands for."""
    head = node.parts[0]
    word = head.parts[0].value if head.kind == "index" else head.value
    if word in USAGE and len(node.parts) - 1 != USAGE[word].count(",") + 1:
        raise InputError(f"write {USAGE[word]}")
    if word not in ("E", "Pr", "Var", "Cov") and _outer_draws(reader, bound):
        raise NotSupported.of(f"{word} inside 'for z ~ D'", "state it outside the expectation", node.place)
    if head.kind != "index":
        return word, []
    times = [unfold(reader.term(part, bound)) for part in head.parts[1:]]
    if len(times) != 1 or times[0].sort != INT:
        raise InputError(f"a time is one whole number, as in {word}[t-1](...)", head.place)
    used = times[0].free & reader.scope.names
    reader.insist(lambda: reader.scope.depends(used).isdisjoint(reader.scope.random), "a time cannot be random")
    return word, [apply("past", times[0])]


def _item(reader: Expressions, node: Node, bound: Bound) -> Term:
    """A value, all the entries of a sequence as one value, or a loop of values. A condition stays a condition."""
    if node.kind == "for":
        body, domain = node.parts
        if domain.kind != "range" or body.kind == "filter":
            raise NotSupported.of("this loop of random values", "write X[t] for t in 1..T", domain.place)
        ends = [reader.term(end, bound) for end in domain.parts]
        if any(end.sort != INT for end in ends) or reader.scope.is_random(*map(unfold, ends)):
            raise InputError("the ends of this range must be whole numbers that are not random", domain.place)
        index, inner = reader.bind(node.value, INT, bound)
        return binder("all", index, ends[0], ends[1], listed(_value(reader, body, inner)))
    if isinstance(reader.lookup(node, bound), Indexed):
        return listed(_entries(reader, node))
    return reader.term(node, bound)


def _value(reader: Expressions, node: Node, bound: Bound) -> Term:
    """An item, in which a condition stands for its indicator."""
    item = _item(reader, node, bound)
    return apply("ind", item) if _is_event(node, item) else item


def _is_event(node: Node, item: Term) -> bool:
    return item.sort == BOOL and node.kind != "for" and item.op != "listed"


def _states_an_event(reader: Expressions, node: Node, bound: Bound) -> bool:
    """After a bar, a condition under loops is the event that it holds at every index, as it is anywhere else."""
    while node.kind == "for":
        node, bound = node.parts[0], reader.bind(node.value, INT, bound)[1]
    return _is_event(node, _item(reader, node, bound))


def _entries(reader: Expressions, node: Node) -> Term:
    declaration = reader.scope.declared.get(node.value)
    if declaration is None:
        raise NotSupported.of("a defined sequence as one value", f"write {node.value}[t] for t in 1..T", node.place)
    return whole_sequence(declaration)


def _bound_by(reader: Expressions, term: Term) -> Term:
    """The term, which looks at all outcomes, once it is seen to bind every random name that it will ever read."""
    used, drawn = unfold(term).free & reader.scope.names, set(reader.scope.random)
    reader.insist(
        lambda: reader.scope.depends(used).intersection(reader.scope.random) <= drawn,
        "a random value must be declared above the expectations that contain it",
    )
    return term


def _is_over_a_law(node: Node) -> bool:
    return node.kind == "for" and node.parts[1].kind == "law"


def _outer_draws(reader: Expressions, bound: Bound) -> list[Term]:
    """The fresh draws of the expectations round this place, which an inner one holds fixed."""
    names = frozenset().union(*(open_draws(unfold(value)) for value in bound.values()))
    return [reader.scope.declared[name].term() for name in sorted(names)]


def unused_draw(reader: Expressions, law: LawName, bound: Bound) -> Term:
    """A fresh draw from a law that no expectation round this place has taken."""
    taken = _outer_draws(reader, bound)
    draw = next((own for own in fresh_draws(reader.scope, law.name) if own not in taken), None)
    if draw is None:
        raise NotSupported.of(f"a third nested draw from {law.name}", "declare the draws with let")
    return draw


def _over_fresh_draws(reader: Expressions, node: Node, bound: Bound) -> tuple[Term, Term]:
    """The body of `EXPR for z ~ D` at a fresh draw, and the field of all else that is random in it."""
    draws = []
    while _is_over_a_law(node):
        domain = node.parts[1]
        law = reader.lookup(domain.parts[0], bound)
        if not isinstance(law, LawName):
            raise NotSupported.of("this after '~'", "name a law that is declared as in: let D: law(real)", domain.place)
        draw = unused_draw(reader, law, bound)
        bound, node = {**bound, node.value: draw, draw.name: draw}, node.parts[0]
        draws.append(draw.name)
    body = reader.term(node, bound)
    field = held(unfold(body), frozenset(draws), reader.scope)
    if field is None:
        raise NotSupported.of("holding this random sequence fixed", "read its entries outside any condition")
    reader.insist(
        lambda: held(unfold(body), frozenset(draws), reader.scope) is field,
        "a value that 'for z ~ D' holds fixed cannot become random later",
    )
    return body, field


class _Given:
    """The first argument of a call such as `E[t](X | Y, Z > 0)`, and what it is conditioned on."""

    def __init__(self, reader: Expressions, node: Node, bound: Bound) -> None:
        self.reader, self.events = reader, list[Term]()
        self.word, items = _head(reader, node, bound)
        first = node.parts[1]
        body, *conditions = first.parts if first.kind == "conditioned" else (first,)
        if _is_over_a_law(body):
            if items or conditions:
                raise NotSupported.of("conditioning with 'for z ~ D'", "it holds all else fixed already", node.place)
            self.body, self.field = _over_fresh_draws(reader, body, bound)
            self.is_plain = False
            return
        for condition in conditions:
            item = _item(reader, condition, bound)
            if _states_an_event(reader, condition, bound):
                self.events.append(reader.term(condition, bound))
            else:
                items.append(item)
        self.body, self.field = reader.term(body, bound), listed(*items, *_outer_draws(reader, bound))
        self.is_plain = self.field is TRIVIAL and not self.events

    def mean(self, body: Term) -> Term:
        scope = self.reader.scope
        if not self.events:
            return _bound_by(self.reader, mean(scope, body, self.field))
        event, zero = conjunction(*self.events), zero_like(body)
        probability = mean(scope, apply("ind", event), self.field)
        probability = named("Pr", probability, event) if self.field is TRIVIAL else probability
        return _bound_by(self.reader, mean(scope, apply("ite", event, body, zero), self.field) / probability)


@CALLS.rule(*_with_times("E", "Pr"))
def _expectation(reader: Expressions, node: Node, bound: Bound) -> Term:
    given = _Given(reader, node, bound)
    if given.word == "E":
        return given.mean(given.body)
    probability = given.mean(apply("ind", given.body))
    return named("Pr", probability, given.body) if given.is_plain else probability


@CALLS.rule(*_with_times("Var", "Cov"))
def _covariance(reader: Expressions, node: Node, bound: Bound) -> Term:
    given = _Given(reader, node, bound)
    if given.word == "Cov" and _is_over_a_law(node.parts[1]):
        raise NotSupported.of("Cov with 'for z ~ D'", "write it with E", node.place)
    operands = [given.body, *(reader.term(part, bound) for part in node.parts[2:])]
    scalars(*operands)
    x, y = operands[0], operands[-1]
    value = given.mean(x**2) - given.mean(x) ** 2 if x is y else given.mean(x * y) - given.mean(x) * given.mean(y)
    return named(given.word, value, *operands) if given.is_plain else value


@CALLS.rule(*_with_times("independent", "iid", "same_law"))
def _of_a_family(reader: Expressions, node: Node, bound: Bound) -> Term:
    word, field = _head(reader, node, bound)
    arguments = node.parts[1:]
    if len(arguments) == 1 and isinstance(reader.lookup(arguments[0], bound), Indexed):
        name = arguments[0].value
        raise InputError(f"a sequence's name is one value; for its entries, write {word}({name}[t] for t in 1..T)")
    family = listed(*(_value(reader, argument, bound) for argument in arguments))
    properties = ("independent", "same_law") if word == "iid" else (word,)
    if "same_law" in properties and len({_shape(item) for item in family.args}) > 1:
        raise InputError(f"{word} takes values of one shape")
    return _bound_by(reader, conjunction(*(in_law(reader.scope, name, listed(*field), family) for name in properties)))


def _shape(item: Term) -> object:
    """What values with one law have in common. A loop has the shape of its entries."""
    if item.op == "all":
        return _shape(item.body.operand)
    if item.op == "listed":
        return "sequence", _shape(item.operand)
    return item.shape if item.is_scalar or item.is_matrix else item.sort


@CALLS.rule(*_with_times("subgaussian"), "known[]")
def _of_a_value(reader: Expressions, node: Node, bound: Bound) -> Term:
    word, field = _head(reader, node, bound)
    if word == "known":
        operands = [_value(reader, node.parts[1], bound)]
    else:
        operands = [reader.term(part, bound) for part in node.parts[1:]]
        scalars(*operands)
    return _bound_by(reader, in_law(reader.scope, word, listed(*field), *operands))


@CALLS.rule("known")
def _known_without_a_time(reader: Expressions, node: Node, bound: Bound) -> Term:
    raise InputError(f"write {USAGE['known']}")


@CALLS.rule("surely")
def _surely(reader: Expressions, node: Node, bound: Bound) -> Term:
    _head(reader, node, bound)
    return _bound_by(reader, surely(reader.scope, reader.condition(node.parts[1], bound)))
