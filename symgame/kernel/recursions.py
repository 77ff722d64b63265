"""The rules that define sequences: a declared one by its given equations, a new one, and a defined one anew."""

from __future__ import annotations

from collections.abc import Mapping
from collections.abc import Sequence as Hypotheses
from dataclasses import replace

from symgame.core.claim import Goal
from symgame.core.duties import every_entry_defined, in_full
from symgame.core.normal import bound_names, collected, linear_form, tidy_index, tidy_indices, unfold
from symgame.core.remarks import Naming
from symgame.core.scope import Declaration, Rule, Scope, Sequence
from symgame.core.terms import (
    INT,
    Term,
    apply,
    conjunction,
    eq,
    for_indices,
    fresh_indices,
    le,
    names_in,
    num,
    substitute,
)
from symgame.kernel.congruence import entries_at, inside, is_well_founded
from symgame.kernel.indices import known
from symgame.kernel.logic import fits, well_formed
from symgame.kernel.theorem import Reduction, require


def as_rule(equation: Term, name: str) -> Rule | None:
    """`x[k] = value`, or `x[t + c, i] = value` for each t and i of fixed ranges, as a rule for x."""
    loops, body = _fixed_loops(equation)
    if body.op != "eq" or body.left.op != "at" or body.left.name != name or any(k.sort != INT for k in body.left.args):
        return None
    indices = fresh_indices(len(body.left.args), names_in(equation) | bound_names(equation))
    ranges, values = [], {}
    for t, index in zip(indices, body.left.args):
        moving = [s for s in loops if s.name in index.free]
        if not moving:
            ranges.append((index, index))
            continue
        (s, *others), lead = moving, linear_form(index - moving[0])
        if others or s in values or not lead.keys() <= {None}:
            return None
        shift = num(lead.get(None, 0))
        ranges.append((collected(loops[s][0] + shift), collected(loops[s][1] + shift)))
        values[s] = collected(t - shift)
    if len(values) < len(loops):
        return None
    return Rule(indices, tuple(ranges), tidy_indices(substitute(body.right, values)))


def _fixed_loops(condition: Term) -> tuple[dict[Term, tuple[Term, Term]], Term]:
    """The leading quantifiers that hide no name and whose ranges read no other, and what stands under them."""
    loops, body = dict[Term, tuple[Term, Term]](), condition
    while body.op == "all" and not body.data and all(part.sort == INT for part in body.args[:3]):
        if body.index in loops or body.index.name in condition.free or not names_in(*body.ends) <= condition.free:
            break
        loops[body.index], body = body.ends, body.body
    return loops, body


def by_recursion(goal: Goal, name: str, equations: Hypotheses[Term]) -> Reduction:
    """The goal with a defined sequence in place of a declared one, where some hypotheses are its rules.

    The first subgoal is that the rules define every declared entry and no other. It may use no hypothesis about the
    sequence. The two then have the same entries, by induction along the rules.
    """
    scope, declaration = goal.scope, goal.scope.declared.get(name)
    require(declaration and declaration.ranges and not scope.random, "expected a plain declared sequence")
    assert declaration
    require(equations and set(equations) <= set(goal.hypotheses), "a rule is not a hypothesis")
    rules = tuple(filter(None, (as_rule(equation, name) for equation in equations)))
    require(len(rules) == len(equations), "a hypothesis does not give entries of the sequence")
    indices = fresh_indices(len(declaration.ranges), scope.names)
    require(all(end.sort == INT for ends in declaration.ranges for end in ends), "the sequence has no last entry")
    require(all(fits(rule.body, declaration.term(*indices)) for rule in rules), "a value is not of the sequence's sort")
    ends = [end for rule in rules for pair in rule.ranges for end in pair]
    parameters = [term for other in scope.declarations for term in other.parameters]
    require(name not in scope.depends(names_in(*parameters, *ends)), "a type or a range depends on the sequence")
    others = tuple(other for other in scope.declarations if other is not declaration)
    defining = Scope(others, (*scope.sequences, Sequence(name, declaration.type.sort, rules))).apart()
    is_defined = for_indices(indices, declaration.ranges, apply("defined", declaration.term(*indices)))
    duties = Goal(defining, _apart_from({name}, goal), unfold(conjunction(_are_inside(rules, declaration), is_defined)))
    rest = replace(goal, scope=defining, hypotheses=tuple(h for h in goal.hypotheses if h not in equations))
    return Reduction(goal, (duties, rest.assuming(is_defined, unfold(declaration.condition))))


def _are_inside(rules: tuple[Rule, ...], declaration: Declaration) -> Term:
    pairs = (pair for rule in rules for pair in zip(rule.ranges, declaration.ranges))
    return conjunction(*(conjunction(le(first, low), le(high, last)) for (low, high), (first, last) in pairs))


def _apart_from(names: set[str], goal: Goal) -> tuple[Term, ...]:
    return tuple(h for h in goal.hypotheses if names.isdisjoint(goal.scope.depends(h.free)))


def with_start(goal: Goal, name: str, start: str) -> Reduction:
    """A new name of the same type for the first entry, or the first row, of a declared sequence."""
    declaration = goal.scope.declared.get(name)
    require(declaration and declaration.ranges and not goal.scope.random, "expected a plain declared sequence")
    assert declaration
    (first, last), *others = declaration.ranges
    require(start not in goal.scope.names, "the name is taken")
    require(first.sort == INT and known(goal)(le(first, last)), "the sequence may have no entry")
    new = Declaration(start, declaration.type, tuple(others))
    indices = fresh_indices(len(others), goal.scope.names | {start})
    naming = Naming(new.term(*indices), declaration.term(first, *indices))
    wider = replace(goal, scope=goal.scope.declaring(new).apart())
    rest = wider.assuming(for_indices(indices, new.ranges, eq(naming.meaning, naming.name)))
    return Reduction(goal, (rest,), detail=(naming,))


def with_sequence(goal: Goal, sequence: Sequence, meaning: Term) -> Reduction:
    """A new defined sequence. Only explanations read its `meaning`, which is in the indices of its first rule."""
    require(sequence.name not in goal.scope.names and not goal.scope.random, "expected a new name, and no random one")
    require(len({len(rule.indices) for rule in sequence.rules}) == 1, "the rules have different indices")
    wider = replace(goal, scope=replace(goal.scope, sequences=(*goal.scope.sequences, sequence)).apart())
    for rule in wider.scope.sequences[-1].rules:
        ends = [end for pair in rule.ranges for end in pair]
        require(len(set(rule.indices)) == len(rule.indices) == len(rule.ranges) > 0, "expected a range for each index")
        require(all(index.op == "var" for index in rule.indices), "an index is not a variable")
        require(all(x.sort == INT for x in (*rule.indices, *ends)), "expected whole numbers")
        require(fits(rule.body, sequence.term()) and rule.body is unfold(rule.body), "a value is of another sort")
        well_formed(goal, *ends)
        well_formed(wider, rule.body, new=rule.indices)
    return Reduction(goal, (wider,), detail=(Naming(sequence.term(*sequence.rules[0].indices), meaning),))


def by_extending(goal: Goal, name: str) -> Reduction:
    """The goal with one more round in the last rule of a sequence, where nothing reads past the old last round."""
    scope = goal.scope.apart()
    require(name in scope.recursions and not scope.random, "expected a defined sequence, and no random name")
    require(name not in scope.depends(scope.in_types | scope.range_names), "a type or a range reads the sequence")
    *others, rule = scope.recursions[name].rules
    (first, last), *more = rule.ranges
    require(last.sort == INT and last.free <= scope.names, "the rule has no last round")
    top = Goal(scope, (), goal.conclusion)
    places = [(r.body, inside(r, top)) for s in scope.sequences for r in s.rules]
    places += [(term, top) for term in (goal.conclusion, *goal.hypotheses)]
    for entry, place in (found for pair in places for found in entries_at(*pair)):
        require(entry.name != name or known(place)(le(entry.indices[0], last)), "a later entry may be read")
    longer = replace(rule, ranges=((first, tidy_index(last + 1)), *more))
    sequences = (replace(s, rules=(*others, longer)) if s.name == name else s for s in scope.sequences)
    return Reduction(goal, (replace(goal, scope=replace(scope, sequences=tuple(sequences))),))


def by_redefining(goal: Goal, bodies: Mapping[Rule, Term]) -> Reduction:
    """The goal with other bodies in some rules.

    The first subgoal is that the new sequences are defined and satisfy the old rules. It may use no hypothesis about
    a sequence. The old rules must be well founded, so that no other sequences satisfy them.
    """
    old = goal.scope
    require(not old.random and old == old.apart() and is_well_founded(old), "an old rule may go round in a circle")
    require(old.recursions.keys().isdisjoint(old.in_types | old.range_names), "a type or a range reads a sequence")
    for rule, body in bodies.items():
        well_formed(goal, body, new=rule.indices)
        require(fits(body, rule.body), "a value is not of the sequence's sort")
    sequences = (
        replace(s, rules=tuple(replace(rule, body=unfold(bodies.get(rule, rule.body))) for rule in s.rules))
        for s in old.sequences
    )
    new = replace(old, sequences=tuple(sequences)).apart()
    conditions = [every_entry_defined(s.name, new) for s in old.sequences if not bodies.keys().isdisjoint(s.rules)]
    for rule in (rule for s in old.sequences for rule in s.rules if rule in bodies):
        conditions.append(for_indices(rule.indices, rule.ranges, in_full(eq(rule.body, unfold(bodies[rule])), new)))
    same = Goal(new, _apart_from(set(old.recursions), goal), unfold(conjunction(*conditions)))
    return Reduction(goal, (same, replace(goal, scope=new)))
