"""Other ways to write one claim.

Each way takes the lines of a claim, the claim as it was read, and a source of randomness, and returns other lines.
"""

import re
from contextlib import suppress
from itertools import chain
from random import Random

from symgame.errors import InputError
from symgame.notation.reader import read_claim
from symgame.provers.sums.recursions import layouts

LOOP = re.compile(r"(.*) for (\w+) in (\S+)\.\.(\S+)$")
MIRRORED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "="}


def renamed(text, name, value):
    return re.sub(rf"(?<![\w.]){name}\b", value, text)


def arguments(text, start):
    """The arguments of the call whose bracket opens at `start`, and the position after it."""
    found, depth, first = [], 0, start + 1
    for k in range(start, len(text)):
        depth += (text[k] in "([") - (text[k] in ")]")
        if depth == 0 or (depth == 1 and text[k] == ","):
            found.append(text[first:k].strip())
            first = k + 1
        if depth == 0:
            return found, k + 1
    raise ValueError(text)


def with_calls(text, name, respell, suffix=""):
    """The text with `respell(*arguments)` for each call that ends in the suffix, unless that is None."""
    for call in reversed(list(re.finditer(rf"\b{name}\(", text))):
        found, end = arguments(text, call.end() - 1)
        if text.startswith(suffix, end) and (other := respell(*found)):
            text = text[: call.start()] + other + text[end + len(suffix) :]
    return text


def in_statements(lines, respell):
    return [line if line.startswith("let") else respell(line) for line in lines]


def as_given_equation(lines, claim, random):
    """A parameter or a recursion is declared, and its `def` becomes a `given`."""
    recursions = [x for x in layouts(claim.scope).values() if x.ends and x.has_one_index and len(x.group) == 1]
    kinds = {x.sequence.name: (f"[{x.ends[0]}..{x.ends[1]}]", x.main_rule.body) for x in recursions}
    for line in lines:
        if scalar := re.match(r"def (\w+) = ", line):
            value = read_claim("\n".join([*lines[: lines.index(line) + 1], f"show {scalar[1]} = {scalar[1]}"]))
            kinds[scalar[1]] = "", value.steps[0].term.left
    if not kinds:
        return lines
    name = random.choice(sorted(kinds))
    span, value = kinds[name]
    kind = "matrix({}, {})".format(*value.shape) if value.is_matrix else "real"
    own = [k for k, line in enumerate(lines) if re.match(rf"def {name}\b", line)]
    lines = [line.replace("def", "given", 1) if k in own else line for k, line in enumerate(lines)]
    return [*lines[: own[0]], f"let {name}{span}: {kind}", *lines[own[0] :]]


def with_named_terms(lines, claim, random):
    """The terms of the first sum in the conclusion become a defined sequence."""
    calls = [arguments(lines[-1], call.end() - 1) for call in re.finditer(r"\bsum\(", lines[-1])][:1]
    loops = [loop for found, _ in calls if len(found) == 1 and (loop := LOOP.match(found[0]))]
    if not loops or " for " in loops[0][1] or not loops[0][4].isalnum() or f"for {loops[0][4]} " in lines[-1]:
        return lines
    if "max(sum(" in lines[-1] or "min(sum(" in lines[-1]:
        return lines
    body, t, low, high = loops[0].groups()
    over = f"for {t} in {low}..{high}"
    return [*lines[:-1], f"def term[{t}] = {body} {over}", lines[-1].replace(loops[0][0], f"term[{t}] {over}", 1)]


def with_other_products(lines, claim, random):
    """Inner products in the other order or with a transpose, and norms as quadratic forms."""

    def square(x, weight="2"):
        return f"dot({x}, {x})" if weight == "2" else f"(({x})'*({weight})*({x}))" if "inv" in weight else None

    def product(a, b):
        return random.choice([f"dot({b}, {a})", f"(({a})'*({b}))"])

    return in_statements(lines, lambda line: with_calls(with_calls(line, "dot", product), "norm", square, "^2"))


def with_weighted_norms(lines, claim, random):
    """x'*inv(V)*x is the square of a weighted norm."""
    form = r"(\w+\[\w+\])'\*(inv\(\w+\[[^]]*\]\))\*\1"
    return in_statements(lines, lambda line: re.sub(form, r"norm(\1, \2)^2", line))


def with_sums_over_entries(lines, claim, random):
    """Inner products and squared norms are written out in entries."""
    sizes = {d.type.sort.rows for d in claim.scope.declarations if d.type.sort.kind == "matrix"}
    if len(sizes) != 1:
        return lines
    over = f"for entry in 1..{sizes.pop()}"

    def square(x, weight="2"):
        return f"sum(({x})[entry]^2 {over})" if weight == "2" else None

    def product(a, b):
        return f"sum(({a})[entry]*({b})[entry] {over})"

    return [*lines[:-1], with_calls(with_calls(lines[-1], "dot", product), "norm", square, "^2")]


def with_two_indices(lines, claim, random):
    """A table of numbers is a sequence of vectors, and a function of two indices is a table."""
    for k, line in enumerate(lines):
        if table := re.match(r"let (\w+)\[(\S+), 1\.\.(\w+)\]: (\[.*\]|nonneg)$", line):
            name, rounds, size, kind = table.groups()
            low, high = kind[1:-1].split(", ") if kind != "nonneg" else ("0", None)
            bounds = f"{low} <= {name}[t][i]" + (f" <= {high}" if high else "")
            declared = [f"let {name}[{rounds}]: vector({size})", f"given {bounds} for t in {rounds} for i in 1..{size}"]
            later = [re.sub(rf"\b{name}\[([^],]+), (\w+)\]", rf"{name}[\1][\2]", line) for line in lines[k + 1 :]]
            return [*lines[:k], *declared, *later]
    return lines


def shifted(text, by):
    loop = LOOP.match(text)
    if not loop or " for " in loop[1] or "oo" in loop[4] or len(outermost(text, "for")) == 1:
        return None
    body, t, low, high = loop.groups()
    ends = (str(int(end) - by) if end.isdigit() else f"{end}{-by:+}" for end in (low, high))
    return f"{renamed(body, t, f'({t}{by:+})')} for {t} in {'..'.join(ends)}"


def with_shifted_rules(lines, claim, random):
    """Each rule and each `given` for every round counts its rounds from another start."""
    by = random.choice([1, -1])
    lines = [(shifted(line, by) or line) if line.startswith(("def", "given")) else line for line in lines]
    return [re.sub(r"^def (\w+)\[\((\w+[-+]1)\)([^]]*)\]", _plain_index, line) for line in lines]


def _plain_index(found):
    offset = sum(map(int, re.findall(r"[-+]\d+", (found[2] + found[3]).replace(" ", ""))))
    return f"def {found[1]}[{found[2][:-2]}{f'{offset:+}' if offset else ''}]"


def with_shifted_sums(lines, claim, random):
    """The sums of the conclusion count their terms from another start."""
    by = random.choice([1, -1])
    return [*lines[:-1], with_calls(lines[-1], "sum", lambda x, *more: (y := shifted(x, by)) and f"sum({y})")]


def with_product_of_parameters(lines, claim, random):
    """A positive parameter is the product of two."""
    names = [d.name for d in claim.scope.declarations if str(d.type.name) == "positive" and not d.ranges]
    if not names:
        return lines
    name = random.choice(names)
    own = next(k for k, line in enumerate(lines) if re.match(rf"let [^:]*\b{name}\b", line))
    later = [renamed(line, name, f"({name}*factor)") for line in lines[own + 1 :]]
    return [*lines[: own + 1], "let factor: positive", *later]


def with_irrelevant_hypotheses(lines, claim, random):
    """Another process stands beside the claim's own."""
    extra = [
        "let size: posint",
        "let rate: (0, 1)",
        "let noise[0..size]: vector(size)",
        "let level[0..size]: positive",
        "given norm(noise[j]) <= exp(rate)*level[j] for j in 0..size",
        "given level[j+1] <= rate*level[j] + sqrt(rate) for j in 0..size-1",
        "given sum(level[j]^2 for j in 0..size) <= size/rate",
    ]
    return [*extra, *lines] if random.random() < 0.5 else [*lines[:-1], *extra, lines[-1]]


def outermost(text, *signs):
    """The text cut at each of these signs that is outside all brackets, with the signs between the pieces."""
    pieces, depth, first = [], 0, 0
    for k, letter in enumerate(text):
        depth += (letter in "([") - (letter in ")]")
        sign = next((sign for sign in signs if text.startswith(f" {sign} ", k)), None)
        if sign and depth == 0:
            pieces += [text[first:k].strip(), sign]
            first = k + len(sign) + 2
    return [*pieces, text[first:].strip()]


def with_relation(line, respell):
    """The line with `respell(left, sign, right)` for its one comparison, unless that is None."""
    keyword, _, rest = line.partition(" ")
    statement, *loops = outermost(rest, "for")
    pieces = outermost(statement, "<=", ">=", "<", ">", "=", "!=", "and", "or", "implies", "iff", "if")
    if keyword not in ("given", "show") or len(pieces) != 3 or pieces[1] not in MIRRORED:
        return line
    return " ".join([keyword, respell(*pieces) or statement, *loops])


def with_sides_swapped(lines, claim, random):
    """Each comparison and each equation is read from right to left."""
    return [with_relation(line, lambda a, sign, b: f"{b} {MIRRORED[sign]} {a}") for line in lines]


def with_all_on_one_side(lines, claim, random):
    """The conclusion, or else each `given`, compares a difference with 0."""
    chosen = random.choice(["show", "given"])

    def moved(a, sign, b):
        return None if "0" in (a, b) else f"{a} - ({b}) {sign} 0"

    return [with_relation(line, moved) if line.startswith(chosen) else line for line in lines]


def as_an_average(lines, claim, random):
    """Both sides of a bound on a sum are divided by the horizon."""
    horizons = [d.name for d in claim.scope.declarations if d.type.name == "posint" and f"..{d.name})" in lines[-1]]
    if not horizons or not re.match(r"show sum\(", lines[-1]):
        return lines
    n = horizons[-1]
    return [*lines[:-1], with_relation(lines[-1], lambda a, sign, b: f"1/{n}*({a}) {sign} ({b})/{n}")]


def with_sums_apart(lines, claim, random):
    """A sum of differences is a difference of sums."""

    def apart(text, *more):
        body, *loops = outermost(text, "for")
        pieces = outermost(body, "+", "-", "if")
        if len(pieces) == 1 or "if" in pieces or "oo" in text:
            return None
        return "({})".format(" ".join(p if p in "+-" else " ".join([f"sum({p}", *loops]) + ")" for p in pieces))

    return [*lines[:-1], with_calls(lines[-1], "sum", apart)]


def with_roots_as_powers(lines, claim, random):
    """A square root is a power."""
    half = random.choice(["(1/2)", "0.5"])
    return in_statements(lines, lambda line: with_calls(line, "sqrt", lambda x: f"(({x})^{half})"))


def with_named_side(lines, claim, random):
    """A `given` names the left side of the conclusion."""
    pieces = outermost(lines[-1].removeprefix("show "), "<=", ">=", "for", "and", "implies")
    if len(pieces) != 3 or pieces[1] not in MIRRORED or not claim.steps[0].meaning.left.is_scalar or "E(" in lines[-1]:
        return lines
    return [*lines[:-1], "let side: real", f"given side = {pieces[0]}", f"show side {pieces[1]} {pieces[2]}"]


def with_running_total(lines, claim, random):
    """The sum that the conclusion starts with is a recursion."""
    if not lines[-1].startswith("show sum(") or not claim.steps[0].meaning.args[0].is_scalar:
        return lines
    (text, *more), end = arguments(lines[-1], len("show sum"))
    loop = LOOP.match(text)
    if more or not loop or " for " in loop[1] or loop[3] != "1" or not loop[4].isalpha() or loop[4] == "oo":
        return lines
    body, t, _, high = loop.groups()
    rules = ["def total[0] = 0", f"def total[{t}] = total[{t}-1] + ({body}) for {t} in 1..{high}"]
    return [*lines[:-1], *rules, f"show total[{high}]{lines[-1][end:]}"]


def with_types_as_givens(lines, claim, random):
    """A number is real, and a `given` says what its type said."""
    respelt = []
    for line in lines:
        typed = re.match(r"let ([^:]+): (positive|nonneg|([\[(])([^,]+), ([^,]+)([\])]))$", line)
        if not typed:
            respelt.append(line)
            continue
        respelt.append(f"let {typed[1]}: real")
        for name, spans in re.findall(r"(\w+)(?:\[([^]]*)\])?", typed[1]):
            loops = dict(zip(("first", "second", "third"), spans.split(", "))) if spans else {}
            x = f"{name}[{', '.join(loops)}]" if loops else name
            bounds = {"positive": f"{x} > 0", "nonneg": f"{x} >= 0"}.get(typed[2])
            if not bounds:
                upper = "" if typed[5] == "oo" else f" {'<=' if typed[6] == ']' else '<'} {typed[5]}"
                bounds = f"{typed[4]} {'<=' if typed[3] == '[' else '<'} {x}{upper}"
            respelt.append(" ".join([f"given {bounds}", *(f"for {t} in {span}" for t, span in loops.items())]))
    return respelt


def with_named_part_of_a_rule(lines, claim, random):
    """The gradient in an update, or the point that it projects, is a sequence of its own."""
    for k, line in enumerate(lines):
        loop, call = LOOP.match(line), re.search(r"\b(proj|grad|subgrad)\(", line)
        if re.match(r"def \w+\[", line) and loop and call and " for " not in loop[1]:
            found, end = arguments(line, call.end() - 1)
            part = found[1] if call[1] == "proj" else line[call.start() : end]
            own = f"def part[{loop[2]}] = {part} for {loop[2]} in {loop[3]}..{loop[4]}"
            return [*lines[:k], own, line.replace(part, f"part[{loop[2]}]"), *lines[k + 1 :]]
    return lines


def with_squared_bounds(lines, claim, random):
    """A bound on a norm is one on its square, and one on an absolute value has two sides."""
    positive = {d.name for d in claim.scope.declarations if d.type.name == "positive"} | {"1"}

    def squared(a, sign, b):
        if sign != "<=" or b not in positive or not re.match(r"(norm|abs)\(", a):
            return None
        (x, *more), end = arguments(a, a.index("("))
        return None if end < len(a) or more else f"-{b} <= {x} <= {b}" if a[0] == "a" else f"{a}^2 <= {b}^2"

    return [with_relation(line, squared) if line.startswith("given") else line for line in lines]


def with_terms_reversed(lines, claim, random):
    """The summands of each side, and of each rule, stand in the opposite order."""

    def backward(side):
        pieces = ["+", *outermost(side, "+", "-", "if")]
        pairs = reversed(list(zip(pieces[::2], pieces[1::2])))
        return side if "if" in pieces else " ".join(chain(*pairs)).removeprefix("+ ")

    def of_rule(line):
        head, _, rest = line.partition(" = ")
        body, *loops = outermost(rest, "for")
        return " ".join([head, "=", backward(body), *loops])

    respelt = [with_relation(line, lambda a, sign, b: f"{backward(a)} {sign} {backward(b)}") for line in lines]
    return [of_rule(line) if line.startswith("def") else line for line in respelt]


def with_start_as_an_entry(lines, claim, random):
    """The first entry of a recursion stands for the name of its starting point."""
    for k, line in enumerate(lines):
        if (start := re.match(r"def (\w+\[\d\]) = ([a-z]\w*)$", line)) and f" {start[2]}" in " ".join(lines[:k]):
            return [*lines[:-1], renamed(lines[-1], start[2], start[1])]
    return lines


def with_reciprocal_parameter(lines, claim, random):
    """A positive parameter is the reciprocal of another, as a step size is of a regulariser's weight."""
    names = [d.name for d in claim.scope.declarations if d.type.name == "positive" and not d.ranges]
    if not names:
        return lines
    name = random.choice(names)
    own = next(k for k, line in enumerate(lines) if re.match(rf"let [^:]*\b{name}\b", line))
    return [*lines[: own + 1], *(renamed(line, name, f"(1/{name})") for line in lines[own + 1 :])]


def with_halves_in_front(lines, claim, random):
    """A factor of a half is written first."""
    half = random.choice(["0.5", "(1/2)"])
    atom = r"(?<![\w^/*.)\]'])(\w+(?:\[[^][]*\]|\([^()]*\))?(?:\^2)?)"
    return in_statements(lines, lambda line: re.sub(rf"(?<= ){atom}/2(?![\w.^])", rf"{half}*\1", line))


def with_implicit_update(lines, claim, random):
    """A recursion is declared, and a `given` says by how much it changes in a round."""
    for line in lines:
        rule = re.match(r"def (\w+)\[(\w+)\+1\] = \1\[\2\] ([-+]) (.*)", line)
        if rule and len(outermost(outermost(rule[4], "for")[0], "+", "-", "if")) == 1:
            for seed in range(len(lines)):
                declared = as_given_equation(lines, claim, Random(seed))
                if line not in declared:
                    x, t, sign, change = rule.groups()
                    implicit = f"given {x}[{t}+1] - {x}[{t}] = {sign.strip('+')}{change}"
                    return [implicit if other == line.replace("def", "given", 1) else other for other in declared]
    return lines


def with_one_round_more(lines, claim, random):
    """The horizon is n + 1 for a natural number n."""
    own = next((k for k, line in enumerate(lines) if re.match(r"let (\w+, )*T: posint$", line)), None)
    if own is None or re.search(r"\(T\)|, T\)|def \w+\[T", " ".join(lines)):
        return lines
    others = lines[own].replace(", T:", ":")
    later = [renamed(re.sub(r"\.\.T\b", "..last+1", line), "T", "(last+1)") for line in lines[own + 1 :]]
    return [*lines[:own], *([others] if others != lines[own] else []), "let last: natural", *later]


def with_both_sides_scaled(lines, claim, random):
    """Both sides of the conclusion are multiplied by 2, or by twice a positive parameter."""
    names = [d.name for d in claim.scope.declarations if d.type.name == "positive" and not d.ranges]
    factor = random.choice(["2", *(f"2*{name}" for name in names)])
    return [*lines[:-1], with_relation(lines[-1], lambda a, sign, b: f"{factor}*({a}) {sign} {factor}*({b})")]


def with_comparator_on_the_right(lines, claim, random):
    """What the left side of the conclusion subtracts is added on the right."""

    def moved(a, sign, b):
        *first, last_sign, last = ["", "", *outermost(a, "+", "-", "if")]
        return f"{' '.join(first).strip()} {sign} {last} + ({b})" if last_sign == "-" and "if" not in first else None

    apart = with_sums_apart(lines, claim, random)[-1]
    bare = re.sub(r"^show \((sum\(.*\))\) <=", r"show \1 <=", apart) if apart.count("sum(") == 2 else lines[-1]
    other = with_relation(bare, moved)
    return [*lines[:-1], other] if other != bare else lines


def with_named_bound(lines, claim, random):
    """A `given` names the right side of the conclusion."""
    named = with_named_side(with_sides_swapped(lines, claim, random), claim, random)
    return [*lines[:-1], *named[-3:]] if named[-3:-2] == ["let side: real"] else lines


def with_squares_as_products(lines, claim, random):
    """The square of a name is a product."""
    names = "|".join(d.name for d in claim.scope.declarations if d.type.sort.kind == "real" and not d.ranges)
    return in_statements(lines, lambda line: re.sub(rf"\b({names})\^2\b", r"(\1*\1)", line)) if names else lines


def with_functions_for_formulas(lines, claim, random):
    """A sequence that a formula gives is a function."""
    formulas = [x.sequence for x in layouts(claim.scope).values() if x.explicit and len(x.sequence.rules) == 1]
    for name in (sequence.name for sequence in formulas):
        rules = [k for k, line in enumerate(lines) if re.match(rf"def {name}\[\w+(, \w+)?\] = ", line)]
        if rules and not re.search(rf"\b{name}\[[^]]*(\[|\]\[)", " ".join(lines)):
            lines = [outermost(line, "for")[0] if k in rules else line for k, line in enumerate(lines)]
            return [re.sub(rf"\b{name}\[([^]]*)\]", rf"{name}(\1)", line) for line in lines]
    return lines


def sequences_of(claim):
    """The names of the declared and the defined sequences, each with its number of indices."""
    declared = {d.name: len(d.ranges) for d in claim.scope.declarations if d.ranges}
    return declared | {s.name: len(s.rules[0].indices) for s in claim.scope.sequences}


def with_entries(text, name, respell):
    """The text with `respell(*indices)` for each entry of a sequence, and for its ranges where it is declared."""
    for use in reversed(list(re.finditer(rf"(?<![\w.]){name}\[", text))):
        indices, end = arguments(text, use.end() - 1)
        text = text[: use.start()] + respell(*indices) + text[end:]
    return text


def plus(index, by):
    """An index or a range, moved."""
    if ".." in index:
        return "..".join(plus(end, by) for end in index.split(".."))
    head, last = re.fullmatch(r"(.*?)((?:^| ?[-+] ?)\d+)?", index).groups()
    total = int((last or "0").replace(" ", "")) + by
    return str(total) if not head else f"{head}{total:+}" if total else head


def with_a_sequence_from_another_start(lines, claim, random):
    """One sequence, declared or defined, is counted from another start."""
    names = sorted(sequences_of(claim))
    if not names or "oo" in " ".join(line for line in lines if line.startswith(("let", "def"))):
        return lines
    name, by = random.choice(names), random.choice([1, -1])
    return [with_entries(x, name, lambda t, *more: f"{name}[{', '.join([plus(t, by), *more])}]") for x in lines]


def with_rounds_from_zero(lines, claim, random):
    """Every sequence over the rounds starts one index earlier, and so does every loop over them."""
    rounds = [d.name for d in claim.scope.declarations if d.ranges and str(d.ranges[0]) == "(1, T)"]
    for name in (*rounds, *claim.scope.recursions) if rounds else ():
        lines = [
            with_entries(x, name, lambda t, *rest, s=name: f"{s}[{', '.join([plus(t, -1), *rest])}]") for x in lines
        ]
    for way in (with_shifted_rules, with_shifted_sums) if rounds else ():
        lines = way(lines, claim, Always(1))
    return lines


class Always(Random):
    """A source of randomness that makes one choice."""

    def __init__(self, choice):
        super().__init__(0)
        self.choice = lambda options: choice


def with_indices_swapped(lines, claim, random):
    """Each table has its round last."""
    for name in (name for name, count in sequences_of(claim).items() if count == 2):
        lines = [with_entries(line, name, lambda t, i, own=name: f"{own}[{i}, {t}]") for line in lines]
    return lines


def with_tables_as_vectors(lines, claim, random):
    """A defined table is a sequence of vectors."""
    tables = [s for s in claim.scope.sequences if len(s.rules[0].indices) == 2]
    if not tables:
        return lines
    name, respelt = random.choice(tables).name, []
    for line in lines:
        if rule := re.fullmatch(rf"def {name}\[([^],]+), (\w+)\] = (.*) (for \2 in 1\.\.\w+)", line):
            body, *loops = outermost(rule[3], "for")
            line = " ".join([f"def {name}[{rule[1]}] = vec({body} {rule[4]})", *loops])
        elif line.startswith(f"def {name}["):
            return lines
        respelt.append(with_entries(line, name, lambda t, *i: f"{name}[{t}]" + "".join(f"[{k}]" for k in i)))
    return respelt


def with_vectors_as_a_table(lines, claim, random):
    """A declared sequence of vectors is a table of numbers."""
    for k, line in enumerate(lines):
        if found := re.fullmatch(r"let (\w+)\[([^],]+)\]: vector\((\w+)\)", line):
            name, rounds, size = found.groups()
            whole = f"vec({name}[{{}}, row] for row in 1..{size})".format
            later = (with_entries(x, name, whole) for x in lines[k + 1 :])
            return [*lines[:k], f"let {name}[{rounds}, 1..{size}]: real", *later]
    return lines


def with_sums_over_entries_everywhere(lines, claim, random):
    """Inner products and squared norms are written out in the rules and the hypotheses too."""
    return in_statements(lines, lambda line: with_sums_over_entries([line], claim, random)[0])


def with_a_table_given(lines, claim, random):
    """A table is declared, and its rules are hypotheses."""
    tables = [x for x in layouts(claim.scope).values() if x.ends and len(x.main_rule.indices) == 2 and not x.axis]
    if not tables:
        return lines
    table = random.choice(tables)
    name, spans = table.sequence.name, ", ".join("{}..{}".format(*x) for x in (table.ends, table.main_rule.ranges[1]))
    first = next(k for k, line in enumerate(lines) if line.startswith("def") and re.search(rf"\b{name}\[", line))
    given = [line.replace("def", "given", 1) if line.startswith(f"def {name}[") else line for line in lines[first:]]
    return [*lines[:first], f"let {name}[{spans}]: real", *given]


def with_a_formula_as_a_recursion(lines, claim, random):
    """A matrix that is written with a sum grows by one term in each round."""
    for k, line in enumerate(lines):
        if found := re.fullmatch(r"def (\w+)\[t\] = (.*) \+ sum\((.*) for s in 1\.\.t\) for t in 0\.\.(\w+)", line):
            name, start, term, end = found.groups()
            step = f"def {name}[s] = {name}[s-1] + {term} for s in 1..{end}"
            return [*lines[:k], f"def {name}[0] = {start}", step, *lines[k + 1 :]]
    return lines


def with_related_hypotheses(lines, claim, random):
    """More is assumed of the claim's own data than it needs."""
    extra = []
    for d in (d for d in claim.scope.declarations if len(d.ranges) == 1 and d.type.sort.kind in ("real", "matrix")):
        size = "abs({}[j])" if d.type.sort.kind == "real" else "fro({}[j])" if d.type.rank == 2 else "norm({}[j], 1)"
        extra.append(f"given {size.format(d.name)} <= spare for j in {d.ranges[0][0]}..{d.ranges[0][1]}")
    return [*lines[:-1], "let spare: positive", *extra, lines[-1]] if extra else lines


def in_several_ways(lines, claim, random):
    """Three ways, one after another. One whose result cannot be read is passed over."""
    left = 3
    for way in random.sample(WAYS[:-1], len(WAYS) - 1):
        with suppress(InputError):
            if left and (other := way(lines, claim, random)) != lines:
                lines, claim, left = other, read_claim("\n".join(other)), left - 1
    return lines


WAYS = (
    as_given_equation,
    with_named_terms,
    with_other_products,
    with_weighted_norms,
    with_sums_over_entries,
    with_two_indices,
    with_shifted_rules,
    with_shifted_sums,
    with_product_of_parameters,
    with_irrelevant_hypotheses,
    with_sides_swapped,
    with_all_on_one_side,
    as_an_average,
    with_sums_apart,
    with_roots_as_powers,
    with_named_side,
    with_running_total,
    with_types_as_givens,
    with_named_part_of_a_rule,
    with_squared_bounds,
    with_terms_reversed,
    with_start_as_an_entry,
    with_reciprocal_parameter,
    with_halves_in_front,
    with_implicit_update,
    with_one_round_more,
    with_both_sides_scaled,
    with_comparator_on_the_right,
    with_named_bound,
    with_squares_as_products,
    with_functions_for_formulas,
    with_a_sequence_from_another_start,
    with_rounds_from_zero,
    with_indices_swapped,
    with_tables_as_vectors,
    with_vectors_as_a_table,
    with_sums_over_entries_everywhere,
    with_a_table_given,
    with_a_formula_as_a_recursion,
    with_related_hypotheses,
    in_several_ways,
)
