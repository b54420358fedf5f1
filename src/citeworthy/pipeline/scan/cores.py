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
from mmap import mmap
from time import monotonic

from msgspec.structs import replace

from citeworthy.formats.blocks import BLOCK_SIZE, Block
from citeworthy.model.errors import CiteworthyError
from citeworthy.pipeline.scan.inputs import ScanInput
from citeworthy.pipeline.scan.pieces import Job, Piece, Result, Scanner

# Until the work has taken this long, or a file is this large, it is not worth starting processes.
SECONDS_ALONE = 0.1
LARGEST_ALONE = 200_000
# ProcessPoolExecutor refuses more.
_MOST_ON_WINDOWS = 61
# A forked worker gets its blocks on trays of shared memory, which is quicker than a pipe.
_TRAY_SIZE = 2 * BLOCK_SIZE

_trays: list[mmap]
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
        self._workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
        self._seconds = 0.0
        self._pool: ProcessPoolExecutor | None = None
        self._free_trays: list[int] = []

    def room(self) -> int:
        """How many pieces to have under way."""
        return 3 * self._workers

    def submit(self, piece: Piece) -> Future[list[Result]]:
        """Begin a piece."""
        is_large = isinstance(piece, ScanInput) and (piece.size or 0) > LARGEST_ALONE
        if self._workers > 1 and (self._pool or is_large or self._seconds >= SECONDS_ALONE):
            self._pool = self._pool or self._start()
            try:
                return self._hand_over(self._pool, piece)
            except BrokenProcessPool:
                raise _lost_worker() from None
        started = monotonic()
        done: Future[list[Result]] = Future()
        done.set_result(list(self._scanner.scan(piece)))
        self._seconds += monotonic() - started
        return done

    def results(self, future: Future[list[Result]], name: str) -> list[Result]:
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
        self._trays = [mmap(-1, _TRAY_SIZE) for _ in range(self.room() if can_fork else 0)]
        self._free_trays += range(len(self._trays))
        shared = (self._scanner, self._stopping, self._trays)
        return ProcessPoolExecutor(self._workers, context, _begin, shared)

    def _hand_over(self, pool: ProcessPoolExecutor, piece: Piece) -> Future[list[Result]]:
        if not isinstance(piece, Block) or len(piece.data) > _TRAY_SIZE or not self._free_trays:
            return pool.submit(_scan, piece)
        tray, size = self._free_trays.pop(), len(piece.data)
        self._trays[tray][:size] = piece.data
        future = pool.submit(_scan_tray, replace(piece, data=b""), tray, size)
        future.add_done_callback(lambda _: self._free_trays.append(tray))
        return future


def _lost_worker() -> CiteworthyError:
    return CiteworthyError("a worker was killed, perhaps for want of memory; try fewer --workers")


def _begin(scanner: Scanner, stopping: c_bool, trays: list[mmap]) -> None:
    global _scanner, _stopping, _trays
    _scanner, _stopping, _trays = scanner, stopping, trays
    # The collector would otherwise go through all the names again and again.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _scan_tray(block: Block, tray: int, size: int) -> list[Result]:
    return _scan(replace(block, data=_trays[tray][:size]))


def _scan(piece: Piece) -> list[Result]:
    return list(takewhile(lambda _: not _stopping.value, _scanner.scan(piece)))
