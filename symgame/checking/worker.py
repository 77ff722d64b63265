"""A worker process. It never imports the user's script.

It reads pickled calls from standard input, and writes back each value that the called generator yields.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from queue import SimpleQueue

STARTED, VALUE, DONE, FAILED = range(4)
HAS_PROCESSOR_TIMER = hasattr(signal, "setitimer")  # Windows has none, so there the parent's clock is the limit


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """The system ends this process after so much processor time, even in the middle of a call on z3 or FLINT."""
    if not HAS_PROCESSOR_TIMER:
        yield
        return
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def collect_less_often() -> None:
    """Spare the garbage collector what is loaded now, and let terms live long enough for their notes to be of use."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 50)


def _listen(calls: SimpleQueue[bytes]) -> None:
    """Queue each call. The input ends when the parent does, however it ends, and the worker goes with it."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the replies
    sys.setrecursionlimit(10_000)

    def send(kind: int, value: object = None) -> None:
        replies.write(pickle.dumps((kind, value)))
        replies.flush()

    gc.disable()  # loading makes next to no garbage
    import_module("symgame.checking.verdict")
    gc.enable()
    collect_less_often()
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        target, arguments, seconds = pickle.loads(calls.get())
        module, _, name = target.partition(":")
        try:
            function = getattr(import_module(module), name)
            send(STARTED)
            with _limited(seconds):
                for value in function(*arguments):
                    send(VALUE, value)
            send(DONE)
        except Exception as error:
            send(FAILED, f"the check stopped on {type(error).__name__}: {error}"[:300])


def main() -> None:
    try:
        serve()
    finally:
        os._exit(0)
