"""`Workspace.publishing`. It is imported at every start, so heavy libraries are imported late."""

import re
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.formats.exports import FORMATS, Format, format_named
from citeworthy.formats.exports.citations import Item, Listing, once_each, one_line
from citeworthy.formats.files import AnyPath
from citeworthy.model.publishing import DateStyle, Export, Learned, Which
from citeworthy.model.records import Grade
from citeworthy.store import Store
from citeworthy.workspace.publishing import selection
from citeworthy.workspace.publishing.digests import Digests
from citeworthy.workspace.publishing.references import References

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace
    from citeworthy.workspace.publishing.learning import Learner

_SUGGESTIONS = 50
_FEED_LENGTH = 100
_FEED_POOL = 1_000


class Publishing:
    """Exports, digests, and learning from what was published."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self.digests = Digests(workspace, store)
        self.references = References(workspace, store)

    def export(
        self,
        format: str = "markdown",
        *,
        target: str | None = None,
        which: Which = "cited",
        at_least: Grade = "useful",
        since: datetime | None = None,
        limit: int | None = None,
        wait: bool = True,
        dates: DateStyle | None = None,
    ) -> Export:
        """All that was cited, the last first; or the best suggestions, 50 unless told.

        `since` applies to the time of a citation, and to the date of a suggested document.
        `wait` is as for `Workspace.inbox`. Without `dates`, each target's page sets their style.
        """
        chosen = format_named(format)
        items = self._items(target, which, at_least, since, limit, wait)
        notes = self.references.find_archives(item.citation for item in items)
        targets = {item.target.id for item in items}
        styles = {id: self.references.date_style(id, dates) for id in targets}
        archived = self.references.with_archive
        items = [
            replace(i, citation=archived(i.citation), dates=styles[i.target.id]) for i in items
        ]
        return replace(self._export(chosen, items, target, which), notes=tuple(notes))

    def feed(
        self,
        target: str | None = None,
        *,
        which: Which = "suggested",
        address: str = "",
        wait: bool = True,
    ) -> Export:
        """An Atom feed of the latest documents. `address` is where it will be served."""
        # A feed of the best would stand still behind a good backlog.
        items = self._items(target, which, "useful", None, _FEED_POOL, wait)
        items.sort(key=lambda item: item.judged or item.citation.seen, reverse=True)
        return self._export(FORMATS["atom"], items[:_FEED_LENGTH], target, which, address)

    def reference(self, document: str, format: str = "wikitext") -> str:
        """One document's reference, to paste into a page: as wikitext, Markdown or HTML."""
        return self.references.write(document, format)

    def learn(
        self,
        *paths: AnyPath,
        target: str | None = None,
        date: datetime | None = None,
        silence: bool = True,
        dry_run: bool = False,
    ) -> Learned:
        """Judge as vital the kept documents that the editor's own publications link to.

        With `silence`, the candidates of those days that they leave out are learned as misses.
        A file that cannot be read raises InputError before anything is learned, unless it was
        only found in a folder. A second run changes nothing.
        """
        from citeworthy.formats.publications.reading import publications_at

        learner = self._learner(target, date)
        for path in paths:
            for publication in publications_at(Path(path).expanduser(), learner.report.notes):
                learner.read(publication)
        return learner.record(keep=not dry_run, silence=silence)

    def learn_content(
        self,
        name: str,
        content: bytes,
        *,
        target: str | None = None,
        date: datetime | None = None,
        silence: bool = True,
        dry_run: bool = False,
    ) -> Learned:
        """As `learn`, for an upload. The name only tells the format, date and subject."""
        from citeworthy.formats.publications.reading import read_publications

        learner = self._learner(target, date)
        for publication in read_publications(name, content, learner.report.notes):
            learner.read(publication)
        return learner.record(keep=not dry_run, silence=silence)

    def _learner(self, target: str | None, date: datetime | None) -> "Learner":
        from citeworthy.workspace.publishing.learning import Learner

        chosen = None if target is None else self._workspace.target(target).id
        return Learner(self._store, chosen, date)

    def _items(
        self,
        target: str | None,
        which: Which,
        at_least: Grade,
        since: datetime | None,
        limit: int | None,
        wait: bool,
    ) -> list[Item]:
        selection.check_choice(which, at_least, limit)
        if which == "cited":
            return selection.cited(self._workspace, target, at_least, since, limit)
        entries = self._workspace.inbox(
            target, limit=limit or _SUGGESTIONS, at_least=at_least, since=since, wait=wait
        )
        return [selection.suggestion(self._workspace, entry) for entry in entries]

    def _export(
        self, format: Format, items: list[Item], target: str | None, which: Which, address: str = ""
    ) -> Export:
        title, key = which.capitalize(), str(which)
        if target is not None:
            found = self._workspace.target(target, or_removed=True)
            name = self._workspace.labels().get(found.id, found.name)
            title, key = f"{title} for {one_line(name)}", f"{which} {found.id}"
        if format.name == "atom":
            # Feeds get passed on to online readers, and these authors chose to stay off the web.
            items = [item for item in items if not item.citation.members_only]
        content = format.write(Listing(title, items, key, address)).encode()
        filename = re.sub(r"[^A-Za-z0-9]+", "-", key)[:80].strip("-") + format.ending
        return Export(content, format.media_type, filename, len(once_each(items)))
