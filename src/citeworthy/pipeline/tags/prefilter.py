"""A cheap test of whether an untagged post is worth recovering tags for."""

from collections import Counter
from functools import cached_property

import numpy as np

from citeworthy.candidates.tags.index import PostIndex
from citeworthy.candidates.tags.posts import Post
from citeworthy.store.state import State

_KEY = "tag cues"
_MOST_CUES = 10_000
_POSTS_READ = 20
_FEWEST_POSTS = 2
_CUES_NEEDED = 2


class Prefilter:
    """The terms that have lately gone with a target's own tags more often than not."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._changed = False

    @cached_property
    def _targets(self) -> dict[int, str]:
        return self._state.get(_KEY, dict[int, str]) or {}

    def __bool__(self) -> bool:
        return bool(self._targets)

    def learn(self, index: PostIndex, post: Post, tags: list[str], target: str) -> None:
        """Note the telling terms of an indexed post that bears some of a target's own tags."""
        found = index.postings.find(post.terms, len(index), _POSTS_READ)
        which, used = index.uses(found.posts)
        is_own = np.isin(used, [index.tag_numbers[tag] for tag in tags])
        bearing = np.bincount(found.terms[np.unique(which[is_own])], minlength=len(post.terms))
        read = np.minimum(found.frequencies, _POSTS_READ)
        for term in post.terms[(bearing >= _FEWEST_POSTS) & (2 * bearing > read)].tolist():
            self._targets.pop(term, None)
            self._targets[term] = target
            self._changed = True
        while len(self._targets) > _MOST_CUES:
            del self._targets[next(iter(self._targets))]

    def targets(self, post: Post) -> set[str]:
        """The targets that several of a post's terms point to."""
        pointed = Counter(filter(None, map(self._targets.get, post.terms.tolist())))
        return {target for target, count in pointed.items() if count >= _CUES_NEEDED}

    def save(self) -> None:
        """Write them to the store, if they have changed."""
        if self._changed:
            self._state.put(_KEY, self._targets)
            self._changed = False
