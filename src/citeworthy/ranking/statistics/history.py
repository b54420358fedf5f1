"""The point-in-time history: `see` takes in documents, and `learn` labels."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.threads import Post, Thread, thread_of
from citeworthy.index.idf import DocumentFrequencies
from citeworthy.index.tables import FOR_EACH_TARGET, Table
from citeworthy.index.tallies import Record, Tally
from citeworthy.model.records import Document
from citeworthy.model.storage import TALLIES, WORDS_CITED, KeyValueStore
from citeworthy.ranking.online_regression import OnlineLogisticRegression
from citeworthy.ranking.statistics.activity import Activity
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Weights

CITATIONS_TO_COUNT_MARKS = 4.5
"""Five, allowing for the fading of the count."""
_ALONE = Post()


class History(Observer):
    """What was known at `now`, the stream's clock."""

    def __init__(self, storage: KeyValueStore, now: float) -> None:
        self.now = now
        self._targets = Table(storage, "targets", Activity, keep_days=730, cached=FOR_EACH_TARGET)
        self._authors = Table(storage, "authors", Activity, keep_days=730)
        self._threads = Table(storage, "threads", Thread, keep_days=365)
        self._posts = Table(storage, "posts", Post, keep_days=365)
        self._tallies = Table(storage, TALLIES, Tally, keep_days=1_500, cached=FOR_EACH_TARGET)
        self.words_seen = DocumentFrequencies(storage, "words seen")
        self._wording = OnlineLogisticRegression(storage, WORDS_CITED, "any target", step=0.3)
        self._weighted: tuple[Hashes, Weights, int] | None = None

    def place(self, arrival: Arrival) -> None:
        """Note a document's place in its conversation. Every document comes here, graded or not."""
        document = arrival.document
        if thread := thread_of(document):
            parent = self.post(document.reply_to) if document.reply_to else _ALONE
            post = self._threads.edit(thread, self.now).add(document, self.now, parent)
            self._posts.put(document.id, post, self.now)

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Count a document, after its candidates have been described."""
        if not pairs:
            return
        for pair in pairs:
            self._count_for_target(pair)
        self.words_seen.add(arrival.analysis.hashes)
        if author := arrival.document.author:
            self._authors.put(author, self.author(author).plus_one(self.now), self.now)

    def begin_rematch(self, targets: Sequence[str], documents: int) -> None:
        """Start the targets' activity again."""
        for target in targets:
            self._targets.put(target, Activity(), self.now)

    def see_again(self, arrival: Arrival, pairs: Sequence[Pair], *, is_first: bool) -> None:
        """Count a kept document for the targets that have changed."""
        for pair in pairs:
            self._count_for_target(pair)
        if is_first:
            self.words_seen.add(arrival.analysis.hashes)

    def _count_for_target(self, pair: Pair) -> None:
        if not pair.mentions and not pair.is_member:
            return
        counted = self.target(pair.target).plus_one(pair.arrival.time, named=pair.is_named)
        self._targets.put(pair.target, counted, self.now)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in a label. `before` is the label that it corrects, if any."""
        if before is None and not self.counts(pair):
            return
        usual = self.record(pair).usual_rate
        odds = usual / (1 - usual)
        # A document may resemble dozens of entities, and must not count as that many misses.
        if pair.mentions or pair.is_member:
            self._wording.learn(*self.words(pair), odds, hit)
        for key in filter(None, self._keys(pair)):
            self._tallies.edit(key, self.now).add(pair.arrival.number, hit, before)

    def counts(self, pair: Pair) -> bool:
        """Whether a label bears on what is worth citing.

        A `garbage` mark does so only beside the same target's citations. Without them it would
        lower all that the target's documents have in common, starting with the name.
        """
        if pair.grade != "garbage" or pair.is_member:
            return True
        return self.record(pair).target.cited >= CITATIONS_TO_COUNT_MARKS

    def target(self, target: str) -> Activity:
        """A target's activity as of its last document."""
        return self._targets.get(target, self.now)

    def author(self, author: str) -> Activity:
        """An author's activity as of their last candidate."""
        return self._authors.get(author, self.now)

    def post(self, document: str) -> Post:
        """The place that a document had in its conversation."""
        return self._posts.get(document, self.now)

    def place_of(self, document: Document) -> Post:
        """The same for a document at hand, which may be in none."""
        return self.post(document.id) if thread_of(document) else _ALONE

    def record(self, pair: Pair) -> Record:
        """What has been judged that bears on a pair."""
        if self._tallies.is_empty:
            document = pair.document
            return _blank(bool(document.author), bool(document.source), bool(thread_of(document)))
        get, now = self._tallies.get, self.now
        sort, target, match, author, authors_sort, source, thread = self._keys(pair)
        return Record(
            get(sort, now),
            get(target, now),
            get(match, now),
            get(author, now) if author else None,
            get(authors_sort, now) if author else None,
            get(source, now) if source else None,
            get(thread, now) if thread else None,
        )

    def wording_logit(self, pair: Pair) -> float:
        """How much the words are like those cited for any target, in log-odds."""
        return 0.0 if self._wording.is_blank else self._wording.logit(*self.words(pair))

    def words(self, pair: Pair) -> tuple[Hashes, Weights]:
        """A document's words with their weights, worked out once for all its targets."""
        hashes, seen = pair.arrival.analysis.hashes, self.words_seen.additions
        if self._weighted is None or self._weighted[0] is not hashes or self._weighted[2] != seen:
            self._weighted = (hashes, self.weighted(hashes), seen)
        return self._weighted[:2]

    def weighted(self, hashes: Hashes) -> Weights:
        """A weight for each word by its IDF, at a length of 1."""
        idf = self.words_seen.idf(hashes) + np.float32(0.1)
        weights: Weights = idf / np.sqrt((idf * idf).sum() or np.float32(1))
        return weights

    def save(self) -> None:
        """Write what has changed to the store."""
        for table in (self._targets, self._authors, self._threads, self._posts, self._tallies):
            table.save()
        for words in (self.words_seen, self._wording):
            words.save()

    def _sort(self, pair: Pair) -> str:
        if not pair.is_named:
            # Citing a document that never matched says nothing about the worth of a bare surname.
            return "guess" if pair.mentions else "tied" if pair.ties else "unmatched"
        is_reply = pair.document.reply_to or self.place_of(pair.document).position > 0
        return "reply" if is_reply else "opening"

    def _keys(self, pair: Pair) -> tuple[str, ...]:
        """Those of a `Record`'s tallies, with "" for a field that the document lacks."""
        document, target, sort = pair.document, pair.target, self._sort(pair)
        author, source, thread = document.author, document.source, thread_of(document)
        return (
            f"sort\n{sort}",
            f"target\n{target}",
            f"match\n{sort}\n{target}",
            author and f"author\n{author}",
            author and f"author's sort\n{sort}\n{author}",
            source and f"source\n{sort}\n{source}",
            thread and f"thread\n{target}\n{thread}",
        )


@cache
def _blank(*has: bool) -> Record:
    """The record before any label, of a document with or without author, source and thread."""
    author, source, thread = (Tally() if each else None for each in has)
    return Record(Tally(), Tally(), Tally(), author, author, source, thread)
