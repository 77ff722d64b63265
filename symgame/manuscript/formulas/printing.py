"""Trees and items as LaTeX. Two spellings of one term print alike, so the print can serve as the term's key."""

from __future__ import annotations

from symgame.manuscript.formulas.trees import BINDERS, ODD_ROOT, SYMBOLS, Tree, bare, filled
from symgame.notation.tex import symbols
from symgame.notation.tex.items import Item

_ACCENTS = {"under": "underline", "cal": "mathcal", "bb": "mathbb", "frak": "mathfrak"}
_SIGNS = {
    "·": r"\cdot",
    "×": r"\times",
    "⊤": r"\top",
    "†": r"\dagger",
    "∞": r"\infty",
    "∇": r"\nabla",
    "…": r"\dots",
    "∀": r"\forall",
    "∧": r"\wedge",
    "∨": r"\vee",
    "¬": r"\neg",
    "mid": r"\mid",
}
RELATIONS = {
    "eq": "=",
    "ne": r"\ne",
    "le": r"\le",
    "ge": r"\ge",
    "lt": "<",
    "gt": ">",
    "loewner": r"\preceq",
    "loewner_ge": r"\succeq",
    "prec": r"\prec",
    "succ": r"\succ",
    "in": r"\in",
    "definition": ":=",
}
_OPENING = {"{": r"\{", "<": r"\langle ", "⌊": r"\lfloor ", "⌈": r"\lceil ", "‖": r"\|"}
_CLOSING = {"(": ")", "[": "]", "{": r"\}", "<": r"\rangle", "⌊": r"\rfloor", "⌈": r"\rceil", "‖": r"\|", "|": "|"}
_ENCLOSED = {
    "sqrt": r"\sqrt{#}",
    "abs": "|#|",
    "floor": r"\lfloor #\rfloor",
    "ceil": r"\lceil #\rceil",
    "binomial": r"\binom{#}{#}",
    "factorial": "(#)!",
    "tr": r"\mathrm{tr}(#)",
}
_TEMPLATES = {
    "div": r"\frac{#}{#}",
    "derivative": r"\frac{\partial}{\partial #}(#)",
    "gradient": r"\nabla_{#}(#)",
    "not": r"\neg(#)",
    "integer": r"# \in \mathbb{Z}",
    "indicator": r"\mathbb{1}\{#\}",
    "range": r"\{#, \dots, #\}",
}
_BIG = {op: f"\\{op}" for op in BINDERS} | {"argmin": r"\arg\min", "argmax": r"\arg\max"}
_SEPARATORS = {"and": r" \text{ and } ", "or": r" \text{ or } ", "tuple": ", "}


def letter_of(item: Item) -> str:
    """A name's letter or word, in its font but without its accents."""
    text, *accents = item.text.split("_")
    fonts = [accent for accent in accents if accent in ("cal", "bb", "frak")]
    return _dressed(text, fonts, item.bold)


def name_of(item: Item) -> str:
    text, *accents = item.text.split("_")
    return _dressed(text, accents, item.bold)


def _dressed(text: str, accents: list[str], bold: bool) -> str:
    if f"\\{text}" in symbols.LETTERS or f"\\{text}" in symbols.WORDS:
        text = f"\\{text}"
    elif len(text) > 1:
        text = f"\\mathrm{{{text}}}"
    if bold:
        text = f"\\boldsymbol{{{text}}}"
    for accent in accents:
        text = f"\\{_ACCENTS.get(accent, accent)}{{{text}}}"
    return text


def brackets_of(text: str) -> tuple[str, str]:
    """The opening and the closing bracket of a `group` item."""
    return _OPENING.get(text[0], text[0]), _CLOSING.get(text[-1], r"\rangle")


def is_variable(item: Item) -> bool:
    """Whether an item is a name that may stand for a value, as `\\log` does not."""
    return item.kind == "name" and item.text not in symbols.FUNCTIONS and f"\\{item.text}" not in symbols.WORDS


def template_of(items: list[Item], names: list[Tree] | None = None) -> str:
    """Items as LaTeX. With a list for `names`, each name is moved there and leaves a `#`."""
    return " ".join(_item(item, names) for item in items if item.kind != "break")


def _item(item: Item, names: list[Tree] | None) -> str:
    if is_variable(item) and names is not None:
        names.append(bare(name_of(item))._replace(letter=letter_of(item)))
        return "#"
    parts = [template_of(part, names) for part in item.parts]
    match item.kind:
        case "group":
            opening, closing = brackets_of(item.text)
            return f"{opening}{parts[0]}{closing}"
        case "^" | "_":
            return f"{item.kind}{{{parts[0]}}}"
        case "frac" | "binom":
            return f"\\{item.kind}{{{parts[0]}}}{{{parts[1]}}}"
        case "sqrt":
            return f"\\sqrt[{parts[1]}]{{{parts[0]}}}" if parts[1] else f"\\sqrt{{{parts[0]}}}"
        case "matrix" | "cases":
            rows = r" \\ ".join(row.removesuffix("&") for row in parts)
            environment = "pmatrix" if item.kind == "matrix" else "cases"
            return f"\\begin{{{environment}}}{rows}\\end{{{environment}}}"
        case "cell":
            return f"{parts[0]} &"
    return _symbol(item) + "".join(f"{{{part}}}" for part in parts if part)


def _symbol(item: Item) -> str:
    match item.kind:
        case "name":
            return name_of(item)
        case "number":
            return item.text
        case "sign":
            return _SIGNS.get(item.text, item.text)
        case "bar":
            return "|" if item.text[0] == "|" else r"\|"
        case "text":
            return "" if item.parts[0] else f"\\text{{ {item.text.replace('#', '')} }}"
        case "relation":
            return sign_of(item)
    command = item.token.text
    return {"{": "", "\\#": r"\sharp", "#": r"\sharp"}.get(command, command.replace("#", ""))


def sign_of(item: Item) -> str:
    """A relation sign as LaTeX. Signs that the reader puts in one class, such as `\\sim` and `\\approx`, differ."""
    if item.text in RELATIONS:
        return RELATIONS[item.text]
    commands = dict.fromkeys(token.text for token in (item.token, item.last) if token)
    return " ".join(commands)


def latex(tree: Tree) -> str:
    """A tree with every bracket that its reading needs."""
    if tree.op in BINDERS:
        return _binder(tree)
    if tree.op in _COMPOUND:
        return _COMPOUND[tree.op](tree)
    parts = [latex(arg) for arg in tree.args]
    if tree.op in _TEMPLATES:
        return filled(_TEMPLATES[tree.op], parts)
    if tree.op in _SEPARATORS:
        return _SEPARATORS[tree.op].join(parts)
    return filled(tree.label, parts)


def _bracketed(tree: Tree, *ops: str) -> str:
    return f"({latex(tree)})" if tree.op in ops else latex(tree)


def _base(tree: Tree) -> str:
    text = latex(tree)
    if tree.op in SYMBOLS or tree.op in ("number", "constant", "norm"):
        return f"{{{text}}}" if "^" in text and tree.op == "name" else text
    return text if tree.label == "abs" else f"({text})"


def _power(tree: Tree) -> str:
    base, exponent = tree.args
    if tree.label == ODD_ROOT:
        return f"\\sqrt[{latex(exponent.args[1])}]{{{latex(base)}}}"
    return f"{_base(base)}^{{{latex(exponent)}}}"


def _sum(tree: Tree) -> str:
    text = latex(tree.args[0])
    for part in tree.args[1:]:
        text += f" - {_bracketed(part.args[0], 'add', 'neg')}" if part.op == "neg" else f" + {_bracketed(part, 'add')}"
    return text


def _product(tree: Tree) -> str:
    *early, last = tree.args
    factors = [*(_bracketed(arg, "add", "neg", *BINDERS) for arg in early), _bracketed(last, "add", "neg")]
    return factors[0] + "".join(f" \\cdot {text}" if text[:1].isdigit() else f" {text}" for text in factors[1:])


def _function(tree: Tree) -> str:
    parts = [latex(arg) for arg in tree.args]
    if tree.label in _ENCLOSED:
        return filled(_ENCLOSED[tree.label], parts)
    name = f"\\{tree.label}" if f"\\{tree.label}" in symbols.WORDS else f"\\mathrm{{{tree.label}}}"
    return f"{name}({', '.join(parts)})"


def _subscripted(text: str, tree: Tree, count: int) -> str:
    subscript = latex(tree.args[count]) if tree.args[count:] else tree.label
    return f"{text}_{{{subscript}}}" if subscript else text


def _binder(tree: Tree) -> str:
    variable, domain, body = tree.args
    text = _bracketed(body, "add")
    if tree.op == "integral" and domain.head == "binds":
        region, _, measure = latex(domain).partition("\n")
        return f"\\int_{{{region}}} {text} \\,{measure}"
    if tree.op == "integral":
        ends = "_{{{}}}^{{{}}}".format(*map(latex, domain.args)) if domain.op == "interval" else f"_{{{latex(domain)}}}"
        return f"\\int{ends} {text} \\,d{latex(variable)}"
    if domain.op == "range":
        return f"{_BIG[tree.op]}_{{{latex(variable)}={latex(domain.args[0])}}}^{{{latex(domain.args[1])}}} {text}"
    return f"{_BIG[tree.op]}_{{{_loop(variable, domain)}}} {text}"


def _loop(variable: Tree, domain: Tree) -> str:
    if domain.op == "where":
        return f"{_loop(variable, domain.args[0])} : {latex(domain.args[1])}"
    if domain.head in ("binds", "unstated"):
        return latex(domain if domain.head == "binds" else variable)
    return f"{latex(variable)} \\in {latex(domain)}"


def _expectation(tree: Tree) -> str:
    body, *names = tree.args
    subscript, _, condition = filled(tree.label, [latex(name) for name in names]).partition("\n")
    given = f" \\mid {condition}" if condition else ""
    if body.op == "indicator":
        return f"\\Pr{subscript}({latex(body.args[0])}{given})"
    return f"\\mathbb{{E}}{subscript}[{latex(body)}{given}]"


def _cases(tree: Tree) -> str:
    condition, there, elsewhere = map(latex, tree.args)
    return f"\\begin{{cases}} {there} & {condition} \\\\ {elsewhere} & \\text{{otherwise}} \\end{{cases}}"


def _covariance(tree: Tree) -> str:
    operator = _subscripted(r"\mathrm{Cov}", tree, 2)
    return f"{operator}[{latex(tree.args[0])}, {latex(tree.args[1])}]"


def _interval(tree: Tree) -> str:
    return f"{tree.label[0]}{latex(tree.args[0])}, {latex(tree.args[1])}{tree.label[1]}"


_COMPOUND = {
    "add": _sum,
    "mul": _product,
    "function": _function,
    "expectation": _expectation,
    "independent": lambda tree: rf"{', '.join(map(latex, tree.args))} \text{{ independent}}",
    "cases": _cases,
    "interval": _interval,
    "vague": lambda tree: f"O({latex(tree.args[0])})" if tree.args else r"\dots",
    "neg": lambda tree: f"-{_bracketed(tree.args[0], 'add', 'neg')}",
    "pow": _power,
    "bilinear": lambda tree: f"({f' {tree.label} '.join(_bracketed(arg, 'add', 'neg') for arg in tree.args)})",
    "covariance": _covariance,
    "transpose": lambda tree: f"{_base(tree.args[0])}^\\top",
    "call": lambda tree: latex(tree.args[0]) + filled(tree.label, [latex(arg) for arg in tree.args[1:]]),
    "entry": lambda tree: f"({latex(tree.args[0])})_{{{','.join(map(latex, tree.args[1:]))}}}",
    "norm": lambda tree: _subscripted(f"\\|{latex(tree.args[0])}\\|", tree, 1),
    "inner": lambda tree: _subscripted(f"\\langle {latex(tree.args[0])}, {latex(tree.args[1])}\\rangle", tree, 2),
    "relation": lambda tree: f"{latex(tree.args[0])} {RELATIONS.get(tree.label, tree.label)} {latex(tree.args[1])}",
}
