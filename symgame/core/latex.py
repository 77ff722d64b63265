"""Terms as LaTeX, for MathJax and amsmath. An operator with no form of its own is set as a named function."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from fractions import Fraction

from symgame.core.chance import FRESH_MARK, open_draws, parts_of
from symgame.core.printing import (
    AND,
    ATOM,
    IF,
    IFF,
    LONGEST,
    NOT,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SIGN,
    SUM,
    Printed,
    number_text,
    readable_index,
    rows_of,
    written_indices,
)
from symgame.core.terms import INT, MINUS_OO, OO, OPERATORS, OPTIMA, TRUE, Sort, Term, num, per_term

RELATIONS = {"eq": "=", "ne": r"\ne", "le": r"\le", "lt": "<", "ge": r"\ge", "gt": ">"}
RELATIONS |= {"loewner": r"\preceq", "loewner_ge": r"\succeq"}
_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi"
_LETTERS += " psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell varepsilon varphi"
LETTERS = {name: f"\\{name}" for name in _LETTERS.split()}
LETTERS |= {"lam": r"\lambda", "lamda": r"\lambda", "Lamda": r"\Lambda", "eps": r"\varepsilon"}
LETTERS |= {"ς": r"\varsigma", "ϑ": r"\vartheta", "ϵ": r"\epsilon", "ϕ": r"\phi", "ϱ": r"\varrho", "ϖ": r"\varpi"}
LETTERS |= {"ℓ": r"\ell", "ε": r"\varepsilon", "φ": r"\varphi", "omicron": "o"}
MARKS = {"\u0300": "grave", "\u0301": "acute", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0306": "breve"}
MARKS |= {"\u0308": "ddot", "\u030a": "mathring", "\u030c": "check"}
ACCENTS = ("hat", "tilde", "bar")
EXPECTATION = r"\mathbb{E}\left[#0\right]"
SUPERSCRIPTS = {"transpose": r"\top", "inv": "-1", "pinv": "+", "sqrtm": "1/2"}
BIG = {"sum": r"\sum", "prod": r"\prod", "max_of": r"\max", "min_of": r"\min", "inf": r"\inf", "sup": r"\sup"}
BIG |= {"inf_over": r"\inf", "sup_over": r"\sup", "has_inf": r"\inf", "has_min": r"\min"}
BIG |= {"argmin": r"\operatorname*{arg\,min}", "argmax": r"\operatorname*{arg\,max}"}
CONNECTIVES = {"and": (r"\text{ and }", AND), "or": (r"\text{ or }", OR)}
CONNECTIVES |= {"iff": (r"\iff", IFF), "implies": (r"\implies", IFF)}
TEXT_SIGNS = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$", "|": "$|$"}
PROPERTIES = {"independent": "independent", "same_law": "identically distributed", "integrable": "integrable"}
NAMED = {
    "grad": r"\nabla #0\left(#1\right)",
    "hessian": r"\nabla^2 #0\left(#1\right)",
    "bregman": r"D_{#0}\left(#1, #2\right)",
    "diff": r"\frac{\partial}{\partial #1}\left(#0\right)",
}
"""The forms of operators that the reader has applied to a `def`."""
ROW_WIDTH = 52  # letters in one row of a display
_LAST = (*RELATIONS, "all")  # what may end a conjunction that is broken into rows


def latex(term: Term, at_least: int = IF) -> str:
    """The term's LaTeX, without dollar signs; in brackets if it binds more loosely than `at_least`."""
    printed, level = _bounded(term)
    return printed if level >= at_least else _bracketed(printed)


def broken_latex(statement: Term) -> str:
    """A statement for a display. A long one is broken into rows before its ranges, its relation and its summands."""
    if _width(latex(statement)) <= ROW_WIDTH:
        return latex(statement)
    rows = [""]
    for piece in _pieces(statement):
        if rows[-1] and (_width(rows[-1] + piece) > ROW_WIDTH or piece.startswith(r"\text{for")):
            rows.append(r"\quad {}")
        rows[-1] += f" {piece}"
    return r"\begin{aligned}[b] &" + r" \\ &".join(rows) + r" \end{aligned}"


def _pieces(term: Term) -> list[str]:
    """The parts of a statement between which a row may end."""
    if term.op == "all":
        term = readable_index(term)
        return [*_pieces(term.body), f"\\text{{for }} {_range(term)}"]
    if term.op == "implies":
        first, *rest = _pieces(term.args[1]) if term.args[1].op != "all" else [latex(term.args[1], OR)]
        return [latex(term.args[0], OR), rf"\implies {first}", *rest]
    if term.op == "and" and term.args and all(p.op in RELATIONS for p in term.args[:-1]) and term.args[-1].op in _LAST:
        opening, *others = map(_pieces, term.args)
        return [*opening, *(piece for head, *tail in others for piece in (rf"\text{{ and }} {head}", *tail))]
    if term.op in RELATIONS and "zeros" not in (term.left.op, term.right.op):
        first, *rest = _summands(term.right)
        return [*_summands(term.left), f"{RELATIONS[term.op]} {first}", *rest]
    return [latex(term)]


def _summands(term: Term) -> list[str]:
    if term.op != "add":
        return [latex(term, SUM)]
    later = (latex(arg, PRODUCT) for arg in term.args[1:])
    return [latex(term.args[0], SUM), *(f"- {part[1:]}" if part.startswith("-") else f"+ {part}" for part in later)]


def _width(printed: str) -> int:
    """Roughly how many letters wide a formula is."""
    return len(
        re.sub(
            r"\\(left|right|frac|operatorname|mathrm|text)|[{}_^ ]",
            "",
            re.sub(r"\\(?!left|right|frac)\w+", "x", printed),
        )
    )


def text_latex(words: str) -> str:
    """Plain words, as pdfTeX sets them."""
    words = re.sub(r"[\\{}$&#%_^~<>|]", lambda sign: TEXT_SIGNS.get(sign[0], "\\" + sign[0]), words)
    words = re.sub(r"[^\x00-\x7f]", lambda letter: f"${_word(letter[0]) or '?'}$", words)
    return re.sub(r'"(.*?)"', r"``\1''", words)


def name_latex(name: str, *indices: str) -> str:
    """A name as a paper would set it: `eta0`, `y_hat` and `x_star` are η₀, ŷ and x*. Indices join its subscript."""
    head, *tails = [part for part in name.partition(FRESH_MARK)[0].split("_") if part] or [""]
    numbered = re.fullmatch(r"(\D+)(\d+)", head)
    if numbered:
        head, tails = numbered[1], [numbered[2], *tails]
    if head[1:] in (*ACCENTS, "star"):
        head, tails = head[0], [head[1:], *tails]
    printed = _word(head)
    for accent in (tail for tail in tails if tail in ACCENTS):
        printed = f"\\{accent}{{{printed}}}"
    below = [*(_word(tail) for tail in tails if tail not in (*ACCENTS, "star")), *indices]
    return printed + (f"_{{{','.join(below)}}}" if below else "") + ("^{*}" if "star" in tails else "")


def function_latex(op: str, *operands: str) -> str:
    """An operator applied to operands that are already LaTeX."""
    form = EXPECTATION if op == "E" else OPERATORS[op].latex if op in OPERATORS else ""
    if "#" in form or (form and not operands):
        return _filled(form, operands)
    head = form or r"\operatorname{" + op.replace("_", r"\_") + "}"
    return head + _bracketed(", ".join(operands))


def _filled(form: str, operands: Sequence[str]) -> str:
    return re.sub(r"#(\d)", lambda match: operands[int(match[1])], form)


def _word(word: str) -> str:
    if word in LETTERS:
        return LETTERS[word]
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(word, "") if len(word) == 1 else "")
    spelled = word if not greek else greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize()
    if spelled in LETTERS:
        return LETTERS[spelled]
    word = re.sub(r"\W", "", word)
    if not word.isascii():
        return _beyond_ascii(word)
    return word if len(word) == 1 or word.isdigit() else f"\\mathrm{{{word}}}"


def _beyond_ascii(word: str) -> str:
    """A word with letters that pdfTeX does not take in a formula: as commands and accents, or else by their names."""
    if len(word) > 1:
        return " ".join(map(_word, word))
    base, *marks = list(unicodedata.normalize("NFKD", word))
    if base == word:
        return f"\\mathrm{{{unicodedata.name(word, 'letter').split()[-1].lower()}}}"
    printed = _word(base)
    for mark in marks:
        printed = f"\\{MARKS.get(mark, 'dot')}{{{printed}}}" if unicodedata.combining(mark) else printed + _word(mark)
    return printed


def _bracketed(printed: str) -> str:
    return f"\\left({printed}\\right)"


@per_term
def _bounded(term: Term) -> Printed:
    printed, level = _print(term)
    return (printed, level) if len(printed) <= LONGEST else (r"\cdots", ATOM)


def _number(value: Fraction) -> Printed:
    top, bottom = (
        re.sub(r"\^(\d+)", r"^{\1}", number_text(k)).replace("*", r" \cdot ")
        for k in (abs(value.numerator), value.denominator)
    )
    printed = top if bottom == "1" else f"\\frac{{{top}}}{{{bottom}}}"
    level = PRODUCT if bottom == "1" and "cdot" in top else ATOM if printed.isdigit() else POWER
    return (f"-{printed}", min(level, SIGN)) if value < 0 else (printed, level)


def _sum(args: tuple[Term, ...]) -> str:
    printed = latex(args[0], SUM)
    for arg in args[1:]:
        part = latex(arg, PRODUCT)
        printed += f" - {part[1:]}" if part.startswith("-") else f" + {part}"
    return printed


def _product(args: tuple[Term, ...]) -> str:
    """Factors side by side. A big operator reaches to the right, so only the last factor may end in one."""
    printed = ""
    for k, arg in enumerate(args):
        part = latex(arg, PRODUCT)
        if (k and part.startswith("-")) or (k < len(args) - 1 and _ends_open(arg)):
            part = _bracketed(part)
        clashes = part[0].isdigit() or (printed[-1:].isdigit() and part.startswith(r"\frac"))
        printed += part if not k else f" \\cdot {part}" if clashes else f" {part}"
    return printed


def _ends_open(term: Term) -> bool:
    return term.op in BIG or (term.op in ("mul", "scale", "matmul", "neg") and _ends_open(term.args[-1]))


def _raised(base: Term, exponent: str) -> Printed:
    printed = latex(base, ATOM)
    return f"{_bracketed(printed) if printed.endswith('^{*}') else printed}^{{{exponent}}}", POWER


def _range(term: Term) -> str:
    index, low, high = (latex(arg, SUM) for arg in term.args[:3])
    if not term.index.is_scalar:
        return f"{index} \\in {_whole_sort(term.index.sort)}"
    if term.index.sort == INT and term.ends == (MINUS_OO, OO):
        return f"{index} \\in \\mathbb{{Z}}"
    if term.index.sort == INT:
        return f"{low} \\le {index} \\le {high}"
    low_open, high_open = term.data
    if term.args[2] is OO:
        above = RELATIONS["gt" if low_open else "ge"]
        return f"{index} \\in \\mathbb{{R}}" if term.args[1] is MINUS_OO else f"{index} {above} {low}"
    if term.args[1] is MINUS_OO:
        return f"{index} {RELATIONS['lt' if high_open else 'le']} {high}"
    return f"{index} \\in {'(' if low_open else '['}{low}, {high}{')' if high_open else ']'}"


def _whole_sort(sort: Sort) -> str:
    if sort.kind == "element":
        return latex(sort.rows)
    columns = "" if sort.cols is num(1) else f" \\times {latex(sort.cols)}"
    return f"\\mathbb{{R}}^{{{latex(sort.rows)}{columns}}}"


def _optimum(term: Term) -> Printed:
    condition, objective = term.body.args
    below = _range(term) if condition is TRUE else f"{_range(term)} : {latex(condition)}"
    printed = f"{BIG[term.op]}_{{{below}}} {latex(objective, PRODUCT)}"
    return (printed + r" \text{ exists}", RELATION) if term.op.startswith("has") else (printed, PRODUCT)


def _binder(term: Term) -> Printed:
    index, low, high, body = term.args
    if term.op in OPTIMA:
        return _optimum(term)
    if term.op == "vec":
        return f"{_bracketed(latex(body))}_{{{_range(term)}}}", POWER
    if term.op == "any":
        return f"{latex(body)} \\quad \\text{{for some }} {_range(term)}", IF
    if term.op == "all":
        return f"{latex(body)} \\quad \\text{{for }} {_range(term)}", IF
    inner = latex(body, PRODUCT)
    inner = _bracketed(inner) if inner.startswith("-") else inner
    if term.op == "sum" and body.op == "ite" and body.if_false is num(0) and high is not OO:  # it has a filter
        below = f"\\substack{{{_range(term)} \\\\ {latex(body.condition)}}}"
        return f"\\sum_{{{below}}} {latex(body.if_true, POWER)}", PRODUCT
    if term.op in ("sum", "prod"):
        return f"{BIG[term.op]}_{{{latex(index)}={latex(low)}}}^{{{latex(high)}}} {inner}", PRODUCT
    if term.op == "integral":
        return f"\\int_{{{latex(low)}}}^{{{latex(high)}}} {inner} \\,\\mathrm{{d}}{latex(index)}", PRODUCT
    return f"{BIG[term.op]}_{{{_range(term)}}} {inner}", PRODUCT


def _cases(term: Term) -> str:
    rows = []
    while term.op == "ite":
        rows.append(f"{latex(term.args[1])} & \\text{{if }} {latex(term.args[0])}")
        term = term.args[2]
    return r"\begin{cases} " + r" \\ ".join([*rows, f"{latex(term)} & \\text{{otherwise}}"]) + r" \end{cases}"


def _print(term: Term) -> Printed:
    if term.op in RELATIONS:
        return _relation(term.op, term.left, term.right)
    if term.is_binder:
        return _binder(readable_index(term))
    if term.op in SUPERSCRIPTS:
        return _raised(term.operand, SUPERSCRIPTS[term.op])
    if term.op in FORMS:
        return FORMS[term.op](term)
    return function_latex(term.op, *map(latex, term.args)), POWER if term.op == "sqrt" else ATOM


def _relation(op: str, *sides: Term) -> Printed:
    left, right = ("0" if side.op == "zeros" else latex(side, SUM) for side in sides)
    return f"{left} {RELATIONS[op]} {right}", RELATION


def _connective(term: Term) -> Printed:
    word, level = CONNECTIVES[term.op]
    empty = r"\mathrm{true}" if term.op == "and" else r"\mathrm{false}"
    return f" {word} ".join(latex(arg, level + 1) for arg in term.args) or empty, level


def _negation(term: Term) -> Printed:
    if term.operand.op == "eq":
        return _relation("ne", *term.operand.args)
    return f"\\text{{not }} {latex(term.operand, NOT)}", NOT


def _named(term: Term) -> Printed:
    """A use of a `def`, or of an operator whose meaning the reader has chosen."""
    arguments = term.args[1:]
    if term.name in NAMED and len(arguments) == NAMED[term.name].count("#"):
        return _filled(NAMED[term.name], list(map(latex, arguments))), POWER
    head = r"\Pr" if term.name == "Pr" else name_latex(term.name)
    return head + (_bracketed(", ".join(map(latex, arguments))) if arguments else ""), ATOM


def _values(item: Term) -> list[str]:
    """The random values and the pasts in a list of them."""
    if item.op == "listed":
        return [value for part in item.args for value in _values(part)]
    if item.op == "past":
        return [rf"\mathcal{{F}}_{{{latex(item.operand)}}}"]
    if item.op == "all":
        item = readable_index(item)
        return [f"{_bracketed(', '.join(_values(item.body)))}_{{{_range(item)}}}"]
    return [latex(item)]


def _expectation(term: Term) -> Printed:
    """That of an indicator is a probability. One over fresh draws shows them in place of its field."""
    body, field = parts_of(term)
    draws = [name.split(FRESH_MARK) for name in sorted(open_draws(body) - open_draws(field))]
    below = ", ".join(rf"{name_latex(draw)} \sim {name_latex(law)}" for draw, law in draws)
    given = "" if draws else ", ".join(_values(field))
    head, inside = (r"\Pr", latex(body.operand)) if body.op == "ind" else (r"\mathbb{E}", latex(body))
    inside += rf" \,\middle|\, {given}" if given else ""
    return head + (f"_{{{below}}}" if below else "") + rf"\left[{inside}\right]", ATOM


def _property(term: Term) -> Printed:
    """A property of a joint law, in words."""
    name, (field, *operands) = term.body.op, term.body.args
    given = ", ".join(_values(field))
    if name == "drawn":
        said = rf"{latex(operands[0])} \sim {latex(operands[1])}"
    elif name == "subgaussian":
        said = rf"{latex(operands[0])} \text{{ is }} {latex(operands[1], POWER)}\text{{-sub-Gaussian}}"
    elif name == "all_integrable":
        said = r"\text{expectations are finite}"
    else:
        said = ", ".join(_values(operands[0])) + rf" \text{{ {PROPERTIES.get(name, name)}}}"
    return said + (rf" \text{{ given }} {given}" if given else ""), RELATION


def _law(term: Term) -> Printed:
    name, parameters = term.data.partition("_")[0], list(map(latex, term.args))
    if name == "discrete":  # its values, and then their probabilities
        half = len(parameters) // 2
        return " + ".join(rf"{latex(p, PRODUCT)} \, \delta_{{{v}}}" for v, p in zip(parameters, term.args[half:])), SUM
    inside = (r", \dots, " if name == "uniform" != term.data else ", ").join(parameters)
    return name_latex(name) + (_bracketed(inside) if inside else ""), ATOM


def _negative(term: Term) -> Printed:
    inner = latex(term.operand, PRODUCT)
    return f"-{_bracketed(inner) if inner.startswith('-') else inner}", PRODUCT


def _fraction(term: Term) -> Printed:
    is_negative = term.numerator.op == "num" and term.numerator.value < 0
    numerator = -term.numerator if is_negative else term.numerator
    printed = f"\\frac{{{latex(numerator)}}}{{{latex(term.denominator)}}}"
    return (f"-{printed}", SIGN) if is_negative else (printed, POWER)


def _entry(term: Term) -> Printed:
    a, below = term.matrix, ",".join(map(latex, written_indices(term)))
    return name_latex(a.name, below) if a.op == "var" else f"{_bracketed(latex(a))}_{{{below}}}", ATOM


def _block(term: Term) -> Printed:
    rows = [" & ".join(map(latex, row)) for row in rows_of(term)]
    return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}", ATOM


def _norm(term: Term) -> Printed:
    x, order = term.args
    below = "" if order is num(2) else f"_{{{latex(order)}}}"
    return f"\\left\\|{latex(x)}\\right\\|{below}", ATOM


def _in_range(term: Term) -> Printed:
    x, a = term.args
    return f"{latex(x, SUM)} \\in {function_latex('range', latex(a))}", RELATION


FORMS: dict[str, Callable[[Term], Printed]] = {
    "num": lambda term: _number(term.value),
    "def": _named,
    "add": lambda term: (_sum(term.args), SUM),
    "neg": _negative,
    "div": _fraction,
    "factorial": lambda term: (f"{latex(term.operand, ATOM)}!", POWER),
    "entry": _entry,
    "block": _block,
    "norm": _norm,
    "value": lambda term: (latex(term.args[0]) + _bracketed(", ".join(map(latex, term.args[1:]))), ATOM),
    "ite": lambda term: (_cases(term), PRODUCT),
    "not": _negation,
    "in_range": _in_range,
    "in_law": _property,
    "law": _law,
    "surely": lambda term: (rf"{latex(term.body, RELATION)} \text{{ a.s.}}", RELATION),
    **dict.fromkeys(("E", "Egiven"), _expectation),
    "member": lambda term: (f"{latex(term.args[0], SUM)} \\in {latex(term.args[1])}", RELATION),
    **dict.fromkeys(("var", "at"), lambda term: (name_latex(term.name, *map(latex, term.args)), ATOM)),
    **dict.fromkeys(("mul", "scale", "matmul"), lambda term: (_product(term.args), PRODUCT)),
    **dict.fromkeys(("pow", "mpow"), lambda term: _raised(term.base, latex(term.exponent))),
    **dict.fromkeys(CONNECTIVES, _connective),
}
"""The operators whose form depends on their operands. The others have theirs in the operator table."""
