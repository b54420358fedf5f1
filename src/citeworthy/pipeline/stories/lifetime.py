"""Opening the editor's stories when they begin, and closing any story that has gone quiet."""

from functools import cached_property
from math import inf

from msgspec.structs import replace

from citeworthy.candidates.stories.articles import address_of, addresses_of
from citeworthy.candidates.stories.names import StoryNames
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import DAY, HOUR, Article, Document, Settings, Target
from citeworthy.pipeline.stories.clusters import Cluster, Clusters
from citeworthy.store import Store
from citeworthy.store.stories import QUIET, StoredStories
from citeworthy.store.story_placements import Placements
from citeworthy.text.analyser import analyse
from citeworthy.text.urls import canonical_url
from citeworthy.text.vectors import SparseVector

LONGEST_PAUSE = 90 * DAY
"""An article can revive a story that has been quiet for no longer than this."""

# In a busy stream, a quiet story makes way sooner. This also bounds how many are kept.
_ARTICLES_PASSED = 2_000
_ARTICLES_READ = 30


class Lifetime:
    """Looks at each open story when it falls due."""

    def __init__(
        self,
        store: Store,
        stored: StoredStories,
        clusters: Clusters,
        watchlist: Watchlist,
        settings: Settings,
    ) -> None:
        self._store = store
        self._stored = stored
        self._clusters = clusters
        self._watchlist = watchlist
        self._hours = settings.story_hours
        self._next_due = stored.next_due()
        self._placements = Placements(store.database.connection)

    @cached_property
    def placed(self) -> dict[str, str]:
        """The story of each article that the editor has placed, by the article's id."""
        return self._placements.all()

    @cached_property
    def names(self) -> StoryNames:
        """Those of the stories that the editor watches by name."""
        return StoryNames(self._watchlist.given.values())

    def is_editors(self, story: str) -> bool:
        """Whether the editor has judged for a story, or has merged, split or removed it."""
        return self._placements.holds(story) or bool(self._stored.judged(story))

    def addresses(self, story: str) -> list[str]:
        """The canonical addresses of the articles that a story lists or that have joined it."""
        given = self._watchlist.given.get(story)
        kept = (address_of(document) for *_, document in self._stored.members(story))
        return list(dict.fromkeys([*(addresses_of(given) if given else ()), *filter(None, kept)]))

    @property
    def any_open(self) -> bool:
        """Whether there is any story for a document to join, now or later."""
        return self._next_due < inf

    def advance(self, now: float) -> None:
        """Deal with the stories that are due."""
        if now >= self._next_due:
            for story, given in self._stored.due(now):
                if given is None:
                    self._review(self._clusters.get(story), story, now)
                else:
                    self._open_given(story, given, now)
            self._next_due = self._stored.next_due()

    def begin(self, story: str, date: float, now: float) -> Cluster:
        """Open a story for an article that is like no other."""
        self._stored.keep_open(story, now + QUIET)
        self._next_due = min(self._next_due, now + QUIET)
        return Cluster(story, date, date, now, self._clusters.seen.articles)

    def takes_posts(self, cluster: Cluster, date: float) -> bool:
        """Whether a story is open to a post of this date. A fixed window is checked elsewhere."""
        return self._hours is not None or date - cluster.last <= QUIET

    def is_shaped_by(self, story: str, article: Document) -> bool:
        """Whether an article adds its terms. The editor's story must not drift from its subject."""
        given = self._watchlist.given.get(story)
        return (
            given is None
            or canonical_url(article.url) in addresses_of(given)
            or self.placed.get(article.id) == story
            or (not given.articles and self.names.describes(story, [article]))
        )

    def read_again(self, cluster: Cluster, *, is_new: bool = False) -> None:
        """Work out a story's terms from its description and the articles that it has now."""
        target = self._watchlist.get(cluster.id)
        given = _bags(target) if target and not target.formed else []
        for bag in given if is_new else ():
            self._clusters.count(bag)
        joined = self._stored.articles(cluster.id, _ARTICLES_READ)
        kept = [article for article, _ in joined if self.is_shaped_by(cluster.id, article)]
        cluster.terms = cluster.amounts = b""
        for bag in (*given, *(each.opening for each in analyse(kept))):
            self._clusters.absorb(cluster, self._clusters.weigher.weigh(*bag))
        self._clusters.put(cluster)

    def _open_given(self, story: str, given: float, now: float) -> None:
        target, former = self._watchlist.get(story), self._clusters.get(story)
        if target is None:
            self._review(former, story, now)
            return
        # The editor's own story, with no time, is open for as long as it is watched.
        first, last = (target.time.timestamp(),) * 2 if target.time else (-inf, inf)
        active = max(first, given)
        cluster = Cluster(story, first, last, active, self._clusters.seen.articles, is_target=True)
        if former and former.last < inf:
            self._clusters.touch(cluster, former.last, former.active)
        if self._closes(cluster) + LONGEST_PAUSE - QUIET > now:
            cluster.addresses = self.addresses(story)
            self.read_again(cluster, is_new=former is None)
        self._review(cluster, story, now)

    def _review(self, cluster: Cluster | None, story: str, now: float) -> None:
        if cluster is None or self._is_over(cluster, now):
            self._clusters.drop(story)
            target = self._watchlist.get(story) if cluster is None or cluster.is_target else None
            if target and target.formed and not self.is_editors(story):
                self._stored.rewrite(replace(target, articles=target.articles[:1]))
                self._store.targets.unwatch(story)
            return
        closes = self._closes(cluster)
        is_quiet = closes <= now
        self._stored.keep_open(story, min(inf if is_quiet else closes, now + QUIET), quiet=is_quiet)
        if cluster.is_target:
            self._clusters.index_terms(cluster, self._clusters.weigh(cluster), now)
        for address in cluster.addresses:
            self._clusters.index_address(cluster, address, now)

    def _is_over(self, cluster: Cluster, now: float) -> bool:
        quiet_for = now - self._closes(cluster)
        passed = self._clusters.seen.articles - cluster.articles_before
        return quiet_for >= (0 if passed > _ARTICLES_PASSED else LONGEST_PAUSE - QUIET)

    def _closes(self, cluster: Cluster) -> float:
        """When a story stops taking posts if nothing more joins it."""
        if not cluster.is_target:
            return cluster.active + QUIET
        if cluster.last == inf and self._watchlist.get(cluster.id):
            return inf
        # Posts that name their story pass the tracker by, but keep the story open all the same.
        if (named := self._stored.last_untied(cluster.id)) > cluster.active:
            self._clusters.touch(cluster, named, named)
        return max(cluster.active + QUIET, cluster.first + (self._hours or 0) * HOUR)


def _bags(story: Target) -> list[SparseVector]:
    texts = list(story.articles[:_ARTICLES_READ])
    if story.description or story.name not in (article.title for article in texts):
        texts.append(Article(title=" ".join(story.names), text=story.description))
    return [each.opening for each in analyse(texts) if len(each.opening.terms)]
