"""What every benchmark module uses. A module `bench_*.py` has `rows()`, which yields one table's lines."""

import resource
import time
import tracemalloc
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


def figure(x):
    return f"{x:,.0f}" if x >= 100 else f"{x:.3g}"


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

    def cells(self):
        cells = {"job": self.job, "symgame": f"{figure(self.ours)} {self.unit}", "baseline": self.baseline}
        if not self.theirs:
            return cells | {"its figure": "", "ratio": ""}
        ratio = f"{self.ratio:.0%}" if self.unit == "claims" else f"{figure(self.ratio)}×"
        return cells | {"its figure": f"{figure(self.theirs)} {self.unit}", "ratio": ratio}


@dataclass
class Across:
    """Several times for one job and one baseline, on one line."""

    job: str
    rows: list[Row]

    def cells(self):
        times = {row.job: f"{figure(row.ours)} s, {figure(row.ratio)}×" for row in self.rows}
        return {"job": self.job, "baseline": self.rows[0].baseline} | times


def time_of_children():
    """The processor time of the children that have ended, and of the workers that are alive. It needs Linux."""
    for _ in range(100):
        with suppress(OSError):  # a thread or a process ended just now
            listings = Path("/proc/self/task").glob("*/children")
            alive = [int(pid) for listing in listings for pid in listing.read_text().split()]
            running = sum(time.clock_gettime(~pid << 3 | 2) for pid in alive)  # the clock of clock_getcpuclockid
            ended = resource.getrusage(resource.RUSAGE_CHILDREN)
            return ended.ru_utime + ended.ru_stime + running
    raise OSError("the processor time of the children cannot be read")


def seconds(job, repeats=1):
    """The least processor time of some runs, with that of their processes. Other work hardly changes it."""
    times = []
    for _ in range(repeats):
        others, own = time_of_children(), time.process_time()
        job()
        taken = time.process_time() - own
        times.append(taken + time_of_children() - others)
    return min(times)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
