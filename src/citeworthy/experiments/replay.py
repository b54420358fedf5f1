"""Replay: a dataset imported into a temporary workspace, so that it runs what the product runs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.model.batching import BATCH_SIZE
from citeworthy.model.errors import OnProblem, refuse
from citeworthy.model.records import Assessment
from citeworthy.pipeline.importing import feed_dataset
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.store import Database, Store

if TYPE_CHECKING:
    from citeworthy.ranking.methods import Method

# A workspace distrusts dates after tomorrow. A replay must not depend on the day it is run.
HORIZON = datetime(2200, 1, 1, tzinfo=UTC).timestamp()


def replay(
    folder: AnyPath,
    *,
    method: "str | Method" = "default",
    batch_size: int = BATCH_SIZE,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> Iterator[Assessment]:
    """Each candidate from the dataset's `test_from` on, as it was graded at its arrival."""
    # Imported late: LightGBM takes a while to load.
    from citeworthy.experiments.methods import method_named

    method = method_named(method) if isinstance(method, str) else method
    dataset = Dataset(folder)
    with temporary_store(dataset) as store:
        intake = Intake(store, on_progress, method=method, horizon=HORIZON, batch_size=batch_size)
        feed_dataset(intake, dataset, on_problem)
        with store.database.reading():
            yield from store.assessments.since(dataset.test_from.timestamp())


@contextmanager
def temporary_store(dataset: Dataset) -> Iterator[Store]:
    """An empty store with the dataset's settings."""
    with closing(Database(None)) as database:
        store = Store(database)
        with database.writing():
            store.change_settings(dataset.settings)
        yield store
