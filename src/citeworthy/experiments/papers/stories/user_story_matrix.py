"""The user-story matrix so far, and the similarities between its stories.

This is the thesis's user-to-story matrix, kept a sparse column to a story so that it can fit_forest
with each post. No matrix of users by users is ever made.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csc_array

from citeworthy.ranking.examples import Floats
from citeworthy.ranking.features import Matrix

Indexes = NDArray[np.int64]
Shingles = NDArray[np.uint32]

MOST_STORIES = 2_500
_SIEVE = (1 << 20) - 1


class SavedStory(Struct, array_like=True):
    """A story as it is stored."""

    name: str = ""
    shingles: bytes = b""
    similarity: bytes = b""
    authors: list[str] = []
    entries: bytes = b""


class Story:
    """One column: its authors in order of arrival, with their best scores and mean features.

    `similarity` is its shingle similarity to each story before it.
    """

    def __init__(self, name: str, shingles: Shingles, similarity: Floats, width: int) -> None:
        self.name, self.shingles, self.similarity = name, shingles, similarity
        self.rows: dict[str, int] = {}
        self._numbers = np.zeros(0, np.int64)
        self._scores = np.zeros(0)
        # For each author and feature: the sum of the known values, and how many there were.
        self._totals = np.zeros((0, 2, width), np.float32)
        self._trim()

    @classmethod
    def load(cls, saved: SavedStory, width: int) -> "Story":
        """The story that `dump` saved. Its authors have yet to be numbered."""
        shingles, similarity = np.frombuffer(saved.shingles, "<u4"), np.frombuffer(saved.similarity)
        story, size = cls(saved.name, shingles, similarity, width), len(saved.authors)
        story.rows = {author: row for row, author in enumerate(saved.authors)}
        story._scores = np.frombuffer(saved.entries, count=size).copy()
        totals = np.frombuffer(saved.entries[8 * size :], np.float32)
        story._totals = totals.reshape(size, 2, width).copy()
        return story

    def dump(self) -> SavedStory:
        """The story for the store."""
        entries = self.scores.tobytes() + self._totals[: len(self.rows)].tobytes()
        shingles, similarity = self.shingles.astype("<u4").tobytes(), self.similarity.tobytes()
        return SavedStory(self.name, shingles, similarity, list(self.rows), entries)

    def renumber(self, numbers: Sequence[int]) -> None:
        """Give the authors their numbers in the matrix."""
        self._numbers = np.array(numbers, np.int64)
        self._trim()

    def add(self, author: str, number: int, score: float, features: Matrix) -> None:
        """Count a post. An author keeps their best score."""
        row = self.rows.setdefault(author, len(self.rows))
        if row == len(self._numbers):
            held = (self._numbers, self._scores, self._totals)
            self._numbers, self._scores, self._totals = (_extended(each[:row]) for each in held)
        self._numbers[row], self._scores[row] = number, max(self._scores[row], score)
        if len(features):
            known = ~np.isnan(features)
            self._totals[row] += (np.where(known, features, 0), known)
        self._trim()

    def means(self, rows: Indexes) -> Matrix:
        """Some authors' mean features; NaN for one that all their posts lack."""
        totals = self._totals[rows]
        with np.errstate(invalid="ignore"):
            means: Matrix = totals[:, 0] / totals[:, 1]
        return means

    def _trim(self) -> None:
        self.authors: Indexes = self._numbers[: len(self.rows)]
        self.scores: Floats = self._scores[: len(self.rows)]


class UserStoryMatrix:
    """The latest stories, oldest first. `width` is the number of features kept on each author."""

    def __init__(self, width: int, saved: Iterable[SavedStory] = ()) -> None:
        self._width = width
        self._index([Story.load(each, width) for each in saved])

    def open(self, name: str, shingles: Shingles) -> None:
        """Begin a story, given its distinct shingles in order."""
        if len(self.stories) >= MOST_STORIES:
            self._index(self.stories[MOST_STORIES // 5 :])
        self.places[name] = len(self.stories)
        self.stories.append(Story(name, shingles, self._likeness(shingles), self._width))

    def add(self, name: str, author: str, score: float, features: Matrix) -> None:
        """Count a post on a story that has begun."""
        place = self.places[name]
        story, number = self.stories[place], self.numbers.setdefault(author, len(self.numbers))
        if author not in story.rows:
            self.written.setdefault(author, []).append(place)
        story.add(author, number, score, features)

    def story(self, name: str) -> Story:
        """A story that has begun."""
        return self.stories[self.places[name]]

    def scores(self, stories: Sequence[Story]) -> csc_array:
        """The best scores, with a row for every author and a column for each of `stories`."""
        rows = [story.authors for story in stories]
        starts = np.cumsum([0, *map(len, rows)])
        entries = (np.concatenate([s.scores for s in stories]), np.concatenate(rows), starts)
        return csc_array(entries, shape=(len(self.numbers), len(stories)))

    def _index(self, stories: list[Story]) -> None:
        self.stories = stories
        self.places = {story.name: place for place, story in enumerate(stories)}
        self.numbers: dict[str, int] = {}
        self.written: dict[str, list[int]] = {}
        for place, story in enumerate(stories):
            story.similarity = story.similarity[len(story.similarity) - place :]
            story.renumber([self.numbers.setdefault(a, len(self.numbers)) for a in story.rows])
            for author in story.rows:
                self.written.setdefault(author, []).append(place)

    def _likeness(self, own: Shingles) -> Floats:
        """Jaccard's measure against each earlier story."""
        # Few shingles are shared, so a sieve on the low bits leaves little to look up.
        sieve = np.zeros(_SIEVE + 1, bool)
        sieve[own & _SIEVE] = True
        passed = [s.shingles.compress(sieve.take(s.shingles & _SIEVE)) for s in self.stories]
        theirs = np.concatenate([own[:0], *passed])
        owners = np.repeat(np.arange(len(passed)), [len(some) for some in passed])
        is_shared = own.take(np.searchsorted(own, theirs), mode="clip") == theirs
        shared = np.bincount(owners[is_shared], minlength=len(passed))
        sizes = np.array([len(story.shingles) for story in self.stories], np.int64)
        similarity: Floats = shared / np.maximum(sizes + len(own) - shared, 1)
        return similarity


def _extended(held: NDArray[Any]) -> NDArray[Any]:
    """An array with room for half as many rows again."""
    return np.concatenate([held, np.zeros((8 + len(held) // 2, *held.shape[1:]), held.dtype)])
