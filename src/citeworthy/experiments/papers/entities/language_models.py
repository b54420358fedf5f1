"""The paper's language models: bags of n-grams, one of which grows from the system's own grades."""

from collections import Counter
from math import nan

import numpy as np
from msgspec import Struct

from citeworthy.model.records import DAY, Grade
from citeworthy.text.tokens import hash_word, ngrams, terms
from citeworthy.text.vectors import SparseVector

_MOST_NGRAMS = 5_000
_ENTRY = np.dtype([("term", "<u4"), ("count", "<f4")])


class Policy(Struct, frozen=True):
    """Which grades feed the dynamic model, and whether with the snippet or the whole document."""

    grades: tuple[Grade, ...] = ()
    by_snippet: bool = False


POLICIES = {
    "none": Policy(),
    "vital-document": Policy(("vital",)),
    "vital-snippet": Policy(("vital",), by_snippet=True),
    "useful-document": Policy(("useful", "vital")),
    "useful-snippet": Policy(("useful", "vital"), by_snippet=True),
}


class DynamicModel(Struct, array_like=True):
    """What was graded before the current day. That day's documents wait in `pending`."""

    settled: bytes = b""
    pending: list[bytes] = []
    day: int = 0

    def add(self, bag: SparseVector, time: float) -> None:
        """Take in a document or a snippet that was graded at a time."""
        self._settle(time)
        self.pending.append(_packed(bag))

    def similarity(self, bag: SparseVector, time: float) -> float:
        """The cosine with a document that arrives at a time."""
        self._settle(time)
        return cosine(bag, _unpacked(self.settled))

    def _settle(self, time: float) -> None:
        if self.pending and day_of(time) > self.day:
            together = SparseVector.summing(*_unpacked(self.settled + b"".join(self.pending)))
            self.settled, self.pending = _packed(together.strongest(_MOST_NGRAMS)), []
        self.day = day_of(time)


def day_of(time: float) -> int:
    """The number of the UTC day."""
    return int(time // DAY)


def counted(text: str) -> SparseVector:
    """The counts of a text's terms and pairs of terms."""
    counts = sorted(Counter(map(hash_word, ngrams(terms(text), 2))).items())
    entries = np.array(counts, _ENTRY)
    return SparseVector(entries["term"].astype(np.int64), entries["count"].copy())


def cosine(document: SparseVector, model: SparseVector) -> float:
    """NaN if the model is empty."""
    return model.unit().dot(document.unit()) if len(model.terms) else nan


def _packed(bag: SparseVector) -> bytes:
    entries = np.empty(len(bag.terms), _ENTRY)
    entries["term"], entries["count"] = bag
    return entries.tobytes()


def _unpacked(packed: bytes) -> SparseVector:
    entries = np.frombuffer(packed, _ENTRY)
    return SparseVector(entries["term"].astype(np.int64), entries["count"])
