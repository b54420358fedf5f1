"""Ranking a period's items from the store, and learning from the closed editions."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf

import numpy as np
from msgspec import Struct

from citeworthy.candidates.stories.articles import publisher_of
from citeworthy.model.editions import PeriodDocument
from citeworthy.model.records import DAY, Grade, is_post
from citeworthy.model.results import Reason
from citeworthy.ranking.shortlists.features import COLUMN, Context, Described, describe
from citeworthy.ranking.shortlists.grouping import Group, group_documents
from citeworthy.ranking.shortlists.model import (
    LAYOUT,
    ShortlistModel,
    item_scores,
    pack_examples,
    train,
)
from citeworthy.store import Store
from citeworthy.store.editions import ClosedEdition, StoredEditions
from citeworthy.store.mutes import MuteFilter
from citeworthy.store.periods import DocumentRow, Periods
from citeworthy.workspace.editions.periods import FIRST_PERIOD, Period, period_of

MODEL = "shortlist model"
_EDITIONS_LEARNED = 200
_AUTHORS_REMEMBERED = 365 * DAY
# A long post is a faint candidate for many targets, and is not said to be for those.
_LEAST_SHARE_OF_BEST = 0.5


class RankedItem(Struct, frozen=True):
    """All of an item's documents, and the `citable` ones with their log-odds, the best first."""

    documents: Group
    citable: list[tuple[PeriodDocument, float]]
    score: float
    reasons: tuple[Reason, ...]
    held_over: bool


class Ranking:
    """A period's items, best first. Each is put together only when it is asked for."""

    def __init__(
        self, groups: list[Group], described: Described, context: Context, model: ShortlistModel
    ) -> None:
        self._groups, self._described, self._context = groups, described, context
        self._model = model
        self._rows = described.rows
        self._margins = model.margins(self._rows)
        self._scores = item_scores(described.items, self._margins)
        present = np.unique(described.items)
        chosen = np.bincount(described.items, self._rows[:, COLUMN["chosen"]])[present] > 0
        self._order = present[np.lexsort((-present, -self._scores[present], ~chosen))].tolist()

    def groups(self) -> list[Group]:
        """Each item's documents."""
        return [self._groups[place] for place in self._order]

    def item(self, rank: int) -> RankedItem:
        """The item at a place in the order, from 0."""
        place, described = self._order[rank], self._described
        start, end = np.searchsorted(described.items, [place, place + 1])
        best = (start + np.argsort(-self._margins[start:end], kind="stable")).tolist()
        citable = [(described.documents[row], float(self._margins[row])) for row in best]
        return RankedItem(
            self._groups[place],
            citable,
            float(self._scores[place]),
            self._model.reasons(described.values[best[0]], self._rows[best[0]]),
            all(self._context.editions_passed(each) for each, _ in citable),
        )


class _SavedModel(Struct, frozen=True):
    layout: bytes
    editions: list[ClosedEdition]
    model: ShortlistModel


class Ranker:
    """Reads only what was known before a period's end. The caller owns the transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._editions = StoredEditions(store.database.connection)
        self._periods = Periods(store.database.connection)

    def rank(self, period: Period, target: str | None = None) -> Ranking:
        """The items of a period, for one target or for all."""
        return Ranking(*self.describe(period, target), self._model(period.earlier))

    def unlearned(self) -> list[ClosedEdition]:
        """The editions whose examples have yet to be worked out."""
        done = self._editions.with_examples(LAYOUT)
        return [e for e in self._editions.closed()[-_EDITIONS_LEARNED:] if e.number not in done]

    def learn(self, editions: Sequence[ClosedEdition]) -> None:
        """Keep each edition's examples, as they stood at its deadline, and the model they teach."""
        closed = self._editions.closed()
        for edition in (each for each in editions if each in closed):
            period = period_of(self._store, edition)
            _, described, _ = self.describe(period)
            roles = self._editions.roles(edition.number)
            cited = [roles.get(each.id) == "cited" for each in described.documents]
            self._editions.save_examples(edition.number, pack_examples(described, cited))
        if not self.unlearned():
            latest = closed[-_EDITIONS_LEARNED:]
            self._store.state.put(MODEL, _SavedModel(LAYOUT, latest, self._train(latest)))

    def describe(
        self, period: Period, target: str | None = None
    ) -> tuple[list[Group], Described, Context]:
        """A period's items, the features of their documents, and what those were reckoned by."""
        periods, mutes = self._periods, MuteFilter.stored(self._store.database.connection)
        # A period without the one before it could not tell a thread's reply from its first post.
        start = min(period.start, period.since - FIRST_PERIOD)
        rows = periods.documents(start, period.until, period.last_document)
        documents = {
            row.number: _reduced(row)
            for row in rows
            if not row.document.deleted and not mutes.covers(row.document)
        }
        judged: defaultdict[str, dict[str, tuple[Grade, float]]] = defaultdict(dict)
        for id, judged_for, grade, made in periods.judgments(period.start, period.known_until):
            judged[id][judged_for] = (grade, made)
        self._add_targets(documents, judged, period, target)
        groups, linkers = group_documents(list(documents.values()))
        context = self._context(period, documents, judged)
        return groups, describe(groups, linkers, context), context

    def _add_targets(
        self,
        documents: dict[int, PeriodDocument],
        judged: dict[str, dict[str, tuple[Grade, float]]],
        period: Period,
        only: str | None,
    ) -> None:
        """Give each document its targets, the likeliest first, and a post its story."""
        first, last = min(documents, default=0), max(documents, default=0)
        pairs = self._periods.candidates(first, last, period.known_until)
        stories = self._periods.stories({pair[1] for pair in pairs})
        for number, target, score, grade in sorted(pairs, key=lambda pair: -pair[2]):
            if (each := documents.get(number)) is None:
                continue
            given = judged[each.id].get(target, (None,))[0] if each.id in judged else None
            if (given or grade) == "garbage":
                continue
            if target in stories and not each.story:
                each.story = target
            if stories.get(target):
                each.in_formed_story = True
            elif given != "neutral" and only in (None, target):
                each.score = score if each.score is None else each.score
                if given or target in stories or score >= _LEAST_SHARE_OF_BEST * each.score:
                    each.targets += (target,)
        for each in documents.values():
            grades = {grade for grade, _ in judged.get(each.id, {}).values()}
            each.is_skipped = "neutral" in grades and not each.targets and "vital" not in grades
            if only:
                each.in_formed_story = False
                each.targets = each.targets or (only,) * (each.story == only)

    def _context(
        self,
        period: Period,
        documents: dict[int, PeriodDocument],
        judged: dict[str, dict[str, tuple[Grade, float]]],
    ) -> Context:
        settled: dict[str, int] = {}
        cited: set[str] = set()
        chosen: set[str] = set()
        for place, edition in enumerate(period.recent):
            roles = self._editions.roles(edition.number)
            settled |= {id: place for id, role in roles.items() if role != "passed"}
            cited |= {id for id, role in roles.items() if role in ("cited", "coverage")}
        last_closed = period.earlier[-1].closed if period.earlier else -inf
        for id, grades in judged.items():
            for grade, made in grades.values():
                if grade == "vital":
                    (chosen if made > last_closed else cited).add(id)
        authors = {each.author for each in documents.values()}
        citations, written, everybody = self._periods.author_records(
            authors, period.until - _AUTHORS_REMEMBERED, period.until, max(documents, default=0)
        )
        stories = {each.story for each in documents.values()} - {""}
        return Context(
            start=period.start,
            since=period.since,
            until=period.until,
            everything=period.everything,
            ends=[(edition.deadline, edition.last_document) for edition in period.recent],
            settled=settled,
            cited=cited,
            chosen=chosen,
            older=self._periods.begun_before(stories, min(documents, default=0)),
            citations=citations,
            written=written,
            citation_rate=citations.total() / max(everybody, 1),
        )

    def _model(self, earlier: Sequence[ClosedEdition]) -> ShortlistModel:
        editions = list(earlier[-_EDITIONS_LEARNED:])
        saved = self._store.state.get(MODEL, _SavedModel)
        if saved and (saved.layout, saved.editions) == (LAYOUT, editions):
            return saved.model
        return self._train(editions)

    def _train(self, editions: Sequence[ClosedEdition]) -> ShortlistModel:
        packed = (self._editions.examples(edition.number) for edition in editions)
        return train([each for each in packed if each and each.startswith(LAYOUT)])


def _reduced(row: DocumentRow) -> PeriodDocument:
    document = row.document
    post, text = is_post(document), document.text
    return PeriodDocument(
        row.number,
        document.id,
        row.time,
        document.author,
        document.title,
        len(text),
        post,
        bool(document.repost_of),
        row.address,
        document.links,
        "" if post else publisher_of(document),
        document.story or row.story,
        document.thread,
        document.repost_of or document.reply_to or document.quote_of,
        row.original,
        max(document.likes or 0, row.likes) + (document.reposts or 0),
        document.replies or 0,
        in_formed_story=row.in_watched_story,
    )
