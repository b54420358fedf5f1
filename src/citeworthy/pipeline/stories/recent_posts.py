"""The terms of the latest posts, so that a story that forms can find those just before it."""

import numpy as np

from citeworthy.candidates.pairs import Arrival
from citeworthy.model.records import is_post
from citeworthy.store.stories import StoredStories
from citeworthy.text.analyser import analyse
from citeworthy.text.tokens import Hashes

_DOCUMENTS_BACK = 5_000


class RecentPosts:
    """A cache of what the store holds. It is filled when a story first forms."""

    def __init__(self, stored: StoredStories) -> None:
        self._stored = stored
        self._terms: dict[int, Hashes] | None = None

    def add(self, post: Arrival) -> None:
        """Note a post that has just arrived."""
        if self._terms is not None:
            self._terms[post.number] = post.analysis.opening.terms
            if len(self._terms) > 2 * _DOCUMENTS_BACK:
                self._terms = None

    def clear(self) -> None:
        """Read the posts again when they are next needed, since one has changed."""
        self._terms = None

    def sharing(self, terms: Hashes, fewest: int, before: int) -> list[int]:
        """The numbers of the posts shortly before a document that have so many of these terms."""
        oldest = before - _DOCUMENTS_BACK
        if self._terms is None:
            self._terms = self._load(oldest, before)
        self._terms = {number: each for number, each in self._terms.items() if number >= oldest}
        if not self._terms:
            return []
        owners = np.repeat(list(self._terms), [len(each) for each in self._terms.values()])
        is_shared = np.isin(np.concatenate(list(self._terms.values())), terms)
        numbers, counts = np.unique(owners[is_shared], return_counts=True)
        return [int(number) for number in numbers[counts >= fewest]]

    def _load(self, oldest: int, before: int) -> dict[int, Hashes]:
        kept = self._stored.strangers("", list(range(max(oldest, 0), before)))
        posts = {number: document for number, _, document in kept if is_post(document)}
        analyses = analyse(list(posts.values()))
        return {n: each.opening.terms for n, each in zip(posts, analyses, strict=True)}
