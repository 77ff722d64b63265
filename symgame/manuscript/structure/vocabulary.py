"""What words say of a name: "let f be convex and L-smooth", "a positive constant c"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from symgame.manuscript.formulas.printing import latex
from symgame.manuscript.formulas.trees import (
    BIG_O,
    INFINITY,
    SLOPE,
    Tree,
    bare,
    free_names,
    keys,
    node,
    relation,
    replaced,
    subtrees,
    vagueness,
)
from symgame.manuscript.formulas.usage import Usage, Use, as_signs, looks_small
from symgame.manuscript.structure.distributions import independence
from symgame.manuscript.structure.outline import Sentence
from symgame.manuscript.structure.passages import Formula, formula_of
from symgame.manuscript.structure.restrictions import is_plain
from symgame.notation.tex.lexer import spelled

# In a law, f is the name that the words describe, and c the constant before the hyphen. All other names are arbitrary.
_LINEAR_PART = r"f(y) + \langle \nabla f(y), x - y \rangle"
_SMOOTH = [
    rf"f(x) \le {_LINEAR_PART} + \frac{{c}}{{2}} \|x - y\|^2",
    r"\|\nabla f(x) - \nabla f(y)\|_* \le c \|x - y\|",
    r"c \ge 0",
]
LAWS = {
    r"(?<![\w-])(?:strictly )?positive(?![ -]*(?:semi|def|oper|matri|meas|kern|part|prob))": ["f > 0"],
    r"non-?negative(?![ -]*(?:def|oper|matri|meas|kern))": [r"f \ge 0"],
    r"positive[ -]*(?:semi)?[ -]*definite|psd": [r"f \succeq 0", r"f^\top = f"],
    r"(?<!-)symmetric(?= matri)": [r"f^\top = f"],
    r"(?:positive|natural) (?:integer|number)s?(?<!positive number)(?<!positive numbers)": [r"f \in \mathbb{N}"],
    r"(?<![\w-])convex(?! (?:set|body|hull|comb|conj|cone|subset|domain))": [rf"f(x) \ge {_LINEAR_PART}"],
    r"(?<![\w-])concave": [rf"f(x) \le {_LINEAR_PART}"],
    r"§(\d+)-strongly[ -]convex": [rf"f(x) \ge {_LINEAR_PART} + \frac{{c}}{{2}} \|x - y\|^2", r"c \ge 0"],
    r"§(\d+)-smooth": _SMOOTH,
    r"step[ -]?sizes?|learning rates?|regulari[sz]ation parameters?": [r"f \ge 0"],
    r"unit vectors?": [r"\|f\| = 1"],
    r"orthogonal(?= matri)": [r"f^\top f = I", r"f f^\top = I"],
    r"(?<![\w-])(?:mean[ -]zero|zero[ -]mean)": [r"\mathbb{E}[f] = 0"],
    r"(?<![\w-])(?:strictly )?(?:increasing|non-?decreasing)": [r"x \le y \implies f(x) \le f(y)"],
    r"(?<![\w-])(?:strictly )?(?:decreasing|non-?increasing)": [r"x \le y \implies f(y) \le f(x)"],
    r"discount factor": [r"f \in [0, 1]"],
    r"rademacher(?= (?:random )?variables?)": [r"f \in \{-1, 1\}", r"\mathbb{E}[f] = 0"],
    r"§(\d+)-lipschitz(?! (?:\w+ )?(?:grad|hess|deriv))": [
        r"|f(x) - f(y)| \le c \|x - y\|",
        r"|f(x) - f(y)| \le c |x - y|",
        r"\|\nabla f(x)\|_* \le c",
        r"c \ge 0",
    ],
}
# In these phrases the groups number the formulas for f and for c.
_PHRASES = {
    r"(?:\b(?:let|assume|suppose|that) |^)§(?P<f>\d+) (?:(?:is|be) [^.,;]*?(?:with|has)|has) (?:an? )?"
    r"§(?P<c>\d+)-lipschitz(?: continuous)? gradients?\b": _SMOOTH,
    r"(?:\b(?:let|assume|suppose|that) |^)§(?P<f>\d+) (?:be|is|are) "
    r"(?:(?:an?|independent|iid|real|random|variables?) )+with (?:common )?mean §(?P<c>\d+)"
    r"(?=\W*$|;|,? and\b|, (?:then|we)\b)": [r"\mathbb{E}[f] = c"],
    r"§(?P<c>\d+) (?:is|be|denotes?) (?:an?|the|any) (?:global )?minimi[sz]er of §(?P<f>\d+)"
    r"(?=\W*$|;|,? and\b|, (?:then|we)\b)": [r"f(c) \le f(x)"],
    r"§(?P<f>\d+) (?:is|be) (?:(?!\b(?:on|over|its|the|whose|such)\b|§\d+(?![\d-]))[^.,;])*?"
    r"attains its (?:global )?minimum at (?:an? point )?"
    r"§(?P<c>\d+)(?=\W*$|;|,? and\b|, (?:then|we)\b)": [r"f(c) \le f(x)"],
}
_NAMES_ITS_KIND = re.compile(r"step[ -]?size|learning rate|regulari|discount")
_USES = {
    r"matri(?:x|ces)|(?:(?<!non-)linear|adjoint|covariance|definite) operators?": Use.MATRIX,
    r"events?": Use.EVENT,
    r"vectors?(?! space)": Use.ARRAY,
    r"(?:real|positive|negative) (?:number|constant)s?|scalars?|reals|integers?"
    r"|random variables?(?! (?:in|on|with|taking))"
    r"|constants?(?! (?:vec|matri|func))": Use.NUMBER,
    r"functions?|maps?|mappings?": Use.FUNCTION,
    r"random|(?:stopping|first|last|final|hitting|exit) (?:time|round)"
    r"|rademacher|gaussian|bernoulli|(?:mini-?)?batch$|noise$"
    r"|(?:round|time|step|iteration|epoch|episode|index) (?:at|in|when|after|before)": Use.RANDOM,
    r"constants?|(?<!-)deterministic|non-?random|fixed(?! point)": Use.FIXED,
}
_REMARKS = {
    "any norm": r"(?:any|arbitrary|general|some|a|dual|given|generic) norms?\b(?! ball)|normed|banach",
    "other subgradients": r"super-?(?:grad|diff)|clarke|(?:limiting|fr.chet|generali[sz]ed) (?:sub|grad)|weakly convex",
    "projection": r"projection",
    "another projection": r"(?:bregman|generali[sz]ed|weighted|non-?convex|oblique|approximate) (?:\w+ )?(?:proj|set)",
    "complex": r"\bis complex\b|complex[ -](?:num|valu|vec|hilb|conj|matri|space)|hermitian|sesquilinear",
    "binary logarithms": r"(?:logarithms?|logs)\b.*\bbase[ -](?:2|two|§)|base[ -](?:2|two|§\d+) log|binary log",
}
_SUBJECTS = r"§\d+(?:(?:, | and |, and )§\d+)*"
_ENDS = (
    r"(?=[,;:(]|$| (?:of|on|in|over|with|for|that|which|such|from|to|then|we|if|where|whose"
    r"|and (?:let|that|assume|suppose|attains|has|satisfies|§\d+(?!-)))\b)"
)
_PREDICATE = re.compile(
    rf"(?<!\bof )(?<!\bon )(?<!\bin )({_SUBJECTS}) (?:be|is|are|denotes?) ((?:§\d+-|[\w' -])+?){_ENDS}"
)
_ATTRIBUTE = re.compile(rf"((?:(?:§\d+-)?[\w-]+ ){{1,4}})({_SUBJECTS})(?!-)")
_NOT_ADJECTIVES = re.compile(
    r".*\b(?:of|on|in|over|with|for|that|which|from|to|then|we|if|where|is|are|be|by|as|let"
    r"|(?:and|or|but|while)(?= $))\b"
)
_RESTRICTED = re.compile(
    r"\b(?:not|no|non|nor|or|neither|never|may|might|unless|whether|resp|respect(?:ively)?|almost|locally|say|called)\b"
)
_OPENS_CLAUSE = re.compile(
    r"(?:^\W*|[,;:] |\b(?:let|that|assume|suppose|since|as|because|(?<![a-z] )where|and|if|when|then|here|recall) )"
    r"(?:(?:the|each|every|all) )?(?:(?:loss(?:es)?|objective|function|constant|parameter|matrix|number)s? ){0,2}$"
)
_IN_A_PHRASE = re.compile(r"\b(?:of|between) (?:\w+ ){0,2}§\d+ and $")
_ENDS_CLAUSE = re.compile(
    r"\W*$|[,;:](?! (?:in an?|near|at|on|up to|subject|except|but|only)\b)"
    r"| (?:that|which) (?:attains|achieves|has|satisfies)\b"
    r"| (?:and|then|we|such that|where|whose|for (?:all|every|each) §|with (?:§|(?!prob)\w+ §))"
    r"| (?:on|over) (?:(?!event)[a-z]+ ){0,3}§"
)
_DETERMINERS = re.compile(
    r"(?:\s*\b(?:an?|any|all|every|each|some|the|two|also|both|consider|fix|take|choose|pick|exists?|there|given|fixed"
    r"|arbitrary|uses?|using|small|large|sufficiently|now)\b)*"
)
_CLASS = (
    r"(?:(?:strictly |§\d+-strongly[ -])?con(?:vex|cave)|(?:(?:twice|continuously)[ -])*differentiable|continuous"
    r"|closed|proper|bounded|§\d+-(?:smooth|lipschitz)|symmetric|positive(?! part)|non-?negative"
    r"|(?:non-?)?(?:in|de)creasing)"
)
_LISTED = re.compile(rf"\b({_CLASS}), (?:and )?(?={_CLASS}\b(?! §))")
_SEQUENCE_OF = re.compile(
    r"sequence of (positive|non-?negative) (?:real )?(?:numbers|reals|scalars|step sizes|weights)"
)
_THAT_IS = re.compile(
    r"(?:(?<=§\d)|(?<=§\d\d)) (?:be|is) an? (?:function|matrix|sequence) (?:that|which) is\b"
    r"|(?:consider|fix|take|given|we have) an? (?:function|matrix|sequence) (§\d+),? (?:that|which) is\b"
)
_NOUNS = re.compile(
    r"(?:(?:§\d+-)?(?:and|convex|concave|strongly|strictly|differentiable|continuous(?:ly)?|twice|closed|proper"
    r"|unit|vectors?|orthogonal|mean[ -]zero|zero[ -]mean|monotone|monotonically"
    r"|bounded|real|valued|independent|iid|rademacher|non-?negative|positive|definite|semi-?definite|symmetric|decreasing|increasing|universal"
    r"|non-?decreasing|non-?increasing|absolute|numerical|random|loss(?:es)?|objectives?|regulari[sz]ers?|step|learning"
    r"|(?:function|number|constant|integer|scalar|real|parameter|weight|sequence|variable|size|rate)s?|matri(?:x|ces))"
    r"\b|§\d+-(?:smooth|lipschitz)|[\s,-])*"
)
_OTHER_GEOMETRY = re.compile(r"\bnorm\b|w\.r\.t|relative to")
_BARE_NORM = re.compile(r"\W*(?:\\\w+)*\W*cdot(?:\\\w+|\W)*")
_EUCLIDEAN = re.compile(r"euclid|(?:ell|l|L)[_^]2|\b2\W*norm|spectral|operator|hilbert|inner product")
_SETS_NOTATION = re.compile(r"§\d+ (?:to )?(?:denotes?|stands? for|for) the|throughout")
_SIGNS = re.compile(
    r"(?:(?:an?|the|vector of|sequence of|independent|iid|and|§\d+) )*"
    r"rademacher(?: (?:random )?(?:variables?|vector|sequence|signs?))?"
)
_BIASED = re.compile(r"-wise|pairwise|biased|rademacher [a-z ]*(?:with (?:parameter )?§|such that|subject to)")
_OF_SIGNS = re.compile(r"(?!.*(?:gauss|normal)).*(?:rademacher|sign|independent|iid|uniform|symmetric|same|random)")
_ADAPTED = re.compile(r"\bsign\b|the signs|\bwalk\b|after (?:seeing|observing)|\badapt|first time")
_CHOSEN = re.compile(r"attain|achiev|imi[sz]|optimal|\bdepend|function of|\bbest\b")
_ALIASES = (
    r"§(?P<old>\d+),? which (?:is |may |can |we )?(?:(?:also|sometimes|often|simply|be) )*"
    r"(?:denoted?|write|written|abbreviated?)(?: by| as)? §(?P<new>\d+)\W*$",
    r"\b(?:write|use) §(?P<new>\d+) (?:to denote|as (?:a )?shorthand for) §(?P<old>\d+)\W*$",
    r"\bwrite §(?P<new>\d+) (?:for|instead of|in place of) §(?P<old>\d+)\W*$",
    r"\b(?:abbreviate|denote) §(?P<old>\d+) (?:simply )?(?:by|as) §(?P<new>\d+)\W*$",
    r"\blet §(?P<new>\d+) (?:denote|stand for|be short for) §(?P<old>\d+)\W*$",
)
_IID = re.compile(r"\bi\.i\.d\b\.?")
_DRAWN = re.compile(
    r"§(\d+),? (?:[a-z-]+,? ){0,3}(?:sampled|drawn|uniformly(?! [a-z]{3})|at random|randomly"
    r"|number of (?:times|pulls|mistakes|errors|visits|updates|switches|(?:rounds|steps) (?:in|that|when|until)))\b"
)
_REPLACED = re.compile(r"\b(?:replac|redefin|rescal|overload)\w* (?:the |each )?§(\d+)")
_DEPENDS = re.compile(r"§(\d+) (?:is|be|denotes) the (?:[a-z-]+ ){1,3}(?:of|at) §(\d+)")
_TURNS = re.compile(r"creasing,? (?:and )?then (?:non-?)?(?:in|de)creasing")
_OF_FUNCTIONS = re.compile(r"\b(?:functions?|maps?|loss(?:es)?|convex|concave|smooth|lipschitz)\b")
_ON_SET = re.compile(r"(?:convex|concave|smooth|lipschitz|creasing)(?: \w+)? (?:on|over) (?:[a-z]+ ){0,3}§(\d+)")


def _text(sentence: Sentence) -> str:
    return _plain(sentence.words)


@lru_cache(maxsize=64)  # a dozen readers ask for each sentence in turn
def _plain(words: str) -> str:
    """The words in lower case, with a list of adjectives joined by "and", and "a function f that is" as "f is"."""
    text = _LISTED.sub(r"\1 and ", " ".join(_IID.sub("iid", words.lower()).split()))
    text = _SEQUENCE_OF.sub(r"\1 sequence", text)
    return _THAT_IS.sub(lambda match: f"that {match[1]} is" if match[1] else " is", text)


def descriptions(sentence: Sentence, formulas: list[Formula]) -> Iterator[tuple[int, Tree, str]]:
    """The number of a formula, a name in it, and the words that describe that name."""
    text = _text(sentence)
    phrases = [(match[1], match[2]) for match in _PREDICATE.finditer(text)]
    phrases += [(match[2], _NOT_ADJECTIVES.sub("", match[1])) for match in _ATTRIBUTE.finditer(text)]
    return _described(phrases, formulas)


def _described(phrases: list[tuple[str, str]], formulas: list[Formula]) -> Iterator[tuple[int, Tree, str]]:
    for subjects, words in phrases:
        numbers = [k for k in map(int, re.findall(r"\d+", subjects)) if k < len(formulas)]
        for k in numbers:
            has_own_set = formulas[k].links and not formulas[numbers[-1]].links  # "let x ∈ R and y be positive"
            yield from ((k, name, words) for name in _subjects(formulas[k]) if not has_own_set)


def _subjects(formula: Formula) -> list[Tree]:
    members = [link.tree.args[0] for link in formula.links if not link.position]
    return [tree for tree in (*formula.mentions, *members) if tree.op in ("name", "call")]


def note_words(sentence: Sentence, formulas: list[Formula], usage: Usage) -> None:
    """Record what a sentence says about the kinds of its names."""
    text = sentence.words.lower()
    for remark, said in _REMARKS.items():
        if re.search(said, text):
            usage.remark(remark)
    if _redefines_norm(sentence):
        usage.remark("any norm")
    for _, name, words in descriptions(sentence, formulas):
        _note_description(name, words, text, usage)
    for pattern, use in ((_CHOSEN, Use.CHOSEN), (_ADAPTED, Use.ADAPTED)):
        if pattern.search(text):
            usage.note((name.key, use) for formula in formulas for name in _subjects(formula))
    usage.note((letter, Use.NO_SIGN) for letter in _letters_of_other_things(sentence, formulas))
    for match in _DRAWN.finditer(_text(sentence)):
        usage.note((name.key, Use.RANDOM) for name in _subjects(formulas[int(match[1])]))


def _note_description(name: Tree, words: str, sentence: str, usage: Usage) -> None:
    uses = [use for pattern, use in _USES.items() if re.search(rf"\b(?:{pattern})\b", words)]
    if Use.FIXED in uses and re.search(r"\b(?:not|no|if)\b", sentence):
        uses.remove(Use.FIXED)
    usage.note((name.head if use == Use.EVENT else name.key, use) for use in uses)
    if re.search(r"\boperators?\b", words) and Use.MATRIX not in uses:
        usage.note([(name.letter, Use.MAP)])
    is_fair = not (_RESTRICTED.search(sentence) or _BIASED.search(sentence))
    if name.op == "name" and _SIGNS.fullmatch(words.strip()) and is_fair:
        usage.note(as_signs(name))


def _letters_of_other_things(sentence: Sentence, formulas: list[Formula]) -> set[str]:
    """The letters that words replace, or describe as something that is no sign."""
    text = _text(sentence)
    subjects = [match[1] for match in _PREDICATE.finditer(text) if not _OF_SIGNS.match(match[2])]
    numbers = [int(k) for found in (*subjects, *_REPLACED.findall(text)) for k in re.findall(r"\d+", found)]
    terms = [term for k in numbers if k < len(formulas) for term in formulas[k].mentions]
    return {(term.args[0] if term.op == "pow" else term).letter for term in terms if term.op in ("name", "pow")}


def gives_a_kind(sentence: Sentence, formulas: list[Formula]) -> bool:
    """Whether words say of some name that it is a vector, a constant, or of another kind that usage records."""
    usage = Usage()
    note_words(sentence, formulas, usage)
    return any(use & ~(Use.CHOSEN | Use.ADAPTED | Use.NO_SIGN) for use in usage.uses.values()) or bool(usage.remarks)


def sets_norm(sentence: Sentence) -> str:
    """`another norm` or `euclidean norm`, if a sentence says which norm the bars with no subscript stand for."""
    if not _has_bare_norm(sentence):
        return ""
    return "another norm" if _redefines_norm(sentence) else "euclidean norm"


def sets_notation(sentence: Sentence) -> bool:
    return bool(_SETS_NOTATION.search(sentence.words.lower()))


def _has_bare_norm(sentence: Sentence) -> bool:
    if "norm" not in sentence.words.lower():
        return False
    return any(_BARE_NORM.fullmatch(text) and "_" not in text for text in _written(sentence))


def _written(sentence: Sentence) -> list[str]:
    return [re.sub(r"[\s{}]", "", spelled(passage.tokens)) for passage in sentence.passages]


def _redefines_norm(sentence: Sentence) -> bool:
    """Whether a sentence says which norm the bars with no subscript stand for, and it is not the Euclidean one."""
    return _has_bare_norm(sentence) and not _EUCLIDEAN.search(" ".join([sentence.words.lower(), *_written(sentence)]))


def replaced_keys(sentence: Sentence, formulas: list[Formula]) -> set[str]:
    """The names that words give another meaning, as in "now replace f by 2f - 1"."""
    numbers = map(int, _REPLACED.findall(_text(sentence)))
    return {name.key for k in numbers for name in _subjects(formulas[k]) if name.op == "name"}


def object_keys(formulas: list[Formula]) -> set[str]:
    """The names that stand alone in the text, or as members of a set."""
    members = [link.tree.args[0] for formula in formulas for link in formula.links if link.tree.label == "in"]
    mentions = [name for formula in formulas for name in formula.mentions]
    return {name.key for name in (*members, *mentions) if name.op == "name"}


def names_an_oracle(sentence: Sentence, formulas: list[Formula]) -> bool:
    """Whether words introduce a term that looks like an order of growth, as in "let O(x) denote the answer"."""
    numbers = map(int, re.findall(r"\blet §(\d+) (?:be|denote)", _text(sentence)))
    return any(term.head == BIG_O for k in numbers for term in formulas[k].mentions)


def dependences(sentence: Sentence, formulas: list[Formula]) -> Iterator[tuple[str, Tree]]:
    """The key of a name, and a letter that it depends on, as in "R is the risk of w"."""
    for match in _DEPENDS.finditer(_text(sentence)):
        names, others = (formulas[int(number)].mentions for number in match.groups())
        yield from ((name.key, other) for name in names for other in others if name.is_bare and other.is_bare)


def aliases(sentence: Sentence, formulas: list[Formula]) -> Iterator[tuple[int, Tree]]:
    """The number of a formula with a second spelling for a term, and an equation that defines it by the first."""
    text = _text(sentence)
    patterns = () if re.search(r"\b(?:not|never)\b|n't", text) else _ALIASES
    for match in (match for pattern in patterns for match in re.finditer(pattern, text)):
        short, long = (formulas[int(match[group])] for group in ("new", "old"))
        terms = [*long.mentions, *(link.tree.args[0] for link in long.links[:1] if link.tree.label == "eq")]
        if len(short.mentions) == len(terms) == 1 and _may_stand_for(short.mentions[0], terms[0]):
            yield int(match["new"]), relation("eq", short.mentions[0], terms[0])


def _may_stand_for(new: Tree, old: Tree) -> bool:
    return new.op in ("name", "call") and new.key not in keys(old) and not vagueness(old)


def narrowed_keys(sentence: Sentence, formulas: list[Formula]) -> set[str]:
    """The names that words say more of than their kind, as in "let n be an even integer"."""
    matches = _PREDICATE.finditer(_text(sentence))
    numbers = [int(k) for match in matches if not is_plain(match[2]) for k in re.findall(r"\d+", match[1])]
    numbers += map(int, re.findall(r"§(\d+) exceeds?\b", _text(sentence)))
    return {name.key for k in numbers if k < len(formulas) for name in _subjects(formulas[k])}


def stated_domain(sentence: Sentence, formulas: list[Formula]) -> Tree | None:
    """The set on which a function is said to have its class, unless that is the whole space."""
    match = _ON_SET.search(_text(sentence))
    sets = formulas[int(match[1])].mentions if match else []
    if match is None or any("mathbb{R}" in latex(tree) and not re.search(r"[+>_]", latex(tree)) for tree in sets):
        return None
    return sets[0] if sets else Tree("opaque")


def _plain_descriptions(sentence: Sentence, formulas: list[Formula]) -> Iterator[tuple[int, Tree, str]]:
    """The descriptions that are surely of their names, and that no later words limit.

    In "the gradient of f is smooth" the subject is not f, and in "a positive n and y" only n is positive.
    """
    text = _text(sentence)
    phrases = []
    for match in _PREDICATE.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        if _OPENS_CLAUSE.search(before) and not _IN_A_PHRASE.search(before) and _ENDS_CLAUSE.match(after):
            is_singular = text[match.end(1) :].startswith((" is ", " denotes "))
            phrases.append((match[1].split()[-1] if is_singular else match[1], match[2]))
    for match in _ATTRIBUTE.finditer(text):
        is_plural = match[1].endswith("s ") and not match[1].endswith("ss ")
        phrases.append((match[2] if is_plural else match[2].split()[0], _NOT_ADJECTIVES.sub("", match[1])))
    return _described(phrases, formulas)


def _is_unqualified(match: re.Match[str]) -> bool:
    """Whether all the words round an adjective are known to leave it its meaning, as "weakly" and "example" do not."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_compound = before.endswith("-") or after.startswith("-")
    return not is_compound and bool(_NOUNS.fullmatch(_DETERMINERS.sub("", before, count=1)) and _NOUNS.fullmatch(after))


def laws(sentence: Sentence, formulas: list[Formula]) -> Iterator[tuple[int, Tree, tuple[Tree, ...], str]]:
    """The number of a formula, a condition that words give, the condition's own variables, and the words."""
    text = _text(sentence)
    if _RESTRICTED.search(re.sub(r"non-(?:neg|increas|decreas)", "", text)) or _TURNS.search(text):
        return
    for k, name, constant, texts, words in (*_adjectives(sentence, formulas), *_phrases(text, formulas)):
        if "§" in words and _OTHER_GEOMETRY.search(text):
            texts = [law for law in texts if "|" not in law]
        for law in map(_law, texts):
            if condition := _instance(law, name, constant, bool(_OF_FUNCTIONS.search(text))):
                yield k, condition, _variables(law), re.sub(r"§\d+[- ]?", "", words).strip()
    for k, formula in enumerate(formulas):
        yield from ((k, *law, "its values") for law in _values(formula))
    yield from ((k, fact, (), "independent") for k, fact in independence(text, formulas))


def _values(formula: Formula) -> Iterator[tuple[Tree, tuple[Tree, ...]]]:
    """That a function with a signature has its values in an interval or a list."""
    codomain, points = formula.codomain, tuple(bare(f"\\breve{{{letter}}}") for letter in "xyz"[: formula.arity])
    if codomain and codomain.op in ("interval", "tuple") and formula.mentions[0].op == "name" and formula.arity <= 3:
        call = Tree("call", f"({','.join('#' * formula.arity)})", (formula.mentions[0], *points))
        if not set(codomain.args) <= {INFINITY, node("neg", INFINITY)}:
            yield relation("in", call, codomain), points


def names_its_kind(words: str) -> bool:
    """Whether words are as "step size", which says what a name is wherever it stands."""
    return bool(_NAMES_ITS_KIND.search(words))


class _Property(NamedTuple):
    number: int  # of the formula that has the name
    name: Tree
    constant: Tree
    laws: list[str]
    words: str


def _adjectives(sentence: Sentence, formulas: list[Formula]) -> Iterator[_Property]:
    for k, name, words in _plain_descriptions(sentence, formulas):
        for pattern, texts in LAWS.items():
            match = re.search(rf"(?:{pattern})\b", words)
            if match and _is_unqualified(match) and not _is_loosely_meant(match[0], formulas[k], _text(sentence)):
                constants = formulas[int(match[1])].mentions if match.groups() else [name]
                yield from (
                    _Property(k, name, constant, texts, match[0]) for constant in constants if not constants[1:]
                )


def _is_loosely_meant(adjective: str, formula: Formula, text: str) -> bool:
    """Whether signs are biased, or an orthogonal matrix is not square."""
    sizes = (re.search(r"\^\{(.+) \\times (.+)\}", latex(link.tree)) for link in formula.links)
    if adjective == "orthogonal":
        return any(size[1] != size[2] for size in sizes if size)
    return adjective == "rademacher" and bool(_BIASED.search(text))


def _phrases(text: str, formulas: list[Formula]) -> Iterator[_Property]:
    for pattern, texts in _PHRASES.items():
        for match in re.finditer(pattern, text):
            names, constants = (_subjects(formulas[int(match[group])]) for group in "fc")
            number = min(int(match["f"]), int(match["c"]))
            if len(constants) == 1 and (len(names) == 1 or not constants[0].args):
                yield from (_Property(number, name, constants[0], texts, match[0]) for name in names)


@cache
def _law(text: str) -> Tree:
    first, *implied = (link.tree for link in formula_of(text, Usage()).links)
    return _renamed(node("or", node("not", first), *implied) if implied else first)


def _renamed(tree: Tree) -> Tree:
    """With arbitrary points under names that no paper has."""
    if tree.is_bare and tree.label in ("x", "y"):
        return bare(f"\\breve{{{tree.label}}}")
    return tree._replace(args=tuple(map(_renamed, tree.args)), head=SLOPE if tree.op == "inner" else tree.head)


def _variables(law: Tree) -> tuple[Tree, ...]:
    return tuple(name for name in free_names(law) if name.label.startswith("\\breve"))


def _instance(law: Tree, name: Tree, constant: Tree, is_function: bool = False) -> Tree | None:
    """A law about a given name. One that calls the name needs a name that is not itself a call.

    A name with an index is monotone as a sequence, unless the sentence speaks of a function.
    """
    if law.op == "or" and name.op == "name" and name.args and not is_function:
        is_sequence = len(name.args) == 1 and name.args[0].is_bare and looks_small(name.letter)
        entries = {part: name._replace(args=part.args[1:]) for part in subtrees(law) if part.op == "call"}
        return replaced(law, entries) if is_sequence else None
    if any(part.op == "call" for part in subtrees(law)) and name.op == "call":
        return _instance(law, name.args[0], constant, True) if len(name.args) == 2 and name.args[1].is_bare else None
    return _filled(law, name, constant)


def _filled(tree: Tree, name: Tree, constant: Tree) -> Tree:
    if tree.op == "name" and tree.letter == "f":
        prefix = tree.head.removesuffix("f")
        return name._replace(label=prefix + name.label, head=prefix + name.head) if prefix else name
    if tree == bare("c"):
        return constant
    return tree._replace(args=tuple(_filled(arg, name, constant) for arg in tree.args))
