"""The relations in each formula of a paper, as trees.

Each formula is read twice. The first reading, the most general one, shows how the names are used. The second is
narrowed by that usage.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symgame.errors import InputError, Place
from symgame.manuscript.formulas.binders import indicator_of
from symgame.manuscript.formulas.conditions import read_clauses, read_set, read_side, sign_label
from symgame.manuscript.formulas.cursor import Context, paired
from symgame.manuscript.formulas.parser import Parser, unpunctuated
from symgame.manuscript.formulas.printing import is_variable, name_of
from symgame.manuscript.formulas.trees import BINDERS, Tree, conjuncts, free_names, keys, relation, subtrees
from symgame.manuscript.formulas.usage import Usage, Use, evidence
from symgame.manuscript.structure.outline import Block, Passage, Sentence, letters
from symgame.notation.tex.chains import Chain, chains, mark_split
from symgame.notation.tex.files import source_of
from symgame.notation.tex.items import Item, has_relation, split, walk
from symgame.notation.tex.layout import read_items
from symgame.notation.tex.lexer import Token, spelled, tokens, typed
from symgame.notation.tex.prose import CONDITION, REASON

_FOR_ALL = re.compile(r"(?i)\W*(?:and )?for\b")
_CHOICE = re.compile(r"(?i)\W*(?:choos|set|tak|plug|let|recall|substitut)")
_LONE_REASON = re.compile(r"(?i)\W*(?:since|because|as|using)\W*")
_KEYWORD = re.compile(r"(?i)\W*(?:and )?(?:all|any|every|each|and)?\W*")
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref\*?\{([^{}]*)\}")
_INCLUSIONS = {"\\subset": "le", "\\subseteq": "le", "\\supset": "ge", "\\supseteq": "ge"}
_ASSIGNMENTS = ("\\gets", "\\leftarrow")


@dataclass(frozen=True)
class Guards:
    """Conditions on a formula. `variables` stand under a "for all"."""

    conditions: tuple[Tree, ...] = ()
    variables: tuple[Tree, ...] = ()
    is_partial: bool = False  # some condition could not be read

    def __add__(self, other: Guards) -> Guards:
        conditions, variables = self.conditions + other.conditions, self.variables + other.variables
        return Guards(conditions, variables, self.is_partial or other.is_partial)


@dataclass(frozen=True)
class Link:
    """One relation sign with its two sides. `position` counts the signs before it in its chain."""

    tree: Tree
    place: Place
    text: str
    chain: int = 0
    position: int = 0
    guards: Guards = Guards()
    defines: bool = False  # its sign says so
    doubt: str = ""  # why it may not be a plain assertion
    other_reading: Tree | None = None
    arrows: tuple[Place, ...] = ()  # the connectives of its display
    of_events: Tree | None = None  # if it sets an event equal to another, the same of their indicators


@dataclass
class Formula:
    """What a passage says: its relations, or else the terms that it only mentions."""

    links: list[Link] = field(default_factory=list)
    mentions: list[Tree] = field(default_factory=list)
    reasons: list[tuple[Tree, Place]] = field(default_factory=list)  # as in "(since x > 0)" on a row
    remarks: str = ""  # the words in it
    labels: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    readings: tuple[str, ...] = ()
    quantifies: bool = False  # it starts with ∀
    domain: Tree | None = None  # of the function that it mentions, if it gives a signature
    codomain: Tree | None = None
    arity: int = 0
    has_dots: bool = False  # it is a list, as `x_1, ..., x_n`
    trouble: str = ""

    @property
    def trees(self) -> list[Tree]:
        guards = [condition for link in self.links for condition in link.guards.conditions]
        return [*(link.tree for link in self.links), *self.mentions, *dict.fromkeys(guards)]


NoteWords = Callable[[Sentence, list[Formula], Usage], None]


def read_formulas(root: Block, more: list[tuple[Block, Sentence]], note_words: NoteWords) -> dict[Passage, Formula]:
    """The reading of every passage of the paper, and of `more` sentences. It also fills in the usage of every block."""
    sentences = [*((block, sentence) for block in root.blocks() for sentence in block.sentences), *more]
    located = [(block, passage) for block, sentence in sentences for passage in sentence.passages]
    items = {passage: items_of(passage.tokens) for _, passage in located}
    displayed = [some for passage, some in items.items() if passage.display and isinstance(some, list)]
    for before, after in pairwise(displayed):
        mark_split(before, after)
    formulas, undecided = {}, []
    for block, passage in located:
        context = Context(Usage())
        formulas[passage] = read_formula(items[passage], context, passage)
        _note(block.usage, formulas[passage], items[passage])
        if context.consulted:
            undecided.append((block, passage))
    for block, sentence in sentences:
        note_words(sentence, [formulas[passage] for passage in sentence.passages], block.usage)
    _share_with_proofs(root)
    formulas |= {passage: read_formula(items[passage], Context(block.usage), passage) for block, passage in undecided}
    for block, passage in undecided:
        _note(block.usage, formulas[passage], [])
    return formulas


def _share_with_proofs(root: Block) -> None:
    for block in root.blocks():
        if block.proves:
            block.usage.note(list(block.proves.usage.uses.items()))
            block.usage.remarks |= block.proves.usage.remarks


def items_of(tokens: list[Token]) -> list[Item] | InputError:
    try:
        return read_items(tokens)
    except InputError as error:
        return error


def _note(usage: Usage, formula: Formula, items: list[Item] | InputError) -> None:
    for tree in formula.trees:
        usage.note(evidence(tree))
        usage.note((key, Use.SEEN) for key in keys(tree))
    if formula.domain:
        usage.note([(formula.mentions[0].key, Use.FUNCTION)])
    flat = [] if isinstance(items, InputError) else list(walk(items))
    usage.note((key, Use.RADIUS) for item in flat for key in _radii(item))
    if any(item.is_sign("⊤") for item in flat):
        usage.remark("\\top")
    if any(item.kind == "name" and item.text == "C_bb" for item in flat):
        usage.remark("complex")
    if any(item.text == "E" and item.bold and after.kind == "group" for item, after in pairwise(flat)):
        usage.remark("bold expectation")


def _radii(item: Item) -> Iterator[str]:
    """The `B` of each condition `‖w‖ ≤ B` in a subscript, or after the colon of a set."""
    if not (item.kind == "_" or item.is_a("group", "{")) or not has_relation(item.parts[0]):
        return
    for piece in split(paired(item.parts[0]), "sign", ":", "mid")[item.kind == "group" :]:
        plain = [other for other in piece[:2] if not other.is_script] + piece[2:]
        if len(plain) == 3 and plain[0].is_a("group", "‖") and plain[1].is_a("relation", "le"):
            yield from map(name_of, filter(is_variable, plain[2:]))


def read_formula(items: list[Item] | InputError, context: Context, passage: Passage | None = None) -> Formula:
    if isinstance(items, InputError):
        return Formula(trouble=items.message)
    display = passage.display if passage else None
    items = unpunctuated(items)
    if display:
        source = spelled(display.tokens)
        formula = _of_chains(items, context, display.environment.startswith("multline"))
        formula.labels = _LABEL.findall(source)
        formula.cited = [label.strip() for labels in _REFERENCE.findall(source) for label in labels.split(",")]
    else:
        formula = _inline(items, context)
        formula.has_dots = any(a.is_sign(",") and b.is_sign("…") for a, b in pairwise(items))
    formula.readings = tuple(sorted(context.readings))
    return formula


def _inline(items: list[Item], context: Context) -> Formula:
    reader = Parser([], context)
    quantifies = bool(items) and items[0].is_sign("∀")
    rest = paired(items[1:] if quantifies else items)
    if len(rest) > 2 and any(item.is_sign(":") for item in rest[:4]) and any(item.text == "limit" for item in rest):
        return _signature(rest, reader)
    if not has_relation(rest):
        return Formula(mentions=list(map(reader.expression, _listed(rest))), quantifies=quantifies)
    is_list = any(item.is_sign(",") for item in rest)
    has_words = any(item.is_sign("∀", ":") or item.kind in ("connective", "text") for item in rest)
    if has_words or not (is_list or quantifies):
        return _of_chains(items, context, runs_on=False)
    return _of_list(items, rest, context, quantifies)


def _of_list(items: list[Item], rest: list[Item], context: Context, quantifies: bool) -> Formula:
    """Relations with commas between them. `rest` is the items without a leading ∀."""
    clauses = read_clauses(Parser([], context), rest)
    if quantifies and len({_subject(clause) for clause in clauses}) > 1 and clauses[-1].label != "in":
        return _of_chains(items, context, runs_on=False)
    place, text = next(item.token.place for item in rest if item.kind == "relation"), _typed(items)
    defines = [item.text for item in rest if item.kind == "relation"] == ["definition"] * len(clauses)
    links = [Link(_as_equation(tree), place, text, chain=k, defines=defines) for k, tree in enumerate(clauses)]
    return Formula(links, quantifies=quantifies, trouble="" if links else "this list is not read")


def _signature(items: list[Item], reader: Parser) -> Formula:
    """A formula such as `f: X × Y → [0, 1]`."""
    name, signature, *_ = split(items, "sign", ":")
    domain, *codomain = split(signature, "relation")
    formula = Formula(mentions=[reader.expression(name)], domain=read_set(reader, domain))
    formula.codomain = read_set(reader, codomain[0]) if len(codomain) == 1 else None
    formula.arity = len(split(domain, "sign", "×"))
    return formula


def _listed(items: list[Item]) -> list[list[Item]]:
    """The members of a list or of a sequence in brackets, without its dots."""
    is_sequence = bool(items) and items[0].is_a("group", "{", "(") and all(item.is_script for item in items[1:])
    members = split(paired(items[0].parts[0]) if is_sequence else items, "sign", ",")
    return [member for member in members if member and not member[0].is_sign("…")]


def _as_equation(tree: Tree) -> Tree:
    return tree._replace(label="eq") if tree.label == "definition" else tree


def _typed(items: list[Item]) -> str:
    return typed([token for item in walk(items) for token in (item.token, item.last or item.token)])


def _of_chains(items: list[Item], context: Context, runs_on: bool) -> Formula:
    formula = Formula()
    words = [item for item in items if item.kind == "text"]
    formula.remarks = " ".join(item.text for item in words)
    for k, item in enumerate(items):
        if item.kind == "text" and (REASON.match(item.text) or _CHOICE.match(item.text)):
            formula.reasons += _reasons(_with_formula(item, items[k + 1 :]), context)
    copies = [replace(item) for item in items]  # sorting into chains marks the items
    for chain in chains(copies, runs_on, lambda name: True):
        if "read as a condition" in chain.doubt:
            continue
        guards = read_guards(chain.tail, context)
        number = formula.links[-1].chain + 1 if formula.links else 0
        formula.links += (
            _implications(chain, context, guards, number) if chain.logical else _links(chain, context, guards, number)
        )
    if not formula.links and not has_relation(items):
        formula.mentions.append(Parser([], context).expression(items))
    return formula


def _with_formula(words: Item, later: list[Item]) -> Item:
    """A lone "since" with the formula that follows it on its row, if that ends the row."""
    row = unpunctuated(split(later, "break", "row")[0])
    is_lone = not words.parts[0] and _LONE_REASON.fullmatch(words.text)
    return replace(words, parts=(row,)) if is_lone and not any(item.kind == "text" for item in row) else words


def _reasons(item: Item, context: Context) -> Iterator[tuple[Tree, Place]]:
    if not re.search(r"(?i)\b(?:not|or|if|for|when)\b", item.text):
        for piece in split(item.parts[0], "text"):
            guards = read_guards(piece, context) if has_relation(piece) else Guards()
            conditions = guards.conditions[:1] if guards.variables else guards.conditions
            yield from ((condition, item.token.place) for condition in conditions if not guards.is_partial)


def _links(chain: Chain, context: Context, guards: Guards, number: int) -> list[Link]:
    signs, pieces = chain.signs, split(chain.items, "relation")
    context.has_open_sum = False
    sides = _sides(signs, pieces, context)
    if clash := _clashing(context.extended, sides):
        context.also_free |= clash
        sides = _sides(signs, pieces, context)
    longer = _sides(signs, pieces, replace(context, long_sums=True)) if context.has_open_sum else sides
    links = []
    for k, sign in enumerate(signs):
        label = "\\gets" if sign.token.text in _ASSIGNMENTS and not sides[k].args else sign_label(sign)
        tree, other = (_as_equation(relation(label, some[k], some[k + 1])) for some in (sides, longer))
        own = guards if chain.restricts(k) else Guards()
        own += read_guards(sign.parts[0], context) if sign.parts else Guards()
        text = " ".join(filter(None, map(_typed, (pieces[k], [sign], pieces[k + 1]))))
        doubt = chain.doubt or (chain.hedge if chain.restricts(k) else "")
        defines = label == "definition"
        link = Link(tree, sign.token.place, text, number, k, own, defines, doubt, None if other == tree else other)
        links.append(_with_events(link, pieces[k], unpunctuated(pieces[k + 1]), context))
    return links


def _with_events(link: Link, left: list[Item], right: list[Item], context: Context) -> Link:
    """An inclusion of events is an inequality of their indicators. Sets that have only names obey the same laws."""
    sign = _INCLUSIONS.get(link.tree.label)
    has_braces = any(map(_is_event_in_braces, (*left, *right)))
    if not (left and right and (sign or (link.tree.label == "eq" and has_braces))):
        return link
    if not (has_braces or all(_is_named_event(side, context) for side in (left, right))):
        return link
    reader = Parser([], context)
    tree = relation(sign or "eq", indicator_of(reader, left), indicator_of(reader, right))
    return replace(link, tree=tree, other_reading=None) if sign else replace(link, of_events=tree)


def _is_event_in_braces(item: Item) -> bool:
    """A set that is built with a colon or a bar is none, unless a quantifier opens it. Nor is `{x ∈ S}`."""
    inside = paired(item.parts[0]) if item.is_a("group", "{") else []
    signs = {other.text for other in inside if other.kind == "relation"}
    is_quantified = bool(inside) and inside[0].token.text in ("\\forall", "\\exists")
    return is_quantified or (bool(signs - {"in"}) and not any(other.is_sign(":", "mid") for other in inside))


def _is_named_event(side: list[Item], context: Context) -> bool:
    context.consulted = True
    names = [name_of(item) for item in side if is_variable(item)]
    return bool(names) and all(context.usage.nearest(name, Use.EVENT, whole_paper=False) for name in names)


def _clashing(extended: set[Tree], sides: list[Tree]) -> set[Tree]:
    """The variables that are also free where a later term was taken into their binder, as in `max_a m_a - m_a`."""
    found = set()
    for side in sides if extended else ():
        extrema = {name for part in subtrees(side) if part.op in ("sup", "inf") for name in part.variables}
        bound = {name for part in subtrees(side) if part.op in BINDERS for name in part.variables}
        found |= bound.intersection(free_names(side))
        found |= extrema.intersection(name for other in sides for name in free_names(other))
    return found & extended


def _sides(signs: list[Item], pieces: list[list[Item]], context: Context) -> list[Tree]:
    reader = Parser([], context)

    def read() -> list[Tree]:
        later = [read_side(reader, sign, unpunctuated(piece)) for sign, piece in zip(signs, pieces[1:])]
        return [reader.expression(pieces[0]), *later]

    context.has_unstated_range = False
    sides = read()
    return read() if context.has_unstated_range and context.ranges else sides  # a later sum may write the range out


def _implications(chain: Chain, context: Context, guards: Guards, number: int) -> list[Link]:
    """Each part of a display with arrows. What follows an arrow is claimed under the part before it."""
    arrows = tuple(sign.token.place for sign in chain.signs)
    is_forward = all(sign.text in ("implies", "iff") for sign in chain.signs)
    links: list[Link] = []
    premises = Guards()
    for k, part in enumerate(split(chain.items, "connective")):
        is_plain = is_forward and not any(item.kind == "text" and item.text in ("and", "or") for item in part)
        found = (
            _links(Chain(part, doubt=chain.doubt), context, guards + premises, number + k) if has_relation(part) else []
        )
        is_premise = k == 0 or not is_plain
        doubt = "it is one part of a longer statement" if is_premise else ""
        links += [replace(link, doubt=link.doubt or doubt, arrows=arrows) for link in found]
        premises = Guards(tuple(link.tree for link in found)) if is_plain and found else Guards(is_partial=bool(part))
    return links


def read_guards(items: list[Item], context: Context) -> Guards:
    """The conditions in a tail such as `for all t ≥ 1 if x > 0`."""
    guards, for_all = Guards(), False
    piece: list[Item] = []
    for item in [*items, None]:
        if item is not None and item.kind != "text" and not item.is_sign("∀", ":"):
            piece.append(item)
            continue
        guards += _clause(unpunctuated(piece), context, for_all)
        piece = []
        if item is None or item.is_sign(":"):
            continue
        if item.is_sign("∀") or CONDITION.match(item.text):
            for_all = item.is_sign("∀") or bool(_FOR_ALL.match(item.text))
        if item.kind == "text" and not _KEYWORD.fullmatch(CONDITION.sub("", item.text, 1)):
            return Guards(guards.conditions if item.text.strip() != "or" else (), is_partial=True)
    return guards


def _clause(items: list[Item], context: Context, for_all: bool) -> Guards:
    pieces = [piece for piece in split(paired(items), "sign", ",", ";") if piece]
    if not pieces:
        return Guards()
    reader = Parser([], context)
    if not has_relation(items):
        names = [reader.expression(piece) for piece in pieces]
        return (
            Guards(variables=tuple(names))
            if for_all and all(name.is_bare for name in names)
            else Guards(is_partial=True)
        )
    conditions = [_as_equation(part) for tree in read_clauses(reader, paired(items)) for part in conjuncts(tree)]
    ranges = [condition for condition in conditions if for_all or condition.label == "in"]
    return Guards(tuple(conditions), ranged_names(ranges), is_partial=not conditions)


def _subject(condition: Tree) -> Tree:
    left, right = condition.args
    return left if left.op == "name" or right.op != "name" else right


def ranged_names(conditions: list[Tree]) -> tuple[Tree, ...]:
    """The names that conditions after "for all" bind: the middle of `a ≤ x ≤ b`, else the first bare side."""
    found = []
    for k, condition in enumerate(conditions):
        if condition.op != "relation" or condition.label == "eq":
            continue
        continues = k and conditions[k - 1].args[-1] == condition.args[0]
        is_continued = conditions[k + 1 :] and conditions[k + 1].args[0] == condition.args[1]
        subject = condition.args[1] if is_continued else condition.args[0] if continues else _subject(condition)
        if subject.is_bare:
            found.append(subject)
    return tuple(dict.fromkeys(found))


def formula_of(text: str, usage: Usage) -> Formula:
    """The reading of LaTeX that has no macros of a paper's."""
    return read_formula(items_of(letters(tokens(source_of(text)))), Context(usage))
