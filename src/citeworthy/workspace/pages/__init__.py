"""`Workspace.pages`. It is imported at every start, so heavy libraries are imported late."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from math import inf
from threading import Event, Thread
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.formats.files import AnyPath
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.pages import (
    PageSource,
    PageStatus,
    PageUpdates,
    PageVersion,
    Patch,
    Refreshed,
    Site,
)
from citeworthy.model.records import Kind
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.text.secrets import without_page_keys
from citeworthy.workspace.pages.verdicts import SiteVerdicts

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace
    from citeworthy.workspace.pages.saving import ReadPage

_PATIENCE_AT_EXIT = 2.0


class Pages:
    """The pages that the editor keeps up to date. None of them is ever written to.

    Reading one may raise InputError, NotFoundError or NetworkError, and then changes nothing.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = store.pages
        self.verdicts = SiteVerdicts(workspace, store)

    def read(self, page: AnyPath) -> "ReadPage":
        """The page in a file, at an address or on a MediaWiki, to `set`. Nothing is stored."""
        from citeworthy.connectors.pages import PageFetcher
        from citeworthy.workspace.pages.saving import parse

        with PageFetcher(self._workspace.profiles.configure()) as fetcher:
            return parse(fetcher.first(str(page)))

    def set(
        self, target: str, page: "AnyPath | ReadPage", *, on_progress: OnProgress | None = None
    ) -> PageStatus:
        """Give a target a page, or another one. What the page cites counts as cited."""
        from citeworthy.workspace.pages.saving import ReadPage, attach

        found = self._workspace.target(target)
        if found.formed:
            raise InputError("a formed story cannot have a page; watch it first")
        read = page if isinstance(page, ReadPage) else self.read(page)
        attach(self._workspace, self._store, [(found, read)], on_progress)
        return self.status(found.id)

    def set_content(self, target: str, name: str, content: bytes) -> PageStatus:
        """As `set`, for an upload. The name only tells its markup."""
        from citeworthy.workspace.pages.saving import parse_content

        return self.set(target, parse_content(PageSource("upload", name), content))

    def remove(self, target: str) -> None:
        """Compare a target's candidates with its page no more. The versions are kept."""
        found = self._workspace.target(target)
        with self._store.database.writing():
            if not self._stored.remove(found.id, wall_clock.now()):
                raise NotFoundError(f"{found.name!r} has no page")

    def targets(self) -> list[str]:
        """The ids of the targets that have a page."""
        with self._store.database.reading():
            return self._stored.targets()

    def status(self, target: str) -> PageStatus:
        """Where a target's page is read from, and how that last went."""
        from citeworthy.pipeline.pages import parsed

        found = self._workspace.target(target)
        with self._store.database.reading():
            state, latest = self._stored.state(found.id), self._stored.latest(found.id)
            times = self._stored.times(found.id)
        if state is None or latest is None:
            raise NotFoundError(
                f"{found.name!r} has no page", hint="give it one with watch edit --page"
            )
        page = parsed(latest)
        counts = (len(page.sections) - 1, len(page.sentences), len(page.references))
        facts = (latest.version.markup, times, state.checked, state.error, *counts)
        location, trusted = map(without_page_keys, (state.source.location, state.source.trusted))
        source = replace(state.source, location=location, trusted=trusted)
        return PageStatus(found.id, source, *facts)

    def failures(self) -> dict[str, str]:
        """The cause for each target whose page could not be read the last time."""
        with self._store.database.reading():
            return self._stored.failures()

    def version(self, target: str, as_of: datetime | None = None) -> PageVersion:
        """A page's whole source, as it is or as it stood at a time."""
        found = self._workspace.target(target)
        time = as_of.replace(tzinfo=as_of.tzinfo or UTC).timestamp() if as_of else inf
        with self._store.database.reading():
            if number := self._stored.number_at(found.id, time):
                return self._stored.get(number).version
        raise NotFoundError(f"{found.name!r} {'had no page then' if as_of else 'has no page'}")

    def refresh(self, target: str | None = None, *, files_only: bool = False) -> Refreshed:
        """Read one page or all again. One that fails keeps its last good version."""
        from citeworthy.workspace.pages.refreshing import Refresher

        chosen = None if target is None else [self.status(target).target]
        return Refresher(self._workspace, self._store).refresh(chosen, files_only=files_only)

    @contextmanager
    def kept_fresh(self, on_message: Callable[[str], None], *, once: bool) -> Iterator[None]:
        """Refresh each page when it is due for the length of the block, or `once` at its start."""
        from citeworthy.workspace.pages.refreshing import Refresher

        if once:
            for name, cause in self.refresh().failures.items():
                on_message(f"{name}: {cause}")
            yield
            Refresher(self._workspace, self._store).cite()
            return
        stop = Event()

        def work() -> None:
            # A connection belongs to one thread.
            with type(self._workspace)(self._workspace.path, create=False) as own:
                Refresher(own, own.pages._store).keep_fresh(stop, on_message)

        thread = Thread(target=work, name="Refreshing pages", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_PATIENCE_AT_EXIT)

    def updates(self, target: str, *, limit: int = 20, wait: bool = True) -> PageUpdates:
        """The page's outline, with what the cited documents and the `limit` best others add.

        `wait` is as for `Workspace.inbox`.
        """
        from citeworthy.workspace.pages.updates import pending_updates

        return pending_updates(self._workspace, self._store, self.status(target), limit, wait)

    def patch(
        self, target: str, accepted: Collection[str], *, limit: int = 20, wait: bool = True
    ) -> Patch:
        """The page with the updates of these ids, as a patch. "all" stands for every one."""
        from citeworthy.workspace.pages.updates import make_patch

        pending = self.updates(target, limit=limit, wait=wait)
        return make_patch(self._workspace, self._store, pending, accepted)

    def add_site(
        self,
        site: AnyPath,
        *,
        content: bytes | None = None,
        titles: Sequence[str] = (),
        only: Sequence[str] = (),
        skip: Collection[str] = (),
        kind: Kind = "entity",
        preview: bool = False,
        confirm: Callable[[Site], bool] = lambda _: True,
        on_progress: OnProgress | None = None,
    ) -> Site:
        """Watch each page of a folder, an archive, a sitemap, a wiki's category or its `titles`.

        With `content`, `site` only names an uploaded archive. `only` has patterns for the paths,
        addresses or titles to take, and `skip` those to leave. Nothing is stored in a `preview`,
        or unless `confirm` agrees.
        """
        from citeworthy.workspace.pages.sites import SiteSetup

        setup = SiteSetup(self._workspace, self._store, only, skip, kind, on_progress)
        setup.read(str(site), content, titles)
        if not preview and confirm(setup.site):
            setup.save()
        return setup.site
