"""Words seen and words cited, in hashed arrays of a fixed size."""

from math import exp, inf

import numpy as np

from citeworthy.history.tables import Shelf
from citeworthy.text.bags import Weights
from citeworthy.text.words import Hashes

SLOTS = 1 << 18
_MASK = SLOTS - 1
_HALVE_AT = 50_000
_ENTRY = np.dtype([("slot", "<u4"), ("value", "<f4")])


class _Array:
    """An array that rests on the shelf without its zeros. Its last slot is for a total."""

    def __init__(self, shelf: Shelf, table: str, key: str) -> None:
        self._shelf, self._table, self._key = shelf, table, key
        self.values = np.zeros(SLOTS + 1, np.float32)
        if stored := shelf.load(table, key):
            entries = np.frombuffer(stored[1], _ENTRY)
            self.values[entries["slot"]] = entries["value"]

    def save(self) -> None:
        slots = np.flatnonzero(self.values != 0)
        entries = np.empty(len(slots), _ENTRY)
        entries["slot"], entries["value"] = slots, self.values[slots]
        self._shelf.save(self._table, [(self._key, inf, entries.tobytes())])


class WordsSeen:
    """In how many recent documents each word stood."""

    def __init__(self, shelf: Shelf, table: str) -> None:
        self._counts = _Array(shelf, table, "counts")
        self.additions = 0
        self._changed = False

    @property
    def documents(self) -> float:
        """How many documents the counts stand for."""
        return float(self._counts.values[-1])

    def add(self, hashes: Hashes) -> None:
        """Count one document's words."""
        counts = self._counts.values
        counts[hashes & _MASK] += 1
        counts[-1] += 1
        self.additions += 1
        if counts[-1] >= _HALVE_AT:
            np.floor_divide(counts, 2, out=counts)
        self._changed = True

    def catch_up(self, running: "WordsSeen", growth: float) -> bool:
        """Copy other counts, if they have grown by a factor or been halved since the last copy."""
        if self.documents <= running.documents <= self.documents * growth:
            return False
        self._counts.values[:] = running._counts.values
        self._changed = True
        return True

    def rarity(self, hashes: Hashes) -> Weights:
        """Each word's inverse document frequency, from near 0 (in all) to 1 (in none)."""
        counts = self._counts.values
        documents = counts[-1] + 2
        rarity: Weights = np.log(documents / (counts[hashes & _MASK] + 1)) / np.log(documents)
        return rarity

    def save(self) -> None:
        """Write to the shelf."""
        if self._changed:
            self._counts.save()
        self._changed = False


class WordsCited:
    """A logistic regression on words that takes one AdaGrad step with each outcome.

    A document is scored before its own outcome is known, so the ranker can learn how far to
    trust that score without any held-out folds.
    """

    def __init__(self, shelf: Shelf, table: str, name: str, *, step: float) -> None:
        self._weights = _Array(shelf, table, f"{name} weights")
        self._squares = _Array(shelf, table, f"{name} squares")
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
