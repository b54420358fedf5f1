"""Turning ranked documents into an item: its lead, the posts worth citing, and further coverage."""

import re
from itertools import islice
from math import exp
from statistics import median

from citeworthy.candidates.stories.articles import publisher_of
from citeworthy.model.editions import PeriodDocument, ShortlistItem
from citeworthy.model.records import DAY, Article, Document, Target, is_post
from citeworthy.ranking.post_quality import post_qualities
from citeworthy.ranking.summary import opens_with_summary
from citeworthy.store import Store
from citeworthy.store.mutes import MuteFilter
from citeworthy.workspace.editions.ranking import RankedItem
from citeworthy.workspace.editions.summaries import (
    headline_of,
    listed_articles,
    summary_of,
    warning_of,
)
from citeworthy.workspace.stories.picks import articles_of, varied

_POSTS_READ = 150
_ARTICLES_READ = 200
_LEADS_TRIED = 4
_CURRENT = 2 * DAY
# A live page will say something else tomorrow, and a column is not the news.
_NO_REPORT = re.compile(
    r"\bLIVE\b|(?i:\blive (?:updates|blog)\b)|/(?:live|opinions?|commentisfree)/"
)
_MOST_POSTS = 2
_MOST_COVERAGE = 10
_MOST_TARGETS = 4
# In log-odds: how likely a forum's reply must be to be cited, and how good a social post.
_LEAST_MARGIN, _LEAST_QUALITY = -2.2, -1.2


class ItemBuilder:
    """Reads the documents of the few items that are shown. The caller owns the transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def lead(self, item: RankedItem) -> Document:
        """An article if there is one: the best from a sound source, and no copy. Else a post."""
        articles = [each for each, _ in item.citable if not each.is_post]
        if not articles:
            return self._posts(item)[0][0]
        # The first report of a long story is out of date by the time that most have covered it.
        stale = median(each.time for each in articles) - _CURRENT
        articles.sort(
            key=lambda a: (
                not a.targets,
                a.number != a.original,
                a.time < stale,
                bool(_NO_REPORT.search(f"{a.title} {a.address}")),
            )
        )
        sound = list(islice(filter(self._is_sound, articles), _LEADS_TRIED)) or articles[:1]
        leads = [self._document(a) for a in sound if bool(a.targets) == bool(sound[0].targets)]
        # A gallery or a teaser has no sentence to sum it up.
        return next(filter(opens_with_summary, leads), leads[0])

    def build(
        self, item: RankedItem, *, lead: Document | None = None, kept: bool = False
    ) -> ShortlistItem:
        """The whole item, with its best document as the lead unless one is given."""
        is_chosen, story, rated = lead is not None, self.story_of(item), self._posts(item)
        lead = lead or self.lead(item)
        ids = dict.fromkeys(target for each, _ in item.citable for target in each.targets)
        found = map(self._store.targets.get, list(ids)[:_MOST_TARGETS])
        targets = tuple(filter(None, found)) or tuple(filter(None, [story]))
        good = [each for each in rated if each[2] and each[0].id != lead.id]
        # The best of a story's posts may still be spam, or only its headline over again.
        is_chatter = story and not lead.title and any(p == lead and not ok for p, _, ok in rated)
        posts, margins = [each[0] for each in good], [each[1] for each in good]
        chances = [exp(margin - max(margins)) for margin in margins]
        chosen = varied(posts, chances, [lead] * is_post(lead), _MOST_POSTS) if posts else {}
        coverage = self._coverage(item, lead)
        mutes = MuteFilter.stored(self._store.database.connection)
        listed = [
            each for each in listed_articles(story, [lead, *coverage]) if not mutes.covers(each)
        ]
        return ShortlistItem(
            headline=headline_of(lead, story),
            lead=lead,
            summary="" if is_chatter and not is_chosen else summary_of(lead),
            posts=tuple(posts[place] for place in chosen),
            coverage=(*coverage, *listed),
            targets=targets,
            size=len(item.documents),
            score=item.score,
            reasons=item.reasons,
            held_over=item.held_over,
            kept=kept,
            warning=warning_of(self._store, lead),
        )

    def story_of(self, item: RankedItem) -> Target | None:
        """The story that an item is, if it is one that is watched."""
        story = next((each.story for each in item.documents if each.story), "")
        return self._store.targets.get(story)

    def _posts(self, item: RankedItem) -> list[tuple[Document, float, bool]]:
        """The best posts first, each with its log-odds and whether it is worth citing."""
        best = [(each, margin) for each, margin in item.citable if each.is_post][:_POSTS_READ]
        if not best:
            return []
        posts, story = [self._document(each) for each, _ in best], self.story_of(item)
        articles = [Article(title=each.title) for each in item.documents if not each.is_post]
        grounds = self._store.assessments.grounds
        ties = [grounds(each.story, each.number)[1] if story else [] for each, _ in best]
        qualities = post_qualities(posts, ties, [*articles_of(story), *articles[:20]])
        rated = []
        for post, (_, margin), quality in zip(posts, best, qualities, strict=True):
            is_likely = margin > _LEAST_MARGIN or bool(not post.title and (articles or story))
            is_likely &= not (post.account and post.account.members_only)
            rated.append((post, margin + quality, is_likely and quality > _LEAST_QUALITY))
        # A score for an entity or topic says which post dwells on it, not which is the news.
        first, top = item.documents[0], best[0][0]
        opener = first.id if first.title and top.targets and top.story not in top.targets else None
        return sorted(rated, key=lambda each: (each[0].id != opener, -each[1]))

    def _coverage(self, item: RankedItem, lead: Document) -> list[Document]:
        """One article from each other outlet, the outlets' own work before copies."""
        others = [each for each in item.documents if not each.is_post and not each.is_skipped]
        others = list(filter(self._is_sound, others[:_ARTICLES_READ]))
        by_outlet: dict[str, PeriodDocument] = {}
        for each in sorted(others, key=lambda each: each.number != each.original):
            if each.id != lead.id and (not each.outlet or each.outlet != publisher_of(lead)):
                by_outlet.setdefault(each.outlet or each.id, each)
        return [self._document(each) for each in list(by_outlet.values())[:_MOST_COVERAGE]]

    def _is_sound(self, article: PeriodDocument) -> bool:
        verdict = self._store.verdicts.of(article.address) if article.address else None
        return not (verdict and verdict.is_barred)

    def _document(self, document: PeriodDocument) -> Document:
        return self._store.documents.arrival(document.number)[2]
