"""A worker process: `python -m symgame.checking.worker`. It never imports the user's script.

It reads pickled calls from standard input, and writes back each value that the called generator yields.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import sys
from importlib import import_module

STARTED, VALUE, DONE, FAILED = range(4)
GRACE = 5  # seconds past its limit after which a worker ends itself, in case its parent was killed


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the replies
    sys.setrecursionlimit(10_000)

    def send(kind: int, value: object = None) -> None:
        replies.write(pickle.dumps((kind, value)))
        replies.flush()

    import_module("symgame.checking.verdict")
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
    with open(os.devnull, "w") as nowhere:
        while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined,union-attr,unused-ignore]
            target, arguments, seconds = pickle.load(sys.stdin.buffer)
            module, _, name = target.partition(":")
            try:
                function = getattr(import_module(module), name)
                send(STARTED)
                faulthandler.dump_traceback_later(seconds + GRACE, exit=True, file=nowhere)
                for value in function(*arguments):
                    send(VALUE, value)
                send(DONE)
            except Exception as error:
                send(FAILED, f"the check stopped on {type(error).__name__}: {error}"[:300])
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    try:
        serve()
    finally:
        os._exit(0)
