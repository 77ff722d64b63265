"""Inequalities: the semidefinite order, and comparisons of scalars that are made from matrices."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from itertools import combinations, combinations_with_replacement, islice

from symgame.core.terms import ONE, Term, apply, eq, le, loewner, subterms
from symgame.kernel.matrix.derivation import Square, comparison
from symgame.kernel.matrix.expansion import standard, without_norm
from symgame.kernel.matrix.words import Poly
from symgame.kernel.polynomials import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, Ratio
from symgame.kernel.translation import NoRoom
from symgame.provers.matrix.eigenvalues import on_eigenvalues
from symgame.provers.matrix.squares import Search, under_trace
from symgame.provers.matrix.workspace import FULL, QUICK, Workspace, identity

NODES = {QUICK: 10, FULL: 60}
MOST_COLUMNS, FIRST_PAIRS, MOST_PAIRS = 30, 3, 12


def gap_of(order: Term) -> Term:
    """B - A, for A << B."""
    low, high = order.args
    return high if low.op == "zeros" else high - low


def checked(space: Workspace, squares: list[Square]) -> bool:
    """Make the kernel's premises for these squares known."""
    return all(
        space.establish(le(0, weight)) and (form.op == "I" or space.establish(loewner(0, form)))
        for weight, form, _ in squares
    )


def squares_text(squares: list[Square]) -> str:
    def text(weight: Term, form: Term, factor: Term) -> str:
        plain = factor.op == "I" or factor is ONE
        inner = form if plain else factor.T * factor if form.op == "I" or form is ONE else factor.T * form * factor
        product = inner if weight is ONE else weight * inner
        return f"({product})" if product.op == "add" else str(product)

    return " + ".join(text(*square) for square in squares) or "0"


def by_squares(space: Workspace, target: Term, effort: int, say: bool = True) -> list[Square] | None:
    """Show that a scalar or a symmetric matrix is a sum of squares."""
    search = Search(space, NODES[effort])
    for squares in search.matrix(space.poly(target)) if target.is_matrix else search.scalar(space.ratio(target)):
        if adds_up(space, target, squares) and checked(space, squares):
            space.derivation.by_squares(target, squares)
            if say and squares:
                space.say(f"{target} = {squares_text(squares)}, a sum of semidefinite terms.", "Hermitian squares")
            return squares
    return None


def adds_up(space: Workspace, target: Term, squares: list[Square]) -> bool:
    rest = sum((-square.term for square in squares), target)
    return not space.poly(rest).terms or (space.establish(eq(rest, 0)) and not space.poly(rest).terms)


def semidefinite(space: Workspace, condition: Term, effort: int) -> bool:
    gap, derivation = gap_of(condition), space.derivation
    if any(derivation.by_congruence(condition, loewner(0, form)) for form in space.forms):
        return True
    if not space.establish(eq(gap, gap.T), effort):
        return False
    found = by_squares(space, gap, QUICK) is not None
    if not found and on_eigenvalues(space, condition, effort):
        return True
    if not found and effort == FULL:
        found = by_squares(space, gap, effort) is not None
    if not found and effort == FULL:
        found = add_derived_forms(space) and by_squares(space, gap, effort) is not None
        if not found and condition.args[0].op != "zeros":
            space.fact("square_root_is_monotone", A=condition.args[0], B=condition.args[1])
        if not found and not derivation.knows(condition):
            premise, conclusion = derivation.worst_vector(gap)
            if found := space.establish(premise, effort):
                derivation.detach(premise, conclusion)
                space.say(f"So {gap} >> 0, since the vector is arbitrary.")
    return derivation.knows(condition) or (found and derivation.by_congruence(condition, loewner(0, gap)))


def add_derived_forms(space: Workspace) -> bool:
    """Bounds on inverses, and products of forms that commute. It says whether there is a new one."""
    before = len(space.forms)
    if not space.first_time("derived", before):
        return False
    for _ in range(2):
        for a, b in combinations([form for form in space.forms if form.is_matrix], 2):
            p, q = space.poly(a), space.poly(b)
            if p.rows is q.rows and space.first_time("commute", a, b) and len(space.forms) < before + 8:
                both = space.words.normal(p @ q)
                new = any(both.terms) and all(both.key != space.poly(form).key for form in space.forms)
                if (
                    new
                    and not space.words.normal(both - q @ p).terms
                    and space.fact("commuting_product", say=False, A=a, B=b)
                ):
                    space.forms[a * b] = None
    for k in space.atoms(space.derivation.goal.conclusion, *space.scalars):
        for word in space.words.turns(space.words.atoms[k].word):
            if word == space.words.flipped(word) and not space.words.cuts(word) and space.first_time("bound", word):
                if bound := space.fact("trace_bound", say=False, A=space.words.word_term(word)):
                    space.derivation.by_congruence(loewner(0, gap_of(bound)), bound)
                    space.forms[gap_of(bound)] = None
    for inverse in list(space.inverses.values()):
        for bound in _bounds(space, inverse.matrix, inverse.squares or []) if inverse.is_exact else ():
            if space.poly(bound - inverse.term).terms and space.establish(loewner(inverse.term, bound)):
                space.establish(loewner(0, bound - inverse.term))
                space.forms[bound - inverse.term] = None
    space.first_time("derived", len(space.forms))
    return len(space.forms) > before


def _bounds(space: Workspace, matrix: Term, squares: list[Square]) -> Iterator[Term]:
    """Guesses of what is above the inverse of a matrix."""
    one = identity(matrix.shape[0])
    yield from (other.term for other in space.inverses.values() if other.matrix.shape == matrix.shape and other.squares)
    weights = [space.ratio(w) for w, form, factor in squares if form is one is factor]
    weights += [-p.terms[""] for p in map(space.poly, space.forms) if p.rows is one.shape[0] and "" in p.terms]
    yield from (one / space.words.scalar_term(c) for c in weights if space.is_positive(c))


def compared(space: Workspace, condition: Term, effort: int) -> bool:
    """A comparison of scalars, or any condition that arithmetic may settle."""
    derivation = space.derivation
    space.renew_signs()
    if derivation.by_algebra(condition):
        return True
    present = space.atoms(condition)
    for k in present:
        note_sign_of_atom(space, k)
    if derivation.by_algebra(condition):
        return True
    if effort == FULL:
        _trace_shifted_forms(space)
    if not any(space.words.atoms[k].word for k in space.atoms(condition, *space.scalars)):
        return space.arithmetic(condition, effort)
    if effort == FULL and _by_squaring(space, condition, effort):
        return True
    extra = list(_by_sums_of_squares(space, condition, effort)) if space.depth <= 3 else []
    if derivation.by_algebra(condition):
        return True
    if space.arithmetic(condition, QUICK, extra):
        return True
    if space.depth > 4:
        return False
    if effort == FULL:
        add_derived_forms(space)
    signs, pairs = instances(space, condition)
    if space.arithmetic(condition, effort if not pairs else QUICK, [*extra, *signs]):
        return True
    pairs.sort(key=lambda pair: sum(len(space.poly(part).terms) for part in pair))
    for pair in pairs[:FIRST_PAIRS] if len(pairs) > 1 else ():
        if space.attempt(
            lambda pair=pair: space.arithmetic(condition, QUICK, [*extra, *signs, *_cauchy_schwarz(space, [pair])])
        ):
            return True
    return bool(pairs) and space.arithmetic(
        condition, effort, [*extra, *signs, *_cauchy_schwarz(space, pairs[:MOST_PAIRS])]
    )


def _cauchy_schwarz(space: Workspace, pairs: list[tuple[Term, Term, Term]]) -> list[Term]:
    return [bound for form, u, v in pairs if (bound := space.fact("cauchy_schwarz", P=form, U=u, V=v))]


def _trace_shifted_forms(space: Workspace) -> None:
    """a*I << H << b*I says that a <= b, by its traces."""
    shifted = [form for form in space.forms if "" in space.poly(form).terms and form.op != "I"]
    for form in shifted if len(shifted) > 1 else ():
        if space.first_time("traced", form):
            sign = space.fact("trace_of_a_product", say=False, A=form, B=identity(form.shape[0]))
            space.scalars.update(dict.fromkeys(filter(None, [sign])))


def note_sign_of_atom(space: Workspace, k: int) -> None:
    """An atom that reads the same backwards may be a square."""
    words, word = space.words, space.words.atoms[k].word
    wanted = POSITIVE if space.nonzero or not words.cuts(word) else NONNEGATIVE
    state = len(space.forms), len(space.nonzero), len(space.inverses)
    if word and not words.ring.variable_signs[k] <= wanted and space.first_time("sign", k, state):
        for turn in (turn for turn in words.turns(word) if turn == words.flipped(turn)):
            half = turn[(len(turn) + 1) // 2 :]
            middle = turn[len(half) : len(turn) - len(half)]
            size = words.letters[(middle + half)[0]].shape[0]
            form = words.letters[middle] if middle else identity(size)
            if not middle or any(space.letter(known) == middle for known in space.forms):
                for sign in square_signs(space, form, words.word_term(half) if half else identity(size)):
                    space.add_scalar(sign)
                return


def square_signs(space: Workspace, form: Term, factor: Term) -> Iterator[Term]:
    """That the trace of factor' * form * factor is at least 0; and above 0, if form * factor is seen not to be 0."""
    square = Square(ONE, form, factor)
    if not checked(space, [square]):
        return
    product = factor.T * form * factor
    space.derivation.by_squares(product, [square])
    if product.is_scalar:
        yield le(0, product)
    elif space.establish(loewner(0, identity(product.shape[0]))):
        yield from filter(None, [space.fact("trace_of_a_product", say=False, A=product, B=identity(product.shape[0]))])
    left = _left_inverse(space, form * factor)
    if left is not None and (strict := space.fact("definite_form", say=False, P=form, U=factor, L=left)):
        yield strict


def _left_inverse(space: Workspace, image: Term) -> Term | None:
    """An L for which L * image is known not to be 0."""
    words, poly = space.words, space.poly(image)
    targets = [space.poly(x) for x in (*space.nonzero, identity(poly.cols)) if x.shape[1] is poly.cols]
    targets = [target for target in targets if target.terms and not target.is_scalar]
    if not targets or not poly.terms:
        return None
    inverses = [m for inverse in space.inverses.values() for m in (inverse.term, inverse.matrix)]
    singles = [identity(poly.rows), *(m for m in dict.fromkeys([*inverses, *(m.T for m in inverses)]))]
    lefts = [m for m in singles if m.shape[1] is poly.rows]
    lefts += [a * b for a in singles[1:] for b in lefts[1:] if a.shape[1] is b.shape[0]][:20]
    for left in lefts:
        product = words.normal(space.poly(left) @ poly)
        for target in targets:
            if product.rows is target.rows and product.terms.keys() == target.terms.keys():
                lead = space.lead(product)
                if words.is_nonzero(product.terms[lead]):
                    scale = target.terms[lead] * product.terms[lead] ** -1
                    if (product * scale).key == target.key:
                        return words.scalar_term(scale) * left
    return None


def _by_sums_of_squares(space: Workspace, condition: Term, effort: int) -> Iterator[Term]:
    """Known comparisons that come from writing a side of the condition as a sum of squares."""
    gap, signs = comparison(condition) or (ONE, NOUGHT)
    targets = [] if signs == NOUGHT else [gap, -gap] if signs == NONZERO else [gap if signs <= NONNEGATIVE else -gap]
    for target in map(partial(_essential, space), targets):
        if (squares := by_squares(space, target, effort)) is not None:
            space.add_scalar(le(0, target))
            for weight, form, factor in squares if 0 not in signs else ():
                yield from (le(0, weight), *square_signs(space, form, factor))
            return
        for matrix, frame in islice(_as_traces(space, space.ratio(target)), 8):
            if sign := space.fact("trace_of_a_product", A=matrix, B=frame):
                yield from (sign,) if frame.op != "I" or 0 in signs else _positive_trace(space, matrix, sign)
                return
        for matrix, vector in _as_forms(space, space.ratio(target)) if effort == FULL else ():
            if on_eigenvalues(space, standard(loewner(0, matrix)), effort):
                yield from square_signs(space, matrix, vector)
                return


def _essential(space: Workspace, target: Term) -> Term:
    """A scalar without the factors whose sign is known, if one of those has a vector or a trace in it."""
    ring, c = space.words.ring, space.ratio(target)
    known = [Ratio(f, ring.one) ** n for f, n in ring.factors(c)[1] if ring.factor_sign(f) <= NONNEGATIVE]
    known = [part for part in known if space.word_atoms(part)]
    return space.words.scalar_term(reduce(lambda a, b: a * b**-1, known, c)) if known else target


def _as_traces(space: Workspace, target: Ratio) -> Iterator[tuple[Term, Term]]:
    return ((space.words.term(matrix), frame) for matrix, frame in under_trace(space, target))


def _as_forms(space: Workspace, target: Ratio) -> Iterator[tuple[Term, Term]]:
    """A matrix M and a vector x with x'Mx equal to the target."""
    words = space.words
    atoms = {words.atoms[k].word: Ratio.of(target.top.derivative(k), target.bottom) for k in space.word_atoms(target)}
    for x in dict.fromkeys(word[-1] for word in atoms if words.cuts(word)):
        size = words.letters[x].shape[0]
        matrix = Poly(size, size, {w[1:-1]: c for w, c in atoms.items() if w[-1] == x == words.flipped(w[0])})
        if not (words.normal(words.word(words.flipped(x)) @ matrix @ words.word(x)) - words.constant(target)).terms:
            yield words.term(matrix), words.letters[x]


def _positive_trace(space: Workspace, matrix: Term, sign: Term) -> Iterator[Term]:
    yield from filter(None, [sign, space.fact("definite_trace", A=matrix)])


def _by_squaring(space: Workspace, condition: Term, effort: int) -> bool:
    """a <= b from a^2 <= b^2, where that removes a root or an absolute value."""

    def squared(term: Term) -> Term:
        term = without_norm(term)
        if term.op in ("mul", "div"):
            return apply(term.op, *map(squared, term.args))
        return term.args[0] if term.op == "sqrt" else (term.args[0] if term.op == "abs" else term) ** 2

    if condition.op not in ("le", "lt") or squared(condition.args[0]) is condition.args[0] ** 2:
        return False
    roots = [part for part in subterms(condition.args[0], under_binders=False) if part.op in ("sqrt", "norm", "abs")]
    needed = [le(0, condition.args[1]), apply(condition.op, *map(squared, condition.args))]
    if not (roots and space.establish(needed[0]) and space.establish(needed[1], effort)):
        return False
    return space.arithmetic(condition, effort, needed, alone=True) or space.arithmetic(condition, effort, needed)


def _columns(space: Workspace, condition: Term, present: list[int]) -> list[Poly]:
    """The factors at which forms are worth evaluating: those in the condition, and the ends of its atoms' words."""
    words, found = space.words, []
    for part in subterms(condition, under_binders=False):
        part = without_norm(part).args[0] if part.op == "norm" else part
        if part.op == "matmul" and part.is_scalar:
            first = part
            while first.op == "matmul":
                first = first.args[0]
            found += [space.poly(x) for x in (part.args[1], first.T) if x.is_matrix and x.shape[1] is ONE]
    turns = [turn for k in present if words.atoms[k].word for turn in words.turns(words.atoms[k].word)]
    ends = dict.fromkeys(w[k:] for w in turns for k in range(len(w), 0, -1) if k < len(w) or not words.cuts(w))
    found += [words.word(end) for end in ends if end]
    found += [words.word("", words.letters[w[0]].shape[0]) for w in turns if not words.cuts(w)]
    roots = [space.poly(form) for form in space.forms if form.op == "sqrtm"]
    found += [a - b for a, b in combinations(roots, 2) if a.rows is b.rows]
    inverses = [words.word(g) for g in space.inverses]
    found += [words.normal(g @ column) for column in found for g in inverses if g.cols is column.rows]
    return list({column.key: column for column in found if column.terms and not column.is_scalar}.values())


def instances(space: Workspace, condition: Term) -> tuple[list[Term], list[tuple[Term, Term, Term]]]:
    """Signs of squares that bring in no new atom, and the form and two factors of such Cauchy-Schwarz inequalities."""
    words = space.words
    present = list(dict.fromkeys([*space.atoms(condition), *space.atoms(*space.scalars)]))
    columns = _columns(space, condition, present)[:MOST_COLUMNS]
    forms = [*space.forms, *map(identity, dict.fromkeys(column.rows for column in columns))]
    signs: dict[str, list[Term]] = {}
    pairs: dict[object, tuple[Term, Term, Term]] = {}
    for form in forms:
        middle, fitting = space.poly(form), []
        for u in columns:
            if u.rows is middle.rows and (key := _known_trace(space, words.transposed(u) @ middle @ u, present)):
                fitting.append((u, key))
                if key not in signs:
                    signs[key] = list(square_signs(space, form, words.term(u)))
        for (u, a), (v, b) in combinations(fitting, 2):
            cross = u.cols is v.cols and _known_trace(space, words.transposed(u) @ middle @ v, present)
            if cross and not cross == a == b:
                pairs.setdefault((cross, *sorted((a, b))), (form, words.term(u), words.term(v)))
    return [*(sign for found in signs.values() for sign in found), *_trace_products(space, present)], list(
        pairs.values()
    )


def _known_trace(space: Workspace, product: Poly, present: list[int]) -> str | None:
    """The key of a trace, if it is not 0 and has only these atoms."""
    words = space.words
    room, words.room = words.room, 0
    try:
        trace = words.trace(words.normal(product))
    except NoRoom:
        return None
    finally:
        words.room = room
    return trace.key if all(k in present for k in space.word_atoms(trace)) and not trace.top.is_zero() else None


def _trace_products(space: Workspace, present: list[int]) -> Iterator[Term]:
    """tr(A*B) >= 0 for the pairs of forms that bring in at most one new word."""
    words = space.words
    known = {w for k in present if not words.cuts(words.atoms[k].word) for w in words.turns(words.atoms[k].word)}
    for a, b in combinations_with_replacement(space.forms, 2) if known else ():
        if a.shape == b.shape:
            product = words.normal(space.poly(a) @ space.poly(b))
            new = [w for w in product.terms if w and w not in known]
            if len(new) < min(2, len(product.terms)) or _known_trace(space, product, present):
                yield from filter(None, [space.fact("trace_of_a_product", A=a, B=b)])
