"""`python -m tests.benchmarks [NAME...]` prints a Markdown table for each `bench_NAME.py`, or for all of them."""

import sys
from importlib import import_module
from pathlib import Path


def figure(x):
    return f"{x:,.0f}" if x >= 100 else f"{x:.3g}"


def ratio(row):
    return f"{row.ratio:.0%}" if row.unit == "claims" else f"{figure(row.ratio)}×"


names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for name in names:
    print(f"\n### {name}\n\n| job | symgame | baseline | its figure | ratio |\n|---|---|---|---|---|")
    for row in import_module(f"tests.benchmarks.bench_{name}").rows():
        peer = f"{figure(row.theirs)} {row.unit} | {ratio(row)}" if row.theirs else " | "
        print(f"| {row.job} | {figure(row.ours)} {row.unit} | {row.baseline} | {peer} |", flush=True)
