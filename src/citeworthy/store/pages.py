"""The editor's pages, as dated versions."""

from collections.abc import Collection
from datetime import UTC, datetime
from math import inf
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from citeworthy.model.pages import Page, PageMarkup, PageSource, PageState, PageVersion
from citeworthy.model.profiles import Built


class StoredVersion(Struct, frozen=True):
    """A version with the address that its links are relative to, and its `Page` if that is kept."""

    version: PageVersion
    address: str
    parsed: Page | None


class StoredPages:
    """Queries on `pages` and `page_versions`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def state(self, target: str) -> PageState | None:
        """Where a target's page is read from, if it has one."""
        row = self._execute("SELECT record FROM pages WHERE target = ?", (target,)).fetchone()
        return msgspec.json.decode(row[0], type=PageState) if row else None

    def targets(self) -> list[str]:
        """The watched targets that have a page."""
        query = "SELECT target FROM pages CROSS JOIN targets ON id = target WHERE watched"
        return [target for (target,) in self._execute(f"{query} ORDER BY target")]

    def sources(self, kinds: Collection[str]) -> dict[str, tuple[PageSource, str]]:
        """For each watched target whose page is of one of these kinds, its source and validator."""
        rows = self._execute(
            "SELECT target, json_extract(p.record, '$.source'),"
            " coalesce(json_extract(p.record, '$.validator'), '')"
            " FROM pages p CROSS JOIN targets ON id = target WHERE watched"
            " AND json_extract(p.record, '$.source.kind') IN (SELECT value FROM json_each(?))",
            (msgspec.json.encode(list(kinds)).decode(),),
        )
        return {t: (msgspec.json.decode(s, type=PageSource), v) for t, s, v in rows}

    def failures(self) -> dict[str, str]:
        """The cause for each page that could not be read the last time."""
        rows = self._execute(
            "SELECT target, json_extract(p.record, '$.error') AS cause FROM pages p"
            " CROSS JOIN targets ON id = target WHERE watched AND cause NOT NULL ORDER BY target"
        )
        return dict(rows)

    def articles_without_page(self) -> dict[str, PageSource]:
        """The Wikipedia articles of targets that were set up before pages were kept."""
        rows = self._execute(
            "SELECT target, p.record FROM profiles p CROSS JOIN targets ON id = target"
            " WHERE watched AND target NOT IN (SELECT target FROM page_versions)"
        )
        profiles = ((target, msgspec.json.decode(record, type=Built)) for target, record in rows)
        return {
            target: PageSource("wikipedia", built.origin.language, built.origin.title)
            for target, built in profiles
            if ".wikipedia.org/" in built.target.url and not built.origin.as_of
        }

    def put_state(self, target: str, state: PageState) -> None:
        """Note where a page is read from, and how that went."""
        record = msgspec.json.encode(state).decode()
        self._execute("REPLACE INTO pages VALUES (?, ?)", (target, record))

    def add_version(self, target: str, version: PageVersion, address: str, page: Page) -> float:
        """Keep a version as the latest, and tell the time from which it holds."""
        values = (version.markup, address, msgspec.msgpack.encode(page), version.text)
        return self._append(target, version.time.timestamp(), *values)

    def remove(self, target: str, now: float) -> bool:
        """Take a target's page away, and tell whether it had one. Its versions stay."""
        if removed := bool(self._execute("DELETE FROM pages WHERE target = ?", (target,)).rowcount):
            self._append(target, now, None, "", None, "")
        return removed

    def versioned_targets(self) -> set[str]:
        """Those that have or had a page."""
        return {target for (target,) in self._execute("SELECT DISTINCT target FROM page_versions")}

    def number_at(self, target: str, time: float = inf) -> int | None:
        """The number of the version that held at a time."""
        row = self._execute(
            "SELECT number, markup FROM page_versions WHERE target = ? AND time <= ?"
            " ORDER BY time DESC, number DESC LIMIT 1",
            (target, time),
        ).fetchone()
        return row[0] if row and row[1] else None

    def get(self, number: int) -> StoredVersion:
        """One version."""
        query = "SELECT time, markup, text, address, parsed FROM page_versions WHERE number = ?"
        time, markup, text, address, parsed = self._execute(query, (number,)).fetchone()
        version = PageVersion(datetime.fromtimestamp(time, UTC), markup, text)
        page = msgspec.msgpack.decode(parsed, type=Page) if parsed else None
        return StoredVersion(version, address, page)

    def latest(self, target: str) -> StoredVersion | None:
        """The version that holds now."""
        number = self.number_at(target)
        return None if number is None else self.get(number)

    def times(self, target: str) -> tuple[datetime, ...]:
        """When each version began to hold."""
        query = "SELECT time FROM page_versions WHERE target = ? AND markup NOT NULL ORDER BY time"
        return tuple(datetime.fromtimestamp(t, UTC) for (t,) in self._execute(query, (target,)))

    def cited_numbers(self, target: str, most: int) -> tuple[int, ...]:
        """The numbers of the documents last cited for a target."""
        rows = self._execute(
            """
            SELECT d.number FROM standing j CROSS JOIN documents d ON d.id = j.document
            WHERE target = ? AND grade IN ('useful', 'vital') ORDER BY made DESC LIMIT ?
            """,
            (target, most),
        )
        return tuple(number for (number,) in rows)

    def _append(
        self,
        target: str,
        time: float,
        markup: PageMarkup | None,
        address: str,
        parsed: bytes | None,
        text: str,
    ) -> float:
        # A file that is put back from a backup has its old date, but is the latest all the same.
        query = "SELECT max(time) FROM page_versions WHERE target = ?"
        time = max(time, self._execute(query, (target,)).fetchone()[0] or -inf)
        self._execute(
            "UPDATE page_versions SET parsed = NULL WHERE target = ? AND parsed NOT NULL", (target,)
        )
        self._execute(
            "INSERT INTO page_versions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (target, time, markup, address, parsed, text),
        )
        return time
