"""What the engine tells each part that keeps some history of its own."""

from collections.abc import Container, Sequence
from typing import Protocol

from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.threads import Post
from citeworthy.model.records import Document


class Observer:
    """Follows the stream. Each step does nothing unless a subclass says otherwise.

    An observer must behave the same wherever the stream is cut into batches or restarted, so all
    that it knows has to be in the store after `save`.
    """

    def preview(self, arrivals: Sequence[Arrival]) -> None:
        """Hear of the documents that come next, before any has a number. Nothing may be counted."""

    def place(self, arrival: Arrival) -> None:
        """Meet a document before it is graded, and perhaps `tie` it to targets."""

    def select(self, pairs: list[Pair]) -> list[Pair]:
        """Those of a document's pairs that may be candidates, however they were found."""
        return pairs

    def join(self, pairs: Sequence[Pair]) -> None:
        """Meet a document's pairs just before they are described, perhaps once more."""

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Count a document after its candidates, if any, have been described."""

    def latecomers(self) -> Sequence[Pair]:
        """Pairs of earlier documents, which the latest one has made candidates."""
        return ()

    def begin_rematch(self, targets: Sequence[str], documents: int) -> None:
        """Hear that targets have changed, and that so many kept documents will be revisited."""

    def revisit(self, arrival: Arrival, targets: Container[str]) -> None:
        """As `place`, for a kept document and the targets that have changed."""

    def see_again(self, arrival: Arrival, pairs: Sequence[Pair], *, is_first: bool) -> None:
        """As `see`, for a revisited document's pairs. `is_first` if it had no others before."""

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in a label. `before` is the opposite label that it corrects, if any."""

    def learn_grade(self, pair: Pair) -> None:
        """Take in the `grade` that the editor gave a pair, whether or not it changes the label."""

    def forget(self, arrival: Arrival) -> None:
        """Drop any text kept from a document, because its author has taken it back."""

    def save(self) -> None:
        """Write what has changed to the store."""


class StreamState(Protocol):
    """The stream's time, and each post's place in its thread."""

    now: float

    def place_of(self, document: Document) -> Post: ...
