"""Calls: of declared functions, of `def` functions, and of the operators in the table."""

from __future__ import annotations

from dataclasses import replace

from symgame.core.almost_sure import infinite_laws, integrability, reads
from symgame.core.chance import timing_of
from symgame.core.duties import defined
from symgame.core.matrix_operators import inheriting, relative_entropy
from symgame.core.normal import unfold
from symgame.core.terms import (
    MINUS_OO,
    OPERATORS,
    Term,
    apply,
    conjunction,
    named,
    num,
)
from symgame.errors import InputError
from symgame.notation.expressions import CALLS, NODES, Expressions, check_arity
from symgame.notation.meanings import Bound, Function, Indexed
from symgame.notation.rules.arguments import call_by_value
from symgame.notation.syntax import Node

SPELLINGS = {"ln": "log"}
# The structures of the functions that each operator takes, where that is not just a differentiable one.
DIFFERENTIABLE = ("", "differentiable", "twice_differentiable", "smooth")
TAKES: dict[str, tuple[str, ...]] = {"conj": ("", "nonsmooth"), "subgrad": ("", "nonsmooth"), "prox": ("",)}
TAKES |= {"call": (*DIFFERENTIABLE, "nonsmooth", "lipschitz"), "hessian": ("twice_differentiable",)}
TAKES |= {"proj": ("set",), "member": ("set",)}


@NODES.rule("call")
def _call(reader: Expressions, node: Node, bound: Bound) -> Term:
    head, *arguments = node.parts
    if key := _built_in_key(reader, head, bound):
        return (CALLS.find(key, reader, node, bound) or table_operator)(reader, node, bound)
    meaning = reader.lookup(head, bound)
    if isinstance(meaning, Function):
        return call_by_value(reader, head.value, meaning, tuple(reader.term(a, bound) for a in arguments))
    if isinstance(meaning, Indexed):
        raise InputError(f"{head.value} is a sequence; write {head.value}[...] with square brackets")
    function = reader.term(head, bound)
    if function.sort.kind == "map":
        return apply("value", unfold(function), *(reader.term(argument, bound) for argument in arguments))
    if function.sort.kind != "function" or len(arguments) != 1:
        hint = f"did you mean {function}*(...)?" if function.sort.kind != "function" else "it takes one vector"
        raise InputError(f"{function} cannot be called like this; {hint}")
    return applied(reader, "call", function, reader.term(arguments[0], bound))


def _built_in_key(reader: Expressions, head: Node, bound: Bound) -> str:
    """The key in `CALLS` for what is called; empty if that is something of the claim's own."""
    name = head.parts[0] if head.kind == "index" else head
    if name.kind not in ("name", "operator") or reader.lookup(name, bound) is not None:
        return ""
    if name is head:
        return name.value
    return f"{name.value}[]" if f"{name.value}[]" in CALLS else ""


def applied(reader: Expressions, op: str, *operands: Term) -> Term:
    """An operator, once each function or set among its operands is seen to be of the kind that it takes."""
    for f in (operand for operand in operands if operand.sort.kind == "function"):
        structure = reader.class_of(f).structure
        if structure not in TAKES.get(op, DIFFERENTIABLE):
            uses = {"set": f"proj({f}, x) and member(x, {f})", "nonsmooth": f"{f}(x) and subgrad({f}, x)"}
            uses["lipschitz"] = f"only its values {f}(x)"
            raise InputError(
                f"{f} is {reader.class_of(f).name}; it has {uses.get(structure, f'{f}(x) and grad({f}, x)')}"
            )
    return apply(op, *operands)


def table_operator(reader: Expressions, node: Node, bound: Bound) -> Term:
    """A call of an operator that needs no rule of its own."""
    head, *arguments = node.parts
    name = SPELLINGS.get(head.value, head.value)
    if name not in OPERATORS or not OPERATORS[name].usage:
        raise reader.undeclared(head, bound, f"define it first, as in: def {name}(x) = ...")
    operands = [reader.term(argument, bound) for argument in arguments]
    check_arity(name, len(operands))
    return applied(reader, "sqrtm" if name == "sqrt" and operands[0].is_matrix else name, *operands)


CALLS.rule(*SPELLINGS)(table_operator)


@CALLS.rule("I", "zeros", "ones")
def _of_sizes(reader: Expressions, node: Node, bound: Bound) -> Term:
    head, *arguments = node.parts
    if head.value == "zeros" and len(arguments) == 1:
        arguments.append(Node("number", value=1))
    check_arity(head.value, len(arguments))
    return apply(head.value, *(reader.size(argument, bound) for argument in arguments))


@CALLS.rule("prox")
def _prox(reader: Expressions, node: Node, bound: Bound) -> Term:
    """The step is 1 if it is left out."""
    with_step = replace(node, parts=(*node.parts, Node("number", value=1))) if len(node.parts) == 3 else node
    return table_operator(reader, with_step, bound)


@CALLS.rule("norm")
def _norm(reader: Expressions, node: Node, bound: Bound) -> Term:
    """The second argument is an order, which is 2 if it is left out, or a matrix of any size."""
    _, first, *rest = node.parts
    check_arity("norm", 1 + max(len(rest), 1))
    x, second = reader.term(first, bound), reader.end(rest[0], bound) if rest else num(2)
    if second is MINUS_OO:
        raise InputError("a norm's order cannot be -oo")
    if x.is_scalar and second.is_scalar and reader.is_array(second):
        return named("norm", apply("sqrt", x * second * x), x, second)
    return applied(reader, "norm", x, second)


@CALLS.rule("dual_norm")
def _dual_norm(reader: Expressions, node: Node, bound: Bound) -> Term:
    check_arity("dual_norm", len(node.parts) - 1)
    x, second = reader.term(node.parts[1], bound), reader.end(node.parts[2], bound)
    if second is MINUS_OO:
        raise InputError("a norm's order cannot be -oo")
    if x.is_scalar and second.is_scalar and reader.is_array(second):
        return named("dual_norm", apply("abs", x) / apply("sqrt", second), x, second)
    return apply("dual_norm", x, second)


@CALLS.rule("kl", "entropy")
def _information(reader: Expressions, node: Node, bound: Bound) -> Term:
    """Numbers are the biases of coins. A vector is a distribution, even where it has one entry."""
    term = table_operator(reader, node, bound)
    if not all(arg.is_scalar and reader.is_array(arg) for arg in term.args):
        return term
    meaning = (
        inheriting(term.args[-1], relative_entropy(*term.args)) if term.op == "kl" else -apply("xlogx", term.operand)
    )
    return named(term.op, meaning, *term.args)


@CALLS.rule("exists")
def _exists(reader: Expressions, node: Node, bound: Bound) -> Term:
    """True where the argument is defined, and false elsewhere."""
    value = table_operator(reader, node, bound).operand
    conditions, finite = defined(unfold(value), reader.scope), _finite_means(reader, unfold(value))
    return apply("has_value", conjunction(conditions, *finite) if finite else conditions, value)


def _finite_means(reader: Expressions, value: Term) -> list[Term]:
    """That the expectations in a value do not diverge, where the laws may make them."""

    def unbounded(term: Term) -> frozenset[str]:
        declared, infinite = reader.scope.declared, infinite_laws(reader.scope, reader.draws)
        names = reads(term, reader.scope)
        return frozenset(x for x in names if x in infinite or timing_of(declared[x].type) not in ("let", "draw"))

    names = unbounded(value)
    reader.insist(lambda: unbounded(value) == names, "what 'exists' speaks of cannot read a new law later")
    return [part for part in integrability(value, reader.scope) if unbounded(part)] if names else []
