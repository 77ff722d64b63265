"""From a goal about chance to one without it: go to a typical outcome, and give each expectation a name."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from symgame.core.chance import MEANS, RandomType, fixed_law, parts_of
from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.fresh import averaged_draws
from symgame.core.laws import LAWS
from symgame.core.normal import collected, unfold
from symgame.core.records import record
from symgame.core.remarks import Caveat, Naming
from symgame.core.scope import Declaration, Rule, Scope
from symgame.core.terms import (
    BOOL,
    CHANCE,
    INT,
    MINUS_OO,
    ONE,
    OO,
    OPERATORS,
    REAL,
    TRUE,
    ZERO,
    Sort,
    Term,
    apply,
    binder,
    conjunction,
    conjuncts,
    disjunction,
    fresh_name,
    le,
    lt,
    rebuild,
    substitute,
    subterms,
)
from symgame.core.timing import constant_gap
from symgame.core.types import SCALAR_TYPES, Map, Type, type_of_sort
from symgame.kernel.indices import tidied
from symgame.kernel.means.normal import Normaliser
from symgame.kernel.means.places import Fact, Place, has_chance, is_counted
from symgame.kernel.means.products import is_indicator, product_of
from symgame.kernel.means.sampling import frozen
from symgame.kernel.means.summation import summed
from symgame.kernel.theorem import Reduction, Refused, require

Loops = tuple[tuple[Term, Term, Term], ...]  # the variable and the ends of each binder round a term
MOST_LISTED = 12


def normaliser(goal: Goal, lazily: bool = False) -> Normaliser:
    """The normaliser for a goal's hypotheses."""
    return _normaliser(goal.showing(TRUE), lazily)


@lru_cache(maxsize=32)
def _normaliser(goal: Goal, lazily: bool) -> Normaliser:
    return Normaliser(Place(goal), lazily)


def plain_type(kind: Type) -> Type:
    """The type of a name's value at one outcome."""
    if isinstance(kind, RandomType):
        return kind.base
    return SCALAR_TYPES["integer" if kind.sort == INT else "real"] if kind.is_random else kind


def _at_an_outcome(hypothesis: Term) -> Term:
    """What a hypothesis says at almost every outcome. Only countably many statements are opened together."""
    if hypothesis.op == "surely":
        return _at_an_outcome(hypothesis.body)
    if hypothesis.op == "in_law":
        if hypothesis.body.op != "drawn":
            return TRUE
        _, entry, law = hypothesis.body.args
        return unfold(LAWS[law.data].support(entry, *law.args))
    if hypothesis.op in ("and", "or"):
        parts = [_at_an_outcome(part) for part in hypothesis.args]
        return conjunction(*parts) if hypothesis.op == "and" else TRUE if TRUE in parts else disjunction(*parts)
    if hypothesis.op == "all" and hypothesis.index.sort == INT:
        each = conjuncts(_at_an_outcome(hypothesis.body))
        return conjunction(*(rebuild(hypothesis, (*hypothesis.args[:3], part)) for part in each))
    return hypothesis


def _is_nonnegative(term: Term) -> bool:
    """Whether a term is a product of squares, indicators and functions that are never negative."""
    if term.op == "pow" and term.exponent.op == "num" and term.exponent.value % 2 == 0:
        return True
    if term.op == "mul":
        return all(map(_is_nonnegative, term.args))
    if term.op == "matmul":
        return term.args[0].op == "transpose" and term.args[0].operand is term.args[1]
    return is_indicator(term) or (term.op in OPERATORS and -1 not in OPERATORS[term.op].sign)


def is_named_mean(term: Term) -> bool:
    """Whether a name or an entry in a subgoal of `by_normal_form` stands for an expectation."""
    return term.op in ("var", "at") and term.name.startswith("{")


def _added_up(hypothesis: Term, place: Place) -> list[Term]:
    """A bound on an expectation at each index of some ranges, summed over those ranges."""
    if hypothesis.op != "all" or not is_counted(hypothesis) or not has_chance(hypothesis):
        return []
    inner, loop = place.inside(hypothesis)
    bounds = _added_up(loop.body, inner) or [loop.body]
    if bounds[0].op != "le" or not bounds[0].left.is_scalar or not place.is_fixed(hypothesis):
        return []
    return [le(*(summed(binder("sum", loop.index, *loop.ends, side), place) for side in bounds[0].args))]


def _shift(term: Term, index: Term) -> int:
    """How far ahead of an index the first entry in a term is read."""
    gaps = (constant_gap(part.args[0], index) for part in subterms(term) if part.op == "at")
    return next((gap for gap in gaps if gap is not None), 0)


def type_for(term: Term) -> Type:
    """That of a new name that stands for a term."""
    if term.is_matrix:
        sizes = term.shape[:1] if term.shape[1] is ONE else term.shape
        return Type(
            f"{'vector' if len(sizes) == 1 else 'matrix'}({', '.join(map(str, sizes))})", term.sort, sizes=sizes
        )
    if term.op not in MEANS or not _is_nonnegative(parts_of(term)[0]):
        return SCALAR_TYPES["real"]
    body = product_of(parts_of(term)[0])
    is_probability = body.coefficient == 1 and all(is_indicator(chain[0]) for chain in body.chains)
    return Type("[0, 1]", REAL, ZERO, ONE) if is_probability else SCALAR_TYPES["nonneg"]


@record
class _Family:
    """A declared sequence whose entry at any indices is the value of a term there; or a function with such values."""

    declaration: Declaration
    variables: tuple[Term, ...]
    pattern: Term

    @property
    def is_a_function(self) -> bool:
        return isinstance(self.declaration.type, Map)

    def at(self, *arguments: Term) -> Term:
        own = self.declaration
        return apply("value", own.term(), *arguments) if self.is_a_function else own.term(*arguments)


class _Names:
    """A new name for each term that looks at all outcomes. Terms that differ only in their indices share a sequence."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.families = goal, list[_Family]()

    def named(self, term: Term, loops: Loops = ()) -> Term:
        if not has_chance(term):
            return term
        if term.op in CHANCE:
            name = self._name(term, loops)
            return lt(0, name) if term.sort == BOOL else name
        if not term.is_binder:
            return rebuild(term, [self.named(arg, loops) for arg in term.args])
        _, term = self._place(loops).inside(term)
        ends = [self.named(end, loops) for end in term.ends]
        return rebuild(term, (term.index, *ends, self.named(term.body, (*loops, (term.index, ends[0], ends[1])))))

    def _place(self, loops: Loops) -> Place:
        return Place(self.goal, frozenset(index.name for index, _, _ in loops))

    def _name(self, term: Term, loops: Loops) -> Term:
        if term.op == "Egiven" and (constant := frozen(term, self._place(loops))):
            blanks = tuple((blank, MINUS_OO, OO) for blank in constant.values)
            return substitute(self._name(constant.mean, (*loops, *blanks)), constant.values)
        for family in self.families:
            values = self._place(loops).match(Fact(family.variables, TRUE, TRUE), family.pattern, term)
            if values is not None and (family.is_a_function or not _has_a_parameter(term, loops)):
                return family.at(*(values[variable] for variable in family.variables))
        used = [loop for loop in loops if loop[0].name in term.free]
        if term.op == "E" and _has_a_parameter(term, loops):
            return self._function(term, tuple(index for index, _, _ in used))
        return self._sequence(term, tuple(used), loops)

    def _sequence(self, term: Term, used: Loops, loops: Loops) -> Term:
        require(len(used) <= 3 and all(index.sort == INT for index, _, _ in used), "an expectation cannot be named")
        shifts = {index: _shift(term, index) for index, _, _ in used}
        pattern = tidied(substitute(term, {index: index - shift for index, shift in shifts.items()}))
        taken = self.goal.scope.names.union(family.declaration.name for family in self.families)
        ranges = tuple(self._range(first + shifts[index], last + shifts[index], loops) for index, first, last in used)
        declaration = Declaration(fresh_name(f"{{{pattern}}}", taken), type_for(term), ranges)
        self.families.append(_Family(declaration, tuple(shifts), pattern))
        return declaration.term(*(collected(index + shift) for index, shift in shifts.items()))

    def _function(self, expectation: Term, variables: tuple[Term, ...]) -> Term:
        values, domains = type_for(expectation), tuple(type_of_sort(x.sort) for x in variables)
        sizes = tuple(size for kind in (*domains, values) for size in kind.sizes)
        sort = Sort("map", tuple(x.sort for x in variables), values.sort)
        taken = self.goal.scope.names.union(family.declaration.name for family in self.families)
        kind = Map("a function", sort, sizes=sizes, domains=domains, values=values)
        self.families.append(
            _Family(Declaration(fresh_name(f"{{{expectation}}}", taken), kind), variables, expectation)
        )
        return self.families[-1].at(*variables)

    def with_functions_first(self, terms: list[Term]) -> None:
        """Name the expectations that have a parameter, so that one at a single value of it gets the same name."""
        for term in filter(_may_need_a_function, terms):
            with suppress(Refused):
                self.named(term)
        self.families = [family for family in self.families if family.is_a_function]

    def _range(self, first: Term, last: Term, loops: Loops) -> tuple[Term, Term]:
        """Any range is sound, since a family's type holds at all indices. This one holds those that are read."""
        for index, low, high in reversed(loops):
            first, last = (
                (substitute(first, {index: low}), substitute(last, {index: high})) if high is not OO else (ONE, ONE)
            )
        is_plain = first.sort == last.sort == INT and (first.free | last.free) <= self.goal.scope.declared.keys()
        return (
            (collected(first - 1), collected(last + 1))
            if is_plain and not self.goal.scope.is_random(first, last)
            else (ONE, ONE)
        )

    def rule(self, rule: Rule) -> Rule:
        """A name is always defined, so the rule keeps the side conditions of its expectations as a proviso."""
        if not has_chance(rule.body):
            return rule
        loops = tuple((index, *ends) for index, ends in zip(rule.indices, rule.ranges))
        place = Place(self.goal).inside_rule(rule)
        duties = [duty for duty in conjuncts(unfold(defined(rule.body, self.goal.scope))) if not _is_plain(duty, place)]
        body = apply("provided", conjunction(*duties), rule.body) if duties else rule.body
        return replace(rule, body=self.named(body, loops))


def _has_a_parameter(term: Term, loops: Loops) -> bool:
    """Whether a term reads a bound variable that is not an index in a range."""
    return any(x.name in term.free and (x.sort != INT or low is MINUS_OO) for x, low, _ in loops)


def _may_need_a_function(term: Term) -> bool:
    parts = filter(has_chance, subterms(term))
    return any(averaged_draws(part) or (part.is_binder and part.index.sort != INT) for part in parts)


def _is_plain(duty: Term, place: Place) -> bool:
    """Whether a side condition plainly holds almost surely."""
    if duty.op in ("surely", "and"):
        return all(_is_plain(part, place) for part in duty.args)
    if duty.op == "all" and is_counted(duty):
        inner, loop = place.inside(duty)
        return _is_plain(loop.body, inner)
    if duty.op == "not" and duty.operand.op == "eq" and duty.operand.right is ZERO:
        return place.is_nonzero(duty.operand.left)
    return place.is_fixed(duty) and place.holds(duty)


def by_normal_form(goal: Goal, lazily: bool = False) -> Reduction:
    """A statement that is not random, or that holds almost surely, from its normal form at a typical outcome.

    The subgoal has no random name. Each expectation in it is a new name, about which only its sign is known.
    """
    form, scope = normaliser(goal, lazily), goal.scope
    require(form.top.is_fixed(goal.conclusion), "the conclusion speaks of one outcome")
    form.restart()
    asked = form.term(goal.conclusion.body if goal.conclusion.op == "surely" else goal.conclusion, form.top)
    given = [unfold(d.condition) for d in scope.declarations if fixed_law(d.type)]
    for hypothesis in filter(form.top.is_fixed, goal.hypotheses):
        with suppress(Refused):
            given += conjuncts(form.term(_at_an_outcome(hypothesis), form.top))
    given += [total for hypothesis in given for total in _added_up(hypothesis, form.top)]
    names, hypotheses = _Names(goal), {}
    names.with_functions_first([*given, asked])
    for hypothesis in sorted(given, key=lambda term: term.op != "all"):
        with suppress(Refused):
            hypotheses[hypothesis] = tidied(names.named(hypothesis))
    conclusion = tidied(names.named(asked))
    sequences = tuple(replace(s, rules=tuple(map(names.rule, s.rules))) for s in scope.sequences)
    declarations = [replace(d, type=plain_type(d.type)) for d in scope.declarations]
    plain = Scope((*declarations, *(family.declaration for family in names.families)), sequences)
    subgoal = Goal(plain, (), conclusion).assuming(*(hypotheses[h] for h in given if h in hypotheses))
    parts = [f"E({part})" for part in form.assumed_parts()][:MOST_LISTED]
    caveats = [Caveat(f"These expectations are taken to be finite: {', '.join(parts)}.")] if parts else []
    namings = [Naming(family.declaration.term(*family.variables), family.pattern) for family in names.families]
    return Reduction(goal, (subgoal,), "expectations" if has_chance(goal.conclusion) else "", (*namings, *caveats))
