"""What a name means when it is not declared: a constant, a standard function or an operator."""

from __future__ import annotations

from symgame.core.terms import ONE, PI, Term, num, subterms
from symgame.errors import InputError
from symgame.notation.tex import chance, convex, symbols
from symgame.notation.tex.calls import applied
from symgame.notation.tex.formula import Formula
from symgame.notation.tex.items import Item, label, split
from symgame.notation.tex.scripts import raised, scripted
from symgame.notation.tex.setting import undeclared
from symgame.notation.tex.vocabulary import BRACKETS, CHANCES, DIVERGENCES, EXTREMES, LIMIT, MEANS, ORDERS, is_built_in

Script = list[Item] | None


def built_in(parser: Formula, name: str) -> Term:
    if name in symbols.INDICATORS and chance.condition_follows(parser):
        return chance.indicator(parser)
    above = parser.take().parts[0] if parser.sees("^") and parser.sees("_", ahead=1) else None
    script = parser.takes("_")
    below = script.parts[0] if script else None
    if name == LIMIT or (name in ORDERS and parser.sees("group", *BRACKETS)):
        if parser.hidden is None or above:
            raise InputError("orders of growth and limits are read only in a side of a step")
        return parser.hidden(parser, name, below)
    for read in (_constant, _over_chance, _of_convex, _logarithm):
        if (value := read(parser, name, below, above)) is not None:
            return value
    return _function(parser, name, below, above)


def _constant(parser: Formula, name: str, below: Script, above: Script) -> Term | None:
    if name == "I":
        sizes = {parser.value(part) for part in split(below, "sign", "×")} if below else {parser.some_size("I")}
        if len(sizes) > 1:
            raise InputError("an identity matrix is square")
        identity = parser.call("I", *sizes)
        return scripted(parser, raised(parser, identity, above) if above else identity)
    if name == "pi" and below is None:
        return scripted(parser, PI)
    if name == "e" and below is None:
        power = parser.takes("^")
        return scripted(parser, parser.call("exp", parser.value(power.parts[0]) if power else ONE))
    return None


def _over_chance(parser: Formula, name: str, below: Script, above: Script) -> Term | None:
    is_called = name in (*MEANS, *CHANCES) and parser.sees("group", *BRACKETS)
    if name not in ("E_bb", "P_bb", "Pr") and (not is_called or convex.alone(parser, below or [])):
        return None
    if above:
        raise InputError("a superscript on an expectation or a probability is not read")
    return chance.expectation(parser, "E" if name in MEANS else "Pr", below)


def _of_convex(parser: Formula, name: str, below: Script, above: Script) -> Term | None:
    """A Bregman divergence, a projection or a proximal point."""
    if not below:
        return None
    if name in ("D", "B", "D_cal", "B_cal") and (function := convex.alone(parser, below)):
        return applied(parser, "bregman", above, lambda *points: parser.call("bregman", function, *points))
    if not above and name in (*convex.PROJECTIONS, "prox"):
        return convex.mapped_point(parser, name, below)
    return None


def _logarithm(parser: Formula, name: str, below: Script, above: Script) -> Term | None:
    if name != "log" or below is None:
        return None
    base = parser.value(below)
    if base is num(2):
        return applied(parser, "log", above, lambda x: parser.call("log2", x))
    return applied(parser, "log", above, lambda x: parser.call("log", x) / parser.call("log", base))


def _function(parser: Formula, name: str, below: Script, above: Script) -> Term:
    said = label(below or [])
    if name in DIVERGENCES or (name in ("D", "d") and said in DIVERGENCES):
        name = f"{name}_{said}" if said else name
        raise InputError(f"{name} is not declared; for the usual one, add: % symgame: def {name}(p, q) = kl(p, q)")
    operator = EXTREMES.get((name, said))
    if operator is None and (below is not None or not is_built_in(name)):
        raise undeclared(name)
    chosen = operator or symbols.FUNCTIONS.get(name, name)
    return applied(parser, chosen, above, lambda *operands: parser.call(chosen, *operands))


def sized_by_neighbours(step: Term) -> bool:
    """Whether each identity in a step has a size that something else in the step has too."""
    parts = list(subterms(step))
    sizes = {size for part in parts if part.op in ("var", "at", "block") for size in part.shape}
    named_elsewhere = {arg for part in parts if part.op != "I" for arg in part.args}
    return all(part.args[0] in sizes or part.args[0] in named_elsewhere for part in parts if part.op == "I")
