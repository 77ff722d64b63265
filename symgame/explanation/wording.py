"""The sentences of a proof: each line's reason, and the idea that comes first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symgame.core.proofs import Sentence
from symgame.core.remarks import Phrase
from symgame.core.terms import ONE, ZERO, Term, conjuncts, num, subterms
from symgame.explanation.lines import Line
from symgame.explanation.outline import ALGEBRA, GIVEN, INDUCTIVE, MATRIX_ALGEBRA, SQUARES
from symgame.explanation.questions import core

MOST_PHRASES = 4  # in one reason
IDEAS: tuple[str, ...] = (
    "induction",
    "lemma ",
    "theorem",
    "formula",
    "inequality",
    SQUARES[0],
    "completing",
    "derivative",
    "method",
    "the fact",
    "taking ",
)
"""What a reason may mention that makes it the idea of the proof, the most telling first."""
PLAIN = (
    "algebra",
    "the hypotheses",
    "the inductive hypothesis",
    "the definition",
    "the rules of",
    "the laws of",
    "the monotonicity",
    "the triangle",
    "expanding",
    "cases on",
    "multiplying",
    "writing out",
    "adding up",
)
"""What a reason may mention that makes it no idea."""


def reason(line: Line, numbers: Mapping[Line, int]) -> Sentence:
    if line.phrases == [SQUARES] and _has_a_square(line):
        return ("Since a square is nonnegative.",)
    unsaid = (ALGEBRA, MATRIX_ALGEBRA, *([INDUCTIVE] if line.mention("induction") else []))
    items: list[Sentence] = [phrase for phrase in dict.fromkeys(line.phrases) if phrase not in unsaid]
    if len(items) > MOST_PHRASES:
        items[MOST_PHRASES:] = [("further steps",)]
    sums = [weights for weights in line.sums if list(weights.values()) not in ([], [ONE])]
    items += dict.fromkeys(_weighted_sum(weights, numbers) for weights in sums)
    if items == [GIVEN] and ALGEBRA in line.phrases:
        items.append(ALGEBRA)
    numbered = sorted((numbers[lemma],) for lemma in set(line.lines).difference(*sums))
    if items:
        return ("By ", *_listed(items), *((", from ", *_listed(numbered)) if numbered else ()), ".")
    grounds: Sequence[Sentence] = numbered if numbered or line.phrases or line.sums else [GIVEN]
    return ("By ", *_listed([*grounds, MATRIX_ALGEBRA if MATRIX_ALGEBRA in line.phrases else ALGEBRA]), ".")


def idea(numbers: Mapping[Line, int]) -> Sentence:
    """The most telling reason, in a proof of more than one line."""
    lines = list(numbers)
    reasons = [(line, phrase) for line in reversed(lines) for phrase in line.phrases]
    reasons = [(line, phrase) for line, phrase in reasons if not any(words in str(phrase[0]) for words in PLAIN)]
    if len(lines) < 2 or not reasons:
        return ()
    line, phrase = min(reasons, key=lambda pair: _rank(*pair))
    if "induction" in str(phrase[0]):
        others = [each for each in lines if each.mention("induction") and not _is_a_sign(each)]
        if len(others) > 1:
            return ("The idea is induction, with the invariants ", *_listed([(numbers[k],) for k in others]), ".")
        return ("The idea is ", *phrase, ", with the invariant ", numbers[line], ".")
    if phrase == SQUARES:
        return ("The idea is to complete the square in ", numbers[line], ".")
    if line is lines[-1]:
        return ("The idea is ", *phrase, ".")
    return ("The main step is ", numbers[line], ", by ", *phrase, ".")


def _rank(line: Line, phrase: Phrase) -> int:
    """An induction that only keeps a sign is seldom the idea."""
    if "induction" in str(phrase[0]) and _is_a_sign(line):
        return len(IDEAS) + 1
    return next((k for k, words in enumerate(IDEAS) if words in str(phrase[0])), len(IDEAS))


def _is_a_sign(line: Line) -> bool:
    def is_a_sign(part: Term) -> bool:
        sides = [side for side in part.args if side is not ZERO and side.op != "zeros"]
        return part.op == "in_range" or (len(sides) == 1 and sides[0].op in ("at", "def", "entry"))

    return all(map(is_a_sign, conjuncts(core(line.statement))))


def _has_a_square(line: Line) -> bool:
    return any(part.op == "pow" and part.exponent is num(2) for part in subterms(core(line.statement)))


def _listed(items: Sequence[Sentence]) -> Sentence:
    """As in "a, b and c", or "a; b; and c" if an item is itself a list."""
    is_nested = any(isinstance(part, str) and (" and " in part or ", " in part) for item in items for part in item)
    comma, last = ("; ", "; and ") if is_nested else (", ", " and ")
    parts: list[str | Term | int] = []
    for k, item in enumerate(items):
        parts += [*([last if k == len(items) - 1 else comma] if k else []), *item]
    return tuple(parts)


def _weighted_sum(weights: Mapping[Line, Term], numbers: Mapping[Line, int]) -> Sentence:
    first, *rest = (
        (numbers[k],) if weight is ONE else (numbers[k], " times ", weight) for k, weight in weights.items()
    )
    return ("adding up ", *_listed([first, *rest])) if rest else (*first, ", and algebra")
