"""What a text is about, as a bag of terms. Rarity is applied when two are compared."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from citeworthy.history.vocabulary import WordsSeen
from citeworthy.text.bags import Bag
from citeworthy.text.terms import STOP_WORDS, stem
from citeworthy.text.words import LINK, hash_word, words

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


def bag_of(title: str, text: str) -> Bag:
    """The terms of a text's opening."""
    return Bag.of_counts(count_terms(title, text))


def count_terms(title: str, text: str) -> Counter[int]:
    """How often each term stands in the opening of a text, the headline counting for more."""
    found = _words(title) * _HEADLINE_COUNTS + _words(text) if title else _words(text)
    return Counter(filter(None, map(_term, found)))


def by_rarity(bag: Bag, vocabulary: WordsSeen) -> Bag:
    """With rare terms counting for more, at length one."""
    return bag.unit(vocabulary.rarity(bag.terms))


def key_terms(bag: Bag, most: int) -> list[tuple[int, float]]:
    """The heaviest terms, each with its weight."""
    terms, weights = bag.strongest(most)
    return list(zip(terms.tolist(), weights.tolist(), strict=True))


def overlap(document: Bag, story: Bag) -> tuple[float, int]:
    """The dot product, and the number of terms in common."""
    shared = story.weights_of(document.terms)
    return float((shared * document.weights).sum()), int(np.count_nonzero(shared))


def with_article(story: Bag, article: Bag, vocabulary: WordsSeen) -> Bag:
    """A story's most telling terms once an article is added. Long or short, each counts alike."""
    length = np.linalg.norm(article.weights * vocabulary.rarity(article.terms)) or 1
    terms, weights = Bag.summing(
        np.concatenate([story.terms, article.terms]),
        np.concatenate([story.weights, article.weights / length]),
    )
    kept = np.sort(np.argsort(-weights * vocabulary.rarity(terms), kind="stable")[:_KEPT])
    return Bag(terms[kept], weights[kept])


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
