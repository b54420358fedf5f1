"""Replay for the task of forming stories."""

from collections.abc import Iterator

from msgspec.structs import replace

from citeworthy.experiments.replay import HORIZON, temporary_store
from citeworthy.formats.datasets import Dataset
from citeworthy.formats.files import AnyPath
from citeworthy.model.batching import BATCH_SIZE
from citeworthy.model.errors import OnProblem, refuse
from citeworthy.model.records import Record
from citeworthy.pipeline.importing import feed_dataset
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.store.stories import StoredStories


class Membership(Record, frozen=True):
    """The story that an article joined on arrival, or opened."""

    document: str
    story: str


def replay_stories(
    folder: AnyPath,
    *,
    batch_size: int = BATCH_SIZE,
    on_problem: OnProblem = refuse,
    on_progress: OnProgress | None = None,
) -> Iterator[Membership]:
    """Each article from the dataset's `test_from` on, with its story."""
    dataset = Dataset(folder)
    dataset.settings = replace(dataset.settings, form_stories=True)
    with temporary_store(dataset) as store:
        intake = Intake(store, on_progress, horizon=HORIZON, batch_size=batch_size)
        feed_dataset(intake, dataset, on_problem)
        with store.database.reading():
            stored = StoredStories(store.database.connection)
            for document, story in stored.joined_since(dataset.test_from.timestamp()):
                yield Membership(document, story)
