"""An index from key terms to stories, in which a look-up costs the same however many there are."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from citeworthy.index.arrays import JournaledArray
from citeworthy.model.records import DAY
from citeworthy.model.storage import KeyValueStore
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Weights

_ROWS = 1 << 16
_STORIES_A_TERM = 10
_FIRST = np.array([True])
_WEIGHT_FADES = 3 * DAY
_SINCE_YEAR_ONE = 719_162 * DAY

# Terms share rows. A `tag` is a story's key XOR the term, so another term reads it as no story's.
# A `claim` is the logarithm of the weight, raised with the time at which it was noted.
_POSTING = np.dtype([("tag", "<i8"), ("claim", "<f4"), ("weight", "<f4")])


def key_of(story: str) -> int:
    """The number that stands for a story in an index."""
    return int.from_bytes(blake2b(story.encode(), digest_size=8).digest(), signed=True)


class StoryIndex:
    """A term leads only to a few stories: those in which it weighs most, the older ones less."""

    def __init__(self, storage: KeyValueStore, name: str) -> None:
        self._postings = JournaledArray(storage, name, _ROWS * _STORIES_A_TERM, _POSTING)

    def add(self, story: int, terms: Hashes, weights: Weights, now: float) -> None:
        """Let a story be found by these terms. It takes its former place, or else the weakest."""
        rows, tags = terms & _ROWS - 1, terms ^ story
        former = self._in(rows)
        places = np.where(former["tag"] == tags[:, None], -1, former["claim"]).argmin(axis=1)
        new = np.empty(len(rows), _POSTING)
        new["tag"], new["weight"] = tags, weights
        new["claim"] = np.log(weights) + (now + _SINCE_YEAR_ONE) / _WEIGHT_FADES
        self._postings.put(rows * _STORIES_A_TERM + places, new)

    def ranked(self, terms: Hashes, weights: Weights | None, above: float = 0.0) -> list[int]:
        """The keys whose dot product with some terms, weighted or not, tops a floor. Best first."""
        postings = self._in(terms & _ROWS - 1).ravel()
        products = postings["weight"]
        if weights is not None:
            products = products * weights.repeat(_STORIES_A_TERM)
        if np.add.reduce(products) <= above:
            return []
        keys = postings["tag"] ^ terms.repeat(_STORIES_A_TERM)
        # In order, the postings of one key lie together.
        order = keys.argsort()
        keys = keys[order]
        [starts] = np.concatenate([_FIRST, keys[1:] != keys[:-1]]).nonzero()
        sums = np.add.reduceat(products[order], starts)
        [best] = (sums > above).nonzero()
        if not len(best):
            return []
        found: list[int] = keys[starts[best[(-sums[best]).argsort(kind="stable")]]].tolist()
        return found

    def save(self) -> None:
        """Write what has changed to the store."""
        self._postings.save()

    def _in(self, rows: Hashes) -> NDArray[np.void]:
        return self._postings.values.reshape(_ROWS, _STORIES_A_TERM).take(rows, axis=0)
