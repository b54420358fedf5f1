"""A draft's shortlist: the ranking of its period, less what the editor has dropped."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from citeworthy.model.editions import Shortlist
from citeworthy.model.records import Document
from citeworthy.store import Store
from citeworthy.store.editions import Contents, KeptItem
from citeworthy.workspace.editions.items import ItemBuilder
from citeworthy.workspace.editions.periods import next_period
from citeworthy.workspace.editions.ranking import RankedItem, Ranker, Ranking


class Shortlister:
    """Ranks once, when first asked. The caller owns the transaction."""

    def __init__(self, store: Store, draft: Contents, target: str | None = None) -> None:
        self._store, self._target = store, target
        self._builder = ItemBuilder(store)
        self._kept = {id for item in draft.items for id in item.documents}
        self._dropped = {id for item in draft.dropped for id in item.documents}
        period = next_period(store, draft)
        self.period = replace(period, everything=False) if target else period

    def shortlist(self, limit: int) -> Shortlist:
        """The first items."""
        items = [
            self._builder.build(item, kept=self.is_kept(item))
            for item in islice(self.offered(), min(limit, len(self._ranks)))
        ]
        since, until = (
            datetime.fromtimestamp(t, UTC) for t in (self.period.since, self.period.until)
        )
        return Shortlist(since, until, self.period.everything, len(self._ranks), items)

    def offered(self) -> Iterator[RankedItem]:
        """The items that have not been dropped, best first."""
        return map(self._ranking.item, self._ranks)

    def is_kept(self, item: RankedItem) -> bool:
        """Whether the draft has any of an item's documents."""
        return any(each.id in self._kept for each in item.documents)

    def best(self, count: int) -> list[KeptItem]:
        """Those of the first items that the draft lacks, as it would keep them."""
        first = islice(self.offered(), min(count, len(self._ranks))) if count else ()
        return [self._as_kept(item) for item in first if not self.is_kept(item)]

    def item_led_by(self, document: Document) -> KeptItem:
        """A document's item with that as its lead; or the document alone, if no item has it."""
        for rank, group in enumerate(self._ranking.groups()):
            if any(each.id == document.id for each in group):
                return self._as_kept(self._ranking.item(rank), document)
        return KeptItem(document.id, story=document.story)

    def neighbours(self, document: str) -> set[str]:
        """The ids of all the documents in a document's item."""
        ids = ({each.id for each in group} for group in self._ranking.groups())
        return next((each for each in ids if document in each), {document})

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranker(self._store).rank(self.period, self._target)

    @cached_property
    def _ranks(self) -> list[int]:
        return [
            rank
            for rank, group in enumerate(self._ranking.groups())
            if not self._dropped or not any(each.id in self._dropped for each in group)
        ]

    def _as_kept(self, ranked: RankedItem, lead: Document | None = None) -> KeptItem:
        item, story = self._builder.build(ranked, lead=lead), self._builder.story_of(ranked)
        posts, coverage = (tuple(d.id for d in some) for some in (item.posts, item.coverage))
        quoted = bool(item.summary or item.lead.title)
        return KeptItem(item.lead.id, posts, coverage, story.id if story else "", quoted=quoted)
