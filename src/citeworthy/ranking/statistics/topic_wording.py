"""For each topic, an online regression on a document's terms."""

from functools import cached_property
from math import exp

import numpy as np

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Pair
from citeworthy.candidates.topics.matcher import TopicMatcher
from citeworthy.model.storage import WORDS_CITED, KeyValueStore
from citeworthy.ranking.online_regression import OnlineLogisticRegression, salted
from citeworthy.ranking.statistics.history import History
from citeworthy.text.analyser import NO_TERM

TOPIC_SLOPE, TOPIC_EVEN_ODDS = 6.0, 0.5
"""Before any judgment, the log-odds of a hit are a line in the score of the match."""


class TopicWording(Observer):
    """Learns only what the match's score and the topic's own intercept do not explain.

    Otherwise a rare topic's many misses would weigh down the very terms that are related to it.
    """

    def __init__(self, storage: KeyValueStore, history: History, topics: TopicMatcher) -> None:
        self._storage, self._history, self._topics = storage, history, topics

    def logit(self, pair: Pair) -> float:
        """How much the terms are like those of the topic's hits, in log-odds."""
        terms, weights = self._topics.vector(pair.arrival)
        return self._model.logit(salted(terms, pair.target), weights)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in a label for a topic's document."""
        if pair.target in self._topics.topics and self._history.counts(pair):
            score = max((tie.strength for tie in pair.ties if tie.how == "topic"), default=0.0)
            terms, weights = self._topics.vector(pair.arrival)
            # No term has this hash, so it stands for the intercept.
            inputs = salted(np.append(terms, NO_TERM), pair.target), np.append(weights, 1)
            self._model.learn(*inputs, exp(TOPIC_SLOPE * (score - TOPIC_EVEN_ODDS)), hit)

    def save(self) -> None:
        """Write what has changed to the store."""
        if self._topics.topics:
            self._model.save()

    @cached_property
    def _model(self) -> OnlineLogisticRegression:
        return OnlineLogisticRegression(self._storage, WORDS_CITED, "each topic", step=0.3)
