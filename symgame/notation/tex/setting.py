"""What the directives in force declare, and the part of that which one display needs."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from symgame.core.claim import Claim, Statement
from symgame.core.rates import terms_of
from symgame.core.scope import Declaration, Scope
from symgame.core.terms import CHANCE, MINUS_OO, ONE, OO, Term, add, conjuncts, fresh_name, subterms
from symgame.errors import InputError, Place, Undeclared
from symgame.notation.builder import Builder
from symgame.notation.lines import Line
from symgame.notation.meanings import Bound, Indexed, Meaning
from symgame.notation.reader import parse_statement
from symgame.notation.tex import symbols
from symgame.notation.tex.items import Item, letters_in

_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Directive:
    """One `% symgame:` line. Those of one theorem, proof or section have the same `block`."""

    text: str
    place: Place
    block: int = 0
    doubt: str = ""  # why it is not known to be in force

    @cached_property
    def introduces(self) -> tuple[str, ...]:
        """The names that it declares, by its look, so that this is known even if it cannot be read."""
        match = re.match(r"\s*(?:let\s([^:]*)|def\s+(\w+))", self.text)
        return tuple(_WORD.findall(_outside_brackets(match[1] or match[2] or ""))) if match else ()

    @cached_property
    def entry(self) -> str:
        """The left side, if it defines entries of a sequence."""
        match = re.match(r"def\w+\[[^=]*", "".join(self.text.split()))
        return match[0] if match else ""

    @cached_property
    def line(self) -> Line:
        if self.doubt:
            raise InputError(self.doubt, self.place)
        line = parse_statement(self.text, self.place)
        if line.keyword not in ("let", "given", "def"):
            raise InputError("a directive is let, given, def, skip, or expect with a status", line.place)
        return line


def _outside_brackets(text: str) -> str:
    """Of `a[1..T], phi(vector(d))`, the names without their ranges and domains."""
    inner = re.sub(r"[\[(][^][()]*[])]", "", text)
    return text if inner == text else _outside_brackets(inner)


def _shadowed(directives: Sequence[Directive]) -> list[Directive]:
    """Where a name is declared anew in another way, the old one and all that was said of it live on as `name_outer`."""
    kept: list[Directive] = []
    owners: dict[str, list[int]] = {}
    for directive in directives:
        for name in directive.introduces:
            earlier = [kept[k] for k in owners.get(name, ())]
            continues = all(d.entry not in ("", directive.entry) and d.block == directive.block for d in earlier)
            if directive.entry and continues:
                continue
            if earlier and not directive.entry and _said(earlier[0], name) == _said(directive, name):
                directive = _without(directive, name)
            elif earlier:
                outer = fresh_name(f"{name}_outer", owners)
                owners[outer] = owners.pop(name)
                for k in range(owners[outer][0], len(kept)):
                    kept[k] = replace(kept[k], text=re.sub(rf"\b{name}\b", outer, kept[k].text))
        for name in directive.introduces:
            owners.setdefault(name, []).append(len(kept))
        kept += [directive] * bool(directive.text)
    return kept


def _target(name: str) -> str:
    return rf"(?<![\w.\[])\s*{name}\b\s*(\[[^]]*\])?\s*(?=,|$)"


def _said(directive: Directive, name: str) -> str:
    """What a directive says of one name, without spaces."""
    if not directive.text.lstrip().startswith("let"):
        return "".join(directive.text.split())
    targets, _, kind = directive.text.partition(":")
    match = re.search(_target(name), targets)
    return "".join(((match[1] or "" if match else targets) + kind).split())


def _without(directive: Directive, name: str) -> Directive:
    """The directive, less a name that it only repeats."""
    if len(directive.introduces) < 2:
        return replace(directive, text="")
    targets, _, kind = directive.text.lstrip().removeprefix("let").partition(":")
    rest = [part for part in re.findall(r"\w+\s*(?:\[[^]]*\])?", targets) if _WORD.findall(part)[:1] != [name]]
    return replace(directive, text=f"let {', '.join(rest)}:{kind}")


def undeclared(name: str) -> Undeclared:
    error = Undeclared(f"{name} is not declared")
    error.name = name
    return error


class Setting:
    """The names and hypotheses of some directives. `letters` are all the names in the paper's formulas.

    A `let` or `def` that cannot be read spoils its names. Any other such directive spoils the whole setting, since a
    step might be refuted for want of it.
    """

    def __init__(self, directives: Sequence[Directive], letters: Collection[str] = ()) -> None:
        self.letters = letters
        self.errors: list[InputError] = []
        self.spoilt: dict[str, str] = {}
        self.trouble = ""
        waiting = _shadowed(directives)
        while True:
            builder = Builder()
            try:
                builder.read([directive.line for directive in waiting])
                break
            except InputError as error:
                spot = error.place.file, error.place.line
                culprit = next((d for d in waiting if (d.place.file, d.place.line) == spot), waiting[-1])
                waiting.remove(culprit)
                self._spoil(culprit, error)
        self._builder = builder
        self._take_up(builder, Claim(), [])

    def _take_up(self, builder: Builder, earlier: Claim, ties: list[set[str]]) -> None:
        """Note what a builder holds, with the ties of what it has beyond an earlier claim."""
        self.claim, self.expressions = builder.claim, builder.expressions
        declarations = self.claim.scope.declarations[len(earlier.scope.declarations) :]
        givens = self.claim.givens[len(earlier.givens) :]
        # The sets of names that a given, or a declaration with a constraint in it, binds together; givens first.
        self._ties = [
            *ties[: len(earlier.givens)],
            *(self._needs(given.term) for given in givens),
            *ties[len(earlier.givens) :],
            *({d.name} | self._needs(*d.parameters) for d in declarations if self._constrains(d)),
        ]

    def followed_by(self, directives: Sequence[Directive]) -> Setting | None:
        """The setting with more directives, without reading the earlier ones again. None if they may bear on those."""
        names = [name for directive in directives for name in directive.introduces]
        is_new = len(set(names)) == len(names) and not any(name in self.expressions.names for name in names)
        if self.errors or not is_new or any(directive.entry for directive in directives):
            return None
        builder = copy(self._builder)
        builder.expressions = copy(builder.expressions)
        for key, value in vars(builder.expressions).items():
            if isinstance(value, dict | list | set):
                setattr(builder.expressions, key, copy(value))
        try:
            builder.read([directive.line for directive in directives])
        except InputError:
            return None
        longer = Setting([], self.letters)
        longer._builder = builder
        longer._take_up(builder, self.claim, self._ties)
        return longer

    def assuming(self, givens: Sequence[Statement]) -> Setting:
        """The setting with more givens, for `claim_of`."""
        wider, count = copy(self), len(self.claim.givens)
        wider.claim = replace(self.claim, givens=(*self.claim.givens, *givens))
        wider._ties = [*self._ties[:count], *(self._needs(given.term) for given in givens), *self._ties[count:]]
        return wider

    def _spoil(self, directive: Directive, error: InputError) -> None:
        reason = self.spoilt.get(error.name) if isinstance(error, Undeclared) else None
        if reason is None:
            self.errors.append(error)
            reason = f"the directive at {replace(directive.place, column=0)} cannot be read"
        self.spoilt |= dict.fromkeys(directive.introduces, reason)
        is_declaration = directive.text.lstrip().startswith("def") or re.fullmatch(r"[^<>=]*:[^<>=]*", directive.text)
        if not (directive.introduces and is_declaration):
            self.trouble = self.trouble or f"{reason}, and the step may depend on it"

    def find(self, name: str, bound: Bound) -> str | None:
        """The declared name that a letter stands for. `\\varepsilon` may be `epsilon`, unless the paper has both."""
        if name in bound or (name in self.expressions.names and name not in self.spoilt):
            return name
        head, mark, tail = name.partition("_")
        plain = symbols.VARIANTS.get(head)
        heads = [head, *([plain] if plain and plain not in self.letters else [])]
        short = symbols.SHORT_NAMES.get(head) if not (plain and plain in self.letters) else None
        pasted = [table.get(other) for other in heads for table in (symbols.PASTED, symbols.OTHER_FORMS)]
        for spelling in (*heads, *pasted, short):
            candidate = f"{spelling}{mark}{tail}" if spelling else ""
            if candidate in self.spoilt and candidate not in bound:
                raise InputError(f"{self.spoilt[candidate]}, and the step uses {candidate}")
            if candidate in bound or candidate in self.expressions.names:
                return candidate
        return None

    def random_names(self, items: list[Item]) -> set[str]:
        """The declared random names that a formula mentions."""
        found = set[str | None]()
        for letter in letters_in(items):
            with suppress(InputError):
                found.add(self.find(letter, {}))
        return {name for name in self.claim.scope.random if name in found}

    def meaning(self, name: str, bound: Bound) -> Meaning | None:
        """What the name that a letter stands for is."""
        found = self.find(name, bound) or ""
        return bound.get(found) or self.expressions.names.get(found)

    @cached_property
    def sizes(self) -> list[Term]:
        """Every size of a vector or a matrix in force."""
        sorts = [meaning.sort for meaning in self.expressions.names.values() if isinstance(meaning, Term | Indexed)]
        sizes = (size for sort in sorts if sort.kind == "matrix" for size in (sort.rows, sort.cols))
        return [size for size in dict.fromkeys(sizes) if size is not ONE]

    def ranges(self, name: str) -> tuple[tuple[Term, Term], ...]:
        """The first and last of each index of a sequence. Of one with several `def` lines, only bounds on them."""
        scope = self.claim.scope
        if name in scope.declared:
            return scope.declared[name].ranges
        rules = [rule.ranges for rule in scope.recursions[name].rules]
        if not rules[1:]:
            return rules[0]
        return tuple(
            (MINUS_OO, OO if any(high is OO for _, high in ends) else add(*(high for _, high in ends)))
            for ends in zip(*rules)
        )

    def _spans(self, name: str) -> list[tuple[Term, Term]]:
        scope = self.claim.scope
        owners = [scope.declared[name]] if name in scope.declared else scope.recursions[name].rules
        return [ends for owner in owners for ends in owner.ranges]

    def horizon(self, name: str) -> frozenset[str]:
        """The names in the ends of a sequence's range."""
        return frozenset().union(*(end.free for ends in self._spans(name) for end in ends))

    def starts_after(self, name: str, index: int) -> bool:
        """Whether a sequence plainly has no entry as early as this one."""
        return all(low.op == "num" and low.data > index for low, _ in self._spans(name))

    def ceilings(self, name: str) -> frozenset[str]:
        """The names that a declared index is known to stay under."""
        declaration = self.claim.scope.declared.get(name)
        facts = [fact for given in self.claim.givens for fact in conjuncts(given.meaning) if fact.op in ("le", "lt")]
        above = [fact.args[1].free for fact in facts if fact.args[0].free == {name}]
        return frozenset().union(*above, declaration.type.high.free if declaration else ())

    def _needs(self, *terms: Term) -> set[str]:
        """The names in some terms, and all that their declarations and rules are built from."""
        scope, found = self.claim.scope, set[str]()
        waiting = [name for term in terms for name in term.free]
        waiting += [name for part in subterms(*terms) if part.op in CHANCE for name in part.data]
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                if name in scope.declared:
                    waiting += self._needs(*scope.declared[name].parameters)
                elif name in scope.recursions:
                    rules = scope.recursions[name].rules
                    waiting += [used for rule in rules for used in rule.free]
                    waiting += [n for r in rules for part in subterms(r.body) if part.op in CHANCE for n in part.data]
        return found

    def _constrains(self, declaration: Declaration) -> bool:
        """Whether a declaration says something of other names, as `let p: [a, b]` says that a <= b."""
        kind, declared = declaration.type, self.claim.scope.declared
        plain = all(not size.free or (size.op == "var" and declared[size.data].type.low is ONE) for size in kind.sizes)
        return not plain or bool((kind.low.free or kind.high.free) and kind.high is not OO)

    def _tied(self, *terms: Term) -> set[str]:
        used = self._needs(*terms)
        while more := set().union(*(tie for tie in self._ties if tie & used)) - used:
            used |= more
        return used

    def vouch_for(self, step: Term) -> None:
        """Refuse a step that a given or a def ties to a name whose directive could not be read."""
        for name in sorted(self._tied(step) if self.spoilt else ()):
            if reason := self.spoilt.get(name.partition("_outer")[0]):
                raise InputError(f"{reason}, and the step depends on {name}")

    def claim_of(self, steps: Sequence[Statement]) -> Claim:
        """The steps, under the declarations that they use and every given that bears on those."""
        terms = [term for step in steps if not step.skipped for term in terms_of(step)]
        used, claim = self._tied(*terms), self.claim
        givens = tuple(given for given, tie in zip(claim.givens, self._ties) if terms and tie <= used)
        words = used | {part.data for part in subterms(*terms, *(g.term for g in givens)) if part.op == "def"}
        definitions = []
        for text in reversed(claim.definitions):
            _, name, *others = _WORD.findall(text)
            if name in words:
                definitions.append(text)
                words.update(others)
        scope = Scope(
            tuple(declaration for declaration in claim.scope.declarations if declaration.name in used),
            tuple(sequence for sequence in claim.scope.sequences if sequence.name in used),
        )
        written = tuple(
            term for term in claim.written if term.free <= used and (term.op != "def" or term.name in words)
        )
        return replace(
            claim, scope=scope, givens=givens, steps=tuple(steps), definitions=tuple(definitions[::-1]), written=written
        )
