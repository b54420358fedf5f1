"""The archives that X and Mastodon give a user of their own account."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from citeworthy.formats.jsonl import spread_values
from citeworthy.formats.readers import mastodon, x
from citeworthy.formats.readers.social import NOT_PUBLIC, events_at
from citeworthy.formats.readers.validation import Json, reads, time_or_none, validate
from citeworthy.formats.reading import File, Numbered, Reading, UnrecognisedError, ignore
from citeworthy.formats.streams import Input
from citeworthy.model.errors import OnProblem
from citeworthy.model.records import Account, Event, Follow, Like

UNNAMED_OWNER = "archive-owner"

_X_TABLE = re.compile(r"\s*window\.YTD\.(\w+)\.part\d+\s*=\s*")
# Copies that people made for other tools lack that opening.
_X_ITEM = re.compile(r'\s*\[\s*\{\s*"(tweet|like|following|follower)"\s*:\s*\{')
_X_HOLDS = {
    **dict.fromkeys(("tweet", "tweets"), "documents"),
    **dict.fromkeys(("following", "follower"), "follows"),
    "like": "likes",
}
_X_PRIVATE = ("direct_messages", "direct_messages_group", "twitter_circle_tweet")
_COLLECTION = re.compile(r'"orderedItems"\s*:\s*(?=\[)')


def personal_file(source: Input, head: str, reading: Reading) -> File | None:
    """The file, if it is a part of such an archive."""
    if table := _X_TABLE.match(head):
        return _x_file(source, table[1], reading)
    if item := _X_ITEM.match(head):
        is_gone = re.search("deleted|circle|header", source.base_name)
        return _x_file(source, source.base_name if is_gone else item[1], reading)
    if (
        head.lstrip().startswith("{")
        and '"@context"' in head
        and (items := _COLLECTION.search(head))
    ):
        return _mastodon_file(source, head, items.end(), reading)
    return None


def _x_file(source: Input, table: str, reading: Reading) -> File:
    if table in _X_PRIVATE:
        items = (each for _, item in _x_items(source, ignore) for each in item.get("messages", [0]))
        reading.left_out[NOT_PUBLIC] += sum(1 for _ in items)
    if table not in _X_HOLDS:
        raise UnrecognisedError(f"{source.name} is a part of an X archive with no public posts")

    def read() -> Numbered:
        archive = _XArchive(source, with_posts=_X_HOLDS[table] == "documents")
        if archive.author == UNNAMED_OWNER:
            note = f"the X archive has no account.js, so its owner is called {UNNAMED_OWNER!r}"
            reading.warnings += [note] * (note not in reading.warnings)
        source.last_pass()
        for line, item in _x_items(source, reading.on_problem):
            yield from events_at(source, line, reading, archive.events, table, item)

    return File(source, (_X_HOLDS[table],), read)


def _x_items(source: Input | None, on_problem: OnProblem) -> Iterator[tuple[int, Json]]:
    """Each item without the one key that newer archives wrap it in."""
    if source is None:
        return
    for line, item in spread_values(source, on_problem):
        inner = next(iter(item.values())) if isinstance(item, dict) and len(item) == 1 else item
        yield line, inner if isinstance(inner, dict) else {}


class _XArchive:
    """What the other files of an archive, and its other posts, tell of an item."""

    def __init__(self, source: Input, *, with_posts: bool) -> None:
        _, owner = next(_x_items(source.beside("account.js"), ignore), (0, {}))
        self.author = str(owner.get("accountId", UNNAMED_OWNER))
        self._owner = Account(
            name=str(owner.get("accountDisplayName", "")),
            handle=str(owner.get("username", "")),
            joined=time_or_none(owner.get("createdAt")),
        )
        self._threads: dict[str, str] = {}
        self._long_texts: dict[Any, Any] = {}
        if with_posts:
            posts = (post for _, post in _x_items(source, ignore))
            parents = {str(p.get("id_str")): p.get("in_reply_to_status_id_str") for p in posts}
            for id in sorted(parents, key=lambda id: (len(id), id)):
                if parent := str(parents[id] or ""):
                    self._threads[id] = self._threads.get(parent, parent)
            # A long post is cut short in tweets.js, and only its time leads to the whole text.
            for _, note in _x_items(source.beside("note-tweet.js"), ignore):
                self._long_texts[time_or_none(note.get("createdAt"))] = note.get("core")

    @reads("the item")
    def events(self, table: str, item: Json) -> list[Event]:
        """The post, like or follow in an item of a table."""
        if table == "like":
            return [validate(Like(self.author, item["tweetId"]))]
        if table == "following":
            return [validate(Follow(self.author, item["accountId"]))]
        if table == "follower":
            return [validate(Follow(item["accountId"], self.author))]
        post = x.archived_post(item, self.author, self._owner if self._owner.handle else None)
        whole = (self._long_texts.get(post.time) or {}).get("text", "")
        text = whole if "…" in post.text and whole else post.text
        return [validate(replace(post, text=text, thread=self._threads.get(post.id, post.thread)))]


def _mastodon_file(source: Input, head: str, start: int, reading: Reading) -> File:
    is_likes = "likes.json" in head[:start]
    if not is_likes and head[start + 1 :].lstrip().startswith('"'):
        raise UnrecognisedError(f"{source.name} holds only addresses, and no posts")
    actor = source.beside("actor.json")
    profiles = (mastodon.account(each) for _, each in spread_values(actor, ignore)) if actor else ()
    owner = next(iter(profiles), None)
    known: mastodon.Known = {}

    @reads("the item")
    def events(item: Any) -> list[Event]:
        if is_likes:
            return [validate(Like(owner.handle if owner else UNNAMED_OWNER, item))]
        reading.left_out[NOT_PUBLIC] += not mastodon.is_public(item)
        return mastodon.activity_events(item, owner, known)

    def read() -> Numbered:
        source.last_pass()
        for line, item in spread_values(source, reading.on_problem, "orderedItems"):
            yield from events_at(source, line, reading, events, item)

    return File(source, ("likes",) if is_likes else ("documents", "reposts"), read)
