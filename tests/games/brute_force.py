"""The definitions, followed word for word over every history of a game's description. Nothing here uses symgame."""

from fractions import Fraction
from itertools import combinations, product
from math import prod

from flint import fmpq, fmpq_mat


def mean(weights, values):
    return sum(weight * value for weight, value in zip(weights, values))


def matrix_game(columns):
    """min over q of max over columns of q · column, by trying every square subsystem."""
    rows, best = len(columns[0]), None
    for size in range(1, min(rows, len(columns)) + 1):
        for support, tight in product(combinations(range(rows), size), combinations(set(map(tuple, columns)), size)):
            system = [[column[f] for f in support] + [-1] for column in tight] + [[1] * size + [0]]
            system = fmpq_mat([[fmpq(*Fraction(entry).as_integer_ratio()) for entry in row] for row in system])
            if system.det():
                q = [Fraction(int(x.p), int(x.q)) for x in system.solve(fmpq_mat([[0]] * size + [[1]])).entries()[:-1]]
                if min(q) >= 0:
                    worst = max(mean(q, [column[f] for f in support]) for column in columns)
                    best = worst if best is None else min(best, worst)
    return best


def is_legal(rules, history):
    kind, steps = rules["kind"], list(zip(history, history[1:]))
    if kind == "constrained":
        return history[0] in rules["first"] and all(y in rules["next"][x] for x, y in steps)
    if kind == "budget":
        return sum(rules["cost"][x] for x in history) <= rules["total"]
    if kind == "path_budget":
        return sum(rules["distance"][x][y] for x, y in steps) <= rules["total"]
    if kind == "variance":
        *earlier, point = (rules["points"][x] for x in history)
        centre = [Fraction(sum(own[i] for own in earlier), max(len(earlier), 1)) for i in range(len(point))]
        return max(abs(a - b) for a, b in zip(point, centre)) <= rules["sigma"][len(earlier)]
    return True


def options(game, history):
    rules, columns = game["adversary"], range(len(game["loss"][0]))
    if rules["kind"] == "iid":
        return [rules["p"]]
    if rules["kind"] == "markov":
        return [rules["transition"][history[-1]] if history else rules["start"]]
    if rules["kind"] == "smoothed":
        return rules["noise"]
    if rules["kind"] == "hybrid":
        choices = product(*([x for x in columns if rules["x_of"][x] == i] for i in range(len(rules["p"]))))
        return [[rules["p"][rules["x_of"][x]] * (x in choice) for x in columns] for choice in choices]
    return [[int(x == y) for y in columns] for x in columns if is_legal(rules, (*history, x))]


def compared(game):
    return [game["loss"][f] for f in game.get("comparator", range(len(game["loss"])))]


def hindsight(game, history):
    return min(sum(row[x] for x in history) for row in compared(game))


def value(game, history=(), algorithm=None):
    """The minimax value, or the worst-case regret of an algorithm."""
    if len(history) == game["rounds"]:
        return -hindsight(game, history)
    menu = options(game, history)
    later = [value(game, (*history, x), algorithm) if any(chances) else 0 for x, chances in enumerate(zip(*menu))]
    columns = [[mean(p, row) + mean(p, later) for row in game["loss"]] for p in menu]
    return max(mean(algorithm(history), column) for column in columns) if algorithm else matrix_game(columns)


def rademacher(game, history=(), signed=(), centred=False):
    if len(history) == game["rounds"]:
        return max(sum(sign * (row[x] - centred * mean(a, row)) for x, sign, a in signed) for row in compared(game))
    menu = options(game, history)
    support = [x for x, chances in enumerate(zip(*menu)) if any(chances)]
    both = {
        (x, y): rademacher(game, (*history, y), (*signed, (x, 1, menu[0])), centred)
        + rademacher(game, (*history, x), (*signed, (x, -1, menu[0])), centred)
        for x, y in product(support, repeat=2)
    }
    return max(Fraction(sum(a[x] * b[y] * both[x, y] for x, y in both), 2) for a, b in product(menu, repeat=2))


def hidden_value(game, batch=False):
    """The blind or the batch value: a matrix game between the candidates and every deterministic strategy."""
    T, candidates, loss = game["rounds"], game["adversary"]["candidates"], game["loss"]
    sequences = {t: list(product(range(len(loss[0])), repeat=t)) for t in range(T + 1)}
    seen = sequences[T] if batch else [history for t in range(T) for history in sequences[t]]
    best = [
        min(mean(p, row) for row in compared(game))
        if batch
        else sum(prod(p[x] for x in run) * hindsight(game, run) for run in sequences[T])
        for p in candidates
    ]
    gains = [
        [
            least - sum(prod(p[x] for x in history) * mean(p, row) for history, row in zip(seen, strategy))
            for p, least in zip(candidates, best)
        ]
        for strategy in product(loss, repeat=len(seen))
    ]
    return -matrix_game(gains)
