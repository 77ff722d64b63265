"""What every benchmark module uses. A module `bench_*.py` has `rows()`, which yields one `Row` a measurement."""

import time
import tracemalloc
from dataclasses import dataclass


@dataclass
class Row:
    """Our figure beside the baseline's, from the same run. More is better unless `unit` is a time or a size."""

    job: str
    ours: float
    baseline: str = ""
    theirs: float | None = None
    unit: str = "s"

    @property
    def ratio(self):
        """How many times better than the baseline."""
        return self.theirs / self.ours if self.unit in ("s", "MB") else self.ours / self.theirs


def seconds(job, repeats=1):
    """The least wall time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
