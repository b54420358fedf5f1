"""Gathering articles into stories as they arrive, in one pass."""

from collections.abc import Container
from datetime import UTC, datetime
from hashlib import blake2b
from math import log1p

from msgspec.structs import replace

from citeworthy.candidates.pairs import Arrival
from citeworthy.candidates.stories.articles import date_of, publisher_of
from citeworthy.candidates.stories.coverage import headline_of
from citeworthy.candidates.stories.vectors import StoryVector
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import DAY, Article, Document, Target
from citeworthy.pipeline.stories.clusters import Cluster, Clusters
from citeworthy.pipeline.stories.lifetime import LONGEST_PAUSE
from citeworthy.store.stories import StoredStories
from citeworthy.text.analyser import analyse

_SEVERAL = 3
_ARTICLES_LISTED = 8
_TEXT_LISTED = 3_000
_WITHDRAWN = "(articles withdrawn)"
_TERMS_ASKED = 30
# IDF drifts slowly, so a story is weighed again only when the articles have grown by so much.
_GROWTH = 0.5
_FEWEST_SHARED = 3
_MORE_SHARED = 2
_ALIKE = 0.14
_CROWD = 0.75
_AGEING = 0.03


def story_id(article: Document) -> str:
    """The id of the story that an article opens, the same in every workspace."""
    return f"story-{blake2b(article.id.encode(), digest_size=6).hexdigest()}"


def nearest(
    clusters: Clusters, arrival: Arrival, article: StoryVector, among: Container[str] | None
) -> tuple[Cluster, float] | None:
    """The story that an article belongs to, if any, and how alike they are."""
    terms, weights = article.terms[:_TERMS_ASKED], article.weights[:_TERMS_ASKED]
    near = clusters.shortlist(clusters.for_articles.ranked(terms, weights), among)
    date = date_of(arrival)
    best, crowd = None, []
    for cluster, cosine, shared in clusters.overlaps(article, near, _GROWTH):
        if shared >= _FEWEST_SHARED:
            crowd.append(cosine)
        pause = cluster.distance(date)
        staleness = log1p(pause / DAY)
        likeness = cosine / (1 + _AGEING * staleness)
        # A name in common may do on the day. Weeks later it is likelier to be other news.
        is_enough = shared >= _FEWEST_SHARED + _MORE_SHARED * staleness and pause <= LONGEST_PAUSE
        if is_enough and (best is None or likeness > best[1]):
            best = (cluster, likeness)
    # Where many stories are somewhat alike, they share a subject, and the best must stand out.
    third = sorted(crowd)[-3] if len(crowd) > 2 else 0.0
    return best if best and best[1] >= _ALIKE + _CROWD * third else None


class StoryClusterer:
    """Makes a target of a story once several publishers cover it, and keeps that up to date."""

    def __init__(self, stored: StoredStories, clusters: Clusters, watchlist: Watchlist) -> None:
        self._stored = stored
        self._clusters = clusters
        self._watchlist = watchlist

    def add(self, cluster: Cluster, article: Document) -> None:
        """Count an article that has joined a story and is no copy."""
        if cluster.is_target:
            story = self._watchlist.get(cluster.id)
            if story and story.formed and len(story.articles) < _ARTICLES_LISTED:
                articles = tuple(dict.fromkeys([*story.articles, _listed(article)]))
                self._watchlist.put_formed(replace(story, articles=articles))
        elif (publisher := publisher_of(article)) not in cluster.publishers:
            cluster.publishers.append(publisher)
            if len(cluster.publishers) >= _SEVERAL:
                self.form(cluster)

    def withdraw(self, story_id: str) -> None:
        """List a formed story's articles anew, watched or not, after one was taken back."""
        if story := self._stored.formed(story_id):
            kept = [_listed(each) for each, _ in self._stored.articles(story_id, _ARTICLES_LISTED)]
            kept.sort(key=lambda each: each not in story.articles[:1])
            self._list(story, kept)

    def unlist(self, article: Document) -> None:
        """Take an article off the stories that no longer hold it, after a merge or a rebuild."""
        gone = _listed(article)
        for story in self._stored.formed_with(gone.title):
            if gone in story.articles:
                self._list(story, [each for each in story.articles if each != gone])
            elif story.name == gone.title and not story.articles:
                self._stored.rewrite(replace(story, name=_WITHDRAWN))

    def _list(self, story: Target, articles: list[Article]) -> None:
        name = story.name
        # A name that the editor chose stays.
        if story.articles and name == story.articles[0].title:
            name = articles[0].title if articles else _WITHDRAWN
        self._stored.rewrite(replace(story, name=name, articles=tuple(articles)))

    def form(self, cluster: Cluster) -> None:
        """Make a target of a story, under the headline of its most typical article."""
        cluster.is_target = True
        if self._stored.formed(cluster.id):
            return

        def centrality(article: Document) -> float:
            vector = self._clusters.weigher.weigh(*analyse([article])[0].opening)
            return self._clusters.overlaps(vector, [cluster])[0].cosine if cluster.terms else 0.0

        kept = [article for article, _ in self._stored.articles(cluster.id, _ARTICLES_LISTED)]
        lead = max(kept, key=centrality)
        articles = tuple(_listed(each) for each in sorted(kept, key=lambda each: each is not lead))
        time = datetime.fromtimestamp(cluster.first, UTC)
        self._watchlist.put_formed(
            Target(
                cluster.id, "story", articles[0].title, time=time, articles=articles, formed=True
            )
        )


def _listed(article: Document) -> Article:
    return Article(article.url, headline_of(article), article.text[:_TEXT_LISTED], article.author)
