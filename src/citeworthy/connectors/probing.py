"""Probing a source before it is added: feed discovery and handle resolution."""

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors.articles import is_transient
from citeworthy.connectors.bluesky import look_up
from citeworthy.connectors.feeds import FeedCursor, FeedPoll, locate
from citeworthy.connectors.http.client import Client
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError
from citeworthy.model.sources import Health, Source

_TIMEOUT = 15.0


class Probed(Struct, frozen=True):
    """A source as it was found. One that could not be reached has a cursor and an error."""

    source: Source
    cursor: Struct | None = None
    health: Health = Health()


def probe(source: Source) -> Probed:
    """Find a site's feed, or turn Bluesky handles into the DIDs that outlast them."""
    with Client(timeout=_TIMEOUT) as client:
        if source.kind != "feed":
            return Probed(with_dids(client, source))
        try:
            address, _, feed = locate(client, source.address, source.address)
        except NetworkError as error:
            if not is_transient(error):
                raise InputError(f"cannot add it: {error}") from None
            due = wall_clock.now() + FeedPoll.first_retry
            health = Health(due, error.retry_at or 0.0, failures=1, error=str(error))
            return Probed(source, FeedCursor(searching=True), health)
    return Probed(replace(source, address=address, name=feed.title[:200] or source.name))


def with_dids(client: Client, source: Source) -> Source:
    """The source with its Bluesky handles, if it has any, resolved to DIDs."""
    options = source.options
    handles = [each.lower() for each in options.accounts if not each.startswith("did:")]
    if not handles:
        return source
    if not options.appview:
        raise InputError(
            "with a Jetstream of your own, give accounts as DIDs", hint="or give --appview"
        )
    profiles = look_up(client, options.appview, handles)
    dids = {account.handle.lower(): did for did, account in profiles.items()}
    if unknown := [handle for handle in handles if handle not in dids]:
        raise InputError(f"Bluesky knows no account {', '.join(unknown[:10])}")
    accounts = tuple(dict.fromkeys(dids.get(each.lower(), each) for each in options.accounts))
    return replace(source, options=replace(options, accounts=accounts))
