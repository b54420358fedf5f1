"""Finding the earlier article that a new one repeats."""

from citeworthy.history.pairs import Arrival
from citeworthy.records import DAY
from citeworthy.store.copies import Copies
from citeworthy.stories.kinds import publisher_of
from citeworthy.text.copies import Shingles

_REACH = 14 * DAY
_COMPARED = 3


def note_copy(copies: Copies, arrival: Arrival) -> str | None:
    """Record an article as a copy or as an original. For a copy, tell the original's id."""
    shingles = Shingles(arrival.document.title, arrival.document.text)
    if fingerprints := shingles.fingerprints:
        for number, other in copies.likely_originals(
            fingerprints, arrival.time - _REACH, _COMPARED
        ):
            is_own = publisher_of(other) == publisher_of(arrival.document)
            if shingles.repeats(Shingles(other.title, other.text), same_publisher=is_own):
                copies.add(arrival.number, number)
                return other.id
        copies.add_original(arrival.number, fingerprints)
    return None
