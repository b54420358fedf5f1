"""Ties documents to the topics that they are on, and keeps what each topic learns."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import cache, cached_property
from heapq import nlargest
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeworthy.candidates.observer import Observer, StreamState
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.topics.feedback import (
    BestMatches,
    Judged,
    Sample,
    main_terms,
    related_terms,
    usable_matches,
)
from citeworthy.candidates.topics.words import (
    WordMatch,
    given_texts,
    match_words,
    name_terms,
    query_terms,
)
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.index.idf import DocumentFrequencies
from citeworthy.index.tables import Table
from citeworthy.model.records import Mention, Target, Tie
from citeworthy.model.storage import EXEMPLARS, KeyValueStore
from citeworthy.text.analyser import Analysis, terms_of
from citeworthy.text.languages import ENGLISH
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import SparseVector, Terms, Weights

_RELATED_WEIGHT = 1.5
# Faint matches below a topic's bar are hidden, and may come up once the topic has learned more.
_LEAST_SCORE, _MOST_FAINT = 0.02, 8
_LEAST_FOR_FEEDBACK = 0.08
# What a name of stop words alone scores where it stands as a phrase.
_PHRASE = WordMatch(0.3, 1.0, 0.0)
# Added to each term's share of the stream, so that a very rare one is not taken for a key term.
_SHARE_FLOOR = 0.003
_IDF_GROWTH = 1.25


class TopicMatch(NamedTuple):
    """How a document matches a topic's own `words`, and its cosine with the `related` terms."""

    words: WordMatch
    related: float
    bar: float

    @property
    def score(self) -> float:
        """From 0 to about 2."""
        return self.words.score + _RELATED_WEIGHT * self.related


class _Model(NamedTuple):
    """`related_for` gives the related terms by which the document with a number is scored."""

    related: Terms
    bar: float
    related_for: Callable[[int], Terms]


class _Document(NamedTuple):
    """The document at hand: its vector in both forms, and how it matched each topic's words."""

    arrival: Arrival
    vector: SparseVector
    terms: Terms
    words: dict[str, WordMatch]


class TopicMatcher(Observer):
    """With no topic watched it does nothing.

    A topic's model depends only on its stored samples and on a snapshot of the document
    frequencies, so it is the same after a restart.
    """

    def __init__(self, storage: KeyValueStore, stream: StreamState, watchlist: Watchlist) -> None:
        self._stream = stream
        self._watchlist = watchlist
        self._running = DocumentFrequencies(storage, "topic terms seen")
        self._held = DocumentFrequencies(storage, "topic terms held")
        self._best = Table(storage, "topic matches", BestMatches, keep_days=inf)
        self._judged = Table(storage, EXEMPLARS, Judged, keep_days=inf)
        self._models: dict[str, _Model] = {}
        self._by_related: dict[int, dict[str, float]] = defaultdict(dict)
        self._by_name: dict[str, dict[int, list[str]]] = {}
        self._latest: _Document | None = None
        self._asked: tuple[Pair, _Model, TopicMatch] | None = None
        self._counts_revisited = False

    @cached_property
    def topics(self) -> dict[str, Target]:
        """The watched topics by id."""
        return {id: each for id, each in self._watchlist.given.items() if each.kind == "topic"}

    @cached_property
    def _without_query(self) -> dict[str, Target]:
        """The topics whose candidates are found here. Any other has those of its query."""
        return {id: topic for id, topic in self.topics.items() if not topic.query}

    def vector(self, arrival: Arrival) -> SparseVector:
        """A document's TF-IDF vector."""
        return self._document(arrival).vector

    def match(self, pair: Pair) -> TopicMatch:
        """How a document matches a topic as that stands now."""
        model, terms = self._model(pair.target), self._document(pair.arrival).terms
        # Several features ask in a row.
        if self._asked is None or self._asked[0] is not pair or self._asked[1] is not model:
            weights = model.related_for(pair.arrival.number)
            related = sum(weight * terms[t] for t, weight in weights.items() if t in terms)
            words = self._words(pair.target, pair.arrival, pair.mentions)
            self._asked = (pair, model, TopicMatch(words, related, model.bar))
        return self._asked[2]

    def related(self, topic: str) -> Terms:
        """A topic's related terms, best first."""
        return self._model(topic).related

    def samples(self, topic: str) -> tuple[list[Sample], list[Sample]]:
        """The best matches and the citations that a topic learns from."""
        judged = self._judged_for(topic)
        return usable_matches(self._best.get(topic, self._stream.now), judged), judged.cited

    def place(self, arrival: Arrival) -> None:
        """Tie a document to each topic that it comes near enough."""
        if self._without_query and not arrival.document.repost_of:
            self._tie(arrival, self.topics)

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Keep a document if it is among a topic's best matches, and count its terms."""
        if self.topics and not arrival.document.repost_of:
            self.see_again(arrival, pairs, is_first=True)
            self._count(arrival)

    def begin_rematch(self, targets: Sequence[str], documents: int) -> None:
        """Let the topics that have changed find their best matches again."""
        changed = [target for target in targets if target in self.topics]
        self._counts_revisited = bool(changed) and not self._running.documents
        for topic in changed:
            self._best.put(topic, BestMatches(), self._stream.now)
            self._drop_model(topic)

    def revisit(self, arrival: Arrival, targets: Container[str]) -> None:
        """Tie a kept document to the topics that have changed."""
        if not arrival.document.repost_of and any(topic in targets for topic in self.topics):
            if self._counts_revisited:
                self._count(arrival)
            self._tie(arrival, targets)

    def see_again(self, arrival: Arrival, pairs: Sequence[Pair], *, is_first: bool) -> None:
        """Keep a document if it is among a topic's best matches."""
        now = self._stream.now
        for pair in () if arrival.document.no_learning else pairs:
            if pair.target not in self.topics:
                continue
            score = self._words(pair.target, arrival, pair.mentions).score
            best = self._best.get(pair.target, now)
            if score >= _LEAST_FOR_FEEDBACK and best.has_room_for(arrival.time, score):
                best.add(Sample.of(arrival, score, self.vector(arrival)))
                self._best.put(pair.target, best, now)
                self._drop_model(pair.target)

    def learn_grade(self, pair: Pair) -> None:
        """Learn related terms from a citation, and none from a document that is off topic."""
        if pair.target not in self.topics:
            return
        arrival, cited = pair.arrival, None
        if pair.grade in ("useful", "vital"):
            cited = Sample.of(arrival, self.match(pair).score, self.vector(arrival))
        judged = self._judged.edit(f"topic\n{pair.target}", self._stream.now)
        judged.add(arrival.number, cited, is_rejected=pair.grade == "garbage")
        self._drop_model(pair.target)

    def forget(self, arrival: Arrival) -> None:
        """Take a deleted document out of the best matches."""
        for topic in self.topics:
            kept = self._best.get(topic, self._stream.now).kept
            others = [each for each in kept if each.document != arrival.number]
            if len(others) < len(kept):
                self._best.put(topic, BestMatches(others), self._stream.now)
                self._drop_model(topic)

    def save(self) -> None:
        """Write what has changed to the store."""
        for part in (self._running, self._held, self._best, self._judged):
            part.save()

    def _tie(self, arrival: Arrival, among: Container[str]) -> None:
        if not self._without_query.keys() <= self._models.keys():
            for topic in self._without_query:
                self._model(topic)
        by_name = self._name_index(arrival.analysis.language)
        related: dict[str, float] = defaultdict(float)
        named = set(arrival.candidates.keys() & self._without_query.keys())
        for term, weight in self._document(arrival).terms.items():
            named.update(by_name.get(term, ()))
            for topic, own_weight in self._by_related.get(term, {}).items():
                related[topic] += weight * own_weight
        faint = []
        for topic in sorted(named | related.keys()):
            if topic not in among or not self._watchlist.exists(topic, arrival.time):
                continue
            mentions = arrival.candidates.get(topic, ())
            words = self._words(topic, arrival, mentions) if topic in named else WordMatch()
            match = TopicMatch(words, related[topic], self._models[topic].bar)
            tie = Tie("topic", round(min(match.score, 1), 4))
            if mentions or match.score >= match.bar:
                arrival.tie(topic, tie)
            elif match.score >= _LEAST_SCORE:
                faint.append((topic, tie))
        for topic, tie in nlargest(_MOST_FAINT, faint, key=lambda each: each[1].strength):
            arrival.tie(topic, tie)

    def _words(self, topic: str, arrival: Arrival, mentions: Sequence[Mention]) -> WordMatch:
        known, analysis = self._document(arrival).words, arrival.analysis
        if topic not in known:
            names = name_terms(self.topics[topic], analysis.language)
            if self.topics[topic].query:
                names = [*names, *query_terms(mentions, analysis.language)]
            matches = (match_words(name, self._idf(name.terms), analysis) for name in names)
            known[topic] = max(matches, default=WordMatch())
        return _PHRASE if mentions and not known[topic].score else known[topic]

    def _document(self, arrival: Arrival) -> _Document:
        if self._latest is None or self._latest.arrival is not arrival:
            vector = self._weigh(arrival.analysis)
            self._latest = _Document(arrival, vector, vector.as_terms(), {})
        return self._latest

    def _model(self, topic: str) -> _Model:
        if topic not in self._models:
            model = self._models[topic] = self._learn(self.topics[topic])
            for term, weight in model.related.items() if topic in self._without_query else ():
                self._by_related[term][topic] = weight
        return self._models[topic]

    def _learn(self, topic: Target) -> _Model:
        (matches, cited), excluded = self.samples(topic.id), self._excluded(topic)
        given = [main_terms(each, self._weigh(each)) for each in given_texts(topic)]
        numbers = {each.document for each in matches}

        @cache
        def without(number: int | None) -> Terms:
            others = [each for each in matches if each.document != number]
            return related_terms(others, cited, given, self._stream_shares, excluded)

        # Graded again in the inbox, a best match would gain from the terms that it gave itself.
        def related_for(number: int) -> Terms:
            return without(number if number in numbers else None)

        return _Model(without(None), self._judged_for(topic.id).bar, related_for)

    def _excluded(self, topic: Target) -> set[int]:
        """Its own words and the banned ones, in the language of each text that it learns from."""
        languages = {each.language for some in self.samples(topic.id) for each in some}
        languages |= {ENGLISH, *(each.language for each in given_texts(topic))}
        words = " ".join([*topic.names, *topic.banned])
        return {term for language in languages for term in terms_of(words, language)}

    def _drop_model(self, topic: str) -> None:
        if (model := self._models.pop(topic, None)) and topic in self._without_query:
            for term in model.related:
                del self._by_related[term][topic]
                if not self._by_related[term]:
                    del self._by_related[term]

    def _name_index(self, language: str) -> dict[int, list[str]]:
        if language not in self._by_name:
            index = self._by_name[language] = defaultdict(list)
            for topic in self._without_query.values():
                for name in name_terms(topic, language):
                    for term in name.terms.tolist():
                        index[term].append(topic.id)
        return self._by_name[language]

    def _judged_for(self, topic: str) -> Judged:
        return self._judged.get(f"topic\n{topic}", self._stream.now)

    def _count(self, arrival: Arrival) -> None:
        self._running.add(arrival.analysis.bag.terms)
        if self._held.catch_up(self._running, _IDF_GROWTH):
            self._models.clear()
            self._by_related.clear()
            self._latest = None

    def _idf(self, terms: Hashes) -> Weights:
        return self._held.idf(terms) + np.float32(0.01)

    def _weigh(self, analysis: Analysis) -> SparseVector:
        return analysis.bag.unit(self._idf(analysis.bag.terms))

    def _stream_shares(self, terms: Hashes) -> NDArray[np.float64]:
        """The share of the stream's documents that hold each term."""
        documents = self._held.documents + 2
        counts = np.power(documents, 1 - self._held.idf(terms), dtype=np.float64) - 1
        return np.asarray((counts + 0.5) / documents + _SHARE_FLOOR)
