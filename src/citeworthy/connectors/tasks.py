"""What every connector is: a task that goes to the network and hands back batches."""

from collections.abc import Iterator, Mapping, Sequence
from threading import Event as Flag
from typing import ClassVar, TypeAlias

from msgspec import Struct

from citeworthy.connectors.articles import Articles
from citeworthy.connectors.http.client import Client
from citeworthy.model.errors import CiteworthyError
from citeworthy.model.records import HOUR, Account, Event, Follow, Like
from citeworthy.model.sources import Source
from citeworthy.store import Store

Edge: TypeAlias = tuple[str, Follow | Like | None]
"""The service's own name for a follow or a like, and that, or None if it was taken back."""


class Circle(Struct, frozen=True):
    """All whom an account followed at a Unix time."""

    follower: str
    followees: Sequence[str]
    time: float


class Batch(Struct, frozen=True, kw_only=True):
    """All that goes into one transaction.

    `keys` has the service's own name for documents, by id; `gone` and `checked` list such keys.
    `healthy` counts as a success while the task goes on. A `notice` of None leaves the last one.
    """

    events: Sequence[Event] = ()
    edges: Sequence[Edge] = ()
    circle: Circle | None = None
    cursor: Struct | None = None
    keys: Mapping[str, str] = {}
    gone: Sequence[str] = ()
    checked: Sequence[str] = ()
    accounts: Mapping[str, Account | None] = {}
    address: str = ""
    notice: str | None = None
    healthy: bool = False


class TaskContext(Struct, frozen=True):
    """What a task is lent for one run. With `once`, it catches up and ends.

    `started` is when the follower began, or without `once`, when this run did.
    """

    client: Client
    articles: Articles
    stop: Flag
    once: bool
    started: float


class GoneError(CiteworthyError):
    """The source says that it has ended for good, so it is paused."""


class Task:
    """One run of a job. It is made in a reading transaction, and then runs without the store.

    It may change `interval`, the seconds until its next run, and `rest_until`, the Unix time
    before which not even `--once` starts one.
    """

    name: ClassVar[str] = "posts"
    first_retry: ClassVar[float] = 60.0
    longest_retry: ClassVar[float] = HOUR
    interval = HOUR
    rest_until = 0.0

    def __init__(self, source: Source, cursor: bytes, store: Store, context: TaskContext) -> None:
        self.source = source
        self.options = source.options
        self.context = context
        if source.options.every and self.name == Task.name:
            self.interval = 60 * source.options.every

    def run(self) -> Iterator[Batch]:
        """Each batch is committed before the next is asked for. Failing is raising."""
        raise NotImplementedError
