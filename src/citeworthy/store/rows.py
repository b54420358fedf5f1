"""All that cannot be worked out again, as the rows of a dump. A field is named like its column.

Released dumps must stay readable, so a field that is added later needs a default.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgspec
from msgspec import Meta, Raw, Struct

from citeworthy.model.editions import Role
from citeworthy.model.pages import PageMarkup, PageState, Verdict
from citeworthy.model.profiles import Built
from citeworthy.model.records import Account, Document, Grade, Target
from citeworthy.model.results import MuteKind
from citeworthy.model.sources import Health, Source
from citeworthy.store import Store
from citeworthy.store.derived import Renumbered
from citeworthy.store.editions import Contents
from citeworthy.store.judgment_log import LoggedEvent
from citeworthy.store.judgments import AT_ONCE
from citeworthy.store.publishing import Delivery
from citeworthy.store.sources import SourceTables
from citeworthy.text.secrets import page_keys, secrets_in

Integer: TypeAlias = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class _Row(Struct, tag_field="table", gc=False):
    pass


class _Target(_Row, tag="targets"):
    id: str
    record: Target
    watched: Literal[0, 1]
    formed: Literal[0, 1]


class _TargetImport(_Row, tag="target_imports"):
    id: str
    file: str
    target: str
    record: Target


class _Profile(_Row, tag="profiles"):
    target: str
    record: Built


class _Removal(_Row, tag="removals"):
    target: str
    time: float
    successor: str | None


class _BannedName(_Row, tag="banned_names"):
    target: str
    name: str
    sure: Literal[0, 1]


class _Placement(_Row, tag="story_placements"):
    document: str
    story: str


class _Source(_Row, tag="sources"):
    id: Integer
    record: Source
    documents: Integer
    notice: str


class _SourceTask(_Row, tag="source_tasks"):
    source: Integer
    name: str
    health: Health
    cursor: dict[str, Any] | None


class _Mute(_Row, tag="mutes"):
    kind: MuteKind
    name: str


class _Schedule(_Row, tag="digest_schedules"):
    number: Integer
    record: Delivery
    due: float
    last_sent: float | None


class _DigestMark(_Row, tag="digest_marks"):
    reader: str
    target: str
    time: float


class _DigestSent(_Row, tag="digest_sent"):
    document: str
    reader: str


class _JudgmentEvent(_Row, tag="judgment_events"):
    id: Integer
    target: str
    document: str
    grade: Grade | None
    editor: str
    made: float
    batch: str | None
    withdraws: Integer | None
    due: float | None
    clock: float | None
    after_document: Integer | None


class _Judgment(_Row, tag="judgments"):
    """A judgment in a dump from before they were events."""

    number: Integer
    target: str
    document: str
    grade: Grade
    made: float
    due: float | None
    clock: float | None


class _Edition(_Row, tag="editions"):
    number: Integer
    deadline: float | None
    closed: float | None
    last_document: Integer | None
    record: Contents


class _EditionDocument(_Row, tag="edition_documents"):
    edition: Integer
    document: str
    role: Role


class _EditionTemplate(_Row, tag="edition_templates"):
    name: str
    source: str


class _Dismissal(_Row, tag="dismissals"):
    document: Integer
    target: str
    step: Integer


class _PassedOver(_Row, tag="passed_over"):
    document: str
    target: str
    due: float


class _Document(_Row, tag="documents"):
    number: Integer
    arrival: float
    record: Document


class _Wording(_Row, tag="former_wordings"):
    document: Integer
    digest: Integer


class _Fetched(_Row, tag="fetched"):
    document: Integer


class _Credit(_Row, tag="source_documents"):
    document: Integer
    source: Integer
    key: str | None
    checked: float


class _Account(_Row, tag="accounts"):
    author: str
    record: Account | None
    looked_up: float


class _Follow(_Row, tag="follows"):
    follower: str
    followee: str
    time: float | None
    key: str | None = None


class _Like(_Row, tag="likes"):
    document: str
    account: str
    time: float | None
    key: str | None = None


class _Deletion(_Row, tag="deletions"):
    digest: Integer
    time: float
    expires: float


class _Pruned(_Row, tag="pruned"):
    digest: Integer


class _Correction(_Row, tag="corrections"):
    document: str
    field: str
    value: str


class _SiteName(_Row, tag="site_names"):
    site: str
    name: str


class _ArchivedCopy(_Row, tag="archived_copies"):
    url: str
    copy: str
    checked: float


class _Page(_Row, tag="pages"):
    target: str
    record: PageState


class _PageVersion(_Row, tag="page_versions"):
    number: Integer
    target: str
    time: float
    markup: PageMarkup | None
    address: str
    text: str


class _SiteVerdict(_Row, tag="site_verdicts"):
    host: str
    list: str
    path: str
    record: Verdict


class _SourceList(_Row, tag="source_lists"):
    language: str
    checked: float
    error: str


class _ChosenCopy(_Row, tag="chosen_copies"):
    number: Integer
    document: str


class _Editor(_Row, tag="editors"):
    """Without their password's hash, feed key, sessions and tokens: a dump holds no secret."""

    name: str
    added: float


Row: TypeAlias = (
    _Target
    | _TargetImport
    | _Profile
    | _Removal
    | _BannedName
    | _Placement
    | _Source
    | _SourceTask
    | _Mute
    | _Schedule
    | _DigestMark
    | _DigestSent
    | _JudgmentEvent
    | _Judgment
    | _Edition
    | _EditionDocument
    | _EditionTemplate
    | _Dismissal
    | _PassedOver
    | _Document
    | _Wording
    | _Fetched
    | _Credit
    | _Account
    | _Follow
    | _Like
    | _Deletion
    | _Pruned
    | _Correction
    | _SiteName
    | _ArchivedCopy
    | _Page
    | _PageVersion
    | _SiteVerdict
    | _SourceList
    | _ChosenCopy
    | _Editor
)
TABLES = {
    kind.__struct_config__.tag: kind.__struct_fields__
    for kind in get_args(Row)
    if kind is not _Judgment
}

_HOLD_JSON = ("record", "health", "cursor")
# A webhook's address is as good as a token.
_TO_WEBHOOK = "json_extract(record, '$.to') LIKE '%://%'"


class Rows:
    """Reads and writes the rows of those tables."""

    def __init__(self, store: Store) -> None:
        self._execute = store.database.connection.execute
        self._judgments = store.judgments
        self._sources = SourceTables(store.database.connection)
        self._documents = Renumbered(store.database.connection)

    def all(self) -> Iterator[dict[str, object]]:
        """Each row, ready to be encoded. JSON has no infinity, so "at once" becomes null."""
        private = ", ".join(map(str, self.private_sources()))
        left_out = {
            "digest_schedules": _TO_WEBHOOK,
            "sources": f"id IN ({private})",
            **dict.fromkeys(("source_tasks", "source_documents"), f"source IN ({private})"),
        }
        for table, columns in TABLES.items():
            which = f"NOT INDEXED WHERE NOT ({left_out.get(table, 0)})"
            for values in self._execute(f"SELECT {', '.join(columns)} FROM {table} {which}"):
                fields = zip(columns, values, strict=True)
                yield {"table": table} | {
                    k: Raw(v) if v and k in _HOLD_JSON else v for k, v in fields
                }

    def private_sources(self) -> dict[int, list[str]]:
        """The sources that `all` leaves out, by id, with the passwords and keys that they hold."""
        sources = self._sources.all()
        found = {s.id: [key for url in s.addresses for key in secrets_in(url)] for s in sources}
        return {id: secrets for id, secrets in found.items() if secrets}

    def keys_of_pages(self) -> set[str]:
        """The access keys in the addresses from which pages are read."""
        rows = self._execute(
            "SELECT value FROM pages, json_each(record, '$.source')"
            " WHERE key IN ('location', 'trusted')"
        )
        return {key for (address,) in rows for key in page_keys(address)}

    def count_webhooks(self) -> int:
        """How many schedules `all` leaves out."""
        query = f"SELECT count(*) FROM digest_schedules WHERE {_TO_WEBHOOK}"
        return int(self._execute(query).fetchone()[0])

    def are_none(self) -> bool:
        """Whether the workspace is empty."""
        return not any(self._execute(f"SELECT 1 FROM {table}").fetchone() for table in TABLES)

    def add(self, row: Row) -> None:
        """Keep a row. Raises IntegrityError if one with its key is there."""
        if isinstance(row, _Document):
            self._documents.numbers[row.record.id] = row.number
            self._documents.add(row.record, row.arrival)
            return
        if isinstance(row, _JudgmentEvent | _Judgment):
            event = _event(row)
            self._judgments.log.append(event)
            self._judgments.apply(event)
            return
        fields = msgspec.structs.asdict(row)
        for column in _HOLD_JSON:
            if fields.get(column) is not None:
                encoded = msgspec.json.encode(fields[column])
                fields[column] = encoded if column == "cursor" else encoded.decode()
        table, marks = row.__struct_config__.tag, ", ".join("?" * len(fields))
        query = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({marks})"
        self._execute(query, tuple(fields.values()))


def _event(row: _JudgmentEvent | _Judgment) -> LoggedEvent:
    due = AT_ONCE if row.due is None and row.grade else row.due
    if isinstance(row, _JudgmentEvent):
        return msgspec.structs.replace(LoggedEvent(**msgspec.structs.asdict(row)), due=due)
    due = max(time for time in (due, row.clock) if time is not None)
    pair = (row.target, row.document)
    return LoggedEvent(row.number, *pair, row.grade, "", row.made, due=due, clock=row.clock)
