"""Moving articles from story to story, and with them their posts."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from itertools import count

from msgspec.structs import replace

from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.stories.articles import date_of, is_article
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import Tie
from citeworthy.pipeline.stories.clustering import StoryClusterer, story_id
from citeworthy.pipeline.stories.clusters import Cluster, Clusters
from citeworthy.pipeline.stories.lifetime import Lifetime
from citeworthy.store import Store
from citeworthy.store.removals import Removals
from citeworthy.store.stories import StoredStories


class Regrouper:
    """Each method gives the pairs that the engine must now assess. Judgments are not moved here."""

    def __init__(
        self,
        store: Store,
        stored: StoredStories,
        clusters: Clusters,
        lifetime: Lifetime,
        watchlist: Watchlist,
    ) -> None:
        self._store = store
        self._stored = stored
        self._clusters = clusters
        self._lifetime = lifetime
        self._watchlist = watchlist
        self._clusterer = StoryClusterer(stored, clusters, watchlist)

    def merge(self, source: str, into: str, now: float) -> list[Pair]:
        """Give all of one story to another. If the first was formed, it is a target no longer."""
        articles = [Arrival(*kept) for kept in self._stored.members(source)]
        pairs = [
            Pair(p.arrival, into, [], p.ties or [Tie("similar", member=True)])
            for p in self._posts(source)
        ]
        if into in self._watchlist.given:
            pairs += (Pair(each, into, [], [Tie("article")]) for each in articles)
        self._move(articles, into)
        self._clusters.drop(source)
        if formed := self._stored.formed(source):
            self._stored.rewrite(replace(formed, articles=()))
            self._store.targets.unwatch(source)
            self._watchlist.save()
            Removals(self._store.database.connection).add(source, now, into)
        if formed := self._stored.formed(into):
            times = [each.document.time for each in articles]
            self._watchlist.put_formed(
                replace(formed, time=min([formed.time or _utc(now), *times]))
            )
        self.reopen(into, now)
        new = self._stored.strangers(into, [pair.arrival.number for pair in pairs])
        numbers = {number for number, *_ in new}
        return [pair for pair in pairs if pair.arrival.number in numbers]

    def split(self, source: str, documents: Collection[str], now: float) -> tuple[str, list[Pair]]:
        """Form a story of some of another's articles, and give its id too."""
        members = (Arrival(*kept) for kept in self._stored.members(source))
        articles = [each for each in members if each.document.id in documents]
        ids = (f"{story_id(articles[0].document)}-{number}" for number in count(2))
        new = next(id for id in ids if not self._store.targets.was_ever_watched(id))
        self._move(articles, new)
        own, former = self.reopen(new, now), self.reopen(source, now)
        self._clusterer.form(own)
        self._clusterer.withdraw(source)
        addresses, moved, pairs = set(own.addresses), set(documents), []
        for post in self._posts(source):
            if ties := [t for t in post.ties if t.detail in addresses or t.detail in moved] or (
                self._ties_by_words(post, own, former)
            ):
                moved.add(post.document.id)
                pairs.append(Pair(post.arrival, new, [], ties))
        leaving = [*articles, *(pair.arrival for pair in pairs)]
        self._stored.drop_candidates(source, [each.number for each in leaving])
        return new, pairs

    def reopen(self, story: str, now: float) -> Cluster:
        """Work out a story's period, addresses and terms from the articles that it has now."""
        members = [Arrival(*kept) for kept in self._stored.members(story)]
        dates = [date_of(each) for each in members] or [now]
        cluster = self._clusters.get(story) or self._lifetime.begin(story, min(dates), now)
        cluster.is_target, cluster.first = True, min(cluster.first, *dates)
        self._clusters.touch(cluster, max(dates), now)
        self._stored.revive(story)
        cluster.addresses = []
        for address in self._lifetime.addresses(story):
            self._clusters.index_address(cluster, address, now)
        self._lifetime.read_again(cluster)
        self._clusters.index_terms(cluster, self._clusters.weigh(cluster), now)
        return cluster

    def _move(self, articles: Sequence[Arrival], story: str) -> None:
        for each in articles:
            self._stored.add_article(story, each.number, date_of(each))

    def _posts(self, story: str) -> list[Pair]:
        assessments, documents = self._store.assessments, self._store.documents
        arrivals = (Arrival(*documents.arrival(n)) for n in assessments.latest_documents(story, -1))
        return [
            Pair(each, story, *assessments.grounds(story, each.number))
            for each in arrivals
            if not (each.document.deleted or is_article(each.document))
        ]

    def _ties_by_words(self, post: Pair, own: Cluster, former: Cluster) -> list[Tie]:
        """The ties of a post that came by its words, if those are more like the new story's."""
        if not (own.terms and former.terms and any(tie.how == "similar" for tie in post.ties)):
            return []
        vector = self._clusters.weigher.weigh(*post.arrival.analysis.opening)
        ours, theirs = self._clusters.overlaps(vector, [own, former])
        return list(post.ties) if ours.cosine > theirs.cosine else []


def _utc(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)
