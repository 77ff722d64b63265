"""What proves a statement with hidden constants, what refutes one, and the value of a limit.

Each function returns the goals that are left to prove. The claim and the step are as `core.rates.alone` gives them.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field, replace

from symgame.core.citation import Value
from symgame.core.claim import Claim, Goal, Statement
from symgame.core.duties import defined, in_full
from symgame.core.normal import bare, unfold
from symgame.core.rates import Approach, Limit, RangeQuestion, Rate, with_their_types
from symgame.core.records import record
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import (
    INT,
    ONE,
    TRUE,
    Term,
    apply,
    conjunction,
    conjuncts,
    disjunction,
    eq,
    hidden_name,
    le,
    lt,
    names_in,
    negation,
    rebuild,
    substitute,
    var,
)
from symgame.core.types import SCALAR_TYPES
from symgame.kernel.growth.coefficients import Guess
from symgame.kernel.growth.expansions import Expansion
from symgame.kernel.growth.isotropic import in_scalars
from symgame.kernel.instantiation import instance
from symgame.kernel.logic import forall_intro, well_formed
from symgame.kernel.theorem import Refused, require

S = var(hidden_name("s") + hidden_name("family"), INT)
"""The whole number that tends to infinity along a family."""
THRESHOLD = var(hidden_name("N") + hidden_name("family"))
FIRST_MEMBER = 16  # what an expansion cannot decide must be proved from this s on


def parts(rate: Rate) -> list[Rate]:
    """Statements that together say the same, each with constants of its own."""
    pieces = _conjuncts(rate.term)
    if any(sum(x.name in piece.free for piece in pieces) > 1 for x in rate.chosen):
        return [rate]

    def own(names: tuple[Term, ...], piece: Term) -> tuple[Term, ...]:
        return tuple(x for x in names if x.name in piece.free)

    return [replace(rate, term=p, constants=own(rate.constants, p), powers=own(rate.powers, p)) for p in pieces]


def _conjuncts(term: Term) -> list[Term]:
    if term.op in ("all", "implies"):
        return [rebuild(term, (*term.args[:-1], piece)) for piece in _conjuncts(term.args[-1])]
    return [piece for arg in term.args for piece in _conjuncts(arg)] if term.op == "and" and term.args else [term]


@record
class Decay:
    """`factor` over a `power` of the progress, or of its logarithm. It stands for the tolerance."""

    factor: Term
    power: Term
    is_logarithmic: bool = False

    def at(self, approach: Approach) -> Term:
        base = apply("log", approach.progress) if self.is_logarithmic else approach.progress
        if not (approach.is_infinite or self.is_logarithmic):
            base = base.denominator
            return self.factor * (base if self.power is ONE else base**self.power)
        return self.factor / (base if self.power is ONE else base**self.power)

    def threshold(self, tolerance: Term) -> Term:
        """From this progress on, it is at most the tolerance."""
        root = self.factor / tolerance if self.power is ONE else (self.factor / tolerance) ** unfold(1 / self.power)
        return apply("exp", root) if self.is_logarithmic else root


@record
class Choice:
    """Terms in the fixed names, for all that a statement chooses."""

    values: Mapping[Term, Term]
    threshold: Term = ONE
    decay: Decay | None = None


def at_choice(claim: Claim, rate: Rate, choice: Choice) -> tuple[Claim, Goal]:
    """An ordinary claim, and the goal that the choice has its types. Together they prove the step."""
    values, decay = {x: choice.values[x] for x in rate.chosen}, choice.decay
    positive = [*(values[c] for c in rate.constants), choice.threshold, *((decay.factor, decay.power) if decay else ())]
    powers = [values[k] for k in rate.powers]
    well_formed(claim.goal(), *positive, *powers)
    require(claim.scope.depends(names_in(*positive, *powers)) <= set(rate.fixed), "a constant depends on too much")
    require(all(k.sort == INT for k in powers), "a power is not whole")
    point = [rate.approach.point] if rate.approach and not rate.approach.is_infinite else []
    signs = [*(lt(0, c) for c in positive), *(le(0, k) for k in powers)]
    typed = unfold(conjunction(*signs, *(eq(x, x) for x in point)))
    is_typed = claim.goal(in_full(typed, claim.scope))
    if rate.tolerance and rate.tolerance.name in rate.term.free:
        if not (decay and rate.approach):
            raise Refused("the tolerance needs a term that tends to 0")
        values[rate.tolerance] = decay.at(rate.approach)
    step = Statement(substitute(rate.term, values), rate.text, rate.place)
    beyond = claim.assuming(rate.approach.beyond(choice.threshold)) if rate.approach else claim
    return replace(beyond, steps=(step,)), is_typed


def at_each_point(rate: Rate) -> Term:
    """A condition without constants. Where it is false or undefined, so is the step for all constants."""

    def visit(term: Term) -> Term:
        if not any(x.name in term.free for x in rate.chosen):
            return term
        if term.op in ("all", "implies") and hidden.isdisjoint(names_in(*term.args[:-1])):
            return rebuild(term, (*term.args[:-1], visit(term.args[-1])))
        if not (sides := linear_sides(term, rate)):
            return TRUE
        small, large = sides[0], _without_powers(sides[1], rate)
        if not hidden.isdisjoint(small.free | large.free):
            return TRUE
        both_defined = conjunction(eq(small, small), eq(large, large))
        return conjunction(
            both_defined, disjunction(lt(0, large), lt(small, 0), conjunction(eq(small, 0), eq(large, 0)))
        )

    hidden = {x.name for x in rate.chosen}
    return TRUE if rate.approach else visit(rate.term)


def linear_sides(term: Term, rate: Rate) -> tuple[Term, Term] | None:
    """The A and B of `A <= C*B`, where C is the only constant or the tolerance."""
    if term.op != "le" or term.right.op != "mul" or len(term.right.args) != 2:
        return None
    names = [x for x in (*rate.constants, rate.tolerance) if x and x.name in term.free]
    small, (constant, large) = term.left, term.right.args
    return (small, large) if names == [constant] and constant.name not in small.free | large.free else None


def _without_powers(term: Term, rate: Rate) -> Term:
    """A term of the same sign, without those factors' exponents that a `polylog` chooses."""
    if term.op == "pow" and term.exponent in rate.powers:
        return term.base
    is_product = term.op in ("mul", "div", "abs")
    return rebuild(term, [_without_powers(arg, rate) for arg in term.args]) if is_product else term


@record
class Family:
    """A value in terms of `S` for each name, as `isotropic` reads it.

    Each of the `aids` is a condition that holds for large s. The goals that are left may assume them.
    """

    values: Mapping[str, Value]
    sparse: bool = False
    aids: tuple[Term, ...] = ()
    depth: int = 3


def opened(goal: Goal) -> Goal:
    """A goal whose conclusion is as written, with its closing ranges and premises made hypotheses."""
    term = goal.conclusion
    if term.op == "all":
        inner = forall_intro(goal).rest
        return opened(Goal(inner.scope, (), inner.conclusion).assuming(*map(unfold, inner.hypotheses)))
    if term.op == "implies":
        return opened(goal.assuming(in_full(unfold(term.args[0]), goal.scope)).showing(term.args[1]))
    return goal.showing(unfold(term))


def declared(claim: Claim, rate: Rate) -> Goal:
    """The step as a goal in which all that it binds is declared."""
    extra = [Declaration(x.name, SCALAR_TYPES["positive"]) for x in (rate.tolerance, THRESHOLD) if x]
    return opened(replace(claim.goal(rate.term), scope=claim.scope.declaring(*rate.declarations, *extra)))


def against(claim: Claim, rate: Rate, family: Family, guess: Guess, undefined: bool = False) -> list[Goal]:
    """These show that for all constants and thresholds, the step is false (or `undefined`) far along the family."""
    goal = declared(claim, rate)
    chosen = [goal.scope.declared[x.name] for x in (*rate.chosen, THRESHOLD)]
    require(family.values.keys().isdisjoint(d.name for d in chosen), "the family chooses a constant")
    for name in (*rate.fixed, *([rate.tolerance.name] if rate.tolerance else [])):
        value = family.values[name]
        *indices, term = value if isinstance(value, tuple) else (value,)
        require(names_in(term) <= names_in(*indices), "a fixed name moves")
    duties = bare(unfold(defined(goal.conclusion, goal.scope)))
    fails = negation(duties) if undefined else conjunction(duties, negation(bare(goal.conclusion)))
    beyond = in_full(unfold(rate.approach.beyond(THRESHOLD)), goal.scope) if rate.approach else TRUE
    return along(Goal(Scope(tuple(chosen)), (), TRUE), goal.showing(conjunction(beyond, fails)), family, guess)


def outside(claim: Claim, question: RangeQuestion, answer: Term, family: Family, guess: Guess) -> list[Goal]:
    """These show that wherever the unknown and the fixed names break the answer, a point breaks the condition."""
    known = with_their_types([*question.fixed, question.unknown], claim.scope)
    require(family.values.keys().isdisjoint(known) and names_in(answer) <= known, "a fixed name moves")
    goal = opened(claim.goal(question.term))
    scope = Scope(tuple(d for d in claim.scope.declarations if d.name in known))
    hypotheses = tuple(h for h in claim.goal().hypotheses if names_in(h) <= known)
    outer = Goal(scope, hypotheses, TRUE).assuming(negation(in_full(unfold(answer), scope)))
    return along(outer, goal.showing(negation(in_full(goal.conclusion, goal.scope))), family, guess)


def attained(claim: Claim, question: RangeQuestion, answer: Term) -> Term:
    """A condition on the other names. One point that meets it and the givens defeats each value outside the answer.

    The answer is one bound with no names, and both sides are affine in the unknown. At the point, the bound leaves no
    slack, and the slack falls beyond it.
    """
    term, answer, x = unfold(question.term), unfold(answer), claim.scope.declared[question.unknown].term()
    edge, side = edge_of(answer, x)
    require(term.op in ("le", "lt") and answer.op in (term.op, "le"), "the end of the range is left out")
    setting = (*claim.goal().hypotheses, *(p for d in claim.scope.declarations for p in d.parameters))
    require(not question.fixed and not names_in(edge), "the bound depends on a name")
    require(x.name not in claim.scope.depends(names_in(*setting)) | claim.scope.hidden(term), "the unknown is tied")
    slack = term.right - term.left
    require(slack.is_scalar and not claim.scope.is_random(slack) and _is_affine(slack, x), "expected an affine slack")
    there, beyond = (substitute(slack, {x: value}) for value in (edge, edge - side))
    return unfold(conjunction(le(there, 0), lt(beyond, there)))


def edge_of(bound: Term, x: Term) -> tuple[Term, int]:
    """The end of a bound on a name, and the side of it on which the name lies."""
    require(bound.op in ("le", "lt") and x in bound.args, "expected one bound")
    return (bound.left, 1) if bound.right is x else (bound.right, -1)


def _is_affine(term: Term, x: Term) -> bool:
    moving = [k for k, arg in enumerate(term.args) if x.name in arg.free]
    if term is x or x.name not in term.free:
        return True
    is_a_multiple = (term.op == "mul" and len(moving) == 1) or (term.op == "div" and moving == [0])
    is_linear = is_a_multiple or term.op in ("add", "neg")
    return is_linear and all(_is_affine(term.args[k], x) for k in moving)


def along(outer: Goal, goal: Goal, family: Family, guess: Guess) -> list[Goal]:
    """These show that at each point of `outer`, the family's far members meet a goal's hypotheses and conclusion.

    A name that has no value in the family keeps the one that it has in `outer`.
    """
    with_s = replace(outer, scope=outer.scope.declaring(Declaration(S.name, SCALAR_TYPES["posint"])))
    premise, conclusion = instance(in_scalars(goal, family.sparse), with_s, family.values)
    well_formed(with_s, *family.aids)
    expansion = Expansion(S, guess, family.depth)
    require(all(map(expansion.holds, family.aids)), "an aid fails for large s")
    undecided = _undecided(expansion, conjunction(premise, conclusion))
    far = with_s.assuming(le(FIRST_MEMBER, S), *family.aids)
    return [outer.showing(unfold(conjunction(*expansion.conditions))), *map(far.showing, undecided)]


def _undecided(expansion: Expansion, condition: Term) -> list[Term]:
    """The parts of a condition that are left to prove, since they do not move or have no expansion."""
    left = []
    for part in conjuncts(condition):
        try:
            holds = expansion.holds(part) if expansion.s.name in names_in(part) else None
        except Refused:
            holds = None
        require(holds is not False, "a condition fails for large s")
        left += [] if holds else [part]
    return left


@record
class LimitValue:
    """Where the condition holds and the goals are proved, a limit has this value, or None if it has no finite one."""

    value: Term | None
    condition: Term
    goals: list[Goal] = field(default_factory=list)


def value_of(limit: Limit, goal: Goal, guess: Guess, depth: int) -> LimitValue:
    """The limit at the points of a goal. Its body must be defined on each side, near the point that is approached."""
    x, body = limit.approach.name, unfold(limit.body)
    s = var(S.name, x.sort)
    wider = goal.scope.declaring(Declaration(s.name, SCALAR_TYPES["posint" if s.sort == INT else "positive"]))
    expansion, values, undecided = Expansion(s, guess, depth), [], []
    for path in limit.approach.paths(s):
        term = unfold(substitute(body, {x: path}))
        undecided += _undecided(expansion, bare(unfold(defined(term, wider))))
        series = expansion.trimmed(expansion.expand(bare(term)))
        values.append(None if expansion.growth(series) > 0 else expansion.split(series)[1])
    first, last = values[0], values[-1]
    value = None if first is None or last is None or expansion.sign(first + -last) else first.term
    condition = unfold(conjunction(*expansion.conditions))
    far = replace(goal, scope=wider).assuming(condition, le(FIRST_MEMBER, s))
    return LimitValue(value, condition, [far.showing(part) for part in undecided])
