"""The open stories, and the indexes that lead to them: by term and by address."""

from collections.abc import Container, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from citeworthy.candidates.stories.index import StoryIndex, key_of
from citeworthy.candidates.stories.vectors import StoryVector, Weigher
from citeworthy.index.idf import DocumentFrequencies
from citeworthy.index.tables import Table
from citeworthy.model.records import DAY
from citeworthy.store import Store
from citeworthy.store.stories import QUIET, StoredStories
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import SparseVector, Weights

# A story's addresses are noted again whenever it falls due, so they need last only a little longer.
_KEEP_DAYS = QUIET / DAY + 2
_KEY_TERMS = 20
# The first few articles may all be on one event, whose words must still count.
_IDF_PRIOR = 22
_SHORTLIST = 5
_MOST_LOADED = 5_000
_STORIES_AN_ADDRESS = 5
_MOST_ADDRESSES = 500
_TERM = np.dtype("<u4")


class Cluster(Struct, array_like=True, gc=False):
    """A story's terms and times. It is kept from the first article on, long before it is a target.

    `first` and `last` are dates that its documents claim; `active` is by the stream's clock, when
    `articles_before` had been seen in all. `length` is that of its weighted terms, as it was
    when `weighed_after` had been.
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
    length: float = 1.0
    weighed_after: int = 0

    def distance(self, date: float) -> float:
        """How far a date lies outside the story's period."""
        return max(self.first - date, date - self.last, 0.0)


class Overlap(NamedTuple):
    """How alike a story is to a document, and how many terms they share."""

    cluster: Cluster
    cosine: float
    shared: int


class _Holders(Struct, array_like=True, gc=False):
    stories: list[str] = []


class _Seen(Struct):
    articles: int = 0


_decode = msgspec.msgpack.Decoder(Cluster).decode


class Clusters:
    """Loads only the stories that a document needs, so that its cost does not grow with them."""

    def __init__(self, store: Store, stored: StoredStories) -> None:
        self._store = store
        self._stored = stored
        self.for_articles = StoryIndex(store.history, "story postings")
        # Posts join only targets, which the many lone articles must not crowd out.
        self.for_posts = StoryIndex(store.history, "story target postings")
        self._by_address = Table(store.history, "story addresses", _Holders, keep_days=_KEEP_DAYS)
        self._loaded: dict[str, Cluster | None] = {}
        self._changed: dict[str, Cluster] = {}
        self._has_counted = False
        self.seen = store.state.get("story articles", _Seen) or _Seen()
        self._idf = DocumentFrequencies(store.history, "story term counts", prior=_IDF_PRIOR)
        self.weigher = Weigher(self._idf)

    @cached_property
    def _open(self) -> dict[int, str]:
        return {key_of(story): story for story in self._stored.open_ids()}

    def count(self, article: SparseVector) -> None:
        """Let an article's terms count towards what is common."""
        self.seen = _Seen(self.seen.articles + 1)
        self._idf.add(article.terms)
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

    def touch(self, cluster: Cluster, date: float, now: float) -> None:
        """Note that a document has joined a story."""
        cluster.last, cluster.active = max(cluster.last, date), max(cluster.active, now)
        cluster.articles_before = self.seen.articles
        self._changed[cluster.id] = cluster

    def drop(self, story: str) -> None:
        """Close a story. Its entries in the indexes make way by themselves."""
        self._open.pop(key_of(story), None)
        self._stored.close(story)
        self._loaded.pop(story, None)
        self._changed.pop(story, None)

    def absorb(self, cluster: Cluster, article: StoryVector) -> StoryVector:
        """Add an article's terms to a story's, and give the result."""
        story = self.weigher.with_article(*_unpacked(cluster.terms, cluster.amounts), article)
        cluster.terms = story.terms.astype(_TERM).tobytes()
        cluster.amounts = story.amounts.tobytes()
        self._note_length(cluster, story)
        return story

    def weigh(self, cluster: Cluster) -> StoryVector:
        """A story's terms by their present IDF."""
        story = self.weigher.weigh(*_unpacked(cluster.terms, cluster.amounts))
        self._note_length(cluster, story)
        return story

    def index_terms(self, cluster: Cluster, story: StoryVector, now: float) -> None:
        """Let a story be found by its key terms."""
        key = key_of(cluster.id)
        terms, weights = story.terms[:_KEY_TERMS], story.weights[:_KEY_TERMS]
        self._open[key] = cluster.id
        self.for_articles.add(key, terms, weights, now)
        if cluster.is_target:
            self.for_posts.add(key, terms, weights, now)

    def shortlist(self, keys: Sequence[int], among: Container[str] | None) -> list[Cluster]:
        """The first few open stories of those that an index gave, any or only `among` some."""
        found = []
        for story in filter(None, map(self._open.get, keys)):
            if (among is None or story in among) and (cluster := self.get(story)) and cluster.terms:
                found.append(cluster)
                if len(found) == _SHORTLIST:
                    break
        return found

    def overlaps(
        self, document: StoryVector, clusters: Sequence[Cluster], growth: float = 0.0
    ) -> list[Overlap]:
        """A document beside each of some stories, none of them empty.

        A story is weighed again first if the articles seen have grown by over `growth`, as a share.
        """
        if not clusters:
            return []
        for cluster in clusters:
            if self.seen.articles > cluster.weighed_after * (1 + growth):
                self.weigh(cluster)
        terms = b"".join([each.terms for each in clusters])
        amounts = b"".join([each.amounts for each in clusters])
        starts = [0, *accumulate([len(each.terms) // _TERM.itemsize for each in clusters[:-1]])]
        found = self.weigher.overlaps(document, *_unpacked(terms, amounts), starts)
        return [
            Overlap(each, dot / each.length, shared)
            for each, dot, shared in zip(clusters, *found, strict=True)
        ]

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
            self._idf.save()
            self._store.state.put("story articles", self.seen)
        self._has_counted = False
        self._changed.clear()
        if len(self._loaded) > _MOST_LOADED:
            self._loaded.clear()

    def _note_length(self, cluster: Cluster, story: StoryVector) -> None:
        cluster.length, cluster.weighed_after = story.length, self.seen.articles
        self.put(cluster)


def _unpacked(terms: bytes, amounts: bytes) -> tuple[Hashes, Weights]:
    return np.frombuffer(terms, _TERM).astype(np.int64), np.frombuffer(amounts, "<f4")
