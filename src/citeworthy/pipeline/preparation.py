"""The work that rests on a document's text and the targets alone: matches, terms and some features.

It needs neither the store nor the history, so it can be done ahead, outside the write lock and in
another process.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from citeworthy.candidates.entities.finder import CandidateFinder
from citeworthy.candidates.entities.resemblance import ComparedAhead
from citeworthy.candidates.entities.vectors import with_names
from citeworthy.candidates.pairs import BY_QUERY, Arrival
from citeworthy.candidates.queries import TargetQueries
from citeworthy.candidates.stories.articles import is_article
from citeworthy.model.records import Document, Mention, Target, Tie
from citeworthy.pipeline.comparing_ahead import AheadComparer
from citeworthy.ranking.features import text_features
from citeworthy.text.analyser import Analysis, analyse


class Prepared(Struct, array_like=True, gc=False):
    """The fields of an `Arrival` that can be worked out ahead."""

    candidates: dict[str, list[Mention]]
    ties: dict[str, list[Tie]]
    query_hits: list[str]
    analysis: Analysis
    fingerprints: list[int]
    text_features: dict[str, bytes]
    compared: ComparedAhead | None = None

    def fill(self, arrival: Arrival) -> None:
        """Give them to the document's arrival."""
        arrival.candidates, arrival.ties = self.candidates, self.ties
        arrival.query_hits = set(self.query_hits) if self.query_hits else ()
        arrival.analysis, arrival.fingerprints = self.analysis, self.fingerprints
        arrival.text_features, arrival.compared_ahead = self.text_features, self.compared


class Preparer:
    """Prepares documents for one list of targets."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self.targets = list(targets)
        self._starts = sorted(target.time.timestamp() for target in self.targets if target.time)
        self._ahead: dict[str, tuple[Document, Prepared]] = {}

    @cached_property
    def finder(self) -> CandidateFinder:
        """What finds the targets' names."""
        return CandidateFinder(self.targets)

    @cached_property
    def queries(self) -> TargetQueries:
        """The targets' queries."""
        return TargetQueries({target.id: target.query for target in self.targets if target.query})

    def match(self, arrivals: Sequence[Arrival]) -> None:
        """Find each arrival's candidates by name, author and query."""
        documents, times = [a.document for a in arrivals], [a.time for a in arrivals]
        found = self.finder.grounds(documents, times), self.queries.hits(documents)
        for arrival, grounds, hits in zip(arrivals, *found, strict=True):
            arrival.candidates, arrival.ties = grounds
            if hits:
                arrival.query_hits = set(hits)
                topics = [hit for hit in hits if self._is_topic_at(hit, arrival.time)]
                for topic, mentions in self.queries.mentions(arrival.document, topics):
                    arrival.candidates[topic], arrival.ties[topic] = mentions, [BY_QUERY]

    def ahead(
        self, documents: Sequence[Document], comparer: AheadComparer | None = None
    ) -> list[Prepared]:
        """Prepare documents that have not arrived yet, as if each would arrive on its date."""
        arrivals = [Arrival(0, document.time.timestamp(), document) for document in documents]
        self._prepare(arrivals)
        compared = comparer.compare(arrivals) if comparer else [None] * len(arrivals)
        return [
            Prepared(
                a.candidates,
                a.ties,
                sorted(a.query_hits),
                a.analysis,
                _fingerprints(a),
                a.text_features,
                each,
            )
            for a, each in zip(arrivals, compared, strict=True)
        ]

    def expect(self, documents: Sequence[Document], prepared: Sequence[Prepared]) -> None:
        """Keep what `ahead` gave for the next batch, in place of any that is left."""
        self._ahead = {each[0].id: each for each in zip(documents, prepared, strict=True)}

    def fill(self, arrivals: Sequence[Arrival]) -> None:
        """Give each arrival what was prepared ahead if that still holds, or else prepare it now."""
        rest = []
        for arrival in arrivals:
            document, prepared = self._ahead.pop(arrival.document.id, (None, None))
            if prepared and document == arrival.document and self._meets_same_targets(arrival):
                prepared.fill(arrival)
            else:
                rest.append(arrival)
        if rest:
            self._prepare(rest)

    def _meets_same_targets(self, arrival: Arrival) -> bool:
        """Whether no target begins between a document's date and its arrival."""
        date = arrival.document.time.timestamp()
        return bisect_right(self._starts, date) == bisect_right(self._starts, arrival.time)

    def _is_topic_at(self, id: str, time: float) -> bool:
        target = self.finder.targets[id]
        return target.kind == "topic" and not (target.time and target.time.timestamp() > time)

    def _prepare(self, arrivals: Sequence[Arrival]) -> None:
        self.match(arrivals)
        for arrival, analysis in zip(arrivals, analyse(a.document for a in arrivals), strict=True):
            arrival.analysis = with_names(analysis, arrival.candidates, self.finder.targets)
        for arrival, rows in zip(arrivals, text_features(arrivals), strict=True):
            arrival.text_features = rows


def _fingerprints(arrival: Arrival) -> list[int]:
    return arrival.fingerprints if is_article(arrival.document) else []
