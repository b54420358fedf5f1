"""The editor's corrections of references, and the archived copies that were looked up."""

from collections.abc import Mapping
from sqlite3 import Connection

_DOCUMENTS_ASKED = 100


class StoredReferences:
    """Queries on `corrections`, `site_names` and `archived_copies`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def corrections(self, document: str) -> dict[str, str]:
        """A document's corrected fields."""
        query = "SELECT field, value FROM corrections WHERE document = ?"
        return dict(self._execute(query, (document,)).fetchall())

    def set_corrections(self, document: str, fields: Mapping[str, str]) -> None:
        """Keep these in place of a document's earlier ones."""
        self._execute("DELETE FROM corrections WHERE document = ?", (document,))
        for field, value in fields.items():
            self._execute("INSERT INTO corrections VALUES (?, ?, ?)", (document, field, value))

    def site_names(self) -> dict[str, str]:
        """The editor's name for each site."""
        return dict(self._execute("SELECT site, name FROM site_names ORDER BY site").fetchall())

    def site_name(self, site: str) -> str:
        """The editor's name for a site, or else for the nearest domain above it, or ""."""
        labels = site.split(".")[-10:]
        for start in range(len(labels)):
            query = "SELECT name FROM site_names WHERE site = ?"
            if row := self._execute(query, (".".join(labels[start:]),)).fetchone():
                return str(row[0])
        return ""

    def stated_names(self, host: str) -> list[str]:
        """The names that some of the documents at a host give for their publication."""
        rows = self._execute(
            "SELECT DISTINCT name FROM (SELECT json_extract(record, '$.publication') AS name"
            " FROM documents WHERE address >= ? AND address < ? LIMIT ?) WHERE name != ''",
            # "0" is the character after "/".
            (f"https://{host}/", f"https://{host}0", _DOCUMENTS_ASKED),
        )
        return [name for (name,) in rows]

    def name_site(self, site: str, name: str) -> None:
        """Keep a site's name, or with "" forget it."""
        self._execute("DELETE FROM site_names WHERE site = ?", (site,))
        if name:
            self._execute("INSERT INTO site_names VALUES (?, ?)", (site, name))

    def archived_copy(self, url: str) -> tuple[str, float]:
        """The address of a page's copy or "", and when it was looked up or 0."""
        query = "SELECT copy, checked FROM archived_copies WHERE url = ?"
        row: tuple[str, float] = self._execute(query, (url,)).fetchone() or ("", 0.0)
        return row

    def note_archived_copy(self, url: str, copy: str, now: float) -> None:
        """Keep the result of a look-up."""
        self._execute("REPLACE INTO archived_copies VALUES (?, ?, ?)", (url, copy, now))
