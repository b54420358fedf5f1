"""`Workspace.sources`. It is imported at every start, so heavy libraries are imported late."""

import builtins
from collections.abc import Callable
from datetime import UTC, datetime
from math import ceil
from threading import Event
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.connectors.addresses import (
    SMALLEST_CAP,
    as_given,
    identity,
    interpret,
    mistake_in_listed,
    without_secrets,
)
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NotFoundError, WorkspaceError
from citeworthy.model.records import GRADES
from citeworthy.model.sources import (
    Followed,
    Health,
    Source,
    SourceCheck,
    SourceOptions,
    SourceState,
    SourceStatus,
    Subscribed,
)
from citeworthy.pipeline.intake import OnProgress
from citeworthy.store import Store
from citeworthy.store.lock import process_lock
from citeworthy.store.sources import SourceTables
from citeworthy.text.secrets import redacted, secrets_in
from citeworthy.text.urls import canonical_url, site_of

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_DEFAULTS = SourceOptions()
_MAIN_TASK = "posts"
_LONGEST_NAME = 200
_ASK_FOR_TURN_EVERY = 0.5


def check_source(
    address: str, *, options: SourceOptions = _DEFAULTS, limit: int = 5
) -> SourceCheck:
    """Read a source's newest documents as following it would, and store nothing.

    Raises InputError or NetworkError with the cause that `sources.list` would show.
    """
    from citeworthy.connectors.checking import dry_run

    if limit < 1:
        raise InputError("the limit must be 1 or more")
    if address.strip().lower() in ("x", "twitter"):
        # No cap records what X charges for this, so it is held to the smallest page.
        options = replace(options, cap=SMALLEST_CAP)
    return dry_run(interpret(address, options), limit)


class Sources:
    """The live sources, and following them. A source is named by its id, name or address.

    Of an address that holds a password or a key, only the host is ever returned.
    """

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._tables = SourceTables(store.database.connection)

    def add(self, address: str, *, name: str = "", options: SourceOptions = _DEFAULTS) -> Source:
        """Add a site, a feed, "bluesky", "mastodon" or "x"; or give a known one other options.

        Raises InputError for a site without a feed, and for a source that is there just so already.
        A site that cannot be reached is added as failing.
        """
        from citeworthy.connectors.probing import probe

        found = probe(interpret(address, options))
        source = replace(found.source, name=name.strip() or found.source.name)
        with self._store.database.writing():
            if known := self._same_as(source, is_resolved=found.cursor is None):
                changed = _updated(known, source, keep_options=options == _DEFAULTS)
                changed = replace(changed, name=name.strip() or changed.name)
                if changed == known:
                    shown = without_secrets(known).name
                    raise InputError(f"{shown} is followed already, as source {known.id}")
                self._tables.put(changed)
                self._make_due(known)
                return without_secrets(changed)
            source = self._tables.add(source)
            if found.cursor:
                self._tables.put_cursor(source.id, _MAIN_TASK, found.cursor)
                self._tables.put_health(source.id, _MAIN_TASK, found.health)
        return without_secrets(source)

    def import_opml(
        self, content: bytes, *, options: SourceOptions = _DEFAULTS, by_hand: bool = True
    ) -> Subscribed:
        """Add the feeds of an OPML file without asking them. A home page is searched when read.

        Unless the user chose the file `by_hand`, its feeds may not be on a private network.
        """
        from citeworthy.connectors.feeds import FeedCursor
        from citeworthy.formats.readers.subscriptions import parse_opml

        listed, left_out, added = [], [], []
        for each in parse_opml(content):
            if mistake := mistake_in_listed(each.url):
                is_named = each.title and each.title != each.url
                left_out.append(f"{each.title}: {mistake}" if is_named else mistake)
            else:
                listed.append((interpret(each.url, options), each.title))
        with self._store.database.writing():
            known = {identity(form) for s in self._tables.all() for form in (s, as_given(s))}
            for source, title in listed:
                if identity(source) not in known:
                    known.add(identity(source))
                    given = source.options if by_hand else replace(source.options, server="")
                    new = self._tables.add(
                        replace(source, name=title or source.name, options=given)
                    )
                    self._tables.put_cursor(new.id, _MAIN_TASK, FeedCursor(searching=True))
                    added.append(without_secrets(new))
        return Subscribed(tuple(added), len(listed) - len(added), tuple(left_out))

    def add_opml(
        self, content: bytes, *, options: SourceOptions = _DEFAULTS, by_hand: bool = True
    ) -> builtins.list[Source]:
        """As `import_opml`, but it returns only the new sources."""
        return [*self.import_opml(content, options=options, by_hand=by_hand).added]

    def list(self, *, counts: bool = True) -> builtins.list[SourceStatus]:
        """Each source, in the order added. Without `counts`, `candidates` and `cited` are 0."""
        tables = self._tables
        with self._store.database.reading():
            if not (sources := tables.all()):
                return []
            healths, totals = tables.healths(), tables.totals()
            hits = filter(self._store.state.settings().is_hit, GRADES)
            candidates = tables.count_candidates() if counts else {}
            cited = tables.count_judged(hits) if counts else {}
        statuses = []
        for source in sources:
            tasks = healths.get(source.id, {})
            main = tasks.get(_MAIN_TASK, Health())
            chores = (f"{name}: {task.error}" for name, task in tasks.items() if task.error)
            error = main.error or next(chores, "")
            state: SourceState = "failing" if error else "ok" if main.last_success else "new"
            statuses.append(
                SourceStatus(
                    source=without_secrets(source),
                    state="paused" if source.paused else state,
                    last_success=_instant(main.last_success),
                    error=error,
                    notice=totals[source.id][1],
                    next_poll=None if source.paused else _instant(max(main.due, main.rest_until)),
                    documents=totals[source.id][0],
                    candidates=candidates.get(source.id, 0),
                    cited=cited.get(source.id, 0),
                )
            )
        return statuses

    def remove(self, source: int | str) -> Source:
        """Stop following a source for good. Its documents stay."""
        with self._store.database.writing():
            found = self._find(source)
            self._tables.remove(found.id)
        return without_secrets(found)

    def pause(self, source: int | str) -> Source:
        """Stop following a source, and keep its place."""
        with self._store.database.writing():
            self._tables.put(found := replace(self._find(source), paused=True))
        return without_secrets(found)

    def resume(self, source: int | str) -> Source:
        """Follow a source again from where it stood. A failing one is tried at once."""
        with self._store.database.writing():
            self._tables.put(found := replace(self._find(source), paused=False))
            self._tables.put_notice(found.id, "")
            self._make_due(found)
        return without_secrets(found)

    def rename(self, source: int | str, name: str) -> Source:
        """Give a source another name."""
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"a source's name needs 1 to {_LONGEST_NAME} characters")
        with self._store.database.writing():
            self._tables.put(found := replace(self._find(source), name=name))
        return without_secrets(found)

    def try_now(self, source: int | str) -> Source:
        """Have whoever follows the workspace read a source without waiting for its turn.

        Raises InputError if it is paused, or if its host has asked to be left alone for now.
        """
        with self._store.database.writing():
            found = self._find(source)
            shown = without_secrets(found)
            if found.paused:
                raise InputError(f"{shown.name} is paused; resume it first")
            health = self._tables.healths().get(found.id, {}).get(_MAIN_TASK, Health())
            if (minutes := ceil((health.rest_until - wall_clock.now()) / 60)) > 0:
                wait = f"{minutes:,} more minute{'s' * (minutes > 1)}"
                raise InputError(f"{shown.name} has asked not to be read for {wait}")
            self._make_due(found)
        return shown

    def follow(
        self,
        stop: Event | None = None,
        *,
        once: bool = False,
        on_message: Callable[[str], None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> Followed:
        """Read the sources until `stop` is set or, with `once`, until each has caught up.

        While another process follows this workspace, it waits; with `once`, it raises
        WorkspaceError. `on_message` is told of failures, recoveries and gaps. The targets' pages
        are kept fresh meanwhile.
        """
        from citeworthy.connectors.http.client import Client
        from citeworthy.pipeline.following.follower import Follower

        stop, tell, has_told = stop or Event(), on_message or (lambda _: None), False
        while not stop.is_set():
            # Two followers would fetch everything twice, and spend twice.
            with process_lock(self._workspace.path, "follow") as is_sole:
                if is_sole:
                    with Client() as client, self._workspace.pages.kept_fresh(tell, once=once):
                        advance = on_progress or (lambda _: None)
                        follower = Follower(
                            self._store, client, once=once, tell=tell, advance=advance
                        )
                        return follower.follow(stop)
            if once:
                raise WorkspaceError("another process is following this workspace already")
            if not has_told:
                tell("another process is following this workspace; waiting for it to end")
            has_told = True
            stop.wait(_ASK_FOR_TURN_EVERY)
        return Followed()

    def _same_as(self, source: Source, *, is_resolved: bool) -> Source | None:
        """The known source that this is. Either may be a site whose feed is still to be found."""
        sources, given = self._tables.all(), identity(as_given(source))
        same = [each for each in sources if identity(each) == identity(source)] or [
            each for each in sources if identity(each if is_resolved else as_given(each)) == given
        ]
        return same[0] if same else None

    def _make_due(self, source: Source) -> None:
        for name, health in self._tables.healths().get(source.id, {}).items():
            self._tables.put_health(source.id, name, replace(health, due=0.0))

    def _find(self, given: int | str) -> Source:
        text, sources = str(given).strip(), self._tables.all()
        url = canonical_url(text if "://" in text else f"https://{text}")
        found = [source for source in sources if str(source.id) == text] or [
            source
            for source in sources
            if text.casefold() == source.name.casefold()
            or url in map(canonical_url, (source.address, source.options.server))
            or text == redacted(source.address)
        ]
        text = redacted(text)
        if len(found) > 1:
            ids = ", ".join(str(source.id) for source in found)
            raise InputError(f"{text!r} could be any of the sources {ids}; give the number")
        if not found:
            raise NotFoundError(f"there is no source {text!r}", hint="see citeworthy source list")
        return found[0]


def _updated(known: Source, again: Source, *, keep_options: bool) -> Source:
    """A source that is added again, with any new options, password or feed."""
    options = known.options if keep_options else again.options
    changed = replace(
        known, options=replace(options, server=known.options.server or again.options.server)
    )
    if set(secrets_in(again.address)) - set(secrets_in(known.address)):
        options = replace(options, server=again.options.server)
        return replace(changed, address=again.address, options=options)
    if identity(known) == identity(as_given(again)) != identity(again):
        is_unnamed = known.name == site_of(known.address)
        return replace(
            changed, address=again.address, name=again.name if is_unnamed else known.name
        )
    return changed


def _instant(time: float) -> datetime | None:
    return datetime.fromtimestamp(time, UTC) if time else None
