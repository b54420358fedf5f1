"""A dry run of a source, through the task that would follow it. Nothing is stored."""

from threading import Event

from msgspec.structs import replace

from citeworthy.connectors.addresses import without_secrets
from citeworthy.connectors.articles import ArticleFetcher
from citeworthy.connectors.feeds import FeedPoll
from citeworthy.connectors.http.client import Client
from citeworthy.connectors.probing import with_dids
from citeworthy.connectors.registry import tasks_for
from citeworthy.connectors.tasks import TaskContext
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import Document
from citeworthy.model.sources import Sampled, Source, SourceCheck


class _NothingStored:
    """The state of a source that has never been read."""

    def cursor(self, task: str) -> bytes:
        # For a feed, this makes the task find it from its site.
        return b'{"searching": true}'

    def document(self, id: str) -> Document | None:
        return None

    def recent_threads(self, most: int) -> dict[str, tuple[str, str]]:
        return {}

    def unchecked(self, before: float, most: int, *, matched: bool) -> list[str]:
        return []

    def authors_to_look_up(self, most: int) -> list[str]:
        return []


def dry_run(source: Source, limit: int) -> SourceCheck:
    """Up to `limit` documents, newest first. Raises InputError or NetworkError."""
    documents: dict[str, Document] = {}
    notice, address = "", source.address
    with Client() as client:
        context = TaskContext(
            client, ArticleFetcher(client), Event(), True, wall_clock.now(), limit
        )
        source = with_dids(client, source)
        task = tasks_for(source)[0](source, _NothingStored(), context)
        try:
            for batch in task.run():
                documents |= {e.id: e for e in batch.events if isinstance(e, Document)}
                notice, address = batch.notice or notice, batch.address or address
                if len(documents) >= limit and not isinstance(task, FeedPoll):
                    break
        except InputError:
            if not (documents and source.kind == "x"):
                raise
    name, explanations = source.name, {}
    if isinstance(task, FeedPoll):
        name, explanations = task.title[:200] or name, task.explanations
    wait = max(task.interval, task.rest_until - wall_clock.now())
    newest = sorted(documents.values(), key=lambda each: each.time)[::-1][:limit]
    return SourceCheck(
        source=without_secrets(replace(source, name=name, address=address)),
        every=None if source.kind == "bluesky" else round(wait / 60),
        notice=notice,
        documents=tuple(Sampled(d, explanations.get(d.id, "the post's own")) for d in newest),
    )
