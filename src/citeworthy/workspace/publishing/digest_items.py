"""A digest's suggestions as the shortlist has them: a thread or story is one item."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from citeworthy.formats.exports.citations import Item
from citeworthy.model.batching import batches
from citeworthy.model.records import Target
from citeworthy.store import Store
from citeworthy.store.editions import Contents
from citeworthy.workspace.editions.items import ItemBuilder
from citeworthy.workspace.editions.periods import FIRST_PERIOD, next_period
from citeworthy.workspace.editions.ranking import RankedItem, Ranker
from citeworthy.workspace.publishing.outbox import Outbox

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace

_MOST_RELATED = 4
_MOST_STORIES = 200
# Of so many of the best items, a story that the editor gave is sent; with nothing watched, all are.
_BEST = 10
_STORIES = Target("stories", "story", "Stories")
_SOURCES = Target("sources", "story", "From your sources")


class DigestItems:
    """The shortlist of the days that a digest looks back on."""

    def __init__(self, workspace: "Workspace", store: Store, since: datetime | None) -> None:
        self._workspace, self._store = workspace, store
        with store.database.reading():
            start = store.state.position().clock.now - FIRST_PERIOD
            period = next_period(store, Contents(since=since.timestamp() if since else start))
            self._everything = period.everything
            self._ranking = Ranker(store).rank(period)
        self._groups = self._ranking.groups()
        self._rank = {each.id: n for n, group in enumerate(self._groups) for each in group}
        # Two articles that are merely alike may each have their own news.
        self._joinable = {
            each.id
            for group in self._groups
            for each in group
            if each.is_post or each.in_formed_story or each.story in each.targets
        }

    def grouped(self, suggestions: Sequence[Item]) -> list[Item]:
        """One item for each thread or story, led by its best suggestion."""
        groups: dict[int | str, list[Item]] = {}
        for item in suggestions:
            document = item.citation.document
            key = self._rank[document] if document in self._joinable else document
            groups.setdefault(key, []).append(item)
        return [
            replace(
                first,
                related=tuple(each.citation for each in others),
                covers=tuple(each.citation.document for each in others),
            )
            for group in groups.values()
            for first, *others in batches(group, _MOST_RELATED + 1)
        ]

    def stories(self, suggestions: Sequence[Item], outbox: Outbox) -> list[Item]:
        """The stories that neither these suggestions nor an earlier digest have touched."""
        taken = {self._rank.get(item.citation.document) for item in suggestions}
        ranks = [
            rank
            for rank, group in enumerate(self._groups)
            if any(each.in_formed_story and not each.is_post for each in group)
            or (rank < _BEST and (self._everything or any(d.story in d.targets for d in group)))
        ]
        items = (
            self._item(self._ranking.item(rank))
            for rank in ranks[:_MOST_STORIES]
            if rank not in taken and not outbox.has_had(each.id for each in self._groups[rank])
        )
        return list(filter(None, items))

    def _item(self, ranked: RankedItem) -> Item | None:
        """None for a story that has nothing but chatter so far."""
        with self._store.database.reading():
            item = ItemBuilder(self._store).build(ranked)
        if not item.summary and not item.lead.title:
            return None
        story = item.targets[0].id if item.targets else ""
        cite = self._workspace.publishing.references.cite
        related = [cite(each) for each in (*item.coverage[: _MOST_RELATED - 1], *item.posts)]
        given = (each for each in item.targets if each.kind == "story" and not each.formed)
        return Item(
            next(given, _SOURCES if self._everything and not item.coverage else _STORIES),
            cite(item.lead, item.summary),
            "useful",
            score=item.score,
            reasons=tuple(reason.text for reason in item.reasons if reason.weight > 0),
            warning=self._workspace.pages.verdicts.warning(item.lead, story),
            related=tuple(each for each in related if not each.members_only)[:_MOST_RELATED],
            covers=tuple(each.id for each in ranked.documents if not each.is_post),
        )
