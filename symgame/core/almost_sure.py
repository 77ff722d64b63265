"""What a claim about chance takes for granted and asks: statements hold almost surely, and expectations are finite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from symgame.core.chance import MEANS, TRIVIAL, fixed_law, in_law, needs_a_space, parts_of, surely, timing_of
from symgame.core.duties import is_limit
from symgame.core.laws import LAWS
from symgame.core.normal import unfold
from symgame.core.scope import Scope
from symgame.core.terms import (
    CHANCE,
    INT,
    OO,
    TRUE,
    Term,
    binder,
    conjunction,
    conjuncts,
    forall,
    implication,
    negation,
    rebuild,
    subterms,
)
from symgame.core.timing import timing


def almost_surely(condition: Term, scope: Scope) -> Term:
    """That a condition has probability 1, at each value of the closing `for`s."""
    clock = timing(scope)
    if clock.is_fixed(unfold(condition)):
        return condition
    if condition.op == "and":
        return conjunction(*(almost_surely(part, scope) for part in condition.args))
    if condition.op == "all" and clock.is_fixed(*map(unfold, condition.ends)):
        return rebuild(condition, (*condition.args[:3], almost_surely(condition.body, scope)))
    return surely(scope, condition)


def picks_outcomes(condition: Term, scope: Scope) -> bool:
    """Whether a hypothesis is random only through draws with fixed laws, which it cannot change."""
    term = unfold(condition)
    names = scope.depends(term.free)
    bodies = [rule.body for name in names & scope.recursions.keys() for rule in scope.recursions[name].rules]
    if any(part.op == "Egiven" for part in subterms(term, *bodies)):
        return False
    return all(timing_of(scope.declared[name].type) == "let" for name in _drawn_outside_means(term, scope))


def _drawn_outside_means(term: Term, scope: Scope) -> set[str]:
    found: set[str] = set()
    waiting = [term]
    while waiting:
        part = waiting.pop()
        if part.op in ("var", "at") and part.name not in found:
            found.add(part.name)
            waiting += (
                [rule.body for rule in scope.recursions[part.name].rules] if part.name in scope.recursions else []
            )
        waiting += () if part.op in CHANCE else part.args
    return found.intersection(scope.random)


def as_hypothesis(condition: Term, scope: Scope) -> Term:
    """A `given`, of which each part holds almost surely unless it picks outcomes."""
    if condition.op == "def" and unfold(condition).op in ("and", "all") and scope.is_random(unfold(condition)):
        return as_hypothesis(condition.args[0], scope)
    if condition.op == "and":
        return rebuild(condition, [as_hypothesis(part, scope) for part in condition.args])
    if condition.op == "all" and timing(scope).is_fixed(*map(unfold, condition.ends)):
        return rebuild(condition, (*condition.args[:3], as_hypothesis(condition.body, scope)))
    return condition if picks_outcomes(condition, scope) else almost_surely(condition, scope)


def infinite_laws(scope: Scope, hypotheses: Sequence[Term]) -> frozenset[str]:
    """The names that have a named law with infinitely many values."""
    laws = [(d.name, law) for d in scope.declarations if (law := fixed_law(d.type))]
    laws += [(part.args[1].name, part.args[2]) for part in subterms(*hypotheses) if part.op == "drawn"]
    return frozenset(name for name, law in laws if not LAWS[law.data].is_finite)


def reads(term: Term, scope: Scope) -> frozenset[str]:
    """The random names that a term reads, inside its expectations and through the rules of sequences too."""
    found: set[str] = set()
    waiting = [term]
    while waiting:
        for name in {part.name for part in subterms(waiting.pop()) if part.op in ("var", "at")} - found:
            found.add(name)
            waiting += [rule.body for rule in scope.recursions[name].rules] if name in scope.recursions else []
    return frozenset(found.intersection(scope.random))


def has_any_law(scope: Scope) -> bool:
    """Whether there are random names, of which no declaration gives a law or an independence."""
    timings = {timing_of(scope.declared[name].type) for name in scope.random}
    return bool(timings) and timings <= {"random", "adapted", "predictable"}


def integrability(term: Term, scope: Scope, is_conditional: bool = False) -> Iterator[Term]:
    """For each expectation that a term or its sequences hold, that it is finite where it is read.

    That of a conditional one is asked of its plain expectation, unless `is_conditional`.
    """
    yield from _integrability(term, scope, is_conditional)
    for name in sorted(_sequences_read(term, scope)):
        for rule in scope.recursions[name].rules:
            for condition in _integrability(rule.body, scope, is_conditional):
                for index, ends in reversed(list(zip(rule.indices, rule.ranges))):
                    condition = forall(index, *ends, condition)
                yield condition


def _sequences_read(term: Term, scope: Scope) -> frozenset[str]:
    return scope.depends(term.free).intersection(scope.recursions)


def _integrability(term: Term, scope: Scope, is_conditional: bool) -> list[Term]:
    inside = partial(_integrability, scope=scope, is_conditional=is_conditional)
    if term.op in MEANS:
        body, field = parts_of(term)
        return [*inside(term.body), in_law(scope, "integrable", field if is_conditional else TRIVIAL, body)]
    if term.is_binder:
        each = [binder("all", term.index, *term.ends, part, term.data) for part in inside(term.body)]
        return [*inside(term.low), *inside(term.high), *each]
    found = []
    for guard, operand in zip(_guards(term), term.args):
        is_fixed = guard is not TRUE and timing(scope).is_fixed(guard)
        found += [implication(guard, part) if is_fixed else part for part in inside(operand)]
    return found


def _guards(term: Term) -> list[Term]:
    """For each operand, the condition under which it is read."""
    if term.op == "ite":
        return [TRUE, term.condition, negation(term.condition)]
    if term.op == "or":
        return [conjunction(*map(negation, term.args[:k])) for k in range(len(term.args))]
    return [TRUE] * len(term.args)


def finiteness(scope: Scope, givens: Sequence[Term], steps: Sequence[Term]) -> Term:
    """The expectations that a claim takes to be finite: those in its givens, and those of its steps over no infinite
    named law."""
    if not needs_a_space(scope, *givens, *steps):
        return TRUE
    infinite = infinite_laws(scope, givens)
    assumed = [part for given in givens for part in integrability(given, scope)]
    assumed += [part for step in steps for part in integrability(step, scope) if not reads(part, scope) & infinite]
    if not infinite and _finite_spaces_suffice(scope, [*givens, *steps]):
        assumed.append(in_law(scope, "all_integrable", TRIVIAL))
    return conjunction(*assumed)


def on_every_space(scope: Scope, hypotheses: Sequence[Term], conclusion: Term) -> list[Term]:
    """Hypotheses under which a theorem holds, without that of a finite space if such spaces suffice for it.

    Thinning at a time needs each expectation finite only given that time, so no more is asked.
    """
    stated = [hypothesis for hypothesis in hypotheses if not _says_finite(hypothesis)]
    is_for_finite_spaces = in_law(scope, "all_integrable", TRIVIAL) in hypotheses
    if not (is_for_finite_spaces and _finite_spaces_suffice(scope, [*stated, conclusion])):
        return list(hypotheses)
    finite = (part for term in (*stated, conclusion) for part in integrability(term, scope, is_conditional=True))
    return [*dict.fromkeys(finite), *stated]


def _says_finite(condition: Term) -> bool:
    """Whether a condition holds on every finite space, since it says only that expectations are finite."""
    if condition.op in ("all", "or") and condition.args:
        return _says_finite(condition.args[-1])
    return condition.op == "in_law" and condition.body.op in ("integrable", "all_integrable")


def _finite_spaces_suffice(scope: Scope, statements: list[Term]) -> bool:
    """Whether a claim is true if it is true on finite spaces, where every expectation is finite.

    By the Richter-Tchakaloff theorem, finitely many outcomes can be kept and weighted so that finitely many finite
    expectations keep their values. Done at each time from the last, this keeps those given the past too. It does not
    keep independence, an equality of laws, or a field of values.
    """
    rules = [rule for sequence in scope.sequences for rule in sequence.rules]
    if any(timing_of(declaration.type) in ("let", "sample", "fresh") for declaration in scope.declarations):
        return False
    if any(last is OO for rule in rules for _, last in rule.ranges):
        return False
    if any(part.op in CHANCE for d in scope.declarations for part in subterms(*d.parameters)):
        return False
    return all(_survives_thinning(part, scope) for part in subterms(*statements, *(rule.body for rule in rules)))


def _survives_thinning(part: Term, scope: Scope) -> bool:
    """A binder may hold only finitely many expectations, so its range must be finite and not random."""
    if part.op == "in_law":
        return part.body.op in ("drawn", "known")
    if part.op == "Egiven":
        return all(item.op == "past" for item in parts_of(part)[1].args)
    if not part.is_binder or not any(inner.op in CHANCE for inner in subterms(part.body)):
        return True
    is_endless = is_limit(part) or part.index.sort != INT or part.high is OO or part.data
    return not is_endless and timing(scope).is_fixed(*part.ends)


def _has_a_law(hypothesis: Term) -> Term:
    """For a hypothesis that a `draw` makes, that the parameters of its law are in their range."""
    if hypothesis.op == "all" and hypothesis.data is None:
        return forall(hypothesis.index, *hypothesis.ends, _has_a_law(hypothesis.body))
    if hypothesis.op != "in_law" or hypothesis.body.op != "drawn":
        return TRUE
    law = hypothesis.body.args[2]
    return unfold(LAWS[law.data].valid(*law.args))


def claimed(conclusion: Term, scope: Scope, hypotheses: Sequence[Term]) -> Term:
    """All that a step asks: the law of each `draw` makes sense, its expectations over infinite named laws are finite,
    and it holds at almost every outcome that the hypotheses pick."""
    if not (needs_a_space(scope, conclusion, *hypotheses) or any(part.op == "E" for part in subterms(conclusion))):
        return conclusion
    infinite = infinite_laws(scope, hypotheses)
    finite = [part for part in integrability(conclusion, scope) if reads(part, scope) & infinite]
    picked = conjunction(*(h for h in hypotheses if not timing(scope).is_fixed(h)))

    def where_picked(condition: Term) -> Term:
        if picked is TRUE or timing(scope).is_fixed(condition):
            return condition
        return implication(picked, condition)

    valid = [almost_surely(_has_a_law(hypothesis), scope) for hypothesis in hypotheses]
    return conjunction(*valid, *finite, *(almost_surely(where_picked(part), scope) for part in conjuncts(conclusion)))
