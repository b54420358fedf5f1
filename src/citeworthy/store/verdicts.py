"""Verdicts on sites as sources: the editor's own, and those of Wikipedia's lists."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from sqlite3 import Connection

import msgspec

from citeworthy.model.pages import SourceList, Verdict
from citeworthy.model.records import Document
from citeworthy.text.urls import canonical_url, site_of

_EDITORS = ""
_MOST_LABELS = 10
_decode = msgspec.json.Decoder(Verdict).decode


class Verdicts:
    """Queries on `site_verdicts`, `source_lists` and `chosen_copies`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def of(self, url: str, target: str | None = None) -> Verdict | None:
        """The verdict on an address: the editor's, or else that of the target's Wikipedia edition.

        With no target, as for a formed story, any edition's list counts. The closest match wins.
        """
        labels = site_of(url).split(".")[-_MOST_LABELS:]
        hosts = msgspec.json.encode([".".join(labels[n:]) for n in range(len(labels))]).decode()
        rows = self._execute(
            "SELECT list, path, record FROM site_verdicts"
            " WHERE host IN (SELECT value FROM json_each(?))"
            " ORDER BY list != '', length(host) DESC, length(path) DESC, list",
            (hosts,),
        ).fetchall()
        if not rows:
            return None
        edition = target and self.edition_of(target)
        own_path = canonical_url(url).removeprefix("https://").partition("/")[2].lower() + "/"
        for listed, path, record in rows:
            applies = target is None or listed in (_EDITORS, edition)
            if applies and (not path or own_path.startswith(f"{path}/")):
                return _decode(record)
        return None

    def edition_of(self, target: str) -> str | None:
        """The code of the Wikipedia edition that a target's page or profile is from."""
        row = self._execute(
            """
            SELECT json_extract(record, '$.source.location') FROM pages
            WHERE target = :target AND json_extract(record, '$.source.kind') = 'wikipedia'
            UNION ALL SELECT json_extract(record, '$.origin.language') FROM profiles
            WHERE target = :target AND json_extract(record, '$.target.url') LIKE '%.wikipedia.org/%'
            """,
            {"target": target},
        ).fetchone()
        return row[0] if row else None

    def marked(self) -> list[Verdict]:
        """The editor's own."""
        query = "SELECT record FROM site_verdicts WHERE list = '' ORDER BY host, path"
        return [_decode(record) for (record,) in self._execute(query)]

    def mark(self, verdict: Verdict) -> None:
        """Keep one of the editor's own."""
        self._put(_EDITORS, verdict)

    def unmark(self, site: str) -> bool:
        """Take one back, and tell whether there was one."""
        query = "DELETE FROM site_verdicts WHERE list = '' AND host = ? AND path = ?"
        return bool(self._execute(query, site.partition("/")[::2]).rowcount)

    def lists(self) -> list[SourceList]:
        """The wikis' lists that have been asked for."""
        rows = self._execute(
            "SELECT language, (SELECT count(*) FROM site_verdicts WHERE list = language),"
            " checked, error FROM source_lists"
        )
        return [SourceList(a, n, datetime.fromtimestamp(t, UTC), e) for a, n, t, e in rows]

    def put_list(self, language: str, verdicts: Iterable[Verdict], now: float) -> None:
        """Replace an edition's list."""
        self._execute("DELETE FROM site_verdicts WHERE list = ?", (language,))
        for verdict in verdicts:
            self._put(language, verdict)
        self.note_check(language, now, "")

    def note_check(self, language: str, now: float, error: str) -> None:
        """Note when an edition's list was asked for, and why that failed."""
        self._execute("REPLACE INTO source_lists VALUES (?, ?, ?)", (language, now, error))

    def is_barred(self, url: str, target: str | None = None) -> bool:
        """Whether an address is not to be cited."""
        verdict = self.of(url, target)
        return verdict is not None and verdict.is_barred

    def preferred(self, copies: Sequence[Document], target: str | None = None) -> Document:
        """The copy that the editor chose last, or else the first published that may be cited."""
        ids = msgspec.json.encode([each.id for each in copies]).decode()
        query = "SELECT document, number FROM chosen_copies WHERE document IN"
        chosen = dict(self._execute(f"{query} (SELECT value FROM json_each(?))", (ids,)))
        return min(
            copies,
            key=lambda c: (-chosen.get(c.id, 0), self.is_barred(c.url, target), c.undated, c.time),
        )

    def choose_copy(self, document: str) -> None:
        """Let a document stand for its copies."""
        self._execute("REPLACE INTO chosen_copies VALUES (NULL, ?)", (document,))

    def _put(self, listed: str, verdict: Verdict) -> None:
        host, _, path = verdict.site.partition("/")
        record = msgspec.json.encode(verdict).decode()
        self._execute(
            "REPLACE INTO site_verdicts VALUES (?, ?, ?, ?)", (host, listed, path, record)
        )
