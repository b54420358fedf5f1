"""An index of standing queries.

Each query is filed under a few words, of which a match must have one. A batch of documents wakes
only the queries filed under its words, and those are evaluated with a bit for each document.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from citeworthy.index.names.hashing import Numbers
from citeworthy.index.queries.compiler import GATE, NEAR, PHRASE, Circuit
from citeworthy.index.queries.postings import PARTS, Phrases, Postings, part_mask, ranges
from citeworthy.index.queries.vocabulary import Vocabulary
from citeworthy.model.records import Document
from citeworthy.text.boundaries import Positions
from citeworthy.text.queries.syntax import Query

# Enough to spread the cost of each call to NumPy, and few enough for small arrays.
_DOCUMENTS_AT_ONCE, _CHARACTERS_AT_ONCE = 1_280, 2_000_000
_OCCURRENCES_AT_ONCE = 500_000


class QueryIndex:
    """Finds the documents that each query matches.

    For a query that `matches_empty`, and so nearly everything, it finds those that it excludes.
    """

    def __init__(self, queries: Iterable[Query]) -> None:
        circuit = Circuit(queries)
        words = [word for phrase, _ in circuit.phrases for word in phrase]
        self._vocabulary = Vocabulary(words)
        lengths = _array(len(phrase) for phrase, _ in circuit.phrases)
        fields = {parts: part_mask(parts) for parts in {parts for _, parts in circuit.phrases}}
        masks = _array(fields[parts] for _, parts in circuit.phrases)
        self._phrases = Phrases(lengths.cumsum() - lengths, lengths, masks, *self._codes(words))
        self._parts = [part for part in PARTS if any(part in parts for parts in fields)]
        nodes = _array(chain.from_iterable(circuit.nodes)).reshape(-1, 4)
        self._kinds, self._lefts, self._rights, self._distances = nodes.T.copy()
        self._outputs = _array(circuit.outputs)

        lows, highs = self._codes(chain.from_iterable(circuit.triggers))
        codes, triggers = ranges(lows, highs - lows)
        owners = np.arange(len(self._outputs)).repeat(_array(map(len, circuit.triggers)))
        self._filed = owners.take(triggers).take(codes.argsort())
        self._filed_counts = np.bincount(codes, minlength=self._vocabulary.size)
        self._filed_starts = self._filed_counts.cumsum() - self._filed_counts

    def find(self, documents: Sequence[Document]) -> tuple[Positions, Positions]:
        """The index of the document and of the query for each pair, in no order."""
        found = [np.zeros((2, 0), np.intp)]
        for first, last in _batches(documents) if len(self._outputs) else ():
            indexes, queries = self._find_in_batch(documents[first:last])
            found.append(np.array([indexes + first, queries]))
        indexes, queries = np.concatenate(found, axis=1)
        return indexes, queries

    def woken(self, postings: Postings) -> Positions:
        """The queries that are filed under some word of a batch. No other costs anything."""
        codes = postings.codes_present
        entries, _ = ranges(self._filed_starts.take(codes), self._filed_counts.take(codes))
        return _distinct(self._filed.take(entries))

    def _find_in_batch(self, documents: Sequence[Document]) -> tuple[Positions, Positions]:
        postings = Postings(documents, self._parts, self._vocabulary)
        queries = self.woken(postings)
        outputs = self._outputs.take(queries)
        levels = [outputs >> 1]
        while len(gates := _distinct(levels[-1][self._kinds.take(levels[-1]) == GATE])):
            levels.append(np.concatenate([self._lefts.take(gates), self._rights.take(gates)]) >> 1)
        nodes = _distinct(np.concatenate(levels))
        rows = np.empty(len(self._kinds), np.intp)
        rows[nodes] = np.arange(len(nodes))
        bits = self._inputs(postings, nodes, -(-len(documents) // 64))

        def values(signals: Positions) -> Numbers:
            found: Numbers = bits.take(rows.take(signals >> 1), axis=0)
            found[(signals & 1).nonzero()[0]] ^= ~np.uint64(0)
            return found

        for level in reversed(levels[:-1]):
            gates = level[self._kinds.take(level) == GATE]
            bits[rows.take(gates)] = values(self._lefts.take(gates)) & values(
                self._rights.take(gates)
            )
        matched, indexes = _set_bits(values(outputs))
        return indexes, queries.take(matched)

    def _inputs(self, postings: Postings, nodes: Positions, width: int) -> Numbers:
        """A row of bits for each node, filled in for those that are no gates."""
        bits = np.zeros((len(nodes), width), np.uint64)
        for kind, rows in self._groups(postings, nodes):
            chosen = nodes.take(rows)
            lefts, rights = self._lefts.take(chosen), self._rights.take(chosen)
            owners, positions = (
                postings.find(self._phrases, lefts)
                if kind == PHRASE
                else postings.near(self._phrases, lefts, rights, self._distances.take(chosen))
            )
            documents = postings.documents_at(positions)
            places = rows.take(owners) * width + (documents >> 6)
            np.bitwise_or.at(bits.ravel(), places, (1 << (documents & 63)).view(np.uint64))
        return bits

    def _groups(self, postings: Postings, nodes: Positions) -> Iterator[tuple[int, Positions]]:
        """The places of the inputs by kind, in parts, since each may occur all over a long text."""
        for kind, sides in ((PHRASE, [self._lefts]), (NEAR, [self._lefts, self._rights])):
            rows = (self._kinds.take(nodes) == kind).nonzero()[0]
            if len(rows):
                chosen = nodes.take(rows)
                work = [postings.most_occurrences(self._phrases, s.take(chosen)) for s in sides]
                parts = np.sum(work, axis=0).cumsum() // _OCCURRENCES_AT_ONCE
                for some in np.split(rows, np.diff(parts).nonzero()[0] + 1):
                    yield kind, some

    def _codes(self, words: Iterable[str]) -> tuple[Positions, Positions]:
        edges = _array(chain.from_iterable(map(self._vocabulary.ranges.__getitem__, words)))
        return edges[::2].copy(), edges[1::2].copy()


def _array(numbers: Iterable[int]) -> Positions:
    return np.fromiter(numbers, np.intp)


def _distinct(numbers: Positions) -> Positions:
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _set_bits(bits: Numbers) -> tuple[Positions, Positions]:
    """The row and the column of each bit that is set."""
    places = (bits.ravel() != 0).nonzero()[0]
    octets = bits.take(places).astype("<u8").view(np.uint8)
    found = np.unpackbits(octets, bitorder="little").view(np.bool_).nonzero()[0]
    return np.divmod(places.take(found >> 6) * 64 + (found & 63), 64 * bits.shape[1])


def _batches(documents: Sequence[Document]) -> Iterator[tuple[int, int]]:
    sizes = _array(len(document.text) for document in documents).cumsum()
    first = 0
    while first < len(documents):
        last = int(sizes.searchsorted(sizes[first] + _CHARACTERS_AT_ONCE))
        last = min(last, first + _DOCUMENTS_AT_ONCE)
        yield first, last
        first = last
