"""Sentences that make declared random variables independent, identically distributed or sub-Gaussian."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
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
from symgame.notation.tex.document import Display, Frame
from symgame.notation.tex.formula import Formula, only
from symgame.notation.tex.grammar import readings
from symgame.notation.tex.items import Item, has_relation, split
from symgame.notation.tex.sentences import CONDITIONING, FORMULA, Sentence, Sentences
from symgame.notation.tex.setting import Setting

_SUBGAUSSIAN = r"sub-? ?gaussian"
_CENTRED = r"zero[- ]mean|mean[- ]zero|cente?red"
_DEPENDENCE = re.compile(rf"(?i)\b(?:iid|(?:in)?dependen\w+|(?:un)?correlated|identically|{_SUBGAUSSIAN}\w*)\b")
_MENTION = re.compile(
    rf"{_DEPENDENCE.pattern}|\b(?:{_CENTRED}|unbiased|martingales?|exchangeable|distributed|drawn|sampled|cop(?:y|ies)"
    r"|gaussian|normal|rademacher|bernoulli|poisson|sub-? ?exponential|(?:with|has|have) (?:mean|variance))\b"
)
_SIGN_OF_A_LAW = re.compile(r"\\(?:sim|perp|indep\w*|[Pp]erp\w+)\b")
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
_HEDGE = re.compile(
    r"(?i)\b(?:given|condition\w*|or|not|except|but|only|if|when|unless|pairwise|respect|under|fixed|random|drawn|prior)\b"
)
_REVOKES = re.compile(
    r"(?i)\b(?:general case|in general|otherwise|instead|drop\w*|remov\w+|no longer|not (?:\w+ )?(?:independent|iid)"
    r"|without (?!loss)|dependent|correlated|converse\w*|contradict\w*|regardless|relax\w*|weaken\w*|even (?:if|when)"
    r"|(?:if|suppose|assume)(?: they are| it is| this is)? not|(?:this|that|it) fails|not (?:needed|necessary|required)"
    r"|unnecessary|merely|(?:other|opposite|remaining) case|proof of \w+ [A-Z]?\.?\d|more general|any joint"
    r"|not (?:use|need|require|assume) (?:\w+ )?independen)"
)
_TURNS = re.compile(
    r"(?i)\b(?:not?|never|however|but|even|whether|alternatively|if|unless|depends?|setting|denotes?"
    r"|(?:second|third|last|latter|next) case|general\w*|arbitrary|lift\w*|the same (?:is true|holds)|call)\b"
)
_DESCRIBES = re.compile(
    rf"(?i) (?:with (?:the same |an? |common |finite )*(?:{_CENTRED}|mean|expect|varian|values|law"
    rf"|distribution|{FORMULA})|such that|taking values|in )|, where"
)
_PART = re.compile(r"(?i)\(?(?:[a-h]|[ivx]+|\d)\)|(?:case|part) \w+\b|in the \w+ case")
_INTRODUCES = (
    r"(?i)\b(?:let|suppose|assume|take|taking|set|setting|put|(?:re)?defin\w+|replac\w+|choos\w+|consider|draw"
    rf"|for (?:any|all|every|arbitrary|general))(?: [\w-]+){{0,4}} {FORMULA}(?:(?:,| and) {FORMULA})*"
)


@dataclass
class Assumptions:
    """What the sentences in force say of the names of a setting, where no directive speaks of their laws."""

    setting: Setting
    givens: list[Statement] = field(default_factory=list)
    _centred: list[Term] = field(default_factory=list)  # what some authors mean by sub-Gaussian too
    _frame: Frame | None = None  # in which the latest was read
    _is_listing: bool = False  # the latest sentence was read, so the next one may add to it
    _unread: dict[str, str] = field(default_factory=dict)  # names, with where words about them are that are not read

    @classmethod
    def of(cls, display: Display, sentences: Sentences, setting: Setting) -> Assumptions:
        """Only the display's paragraph and the opening of a theorem assume anything. Other words may excuse a step."""
        found, own = cls(setting), sentences.of(display)
        bearing = [*sentences.bearing_on(display), own]
        found._follow(bearing, own.paragraph, sentences)
        for sentence in (*sentences.outside_theorems(display), *sentences.near(display, 1)):
            if all(sentence is not other for other in bearing):
                found._leave_unread(sentence)
        return found

    def _follow(self, bearing: list[Sentence], paragraph: int, sentences: Sentences) -> None:
        """What is assumed in a case or a part ends with it. Nothing is assumed once a random variable is held fixed."""
        is_in_a_part = is_conditional = False
        before_the_parts: list[Statement] = []
        for sentence in bearing:
            opens_a_part = bool(_PART.match(sentence.text))
            if (opens_a_part and is_in_a_part and self.givens != before_the_parts) or self._is_revoked_by(sentence):
                self._revoke()
            if self.givens and self._is_any_introduced(sentences.definitions_in(sentence)):
                self._revoke()
            if opens_a_part and not is_in_a_part:
                is_in_a_part, before_the_parts = True, [*self.givens]
            is_held = CONDITIONING.search(sentence.text) or self.setting.random_names(sentence.held_fixed())
            is_conditional = is_conditional or bool(is_held)
            self._read(sentence, (sentence.opens_a_statement or sentence.paragraph == paragraph) and not is_conditional)

    def applied(self, step: Statement) -> Statement:
        """A step that fails may rest on words that are not read, or on a wider sense of sub-Gaussian."""
        if step.skipped or step.orders or step.excuse:
            return step
        names = self.setting.claim.scope.depends(_names(step.meaning))
        for name in sorted(names & self._unread.keys()):
            said = f"it may rest on words about {name} {self._unread[name]} that are not read"
            return replace(step, rivals=(), excuse=f"{said}; state them in a given")
        centred = [own for own in self._centred if names & _names(own)]
        if not centred:
            return step
        excuse = "this is ambiguous: it holds only if sub-Gaussian means centred too; say zero-mean, or add a given"
        return replace(step, rivals=(*step.rivals, implication(conjunction(*centred), step.term)), excuse=excuse)

    def _revoke(self) -> None:
        self._unread |= {
            name: f"at line {given.place.line}" for given in self.givens for name in self._random(given.term)
        }
        self.givens, self._centred = [], []

    def _random(self, term: Term) -> set[str]:
        return _names(term).intersection(self.setting.claim.scope.random)

    def _is_revoked_by(self, sentence: Sentence) -> bool:
        """Whether a sentence turns to another case, or introduces one of the variables anew.

        A theorem's hypotheses outlast the mere contrasts, conditions and equations of its proof.
        """
        if not self.givens or _REVOKES.search(sentence.text):
            return bool(self.givens)
        if self._is_listing and _ASSUMPTION.fullmatch(sentence.text):
            return False
        formulas = [*sentence.formulas_after(_INTRODUCES)]
        if sentence.frame is self._frame:
            if _TURNS.search(sentence.text) or CONDITIONING.search(sentence.text):
                return True
            formulas += filter(has_relation, sentence.formulas_after(FORMULA))
        return self._is_any_introduced(formulas)

    def _is_any_introduced(self, formulas: Iterable[list[Item]]) -> bool:
        assumed = self._random(conjunction(*(given.term for given in self.givens)))
        return any(assumed & self._introduced(items) for items in formulas)

    def _introduced(self, items: list[Item]) -> set[str]:
        """The random names of `X, Y` or `X = ...`. A bound such as `X \\le 1` only adds to what is assumed."""
        signs = [item.text for item in items if item.kind == "relation"]
        if signs and signs[0] in ("le", "lt", "ge", "gt", "in"):
            return set()
        return self.setting.random_names(
            [item for piece in split(split(items, "relation")[0], "sign", ",") for item in piece[:1]]
        )

    def _read(self, sentence: Sentence, is_in_force: bool) -> None:
        match = _ASSUMPTION.fullmatch(sentence.text) if is_in_force and _MENTION.search(sentence.text) else None
        self._is_listing = is_whole = False
        if match and not self._is_qualified(sentence, match):
            with suppress(InputError):
                subject = sentence.formula_at(match.start("subject"))
                if not self._open_names(subject):
                    return
                place = sentence.tokens_at(match.start("subject"))[0].place
                self.givens += [Statement(own, statement_text(own), place) for own in self._conditions(sentence, match)]
                self._frame, self._is_listing = sentence.frame, True
                is_whole = _says_no_more(match) and all(
                    own.op != "at" or own.args[0].op == "num" for own in self._members(subject)
                )
        if not is_whole:
            self._leave_unread(sentence)

    def _is_qualified(self, sentence: Sentence, match: re.Match[str]) -> bool:
        """Whether the end of an assumption may make it conditional, or change one of its variables."""
        if _HEDGE.search(match["rest"]) or _DEPENDENCE.search(match["rest"]):
            return True
        subject, *others = [*sentence.formulas_after(FORMULA)] or [[]]
        names = self.setting.random_names(subject)
        if not match["more"]:
            return any(names & self._introduced(items) for items in others)
        has_others = any(self.setting.random_names(items) - names for items in others)
        return has_others or _has_a_sign_of_a_law(sentence) or not _DESCRIBES.match(match["more"])

    def _leave_unread(self, sentence: Sentence) -> None:
        """Words with no variable, such as "by independence", may be about any of which nothing is assumed."""
        if not (_MENTION.search(sentence.text) or _has_a_sign_of_a_law(sentence)):
            return
        formulas = [items for items in sentence.formulas_after(FORMULA) if self.setting.random_names(items)]
        names = {name for items in formulas for name in self._open_names(items)}
        if not formulas and _DEPENDENCE.search(sentence.text):
            names = self._open(set(self.setting.claim.scope.random)) - _names(*(given.term for given in self.givens))
        lines = (f"at line {token.place.line}" for part in sentence.parts for token in part)
        self._unread |= dict.fromkeys(names, next(lines, "in the text"))

    def _open_names(self, items: list[Item]) -> set[str]:
        return self._open(self.setting.random_names(items))

    def _open(self, names: set[str]) -> set[str]:
        """The random names of which neither a type nor a directive says how they are distributed."""
        claim = self.setting.claim
        names = {name for name in names if f"{name}_outer" not in claim.scope.names}  # the words may be about that one
        stated = _names(*(part for given in claim.givens for part in subterms(given.meaning) if part.op == "in_law"))
        timings = {name: timing_of(claim.scope.declared[name].type) for name in names}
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


def _has_a_sign_of_a_law(sentence: Sentence) -> bool:
    return any(_SIGN_OF_A_LAW.fullmatch(token.text) for part in sentence.parts for token in part)


def _says_no_more(match: re.Match[str]) -> bool:
    """Whether all that an assumption says of its variables is read."""
    return not re.search("bounded|negative", match["adjectives"]) and (not match["more"] or _ends_centred(match))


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
