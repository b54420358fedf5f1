"""For each target, an online regression on a document's words and on the name's context."""

from itertools import chain

import numpy as np

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Pair
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.storage import WORDS_CITED, KeyValueStore
from citeworthy.ranking.online_regression import OnlineLogisticRegression, salted
from citeworthy.ranking.statistics.history import History
from citeworthy.ranking.statistics.mention_context import mention_context
from citeworthy.text.tokens import Hashes, hash_words, words
from citeworthy.text.vectors import Weights

_NEARBY = 60
_MENTIONS_READ = 20
# A description as short as "American singer" names a class, whose members can share weights.
_LONGEST_CLASS = 40


class Disambiguator(Observer):
    """Learns for each target the words of its hits, such as "dealer" for Jaguar the car maker."""

    def __init__(self, storage: KeyValueStore, history: History, watchlist: Watchlist) -> None:
        self._history = history
        self._watchlist = watchlist
        self._model = OnlineLogisticRegression(storage, WORDS_CITED, "each target", step=1.1)

    def logit(self, pair: Pair) -> float:
        """How much the document is like this target's hits, in log-odds."""
        if self._model.is_blank or not _has_a_name(pair):
            return 0.0
        return self._model.logit(*self._inputs(pair))

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Learn what the target's own record does not explain."""
        if _has_a_name(pair) and self._history.counts(pair):
            record = self._history.record(pair)
            rate = record.match.rate(record.usual_rate)
            self._model.learn(*self._inputs(pair), rate / (1 - rate), hit)

    def save(self) -> None:
        """Write what has changed to the store."""
        self._model.save()

    def _inputs(self, pair: Pair) -> tuple[Hashes, Weights]:
        everywhere, weights = self._history.words(pair)
        context = hash_words(chain(*mention_context(pair)))
        ones = np.ones(len(context), np.float32)
        parts = [
            (pair.target, everywhere, weights),
            (f"setting {pair.target}", context, 0.25 * ones),
            ("setting", context, 0.1 * ones),
        ]
        if len(pair.document.text) > 6 * _NEARBY:
            nearby = hash_words(_nearby(pair))
            parts.append((f"near {pair.target}", nearby, self._history.weighted(nearby)))
        target = self._watchlist.get(pair.target)
        if target and 0 < len(target.description) <= _LONGEST_CLASS:
            kind = target.description.casefold()
            parts.append((f"class {kind}", everywhere, 0.7 * weights))
            parts.append((f"class setting {kind}", context, 0.15 * ones))
        return (
            np.concatenate([salted(h, key) for key, h, _ in parts]),
            np.concatenate([amounts for _, _, amounts in parts]),
        )


def _has_a_name(pair: Pair) -> bool:
    is_topic = any(tie.how == "topic" for tie in pair.ties)
    return bool(pair.mentions) and not pair.is_member and not is_topic


def _nearby(pair: Pair) -> list[str]:
    spans = (
        pair.text_of(mention)[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
        for mention in pair.mentions[:_MENTIONS_READ]
    )
    return words(" ".join(spans))
