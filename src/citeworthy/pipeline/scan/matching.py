"""Which documents match which targets, worked out for many at once."""

from collections.abc import Sequence

import numpy as np

from citeworthy.index.names.matcher import Matcher
from citeworthy.index.queries.index import QueryIndex
from citeworthy.model.records import Document
from citeworthy.pipeline.scan.wanted import Wanted
from citeworthy.text.boundaries import Positions
from citeworthy.text.queries.parser import parse_query
from citeworthy.text.queries.syntax import matches_empty


class TargetMatcher:
    """A matcher that tells of targets, and not of each mention."""

    def __init__(self, wanted: Wanted) -> None:
        self._matcher = Matcher(wanted.names)
        owners = [name.target for name in self._matcher.names]
        self._targets = np.array(sorted({*owners, *wanted.queries}), object)
        ranks = {target: rank for rank, target in enumerate(self._targets)}
        self._ranks = np.array([ranks[target] for target in owners], np.intp)
        queries = list(map(parse_query, wanted.queries.values()))
        self._index = QueryIndex(queries)
        self._query_ranks = np.array([ranks[target] for target in wanted.queries], np.intp)
        # By rank: whether a pair needs a name, and whether it needs the index to find it.
        self._needs_name, self._needs_hit = np.zeros((2, len(ranks)), np.bool_)
        self._needs_name[self._ranks] = True
        self._needs_hit[self._query_ranks] = [not matches_empty(query) for query in queries]

    def pairs(self, documents: Sequence[Document]) -> tuple[list[int], list[str]]:
        """The index of a document and the id of a target for each pair, sorted by both."""
        size = len(self._targets)
        pairs = self._named(documents)
        if len(self._query_ranks):
            indexes, queries = self._index.find(documents)
            hits = indexes * size + self._query_ranks[queries]
            narrowed = pairs[np.isin(pairs, hits) == self._needs_hit[pairs % size]]
            pairs = np.sort(np.concatenate([narrowed, hits[~self._needs_name[hits % size]]]))
        indexes, ranks = np.divmod(pairs, size)
        return indexes.tolist(), self._targets[ranks].tolist()

    def _named(self, documents: Sequence[Document]) -> Positions:
        texts = [text for document in documents for text in (document.title, document.text)]
        found = (
            table.texts // 2 * len(self._targets) + self._ranks[table.names]
            for table in self._matcher.tables(texts)
        )
        pairs = np.sort(np.concatenate([self._ranks[:0], *found]))
        return pairs[np.diff(pairs, prepend=-1) > 0]
