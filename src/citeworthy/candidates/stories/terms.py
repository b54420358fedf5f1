"""What a text is about, as a bag of terms. Rarity is applied when two are compared."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from citeworthy.candidates.pairs import Arrival
from citeworthy.text.tokens import LINK, hash_words, words
from citeworthy.text.vectors import NO_TERM, SparseVector, counted, term_of

_READ = 3_000
_HEADLINE_COUNTS = 5
_HANDLE = regex.compile(r"@[\w.]+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]{2,}")
# Rarity comes to discount any language's small words, but not within a workspace's first articles.
_NOISE = frozenset(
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
_NOISE_HASHES = hash_words(_NOISE)


def bag_of(title: str, text: str) -> SparseVector:
    """The terms of a text's opening."""
    return SparseVector.of_counts(count_terms(title, text))


def bags_of(articles: Sequence[Arrival]) -> dict[Arrival, SparseVector]:
    """Their bags. Most come from the wording, in which the opening's end is only estimated."""
    plain = list(filter(_is_plain, articles))
    bags = dict(zip(plain, _plain_bags(plain), strict=True))
    others = (each for each in articles if each not in bags)
    return bags | {each: bag_of(each.document.title, each.document.text) for each in others}


def count_terms(title: str, text: str) -> Counter[int]:
    """How often each term stands in the opening of a text, the headline counting for more."""
    return Counter(terms_in(title, text))


def terms_in(title: str, text: str) -> list[int]:
    """The terms of a text's opening, with those of the headline several times over."""
    found = _words(title) * _HEADLINE_COUNTS + _words(text) if title else _words(text)
    return list(filter(None, map(_term, found)))


def _is_plain(article: Arrival) -> bool:
    """Whether its wording opens with the same words that `_words` would find."""
    title, text = article.document.title, article.document.text
    read = f"{title} {text[:_READ]}"
    if len(title) > _READ or article.analysis.own_text != text or "://" in read or "@" in read:
        return False
    return read.isascii() or not _UNSPACED.search(read)


def _plain_bags(articles: Sequence[Arrival]) -> list[SparseVector]:
    if not articles:
        return []
    # Headlines are the even parts, and the openings of their texts the odd ones.
    parts = []
    for wording in (each.analysis for each in articles):
        start = len(wording.title_words)
        read = len(wording.body_words) * _READ // max(len(wording.own_text), _READ)
        for part in (slice(start), slice(start, start + read)):
            parts.append((wording.word_hashes[part], wording.word_terms[part]))
    hashes, terms = map(np.concatenate, zip(*parts, strict=True))
    is_term = terms != NO_TERM
    part_of = np.arange(len(parts)).repeat([len(part) for part, _ in parts])[is_term]
    hashes, terms = hashes[is_term], terms[is_term]
    is_noise = _NOISE_HASHES.take(_NOISE_HASHES.searchsorted(hashes), mode="clip") == hashes
    times = np.where(part_of & 1, 1, _HEADLINE_COUNTS) * ~is_noise
    return counted(part_of >> 1, terms, times, len(articles))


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
    return NO_TERM if word in _NOISE else term_of(word)
