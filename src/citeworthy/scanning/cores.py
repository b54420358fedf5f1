"""Workers on this machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from ctypes import c_bool
from itertools import takewhile
from time import monotonic

from citeworthy.errors import CiteworthyError
from citeworthy.scanning.inputs import Listed
from citeworthy.scanning.pieces import Job, Outcome, Piece, Scanner

# Until the work has taken this long, or a file is this large, it is not worth starting processes.
SECONDS_ALONE = 0.1
LARGEST_ALONE = 200_000

_scanner: Scanner
_stopping: c_bool


def usable_cores() -> int:
    """How many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Cores:
    """Does small work itself, and starts processes for more."""

    def __init__(self, job: Job, workers: int) -> None:
        self._scanner = Scanner(job)
        self._workers = workers
        self._seconds = 0.0
        self._pool: ProcessPoolExecutor | None = None

    def room(self) -> int:
        """How many pieces to have under way."""
        return 3 * self._workers

    def submit(self, piece: Piece) -> Future[list[Outcome]]:
        """Begin a piece."""
        is_large = isinstance(piece, Listed) and (piece.size or 0) > LARGEST_ALONE
        if self._workers > 1 and (self._pool or is_large or self._seconds >= SECONDS_ALONE):
            self._pool = self._pool or self._start()
            try:
                return self._pool.submit(_scan, piece)
            except BrokenProcessPool:
                raise _lost_worker() from None
        started = monotonic()
        done: Future[list[Outcome]] = Future()
        done.set_result(list(self._scanner.scan(piece)))
        self._seconds += monotonic() - started
        return done

    def outcomes(self, future: Future[list[Outcome]], name: str) -> list[Outcome]:
        """What a piece of the named file gave."""
        try:
            return future.result()
        except BrokenProcessPool:
            raise _lost_worker() from None

    def close(self) -> None:
        """End the processes, each after the block that it is at."""
        if self._pool:
            self._stopping.value = True
            self._pool.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        # A fork has the matcher at once, but is safe only on Linux and with no other thread.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if can_fork else "spawn")
        self._stopping = context.RawValue(c_bool, False)
        return ProcessPoolExecutor(self._workers, context, _begin, (self._scanner, self._stopping))


def _lost_worker() -> CiteworthyError:
    return CiteworthyError("a worker was killed, perhaps for want of memory; try fewer --workers")


def _begin(scanner: Scanner, stopping: c_bool) -> None:
    global _scanner, _stopping
    _scanner, _stopping = scanner, stopping
    # The collector would otherwise go through all the names again and again.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _scan(piece: Piece) -> list[Outcome]:
    return list(takewhile(lambda _: not _stopping.value, _scanner.scan(piece)))
