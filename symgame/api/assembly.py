"""A core claim from Python objects: a `let` line for each symbol, and then the statements."""

from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import Protocol, TypeAlias, TypeVar, cast, runtime_checkable

import sympy as sp
from sympy.core.function import UndefinedFunction

from symgame.api.inputs import Expression, Range, within_depth
from symgame.api.nodes import filled, finished, names_in, nodes_in
from symgame.api.objects import ConvexFunction, ConvexSet, FunctionSequence, MatrixSequence, Named, Norm, VectorField
from symgame.api.ranges import Span, inferred_ranges
from symgame.api.sets import Set, Subset
from symgame.api.to_sympy import Writer, symbols_of
from symgame.api.trees import NAMES, Trees
from symgame.api.types import Type, assumed, element, integers, interval, type_of, unsaid
from symgame.core import claim as core
from symgame.core.scope import Scope
from symgame.core.terms import ONE, ZERO, Term, fresh_name, subterms
from symgame.errors import InputError, Undeclared
from symgame.notation.builder import Builder
from symgame.notation.lines import Line
from symgame.notation.meanings import Indexed
from symgame.notation.reader import parse_statement
from symgame.notation.syntax import Node, call_by_name
from symgame.notation.types import USAGE

PROVISO_WORK = 400  # for the provers
SEQUENCES = (sp.IndexedBase, MatrixSequence, FunctionSequence)
FUNCTIONS = (ConvexFunction, FunctionSequence)


class MeaningWarning(UserWarning):
    """A claim is read as it is written, but probably not as it was meant."""


@runtime_checkable
class Definition(Protocol):
    """A hypothesis that defines sequences, as a `Recursion` does."""

    def define(self, assembly: Assembly) -> None: ...

    def __hash__(self) -> int: ...


@runtime_checkable
class Lemma(Protocol):
    """A claim that is cited."""

    core: core.Claim


Name: TypeAlias = sp.Basic | str
Let: TypeAlias = Mapping[Name | tuple[Name, ...], Type | Set | sp.Interval | str | None] | Iterable[Name] | Name | None
Given: TypeAlias = sp.Basic | str | Definition | Iterable[sp.Basic | str | Definition] | None
Hints: TypeAlias = sp.Basic | str | Lemma | Iterable[sp.Basic | str | Lemma] | None
Ranges: TypeAlias = dict[str, tuple[Span, ...] | None]
Item = TypeVar("Item")


def listed(value: Iterable[Item] | Item | None) -> list[Item]:
    """One thing or several, as a list."""
    if isinstance(value, Iterable) and not isinstance(value, str | sp.Basic | sp.MatrixBase):
        return list(value)
    return [] if value is None else [cast(Item, value)]


class Assembly:
    """Collects statements. `let` maps symbols, or names, to types; a list of symbols declares them as they are."""

    def __init__(self, let: Let = None) -> None:
        self.trees = Trees()
        self.lines: list[Line] = []
        self.types: dict[str, Type | str | None] = {}
        self.defined: set[str] = set()
        self._with_provisos: list[Line] = []  # hypotheses, which must not be used to establish those
        self.provisos: list[core.Claim] = []
        self.value: Node | None = None  # becomes the claim's one `find`, whatever its sort
        self.let(let)

    def let(self, let: Let) -> None:
        pairs = list(let.items()) if isinstance(let, Mapping) else [(key, None) for key in listed(let)]
        for key, kind in pairs:
            if isinstance(key, str) and ":" in key and kind is None:
                key, _, kind = key.partition(":")
            if isinstance(key, tuple):
                self.let(dict.fromkeys(key, kind))
            elif isinstance(key, str) and re.fullmatch(r"[^\[(]*,.*", key):
                self.let(dict.fromkeys(key.split(",", 1), kind))
            else:
                self._let_one(key, _as_type(kind))

    def _let_one(self, key: Name, kind: Type | str | None) -> None:
        if not isinstance(key, (str, *NAMES)):
            raise InputError(f"let takes symbols, and for a sequence its base, as in let={{a: ...}}, not {key}")
        if isinstance(key, str) and (bracket := re.search(r"[\[(]", key)):  # "a[1..T]" or "f(real)"
            key, kind = key[: bracket.start()], f"{key[bracket.start() :]}: {kind or 'real'}"
        name = key.strip() if isinstance(key, str) else self.trees.mention(key).value
        if kind is not None and self.types.get(name) not in (None, kind):
            raise InputError(f"let gives {name} two types, {self.types[name]} and {kind}")
        self.types[name] = self.types.get(name) if kind is None else kind

    def given(self, hypotheses: Given) -> None:
        """Conditions, recursions, and `let`, `def` or `given` statements as text."""
        for hypothesis in listed(hypotheses):
            if isinstance(hypothesis, Definition):
                hypothesis.define(self)
            elif isinstance(hypothesis, str) and re.match(r"\s*(let|def|given|draw)\s", hypothesis):
                self.add(parse_statement(" ".join(hypothesis.split())))
            else:
                before = len(self.trees.provisos)
                self.add(Line("given", (self.trees.condition(hypothesis),)))
                if len(self.trees.provisos) > before:
                    self._with_provisos.append(self.lines[-1])

    def hints(self, hints: Hints) -> None:
        """Claims to cite, and `invariant` or `cases` statements as text. A bare condition is an invariant."""
        for hint in listed(hints):
            if isinstance(hint, Lemma):
                self.add(Line("use", (Node("lemma", value=hint.core), Node("list"))))
            elif isinstance(hint, str) and re.match(r"\s*(invariant|cases)\s", hint):
                self.add(parse_statement(" ".join(hint.split())))
            else:
                self.add(Line("invariant", (self.trees.condition(hint),)))

    def add(self, line: Line) -> None:
        if line.keyword in ("def", "let", "draw"):
            heads = line.parts[: -1 if line.keyword == "let" else 1]
            self.defined.update(next(names_in(head), "") for head in heads)
        self.lines.append(line)

    def show(self, conclusion: Expression, spans: list[Range]) -> None:
        self.add(Line("show", (self.trees.over(spans, lambda: self.trees.condition(conclusion)),)))

    def build(self, for_one_point: bool = False) -> core.Claim:
        """The claim. `for_one_point` leaves empty a sequence whose range is unknown, and leaves the `provisos` open."""
        ranges: Ranges = {}
        claim = self._read(ranges)
        if ranges:
            ranges |= inferred_ranges(claim, list(ranges))
            unknown = next((name for name, found in ranges.items() if found is None), None)
            if unknown and not for_one_point:
                raise InputError(
                    f"the range of {unknown} does not follow from its indices, which must be linear in integers; "
                    f"declare their symbols integer=True, or state the range: let={{{unknown}: sg.real.over(1, T)}}"
                )
            claim = self._read(ranges)
        self._check_means(claim)
        self._check_shapes(claim.scope)
        for index in _lone_indices(claim):
            advice = f"for all of them, write sg.forall(condition, ({index}, first, last))"
            warn(f"only `given` has the index {index}, so it speaks of one entry; {advice}", MeaningWarning)
        self.provisos = self._provisos(ranges)
        if not for_one_point:
            for proviso in self.provisos:
                establish(proviso)
        return claim

    def _provisos(self, ranges: Ranges) -> list[core.Claim]:
        """Each as a claim of one step, whose text says what is wrong if it fails."""
        if not self.trees.provisos:
            return []
        setting = [line for line in self.lines if line.keyword in ("let", "def", "given", "draw")]
        lines = [line for line in setting if line not in self._with_provisos]
        return _proviso_claims(self._builder([*self._declarations(ranges), *lines]), self.trees)

    def _builder(self, lines: list[Line]) -> Builder:
        builder = Builder()
        with _python_advice(lines):
            builder.read(lines)
        return builder

    def _read(self, ranges: Ranges) -> core.Claim:
        builder = self._builder([*self._declarations(ranges), *self.lines])
        if self.value is None:
            return builder.claim
        return replace(builder.claim, finds=(core.Statement(builder.expressions.term(self.value), ""),))

    def _check_means(self, claim: core.Claim) -> None:
        statements = (*claim.givens, *claim.steps, *claim.finds)
        for term in subterms(*(statement.term for statement in statements)):
            if term.op == "E" and not term.data:
                raise InputError(f"nothing in {term} is random; say which names are: let={{eps: sg.rademacher}}")

    def _declarations(self, ranges: Ranges) -> list[Line]:
        """Each name after those that its type uses, and then the assumptions that no type says."""
        lets: list[Line] = []
        givens: list[Line] = []
        seen: set[str] = set()

        def declare(name: str) -> None:
            if name in seen or (name not in self.trees.free and name not in self.types):
                return
            seen.add(name)
            if name in self.defined:
                self._check_defined(name)
                return
            line, conditions = self._declaration(name, ranges)
            for used in [used for part in line.parts for used in names_in(part)]:
                declare(used)
            lets.append(line)
            givens.extend(_everywhere(condition, line.parts[0]) for condition in conditions)

        for name in sorted({*self.types, *self.trees.free}, key=lambda name: (name.lower(), name)):
            declare(name)
        return lets + givens

    def _check_defined(self, name: str) -> None:
        symbol = self.trees.free.get(name)
        if self.types.get(name) or (isinstance(symbol, sp.IndexedBase | sp.Symbol) and assumed(symbol)):
            raise InputError(f"{name} is defined, so it takes no type or assumption; state that as a conclusion")

    def _declaration(self, name: str, ranges: Ranges) -> tuple[Line, list[str]]:
        symbol, kind = self.trees.free.get(name), self.types.get(name)
        if name in self.trees.laws:
            if kind is not None:
                raise InputError(f"{name} has its law already, so it takes no type")
            return Line("let", (Node("name", value=name), self.trees.laws[name])), []
        if isinstance(kind, str) and re.match(r"(?:\[[^:]*\])?\([^:]*\):", kind):  # a function's arguments and values
            return parse_statement(f"let {name}{kind}"), []
        if isinstance(symbol, UndefinedFunction | VectorField):
            return self._function(name, symbol, kind), []
        if isinstance(symbol, Set | Subset):
            return self._set(name, symbol, kind), []
        facts = assumed(symbol) if isinstance(symbol, sp.Symbol | sp.IndexedBase | sp.Idx) else []
        kind, node, spans = self._stated_type(name, symbol, kind or self._default(symbol, facts))
        if isinstance(symbol, SEQUENCES) and not spans:
            spans = self._spans(name, symbol, ranges)
        elif spans and symbol is not None and not isinstance(symbol, SEQUENCES):
            raise InputError(f"{name} is not a sequence; make it with sympy.IndexedBase or sg.MatrixSequence")
        conditions = unsaid(facts, kind)
        if conditions and {"rademacher", "bernoulli", "discrete"}.intersection(names_in(node)):
            raise InputError(f"{name} is random, so it cannot be assumed that {conditions[0].replace('x', name)}")
        if isinstance(symbol, sp.Idx) and symbol.lower is not None and kind != self._default(symbol, facts):
            raise InputError(f"{name} has its range already, so it takes no type")
        head = Node("name", value=name)
        return Line("let", (Node("index", (head, *spans)) if spans else head, node)), conditions

    def _set(self, name: str, symbol: Set | Subset, kind: Type | str | None) -> Line:
        if kind is not None:
            raise InputError(f"{name} is a set, so it takes no type")
        span = Node("range", tuple(map(self.trees.end, symbol.shape)))
        node = call_by_name("subset", span) if symbol.shape else Node("name", value="set")
        return Line("let", (Node("name", value=name), node))

    def _function(self, name: str, symbol: sp.Basic, kind: Type | str | None) -> Line:
        """Its arguments are any reals or vectors, unless its type says otherwise."""
        if isinstance(symbol, VectorField):
            if kind is not None:
                raise InputError(f"{name} is a vector field, so it takes no type; state what is known as a hypothesis")
            space = self._type(Type("vector"), symbol)
            return Line("let", (call_by_name(name, space), space))
        if isinstance(kind, str) or (kind and kind.ranges):
            raise InputError(f"give {name} a type such as sg.nonneg.on(sg.real)")
        kind, arguments = kind or Type("real"), self.trees.arguments.get(name, ())
        domains = kind.domains or [Type("vector" if x.is_Matrix else "real") for x in arguments] or [Type("real")]
        nodes = [self._type(domain, x) for domain, x in zip_longest(domains, arguments[: len(domains)])]
        return Line("let", (call_by_name(name, *nodes), self._type(kind, symbol)))

    def _stated_type(self, name: str, symbol: sp.Basic, kind: Type | str) -> tuple[Type, Node, list[Node]]:
        """A type, its tree, and the ranges that come with it."""
        if isinstance(kind, Type):
            spans = [Node("range", tuple(map(self.trees.end, ends))) for ends in kind.ranges]
            return kind, self._type(kind, symbol), spans
        target, node = parse_statement(f"let {name}{kind if ']:' in kind else ': ' + kind}").parts
        if node.kind != "name":
            return Type(""), node, list(target.parts[1:])
        return Type(node.value), self._type(Type(node.value), symbol), list(target.parts[1:])

    def _default(self, symbol: sp.Basic, facts: list[str]) -> Type:
        if isinstance(symbol, Norm):
            return Type("norm")
        if isinstance(symbol, FUNCTIONS):
            return Type("convex_set" if isinstance(symbol, ConvexSet) else "convex")
        if isinstance(symbol, sp.MatrixSymbol | MatrixSequence):
            return Type("vector" if symbol.shape[1] == 1 else "matrix")
        if isinstance(symbol, sp.Idx) and symbol.lower is not None:
            return integers(symbol.lower, symbol.upper)
        return Type("posint") if symbol in self.trees.sizes and "integer" not in facts else type_of(facts)

    def _type(self, kind: Type, symbol: sp.Basic) -> Node:
        if kind.timing:
            return Node("process", (self._type(replace(kind, timing=""), symbol),), kind.timing)
        if kind.name == "element":
            return self.trees.tree(kind.arguments[0])
        if kind.name in ("interval", "range"):
            return Node(kind.name, tuple(map(self.trees.end, kind.arguments[:2])), kind.arguments[2:] or None)
        shape = tuple(symbol.shape) if isinstance(symbol, sp.MatrixExpr | Named) else ()
        sizes = shape[: 2 if kind.name == "matrix" else 1] if kind.name in USAGE and kind.name != "bernoulli" else ()
        arguments = kind.arguments
        if kind.name in USAGE and len(arguments) < USAGE[kind.name][0].count(",") + 1:
            arguments = (*sizes, *arguments)
        head = Node("name", value=kind.name)
        return Node("call", (head, *map(self.trees.end, arguments))) if arguments else head

    def _spans(self, name: str, symbol: sp.Basic, ranges: Ranges) -> list[Node]:
        if isinstance(symbol, sp.IndexedBase) and symbol.shape:
            return [Node("range", (finished(ZERO), self.trees.tree(size - 1))) for size in symbol.shape]
        unknown = ((ONE, ZERO),) * self.trees.arities.get(name, 1)
        return [Node("range", tuple(map(finished, ends))) for ends in ranges.setdefault(name, unknown) or unknown]

    def _check_shapes(self, scope: Scope) -> None:
        """A type must have the shape that SymPy gave the symbol, or `*` would change its meaning."""
        symbols = symbols_of(scope, self.trees.free)
        writer = Writer(scope, symbols)
        for name, declaration in scope.declared.items():
            symbol, sort = symbols[name], declaration.type.sort
            if sort.kind in ("map", "element") or isinstance(symbol, Set | Subset):
                continue
            shape = tuple(symbol.shape) if isinstance(symbol, sp.MatrixSymbol | Named) else (1, 1)
            sizes = [writer.write(size) for size in (sort.rows, sort.cols) if size] or [1, 1]
            if len(shape) != len(sizes) or any(sp.expand(a - b) != 0 for a, b in zip(shape, sizes)):
                raise InputError(f"the type {declaration.type.name} does not fit {sp.srepr(symbol)}")


def _lone_indices(claim: core.Claim) -> list[str]:
    """The declared names that are an index in a `given`, and that no conclusion depends on."""
    needed = claim.scope.depends(name for step in claim.steps for name in step.meaning.free)
    lone = (
        part.args[0].data
        for given in claim.givens
        for part in subterms(given.meaning)
        if part.op == "at" and part.args[0].op == "var" and part.args[0].data in given.meaning.free - needed
    )
    return list(dict.fromkeys(lone)) if claim.steps else []


def _everywhere(condition: str, target: Node) -> Line:
    """A condition on x as a `given` about a declared name, or about each entry of it."""
    head, *spans = target.parts or (target,)
    indices = [Node("name", value=fresh_name(letter, set(names_in(target)))) for letter in "tsr"[: len(spans)]]
    node = filled(condition, Node("index", (head, *indices)) if spans else head)
    for index, span in zip(indices, spans):
        node = Node("for", (node, span), index.value)
    return Line("given", (node,))


def _as_type(kind: object) -> Type | str | None:
    if type(kind) is sp.Interval:
        ends: sp.Interval = kind
        return interval(ends.start, ends.end, bool(ends.left_open), bool(ends.right_open))
    if isinstance(kind, Set):
        return element(kind)
    if not isinstance(kind, Type | str | None):
        raise InputError(f"{kind!r} is not a type; write one such as sg.positive, sg.pd or 'psd(d)'")
    return kind


@contextmanager
def _python_advice(lines: list[Line]) -> Iterator[None]:
    """Say how to declare a name by `let=`, with a type that fits the way in which it is used."""
    try:
        yield
    except Undeclared as error:
        name, nodes = error.name, [node for line in lines for part in line.parts for node in nodes_in(part)]
        if "did you mean" not in error.message:
            is_end = any(node.kind == "range" and name in names_in(node) for node in nodes)
            is_sequence = any(node.kind == "index" and node.parts[0].value == name for node in nodes)
            advice = f'"{name}[1..T]": sg.real' if is_sequence else f'"{name}": sg.{"posint" if is_end else "real"}'
            error.message = f"{name} is not declared; give it a type, as in let={{{advice}}}"
        raise


def _proviso_claims(builder: Builder, trees: Trees) -> list[core.Claim]:
    claims = []
    for proviso in dict.fromkeys(trees.provisos):
        try:
            step = core.Statement(builder.expressions.term(proviso.condition), proviso.trouble)
        except InputError:  # it speaks of a vector that an optimum binds
            raise InputError(proviso.trouble) from None
        claims.append(replace(builder.claim, steps=(step,)))
    return claims


def establish(proviso: core.Claim) -> None:
    """Prove that SymPy means what we do at every point that meets the hypotheses, or refuse."""
    from symgame.checking.verdict import verdict  # it loads the provers

    if verdict(proviso, budget=PROVISO_WORK).status not in ("proved", "vacuous"):
        raise InputError(proviso.steps[0].text)


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's line: the first caller outside this package and the wrappers that it uses."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("symgame", "contextlib", "collections"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@within_depth()
def from_sympy(value: Expression, scope: Scope, symbols: Mapping[str, sp.Basic] | None = None) -> Term:
    """A SymPy expression as a term about a scope's names. A symbol is known by `symbols`, or else by its name."""
    builder, trees = Builder(), Trees()
    for declaration in scope.declarations:
        builder.declare(declaration)
    for sequence in scope.sequences:
        builder.expressions.names[sequence.name] = Indexed(sequence.sort, len(sequence.rules[0].indices))
    trees.names.update({symbol: name for name, symbol in (symbols or {}).items()})
    term = builder.expressions.term(trees.tree(value))
    for proviso in _proviso_claims(builder, trees):
        establish(replace(proviso, scope=scope))
    return term
