"""The default recoverer. It learns from posts that their authors tagged, with the tags hidden."""

from collections.abc import Iterator
from functools import cached_property
from math import isqrt
from typing import NamedTuple

import numpy as np

from citeworthy.candidates.tags.candidates import Candidates
from citeworthy.candidates.tags.index import PostIndex
from citeworthy.candidates.tags.posts import Post, tags_of
from citeworthy.model.records import Document
from citeworthy.model.tags import LIKELY
from citeworthy.pipeline.tags.followees import Followees
from citeworthy.pipeline.tags.index_cache import IndexCache
from citeworthy.ranking.tags import TagFeatures, TagRanker, train
from citeworthy.store import Store
from citeworthy.store.tags import StoredTags

KEPT_POSTS = 150_000
_DROPPED_TOGETHER = 25_000
_FIRST_TRAINING = 125
_TRAINING_STEP = 2_000
_KEPT_EXAMPLES = 8_000
_WIDEST_GAP = 50
# The share of a post's terms, by IDF, that must have gone with a tag to support it in full.
_FULL_SUPPORT = 0.3
_RANKER = "tag ranker"


class Guess(NamedTuple):
    """A tag by identity and usual spelling, its probability, and its number in the index.

    The probability supposes that the post has some tag, and an author's habit alone can make it
    high. `support`, from 0 to 1, says how far the post's own words have gone with the tag. A guess
    `is_likely` only if a similar post bears it out.
    """

    identity: str
    spelling: str
    score: float
    support: float
    is_likely: bool
    number: int


class Recoverer:
    """Works inside its caller's transaction. With `trains` off it only reads."""

    def __init__(self, store: Store, memory: IndexCache, *, trains: bool = True) -> None:
        self._store = store
        self._stored = StoredTags(store.database.connection)
        self._memory = memory
        self._trains = trains
        self._circles = Followees(store.graph)

    @property
    def index(self) -> PostIndex:
        """The tagged posts so far."""
        return self._memory.index(self._stored)

    @cached_property
    def _ranker(self) -> TagRanker:
        return self._store.state.get(_RANKER, TagRanker) or TagRanker()

    def learn(self, post: Post, tags: dict[str, str]) -> None:
        """Take in a post and the tags that its author wrote."""
        count = self._stored.count()
        # Examples cost far more than indexing, so they thin out as the history grows.
        if count % min(2 + isqrt(count) // 25, _WIDEST_GAP) == 0:
            candidates = self._candidates(post)
            if len(candidates.tags):
                hits = bytes(self.index.tags[tag].identity in tags for tag in candidates.tags)
                self._stored.add_example(TagFeatures.of(candidates.features()).example(hits))
        terms = post.terms_with(tags.values()).astype("<i4").tobytes()
        self._stored.add(post.document.id, post.time, post.author, " ".join(tags.values()), terms)
        if count > KEPT_POSTS and count % _DROPPED_TOGETHER == 0:
            self._stored.drop_before(count - KEPT_POSTS)

    def learn_backlog(self) -> None:
        """Take in the posts that an earlier release kept without learning their tags."""
        if self._stored.has_backlog():
            for number in self._stored.take_backlog():
                _, time, document = self._store.documents.arrival(number)
                if tags := tags_of(document):
                    self.learn(Post(document, time), tags)
            self.train_if_due()

    def forget(self, document: str) -> list[str]:
        """Drop all that rests on a post, and tell the tags that it had when it was learned."""
        return self._stored.remove(document)

    def train_if_due(self) -> None:
        """Bring the ranker up to date. It trains on fixed counts, so when it does is no matter."""
        count = self._stored.count_examples()
        if count >= _TRAINING_STEP:
            due = count - count % _TRAINING_STEP
        else:
            due = _FIRST_TRAINING << (count // _FIRST_TRAINING).bit_length() >> 1
        if count >= _FIRST_TRAINING and due > self._ranker.trained_on:
            self._stored.drop_examples_until(due - _KEPT_EXAMPLES)
            self._ranker = train(self._stored.examples_until(due), due)
            self._store.state.put(_RANKER, self._ranker)

    def recover(self, post: Post) -> list[Guess]:
        """A post's likeliest tags, best first, from the tagged posts up to its time."""
        return self._rank(self._candidates(post))

    def explain(self, post: Post, at_least: float) -> Iterator[tuple[Guess, Document]]:
        """Those whose probability times their support reaches a floor, with that as the score.

        Each comes with an earlier post that bears it.
        """
        candidates = self._candidates(post)
        for guess in self._rank(candidates):
            # The order stays: to rank by this product finds a twentieth fewer of the hidden tags.
            score = guess.score * guess.support
            if score < at_least:
                continue
            for earlier in candidates.evidence(guess.number):
                kept = self._store.documents.get(
                    self._stored.document(self._memory.first + earlier)
                )
                # An edit may have taken the tag away.
                if kept and guess.identity in tags_of(kept):
                    yield guess._replace(score=score), kept
                    break

    def _candidates(self, post: Post) -> Candidates:
        index = self.index
        return Candidates(index, post, index.count_until(post.time), self._circles.of(post))

    def _rank(self, candidates: Candidates) -> list[Guess]:
        if not len(candidates.tags):
            return []
        if self._trains:
            self.train_if_due()
        features = candidates.features()
        if self._ranker.trees:
            scores = self._ranker.probabilities(TagFeatures.of(features))
        else:
            # In a short history one shared word wins every vote, so a like post must bear it out.
            scores = candidates.guesses * np.minimum(0.1 + 3 * features["nearest"], 1)
        nearest, tags = features["nearest"], self.index.tags
        is_borne_out = (nearest >= 0.3) | ((nearest >= 0.1) & (features["best_term"] >= 0.5))
        support = np.minimum(features["terms_met"] / _FULL_SUPPORT, 1) ** 2
        support[features["spelled"] > 1] = 1
        likely = (scores * support >= LIKELY) & is_borne_out
        columns = (each.tolist() for each in (candidates.tags, scores, support, likely))
        guesses = [
            Guess(tags[n].identity, tags[n].spelling, score, supported, is_likely, n)
            for n, score, supported, is_likely in zip(*columns, strict=True)
        ]
        return sorted(guesses, key=lambda guess: -guess.score)
