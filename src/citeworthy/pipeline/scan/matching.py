"""Which documents match which targets, worked out for many at once."""

from collections.abc import Sequence

import numpy as np

from citeworthy.index.names.matcher import Matcher
from citeworthy.index.queries.index import QueryIndex
from citeworthy.model.names import Name
from citeworthy.model.records import Document
from citeworthy.pipeline.scan.wanted import Wanted
from citeworthy.text.boundaries import Positions
from citeworthy.text.queries.parser import parse_query
from citeworthy.text.queries.syntax import matches_empty


class TargetMatcher:
    """A matcher that tells of targets, and not of each mention."""

    def __init__(self, wanted: Wanted) -> None:
        # A name that many bear is looked for once, or each match would be held for each of them.
        alike: dict[tuple[str, str], list[Name]] = {}
        for name in wanted.names:
            alike.setdefault((name.text, name.case), []).append(name)
        self._matcher = Matcher([names[0] for names in alike.values()])
        bearers = [alike[name.text, name.case] for name in self._matcher.names]
        owners = [name.target for names in bearers for name in names]
        # By the matcher's name: how many bear it, and where they end in `_ranks`.
        self._counts = np.fromiter(map(len, bearers), np.intp)
        self._ends = self._counts.cumsum()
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
        size = len(self._counts)
        found = (table.texts // 2 * size + table.names for table in self._matcher.tables(texts))
        indexes, names = np.divmod(_distinct(np.concatenate([self._ranks[:0], *found])), size)
        counts = self._counts[names]
        places = (self._ends[names] - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
        return _distinct(indexes.repeat(counts) * len(self._targets) + self._ranks[places])


def _distinct(values: Positions) -> Positions:
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]
