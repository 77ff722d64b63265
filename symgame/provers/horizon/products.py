"""Multiplying out products of scalars, vectors and matrices, as far as they mention one name. These are guesses."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from itertools import product
from typing import NamedTuple

from symgame.core.terms import ONE, Term, apply, binder, mul, num, times
from symgame.provers.horizon.forms import factors, neat

MOST_MONOMIALS = 40
Word = tuple[Term, ...]


class Monomial(NamedTuple):
    """Scalars, times the traces of some words, times a word. A 1×1 product is its own trace."""

    scalars: Word = ()
    loops: tuple[Word, ...] = ()
    word: Word = ()


class Piece(NamedTuple):
    """weight*body, or weight*tr(body*frame). Only the body mentions the name."""

    weight: Term
    body: Term
    frame: Term | None = None

    def summed(self, index: Term, like: Term) -> Term:
        """Its sum over the range of a fold. The sum comes first, as `sums.gathered` opens the first factor."""
        value = binder("sum", index, like.args[1], like.args[2], self.body)
        if self.frame:
            is_column = value.shape[1] is ONE
            value = value.T * transposed(self.frame) if is_column else apply("tr", value * self.frame)
        return value if self.weight is ONE else value * self.weight


def transposed(term: Term) -> Term:
    return term.args[0] if term.op == "transpose" else term.T


def flipped(word: Word) -> Word:
    return tuple(map(transposed, reversed(word)))


def joined(word: Word) -> Term:
    return reduce(times, word)


def multiplied_out(term: Term, name: str) -> list[Monomial]:
    op, args = term.op, term.args
    if name in term.free:
        if op == "add":
            return [monomial for arg in args for monomial in multiplied_out(arg, name)]
        if op == "transpose":
            return [m._replace(word=flipped(m.word)) for m in multiplied_out(args[0], name)]
        if parts := _operands(term):
            found = [Monomial()]
            for part in parts:
                pairs = product(found, multiplied_out(part, name))
                found = [Monomial(a.scalars + b.scalars, a.loops + b.loops, a.word + b.word) for a, b in pairs]
                if len(found) > MOST_MONOMIALS:
                    break
            else:
                return [Monomial(m.scalars, m.loops + _loops(m.word)) if term.is_scalar else m for m in found]
    return [Monomial(word=(term,)) if term.is_matrix else Monomial(tuple(factors(term)))]


def _operands(term: Term) -> Word:
    """The factors of a product, or of what a trace is taken of."""
    match term.op, term.args:
        case (("mul" | "scale" | "matmul" | "tr"), args):
            return args
        case "neg", [a]:
            return -ONE, a
        case "div", [a, b] if a is not ONE:
            return a, 1 / b
        case "pow", [a, n] if n is num(2):
            return (a.args[0].T, a.args[0]) if a.op == "norm" and a.args[1] is n else (a, a)
    return ()


def _loops(word: Word) -> tuple[Word, ...]:
    """A trace as a product of traces, cut wherever the word passes through size 1."""
    cuts = [k + 1 for k, letter in enumerate(word) if letter.shape[1] is ONE]
    if not cuts:
        return (word,) if word else ()
    return tuple((word * 2)[a:b] for a, b in zip(cuts, [*cuts[1:], cuts[0] + len(word)]))


def traced(loop: Word) -> Term:
    """A loop as a term, the same one for its transpose."""
    if len(loop) == 2 and loop[1].shape[1] is ONE and loop == flipped(loop):
        return apply("norm", loop[1], 2) ** 2
    whole = min(joined(loop), joined(flipped(loop)), key=lambda term: term.order)
    return whole if whole.is_scalar else apply("tr", whole)


def _parted(loop: Word, name: str) -> tuple[Word, Word] | None:
    """The loop as a word that mentions the name, and is no row, times one that does not."""
    count = sum(name in letter.free for letter in loop)
    turns = [word[k:] + word[:k] for word in (loop, flipped(loop)) for k in range(len(loop))]
    found = [(w[:count], w[count:]) for w in turns if all(name in letter.free for letter in w[:count])]
    found = [pair for pair in found if joined(pair[0]).shape[0] is not ONE]
    return min(found, key=lambda pair: joined(pair[0]).order, default=None)


def piece(monomial: Monomial, name: str) -> Piece:
    """A monomial with all that is free of the name taken out."""
    scalars, word, frame = list(monomial.scalars), monomial.word, None
    mixed = [loop for loop in monomial.loops if len({name in letter.free for letter in loop}) > 1]
    parts = [found for loop in mixed if not word and (found := _parted(loop, name))]
    if len(parts) == len(mixed) == 2 and all(own[-1].shape[1] is ONE for own, _ in parts):
        (x, a), (y, b) = parts
        parts = [_parted(x + flipped(y) + flipped(b) + a, name) or parts[0]]
    elif not len(parts) == len(mixed) == 1:
        parts, mixed = [], []
    if parts:
        word, frame = parts[0][0], joined(parts[0][1])
    scalars += [traced(loop) for loop in monomial.loops if loop not in mixed]
    moving = Counter(sorted((part for part in scalars if name in part.free), key=lambda part: part.order))
    body = mul(*(part**n if n > 1 else part for part, n in moving.items()))
    weight = neat(mul(*(part for part in scalars if name not in part.free)))
    return Piece(weight, neat(body * joined(word)) if word else body, frame)


def pieces(term: Term, name: str) -> list[Piece]:
    return [piece(monomial, name) for monomial in multiplied_out(term, name)]
