"""Replay for the task of forming stories."""

from collections.abc import Iterator

from msgspec.structs import replace

from citeworthy.batching import BATCH_SIZE
from citeworthy.errors import OnProblem, refuse
from citeworthy.evaluation.replay import HORIZON, temporary_store
from citeworthy.intake import Intake, OnProgress
from citeworthy.intake.files import feed_dataset
from citeworthy.records import Record
from citeworthy.sources.datasets import Dataset
from citeworthy.sources.files import AnyPath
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
