"""Mastodon: statuses, streaming events and the activities of an account's archive.

A post's id is its `uri`, which is the same on every server. An author's is name@server.
"""

from collections.abc import MutableMapping
from datetime import datetime
from typing import TypeAlias
from urllib.parse import urlsplit

import msgspec

from citeworthy.formats.readers.markup import plain, web_link
from citeworthy.formats.readers.validation import (
    Json,
    distinct,
    language,
    reads,
    time_or_none,
    validate,
    with_card,
)
from citeworthy.model.records import Account, Deletion, Document, Event
from citeworthy.text.dates import parse_time

Known: TypeAlias = MutableMapping[str, tuple[str, str]]
"""The `uri` and thread of recent statuses, by the id that one server gave them.

Replies and deletions name a status only by that id. The oldest entries are dropped.
"""

MOST_KNOWN = 50_000

_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")


def is_public(post: Json) -> bool:
    """Whether anyone may see a status or an activity. Unlisted ones count as public."""
    if "account" in post:
        return post.get("visibility", "public") in ("public", "unlisted")
    audiences = (post.get("to"), post.get("cc"))
    return any(
        audience in _EVERYONE
        for each in audiences
        for audience in (each if isinstance(each, list) else [each])
    )


@reads("the status")
def status_events(status: Json, known: Known) -> list[Event]:
    """A status as a document; a boost as the original and a repost; a private one as nothing.

    Give a page's statuses oldest first, so that replies find their parents in `known`.
    """
    if not is_public(status):
        return []
    original = status.get("reblog")
    if not original:
        return [validate(_status(status, known))]
    if not is_public(original):
        return []
    boost = Document(
        id=status["uri"],
        time=parse_time(status["created_at"]),
        text="",
        author=_author(status["account"]),
        source="mastodon",
        account=account(status["account"]),
        repost_of=original["uri"],
    )
    _remember(known, str(status["id"]), boost.id, "")
    return [validate(_status(original, known)), validate(boost)]


@reads("the streaming event")
def stream_events(name: str, payload: str, known: Known) -> list[Event]:
    """What an event of the streaming API carries: a new status, an edit or a deletion."""
    if name in ("update", "status.update"):
        return status_events(msgspec.json.decode(payload), known)
    if name == "delete" and (found := known.get(payload.strip())):
        return [Deletion(found[0])]
    return []


@reads("the status")
def place(status: Json, known: Known) -> tuple[str, str]:
    """The status that this one answers, and its thread. Enters it in `known`."""
    reply_to, thread = "", status["uri"]
    if parent := status.get("in_reply_to_id"):
        # A parent that was never seen still makes this a reply, and its answers one thread.
        unseen = f"mastodon:{parent}"
        reply_to, thread = known.get(str(parent), (unseen, unseen))
    _remember(known, str(status["id"]), status["uri"], thread)
    return reply_to, thread


@reads("the account")
def account(profile: Json) -> Account:
    """An account of the API, or the `actor.json` of an archive."""
    fields = profile.get("fields")
    return validate(
        Account(
            name=profile.get("display_name") or profile.get("name") or "",
            handle=_author(profile),
            bio=plain(profile.get("note") or profile.get("summary") or "").text,
            joined=time_or_none(profile.get("created_at") or profile.get("published")),
            followers=_count(profile, "followers_count"),
            following=_count(profile, "following_count"),
            posts=_count(profile, "statuses_count"),
            verified=None if fields is None else any(each.get("verified_at") for each in fields),
        )
    )


@reads("the activity")
def activity_events(activity: Json, owner: Account | None, known: Known) -> list[Event]:
    """The public post or boost in one item of an archive's `outbox.json`."""
    if not is_public(activity) or activity["type"] not in ("Create", "Announce"):
        return []
    author = owner.handle if owner else account_id(activity["actor"])
    note, time = activity["object"], parse_time(activity["published"])
    if activity["type"] == "Create":
        return [validate(_note(note, time, author, owner, known))]
    original = note if isinstance(note, str) else note["id"]
    boost = Document(activity["id"], time, "", author=author, source="mastodon", repost_of=original)
    return [validate(boost)]


def account_id(url: str, name: str = "") -> str:
    """name@server, from the address of a profile. A mention carries no other stable id."""
    parts = urlsplit(url)
    name = name or parts.path.rstrip("/").rpartition("/")[2]
    return f"{name.lstrip('@').partition('@')[0]}@{parts.hostname}".lower()


def _author(profile: Json) -> str:
    name = profile.get("username") or profile.get("preferredUsername") or ""
    return account_id(profile.get("url") or profile.get("uri") or profile["id"], name)


def _count(values: Json, name: str) -> int | None:
    # Some servers send -1 for a count that its owner hides.
    count = values.get(name)
    return count if count is not None and count >= 0 else None


def _remember(known: Known, local_id: str, uri: str, thread: str) -> None:
    known[local_id] = (uri, thread)
    if len(known) > MOST_KNOWN:
        for oldest in list(known)[: MOST_KNOWN // 10]:
            del known[oldest]


def _text(warning: str | None, text: str) -> str:
    return f"{warning}\n\n{text}".strip() if warning else text


def _status(status: Json, known: Known) -> Document:
    text, links = plain(status.get("content") or "")
    mentions = status.get("mentions") or ()
    profiles = {each["url"] for each in mentions}
    card, quote = status.get("card") or {}, status.get("quote") or {}
    reply_to, thread = place(status, known)
    return Document(
        id=status["uri"],
        time=parse_time(status["created_at"]),
        edited=time_or_none(status.get("edited_at")),
        text=with_card(_text(status.get("spoiler_text"), text), card),
        url=web_link(status.get("url") or status["uri"]),
        author=_author(status["account"]),
        account=account(status["account"]),
        source="mastodon",
        lang=language(status.get("language")),
        links=distinct(
            link for link in links or [web_link(card.get("url") or "")] if link not in profiles
        ),
        tags=distinct(each["name"] for each in status.get("tags") or ()),
        mentioned=distinct(map(_author, mentions)),
        reply_to=reply_to,
        thread=thread,
        quote_of=(quote.get("quoted_status") or quote).get("uri") or "",
        likes=_count(status, "favourites_count"),
        reposts=_count(status, "reblogs_count"),
        replies=_count(status, "replies_count"),
    )


def _note(note: Json, time: datetime, author: str, owner: Account | None, known: Known) -> Document:
    text, links = plain(note.get("content") or "")
    tags, reply_to = note.get("tag") or (), note.get("inReplyTo") or ""
    thread = known.get(reply_to, ("", reply_to))[1] or note["id"]
    _remember(known, note["id"], note["id"], thread)
    return Document(
        id=note["id"],
        time=time,
        edited=time_or_none(note.get("updated")),
        text=_text(note.get("summary"), text),
        url=web_link(note.get("url") or note["id"]),
        author=author,
        account=owner,
        source="mastodon",
        lang=language(next(iter(note.get("contentMap") or ()), "")),
        links=links,
        tags=distinct(tag["name"].removeprefix("#") for tag in tags if tag["type"] == "Hashtag"),
        mentioned=distinct(
            account_id(tag["href"], tag.get("name", "")) for tag in tags if tag["type"] == "Mention"
        ),
        reply_to=reply_to,
        thread=thread,
        quote_of=note.get("quote") or note.get("quoteUri") or "",
        likes=_count(note.get("likes") or {}, "totalItems"),
        reposts=_count(note.get("shares") or {}, "totalItems"),
    )
