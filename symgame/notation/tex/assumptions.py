"""Sentences that make declared random variables independent, identically distributed or sub-Gaussian."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symgame.core.chance import TRIVIAL, in_law, listed, mean, timing_of
from symgame.core.claim import Statement
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.terms import (
    INT,
    Term,
    binder,
    conjunction,
    eq,
    forall,
    fresh_name,
    implication,
    num,
    subterms,
    var,
    zero_like,
)
from symgame.core.timing import constant_gap
from symgame.errors import InputError
from symgame.notation.tex.formula import Formula, only
from symgame.notation.tex.grammar import readings
from symgame.notation.tex.items import Item, letters_in, split
from symgame.notation.tex.sentences import FORMULA, Sentence
from symgame.notation.tex.setting import Setting

_MENTION = re.compile(r"(?i)\b(?:iid|(?:in)?dependen\w+|correlated|identically|sub-? ?gaussian\w*)\b")
_SUBGAUSSIAN = r"sub-? ?gaussian"
_CENTRED = r"zero[- ]mean|mean[- ]zero|cente?red"
_ADJECTIVE = (
    rf"(?:iid|(?:mutually )?independent|identically distributed|(?:{FORMULA}-)?{_SUBGAUSSIAN}|{_CENTRED}"
    r"|real(?:-valued)?|bounded|non-?negative)"
)
_ASSUMPTION = re.compile(
    rf"(?i)(?:\[[^]]*\] ?)?(?:let|suppose|assume)(?: that)? (?P<subject>{FORMULA}) (?:be|are|is) "
    rf"(?:a sequence of |an? )?(?P<adjectives>{_ADJECTIVE}(?:(?:,? and|,)? {_ADJECTIVE})*)"
    r"(?: random (?:variable|vector)s?| samples?| rvs?)?"
    rf"(?: with (?P<kind>parameter|variance (?:proxy|factor)) (?P<parameter>{FORMULA}))?"
    rf"(?P<rest>|,? and (?:let|fix|set|define) .*|(?P<more>(?: with| such that| taking values|, where) .*| in .))"
)
_HEDGE = re.compile(r"(?i)\b(?:given|condition\w*|or|not|except|but|only|if|when|unless|pairwise|respect|under)\b")
_REVOKES = re.compile(
    r"(?i)\b(?:general case|in general|otherwise|instead|drop\w*|remov\w+|no longer|not (?:\w+ )?(?:independent|iid)"
    r"|without (?!loss)|dependent|correlated)"
)


@dataclass
class Assumptions:
    """What the sentences in force say of the names of a setting, where no directive speaks of their laws."""

    setting: Setting
    givens: list[Statement] = field(default_factory=list)
    _centred: list[Term] = field(default_factory=list)  # what some authors mean by sub-Gaussian too
    _unread: dict[str, int] = field(default_factory=dict)  # names, with the line of words about them that are not read

    @classmethod
    def of(cls, sentences: Sequence[Sentence], setting: Setting) -> Assumptions:
        """The last sentence is the display's own. Another paragraph counts only if it opens a theorem."""
        found = cls(setting)
        for sentence in sentences:
            if _REVOKES.search(sentence.text):
                found._revoke()
            if _MENTION.search(sentence.text):
                found._read(sentence, sentence.opens_a_statement or sentence.paragraph == sentences[-1].paragraph)
        return found

    def applied(self, step: Statement) -> Statement:
        """A step that fails may rest on words that are not read, or on a wider sense of sub-Gaussian."""
        if step.skipped or step.orders or step.excuse:
            return step
        names = self.setting.claim.scope.depends(_names(step.meaning))
        for name in sorted(names & self._unread.keys()):
            said = f"it may rest on words about {name} at line {self._unread[name]} that are not read"
            return replace(step, rivals=(), excuse=f"{said}; state them in a given")
        centred = [own for own in self._centred if names & _names(own)]
        if not centred:
            return step
        excuse = "this is ambiguous: it holds only if sub-Gaussian means centred too; say zero-mean, or add a given"
        return replace(step, rivals=(*step.rivals, implication(conjunction(*centred), step.term)), excuse=excuse)

    def _revoke(self) -> None:
        self._unread |= {name: given.place.line for given in self.givens for name in self._random(given.term)}
        self.givens, self._centred = [], []

    def _random(self, term: Term) -> set[str]:
        return _names(term).intersection(self.setting.claim.scope.random)

    def _read(self, sentence: Sentence, is_in_force: bool) -> None:
        match = _ASSUMPTION.fullmatch(sentence.text) if is_in_force else None
        is_whole = False
        if match and not (_HEDGE.search(match["rest"]) or _MENTION.search(match["rest"])):
            if not self._open_names(sentence, match.start("subject")):
                return
            with suppress(InputError):
                place = sentence.tokens_at(match.start("subject"))[0].place
                self.givens += [Statement(own, statement_text(own), place) for own in self._conditions(sentence, match)]
                is_whole = not re.search("bounded|negative", match["adjectives"])
                is_whole = is_whole and (not match["more"] or _ends_centred(match))
        for formula in () if is_whole else re.finditer(FORMULA, sentence.text):
            for name in self._open_names(sentence, formula.start()):
                self._unread[name] = sentence.tokens_at(formula.start())[0].place.line

    def _open_names(self, sentence: Sentence, place: int) -> set[str]:
        """The random names in a formula of which neither a type nor a directive says how they are distributed."""
        claim = self.setting.claim
        try:
            names = {self.setting.find(letter, {}) or "" for letter in letters_in(sentence.formula_at(place))}
        except InputError:
            return set()
        names = {name for name in names if f"{name}_outer" not in claim.scope.names}  # the words may be about that one
        stated = _names(*(part for given in claim.givens for part in subterms(given.meaning) if part.op == "in_law"))
        timings = {name: timing_of(claim.scope.declared[name].type) for name in names.intersection(claim.scope.random)}
        return {name for name, word in timings.items() if word in ("random", "adapted", "predictable")} - stated

    def _value(self, items: list[Item]) -> Term:
        return unfold(only(readings(self.setting, {}, [item for item in items if not item.is_sign(".")], Formula.side)))

    def _members(self, items: list[Item]) -> list[Term]:
        """The values of `X, Y`, or the loop of `X_1, \\dots, X_n`."""
        pieces = [piece for piece in split(items, "sign", ",") if piece]
        dots = next((k for k, piece in enumerate(pieces) if piece[0].is_sign("…") and not piece[1:]), None)
        values = [self._value(piece) for k, piece in enumerate(pieces) if k != dots]
        scope = self.setting.claim.scope
        if any(x.op not in ("var", "at") or x.name not in scope.random or not x.free <= scope.names for x in values):
            raise InputError("expected random variables")
        if dots is None:
            return values
        first, last = values[0], values[-1]
        if not 0 < dots == len(values) - 1 or any(x.name != first.name or len(x.args) != 1 for x in values):
            raise InputError("expected entries of one sequence")
        gaps = [constant_gap(x.args[0], first.args[0]) for x in values[:-1]]
        if gaps != list(range(dots)) or scope.is_random(*first.args, *last.args):
            raise InputError("expected consecutive entries")
        i = var(fresh_name("i", scope.names), INT)
        return [binder("all", i, first.args[0], last.args[0], listed(scope.declared[first.name].term(i)))]

    def _conditions(self, sentence: Sentence, match: re.Match[str]) -> list[Term]:
        scope, said = self.setting.claim.scope, match["adjectives"].lower()
        members = self._members(sentence.formula_at(match.start("subject")))
        words = {"independent": "iid|independent", "same_law": "iid|identically"}
        properties = [name for name, pattern in words.items() if re.search(pattern, said)]
        if properties and ((len(members) == 1 and members[0].op != "all") or len({own.sort for own in members}) > 1):
            raise InputError("expected several values of one shape")
        found = [in_law(scope, name, TRIVIAL, listed(*members)) for name in properties]
        is_centred = re.search(_CENTRED, said) or _ends_centred(match)
        centred = [_of_each(own, lambda x: eq(mean(scope, x), zero_like(x))) for own in members]
        if not re.search(_SUBGAUSSIAN, said):
            return [*found, *centred] if is_centred else found
        parameter = self._parameter(sentence, match)

        def subgaussian(x: Term) -> Term:
            """Unless it is called centred, only the value less its expectation is taken to be sub-Gaussian."""
            if not x.is_scalar:
                raise InputError("expected a scalar")
            return in_law(scope, "subgaussian", TRIVIAL, x if is_centred else x - mean(scope, x), parameter)

        found += [_of_each(own, subgaussian) for own in members]
        self._centred += [] if is_centred else centred
        return found

    def _parameter(self, sentence: Sentence, match: re.Match[str]) -> Term:
        """A square is a variance proxy only if it is called so, since `sigma^2`-sub-Gaussian is used in both senses."""
        formulas = (own.start() for own in re.finditer(FORMULA, sentence.text))
        places = [k for k in formulas if k in range(*match.span("adjectives")) or k == match.start("parameter")]
        value = self._value(sentence.formula_at(places[0])) if len(places) == 1 else None
        if not (value and value.is_scalar) or self.setting.claim.scope.is_random(value):
            raise InputError("expected one parameter")
        is_variance = "variance" in (match["kind"] or "").lower()
        if is_variance and value.op == "pow" and value.exponent is num(2):
            return value.base
        if is_variance or any(part.op == "pow" for part in subterms(value)):
            raise InputError("the parameter may be a variance")
        return value


def _ends_centred(match: re.Match[str]) -> bool:
    return bool(re.fullmatch(rf"(?i) with (?:{_CENTRED})", match["rest"]))


def _of_each(member: Term, condition: Callable[[Term], Term]) -> Term:
    """A condition on a value, or on each value of a loop."""
    if member.op != "all":
        return condition(member)
    return forall(member.index, *member.ends, condition(member.body.operand))


def _names(*terms: Term) -> set[str]:
    """The names that some terms read, inside their expectations too."""
    return {part.name for part in subterms(*terms) if part.op in ("var", "at")}
