"""`Workspace.editions.exports`: an edition as a file, and the editor's templates."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.formats.exports.citations import Citation, cite
from citeworthy.formats.exports.editions import (
    Issue,
    IssueItem,
    built_in_template,
    edition_format,
    write_edition,
)
from citeworthy.model.clock import wall_clock
from citeworthy.model.editions import Edition, EditionItem
from citeworthy.model.errors import InputError
from citeworthy.model.publishing import DateStyle, Export
from citeworthy.model.records import Document
from citeworthy.store import Store
from citeworthy.store.editions import StoredEditions
from citeworthy.workspace.editions.summaries import summary_of

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

# An edition whose deadline lies further back is made from an archive, and bears that date.
_CURRENT = timedelta(days=7)


class EditionExports:
    """Writes editions, each format through the editor's template if there is one."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._database = store.database
        self._stored = StoredEditions(store.database.connection)

    def write(
        self, edition: Edition, format: str, template: str | None, dates: DateStyle | None
    ) -> Export:
        """The file for `Editions.export`."""
        chosen, references = edition_format(format), self._workspace.publishing.references
        if not edition.items:
            raise InputError("the edition has no items; keep some from the shortlist first")
        with self._database.reading():
            templates = self._stored.templates()
        if template is not None:
            templates[chosen.name] = template
        notes = []
        if chosen.name == "wikitext":
            cited = (d for item in edition.items for d in (item.lead, *item.posts, *item.coverage))
            notes = references.find_archives([references.cite(each) for each in cited])
        items = [self._item(each) for each in edition.items]
        if chosen.name == "atom":
            # Feeds get passed on to online readers, and these authors chose to stay off the web.
            items = [item for item in items if not item.lead.members_only]
        made = edition.closed or wall_clock.utc()
        is_current = timedelta() <= made - edition.deadline < _CURRENT
        when = made.astimezone() if is_current else edition.deadline
        style = references.date_style(None, dates or "dmy")
        issue = Issue(edition.title, edition.intro, edition.number, when.date(), when, items, style)
        name = re.sub(r"[^a-z0-9]+", "-", f"{edition.title[:60]} {when:%Y-%m-%d}".lower())
        content = write_edition(issue, chosen, templates)
        filename = name.strip("-") + chosen.ending
        return Export(content, chosen.media_type, filename, len(items), tuple(notes))

    def template(self, format: str) -> str:
        """The template that a format is written with."""
        chosen = edition_format(format)
        with self._database.reading():
            own = self._stored.templates().get(chosen.name)
        return built_in_template(chosen) if own is None else own

    def set_template(self, format: str, source: str | None) -> None:
        """Replace a format's template, once it has written a sample. None restores the built-in."""
        chosen = edition_format(format)
        if source is not None:
            if not source.strip():
                raise InputError("the template is empty")
            source = source.encode(errors="replace").decode()
            write_edition(_sample(), chosen, {chosen.name: source})
        with self._database.writing():
            self._stored.set_template(chosen.name, source)

    def _item(self, item: EditionItem) -> IssueItem:
        def quoting(document: Document, words: str) -> Citation:
            return replace(self._workspace.publishing.references.cite(document), passage=words)

        return IssueItem(
            item.headline,
            item.section,
            item.note,
            quoting(item.lead, item.summary),
            [quoting(post, summary_of(post, short=True)) for post in item.posts],
            [quoting(article, "") for article in item.coverage],
        )


def _sample() -> Issue:
    now = wall_clock.utc()
    source = cite(Document("1", now, "A sentence.", "A title", "https://example.org/", "An Author"))
    item = IssueItem("A headline", "A section", "A note.", source, [source], [source])
    return Issue("A title", "An introduction.", 1, now.date(), now, [item], "dmy")
