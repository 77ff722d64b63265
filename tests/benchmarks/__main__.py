"""`python -m tests.benchmarks [NAME...]` prints a Markdown table for each `bench_NAME.py`, or for all of them."""

import sys
from importlib import import_module
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for name in names:
    print(f"\n### {name}\n\n| job | symgame | baseline | its figure | ratio |\n|---|---|---|---|---|")
    for row in import_module(f"tests.benchmarks.bench_{name}").rows():
        peer = f"{row.theirs:,.3g} {row.unit} | {row.ratio:,.3g}×" if row.theirs else " | "
        print(f"| {row.job} | {row.ours:,.3g} {row.unit} | {row.baseline} | {peer} |", flush=True)
