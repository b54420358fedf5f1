"""A story's text as Model A reads it: scored terms, hot terms, shingles and names."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from msgspec import Struct
from rapidfuzz.distance.Levenshtein import distance
from rapidfuzz.process import extractOne

from citeworthy.experiments.papers.stories.user_story_matrix import Shingles
from citeworthy.model.records import Article, Document, Target
from citeworthy.text.tokens import hash_word, ngrams, stems, terms, words
from citeworthy.text.urls import canonical_url

LONGEST_TERM = 2
HOT = (2, 5, 10)
_MOST_WORDS = 20_000
# One slip would turn a shorter name into some common word.
_SHORTEST_FOR_SLIPS = 5


class StoryText(Struct, array_like=True):
    """Each term's share of the text by hash, most frequent first, and the terms that are pairs.

    `length` is that of the articles that it was made from.
    """

    length: int = -1
    scores: dict[int, float] = {}
    pairs: list[int] = []

    @classmethod
    def of(cls, story: Target, post: Document) -> "StoryText":
        """A story's terms. If its articles have no text, a post stands in for them."""
        parts = [story.name, story.description, *(f"{a.title} {a.text}" for a in story.articles)]
        if not any(article.text for article in story.articles):
            parts.append(post.text)
        counts = Counter(ngrams(stems(words(" ".join(parts))[:_MOST_WORDS]), LONGEST_TERM))
        total = counts.total()
        scores = {hash_word(term): count / total for term, count in counts.most_common()}
        pairs = sorted({hash_word(term) for term in counts if " " in term})
        return cls(length_of(story), scores, pairs)

    @property
    def shingles(self) -> Shingles:
        """The distinct runs of two terms."""
        return np.array(self.pairs, np.uint32)

    def shared_with(self, stemmed: list[str]) -> list[int]:
        """The distinct terms of another text that are the story's too."""
        hashes = map(hash_word, ngrams(stemmed, LONGEST_TERM))
        return sorted(self.scores.keys() & set(hashes))

    def count_in(self, text: str) -> int:
        """How many of the story's terms a text has."""
        return len(self.shared_with(terms(text)))


class Articles:
    """A story's articles, indexed by address and by the names that they may hold."""

    def __init__(self, articles: tuple[Article, ...]) -> None:
        addresses = [(canonical_url(a.url), place) for place, a in enumerate(articles) if a.url]
        self.places = dict(reversed(addresses))
        self.bylines = [article.author for article in articles if article.author]
        said = words(" ".join(f"{a.title} {a.text}" for a in articles).replace("_", ""))
        self.has_text = bool(said)
        said = said[:_MOST_WORDS]
        self._names = {*said, *map(str.__add__, said, said[1:])}

    def name_any(self, names: Iterable[str]) -> bool:
        """Whether a word or two of the text is within one edit of one of some closed-up names."""
        return any(name in self._names or self._nearly_names(name) for name in names)

    def _nearly_names(self, name: str) -> bool:
        if len(name) < _SHORTEST_FOR_SLIPS:
            return False
        return extractOne(name, self._names, scorer=distance, score_cutoff=1) is not None


@lru_cache(maxsize=32)
def indexed(articles: tuple[Article, ...]) -> Articles:
    """The index of a story's articles."""
    return Articles(articles)


def length_of(story: Target) -> int:
    """The length of a story's articles, which tells when they have changed."""
    return sum(len(article.title) + len(article.text) for article in story.articles)
