"""An online logistic regression on hashed words."""

from math import exp

import numpy as np

from citeworthy.index.arrays import SLOTS, JournaledArray
from citeworthy.model.storage import KeyValueStore
from citeworthy.text.tokens import Hashes, hash_word
from citeworthy.text.vectors import Weights

_MASK = SLOTS - 1
_HASH_MULTIPLIER = 0x9E3779B1


def salted(hashes: Hashes, key: str) -> Hashes:
    """Other hashes for the same words, so that each key gets its own weights in one model."""
    return (hashes >> 7) + (hash_word(key) >> 4) * _HASH_MULTIPLIER


class OnlineLogisticRegression:
    """A logistic regression on words that takes one AdaGrad step with each label.

    A document is scored before its own label is known, so the ranker can learn how far to
    trust that score without any held-out folds.
    """

    def __init__(self, storage: KeyValueStore, table: str, name: str, *, step: float) -> None:
        self._weights = JournaledArray(storage, table, SLOTS, "<f4", f"{name} weights ")
        self._squares = JournaledArray(storage, table, SLOTS, "<f4", f"{name} squares ")
        self._step = step
        self.is_blank = not self._weights.values.any()

    def logit(self, hashes: Hashes, values: Weights) -> float:
        """How far these words move the log-odds of a hit."""
        return float((self._weights.values[hashes & _MASK] * values).sum())

    def learn(self, hashes: Hashes, values: Weights, base_odds: float, hit: bool) -> None:
        """Move the weights towards a label that `base_odds` alone would not explain."""
        odds = base_odds * exp(min(self.logit(hashes, values), 30.0))
        gradient = values * np.float32(hit - odds / (1 + odds))
        slots = hashes & _MASK
        # Old gradients fade, so that the steps never shrink to nothing.
        self._squares.put(slots, self._squares.values[slots] * np.float32(0.999) + gradient**2)
        steps = self._step * gradient / np.sqrt(self._squares.values[slots] + 0.05)
        self._weights.put(slots, self._weights.values[slots] + steps)
        self.is_blank = False

    def save(self) -> None:
        """Write what has changed to the store."""
        self._weights.save()
        self._squares.save()
