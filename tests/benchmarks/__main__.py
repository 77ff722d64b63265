"""`python -m tests.benchmarks [NAME...]` prints a Markdown table for each `bench_NAME.py`, or for all of them."""

import sys
from importlib import import_module
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for name in names:
    for k, row in enumerate(import_module(f"tests.benchmarks.bench_{name}").rows()):
        cells = row.cells()
        if not k:
            print(f"\n### {name}\n\n| {' | '.join(cells)} |\n|{'---|' * len(cells)}")
        print(f"| {' | '.join(cells.values())} |", flush=True)
