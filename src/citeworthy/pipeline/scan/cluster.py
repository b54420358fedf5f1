"""Workers on a Dask cluster."""

import zlib
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from functools import lru_cache
from importlib.metadata import version
from time import monotonic
from typing import Any

import msgspec

from citeworthy.model.errors import CiteworthyError, InputError, needing_extra
from citeworthy.pipeline.scan.pieces import Job, Piece, Result, Scanner

_SECONDS_BETWEEN_COUNTS = 10


class Cluster:
    """The scheduler gives a lost worker's pieces to another."""

    def __init__(self, job: Job, address: str, on_note: Callable[[str], None]) -> None:
        with needing_extra("cluster", "--scheduler"):
            from distributed import Client
        connect: Callable[..., Any] = Client
        try:
            self._client = connect(address, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._address = address
        self._release = job.release
        # Sent with each piece, so that any worker can take any piece, even one that joins late.
        self._job = zlib.compress(msgspec.msgpack.encode(job))
        self._executor: Executor = self._client.get_executor(pure=False)
        self._count_threads()
        if not self._threads:
            on_note(f"waiting for workers to join {address}")

    def room(self) -> int:
        """How many pieces to have under way."""
        if self._client.status != "running":
            raise self._lost()
        if monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            self._count_threads()
        return 2 * max(self._threads, 1)

    def submit(self, piece: Piece) -> Future[list[Result]]:
        """Begin a piece."""
        self.room()
        return self._executor.submit(scan_piece, self._release, self._job, piece)

    def results(self, future: Future[list[Result]], name: str) -> list[Result]:
        """What a piece of the named file gave."""
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            failure = f"cannot read {name}: each worker that tried it died"
            return [Result(failure=failure, unfinished=True)]
        except (CancelledError, OSError):
            raise self._lost() from None
        except CiteworthyError:
            raise
        except Exception as error:
            raise CiteworthyError(
                f"a worker failed with {error!r}: each needs Citeworthy {self._release} installed"
            ) from None

    def close(self) -> None:
        """Leave the cluster, which drops what is under way and goes on running."""
        self._client.close()

    def _count_threads(self) -> None:
        try:
            self._threads: int = sum(self._client.nthreads().values())
        except (OSError, AttributeError):  # A client that was closed has no scheduler.
            raise self._lost() from None
        self._counted = monotonic()

    def _lost(self) -> CiteworthyError:
        return CiteworthyError(f"lost the scheduler at {self._address}")


def scan_piece(release: str, job: bytes, piece: Piece) -> list[Result]:
    """The task that workers run."""
    return list(_scanner(release, job).scan(piece))


@lru_cache(maxsize=2)
def _scanner(release: str, job: bytes) -> Scanner:
    if (installed := version("citeworthy")) != release:
        raise CiteworthyError(f"a worker has Citeworthy {installed}, and this machine {release}")
    return Scanner(msgspec.msgpack.decode(zlib.decompress(job), type=Job))
