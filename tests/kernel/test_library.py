"""The library: its lemmas follow from its axioms, and a new claim in it needs no code."""

import re
from contextlib import suppress

import pytest

from symgame import library
from symgame.checking.verdict import verdict
from symgame.core.chance import listed
from symgame.core.remarks import Caveat
from symgame.core.terms import FALSE, INT, ONE, binder, var
from symgame.errors import InputError
from symgame.kernel.facts import statement, with_fact
from symgame.kernel.instantiation import instance
from symgame.kernel.steps import index_goals
from symgame.kernel.theorem import Refused
from symgame.notation.reader import read_claims
from symgame.provers import hints
from symgame.provers.features import Traits
from symgame.provers.hints import prove_step, unused_hints
from symgame.provers.prover import BUDGET, GaveUp, Prover
from symgame.provers.strategy import STRATEGY
from symgame.tactics import Effort, Strategy, lemmas
from tests.provers.steps_in_text import goal_of

AXIOMS, LEMMAS = map(library.names_in_folder, (library.AXIOMS, library.LEMMAS))
FIRST_TOPICS = ["functions", "matrix", "sums", "means", "concentration", "vectors", "remainders", "binomials"]


def in_a_likely_order():
    """Each lemma after those that it cites. One that still comes too early is tried again, so this only saves time."""
    order = {}

    def add(name):
        if name in LEMMAS and name not in order:
            for hint in library.with_hints(name).hints:
                if hint.lemma:
                    add(hint.lemma.name if hint.cites_a_fact else f"{name.partition('.')[0]}.{hint.lemma.name}")
            order[name] = None

    for topic in (*FIRST_TOPICS, *library.topics()):
        for name in library.sources(topic):
            add(name)
    return list(order)


def proof_of_step(claim, k, budget):
    """With the whole budget, it is the proof that a `use` line remembers, so that no lemma is proved twice."""
    if budget != BUDGET:
        return prove_step(claim, claim.steps[k], claim.steps[:k], Prover(budget))
    if theorem := hints._proved_step(claim, k):
        return theorem
    raise GaveUp(f"step {k + 1} is not proved")


def trusted_by(name, budget):
    """What a proof of the fact rests on."""
    claim = library.with_hints(name)
    assert claim.steps and not any(step.assumed for step in claim.steps), "a fact shows something, and assumes no step"
    theorems = [proof_of_step(claim, k, budget) for k in range(len(claim.steps))]
    theorems += [Prover().prove(goal) for goal in index_goals(claim)]
    remarks = (remark for theorem in theorems for step in theorem.steps() for remark in step.detail)
    assert not any(isinstance(remark, Caveat) for remark in remarks), "a fact may take nothing unstated to be finite"
    return {trusted for theorem in theorems for trusted in theorem.trusts}


def test_the_lemmas_follow_from_the_axioms_without_a_circle():
    """A lemma may rest only on those that were proved before it."""
    unproved = in_a_likely_order()
    while unproved:
        before = len(unproved)
        for remembered in (hints._groundwork, hints._proved_step):  # a hint may have lacked a lemma that is proved now
            remembered.cache_clear()
        for name in list(unproved):
            with library.withholding(unproved), suppress(GaveUp):
                assert trusted_by(name, BUDGET).isdisjoint(unproved), name
                unproved.remove(name)
        assert len(unproved) < before, unproved


def test_a_lemma_is_cited_with_all_that_its_proof_assumes():
    differ = [name for name in LEMMAS if statement(library.fact(name)) != statement(library.with_hints(name))]
    assert differ == []


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_is_proved_when_a_user_states_it(name):
    trusted_by(name, Effort.QUICK)


def test_a_withheld_axiom_is_not_used():
    with library.withholding(["chance.the_Khintchine_inequality"]), pytest.raises(GaveUp):
        trusted_by("chance.the_Khintchine_inequality", Effort.SIDE)


def test_no_name_is_both_an_axiom_and_a_lemma():
    written = sum(
        len(list(read_claims(p.read_text("utf-8"), facts=library.FACTS)))
        for f in library.FOLDERS
        for p in f.glob("*.claims")
    )
    assert written == len(AXIOMS) + len(LEMMAS)


CARLEMAN = """
claim carleman
let n: posint
let a[1..n]: positive
show sum(prod(a[s] for s in 1..t)^(1/t) for t in 1..n) <= exp(1)*sum(a[t] for t in 1..n)
trigger sum(prod(a[s] for s in 1..t)^(1/t) for t in 1..n)
"""
STEP = """
let T: posint
let x[1..T], y[1..T]: [0.1, 1]
show sum(prod(x[i]*y[i] for i in 1..k)^(1/k) for k in 1..T) <= {}*sum(y[k]*x[k] for k in 1..T)
"""


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "FOLDERS", [*library.FOLDERS, tmp_path])
    yield tmp_path
    for remembered in (library.sources, library.fact, lemmas.named):
        remembered.cache_clear()


def last_claim(text):
    return list(read_claims(text, facts=library.FACTS))[-1]


def test_a_claim_in_the_library_turns_a_tested_step_into_a_proved_one(shelf):
    claim = last_claim(STEP.format(3))
    assert verdict(claim, budget=Effort.QUICK).status == "tested"
    (shelf / "extra.claims").write_text(CARLEMAN, encoding="utf-8")
    result = verdict(claim, budget=Effort.QUICK)
    assert result.status == "proved" and "extra.carleman" in result.trusts
    stronger = last_claim(STEP.format(2))
    with pytest.raises(GaveUp):
        prove_step(stronger, stronger.steps[0], (), Prover(Effort.QUICK))


def sided(text, side):
    """The text with one side of each `{left|right}`."""
    return re.sub(r"\{(.*?)\|(.*?)\}", side, text)


def proof_of(text):
    claim = last_claim(text.replace("; ", "\n"))
    return prove_step(claim, claim.steps[0], (), Prover(Effort.QUICK))


WEIGHTS = "let n: posint; let w, v: simplex(n); let x[1..n]: [0, 1]; let r: (0, 1)"
FUNCTION, CHANGE = "let f: differentiable(n)", "(grad(f, u) - grad(f, z))"
NEEDED = {
    "vectors.a_sum_of_geometric_means": "show sum(w[i]^r*{v|x}[i]^(1 - r) for i in 1..n) <= 1",
    "vectors.the_Pinsker_inequality_for_means": "given v > 0;"
    " show sum(w[i]*x[i] for i in 1..n) - sum(v[i]*x[i] for i in 1..n) <= sqrt(kl(w, v)/{2|3})",
    "smooth.a_Lipschitz_bound_from_the_gradient": f"{FUNCTION}; given norm(grad(f, u)) <= r for u in vector(n);"
    " show f(w) - f(v) <= {r|r/2}*norm(w - v)",
    "smooth.convexity_from_a_monotone_gradient": f"{FUNCTION}; given (u - z)'*{CHANGE} >= 0 for u, z in vector(n);"
    " show bregman(f, w, v) >= {0|r*norm(w - v)^2}",
    "smooth.the_descent_lemma_in_any_norm": f"{FUNCTION}; let N: norm(n);"
    f" given dual_norm({CHANGE}, N) <= r*norm(u - z, N) for u, z in vector(n);"
    " show bregman(f, w, v) <= r/{2|3}*norm(w - v, N)^2",
    "concentration.the_Doob_inequality_for_squares": "let X[1..n]: adapted [-1, 1];"
    " given E[k-1](X[k]) {=|>=} 0 for k in 1..n;"
    " show E(max(sum(X[s] for s in 1..k)^2 for k in 1..n)) <= 4*sum(E(X[k]^2) for k in 1..n)",
    "matrix.the_order_of_quadratic_forms": "let A: {symmetric(n)|matrix(n, n)};"
    " given z'*A*z <= r*(z'*z) for z in vector(n); show A << r*I(n)",
}


@pytest.mark.parametrize(("name", "step"), NEEDED.items(), ids=NEEDED)
def test_a_lemma_is_found_where_a_step_needs_it(name, step):
    true, false = (last_claim(sided(f"{WEIGHTS}; {step}", side).replace("; ", "\n")) for side in (r"\1", r"\2"))
    assert name in prove_step(true, true.steps[0], (), Prover()).trusts
    with pytest.raises(GaveUp):
        prove_step(false, false.steps[0], (), Prover(Effort.QUICK))


def test_a_lemma_is_applied_to_each_term_of_a_sum(shelf):
    step = (
        "let T: posint; let a[1..T]: {}; show sum(lambertw(a[t]) for t in 1..T) >= sum(a[t]/(1 + a[t]) for t in 1..T)"
    )
    lemma = "claim bound; let x: nonneg; show lambertw(x) >= x/(1 + x); trigger lambertw(x)"
    (shelf / "extra.claims").write_text(lemma.replace("; ", "\n"), encoding="utf-8")
    with library.withholding(["functions.definition_of_lambertw"]):
        assert "extra.bound" in proof_of(step.format("positive")).trusts
        with pytest.raises(GaveUp):
            proof_of(step.format("real"))


SQUARES = (
    "claim squares; let n: posint; let a[1..n]: nonneg; show sum(a[t]^2 for t in 1..n) <= sum(a[t] for t in 1..n)^2"
)


@pytest.mark.parametrize(("kind", "is_used"), [("nonneg", True), ("real", False)])
def test_a_cited_lemma_takes_a_sequence_of_its_type(kind, is_used):
    user = f"claim user; let T: posint; let x[1..T]: {kind}; use squares(n = T, a[t] = x[t]/t); show T >= 1"
    steps = proof_of(f"{SQUARES}; {user}").steps()
    assert any("lemma squares" in step.method for step in steps) == is_used


@pytest.mark.parametrize(("kind", "is_used"), [("nonneg", True), ("real", False)])
def test_a_fact_of_the_library_is_cited_by_its_name(kind, is_used):
    proof = proof_of(f"let x, r: {kind}; use functions.bernoullis_inequality(x = 1 + x); show 0 = 0")
    assert ("functions.bernoullis_inequality" in proof.trusts) == is_used


def test_a_withheld_fact_is_not_cited():
    claim = last_claim("let y: random positive\nuse functions.concavity_of_log(x = y, y = 1)\nshow 0 = 0")
    with library.withholding(["functions.concavity_of_log"]):
        assert unused_hints(claim)


def test_a_misspelt_fact_gets_a_suggestion():
    assert "did you mean means.youngs_inequality?" in str(last_claim("use means.young_inequality\nshow 0 = 0"))


@pytest.mark.parametrize(
    ("domain", "is_used"), [("[0, 1]", True), ("[0, oo)", True), ("[-1, 1]", False), ("real", False)]
)
def test_a_lemma_is_cited_throughout_a_domain(domain, is_used):
    lemma = "claim root; let x: nonneg; show sqrt(x) <= (1 + x)/2"
    claim = last_claim(f"{lemma}; claim user; use root(x = s) for s in {domain}; show 0 = 0".replace("; ", "\n"))
    assert bool(unused_hints(claim)) != is_used


@pytest.mark.parametrize(
    ("hint", "is_used"),
    [
        ("(x = a[1]) if a[1] >= 0", True),
        ("(x = a[1]) if a[1] >= -1", False),
        ("(x = a[t]) for t in 1..3 if a[t] > 0", True),
        ("(x = a[t]) for t in 1..3 if a[t] < 1", False),
    ],
)
def test_a_lemma_is_cited_under_a_condition(hint, is_used):
    lemma = "claim root; let x: nonneg; show sqrt(x) <= (1 + x)/2"
    claim = last_claim(f"{lemma}; claim user; let a[1..3]: real; use root{hint}; show 0 = 0".replace("; ", "\n"))
    assert bool(unused_hints(claim)) != is_used


@pytest.mark.parametrize("domain", ["(0, 1)", "simplex(2)", "integer"])
def test_other_domains_after_use_are_refused(domain):
    assert "not supported" in str(
        last_claim(f"claim one\nshow 1 = 1\nclaim user\nuse one for s in {domain}\nshow 0 = 0")
    )


SIGNS = "claim signs; let s, r: rademacher; show E(s*r) = 0; claim user; let e, f: rademacher; let b: bernoulli(1/2)"


@pytest.mark.parametrize(("values", "fits"), [("s = f, r = e", True), ("s = e, r = e", False), ("s = e, r = b", False)])
def test_a_cited_lemma_takes_distinct_random_names_of_its_laws(values, fits):
    claim = last_claim(f"{SIGNS}; use signs({values}); show E(e*f) = 0".replace("; ", "\n"))
    assert isinstance(claim, InputError) != fits


@pytest.mark.parametrize(("point", "holds"), [("2", True), ("4", False)])
def test_a_general_hypothesis_is_applied_where_its_functions_occur(point, holds):
    text = f"let c: real; given tan(c*t) <= t for t in 1..3; show tan({point}*c) <= {point}"
    claim = last_claim(text.replace("; ", "\n"))
    assert bool(Prover().attempt(claim.goal(claim.steps[0].meaning), ("scalar",))) == holds


def test_a_cited_lemma_is_applied_where_its_trigger_matches():
    lemma = "claim bound; let x: nonneg; show lambertw(x) <= x; trigger lambertw(x)"
    user = "claim user; let T: posint; let a[1..T]: positive; use bound"
    step = "show sum(lambertw(a[t]/t) for t in 1..T) <= sum(a[t]/t for t in 1..T)"
    claim = last_claim(f"{lemma}; {user}; {step}".replace("; ", "\n"))
    prover = Prover(Effort.QUICK)
    prover.strategy = Strategy(Traits, [row for row in STRATEGY.rows if row.name != "transcendental"])
    assert any("lemma bound" in step.method for step in prove_step(claim, claim.steps[0], (), prover).steps())


@pytest.mark.parametrize(
    ("kind", "is_used"),
    [
        ("smooth_convex(n, 2)", True),
        ("smooth_strongly_convex(n, 1, 3/2)", True),
        ("smooth_convex(n, 3)", False),
        ("convex(n)", False),
        ("convex_set(n)", False),
    ],
)
def test_a_cited_lemma_takes_a_function_of_a_narrower_class(kind, is_used):
    lemma = "let d: posint; let f: smooth_convex(d, 2); let x, y: vector(d); show bregman(f, x, y) <= norm(x - y)^2"
    goal = goal_of(f"let n: posint; let g: {kind}; let u: vector(n); show 0 = 0")
    n, g, u = (goal.scope.declared[name].term() for name in "ngu")
    try:
        premise, _ = instance(statement(last_claim(lemma.replace("; ", "\n"))), goal, {"d": n, "f": g, "x": u, "y": -u})
    except Refused:
        premise = FALSE
    assert bool(Prover().attempt(goal.showing(premise), ("scalar",))) == is_used


def test_a_trigger_finds_the_constants_of_a_function():
    lemma = (
        "let d: posint; let L: positive; let f: smooth_convex(d, L); let x: vector(d); show 0 <= 1; trigger grad(f, x)"
    )
    goal = goal_of(
        "let n: posint; let c: positive; let g: smooth_convex(n, 2*c); let u: vector(n); show grad(g, u) = u"
    )
    (found,) = lemmas.instances(goal, [lemmas.Lemma("smooth", last_claim(lemma.replace("; ", "\n")))])
    assert str(found.values["L"]) == "2*c"


ANY_LAW = {
    "a term for a random name": (
        "let X: random nonneg; show Pr(X >= 1) <= E(X)",
        "let Y: random real; use lemma(X = {Y^2|Y})",
    ),
    "an adapted value is known in time": (
        "let D[1..1]: adapted real; show E[1](D[1]) = D[1]",
        "let Y[1..2]: adapted real; use lemma(D[t] = Y[{t|t + 1}])",
    ),
    "a predictable one is known before": (
        "let D[1..1]: predictable real; show E[0](D[1]) = D[1]",
        "let Y[0..1]: adapted real; use lemma(D[t] = Y[{t - 1|t}])",
    ),
    "a fixed name stays fixed": (
        "let X: random real; let c: real; show E(c*X) = c*E(X)",
        "let Y: random [0, 1]; use lemma(X = Y, c = {E|E[1]}(Y))",
    ),
    "its expectations must be finite": (
        "let X: random real; show E(X)^2 <= E(X^2)",
        "let U: uniform([0, 1]); use lemma(X = {U|1/U})",
    ),
    "so must the parts that its proof takes to be finite": (
        "let X, Y: random real; given same_law(X, Y); show E(X - Y) = 0",
        "let U: {rademacher|uniform([0, 1])}; given same_law(1/U, 1/U) and exists(E(1/U - 1/U)); "
        "use lemma(X = 1/U, Y = 1/U)",
    ),
    "its independence must hold": (
        "let X, Y: random [0, 1]; given independent(X, Y); show E(X*Y) = E(X)*E(Y)",
        "let U, V: uniform([0, 1]); use lemma(X = U, Y = {V|U})",
    ),
}


@pytest.mark.parametrize(("lemma", "user"), ANY_LAW.values(), ids=ANY_LAW)
def test_a_lemma_that_names_no_law_takes_terms(lemma, user):
    def is_cited(side):
        own = sided(user, side)
        claim = last_claim(f"claim lemma; {lemma}; claim user; {own}; show 0 = 0".replace("; ", "\n"))
        return not isinstance(claim, InputError) and not unused_hints(claim)

    assert is_cited(r"\1")
    assert not is_cited(r"\2")


def test_a_lemma_is_read_only_in_a_filtration_that_grows():
    goal = goal_of("let X[1..d]: random [0, 1]; show 0 = 0")
    d, t, s = goal.scope.declared["d"].term(), var("t", INT), var("s", INT)
    entry = goal.scope.declared["X"].term(s)

    def cited(first, last):
        filtration = t, listed(binder("all", s, first, last, listed(entry)))
        values = {"m": ONE, "n": d, "D": (s, entry), "r": ONE}
        return with_fact(goal, "concentration.the_Chernoff_method", filtration, **values)

    assert cited(ONE, t)
    with pytest.raises(Refused):
        cited(t, d)
