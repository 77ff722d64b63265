"""Matrices as sums of words in letters that do not commute, with coefficients that do.

A letter is one character, and stands for a matrix term that is not expanded, or for its transpose. A word whose shape
is 1×1 for every size, the trace of a word, and any other scalar is an atom: a variable of the coefficients.
Every method returns something equal in value to what it was given, wherever the rules hold.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple

from symgame.core.records import record
from symgame.core.terms import ONE, Term, apply, times
from symgame.kernel.polynomials import NONZERO, Polynomial, Ratio, Ring, Shape, Signs, lowered, variables
from symgame.kernel.theorem import Refused, require
from symgame.kernel.translation import NoRoom

LONGEST_WORD, LONGEST_COEFFICIENT = 40, 150


class TooLong(Refused):
    pass


@dataclass(frozen=True, eq=False)
class Poly:
    """A sum of words of one shape. The empty word is the identity, and no coefficient is 0."""

    rows: Term
    cols: Term
    terms: dict[str, Ratio]

    @staticmethod
    def of(rows: Term, cols: Term, parts: Iterable[tuple[str, Ratio]]) -> Poly:
        terms: dict[str, Ratio] = {}
        for word, c in parts:
            terms[word] = terms[word] + c if word in terms else c
        return Poly(rows, cols, {word: c for word, c in terms.items() if not c.top.is_zero()})

    def __add__(self, other: Poly) -> Poly:
        require(self.rows is other.rows and self.cols is other.cols, "the shapes differ")
        return Poly.of(self.rows, self.cols, (*self.terms.items(), *other.terms.items()))

    def __neg__(self) -> Poly:
        return Poly(self.rows, self.cols, {word: -c for word, c in self.terms.items()})

    def __sub__(self, other: Poly) -> Poly:
        return self + -other

    def __mul__(self, factor: Ratio) -> Poly:
        return Poly.of(self.rows, self.cols, ((word, c * factor) for word, c in self.terms.items()))

    def __matmul__(self, other: Poly) -> Poly:
        require(self.cols is other.rows, "the shapes differ")
        products = ((u + v, a * b) for u, a in self.terms.items() for v, b in other.terms.items())
        return Poly.of(self.rows, other.cols, products)

    @property
    def is_scalar(self) -> bool:
        return self.rows is ONE is self.cols

    @property
    def key(self) -> Hashable:
        return self.rows, self.cols, *sorted((word, c.key) for word, c in self.terms.items())


@record
class Atom:
    """A scalar term. `word` is the word whose trace it is, if it is one: a 1×1 word is its own trace."""

    term: Term
    word: str = ""


class Coefficients(Ring):
    """A ring that counts the work on signs, and keeps only what is new."""

    def __init__(self, variables: int, spend: Callable[[float], None]) -> None:
        super().__init__(variables)
        self._spend = spend

    def _deduce(self, shape: Shape) -> Signs:
        self._spend(0.05 + 0.03 * len(self._known))
        return super()._deduce(shape)

    def _narrow(self, p: Polynomial, signs: Signs) -> None:
        if not self.factor_sign(p) <= signs:
            super()._narrow(p, signs)


WordKey = tuple[list[tuple[int, int]], str]
"""What words are sorted by: the levels of their letters from the highest down, and then their spelling."""


class Guide(NamedTuple):
    """What the prover chooses: an order of words, a meter of work, and the room for atoms. None of it is trusted."""

    order: Callable[[str], WordKey]
    spend: Callable[[float], None]
    room: int


class Words:
    """Letters, atoms and rewriting rules. Only a `Derivation` adds rules."""

    def __init__(self, guide: Guide, dimension: Callable[[Term], Ratio]) -> None:
        self.order, self.spend, self.room = guide
        self.dimension = dimension
        self.ring = Coefficients(self.room, self.spend)
        self.zero, self.one = self.ring.number(0), self.ring.number(1)
        self.letters: dict[str, Term] = {}
        self.atoms: list[Atom] = []
        self._rules: dict[str, Poly] = {}
        self.outer: set[str] = set()  # rules that wait while a word has a vector in it
        self._solved: dict[int, tuple[int, Ratio]] = {}  # this power of an atom has this value
        self._flip: dict[int, int] = {}
        self._places: dict[str, int] = {}  # the atom of each way to write a trace
        self._normal: dict[str, Poly] = {}
        self._traces: dict[str, Ratio] = {}

    @property
    def rules(self) -> Mapping[str, Poly]:
        return MappingProxyType(self._rules)

    @property
    def solved(self) -> Mapping[int, tuple[int, Ratio]]:
        return MappingProxyType(self._solved)

    def new_letter(self, term: Term) -> str:
        k = 256 + len(self.letters)
        self.letters |= {chr(k): term, chr(k + 1): term.T}
        self._flip |= {k: k + 1, k + 1: k}
        return chr(k)

    def new_atom(self, atom: Atom) -> int:
        if len(self.atoms) >= self.room:
            raise NoRoom
        self.atoms.append(atom)
        return len(self.atoms) - 1

    def changed(self) -> None:
        """Forget normal forms, after a change of the rules. A letter that is its own transpose is written so."""
        self._normal, self._traces = {}, {}
        for left, right in self._rules.items():
            if len(left) == 1 and list(right.terms) == [mirror := chr(ord(left) ^ 1)]:
                self._flip[ord(mirror)] = ord(mirror if right.terms[mirror].constant == 1 else left)

    def word(self, word: str, size: Term = ONE) -> Poly:
        """One word, whose shapes must fit; `size` is that of the identity, if it is empty."""
        shapes = [self.letters[letter].shape for letter in word] or [(size, size)]
        require(all(a[1] is b[0] for a, b in zip(shapes, shapes[1:])), "the shapes differ")
        return Poly(shapes[0][0], shapes[-1][1], {word: self.one})

    def constant(self, c: Ratio) -> Poly:
        return self.word("") * c

    def word_term(self, word: str) -> Term:
        return reduce(times, [self.letters[letter] for letter in word])

    def flipped(self, word: str) -> str:
        return word[::-1].translate(self._flip)

    def transposed(self, p: Poly) -> Poly:
        return Poly.of(p.cols, p.rows, ((self.flipped(word), c) for word, c in p.terms.items()))

    def cuts(self, word: str) -> list[int]:
        """The places, ends included, where a word passes through size 1."""
        inner = [k + 1 for k, letter in enumerate(word) if self.letters[letter].sort.cols is ONE]
        return [0, *inner] if word and self.letters[word[0]].sort.rows is ONE else inner

    def is_nonzero(self, p: Polynomial) -> bool:
        return not p.is_zero() and (p.is_constant() or 0 not in self.ring.sign(Ratio(p, self.ring.one)))

    def settled(self, c: Ratio) -> Ratio:
        """A coefficient without the atoms that were solved for."""
        for k in variables(c.top, c.bottom) if self._solved else ():
            if k in self._solved:
                n, value = self._solved[k]
                if max(c.top.degrees()[k], c.bottom.degrees()[k]) >= n:
                    numerator, divisor = (lowered(p, k, n, value) for p in (c.top, c.bottom))
                    self.spend(0.1 + 0.01 * sum(len(x.top) + len(x.bottom) for x in (numerator, divisor)))
                    require(not divisor.top.is_zero(), "the hypotheses clash")
                    if self.is_nonzero(c.bottom):
                        self.ring.learn(divisor, NONZERO)
                    return self.settled(numerator * divisor**-1)
        return c

    def normal(self, p: Poly) -> Poly:
        """With scalars taken out of the words, and no rule left to apply."""
        parts = [
            (v, a if b is self.one else a * b)
            for u, a in p.terms.items()
            for v, b in self._rewritten(u, p).terms.items()
        ]
        total = Poly.of(p.rows, p.cols, parts)
        sizes = [len(c.top) + len(c.bottom) for _, c in parts]
        self.spend(0.005 + 0.005 * sum(sizes))
        if max(sizes, default=0) > LONGEST_COEFFICIENT or any(len(word) > LONGEST_WORD for word in p.terms):
            raise TooLong("the products grow too long")
        return (
            Poly.of(p.rows, p.cols, ((w, self.settled(c)) for w, c in total.terms.items())) if self._solved else total
        )

    def _rewritten(self, word: str, shaped: Poly) -> Poly:
        if not word:
            return self.word(word, shaped.rows)
        if word not in self._normal:
            self.spend(0.02)
            cuts = self.cuts(word)
            if len(cuts) > 1:
                rest = Poly(shaped.rows, shaped.cols, {word[: cuts[0]] + word[cuts[1] :]: self.one})
                self._normal[word] = self.normal(rest * self._trace(word[cuts[0] : cuts[1]]))
            else:
                step = next(self.steps(word), None)
                self._normal[word] = self.normal(step) if step else Poly(shaped.rows, shaped.cols, {word: self.one})
        return self._normal[word]

    def steps(self, word: str, every: bool = False) -> Iterator[Poly]:
        """What each rule makes of a word. With `every`, none of them waits."""
        for left, right in self._rules.items():
            if left in word and (every or left not in self.outer or not self.cuts(word)):
                before, _, after = word.partition(left)
                rows, cols = self.letters[word[0]].sort.rows, self.letters[word[-1]].sort.cols
                yield Poly(rows, cols, {before + middle + after: c for middle, c in right.terms.items()})

    def trace(self, p: Poly) -> Ratio:
        require(p.rows is p.cols, "the matrix is not square")
        parts = (c * (self._trace(w) if w else self.dimension(p.rows)) for w, c in p.terms.items())
        return self.settled(sum(parts, self.zero))

    def turns(self, word: str) -> list[str]:
        """Words with the same trace: its rotations and their transposes. A vector in it goes to the end."""
        starts = self.cuts(word) or range(len(word))
        turned = dict.fromkeys(word[k:] + word[:k] for k in starts)
        return [*turned, *map(self.flipped, turned)]

    def _trace(self, word: str) -> Ratio:
        if word in self._places:
            return self.ring.variable(self._places[word])
        if word not in self._traces:
            self.spend(0.05)
            self._traces[word] = self._new_trace(word)
        return self._traces[word]

    def _new_trace(self, word: str) -> Ratio:
        turns = self.turns(word)
        least = min(turns, key=self.order)
        for turn in turns:
            if turn in self._places:
                return self._trace(turn)
        if len(self.cuts(least)) > 2:
            return self.normal(self.word(least)).terms.get("", self.zero)
        for step in (step for turn in turns for step in self.steps(turn)):
            if all(not w or min(map(self.order, self.turns(w))) < self.order(least) for w in step.terms):
                return self.trace(step)
        term = self.word_term(min(turns, key=lambda w: (sum(ord(letter) % 2 for letter in w), self.order(w))))
        k = self.new_atom(Atom(apply("tr", term) if term.is_matrix else term, least))
        self._places |= dict.fromkeys(turns, k)
        return self.ring.variable(k)
