"""A proof of one condition from a step's facts.

The facts are instantiated at the goal's terms, equations are unfolded, the laws of the opaque terms are added, and the
kernel decides what is left. A proof is kept only if its premises can hold together, and it names as few as it can.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from symgame.manuscript.problems import Fact
from symgame.manuscript.reasoning import descent, gram, suprema
from symgame.manuscript.reasoning.arrays import inner, times
from symgame.manuscript.reasoning.conditions import FALSE, TRUE, Condition, all_of, compared
from symgame.manuscript.reasoning.deciding import Decider, conditions_of, discharged, sources_of
from symgame.manuscript.reasoning.elementary import numerator
from symgame.manuscript.reasoning.exporting import has_closed_form
from symgame.manuscript.reasoning.fingerprints import may_vanish
from symgame.manuscript.reasoning.independence import factorisations
from symgame.manuscript.reasoning.laws import Laws, congruences
from symgame.manuscript.reasoning.members import of_element
from symgame.manuscript.reasoning.normalising import Normaliser
from symgame.manuscript.reasoning.polynomials import Atom, Poly, Shape, atom
from symgame.manuscript.reasoning.premises import NONE, Around, Hypothesis, Premise, Sources, is_open
from symgame.manuscript.reasoning.ranges import aligned
from symgame.manuscript.reasoning.relevance import Unknown, atoms_of, is_hopeless, relevant, unknowns
from symgame.manuscript.reasoning.sizes import SizeLaws, of_columns
from symgame.manuscript.reasoning.solving import Solver, needs_provers
from symgame.manuscript.reasoning.unfolding import ATOMS_PER_WORK, Form, Unfolder, size

DEEPEST, MOST_COLUMNS = 3, 4
MOST_FOR_PROVERS = 6  # unknowns


class Deduction:
    def __init__(self, facts: Sequence[Fact], shared: frozenset[str], normaliser: Normaliser, solver: Solver) -> None:
        self.normaliser, self.solver = normaliser, solver
        self.premises: list[Premise] = []
        for number, fact in enumerate(facts):
            with suppress(ArithmeticError), normaliser.recording():
                self.premises.append(Premise(number, fact, normaliser))
        self.unfolder = Unfolder(self.premises, shared, normaliser, solver, self.prove)
        self.decider = Decider(solver, frozenset(number for number, fact in enumerate(facts) if fact.is_condition))
        self.methods: dict[str, None] = {}
        self._depth = 0
        self._proofs: dict[tuple[Condition, Around], Sources | None] = {}
        self._hypotheses: dict[tuple[Condition, bool, Around], list[Hypothesis]] = {}
        self._paid_for: set[Condition] = set()

    def is_whole(self, value: Poly) -> Condition:
        return self.normaliser.is_whole(value)

    def prove(self, goal: Condition, around: Around = ()) -> Sources | None:
        """The facts from which the goal follows, at a generic point of each binder `around` it; None if not found."""
        if goal.op == "and":
            return self._prove_all(goal.parts, around)
        if (goal, around) not in self._proofs and self._depth <= DEEPEST and goal != FALSE:
            self._proofs[goal, around] = None
            self._depth += 1
            try:
                self._proofs[goal, around] = NONE if _is_plain(goal) else self._proved(goal, around)
            except ArithmeticError:
                return None
            finally:
                self._depth -= 1
        return self._proofs.get((goal, around))

    def _prove_all(self, goals: Iterable[Condition], around: Around) -> Sources | None:
        sources = NONE
        for goal in goals:
            if (found := self.prove(goal, around)) is None:
                return None
            sources |= found
        return sources

    def _proved(self, goal: Condition, around: Around) -> Sources | None:
        if goal.op == "psd":
            column = atom("name", "any column", shape=Shape.COLUMN, is_fixed=True).poly
            return self.prove(compared("ge", inner(column, times(goal.poly, column))), around)
        families = self.unfolder.families(goal, around)
        forms = [form for family in families for form in family]
        forms += self.unfolder.singly(goal, around) if goal.op == "eq" else []
        if plain := [form for form in forms if _is_plain(form.goal)]:
            return min((form.sources for form in plain), key=len)
        if goal.op == "eq" and (form := next(filter(_holds_once_aligned, (Form(goal), *forms)), None)):
            return form.sources
        tried = [Form(goal), *(family[0] for family in families[:1]), *(family[-1] for family in families)]
        distinct = list({form.goal: form for form in tried if form.goal != FALSE}.values())
        plan = [(self._by_arithmetic, distinct), (self._by_provers, distinct[:1]), (self._by_descent, distinct)]
        plan += [(self._by_provers, distinct[1:2]), (self._by_arithmetic, self.unfolder.for_premises(goal))]
        for attempt, some in plan:
            for form in some:
                if (sources := attempt(form, around)) is not None:
                    return sources | form.sources
        return None

    def forms(self, goal: Condition) -> list[Form]:
        """The goal, and its unfoldings."""
        return [Form(goal), *(form for family in self.unfolder.families(goal) for form in family)]

    def may_vanish(self, goal: Condition) -> bool:
        """A cheap test of whether an equation might follow from the equations among the facts."""
        if any(may_vanish(form.goal.poly) for form in self.forms(goal)):
            return True
        equations = [premise for premise in self.premises if premise.fact.condition.label == "eq"]
        targets = list(goal.poly.all_atoms())
        found = [instance.condition for premise in equations for instance in premise.instances(targets, ())]
        found += Laws(goal.poly.atoms, self.normaliser, ()).all(equations_only=True)
        polys = [part.poly for condition in found for part in condition.conjuncts if part.op == "eq"]
        return bool(polys) and may_vanish(goal.poly, polys)

    def hypotheses(self, form: Form, around: Around) -> list[Hypothesis]:
        """What is known with no fact, the instances of the facts, and the same after the form's rewriting."""
        key = form.goal, bool(form.rounds), around
        if key not in self._hypotheses:
            found = self._hypotheses[key] = self._gathered(form, around)
            fresh = set(conditions_of(found)) - self._paid_for
            self._paid_for |= fresh
            self.solver.spend(1 + sum(map(size, fresh)) / ATOMS_PER_WORK)
        return list(self._hypotheses[key])

    def _context(self, around: Around) -> list[Hypothesis]:
        """That the terms are defined, and that each element is in its domain."""
        known = [need for need in self.normaliser.needs if is_open(need, around)]
        known += [of_element(part) for part in around if part.kind == "element"]
        return [Hypothesis(part) for condition in known for part in condition.conjuncts]

    def _instances(self, goal: Condition, around: Around) -> list[Hypothesis]:
        """The facts at the goal's terms, and those with one trigger also at the terms that the others bring in."""
        targets = _targets(goal, around)
        found = [h for premise in self.premises for h in premise.hypotheses(targets, around)]
        nearby = [part for h in relevant(goal, found) for poly in h.condition.polys for part in poly.atoms]
        simple = [premise for premise in self.premises if len(premise.triggers) == 1 and premise.patterns]
        return found + [h for premise in simple for h in premise.hypotheses(nearby, around)]

    def _gathered(self, form: Form, around: Around) -> list[Hypothesis]:
        found = discharged([*self._context(around), *self._instances(form.goal, around)])
        if form.rounds:
            found = [form.applied_to(h, around) or h for h in found] + [
                h for h in found if len(h.condition.poly.terms) < 3
            ]
        columns = _columns(form.goal)
        found += [Hypothesis(law, h.sources) for h in found for law in of_columns(h.condition, columns)]
        return [h for h in dict.fromkeys(found) if h.condition not in (TRUE, FALSE) and h.condition.op != "psd"]

    def laws(self, goal: Condition, hypotheses: list[Hypothesis], around: Around) -> list[Hypothesis]:
        """Those for the atoms of the goal and of the hypotheses that share one with it."""
        near = [h.condition for h in hypotheses if not unknowns(goal).isdisjoint(unknowns(h.condition))]
        near += [h.condition for h in hypotheses if h.sources and _measures(h.condition, _columns(goal))]
        atoms = atoms_of([goal, *near])
        laws = [Hypothesis(law) for law in congruences(atoms_of([goal]), atoms, conditions_of(hypotheses))]
        with suppress(ArithmeticError):
            values = list(descent.attained(self, atoms, _targets(goal, around)))
            reached = frozenset[Unknown]().union(*(unknowns(h.condition) for h in values))
            linked = [h for h in hypotheses if not reached.isdisjoint(unknowns(h.condition))]
            further = atoms_of([h.condition for h in (*values, *linked)])
            optima = [part for part in further if part.kind == "sup" and part not in atoms]
            laws += [*values, *descent.attained(self, optima, further)]
        with suppress(ArithmeticError):
            laws += factorisations(self.premises, atoms, around)
            laws += map(Hypothesis, Laws(atoms, self.normaliser, around).all(goal.op == "eq"))
        laws += filter(None, (form.applied_to(law, around) for form in self.unfolder.by_notation(goal) for law in laws))
        self.solver.spend(len(laws) / 2)
        return [h for h in laws if h.condition not in (TRUE, FALSE)]

    def _decided(self, goal: Condition, hypotheses: list[Hypothesis], method: str) -> Sources | None:
        found = self.decider.decide(goal, hypotheses)
        if found is not None:
            self.methods[method] = None
        return found

    def _by_arithmetic(self, form: Form, around: Around) -> Sources | None:
        hypotheses = self.hypotheses(form, around)
        found = self._decided(form.goal, hypotheses, "real arithmetic")
        if found is None and (laws := self.laws(form.goal, hypotheses, around)):
            found = self._decided(form.goal, [*hypotheses, *laws], "real arithmetic")
        return self._by_squares(form.goal, hypotheses) if found is None else found

    def _by_squares(self, goal: Condition, hypotheses: list[Hypothesis]) -> Sources | None:
        for reduced, used in gram.in_one_dimension(goal, hypotheses):
            if (found := self._decided(reduced, hypotheses, "a semidefinite quadratic form")) is not None:
                return found | used
        return None

    def _by_descent(self, form: Form, around: Around) -> Sources | None:
        goal, atoms = form.goal, atoms_of([form.goal])
        if not any(part.kind in (*descent.MONOTONE, "sup", "prod") for part in atoms) or self._depth > DEEPEST:
            return None
        hypotheses = self.hypotheses(form, around)
        stages = [descent.lifted(self, atoms, around), descent.by_bodies(self, goal, list(hypotheses), around)]
        if goal.op != "eq":
            stages += [descent.subranges(self, atoms, around), descent.signs(self, atoms, around)]
            stages += [descent.products(self, atoms, around)]
        for stage in stages:
            if more := [h for h in stage if h.condition != TRUE]:
                hypotheses += more
                everything = [*hypotheses, *self.laws(goal, hypotheses, around)]
                if (found := self._decided(goal, everything, "monotonicity")) is not None:
                    return found
        if (found := self._by_triangle(goal, atoms, around)) is not None:
            return found
        return self._by_suprema(goal, around) if any(part.kind == "sup" for part in atoms) else None

    def _by_triangle(self, goal: Condition, atoms: list[Atom], around: Around) -> Sources | None:
        """An upper bound on the size of a sum or a mean, from the same bound on the sum or the mean of the sizes."""
        for part, bound, ordered in SizeLaws(atoms, self.normaliser, around).sums_of_sizes() if goal.op == "ge" else ():
            coefficient = suprema.coefficient_of(goal.poly, part)
            if coefficient and (-coefficient).is_nonnegative:
                weaker = compared("ge", goal.poly + coefficient * (bound - part.poly))
                if (sources := self.prove(all_of(ordered, weaker), around)) is not None:
                    self.methods["the triangle inequality"] = None
                    return sources
        return None

    def _by_suprema(self, goal: Condition, around: Around) -> Sources | None:
        if goal.op == "eq":
            return self._prove_all((compared("ge", goal.poly), compared("ge", -goal.poly)), around)
        found = suprema.by_cases(self, goal, around)
        found = suprema.by_generic_point(self, goal, around) if found is None else found
        if found is not None:
            self.methods["monotonicity"] = None
        return found

    def _by_provers(self, form: Form, around: Around) -> Sources | None:
        goal = form.goal
        if len(unknowns(goal)) > MOST_FOR_PROVERS or not any(map(needs_provers, goal.polys)):
            return None
        own = [h for h in self.hypotheses(form, around) if unknowns(h.condition) <= unknowns(goal)]
        simple = [h for h in own if h.condition.op != "or"]
        if is_hopeless(goal, simple) or _cannot_vanish(goal, simple):
            return None
        if not self.solver.by_provers(conditions_of(simple), goal):
            return None
        if simple and not self.solver.has_point(conditions_of(simple)):
            return None
        self.methods["elementary functions"] = None
        return sources_of(simple)


def _targets(goal: Condition, around: Around) -> list[Atom]:
    return [*dict.fromkeys(part for poly in goal.polys for part in poly.all_atoms()), *around]


def _measures(condition: Condition, columns: list[Poly]) -> bool:
    """Whether a condition is about the length or a norm of just one vector, which is made of these columns."""
    sizes = [part for part in condition.poly.atoms if part.kind in ("length", "norm") or _is_square(part)]
    return len(sizes) == 1 and all(part.poly in columns for part in sizes[0].args[0].atoms if part.shape.value)


def _is_square(part: Atom) -> bool:
    return part.kind == "inner" and part.is_nonnegative


def _cannot_vanish(goal: Condition, hypotheses: list[Hypothesis]) -> bool:
    """Whether an equation between elementary functions is false at arbitrary points, with no equation to help it."""
    is_elementary = not any(map(has_closed_form, atoms_of([goal])))
    has_equation = any(h.condition.op == "eq" for h in hypotheses)
    return goal.op == "eq" and is_elementary and not has_equation and not may_vanish(goal.poly)


def _is_plain(goal: Condition) -> bool:
    """Whether the normal form alone shows a goal."""
    if goal.op == "ge":
        return goal.poly.is_nonnegative or not numerator(goal.poly)
    return goal == TRUE or (goal.op == "eq" and not numerator(goal.poly))


def _holds_once_aligned(form: Form) -> bool:
    """Whether an equation is an identity when the last terms of its sums and products are written out."""
    ranges = {part for part in form.goal.poly.all_atoms() if part.kind == "range"}
    with suppress(ArithmeticError):
        return len(ranges) > 1 and not numerator(aligned(form.goal.poly))
    return False


def _columns(goal: Condition) -> list[Poly]:
    """The vectors in a goal's inner products and lengths, also under a binder if they do not depend on it."""
    inners = [part for poly in goal.polys for part in poly.all_atoms() if part.kind in ("inner", "length")]
    words = [
        word
        for part in inners
        if not part.label
        for arg in part.args
        for word in arg.atoms[-1:]
        if word.shape is Shape.COLUMN
    ]
    free = [word.poly for word in words if not any(variable.kind == "bound" for variable in word.variables)]
    return list(dict.fromkeys(free))[:MOST_COLUMNS]
