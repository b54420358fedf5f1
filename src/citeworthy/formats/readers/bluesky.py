"""Bluesky: Jetstream events of either dialect, and replies of the API.

A post's id is its at:// address, and an author's is the DID.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.formats.readers.validation import (
    Json,
    distinct,
    language,
    reads,
    time_or_none,
    validate,
    with_card,
)
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import Account, Deletion, Document, Event, Follow, Like
from citeworthy.text.urls import is_web_url, urls_in

POST = "app.bsky.feed.post"
REPOST = "app.bsky.feed.repost"
LIKE = "app.bsky.feed.like"
FOLLOW = "app.bsky.graph.follow"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_TOLERABLE_SKEW = timedelta(minutes=2)
# The relay's troubles with an account's host, which are no wish of the author's.
_PASSING_STATES = ("throttled", "desynchronized")


class Position(Struct, frozen=True):
    """Where an event stands in the stream: in Unix microseconds, and by number if it has one."""

    time_us: int
    seq: int | None


@reads("the Jetstream event")
def jetstream_position(frame: Json) -> Position | None:
    """None for a frame that is no event, such as a notice or an error."""
    body = frame.get("payload", frame)
    if "time_us" in body:
        return Position(int(body["time_us"]), body.get("cursor"))
    if "seq" in body and (time := time_or_none(body.get("time"))):
        return Position((time - _EPOCH) // _MICROSECOND, int(body["seq"]))
    return None


@reads("the Jetstream event")
def jetstream_events(frame: Json) -> list[Event]:
    """The post, repost, like, follow or deletion in a frame; nothing for other frames."""
    body = frame.get("payload", frame)
    kind = body.get("kind") or body.get("$type", "").rpartition("#")[2]
    if kind not in ("commit", "account"):
        return []
    position = jetstream_position(frame)
    seen = _EPOCH + position.time_us * _MICROSECOND if position else wall_clock.utc()
    did, details = body["did"], body.get(kind, body)
    if kind == "account":
        is_gone = details["active"] is False and details.get("status") not in _PASSING_STATES
        return [validate(Deletion(author=did, time=seen))] if is_gone else []
    collection = details["collection"]
    uri = f"at://{did}/{collection}/{details['rkey']}"
    if details["operation"] == "delete":
        return [validate(Deletion(uri, time=seen))] if collection in (POST, REPOST) else []
    event = _record(uri, details["record"], seen)
    if isinstance(event, Document) and details["operation"] == "update":
        event = replace(event, edited=seen)
    return [validate(event)] if event else []


@reads("the Bluesky reply")
def reply_events(reply: Json) -> list[Event]:
    """The posts, reposts, follows or likes in a reply of the API, or in one item of a reply."""
    return [validate(event) for event in _viewed(reply)]


@reads("the Bluesky profile")
def account(profile: Json) -> Account:
    """A profile of any of the API's three levels of detail."""
    labels = [label.get("val") for label in profile.get("labels") or () if not label.get("neg")]
    verification = profile.get("verification")
    return validate(
        Account(
            name=profile.get("displayName") or "",
            handle=profile.get("handle") or "",
            bio=profile.get("description") or "",
            joined=time_or_none(profile.get("createdAt")),
            followers=profile.get("followersCount"),
            following=profile.get("followsCount"),
            posts=profile.get("postsCount"),
            verified=verification.get("verifiedStatus") == "valid" if verification else None,
            members_only="!no-unauthenticated" in labels,
        )
    )


def _viewed(view: Json) -> Iterator[Event]:
    if "record" in view and "author" in view:
        yield _viewed_post(view)
        return
    if "value" in view and "uri" in view:
        yield from filter(None, [_record(view["uri"], view["value"], wall_clock.utc())])
        return
    for each in view.get("follows", ()):
        yield Follow(view["subject"]["did"], each["did"])
    for each in view.get("followers", ()):
        yield Follow(each["did"], view["subject"]["did"])
    for each in view.get("likes", ()):
        yield Like(each["actor"]["did"], view["uri"], time_or_none(each.get("createdAt")))
    for key in ("thread", "parent", "post", "replies", "feed", "posts", "records"):
        inner = view.get(key) or []
        for each in inner if isinstance(inner, list) else [inner]:
            yield from _viewed(each)
    reason = view.get("reason") or {}
    if "by" in reason and (time := time_or_none(reason.get("indexedAt"))):
        did, original = reason["by"]["did"], view["post"]["uri"]
        uri = reason.get("uri") or f"{original}#reposted-by-{did}"
        yield replace(_repost(uri, did, original, time), account=account(reason["by"]))


def _viewed_post(view: Json) -> Document:
    seen = time_or_none(view.get("indexedAt")) or wall_clock.utc()
    return replace(
        _post(view["uri"], view["record"], seen),
        account=account(view["author"]),
        likes=_count(view.get("likeCount")),
        reposts=_count(view.get("repostCount")),
        replies=_count(view.get("replyCount")),
    )


def _count(value: Any) -> int | None:
    return None if value is None else max(0, int(value))


def _record(uri: str, record: Json, seen: datetime) -> Event | None:
    _, _, did, collection, _ = uri.split("/", 4)
    if collection == POST:
        return _post(uri, record, seen)
    if collection == REPOST:
        return _repost(uri, did, record["subject"]["uri"], _time(record, seen))
    if collection == LIKE:
        return Like(did, record["subject"]["uri"], _time(record, seen))
    return Follow(did, record["subject"], _time(record, seen)) if collection == FOLLOW else None


def _time(record: Json, seen: datetime) -> datetime:
    """The author's device sets `createdAt`, and no post is younger than its first sight."""
    claimed = time_or_none(record.get("createdAt"))
    return claimed if claimed and claimed - seen <= _TOLERABLE_SKEW else seen


def _repost(uri: str, did: str, original: str, time: datetime) -> Document:
    return Document(uri, time, "", author=did, source="bluesky", repost_of=original)


def _post(uri: str, record: Json, seen: datetime) -> Document:
    _, _, did, _, key = uri.split("/", 4)
    text = record.get("text") or ""
    # Clients write wrong offsets, so only a facet's own value is used.
    features = [each for facet in record.get("facets") or () for each in facet.get("features", ())]
    embed, reply = record.get("embed") or {}, record.get("reply") or {}
    # Other apps embed what they like under the same names.
    media = embed["media"] if embed.get("$type") == "app.bsky.embed.recordWithMedia" else embed
    card = media.get("external") or {}
    quoted = embed.get("record") or {}
    quote_of = quoted.get("record", quoted).get("uri", "")
    links = [each["uri"] for each in features if "uri" in each] or urls_in(text)
    return Document(
        id=uri,
        time=_time(record, seen),
        text=with_card(text, card),
        url=f"https://bsky.app/profile/{did}/post/{key}",
        author=did,
        source="bluesky",
        lang=language((record.get("langs") or [""])[0]),
        links=distinct(link for link in [*links, card.get("uri", "")] if is_web_url(link)),
        tags=distinct(
            tag.removeprefix("#")
            for tag in [*(each.get("tag", "") for each in features), *(record.get("tags") or ())]
        ),
        mentioned=distinct(each.get("did") for each in features),
        reply_to=reply["parent"]["uri"] if reply else "",
        thread=reply["root"]["uri"] if reply else uri,
        quote_of=quote_of if f"/{POST}/" in quote_of else "",
    )
