"""A lemma's terms, written in the names of whoever cites it. This is the one substitution behind every instance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import TypeVar, cast

from symgame.core.almost_sure import has_any_law
from symgame.core.chance import FRESH_MARK, in_law, listed, mean, open_draws, past, source_of, time_of
from symgame.core.duties import in_sequence
from symgame.core.gradients import has_gradient
from symgame.core.normal import canonical, size, unfold
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import (
    CHANCE,
    FALSE,
    INT,
    OO,
    REAL,
    TRUE,
    ZERO,
    Sort,
    Term,
    chance,
    conjunction,
    forall,
    fresh_name,
    le,
    matrix_sort,
    names_in,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.core.timing import timing
from symgame.core.types import AnySet, ConvexClass, Element, FunctionClass, Map, Type
from symgame.errors import ShapeError

Value = Term | tuple[Term, ...]
"""What stands for a lemma's name: a term, or for a sequence its index variables and then the entry at those."""

Filtration = tuple[Term, Term]
"""A time variable, and the field that stands for all that a lemma knows at that time."""

T = TypeVar("T")


def mismatch(lemma: Scope, user: Scope, values: Mapping[str, Value]) -> str:
    """Why the lemma cannot be read in the user's scope with these values; empty if it can."""
    try:
        Citation(lemma, user, values)
    except ShapeError as error:
        return error.message
    return ""


def with_namesakes(lemma: Scope, user: Scope, values: Mapping[str, Value]) -> dict[str, Value]:
    """The values, and the user's name of the same spelling for each one that is left out."""
    return {name: own if own[1:] else own[0] for name, own in Citation(lemma, user, values)._values.items()}


def _check(condition: object, reason: str) -> None:
    if not condition:
        raise ShapeError(reason)


class Citation:
    """A value for each of a lemma's names. One that is left out stands for the user's name of the same spelling.

    A number, a matrix or a sequence of them takes any term of its shape, since its type is a formula that becomes a
    premise. A function's class and a random name's law are no formulas, so those take only a name that has them.
    A defined sequence must be the same in both scopes. Anything else raises `ShapeError`.

    A lemma that names no law holds on every filtered space. So its random numbers and matrices take any terms that are
    known in time, and it may be read in another `filtration` than the user's own.
    """

    def __init__(
        self, lemma: Scope, user: Scope, values: Mapping[str, Value], filtration: Filtration | None = None
    ) -> None:
        self.lemma, self.user, self.filtration = lemma, user, filtration
        self.takes_terms = has_any_law(lemma) and bool(user.random)
        for name in values:
            _check(name in lemma.declared, f"it declares no name {name}")
        self._inclusions: list[Term] = []
        self._done: dict[Term, Term] = {}
        self._values: dict[str, tuple[Term, ...]] = {}
        for name, declaration in lemma.declared.items():
            value = values[name] if name in values else self._namesake(declaration)
            self._values[name] = value if isinstance(value, tuple) else (value,)
            self._check_indices(declaration)
        for declaration in lemma.declarations:
            self._check_type(declaration)
        self._check_recursions()
        if filtration:
            self._check_filtration(*filtration)
        if self.takes_terms:
            _check(not any(open_draws(value[-1]) for value in self._values.values()), "a value reads a fresh draw")
        elif lemma.random:
            self._check_random_names()

    def __call__(self, term: Term) -> Term:
        """One of the lemma's terms, with the values put in."""
        return unfold(self._visit(canonical(term)))  # no declared name is spelled like a canonical index

    @property
    def side_conditions(self) -> Term:
        """That each function's class lies in the lemma's, each sequence with a law or a class is long enough, and each
        adapted value is known in time."""
        return conjunction(*self._inclusions, *self._entries_exist(), *self._known_in_time())

    def check_fixed_names(self) -> None:
        """A lemma about random names holds almost surely for each fixed value of the others, so these stay fixed."""
        if self.lemma.random:
            for name, (*_, value) in self._values.items():
                is_fixed = name in self.lemma.random or self._is_fixed(value)
                _check(is_fixed, f"a random value cannot stand for {name}")

    def _is_fixed(self, term: Term) -> bool:
        return not self.user.is_random(term) and timing(self.user).is_fixed(term)

    def _visit(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._visit_once(term)
        return self._done[term]

    def _visit_once(self, term: Term) -> Term:
        if term.op == "var":
            value = self._values.get(term.name)
            return value[-1] if value else var(term.name, self._visit_fields(term.sort))
        if term.op == "value" and self._takes_a_formula(term.args[0].name):
            function, *arguments = term.args
            return self._entry(function.name, [self._visit(arg) for arg in (*function.args, *arguments)])
        args = [self._visit(arg) for arg in term.args]
        if term.op in CHANCE:
            return self._expectation(term, args)
        if term.op == "listed" and self.filtration:
            return listed(*(own for x in args for own in (self._field(x.operand).args if x.op == "past" else [x])))
        if term.op == "at" and term.name in self._values:
            return self._entry(term.name, args)
        return rebuild(term, args)

    def _field(self, time: Term) -> Term:
        """What stands for the lemma's past at a time."""
        return substitute(self.filtration[1], {self.filtration[0]: time}) if self.filtration else past(time)

    def _takes_a_formula(self, name: str) -> bool:
        """Whether an unknown function is given by its value at some variables, and not by another one's name."""
        return name in self._values and self._values[name][-1].sort.kind != "map"

    def _visit_fields(self, thing: T) -> T:
        """A type, a sort or a tuple, with the values put into each term in it."""
        result: object = thing
        if isinstance(thing, Term):
            result = self(thing)
        elif isinstance(thing, Sort):
            parts = [size(self(part)) if isinstance(part, Term) else self._visit_fields(part) for part in thing]
            result = Sort._make(parts)
            result = matrix_sort(result.rows, result.cols) if result.kind == "matrix" else result
        elif isinstance(thing, tuple):
            result = tuple(map(self._visit_fields, thing))
        elif is_dataclass(thing) and not isinstance(thing, type):
            result = replace(thing, **{f.name: self._visit_fields(getattr(thing, f.name)) for f in fields(thing)})
        return cast(T, result)

    def _expectation(self, term: Term, args: list[Term]) -> Term:
        """A mean over all that is random in its body is also the mean over the user's random names."""
        drawn = self.lemma.depends(term.body.free).intersection(self.lemma.random)
        _check(drawn <= set(term.data), "it has an expectation over only some of its random variables")
        held = term.free.difference(self.lemma.random if self.takes_terms else drawn)
        fixed = [self._values[name][-1] for name in held if name in self._values]
        _check(not self.user.is_random(*fixed), "a random value cannot be put into an expectation")
        return mean(self.user, *args[0].args) if term.op == "Egiven" else chance(term.op, self.user.random, *args)

    def _entry(self, name: str, places: list[Term]) -> Term:
        *indices, entry = self._values[name]
        _check(len(places) == len(indices), f"{name} takes {len(indices)} indices")
        if self.user.is_random(*places):
            _check(
                all(part.op not in CHANCE for part in subterms(entry)),
                "a random index cannot be put into an expectation",
            )
        result = substitute(entry, dict(zip(indices, places)))
        kind = self.lemma.declared[name].type
        _check(
            result.sort == INT or (kind.values if isinstance(kind, Map) else kind).sort != INT,
            f"{result} may not be whole",
        )
        return result

    def _namesake(self, declaration: Declaration) -> Value:
        name, theirs = declaration.name, self.user.declared.get(declaration.name)
        if theirs is None and source_of(declaration.type) and FRESH_MARK in name:
            raise ShapeError(f"declare the law {source_of(declaration.type)} above as the lemma does")
        if theirs is None:
            raise ShapeError(f"give {name} a value, as in ({name} = ...), or declare it above as the lemma does")
        _check(len(theirs.ranges) == len(declaration.ranges), f"it has '{declaration}', but here it is '{theirs}'")
        indices = [var(fresh_name(f"t{k}", self.user.names), INT) for k in range(len(theirs.ranges))]
        return (*indices, theirs.term(*indices))

    def _check_indices(self, declaration: Declaration) -> None:
        name, wanted = declaration.name, len(declaration.ranges)
        *indices, value = self._values[name]
        if isinstance(declaration.type, Map) and self._takes_a_formula(name):
            self._check_arguments(declaration.type, name, indices[wanted:])
            _check(len(set(indices)) == len(indices), f"the variables of {name} must differ")
            indices = indices[:wanted]
        form = f"{name}[{', '.join('tsr'[:wanted])}]" if wanted else name
        _check(len(indices) == len(set(indices)) == wanted, f"write the value of {name} as ({form} = ...)")
        for index in indices:
            _check(index.op == "var" and index.is_scalar, "an index is not a variable")
            _check(index.name not in names_in(var("", value.sort)), "a size cannot depend on an index")

    def _check_arguments(self, kind: Map, name: str, variables: list[Term]) -> None:
        _check(len(variables) == len(kind.domains), f"give {name} a value as in ({name}(u) = ...)")
        _check(all(x.op == "var" for x in variables), "an argument is not a variable")
        _check(names_in(var("", self._values[name][-1].sort)).isdisjoint(x.name for x in variables), "a size varies")

    def _check_map(self, name: str, kind: Map) -> None:
        """Its type is a formula, so a function needs only the right sorts."""
        *variables, value = self._values[name]
        sort = self._visit_fields(kind.sort)
        if not self._takes_a_formula(name):
            _check(value.sort == sort, f"{name} is {kind.name}, which {value} is not")
            return
        arguments = tuple(x.sort for x in variables[-len(kind.domains) :])
        fits = arguments == sort.rows and (value.sort == sort.cols or (value.sort, sort.cols) == (INT, REAL))
        _check(fits, f"{name} is {kind.name}, but {value} is {value.sort}")

    def _check_type(self, declaration: Declaration) -> None:
        name, kind, value = declaration.name, declaration.type, self._values[declaration.name][-1]
        if isinstance(kind, Map) and name not in self.lemma.random:
            self._check_map(name, kind)
        elif isinstance(kind, Element):
            _check(value.sort == self._visit_fields(kind.sort), f"{name} is in {kind.name}, but {value} is not")
        elif isinstance(kind, AnySet):
            _check(isinstance(self._renamed(declaration).type, AnySet), f"{name} takes the name of a set")
        else:
            self._check_plain_type(declaration)

    def _check_plain_type(self, declaration: Declaration) -> None:
        name, kind, value = declaration.name, declaration.type, self._values[declaration.name][-1]
        if self._has_a_law(name) or not _is_numeric(kind.sort):
            theirs = self._renamed(declaration)
            condition = _inclusion(theirs.type, self._visit_fields(kind))
            _check(condition is not FALSE, f"it has '{declaration}', but here it is '{theirs}'")
            self._inclusions.append(condition)
            return
        shape = tuple(size(self(k)) for k in var(name, kind.sort).shape)
        fits = _is_numeric(value.sort) and value.shape == shape
        _check(fits, f"{name} is {kind.name}, but {value} is {value.sort}")
        _check(kind.sort != INT or value.sort == INT, f"{name} is a whole number, but {value} may not be")

    def _has_a_law(self, name: str) -> bool:
        return name in self.lemma.random and not self.takes_terms

    def _renamed(self, declaration: Declaration) -> Declaration:
        """The user's declaration that stands for this one, entry for entry."""
        *indices, value = self._values[declaration.name]
        is_name = value.op in ("var", "at") and value.args == tuple(indices) and value.name in self.user.declared
        _check(is_name, f"{declaration.name} is {declaration.type.name}, so it takes a name of that type")
        return self.user.declared[value.name]

    def _check_recursions(self) -> None:
        for name, sequence in self.lemma.recursions.items():
            same_rules = self.user.recursions.get(name) == sequence
            _check(same_rules, f"the sequence {name} must have the same definition above as in the lemma")
            read = self.lemma.depends([name]).union(*(names_in(rule.body) for rule in sequence.rules))
            for used in read.intersection(self.lemma.declared):
                _check(self._is_unchanged(used), f"the sequence {name} depends on {used}, which differs here")

    def _is_unchanged(self, name: str) -> bool:
        """Whether a name stands for itself, with all that the rules of a sequence can see of its declaration."""
        ours, theirs = self.lemma.declared[name], self.user.declared.get(name)
        *indices, value = self._values[name]
        return (
            theirs is not None
            and value is theirs.term(*indices)
            and theirs.type.sort == ours.type.sort
            and (not isinstance(ours.type, Map) or theirs.type == ours.type == self._visit_fields(ours.type))
            and theirs.ranges == ours.ranges == self._visit_fields(ours.ranges)
            and (name in self.lemma.random) == (name in self.user.random)
        )

    def _check_random_names(self) -> None:
        """The lemma's random names stay independent."""
        targets = {self._renamed(self.lemma.declared[name]).name for name in self.lemma.random}
        _check(len(targets) == len(self.lemma.random), "two random names cannot take one value")
        _check(targets <= set(self.user.random), "a random variable can be replaced only by a random variable")

    def _entries_exist(self) -> Iterator[Term]:
        for name, declaration in self.lemma.declared.items():
            is_a_formula = isinstance(declaration.type, Map | Element) or _is_numeric(declaration.type.sort)
            if declaration.ranges and (self._has_a_law(name) or not is_a_formula):
                indices = self._indices(declaration)
                yield self._throughout(declaration, in_sequence(self._entry(name, indices), self.user))

    def _known_in_time(self) -> Iterator[Term]:
        for declaration in (self.lemma.declared[name] for name in self.lemma.random if self.takes_terms):
            indices = self._indices(declaration)
            if time := time_of(declaration.term(*indices), declaration.type):
                value = self._entry(declaration.name, indices)
                yield self._throughout(declaration, in_law(self.user, "known", self._field(time), value))

    def _indices(self, declaration: Declaration) -> list[Term]:
        taken = self.user.names.union(*(term.free for value in self._values.values() for term in value))
        return [var(fresh_name(f"t{k}", taken), INT) for k in range(len(declaration.ranges))]

    def _throughout(self, declaration: Declaration, condition: Term) -> Term:
        for index, (first, last) in zip(self._indices(declaration), declaration.ranges):
            condition = forall(index, self(first), self(last), condition)
        return unfold(condition)

    def _check_filtration(self, time: Term, field: Term) -> None:
        """The field must grow with the time, which may only end a loop of values."""
        _check(self.takes_terms and field.op == "listed", "this lemma is not read in another filtration")
        _check(time.op == "var" and time.sort == INT and time.name not in self.user.names, "expected a new time")
        _check(not self.lemma.sequences and not open_draws(field), "a sequence or a draw has its own filtration")
        for item in field.args:
            is_growing = item.op == "all" and item.high is time and time.name not in item.low.free | item.body.free
            _check(is_growing or time.name not in item.free, "the field does not grow with the time")


def _inclusion(narrow: Type, wide: Type) -> Term:
    """A condition under which each value of one law or class has another; FALSE if none is known."""
    if replace(wide, name=narrow.name) == narrow:
        return TRUE
    if type(wide) is FunctionClass and narrow.sort == wide.sort:
        return _in_function_class(narrow, wide)
    if not (type(narrow) is type(wide) is ConvexClass and narrow.sort == wide.sort):
        return FALSE
    is_plain = narrow.structure == "" and wide.structure in ("", "nonsmooth")
    same_norm = narrow.order is wide.order or (wide.low is ZERO and wide.high is OO)
    is_smooth = narrow.high is not OO or wide.high is OO
    if not ((is_plain or narrow.structure == wide.structure == "nonsmooth") and same_norm and is_smooth):
        return FALSE
    return conjunction(le(wide.low, narrow.low), TRUE if wide.high is OO else le(narrow.high, wide.high))


def _in_function_class(narrow: Type, wide: Type) -> Term:
    if wide.structure == "differentiable":
        return TRUE if has_gradient(narrow) else FALSE
    is_alike = narrow.structure == wide.structure or (narrow.structure, wide.structure) == ("", "smooth")
    return le(narrow.high, wide.high) if is_alike and narrow.high is not OO and narrow.order is wide.order else FALSE


def _is_numeric(sort: Sort) -> bool:
    return sort.kind in ("int", "real", "matrix")
