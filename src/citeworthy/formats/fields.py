"""From a row of named values, in whatever format, to a checked record."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar, get_type_hints

import msgspec

from citeworthy.model.errors import InputError
from citeworthy.model.records import GRADES, Document, Follow, Judgment, Like, Record, Target
from citeworthy.text.dates import DateOrder, parse_local_time, parse_time
from citeworthy.text.folding import fold, slug
from citeworthy.text.queries.targets import check_query

R = TypeVar("R", bound=Record)

Row = tuple[int, dict[str, Any]]
"""The line on which a row starts, and its values by field name."""

Columns: TypeAlias = Mapping[str, str]
"""For some fields, the heading or key that holds them. `user.name` reaches into a JSON object."""

KINDS = (Document, Target, Judgment, Follow, Like)
EXPECTED_FIELDS = (
    "documents need id, time and text; targets need name; judgments need target, document and grade"
)

_SYNONYMS = {
    **dict.fromkeys(("date", "datetime", "timestamp", "published", "created_at"), "time"),
    **dict.fromkeys(("body", "content"), "text"),
    "headline": "title",
    **{"alias": "aliases", "target_id": "target", "document_id": "document"},
}
ID_FIELDS = (
    *("id", "target", "document", "reply_to", "thread", "story", "quote_of", "repost_of"),
    *("author", "account", "follower", "followee"),
)
# Other programs' exports use these names for things of their own.
_LOOSE: dict[type[Record], tuple[str, ...]] = {
    Document: (
        *("account", "mentioned", "likes", "reposts", "replies", "edited", "deleted"),
        *("quote_of", "repost_of", "publication", "local_date"),
    ),
    Target: ("relations", "reference", "formed", "variants", "banned"),
}
_COUNTS = ("likes", "reposts", "replies")
_IN_THOUSANDS = re.compile(r"\d{1,3}([,.\s]\d{3})+")
_LONGEST_QUERY_AS_NAME = 1_000
_FLAGS = ("undated", "no_learning")
_CHOICES = {"grade": GRADES, "kind": ("entity", "topic", "story")}


@lru_cache(maxsize=1024)
def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())


@lru_cache(maxsize=256)
def field_names(headings: tuple[str, ...]) -> list[str]:
    """The field that each column heading or key stands for: "Reply To" is `reply_to`."""
    plain = [_plain(heading) for heading in headings]
    taken = set(plain)
    # A row's `created_at` is often only when it was saved.
    for index, name in sorted(enumerate(plain), key=lambda each: each[1] == "created_at"):
        if (meant := _SYNONYMS.get(name)) and meant not in taken:
            plain[index] = meant
            taken.add(meant)
    return plain


def named_columns(given: Iterable[str] | None) -> dict[str, str]:
    """The heading for each field, from choices such as "text=Message"."""
    columns = {}
    for each in given or ():
        field, _, heading = each.partition("=")
        if not heading.strip():
            raise InputError(f"the column {each!r}: write FIELD=HEADING, as in text=Message")
        columns[field] = heading
    return columns


def checked_columns(columns: Columns) -> Columns:
    """The columns in plain spelling. Raises InputError for a field that no record has."""
    plain = {_plain(field): _plain(heading) for field, heading in columns.items()}
    for field in plain:
        if not any(field in kind.__struct_fields__ for kind in KINDS):
            usual = ", ".join(Document.__struct_fields__[:12])
            raise InputError(f"no record has a field {field!r}; a document's are {usual}")
    return plain


def named_values(values: Mapping[str, Any], columns: Columns | None = None) -> dict[str, Any]:
    """A JSON object's values by field."""
    named = dict(zip(field_names(tuple(values)), values.values(), strict=True))
    for field, key in (columns or {}).items():
        with suppress(KeyError):
            named[field] = _reach(values, key)
    return named


def column_places(headings: list[str], columns: Columns) -> dict[str, int]:
    """The column that holds each field."""
    plain = [_plain(heading) for heading in headings]
    named = {field: plain.index(heading) for field, heading in columns.items() if heading in plain}
    return {field: place for place, field in enumerate(field_names(tuple(headings)))} | named


def columns_for(values: Mapping[str, Any], columns: Columns) -> Columns:
    """The columns that a row has, unless they would spoil what it is without them.

    With text=description, a list of targets in the same import is still one.
    """
    met = {}
    for field, key in columns.items():
        with suppress(KeyError):
            _reach(values, key)
            met[field] = key
    is_spoiled = record_type(named_values(values)) and not record_type(named_values(values, met))
    return {} if is_spoiled else met


def _reach(values: Any, path: str) -> Any:
    inner = {_plain(key): each for key, each in values.items()} if isinstance(values, dict) else {}
    first, dot, rest = path.partition(".")
    return _reach(inner[first], rest) if dot and path not in inner else inner[path]


def record_type(fields: Collection[str]) -> type[Record] | None:
    """The kind of record that has these fields."""
    names = set(fields)
    if {"target", "document", "grade"} <= names:
        return Judgment
    if {"follower", "followee"} <= names:
        return Follow
    if {"id", "time", "text"} <= names:
        return Document
    if {"account", "document"} <= names:
        return Like
    return Target if names & {"name", "query"} and "text" not in names else None


def to_record(kind: type[R], row: Mapping[str, Any], order: DateOrder | None = None) -> R:
    """Build a record, or raise ValueError with the cause."""
    values = {name: value for name, value in row.items() if value is not None}
    if "text" in row:
        values.setdefault("text", "")
    for name in ID_FIELDS:
        value = values.get(name)
        if type(value) is int or (type(value) is float and value.is_integer() and value < 2**53):
            values[name] = str(int(value))
    for name, choices in _CHOICES.items():
        if name in values and name in kind.__struct_fields__:
            values[name] = _choose(name, str(values[name]), choices)
    if values.get("time") == "":
        del values["time"]
    if "time" in values:
        values["time"] = parse_local_time(str(values["time"]), order)
    if kind is Target and isinstance(values.get("query"), str):
        _settle_query(values)
    if kind is Target and isinstance(values.get("name"), str):
        if not fold(values["name"]):
            raise ValueError("the name is empty")
        aliases = values.get("aliases")
        if isinstance(aliases, list | tuple) and not all(fold(str(alias)) for alias in aliases):
            raise ValueError("an alias is empty")
        values.setdefault("kind", "entity")
        if "id" not in values:
            values["id"] = slug(values["name"])
    with suppress(msgspec.ValidationError):
        return msgspec.convert(values, kind)
    try:
        return msgspec.convert(_loosened(kind, values, order), kind)
    except msgspec.ValidationError as error:
        raise ValueError(plain_cause(error)) from None


def _settle_query(values: dict[str, Any]) -> None:
    """Check a target's query. With no name, it is a topic that goes by its query."""
    query = values["query"] = values["query"].rstrip()
    if not query:
        return
    if not values.get("name") and values.setdefault("kind", "topic") == "topic":
        values["name"] = " ".join(query[:_LONGEST_QUERY_AS_NAME].split())
    try:
        check_query(query, values.get("kind", "entity"))
    except InputError as error:
        raise ValueError(str(error)) from None


def _loosened(
    kind: type[Record], values: dict[str, Any], order: DateOrder | None
) -> dict[str, Any]:
    """Read counts and flags that are written as text, and drop what only shares a field's name."""
    for name in values.keys() & {*_LOOSE.get(kind, ()), *_FLAGS} & _types(kind).keys():
        value = values.pop(name)
        try:
            if name == "edited":
                value = parse_time(str(value), order)
            elif name in _COUNTS and isinstance(value, str) and _IN_THOUSANDS.fullmatch(value):
                value = re.sub(r"\D", "", value)
            values[name] = msgspec.convert(value, _types(kind)[name], strict=False)
        except ValueError:
            if name in _FLAGS:
                raise ValueError(f"in {name!r}: expected true or false") from None
    return values


@lru_cache
def _types(kind: type[Record]) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def checked(kind: type[R], values: Mapping[str, Any]) -> R:
    """A record from values that a caller gave, held to the rules of a file. Raises InputError."""
    try:
        msgspec.json.encode(values)
        return to_record(kind, values)
    except UnicodeError:
        raise InputError("the text holds characters that are not valid Unicode") from None
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None


def _choose(what: str, value: str, choices: Collection[Any]) -> Any:
    """The choice that a value names in any letter case, or ValueError."""
    if (plain := value.strip().lower()) not in choices:
        raise ValueError(f"the {what} {value[:50]!r} is not one of {', '.join(choices)}")
    return plain


def plain_cause(error: msgspec.ValidationError) -> str:
    """msgspec's complaint, with the field first."""
    cause, _, field = str(error).partition(" - at `$.")
    cause = cause.replace("Object missing required field", "missing the field").replace("`", "'")
    return f"in {field.rstrip('`')!r}: {cause[0].lower()}{cause[1:]}" if field else cause
