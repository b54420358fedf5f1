"""A second process that prepares documents while the first one grades and stores.

It is a plain subprocess. A fork is unsafe beside the desk's threads, and multiprocessing's other
ways would run the main script of a program that uses this library a second time.
"""

import gc
import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

import msgspec
import numpy as np

from citeworthy.model.batching import batches
from citeworthy.model.records import Document, Target
from citeworthy.model.storage import Entries
from citeworthy.pipeline.comparing_ahead import AheadComparer
from citeworthy.pipeline.preparation import Prepared, Preparer

_LENGTH_BYTES = 8
# Each time that a pipe fills, the thread that empties it must wait for the interpreter.
_PIPE_SIZE = 2**20


class Worker:
    """The calling side. The process ends when its input closes, so also if the caller is killed."""

    def __init__(self, targets: Sequence[Target], idf: Entries) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_SIZE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        # A thread waits on the pipes, so that the caller need not.
        self._courier = ThreadPoolExecutor(1)
        self._queue([msgspec.msgpack.encode((targets, idf))])

    def submit(self, documents: Sequence[Document], *, compare: bool) -> list[Future[bytes]]:
        """Ask for the next documents to be prepared, and perhaps compared with the entities."""
        # In parts, since an import's batches grow and the worker's memory need not.
        return self._queue(msgspec.json.encode((part, compare)) for part in batches(documents))

    def result(self, asked: list[Future[bytes]]) -> list[Prepared]:
        """Wait for the answers, and empty `asked`. There are none if the process has died."""
        prepared = []
        try:
            while asked:
                prepared += _decode(asked.pop(0).result())
        except (OSError, EOFError):
            return []
        return prepared

    def close(self) -> None:
        """End the process at once."""
        self._process.kill()
        self._courier.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:
            pass

    def _queue(self, messages: Iterable[bytes]) -> list[Future[bytes]]:
        try:
            return [self._courier.submit(self._ask, message) for message in messages]
        except RuntimeError:
            # Executors take no more work once the main thread has ended, but this one goes on.
            return []

    def _ask(self, message: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        _send(self._process.stdin, message)
        return _receive(self._process.stdout)


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """The first message has the targets and the IDF, and each later one a batch of documents."""
    targets, idf = msgspec.msgpack.decode(_receive(requests), type=tuple[list[Target], Entries])
    preparer, comparer = Preparer(targets), AheadComparer(targets, idf)
    _send(answers, b"")
    while True:
        documents, compare = msgspec.json.decode(
            _receive(requests), type=tuple[list[Document], bool]
        )
        prepared = preparer.ahead(documents, comparer if compare else None)
        _send(answers, msgspec.msgpack.encode(prepared, enc_hook=_from_array))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    head = pipe.read(_LENGTH_BYTES)
    message = pipe.read(int.from_bytes(head))
    if len(head) + len(message) < _LENGTH_BYTES + int.from_bytes(head):
        raise EOFError
    return message


def _from_array(array: Any) -> tuple[str, bytes]:
    return array.dtype.char, array.tobytes()


def _to_array(_: type, encoded: Any) -> Any:
    return np.frombuffer(encoded[1], encoded[0])


_decode = msgspec.msgpack.Decoder(list[Prepared], dec_hook=_to_array).decode

if __name__ == "__main__":
    # Ctrl-C reaches both processes, and the first one ends this.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The collector would otherwise go through all the names again and again.
    gc.set_threshold(100_000)
    with suppress(EOFError):
        _serve(sys.stdin.buffer, sys.stdout.buffer)
