"""The words "with probability at least 1 - delta", in a display or in its sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from symgame.core.claim import Statement
from symgame.core.normal import unfold
from symgame.core.printing import statement_text
from symgame.core.terms import ONE, Term, conjunction, subterms
from symgame.core.timing import timing
from symgame.errors import InputError
from symgame.notation.tex import prose
from symgame.notation.tex.document import Display
from symgame.notation.tex.formula import Formula, only
from symgame.notation.tex.grammar import Parser, readings
from symgame.notation.tex.items import Item, label
from symgame.notation.tex.sentences import CONDITIONING, DISPLAY, FORMULA, Sentence, Sentences
from symgame.notation.tex.setting import Setting
from symgame.notation.tex.tails import Tail

_MENTION = re.compile(
    r"(?i)\b(?:probab\w*|prob|wp|whp|aas|a\.a\.?s|confidence|likely|chance|events?|in expectation|on average|typically"
    r"|of (?:\w+ )?measure|of the time|in (?:law|distribution|mean))\b"
)
_SURELY = re.compile(
    rf"(?i)\b(?:with probability|wp) (?:one|1)(?= ?(?:[,:;){DISPLAY}]|$)| (?:we|it|the|that|for|as|and)\b)"
    r"|\bprobability (?:space|measure|distribution)s?"
)
_WORDS = r"(?i)(?:with (?:a )?prob(?:ability)?|w\.? ?p)\.?(?: of)?(?P<least> at least| not? less than)? ?"
_OVER = rf" over the (?:\w+ ){{0,3}}?(?:draws?|choice|sample|randomness)(?: of (?:the \w+ ?)?{FORMULA}?)?"
_PHRASE = re.compile(rf"{_WORDS}(?P<bound>{FORMULA})(?P<over>{_OVER})?")
_FILLER = re.compile(
    r"(?i)(?:[\s,:]|\b(?:we|one|it|the following|have|has|get|obtain|holds?|is true|that|also|then|therefore|thus|"
    r"which|inequality|bound)\b)*"
)
_CHANGES_IT = re.compile(
    rf"(?i){DISPLAY}|\b(?:simultaneous|uniform|joint|condition)\w*|\b(?:given|not|never|fails?|unless|if|when|whenever|"
    r"suppose|assume|provided|except|or|exists?|some|random(?! variable| vector)\w*)\b"
)
_LINK = (
    r"(?:then|hence|thus|therefore|so|and|now|also|moreover|furthermore|finally|consequently|in particular|indeed|we"
    r"|one|it|follows|have|has|get|obtain|conclude|deduce|see|find|gives|yields|implies|shows|this|that|the following"
    r"|the|inequality|bound|holds?)\b"
)
_CLAUSE = (
    rf"for (?:any|each|all|every|a|fixed)(?: fixed)?(?: \w+)? {FORMULA}(?: and (?:any |each |all |every )?{FORMULA})*"
    rf"|(?:by|using|applying|from|combining|under the (?:\w+ )?(?:assumptions?|hypotheses))[^,{FORMULA}]*"
    r"|(?:since|because) [^,]*|\[[^]]*\]|\w+'s (?:inequality|lemma|bound|theorem)"
)
_OPENING = re.compile(rf"(?i)(?:[\s,:]|{_LINK}|(?>{_CLAUSE}))*+")
_CLOSING = re.compile(
    rf"(?i)[\s,]*(?:as (?:claimed|desired|required)|by [^,{FORMULA}]*|where {FORMULA} (?:is|denotes) the [\w -]+)?\s*"
)
_UNIFORM = re.compile(
    r"(?i)\b(?:union|simultaneous|uniform|at once|at the same time|covering|over all)"
    r"|^(?:this|here) .*\b(?:all|every|arbitrary)\b"
)
_POINTS_AT_IT = re.compile(r"(?i)\bfollowing\b|\b(?:have|that):?$|^(?:this|these|it|the above) .*(?:hold|happen|occur)")
REACH = 8  # sentences
_ADVICE = "write the step with \\Pr"
_UNREAD = f"its sentence speaks of a probability in a way that is not read; {_ADVICE}"
_NEAR_AN_EVENT = f"it is not almost sure, but the text near it speaks of an event or a probability; {_ADVICE}"


@dataclass
class Likelihood:
    """What is said of how likely the steps of one display are to hold together."""

    bound: list[Item] = field(default_factory=list)  # the least probability
    leads: bool = False  # the words come before the formula, and so govern its quantifiers
    is_over_one_name: bool = False  # they say over which draw the probability is
    drawn: list[Item] = field(default_factory=list)  # that draw, if a formula names it
    held: list[Item] = field(default_factory=list)  # the formulas after "fix" and "for any"
    may_be_uniform: bool = False  # the words round it speak of all indices together
    is_in_the_display: bool = False
    doubt: str = ""  # why no random step is read
    excuse: str = ""  # why a random step that fails may be meant only on some event
    _events: list[Term] = field(default_factory=list)

    def lose(self) -> None:
        """A step was skipped, so the event of the later ones is not known."""
        if self.bound and not self.doubt:
            self.doubt = "an earlier step, which must hold on the same event, is not read"

    def applied(self, step: Statement, tail: Tail, setting: Setting) -> Statement:
        """A random step holds together with those before it, with the probability that is stated."""
        scope = setting.claim.scope
        if timing(scope).is_fixed(step.meaning, *(own.meaning for own in step.orders)):
            if self.is_in_the_display and not self._events:
                raise InputError("the words 'with probability' stand by a step in which nothing is declared random")
            return step
        if self.doubt:
            raise InputError(self.doubt)
        if not self.bound:
            return replace(step, rivals=(), excuse=self.excuse) if self.excuse else step
        self._refuse_what_is_unclear(step, tail, setting)
        parser, least = Parser(setting, {}, []), only(readings(setting, {}, self.bound, Formula.side))
        if not (least.is_scalar and timing(scope).is_fixed(unfold(least))):
            raise InputError("the probability that is stated is not a fixed number")
        term, *rivals = (
            parser.relate("ge", parser.call("Pr", conjunction(*self._events, own)), least)
            for own in (step.term, *step.rivals)
        )
        setting.vouch_for(term)
        self._events.append(step.term)
        return step if least is ONE else Statement(term, statement_text(term), rivals=tuple(rivals))

    def _refuse_what_is_unclear(self, step: Statement, tail: Tail, setting: Setting) -> None:
        scope = setting.claim.scope
        if step.orders or step.meaning.op == "in_law":
            raise InputError("an order of growth is not read with a probability")
        if tail.conditions or tail.quantified - tail.bound.keys() or (tail.loops and not self.leads):
            raise InputError(f"this is ambiguous: the range is inside the probability, or outside; {_ADVICE}")
        names = scope.depends(step.meaning.free).intersection(scope.random)
        is_over_others = self.is_over_one_name and (len(names) > 1 or setting.random_names(self.drawn) - names)
        if is_over_others or setting.random_names(self.held):
            raise InputError(f"the probability may be over only some of the random variables; {_ADVICE}")
        indices = (index for part in subterms(step.meaning) if part.op == "at" for index in part.args)
        if self.may_be_uniform and any(index.free & step.meaning.free for index in indices):
            raise InputError(f"this is ambiguous: it may be meant for all indices on one event; {_ADVICE}")


def likelihood_of(items: list[Item], display: Display, sentences: Sentences) -> tuple[list[Item], Likelihood]:
    """A display's items without such words, and what they and the sentences round it say."""
    sentence = sentences.of(display)
    position = sentence.position_of(display)
    text = _SURELY.sub(lambda match: " " * len(match[0]), sentence.text)
    before, after = text[:position], text[position + 1 :]
    plain, found = _in_the_display(items)
    mentions = len(_MENTION.findall(text)) + bool(found)
    if not mentions:
        return items, _by_other_sentences(display, sentences)
    found = _if_plain(found, before, after) if found else _in_the_sentence(sentence, before, after)
    if not found or mentions > 1 or any(CONDITIONING.search(own.text) for own in sentences.bearing_on(display)):
        return items, Likelihood(doubt=_UNREAD)
    found.may_be_uniform = any(_UNIFORM.search(own.text) for own in (sentence, *sentences.near(display, 1)))
    for own in (*sentences.bearing_on(display)[-1:], sentence):
        found.held += own.held_fixed()
    return plain, found


def _by_other_sentences(display: Display, sentences: Sentences) -> Likelihood:
    """The next or the last sentence may point at the display. One further off may set up an event for it."""

    def mentioning(others: Iterable[Sentence]) -> list[str]:
        return [own.text for own in others if _MENTION.search(_SURELY.sub("", own.text))]

    if any(_POINTS_AT_IT.search(text) for text in mentioning(sentences.near(display, 1))):
        return Likelihood(doubt=f"a sentence beside it may say how likely it is to hold; {_ADVICE}")
    is_near_an_event = mentioning([*sentences.bearing_on(display), *sentences.near(display, REACH)])
    return Likelihood(excuse=_NEAR_AN_EVENT if is_near_an_event else "")


def _in_the_sentence(sentence: Sentence, before: str, after: str) -> Likelihood | None:
    """The words must stand next to the display, but for such as "we have"."""
    if (phrase := _PHRASE.search(before)) and _FILLER.fullmatch(before[phrase.end() :]):
        return _if_plain(_stated(phrase, sentence, 0, leads=True), before[: phrase.start()], after)
    if (phrase := _PHRASE.search(after)) and _FILLER.fullmatch(after[: phrase.start()]):
        return _if_plain(_stated(phrase, sentence, len(before) + 1, leads=False), before, after[phrase.end() :])
    return None


def _if_plain(found: Likelihood | None, before: str, after: str) -> Likelihood | None:
    """The rest of the sentence may only link, give a reason, and quantify before the words."""
    is_plain = _OPENING.fullmatch(before) and _CLOSING.fullmatch(after) and not _CHANGES_IT.search(f"{before} {after}")
    is_loose = found and not found.leads and re.search(r"(?i)\b(?:all|every)\b", before)
    return found if is_plain and not is_loose else None


def _stated(phrase: re.Match[str], sentence: Sentence, offset: int, leads: bool) -> Likelihood | None:
    try:
        bound = _least(sentence.formula_at(offset + phrase.start("bound")), bool(phrase["least"]))
        drawn = sentence.formula_at(offset + phrase.end() - 1) if (phrase["over"] or "").endswith(FORMULA) else []
    except InputError:
        return None
    return Likelihood(bound, leads, bool(phrase["over"]), drawn) if bound else None


def _least(items: list[Item], says_at_least: bool) -> list[Item]:
    """A lower bound on the probability: after "at least" or a sign for that, or of the form `1 - delta`."""
    items = [item for item in items if not prose.separates(item)]
    if items and items[0].is_a("relation", "ge"):
        items, says_at_least = items[1:], True
    is_a_formula = all(item.kind not in ("relation", "text", "connective") for item in items)
    return items if is_a_formula and (says_at_least or label(items[:2]) == "1-" or label(items) == "1") else []


def _in_the_display(items: list[Item]) -> tuple[list[Item], Likelihood | None]:
    """The words may open or close a display of one row. Anywhere else they stay, as a hedge."""
    said = [item.text.strip("(, ") if item.kind == "text" else "" for item in items]
    k = next((k for k, text in enumerate(said) if re.match(_WORDS, text)), None)
    if k is None or any(item.is_a("break", "row") for item in items):
        return items, None
    words, *rest = [*(items[k].parts[0] or [items[k]]), *items[k + 1 :]]
    phrase = re.fullmatch(_WORDS, words.text.strip("(, "))
    stated, others = _first_formula([item for item in rest if item.kind != "text" or item.text.strip(").,: ")])
    bound = _least(stated, bool(phrase["least"])) if phrase else []
    leads = all(map(prose.separates, items[:k]))
    if not bound or leads == all(map(prose.separates, others)):
        return items, None
    return others if leads else items[:k], Likelihood(bound, leads, is_in_the_display=True)


def _first_formula(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """What stands before the next gap or punctuation, and what follows that."""
    start = next((j for j, item in enumerate(items) if not prose.separates(item)), len(items))
    end = next((j for j in range(start, len(items)) if prose.separates(items[j]) or items[j].is_sign(":")), len(items))
    return items[start:end], items[end + 1 :]
