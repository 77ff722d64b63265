"""A name or a sequence that hypotheses fix by equations is read as if it had a `def`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symgame.core.claim import Goal
from symgame.core.normal import unfold
from symgame.core.scope import Declaration, Rule
from symgame.core.terms import INT, Term, apply, eq, fresh_name, mul
from symgame.kernel import indices, logic
from symgame.kernel.indices import key
from symgame.kernel.recursions import as_rule, by_recursion, with_start
from symgame.provers.restating.abbreviations import written_out
from symgame.provers.restating.rewriting import claim_of, is_read, plainly, rewritten, without
from symgame.provers.sums.lemmas import by_assumption
from symgame.provers.sums.reading import distance, folds, is_square
from symgame.tactics import FAILURES, Proof, only


def with_given_sequences_defined(proof: Proof) -> Proof:
    """A formula for every entry is written out, and then each start and step are the rules of a recursion."""
    for restate in (_with_formula_written_out, _as_a_recursion):
        for declaration in proof.goal.scope.declarations:
            rules = {h: rule for h in proof.goal.hypotheses if (rule := as_rule(h, declaration.name))}
            with suppress(*FAILURES):
                proof = restate(proof, declaration, rules) if rules else proof
    return proof


def _with_formula_written_out(proof: Proof, declaration: Declaration, rules: dict[Term, Rule]) -> Proof:
    name = declaration.name
    for rule in rules.values():
        if rule.is_step and name not in rule.free and _lag(rule, declaration) == (0, 0):
            return written_out(_with_its_type(proof, declaration), name, rule) or proof
    return proof


def _with_its_type(proof: Proof, declaration: Declaration) -> Proof:
    return proof.have(unfold(declaration.condition), lambda goal, _: logic.by_assumption(goal).conclude())


def _lag(rule: Rule, declaration: Declaration) -> tuple[int | None, ...]:
    """How many entries a rule leaves out at the start and at the end of the first index."""
    (low, high), (first, last) = rule.ranges[0], declaration.ranges[0]
    return distance(low, first), distance(last, high)


def _as_a_recursion(proof: Proof, declaration: Declaration, rules: dict[Term, Rule]) -> Proof:
    name, steps = declaration.name, [rule for rule in rules.values() if rule.is_step]
    if len(steps) != 1:
        return proof
    lag = _lag(steps[0], declaration)
    if len(rules) == 1 and lag == (1, 0):
        start = fresh_name(f"{name}{declaration.ranges[0][0]}".replace("-", "_"), proof.goal.scope.names)
        proof = proof.by(with_start, name, start)
        equations = [proof.goal.hypotheses[-1], *rules]
    elif None not in lag and sum(filter(None, lag)) == len(rules) - 1 > 0:
        equations = sorted(rules, key=lambda h: rules[h].is_step)
    else:
        return proof
    return proof.apply(by_recursion(proof.goal, name, equations))


def with_starts_by_name(proof: Proof) -> Proof:
    """The value of a recursion's first entry stands for that entry."""
    starts = {s.name: [rule for rule in s.rules if not rule.is_step] for s in proof.goal.scope.sequences}

    def guess(term: Term, place: Goal) -> Term:
        for rule in starts.get(term.name, ()) if term.op == "at" else ():
            if term.indices[0] is rule.ranges[0][0] and rule.body.op in ("var", "at") and rule.body.name not in starts:
                return rule.value(*term.indices)
        return term

    return rewritten(proof, guess, plainly)


def without_named_values(proof: Proof) -> Proof:
    """A name that an equation fixes gives way to its value."""
    done: set[str] = set()
    while found := next((x for x in _solutions(proof.goal) if x.left.name not in done), None):
        name, value = found.args
        done.add(name.name)
        with suppress(*FAILURES):
            known = _with_its_type(proof, proof.goal.scope.declared[name.name]).have(found, only("scalar", "matrix"))
            known = rewritten(known, partial(_substituted, {name: value}), by_assumption)
            if not is_read(name.name, known.goal):
                proof = without(known.keeping(lambda h: not _is_trivial(h)), name.name)
    return proof


def _substituted(values: dict[Term, Term], term: Term, place: Goal) -> Term:
    return values.get(term, term)


def _is_a_step_size(term: Term, goal: Goal) -> bool:
    """Whether it is a name that a rule or a sum of the claim reads."""
    inner = (rule.body for sequence in goal.scope.sequences for rule in sequence.rules)
    return term.op == "var" and any(term.name in x.free for x in (*inner, *folds(claim_of(goal))))


def _is_trivial(condition: Term) -> bool:
    return condition.op == "eq" and key(condition.left) is key(condition.right)


def _solutions(goal: Goal) -> Iterator[Term]:
    """Each equation, solved for a step size that is a factor of one of its sides, or for a name that is one."""
    sides = [pair for h in goal.hypotheses if h.op == "eq" for pair in (h.args, h.args[::-1])]
    solved = [found for side, value in sides for found in _for_step_sizes(side, value, goal)]
    for name, value in (*solved, *(pair for pair in sides if pair[1].op != "at")):
        is_free = name.op == "var" and name.name not in goal.scope.in_types | goal.scope.range_names
        if is_free and name.name not in indices.names_used(goal, value) and (name.sort != INT or value.sort == INT):
            yield eq(name, value)


def _for_step_sizes(side: Term, value: Term, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Those that the claim does not have come first."""
    if is_square(side) and _is_a_step_size(side.base, goal):
        yield side.base, apply("sqrt", value)
    sizes = [x for x in side.args if _is_a_step_size(x, goal) and x.sort != INT] if side.op == "mul" else []
    for size in sorted(sizes, key=lambda x: x.name in claim_of(goal).free):
        yield size, value / mul(*(other for other in side.args if other is not size))
