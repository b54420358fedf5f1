"""Reads pages again, once or on a schedule."""

from collections.abc import Callable, Collection
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.connectors.pages import Fetched, PageFetcher
from citeworthy.model.errors import CiteworthyError, InputError
from citeworthy.model.pages import PageSource, Refreshed
from citeworthy.store import Store
from citeworthy.workspace.pages.saving import ReadPage, new_citations, parse, record_citations, save

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

# In seconds. A file costs one look at its date, and fifty wiki pages one small request.
_INTERVALS = {"file": 3.0, "wiki": 120.0, "wikipedia": 120.0, "web": 1_800.0}
_CITATIONS_INTERVAL = 120.0
# A site that is down may answer with a notice in place of the page.
_LEAST_SHARE_KEPT = 0.2


class Refresher:
    """Writes only when something has changed, since each write makes a follower reload."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._stored = store.pages

    def refresh(self, targets: Collection[str] | None, *, files_only: bool = False) -> Refreshed:
        """Read these targets' pages, or all."""
        kinds = ("file",) if files_only else _INTERVALS
        report = self._read(targets, kinds)
        report.cited += self.cite(targets)
        if not files_only:
            report.failures |= self._workspace.pages.verdicts.refresh_lists()
        return report

    def keep_fresh(self, stop: Event, tell: Callable[[str], None]) -> None:
        """Read each kind of page at its interval. A failure is told once."""
        due, citations_due = dict.fromkeys(_INTERVALS, 0.0), 0.0
        told: dict[str, str] = {}
        while not stop.is_set():
            now = monotonic()
            kinds = [kind for kind, time in due.items() if time <= now]
            due |= {kind: now + _INTERVALS[kind] for kind in kinds}
            try:
                failures = self._read(None, kinds).failures
                if citations_due <= now:
                    citations_due = now + _CITATIONS_INTERVAL
                    self.cite()
                    failures |= self._workspace.pages.verdicts.refresh_lists()
            except CiteworthyError as error:
                failures = {"the pages": str(error)}
            for name, cause in failures.items():
                if told.get(name) != cause:
                    told[name] = cause
                    tell(f"{name}: {cause}")
            stop.wait(_INTERVALS["file"])

    def _read(self, targets: Collection[str] | None, kinds: Collection[str]) -> Refreshed:
        services, report = self._workspace.profiles.configure(), Refreshed()
        # Whoever works from a dump and has given no contact means to stay off the network.
        kinds = [kind for kind in kinds if kind != "wikipedia" or services.contact or targets]
        with self._store.database.reading():
            sources = {
                target: found
                for target, found in self._stored.sources(kinds).items()
                if (targets is None or target in targets) and not found[0].as_of
            }
            if "wikipedia" in kinds and targets is None:
                sources |= {t: (s, "") for t, s in self._stored.articles_without_page().items()}
        if not sources:
            return report
        failing = self._workspace.pages.failures()
        # A page that failed is read whole again, whatever its validator says.
        sources |= {target: (sources[target][0], "") for target in sources.keys() & failing}
        with PageFetcher(services) as fetcher:
            for target, found in fetcher.changed(sources):
                try:
                    if isinstance(found, CiteworthyError):
                        raise found
                    if found:
                        self._save(target, sources[target][0], self._parse(target, found), report)
                except CiteworthyError as error:
                    report.failures[target] = str(error)
                    if failing.get(target) != str(error):
                        self._note_failure(target, str(error))
        return report

    def _parse(self, target: str, fetched: Fetched) -> ReadPage:
        read = parse(fetched)
        if fetched.source.kind == "web":
            now, before = len(read.page.sentences), self._workspace.pages.status(target).sentences
            if now < _LEAST_SHARE_KEPT * before:
                raise InputError(
                    f"{fetched.source} came with {now} sentences in place of {before}; "
                    "if that is right, give the page's address again",
                    hint="the command is watch edit --page",
                )
        return read

    def _save(self, target: str, asked: PageSource, read: ReadPage, report: Refreshed) -> None:
        with self._store.database.writing():
            # The editor may have given the target another page meanwhile, or none.
            state = self._stored.state(target)
            is_wanted = state.source == asked if state else not self._stored.times(target)
            if is_wanted and save(self._store, target, read):
                report.changed.append(target)
                report.cited += record_citations(self._store, target)

    def _note_failure(self, target: str, cause: str) -> None:
        with self._store.database.writing(keeps_engines=True):
            if state := self._stored.state(target):
                self._stored.put_state(target, replace(state, error=cause))

    def cite(self, targets: Collection[str] | None = None) -> int:
        """Count as cited the documents that arrived after the page had come to cite them."""
        with self._store.database.reading():
            chosen = self._stored.targets() if targets is None else targets
            wanted = [target for target in chosen if new_citations(self._store, target)]
        if not wanted:
            return 0
        with self._store.database.writing():
            return sum(record_citations(self._store, target) for target in wanted)
