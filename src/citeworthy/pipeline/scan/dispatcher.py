"""Sends pieces to workers, and returns their results in the order of the input."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Protocol

from citeworthy.pipeline.scan.checkpoint import Checkpoint
from citeworthy.pipeline.scan.inputs import ScanInput
from citeworthy.pipeline.scan.pieces import Piece, Result

_SECONDS_BETWEEN_CHECKS = 5


class Workers(Protocol):
    """Cores or a cluster."""

    def room(self) -> int:
        """How many pieces to have under way. Raises CiteworthyError if none can be."""

    def submit(self, piece: Piece) -> Future[list[Result]]:
        """Begin a piece."""

    def results(self, future: Future[list[Result]], name: str) -> list[Result]:
        """What a piece of the named file gave."""

    def close(self) -> None:
        """Stop."""


@dataclass
class _File:
    listed: ScanInput
    number: int
    # One more until all of its pieces are dealt out.
    pieces_out: int = 1
    was_read: bool = False
    unfinished: bool = False


@dataclass
class _Turn:
    """A piece's place in the output. With no piece, that of a file that an earlier run finished."""

    file: _File
    piece: int | None
    ready: bool = False


class Dispatcher:
    """Results go to the checkpoint at once, so a slow file holds up no worker and no memory."""

    def __init__(
        self, workers: Workers, checkpoint: Checkpoint, on_read: Callable[[int], None]
    ) -> None:
        self.reused = 0
        self._workers, self._checkpoint, self._on_read = workers, checkpoint, on_read
        self._turns: deque[_Turn] = deque()
        self._under_way: dict[Future[list[Result]], _Turn] = {}

    def deal(
        self,
        files: Iterable[tuple[ScanInput, str | None]],
        pieces_of: Callable[[ScanInput], Iterable[Piece | Result]],
    ) -> Iterator[tuple[ScanInput, Result]]:
        """The results of files, which come with their fingerprints."""
        for place, (listed, fingerprint) in enumerate(files):
            number, is_finished = self._checkpoint.enter(fingerprint, place)
            file = _File(listed, number)
            if is_finished:
                self.reused += 1
                self._turns.append(_Turn(file, None, ready=True))
                continue
            for index, piece in enumerate(pieces_of(listed)):
                self._begin(_Turn(file, index), piece)
                yield from self._due(at_end=False)
            self._release(file)
        while self._turns:
            yield from self._due(at_end=True)

    def _begin(self, turn: _Turn, piece: Piece | Result) -> None:
        self._turns.append(turn)
        turn.file.pieces_out += 1
        if isinstance(piece, Result):
            self._record(turn, [piece])
        else:
            self._under_way[self._workers.submit(piece)] = turn

    def _due(self, *, at_end: bool) -> Iterator[tuple[ScanInput, Result]]:
        """Wait for room, or at the end for any piece, and give the results whose turn it is."""
        if self._under_way and (at_end or len(self._under_way) >= self._workers.room()):
            while not wait(self._under_way, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
                # Workers may have joined, or the cluster may be gone.
                if self._workers.room() > len(self._under_way) and not at_end:
                    break
        for future in [each for each in self._under_way if each.done()]:
            turn = self._under_way.pop(future)
            self._record(turn, self._workers.results(future, turn.file.listed.name))
        while self._turns and self._turns[0].ready:
            turn = self._turns.popleft()
            for result in self._checkpoint.take(turn.file.number, turn.piece):
                yield turn.file.listed, result

    def _record(self, turn: _Turn, results: list[Result]) -> None:
        self._checkpoint.add(turn.file.number, turn.piece or 0, results)
        turn.ready = True
        turn.file.was_read |= any(each.opened and not each.failure for each in results)
        turn.file.unfinished |= any(each.unfinished for each in results)
        self._release(turn.file)
        self._on_read(sum(result.read for result in results))

    def _release(self, file: _File) -> None:
        file.pieces_out -= 1
        if not file.pieces_out and file.was_read and not file.unfinished:
            self._checkpoint.finish(file.number)
