"""Calls that run in worker processes, so that a time limit holds inside z3 or FLINT, and a crash costs one call.

A *task* is a generator that yields `Call`s, is sent a `Reply` to each, and returns its result.
"""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from symgame.checking.worker import DONE, FAILED, HAS_PROCESSOR_TIMER, STARTED, VALUE

R = TypeVar("R")
START_UP = 600  # seconds that a worker may take to load; they do not count against a call's limit
LONGEST = 10**6  # seconds: a longer limit is as good as none
# A call's limit is on processor time. The clock only ends a worker that gets next to none, as in a deadlock.
CLOCK_FACTOR, CLOCK_GRACE = (100, 60) if HAS_PROCESSOR_TIMER else (1, 0)
CALLS_A_WORKER = 500  # then a new one takes over: python-flint never frees the text of a polynomial
LOOK_AHEAD = 200  # finished results that may wait for an earlier, slower one
ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",
    # glibc would hand each batch of NumPy's and each context of z3's back to the system, and fault it in again.
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**25)),
}


@dataclass(frozen=True)
class Call:
    target: str  # "module:function", a generator function
    arguments: tuple[object, ...]
    seconds: float  # of the worker's processor time

    @property
    def overrun(self) -> str:
        return f"the time limit of {self.seconds:g} s ran out"


@dataclass
class Reply:
    """What the generator yielded before it ended or was stopped. `trouble` says why, if it did not finish."""

    values: list[Any] = field(default_factory=list)
    trouble: str = ""
    seconds: float = 0.0


Task = Generator[Call, Reply, R]
_Inbox = SimpleQueue[tuple["_Worker", int, object]]  # who speaks, the kind of message, and its value


class _Worker:
    def __init__(self) -> None:
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from symgame.checking.worker import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **ENVIRONMENT, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C reaches the parent alone, which then ends its workers
        )
        self.parent = os.getpid()
        self.inbox: _Inbox = SimpleQueue()
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self.deadline = self.started = 0.0
        self.calls = 0
        threading.Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        """Pass each call on, and its replies back. A thread does it, since a pipe can block."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError), self.process.stdin as calls, self.process.stdout as replies:
            while call := self.outbox.get():
                kind = STARTED
                try:
                    calls.write(call)
                    calls.flush()
                    while kind not in (DONE, FAILED):
                        kind, value = pickle.load(replies)
                        self.inbox.put((self, kind, value))
                except (EOFError, OSError, pickle.UnpicklingError):
                    self.process.kill()
                    self.process.wait()
                    self.inbox.put((self, FAILED, None))

    def cause_of_death(self, call: Call) -> str:
        timed_out = HAS_PROCESSOR_TIMER and self.process.returncode == -signal.SIGPROF
        return call.overrun if timed_out else "the worker process died"

    def send(self, call: Call, inbox: _Inbox) -> None:
        self.inbox, self.started = inbox, time.monotonic()
        self.deadline = self.started + START_UP
        self.calls += 1
        message = pickle.dumps((call.target, call.arguments, min(call.seconds, LONGEST)))
        self.outbox.put(pickle.dumps(message))  # wrapped, so that the worker's listening thread builds no terms

    @property
    def is_usable(self) -> bool:
        return self.parent == os.getpid() and self.process.poll() is None and self.calls < CALLS_A_WORKER

    def end(self) -> None:
        if self.parent == os.getpid():
            self.process.kill()
            self.process.wait()
            self.outbox.put(None)


_idle: list[_Worker] = []
_idle_lock = threading.Lock()


def _free_worker() -> _Worker:
    with _idle_lock:
        while _idle:
            worker = _idle.pop()
            if worker.is_usable:
                return worker
            worker.end()
    return _Worker()


def warm_up() -> None:
    """Start a worker now, so that it loads while the input is read."""
    _idle.append(_free_worker())


@atexit.register
def end_workers() -> None:
    while _idle:
        _idle.pop().end()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Running(Generic[R]):
    number: int
    task: Task[R]
    call: Call
    reply: Reply = field(default_factory=Reply)


class _Pool(Generic[R]):
    """The tasks of one run that have been started: those that wait for a worker's reply, and those that are done."""

    def __init__(self) -> None:
        self.inbox: _Inbox = SimpleQueue()
        self.busy: dict[_Worker, _Running[R]] = {}
        self.finished: dict[int, R] = {}

    def advance(self, number: int, task: Task[R], reply: Reply | None = None) -> None:
        """Run a task as far as its next call, and send that to a worker."""
        try:
            call = next(task) if reply is None else task.send(reply)
        except StopIteration as stop:
            self.finished[number] = stop.value
        else:
            worker = _free_worker()
            self.busy[worker] = _Running(number, task, call)
            worker.send(call, self.inbox)

    def wait(self) -> None:
        """Handle one message from a worker, or end the first worker that is overdue."""
        soonest = min(self.busy, key=lambda worker: worker.deadline)
        try:
            worker, kind, value = self.inbox.get(timeout=max(soonest.deadline - time.monotonic(), 0))
        except Empty:
            soonest.end()
            self._conclude(soonest, self.busy[soonest].call.overrun)
            return
        running = self.busy.get(worker)
        if running is None:  # the last words of one that was ended
            return
        if kind == STARTED:
            worker.started = time.monotonic()
            worker.deadline = worker.started + min(CLOCK_FACTOR * running.call.seconds + CLOCK_GRACE, LONGEST)
        elif kind == VALUE:
            running.reply.values.append(value)
        elif kind == DONE:
            self._conclude(worker, "")
        else:
            self._conclude(worker, str(value) if value else worker.cause_of_death(running.call))

    def _conclude(self, worker: _Worker, trouble: str) -> None:
        running = self.busy.pop(worker)
        _idle.append(worker)
        running.reply.trouble, running.reply.seconds = trouble, time.monotonic() - worker.started
        self.advance(running.number, running.task, running.reply)


def run_tasks(tasks: Iterable[Task[R]], processes: int | None = None) -> Generator[R, None, None]:
    """Each task's result, in order, as soon as it and those before it are done. Workers are kept for the next run."""
    waiting, limit = enumerate(tasks), processes or cores()
    pool: _Pool[R] = _Pool()
    delivered = 0
    try:
        while True:
            while len(pool.busy) < limit and len(pool.finished) < LOOK_AHEAD and (item := next(waiting, None)):
                pool.advance(*item)
            if delivered in pool.finished:
                yield pool.finished.pop(delivered)
                delivered += 1
            elif pool.busy:
                pool.wait()
            else:
                return
    finally:
        for worker in pool.busy:
            worker.end()
