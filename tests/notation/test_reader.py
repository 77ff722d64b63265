import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symgame.core.claim import Claim
from symgame.core.duties import defined
from symgame.core.normal import canonical
from symgame.core.printing import statement_text
from symgame.errors import InputError
from symgame.notation.reader import read_claim, read_claims, read_file
from tests.labelled import CORPUS

NAMES = "let d, T: posint\nlet x, y: real\nlet A: pd(d)\nlet v: vector(d)\nlet a[1..T]: real\nlet f: convex(d)\n"


def meaning(step):
    return canonical(read_claim(f"{NAMES}show {step}").steps[0].meaning)


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("-x^2 = 0", "-(x^2) = 0"),
        ("x^y^2 = 0", "x^(y^2) = 0"),
        ("3^-2*3 = x", "1/3 = x"),
        ("x/2*y = 0", "(x/2)*y = 0"),
        ("x**2 == 0.1", "x^2 = 1/10"),
        ("x = 1e-9", "x = 1/10^9"),
        ("x² − y⁻¹ ≤ √x·π", "x^2 - y^-1 <= sqrt(x)*pi"),
        ("vᵀ*A*v ≥ 0", "0 <= v'*A*v"),
        ("x²^3 = 2^x²", "(x^2)^3 = 2^(x^2)"),
        ("A⁻¹ᵀ = A", "inv(A)' = A"),
        ("√(x²) = -x²", "sqrt(x^2) = -(x^2)"),
        ("sum(s*t for s, t in 1..T) = 0", "sum(s*t for s in 1..T for t in 1..T) = 0"),
        ("A ⪰ 0", "zeros(d, d) << A"),
        ("sum(t for t in 1...5) = 0", "sum(t for t in 1..5) = 0"),
        ("ln(x) ≠ 1", "not log(x) = 1"),
        ("x > 0 implies y > 0", "not x > 0 or y > 0"),
        ("sum(a[t] for t in 1..T) = 0", "sum(a[x] for x in 1..T) = 0"),
        ("dot(v, v) = ind(x > 0)", "v'*v = (1 if x > 0 else 0)"),
        ("norm(v, A) = 0", "sqrt(v'*A*v) = 0"),
    ],
)
def test_forms_that_mean_the_same(typed, same):
    assert meaning(typed) is meaning(same)


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("show z > 0", 6, "z is not declared"),
        ("show 2x > 0", 7, "did you mean 2*x"),
        ("show log x > 0", 10, "did you mean log(x)"),
        ("given x > 0, y > 0", 12, "write two statements"),
        ("def w = [a[t] for t in 1..T]", 9, "write vec("),
        ("show v*A*v > 0", 8, "did you mean v'*A"),
        ("show A + 1 >> 0", 8, "multiply by I(d)"),
        ("show (x + 1 > 0", 6, "never closed"),
        ("show |x| > 0", 6, "abs(x)"),
        ("show a > 0", 6, "a[t]"),
        ("show x(y + 1) > 0", 6, "x*(...)"),
        ("show x/A = A", 8, "inv(A)"),
        ("show x + 1", 8, "expected a condition"),
        ("show sqr(x) > 0", 6, "did you mean sqrt"),
        ("show max(x for x in [0, 1]) > 0", 21, "inf or sup"),
        ("show A^(1/2) = A", 7, "sqrtm"),
        ("show A^-1ᵀ = A", 10, "write (A^k)'"),
        ("show (1 - x)ᵀ < 1", 13, "for a power, write ^T"),
        ("show √x² = abs(x)", 8, "under the root or outside it"),
        ("show x²⁻¹ = x", 8, "two superscripts"),
        ("show sum(s for s, t in 1..s) = 0", 12, "cannot depend on them"),
        ("show (x, y) = 0", 6, "square brackets"),
        ("show a[1..2] = 0", 8, "a range is not a value"),
        ("show x < T as T -> oo for some C", 23, "come in this order"),
        ("let z: postive", 8, "did you mean positive"),
        ("let x: real", 5, "already declared"),
        ("let B: pd(10^7)", 13, "at most 1000"),
        ("shwo x > 0", 1, "did you mean show"),
        ("def z[t] = z[t-1] for t in 1..T", 12, "no starting value"),
        ("expect tested", 8, "may expect"),
        ("use nothing", 1, "no claim called"),
    ],
)
def test_an_error_says_where_and_what_to_type(line, column, words):
    (error,) = read_claims(f"claim c\n{NAMES}{line}\nshow x = x", "a.claims")
    assert (error.place.line, error.place.column) == (8, column)
    assert words in error.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("let p: (0, 1); let X: bernoulli(p); show diff(E(X), p) = 0", "a probability depends on it"),
        ("let p: (0, 1); let X: bernoulli(p); def m[1] = E(X); show diff(m[1], p) = 0", "a probability depends on it"),
        ("let x: real; def z[0] = 0; def s = diff(z[1], x); def z[1] = x", "diff cannot vary x"),
        ("def z[0] = 0; def m = E(z[1]); let eps: rademacher; def z[1] = eps", "declared above the expectations"),
        ("let eps: rademacher; def z[1] = eps; let y: [z[1], 1]", "a type cannot depend on a random value"),
        ("def z[0] = 1; let a[1..floor(z[1])]: real; def z[1] = a[1]", "a name that is declared later"),
        ("let X: bernoulli(1/2); show E(tr(I(X + 1))) = X + 1", "an index or a random value"),
    ],
)
def test_a_dependence_that_a_term_would_hide_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_claim(text.replace("; ", "\n") + "\nshow 0 = 0")


def test_a_comma_between_thousands_is_not_read_as_two_operands():
    with pytest.raises(InputError, match="thousands"):
        read_claim("show max(1,000, 2) = 2")
    assert read_claim("show max(1,0.001,100) = 100").steps


def test_a_later_name_may_be_spelled_like_an_earlier_index():
    text = "let T: posint; def z[t, s] = E(t) for t in 1..T for s in 1..t; let t: rademacher; def z[0, 0] = t"
    assert read_claim(text.replace("; ", "\n") + "\nshow z[1, 1] = 1").steps


def test_an_error_costs_only_its_claim():
    text = "let x: real\nclaim a\nshow x = x\nclaim b\nshow y = 1\nclaim c\nshow x <= x"
    assert [type(item) is Claim for item in read_claims(text)] == [True, False, True]


def test_each_link_is_a_step_on_the_line_of_its_sign():
    claim = read_claim(f"{NAMES}show a[t]\n\t= x # why\n\n  <= y for t in 1..T")
    assert [(s.text, s.place.line) for s in claim.steps] == [
        ("a[t] = x for t in 1..T", 8),
        ("x <= y for t in 1..T", 10),
    ]


def test_a_bound_index_captures_nothing():
    text = f"{NAMES}let t: posint\ndef s = t\ndef F(u) = sum(u*k for k in 1..T)\n"
    step = read_claim(f"{text}show sum(s for t in 1..T) = sum(F(k) for k in 1..T)").steps[0].meaning
    plain = read_claim(f"{text}show sum(t for j in 1..T) = sum(sum(j*i for i in 1..T) for j in 1..T)").steps[0].meaning
    assert canonical(step) is canonical(plain)


@pytest.mark.parametrize(
    ("step", "duties"),
    [
        ("x/x = 1", "x != 0"),
        ("inv(A)*A = A", "invertible(A)"),
        ("x > 0 implies log(x) < x", "not x > 0 or x > 0"),
        ("sum(a[t+1] for t in 1..T) = 0", "t + 1 <= T for t in 1..T"),
        ("max(a[t] for t in 2..T) = 0", "T >= 2"),
        ("conj(f, v) = 0", "finite(conj(f, v))"),
    ],
)
def test_duties_are_kept(step, duties):
    claim = read_claim(f"{NAMES}show {step}")
    assert statement_text(defined(claim.steps[0].meaning, claim.scope)) == duties


def test_a_file_as_windows_saves_it(tmp_path):
    clean = "claim η\nlet η: positive\nshow η\n  > 0\n"
    path = tmp_path / "a.claims"
    path.write_bytes(b"\xef\xbb\xbf" + clean.replace("\n", "\r\n").replace("  ", "\t\t").encode())
    assert read_claim(read_file(path)) == read_claim(clean)
    path.write_bytes(clean.encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_file(path)


@pytest.mark.parametrize(
    "line",
    [
        "show " + "(" * 50_000 + "x" + ")" * 50_000 + " = x",
        "show " + "-" * 50_000 + "x = x",
        "show x" + "^x" * 50_000 + " = x",
        "show x" + "/x" * 50_000 + " = x",
        "show A" + "*A" * 5_000 + " = A",
        "show A" + "'" * 50_000 + " = A",
        "show x = " + "9" * 50_000,
        "show x = 1e999999999",
        "def g0(u) = u\n"
        + "".join(f"def g{k + 1}(u) = g{k}(u + 1) + g{k}(2*u)\n" for k in range(40))
        + "show g40(x) = 0",
        "def s0 = x\n" + "".join(f"def s{k + 1} = exp(s{k})\n" for k in range(2000)) + "show s2000 > 0",
    ],
    ids=lambda line: line[:12],
)
def test_input_past_the_limits_is_refused(line):
    (error,) = read_claims(NAMES + line)
    assert isinstance(error, InputError) and error.place.line


def test_the_stated_limits_are_the_real_ones(tmp_path):
    def is_read(text):
        return not any(isinstance(item, InputError) for item in read_claims(text))

    for limit, text in [
        (40, lambda n: "show " + "(" * n + "1" + ")" * n + " = 1"),
        (4000, lambda n: "show 0 < " + "9" * n),
        (1000, lambda n: f"let A: pd({n})\nshow A = A"),
        (1000, lambda n: "let A: pd(2)\nshow " + "2*" * (n - 1) + "A = A"),
        (40, lambda n: "claim c0\nshow 1 = 1" + "".join(f"\nclaim c{k + 1}\nuse c{k}\nshow 1 = 1" for k in range(n))),
    ]:
        assert is_read(text(limit)) and not is_read(text(limit + 1)), text(2)
    with (tmp_path / "large.claims").open("w") as file:
        file.truncate(20_000_001)
    with pytest.raises(InputError, match="larger than 20 MB"):
        read_file(file.name)


SAMPLE = re.findall(r"\w+|\s|\S", "".join(read_file(CORPUS / f"{name}.claims") for name in ("horizon", "convex")))
STARTS = [k for k, word in enumerate(SAMPLE) if word == "claim"]
WORDS = st.sampled_from([*sorted(set(SAMPLE)), "[[", "if", "else", "oo", "use", "cases", "invariant", "..", "²"])


@settings(max_examples=400)
@given(st.sampled_from(STARTS), st.lists(st.tuples(st.integers(0, 150), WORDS | st.text(max_size=2)), max_size=3))
def test_any_text_gives_claims_or_located_errors(start, changes):
    words = SAMPLE[start : start + 151]
    for position, word in changes:
        words[position % len(words)] = word
    for item in read_claims("".join(words), "a.claims"):
        assert item.place.line >= 1
        if isinstance(item, Claim):
            assert all(item.goal(step.meaning) for step in item.steps)
