"""What a text is about, as hashed terms with amounts. Rarity is applied when two are compared."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from citeworthy.history.vocabulary import WordsSeen
from citeworthy.text.bags import Weights
from citeworthy.text.terms import STOP_WORDS, stem
from citeworthy.text.words import LINK, Hashes, hash_word, words

_READ = 3_000
_HEADLINE_COUNTS = 5
_KEPT = 200
_HANDLE = regex.compile(r"@[\w.]+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]{2,}")
# Rarity comes to discount any language's small words, but not within a workspace's first articles.
_NOISE = STOP_WORDS | frozenset(
    words(
        """
        rt via amp says say
        der das und den dem des ein eine einen einer im ist mit von zu zum zur auf für nicht sich
        auch es er sie bei nach aus wird werden als dass wie über
        le la les un une du de et en est que qui dans pour par sur au aux il ce se pas ne avec l
        el los las y del una por con para al lo su sus como más
        o os um uma da dos em na não com ao e di che è della nel gli si
        het een op te dat voor zijn niet aan
        и в во не на что с по к о из за как это
        """
    )
)


class Vector(NamedTuple):
    """Distinct terms in order of hash, and how much there is of each."""

    terms: Hashes
    amounts: Weights

    def weighted(self, vocabulary: WordsSeen) -> "Vector":
        """With rare terms counting for more, at length one."""
        weights = self.amounts * vocabulary.rarity(self.terms)
        return Vector(self.terms, weights / (np.sqrt(weights @ weights) or 1))

    def strongest(self, most: int) -> list[tuple[int, float]]:
        """The terms with the highest amounts."""
        order = np.argsort(-self.amounts, kind="stable")[:most]
        return list(zip(self.terms[order].tolist(), self.amounts[order].tolist(), strict=True))

    def overlap(self, other: "Vector") -> tuple[float, int]:
        """The dot product, and the number of terms in common."""
        if not len(other.terms):
            return 0.0, 0
        places = other.terms.searchsorted(self.terms)
        shared = other.terms.take(places, mode="clip") == self.terms
        places = places[shared]
        return float(self.amounts[shared] @ other.amounts[places]), len(places)

    def plus(self, article: "Vector", vocabulary: WordsSeen) -> "Vector":
        """The most telling terms once an article is added. Long or short, each counts the same."""
        weights = article.amounts * vocabulary.rarity(article.terms)
        share = (article.amounts / (np.sqrt(weights @ weights) or 1)).astype(np.float32)
        if not len(self.terms) and len(share) <= _KEPT:
            return Vector(article.terms, share)
        terms, places = np.unique(np.concatenate([self.terms, article.terms]), return_inverse=True)
        amounts = np.bincount(places, np.concatenate([self.amounts, share])).astype(np.float32)
        kept = np.sort(np.argsort(-amounts * vocabulary.rarity(terms), kind="stable")[:_KEPT])
        return Vector(terms[kept], amounts[kept])


def count_terms(title: str, text: str) -> Counter[int]:
    """How often each term stands in the opening of a text, the headline counting for more."""
    found = _words(title) * _HEADLINE_COUNTS + _words(text) if title else _words(text)
    return Counter(filter(None, map(_term, found)))


def vector_of(counts: Counter[int]) -> Vector:
    """Counts as a vector, in which each repeat adds less."""
    terms = np.fromiter(counts, np.int64, len(counts))
    order = terms.argsort()
    amounts = np.fromiter(counts.values(), np.float32, len(counts))
    return Vector(terms[order], 1 + np.log(amounts[order]))


def _words(text: str) -> list[str]:
    text = text[:_READ]
    if "://" in text:
        text = LINK.sub(" ", text)
    if "@" in text:
        text = _HANDLE.sub(" ", text)
    if text.isascii() or not (runs := _UNSPACED.findall(text)):
        return words(text)
    # One Chinese or Japanese character says too little.
    return words(_UNSPACED.sub(" ", text)) + [a + b for run in runs for a, b in pairwise(run)]


@lru_cache(maxsize=100_000)
def _term(word: str) -> int:
    return 0 if word in _NOISE else hash_word(stem(word))
