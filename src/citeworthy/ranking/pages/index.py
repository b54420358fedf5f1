"""An inverted index of a page's sentences."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import fsum, log

import numpy as np

from citeworthy.model.pages import Page
from citeworthy.ranking.pages.sections import SectionChooser
from citeworthy.text.languages import ENGLISH, detect_language
from citeworthy.text.statements import YEAR, Terms, statement
from citeworthy.text.urls import canonical_url, clean_url

_NEAREST = 3


class PageIndex:
    """One version of a page. Build it once and compare any number of documents with it."""

    def __init__(self, page: Page, language: str = "") -> None:
        self.page = page
        opening = " ".join(sentence.text for sentence in page.sentences[:10])
        self.language = language or detect_language(opening) or ENGLISH
        self.statements = [statement(each.text, self.language) for each in page.sentences]
        postings = defaultdict(list)
        for number, each in enumerate(self.statements):
            for term in each.terms:
                postings[term].append(number)
        self._postings = {term: np.array(numbers) for term, numbers in postings.items()}
        # A short page says little about which words are common, so it counts as longer.
        size = len(self.statements) + 20
        self._idf = {term: log(size / (len(numbers) + 1)) for term, numbers in postings.items()}
        self._highest_idf = log(size / 2)
        self._norms = np.sqrt([self.weight(each.terms) or 1.0 for each in self.statements])
        self.names = frozenset().union(*(each.names for each in self.statements))
        self.last_year = max(map(int, filter(YEAR.fullmatch, postings)), default=0)

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def weight(self, terms: Iterable[str]) -> float:
        """The sum of the terms' IDF among the page's sentences."""
        return fsum(self._idf.get(term, self._highest_idf) for term in terms)

    def similarities(self, terms: Iterable[str]) -> np.ndarray:
        """For each of the page's sentences, the weight that it shares, relative to its length."""
        shared = np.zeros(len(self.statements))
        for term in sorted(terms):
            if (numbers := self._postings.get(term)) is not None:
                shared[numbers] += self._idf[term]
        return np.asarray(shared / self._norms)

    def nearest(self, terms: Iterable[str]) -> list[int]:
        """The numbers of the few most similar sentences, the nearest first."""
        scores = self.similarities(terms)
        found: list[int] = []
        while len(found) < min(_NEAREST, len(scores)) and scores[best := int(scores.argmax())]:
            found.append(best)
            scores[best] = 0
        return found

    def share_held(self, terms: Terms) -> float:
        """How many of some terms stand anywhere on the page, in captions and tables too."""
        return sum(term in self or term in self._asides for term in terms) / (len(terms) or 1)

    def cites(self, url: str) -> bool:
        """Whether the page cites an address. Posts of one thread differ only after the #."""
        fragments = self._cited.get(canonical_url(url), ()) if url else ()
        own = _fragment(url) if fragments else ""
        return own in fragments if own else bool(fragments)

    def is_at(self, url: str) -> bool:
        """Whether an address is that of the page itself."""
        return bool(url) and canonical_url(url) == canonical_url(self.page.url)

    @cached_property
    def sections(self) -> SectionChooser:
        """Tells where a new sentence belongs."""
        return SectionChooser(self.page, self.statements, self.language)

    @cached_property
    def _asides(self) -> Terms:
        return statement(self.page.asides, self.language).terms

    @cached_property
    def _cited(self) -> dict[str, set[str]]:
        cited = defaultdict(set)
        for url in self.page.references:
            cited[canonical_url(url)].add(_fragment(url))
        return cited


def _fragment(url: str) -> str:
    return clean_url(url).partition("#")[2]
