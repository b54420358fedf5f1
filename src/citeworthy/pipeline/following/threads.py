"""Running a task in its own thread, so that a slow or failing source holds up no other."""

from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import TypeAlias

from citeworthy.connectors.tasks import Batch, Task

Report: TypeAlias = tuple["TaskThread", Batch | Exception | None]
"""A batch to commit, or the end of a run: with its error, if it failed."""


class TaskThread:
    """Reports each batch, then waits until it is committed, which bounds memory."""

    def __init__(self, task: Task, reports: "SimpleQueue[Report]") -> None:
        self.task = task
        self._reports = reports
        self._committed = Semaphore(0)
        # A daemon, since a request that hangs cannot be interrupted and must not delay the exit.
        Thread(target=self._work, name=f"source {task.source.id}", daemon=True).start()

    @property
    def is_cancelled(self) -> bool:
        """Whether what it still reports is to be ignored."""
        return self.task.context.stop.is_set()

    def acknowledge(self) -> None:
        """Let the task go on: its last batch is committed."""
        self._committed.release()

    def cancel(self) -> None:
        """End it. The next run starts from the stored cursor, so nothing is lost."""
        self.task.context.stop.set()
        self._committed.release()

    def _work(self) -> None:
        try:
            for batch in self.task.run():
                self._reports.put((self, batch))
                self._committed.acquire()
                if self.is_cancelled:
                    return
        except Exception as error:
            self._reports.put((self, error))
        else:
            self._reports.put((self, None))
