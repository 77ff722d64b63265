"""Which names of a step are not random, so that they may leave an expectation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from symgame.manuscript.formulas.trees import SYMBOLS, Tree, keys, relation, subtrees, values_in
from symgame.manuscript.formulas.usage import Usage, Use, looks_small
from symgame.manuscript.problems import Fact
from symgame.manuscript.structure.entries import Entry

_OPTIMISER = re.compile(r"\*|\\hat|\\tilde|\\bar|\\mathrm")
_PLAIN_FUNCTION = re.compile(r"(?:\\nabla )?([A-Za-z]|\\[A-Za-z]+)\(#\)")  # one letter, with no mark and no index


def fixed_keys(parts: set[Tree], facts: Sequence[Fact], entry: Entry, usage: Usage) -> frozenset[str]:
    """What is said to be fixed, what a step is claimed "for all" of, and what is defined from those alone."""
    averaged = _averaged(parts, usage)
    found = {part.key for part in parts if part.op in SYMBOLS and part.key not in averaged}
    found -= {part.key for part in parts if part.op == "call" and part.args[0].letter in averaged}
    may_be_fixed = {key for key in found if not usage.nearest(key, Use.RANDOM, whole_paper=False)}
    arbitrary = {name.key for name in (entry.part.sure_guards + entry.link.guards).variables}
    fixed = {key for key in found if _is_fixed(key, usage, facts)}
    arbitrary &= may_be_fixed
    fixed |= arbitrary - _only_sources_of_chance(parts, fixed | arbitrary)
    candidates = {key for key in may_be_fixed if not usage.uses.get(key, Use.NONE) & Use.DECLARED}
    while more := {key for key in candidates - fixed if _follows_from(key, fixed, facts)}:
        fixed |= more
    return frozenset(fixed)


def sign_letters(parts: set[Tree], facts: Sequence[Fact], usage: Usage) -> frozenset[str]:
    """The letters that this section calls Rademacher. One from elsewhere in the paper must be a mean's subscript."""
    means = [part for part in parts if part.op == "expectation"]
    averaged = {name.letter for mean in means for name in mean.args[1:]}
    inside = {part.letter for mean in means for part in subtrees(mean.args[0]) if part.op == "name"}
    candidates = inside - _defined_otherwise(facts) - _scalar_letters(parts, usage)
    wanted = Use.SIGN | Use.NO_SIGN
    return frozenset(letter for letter in candidates if usage.nearest(letter, wanted, letter in averaged) == Use.SIGN)


def _defined_otherwise(facts: Sequence[Fact]) -> set[str]:
    """The letters that have a definition, or a law other than Rademacher's."""
    defined = {fact.condition.args[0].letter for fact in facts if fact.defines or fact.condition.label == "\\sim"}
    return defined - {fact.condition.args[0].letter for fact in facts if "Rad" in fact.condition.args[-1].key}


def _scalar_letters(parts: set[Tree], usage: Usage) -> set[str]:
    """The letters that stand as numbers with no index, as a variance σ² does beside signs that have one."""
    operands = {arg for part in parts if part.label != "\\sim" for arg in _operands(part)}
    letters = {name.label for name in operands if name.is_bare and not usage.is_array(name.key)}
    return {letter for letter in letters if not usage.nearest(letter, Use.ONE_SIGN)}


def _operands(tree: Tree) -> tuple[Tree, ...]:
    return tree.args[:1] if tree.op == "expectation" else tree.args


def keys_that_follow(signs: frozenset[str], parts: set[Tree], facts: Sequence[Fact], entry: Entry) -> set[str]:
    """The names that the paper ties to the signs: by a definition, by an optimiser's mark, or in words."""
    usage, hidden = entry.block.usage, entry.scope.hidden

    def is_tied(name: Tree, key: str) -> bool:
        if _OPTIMISER.search(name.head) or any(other.letter in signs for other in hidden.get(key, ())):
            return True
        return bool(usage.uses.get(name.key, Use.NONE) & Use.CHOSEN or usage.nearest(name.key, Use.ADAPTED, False))

    found = {key for name, key in _named(parts) if is_tied(name, key)}
    sources = [fact for fact in (*facts, *entry.scope.facts) if fact.defines or _is_optimiser(fact)]
    found |= {fact.subject for fact in sources if _has_letter(fact.condition.args[1], signs)}
    while more := {fact.subject for fact in sources if fact.keys & found} - found:
        found |= more
    return found - {key for name, key in _named(parts) if name.letter in signs}


def letters_that_follow(signs: frozenset[str], parts: set[Tree], tied: set[str], entry: Entry) -> frozenset[str]:
    """Besides what is `tied` to the signs, any name that is new in this proof may depend on them."""
    given = entry.block.proves.usage.uses if entry.block.proves else {}

    def is_new(name: Tree, key: str) -> bool:
        return not entry.scope.introduced.isdisjoint((key, name.key)) and name.key not in given

    return frozenset(name.letter for name, key in _named(parts) if key in tied or is_new(name, key)) - signs


def _named(parts: set[Tree]) -> list[tuple[Tree, str]]:
    """Each name, or the name of each call, with the key of the whole."""
    return [(part.args[0] if part.op == "call" else part, part.key) for part in parts if part.op in ("name", "call")]


def _has_letter(tree: Tree, letters: frozenset[str]) -> bool:
    return any(part.op == "name" and part.letter in letters for part in subtrees(tree))


def averaged_keys(trees: Iterable[Tree]) -> set[str]:
    """The keys that stand as values under an expectation."""
    bodies = [part.args[0] for tree in trees for part in subtrees(tree) if part.op == "expectation"]
    return set[str]().union(*map(values_in, bodies))


def named_mean(fact: Fact) -> str:
    """The key of m, if a fact is as `E[X] = m`; else empty."""
    if fact.condition.label != "eq" or fact.condition.args[0].op != "expectation":
        return ""
    mean, name = fact.condition.args
    return name.key if name.op in ("name", "call") and name.key not in keys(mean) else ""


def with_means_named(facts: list[Fact], goal: Tree) -> list[Fact]:
    """With `E[X] = m` turned round if m stands under an expectation, which it may leave once it is seen as a mean."""
    averaged = averaged_keys([goal, *(fact.condition for fact in facts)])
    return [
        replace(fact, condition=relation("eq", *reversed(fact.condition.args)))
        if named_mean(fact) in averaged
        else fact
        for fact in facts
    ]


def _only_sources_of_chance(parts: set[Tree], fixed: set[str]) -> set[str]:
    """Nobody takes the mean of a constant: in "E[f²] for all f", the f is a function or a random variable."""
    bodies = [values_in(part.args[0]) for part in parts if part.op == "expectation"]
    return {key for body in bodies if body <= fixed for key in body}


def _averaged(parts: set[Tree], usage: Usage) -> set[str]:
    """The names that means are taken over, as in `E_x`. An index there, as in `E_t`, only names a time."""
    means = [part for part in parts if part.op == "expectation"]
    subscripts = [name for mean in means if re.match(r"_\{[#, ]+\}", mean.label) for name in mean.args[1:]]
    return {name.key for name in subscripts if not usage.nearest(name.key, Use.INDEX, whole_paper=False)}


def _is_fixed(key: str, usage: Usage, facts: Sequence[Fact]) -> bool:
    """A name is not random if it is said to be a constant, ends a sum, or is a parameter with a stated range."""
    if usage.uses.get(key, Use.NONE) & Use.DECLARED:
        return bool(usage.uses[key] & Use.FIXED)
    found = usage.nearest(key, Use.FIXED | Use.RANDOM, whole_paper=False)
    if _is_described_function(key, usage, facts):
        return True
    if found or "#" in key or any(fact.defines and fact.subject == key for fact in facts):
        return found == Use.FIXED
    if usage.nearest(key, Use.END | (Use.INDEX if looks_small(key) else 0), whole_paper=False):
        return True
    stated = [fact for fact in facts if fact.kind in ("hypothesis", "words", "condition") and not fact.is_condition]
    stated = [fact for fact in stated if fact.condition.args[-1].op != "tuple"]  # a sign or a label is often drawn
    return any(fact.keys == {key} for fact in stated) and looks_small(key) and not usage.is_array(key)


def _is_described_function(key: str, usage: Usage, facts: Sequence[Fact]) -> bool:
    """Whether a key is a plain function, or its gradient, whose class the words give and that has no definition."""
    match = _PLAIN_FUNCTION.fullmatch(key)
    if match is None or usage.nearest(match[1], Use.RANDOM, whole_paper=False):
        return False
    about = [fact for fact in facts if f"{match[1]}(#)" in fact.keys]
    return any(fact.kind == "words" and fact.variables for fact in about) and not any(
        fact.defines and fact.subject == f"{match[1]}(#)" for fact in about
    )


def _follows_from(key: str, fixed: set[str], facts: Sequence[Fact]) -> bool:
    """Whether a name has one definition, or is named as an optimiser, in terms of fixed names alone."""
    sources = [fact for fact in facts if fact.subject == key and (fact.defines or _is_optimiser(fact))]
    sources += [fact for fact in facts if _names_a_minimiser(fact, key)]
    if len(sources) != 1 or not _gives_every_value(sources[0], key):
        return False
    has_mean = any(part.op == "expectation" for part in subtrees(sources[0].condition))
    return not has_mean and _ingredients(sources[0]) - {key} <= fixed


def _gives_every_value(fact: Fact, key: str) -> bool:
    """A first entry, a recursion or one branch leaves other values open."""
    is_whole = fact.is_only_definition or not fact.defines
    return is_whole and not fact.is_local and bool(fact.variables or "#" not in key)


def _ingredients(fact: Fact) -> frozenset[str]:
    """The keys of a fact and its guards, other than its variables, the names of its functions, and spaces."""
    parts = list(subtrees(fact.condition))
    callees = {part.args[0].key for part in parts if part.op == "call"}
    spaces = {key for part in parts if part.head in ("space", "unstated") for key in keys(part)}
    return fact.keys.union(*map(keys, fact.guards)) - {name.key for name in fact.variables} - callees - spaces


def _is_optimiser(fact: Fact) -> bool:
    return fact.condition.label == "in" and fact.condition.args[1].op in ("argmin", "argmax")


def _names_a_minimiser(fact: Fact, key: str) -> bool:
    """Whether words say that `f(c) ≤ f(x)` for every x, of the name c."""
    if fact.kind != "words" or fact.condition.label != "le":
        return False
    least, other = fact.condition.args
    return least.op == other.op == "call" and least.args[-1].key == key and other.args[-1] in fact.variables
