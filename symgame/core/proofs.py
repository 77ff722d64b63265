"""A proof as it is written for a reader: an idea, and numbered lines that each give a statement and its reason."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from symgame.core.latex import broken_latex, latex, text_latex
from symgame.core.printing import statement_text
from symgame.core.records import record
from symgame.core.terms import Term

Sentence = tuple[str | Term | int, ...]
"""Words, formulas, and the numbers of earlier lines."""


def spelled(sentence: Sentence, words: Callable[[str], str], formula: Callable[[Term], str]) -> str:
    """A sentence in some markup."""
    return "".join(
        formula(part) if isinstance(part, Term) else words(f"({part})" if isinstance(part, int) else part)
        for part in sentence
    )


@record
class ProofLine:
    """The `statement` carries its own ranges and conditions, so it holds under the claim's hypotheses alone."""

    statement: Term
    reason: Sentence
    typed: str = ""  # the user's own text, if this is the step itself

    @property
    def text(self) -> str:
        """The statement, as it would stand after `show`."""
        return self.typed or statement_text(self.statement)


@dataclass(frozen=True, repr=False)
class WrittenProof:
    """The proof of one step. `str` gives it as text, and `latex()` as a `proof` environment."""

    idea: Sentence
    lines: tuple[ProofLine, ...]
    notes: tuple[str, ...] = ()

    def text_lines(self) -> Iterator[str]:
        if self.idea:
            yield spelled(self.idea, str, statement_text)
        for number, line in enumerate(self.lines, 1):
            label = f"({number}) "
            yield label + line.text
            yield " " * len(label) + spelled(line.reason, str, statement_text)
        yield from self.notes

    def latex(self) -> str:
        """It needs the packages amsmath, amssymb and amsthm."""

        def sentence(parts: Sentence) -> str:
            return spelled(parts, text_latex, lambda term: f"${latex(term)}$")

        items = []
        for number, line in enumerate(self.lines, 1):
            items += [rf"\item[({number})] {sentence(line.reason).removesuffix('.')},"]
            ending = r". \qedhere" if number == len(self.lines) and not self.notes else "."
            items += [rf"  \[ {broken_latex(line.statement)}{ending} \]"]
        body = (
            [sentence(self.idea) or r"\leavevmode", r"\begin{enumerate}", *items, r"\end{enumerate}"] if items else []
        )
        return "\n".join([r"\begin{proof}", *body, *map(text_latex, self.notes), r"\end{proof}"])

    def __repr__(self) -> str:
        return "\n".join(self.text_lines())

    def _repr_markdown_(self) -> str:
        def sentence(parts: Sentence) -> str:
            return spelled(parts, str, lambda term: f"${latex(term)}$")

        items = (f"({k}) {sentence(line.reason)} $${latex(line.statement)}$$" for k, line in enumerate(self.lines, 1))
        return "\n\n".join([sentence(self.idea), *items, *self.notes])
