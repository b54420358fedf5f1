"""The connector interface: a task reads from the network and yields batches to be stored."""

from collections.abc import Iterator, Mapping, Sequence
from threading import Event as Flag
from typing import ClassVar, Protocol, TypeAlias

from msgspec import Struct

from citeworthy.connectors.articles import ArticleFetcher
from citeworthy.connectors.http.client import Client
from citeworthy.model.errors import CiteworthyError
from citeworthy.model.records import HOUR, Account, Document, Event, Follow, Like
from citeworthy.model.sources import Source

Edge: TypeAlias = tuple[str, Follow | Like | None]
"""The service's key for a follow or a like, with that record, or None if it was withdrawn."""


class FollowList(Struct, frozen=True):
    """Every account that `follower` followed at a Unix time."""

    follower: str
    followees: Sequence[str]
    time: float


class Batch(Struct, frozen=True, kw_only=True):
    """What is stored in one transaction.

    `keys` maps document ids to the service's own keys; `gone` and `checked` list such keys.
    `healthy` records a success while the task goes on. A `notice` of None leaves the last one.
    `address` is where a feed was found or has moved, and `title` what a found one calls itself.
    """

    events: Sequence[Event] = ()
    edges: Sequence[Edge] = ()
    follow_list: FollowList | None = None
    cursor: Struct | None = None
    keys: Mapping[str, str] = {}
    gone: Sequence[str] = ()
    checked: Sequence[str] = ()
    accounts: Mapping[str, Account | None] = {}
    address: str = ""
    title: str = ""
    notice: str | None = None
    healthy: bool = False


class StoredSource(Protocol):
    """What the workspace holds of one source. A task may read it only in its constructor."""

    def cursor(self, task: str) -> bytes:
        """The task's saved position, as a JSON object."""

    def document(self, id: str) -> Document | None:
        """The stored version of one of the source's documents."""

    def recent_threads(self, most: int) -> dict[str, tuple[str, str]]:
        """The id and thread of the latest documents, by the service's key, oldest first."""

    def unchecked(self, before: float, most: int, *, matched: bool) -> list[str]:
        """The keys of posts last checked before a time; if `matched`, only of candidates."""

    def authors_to_look_up(self, most: int) -> list[str]:
        """The authors of recent candidates whose profiles are missing or old, best first."""


class TaskContext(Struct, frozen=True):
    """What a task needs for one run. With `once`, it catches up and ends.

    `started` is when the follower began or, without `once`, when this run did. A `limit` asks for
    only so many of the newest documents, where fewer save requests.
    """

    client: Client
    articles: ArticleFetcher
    stop: Flag
    once: bool
    started: float
    limit: int = 0


class GoneError(CiteworthyError):
    """The source says that it has ended for good, so it is paused."""


class Task:
    """One run of a connector. It is constructed in a read transaction, then runs in a thread.

    It may change `interval`, the seconds until its next run, and `rest_until`, the Unix time
    before which not even `--once` starts one.
    """

    name: ClassVar[str] = "posts"
    first_retry: ClassVar[float] = 60.0
    longest_retry: ClassVar[float] = HOUR
    interval = HOUR
    rest_until = 0.0

    def __init__(self, source: Source, stored: StoredSource, context: TaskContext) -> None:
        self.source = source
        self.options = source.options
        self.context = context
        if source.options.every and self.name == Task.name:
            self.interval = 60 * source.options.every

    def run(self) -> Iterator[Batch]:
        """Yield batches, each committed before the next is asked for. Raises on failure."""
        raise NotImplementedError
