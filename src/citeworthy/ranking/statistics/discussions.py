"""What has been said in each story, and by whom."""

from collections.abc import Sequence
from functools import cached_property
from math import nan

import numpy as np
from numpy.typing import NDArray

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.threads import Post, thread_of
from citeworthy.index.tables import Table
from citeworthy.model.storage import TALLIES, WORDS_CITED, KeyValueStore
from citeworthy.ranking.online_regression import OnlineLogisticRegression
from citeworthy.ranking.statistics.history import History
from citeworthy.ranking.statistics.turns import (
    AuthorActivity,
    Citations,
    Discussion,
    RecentHeadlines,
    Turn,
)
from citeworthy.text.analyser import NO_TERM
from citeworthy.text.tokens import Hashes

_HEADLINES_KEPT = 60
_HEADLINE_WORDS = 50
_LEAD_TERMS = 20
# How many labels it takes for each of `Turn.places` to count as much as the one before it.
_PRIOR_LABELS = (10, 5, 20)
_FIRST_RATE = 0.1
_NO_TURN = Turn()


class Discussions(Observer):
    """The history that the features of a story's posts read."""

    def __init__(self, storage: KeyValueStore, history: History) -> None:
        self._storage, self._history = storage, history
        self._turns = Table(storage, "turns", Turn, keep_days=365)
        self._stories = Table(storage, "discussions", Discussion, keep_days=365)
        self._authors = Table(storage, "voices", AuthorActivity, keep_days=1_500)
        self._headlines = Table(storage, "headlines", RecentHeadlines, keep_days=365)
        self._citations = Table(storage, TALLIES, Citations, keep_days=1_500)
        self._has_learned = False
        self._asked: tuple[Pair | None, Turn] = (None, _NO_TURN)

    def join(self, pairs: Sequence[Pair]) -> None:
        """Add a story's post to its discussion, unless it is there."""
        for pair in pairs:
            if pair.is_member and not self.turn(pair).role:
                self._add(pair)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in the label of a story's post."""
        turn, author = self.turn(pair), pair.document.author
        if not turn.role:
            return
        usual = self.usual_rate(turn)
        self._leads.learn(*_lead(pair.arrival), usual / (1 - usual), hit)
        self._has_learned = True
        subjects = [("place", place) for place in turn.places] + [("story", pair.target)]
        for subject, key in subjects + [("voice", author)] * bool(author):
            record = self._citations.edit(f"posts by {subject}\n{key}", self._history.now)
            record.add(pair.arrival.time, usual, hit, before)

    def turn(self, pair: Pair) -> Turn:
        """How a post joined its story."""
        if not pair.is_member:
            return _NO_TURN
        # Some thirty features ask in a row.
        if self._asked[0] is not pair:
            self._asked = (pair, self._turn(pair.target, pair.document.id))
        return self._asked[1]

    def citations(self, subject: str, key: str) -> Citations:
        """The record of the posts in one "story", by one "voice" or in one "place"."""
        return self._citations.get(f"posts by {subject}\n{key}", self._history.now)

    def usual_rate(self, turn: Turn) -> float:
        """The share cited among posts in such a place."""
        rate = _FIRST_RATE
        for place, prior in zip(turn.places, _PRIOR_LABELS, strict=True):
            record = self.citations("place", place)
            rate = (record.cited + prior * rate) / (record.judged + prior)
        return rate

    def lead_logit(self, arrival: Arrival) -> float:
        """How much a post begins like those that were cited, in log-odds."""
        return self._leads.logit(*_lead(arrival))

    def save(self) -> None:
        """Write what has changed to the store."""
        for table in (self._turns, self._stories, self._authors, self._headlines, self._citations):
            table.save()
        if self._has_learned:
            self._leads.save()

    @cached_property
    def _leads(self) -> OnlineLogisticRegression:
        return OnlineLogisticRegression(self._storage, WORDS_CITED, "leads of posts", step=0.3)

    def _turn(self, story: str, document: str) -> Turn:
        return self._turns.get(f"{story}\n{document}", self._history.now)

    def _add(self, pair: Pair) -> None:
        arrival, document, story, now = pair.arrival, pair.document, pair.target, self._history.now
        discussion = self._stories.edit(story, now)
        parent = self._turn(story, document.reply_to) if document.reply_to else _NO_TURN
        has_parent = bool(parent.role)
        if thread_of(document) == story:
            # The thread may have begun before it was watched as a story.
            earlier = self._history.post(document.id).position
            discussion.posts = int(earlier) if earlier > discussion.posts else discussion.posts
            has_parent |= self._history.post(document.reply_to).position >= 0
        role = "reply" if has_parent else "stray" if document.reply_to else "comment"
        turn = Turn(role, words=arrival.analysis.body_length)
        if not discussion.posts:
            turn.role = "opening"
            discussion.echo, turn.own_echo = self._echoes(arrival)
        discussion.add(turn, now)
        if parent.role:
            turn.earlier_replies, turn.parent_words = parent.replies, parent.words
            self._turns.edit(f"{story}\n{document.reply_to}", now).replies += 1
        if document.story != story:
            turn.post = discussion.tied.add(document, arrival.time, parent.post or Post())
        if document.author:
            self._authors.edit(document.author, now).add(turn, now)
        self._asked = (pair, self._turns.put(f"{story}\n{document.id}", turn, now))

    def _echoes(self, arrival: Arrival) -> tuple[float, float]:
        """Its Jaccard similarity to the nearest recent headline: anyone's, and its author's."""
        own = set(arrival.analysis.headline_terms[:_HEADLINE_WORDS].tolist())
        if not own:
            return nan, nan
        author, latest = arrival.document.author, self._headlines.edit("", self._history.now).latest
        echoes = [(len(own & other) / len(own | other), opener) for other, opener in latest]
        latest[:] = [*latest, (own, author)][-_HEADLINES_KEPT:]
        by_author = max((echo for echo, opener in echoes if opener == author), default=0.0)
        return max((echo for echo, _ in echoes), default=0.0), by_author if author else nan


def _lead(arrival: Arrival) -> tuple[Hashes, NDArray[np.float32]]:
    analysis = arrival.analysis
    body = analysis.word_terms[analysis.title_length :]
    opening = body[body != NO_TERM][:_LEAD_TERMS]
    hashes = np.union1d(analysis.headline_terms[:_HEADLINE_WORDS], opening)
    return hashes, np.full(len(hashes), max(len(hashes), 1) ** -0.5, np.float32)
