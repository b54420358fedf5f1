"""X: replies of API v2 (as twarc saves them, flattened or not), and posts of v1.1 and archives.

A post's id is that of its first version, since each edit gets a new one. An author's is the
account's number.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from citeworthy.formats.readers.validation import Json, distinct, reads, time_or_none, validate
from citeworthy.model.records import Account, Deletion, Document, Event
from citeworthy.text.dates import parse_time
from citeworthy.text.urls import canonical_url, is_web_url

# Since November 2010, an id holds the milliseconds from this moment, above 22 other bits.
_ID_EPOCH_MS = 1_288_834_974_657
_FIRST_TIMED_ID = 30_000_000_000
_V1_TIME = "%a %b %d %H:%M:%S %z %Y"
_NO_LANGUAGE = ("und", "zxx", "qam", "qct", "qht", "qme", "qst", "art")


@reads("the X reply")
def reply_events(reply: Json, *, learn: bool = False) -> list[Event]:
    """The posts of a v2 reply, oldest first. X's terms restrict training, hence `learn`."""
    data = reply.get("data") or []
    includes = reply.get("includes") or {}
    users = {user["id"]: user for user in includes.get("users", ())}
    users |= {f"@{user.get('username', '').lower()}": user for user in users.values()}
    posts = {post["id"]: post for post in _either(includes, "tweets", "posts") or ()}
    found = [_v2(post, users, posts) for post in (data if isinstance(data, list) else [data])]
    found.sort(key=lambda document: document.time)
    return [validate(replace(document, no_learning=not learn)) for document in found]


@reads("the X post")
def post_events(post: Json, *, learn: bool = False) -> list[Event]:
    """One post of v1.1, a flattened one of v2, or a notice that a post was removed."""
    if post.get("action") == "delete":
        return [validate(Deletion(str(post["id"]), time=time_or_none(post.get("redacted_at"))))]
    if "delete" in post:
        return [validate(Deletion(post["delete"]["status"]["id_str"]))]
    document = _v1(post) if "id_str" in post else _v2(post, {}, {})
    return [validate(replace(document, no_learning=not learn))]


@reads("the X post")
def archived_post(post: Json, author: str, owner: Account | None) -> Document:
    """A post of the user's own archive, which is theirs to learn from."""
    document = _v1(post)
    url = _url(owner, post["id_str"])
    return validate(replace(document, author=author, account=owner, url=url))


@reads("the X user")
def account(user: Json) -> Account:
    """A user of either version of the API."""
    counts = user.get("public_metrics") or user
    return validate(
        Account(
            name=user.get("name") or "",
            handle=_either(user, "username", "screen_name") or "",
            bio=user.get("description") or "",
            joined=_time(user["created_at"]) if user.get("created_at") else None,
            followers=_count(counts, "followers_count"),
            following=_count(counts, "following_count", "friends_count"),
            posts=_count(counts, "tweet_count", "post_count", "statuses_count"),
            likes=_count(counts, "like_count", "favourites_count"),
            verified=user.get("verified"),
            members_only=bool(user.get("protected")),
        )
    )


def _v2(post: Json, users: dict[str, Json], posts: dict[str, Json]) -> Document:
    references = _either(post, "referenced_tweets", "referenced_posts") or ()
    related = {each["type"]: posts.get(each["id"], each) for each in references}
    original = _either(related, "retweeted", "reposted")
    text, entities = _v2_content(post)
    if original and "text" in original:
        whole, entities = _v2_content(original)
        text = _reposted(text, whole)
    user = post.get("author") or users.get(post.get("author_id", ""))
    profile = account(user) if user else None
    counts = post.get("public_metrics") or {}
    id, quote_of = _first_id(post), _first_id(related.get("quoted"))
    conversation = post.get("conversation_id") or ""
    time = _time(post["created_at"]) if "created_at" in post else time_of_id(post["id"])
    return Document(
        id=id,
        time=time if id == post["id"] else time_of_id(id),
        edited=None if id == post["id"] else time,
        text=_unescaped(text),
        url=_url(profile, post["id"]),
        author=post.get("author_id") or (user or {}).get("id", ""),
        account=profile,
        source="x",
        lang=_language(post),
        links=_links(entities, [post, *related.values()]),
        tags=distinct(each["tag"] for each in entities.get("hashtags", ())),
        mentioned=distinct(_mentioned(each, users) for each in entities.get("mentions", ())),
        reply_to=_first_id(related.get("replied_to")),
        thread=id
        if conversation == post["id"]
        else _first_id(posts.get(conversation)) or conversation,
        quote_of=quote_of,
        repost_of=_first_id(original),
        likes=_count(counts, "like_count"),
        reposts=_count(counts, "retweet_count", "repost_count"),
        replies=_count(counts, "reply_count"),
    )


def _mentioned(mention: Json, users: dict[str, Json]) -> str:
    handle = f"@{mention['username'].lower()}"
    return str(mention.get("id") or users.get(handle, {}).get("id", handle))


def _v2_content(post: Json) -> tuple[str, Json]:
    whole = _either(post, "note_tweet", "note_post") or post
    return whole["text"], whole.get("entities") or post.get("entities") or {}


def _v1(post: Json) -> Document:
    original = post.get("retweeted_status")
    text, entities = _v1_content(post)
    if original:
        whole, entities = _v1_content(original)
        text = _reposted(text, whole)
    user = post.get("user") or {}
    profile = account(user) if "screen_name" in user else None
    id, time = _first_id(post), _time(post["created_at"])
    reply_to = post.get("in_reply_to_status_id_str") or ""
    quote_of = post.get("quoted_status_id_str") or ""
    return Document(
        id=id,
        time=time if id == post["id_str"] else time_of_id(id),
        edited=None if id == post["id_str"] else time,
        text=_unescaped(text),
        url=_url(profile, post["id_str"]),
        author=user.get("id_str", ""),
        account=profile,
        source="x",
        lang=_language(post),
        links=_links(entities, [post, original or post, {"id": quote_of}]),
        tags=distinct(each["text"] for each in entities.get("hashtags", ())),
        mentioned=distinct(each["id_str"] for each in entities.get("user_mentions", ())),
        reply_to=reply_to,
        # This version does not name a reply's thread.
        thread="" if reply_to else id,
        quote_of="" if original else quote_of,
        repost_of=_first_id(original),
        likes=_count(post, "favorite_count"),
        reposts=_count(post, "retweet_count"),
        replies=_count(post, "reply_count"),
    )


def _v1_content(post: Json) -> tuple[str, Json]:
    whole = post.get("extended_tweet") or post
    return whole["full_text" if "full_text" in whole else "text"], whole.get("entities") or {}


def _reposted(shortened: str, whole: str) -> str:
    """A repost's own text is cut to 140 characters."""
    credit, colon, _ = shortened.partition(": ")
    return f"{credit}: {whole}" if colon and credit.startswith("RT @") else whole


def _first_id(post: Json | None) -> str:
    if not post:
        return ""
    edits = post.get("edit_info") or {}
    versions = (
        _either(post, "edit_history_tweet_ids", "edit_history_post_ids")
        or (post.get("edit_history") or {}).get("edit_tweet_ids")
        or [(edits.get("edit") or {}).get("initialTweetId") or _either(post, "id_str", "id")]
    )
    return str(versions[0])


def _links(entities: Json, posts: Iterable[Json]) -> tuple[str, ...]:
    """Where the links lead, but for a post's own pictures and the post that it quotes."""
    own = {f"https://x.com/i/status/{_either(post, 'id_str', 'id')}" for post in posts}
    urls = (
        _either(each, "unwound_url", "expanded_url", "url") for each in entities.get("urls", ())
    )
    return distinct(
        url for url in urls if url and is_web_url(url) and canonical_url(url) not in own
    )


def _url(profile: Account | None, id: str) -> str:
    return f"https://x.com/{profile.handle if profile and profile.handle else 'i/web'}/status/{id}"


def _time(text: str) -> datetime:
    return parse_time(text) if text[0].isdigit() else datetime.strptime(text, _V1_TIME)  # noqa: DTZ007


def time_of_id(id: str) -> datetime:
    """When a post was written. Raises KeyError for one too old for its id to tell."""
    if int(id) < _FIRST_TIMED_ID:
        raise KeyError("created_at")
    return datetime.fromtimestamp((_ID_EPOCH_MS + (int(id) >> 22)) // 1000, UTC)


def _language(post: Json) -> str:
    return "" if post.get("lang") in _NO_LANGUAGE else post.get("lang") or ""


def _either(values: Json, *names: str) -> Any:
    return next((values[name] for name in names if values.get(name) is not None), None)


def _count(values: Json, *names: str) -> int | None:
    # Archives write numbers as strings.
    count = _either(values, *names)
    return None if count is None else max(0, int(count))


def _unescaped(text: str) -> str:
    """X escapes only these three, and `html.unescape` would spoil `&copy=` in an address."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
