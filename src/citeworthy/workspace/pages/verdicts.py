"""`Workspace.pages.verdicts`: which sites will do as sources."""

from datetime import timedelta
from typing import TYPE_CHECKING

from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, InputError, NotFoundError
from citeworthy.model.pages import PageSource, SourceList, Verdict
from citeworthy.model.records import DAY, HOUR, Document
from citeworthy.model.results import Copy
from citeworthy.store import Store
from citeworthy.store.copies import Copies
from citeworthy.store.stories import StoredStories
from citeworthy.text.urls import site_and_path

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_REPORTS_READ = 200
_SAME_NEWS = timedelta(days=14)


class SiteVerdicts:
    """The editor's verdicts hold for every target, and overrule Wikipedia's.

    A site is a host with its subdomains, or a part of one such as `example.org/blogs`.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._database = store.database
        self._stored = store.verdicts

    def of(self, url: str, target: str | None = None) -> Verdict | None:
        """The verdict on an address, for one target or for any."""
        chosen = None if target is None else self._workspace.target(target).id
        with self._database.reading():
            return self._stored.of(url if "://" in url else f"https://{url}", chosen)

    def mark(self, site: str, *, trusted: bool) -> Verdict:
        """Mark a site as trusted, or as not to be cited."""
        verdict = Verdict(_site(site), "trusted" if trusted else "blocked")
        with self._database.writing(keeps_engines=True):
            self._stored.mark(verdict)
        return verdict

    def unmark(self, site: str) -> None:
        """Take the editor's verdict back."""
        with self._database.writing(keeps_engines=True):
            if not self._stored.unmark(_site(site)):
                raise NotFoundError(f"you have not marked {_site(site)}")

    def marked(self) -> list[Verdict]:
        """The editor's own verdicts."""
        with self._database.reading():
            return self._stored.marked()

    def warning(self, document: Document, target: str) -> str:
        """Why a document is not to be cited for a target, and what could be; "" if it will do."""
        with self._database.reading():
            verdict = self._stored.of(document.url, target)
            if not (verdict and verdict.is_barred):
                return ""
            other = alternative(self._store, document, target)
        return f"Not to be cited: {verdict}." + (f" Instead: {other.url}" if other else "")

    def prefer_copy(self, document: str) -> Document:
        """Show and cite a document, given by its id or address, in place of its copies."""
        documents = self._store.documents
        with self._database.writing(keeps_engines=True):
            kept = documents.by_id(document) or next(iter(documents.by_address(document)), None)
            if kept is None:
                raise NotFoundError(f"there is no document with the id or address {document!r}")
            if not Copies(self._database.connection).others(kept[2].id):
                raise InputError(f"{document!r} has no copies")
            self._stored.choose_copy(kept[2].id)
        return kept[2]

    def lists(self) -> list[SourceList]:
        """Wikipedia's lists of perennial sources, as they were last read."""
        with self._database.reading():
            return self._stored.lists()

    def needs_contact(self, target: str) -> bool:
        """Whether a target is from Wikipedia, which is not asked for its list without a contact."""
        chosen = self._workspace.target(target).id
        contact = self._workspace.profiles.configure().contact
        with self._database.reading():
            return not contact and self._stored.edition_of(chosen) is not None

    def refresh_lists(self, *, force: bool = False) -> dict[str, str]:
        """Read the list of each watched edition if it is a day old. Tells of any failure.

        One that fails stays as it was, and is tried again after an hour.
        """
        services, now = self._workspace.profiles.configure(), wall_clock.now()
        with self._database.reading():
            targets = self._store.pages.targets() if services.contact else []
            editions = set(filter(None, map(self._stored.edition_of, targets)))
            for each in () if force else self._stored.lists():
                if now - each.checked.timestamp() < (HOUR if each.error else DAY):
                    editions.discard(each.language)
        if not editions:
            return {}
        from citeworthy.connectors.pages import PageFetcher
        from citeworthy.connectors.wiki.pages import perennial_sources

        failures = {}
        with PageFetcher(services) as fetcher:
            for code in sorted(editions):
                own, english = (fetcher.api(PageSource("wikipedia", c)) for c in (code, "en"))
                try:
                    verdicts = perennial_sources(own, code, english)
                    with self._database.writing(keeps_engines=True):
                        self._stored.put_list(code, verdicts, now)
                except CiteworthyError as error:
                    # Most editions keep no such list.
                    if not isinstance(error, NotFoundError):
                        failures[f"the perennial sources of Wikipedia ({code})"] = str(error)
                    with self._database.writing(keeps_engines=True):
                        self._stored.note_check(code, now, str(error))
        return failures


def alternative(store: Store, document: Document, target: str) -> Copy | None:
    """An acceptable copy of a document, or else another report from the story that it is in."""
    stories = StoredStories(store.database.connection)
    story = stories.story_of(document.id)
    reports = [each for each, _ in stories.articles(story, _REPORTS_READ)] if story else []
    # A story may run for months, and its other articles then have other news.
    reports = [each for each in reports if abs(each.time - document.time) <= _SAME_NEWS]
    for others in (Copies(store.database.connection).others(document.id), reports):
        acceptable = []
        for other in others:
            verdict = store.verdicts.of(other.url, target)
            if other.url and not (
                verdict and (verdict.is_barred or verdict.rating == "unreliable")
            ):
                is_approved = bool(verdict and verdict.rating in ("trusted", "reliable"))
                acceptable.append((not is_approved, other.time, other.id, other.source, other.url))
        if acceptable:
            return Copy(*min(acceptable)[2:])
    return None


def _site(given: str) -> str:
    if site := site_and_path(given):
        return site
    raise InputError(f"give the site as its host, such as example.org, not {given[:200]!r}")
