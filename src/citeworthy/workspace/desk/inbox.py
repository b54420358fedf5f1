"""The inbox: a pool of unjudged candidates, graded again with all that the editor has said."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from itertools import islice
from typing import TypeAlias

import msgspec
import numpy as np
from msgspec.structs import replace

from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.model.records import DAY, Grade, Target, Tie
from citeworthy.model.results import Entries, Entry, InboxPart, Reason
from citeworthy.pipeline.preview import Preview
from citeworthy.pipeline.ranker import StoredRanker
from citeworthy.ranking.examples import level, unpack
from citeworthy.ranking.features import Matrix, refresh
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.methods import Ranker
from citeworthy.ranking.pages.grading import all_reasons, regraded, tier
from citeworthy.ranking.reasons import reasons
from citeworthy.store import Store
from citeworthy.store.backlog import Backlog
from citeworthy.store.inbox import Selection, StoredInbox, Waiting
from citeworthy.store.inbox_membership import is_hidden
from citeworthy.store.mentions import decode_mentions
from citeworthy.workspace.desk.review import Review, Reviewer

BEST, NEWEST = 250, 100
"""The pool holds so many more than are asked for."""
_FOR_CHOICE = _ALWAYS_REVIEWED = 60
# A document's words weigh some twenty times its text.
_CHARACTERS_KEPT = 3_000_000

Choose: TypeAlias = Callable[[list[tuple[Pair, float]]], list[int]]
# What each entry just above costs the next one from the same target, and from the same source.
_SAME_TARGET, _SAME_SOURCE = 0.75, 0.87
# The cost fades down the list, so a busy target's best still come before another's worst.
_FADE = 0.8
_VARIED = 500
# An entry keeps its place for a while, and then counts for half as much with each week.
_FRESH, _HALF_LIFE, _STALE = 3 * DAY, 7 * DAY, 70 * DAY
_MOST_OTHER_TARGETS = 10


class _Candidate:
    """A pair taken apart once, with its latest grading."""

    target: Target
    score: float
    grade: Grade

    def __init__(self, stored: Waiting, row: Matrix, arrival: Arrival) -> None:
        decode = msgspec.json.decode
        mentions = decode_mentions(stored.mentions)
        self.pair = Pair(arrival, stored.target, mentions, decode(stored.ties, type=list[Tie]))
        self.stored = stored
        self.row = row.copy()
        self.graded_in = -1
        self.reasons: tuple[Reason, ...] | None = None
        self.review: Review | None = None
        self.freshness = 1.0

    @property
    def answer(self) -> tuple[float, Grade]:
        """The score and grade, corrected by the review if there is one."""
        if review := self.review:
            return regraded(self.score, self.grade, review.comparison, review.verdict)
        return self.score, self.grade

    @property
    def priority(self) -> float:
        """What orders it within its tier."""
        return self.answer[0] * self.stored.weight * self.freshness

    @property
    def tier(self) -> int:
        """Higher tiers come later, whatever their scores."""
        return tier(self.review.comparison, self.review.verdict) if self.review else 0


class Inbox:
    """Ranks the pool. What it has worked out is kept until a judgment or a document changes it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = StoredInbox(store.database.connection)
        self._backlog = Backlog(store.database.connection)
        self._reviewer = Reviewer(store)
        self._kept: dict[Waiting, _Candidate] = {}
        self._preview: Preview | None = None
        self._ranker: Ranker
        self._basis: tuple[object, ...] = ()
        self._round = 0

    def entries(
        self, selection: Selection, limit: int, at_least: Grade, part: InboxPart = "all"
    ) -> Entries:
        """The best `limit` documents, one for each set of copies. The recent ones come first."""
        with self._store.database.reading():
            now = self._store.state.position().clock.now
            cutoff = None if part == "all" else self._backlog.cutoff(selection.target, now)
            if part == "backlog":
                if cutoff is None:
                    return Entries()
                selection = replace(selection, before=cutoff)
            else:
                selection = replace(selection, not_before=cutoff)
            pool = self._graded(self._pool(selection, limit))
            shown = _without_copies(
                [c for c in pool if is_hidden(at_least) or not is_hidden(c.grade)]
            )
            for each in shown:
                each.freshness = _freshness(now - each.stored.dated) if part == "recent" else 1.0
            # Under a filter, the other copies may be ones that the editor did not ask for.
            best = self._best(shown, limit, at_least, may_swap=not selection.is_filtered)
            entries = Entries(self._entries(best))
            if part == "recent" and cutoff is not None:
                entries.backlog = self._backlog.count(selection.target, cutoff)
            if not is_hidden(at_least):
                # The pool has just been graded again; the rest count as they were last graded.
                entries.hidden = (
                    self._stored.count_hidden(selection)
                    - sum(candidate.stored.is_counted_as_hidden for candidate in pool)
                    + sum(is_hidden(candidate.grade) for candidate in _without_copies(pool))
                )
            return entries

    def chosen(
        self, targets: Sequence[str], choose: Choose, also: Sequence[int] = ()
    ) -> list[Entry]:
        """For each target in turn, the entries at the places that `choose` picks from its pool.

        `also` has the numbers of documents that the pools take in whatever their scores.
        """
        with self._store.database.reading():
            shown = []
            for target in targets:
                stored = self._stored.pool(Selection(target), _FOR_CHOICE, _FOR_CHOICE, also)
                pool = _without_copies(self._graded(stored))
                shown += [pool[place] for place in choose([(c.pair, c.score) for c in pool])]
            self._review(shown, may_swap=False)
            return self._entries(shown)

    def rescore(self, target: str | None) -> None:
        """Note the pool's present scores, so that those that fell make room for the next best."""
        store = self._store
        with store.database.reading():
            cutoff = self._backlog.cutoff(target, store.state.position().clock.now)
            last = store.judgments.log.last_id(), store.state.position().rebuilds
            pool = self._graded(
                self._stored.pool(Selection(target, not_before=cutoff), BEST, NEWEST)
            )
        with store.database.writing(keeps_engines=True):
            is_undone = store.judgments.log.any_withdrawal_after(last[0])
            if not is_undone and store.state.position().rebuilds == last[1]:
                store.inbox.rescore((c.stored.assessment, c.score, c.grade) for c in pool)

    def _pool(self, selection: Selection, limit: int) -> list[Waiting]:
        """Enough pairs for `limit` documents, though each may come for several targets."""
        best = BEST + limit
        while True:
            pool = self._stored.pool(selection, best, NEWEST)
            if len(pool) < best or len({each.original for each in pool}) >= limit:
                return pool
            best *= 3

    def _best(
        self, candidates: list[_Candidate], limit: int, at_least: Grade, may_swap: bool
    ) -> list[_Candidate]:
        """The first `limit`. A review is costly, so only those that may be among them get one."""
        # A page can also raise a candidate, which the loop alone would never find out.
        leading = nlargest(_ALWAYS_REVIEWED, candidates, key=lambda each: each.score)
        unreviewed = [each for each in leading if self._reviewer.has_page(each.target.id)]
        while True:
            self._review(unreviewed, may_swap)
            wanted = [each for each in candidates if level(each.answer[1]) >= level(at_least)]
            wanted = _once_each(wanted)
            best: list[_Candidate] = []
            for wanted_tier in sorted({each.tier for each in wanted}):
                best += _in_order([c for c in wanted if c.tier == wanted_tier], limit - len(best))
            if not (unreviewed := [each for each in best if each.review is None]):
                return best

    def _review(self, candidates: Sequence[_Candidate], may_swap: bool) -> None:
        for each in candidates:
            each.review = self._reviewer.review(
                each.pair, each.target, each.stored, may_swap=may_swap
            )

    def _graded(self, pool: Sequence[Waiting]) -> list[_Candidate]:
        if not pool:
            return []
        preview, candidates = self._current_preview(), self._candidates(pool)
        targets = {name: self._store.targets.get(name) for name in {each.target for each in pool}}
        self._reviewer.begin()
        stale = []
        for candidate in candidates:
            target = targets[candidate.pair.target]
            assert target is not None
            candidate.target, candidate.review = target, None
            if candidate.graded_in != self._round:
                refresh(candidate.row, Evidence(candidate.pair, target, preview.stages))
                stale.append(candidate)
        if stale:
            scores, grades = self._ranker.grade(np.array([candidate.row for candidate in stale]))
            for candidate, score, grade in zip(stale, scores, grades, strict=True):
                candidate.score, candidate.grade, candidate.reasons = score, grade, None
                candidate.graded_in = self._round
        return candidates

    def _current_preview(self) -> Preview:
        preview = self._preview = (self._preview or Preview(self._store)).updated()
        stored = StoredRanker(self._store)
        model = (stored.latest(), self._store.state.settings())
        if model != self._basis[:2]:
            self._ranker = stored.load(model[0])
        if (basis := (*model, preview, len(preview.judgments))) != self._basis:
            self._basis = basis
            self._round += 1
        return preview

    def _candidates(self, pool: Sequence[Waiting]) -> list[_Candidate]:
        """Each document is loaded and analysed once, for all its targets and later calls."""
        kept = self._kept
        arrivals = {_version(stored): each.pair.arrival for stored, each in kept.items()}
        new = [stored for stored in pool if stored not in kept]
        for stored, row in zip(new, unpack(new, self._store.assessments.layouts()), strict=True):
            if (version := _version(stored)) not in arrivals:
                arrivals[version] = Arrival(*self._store.documents.arrival(stored.document))
            kept[stored] = _Candidate(stored, row, arrivals[version])
        candidates = [kept.pop(stored) for stored in pool]
        kept.update(zip(pool, candidates, strict=True))
        size, counted = 0, set()
        for stored, candidate in reversed(list(kept.items())):
            is_first = _version(stored) not in counted
            counted.add(_version(stored))
            size += 500 + 8 * len(stored.mentions) + is_first * len(candidate.pair.document.text)
            if size > _CHARACTERS_KEPT:
                del kept[stored]
        return candidates

    def _entries(self, candidates: Sequence[_Candidate]) -> list[Entry]:
        if unexplained := [each for each in candidates if each.reasons is None]:
            shares = self._ranker.contributions(np.array([each.row for each in unexplained]))
            for candidate, own in zip(unexplained, shares, strict=True):
                candidate.reasons = reasons(candidate.row, own)
        return [self._entry(candidate) for candidate in candidates]

    def _entry(self, candidate: _Candidate) -> Entry:
        review, (score, grade) = candidate.review, candidate.answer
        assert review is not None
        others = map(self._store.targets.get, self._stored.other_targets(candidate.stored))
        return Entry(
            target=candidate.target,
            document=review.document,
            score=score,
            grade=grade,
            score_at_arrival=candidate.stored.score,
            mentions=review.mentions,
            passage=review.passage,
            reasons=all_reasons(review.comparison, review.verdict, candidate.reasons or ()),
            ties=tuple(candidate.pair.ties),
            passed_over=candidate.stored.weight < 1,
            copies=review.copies,
            comparison=review.comparison,
            verdict=review.verdict,
            instead=review.instead,
            other_targets=tuple(islice(filter(None, others), _MOST_OTHER_TARGETS)),
        )


def _freshness(age: float) -> float:
    return float(0.5 ** (min(max(age - _FRESH, 0.0), _STALE) / _HALF_LIFE))


def _once_each(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Each document for the target that it has most to offer to."""
    best: dict[int, _Candidate] = {}
    for each in sorted(candidates, key=lambda each: (each.tier, -each.priority)):
        best.setdefault(each.stored.original, each)
    return [each for each in candidates if best[each.stored.original] is each]


def _in_order(candidates: Sequence[_Candidate], limit: int) -> list[_Candidate]:
    order = varied(
        [candidate.priority for candidate in candidates],
        [candidate.pair.target for candidate in candidates],
        [candidate.pair.document.source for candidate in candidates],
        limit,
    )
    return [candidates[place] for place in order]


def _version(stored: Waiting) -> tuple[int, float, int | None]:
    return stored.document, stored.arrival, stored.revision


def _without_copies(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The first to arrive of each set. Its review tells which of them to cite."""
    first: dict[tuple[str, int], _Candidate] = {}
    for candidate in candidates:
        first.setdefault((candidate.pair.target, candidate.stored.original), candidate)
    return list(first.values())


def varied(
    scores: Sequence[float], targets: Sequence[str], sources: Sequence[str], limit: int
) -> list[int]:
    """The places of the first `limit` to show. Among equals, the later place comes first."""
    left = np.array(scores[::-1])
    groups = [np.unique(names[::-1], return_inverse=True)[1] for names in (targets, sources)]
    costs = np.log([_SAME_TARGET, _SAME_SOURCE])
    fatigue = np.zeros(len(left))
    order = []
    for _ in range(min(limit, len(left), _VARIED)):
        best = int(np.argmax(left * np.exp(fatigue)))
        order.append(best)
        left[best] = -1
        fatigue *= _FADE
        for group, cost in zip(groups, costs, strict=True):
            fatigue += cost * (group == group[best])
    rest = np.argsort(-left, kind="stable")[: min(limit, len(left)) - len(order)]
    return [len(left) - 1 - place for place in (*order, *rest.tolist())]
