"""This package's place in the stream loop: each document meets the open stories here."""

from collections.abc import Collection, Container
from functools import cached_property
from math import inf

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.stories.articles import address_of, addresses_of, date_of, is_article
from citeworthy.candidates.stories.vectors import StoryVector
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import HOUR, Document, Settings, Tie, is_post
from citeworthy.pipeline.stories.clustering import StoryClusterer, nearest, story_id
from citeworthy.pipeline.stories.clusters import Cluster, Clusters
from citeworthy.pipeline.stories.copies import Originals
from citeworthy.pipeline.stories.lifetime import Lifetime
from citeworthy.pipeline.stories.linking import PostLinker
from citeworthy.pipeline.stories.regrouping import Regrouper
from citeworthy.ranking.statistics.history import History
from citeworthy.store import Store
from citeworthy.store.stories import QUIET, StoredStories
from citeworthy.text.languages import language_code
from citeworthy.text.urls import canonical_url

_POSTS_MET = "posts met"
_ARTICLES_READ = 30


class StoryTracker(Observer):
    """Finds copies, gathers articles into stories, and ties posts to them."""

    def __init__(
        self, store: Store, history: History, watchlist: Watchlist, settings: Settings
    ) -> None:
        self._storage = store.history
        self._history = history
        self._watchlist = watchlist
        self._settings = settings
        self._languages = {language_code(each) for each in settings.story_languages}
        self._originals = Originals(store)
        self._stored = stored = StoredStories(store.database.connection)
        self._clusters = Clusters(store, stored)
        self._lifetime = Lifetime(store, stored, self._clusters, watchlist, settings)
        self._clusterer = StoryClusterer(stored, self._clusters, watchlist)
        self._ties = PostLinker(store, stored, self._clusters, self._lifetime, watchlist)
        self._regrouper = Regrouper(store, stored, self._clusters, self._lifetime, watchlist)
        self._latecomers: list[Pair] = []
        self._articles: list[tuple[Arrival, str | None]] = []
        self._has_met_posts = not store.history.is_empty(_POSTS_MET)

    @cached_property
    def _given(self) -> set[str]:
        return {id for id, target in self._watchlist.given.items() if target.kind == "story"}

    def place(self, arrival: Arrival) -> None:
        """Let an article join a story, or tie a post to the stories that it is about."""
        document = arrival.document
        if not self._has_met_posts and is_post(document):
            self._place_articles()
            self._has_met_posts = True
            self._storage.save(_POSTS_MET, [("", inf, b"")])
        if _passes_by(document):
            return
        if is_article(document):
            self._articles.append((arrival, self._originals.note(arrival)))
            # Its place matters to the other stages only through the editor's stories and through
            # posts. With neither it can wait, and many in a row are placed a sixth faster.
            if self._given or self._has_met_posts:
                self._place_articles()
        else:
            self._lifetime.advance(arrival.time)
            self._place_post(arrival)

    def select(self, pairs: list[Pair]) -> list[Pair]:
        """The pairs whose targets take the document. Only stories refuse any."""
        return [pair for pair in pairs if self._admits(pair.target, pair.arrival)]

    def _admits(self, target: str, arrival: Arrival) -> bool:
        story, document = self._watchlist.get(target), arrival.document
        if story is None or story.kind != "story":
            return True
        if story.formed and (is_article(document) or not self._clusters.get(target)):
            return False
        # A detected language is too unsure in a short post to refuse it by.
        if self._languages and language_code(document.lang) not in ("", *self._languages):
            return False
        hours = self._settings.story_hours
        return not (
            hours and story.time and date_of(arrival) - story.time.timestamp() > hours * HOUR
        )

    def latecomers(self) -> list[Pair]:
        """Earlier documents of a story that has just formed, grown or been regrouped."""
        pairs, self._latecomers = self._latecomers, []
        return pairs

    def revisit(self, arrival: Arrival, targets: Container[str]) -> None:
        """Tie a kept document to those of `targets` that are stories, which came after it."""
        document, now = arrival.document, self._history.now
        if _passes_by(document) or not any(story in targets for story in self._given):
            return
        self._lifetime.advance(now)
        if not is_article(document):
            self._tie_post(arrival, now, targets)
            return
        vector = self._clusters.weigher.weigh(*arrival.analysis.opening)
        own = self._stored.story_of(document.id)
        if placed := self._lifetime.placed.get(document.id):
            if placed in targets:
                self._claim(placed, arrival)
            return
        cluster = self._listing(arrival, now, targets) or self._by_name(arrival, own, now, targets)
        cluster = cluster or self._like(arrival, vector, targets)
        if cluster and not self._watchlist.get(self._stored.story_of(document.id) or ""):
            self._join(cluster, arrival, vector, now)

    def merge(self, source: str, into: str) -> None:
        """Give all of one story to another. The engine must then assess the `latecomers`."""
        self._lifetime.advance(self._history.now)
        self._latecomers += self._regrouper.merge(source, into, self._history.now)

    def split(self, source: str, documents: Collection[str]) -> str:
        """Form a story of some of another's articles, and tell its id. See `merge`."""
        self._lifetime.advance(self._history.now)
        new, pairs = self._regrouper.split(source, documents, self._history.now)
        self._latecomers += pairs
        return new

    def forget(self, arrival: Arrival) -> None:
        """Take an article out of its group of copies and out of its story."""
        self._originals.forget(arrival)
        if is_post(arrival.document):
            self._ties.recent.clear()
        else:
            self._clusterer.unlist(arrival.document)
        if story := self._stored.story_of(arrival.document.id):
            self._stored.remove_article(arrival.number)
            self._clusterer.withdraw(story)
            if cluster := self._clusters.get(story):
                self._lifetime.read_again(cluster)

    def save(self) -> None:
        """Write what has changed to the store."""
        self._place_articles()
        self._stored.save_articles()
        self._originals.save()
        self._clusters.save()
        self._ties.save()

    def _place_post(self, arrival: Arrival) -> None:
        if self._lifetime.any_open:
            self._tie_post(arrival, arrival.time, None)
        if self._settings.form_stories:
            self._ties.hold(arrival)

    def _tie_post(self, arrival: Arrival, now: float, among: Container[str] | None) -> None:
        for cluster, tie in self._ties.find(arrival, now, among):
            if self._admits(cluster.id, arrival):
                arrival.tie(cluster.id, tie)
                # Chance likeness alone would keep a story open for ever.
                if tie.how != "similar":
                    self._clusters.touch(cluster, date_of(arrival), arrival.time)

    def _place_articles(self) -> None:
        """Place those that wait, each with the id of its original if it is a copy."""
        for arrival, original in self._articles:
            self._lifetime.advance(arrival.time)
            if self._settings.form_stories or self._lifetime.any_open:
                self._place_article(arrival, original)
        self._articles.clear()

    def _place_article(self, arrival: Arrival, original: str | None) -> None:
        document, now = arrival.document, arrival.time
        placed, vector = self._lifetime.placed.get(document.id), None
        if placed:
            cluster = self._claim(placed, arrival)
            cluster = cluster or self._lifetime.begin(placed, date_of(arrival), now)
        else:
            cluster = self._listing(arrival, now, None)
        if original and not cluster:
            cluster = self._clusters.get(self._stored.story_of(original) or "")
        if not (original and cluster):
            bag = arrival.analysis.opening
            self._clusters.count(bag)
            vector = self._clusters.weigher.weigh(*bag)
            if cluster is None:
                like = self._like(arrival, vector, None)
                cluster = self._by_name(arrival, like.id if like else None, now, None) or like
        if cluster is None:
            if not self._settings.form_stories:
                return
            cluster = self._lifetime.begin(story_id(document), date_of(arrival), now)
        was_target = cluster.is_target
        self._join(cluster, arrival, vector, now)
        if vector and self._settings.form_stories:
            self._clusterer.add(cluster, document)
        cluster.is_target |= bool(placed)
        if cluster.is_target and not was_target:
            self._clusters.index_terms(cluster, self._clusters.weigh(cluster), now)
        if cluster.is_target and self._watchlist.get(cluster.id):
            own = canonical_url(document.url)
            for address in cluster.addresses:
                if address == own or not was_target:
                    self._call_in(cluster.id, address, now)
            if not was_target:
                self._call_in_similar(cluster, arrival)

    def _listing(
        self, arrival: Arrival, now: float, among: Container[str] | None
    ) -> Cluster | None:
        """The editor's story that lists an article as its own."""
        address = canonical_url(arrival.document.url)
        for cluster in self._clusters.at_address(address, now) if address else ():
            story = self._watchlist.given.get(cluster.id)
            if story and (among is None or story.id in among) and address in addresses_of(story):
                return cluster
        return None

    def _by_name(
        self, arrival: Arrival, own: str | None, now: float, among: Container[str] | None
    ) -> Cluster | None:
        """The editor's story whose name describes an article, and its `own` story as a whole.

        That story is merged into it, so that the event is not there twice.
        """
        names = self._lifetime.names
        for story in names.describing(arrival.analysis):
            if (among is not None and story not in among) or not self._clusters.get(story):
                continue
            if not self._watchlist.exists(story, arrival.time):
                continue
            if own and own != story:
                if own in self._given or self._lifetime.is_editors(own):
                    return None
                others = {each.id: each for each, _ in self._stored.articles(own, _ARTICLES_READ)}
                others[arrival.document.id] = arrival.document
                if not names.describes(story, [*others.values()]):
                    continue
                for pair in self._regrouper.merge(own, story, now):
                    if pair.arrival.number != arrival.number and self._admits(story, pair.arrival):
                        self._latecomers.append(pair)
            return self._claim(story, arrival)
        return None

    def _claim(self, story: str, arrival: Arrival) -> Cluster | None:
        """The open story that an article is known to join. For the editor's, it is a candidate."""
        if story in self._given and story not in arrival.ties:
            arrival.tie(story, Tie("article"))
        return self._clusters.get(story)

    def _like(
        self, arrival: Arrival, vector: StoryVector, among: Container[str] | None
    ) -> Cluster | None:
        """The story on the same event. If it is the editor's own, the article is a candidate."""
        found = nearest(self._clusters, arrival, vector, among)
        if found is None:
            return None
        cluster, likeness = found
        if cluster.id not in self._given:
            # A story that formed on the same event must not starve the editor's.
            if self._given and among is None:
                self._like(arrival, vector, self._given)
        elif self._watchlist.exists(cluster.id, arrival.time):
            arrival.tie(cluster.id, Tie("article", round(min(likeness, 1.0), 3)))
        return cluster

    def _join(
        self, cluster: Cluster, arrival: Arrival, vector: StoryVector | None, now: float
    ) -> None:
        """Add an article to a story. A copy has no vector, and adds only its address."""
        date = date_of(arrival)
        if cluster.active <= now - QUIET:
            self._stored.revive(cluster.id)
        self._stored.add_article(cluster.id, arrival.number, date)
        self._clusters.touch(cluster, date, arrival.time)
        if address := address_of(arrival.document):
            self._clusters.index_address(cluster, address, now)
        if vector is None:
            return
        if self._lifetime.is_shaped_by(cluster.id, arrival.document):
            cluster.first = min(cluster.first, date)
            story = self._clusters.absorb(cluster, vector)
        else:
            story = self._clusters.weigh(cluster)
        self._clusters.index_terms(cluster, story, now)

    def _call_in(self, story: str, address: str, now: float) -> None:
        for kept in self._stored.strangers(story, self._ties.release(address, now)):
            post = Arrival(*kept)
            self._add_latecomer(story, post, Tie("link", detail=address, member=True))

    def _call_in_similar(self, cluster: Cluster, article: Arrival) -> None:
        for post, tie in self._ties.similar_before(cluster, article):
            self._add_latecomer(cluster.id, post, tie)

    def _add_latecomer(self, story: str, post: Arrival, tie: Tie) -> None:
        is_known = any(pair.arrival.number == post.number for pair in self._latecomers)
        if not (is_known or _passes_by(post.document)) and self._admits(story, post):
            self._latecomers.append(Pair(post, story, [], [tie]))


def _passes_by(document: Document) -> bool:
    """Whether a document knows its story already, or says nothing of its own."""
    return bool(document.story or document.repost_of or document.deleted)
