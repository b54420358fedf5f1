"""Tying a post to stories: by its links, else by what it answers, else by its words."""

from collections.abc import Container, Iterator
from math import sqrt
from typing import Literal

from msgspec import Struct

from citeworthy.candidates.pairs import Arrival
from citeworthy.candidates.stories.articles import date_of
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.index.tables import PrivateTable
from citeworthy.model.records import DAY, HOUR, Document, Tie
from citeworthy.pipeline.stories.clusters import Cluster, Clusters
from citeworthy.pipeline.stories.lifetime import Lifetime
from citeworthy.pipeline.stories.recent_posts import RecentPosts
from citeworthy.store import Store
from citeworthy.store.stories import StoredStories
from citeworthy.text.urls import canonical_url, urls_in

_LINKS_READ = 10
# Talk drifts, so a tie weakens with each step away from the story, and at last is dropped.
_QUOTE, _REPLY, _THREAD, _WEAKEST = 0.8, 0.7, 0.5, 0.2
_FRESH = 3 * DAY
_FEWEST_SHARED = 3
_ALIKE = 0.17
_KEY_SHARE = 0.6
# A story is weighed again sooner than for an article, as stale lengths lose ties.
_GROWTH = 0.005
_WAIT_DAYS = 3
_MOST_WAITING = 50
_JUST_BEFORE = 6 * HOUR
_KEY_TERMS = 20

Found = list[tuple[Cluster, Tie]]


class _Waiting(Struct, array_like=True, gc=False):
    posts: list[int] = []


class PostLinker:
    """Finds the stories that a post is about."""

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
        self.recent = RecentPosts(stored)
        self._waiting = PrivateTable(
            store.history, "story waiting posts", _Waiting, keep_days=_WAIT_DAYS
        )

    def find(self, arrival: Arrival, now: float, among: Container[str] | None = None) -> Found:
        """A post's ties, to any stories or only `among` some."""
        post = arrival.document
        # Most posts point at nothing.
        if post.links or "://" in post.text or post.quote_of or post.reply_to or post.thread:
            for found in (self._by_link(post, now), self._by_parent(post)):
                if taken := [each for each in found if self._takes(each[0], arrival)]:
                    return [each for each in taken if among is None or each[0].id in among]
        return self._by_words(arrival, now, among)

    def hold(self, arrival: Arrival) -> None:
        """Remember a post's links and terms, in case what it is about becomes a story."""
        self.recent.add(arrival)
        for address in _addresses(arrival.document):
            if len(self._waiting.get(address, arrival.time).posts) < _MOST_WAITING:
                self._waiting.edit(address, arrival.time).posts.append(arrival.number)

    def release(self, address: str, now: float) -> list[int]:
        """The numbers of the posts that were held for an address."""
        if posts := self._waiting.get(address, now).posts:
            self._waiting.put(address, _Waiting(), now)
        return posts

    def similar_before(self, cluster: Cluster, article: Arrival) -> Iterator[tuple[Arrival, Tie]]:
        """The recent posts that resemble a story which this article has just made a target."""
        key_terms = self._clusters.weigh(cluster).terms[:_KEY_TERMS]
        numbers = self.recent.sharing(key_terms, _FEWEST_SHARED, article.number)
        for kept in self._stored.strangers(cluster.id, numbers) if numbers else ():
            post = Arrival(*kept)
            if date_of(post) < cluster.first - _JUST_BEFORE or self._is_taken(post):
                continue
            query = self._clusters.weigher.weigh(*post.analysis.opening)
            [overlap] = self._clusters.overlaps(query, [cluster], _GROWTH)
            if overlap.cosine >= _ALIKE and overlap.shared >= _FEWEST_SHARED:
                yield post, Tie("similar", round(min(overlap.cosine, 1.0), 3), member=True)

    def save(self) -> None:
        """Write what has changed to the store."""
        self._waiting.save()

    def _is_taken(self, post: Arrival) -> bool:
        """Whether it belongs to another formed story already."""
        stories = self._stored.ties_of(post.document.id)
        return any(story not in self._watchlist.given for story, _ in stories)

    def _takes(self, cluster: Cluster, arrival: Arrival) -> bool:
        return (
            cluster.is_target
            and self._watchlist.exists(cluster.id, arrival.time)
            and self._lifetime.takes_posts(cluster, date_of(arrival))
        )

    def _by_link(self, post: Document, now: float) -> Iterator[tuple[Cluster, Tie]]:
        for address in _addresses(post):
            for cluster in self._clusters.at_address(address, now):
                yield cluster, Tie("link", detail=address, member=True)

    def _by_parent(self, post: Document) -> Iterator[tuple[Cluster, Tie]]:
        yield from self._inherited("quote", post.quote_of, _QUOTE)
        yield from self._inherited("reply", post.reply_to, _REPLY)
        if post.thread not in (post.id, post.reply_to):
            by_root = list(self._inherited("thread", post.thread, _THREAD))
            # The root stands in only for a parent that the stream did not bring.
            if by_root and not self._store.documents.get(post.reply_to):
                yield from by_root

    def _inherited(
        self, how: Literal["quote", "reply", "thread"], parent: str, share: float
    ) -> Iterator[tuple[Cluster, Tie]]:
        for story, ties in self._stored.ties_of(parent) if parent else ():
            strength = share * max((tie.strength for tie in ties), default=1.0)
            if strength >= _WEAKEST and (cluster := self._clusters.get(story)):
                yield cluster, Tie(how, round(strength, 3), parent, member=True)

    def _by_words(self, arrival: Arrival, now: float, among: Container[str] | None) -> Found:
        bag = arrival.analysis.opening
        if len(bag.terms) < _FEWEST_SHARED:
            return []
        # Most posts are about no story, and the key terms show that before any weighing.
        floor = _KEY_SHARE * _ALIKE * sqrt(len(bag.terms))
        keys = self._clusters.for_posts.ranked(bag.terms, None, floor)
        if not keys:
            return []
        date, found = date_of(arrival), self._clusters.shortlist(keys, among)
        near = [each for each in found if each.distance(date) <= _FRESH]
        if not near:
            return []
        query = self._clusters.weigher.weigh(*bag)
        overlaps = self._clusters.overlaps(query, near, _GROWTH)
        alike = [
            (cluster, Tie("similar", round(min(likeness, 1.0), 3), member=True))
            for cluster, likeness, shared in sorted(overlaps, key=lambda each: -each.cosine)
            if likeness >= _ALIKE and shared >= _FEWEST_SHARED
        ]
        # The best takes it, even if it was removed. A formed story shares it with the editor's.
        given = [each for each in alike if each[0].id in self._watchlist.given][:1]
        best = given if alike[:1] == given else alike[:1] + given
        return [each for each in best if self._takes(each[0], arrival)]


def _addresses(post: Document) -> list[str]:
    written = urls_in(post.text) if "://" in post.text else ()
    return list(dict.fromkeys(map(canonical_url, (*post.links, *written)[:_LINKS_READ])))
