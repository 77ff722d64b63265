"""What each formula of a sentence does, from the words before it.

Most facts are formulas, so the words need only give the role. Where they give none for sure, the formula is at most
a possible fact.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from symgame.manuscript.formulas.trees import ORDERS, ZERO, keys, subtrees
from symgame.manuscript.structure.outline import Passage, Sentence
from symgame.manuscript.structure.passages import Formula, Guards, ranged_names
from symgame.manuscript.structure.restrictions import narrows_range


class Role(Enum):
    UNSURE = auto()
    PLAIN = auto()  # a display with no cue
    CONSEQUENCE = auto()
    REASON = auto()  # since, because, using
    GOAL = auto()
    LET = auto()  # it introduces a name
    CHOICE = auto()  # it gives a value to a name that is already there
    WHERE = auto()
    ASSUMPTION = auto()
    WITNESS = auto()  # there exists, for some
    CONDITION = auto()  # if, when
    RANGE = auto()  # for all


CLAIMS = (Role.CONSEQUENCE, Role.PLAIN)
GUARDS = (Role.CONDITION, Role.RANGE)
HYPOTHESES = (Role.LET, Role.CHOICE, Role.WHERE, Role.ASSUMPTION)
_CUES = {
    Role.CONSEQUENCE: r"we (?:\w+ ){0,2}(?:have|get|obtain|find|see|conclude|deduce|arrive|know"
    r"|write|bound|compute|derive)"
    r"|one (?:has|gets|obtains)|hence|then|thus|therefore|so|consequently|gives?|yields?|impl(?:y|ies|ying)|leads? to"
    r"|it (?:follows|holds)|note|notice|observe|recall|shows|proves|means|becomes|reads|to (?:get|obtain)|clearly"
    r"|as a (?:consequence|result)|remember|it is (?:clear|well[ -]known|easy to see) that"
    r"|(?:simplifies|rearranges) to(?= *$)",
    Role.REASON: r"since|because|as(?= *$)|using|use[sd]?|due to|follows? from|fact that|by(?= *$)|inequality(?= *$)"
    r"|(?<!of )(?:not|notic|observ)ing(?: that)?(?= *$)|recalling|(?:by|from) the assumption(?= *$)",
    Role.LET: r"let|letting|defin(?:es?|ing)|denot(?:es?|ing)|fix|consider|given(?= *$)|writing|introduce"
    r"|and write(?= *$)|(?:defined|denoted|given by)(?![^,]*(?:⟦|satisf|\bha(?:s|ve)\b|\bis\b))",
    Role.CHOICE: r"set(?:ting)?(?= *$)|tak(?:e|ing)(?= *$)|choos(?:e|ing)"
    r"|choice(?: of)?|pick(?:ing)?|put(?:ting)?(?= *$)"
    r"|(?:^ ?|(?<=, ))write(?= *$)|(?:plugg|substitut)ing(?: in)?(?= *$)"
    r"|updates?(?: rule| step)?(?: is| of the form)?(?= *:? *$)",
    Role.WHERE: r"where|here(?=,? *$)",
    Role.ASSUMPTION: r"assum(?:e|ing)|suppos(?:e|ing)|assumption that"
    r"|case(?: [\w()]{1,5})?(?: is| that| where)?(?=[:. ]*$)",
    Role.WITNESS: r"there (?:\w+ )?(?:exists?|is|are)|for some|for a suitable|can find",
    Role.CONDITION: r"(?<!only )if|when(?:ever)?|provided|(?:as|so) long as"
    r"|once(?= *$)|given that|under the (?:condition|assumption)(?: that)?(?= *$)",
    Role.RANGE: r"for (?:all|any|every|each)|for(?: general)?(?= *$)"
    r"|for (?:an?|fixed|arbitrary|integers?)\b[\w -]*(?=$)",
}
_CUE = re.compile("|".join(rf"(?P<{role.name}>\b(?:{pattern})\b)" for role, pattern in _CUES.items()))
_GOAL = re.compile(
    r"\b(?:(?:to|we|will|now|us|first|next|then|also|can|shall|[:,]) (?:\w+ )?(?:show|prove|establish|verify|check)"
    r"|claim that|we claim|suffices?|sufficient to|enough to"
    r"|(?:need|want|require)(?:s|e?d)?(?= (?:\w+ )?(?:to|that|is)\b|\W*$)|wish|goal|aim"
    r"|remains to|would like|must"
    r"|in order|(?<!easy )(?<!hard )to see|to ensure|hope|whether|amounts to"
    r"|reduces? to|showing|proving|solv(?:e|ing))\b"
)
_CARRIES_OUT = re.compile(r"\b(?:as follows|(?:note|observe|notice) that|we (?:have|get|obtain|compute|write))\W*$")
_HEDGE = re.compile(
    r"\b(?:not|never|cannot|no|false|fails?|unless|neither|nor|either|instead|might|may|could|would|ideally|roughly"
    r"|approximately|heuristic\w*|informal\w*|intuitive\w*|wrong\w*|incorrect\w*|tempting|naive\w*|only if|rather than"
    r"|e\.g|for (?:example|instance)|in general)\b|n't"
)
_HARMLESS = re.compile(
    r"(?:we|one) may(?= (?:\w+ )?(?:assume|(?:re)?write|take|choose|bound|apply|use|express|conclude)\b)"
    r"|may (?:\w+ )?be(?= (?:(?:re)?written|expressed|(?:upper[ -]|lower[ -])?bounded|decomposed) (?:as|by)\b)"
    r"|no (?:loss|more than|larger than)|note that|not (?:hard|difficult)(?= to see)"
)
_NAMES_A_RULE = re.compile(r"\b(?:with|by|using|for) (?:the )?update(?: rule)?:? $")
_DENIED_AFTER = re.compile(
    r"\W*(?:or|(?:is|are|does|do|need|can|may|might|will) ?(?:not|n't|never|false|impossible|violated)|fails?)\b"
)
_WITH_CHANCE = re.compile(r"\W*(?:with probability|w\.\s?p\.?)\W*$")
_IMPLIES = re.compile(r"\W*(?:(?:and|⟦ref⟧|\W)* )?(?:impl(?:y|ies)|iff|if and only if|is equivalent to)\b")
_JOINS = re.compile(
    r"\W*(?:(?:and|also|that|with|while|as well as|respectively|i\.e|such|so|s\.t|satisf\w+|be|is|are|as|by|all|any"
    r"|holds?|for which|the|following)\b\W*)*"
)
_SUCH_THAT = re.compile(r"\b(?:such that|so that|s\.t|satisfying|satisfy|(?:that|which) satisfies|for which|with)\W*$")
_OPENS_A_CLAIM = re.compile(
    r"\W*(?:(?:and|but|now|also|moreover|further(?:more)?|in particular|similarly|indeed|next|finally|that is"
    r"|in this case|in addition)\b\W*)*"
    r"(?:(?:by|from) [^,;:]*[,:]\W*|with (?:high )?probability(?: at least)? §?[,:]\W*|w\.p\. §[,:]\W*)?"
)
_GOES_ON = re.compile(r"\b(?:in particular|next|finally|that is)\b")  # with what the sentence before did
_FROM_A_TIME = re.compile(r"\bon(?:wards?)?\W*$")
_WITH_PARAMETER = re.compile(r"\b(?:with|for) (?:[\w-]+ ){0,3}(?:step[ -]?sizes?|learning rates?|parameters?) $")
_COMPARISON = re.compile(r"\b(?:(?:analogous|similar)(?:ly)? to|as in) the [\w -]*?case\b")  # it opens no case
_APPOSITION = re.compile(
    r"\b(?:factor|rate|size|stepsize|parameter|constant|level|accuracy|tolerance|radius|horizon|budget|threshold)s? $"
)
_SAYS_MORE = re.compile(r"\b(?:such that|so that|s\.t|satisf\w+|for which|be(?: an?| the)?|of|in|on|over|to|at)\W*$")
_REWORDS_GOAL = re.compile(
    r"\W*(?:this|that is|which|equivalently|i\.e|in other words|namely|rearrang|squar|divid|multipl|tak|substitut"
    r"|plugg|expand|simplif|after|the (?:last|latter|above))"
)


@dataclass(eq=False)
class Part:
    """A formula in its sentence, with the guards that are surely on it and all that may be."""

    passage: Passage
    formula: Formula
    role: Role
    sure_guards: Guards = Guards()
    all_guards: Guards = Guards()
    is_general: bool = False  # it is quoted as a general inequality or identity
    is_continued: bool = False  # it only says more of what the sentence has introduced, as after "such that"
    is_denied: bool = False  # a negation or a hedge bears on it
    is_directed: bool = False  # a directive gives its role
    is_narrowed: bool = False  # it is the range of a "for all", and words leave out some of its values


def read_sentence(
    sentence: Sentence, formulas: dict[Passage, Formula], after_goal: bool = False, after_claim: bool = False
) -> list[Part]:
    """`after_goal`: the sentence before stated a goal, which this one may only reword. `after_claim`: it asserted."""
    words = [" ".join(passage.before.lower().split()) + " " for passage in sentence.passages]
    following = [*words[1:], sentence.closing.lower()]
    in_goal = after_goal and bool(_REWORDS_GOAL.match(sentence.words.lower()))
    parts: list[Part] = []
    role = governing = Role.UNSURE
    is_hedged = False
    for k, passage in enumerate(sentence.passages):
        formula = formulas[passage]
        in_goal = (in_goal or bool(_GOAL.search(words[k]))) and not _CARRIES_OUT.search(words[k])
        previous = governing if _SUCH_THAT.search(words[k]) else role
        role = _role(previous, words[k], passage, parts, _claim_follows(sentence, k))
        if role is Role.UNSURE and not passage.display and _is_main_clause(words[: k + 1], parts, after_claim):
            role = Role.CONSEQUENCE
        goes_on = role is Role.UNSURE and not (formula.links or re.search(r"[,;:]", words[k]))
        governing = governing if goes_on else role
        is_hedged = _is_hedged(words[k], is_hedged)
        is_apposition = role is Role.UNSURE and _APPOSITION.search(words[k]) and _is_sign_or_range(formula)
        is_rule = bool(_NAMES_A_RULE.search(words[k]))
        own = _own_role(Role.WHERE if is_apposition else role, formula, following[k], in_goal and not is_rule)
        is_denied = is_hedged or _is_one_alternative(formula, words[k], following[k])
        part = Part(
            passage, formula, Role.UNSURE if is_denied and own is not Role.GOAL else own, is_denied=bool(is_denied)
        )
        _mark(part, words[k], following[k], parts)
        parts.append(part)
    _attach_guards(parts)
    return parts


def _mark(part: Part, before: str, after: str, earlier: list[Part]) -> None:
    """Note what the words around a formula say of it, beyond its role."""
    part.is_general = bool(re.search(r"\b(?:inequalit|fact|identit|formula|bound)", before))
    part.is_continued = bool(earlier) and _says_more(before, earlier[-1])
    part.is_narrowed = part.role is Role.RANGE and _is_narrowed(part.formula, before, after)


def _is_main_clause(words: list[str], before: list[Part], after_claim: bool) -> bool:
    """Whether a formula follows only an opening such as "Moreover," or "By the definition of x,"."""
    opening = "§".join(words).replace("§ ", "§")
    has_words = bool(re.search(r"[a-z]", opening)) and not any(part.formula.links for part in before)
    is_doubtful = _FROM_A_TIME.search(opening) or (_GOES_ON.search(opening) and not after_claim)
    return has_words and not is_doubtful and bool(_OPENS_A_CLAIM.fullmatch(opening))


def _says_more(words: str, last: Part) -> bool:
    return bool(_SAYS_MORE.search(words) or (last.is_continued and _JOINS.fullmatch(words) and last.formula.links))


def _is_one_alternative(formula: Formula, before: str, after: str) -> bool:
    """Whether a relation is denied, stands beside an "or", or is a value that is taken with some probability."""
    is_outcome = any(link.tree.label == "eq" for link in formula.links) and _WITH_CHANCE.match(after)
    return bool(formula.links and (is_outcome or _DENIED_AFTER.match(after) or before.strip(" ,") == "or"))


def _is_sign_or_range(formula: Formula) -> bool:
    """Whether a formula only says that one name is positive, or lies in the unit interval."""
    trees = [link.tree for link in formula.links]
    numerals = {part.label for tree in trees for part in subtrees(tree) if part.op == "number"}
    is_bound = all(tree.label in (*ORDERS, "in") and len(keys(tree)) == 1 for tree in trees)
    is_negative = any(tree.label in ("le", "lt") and tree.args[1] == ZERO for tree in trees)
    return is_bound and not is_negative and "0" in numerals and numerals <= {"0", "1"}


def _is_narrowed(formula: Formula, before: str, after: str) -> bool:
    return not (formula.quantifies or _SUCH_THAT.search(before)) and narrows_range(before, after)


def _own_role(role: Role, formula: Formula, following: str, in_goal: bool) -> Role:
    if formula.quantifies and not any(link.guards.conditions for link in formula.links):
        return Role.RANGE
    if formula.links and _IMPLIES.match(following) and role in (Role.UNSURE, Role.CONSEQUENCE, Role.PLAIN):
        return Role.GOAL if in_goal else Role.CONDITION
    return Role.GOAL if in_goal and role not in (*GUARDS, Role.LET, Role.WHERE) else role


def _is_hedged(words: str, was_hedged: bool) -> bool:
    """A negation or a hedge lasts to the end of its clause."""
    clause = re.split(r"[,;:]", words)
    return bool(_HEDGE.search(_HARMLESS.sub("", clause[-1]))) or (was_hedged and not clause[1:])


def _claim_follows(sentence: Sentence, k: int) -> bool:
    later = sentence.passages[k + 1 :]
    cues = (match.lastgroup for passage in later for match in _CUE.finditer(passage.before.lower()))
    return any(passage.display for passage in later) or Role.CONSEQUENCE.name in cues


def _role(previous: Role, words: str, passage: Passage, parts: list[Part], claim_follows: bool) -> Role:
    """The role that the last cue gives. With no cue, a formula may go on in the role of the one before it."""
    cues = _cues(words, previous)
    if not parts and re.search(r"[a-z]s,? where $|(?:setting|set|regime) where $", words):
        return Role.CONDITION  # "the rounds where"
    if cues and cues[-1] is Role.REASON and Role.LET in cues and re.search(r"\b(?:as|by)\W*$", words):
        return Role.LET  # "defined as", "denote by"
    if cues and not (cues[-1] is Role.REASON and previous is Role.LET and _JOINS.fullmatch(words)):
        return _cued(cues[-1], words, passage)
    if _chooses(words, previous):
        return Role.CHOICE
    if previous is Role.RANGE and parts[0].role in HYPOTHESES and re.fullmatch(r", and ", words):
        return parts[0].role  # "let x ≥ 0 for all t, and y = 1"
    role = _continued(previous, words, passage, parts[-1], claim_follows) if parts else None
    return role or (Role.PLAIN if passage.display else Role.UNSURE)


def _cues(words: str, previous: Role) -> list[Role]:
    words = _COMPARISON.sub(" ", words)
    cues = [Role[match.lastgroup or ""] for match in _CUE.finditer(words.rstrip() + " ")]
    if "so that" in words and _SUCH_THAT.search(words) and previous in (*GUARDS, *HYPOTHESES, Role.WITNESS):
        return [cue for cue in cues if cue is not Role.CONSEQUENCE]
    return cues


def _chooses(words: str, previous: Role) -> bool:
    """Whether words are as "with step size", or a "with" that opens no condition."""
    if previous in (*GUARDS, Role.WITNESS):
        return False
    return bool(_WITH_PARAMETER.search(words) or (re.search(r"\bwith $", words) and previous not in HYPOTHESES))


def _cued(cue: Role, words: str, passage: Passage) -> Role:
    """A cue reaches a display only if no comma has closed its clause, as in "By convexity, ..."."""
    clause = re.split(r"[,;]", _COMPARISON.sub(" ", words))[-1]
    is_closed = not _CUE.search(clause.rstrip() + " ") and cue not in (Role.CONSEQUENCE, Role.WHERE)
    if is_closed or (passage.display and cue is Role.REASON and not re.search(r"(?:since|because|fact that) $", words)):
        return Role.PLAIN if passage.display else Role.UNSURE
    return cue


def _continued(previous: Role, words: str, passage: Passage, last: Part, claim_follows: bool) -> Role | None:
    """The role of a formula that goes on from the `last` one; None if it does not."""
    if previous in (Role.UNSURE, Role.PLAIN):
        return None
    if _SUCH_THAT.search(words) or (previous is Role.ASSUMPTION and re.search(r"\b(?:that|satisfies)\W*$", words)):
        return previous
    joins = bool(_JOINS.fullmatch(words))
    if previous is Role.CONSEQUENCE:
        return previous if joins else None
    has_word = bool(re.search(r"[a-z]", words))
    if previous in (*GUARDS, Role.REASON, Role.CHOICE):
        is_listed = has_word or (claim_follows and not passage.display)
        return None if not joins else previous if is_listed else Role.CONSEQUENCE
    return previous if _is_further_hypothesis(words, passage, last) else None


def _is_further_hypothesis(words: str, passage: Passage, last: Part) -> bool:
    """A display that follows an inline relation with no word between them stands alone."""
    if not passage.display:
        return bool(_JOINS.fullmatch(words) or re.search(r"(?:\band|,) $", words))
    stands_alone = last.formula.links and not last.passage.display and not re.search(r"[a-z]", words)
    return bool(_JOINS.fullmatch(words)) and not stands_alone


def guards_of(part: Part) -> Guards:
    """What a formula after "if" or "for all" says, as guards."""
    conditions = [link.tree for link in part.formula.links]
    is_partial = bool(part.formula.trouble) or any(link.doubt or link.guards != Guards() for link in part.formula.links)
    if part.role is Role.CONDITION:
        return Guards(() if is_partial else tuple(conditions), (), is_partial or not conditions)
    names = tuple(tree for tree in part.formula.mentions if tree.is_bare)
    return Guards(
        () if is_partial else tuple(conditions), names + ranged_names(conditions), is_partial or part.is_narrowed
    )


def _attach_guards(parts: list[Part]) -> None:
    """A run of guards is surely on the claims after it, or in "A if P, and B if Q" on those before it."""
    runs: list[list[Part]] = []
    for part in parts:
        if not (part.formula.links or part.role in GUARDS):
            continue
        if runs and (runs[-1][0].role in GUARDS) == (part.role in GUARDS):
            runs[-1].append(part)
        else:
            runs.append([part])
    guards = {k: sum(map(guards_of, run), Guards()) for k, run in enumerate(runs) if run[0].role in GUARDS}
    looks_ahead = 0 in guards or len(runs) - 1 not in guards
    everything = sum(guards.values(), Guards())
    for k, run in enumerate(runs):
        if k in guards:
            continue
        nearest = [k - 1, *([k + 1] if k + 2 == len(runs) else [])] if looks_ahead else [k + 1]
        for part in run:
            part.sure_guards = sum((guards[j] for j in nearest if j in guards), Guards())
            part.all_guards = everything
