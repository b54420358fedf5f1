"""Files of saved posts: which service wrote them, and the events in them."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from citeworthy.formats.fields import field_names, record_type
from citeworthy.formats.lines import read_lines
from citeworthy.formats.readers import bluesky, mastodon, x
from citeworthy.formats.readers.validation import Json
from citeworthy.formats.reading import File, Numbered, Reading, UnrecognisedError, ignore
from citeworthy.formats.rows import Rows
from citeworthy.formats.streams import Input
from citeworthy.model.errors import InputError
from citeworthy.model.records import Event, Judgment

NOT_PUBLIC = "posts that are not public"
EVENT_STREAM = re.compile(rb"(?::[^\n]*\n\s*)*event: ?[\w.]+\r?\ndata:")

MOST_PLACED = mastodon.MOST_KNOWN // 2

Statuses: TypeAlias = Callable[[], Iterator[Json]]
"""Reads a file's statuses from the start."""

_POSTS = ("documents", "reposts", "deletions")
_PROFILES = ("profiles",)
_X_FIELDS = {"conversation_id", "referenced_tweets", "public_metrics", "edit_history_tweet_ids"}


class _Shape(NamedTuple):
    service: str
    holds: tuple[str, ...]


class Timelines:
    """The Mastodon files of one command, whose ids are gathered before any of them is read.

    A saved timeline lists a reply before its parent, often a page or more before.
    """

    def __init__(self) -> None:
        self._unplaced: dict[Statuses, None] = {}
        self._known: mastodon.Known = {}

    def add(self, file: Statuses) -> None:
        """Note a file that will be read."""
        self._unplaced[file] = None

    def known_for(self, file: Statuses) -> mastodon.Known:
        """The ids in a file, and in as many of the files around it as there is room for."""
        if file in self._unplaced:
            self._place(islice(self._taken(), MOST_PLACED))
            self._unplaced.pop(file, None)
        return self._known

    def _taken(self) -> Iterator[Json]:
        for file in list(self._unplaced):
            yield from file()
            del self._unplaced[file]

    def _place(self, statuses: Iterable[Json]) -> None:
        keys = ("created_at", "id", "uri", "in_reply_to_id")
        outlines = [{key: status.get(key) for key in keys} for status in statuses]
        for outline in sorted(outlines, key=lambda o: (str(o["created_at"]), str(o["id"]))):
            with suppress(InputError):
                mastodon.place(outline, self._known)


def social_file(source: Input, objects: Rows, sample: list[Json], reading: Reading) -> File | None:
    """The file, if its first objects are in the shape of a service."""
    shapes = [shape for values in sample if (shape := _shape(values))]
    if 2 * len(shapes) <= len(sample):
        return None
    holds = tuple(dict.fromkeys(kind for shape in shapes for kind in shape.holds))
    if holds == _PROFILES:
        raise UnrecognisedError(f"{source.name} holds profiles of accounts, and no posts")
    service = shapes[0].service
    timelines = reading.timelines = reading.timelines or Timelines()

    def statuses() -> Iterator[Json]:
        return (
            each for _, values in islice(objects(ignore), MOST_PLACED) for each in _statuses(values)
        )

    if service == "mastodon":
        timelines.add(statuses)

    def read() -> Numbered:
        known = timelines.known_for(statuses) if service == "mastodon" else {}
        source.last_pass()
        for line, values in objects(reading.on_problem):
            yield from events_at(source, line, reading, _events, values, known, reading)

    return File(source, holds, read, in_order=service == "jetstream")


def event_stream_file(source: Input, reading: Reading) -> File:
    """Mastodon's streaming API, saved as it was sent."""

    def read() -> Numbered:
        known: mastodon.Known = {}
        name = ""
        source.last_pass()
        for line, text in read_lines(source, reading.on_problem):
            field, _, value = text.partition(":")
            if field == "event":
                name = value.strip()
            elif field == "data":
                found = list(
                    events_at(source, line, reading, mastodon.stream_events, name, value, known)
                )
                reading.left_out[NOT_PUBLIC] += name == "update" and not found
                yield from found

    return File(source, _POSTS, read, in_order=True)


def events_at(
    source: Input, line: int, reading: Reading, parse: Callable[..., list[Event]], *given: Any
) -> Iterator[tuple[int, Event]]:
    """The events that `parse` finds in one record. A bad record costs only itself."""
    try:
        events = parse(*given)
    except InputError as error:
        reading.problem(source, line, error)
    else:
        yield from ((line, event) for event in events)


def _shape(values: Json) -> _Shape | None:
    fields = set(field_names(tuple(values)))
    is_document = fields >= {"time", "text"} and ("time" in values or "created_at" not in values)
    if is_document or fields >= {"name", "aliases"} or record_type(fields) is Judgment:
        return None
    return _bluesky_shape(values) or _mastodon_shape(values) or _x_shape(values)


def _bluesky_shape(values: Json) -> _Shape | None:
    keys = values.keys()
    if keys >= {"did", "time_us"} or values.get("$type") in ("message", "error"):
        return _Shape("jetstream", (*_POSTS, "follows", "likes"))
    if "subject" in keys and keys & {"follows", "followers"}:
        return _Shape("bluesky", ("follows",))
    if keys >= {"uri", "likes"} and isinstance(values["likes"], list):
        return _Shape("bluesky", ("likes",))
    if "records" in keys and keys <= {"records", "cursor"}:
        return _Shape("bluesky", (*_POSTS, "follows", "likes"))
    is_reply = any(isinstance(values.get(key), dict | list) for key in ("thread", "post", "feed"))
    if is_reply or isinstance(values.get("posts"), list) or keys >= {"uri", "cid"}:
        return _Shape("bluesky", _POSTS)
    is_profile = keys >= {"did", "handle"} or keys & {"profiles", "actors"}
    return _Shape("bluesky", _PROFILES) if is_profile else None


def _mastodon_shape(values: Json) -> _Shape | None:
    keys = values.keys()
    if keys >= {"uri", "account", "content"} or keys >= {"ancestors", "descendants"}:
        return _Shape("mastodon", _POSTS)
    if keys >= {"statuses", "accounts"} or keys >= {"event", "payload"}:
        return _Shape("mastodon", _POSTS)
    return _Shape("mastodon", _PROFILES) if keys & {"acct", "preferredUsername"} else None


def _x_shape(values: Json) -> _Shape | None:
    keys = values.keys()
    if isinstance(data := values.get("data"), dict | list):
        first = data[0] if isinstance(data, list) and data else data
        if not data or (isinstance(first, dict) and first.keys() >= {"id", "text"}):
            return _Shape("x", _POSTS)
        return _Shape("x", _PROFILES) if isinstance(first, dict) and "username" in first else None
    if keys & {"text", "full_text"} and keys & {"id_str", *_X_FIELDS}:
        return _Shape("x", _POSTS)
    # A search, a page with no results, or a stream's notices.
    if keys and keys <= {"statuses", "search_metadata", "meta", "errors", "__twarc", "limit"}:
        return _Shape("x", _POSTS)
    if values.get("action") == "delete" or keys == {"delete"}:
        return _Shape("x", ("deletions",))
    is_user = keys >= {"screen_name", "id_str"} or keys >= {"username", "public_metrics"}
    return _Shape("x", _PROFILES) if is_user else None


def _events(values: Json, known: mastodon.Known, reading: Reading) -> list[Event]:
    shape = _shape(values)
    if shape is None:
        raise InputError("this is no post or event of Bluesky, Mastodon or X")
    if shape.holds == _PROFILES:
        return []
    if shape.service == "jetstream":
        return bluesky.jetstream_events(values)
    if shape.service == "bluesky":
        return bluesky.reply_events(values)
    if shape.service == "x":
        if "data" in values:
            return x.reply_events(values, learn=reading.learn_from_x)
        is_post = values.keys() & {"id", "id_str", "delete"}
        posts = [values] if is_post else _objects_under(values, "statuses")
        return [each for post in posts for each in x.post_events(post, learn=reading.learn_from_x)]
    if "event" in values:
        return mastodon.stream_events(values["event"], values["payload"], known)
    statuses = _statuses(values)
    reading.left_out[NOT_PUBLIC] += sum(not mastodon.is_public(status) for status in statuses)
    return [event for status in statuses for event in mastodon.status_events(status, known)]


def _statuses(values: Json) -> list[Json]:
    if "account" in values:
        return [values]
    return _objects_under(values, "ancestors", "descendants", "statuses")


def _objects_under(values: Json, *keys: str) -> list[Json]:
    lists = (values[key] for key in keys if isinstance(values.get(key), list))
    return [each for items in lists for each in items if isinstance(each, dict)]
