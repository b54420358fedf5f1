"""`Workspace.desk`. It is imported at every start, so heavy libraries are imported late."""

from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, get_args

from citeworthy.model.clock import BEGINNING
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.records import DAY, HOUR
from citeworthy.model.results import Dismissal, Mute, MuteKind, Period, Reliance, Uptake, Yield
from citeworthy.pipeline.intake import Intake
from citeworthy.store import Store
from citeworthy.store.assessments import Example
from citeworthy.store.backlog import Backlog
from citeworthy.store.figures import Figures
from citeworthy.store.inbox import Facet, StoredInbox
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.search import SearchIndex
from citeworthy.store.state import RESCORED
from citeworthy.text.urls import site_of
from citeworthy.workspace.desk.periods import gather

if TYPE_CHECKING:
    from citeworthy.workspace.desk.inbox import Inbox

_ROWS_EXPLAINED = 150
_TARGETS_RESCORED = 3


class Desk:
    """What surrounds the inbox: mutes, background work, and figures."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = StoredInbox(store.database.connection)
        self._backlog = Backlog(store.database.connection)
        self._index = SearchIndex(store.database)

    @cached_property
    def inbox(self) -> "Inbox":
        """What `Workspace.inbox` reads."""
        from citeworthy.workspace.desk.inbox import Inbox

        return Inbox(self._store)

    def refresh(self, *, search: bool = True) -> None:
        """Do the slow work that the inbox rests on, if any is due: learn, retrain, and index."""
        from citeworthy.pipeline.ranker import StoredRanker

        self._learn_overdue()
        StoredRanker(self._store).train_ahead()
        self._rescore_if_judged()
        while search and self.index_some():
            pass

    def index_some(self) -> bool:
        """Make a few hundred more candidates searchable, and tell whether others remain."""
        if not self.is_indexing():
            return False
        self._index.extend()
        return self.is_indexing()

    def is_indexing(self) -> bool:
        """Whether a search would miss the latest candidates until `refresh` has run."""
        with self._store.database.reading():
            return self._index.is_behind()

    def has_documents(self) -> bool:
        """Whether anything has been read yet."""
        with self._store.database.reading():
            return self._store.state.position().clock.now > BEGINNING

    def counts(self, facet: Facet) -> dict[str, int]:
        """The number of candidates in the inbox by `target`, `source` or `lang`."""
        with self._store.database.reading():
            return self._stored.counts(facet)

    def recent_counts(self) -> dict[str, int]:
        """The documents in the inbox, its backlog aside: each target's, and under "" all."""
        with self._store.database.reading():
            cutoff = self._backlog.cutoff(None, self._store.state.position().clock.now)
            if (recent := self._backlog.recent_counts(cutoff)) is not None:
                return dict(+recent)
            # Counting so many would slow every page, and the exact number hardly matters.
            counts = self._stored.counts("target")
        return counts | {"": sum(counts.values())}

    def dismiss(self, target: str | None = None, *, before: datetime | None = None) -> Dismissal:
        """Take the backlog, or all from `before` a time, out of the inbox. It teaches nothing."""
        store = self._store
        with store.database.writing(keeps_engines=True):
            chosen = None if target is None else store.targets.find(target).id
            cutoff = self._backlog.cutoff(chosen, store.state.position().clock.now)
            if before is not None:
                cutoff = before.replace(tzinfo=before.tzinfo or UTC).timestamp()
            step = self._backlog.last_step() + 1
            documents = 0 if cutoff is None else self._backlog.dismiss(chosen, cutoff, step)
        if not documents:
            raise NotFoundError("there is nothing so old to dismiss")
        return Dismissal(step, documents)

    def undo_dismissal(self, step: int | None = None) -> Dismissal:
        """Bring back what a step dismissed, by default the last."""
        with self._store.database.writing(keeps_engines=True):
            step = self._backlog.last_step() if step is None else step
            if not (documents := self._backlog.undo(min(max(step, 0), 2**62))):
                raise NotFoundError("there is no such dismissal to undo")
        return Dismissal(step, documents)

    def mutes(self) -> list[Mute]:
        """All that is muted."""
        with self._store.database.reading():
            return self._stored.mutes()

    def mute(self, kind: MuteKind, name: str) -> Mute:
        """Keep a site, source or author out of the inbox. Nothing is deleted or learned."""
        mute = _checked_mute(kind, name)
        with self._store.database.writing(keeps_engines=True):
            self._stored.mute(mute)
        return mute

    def unmute(self, kind: MuteKind, name: str) -> None:
        """Let it in again, with all that came meanwhile."""
        with self._store.database.writing(keeps_engines=True):
            if not self._stored.unmute(_checked_mute(kind, name)):
                raise NotFoundError(f"the {kind} {name!r} is not muted")

    def timeline(self, target: str, *, periods: int = 90) -> list[Period]:
        """A target's candidates over time, garbage aside."""
        from citeworthy.ranking.statistics.bursts import burst_levels

        with self._store.database.reading():
            now = self._store.state.position().clock.now
            found = self._store.targets.find(target)
            days = self._figures().candidates_by_day(found.id, now)
        last = days[-1][0] if days and found.kind == "story" else int(now / DAY)
        gathered = gather(days, last, periods)
        levels = burst_levels(counts[0] for *_, counts in gathered)
        return [
            Period(start, length, candidates, cited, level)
            for (start, length, (candidates, cited)), level in zip(gathered, levels, strict=True)
        ]

    def uptake(self, *, periods: int = 40) -> list[Uptake]:
        """What became of the suggestions for the watched targets, over time."""
        with self._store.database.reading():
            now = self._store.state.position().clock.now
            days = self._figures().uptake_by_day()
        gathered = gather(days, int(now / DAY), periods, keep_strays=True)
        return [Uptake(start, length, *sums) for start, length, sums in gathered]

    def reliance(self) -> list[Reliance]:
        """The features that moved the latest candidates' scores, the weightiest first."""
        from citeworthy.pipeline.ranker import StoredRanker
        from citeworthy.ranking.examples import unpack
        from citeworthy.ranking.features import FEATURES

        store = self._store
        with store.database.reading():
            latest = [
                Example(*row, None) for row in self._figures().latest_features(_ROWS_EXPLAINED)
            ]
            if not latest:
                return []
            rows = unpack(latest, store.assessments.layouts())
            stored = StoredRanker(store)
            ranker = stored.load(stored.latest())
        weights = abs(ranker.contributions(rows)).sum(axis=0)
        shares = zip((weights / (weights.sum() or 1)).tolist(), FEATURES, strict=True)
        relied = [Reliance(each.name, each.meaning, share) for share, each in shares if share]
        return sorted(relied, key=lambda each: -each.share)

    def yields(self) -> list[Yield]:
        """How much of each source gets cited."""
        with self._store.database.reading():
            return self._figures().yields()

    def _figures(self) -> Figures:
        return Figures(self._store.database.connection, self._store.state.settings().positive)

    def _rescore_if_judged(self) -> None:
        """Keep the stored scores and counts near those shown: after a judgment, and hourly."""
        store = self._store
        with store.database.reading():
            last, position = store.judgments.log.last_id(), store.state.position()
            mark = (last, position.trained_on, int(position.clock.now // HOUR))
            targets = store.judgments.last_targets(_TARGETS_RESCORED)
            if not targets or mark == store.state.get(RESCORED, tuple[int, int, int]):
                return
        for target in (None, *targets):
            self.inbox.rescore(target)
        with store.database.writing(keeps_engines=True):
            if not store.judgments.log.any_withdrawal_after(last):
                store.state.put(RESCORED, mark)

    def _learn_overdue(self) -> None:
        store = self._store
        with store.database.reading():
            clock = store.state.position().clock.now
            passed_over = PassedOver(store.database.connection)
            is_due = store.judgments.pending(clock, overdue=True) or passed_over.any_due(clock)
        if is_due:
            with store.database.writing():
                Intake(store).engine().catch_up()


def _checked_mute(kind: MuteKind, name: str) -> Mute:
    if kind == "site" and (given := name.strip()):
        name = site_of(given if "://" in given else f"https://{given.lstrip('/')}")
        if not name:
            raise InputError(f"{given!r} is not the address of a site")
    if kind not in get_args(MuteKind) or not name.strip():
        raise InputError("name a site, a source or an author to mute")
    return Mute(kind, name)
