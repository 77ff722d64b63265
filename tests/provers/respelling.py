"""A proof should not depend on which spelling of its claim a user takes.

`python -m tests.provers.respelling [SEED] [COUNT]` respells proved claims of the corpus, and prints the proofs lost.
"""

import re
import sys
from itertools import cycle
from random import Random

from symgame.notation.reader import read_claim
from symgame.provers.hints import prove_step
from symgame.provers.prover import Prover
from symgame.search import refutes
from symgame.tactics import BUDGET, GaveUp
from tests.labelled import CORPUS, ROOT
from tests.pinned import key, recorded
from tests.provers.spellings import WAYS

STEPS = [CORPUS / "horizon.claims", CORPUS / "textbook_horizon.claims"]
THEOREMS = [CORPUS / "theorems.claims", ROOT / "tests" / "benchmarks" / "theorems.claims"]


def proved_claims(paths):
    """The lines of each claim that has no hint and one step, which is proved."""
    for path in paths:
        statuses = recorded().get(key(path))
        text = re.sub(r"\n +", " ", re.sub(r" *#.*", "", path.read_text("utf-8")))
        for name, body in re.findall(r"^claim (\S+)\n((?:.+\n)+)", text, re.M):
            has_proof = statuses is None or statuses.get(name) == "proved"
            if has_proof and not re.search(r"^(use|invariant|cases)", body, re.M):
                yield name, body.splitlines()


def respellings(seed, paths=(*STEPS, *THEOREMS), ways=WAYS):
    """The ways in turn, each with a claim that it changes, as the name of both and the new text."""
    random, claims = Random(seed), list(proved_claims(paths))
    waiting = {way: random.sample(claims, len(claims)) for way in ways}
    for way in cycle(ways):
        if not any(waiting.values()):
            return
        while waiting[way]:
            name, lines = waiting[way].pop()
            if (other := way(lines, read_claim("\n".join(lines)), random)) != lines:
                yield f"{name} {way.__name__}", "\n".join(other)
                break


def is_proved(text, budget=BUDGET):
    claim = read_claim(text)
    try:
        return bool(prove_step(claim, claim.steps[0], (), Prover(budget, refutes)))
    except GaveUp:
        return False


def main(seed=0, count=100):
    cases = [case for case, _ in zip(respellings(seed), range(count))]
    lost = 0
    for name, text in cases:
        if not is_proved(text):
            lost += 1
            print(f"# {name}\n{text}\n", flush=True)
    print(f"{len(cases) - lost} of {len(cases)} proofs survive")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
