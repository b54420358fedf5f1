"""scikit-learn's random forests as plain arrays: saved without pickle, and quick on a few rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from citeworthy.ranking.examples import Floats
from citeworthy.ranking.features import Matrix

_NODE = np.dtype(
    [("feature", "<i4"), ("threshold", "<f8"), ("left", "<i4"), ("right", "<i4"), ("gap", "<i4")]
)


class Forest(Struct, dict=True):
    """All the trees' nodes in one array. A missing value goes to `gap`; a leaf, to itself."""

    classes: list[int]
    roots: list[int]
    nodes: bytes
    shares: bytes

    @classmethod
    def of(cls, fitted: RandomForestClassifier) -> "Forest":
        """The forest that answers as `fitted` does. Its classes must be whole numbers."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]]).tolist()
        nodes = np.concatenate([_nodes(*each) for each in zip(trees, roots, strict=True)])
        shares = np.concatenate([tree.value[:, 0] for tree in trees]).astype("<f4")
        return cls([int(c) for c in fitted.classes_], roots, nodes.tobytes(), shares.tobytes())

    def probabilities(self, rows: Matrix, classes: Sequence[int]) -> Floats:
        """Each row's probability of each of `classes`: 0 for one that training never saw."""
        feature, threshold, left, right, gap = self._columns
        at = np.tile(self.roots, len(rows))
        offsets = np.repeat(np.arange(len(rows)) * rows.shape[1], len(self.roots))
        cells, moving = rows.ravel(), np.arange(len(at))
        while len(moving):
            node = at[moving]
            values = cells[offsets[moving] + feature[node]]
            child = np.where(values <= threshold[node], left[node], right[node])
            at[moving] = child = np.where(np.isnan(values), gap[node], child)
            moving = moving[child != node]
        shares = np.frombuffer(self.shares, "<f4").reshape(-1, len(self.classes))
        means = shares[at.reshape(len(rows), len(self.roots))].mean(axis=1, dtype=np.float64)
        padded = np.column_stack([means, np.zeros(len(rows))])
        return padded[:, [self.classes.index(c) if c in self.classes else -1 for c in classes]]

    @cached_property
    def _columns(self) -> list[NDArray[Any]]:
        nodes = np.frombuffer(self.nodes, _NODE)
        return [np.ascontiguousarray(nodes[name]) for name in _NODE.names or ()]


def _nodes(tree: Any, root: int) -> NDArray[Any]:
    nodes = np.empty(tree.node_count, _NODE)
    is_leaf, itself = tree.children_left < 0, np.arange(tree.node_count)
    nodes["feature"], nodes["threshold"] = np.maximum(tree.feature, 0), tree.threshold
    nodes["left"] = root + np.where(is_leaf, itself, tree.children_left)
    nodes["right"] = root + np.where(is_leaf, itself, tree.children_right)
    nodes["gap"] = np.where(tree.missing_go_to_left, nodes["left"], nodes["right"])
    return nodes
