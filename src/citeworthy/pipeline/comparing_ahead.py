"""Comparing documents with the entities in the worker, before the engine gets to them.

Until a document is judged for some entity, a comparison rests only on the targets and on the IDF,
which the worker can count for itself. Each result names its basis, and the engine compares again
if its own is another.
"""

from collections.abc import Iterable, Sequence
from math import inf

from citeworthy.candidates.entities.nearest import NearestEntities
from citeworthy.candidates.entities.resemblance import ComparedAhead
from citeworthy.candidates.entities.similarity import EntitySimilarity
from citeworthy.candidates.pairs import Arrival
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import Target
from citeworthy.model.storage import Entries
from citeworthy.ranking.statistics.history import History


class AheadComparer:
    """The engine's two observers of entities, on a copy of the IDF's entries in the history."""

    def __init__(self, targets: Sequence[Target], idf: Entries) -> None:
        storage = _InMemory(idf)
        self._stream = History(storage, -inf)
        self._similarity = EntitySimilarity(storage, self._stream, Watchlist(_Listed(targets)))
        self._nearest = NearestEntities(storage, self._stream, self._similarity)

    def compare(self, arrivals: Sequence[Arrival]) -> list[ComparedAhead | None]:
        """Take in the stream's next documents."""
        compared = []
        self._similarity.preview(arrivals)
        for arrival in arrivals:
            self._stream.now = max(self._stream.now, arrival.time)
            compared.append(self._nearest.compare_ahead(arrival))
            self._similarity.see(arrival, ())
        return compared


class _InMemory:
    def __init__(self, entries: Entries) -> None:
        self._entries = entries

    def is_empty(self, table: str) -> bool:
        return not self._entries.get(table)

    def load(self, table: str, key: str) -> tuple[float, bytes] | None:
        return self._entries.get(table, {}).get(key)

    def save(self, table: str, entries: Iterable[tuple[str, float, bytes]]) -> None:
        self._entries.setdefault(table, {}).update({key: (end, data) for key, end, data in entries})


class _Listed:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets = {target.id: target for target in targets}

    def get(self, target: str) -> Target | None:
        return self._targets.get(target)

    def watched(self, *, formed: bool | None = None) -> list[Target]:
        return [t for t in self._targets.values() if formed in (None, t.formed)]

    def put(self, target: Target) -> None:
        self._targets[target.id] = target
