"""The kernel's terms in the user's own names: recursions, `def`s and derived operators are folded up again."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symgame.core.claim import Claim
from symgame.core.commutative import summands
from symgame.core.matching import match
from symgame.core.normal import apart, bare, bound_names, tidy_indices, unfold
from symgame.core.terms import (
    CHANCE,
    INT,
    ONE,
    OO,
    OPERATORS,
    TRUE,
    ZERO,
    Term,
    add,
    apply,
    at,
    body_at,
    conjuncts,
    eq,
    hidden_name,
    le,
    named,
    range_of,
    rebuild,
    substitute,
    subterms,
    var,
)
from symgame.core.types import Subset
from symgame.errors import ShapeError
from symgame.explanation.places import INDICES
from symgame.explanation.tidying import tidy, with_leading_sign
from symgame.kernel.convexity import interpolation
from symgame.kernel.indices import Known, known

MOST_MATCHES = 4  # of one pattern that are tried on one term
DIVERGENCES = ("bregman", "kl")  # which a proof takes between other points than the claim does
NOT_FOLDED = frozenset({"ge", "gt", "ne", "loewner_ge", "implies", "dot", "proj", "member", "subgrad", "ind"})


class Abbreviation(NamedTuple):
    """`short` stands for `meaning` at all values of the `variables` that meet the `condition`."""

    short: Term
    meaning: Term
    variables: tuple[Term, ...]
    condition: Term = TRUE

    def of(self, term: Term, is_known: Known, claim: Claim) -> Iterator[Term]:
        names = [variable.name for variable in self.variables]
        if (term.op, term.sort.kind == "bool") != (self.meaning.op, self.meaning.sort.kind == "bool"):
            return
        if not self.meaning.free - set(names) <= term.free:
            return
        has_mean = any(part.op in CHANCE for part in subterms(self.meaning))
        for found in islice(match(self.meaning, term, names), MOST_MATCHES):
            values = {x: value for x in self.variables if isinstance(value := found.get(x.name), Term)}
            if len(values) < len(names) or (has_mean and claim.scope.is_random(*values.values())):
                continue
            if is_known(tidy_indices(substitute(self.condition, values))):
                yield tidy_indices(substitute(self.short, values))


class Speller:
    """Rewrites statements in the names of one claim."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.goal = claim, claim.goal()
        statements = (statement.term for statement in (*claim.givens, *claim.steps))
        written = list(subterms(*statements, *claim.written, *(hint.condition for hint in claim.hints)))
        self.entries = list(_entries(claim))
        self.definitions = [found for part in reversed(written) if (found := _definition(part, claim))]
        self.taken = claim.scope.names | {part.name for part in written if part.op == "def"}
        self.indices = frozenset(part.index.name for part in written if part.is_binder)
        self.writes_dots = not any(part.op == "transpose" for part in written) or any(p.op == "dot" for p in written)

    def spelled(self, term: Term, conditions: tuple[Term, ...] = ()) -> Term:
        """A term that is equal to this one where the claim's hypotheses and these conditions hold."""
        term = apart(self._without_potentials(bare(term)), self.taken)
        facts = (*self.goal.types, *self.goal.hypotheses, *conditions)
        term = self._in_notation(tidy(self._with_definitions(self._with_entries(term, facts))))
        return self._with_plain_indices(term, self.taken | term.free)

    def _with_plain_indices(self, term: Term, outer: frozenset[str]) -> Term:
        """A single letter for each bound variable that a prover has named, such as `t_1`."""
        if term.op == "def" or not bound_names(term):
            return term
        if term.is_binder:
            name, taken = term.index.name, outer | bound_names(term)
            if len(name) > 1 and name not in self.indices:
                letters = (name.partition("_")[0] if "_" in name else "", *(INDICES if term.index.sort == INT else ""))
                name = next((letter for letter in letters if letter and letter not in taken), name)
            index, outer = var(name, term.index.sort), outer | {name}
            term = rebuild(term, (index, term.low, term.high, substitute(term.body, {term.index: index})))
        return rebuild(term, [self._with_plain_indices(arg, outer) for arg in term.args])

    def _with_entries(self, term: Term, facts: tuple[Term, ...]) -> Term:
        """From the inside out, since the rule of one sequence may read another."""
        if not self.entries or not term.args or term.op == "at":
            return term
        if term.op == "add" and (whole := _with_last_term_inside(term, Known(facts))):
            return self._with_entries(whole, facts)
        args = [self._with_entries(arg, facts) for arg in (term.args[:3] if term.is_binder else term.args)]
        if term.is_binder:
            args.append(self._with_entries(term.body, (*facts, *conjuncts(range_of(term)))))
        term = rebuild(term, args)
        return self._folded(term, self.entries, Known(facts)) or self._with_first_summands_folded(term, Known(facts))

    def _with_first_summands_folded(self, term: Term, is_known: Known) -> Term:
        """`x[t + 1] - u` for `x[t] - eta*g[t] - u`."""
        for k in range(len(term.args) - 1, 1, -1) if term.op == "add" else ():
            if short := self._folded(add(*term.args[:k]), self.entries, is_known):
                return add(short, *term.args[k:])
        return term

    def _with_definitions(self, term: Term) -> Term:
        """From the outside in, so that the longest definition wins."""
        if short := self._folded(term, self.definitions, Known(())):
            return rebuild(short, list(map(self._with_definitions, short.args))) if short.op in DIVERGENCES else short
        return rebuild(term, [self._with_definitions(arg) for arg in term.args])

    def _folded(self, term: Term, abbreviations: list[Abbreviation], is_known: Known) -> Term | None:
        try:
            found = [short for each in abbreviations for short in each.of(term, is_known, self.claim)]
        except ShapeError:
            return None
        return min(
            (short for short in found if len(str(short)) <= len(str(term))), key=lambda t: len(str(t)), default=None
        )

    def is_an_indicator(self, term: Term) -> bool:
        """The kernel keeps a subset as a sequence of zeros and ones. Users cannot write its entries."""
        declared = self.claim.scope.declared.get(term.name) if term.op == "at" else None
        return declared is not None and isinstance(declared.type, Subset) and len(term.args) == len(declared.ranges)

    def _structure(self, f: Term) -> str:
        declared = self.claim.scope.declared.get(f.name) if f.op in ("var", "at") else None
        return getattr(declared.type, "structure", "") if declared else ""

    def _without_potentials(self, term: Term) -> Term:
        """The kernel keeps a convex set as the function whose gradient is the projection. Users cannot write that."""
        if term.op == "le":
            calls = [part for part in subterms(term) if part.op == "call" and self._structure(part.args[0]) == "set"]
            for region, x, y in ((*a.args, b.args[1]) for a in calls for b in calls if a is not b):
                if term is interpolation(self.goal, region, x, y)[-1]:
                    nearest, other = self._projection(region, x), self._projection(region, y)
                    return le(ZERO, (x - nearest).T * (nearest - other))
        term = rebuild(term, [self._without_potentials(arg) for arg in term.args])
        if term.op == "call" and self._structure(term.args[0]) == "set":
            nearest = self._projection(*term.args)
            return term.args[1].T * nearest - apply("norm", nearest, 2) ** 2 / 2
        return term

    def _projection(self, region: Term, x: Term) -> Term:
        nearest = apply("grad", region, x)
        return x if eq(nearest, x) in self.goal.hypotheses else nearest

    def as_typed(self, term: Term) -> Term:
        """A term of the user's own. Only `for t in S` has lost its spelling in the reader."""
        if term.op == "eq" and self.is_an_indicator(term.left):
            return self._with_a_word(term) or term
        return term if term.op == "def" else rebuild(term, [self.as_typed(arg) for arg in term.args])

    def _with_a_word(self, term: Term) -> Term | None:
        """`Pr` for the mean of an indicator, `member` for an entry of a subset, and a size K for what equals it."""
        if term.op == "sum" and term.body is term.low is ONE and known(self.goal)(le(ZERO, term.high)):
            return term.high
        if term.op == "E" and term.body.op == "ind":
            return named("Pr", term, term.body.operand)
        if term.op == "eq" and self.is_an_indicator(term.left) and term.right is ONE:
            *outer, element = term.left.args
            subset = at(term.left.name, INT, *outer) if outer else var(term.left.name, INT)
            return named("member", term, element, subset)
        if term.op == "max" and len(term.args) == 2 and term.args[0] is ZERO and known(self.goal)(le(*term.args)):
            return term.args[1]
        return None

    def _in_notation(self, term: Term) -> Term:
        """With `proj`, `member`, `subgrad` and `dot` where the kernel has a gradient or a product."""
        if term.op == "def":
            return rebuild(term, (term.args[0], *map(self._in_notation, term.args[1:])))
        term = rebuild(term, [self._in_notation(arg) for arg in term.args])
        if short := self._with_a_word(term):
            return short
        if term.op == "neg":
            return with_leading_sign(term)
        if term.op == "grad" and (word := {"set": "proj", "nonsmooth": "subgrad"}.get(self._structure(term.args[0]))):
            return apply(word, *term.args)
        if term.op == "eq" and term.left.op == "proj" and term.left.args[1] is term.right:
            return apply("member", term.right, term.left.args[0])
        is_inner_product = term.op == "matmul" and term.args[0].op == "transpose" and term.shape == (ONE, ONE)
        return apply("dot", term.args[0].operand, term.args[1]) if is_inner_product and self.writes_dots else term


def _with_last_term_inside(total: Term, is_known: Known) -> Term | None:
    """Induction takes the last term out of a sum. This puts it back, so that the sum can have its name again."""
    parts = summands(total)
    for fold in (part for part in parts if part.op == "sum" and part.high is not OO):
        high = tidy(fold.high + 1)
        if (last := tidy_indices(body_at(fold, high))) in parts and is_known(le(fold.low, high)):
            parts.remove(last)
            parts[parts.index(fold)] = rebuild(fold, (fold.index, fold.low, high, fold.body))
            return add(*parts)
    return None


def _entries(claim: Claim) -> Iterator[Abbreviation]:
    for sequence in claim.scope.sequences:
        for rule in sequence.rules:
            if rule.body.args and rule.body.op != "at":
                starts = {index: ends[0] for index, ends in zip(rule.indices, rule.ranges) if ends[0] is ends[1]}
                indices = [starts.get(index, index) for index in rule.indices]
                variables = tuple(index for index in rule.indices if index not in starts)
                yield Abbreviation(sequence.term(*indices), bare(rule.body), variables, rule.covers(*indices))


def _definition(part: Term, claim: Claim) -> Abbreviation | None:
    """A use of a `def` or of a derived operator, at any values of the indices that it stands under."""
    is_derived = part.op in OPERATORS and OPERATORS[part.op].means and part.op not in NOT_FOLDED
    if not (part.op == "def" or is_derived):
        return None
    if part.op in DIVERGENCES:
        points = (var(hidden_name(name), point.sort) for name, point in zip("xy", part.args[-2:]))
        part = rebuild(part, (*part.args[:-2], *points))
    meaning = bare(unfold(part))
    if not meaning.args or meaning.op == "at" or (meaning.op == part.op != "def"):
        return None
    indices = part.free - claim.scope.names
    return Abbreviation(part, meaning, tuple(x for x in subterms(part) if x.op == "var" and x.name in indices))
