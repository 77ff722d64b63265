"""Words that make a formula say less than it shows. What they restrict is never a premise, and raises no alarm."""

from __future__ import annotations

import re

from symgame.manuscript.structure.outline import Sentence

_WEAKENED = (
    r"in (?:expectation|distribution|law|probability)|on average|up to (?:an? |some )?(?:\w+ ){0,2}(?:constant|factor"
    r"|term|log|sign)\w*|asymptotic\w*|except|ignoring|neglect\w*|absorb\w*|one of (?:the following|§\d+)"
    r"|mod(?:ulo)?|convention"
    r"|(?:odd|even) (?:§\d+|rounds?|ind(?:ex|ices)|steps?|values?|times?)|elsewhere|afterwards|thereafter|extended by"
    r"|(?:on|in) (?!all|each|every|the|any|§)\w+ (?:rounds|iterations)|(?:zero|§\d+) otherwise"
    r"|in the (?:[\w-]+ ){1,3}cases?|for (?:strongly )?(?:convex|concave|smooth|positive|negative|small|large)"
    r"|(?:let|set) §\d+ with probability"
)
_NOT_ASSERTED = (
    r"we (?:will|shall) (?:obtain|get|derive|see|have)|going to|left to|our task|asserts|claims that|once we"
    r"|(?:claim|statement|lemma|theorem|result|condition|event) is equivalent|until|as soon as"
    r"|(?:claim|statement|goal|condition|requirement|desired \w+) (?:simplifies|rearranges)"
    r"|(?:probability|event) that|is (?:incorrect|wrong|false)"
)
_RESTRICTED = re.compile(rf"\b(?:{_WEAKENED}|{_NOT_ASSERTED})\b|\?|^\W*(?:do|does|is|can) (?:we|it)\b")
# In a proof, this opens a case and restricts no more.
_OPENS_CASE = re.compile(
    r"^\W*in the (?:(?:first|second|third|last|former|latter|other|remaining|opposite) case,"
    r"|(?:[\w-]+ ){1,3}case,(?= (?:we )?(?:set|let|take|choose|define)\b))"
)
_CONCLUDES = re.compile(r"\W*(?:hence|thus|then|therefore|so|consequently|summing|combining|it follows)\b")
_POINTWISE = re.compile(r"\b(?:fixed|given|separately|individually|same probability)\b")
_ILLUSTRATES = re.compile(r"\b(?:examples?|intuition|experiments?|(?:prior|previous|earlier) work|special case)\b")
_PLAIN_WORDS = re.compile(
    r"(?:(?:an?|the|any|all|every|each|two|some|fixed|given|arbitrary|general|real|reals|numbers?|scalars?|vectors?|points?"
    r"|rounds?|steps?|times?|iterations?|ind(?:ex|ices)|arms?|actions?|experts?|states?|coordinates?|pairs?|values?"
    r"|choices?|competitors?|comparators?|of|and|also|for)\b|\W)*"
)
_FOR_ALL = re.compile(r".*\b(?:for|at|in|on)\b", re.DOTALL)
_RELATIVE_CLAUSE = re.compile(
    r"\s*(?:(?:in|at|on|for) which|where|such that|that|with|when|in|outside|large|sufficiently)\s+[a-z]{2,}"
)
_EVERY_ROUND = re.compile(r"\b(?:at|in|on|for) (each |every |any |all )?(?:round|step|time|time step|iteration)s? $")
_ON_EVENT = re.compile(
    r"with (?:\w+ )?(?:prob|odds)|\bw\.\s?(?:h\.\s?)?p\b|\bwhp\b|(?:on|under) (?:the|this|that) (?:\w+ )?event"
    r"|condition(?:ed|ally|al) on|^\W*(?:on|under) §|given that §\d+ (?:holds|occurs)"
    r"|outside (?:of )?(?:a set|(?:an|the|this) (?:\w+ )?event)|with confidence"
)
_SPECIAL = re.compile(
    r"\b(?:gaussian|standard normal|mean[ -]zero"
    r"|binary|bernoulli|rademacher|indicator|projection|idempotent|orthogonal|orthonormal|symmetric|noise"
    r"|zero[ -]mean|cent(?:e|er|r)e?d|stationar\w+|periodic|fixed point|equilibri\w+|line to line|in distribution"
    r"|(?:optimality|order) conditions?)\b"
)


def is_restricted(sentence: Sentence, in_prose: bool, in_proof: bool) -> bool:
    """Whether a sentence weakens its formulas or does not assert them. Outside proofs, an example asserts nothing."""
    text = _OPENS_CASE.sub("", _text(sentence)) if in_proof else _text(sentence)
    is_questioned = any(token.text == "?" for passage in sentence.passages for token in passage.tokens)
    return is_questioned or bool(_RESTRICTED.search(text) or (in_prose and _ILLUSTRATES.search(text)))


def is_plain(words: str) -> bool:
    """Whether words only say what kind of thing a name is, as "a real number" does and "a unit vector" does not."""
    return bool(_PLAIN_WORDS.fullmatch(words))


def narrows_range(before: str, after: str) -> bool:
    """Whether the words round the name of a "for all" leave out some of its values."""
    return not is_plain(_FOR_ALL.sub("", before)) or bool(_RELATIVE_CLAUSE.match(after))


def names_any_round(before: str, in_proof: bool) -> bool:
    """Whether words are as "in each round". Outside proofs, "in round" means the same."""
    match = _EVERY_ROUND.search(" ".join(before.lower().split()) + " ")
    return match is not None and (bool(match[1]) or not in_proof)


def is_on_event(sentence: Sentence) -> bool:
    return bool(_ON_EVENT.search(_text(sentence)))


def quantifies_on_event(sentence: Sentence) -> bool:
    """Whether each "for all" stands inside the event: in "for all i, with probability 1 - δ" each i has its own."""
    text = _text(sentence)
    event = _ON_EVENT.search(text)
    if _POINTWISE.search(text):
        return False
    if event is None:
        return bool(_CONCLUDES.match(text)) and not sentence.cited
    before = sentence.passages[: text[: event.start()].count("§")]
    has_claim = any(passage.display or len(passage.tokens) > 1 for passage in before)
    if has_claim or re.search(r"\b(?:for|each|every|any|all)\b", text[: event.start()]):
        return False
    named = re.match(r" ?§?(\d+)", text[event.end() :]) if re.search(r"event$|§$", event[0]) else None
    is_indexed = named is not None and any(token.text == "_" for token in sentence.passages[int(named[1])].tokens)
    has_sign = any(token.text == "\\forall" for passage in sentence.passages for token in passage.tokens)
    return not is_indexed and (has_sign or bool(re.search(r"\b(?:each|every|any|all)\b", text)))


def has_unread_property(sentence: Sentence) -> bool:
    """Whether words give a property that we do not read, and that can make a false identity true."""
    return bool(_SPECIAL.search(_text(sentence)))


def _text(sentence: Sentence) -> str:
    return " ".join(sentence.words.lower().split())
