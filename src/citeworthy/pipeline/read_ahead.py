"""Preparing an import's batches before their transactions begin, on a second core if it pays."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from citeworthy.model.records import Document, Event
from citeworthy.model.storage import EXEMPLARS, IDF_TABLES
from citeworthy.pipeline.scan.cores import usable_cores
from citeworthy.store import Store

if TYPE_CHECKING:
    from citeworthy.pipeline.preparation import Preparer
    from citeworthy.pipeline.worker import Worker

Batch: TypeAlias = list[tuple[int, Event]]

FEWEST_FOR_WORKER = 400
"""A batch with so many new documents is taken as the sign of a long import."""
# Enough to keep the worker busy while a batch is written.
_BATCHES_AHEAD = 2


class ReadAhead:
    """Prepares one import's batches. `preparer` is called only if they hold new documents."""

    def __init__(self, store: Store, preparer: Callable[[], "Preparer"]) -> None:
        self._store = store
        self._preparer = preparer
        self._worker: Worker | None = None
        self._waiting: deque[tuple[Batch, list[Document], list[Future[bytes]]]] = deque()

    def prepared(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, each once the preparer expects its documents."""
        unread = iter(batches)
        while True:
            try:
                batch = next(unread, None)
            except Exception:
                # What was read before a file broke off is still imported.
                yield from self._finish()
                raise
            if batch is None:
                break
            self._begin(batch)
            yield from self._finish(leaving=_BATCHES_AHEAD if self._worker else 0)
        yield from self._finish()

    def close(self) -> None:
        """End the worker."""
        if self._worker:
            self._worker.close()

    def _begin(self, batch: Batch) -> None:
        documents = [each for _, each in batch if isinstance(each, Document) and not each.deleted]
        with self._store.database.reading():
            # A document whose id is taken is mostly a repeat, which needs no work.
            taken = self._store.documents.known([document.id for document in documents])
            documents = [document for document in documents if document.id not in taken]
            compare = self._store.history.is_empty(EXEMPLARS)
        if not self._worker and len(documents) >= FEWEST_FOR_WORKER and usable_cores() > 1:
            # Where no process can be started, this one does all the work.
            with suppress(OSError):
                self._worker = self._start()
        asked = self._worker.submit(documents, compare=compare) if self._worker else []
        self._waiting.append((batch, documents, asked))

    def _start(self) -> "Worker":
        # Imported late: it needs NumPy.
        from citeworthy.pipeline.worker import Worker

        with self._store.database.reading():
            idf = {table: self._store.history.entries(table) for table in IDF_TABLES}
        return Worker(self._preparer().targets, idf)

    def _finish(self, leaving: int = 0) -> Iterator[Batch]:
        while len(self._waiting) > leaving:
            batch, documents, asked = self._waiting.popleft()
            if documents:
                self._expect(documents, asked)
            yield batch

    def _expect(self, documents: list[Document], asked: list[Future[bytes]]) -> None:
        preparer, answers = self._preparer(), []
        if self._worker:
            # The engine's libraries load while the worker starts.
            for module in ("citeworthy.pipeline.engine", "lightgbm"):
                import_module(module)
            answers = self._worker.result(asked)
        preparer.expect(documents, answers or preparer.ahead(documents))
