"""Following the sources. Their tasks run in threads; only this one touches the workspace."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from queue import Empty, SimpleQueue
from threading import Event
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors import bluesky, feeds, mastodon, x
from citeworthy.connectors.articles import Articles
from citeworthy.connectors.http.client import Client
from citeworthy.connectors.tasks import Batch, GoneError, Task, TaskContext
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, NetworkError, WorkspaceError
from citeworthy.model.sources import Followed, Health, Source
from citeworthy.pipeline.following.commit import deliver
from citeworthy.pipeline.following.thinning import thin
from citeworthy.pipeline.following.threads import Report, Run
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.retention import prune
from citeworthy.store import Store
from citeworthy.store.erasure import Erasure
from citeworthy.store.sources import SourceTables

_TICK = 0.2
_FEEDS_AT_ONCE = 8
# A post dated further ahead is graded as of now, and does not make all after it late.
_TOLERATED_SKEW = 300.0
_CHORES_EVERY = 60.0
_SWEEP_SECONDS = 2.0
_SHARE_FOR_A_CHORE = 0.05
_WAIT_AFTER_FAULT = 10.0


class _Job(Struct):
    source: Source
    kind: type[Task]
    health: Health
    run: Run | None = None
    was_tried: bool = False


def _tasks(source: Source) -> list[type[Task]]:
    if source.kind == "bluesky":
        return [bluesky.Jetstream, *[bluesky.Authors] * bool(source.options.appview)]
    if source.kind == "mastodon":
        return [mastodon.Timeline, mastodon.Rereading]
    return [x.Search if source.kind == "x" else feeds.FeedPoll]


def _host(source: Source) -> str:
    return urlsplit(source.address).netloc.lower()


class Follower:
    """Starts each task when it is due, commits what it brings, and notes how it went."""

    def __init__(
        self,
        store: Store,
        client: Client,
        *,
        once: bool,
        tell: Callable[[str], None],
        advance: OnProgress,
    ) -> None:
        self._store = store
        self._tables = SourceTables(store.database.connection)
        self._intake = Intake(store)
        self._client = client
        self._articles = Articles(client)
        self._once = once
        self._tell = tell
        self._advance = advance
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self._jobs: dict[tuple[int, str], _Job] = {}
        self._outside_changes: int | None = None
        self._started = wall_clock.now()
        self._notices: dict[int, str] = {}
        self._chores_due: dict[Callable[[], object], float] = {}

    def follow(self, stop: Event) -> Followed:
        """Go on until stopped or, with `once`, until every task has had its turn."""
        erasure = Erasure(self._store.database)
        try:
            while not stop.is_set():
                try:
                    self._refresh()
                    self._start_due()
                    if self._once and not any(job.run for job in self._jobs.values()):
                        break
                    with suppress(Empty):
                        self._receive(*self._reports.get(timeout=_TICK))
                    self._now_and_then(erasure.clear_traces)
                    self._now_and_then(self._sweep)
                except WorkspaceError as error:
                    # A long import holds the file for a while, and a full disk may be cleared.
                    if self._once:
                        raise
                    self._tell(f"{error}; trying again")
                    stop.wait(_WAIT_AFTER_FAULT)
        finally:
            for job in self._jobs.values():
                self._cancel(job)
        erasure.clear_traces()
        if not stop.is_set():
            self._sweep(inf)
        report = self._intake.report
        failing = {
            job.source.id: job.source.name for job in self._jobs.values() if job.health.error
        }
        return Followed(report.documents, report.revised, report.deleted, tuple(failing.values()))

    def _sweep(self, seconds: float = _SWEEP_SECONDS) -> None:
        if thin(self._store, seconds) + prune(self._store, seconds=seconds):
            self._intake.reload()

    def _now_and_then(self, chore: Callable[[], object]) -> None:
        """A chore that grows with the workspace comes less often, so that posts keep flowing."""
        start = time.monotonic()
        if start >= self._chores_due.setdefault(chore, start + _CHORES_EVERY):
            chore()
            took = time.monotonic() - start
            self._chores_due[chore] = start + max(_CHORES_EVERY, took / _SHARE_FOR_A_CHORE)

    def _refresh(self) -> None:
        """Take in the sources that another process or thread added, changed, paused or removed."""
        with self._store.database.reading():
            if self._outside_changes == self._store.database.outside_changes:
                return
            self._outside_changes = self._store.database.outside_changes
            sources, healths = self._tables.all(), self._tables.healths()
        former, self._jobs = self._jobs, {}
        for source in sources:
            for kind in [] if source.paused else _tasks(source):
                key, health = (source.id, kind.name), healths.get(source.id, {}).get(kind.name)
                job = self._jobs[key] = former.pop(key, _Job(source, kind, Health()))
                if job.source.options != source.options:
                    self._cancel(job)
                job.source, job.health = source, health or Health()
        for job in former.values():
            self._cancel(job)

    def _start_due(self) -> None:
        now = wall_clock.now()
        busy = [job.source for job in self._jobs.values() if job.run]
        polled = [_host(source) for source in busy if source.kind == "feed"]
        # A refusal holds for the whole host, also when an earlier process met it.
        refusing = {
            _host(job.source)
            for job in self._jobs.values()
            if job.source.kind == "feed" and job.health.error and job.health.rest_until > now
        }
        for job in self._jobs.values():
            source, health = job.source, job.health
            if job.run or source.paused or health.rest_until > now:
                continue
            if (job.was_tried or source in busy) if self._once else health.due > now:
                continue
            if source.kind == "feed":
                if len(polled) >= _FEEDS_AT_ONCE or _host(source) in (*polled, *refusing):
                    continue
                polled.append(_host(source))
            self._start(job)
            if job.run:
                busy.append(source)

    def _start(self, job: _Job) -> None:
        job.was_tried = True
        started = self._started if self._once else wall_clock.now()
        context = TaskContext(self._client, self._articles, Event(), self._once, started)
        try:
            with self._store.database.reading():
                cursor = self._tables.cursor(job.source.id, job.kind.name)
                job.run = Run(job.kind(job.source, cursor, self._store, context), self._reports)
        except Exception as error:
            self._fail(job, error)

    def _receive(self, run: Run, outcome: Batch | Exception | None) -> None:
        if run.is_cancelled:
            return
        job = self._jobs[run.task.source.id, run.task.name]
        if isinstance(outcome, Batch):
            try:
                self._commit(job, outcome)
            except Exception as error:
                self._fail(job, error)
            else:
                run.go_on()
        elif outcome:
            self._fail(job, outcome)
        else:
            job.run, now = None, wall_clock.now()
            due = now + run.task.interval
            with self._store.database.writing():
                self._note(job, Health(due, run.task.rest_until, last_success=now))

    def _commit(self, job: _Job, batch: Batch) -> None:
        with self._intake.admitting(wall_clock.now() + _TOLERATED_SKEW) as admission:
            source = self._tables.get(job.source.id)
            if source is None or source.paused:
                self._cancel(job)
                return
            deliver(self._store, admission, source, job.kind.name, batch)
            if batch.healthy:
                self._note(job, Health(last_success=wall_clock.now()))
        job.source = replace(job.source, address=batch.address or source.address)
        if admission.added:
            self._advance(admission.added)
        if batch.notice and self._notices.get(source.id) != batch.notice:
            self._notices[source.id] = batch.notice
            self._tell(f"{source.name}: {batch.notice}")

    def _fail(self, job: _Job, error: Exception) -> None:
        self._cancel(job)
        cause = str(error) if isinstance(error, CiteworthyError) else f"unexpected {error!r:.200}"
        failures = job.health.failures + 1
        wait = min(job.kind.first_retry * 2 ** min(failures - 1, 20), job.kind.longest_retry)
        rest_until = (error.retry_at if isinstance(error, NetworkError) else None) or 0.0
        health = Health(
            wall_clock.now() + wait, rest_until, failures, job.health.last_success, cause
        )
        if cause != job.health.error or self._once:
            self._tell(f"{job.source.name}: {cause}")
        with self._store.database.writing():
            self._note(job, health)
            if isinstance(error, GoneError) and (source := self._tables.get(job.source.id)):
                self._tables.put(replace(source, paused=True))
                job.source = replace(job.source, paused=True)

    def _note(self, job: _Job, health: Health) -> None:
        if job.health.error and not health.error:
            self._tell(f"{job.source.name}: working again")
        job.health = health
        if self._tables.get(job.source.id):
            self._tables.put_health(job.source.id, job.kind.name, health)

    def _cancel(self, job: _Job) -> None:
        if job.run:
            job.run.cancel()
            job.run = None
