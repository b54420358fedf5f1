"""The scheduler of the sources' tasks. They run in threads; only it touches the workspace."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from queue import Empty, SimpleQueue
from threading import Event
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors.addresses import identity, without_secrets
from citeworthy.connectors.articles import ArticleFetcher
from citeworthy.connectors.http.client import Client
from citeworthy.connectors.registry import tasks_for
from citeworthy.connectors.tasks import Batch, GoneError, Task, TaskContext
from citeworthy.model.backoff import backoff
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import CiteworthyError, NetworkError, WorkspaceError
from citeworthy.model.sources import Followed, Health, Source
from citeworthy.pipeline.following.commit import commit_batch
from citeworthy.pipeline.following.stored import SourceInStore
from citeworthy.pipeline.following.thinning import thin
from citeworthy.pipeline.following.threads import Report, TaskThread
from citeworthy.pipeline.intake import Intake, OnProgress
from citeworthy.pipeline.retention import prune
from citeworthy.store import Store
from citeworthy.store.erasure import Erasure
from citeworthy.store.sources import SourceTables
from citeworthy.text.secrets import secrets_in, text_without

_TICK = 0.2
_FEEDS_AT_ONCE = 8
# A post dated further ahead is graded as of now, and does not make all after it late.
_TOLERATED_SKEW = 300.0
_MAINTENANCE_EVERY = 60.0
_SWEEP_SECONDS = 2.0
_MAINTENANCE_SHARE = 0.05
_WAIT_AFTER_FAULT = 10.0
_LONGEST_CAUSE = 500
# With `once`, a feed waits this long for its host's rate limit. Reddit allows a request a minute.
_LONGEST_WAIT_FOR_HOST = 90.0
_LONGEST_WAIT_IN_ALL = 600.0


class _Job(Struct):
    source: Source
    kind: type[Task]
    health: Health
    run: TaskThread | None = None
    tries: int = 0


def _host(source: Source) -> str:
    return urlsplit(source.address).netloc.rpartition("@")[2].lower()


class Follower:
    """Starts each task when it is due, commits what it brings, and records its health."""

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
        self._articles = ArticleFetcher(client)
        self._once = once
        self._tell = tell
        self._advance = advance
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self._jobs: dict[tuple[int, str], _Job] = {}
        self._outside_changes: int | None = None
        self._started = wall_clock.now()
        self._notices: dict[int, str] = {}
        self._maintenance_due: dict[Callable[[], object], float] = {}

    def follow(self, stop: Event) -> Followed:
        """Go on until stopped or, with `once`, until every task has had its turn."""
        erasure = Erasure(self._store.database)
        try:
            while not stop.is_set():
                try:
                    self._refresh()
                    is_waiting = self._start_due()
                    if self._once and not (is_waiting or any(j.run for j in self._jobs.values())):
                        break
                    with suppress(Empty):
                        self._receive(*self._reports.get(timeout=_TICK))
                    self._run_if_due(erasure.clear_traces)
                    self._run_if_due(self._sweep)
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

    def _run_if_due(self, step: Callable[[], object]) -> None:
        """Run a maintenance step if it is due. A slow one runs less often, so posts still flow."""
        start = time.monotonic()
        if start >= self._maintenance_due.setdefault(step, start + _MAINTENANCE_EVERY):
            step()
            took = time.monotonic() - start
            self._maintenance_due[step] = start + max(_MAINTENANCE_EVERY, took / _MAINTENANCE_SHARE)

    def _refresh(self) -> None:
        """Take in the sources that another process or thread added, changed, paused or removed."""
        with self._store.database.reading():
            if self._outside_changes == self._store.database.outside_changes:
                return
            self._outside_changes = self._store.database.outside_changes
            sources, healths = self._tables.all(), self._tables.healths()
        sources = [replace(each, name=without_secrets(each).name) for each in sources]
        former, self._jobs = self._jobs, {}
        for source in sources:
            for kind in [] if source.paused else tasks_for(source):
                key, health = (source.id, kind.name), healths.get(source.id, {}).get(kind.name)
                job = self._jobs[key] = former.pop(key, _Job(source, kind, Health()))
                if job.source.options != source.options:
                    self._cancel(job)
                job.source, job.health = source, health or Health()
        for job in former.values():
            self._cancel(job)

    def _start_due(self) -> bool:
        """Start what is due, and tell whether a feed waits briefly for its host's rate limit."""
        now, is_waiting = wall_clock.now(), False
        busy = [job.source for job in self._jobs.values() if job.run]
        polled = [_host(source) for source in busy if source.kind == "feed"]
        # A refusal holds for the whole host, also when an earlier process met it.
        refused: dict[str, float] = {}
        for job in self._jobs.values():
            if job.source.kind == "feed" and job.health.error and job.health.rest_until > now:
                host = _host(job.source)
                refused[host] = max(refused.get(host, 0.0), job.health.rest_until)
        # The longest unread go first, so that feeds take turns at a host that allows few requests.
        due = [job for job in self._jobs.values() if self._is_due(job, now)]
        for job in sorted(due, key=lambda job: job.health.last_success):
            source = job.source
            if self._once and source in busy:
                continue
            if source.kind == "feed":
                host = _host(source)
                if len(polled) >= _FEEDS_AT_ONCE or host in polled:
                    continue
                free = max(refused.get(host, 0.0), self._client.rest_until(source.address))
                if free > now:
                    is_waiting |= self._can_wait(free, now)
                    continue
                polled.append(host)
            self._start(job)
            if job.run:
                busy.append(source)
        return is_waiting

    def _is_due(self, job: _Job, now: float) -> bool:
        health = job.health
        if job.run or job.source.paused:
            return False
        # A feed that was refused waits with the others of its host.
        was_refused = job.source.kind == "feed" and bool(health.error and health.rest_until)
        if health.rest_until > now and not was_refused:
            return False
        if self._once:
            return job.tries < 1 + (was_refused and health.rest_until >= self._started)
        return health.due <= now

    def _can_wait(self, until: float, now: float) -> bool:
        return until <= min(now + _LONGEST_WAIT_FOR_HOST, self._started + _LONGEST_WAIT_IN_ALL)

    def _start(self, job: _Job) -> None:
        job.tries += 1
        started = self._started if self._once else wall_clock.now()
        context = TaskContext(self._client, self._articles, Event(), self._once, started)
        try:
            with self._store.database.reading():
                task = job.kind(job.source, SourceInStore(self._store, job.source.id), context)
            job.run = TaskThread(task, self._reports)
        except Exception as error:
            self._fail(job, error)

    def _receive(self, run: TaskThread, outcome: Batch | Exception | None) -> None:
        if run.is_cancelled:
            return
        job = self._jobs[run.task.source.id, run.task.name]
        if isinstance(outcome, Batch):
            try:
                self._commit(job, outcome)
            except Exception as error:
                self._fail(job, error)
            else:
                run.acknowledge()
        elif outcome:
            self._fail(job, outcome)
        else:
            job.run, now = None, wall_clock.now()
            due = now + run.task.interval
            with self._store.database.writing():
                self._record_health(job, Health(due, run.task.rest_until, last_success=now))

    def _commit(self, job: _Job, batch: Batch) -> None:
        with self._intake.admitting(wall_clock.now() + _TOLERATED_SKEW) as admission:
            source = self._tables.get(job.source.id)
            if source is None or source.paused:
                self._cancel(job)
                return
            if batch.address and self._drop_if_twin(job, replace(source, address=batch.address)):
                return
            commit_batch(self._store, admission, source, job.kind.name, batch)
            if batch.healthy:
                self._record_health(job, Health(last_success=wall_clock.now()))
        job.source = replace(job.source, address=batch.address or source.address)
        if admission.added:
            self._advance(admission.added)
        if batch.notice and self._notices.get(source.id) != batch.notice:
            self._notices[source.id] = batch.notice
            self._tell(f"{job.source.name}: {batch.notice}")

    def _drop_if_twin(self, job: _Job, found: Source) -> bool:
        """Remove a source that has brought nothing, if its feed turns out to be another's."""
        others = (each for each in self._tables.all() if each.id != found.id)
        twin = next((each for each in others if identity(each) == identity(found)), None)
        if twin is None or self._tables.totals()[found.id][0]:
            return False
        self._cancel(job)
        self._tables.remove(found.id)
        self._jobs = {key: each for key, each in self._jobs.items() if each is not job}
        notice = f"{job.source.name} turned out to be this same feed, and is not followed twice"
        self._tables.put_notice(twin.id, notice)
        self._tell(f"{without_secrets(twin).name}: {notice}")
        return True

    def _fail(self, job: _Job, error: Exception) -> None:
        self._cancel(job)
        cause = str(error) if isinstance(error, CiteworthyError) else f"unexpected {error!r}"
        secrets = [each for url in job.source.addresses for each in secrets_in(url)]
        cause = text_without(cause, secrets)[:_LONGEST_CAUSE]
        failures = job.health.failures + 1
        wait = backoff(failures, job.kind.first_retry, job.kind.longest_retry)
        rest_until = (error.retry_at if isinstance(error, NetworkError) else None) or 0.0
        health = Health(
            wall_clock.now() + wait, rest_until, failures, job.health.last_success, cause
        )
        if cause != job.health.error or self._once:
            self._tell(f"{job.source.name}: {cause}")
        with self._store.database.writing():
            self._record_health(job, health)
            if isinstance(error, GoneError) and (source := self._tables.get(job.source.id)):
                self._tables.put(replace(source, paused=True))
                job.source = replace(job.source, paused=True)

    def _record_health(self, job: _Job, health: Health) -> None:
        if job.health.error and not health.error:
            self._tell(f"{job.source.name}: working again")
        job.health = health
        if self._tables.get(job.source.id):
            self._tables.put_health(job.source.id, job.kind.name, health)

    def _cancel(self, job: _Job) -> None:
        if job.run:
            job.run.cancel()
            job.run = None
