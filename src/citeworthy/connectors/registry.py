"""Which tasks follow each kind of source."""

from citeworthy.connectors import bluesky, feeds, mastodon, x
from citeworthy.connectors.tasks import Task
from citeworthy.model.sources import Source


def tasks_for(source: Source) -> list[type[Task]]:
    """The task that reads the source's posts, then any that maintain them."""
    if source.kind == "bluesky":
        return [bluesky.Jetstream, *[bluesky.Authors] * bool(source.options.appview)]
    if source.kind == "mastodon":
        return [mastodon.Timeline, mastodon.Rereading]
    return [x.Search if source.kind == "x" else feeds.FeedPoll]
