"""Small questions that decide how a proof is written. A wrong answer costs clarity, and never a verdict."""

from __future__ import annotations

from functools import lru_cache

from symgame.core.claim import Goal
from symgame.core.duties import defined
from symgame.core.normal import unfold
from symgame.core.scope import Scope
from symgame.core.terms import INT, TRUE, Term, conjunction, conjuncts, disjunction, rebuild, subterms
from symgame.kernel.arithmetic import Arithmetic
from symgame.kernel.indices import known
from symgame.kernel.theorem import Refused

EFFORT = 100_000  # of z3, on one question
SIDE_CONDITIONS = frozenset({"defined", "finite", "has_min", "has_inf", "integrable"})


@lru_cache(maxsize=1024)
def follows(goal: Goal) -> bool:
    """Whether a little arithmetic proves a goal."""
    try:
        return known(goal)(goal.conclusion) or Arithmetic(goal).attempt(EFFORT).answer == "unsat"
    except Refused:
        return False


def core(statement: Term) -> Term:
    """A statement without its ranges and conditions."""
    return core(statement.args[-1]) if statement.op in ("all", "implies") else statement


def gist(condition: Term, scope: Scope) -> Term:
    """What a condition says, without the parts that only make its terms defined. It is implied by the condition."""
    if condition.op == "surely":
        return gist(condition.body, scope)
    if condition.op == "all":
        body = gist(condition.body, scope)
        return TRUE if body is TRUE else rebuild(condition, (*condition.args[:3], body))
    if condition.op == "or" and condition.args:
        last = gist(condition.args[-1], scope)
        return TRUE if last is TRUE else disjunction(*condition.args[:-1], last)
    if condition.op == "and":
        parts = conjuncts(condition)
        duties = {duty for part in parts for duty in conjuncts(unfold(defined(part, scope)))}
        return conjunction(*(gist(part, scope) for part in parts if part not in duties))
    return TRUE if _is_a_side_condition(condition) else condition


def _is_a_side_condition(condition: Term) -> bool:
    """That a term exists or is not zero, or a comparison of indices."""
    relation = condition.operand if condition.op == "not" else condition
    if relation.op == "in_law":
        return relation.body.op != "subgaussian"
    if relation.op in SIDE_CONDITIONS or (relation is not condition and relation.op == "eq"):
        return True
    if relation.op not in ("le", "lt", "eq"):
        return False
    parts = list(subterms(*relation.args))
    return relation.left is relation.right or all(p.sort == INT and p.op in ("var", "num", "add", "neg") for p in parts)
