"""`Workspace.publishing.references`: citations, with the editor's corrections applied."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from citeworthy.formats.exports import date_style_of, format_named
from citeworthy.formats.exports.citations import (
    Citation,
    cite,
    one_line,
    publication_of,
    site_cited,
)
from citeworthy.formats.exports.corrections import LONGEST_FIELD, corrected, fields_of
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, NotFoundError, WorkspaceError
from citeworthy.model.publishing import DateStyle, Reference
from citeworthy.model.records import DAY, Document
from citeworthy.store import Store
from citeworthy.store.references import StoredReferences
from citeworthy.store.sources import SourceTables
from citeworthy.text.publications import is_host, sole_name
from citeworthy.text.secrets import link_without, secrets_in
from citeworthy.text.urls import site_of

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

WAYBACK = "https://archive.org/wayback/available"

_MOST_LOOK_UPS = 50
_TIMEOUT = 15.0


class References:
    """Makes every citation that the workspace writes, and keeps what the editor corrects."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._database = store.database
        self._stored = StoredReferences(store.database.connection)

    def cite(self, document: Document, passage: str = "") -> Citation:
        """A document's citation, for any format to write. It does not use the network."""
        with self._database.reading():
            corrections = self._stored.corrections(document.id)
            return self._corrected(document, passage, corrections)

    def publication(self, document: Document) -> str:
        """The name that a document's citation gives its publication."""
        with self._database.reading():
            own = self._stored.corrections(document.id).get("publication")
            return own or self._site_name(document) or publication_of(document)

    def write(
        self,
        document: str,
        format: str = "wikitext",
        *,
        target: str | None = None,
        dates: DateStyle | None = None,
    ) -> str:
        """One reference to paste: wikitext, Markdown or HTML, dated as the target's page is."""
        write = format_named(format).write_one
        if write is None:
            raise InputError("a single reference can be wikitext, markdown or html")
        found = self._document(document)
        if format_named(format).name == "wikitext":
            self.find_archives([self.cite(found)])
        chosen = None if target is None else self._workspace.target(target, or_removed=True).id
        return write(self.cite(found), self.date_style(chosen, dates))

    def date_style(self, target: str | None, chosen: DateStyle | None = None) -> DateStyle:
        """The chosen style, or else the one that the target's page declares, or else ISO."""
        if chosen is not None and chosen not in get_args(DateStyle):
            raise InputError(f"the date style must be iso, dmy or mdy, not {chosen!r}")
        if chosen or target is None:
            return chosen or "iso"
        with self._database.reading():
            latest = self._store.pages.latest(target)
        return date_style_of(latest.version.text) if latest else "iso"

    def get(self, document: str) -> Reference:
        """The fields of the reference to a document, which is given by its id or its address."""
        found = self._document(document)
        with self._database.reading():
            changed = tuple(self._stored.corrections(found.id))
        return Reference(found.id, site_cited(found), fields_of(self.cite(found)), changed)

    def correct(self, document: str, /, **fields: str) -> Reference:
        """Replace fields of one reference, in every export from now on. "" empties a field."""
        found = self._document(document)
        with self._database.writing(keeps_engines=True):
            kept = self._stored.corrections(found.id)
            shown = fields_of(self._corrected(found, "", kept))
            kept |= {field: text for field, text in fields.items() if text != shown.get(field)}
            citation = self._corrected(found, "", kept)
            if citation.archive_url and not citation.archive_day:
                raise InputError("an archive_url needs an archive_date")
            self._stored.set_corrections(found.id, kept)
        return self.get(found.id)

    def reset(self, document: str) -> Reference:
        """Take back all the corrections of one reference."""
        found = self._document(document)
        with self._database.writing(keeps_engines=True):
            self._stored.set_corrections(found.id, {})
        return self.get(found.id)

    def name_site(self, site: str, name: str) -> dict[str, str]:
        """Name the publication at a host and its subdomains; "" takes that back. Gives all."""
        site = site.strip()
        host = site_of(site if "://" in site else f"https://{site}")
        if "." not in host or " " in host:
            raise InputError(f"give the site as its host, such as example.org, not {site!r}")
        if len(name) > LONGEST_FIELD:
            raise InputError(f"the name has over {LONGEST_FIELD:,} characters")
        with self._database.writing(keeps_engines=True):
            self._stored.name_site(host, one_line(name))
        return self.site_names()

    def site_names(self) -> dict[str, str]:
        """The names that the editor has given to sites."""
        with self._database.reading():
            return self._stored.site_names()

    def use_wayback(self, on: bool | None = None, address: str = WAYBACK) -> bool:
        """Turn look-ups of archived copies on or off, and tell whether they are on."""
        change = None if on is None else address if on else ""
        return bool(self._workspace.profiles.configure(wayback=change).wayback)

    def find_archives(self, citations: Iterable[Citation]) -> list[str]:
        """If look-ups are on, find the archived copies that `cite` will then give.

        Returns notes on those that could not be looked up. A page with none is tried daily.
        """
        services, now = self._workspace.profiles.configure(), wall_clock.now()
        if not services.wayback:
            return []
        from citeworthy.connectors.http.client import Client
        from citeworthy.connectors.wayback import archived_copy

        with self._database.reading():
            wanted = {
                each.url: each.day or each.seen.date()
                for each in citations
                if each.url
                and not (each.archive_url or each.members_only)
                and self._stored.archived_copy(each.url)[1] < now - DAY
            }
        with Client(timeout=_TIMEOUT) as client:
            for done, (url, day) in enumerate(wanted.items()):
                left = f"archived copies still to look up: {len(wanted) - done:,}"
                if done == _MOST_LOOK_UPS:
                    return [f"{left}; export again for more"]
                try:
                    copy = archived_copy(client, services.wayback, url, day)
                    with self._database.writing(keeps_engines=True):
                        self._stored.note_archived_copy(url, copy, now)
                except (NetworkError, WorkspaceError) as error:
                    return [f"{left}, since {error}"]
        return []

    def with_archive(self, citation: Citation) -> Citation:
        """A citation that was made before `find_archives`, with what that found."""
        with self._database.reading():
            is_set = "archive_url" in self._stored.corrections(citation.document)
            return citation if is_set else self._archived(citation)

    def _corrected(self, document: Document, passage: str, corrections: dict[str, str]) -> Citation:
        citation = cite(self._without_keys(document), passage, self._site_name(document))
        citation = corrected(citation, corrections)
        return citation if "archive_url" in corrections else self._archived(citation)

    def _without_keys(self, document: Document) -> Document:
        """Earlier releases kept a private feed's key where its links repeated it."""
        if not secrets_in(document.url):
            return document
        sources = SourceTables(self._database.connection).all()
        keys = {key for each in sources for url in each.addresses for key in secrets_in(url)}
        return replace(document, url=link_without(document.url, keys))

    def _site_name(self, document: Document) -> str:
        """The editor's name for a site; or, if the document gives none, what its others say."""
        host = site_cited(document)
        name = self._stored.site_name(host)
        if name or not is_host(publication_of(document)):
            return name
        return one_line(sole_name(self._stored.stated_names(host), host))

    def _archived(self, citation: Citation) -> Citation:
        with suppress(InputError):
            if copy := self._stored.archived_copy(citation.url)[0]:
                return corrected(citation, {"archive_url": copy})
        return citation

    def _document(self, id_or_address: str) -> Document:
        with self._database.reading():
            documents = self._store.documents
            if found := documents.get(id_or_address):
                return found
            if kept := documents.by_address(id_or_address):
                return kept[0][2]
        raise NotFoundError(f"there is no document with the id or address {id_or_address!r}")
