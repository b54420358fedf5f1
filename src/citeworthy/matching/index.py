"""An inverted index from terms to targets, whose cost for a document has a fixed ceiling."""

from collections import defaultdict

import numpy as np

from citeworthy.text.bags import Bag
from citeworthy.text.words import Hashes

# A term that describes more targets than this does not tell them apart.
MOST_SHARING = 64
_NO_TERMS = np.empty(0, np.int64)


class TermIndex:
    """Each target's bag, turned inside out."""

    def __init__(self) -> None:
        self._postings: dict[int, dict[str, float]] = {}
        self._terms: dict[str, Hashes] = {}

    def put(self, target: str, bag: Bag) -> None:
        """Add a target's bag, in place of any that it had."""
        for term in self.terms(target).tolist():
            del self._postings[term][target]
            if not self._postings[term]:
                del self._postings[term]
        self._terms[target] = bag.terms
        for term, weight in zip(bag.terms.tolist(), bag.weights.tolist(), strict=True):
            self._postings.setdefault(term, {})[target] = weight

    def terms(self, target: str) -> Hashes:
        """The terms in a target's bag."""
        return self._terms.get(target, _NO_TERMS)

    def products(self, bag: Bag) -> dict[str, float]:
        """The dot product with each target that shares a telling term."""
        products: dict[str, float] = defaultdict(float)
        found = map(self._postings.get, bag.terms.tolist())
        for sharing, own in zip(found, bag.weights.tolist(), strict=True):
            if sharing and len(sharing) <= MOST_SHARING:
                for target, weight in sharing.items():
                    products[target] += own * weight
        return products
