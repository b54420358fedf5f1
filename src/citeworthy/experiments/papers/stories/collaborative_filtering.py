"""Model A's features together with those of collaborative filtering."""

from math import inf

import msgspec
import numpy as np
from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.stories.confidence import Confidence
from citeworthy.experiments.papers.stories.model_a import BORROWED, NAMES, ModelA
from citeworthy.experiments.papers.stories.neighbours import Cluster, Limit, shared_features
from citeworthy.experiments.papers.stories.user_story_matrix import SavedStory, UserStoryMatrix
from citeworthy.model.storage import KeyValueStore
from citeworthy.ranking.examples import Floats
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.statistics import Statistics

_STORIES, _ORDER = "matrix", "matrix order"
_BORROWED_COLUMNS = [NAMES.index(name) for name in BORROWED]


class Grid(Struct, frozen=True):
    """The settings to work out: B's `k`, every pair of C's `k` and `l`, and the hybrid's pairs."""

    b: tuple[Limit, ...] = ()
    c_stories: tuple[Limit, ...] = ()
    c_neighbours: tuple[Limit, ...] = ()
    hybrid: tuple[tuple[Limit, Limit], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The features that these add to Model A's."""
        groups = [names_b(k) for k in self.b]
        groups += [names_c(k, limit) for k in self.c_stories for limit in self.c_neighbours]
        groups += [names_hybrid(*pair) for pair in self.hybrid]
        return tuple(name for group in groups for name in group)

    def values(self, matrix: UserStoryMatrix, story: str, author: str) -> Floats:
        """Those features, for an author whose post the matrix has just counted."""
        ks = {*self.b, *(k for k, _ in self.hybrid)}
        clusters = {k: Cluster(matrix, story, author, k) for k in ks}
        groups = [np.array([clusters[k].predicted_score() for k in self.b])]
        if self.c_stories:
            groups.append(shared_features(matrix, story, author, self.c_stories, self.c_neighbours))
        groups += [clusters[k].borrowed_features([limit]) for k, limit in self.hybrid]
        return np.concatenate(groups, axis=None)


def names_b(k: Limit) -> tuple[str, ...]:
    """The feature that Model B adds."""
    return (f"cf(k={k})",)


def names_c(k: Limit, limit: Limit) -> tuple[str, ...]:
    """The features that Model C adds."""
    return tuple(f"cf_{name}(k={k},l={limit})" for name in BORROWED)


def names_hybrid(k: Limit, limit: Limit) -> tuple[str, ...]:
    """The features that the hybrid adds."""
    return tuple(f"hybrid_{name}(k={k},l={limit})" for name in BORROWED)


class CollaborativeFiltering(ModelA):
    """Models B and C and the hybrid. For a post with no author, what they add is missing."""

    def __init__(
        self, storage: KeyValueStore, statistics: Statistics, grid: Grid, trees: int
    ) -> None:
        super().__init__(storage, statistics)
        self.names = NAMES + grid.names
        self._storage, self._grid = storage, grid
        self._confidence = (
            Confidence(storage, self._history, trees) if grid.b or grid.hybrid else None
        )
        self._borrowed = _BORROWED_COLUMNS if grid.c_stories or grid.hybrid else []
        order = storage.load(_ORDER, "")
        self._order = msgspec.msgpack.decode(order[1], type=list[str]) if order else []
        saved = filter(None, (storage.load(_STORIES, story) for story in self._order))
        stories = (msgspec.msgpack.decode(entry, type=SavedStory) for _, entry in saved)
        self._matrix = UserStoryMatrix(len(self._borrowed), stories)
        self._changed: set[str] = set()

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        story, author = evidence.target.id, evidence.document.author
        row = np.full(len(self.names), np.nan, np.float32)
        row[: len(NAMES)] = own = super().describe(evidence)
        score = self._confidence.of(evidence.pair, own) if self._confidence else 0.0
        if story not in self._matrix.places:
            self._matrix.open(story, self.text_of(evidence.target, evidence.document).shingles)
        self._changed.add(story)
        if author:
            self._matrix.add(story, author, score, own[self._borrowed])
            row[len(NAMES) :] = self._grid.values(self._matrix, story, author)
        return row

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in an outcome."""
        super().learn(pair, hit, before)
        if self._confidence:
            self._confidence.learn(pair, hit)

    def save(self) -> None:
        """Write what has changed to the store."""
        super().save()
        if self._confidence:
            self._confidence.save()
        matrix, encode = self._matrix, msgspec.msgpack.encode
        changed = sorted(self._changed & matrix.places.keys())
        self._storage.save(_STORIES, ((s, inf, encode(matrix.story(s).dump())) for s in changed))
        self._changed.clear()
        if self._order != list(matrix.places):
            self._storage.save(
                _STORIES, ((s, -inf, b"") for s in self._order if s not in matrix.places)
            )
            self._order = list(matrix.places)
            self._storage.save(_ORDER, [("", inf, encode(self._order))])
