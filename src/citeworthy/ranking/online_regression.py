"""An online logistic regression on hashed words."""

from math import exp

import numpy as np

from citeworthy.index.arrays import SLOTS, HashedArray
from citeworthy.model.storage import KeyValueStore
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Weights

_MASK = SLOTS - 1


class OnlineLogisticRegression:
    """A logistic regression on words that takes one AdaGrad step with each outcome.

    A document is scored before its own outcome is known, so the ranker can learn how far to
    trust that score without any held-out folds.
    """

    def __init__(self, storage: KeyValueStore, table: str, name: str, *, step: float) -> None:
        self._weights = HashedArray(storage, table, f"{name} weights")
        self._squares = HashedArray(storage, table, f"{name} squares")
        self._step = step
        self.is_blank = not self._weights.values.any()
        self._changed = False

    def lean(self, hashes: Hashes, amounts: Weights) -> float:
        """How far these words move the log-odds of a hit."""
        return float((self._weights.values[hashes & _MASK] * amounts).sum())

    def learn(self, hashes: Hashes, amounts: Weights, usual_odds: float, hit: bool) -> None:
        """Move the weights towards an outcome that `usual_odds` alone would not explain."""
        odds = usual_odds * exp(min(self.lean(hashes, amounts), 30.0))
        gradient = amounts * np.float32(hit - odds / (1 + odds))
        slots, squares = hashes & _MASK, self._squares.values
        # Old gradients fade, so that the steps never shrink to nothing.
        squares[slots] = squares[slots] * np.float32(0.999) + gradient * gradient
        self._weights.values[slots] += self._step * gradient / np.sqrt(squares[slots] + 0.05)
        self._changed, self.is_blank = True, False

    def save(self) -> None:
        """Write to the shelf."""
        if self._changed:
            self._weights.save()
            self._squares.save()
        self._changed = False
