"""The open stories, and the indexes that lead to them: by term and by address."""

from functools import cached_property
from math import inf

import msgspec
import numpy as np
from msgspec import Struct

from citeworthy.history.tables import Table
from citeworthy.history.vocabulary import WordsSeen
from citeworthy.records import DAY
from citeworthy.store import Store
from citeworthy.store.stories import QUIET, StoredStories
from citeworthy.stories.index import StoryIndex
from citeworthy.stories.terms import by_rarity, key_terms, with_article
from citeworthy.text.bags import Bag

# An open story is indexed again each time it falls due, so entries need last only a little longer.
_INDEX_LASTS = QUIET + 2 * DAY
_KEY_TERMS = 20
_STORIES_AN_ADDRESS = 5
_MOST_ADDRESSES = 500
# With no such start, the words that the first few articles share would seem too common to count.
_IMAGINED_ARTICLES = 20


class Cluster(Struct, array_like=True, gc=False):
    """A story's terms and times. It is kept from the first article on, long before it is a target.

    `first` and `last` are dates that its documents claim; `active` is by the stream's clock, when
    `articles_before` had been seen in all.
    """

    id: str
    first: float
    last: float
    active: float
    articles_before: int
    is_target: bool = False
    terms: bytes = b""
    amounts: bytes = b""
    addresses: list[str] = []
    publishers: list[str] = []

    @property
    def bag(self) -> Bag:
        """The sum of its articles."""
        terms = np.frombuffer(self.terms, "<u4").astype(np.int64)
        return Bag(terms, np.frombuffer(self.amounts, "<f4"))

    def distance(self, date: float) -> float:
        """How far a date lies outside the story's period."""
        return max(self.first - date, date - self.last, 0.0)


class _Holders(Struct, array_like=True, gc=False):
    stories: list[str] = []


class _Seen(Struct):
    articles: int = 0
    latest: float = -inf


_decode = msgspec.msgpack.Decoder(Cluster).decode


class Clusters:
    """Loads what a document needs and no more, so its cost does not grow with the stories."""

    def __init__(self, store: Store, stored: StoredStories) -> None:
        self._store = store
        self._stored = stored
        days = _INDEX_LASTS / DAY
        self.for_articles = StoryIndex(store.history, "story terms", lasts=_INDEX_LASTS)
        # Posts join only targets, which the many lone articles must not crowd out.
        self.for_posts = StoryIndex(store.history, "story target terms", lasts=_INDEX_LASTS)
        self._by_address = Table(store.history, "story addresses", _Holders, keep_days=days)
        self._loaded: dict[str, Cluster | None] = {}
        self._changed: dict[str, Cluster] = {}
        self._weighted: dict[str, Bag] = {}
        self._has_counted = False
        self.seen = store.state.get("story articles", _Seen) or _Seen()

    @cached_property
    def vocabulary(self) -> WordsSeen:
        """In how many articles each term has stood."""
        vocabulary = WordsSeen(self._store.history, "story vocabulary")
        for _ in range(0 if self.seen.articles else _IMAGINED_ARTICLES):
            vocabulary.add(np.empty(0, np.int64))
        return vocabulary

    def count(self, article: Bag, now: float) -> None:
        """Let an article's terms count towards what is common."""
        self.vocabulary.add(article.terms)
        self.seen = _Seen(self.seen.articles + 1, now)
        self._weighted.clear()
        self._has_counted = True

    def get(self, story: str) -> Cluster | None:
        """The story with this id, if it is open."""
        if story not in self._loaded:
            stored = self._stored.cluster(story)
            self._loaded[story] = _decode(stored) if stored else None
        return self._loaded[story]

    def put(self, cluster: Cluster) -> None:
        """Keep a new or changed story."""
        self._loaded[cluster.id] = self._changed[cluster.id] = cluster
        self._weighted.pop(cluster.id, None)

    def touch(self, cluster: Cluster, date: float, now: float) -> None:
        """Note that a document has joined a story."""
        cluster.last, cluster.active = max(cluster.last, date), max(cluster.active, now)
        cluster.articles_before = self.seen.articles
        self._changed[cluster.id] = cluster

    def drop(self, story: str) -> None:
        """Close a story. Its entries in the indexes lapse by themselves."""
        self._stored.close(story)
        self._loaded[story] = None
        self._changed.pop(story, None)

    def absorb(self, cluster: Cluster, article: Bag) -> None:
        """Add an article's terms to a story's."""
        terms, amounts = with_article(cluster.bag, article, self.vocabulary)
        cluster.terms, cluster.amounts = terms.astype("<u4").tobytes(), amounts.tobytes()
        self.put(cluster)

    def weighted(self, cluster: Cluster) -> Bag:
        """A story's terms by their present rarity."""
        if cluster.id not in self._weighted:
            self._weighted[cluster.id] = by_rarity(cluster.bag, self.vocabulary)
        return self._weighted[cluster.id]

    def index_terms(self, cluster: Cluster, now: float) -> None:
        """Let a story be found by its key terms."""
        terms = key_terms(self.weighted(cluster), _KEY_TERMS)
        self.for_articles.add(cluster.id, terms, now)
        if cluster.is_target:
            self.for_posts.add(cluster.id, terms, now)

    def index_address(self, cluster: Cluster, address: str, now: float) -> None:
        """Let a story be found by the canonical address of one of its articles."""
        holders = self._by_address.edit(address, now)
        if cluster.id not in holders.stories:
            holders.stories = [*holders.stories, cluster.id][-_STORIES_AN_ADDRESS:]
        if address not in cluster.addresses:
            cluster.addresses = [*cluster.addresses, address][-_MOST_ADDRESSES:]
            self._changed[cluster.id] = cluster

    def at_address(self, address: str, now: float) -> list[Cluster]:
        """The open stories with an article at a canonical address."""
        found = map(self.get, self._by_address.get(address, now).stories)
        return [cluster for cluster in found if cluster and address in cluster.addresses]

    def save(self) -> None:
        """Write what has changed to the store."""
        encode = msgspec.msgpack.encode
        self._stored.save_clusters((encode(each), each.id) for each in self._changed.values())
        for index in (self.for_articles, self.for_posts, self._by_address):
            index.save()
        if self._has_counted:
            self.vocabulary.save()
            self._store.state.put("story articles", self.seen)
        self._has_counted = False
        for cache in (self._loaded, self._changed, self._weighted):
            cache.clear()
