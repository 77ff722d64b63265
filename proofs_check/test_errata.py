"""The errata pages quote the claims as they stand, list every error and no variant, and their witnesses are right."""

import json
import re

import mpmath
import pytest
import sympy as sp

import symgame as sg
from proofs_check.audit import FOLDER, PAPERS, claims, entries, failure, index, python_tests, sign_of_gap

# An inf or a sup has no certified digits, and mpmath's serve.
pytestmark = pytest.mark.filterwarnings("ignore::symgame.UncertifiedWarning")

CLAIMS = {name: claim for paper in PAPERS for name, claim in claims(paper)}


def page(paper):
    """The page, with each bullet on one line."""
    return (FOLDER.parent / "docs" / f"errata-{paper}.md").read_text(encoding="utf-8").replace("\n  ", " ")


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def bullets(kind):
    """What each such bullet quotes, a claim's name first, and the line after it."""
    found = (
        match for paper in PAPERS for match in re.findall(rf"^- \*\*{kind}\*\* (\(`.*)\n(?=(.*))", page(paper), re.M)
    )
    return [pytest.param(quoted(line), following, id=quoted(line)[0]) for line, following in found]


def numbers(text):
    """A number or nested lists of them, exactly."""

    def exact(x):
        return [exact(entry) for entry in x] if isinstance(x, list) else sp.Rational(x)

    return exact(json.loads(re.sub(r"[-\d./]+", r'"\g<0>"', text)))


def agrees(text, computed):
    """Fractions must be exact, and decimals right to their last place."""
    written = re.findall(r"[-\d./]+", text)
    return len(written) == len(entries(computed)) and all(
        abs(mpmath.mpf(a) - b) <= mpmath.mpf(10) ** -len(a.partition(".")[2]) / 2
        if "." in a
        else sign_of_gap(mpmath.mpf(a), b) == 0
        for a, b in zip(written, entries(computed))
    )


@pytest.mark.parametrize(("quotes", "following"), bullets("Printed") + bullets("Corrected"))
def test_the_page_quotes_the_claim(quotes, following):
    name, statement, *conditions = quotes
    claim = CLAIMS[name].core
    steps = [step.text for step in claim.steps]
    lines = [*map(str, claim.scope.declarations), *claim.definitions]
    assert statement in steps
    assert set(conditions) <= {*steps, *(given.text for given in claim.givens), *(line[4:] for line in lines)}


@pytest.mark.parametrize(("quotes", "witness"), bullets("Printed"))
def test_the_witness_is_recomputed(quotes, witness):
    claim, (values, *sides) = CLAIMS[quotes[0]], quoted(witness)
    (step,) = (step.term for step in claim.core.steps if step.text == quotes[1])
    point = {name: numbers(text) for name, text in (pair.split(" = ") for pair in values.split("; "))}
    assert witness.startswith("- **Witness**")
    assert all(failure(claim, given.term, point) is None for given in claim.core.givens)
    if claim.core.expect == "conditional":
        with pytest.raises(sg.UndefinedError):
            failure(claim, step, point)
    else:
        found = failure(claim, step, point)
        assert found is not None and len(found) == len(sides)
        assert all(agrees(text, side) for text, side in zip(sides, found)), found


@pytest.mark.parametrize(("quotes", "following"), bullets("Corrected"))
def test_the_correction_is_a_true_claim(quotes, following):
    assert CLAIMS[quotes[0]].core.expect in (None, "proved")


@pytest.mark.parametrize("paper", PAPERS)
def test_every_error_is_listed_and_no_variant(paper):
    text, names = page(paper), [name for name, _ in claims(paper)]
    printed = re.findall(r"^- \*\*Printed\*\* \(`(.*?)`", text, re.M)
    assert sorted(printed) == sorted(name for name in names if name.endswith("_as_printed"))
    cited = {quote for quote in quoted(text) if re.fullmatch(r"test_\w+|[a-z]\w+\.[a-z]\w+", quote)}
    assert cited <= {name for name in names if not name.startswith("variant.")} | set(python_tests(paper))


@pytest.mark.parametrize("paper", PAPERS)
def test_every_false_row_has_an_entry_with_a_correction_and_a_conclusion(paper):
    sections = re.split(r"^### ", page(paper), flags=re.M)[1:]
    rows = {id for text in sections for id in re.search(r"^Rows?: (.*)\.$", text, re.M)[1].split(", ")}
    assert {row.id for row in index(paper) if row.verdict == "false"} <= rows <= {row.id for row in index(paper)}
    for text in sections:
        assert all(f"- **{part}**" in text for part in ("Printed", "Witness", "Corrected", "Conclusion")), text


def test_the_corrected_regret_bound_is_proved():
    sg.assert_proved(CLAIMS["theorem5.bound_corrected"], timeout=120)
