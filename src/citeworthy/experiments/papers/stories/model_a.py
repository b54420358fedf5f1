"""Model A's features, named as in the thesis's Table 5.1, each as of the post's arrival."""

from bisect import bisect_left
from datetime import datetime
from functools import cache
from itertools import islice
from math import nan
from typing import Any

import numpy as np
from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.stories.texts import HOT, StoryText, indexed, length_of
from citeworthy.index.tables import Table
from citeworthy.model.errors import needing_extra
from citeworthy.model.records import DAY, HOUR, Account, Document, Target
from citeworthy.model.storage import TALLIES, KeyValueStore
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.extractor import FeatureExtractor
from citeworthy.ranking.statistics import Statistics
from citeworthy.text.bylines import is_credited, names_of
from citeworthy.text.tokens import stems
from citeworthy.text.urls import canonical_url, urls_in

NAMES = (
    "hot_term_count_10",
    "hot_term_count_2",
    "hot_term_count_5",
    "story_date",
    "story_document_position",
    "story_entity_related",
    "story_featured_article",
    "story_term_count",
    "story_term_percentage",
    "story_term_score",
    "story_word_count",
    "tweet_date",
    "tweet_position_article",
    "tweet_position_story",
    "tweet_sentiment_negative",
    "tweet_sentiment_neutral",
    "tweet_sentiment_positive",
    "tweet_time_between_story_and_tweet",
    "tweets_pr_story_last_1_hours",
    "tweets_pr_story_last_2_hours",
    "tweets_pr_story_last_3_hours",
    "user_bio_term_count",
    "user_created_at",
    "user_favorites_count",
    "user_followers_count",
    "user_friends_count",
    "user_is_author",
    "user_name_mentioned",
    "user_statuses_count",
    "user_techmeme_citations",
    "user_techmeme_stories",
    "user_verified",
)
BORROWED = tuple(
    name
    for name in NAMES
    if not name.startswith("story_") and name not in ("tweet_date", "user_created_at")
)
"""Table 5.2: the features that Model C takes from an author's neighbours."""

Values = dict[str, float | None]

_HOURS = (1, 2, 3)
# VADER is made for short posts, and its time grows with the square of the length.
_SENTIMENT_READ = 500


class Flow(Struct, array_like=True):
    """A story's posts: how many, how many on each article, and when the recent ones came."""

    began: float = 0.0
    posts: int = 0
    by_article: dict[str, int] = {}
    recent: list[float] = []


class Count(Struct, array_like=True):
    """A stored number."""

    value: int = 0


class Likes(FeatureExtractor):
    """The base case, which knows only how often a post was liked."""

    names = ("likes",)

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        return np.array([evidence.document.likes], np.float32)


class ModelA(FeatureExtractor):
    """The 32 features. Describing a post also counts it. What a source lacks is missing."""

    names: tuple[str, ...] = NAMES

    def __init__(self, storage: KeyValueStore, statistics: Statistics) -> None:
        self._history = statistics.history
        self._texts = Table(storage, "model a texts", StoryText, keep_days=365)
        self._flows = Table(storage, "model a flows", Flow, keep_days=365)
        self._counts = Table(storage, "model a counts", Count, keep_days=1_500)
        self._citations = Table(storage, TALLIES, Count, keep_days=1_500)

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        story, post = evidence.target, evidence.document
        values = (
            self._of_terms(evidence)
            | self._of_place(story, post, evidence.pair.arrival.time)
            | self._of_record(story, post.author)
            | _of_author(story, post)
            | _of_sentiment(post)
        )
        return np.array([values.get(name) for name in NAMES], np.float32)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Count an author's citation, or take one back."""
        if hit or before:
            self._cited(pair.document.author).value += 1 if hit else -1

    def save(self) -> None:
        """Write what has changed to the store."""
        for table in (self._texts, self._flows, self._counts, self._citations):
            table.save()

    def text_of(self, story: Target, post: Document) -> StoryText:
        """A story's terms, made when its first post comes and again if its articles change."""
        text = self._texts.get(story.id, self._history.now)
        if text.length != length_of(story):
            text = self._texts.put(story.id, StoryText.of(story, post), self._history.now)
        return text

    def _cited(self, author: str) -> Count:
        return self._citations.edit(f"model a\n{author}", self._history.now)

    def _of_terms(self, evidence: Evidence) -> Values:
        text, account = self.text_of(evidence.target, evidence.document), evidence.document.account
        said = evidence.pair.arrival.body_words
        shared = text.shared_with(stems(said))
        is_hot = [term in shared for term in islice(text.scores, max(HOT))]
        return {
            "story_word_count": len(said),
            "story_term_count": len(shared),
            "story_term_percentage": len(shared) / len(said) if said else nan,
            "story_term_score": sum(text.scores[term] for term in shared),
            "user_bio_term_count": text.count_in(account.bio) if account else nan,
            **{f"hot_term_count_{k}": sum(is_hot[:k]) for k in HOT},
        }

    def _of_place(self, story: Target, post: Document, time: float) -> Values:
        flow = self._flows.edit(story.id, self._history.now)
        if not flow.posts:
            flow.began = time
        began = story.time.timestamp() if story.time else flow.began
        recent = flow.recent
        del recent[: bisect_left(recent, time - max(_HOURS) * HOUR)]
        values: Values = {
            "story_date": began / DAY,
            "tweet_date": time / DAY,
            "story_entity_related": len(story.articles),
            "tweet_time_between_story_and_tweet": time - began,
            "tweet_position_story": flow.posts,
        }
        for hours in _HOURS:
            earlier = bisect_left(recent, time - hours * HOUR)
            values[f"tweets_pr_story_last_{hours}_hours"] = len(recent) - earlier
        flow.posts += 1
        recent.insert(bisect_left(recent, time), time)
        places = indexed(story.articles).places
        links = places.keys() & map(canonical_url, [*post.links, *urls_in(post.text)])
        if links:
            address = min(links, key=places.__getitem__)
            values["story_document_position"] = places[address]
            values["story_featured_article"] = places[address] == 0
            values["tweet_position_article"] = earlier = flow.by_article.get(address, 0)
            flow.by_article[address] = earlier + 1
        return values

    def _of_record(self, story: Target, author: str) -> Values:
        if not author:
            return {}
        stories = self._counts.edit(f"stories\n{author}", self._history.now)
        posts = self._counts.edit(f"posts\n{story.id}\n{author}", self._history.now)
        stories.value += not posts.value
        posts.value += 1
        return {
            "user_techmeme_stories": stories.value,
            "user_techmeme_citations": self._cited(author).value,
        }


def _of_author(story: Target, post: Document) -> Values:
    account, articles, names = post.account or Account(), indexed(story.articles), names_of(post)
    return {
        "user_created_at": _days(account.joined),
        "user_favorites_count": account.likes,
        "user_followers_count": account.followers,
        "user_friends_count": account.following,
        "user_statuses_count": account.posts,
        "user_verified": account.verified,
        "user_is_author": is_credited(post, articles.bylines)
        if names and articles.bylines
        else nan,
        "user_name_mentioned": articles.name_any(names) if names and articles.has_text else nan,
    }


def _of_sentiment(post: Document) -> Values:
    if not post.text.strip():
        return {}
    shares = _analyser().polarity_scores(post.text[:_SENTIMENT_READ])
    moods = ("negative", "neutral", "positive")
    return {f"tweet_sentiment_{mood}": shares[mood[:3]] for mood in moods}


def _days(time: datetime | None) -> float:
    return time.timestamp() / DAY if time else nan


@cache
def _analyser() -> Any:
    with needing_extra("studies", "Model A"):
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
    return SentimentIntensityAnalyzer()
