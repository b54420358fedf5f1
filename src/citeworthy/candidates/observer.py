"""What the engine tells each part that keeps some history of its own."""

from collections.abc import Sequence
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
        """Do for a batch, before any of it has a number, what rests on each text alone."""

    def place(self, arrival: Arrival) -> None:
        """Meet a document before it is graded, and perhaps `tie` it to targets."""

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Count a document after its candidates, if any, have been described."""

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Take in an outcome. `before` is the opposite outcome that it corrects, if any."""

    def forget(self, arrival: Arrival) -> None:
        """Drop any text kept from a document, because its author has taken it back."""

    def save(self) -> None:
        """Write what has changed to the store."""


class StreamState(Protocol):
    """The stream's time, and each post's place in its thread."""

    now: float

    def place_of(self, document: Document) -> Post: ...
