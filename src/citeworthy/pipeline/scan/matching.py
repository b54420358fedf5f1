"""Which documents name which targets, worked out for many at once."""

from collections.abc import Iterable, Sequence

import numpy as np

from citeworthy.index.names.matcher import Matcher
from citeworthy.model.names import Name
from citeworthy.model.records import Document


class TargetMatcher:
    """A matcher that tells of targets, and not of each mention."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._matcher = Matcher(names)
        owners = [name.target for name in self._matcher.names]
        self._targets = np.array(sorted(dict.fromkeys(owners)), object)
        ranks = {target: rank for rank, target in enumerate(self._targets)}
        self._ranks = np.array([ranks[target] for target in owners], np.intp)

    def pairs(self, documents: Sequence[Document]) -> tuple[list[int], list[str]]:
        """The index of a document and the id of a target for each pair, sorted by both."""
        texts = [text for document in documents for text in (document.title, document.text)]
        found = (
            table.texts // 2 * len(self._targets) + self._ranks[table.names]
            for table in self._matcher.tables(texts)
        )
        pairs = np.sort(np.concatenate([self._ranks[:0], *found]))
        indexes, ranks = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(self._targets))
        return indexes.tolist(), self._targets[ranks].tolist()
