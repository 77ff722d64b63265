"""What notation and words imply of distributions: their masses, their means as sums, and independence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import (
    BINDERS,
    INFINITY,
    ONE,
    ZERO,
    Tree,
    filled,
    free_names,
    node,
    relation,
    subtrees,
)
from symgame.manuscript.formulas.usage import Usage
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.facts import INDEX, entry_spellings, notation
from symgame.manuscript.structure.passages import Formula, formula_of

_SIMPLICES = ("\\Delta_{#}", "\\Delta(#)", "\\Delta^{#}")
_DIVERGENCE = re.compile(r"(?:\\mathrm\{(?:KL|kl)\}|D_\{\\mathrm\{KL\}\}|D_\{K,L\})\(#(?:\\mid |,)#\)")
_KERNEL = re.compile(
    r"(?:\\(?:hat|tilde|bar|mathcal)\{)*(?:[Pp]|\\pi)\}*(?:[_^]\{[^()]*\}|\^\{\(#\)\})*\(#\\mid #(?:,#)*\)"
)
_DRAW = re.compile(r"_\{(?P<variable>[^,()~]+?) \\sim (?P<law>.+)\}\n")
_INDEPENDENT = re.compile(
    r"(?:\b(?:let|suppose|assume|that|since|as|because|where) |^)(?P<names>§\d+(?: and §\d+)?) (?:be|are) "
    r"(?:§\d+ )?(?:mutually )?(?P<word>independent|iid)"
    r"(?=\W*$|[,;:](?! (?:given|cond|once|across))| and (?:§|let|identically|we)| with (?:mean|§)"
    r"|(?: [\w-]+){0,2} (?:variables|vectors|samples|copies|draws)(?:\W*$|[,;:]| and | with | from | in | such ))"
)


def simplex_domain(simplex: Tree) -> Tree | None:
    """What the entries of a simplex run over: `Δ_K`, `Δ(K)` and `Δ^{K-1}` have K of them, and `Δ(A)` those of A."""
    if simplex.op not in ("name", "call") or simplex.key not in _SIMPLICES:
        return None
    size = simplex.args[-1]
    if size.op == "add" and size.args[1:] == (node("neg", ONE),) and size.args[0].is_bare:
        return node("range", ONE, size.args[0])
    if not size.is_bare or simplex.key == "\\Delta^{#}":  # that may have K entries, or K + 1
        return None
    return size if "\\mathcal" in size.label else node("range", ONE, size)


def distribution_facts(goal: Tree, facts: Sequence[Fact]) -> Iterator[Fact]:
    parts = list(dict.fromkeys(subtrees(goal)))
    sums = [part for part in parts if part.op == "sum"]
    for fact in facts:
        yield from _masses(fact, goal, sums)
    bound = {name for part in parts if part.op in BINDERS for name in part.variables}
    for part in parts:
        outer = [name for name in free_names(part) if name in bound] if part.op in ("call", "expectation") else []
        if part.op == "call" and _DIVERGENCE.fullmatch(part.key):
            yield notation(relation("ge", part, ZERO), *outer, caveat=f"${latex(part)}$ is a relative entropy")
        elif part.op == "call" and _is_kernel(part, facts):
            yield from _conditional_masses(part, sums, bound)
        elif part.op == "expectation":
            yield from _as_sum(part, sums, outer) if goal.label == "eq" else ()
            yield from _given_an_event(part, parts, outer)


def _is_kernel(call: Tree, facts: Sequence[Fact]) -> bool:
    """A power of a kernel is none, and neither need one be that a formula defines."""
    is_power = re.search(r"\^\{[^A-Za-z]*(?:\d|\\frac)", latex(call.args[0]))
    equations = [fact for fact in facts if fact.condition.label == "eq" and fact.kind != "step"]
    is_defined = any(fact.subject == call.key for fact in equations)
    return bool(_KERNEL.fullmatch(call.key)) and not (is_power or is_defined)


def _conditional_masses(mass: Tree, sums: list[Tree], bound: set[Tree]) -> Iterator[Fact]:
    """A term such as `P(s' | s, a)` is not negative, and adds up to 1 over all values of its first argument."""
    caveat = f"${latex(mass)}$ is a conditional probability"
    outer = [name for name in free_names(mass) if name in bound]
    yield notation(relation("ge", mass, ZERO), *outer, caveat=caveat)
    value = mass.args[1]
    others = [name for term in (mass.args[0], *mass.args[2:]) for name in free_names(term)]
    for domain in dict.fromkeys(whole.args[1] for whole in sums if whole.args[0] == value and value not in others):
        if _is_everything(domain):
            total = relation("eq", node("sum", value, domain, mass), ONE)
            yield notation(
                total, *(name for name in outer if name != value), caveat=f"{caveat}, summed over all values"
            )


def _is_everything(domain: Tree) -> bool:
    """Whether a range is not stated, or has the usual name of a space of states, actions, inputs or labels."""
    return domain.head == "unstated" or (domain.is_bare and bool(re.fullmatch(r"\\mathcal\{[SAXY]\}", domain.label)))


def _given_an_event(mean: Tree, parts: list[Tree], outer: list[Tree]) -> Iterator[Fact]:
    """A mean given an event, times the probability of that event, is the mean with its indicator."""
    subscript, _, event = filled(mean.label, list(map(latex, mean.args[1:]))).partition("\n")
    for chance in formula_of(f"\\Pr{subscript}({event})", Usage()).mentions if event else ():
        if chance.op == "expectation" and chance in parts:
            joint = chance._replace(args=(node("mul", mean.args[0], chance.args[0]), *chance.args[1:]))
            yield notation(relation("eq", node("mul", mean, chance), joint), *outer)


def _masses(fact: Fact, goal: Tree, sums: list[Tree]) -> Iterator[Fact]:
    """The entries of a point in a simplex are not negative, and add up to 1."""
    if fact.condition.label != "in" or fact.condition.args[0].op != "name":
        return
    name, simplex = fact.condition.args
    if (domain := simplex_domain(simplex)) is None:
        return
    for entry in entry_spellings(name, goal):
        yield replace(fact, condition=relation("ge", entry, ZERO), variables=(*fact.variables, INDEX), defines=False)
        unstated = [whole.args[1] for whole in sums if whole.args[1].head == "unstated" and _has_entry(whole, entry)]
        for over in dict.fromkeys((domain, *unstated)):
            yield replace(fact, condition=relation("eq", node("sum", INDEX, over, entry), ONE), defines=False)


def _has_entry(whole: Tree, entry: Tree) -> bool:
    """Whether a sum runs over the last index of some entry."""
    return any(part.key == entry.key and part.args[-1:] == whole.args[:1] for part in subtrees(whole.args[2]))


def _as_sum(mean: Tree, sums: list[Tree], outer: list[Tree]) -> Iterator[Fact]:
    """`E_{a ~ p}` as the sum with weights `p(a)`, over a range of the step that is not stated or is a plain set."""
    body, *names = mean.args
    draw = _DRAW.fullmatch(filled(mean.label, list(map(latex, names))))
    if draw is None:
        return
    variable, law = draw["variable"], draw["law"]
    mass = law.replace("\\cdot", variable) if law.count("\\cdot") == 1 else f"{law}({variable})"
    read = formula_of(f"{variable}, {mass}", Usage()).mentions
    if len(read) != 2 or read[0].op != "name" or read[1].op != "call":
        return
    for domain in dict.fromkeys(whole.args[1] for whole in sums if whole.args[0] == read[0]):
        if _is_everything(domain):
            weighted = node("sum", read[0], domain, node("mul", read[1], body))
            caveat = f"${latex(read[1])}$ is the mass function, and its sum runs over all values"
            yield notation(relation("eq", mean, weighted), *(x for x in outer if x != read[0]), caveat=caveat)


def independence(text: str, formulas: list[Formula]) -> Iterator[tuple[int, Tree]]:
    """The number of a formula, and a fact that two names, or the members of one sequence, are independent."""
    for match in _INDEPENDENT.finditer(text):
        numbers = [int(k) for k in re.findall(r"\d+", match["names"])]
        names = [name for k in numbers for name in formulas[k].mentions]
        if not names or any(name.op != "name" for name in names) or "condition" in text or "given" in text:
            continue
        is_sequence = len({name.key for name in names}) == 1 and len(names[0].args) == 1 and not numbers[1:]
        if is_sequence and not all(name.args[0].op == "number" for name in names):
            last = names[-1].args[0] if names[1:] else INFINITY
            yield numbers[0], node("independent", names[0]._replace(args=(last,)))
        elif len(names) == 2 and (match["word"] == "independent" or not names[0].args):
            yield numbers[0], node("independent", *names)
