"""The targets' queries: a topic's gives its candidates, and an entity's narrows them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from citeworthy.index.queries.index import QueryIndex
from citeworthy.model.records import Document, Mention
from citeworthy.text.queries.highlighting import Highlighter
from citeworthy.text.queries.parser import parse_query
from citeworthy.text.queries.syntax import matches_empty


class TargetQueries:
    """Some queries by target id.

    A document's *hits* are the targets whose query it matches; but for a query that only excludes,
    such as `NOT fruit`, those whose query it fails. So most documents have few.
    """

    def __init__(self, queries: Mapping[str, str]) -> None:
        self.parsed = {target: parse_query(queries[target]) for target in sorted(queries)}
        self._excluding = {target for target, query in self.parsed.items() if matches_empty(query)}

    @cached_property
    def _index(self) -> QueryIndex:
        return QueryIndex(self.parsed.values())

    def hits(self, documents: Sequence[Document]) -> list[list[str]]:
        """Each document's hits, in order."""
        hits: list[list[str]] = [[] for _ in documents]
        if self.parsed:
            targets = list(self.parsed)
            indexes, queries = self._index.find(documents)
            for index, query in sorted(zip(indexes.tolist(), queries.tolist(), strict=True)):
                hits[index].append(targets[query])
        return hits

    def admits(self, target: str, hits: Container[str]) -> bool:
        """Whether a document with these hits may be a candidate for a target."""
        return target not in self.parsed or (target in hits) != (target in self._excluding)

    def mentions(
        self, document: Document, targets: Sequence[str]
    ) -> Iterator[tuple[str, list[Mention]]]:
        """Where a document has the words that each target's query looks for."""
        highlighter = Highlighter(document)
        return ((target, highlighter.mentions(self.parsed[target])) for target in targets)
