"""What a target's namesakes look like, learned from `garbage` marks (Rocchio feedback).

A document is compared with the centroid of the marked documents and with that of the target's
other candidates. What both share cancels out, so marks cannot lower the target as a whole. Skips
and silence play no part.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from math import sqrt

import numpy as np
from msgspec import Struct, field

from citeworthy.candidates.observer import Observer, StreamState
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.index.tables import FOR_EACH_TARGET, Table
from citeworthy.model.storage import EXEMPLARS, KeyValueStore
from citeworthy.ranking.statistics.mention_context import mention_context
from citeworthy.text.analyser import terms_of
from citeworthy.text.tokens import hash_word
from citeworthy.text.vectors import SparseVector, Terms, unit

LatestCandidates = Callable[[str, int], Iterable[Pair]]
"""Gives at most so many of a target's latest candidates, oldest first."""

_CANDIDATES_READ = 300
_DOCUMENT_TERMS = 100
_MOST_TERMS, _TERMS_KEPT = 4_000, 3_000
_MOST_DOCUMENTS = 800
_MARKS_REMEMBERED = 200
# In a post the words next to the name say as much as all the others; in an article, far less.
_CONTEXT_WEIGHT, _POST_TERMS, _FORM_WEIGHT = 0.6, 20, 0.4
# So many citations say as much about the target as all its unjudged candidates.
_CITATIONS_FOR_HALF = 20
# A term's weight is halved when its mean weight in the two centroids adds up to this.
_COMMON_TERM = 0.06
_CHANCE_SIMILARITY = 0.03
_PRIOR_OTHERS, _SHARE_OF_COHESION = 3, 0.7
# Candidates that resemble the marks add to them a little, up to four times the marks' own weight.
_LOOKALIKE_WEIGHT, _MOST_LOOKALIKES = 0.2, 4.0
# One mark hides nothing, three hide close matches, and ten whatever is nearer to them.
_THRESHOLD_FOR_ONE, _FOR_DESCRIPTION, _LEAST_THRESHOLD = 2.5, 15.0, 0.004
_MANY_MARKS = 10


class Centroid(Struct, array_like=True):
    """A sum of documents' vectors, and how many they are. Old ones fade as it fills up."""

    documents: float = 0.0
    sums: Terms = {}

    def add(self, vector: Terms, weight: float = 1.0) -> None:
        """Add a document, or with a negative weight take it out again."""
        sums = self.sums
        self.documents = max(0.0, self.documents + weight)
        for term, value in vector.items():
            sums[term] = max(0.0, sums.get(term, 0.0) + weight * value)
        if self.documents > _MOST_DOCUMENTS:
            self.documents /= 2
            self.sums = {term: value / 2 for term, value in sums.items()}
        if len(sums) > _MOST_TERMS:
            self.sums = dict(nlargest(_TERMS_KEPT, self.sums.items(), key=lambda each: each[1]))


class Centroids(Struct, array_like=True):
    """A target's documents by what is known of them. `others` is empty until the first mark.

    `cohesion` is how similar a newly marked document has been to those marked before it.
    `counted` has the first and last number of the documents that went into `others`.
    """

    marks: int = 0
    cohesion: float = 0.0
    marked: list[int] = []
    counted: tuple[int, int] | None = None
    wrong: Centroid = field(default_factory=Centroid)
    cited: Centroid = field(default_factory=Centroid)
    others: Centroid = field(default_factory=Centroid)

    @property
    def cited_share(self) -> float:
        """How far the citations, and not the unjudged candidates, stand for the target."""
        return self.cited.documents / (self.cited.documents + _CITATIONS_FOR_HALF)

    def threshold(self, like_description: float = 0.0) -> float:
        """The contrast above which a document is taken to be about something else.

        One that is like the target's description gets more benefit of the doubt.
        """
        doubt = _FOR_DESCRIPTION * like_description / max(self.marks, _MANY_MARKS) ** 2
        return max(_THRESHOLD_FOR_ONE / self.marks**2 + doubt, _LEAST_THRESHOLD)

    def add_other(self, document: int, vector: Terms) -> None:
        """Count a candidate that is not known to be about something else."""
        self.others.add(vector)
        self.counted = (self.counted[0] if self.counted else document, document)

    def contrast(self, document: int, vector: Terms) -> float:
        """From -1 for a document like the target's own to 1 for one like the marked ones."""
        is_counted = self.counted is not None and self.counted[0] <= document <= self.counted[1]
        like_wrong, like_right = self.similarities(vector, leave_out=is_counted)
        # With few others to compare it with, it must be nearly as like the marks as they are.
        unknown = _PRIOR_OTHERS / (_PRIOR_OTHERS + self.others.documents - is_counted)
        like_right += unknown * max(0.0, _SHARE_OF_COHESION * self.cohesion - like_right)
        return (like_wrong - like_right) / (like_wrong + like_right + _CHANCE_SIMILARITY)

    def similarities(self, vector: Terms, *, leave_out: bool = False) -> tuple[float, float]:
        """A document's dot products with the marked documents, and with the target's own.

        `leave_out` takes it out of the others first, or it would be compared with itself.
        """
        wrong, cited, others = self.wrong.sums, self.cited.sums, self.others.sums
        per_wrong = 1 / max(self.wrong.documents, 1)
        per_cited = self.cited_share / max(self.cited.documents, 1)
        per_other = (1 - self.cited_share) / max(self.others.documents - leave_out, 1)
        like_wrong = like_right = 0.0
        for term, weight in vector.items():
            in_wrong = per_wrong * wrong.get(term, 0.0)
            in_others = max(0.0, others.get(term, 0.0) - leave_out * weight)
            in_right = per_cited * cited.get(term, 0.0) + per_other * in_others
            damped = weight / (1 + (in_wrong + in_right) / _COMMON_TERM)
            like_wrong += damped * in_wrong
            like_right += damped * in_right
        return like_wrong, like_right


_NOTHING_KNOWN = Centroids()


class Namesakes(Observer):
    """Keeps the centroids. A target with no marks or citations has none."""

    def __init__(
        self,
        storage: KeyValueStore,
        stream: StreamState,
        tf_idf: Callable[[Pair], SparseVector],
        latest_candidates: LatestCandidates,
    ) -> None:
        self._stream = stream
        self._tf_idf = tf_idf
        self._latest_candidates = latest_candidates
        self._centroids = Table(
            storage, EXEMPLARS, Centroids, keep_days=float("inf"), cached=FOR_EACH_TARGET
        )
        self._latest: tuple[Pair, Terms] | None = None

    def centroids(self, target: str) -> Centroids:
        """What is known of a target's documents."""
        if self._centroids.is_empty:
            return _NOTHING_KNOWN
        return self._centroids.get(f"senses\n{target}", self._stream.now)

    def contrast(self, pair: Pair) -> float:
        """How much more a document is like the target's marked ones than like its others."""
        return self.centroids(pair.target).contrast(pair.arrival.number, self._vector(pair))

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Add a new candidate to the others of each target that has marks."""
        for pair in pairs:
            if self.centroids(pair.target).marks:
                centroids, vector = self._edit(pair.target), self._vector(pair)
                has_room = centroids.wrong.documents < (1 + _MOST_LOOKALIKES) * centroids.marks
                if has_room and centroids.contrast(arrival.number, vector) > centroids.threshold():
                    centroids.wrong.add(vector, _LOOKALIKE_WEIGHT)
                centroids.add_other(arrival.number, vector)

    def learn_grade(self, pair: Pair) -> None:
        """Take in a mark or a citation, or the correction of a mark."""
        number = pair.arrival.number
        was_marked = number in self.centroids(pair.target).marked
        if pair.grade == "garbage" and not was_marked:
            self._mark(pair)
        elif pair.grade != "garbage" and was_marked:
            self._unmark(pair)
        if pair.grade in ("useful", "vital"):
            self._edit(pair.target).cited.add(self._vector(pair))

    def save(self) -> None:
        """Write what has changed to the store."""
        self._centroids.save()

    def _mark(self, pair: Pair) -> None:
        centroids = self._edit(pair.target)
        if not centroids.marks:
            for other in self._latest_candidates(pair.target, _CANDIDATES_READ):
                centroids.add_other(other.arrival.number, self._vector(other))
        else:
            similarity, _ = centroids.similarities(self._vector(pair))
            centroids.cohesion += (similarity - centroids.cohesion) / centroids.marks
        centroids.marks += 1
        centroids.marked = [*centroids.marked, pair.arrival.number][-_MARKS_REMEMBERED:]
        centroids.wrong.add(self._vector(pair))
        centroids.others.add(self._vector(pair), -1)

    def _unmark(self, pair: Pair) -> None:
        centroids = self._edit(pair.target)
        centroids.marks -= 1
        centroids.marked.remove(pair.arrival.number)
        centroids.wrong.add(self._vector(pair), -1)
        centroids.others.add(self._vector(pair))
        if not centroids.marks:
            centroids.wrong, centroids.others, centroids.counted = Centroid(), Centroid(), None

    def _edit(self, target: str) -> Centroids:
        return self._centroids.edit(f"senses\n{target}", self._stream.now)

    def _vector(self, pair: Pair) -> Terms:
        """The document's main terms by TF-IDF, and the context of the name."""
        if self._latest is None or self._latest[0] is not pair:
            bag = self._tf_idf(pair)
            names = " ".join({mention.name for mention in pair.mentions})
            # Every sense has the name's own words.
            is_other = ~np.isin(bag.terms, terms_of(names, pair.arrival.analysis.language))
            bag = SparseVector(bag.terms[is_other], bag.weights[is_other])
            vector = bag.strongest(_DOCUMENT_TERMS).unit().as_terms()
            words, forms = mention_context(pair)
            cues = dict.fromkeys(forms, _FORM_WEIGHT) | dict.fromkeys(words, 1.0)
            scale = _CONTEXT_WEIGHT * sqrt(_POST_TERMS / max(len(bag.terms), _POST_TERMS))
            for term, weight in unit({hash_word(cue): cues[cue] for cue in cues}).items():
                vector[term] = scale * weight
            self._latest = (pair, vector)
        return self._latest[1]
