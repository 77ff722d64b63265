"""How many labelled claims get the best verdict, and how many faulty ones get a repair."""

import json

from tests.benchmarks.harness import Row
from tests.labelled import corpus_files, labelled, symgame


def rows():
    faulty = caught = wrong = mendable = mended = 0
    for path in corpus_files():
        results = {claim["name"]: claim for claim in json.loads(symgame("check", path, "--json").stdout)["claims"]}
        pairs = [(label, results[claim.name]) for claim, label in labelled(path)]
        true = [result["status"] for label, result in pairs if label == "true"]
        yield Row(f"proved in {path.name}", true.count("proved"), "true claims", len(true), "claims")
        for label, result in pairs:
            status = result["status"]
            wrong += status not in ("tested", "unknown", "proved" if label == "true" else label)
            faulty += label != "true"
            caught += status == label
            if status == label and label in ("refuted", "conditional"):
                mendable += 1
                mended += any(step.get("suggestions") for step in result["steps"])
    yield Row("given their label", caught, "false, conditional and vacuous claims", faulty, "claims")
    yield Row("given a repair", mended, "refuted and conditional claims", mendable, "claims")
    yield Row("given a verdict against their label", wrong, unit="claims")
